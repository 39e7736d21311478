"""Terminal Hermes: the `hermes-gate` program, as a child process."""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import sys
import threading

from .link import GateError, Link, Services

NEXT_STEP = "Run `hermes-gate doctor`, then start a new session"


def program() -> str:
    """Where `hermes-gate install` was run from. PATH is not searched, since a project can put a program on it."""
    try:
        with open(os.path.join(os.path.dirname(__file__), "install.json"), "rb") as record:
            path = str(json.load(record)["program"])
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise GateError(f"the plugin's install.json can't be read ({error}). Run `hermes-gate install`") from error
    if not os.path.isfile(path):
        raise GateError(f"the program {path} is missing. Run `hermes-gate install` again")
    return path


def serve(home: str, workspace: str, services: Services) -> Link:
    """Starts a gate, which ends when this process does. If it can't be started, the link is lost and says why."""
    try:
        process = subprocess.Popen(
            [program(), "serve"],
            cwd=workspace,
            env={**os.environ, "HERMES_HOME": home},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # Ctrl-C stops a turn, and must not reach the gate.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, GateError) as error:
        cause = f"hermes-gate could not be started: {error}"
        return Link((), len, services, lambda: cause)
    stdin, stdout, stderr = process.stdin, process.stdout, process.stderr
    assert stdin and stdout and stderr
    last_words = ""

    def listen() -> None:
        nonlocal last_words
        for line in stderr:
            last_words = line.decode(errors="replace").strip()
            if os.environ.get("AGENTSFENCE_LOG"):
                print(last_words, file=sys.stderr)

    def write(line: bytes) -> None:
        stdin.write(line)
        stdin.flush()

    def ended() -> str:
        listener.join(timeout=1)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(timeout=1)
        return f"`hermes-gate serve` has ended ({last_words or f'exit code {process.returncode}'}). {NEXT_STEP}"

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    return Link(stdout, write, services, ended)
