"""What Hermes knows of the turn that runs on this thread."""

from __future__ import annotations

import functools
import os
import sys
import threading
from typing import Any

from . import parts
from .part import PACKAGE

REPLY_CHARS = 4000


def shell_folder(tool: str, task_id: str) -> str:
    """Where a relative path leads. Hermes keeps it by session for commands, and by task for files."""
    recorded = parts.SHELL_FOLDER
    folder = (tool == "terminal" and recorded(session_key() or task_id)) or recorded(task_id)
    return _absolute(folder) if folder else start_folder(task_id)


@functools.cache
def start_folder(task_id: str) -> str:
    """A task's folder before its first command. It can change between turns, so each turn clears the cache."""
    return _absolute(parts.START_FOLDER(task_id) or ".")


def _absolute(folder: str) -> str:
    return folder if os.path.isabs(folder) else os.path.abspath(os.path.expanduser(folder))


@functools.cache
def backend(task_id: str) -> str | None:
    """What runs a task's tools, such as `ssh`, unless this machine does. Each turn clears the cache."""
    name = str(parts.TASK_BACKEND(task_id).get("env_type") or parts.BACKEND()["env_type"])
    return None if name == "local" else name


def has_ripgrep(task_id: str) -> bool:
    """Hermes keeps its answer, so this is what the search will use. Another machine isn't asked."""
    tools = None if backend(task_id) else parts.FILE_TOOLS(task_id)
    return bool(tools and parts.HAS_PROGRAM(tools, "rg"))


def session_key() -> str:
    return str(parts.SESSION_KEY(""))


def conversation_id() -> str | None:
    """The id of the running conversation that stays when Hermes compresses it."""
    current: str | None = parts.CONVERSATION()
    return current


def interrupted(thread: int | None = None) -> bool:
    """Whether this thread, or the one given, has been told to stop."""
    flagged = parts.STOPPED_THREADS.get()
    return thread in flagged or threading.get_ident() in flagged


def in_background_review() -> bool:
    """Hermes's review of skills and memory runs after a turn, on a message that no person wrote."""
    limit = parts.REVIEW_TOOLS.get()
    return threading.current_thread().name == "bg-review" or getattr(limit, "allowed", None) is not None


def chat_session_id(ctx: Any) -> str | None:
    """The session of the CLI's interactive chat. `chat -q` and `-z` have the same platform, but no chat."""
    chat = getattr(ctx._manager, "_cli_ref", None)
    return str(chat.session_id) if chat and not getattr(chat, "_single_query_mode", False) else None


def has_chat(ctx: Any) -> bool:
    """Whether a person sits at the command line that sent this turn, be it here or a viewer of this daemon."""
    single_query = parts.DAEMON_QUERY()
    return bool(chat_session_id(ctx)) if single_query is None else not single_query


def is_yolo(key: str) -> bool:
    """Whether the user asked for yolo. `hermes -z` turns it on unasked, which doesn't count."""
    is_oneshot = any(name in sys.modules for name in ("hermes_cli.oneshot", f"{PACKAGE}hermes_cli.oneshot"))
    return bool(("--yolo" in sys.argv if is_oneshot else parts.YOLO.get()) or parts.SESSION_YOLO(key))


def text_of(message: object) -> str | None:
    """A turn's message without its images. Of `/skill`, what the user typed after it, and not the skill's text."""
    if isinstance(message, list):
        message = next((part.get("text") for part in message if part.get("type") == "text"), None)
    words: str | None = parts.SKILL_WORDS(message) if isinstance(message, str) else None
    return words


def last_reply(history: Any) -> str | None:
    """The end of what the agent last said, to which the user's message may be the answer."""
    replies = (message.get("content") for message in reversed(history or ()) if message.get("role") == "assistant")
    reply = next(replies, None)
    return reply[-REPLY_CHARS:] if isinstance(reply, str) else None


def cron_prompt(session_id: str) -> str | None:
    """A job's prompt as it was saved, without the output of its script."""
    job = parts.CRON_JOB(session_id.removeprefix("cron_").partition("_")[0])
    return job.get("prompt") if job else None
