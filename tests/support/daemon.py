"""Real Hermes as the daemon of later versions, which runs the turns of `hermes chat`. The test is its viewer.

It reads `turn` and `answer` as JSON lines, and writes `question` and `reply`.
"""

import contextvars
import json
import sys
import threading
from types import ModuleType

viewer, sys.stdout = sys.stdout, sys.stderr
is_single_query = contextvars.ContextVar("is_single_query", default=None)
sys.modules["gateway.session_finite"] = finite = ModuleType("gateway.session_finite")
finite.finite_turn_required = is_single_query.get


def tell(**message):
    print(json.dumps(message), file=viewer, flush=True)


def run_turn(session, text, single):
    from gateway.platforms.base import BasePlatformAdapter as Adapter
    from gateway.session_context import set_session_vars
    from hermes_cli.config import load_config
    from run_agent import AIAgent
    from tools.approval import register_gateway_notify

    is_single_query.set(single)
    set_session_vars(session_key=session)
    register_gateway_notify(session, lambda question: tell(type="question", session=session, of=question["command"]))
    model = load_config()["model"]
    route = {"model": model["default"], "provider": "custom", "base_url": model["base_url"], "api_key": "none"}
    agent = AIAgent(platform="cli", session_id=session, quiet_mode=True, **route)
    reply = agent.run_conversation(text, task_id=session)["final_response"]
    files = Adapter.filter_media_delivery_paths(Adapter.extract_media(reply)[0])
    tell(type="reply", session=session, files=[path for path, _ in files])


def main():
    from hermes_cli.plugins import discover_plugins
    from tools.approval import resolve_gateway_approval

    discover_plugins()
    for message in map(json.loads, sys.stdin):
        if message.pop("type") == "turn":
            threading.Thread(target=run_turn, kwargs=message, daemon=True).start()
        else:
            resolve_gateway_approval(message["session"], message["choice"])


main()
