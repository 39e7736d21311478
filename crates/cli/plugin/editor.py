"""The plugin inside a Hermes that the editor has started."""

from __future__ import annotations

import io
import os
import socket
import sys
import threading
from collections.abc import Callable, Iterable
from typing import Any

from .calls import Session
from .hermes import acp, parts
from .hermes.chats import Chats
from .hermes.endings import Endings
from .hooks import Hooks
from .link import GateError, Link, Message

# Time for running commands to be stopped before the process ends.
EXIT_GRACE_SECONDS = 2.0


class EditorHooks(Hooks):
    link: Link
    ends_background = True

    def program(self) -> str | None:
        return os.environ.get("HERMES_GATE_PROGRAM")

    def open_session(self, task_id: str, session_id: str) -> Session:
        # The task id is the editor's id for the session, and stays when Hermes's own changes.
        return self.sessions.get(task_id) or Session(task_id, self.link)

    def begin_turn(self, session: Session, facts: Message) -> Message:
        parts.DELEGATE_IN_TURN()
        return {}


def start(address: str, nonce: str) -> Callable[[], None]:
    """Puts the gate in front of Hermes. Returns Hermes's `main`."""
    if not address:
        raise GateError("HERMES_GATE_CHANNEL is not set: this launcher is for the editor")
    lines, write = _connect(address)
    main, ctx = acp.load()
    parts.require(parts.EDITOR)
    chats = Chats()

    def erase(request: Message) -> Message:
        try:
            chats.erase(request["session"])
        except Exception as error:
            return {"type": "erased", "session": request["session"], "error": str(error) or repr(error)}
        return {"type": "erased", "session": request["session"]}

    def leave() -> str:
        timer = threading.Timer(EXIT_GRACE_SECONDS, os._exit, [1])
        timer.daemon = True
        timer.start()
        chats.stop_all()
        return "the connection to the editor is lost"

    hooks = EditorHooks(ctx)
    hooks.link = Link(lines, write, {"complete": hooks.complete, "erase": erase}, leave)
    hooks.register()
    hooks.prepare()
    Endings(ctx, chats, hooks.link.send)
    hooks.greet(hooks.link, nonce)
    acp.serve(chats, lambda: hooks.prove(hooks.link))
    return main


def _connect(address: str) -> tuple[Iterable[bytes], Callable[[bytes], object]]:
    """Opens the channel. No child process inherits it."""
    if sys.platform == "win32":
        pipe = _NamedPipe(address)
        return io.BufferedReader(pipe), pipe.write
    channel = socket.socket(socket.AF_UNIX)
    channel.connect(address)
    return channel.makefile("rb"), channel.sendall


if sys.platform == "win32":
    import _winapi

    class _NamedPipe(io.RawIOBase):
        """Overlapped, since on a plain handle a waiting read holds up every write."""

        def __init__(self, address: str) -> None:
            access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
            self._handle = _winapi.CreateFile(
                address, access, 0, _winapi.NULL, _winapi.OPEN_EXISTING, _winapi.FILE_FLAG_OVERLAPPED, _winapi.NULL
            )

        def readable(self) -> bool:
            return True

        def readinto(self, buffer: Any) -> int:
            operation, _ = _winapi.ReadFile(self._handle, len(buffer), overlapped=True)
            count, _ = operation.GetOverlappedResult(True)
            buffer[:count] = operation.getbuffer()
            return count

        def write(self, data: Any) -> int:
            operation, _ = _winapi.WriteFile(self._handle, data, overlapped=True)
            return operation.GetOverlappedResult(True)[0]
