"""Makes random system calls on files, and prints how each ends: `python calls.py SEED COUNT`.

It changes nothing outside the folder that it is started in.
"""

import ctypes
import errno
import os
import random
import stat
import sys

NAMES = ["a", "a", "b", "b", "c", "\udcff", "n" * 256, ".", ".."]
OPEN_FLAGS = [os.O_CREAT, os.O_CREAT, os.O_EXCL, os.O_TRUNC, os.O_APPEND, os.O_NOFOLLOW, os.O_DIRECTORY, os.O_PATH]
KEEP_TARGET, EXCHANGE = 1, 2
# Where such a call has two faults, the supervisor may name another than the kernel would.
MAY_FAIL_TWICE = {"open", "rename", "link", "rmdir"}

libc = ctypes.CDLL(None, use_errno=True)
dice = random.Random(int(sys.argv[1]))
top = os.getcwd()
os.makedirs("deep/down/here")
os.chdir("deep/down/here")
here = os.open(".", os.O_PATH)


def text():
    """A path, in which `@` stands for the current folder."""
    start = dice.choice(["", "", "", "", "./", "@/", "/proc/self/cwd/", f"/proc/self/fd/{here}/"])
    names = dice.choices(NAMES, k=dice.choice([1, 1, 1, 2, 2, 3]))
    return start + dice.choice(["/", "/", "//"]).join(names) + dice.choice([""] * 8 + ["/"])


def open_and_write(path, flags):
    file = os.open(path, flags, 0o640, dir_fd=here)
    try:
        os.write(file, b"x")
    finally:
        os.close(file)


def rename(old, new, flags):
    if libc.renameat2(here, os.fsencode(old), here, os.fsencode(new), flags):
        raise OSError(ctypes.get_errno(), "")


def pick():
    """A function, the paths that it is given, and its other arguments."""
    access = dice.choice([os.O_RDONLY, os.O_WRONLY, os.O_RDWR])
    flags = access | sum(set(dice.sample(OPEN_FLAGS, dice.randrange(3))))
    follows = dice.random() < 0.5
    return dice.choice(
        [
            ("open", open_and_write, 1, [flags]),
            ("open", open_and_write, 1, [os.O_WRONLY | os.O_CREAT]),
            ("mkdir", os.mkdir, 1, [0o750]),
            ("mknod", os.mknod, 1, [stat.S_IFREG | 0o600]),
            ("unlink", os.unlink, 1, []),
            ("rmdir", os.rmdir, 1, []),
            ("rename", rename, 2, [dice.choice([0, 0, KEEP_TARGET, EXCHANGE])]),
            ("link", lambda old, new, it: os.link(old, new, src_dir_fd=here, follow_symlinks=it), 2, [follows]),
            ("symlink", os.symlink, 2, []),
            ("chmod", os.chmod, 1, [dice.choice([0o700, 0o755])]),
            ("truncate", os.truncate, 1, [dice.randrange(3)]),
        ]
    )


def stays_inside(path):
    return all(os.path.realpath(it).startswith(f"{top}/deep/") for it in (path, os.path.dirname(path.rstrip("/"))))


for _ in range(int(sys.argv[2])):
    name, function, count, more = pick()
    texts = [text() for _ in range(count)]
    if name == "symlink":
        # The two runs are in different folders, and their links must read the same.
        texts[0] = texts[0].replace("@", "/proc/self/cwd")
    paths = [it.replace("@", os.getcwd()) for it in texts]
    if all(map(stays_inside, paths)):
        try:
            function(*paths, *more)
            outcome = "done"
        except OSError as error:
            outcome = "failed" if name in MAY_FAIL_TWICE else errno.errorcode[error.errno]
        print(name, ascii(texts).replace(NAMES[6], "LONG"), more, outcome)
