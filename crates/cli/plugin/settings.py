"""Terminal Hermes: the profile's settings, in the form of the `settings` message."""

from __future__ import annotations

import math
import os

from .hermes import profile
from .link import Message

TOPIC, TOKEN = PHONE_SECRETS = ("NTFY_APPROVAL_TOPIC", "NTFY_APPROVAL_TOKEN")
_PHONE = "plugins.entries.ntfy-approval.settings"


def stamp(home: str) -> list[object]:
    """Changes whenever the settings may have."""
    stamps: list[object] = []
    for name in ("config.yaml", ".env"):
        try:
            status = os.stat(home + os.sep + name)
            stamps.append((status.st_mtime_ns, status.st_size))
        except OSError:
            stamps.append(None)
    return stamps


def read(inherited: dict[str, str]) -> Message:
    """`inherited` holds the phone's secrets as the environment gave them; the profile's `.env` outranks it."""
    secrets = inherited | profile.variables()
    phone = {
        "transport": _text("security.approval.transport"),
        "server": _text(f"{_PHONE}.server"),
        "topic": secrets.get(TOPIC),
        "token": secrets.get(TOKEN),
        "priority": _text(f"{_PHONE}.priority"),
        "sendCommand": _text(f"{_PHONE}.send_command"),
    }
    return {
        "type": "settings",
        "mode": _text("plugins.entries.hermes-gate.settings.mode"),
        "timeoutSeconds": _timeout(),
        "phone": phone,
        "transportFallback": _text("security.approval.transport_fallback"),
        "cronMode": _text("approvals.cron_mode"),
        "singleQueryMode": _text("approvals.single_query_mode"),
        "unattendedMode": _text("approvals.unattended_mode"),
    }


def _text(path: str) -> str | None:
    value = profile.setting(path)
    return None if value is None else str(value).strip()


def _timeout() -> float | None:
    """The user's own `approvals.timeout`. Hermes's default is too short to reach a phone."""
    try:
        seconds = float(profile.setting("approvals.timeout", profile.written_config()))
    except (TypeError, ValueError):
        return None
    return seconds if math.isfinite(seconds) else None
