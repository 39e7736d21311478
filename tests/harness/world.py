import json
import os
import subprocess
from pathlib import Path

from . import GATE, PATIENCE, fetch


def call(tool, **args):
    return {"tool": tool, "args": args}


def terminal(command):
    return call("terminal", command=command)


def write(path, content="x"):
    return call("write_file", path=path, content=content)


class Stage:
    """The scripted model, and the maker of worlds."""

    def __init__(self, url, hermes=None):
        self._url = url
        self._defaults = {"hermes": hermes} if hermes else {}

    def act(self, action, **body):
        status, text = fetch(f"{self._url}/{action}", json.dumps(body))
        assert status == 200, text
        return json.loads(text)

    def script(self, *steps, text="job"):
        """Returns a message that makes the model take these steps."""
        key = f"{text} {os.urandom(4).hex()}"
        self.act("script", key=key, steps=steps)
        return key

    def finished(self, key):
        """Waits for the end of that message's turn, and returns what its calls gave the model."""
        return self.act("finished", key=key)

    def requests(self, key):
        return [request for request in self.act("requests") if key in json.dumps(request["messages"])]

    def world(self, **setup):
        return World(self.act("world", **self._defaults | setup))


class World:
    def __init__(self, made):
        self.root, self.workspace, self.profile = (Path(made[key]) for key in ("root", "workspace", "hermesHome"))
        self.env, self.hermes_version, self.python = made["env"], made["hermesVersion"], made["python"]
        self.config = self.profile / "config.yaml"

    def has(self, path):
        return (self.workspace / path).exists()

    def get(self, key):
        return self._settings().get(key)

    def set(self, path, value):
        config = self._settings()
        *parents, last = path.split(".")
        section = config
        for key in parents:
            section = section.setdefault(key, {})
        section[last] = value
        draft = self.config.with_suffix(".draft")
        draft.write_text("".join(f"{key}: {json.dumps(value)}\n" for key, value in config.items()))
        draft.replace(self.config)

    def _settings(self):
        """In a world's config.yaml, each line is a key and its JSON."""
        lines = (line.split(": ", 1) for line in self.config.read_text().splitlines())
        return {key: json.loads(text) for key, text in lines}

    def run(self, *command, **env):
        return subprocess.run(
            command, **self.options(**env), stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=PATIENCE
        )

    def options(self, **env):
        return {"cwd": self.workspace, "env": self.env | env}

    def install(self, mode=None, program=GATE):
        # Otherwise Hermes would write config.yaml anew, to note that it has shown a hint.
        self.set("onboarding.seen", dict.fromkeys(("busy_input_prompt", "tool_progress_prompt"), True))
        self.set("plugins.enabled", [*self._settings().get("plugins", {}).get("enabled", []), "hermes-gate"])
        self.set("plugins.entries.hermes-gate.settings.mode", mode)
        installed = self.run(program, "install")
        assert installed.returncode == 0, installed.stderr
        return self

    def use_phone(self, phone):
        self.set("security.approval.transport", "ntfy")
        self.set("plugins.entries.ntfy-approval.settings.server", phone.server.url)
        secrets = {"NTFY_APPROVAL_TOPIC": phone.topic, "NTFY_APPROVAL_TOKEN": phone.token}
        (self.profile / ".env").write_text("".join(f"{name}={value}\n" for name, value in secrets.items() if value))
        return self

    def files_with(self, text):
        """The files of the profile that hold `text`, apart from `.env`."""
        files = (path for path in self.profile.rglob("*") if path.is_file() and path.name != ".env")
        return [path for path in files if text.encode() in path.read_bytes()]
