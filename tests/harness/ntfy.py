import json
import os
import subprocess

from . import ROOT, fetch, free_port, until

PROGRAM = ROOT / ".tools/ntfy/bin/ntfy"
OPENSSL = ROOT / ".tools/code-server/bin/openssl"


class Ntfy:
    """A real ntfy server that can be stopped, and started again with its messages."""

    def __init__(self, folder, config="", limited=False):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        file = folder / "server.yml"
        exempt = "" if limited else "visitor-request-limit-exempt-hosts: 127.0.0.1\n"
        file.write_text(f"cache-file: {folder / 'cache.db'}\nkeepalive-interval: 5s\n{exempt}{config}")
        path = f"{PROGRAM.parent}{os.pathsep}{os.defpath}"
        self._https = []
        self.env = {"HOME": str(folder), "PATH": path, "NTFY_CONFIG_FILE": str(file), "NTFY_PASSWORD": "only-a-test"}

    def with_private_ca(self, folder):
        """The gate gets an HTTPS address. Returns the file of the authority that has signed its certificate."""

        def certify(name, *options):
            files = ["-keyout", folder / f"{name}.key", "-out", folder / f"{name}.pem"]
            request = [OPENSSL, "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={name}", "-days", "1"]
            subprocess.run([*request, *files, *options], check=True, capture_output=True)

        certify("authority")
        extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
        certify("server", "-CA", folder / "authority.pem", "-CAkey", folder / "authority.key", *extensions)
        address = f"127.0.0.1:{free_port()}"
        self.url = f"https://{address}"
        self._https = ["--listen-https", address, "-K", folder / "server.key", "-E", folder / "server.pem"]
        return folder / "authority.pem"

    def start(self, port=None):
        """On another port, the phone can reach it and the gate can't."""
        address = f"127.0.0.1:{port or self.port}"
        self.direct = f"http://{address}"
        command = [PROGRAM, "serve", "--listen-http", address, *self._https]
        self._process = subprocess.Popen(command, env=self.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        until(lambda: fetch(f"{self.direct}/v1/health")[0], "ntfy to start")
        return self

    def stop(self, *_):
        self._process.kill()
        self._process.wait()

    __enter__ = start
    __exit__ = stop

    def phone(self, topic=None, token=None):
        return Phone(self, topic or f"hermes-{os.urandom(16).hex()}", token)


class Phone:
    def __init__(self, server, topic, token):
        self.server, self.topic, self.token = server, topic, token
        self._seen = 0

    def events(self, kind="message"):
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        status, text = fetch(f"{self.server.direct}/{self.topic}/json?poll=1&since=all", headers=headers)
        assert status == 200, text
        return [event for event in map(json.loads, text.split("\n")[:-1]) if event["event"] == kind]

    def unseen(self):
        return self.events()[self._seen :]

    def next(self):
        notification = until(self.unseen, "a notification")[0]
        self._seen += 1
        return notification

    def tap(self, notification, label):
        """Sends the button's own request, as the apps do: without the user's login."""
        action = button(notification, label)
        url = action["url"].replace(self.server.url, self.server.direct)
        assert fetch(url, action.get("body"), action.get("headers"), action.get("method", "POST"))[0] == 200

    def reply(self, text):
        assert fetch(f"{self.server.direct}/{self.topic}-reply", text)[0] == 200

    def wait_for_delete(self, notification):
        def deleted():
            return notification["sequence_id"] in [event["sequence_id"] for event in self.events("message_delete")]

        until(deleted, "the notification to be deleted")


def button(notification, label):
    return next(action for action in notification["actions"] if action["label"] == label)
