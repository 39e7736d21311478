"""Hermes's profile: its folder, settings and secrets."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

from ..link import GateError
from . import parts


def home() -> str:
    return str(parts.HOME())


def installation() -> list[str]:
    """Hermes's code, and the Python and packages that are its own."""
    code = Path(parts.CODE.get()).parents[1]
    folders = [code, *([Path(sys.prefix)] if sys.prefix != sys.base_prefix else [])]
    # Hermes's installer keeps these beside the code, in the folder of the default profile.
    root = next((parent.parent for parent in (code, code.parent) if parent.name == "hermes-agent"), None)
    if root and Path(home()).is_relative_to(root):
        managed = (Path(entry) for entry in (sys.base_prefix, *sys.path) if entry)
        folders += [folder for folder in managed if folder != root and folder.is_relative_to(root)]
    return [str(folder) for folder in folders]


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


def model_settings() -> dict[str, str]:
    return {key: str(setting(f"model.{key}") or "") for key in ("provider", "base_url", "api_mode", "openai_runtime")}


def check_config() -> None:
    """Hermes takes a config.yaml that it can't read for an empty one, and would go on without the user's settings."""
    path = Path(home(), "config.yaml")
    try:
        parts.READ_YAML(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        pass
    except Exception as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"line {mark.line + 1}: {getattr(error, 'problem', '')}" if mark else error
        raise GateError(f"{path} can't be read ({cause}). Mend it, then try again") from error


def hide_from_commands(names: tuple[str, ...]) -> None:
    """Keeps variables out of the environment of every command that the agent runs."""
    for name in names:
        os.environ.pop(name, None)
    # Hermes may load the profile's `.env` again at any time.
    parts.IS_SECRET.wrap(lambda original, name: name in names or original(name))
