"""Runs a command as on another machine: `python machine.py SETTINGS COMMAND...`. All of it ends with the command.

`without` names system calls that fail there. With `user`, root becomes an ordinary user who can reach `tools`.
"""

import ctypes
import errno
import json
import os
import platform
import struct
import sys
from pathlib import Path

NOBODY = 65534
NEW_MOUNTS, BIND, RECURSIVE, PRIVATE = 0x20000, 0x1000, 0x4000, 0x40000
NO_NEW_PRIVILEGES, SET_SECCOMP, FILTER = 38, 22, 2
CALLS = {
    "unshare": (272 if platform.machine() == "x86_64" else 97, errno.EPERM),
    "pidfd_getfd": (438, errno.EPERM),
    "landlock_create_ruleset": (444, errno.ENOSYS),
}
libc = ctypes.CDLL(None, use_errno=True)


def check(result):
    assert result == 0, os.strerror(ctypes.get_errno())


def mount(source, target, kind, flags):
    check(libc.mount(os.fsencode(source), os.fsencode(target), kind, ctypes.c_ulong(flags), None))


def become_nobody(tools):
    """Tools may lie in root's home folder, which is covered here by one that holds them alone."""
    check(libc.unshare(NEW_MOUNTS))
    mount("none", "/", None, RECURSIVE | PRIVATE)
    closed = {tool: [it for it in Path(tool).parents if not it.stat().st_mode & 1] for tool in tools}
    handles = {tool: os.open(tool, os.O_PATH) for tool in tools if closed[tool]}
    for folder in {closed[tool][-1] for tool in handles}:
        mount("tmpfs", folder, b"tmpfs", 0)
    for tool, handle in handles.items():
        os.makedirs(tool, exist_ok=True)
        mount(f"/proc/self/fd/{handle}", tool, None, BIND)
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)


def refuse(calls):
    steps = [(0x20, 0, 0, 0)]
    for number, error in map(CALLS.get, calls):
        steps += [(0x15, 0, 1, number), (0x06, 0, 0, 0x50000 | error)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *it) for it in [*steps, (0x06, 0, 0, 0x7FFF0000)]))
    check(libc.prctl(NO_NEW_PRIVILEGES, 1, 0, 0, 0))
    check(libc.prctl(SET_SECCOMP, FILTER, struct.pack("HP", len(steps) + 1, ctypes.addressof(code)), 0, 0))


if __name__ == "__main__":
    settings = json.loads(sys.argv[1])
    if settings.get("user") and os.geteuid() == 0:
        become_nobody(settings["tools"])
    refuse(settings.get("without", []))
    os.execvp(sys.argv[2], sys.argv[2:])
