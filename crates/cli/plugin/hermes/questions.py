"""Hermes's own questions: sent to the gate, and borrowed to show the gate's."""

from __future__ import annotations

import contextlib
import contextvars
import functools
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from ..link import NAME, POLL_SECONDS, Message
from . import parts, turn

# Shows a `prompt` message until it is answered or the event is set. Returns Hermes's word for the answer.
Prompt = Callable[[Message, threading.Event], "str | None"]

# The title of each question that is open, by the identity of its command's text.
_titles: dict[int, str] = {}
_prompt_seconds: contextvars.ContextVar[int] = contextvars.ContextVar("hermes_gate_prompt_seconds", default=0)


def reroute(flag: Callable[[str, str], bool | None]) -> None:
    """Sends what Hermes would ask a person or its approval model to `flag`. If that returns None, Hermes asks."""

    def at_prompt(original: Any, command: str, description: str, *args: Any, **kwargs: Any) -> Any:
        allowed = flag(command, description)
        return original(command, description, *args, **kwargs) if allowed is None else "once" if allowed else "deny"

    def in_gateway(original: Any, key: str, notify: Any, data: Message, **kwargs: Any) -> Any:
        allowed = None if _prompt_seconds.get() else flag(data["command"], data["description"])
        if allowed is None:
            return original(key, notify, data, **kwargs)
        return {"resolved": True, "choice": "once" if allowed else "deny"}

    parts.ASK_AT_PROMPT.wrap(at_prompt)
    parts.ASK_IN_GATEWAY.wrap(in_gateway)
    parts.ASK_MODEL.replace(lambda *_, **__: "escalate")
    parts.ASK_SECONDS.wrap(lambda original: _prompt_seconds.get() or original())


def own_prompt() -> Prompt | None:
    """The way in which Hermes asks the person of the turn that runs on this thread."""
    key, context = turn.session_key(), contextvars.copy_context()
    if notify := (parts.GATEWAY_PROMPTS.get() or {}).get(key):
        return lambda question, over: context.copy().run(_ask_in_gateway, key, notify, question, over)
    callback = parts.CHAT_PROMPT()
    return functools.partial(_ask_in_panel, callback) if callback else None


def _ask_in_gateway(key: str, notify: Any, question: Message, over: threading.Event) -> str | None:
    set_interrupt, thread = parts.STOP_THREAD, threading.get_ident()
    # Longer than the gate's wait, so that a time-out is always the gate's.
    _prompt_seconds.set(question["seconds"] + 5)
    data = {"pattern_key": NAME, "pattern_keys": [NAME], "allow_permanent": False}
    data |= {"command": question["command"], "description": question["description"]}
    try:
        with _watching(lambda: over.is_set() and set_interrupt(True, thread)):
            choice: str | None = parts.ASK_IN_GATEWAY(key, notify, data).get("choice")
            return choice
    finally:
        set_interrupt(False, thread)


def _ask_in_panel(callback: Any, question: Message, over: threading.Event) -> str | None:
    # The panel doesn't count line breaks, which would push the end of a command and the choices out of sight.
    chat, command = getattr(callback, "__self__", None), question["command"].replace("\n", " ↵ ")
    deadline = time.monotonic() + question["seconds"] + 1

    def steer() -> None:
        panel = getattr(chat, "_approval_state", None)
        if chat and panel and panel["command"] is command:
            chat._approval_deadline = deadline
            if over.is_set():
                panel["response_queue"].put("deny")

    # `smart_denied` is how Hermes's panel is limited to "once" and "deny".
    choices = {} if question["offerSession"] else {"smart_denied": True}
    with _watching(steer), _titled(chat, command, question["title"]):
        return str(callback(command, question["description"], allow_permanent=False, **choices))


@contextlib.contextmanager
def _titled(chat: Any, command: str, title: str) -> Iterator[None]:
    """Puts `title` in the place of "Dangerous Command", which the panel says of every question."""
    app = getattr(chat, "_app", None)
    for control in app.layout.find_all_controls() if app else ():
        if getattr(getattr(control, "text", None), "__name__", "").startswith("_get_approval_display"):
            control.text = functools.partial(_retitled, chat, control.text)
    _titles[id(command)] = title
    try:
        yield
    finally:
        _titles.pop(id(command), None)


def _retitled(chat: Any, draw: Callable[[], list[tuple[str, str]]]) -> list[tuple[str, str]]:
    title = _titles.get(id((chat._approval_state or {}).get("command")))
    return [
        (style, title[: len(text)].ljust(len(text)) if title and style == "class:approval-title" else text)
        for style, text in draw()
    ]


@contextlib.contextmanager
def _watching(step: Callable[[], object]) -> Iterator[None]:
    """Repeats `step` on another thread for as long as the block runs."""
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(POLL_SECONDS):
            step()

    watcher = threading.Thread(target=repeat, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
