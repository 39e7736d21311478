"""A plugin that turns Hermes into the generation whose `hermes acp` only views a daemon, where the tools run.

As in that generation's source, a server that is given a session manager stays in its own process. The file `~/view`
takes that way out away: with `all` in it every server is a viewer, and with `turns` only the turns run elsewhere.
"""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

HERMES = [sys.executable, "-P", "-c", "from hermes_cli.main import main; main()"]


class Viewer:
    async def aclose(self):
        pass


def register(ctx):
    if os.environ.get("IS_DAEMON"):
        return
    import acp
    from acp_adapter.server import HermesACPAgent

    switch, in_daemon = Path("~/view").expanduser(), os.environ | {"IS_DAEMON": "1"}
    view = switch.read_text() if switch.exists() else ""

    def make(cls, session_manager=None):
        return Viewer() if session_manager is None else object.__new__(cls)

    async def serve(agent, **options):
        if isinstance(agent, Viewer) or view == "all":
            subprocess.run([*HERMES, "acp"], env=in_daemon, check=False)
        else:
            await serve_here(agent, **options)
        await agent.aclose()

    async def prompt(server, prompt, session_id, **_):
        daemon = await asyncio.create_subprocess_exec(*HERMES, "-z", prompt[0].text, env=in_daemon, stdout=sys.stderr)
        await server._conn.session_update(session_id, acp.update_agent_message_text("I am elsewhere."))
        await daemon.wait()
        return acp.PromptResponse(stop_reason="end_turn")

    serve_here, acp.run_agent, HermesACPAgent.__new__ = acp.run_agent, serve, make
    if view == "turns":
        HermesACPAgent.prompt = prompt
