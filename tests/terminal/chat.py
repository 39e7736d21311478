"""Interactive `hermes` in a pseudo-terminal."""

import contextlib
import re
import threading
import time
from pathlib import Path

import pexpect
from harness import until

ENTER, CTRL_C = "\r", "\x03"
# The later Hermes takes an Enter that comes within 0.05 s of the text for a part of it.
PASTE_SECONDS = 0.15
# The tests' build of the later Hermes has no translations, and shows their keys.
TRANSLATIONS = {"cli.tui.approval_once": "Allow once", "cli.session.new_session": "New session"}


class Chat:
    def __init__(self, stage, world, *arguments):
        self.stage, self.world = stage, world
        options = world.options(TERM="xterm", PROMPT_TOOLKIT_NO_CPR="1")
        program = str(world.root / "bin/hermes")
        self.process = pexpect.spawn(
            program, list(arguments), **options, dimensions=(50, 160), encoding="utf-8", codec_errors="replace"
        )
        self._output = ""
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self):
        self.sees("❯")  # noqa: RUF001
        return self

    def __exit__(self, *_):
        self.process.terminate(force=True)

    def _read(self):
        with contextlib.suppress(pexpect.EOF, OSError, ValueError):
            while True:
                piece = self.process.read_nonblocking(65536, timeout=None)
                self._output += piece

    def screen(self):
        """All that was drawn since the last key."""
        text = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", re.sub(r"\x1b\[\d*C", " ", self._output))
        for key, words in TRANSLATIONS.items():
            text = text.replace(key, words)
        return text

    def sees(self, text):
        until(lambda: text in self.screen(), lambda: f"{text!r} in:\n{self.screen()[-3000:]}")

    def press(self, keys):
        self._output = ""
        self.process.send(keys)

    def type(self, line):
        self.press(line)
        # A command's completions are drawn in the midst of it.
        self.sees(line[-1] if line.startswith("/") else line.split()[-1])
        time.sleep(PASTE_SECONDS)
        self.press(ENTER)

    def begin(self, *steps, text="job"):
        self.key = self.stage.script(*steps, "THE-END", text=text)
        self.type(self.key)

    def finish(self):
        """Waits for the turn to end, and returns what its calls gave the model."""
        self.sees("THE-END")
        self.idle()
        return self.stage.finished(self.key)

    def idle(self):
        """Waits until Hermes takes a new message, which would otherwise interrupt the turn."""

        def last_prompt():
            return re.findall(r"([⚕☤⚠] )?❯", self.screen())[-1:]  # noqa: RUF001

        until(lambda: last_prompt() == [""], lambda: f"the prompt in:\n{self.screen()[-3000:]}")

    def turn(self, *steps, text="job"):
        self.begin(*steps, text=text)
        return self.finish()

    def gate_pid(self):
        tasks = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        children = [pid for task in tasks for pid in task.read_text().split()]
        return next(int(pid) for pid in children if Path(f"/proc/{pid}/cmdline").read_bytes().endswith(b"\0serve\0"))
