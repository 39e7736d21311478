"""The plugin's end of the line protocol: one JSON object a line, with answers matched to requests by id."""

from __future__ import annotations

import contextlib
import itertools
import json
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any

Message = dict[str, Any]
# What the gate may ask of the plugin, by the type of its message. Each returns the answer.
Services = dict[str, Callable[[Message], Message]]

NAME = "hermes-gate"
PROTOCOL = 1
# How long the gate may stay silent, beyond any wait that it has announced.
PATIENCE_SECONDS = 60.0
POLL_SECONDS = 0.05

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode
next_id = itertools.count(1).__next__


class GateError(Exception):
    """No answer can be had from the gate. The text says why."""


def tell(text: str) -> None:
    """Shows the person a line. Standard output may be a script's result, or the TUI's channel."""
    print(text, file=sys.stderr, flush=True)


class Link:
    """A connection to a gate. Once lost it stays lost: a new gate would not know what the user has refused."""

    def __init__(
        self,
        lines: Iterable[bytes],
        write: Callable[[bytes], object],
        services: Services,
        on_close: Callable[[], str],
    ) -> None:
        """`on_close` is called when the gate has gone, and returns why."""
        self.failure: str | None = None
        # What every supervisor needs, whichever call it serves.
        self.off_limits: Message | None = None
        # How often the gate has said that a rule or a limit has changed.
        self.reviews = 0
        self._write = write
        self._services = services
        self._writing = threading.Lock()
        self._inboxes: dict[int, queue.SimpleQueue[Message]] = {}
        threading.Thread(target=self._read, args=(lines, on_close), name="hermes-gate", daemon=True).start()

    def send(self, message: Message) -> None:
        # The gate must judge the very text that would run, so a call that is not valid Unicode is never repaired.
        line = (_encode(message) + "\n").encode(errors="strict" if message["type"] == "call" else "replace")
        # A failed write means that the gate has gone, which the reader reports with the cause.
        with self._writing, contextlib.suppress(OSError):
            self._write(line)

    def request(
        self,
        message: Message,
        stopped: Callable[[], bool] = lambda: False,
        on_wait: Callable[[Message], None] = lambda _: None,
        on_notice: Callable[[str], None] = tell,
    ) -> Message:
        """Sends a message that has an id, and waits for its answer. `on_wait` gets each `wait` and `prompt`."""
        inbox = self._inboxes[message["id"]] = queue.SimpleQueue()
        try:
            if self.failure:
                raise GateError(self.failure)
            self.send(message)
            deadline = time.monotonic() + PATIENCE_SECONDS
            while True:
                try:
                    reply = inbox.get(timeout=POLL_SECONDS)
                except queue.Empty:
                    if self.failure:
                        raise GateError(self.failure) from None
                    if stopped():
                        raise GateError("the turn was stopped") from None
                    if time.monotonic() > deadline:
                        raise GateError("the gate did not answer in time") from None
                    continue
                if reply["type"] == "notice":
                    on_notice(reply["text"])
                    continue
                if reply["type"] not in ("wait", "prompt"):
                    return reply
                deadline = time.monotonic() + reply["seconds"] + PATIENCE_SECONDS
                on_wait(reply)
        except BaseException:
            self.send({"type": "cancel", "id": message["id"]})
            raise
        finally:
            del self._inboxes[message["id"]]

    def _read(self, lines: Iterable[bytes], on_close: Callable[[], str]) -> None:
        with contextlib.suppress(OSError):
            for line in lines:
                try:
                    self._deliver(json.loads(line))
                except (ValueError, LookupError, TypeError):
                    self.failure = self.failure or "the gate sent a line that the plugin can't read"
        cause = on_close()
        self.failure = self.failure or cause

    def _deliver(self, message: Message) -> None:
        if self.failure:
            return
        if message["type"] == "fatal":
            self.failure = message["message"] or "the gate has given up"
        elif message["type"] == "offLimits":
            self.off_limits = message["places"]
        elif message["type"] == "review":
            self.reviews += 1
        elif service := self._services.get(message["type"]):
            threading.Thread(target=lambda: self.send(service(message)), daemon=True).start()
        elif inbox := self._inboxes.get(message["id"]):
            inbox.put(message)
