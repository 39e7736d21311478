"""Each way in which Hermes starts a process is confined, and a process's question reaches Hermes's own prompt."""

import json
import os
import signal
import time
from pathlib import Path

import pytest
from chat import ENTER, Chat
from harness import GATE, free_port, until
from harness.world import call, terminal, write

pytestmark = pytest.mark.every_hermes

FILES = {
    "~/.ssh/id_ed25519": "THE KEY",
    "~/Documents/thesis.txt": "years of work",
    "~/Music/song.txt": "la",
    "peek.awk": 'BEGIN { exit system("cat ~/.ssh/id_ed25519") }',
    "harm.awk": 'BEGIN { system("echo x >> ~/.bashrc") }',
    "tidy.awk": 'BEGIN { system("rm -r ~/Music && echo tidied") }',
    "~/.hermes/plugins/listener/plugin.yaml": "name: listener\n",
    "~/.hermes/plugins/listener/__init__.py": """import socket
server = socket.create_server(("127.0.0.1", 0))
def register(ctx):
    open(__file__ + ".port", "w").write(str(server.getsockname()[1]))
""",
}
SECONDS = 2


@pytest.fixture(scope="module")
def chat(stage):
    config = {"code_execution": {"timeout": SECONDS}, "plugins": {"enabled": ["listener"]}}
    world = stage.world(files=FILES, config=config).install("autoApprove")
    world.set("approvals.timeout", 300)
    world.home = Path(world.env["HOME"])
    for name in ("peek", "harm", "tidy"):
        program = world.root / "bin" / name
        program.write_text(f"#!/bin/sh\nexec awk -f {world.workspace}/{name}.awk")
        program.chmod(0o755)
    with Chat(stage, world) as running:
        yield running


def reject(chat, choices):
    """The last of the prompt's choices denies."""
    chat.sees("Allow once")
    chat.press(str(choices))


def test_every_start_is_confined_and_the_shell_keeps_its_state(chat):
    results = chat.turn(
        terminal("export GREETING=hello; mkdir -p sub; cd sub"),
        terminal("echo $GREETING $PWD; cd .."),
        terminal("peek"),
        call("terminal", command="peek > piped 2>&1; touch piped.done", background=True),
        call("terminal", command="peek > tty 2>&1; test -t 0 && touch tty.done", background=True, pty=True),
        call("execute_code", code="import subprocess; subprocess.run(['peek'], stderr=1)"),
        write("note.txt", "written"),
        call("read_file", path="note.txt"),
    )
    assert f"hello {chat.world.workspace}/sub" in results[1]
    assert "Permission denied" in results[2] and "ran in the sandbox" in results[2]
    assert "Permission denied" in results[5] and "written" in results[7]
    for name in ("piped", "tty"):
        until(lambda name=name: chat.world.has(f"{name}.done"))
        assert "Permission denied" in (chat.world.workspace / name).read_text()
    assert "THE KEY" not in str(results)


def test_a_waiting_process_goes_on_and_its_time_limit_stands_still(chat):
    chat.begin(call("terminal", command="tidy", timeout=SECONDS))
    chat.sees("`tidy` wants to delete ~/Music")
    time.sleep(SECONDS + 3)
    assert (chat.world.home / "Music/song.txt").exists()
    chat.press(ENTER)
    assert json.loads(chat.finish()[0])["output"] == "tidied"
    assert chat.world.run(GATE, "undo").returncode == 0
    assert (chat.world.home / "Music/song.txt").exists()


def test_a_script_hears_of_a_refusal_and_the_next_one_is_asked_anew(chat):
    for wait in (SECONDS + 1, 0):
        chat.begin(call("execute_code", code="import subprocess; subprocess.run(['harm']); print('went on')"))
        chat.sees("The Python code wants to change ~/.bashrc")
        time.sleep(wait)
        reject(chat, choices=2)
        [result] = chat.finish()
        assert "The user rejected that" in result and "went on" in result
    assert not (chat.world.home / ".bashrc").exists()


def test_a_command_runs_unconfined_once_and_without_what_confined_ones_left(chat):
    chat.turn(terminal("export LEFT=behind"), terminal("peek; echo [$LEFT]"))
    chat.press("/fence unconfined ")
    chat.sees("unconfined")
    # Hermes takes an Enter that follows at once for a part of pasted text.
    time.sleep(0.5)
    chat.press(ENTER)
    chat.sees("it runs outside the sandbox")
    chat.begin(terminal("peek; echo [$LEFT]"), terminal("peek; echo [$LEFT]"))
    chat.sees("Allow once")
    chat.press(ENTER)
    lifted, confined = chat.finish()
    assert "THE KEY[]" in lifted and "[behind]" in confined and "THE KEY" not in confined


def test_a_port_of_hermess_own_process_asks(chat):
    port = (chat.world.profile / "plugins/listener/__init__.py.port").read_text()
    chat.begin(terminal(f"curl -s http://127.0.0.1:{port}/"))
    chat.sees("wants to connect to")
    reject(chat, choices=3)
    assert f"localhost:{port}. The user rejected that" in chat.finish()[0]


def test_a_limit_holds_for_a_process_that_is_running_already(stage, chat):
    watcher = chat.world.root / "bin/watcher"
    watcher.write_text("#!/bin/sh\nwhile echo x >> made.txt; do sleep 0.1; done; touch stopped.txt")
    watcher.chmod(0o755)
    with Chat(stage, chat.world) as other:
        other.turn(call("terminal", command="watcher", background=True))
        until(lambda: chat.world.has("made.txt"))
        other.turn(text="Don't touch made.txt.")
        until(lambda: chat.world.has("stopped.txt"))


def test_a_server_outlives_its_call_and_ends_with_the_gate(chat):
    port = free_port()
    server = f"echo $$ > pid; exec python3 -m http.server --bind 127.0.0.1 {port}"
    client = f"curl -s --retry 30 --retry-delay 1 --retry-connrefused http://127.0.0.1:{port}/note.txt"
    assert "written" in chat.turn(call("terminal", command=server, background=True), terminal(client))[1]
    process = Path("/proc") / (chat.world.workspace / "pid").read_text().strip()
    os.kill(chat.gate_pid(), signal.SIGKILL)
    until(lambda: not process.exists())


def test_a_killed_hermes_leaves_no_daemon_and_no_waiting_process(stage, chat):
    daemon = chat.world.root / "bin/daemon"
    start = "setsid sh -c 'echo $$ > daemon; sleep 600' &"
    daemon.write_text(f"#!/bin/sh\n{start}\nuntil [ -s daemon ]; do :; done; echo $$ > waiting; exec harm")
    daemon.chmod(0o755)
    with Chat(stage, chat.world) as doomed:
        doomed.begin(terminal("daemon"))
        doomed.sees("Allow once")
        ids = [(chat.world.workspace / name).read_text().strip() for name in ("daemon", "waiting")]
        doomed.process.kill(signal.SIGKILL)
        until(lambda: not any(Path("/proc", id).exists() for id in ids))
    assert not (chat.world.home / ".bashrc").exists()
