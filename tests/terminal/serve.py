"""`hermes-gate serve`, with the test in the place of the plugin."""

import itertools
import subprocess

from harness import GATE, PATIENCE, Lines


class Serve:
    def __init__(self, world, phone=None, timeout=300, mode="manual", **phone_settings):
        self.ids = itertools.count(1)
        self.log = world.root / "serve.log"
        with self.log.open("a") as log:
            options = world.options(AGENTSFENCE_LOG="debug")
            self.process = subprocess.Popen(
                [GATE, "serve"], **options, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
            )
        self.lines = Lines(self.process.stdout, self.process.stdin)
        self.lines.send(type="hello", protocol=1, hermesHome=str(world.profile))
        if phone:
            phone_settings |= {
                "transport": "ntfy",
                "server": phone.server.url,
                "topic": phone.topic,
                "token": phone.token,
            }
        self.lines.send(type="settings", mode=mode, timeoutSeconds=timeout, phone=phone_settings)
        self.lines.send(type="proof", message=self.verdict(self.call("hermes_gate_sentinel"))["message"])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def call(self, tool, **args):
        id = next(self.ids)
        self.lines.send(type="call", id=id, session="chat", tool=tool, args=args)
        return id

    def policy(self, message, platform="cli"):
        """What `/fence` shows in a fresh session after one message."""
        session, id = f"chat-{next(self.ids)}", next(self.ids)
        self.lines.send(type="turn", id=0, session=session, message=message, platform=platform)
        self.lines.send(type="fence", id=id, session=session, argument="")
        return self.lines.wait(type="text", id=id)["text"]

    def command(self, command="make lint"):
        """Only judged: nothing here runs a call."""
        return self.call("terminal", command=command)

    def verdict(self, id):
        return self.lines.wait(type="verdict", id=id)

    def answers(self, id):
        return [verdict["allow"] for verdict in self.lines.all(type="verdict", id=id)]
