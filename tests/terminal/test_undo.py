"""Undo in interactive Hermes: its commands and file tools, `/fence undo`, and what the model is told."""

import json

import pytest
from chat import Chat
from harness import GATE
from harness.world import call, terminal, write


@pytest.mark.parametrize("sandbox", [True, False])
def test_a_turn_is_undone_and_redone_and_the_agent_is_told(stage, sandbox):
    files = {".gitignore": "data\n", "data/app.db": "rows", "notes.txt": "old"}
    world = stage.world(
        files={**files, "~/.hermes/agentsfence/config.yaml": f"sandbox: {{enabled: {sandbox}}}".lower()}
    )
    world.install("yolo")

    def state():
        return world.run("bash", "-c", "cat data/* notes.txt new/* 2>&1; ls").stdout

    before = state()
    with Chat(stage, world) as chat:
        script = call("execute_code", code=f"open('{world.workspace}/script.txt', 'w').write('x')")
        chat.turn(terminal("rm data/app.db"), write("notes.txt", "new"), write("new/file.txt"), script)
        after = state()
        assert after != before

        chat.type("/fence undo --turn")
        chat.sees("Undid 4 calls")
        assert state() == before
        chat.idle()
        chat.turn()
        assert "The user has undone your changes to" in json.dumps(stage.requests(chat.key))

    assert "Redid 4 calls" in world.run(GATE, "undo", "redo").stdout
    assert state() == after
