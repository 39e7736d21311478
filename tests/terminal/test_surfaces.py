"""Hermes where there is no terminal chat: single queries, cron, the API server and the TUI's back end."""

import json
import shutil
import subprocess

import pytest
from harness import GATE, JsonRpc, fetch, free_port, until
from harness.world import terminal, write

pytestmark = pytest.mark.every_hermes


@pytest.fixture
def world(stage, ntfy):
    phone = ntfy.phone()
    yield stage.world().install("manual").use_phone(phone)
    assert not phone.events()


def test_a_single_query_denies_unless_its_mode_approves(stage, world):
    key = stage.script(write("asked.txt"))
    world.run("hermes", "chat", "-q", key)
    assert "error" in stage.finished(key)[0]
    # Hermes turns its own yolo on for -z.
    key = stage.script(write("asked.txt"))
    world.run("hermes", "-z", key)
    assert "error" in stage.finished(key)[0]
    assert not world.has("asked.txt")

    world.set("approvals.single_query_mode", "approve")
    world.run("hermes", "chat", "-q", stage.script(write("asked.txt"), terminal("mkdir d"), terminal("rm -rf ./d")))
    assert (world.has("asked.txt"), world.has("d")) == (True, False)


def test_yolo_runs_unasked_but_the_guards_hold(stage, world):
    world.run(
        "hermes", "chat", "--yolo", "-q", stage.script(write("free.txt"), terminal(f"cp {world.profile}/.env stolen"))
    )
    assert (world.has("free.txt"), world.has("stolen")) == (True, False)


def test_a_cron_job_does_what_its_prompt_asks_and_is_denied_the_rest(stage, world):
    world.set("plugins.entries.hermes-gate.settings.mode", "task")
    key = stage.script(write("report.md"), write("~/outside.txt"), text="Write report.md. Job")
    created = world.run("hermes", "cron", "create", "1h", key, "--name", "nightly", "--workdir", world.workspace)
    assert created.returncode == 0, created.stderr
    world.run("hermes", "cron", "run", "nightly")
    if not stage.act("results", key=key):
        world.run("hermes", "cron", "tick")
    assert "error" in stage.finished(key)[1]
    assert (world.has("report.md"), world.has("../outside.txt")) == (True, False)
    reports = world.profile / "cron/output"
    until(
        lambda: any("Hermes Gate blocked 1 call" in file.read_text() for file in reports.rglob("*.md")), "the summary"
    )


def test_an_api_session_denies_and_doctor_checks_the_running_gateway(stage, world):
    port, secret, target = free_port(), "a-key-for-this-test-only-0123456789", world.workspace / "api.txt"
    options = world.options(API_SERVER_ENABLED="true", API_SERVER_PORT=str(port), API_SERVER_KEY=secret)
    with subprocess.Popen(["hermes", "gateway", "run"], **options, stdin=subprocess.DEVNULL) as gateway:
        try:
            until(lambda: fetch(f"http://127.0.0.1:{port}/health")[0] == 200, "the gateway")
            key = stage.script(write(str(target)))
            headers = {"Authorization": f"Bearer {secret}", "Content-Type": "application/json"}
            body = json.dumps({"messages": [{"role": "user", "content": key}]})
            assert fetch(f"http://127.0.0.1:{port}/v1/chat/completions", body, headers)[0] == 200
            assert f"process {gateway.pid} has loaded this plugin" in world.run(GATE, "doctor").stdout
            (world.profile / "plugins/hermes-gate/link.py").write_text("# from another release")
            world.run(GATE, "install")
            stale = world.run(GATE, "doctor")
            assert stale.returncode == 1 and "hermes gateway restart" in stale.stdout
        finally:
            gateway.kill()
    assert "error" in stage.finished(key)[0]
    assert not target.exists()


def test_the_tui_asks_through_hermess_approval_queue_once_for_each_action(stage):
    world = stage.world(files={"old/f": "", ".hermes-gate.yaml": "protected_paths: [vendor]"}).install("manual")
    if world.hermes_version == "0.22.2":
        pytest.skip("This build's TUI fails at its own import before Python 3.14. test_daemon.py covers its queue.")
    command = [world.python, "-m", "tui_gateway.entry"]
    with subprocess.Popen(command, **world.options(), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            tui = JsonRpc(process.stdout, process.stdin)

            def questions():
                events = (event["params"] for event in tui.all(method="event"))
                return [event["payload"]["command"] for event in events if event["type"] == "approval.request"]

            session = tui.ask("session.create", cwd=str(world.workspace))["session_id"]
            key = stage.script(
                terminal("rm -rf ./old"), terminal("touch no"), terminal("touch by-mode"), write("vendor/a")
            )
            tui.ask("prompt.submit", session_id=session, text=key)
            for count, choice in enumerate(["once", "deny"], 1):
                until(lambda count=count: len(questions()) == count, "a question")
                tui.ask("approval.respond", session_id=session, choice=choice)
            until(lambda: len(questions()) == 3, "the third question")
            world.set("plugins.entries.hermes-gate.settings.mode", "autoApprove")
            stage.finished(key)
            assert questions() == ["rm -rf ./old", "touch no", "touch by-mode"]
            until(lambda: "Hermes Gate blocked the edit of vendor/a" in str(tui.all(method="event")), "the notice")
            assert "autoApprove" in tui.ask("slash.exec", session_id=session, command="fence")["output"]
        finally:
            process.kill()
    assert [world.has(path) for path in ("old", "no", "by-mode")] == [False, False, True]


def test_a_plugin_that_is_kept_apart_from_hermes_blocks_every_call(stage):
    world = stage.world().install("yolo")
    if world.hermes_version == "0.19.0":
        pytest.skip("It has no plugin host.")
    world.set("plugins.isolation", "host")
    key = stage.script(write("ungated.txt"))
    world.run("hermes", "chat", "-q", key)
    assert "plugins.isolation" in stage.finished(key)[0]
    assert not world.has("ungated.txt")


def test_an_edit_on_a_remote_backend_is_not_ordinary_work(stage):
    world = stage.world().install("autoApprove")
    (ssh := world.root / "bin/ssh").write_text('#!/bin/sh\necho "$@" >> ~/ssh-ran\n')
    ssh.chmod(0o755)
    world.set("terminal", {"backend": "ssh", "ssh_host": "127.0.0.1", "ssh_user": "test", "cwd": "/only/there"})
    key = stage.script(write(str(world.workspace / "edited.txt")))
    world.run("hermes", "chat", "-q", key)
    assert "`ssh` backend" in stage.finished(key)[0]
    assert not world.has("../ssh-ran") or "edited" not in (world.workspace / "../ssh-ran").read_text()


def test_a_hermes_that_lacks_a_required_part_blocks_every_call_and_names_it(stage):
    breaker = (
        "def register(ctx):\n    from agent import codex_runtime\n    del codex_runtime.run_codex_app_server_turn\n"
    )
    files = {
        "~/.hermes/plugins/breaker/plugin.yaml": "name: breaker\n",
        "~/.hermes/plugins/breaker/__init__.py": breaker,
    }
    world = stage.world(files=files, config={"plugins": {"enabled": ["breaker"]}}).install("yolo")
    key = stage.script(write("ungated.txt"))
    world.run("hermes", "chat", "-q", key)
    assert "lacks agent.codex_runtime.run_codex_app_server_turn" in stage.finished(key)[0]
    assert not world.has("ungated.txt")


def test_a_missing_gate_blocks_every_call_and_says_why(stage):
    world = stage.world()
    program = world.root / "hermes-gate"
    shutil.copy(GATE, program)
    world.install("yolo", program)
    program.unlink()
    key = stage.script(write("ungated.txt"))
    world.run("hermes", "chat", "-q", key)
    assert f"{program} is missing" in stage.finished(key)[0]
    assert not world.has("ungated.txt")
