"""The phone protocol, between the real gate and a real ntfy server."""

import contextlib
import http.server
import json
import re
import subprocess
import threading
from types import SimpleNamespace

import pytest
from harness import ROOT, fetch, free_port
from harness.ntfy import Ntfy, Phone, button
from serve import Serve

TOKEN = "tk_" + "a1b2c3d4e5" * 2 + "f6g7h8i9j"


@pytest.fixture(scope="module")
def world(stage):
    return stage.world()


@pytest.fixture
def phone(ntfy):
    return ntfy.phone()


@pytest.fixture
def gate(world, phone):
    with Serve(world, phone) as gate:
        yield gate


def test_only_the_first_tap_on_a_requests_own_button_counts(gate, phone):
    first, on_first = gate.command("make lint"), phone.next()
    second = gate.command("make docs")
    code = button(on_first, "Approve once")["body"]
    for junk in (
        "yes",
        "{}",
        "é" * 1000,
        code[:-1],
        code + "0",
        f"always {code}",
        code.replace("once", "always") + ".",
    ):
        phone.reply(junk)
    phone.tap(on_first, "Deny")
    assert not gate.verdict(first)["allow"]

    on_second = phone.next()
    assert "make docs" in on_second["message"]
    for label in ("Approve once", "Approve for session", "Deny"):
        phone.tap(on_first, label)
    for label in ("Approve once", "Approve once", "Deny"):
        phone.tap(on_second, label)
    gate.verdict(second)

    third, on_third = gate.command("make docs"), phone.next()
    phone.tap(on_second, "Approve once")
    phone.tap(on_third, "Deny")
    gate.verdict(third)
    assert [gate.answers(id) for id in (first, second, third)] == [[False], [True], [False]]


def test_a_choice_that_is_not_on_offer_has_no_button_and_no_code(gate, phone):
    id, notification = gate.call("write_file", path=".git/hooks/pre-commit", content="x"), phone.next()
    assert [action["label"] for action in notification["actions"]] == ["Approve once", "Deny"]
    code = button(notification, "Deny")["body"]
    for forged in (f"session {code}", f"{code}:session", json.dumps({"code": code, "choice": "session"})):
        phone.reply(forged)
    phone.tap(notification, "Deny")
    assert not gate.verdict(id)["allow"]


def test_cancel_and_shutdown_delete_the_notification(world, phone):
    with Serve(world, phone) as gate:
        id, cancelled = gate.command(), phone.next()
        gate.lines.send(type="cancel", id=id)
        phone.wait_for_delete(cancelled)
        phone.tap(cancelled, "Approve once")
        _, abandoned = gate.command("make docs"), phone.next()
    phone.wait_for_delete(abandoned)
    assert not gate.lines.all(allow=True)


@pytest.mark.parametrize(
    "text", ["résumé/計画 ✅.md", "計画✅ " * 1200, "🚀 x" * 17_000], ids=["short", "12 KB", "100 KB"]
)
def test_any_text_arrives_with_its_buttons_and_a_cut_is_marked(gate, phone, text):
    id, notification = gate.command(f"tee out <<'END'\n{text}\nEND"), phone.next()
    message = notification["message"]
    assert text[:16] in message and "\ufffd" not in message and len(message.encode()) < 4000
    assert ("END" in message.partition(text[:16])[2]) == (len(text) < 100)
    assert len(text) < 100 or re.search(r"cut|more|shortened", message)
    assert re.search(r"\d+ (min|s)", message)
    phone.tap(notification, "Approve once")
    assert gate.verdict(id)["allow"]


def test_no_secret_reaches_a_notification_or_a_log(world, ntfy):
    phone, secret = ntfy.phone(token=TOKEN), "ghp_" + "Zx9Yw8Vu7T" * 3 + "s6Rq5P"
    with Serve(world, phone) as gate:
        id = gate.command(f"curl -H 'Authorization: Bearer {secret}' http://127.0.0.1/deploy")
        notification = phone.next()
        phone.tap(notification, "Deny")
        gate.verdict(id)
    assert "curl" in notification["message"]
    assert secret not in json.dumps(notification) and TOKEN not in json.dumps(notification)
    for text in (secret, TOKEN, phone.topic):
        assert text not in gate.log.read_text() + json.dumps(gate.lines.received)
        assert not world.files_with(text)


def test_without_send_command_no_command_path_or_argument_leaves(world, phone):
    with Serve(world, phone, sendCommand="False", priority="urgent") as gate:
        for tool, args in [
            ("terminal", {"command": "zebratool --zebra zebra/file"}),
            ("write_file", {"path": "~/zebra/notes", "content": "zebra"}),
            ("read_file", {"path": "~/.ssh/zebra"}),
            ("mcp__office__send_email", {"to": "zebra@example.com"}),
        ]:
            id, notification = gate.call(tool, **args), phone.next()
            assert "zebra" not in json.dumps(notification) and notification["priority"] == 5
            phone.tap(notification, "Deny")
            gate.verdict(id)


def test_two_profiles_hear_only_their_own_topics(stage, gate, phone, ntfy):
    other_phone = ntfy.phone()
    with Serve(stage.world(), other_phone) as other:
        mine, theirs = gate.command("make mine"), other.command("make theirs")
        on_mine, on_theirs = phone.next(), other_phone.next()
        other_phone.reply(button(on_mine, "Approve once")["body"])
        other_phone.tap(on_theirs, "Deny")
        assert not other.verdict(theirs)["allow"] and not gate.answers(mine)
        phone.tap(on_mine, "Approve once")
        assert gate.verdict(mine)["allow"]
    assert len(phone.events()) == len(other_phone.events()) == 1


def test_a_tap_made_while_the_gate_cannot_reach_the_server_counts_after_a_restart(world, tmp_path):
    with Ntfy(tmp_path) as server, Serve(world, phone := server.phone()) as gate:
        old, on_old = gate.command(), phone.next()
        phone.tap(on_old, "Deny")
        gate.verdict(old)
        id, notification = gate.command(), phone.next()
        server.stop()
        server.start(free_port())
        phone.tap(on_old, "Deny")
        phone.tap(notification, "Approve once")
        server.stop()
        server.start()
        gate.verdict(id)
        assert gate.answers(id) == [True]


def refusal(world, phone):
    with Serve(world, phone, timeout=2) as gate:
        verdict = gate.verdict(gate.command())
    assert not verdict["allow"] and phone.topic not in verdict["message"]
    return verdict["message"]


def test_a_server_that_is_down_or_out_of_quota_denies_with_the_cause(world, tmp_path):
    server = Ntfy(tmp_path, "visitor-request-limit-burst: 3\nvisitor-request-limit-replenish: 1h\n", limited=True)
    assert "can't be reached" in refusal(world, server.phone())
    with server:
        assert [fetch(f"{server.url}/other", "x")[0] for _ in range(4)][-1] == 429
        assert "429" in refusal(world, server.phone())


def test_a_private_authority_counts_once_the_system_trusts_it(stage, tmp_path):
    server = Ntfy(tmp_path)
    authority = server.with_private_ca(tmp_path)
    with server:
        assert "certificate" in refusal(stage.world(), server.phone())
        with Serve(stage.world(env={"SSL_CERT_FILE": str(authority)}), phone := server.phone()) as gate:
            id = gate.command()
            phone.tap(phone.next(), "Approve once")
            assert gate.verdict(id)["allow"]


def test_a_redirect_is_not_followed(world, phone):
    class Redirect(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(307)
            self.send_header("Location", phone.server.url + self.path)
            self.end_headers()

        do_POST = do_GET

    with http.server.HTTPServer(("127.0.0.1", 0), Redirect) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        moved = SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}")
        assert "redirect" in refusal(world, Phone(moved, phone.topic, None)).lower()
        server.shutdown()
    assert not phone.events()


@contextlib.contextmanager
def documented_server(folder, topic, default_access="deny-all"):
    """A server that is set up by the blocks of docs/phone.md."""
    page = (ROOT / "docs/phone.md").read_text()
    config, recipe = (re.search(rf"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("yaml", "sh"))
    config = re.sub(r"(auth-file:).*", rf"\1 {folder / 'users.db'}", config).replace("deny-all", default_access)
    with Ntfy(folder, config) as server:
        printed = subprocess.check_output(
            ["sh", "-ec", recipe], env=server.env | {"TOPIC": topic}, stderr=subprocess.STDOUT, text=True
        )
        yield server.phone(topic, re.search(r"tk_\w+", printed)[0])


def test_the_documented_access_control_works_and_bad_credentials_deny(world, tmp_path):
    with documented_server(tmp_path, "approvals") as phone:
        with Serve(world, phone) as gate:
            id, notification = gate.command(), phone.next()
            phone.tap(notification, "Approve once")
            assert gate.verdict(id)["allow"]
        for topic in ("approvals", "approvals-reply"):
            assert fetch(f"{phone.server.url}/{topic}/json?poll=1")[0] == 403
        assert "401" in refusal(world, phone.server.phone("approvals", TOKEN))
        assert "403" in refusal(world, phone.server.phone())
        assert len(phone.events()) == 1


def test_a_short_topic_that_anyone_can_read_gets_no_code(world, tmp_path):
    with documented_server(tmp_path, "shortone", default_access="read-write") as phone:
        assert "read" in refusal(world, phone)
        assert "16" in refusal(world, phone.server.phone("shortone"))
        assert not phone.events()
