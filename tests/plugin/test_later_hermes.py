"""Real Hermes, with stand-ins for features of later versions: the hooks' time limit, approval transports, a daemon."""

import time

from editor import Editor
from harness import ROOT
from harness.world import terminal, write

LIMIT_SECONDS = 1
STAND_IN = f"""
import contextvars
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

def register(ctx):
    from hermes_cli import plugins
    from tools import terminal_tool

    transports, workers, invoke = {{}}, ThreadPoolExecutor(), plugins.PluginManager.invoke_hook

    def bounded(manager, name, **kwargs):
        try:
            hooks = workers.submit(contextvars.copy_context().run, invoke, manager, name, **kwargs)
            return hooks.result({LIMIT_SECONDS})
        except TimeoutError:
            return [{{"action": "block", "message": "timed out"}}]

    def guards(command, *_, **__):
        request = SimpleNamespace(request_id=command, command=command, description="by transport", respond=str)
        invoke(ctx._manager, "pre_approval_request", request_id=command)
        choice = workers.submit(transports["ntfy"], request).result()
        invoke(ctx._manager, "post_approval_response", request_id=command)
        return {{"approved": choice == "once"}}

    plugins.PluginManager.invoke_hook = bounded
    plugins.PluginContext.register_approval_transport = lambda _, name, present: transports.update({{name: present}})
    terminal_tool._check_all_guards = guards
    ctx.register_hook("pre_tool_call", lambda **_: None)
"""


def test_a_wait_outlasts_the_time_limit_and_the_transport_leads_to_the_gate(stage):
    files = {"~/.hermes/plugins/later/plugin.yaml": "name: later\n", "~/.hermes/plugins/later/__init__.py": STAND_IN}
    world = stage.world(files=files, config={"plugins": {"enabled": ["later"]}})
    with Editor(stage, world) as editor:
        ended = editor.new_session().begin(write("HOLD"), terminal("touch allowed"))
        waiting = editor.gate.wait(type="call")
        time.sleep(LIMIT_SECONDS * 1.5)
        editor.verdict(waiting, allow=True)
        ended()
        editor.allow_flags = False
        editor.turn(terminal("touch refused"))

        assert [world.has(path) for path in ("HOLD", "allowed", "refused")] == [True, True, False]
        flags = editor.gate.all(type="flag", description="by transport")
        assert [flag["call"] for flag in flags] == [call["id"] for call in editor.calls(tool="terminal")]
        assert len(editor.calls()) == 3


def test_the_editors_agent_stays_in_the_gated_process(stage):
    viewer = (ROOT / "tests/support/viewer.py").read_text()
    files = {"~/.hermes/plugins/viewer/plugin.yaml": "name: viewer\n", "~/.hermes/plugins/viewer/__init__.py": viewer}
    world = stage.world(files=files, config={"plugins": {"enabled": ["viewer"]}})
    with Editor(stage, world) as editor:
        editor.new_session().turn(terminal("touch REFUSE"), terminal("touch allowed"))
        assert (world.has("REFUSE"), world.has("allowed")) == (False, True)
        editor.process.stdin.close()
        assert editor.process.wait() == 0
