"""`install`, `doctor`, `uninstall` and `hermes ntfy-approval`, on real profiles."""

import re
import subprocess

import pytest
from harness import GATE, PATIENCE, free_port

OLD_PLUGIN = "def register(ctx):\n    ctx.register_hook('pre_tool_call', lambda **_: None)\n"


def gate(world, *arguments, code=0, **env):
    done = world.run(GATE, *arguments, **env)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.mark.every_hermes
def test_install_gates_a_profile_and_uninstall_restores_it(stage):
    old = {"~/.hermes/plugins/agentsfence/plugin.yaml": "name: agentsfence\n"}
    world = stage.world(files=old | {"~/.hermes/plugins/agentsfence/__init__.py": OLD_PLUGIN})
    mine = "# my plugins\r\nplugins:\r\n  enabled:   # keep\r\n  - agentsfence\r\n  - ntfy-approval\r\n"
    world.config.write_bytes(before := world.config.read_bytes().replace(b"\n", b"\r\n") + mine.encode())
    world.config.chmod(0o640)
    assert "hermes-gate install" in gate(world, "doctor", code=1)

    said = gate(world, "install")
    assert "Added hermes-gate to plugins.enabled" in said and "Added agentsfence to plugins.disabled" in said
    assert "Added" not in gate(world, "install")
    report = gate(world, "doctor", "--parts")
    assert re.search(r"get_session_cwd +taken +required", report)
    # Only what came with later versions may be absent.
    absent = re.findall(r"(\S+) +absent +(\w+)", report)
    assert {need for _, need in absent} == {"optional"}
    assert world.hermes_version == "0.19.0" or [name for name, _ in absent] == ["finite_turn_required"]
    assert re.search(r"tools +all \d\d+ are in the gate's table", report), report
    assert "sentinel" in report and "Another plugin" not in report

    gate(world, "uninstall")
    assert (world.config.read_bytes(), world.config.stat().st_mode & 0o777) == (before, 0o640)
    assert [plugin.name for plugin in (world.profile / "plugins").iterdir()] == ["agentsfence"]
    assert "not installed" in gate(world, "uninstall")


def test_a_named_profile_is_installed_alone_and_a_broken_one_is_left_alone(stage):
    world = stage.world(files={"~/.hermes/profiles/work/.env": "", "~/.hermes/profiles/bad/config.yaml": "a: ["})
    gate(world, "install", "--profile", "work")
    assert not (world.profile / "plugins").exists()
    gate(world, "doctor", "--profile", "work")
    gate(world, "uninstall", "--profile", "work")
    assert not any((world.profile / "profiles/work" / name).exists() for name in ("config.yaml", "plugins"))

    assert "no Hermes profile" in gate(world, "install", "--profile", "typo", code=1)
    assert "config.yaml" in gate(world, "install", "--profile", "bad", code=1)
    assert [path.name for path in (world.profile / "profiles/bad").iterdir()] == ["config.yaml"]


def test_doctor_names_each_fault(stage, ntfy):
    world = stage.world(files={"~/.hermes/agentsfence/config.yaml": "guards: ["}).install().use_phone(ntfy.phone())
    world.set("plugins.entries.ntfy-approval.settings.server", f"http://127.0.0.1:{free_port()}")
    world.set("model.provider", "copilot-acp")
    faults = [line for line in gate(world, "doctor", code=1).splitlines() if line.startswith("FAIL")]
    assert [line.split()[1] for line in faults] == ["hermes", "config", "phone"]
    assert "copilot-acp" in faults[0] and "config.yaml" in faults[1]


def test_doctor_tries_the_model_that_the_user_chose_and_names_a_missing_hermes(stage):
    world = stage.world(hermes=False).install()
    address = f"http://127.0.0.1:{free_port()}/v1"
    report = gate(
        world, "doctor", code=1, AGENTSFENCE_COMPILER_PROVIDER="openrouter", AGENTSFENCE_COMPILER_BASE_URL=address
    )
    assert re.search(r"FAIL +hermes .*--hermes", report)
    assert re.search(r"FAIL +compiler .*can't be reached", report)


@pytest.mark.every_hermes
def test_hermes_ntfy_approval_sets_up_and_tests_with_real_exit_codes(stage, ntfy):
    world = stage.world().install()
    before = world.config.read_bytes()
    setup = world.run("hermes", "ntfy-approval", "setup")
    topic = re.search(r"hermes-[\w-]{32}", setup.stdout)[0]
    assert (setup.returncode, world.config.read_bytes()) == (0, before)

    command = ["hermes", "ntfy-approval", "test", "--server", ntfy.url]
    assert world.run(*command).returncode == 1
    with subprocess.Popen(command, **world.options(NTFY_APPROVAL_TOPIC=topic), stdout=subprocess.PIPE) as test:
        phone = ntfy.phone(topic)
        phone.tap(phone.next(), "Approve for session")
        assert b"session" in test.communicate(timeout=PATIENCE)[0]
    assert test.returncode == 0
