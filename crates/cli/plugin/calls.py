"""A session and its tool calls, as far as the plugin must remember them."""

from __future__ import annotations

import contextlib
import contextvars
import json
import re
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .hermes import parts, questions, turn
from .link import GateError, Link, Message, next_id, tell

MAX_RESULT_CHARS = 64_000
MAX_REMARKS = 20
COMMAND_TOOLS = ("terminal", "execute_code")
# Reads are not watched, so only a command's own words show that one has failed.
DENIED = re.compile("Permission denied|permission denied|EACCES")
SECRETS_ARE_HIDDEN = (
    "This ran in the sandbox, where secrets outside the workspace can't be read. If that is why permission was denied, "
    "tell the user, who can grant the file or let the command run once outside the sandbox."
)
CHOICES = {"once": "allowOnce", "session": "allowSession", "always": "allowSession", "deny": "rejectOnce"}


@dataclass
class Session:
    """A top-level agent. Its sub-agents share it."""

    id: str
    link: Link
    # Why no call of the current turn may run.
    trouble: str | None = None
    # Terminal only, and renewed at each turn: fields for every call, and Hermes's own prompt.
    situation: Callable[[], Message] = dict
    prompt: questions.Prompt | None = None
    # What the model must hear about processes that have outlived their calls.
    remarks: list[str] = field(default_factory=list)
    # Lines for a person who sees only replies, and not this process's output. They are added to the next reply.
    unsaid: list[str] | None = None

    def tell(self, text: str) -> None:
        if self.unsaid is None:
            tell(text)
        else:
            self.unsaid.append(text)


class Place(NamedTuple):
    """What Hermes tells every hook about a call. It is not unique: models reuse ids, and a script's calls have none."""

    tool: str
    task_id: str
    tool_call_id: str


class Stopwatch:
    """Runs while at least one `with` block is open."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open = 0
        self._since = self._total = 0.0

    def seconds(self) -> float:
        with self._lock:
            return self._total + (time.monotonic() - self._since if self._open else 0)

    def __enter__(self) -> None:
        self._count(1)

    def __exit__(self, *_: object) -> None:
        self._count(-1)

    def _count(self, change: int) -> None:
        with self._lock:
            now = time.monotonic()
            self._total += now - self._since if self._open else 0
            self._open, self._since = self._open + change, now


@dataclass(eq=False)
class Call:
    session: Session
    place: Place
    args: dict[str, Any]
    parent: Call | None
    id: int = field(default_factory=next_id)
    allowed: bool = False
    # The thread that runs it, once it runs.
    thread: int | None = None
    ended: bool = False
    # Why the gate refused it when Hermes asked a second time.
    refusal: str | None = None
    # What the model must hear with the result, such as the user's note on an allow.
    remarks: list[str] = field(default_factory=list)
    # What its supervisors need, if it is to run in the sandbox.
    confinement: Message | None = None
    waiting: Stopwatch = field(default_factory=Stopwatch)
    # The link's count of reviews when the call was made. Its confinement may not reflect a later one.
    reviews: int = field(init=False)

    def __post_init__(self) -> None:
        self.reviews = self.session.link.reviews

    def stopped(self) -> bool:
        """Whether nobody waits for this call any more. A sub-agent may outlive its parent; a script's call may not."""
        if self.parent and self.parent.place.tool == "execute_code" and self.parent.stopped():
            return True
        return self.ended or turn.interrupted(self.thread)

    def ask(self, message: Message, withdrawn: Callable[[], bool] = lambda: False) -> str | None:
        """Puts a `call` or `flag` to the gate. Returns why it is refused, or None if it is allowed."""
        try:
            verdict = self.request(message, lambda: self.stopped() or withdrawn())
        except GateError as error:
            return refusal(error)
        if verdict.get("allow") is not True:
            return verdict.get("message") or "Hermes Gate blocked this call."
        self.confinement = verdict.get("confinement", self.confinement)
        if verdict.get("message"):
            self.remark(verdict["message"])
        return None

    def request(self, message: Message, stopped: Callable[[], bool]) -> Message:
        """Returns the gate's answer to a question about this call, for which a person may have to be asked."""
        over = threading.Event() if self.session.prompt else None
        waiting = contextlib.ExitStack()

        def on_wait(message: Message) -> None:
            waiting.enter_context(parts.HUMAN_WAIT() or contextlib.nullcontext())
            if message["type"] == "prompt":
                threading.Thread(target=self._show, args=(message, over), daemon=True).start()

        try:
            return self.session.link.request(
                {**message, "session": self.session.id}, stopped, on_wait, self.session.tell
            )
        finally:
            waiting.close()
            if over:
                over.set()

    @contextlib.contextmanager
    def waiting_for_answer(self) -> Iterator[None]:
        """Stops the clock of this call, and of the script that waits for it."""
        with self.waiting, self.parent.waiting_for_answer() if self.parent else contextlib.nullcontext():
            yield

    def remark(self, text: str) -> None:
        """The result of a script's call goes to the script, so the remark goes with the script's own."""
        if self.parent and self.parent.place.tool == "execute_code":
            self.parent.remark(text)
        else:
            remarks = self.session.remarks if self.ended else self.remarks
            if len(remarks) < MAX_REMARKS:
                remarks.append(text)

    def with_remarks(self, result: Any) -> Any:
        """Hermes reads most results as JSON objects, which must stay so. The remarks lead, where no cut takes them."""
        if not isinstance(result, str):
            return result
        if self.confinement and not self.remarks and self.place.tool in COMMAND_TOOLS and DENIED.search(result):
            self.remark(SECRETS_ARE_HIDDEN)
        while self.session.remarks and not self.parent:
            self.remarks.append(self.session.remarks.pop(0))
        if not self.remarks:
            return result
        remarks = " ".join(self.remarks)
        try:
            return json.dumps({"hermes_gate": remarks, **json.loads(result)}, ensure_ascii=False)
        except (ValueError, TypeError):
            return f"{result}\n\n[{remarks}]"

    def flag(
        self, command: str, description: str, withdrawn: Callable[[], bool] = lambda: False, *, by_plugin: bool = False
    ) -> bool:
        """Hands the gate a question that Hermes or another plugin has about this call. Returns whether it may run."""
        message = {"type": "flag", "id": next_id(), "call": self.id, "command": command, "description": description}
        self.refusal = self.ask({**message, "byPlugin": by_plugin}, withdrawn)
        return self.refusal is None

    def end(self, result: object, *, failed: bool) -> None:
        self.ended = True
        if not self.allowed:
            return
        folder = turn.shell_folder("terminal", self.place.task_id) if self.place.tool == "terminal" else None
        report = {"failed": failed, "result": _shortened(str(result)), "cwd": folder}
        self.session.link.send({"type": "done", "id": self.id, **report})

    def _show(self, question: Message, over: threading.Event | None) -> None:
        answer = None
        try:
            if self.session.prompt and over:
                answer = self.session.prompt(question, over)
        finally:
            if not (over and over.is_set()):
                choice = CHOICES.get(answer or "")
                self.session.link.send({"type": "prompted", "id": question["id"], "choice": choice})


# The call that is being executed. Hermes carries this into the thread that serves a script's calls.
running: contextvars.ContextVar[Call | None] = contextvars.ContextVar("hermes_gate_call", default=None)


def _shortened(result: str) -> str:
    """A JSON object stays one, so that the gate can still read a command's exit code."""

    def cut(text: str, limit: int) -> str:
        return text if len(text) <= limit else f"{text[:limit]}\n[{len(text) - limit} more characters]"

    if len(result) > MAX_RESULT_CHARS:
        with contextlib.suppress(ValueError, AttributeError):
            members = json.loads(result).items()
            shorter = {key: cut(value, MAX_RESULT_CHARS) if isinstance(value, str) else value for key, value in members}
            return cut(json.dumps(shorter, ensure_ascii=False), 8 * MAX_RESULT_CHARS)
    return cut(result, MAX_RESULT_CHARS)


def refusal(cause: object) -> str:
    return f"Hermes Gate blocked this call: {cause}. Nothing was run."
