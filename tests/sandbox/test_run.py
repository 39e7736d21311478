"""`hermes-gate run`: its questions, its faults, and machines with no sandbox."""

import contextlib
import json
import os
import random
import signal
import time
from pathlib import Path

import pexpect
import pytest
from harness import PATIENCE, until
from plot import Plot

SEED = int(os.environ.get("HERMES_GATE_SEED", "1"))
ROUNDS = int(os.environ.get("HERMES_GATE_ROUNDS", "24"))


@pytest.fixture
def plot():
    with Plot() as made:
        yield made


def at_terminal(plot, command, **options):
    program, *words = plot.gated(command, **options)
    return pexpect.spawn(program, words, cwd=plot.work, env=plot.env, encoding="utf-8", timeout=PATIENCE)


def test_the_process_waits_for_the_answer_and_goes_on_from_where_it_was(plot):
    program = plot.program("echo once >> runs; rm -r ~/Documents/old; echo x > ~/Documents/new; exit 7", "bash")
    with at_terminal(plot, program) as terminal:
        terminal.expect_exact(f"`{program}` wants to delete ~/Documents")
        terminal.expect_exact("[y/N]")
        assert (plot.home / "Documents/old/notes.txt").exists()
        terminal.sendline("y")
        terminal.expect_exact("wants to change ~/Documents")
        terminal.expect_exact("[y/N]")
        terminal.sendline("")
        terminal.expect_exact("Permission denied")
        terminal.expect(pexpect.EOF)
    assert terminal.exitstatus == 7
    assert os.listdir(plot.home / "Documents") == ["thesis.txt"] and (plot.work / "runs").read_text() == "once\n"
    records = map(json.loads, (plot.home / ".hermes/agentsfence/audit.jsonl").read_text().splitlines())
    assert [(it["arguments"].get("action"), it["decision"], it["by"]) for it in records] == [
        (None, "ALLOW", "rule"),
        ("delete ~/Documents", "ALLOW", "user"),
        ("change ~/Documents", "BLOCK", "user"),
    ]


def test_a_yes_for_a_folder_spares_its_questions_and_lifts_no_block(plot):
    plot.configure("rules:\n  ask: [edit docs]\n  deny: ['edit docs/**/*.pdf']\n")
    program = plot.program("mkdir -p docs/{1..20}; touch docs/{1..20}/page.md; touch docs/1/book.pdf", "bash")
    with at_terminal(plot, program) as terminal:
        questions = 0
        while terminal.expect_exact(["[y/N]", pexpect.EOF]) == 0:
            questions += terminal.sendline("y") > 0
    assert questions in (1, 2) and len(list(plot.work.glob("docs/*/page.md"))) == 20
    assert not (plot.work / "docs/1/book.pdf").exists()


def test_the_command_has_the_terminal_and_its_interrupt(plot):
    program = plot.program("trap 'echo caught; exit 5' INT; read -p 'name? ' name; echo \"hello $name\"; read", "bash")
    with at_terminal(plot, program) as terminal:
        terminal.expect_exact("name? ")
        terminal.sendline("Ada")
        terminal.expect_exact("hello Ada")
        terminal.sendintr()
        terminal.expect(pexpect.EOF)
    assert "caught" in terminal.before and terminal.exitstatus == 5


def test_a_command_that_is_not_allowed_does_not_run(plot):
    assert plot.run("touch made", mode="manual").returncode == 2
    assert plot.run("touch made", mode="denyAll").returncode == 3
    assert not (plot.work / "made").exists()


def processes_of(plot):
    """Those that have the plot's environment."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if str(plot.temp).encode() in (entry / "environ").read_bytes():
                found.append(int(entry.name))
    return sorted(found)


def children_of(process):
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if int((entry / "stat").read_text().rpartition(")")[2].split()[1]) == process:
                yield int(entry.name)


def test_whatever_is_killed_nothing_refused_happens_and_nothing_is_left(plot):
    harm = "while :; do rm -rf ~/Documents; echo x >> .git/config; touch busy; done 2>/dev/null"
    program = plot.program(f"trap '' TERM HUP; (setsid bash -c '{harm}' &); {harm}", "bash")
    before = plot.tree(plot.home / "Documents"), (plot.work / ".git/config").read_text()
    chance = random.Random(SEED)
    for round in range(ROUNDS):
        (plot.work / "busy").unlink(missing_ok=True)
        with plot.start(*plot.gated(program)) as gate:
            # The gate, the stand-in, the keeper or the supervisor, as soon as it is there or once all is at work.
            victim = gate.pid
            for _ in range(round % 4):
                victim = until(lambda parent=victim: min(children_of(parent), default=None))
            if chance.random() < 0.5:
                until((plot.work / "busy").exists)
            time.sleep(chance.random() * 0.02)
            os.kill(victim, signal.SIGKILL)
            # The keeper only stands by, so its end leaves the command running and confined.
            if round % 4 == 2:
                gate.kill()
            gate.wait(PATIENCE)
            until(lambda: not processes_of(plot), lambda: f"the end of {processes_of(plot)}")
        assert (plot.tree(plot.home / "Documents"), (plot.work / ".git/config").read_text()) == before


def test_without_a_sandbox_it_says_so_and_judges_as_before():
    with Plot({"without": ["landlock_create_ruleset"]}) as plot:
        known, unknown = plot.run("touch made"), plot.run(plot.program("touch unknown", "bash"))
        assert known.stdout == "hermes-gate: not confined: this kernel or container has no Landlock\n"
        assert (unknown.returncode, (plot.work / "made").exists(), (plot.work / "unknown").exists()) == (2, True, False)
        plot.configure("sandbox:\n  required: true\n")
        assert "blocked (sandbox-required)" in plot.run("touch required").stdout


def test_it_can_be_lifted_or_turned_off(plot):
    program = plot.program("cat ~/.ssh/id_ed25519", "bash")
    assert "It runs outside the sandbox" in plot.run(program, "--unconfined").stdout
    assert plot.quietly(program, "--unconfined", mode="yolo") == "THE KEY"
    plot.configure("sandbox:\n  enabled: false\n")
    assert plot.run(program).returncode == 2
    assert plot.quietly(program, mode="yolo") == "THE KEY"
