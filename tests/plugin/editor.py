"""Real Hermes behind the launcher, with the test in the place of the editor and its gate."""

import os
import socket
import subprocess

from harness import PATIENCE, PLUGIN, JsonRpc, Lines

SENTINEL = "hermes_gate_sentinel"


def is_proof(message):
    return message["type"] == "proof" or message.get("tool") == SENTINEL


class Editor:
    """Allows every call, but refuses those that hold REFUSE, and leaves one unanswered if its path holds HOLD."""

    def __init__(self, stage, world, **env):
        self.stage, self.world = stage, world
        self.allow_flags = True
        self.errors = world.root / f"stderr-{os.urandom(3).hex()}"
        address = str(world.root / f"channel-{os.urandom(3).hex()}")
        with socket.create_server(address, family=socket.AF_UNIX) as listener, self.errors.open("w") as errors:
            options = world.options(HERMES_GATE_CHANNEL=address, HERMES_GATE_NONCE="the-nonce", **env)
            self.process = subprocess.Popen(
                [world.python, PLUGIN / "launch.py"],
                **options,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
            listener.settimeout(PATIENCE)
            self.channel, _ = listener.accept()
        self.gate = Lines(self.channel.makefile("rb"), self.channel.makefile("wb"), self._answer, is_proof)
        self.acp = JsonRpc(self.process.stdout, self.process.stdin)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def _answer(self, message):
        if message["type"] == "turn":
            self.gate.send(type="text", id=message["id"], text="THE POLICY IN FORCE")
        elif message["type"] == "flag":
            self.verdict(message, self.allow_flags)
        elif message["type"] == "call" and "HOLD" not in str(message["args"].get("path")):
            self.verdict(message, message["tool"] != SENTINEL and "REFUSE" not in str(message["args"]))

    def verdict(self, message, allow):
        self.gate.send(type="verdict", id=message["id"], allow=allow, message="" if allow else "The gate said no.")

    def new_session(self, servers=()):
        if not self.acp.received:
            self.acp.ask("initialize", protocolVersion=1)
        self.session = self.acp.ask("session/new", cwd=str(self.world.workspace), mcpServers=servers)["sessionId"]
        self.gate.received.clear()
        del self.acp.received[1:]
        self.allow_flags = True
        return self

    def load_session(self, session):
        if not self.acp.received:
            self.acp.ask("initialize", protocolVersion=1)
        self.session = session
        return self.acp.ask("session/load", sessionId=session, cwd=str(self.world.workspace), mcpServers=[])

    def begin(self, *steps):
        self.key = self.stage.script(*steps)
        return self.acp.begin("session/prompt", sessionId=self.session, prompt=[{"type": "text", "text": self.key}])

    def turn(self, *steps):
        assert self.begin(*steps)()["stopReason"] == "end_turn"
        return self.stage.finished(self.key)

    def heard(self):
        """The chat as the model last got it."""
        messages = self.stage.requests(self.key)[-1]["messages"]
        return [(message["role"], message["content"]) for message in messages if message["role"] != "system"]

    def cancel(self):
        self.acp.send(jsonrpc="2.0", method="session/cancel", params={"sessionId": self.session})

    def calls(self, **fields):
        return self.gate.all(type="call", **fields)
