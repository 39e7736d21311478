"""What the Python tests share. The scripted model and the throwaway worlds come from `tests/support`."""

import json
import os
import socket
import threading
import time
import urllib.error
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PLUGIN = ROOT / "crates/cli/plugin"
HERMES_PYTHON = ROOT / ".tools/hermes/bin/python"
HERMES_VERSIONS = ("0.19.0", "0.22.2")
GATE = ROOT / "target/debug/hermes-gate"
PATIENCE = int(os.environ.get("TEST_PATIENCE", 90))


def until(probe, what="the condition"):
    deadline = time.monotonic() + PATIENCE
    while not (found := probe()):
        assert time.monotonic() < deadline, f"Timed out waiting for {what() if callable(what) else what}"
        time.sleep(0.03)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def fetch(url, body=None, headers=None, method=None):
    """Returns the status and the text. The status is 0 if nothing listens."""
    assert url.startswith("http://127.0.0.1:"), url
    request = urllib.request.Request(url, body and body.encode(), headers or {}, method=method)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=PATIENCE) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
    except OSError:
        return 0, ""


class Lines:
    """One end of a conversation in JSON lines. `received` keeps all that came, but for what `aside` picks."""

    def __init__(self, reader, writer, on_message=lambda _: None, aside=lambda _: False):
        self.received, self.asides = [], []
        self._aside = aside
        self._writer = writer
        threading.Thread(target=self._read, args=(reader, on_message), daemon=True).start()

    def _read(self, reader, on_message):
        for line in reader:
            message = json.loads(line)
            (self.asides if self._aside(message) else self.received).append(message)
            on_message(message)

    def send(self, **message):
        self._writer.write(json.dumps(message).encode() + b"\n")
        self._writer.flush()

    def all(self, **fields):
        return [message for message in self.received if fields.items() <= message.items()]

    def wait(self, **fields):
        return until(lambda: self.all(**fields), lambda: f"{fields} among {self.received[-5:]}")[-1]


class JsonRpc(Lines):
    def begin(self, method, /, **params):
        """Sends a request, and returns a function that waits for its result."""
        id = os.urandom(4).hex()
        self.send(jsonrpc="2.0", id=id, method=method, params=params)

        def result():
            answer = self.wait(id=id)
            assert "error" not in answer, answer
            return answer["result"]

        return result

    def ask(self, method, /, **params):
        return self.begin(method, **params)()
