"""The launcher when something around it changes or fails."""

import socket
from pathlib import Path

import pytest
from editor import Editor
from harness import PATIENCE, free_port, until
from harness.world import call, terminal, write


def test_a_missing_part_or_an_unreadable_profile_gets_no_proof(stage):
    breaker = "def register(ctx):\n    import tools.terminal_tool\n    del tools.terminal_tool.get_session_cwd\n"
    files = {
        "~/.hermes/plugins/breaker/plugin.yaml": "name: breaker\n",
        "~/.hermes/plugins/breaker/__init__.py": breaker,
    }
    world = stage.world(files=files, config={"plugins": {"enabled": ["breaker"]}})

    def refusal():
        with Editor(stage, world) as editor:
            assert editor.process.wait(PATIENCE) == 78 and not editor.gate.asides
            return editor.errors.read_text().splitlines()[-1]

    assert "lacks tools.terminal_tool.get_session_cwd" in refusal()
    world.config.write_text("model:\n  default: [unclosed\n")
    assert "config.yaml can't be read (line 3" in refusal()


@pytest.mark.every_hermes
def test_a_chat_follows_its_profile_and_another_window_and_its_commands_die_with_hermes(stage):
    world = stage.world(config={"agent": {"api_max_retries": 1, "auto_recovery_cycles": 0}})
    address = world.get("model")["base_url"]
    world.set("model.base_url", f"http://127.0.0.1:{free_port()}/v1")
    world.set("model.api_key", "wrong-key")
    stage.act("key", key="right-key")
    try:
        with Editor(stage, world) as editor, Editor(stage, world) as other:
            editor.new_session().begin("Never.")()
            assert editor.gate.wait(type="failure")["reason"] == "timeout"
            world.set("model.base_url", address)
            editor.begin("Never.")()
            assert editor.gate.wait(type="failure")["status"] == 401
            world.set("model.api_key", "right-key")
            editor.turn("FIRST WINDOW")

            other.load_session(editor.session)
            other.turn("SECOND WINDOW")
            editor.turn("Again.")
            assert [text for _, text in editor.heard() if "WINDOW" in text] == ["FIRST WINDOW", "SECOND WINDOW"]

            waits = "echo $$ > {}; sleep 600"
            editor.begin(
                call("terminal", command=waits.format("back"), background=True), terminal(waits.format("fore"))
            )
            files = [world.workspace / name for name in ("back", "fore")]
            until(lambda: all(file.exists() and file.read_text() for file in files))
        until(lambda: not any(is_running(file.read_text().strip()) for file in files), "the commands to end")
    finally:
        stage.act("key")


def is_running(process):
    try:
        return Path("/proc", process, "cmdline").read_bytes() != b""
    except OSError:
        return False


@pytest.mark.every_hermes
def test_a_model_that_has_tools_of_its_own_is_never_started(stage):
    world = stage.world()
    for name in ("copilot", "codex"):
        (program := world.root / "bin" / name).write_text(
            '#!/bin/sh\ncase "$*" in *--acp*|*app-server*) touch ~/started;; esac\n'
        )
        program.chmod(0o755)
    usual = world.get("model")
    with Editor(stage, world) as editor:
        editor.new_session()
        for name, model in [
            ("copilot-acp", usual | {"provider": "copilot-acp", "base_url": "acp://copilot"}),
            ("codex_app_server", usual | {"api_mode": "codex_app_server"}),
        ]:
            world.set("model", model)
            editor.begin("Never.")()
            assert name in editor.gate.wait(type="failure", retrying=False)["message"]
    assert not world.has("../started")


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
