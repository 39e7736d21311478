"""The plugin in a process that runs turns for others: a stand-in for the daemon of later versions."""

import subprocess

import pytest
from harness import ROOT, Lines
from harness.world import terminal


@pytest.mark.every_hermes
def test_a_viewers_chat_is_asked_a_single_query_is_not_and_a_reply_attaches_no_secret(stage):
    world = stage.world(files={"report.txt": "", "secrets.json": ""})
    world.install("manual")
    command = [world.python, "-P", ROOT / "tests/support/daemon.py"]
    with subprocess.Popen(command, **world.options(), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            viewer = Lines(process.stdout, process.stdin)
            attaching = "\n".join(f"MEDIA:{world.workspace / name}" for name in ("report.txt", "secrets.json"))
            script = stage.script(terminal("touch allowed"), terminal("touch refused"), attaching)
            viewer.send(type="turn", session="chat", text=script, single=False)
            for command, choice in [("touch allowed", "once"), ("touch refused", "deny")]:
                viewer.wait(type="question", of=command)
                viewer.send(type="answer", session="chat", choice=choice)
            assert viewer.wait(type="reply")["files"] == [str(world.workspace / "report.txt")]

            assert "secrets.json" in (world.profile / "agentsfence/audit.jsonl").read_text()

            viewer.send(type="turn", session="query", text=stage.script(terminal("touch unasked")), single=True)
            viewer.wait(type="reply", session="query")
            assert not viewer.all(type="question", session="query")
        finally:
            process.kill()
    assert [path for path in ("allowed", "refused", "unasked") if world.has(path)] == ["allowed"]
