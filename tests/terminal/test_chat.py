"""Interactive Hermes behind the real gate, with questions in its own prompt and on the phone."""

import os
import re
import signal
import time

import pytest
from chat import CTRL_C, ENTER, Chat
from harness import free_port
from harness.world import call, terminal, write

pytestmark = pytest.mark.every_hermes

MODE = "plugins.entries.hermes-gate.settings.mode"
# Hermes reads this once, at its start.
PANELS_OWN_SECONDS = 2


@pytest.fixture(scope="module")
def running(stage):
    world = stage.world(files={"a/f": "", "b/f": "", "c/f": ""}).install()
    world.set("approvals.destructive_slash_confirm", False)
    world.set("approvals.timeout", PANELS_OWN_SECONDS)
    with Chat(stage, world) as chat:
        yield chat


@pytest.fixture
def chat(running):
    for path in ("security.approval.transport", "security.approval.transport_fallback"):
        running.world.set(path, None)
    running.world.set("approvals.timeout", 300)
    running.world.set(MODE, "manual")
    return running


@pytest.fixture
def phone(chat, ntfy):
    phone = ntfy.phone()
    chat.world.use_phone(phone)
    yield phone
    assert not phone.unseen()
    assert not chat.world.files_with(phone.topic)


def test_hermess_own_prompt_allows_denies_and_asks_once_about_a_flagged_command(chat):
    chat.begin(terminal("rm -rf ./a"))
    chat.sees("Allow once")
    time.sleep(PANELS_OWN_SECONDS + 1.5)
    chat.press(ENTER)
    chat.finish()
    assert not chat.world.has("a")

    chat.begin(write("refused.txt"))
    chat.sees("Allow once")
    chat.press("3")
    assert "error" in chat.finish()[0]
    assert not chat.world.has("refused.txt")


def test_a_change_of_mode_settles_a_waiting_prompt(chat):
    chat.begin(write("by-mode.txt"))
    chat.sees("Allow once")
    chat.world.set(MODE, "autoApprove")
    chat.finish()
    assert chat.world.has("by-mode.txt")


def test_each_button_of_the_phone(chat, phone):
    chat.begin(*map(terminal, ["touch once", "touch denied", "touch session", "touch granted", "rm -rf ./b"]))
    for label, command in [
        ("Approve once", "touch once"),
        ("Deny", "touch denied"),
        ("Approve for session", "touch session"),
        ("Approve once", "rm -rf ./b"),
    ]:
        notification = phone.next()
        assert command in notification["message"]
        phone.tap(notification, label)
    chat.finish()
    made = [path for path in ("once", "denied", "session", "granted", "b") if chat.world.has(path)]
    assert made == ["once", "session", "granted"]
    assert "Allow once" not in chat.screen()


def test_a_sub_agents_question_reaches_the_phone(chat, phone, stage):
    child = stage.script(write("by-child.txt"))
    stage.act("script", key="[ASYNC DELEGATION", steps=["REPORT-READ"])
    chat.begin(call("delegate_task", goal=child))
    while "by-child.txt" not in (notification := phone.next())["message"]:
        phone.tap(notification, "Approve once")
    phone.tap(notification, "Approve once")
    chat.sees("REPORT-READ")
    chat.idle()
    assert chat.world.has("by-child.txt")


def test_a_time_out_and_a_stop_delete_the_notification_and_a_late_tap_does_nothing(chat, phone):
    chat.begin(write("stopped.txt"))
    stopped = phone.next()
    chat.press(CTRL_C)
    phone.wait_for_delete(stopped)
    chat.idle()

    chat.world.set("approvals.timeout", 8)
    chat.begin(write("late.txt"))
    late = phone.next()
    [result] = chat.finish()
    assert re.search(r"in time|timed out|within", result), result
    phone.wait_for_delete(late)

    chat.world.set("approvals.timeout", 300)
    chat.begin(write("waiting.txt"))
    waiting = phone.next()
    for notification in (stopped, late):
        phone.tap(notification, "Approve once")
    phone.tap(waiting, "Deny")
    chat.finish()
    assert not any(chat.world.has(f"{name}.txt") for name in ("stopped", "late", "waiting"))


def test_an_unreachable_server_denies_unless_the_usual_prompt_is_the_fallback(chat, phone):
    chat.world.set("plugins.entries.ntfy-approval.settings.server", f"http://127.0.0.1:{free_port()}")
    assert "error" in chat.turn(write("unreached.txt"))[0]
    chat.world.set("security.approval.transport_fallback", "builtin")
    chat.begin(write("fallback.txt"))
    chat.sees("Allow once")
    chat.press(ENTER)
    chat.finish()
    assert (chat.world.has("unreached.txt"), chat.world.has("fallback.txt")) == (False, True)


def test_the_mode_task_follows_the_users_words_and_fence_shows_them(chat, phone):
    chat.world.set(MODE, "task")
    env, *_ = chat.turn(
        terminal("echo topic=$NTFY_APPROVAL_TOPIC."),
        write("src/fix.py"),
        write("migrations/001.sql"),
        text="Fix the bug, but don't touch the migrations. Ticket",
    )
    assert phone.topic not in env
    assert (chat.world.has("src/fix.py"), chat.world.has("migrations")) == (True, False)
    chat.type("/fence")
    chat.sees("migrations")


def test_a_gate_that_dies_in_mid_question_blocks_the_rest_of_the_session(chat, phone):
    chat.begin(terminal("rm -rf ./c"), call("read_file", path="c/f"))
    notification = phone.next()
    os.kill(chat.gate_pid(), signal.SIGKILL)
    phone.tap(notification, "Approve once")
    assert ["`hermes-gate serve` has ended" in result for result in chat.finish()] == [True, True]
    assert chat.world.has("c")

    chat.type("/new")
    chat.sees("New session")
    chat.idle()
    chat.world.set(MODE, "autoApprove")
    chat.turn(write("fresh.txt"))
    assert chat.world.has("fresh.txt")
