"""Hermes's profile: its folder, settings and secrets."""

from __future__ import annotations

import functools
import os
import sys
from typing import Any

from . import parts


def home() -> str:
    return str(parts.HOME())


def installation() -> list[str]:
    """Hermes's code, and the virtual environment that it runs in."""
    code = os.path.dirname(os.path.dirname(parts.CODE.get()))
    return [code, sys.prefix] if sys.prefix != sys.base_prefix else [code]


def version() -> str:
    return str(parts.VERSION.get())


def setting(path: str, config: Any = None) -> Any:
    """A value by its dotted path, from the profile's configuration with Hermes's defaults unless one is given."""
    value = parts.CONFIG() if config is None else config
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def written_config() -> Any:
    """The profile's configuration without Hermes's defaults."""
    return parts.WRITTEN_CONFIG()


def variables() -> dict[str, str]:
    return dict(parts.VARIABLES())


def uses_openrouter() -> bool:
    provider, address = setting("model.provider"), setting("model.base_url") or ""
    return provider == "openrouter" or (provider != "custom" and str(address).startswith("https://openrouter.ai/"))


def bypass() -> str | None:
    """The setting, if any, under which Hermes acts without calling any hook."""
    if "codex_app_server" in (setting("model.openai_runtime"), setting("model.api_mode")):
        return "the codex_app_server runtime runs tools where no gate sees them. Choose another in Hermes's config.yaml"
    if setting("skills.inline_shell"):
        return "skills.inline_shell runs commands where no gate sees them. Turn it off in Hermes's config.yaml"
    return None


@functools.cache
def hide_from_commands(names: tuple[str, ...]) -> None:
    """Keeps variables out of the environment of every command that the agent runs."""
    for name in names:
        os.environ.pop(name, None)
    # Hermes may load the profile's `.env` again at any time.
    parts.IS_SECRET.wrap(lambda original, name: name in names or original(name))
