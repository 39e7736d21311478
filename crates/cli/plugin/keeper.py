"""Ends the agent's commands when Hermes ends, even if it is killed. Each has a process group of its own."""

from __future__ import annotations

import atexit
import contextlib
import os
import subprocess
import sys
import threading
import time
from typing import Any

from .calls import Call, running
from .hermes import parts

# Keeps the last line that it has read, and ends those groups when its input closes. It is put in the background so
# that it is no descendant of Hermes, and outlives whatever ends them all.
SCRIPT = """exec 3<&0
{ while read -r line; do groups=$line; done; for group in $groups; do kill -s KILL -- "-$group"; done; } <&3 &"""
# The number of a group that has ended may be given to a stranger, so it is soon taken off the list.
PRUNE_SECONDS = 1.0


class Keeper:
    def __init__(self, *, keeps_background: bool) -> None:
        """With `keeps_background`, it also ends what a call has left running."""
        self._keeps_background = keeps_background
        self._groups: dict[int, Call] = {}
        self._changed = threading.Condition()
        quiet = subprocess.DEVNULL
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", SCRIPT],
            stdin=subprocess.PIPE,
            stdout=quiet,
            stderr=quiet,
            start_new_session=True,
            cwd="/",
        )
        self._shell.wait()
        threading.Thread(target=self._watch, name="hermes-gate-keeper", daemon=True).start()
        atexit.register(self._prune)
        parts.START_PROCESS.wrap(self._start_process)

    def _start_process(self, original: Any, process: Any, *args: Any, **kwargs: Any) -> None:
        original(process, *args, **kwargs)
        with contextlib.suppress(OSError):
            if (call := running.get()) and os.getpgid(process.pid) == process.pid:
                with self._changed:
                    self._groups[process.pid] = call
                    self._tell()
                    self._changed.notify()

    def _watch(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._groups)
            time.sleep(PRUNE_SECONDS)
            self._prune()

    def _prune(self) -> None:
        with self._changed:
            self._groups = {
                group: call
                for group, call in self._groups.items()
                if (self._keeps_background or not call.ended) and _exists(group)
            }
            self._tell()

    def _tell(self) -> None:
        assert self._shell.stdin
        with contextlib.suppress(OSError):
            os.write(self._shell.stdin.fileno(), f"{' '.join(map(str, self._groups))}\n".encode())


def _exists(group: int) -> bool:
    try:
        os.killpg(group, 0)
    except OSError:
        return False
    return True


def start(*, keeps_background: bool) -> None:
    """Windows has no process groups."""
    if sys.platform != "win32":
        Keeper(keeps_background=keeps_background)
