"""Starts the processes of a confined call under `hermes-gate confine`, and carries its questions to the gate."""

from __future__ import annotations

import contextlib
import contextvars
import hashlib
import json
import os
import select
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator

from .calls import COMMAND_TOOLS, Call, running
from .hermes import processes
from .link import GateError, Message, next_id

# How soon a command ends after its gate has, or hears of a new rule.
WATCH_SECONDS = 0.2
READY_SECONDS = 30.0
PROBE_SECONDS = 10.0
READ_BYTES = 1 << 16


class Sandbox:
    """Confines each call whose allow came with a profile."""

    def __init__(self, find_program: Callable[[], str | None]) -> None:
        self._find_program = find_program
        # What each chat's last script could read, or None if it ran unconfined.
        self._kernels: dict[str, object] = {}

    def obstacle(self) -> str | None:
        """Why no sandbox can run here, as a clause."""
        if sys.platform != "linux":
            return "the sandbox needs Linux"
        try:
            if not (program := self._find_program()):
                return "this build of the extension doesn't carry the hermes-gate command; install the one for Linux"
            probe = subprocess.run([program, "confine", "--probe"], capture_output=True, timeout=PROBE_SECONDS)
        except (OSError, GateError, subprocess.TimeoutExpired) as error:
            return f"hermes-gate could not be started ({error})"
        if probe.returncode:
            return f"{program} could not check this machine (exit code {probe.returncode})"
        return probe.stdout.decode().strip() or processes.obstacle()

    def install(self) -> None:
        if sys.platform == "linux" and not processes.obstacle():
            processes.confine(self)

    def chat(self) -> str | None:
        call = running.get()
        return _chat_of(call) if call and call.confinement else None

    def launch(self, command: list[str], shell_state: str | None, tool_socket: str | None) -> Supervisor:
        call, program = running.get(), self._find_program()
        assert call and program
        return Supervisor(program, call, {"command": command, "shellState": shell_state, "toolSocket": tool_socket})

    def must_restart_kernel(self) -> bool:
        """What a process may read is fixed when it starts."""
        if not (call := running.get()):
            return False
        readable = call.confinement and call.confinement["profile"]["readable"]
        earlier = self._kernels.get(call.session.id, readable)
        self._kernels[call.session.id] = readable
        return bool(earlier != readable)

    @contextlib.contextmanager
    def lend(self, launch: Supervisor | None) -> Iterator[None]:
        call = running.get()
        if not (call and call.confinement):
            yield
        elif launch is None:
            raise GateError("this Python was started outside the sandbox. Call execute_code with reset")
        else:
            with launch.serving(call):
                yield

    def seconds_waited(self) -> float:
        call = running.get()
        return call.waiting.seconds() if call else 0.0


class Supervisor:
    """The plugin's end of one supervisor's channel. When that closes, the command ends."""

    def __init__(self, program: str, call: Call, job: Message) -> None:
        self._call = call
        # Hermes keeps the profile and the session of a call in its context.
        self._context = contextvars.copy_context()
        self._job = job
        self._reviews = call.reviews
        self._channel, self.inherited = socket.socketpair()
        self._ready = threading.Event()
        self._lent = threading.Lock()
        self._writing = threading.Lock()
        self.command = [program, "confine", _chat_of(call), str(self.inherited.fileno())]

    def begin(self) -> None:
        self._send_job(self._job)
        threading.Thread(target=self._listen, name="hermes-gate-sandbox", daemon=True).start()

    @contextlib.contextmanager
    def serving(self, call: Call) -> Iterator[None]:
        with self._lent:
            self._call, self._context = call, contextvars.copy_context()
            self._ready.clear()
            self._send_job({})
            if self._channel.fileno() >= 0 and not self._ready.wait(READY_SECONDS):
                raise GateError("the sandbox did not answer in time")
            yield

    def _send_job(self, start: Message) -> None:
        call = self._call
        bounds = {"offLimits": call.session.link.off_limits, **(call.confinement or {})}
        self._send({"type": "job", "hermes": os.getpid(), **start, **bounds})
        self._reviews = call.reviews
        self._pass_on_review()

    def _pass_on_review(self) -> None:
        if (reviews := self._call.session.link.reviews) != self._reviews:
            self._reviews = reviews
            self._send({"type": "review"})

    def _send(self, message: Message) -> None:
        # A supervisor that has gone has taken its command with it.
        with self._writing, contextlib.suppress(OSError):
            self._channel.sendall(json.dumps(message).encode() + b"\n")

    def _listen(self) -> None:
        try:
            with self._channel, contextlib.suppress(OSError):
                for message in self._messages():
                    if message["type"] == "ready":
                        self._ready.set()
                    else:
                        self._send({"type": "answer", **self._ask(self._call, message["reach"])})
        finally:
            self._ready.set()

    def _messages(self) -> Iterator[Message]:
        pending = b""
        while not self._call.session.link.failure:
            self._pass_on_review()
            if self._is(select.POLLIN, WATCH_SECONDS):
                if not (received := self._channel.recv(READ_BYTES)):
                    return
                *lines, pending = (pending + received).split(b"\n")
                yield from map(json.loads, lines)

    def _is(self, event: int, seconds: float) -> bool:
        watch = select.poll()
        watch.register(self._channel, event)
        return bool(watch.poll(seconds * 1000))

    def _ask(self, call: Call, reach: Message) -> Message:
        """A process may outlive its call, so only its own end withdraws the question."""
        message = {
            "type": "reach",
            "id": next_id(),
            "call": call.id,
            "origin": {"tool": call.place.tool, "args": call.args if call.place.tool in COMMAND_TOOLS else {}},
            "reach": reach,
            **self._context.run(call.session.situation),
        }
        try:
            with call.waiting_for_answer():
                verdict = self._context.run(call.request, message, lambda: self._is(select.POLLRDHUP, 0))
        except GateError:
            return {"allow": False}
        if verdict.get("message"):
            call.remark(verdict["message"])
        return dict(verdict.get("answer") or {"allow": False})


def _chat_of(call: Call) -> str:
    """A name for the chat that is safe in a file's name and on a command line."""
    return hashlib.sha256(call.session.id.encode(errors="replace")).hexdigest()[:16]
