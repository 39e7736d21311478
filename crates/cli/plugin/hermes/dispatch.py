"""The way that a tool call takes through Hermes's hooks."""

from __future__ import annotations

import contextvars
from collections.abc import Callable
from typing import Any

from ..link import Message
from . import parts

# Hermes reports no end for these.
UNREPORTED_TOOLS = ("tool_search", "tool_describe")


def lead_hooks(ctx: Any, hooks: dict[str, Callable[..., Any]], alone: str) -> None:
    """Registers hooks that run after every other plugin's, get their answers, and are heard first.

    They run on the caller's own thread, outside Hermes's time limit for hooks. No other plugin sees the tool `alone`.
    """
    manager = ctx._manager
    led = contextvars.ContextVar("hermes_gate_led", default=False)

    def invoke_hook(hook_name: str, **kwargs: Any) -> list[Any]:
        hook = hooks.get(hook_name)
        others: list[Any] = []
        if hook is None or (len(manager._hooks.get(hook_name, ())) > 1 and kwargs.get("tool_name") != alone):
            token = led.set(True)
            try:
                others = type(manager).invoke_hook(manager, hook_name, **kwargs)
            finally:
                led.reset(token)
        answer = hook(others, **kwargs) if hook else None
        return others if answer is None else [answer, *others]

    # Hermes fires only hooks that are registered, and might one day do so by another way than `invoke_hook`.
    for name, hook in hooks.items():
        ctx.register_hook(name, lambda _hook=hook, **kwargs: None if led.get() else _hook([], **kwargs))
    manager.invoke_hook = invoke_hook


def has_rival(ctx: Any) -> bool:
    return len(ctx._manager._hooks.get("pre_tool_call", ())) > 1


def keep_innermost(ctx: Any, middleware: Callable[..., Any]) -> None:
    chain = ctx._manager._middleware.get("tool_execution", [])
    if chain[-1:] != [middleware]:
        ctx._manager._middleware["tool_execution"] = [*(other for other in chain if other != middleware), middleware]


def block_message(tool: str, task_id: str) -> str | None:
    """What Hermes's own dispatch makes of the hooks' answers for a call. Nothing runs."""
    message: str | None = parts.DISPATCH(tool, {}, task_id=task_id)
    return message


def final_args(tool: str, args: Any, directives: list[Message]) -> dict[str, Any]:
    """The arguments as the tool will get them: with other plugins' changes, and in the types of its schema."""
    final = dict(args or {})
    for directive in directives:
        if directive.get("action") == "modify" and isinstance(directive.get("args"), dict):
            final.update(directive["args"])
    return dict(parts.COERCE(tool, final)) if final else final
