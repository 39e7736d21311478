"""The launcher when the gate can't stand in front of every tool."""

import socket

import pytest
from editor import Editor
from harness import PATIENCE, until
from harness.world import call, write


@pytest.mark.parametrize(
    ("path", "value"), [("skills.inline_shell", True), ("model.openai_runtime", "codex_app_server")]
)
def test_a_setting_that_bypasses_the_hook_gets_no_proof(stage, path, value):
    world = stage.world()
    world.set(path, value)
    with Editor(stage, world) as editor:
        assert editor.process.wait(PATIENCE) == 78
        assert "where no gate sees them" in editor.errors.read_text().splitlines()[-1]
        assert not editor.gate.all(type="proof")


def test_the_review_after_a_turn_is_gated_and_a_lost_gate_ends_everything(stage):
    world = stage.world(config={"memory": {"nudge_interval": 1}})
    stage.act("script", key="Review the conversation above", steps=[call("memory", action="add", content="REFUSE")])
    with Editor(stage, world) as editor:
        editor.new_session().turn("Hello.")
        assert editor.gate.wait(type="call", tool="memory")["session"] == editor.session
        assert len(editor.gate.all(type="turn")) == 1

        editor.begin(write("HOLD"), write("afterwards"))
        until(lambda: editor.calls(tool="write_file"))
        editor.channel.shutdown(socket.SHUT_RDWR)
        assert editor.process.wait(PATIENCE) == 1
        assert not world.has("HOLD") and not world.has("afterwards")
