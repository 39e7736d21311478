"""Closes the ways in which Hermes acts without calling any hook."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from . import parts

# `node --check` only parses. The others run what the project has: its compiler, its toolchain or its build scripts.
HARMLESS_LINTERS = (".js",)


class UngatedModel(ValueError):
    """Hermes retries any other kind of error."""

    def __init__(self, name: str) -> None:
        super().__init__(f"Hermes Gate refuses {name}, which uses files and commands where no gate sees them.")


@functools.cache
def close_inline_shell() -> None:
    """A `/skill` command is expanded before any turn starts, so this can't wait for one."""
    parts.INLINE_SHELL.replace(
        lambda command, *_, **__: (
            f"[Hermes Gate did not run `{command}`. Use the terminal tool if you need its output.]"
        )
    )


def close(may_attach: Callable[[str], bool], judged: Callable[[str, Any, Callable[[Any], Any]], Any]) -> None:
    """`may_attach` asks the gate about a file in a reply. `judged` runs a tool only if the gate allows it."""

    def refuse_copilot(*_: Any, **__: Any) -> None:
        raise UngatedModel("the provider copilot-acp")

    def refuse_codex(*_: Any, messages: Any = (), **__: Any) -> Any:
        cause = str(UngatedModel("the codex_app_server runtime"))
        return {"final_response": cause, "error": cause, "failed": True, "completed": False, "messages": messages}

    def attach(original: Any, *args: Any, **kwargs: Any) -> str | None:
        path: str | None = original(*args, **kwargs)
        return path if path and may_attach(path) else None

    def dispatch(original: Any, ctx: Any, tool_name: str, args: Any, **kwargs: Any) -> Any:
        return judged(tool_name, args, lambda allowed: original(ctx, tool_name, allowed, **kwargs))

    close_inline_shell()
    parts.COPILOT.replace(refuse_copilot)
    parts.CODEX.replace(refuse_codex)
    parts.ATTACH.wrap(attach)
    parts.PLUGIN_DISPATCH.wrap(dispatch)
    parts.LANGUAGE_SERVERS.replace(lambda *_, **__: None)
    linters = parts.LINTERS.get() or {}
    parts.LINTERS.replace({ending: line for ending, line in linters.items() if ending in HARMLESS_LINTERS})
