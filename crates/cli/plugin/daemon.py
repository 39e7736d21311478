"""Lets `doctor` tell whether the profile's running gateway has this plugin. Later versions run every chat there."""

from __future__ import annotations

import atexit
import contextlib
import os
import sys
from pathlib import Path

from .hermes import parts
from .link import Message

# Holds an empty file for each gateway that has loaded the plugin, named by its process id. `install` empties it when
# the plugin changes.
LOADED = Path(__file__).with_name("loaded")


def announce() -> None:
    if any("gateway" in Path(word).parts for word in sys.argv):
        mark = LOADED / str(os.getpid())
        with contextlib.suppress(OSError):
            LOADED.mkdir(exist_ok=True)
            mark.touch()
            atexit.register(mark.unlink, missing_ok=True)


def status() -> Message | None:
    process = parts.GATEWAY_PROCESS()
    return {"process": process, "gated": (LOADED / str(process)).exists()} if process else None
