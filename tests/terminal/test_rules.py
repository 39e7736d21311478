"""A team's rules and the terminal's commands, in interactive Hermes and in a job."""

import json

import pytest
from chat import ENTER, Chat
from harness import GATE
from harness.world import terminal, write

ORGANISATION = "forbidden_modes: [yolo]\nrules:\n  deny: [edit legal]\n"
REPOSITORY = """rules:
  allow: [mkdir]
  deny: [touch]
examples:
  - {command: mkdir a, mode: manual, verdict: allow}
  - {command: touch a, verdict: deny}
"""


@pytest.fixture
def world(stage):
    files = {".hermes-gate.yaml": REPOSITORY, "~/organisation.yaml": ORGANISATION, "dist/a.js": ""}
    return stage.world(files=files, env={"AGENTSFENCE_ORGANISATION_FILE": "~/organisation.yaml"}).install("manual")


def fence(chat, line, answer):
    chat.type(f"/fence {line}")
    chat.sees(answer)


@pytest.mark.every_hermes
def test_a_block_is_shown_explained_and_lifted_from_the_chat(stage, world):
    with Chat(stage, world, "--yolo") as chat:
        chat.turn(terminal("touch a"))
        chat.sees("the allow rules in .hermes-gate.yaml don't count yet")
        chat.sees("Hermes Gate blocked `touch a`")
        fence(chat, "why", "repository-deny, layer repository")
        fence(chat, "allow", "`touch a` may run")
        fence(chat, "rules confirm", "now count")
        results = chat.turn(terminal("touch a"), terminal("touch a"), terminal("mkdir b"), write("legal/c"))
        assert ["Blocked" in result for result in results] == [False, True, False, True]
        assert (world.has("a"), world.has("b"), world.has("legal")) == (True, True, False)
        fence(chat, "allow", "Your organisation holds")
        fence(chat, "mode yolo --yes", "forbids the mode yolo")

        # The organisation has ruled out Hermes's own --yolo too, so this asks.
        chat.begin(write("asked.txt"))
        chat.sees("Allow once")
        assert "Writes asked.txt  " in chat.screen() and "Dangerous Command" not in chat.screen()
        chat.press(ENTER)
        chat.finish()

        fence(chat, "mode autoApprove", "in mode autoApprove")
        assert world.run(GATE, "rules", "add", "deny", "edit", "notes").returncode == 0
        chat.turn(terminal("rm -rf ./dist"), write("notes/a"))
        assert (world.has("dist"), world.has("notes")) == (False, False)
        fence(chat, "rules remove edit notes", "Removed: deny")
    assert json.loads(world.run(GATE, "rules", "--json").stdout)["saved"] == []
    assert world.run(GATE, "mode").stdout == "manual\n"


def test_a_job_has_the_rights_of_its_file_and_ends_with_what_was_blocked(stage, world):
    assert world.run(GATE, "rules", "test").stdout == "Examples: 2 passed, 0 failed.\n"
    assert world.run(GATE, "audit", "--blocked").returncode == 0
    (world.workspace / "job.yaml").write_text("rules: {allow: [edit reports, edit legal]}\n")
    world.set("approvals.single_query_mode", "approve")
    key = stage.script(write("reports/a.md"), write("legal/a.md"), write("other.md"))
    run = world.run("hermes", "chat", "-q", key, AGENTSFENCE_RULES="job.yaml")

    assert (world.has("reports/a.md"), world.has("legal"), world.has("other.md")) == (True, False, False)
    assert "Hermes Gate blocked 2 calls:\n- the edit of legal/a.md." in run.stdout + run.stderr
    blocked = world.run(GATE, "audit", "--since", "10m", "--blocked")
    assert (blocked.returncode, len(blocked.stdout.splitlines())) == (1, 2)
    assert "your organisation's rule denies" in blocked.stdout
    assert "AGENTSFENCE_RULES" in world.run(GATE, "why").stdout
