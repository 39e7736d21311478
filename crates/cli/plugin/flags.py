"""Hermes's own questions about a call, on their way to the gate."""

from __future__ import annotations

import contextlib
import threading
from typing import Any

from .calls import Call, running


class Transport:
    """Later versions send their questions to the approval transport that the profile names."""

    def __init__(self) -> None:
        self._waiting: dict[str, tuple[Call, threading.Event]] = {}

    def register(self, ctx: Any) -> None:
        if hasattr(ctx, "register_approval_transport"):
            ctx.register_hook("pre_approval_request", self._before)
            ctx.register_hook("post_approval_response", self._after)
            with contextlib.suppress(ValueError):  # Another plugin has the name.
                ctx.register_approval_transport("ntfy", self._present)

    def _before(self, request_id: str = "", **_: Any) -> None:
        """Hermes calls a transport on a thread of its own, so the call in question is noted here."""
        if request_id and (call := _questioned_call()):
            self._waiting[request_id] = (call, threading.Event())

    def _after(self, request_id: str = "", **_: Any) -> None:
        if entry := self._waiting.pop(request_id, None):
            entry[1].set()

    def _present(self, request: Any) -> Any:
        # A request that belongs to no call raises, which Hermes takes as a transport that has failed.
        call, over = self._waiting[request.request_id]
        return request.respond("once" if call.flag(request.command, request.description, over.is_set) else "deny")


def _questioned_call() -> Call | None:
    """The call that a question of Hermes's is about. An MCP server's question is a new one, and is left to Hermes."""
    call = running.get()
    return None if call is None or call.place.tool.startswith("mcp_") else call


def flag_running_call(command: str, description: str) -> bool | None:
    call = _questioned_call()
    return call.flag(command, description) if call else None
