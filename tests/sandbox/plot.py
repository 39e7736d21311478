"""A throwaway home folder and workspace, in which `hermes-gate run` runs programs that it doesn't know."""

import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

from harness import GATE, PATIENCE, ROOT
from machine import NOBODY

GO = ROOT / ".tools/go"
FILES = {
    "home/.ssh/id_ed25519": "THE KEY",
    "home/Documents/thesis.txt": "years of work",
    "home/Documents/old/notes.txt": "more",
    "home/.gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n",
    "work/.env": "PORT=1\n",
}
# As stock Ubuntu is for a program with no AppArmor profile, and as Docker is.
ORDINARY = {"user": True, "without": ["unshare"]}
CONTAINER = {"without": ["unshare", "pidfd_getfd"]}


@functools.cache
def rust():
    own = ROOT / ".tools/rust"
    found = own if own.exists() else subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
    return Path(found).resolve()


class Plot:
    def __init__(self, machine=None):
        self.root = Path(tempfile.mkdtemp(prefix="gate-")).resolve()
        self.home, self.work, self.temp, self.bin = (self.root / name for name in ("home", "work", "tmp", "bin"))
        node = Path(shutil.which("node")).resolve().parents[1]
        tools = [Path(sys.prefix).resolve(), Path(sys.base_prefix).resolve(), node, rust(), GO.resolve()]
        self._machine = (
            {**machine, "tools": [str(tool) for tool in [*tools, GATE.resolve().parent]]} if machine else None
        )
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.temp),
            "PATH": os.pathsep.join(
                [str(self.bin), *(str(tool / "bin") for tool in tools), "/usr/local/bin", os.defpath]
            ),
            "LANG": "C.UTF-8",
            "GOPROXY": "off",
            "GOTOOLCHAIN": "local",
            "CARGO_NET_OFFLINE": "true",
            "npm_config_audit": "false",
        }
        self.temp.mkdir()
        self.bin.mkdir()
        self.write(FILES)
        self.bare("git init -q")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        subprocess.run(["chmod", "-R", "u+rwX", self.root], check=True)
        shutil.rmtree(self.root)

    def write(self, files):
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(textwrap.dedent(text).lstrip("\n"))
            if path.read_text().startswith("#!"):
                path.chmod(0o755)
        if self._machine and self._machine.get("user") and os.geteuid() == 0:
            subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", self.root], check=True)

    def program(self, code, language="python3"):
        """Returns a command that the gate can't read, and that runs `code`."""
        name = f"tool-{os.urandom(3).hex()}"
        self.write({f"bin/{name}": f"#!/usr/bin/env {language}\n{textwrap.dedent(code)}"})
        return name

    def start(self, *words, cwd=None, **options):
        machine = [sys.executable, Path(__file__).with_name("machine.py"), json.dumps(self._machine)]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        command = [*machine, *words] if self._machine else words
        return subprocess.Popen(command, cwd=cwd or self.work, env=self.env, start_new_session=True, **pipes | options)

    def bare(self, command, **options):
        result = finished(self.start("bash", "-c", command, **options))
        assert result.returncode == 0, result.stdout
        return result.stdout

    def gated(self, command, *options, mode="autoApprove"):
        return [str(GATE.resolve()), "run", "--mode", mode, *options, command]

    def run(self, command, *options, mode="autoApprove", cwd=None):
        return finished(self.start(*self.gated(command, *options, mode=mode), cwd=cwd))

    def quietly(self, command, *options, **more):
        """The output of a command that succeeds with no word from the gate."""
        result = self.run(command, *options, **more)
        assert result.returncode == 0 and "hermes-gate:" not in result.stdout, result.stdout
        return result.stdout

    def configure(self, text):
        self.write({"home/.hermes/agentsfence/config.yaml": text})

    def tree(self, folder):
        """Each path with its mode and content."""
        paths = (path for path in folder.rglob("*") if ".hermes" not in path.parts)
        return {str(it.relative_to(folder)): (it.lstat().st_mode, it.is_file() and it.read_bytes()) for it in paths}


def finished(process):
    with process:
        try:
            output, _ = process.communicate(timeout=PATIENCE)
        finally:
            process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, output)


def wishes(output):
    """What the gate has refused, as in `delete ~/Documents`."""
    lines = (line for line in output.splitlines() if "hermes-gate: " in line and " wants to " in line)
    return [line.split(" wants to ")[1].split(". ")[0] for line in lines]
