"""Hermes Gate's plugin. It decides nothing: it forwards each tool call, waits and obeys."""

from __future__ import annotations

import sys
from typing import Any

EDITOR_PACKAGE = "hermes_gate_editor"


def register(ctx: Any) -> None:
    """Hermes's entry point. It must not raise, since Hermes would then run ungated."""
    if EDITOR_PACKAGE in sys.modules:
        return  # The editor started this Hermes, and its own copy of the plugin is the gate.
    try:
        from . import terminal

        terminal.start(ctx)
    except Exception as error:
        message = f"Hermes Gate blocks every call, since its plugin could not start: {error}. Run `hermes-gate doctor`."
        ctx.register_hook("pre_tool_call", lambda **_: {"action": "block", "message": message})
        print(message, file=sys.stderr)
