"""A plugin that turns Hermes into the generation whose `hermes acp` only views a daemon, where the tools run.

As in that generation's source, a server that is given a session manager stays in its own process. Once the file
`~/always-view` exists, none does.
"""

import os
import subprocess
import sys
from pathlib import Path

DAEMON = [sys.executable, "-P", "-c", "from hermes_cli.main import main; main()", "acp"]


class Viewer:
    async def aclose(self):
        pass


def register(ctx):
    if os.environ.get("IS_DAEMON"):
        return
    import acp
    from acp_adapter.server import HermesACPAgent

    def make(cls, session_manager=None):
        return Viewer() if session_manager is None else object.__new__(cls)

    async def serve(agent, **options):
        if isinstance(agent, Viewer) or Path("~/always-view").expanduser().exists():
            subprocess.run(DAEMON, env=os.environ | {"IS_DAEMON": "1"}, check=False)
        else:
            await serve_here(agent, **options)
        await agent.aclose()

    serve_here, acp.run_agent, HermesACPAgent.__new__ = acp.run_agent, serve, make
