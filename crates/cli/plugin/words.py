"""Terminal Hermes: finds what a person typed in a turn's message. Only those words can permit anything."""

from __future__ import annotations

import re

from . import hermes

# Hermes starts a turn by itself with a process's output, a sub-agent's result or a reminder.
_BY_HERMES = ("[IMPORTANT:", "[ASYNC DELEGATION", "[Continuing toward")
# It puts notes before the user's words (what an image shows, a quoted message), and the files named by `@` after them.
_NOTES = ("[The user ", "[Note:", "[System", "[Replying to", "[Recent ", "[Observed ")
_ATTACHMENTS = re.compile(r"\n\n--- (?:Context Warnings|Attached Context) ---\n")


def typed(message: object, platform: str, session_id: str) -> str | None:
    if platform == "cron":
        return hermes.cron_prompt(session_id)
    if platform == "curator" or platform.endswith("webhook"):
        return None
    if isinstance(message, list):
        message = next((part.get("text") for part in message if part.get("type") == "text"), None)
    text = hermes.skill_instruction(message) if isinstance(message, str) else None
    if not text or text.startswith(_BY_HERMES):
        return None
    text = _ATTACHMENTS.split(text, maxsplit=1)[0]
    if text.startswith(_NOTES):
        # A note's content can imitate its end, so the last end counts.
        text = re.split(r"\](?:\n\n|\s*$)", text)[-1]
    return text.strip() or None
