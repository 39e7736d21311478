"""Hermes's ways to start a process for a tool call, and the clocks by which it times them."""

from __future__ import annotations

import contextlib
import contextvars
import functools
import os
import shutil
import socket
import time
from collections.abc import Callable, Iterator
from enum import Enum
from typing import Any, Protocol

from . import parts

# Without one of these, a command could start outside the sandbox.
NEEDED = (parts.START_PROCESS, parts.RUN_SHELL, parts.SNAPSHOT_SHELL)


class Launch(Protocol):
    """One start of a process that is to be confined."""

    # What to start in its place, and the descriptor that this must inherit.
    command: list[str]
    inherited: socket.socket

    def begin(self) -> None: ...


class Confiner(Protocol):
    def chat(self) -> str | None:
        """The chat of the running call, if that call is confined."""

    def launch(self, command: list[str], shell_state: str | None, tool_socket: str | None) -> Launch: ...

    def must_restart_kernel(self) -> bool: ...

    def lend(self, launch: Any) -> contextlib.AbstractContextManager[None]:
        """Puts a process that is still running under the bounds of the running call."""

    def seconds_waited(self) -> float:
        """How long the running call has waited for answers."""


class Starting(Enum):
    # A call's own processes lead a group, and Hermes's probes on the side don't.
    UNKNOWN = "unknown"
    FOR_CALL = "for call"
    # The user's login files, which run before any command has.
    FOR_HERMES = "for Hermes"


_starting = contextvars.ContextVar("hermes_gate_starting", default=Starting.UNKNOWN)
_shell_state: contextvars.ContextVar[str | None] = contextvars.ContextVar("hermes_gate_shell_state", default=None)


class Clock:
    """Stands for the module `time`. Its `monotonic` stands still while the running call waits for an answer."""

    def __init__(self, seconds_waited: Callable[[], float]) -> None:
        self._seconds_waited = seconds_waited

    def monotonic(self) -> float:
        return time.monotonic() - self._seconds_waited()

    def __getattr__(self, name: str) -> Any:
        return getattr(time, name)


def obstacle() -> str | None:
    """Why this Hermes's processes can't be confined."""
    needed = (*NEEDED, parts.RUN_CELL) if parts.KERNEL.present else NEEDED
    return next((f"this Hermes lacks {part.name}" for part in needed if not part.present), None)


def confine(confiner: Confiner) -> None:
    def prepare(command: Any, variables: Any) -> tuple[list[str], Launch]:
        words = [os.fspath(word) for word in command]
        # A gateway gives a background process a scope of systemd's, which only an unconfined program can ask for.
        start = words.index("--") + 1 if os.path.basename(words[0]) == "systemd-run" else 0
        launch = confiner.launch(words[start:], _shell_state.get(), (variables or {}).get("HERMES_RPC_SOCKET"))
        return [*words[:start], *launch.command], launch

    def start_process(original: Any, process: Any, args: Any, *rest: Any, **options: Any) -> None:
        leads_group = options.get("start_new_session") or options.get("preexec_fn") or "process_group" in options
        is_calls = _starting.get() is Starting.FOR_CALL or (_starting.get() is Starting.UNKNOWN and leads_group)
        if not (is_calls and confiner.chat()):
            original(process, args, *rest, **options)
            return
        command, launch = prepare(["/bin/sh", "-c", args] if options.pop("shell", False) else args, options.get("env"))
        with launch.inherited:
            inherited = (*options.pop("pass_fds", ()), launch.inherited.fileno())
            original(process, command, *rest, pass_fds=inherited, **options)
        process.hermes_gate_launch = launch
        launch.begin()

    def start_in_terminal(original: Any, argv: Any, **options: Any) -> Any:
        if not confiner.chat():
            return original(argv, **options)
        command, launch = prepare(argv, options.get("env"))
        with launch.inherited as inherited:
            keep = {"pass_fds": (inherited.fileno(),), "preexec_fn": lambda: inherited.set_inheritable(True)}
            process = original(command, **options, **keep)
        launch.begin()
        return process

    def run_shell(original: Any, shell: Any, script: str, **options: Any) -> Any:
        if _starting.get() is Starting.FOR_HERMES or not (chat := confiner.chat()):
            return original(shell, script, **options)
        own = _own_snapshot(shell._snapshot_path, chat)
        with _holding(_shell_state, own), _holding(_starting, Starting.FOR_CALL):
            return original(shell, script.replace(shell._snapshot_path, own), **options)

    def run_in_kernel(original: Any, *args: Any, reset: bool, **options: Any) -> Any:
        return original(*args, reset=confiner.must_restart_kernel() or reset, **options)

    def run_cell(original: Any, kernel: Any, *args: Any, **options: Any) -> Any:
        if kernel.proc is None:
            return original(kernel, *args, **options)
        with confiner.lend(getattr(kernel.proc, "hermes_gate_launch", None)):
            return original(kernel, *args, **options)

    parts.START_PROCESS.wrap(start_process)
    parts.START_IN_TERMINAL.wrap(start_in_terminal)
    parts.RUN_SHELL.wrap(run_shell)
    parts.SNAPSHOT_SHELL.wrap(_started(Starting.FOR_HERMES))
    parts.RUN_LINTER.wrap(_started(Starting.FOR_CALL))
    parts.KERNEL.wrap(run_in_kernel)
    parts.RUN_CELL.wrap(run_cell)
    for clock in parts.CLOCKS:
        clock.replace_here(Clock(confiner.seconds_waited))


def _own_snapshot(shared: str, chat: str) -> str:
    """Every command runs the shell's snapshot and rewrites it, so a chat's confined commands get a copy of their own.

    Hermes removes it with the shared one, since it is named like a temporary file of that.
    """
    own = f"{shared}.tmp.{chat}"
    private = functools.partial(os.open, mode=0o600)
    with contextlib.suppress(OSError), open(shared, "rb") as source, open(own, "xb", opener=private) as copy:
        shutil.copyfileobj(source, copy)
    return own


def _started(purpose: Starting) -> Callable[..., Any]:
    def wrapper(original: Any, *args: Any, **kwargs: Any) -> Any:
        with _holding(_starting, purpose):
            return original(*args, **kwargs)

    return wrapper


@contextlib.contextmanager
def _holding(variable: contextvars.ContextVar[Any], value: Any) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
