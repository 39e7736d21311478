"""Takes each tool call to the gate once, however many of Hermes's hooks it passes, and reports its end."""

from __future__ import annotations

import contextlib
import json
import threading
from collections.abc import Callable
from typing import Any

from .calls import Call, Place, Session, refusal, running
from .hermes import dispatch, turn
from .link import GateError, Message

SENTINEL = "hermes_gate_sentinel"
# The gate's JSON reader gives up on a line that is nested much deeper.
MAX_DEPTH = 100


class Checkpoint:
    def __init__(self, ctx: Any) -> None:
        self.ctx = ctx
        # Why the latest turn that got no session got none.
        self.trouble: str | None = None
        # By every task id and session id that Hermes has used for them.
        self.sessions: dict[str, Session] = {}
        # The call that started each sub-agent, by its task id and its session id.
        self._origins: dict[str, Call] = {}
        # Calls that wait or run, by task id.
        self._open: dict[str, list[Call]] = {}

    def is_subagent(self, task_id: str) -> bool:
        return task_id in self._origins

    def end_calls(self, task_id: str) -> None:
        for call in self._open.pop(task_id, []):
            call.end("The turn ended first.", failed=True)

    def forget(self, session: Session) -> None:
        for key in [key for key, known in self.sessions.copy().items() if known is session]:
            del self.sessions[key]
        for key in [key for key, origin in self._origins.copy().items() if origin.session is session]:
            del self._origins[key]

    def subagent_started(self, _others: list[Any], **ids: Any) -> None:
        for key in filter(None, (ids.get("child_subagent_id"), ids.get("child_session_id"))):
            if origin := running.get():
                self._origins[key] = origin
            elif session := self.sessions.get(ids.get("parent_session_id") or ""):
                self.sessions[key] = session

    def before_call(self, others: list[Any], tool_name: str = "", args: Any = None, **ids: Any) -> Any:
        """Runs after the other plugins' hooks, whose answers are `others`, and judges the arguments they left."""
        try:
            directives = [other for other in others if isinstance(other, dict)]
            for directive in directives:
                if directive.get("action") == "block" and isinstance(directive.get("message"), str):
                    return _block(directive["message"] or refusal("another plugin refused it"))
            args = dispatch.final_args(tool_name, args, directives)
            call = _running_call(tool_name, args, ids) or self._admit(tool_name, args, ids)
            if isinstance(call, str):
                return _block(call)
            for directive in directives:
                if directive.get("action") == "approve":
                    others.remove(directive)
                    cause = str(directive.get("message") or "Another plugin asks for approval")
                    if not call.flag(tool_name, cause, by_plugin=True):
                        return _block(call.refusal)
            if tool_name in dispatch.UNREPORTED_TOOLS:
                self.after_call([], tool_name, args, status="ok", **ids)
            dispatch.keep_innermost(self.ctx, self.execute)
        except Exception as error:
            return _block(refusal(error))
        return None

    def execute(self, tool_name: str, args: Any, next_call: Callable[[Any], Any], **ids: Any) -> Any:
        """The last step before a tool runs. A call that is no longer the one that was allowed is judged again."""
        try:
            call: Call | str | None = self._allowed_call(tool_name, args, ids)
            if call is None:
                final = dispatch.final_args(tool_name, args, [])
                call = self._allowed_call(tool_name, final, ids) or self._admit(tool_name, final, ids)
            if isinstance(call, str):
                return _error(call)
            call.thread = threading.get_ident()
            if call.stopped():
                return _error(refusal("the turn was stopped"))
        except Exception as error:
            return _error(refusal(error))
        token = running.set(call)
        try:
            result = next_call(args)
        finally:
            running.reset(token)
        # Hermes would report any refusal as the user's, a time-out too.
        return _error(call.refusal) if call.refusal else call.with_remarks(result)

    def after_call(self, _others: list[Any], tool_name: str = "", args: Any = None, **report: Any) -> None:
        calls = self._open_calls(tool_name, report)
        ran = [call for call in calls if call.thread is not None] or calls
        if ran:
            call = next((call for call in ran if call.args == args), ran[0])
            self._close(call)
            call.end(report.get("result") or "", failed=report.get("status") != "ok")

    def _close(self, call: Call) -> None:
        with contextlib.suppress(ValueError):  # Its turn has ended.
            self._open.get(call.place.task_id, []).remove(call)

    def run_for_plugin(self, tool: str, args: Any, run: Callable[[Any], Any]) -> Any:
        """Runs a tool for another plugin. Within a call of the agent's, that is the agent's doing."""
        if (outer := running.get()) is None:
            return run(args)
        ids = {"task_id": outer.place.task_id}
        result = self.execute(tool, args, run, **ids)
        self.after_call([], tool, args, result=result, status="ok", **ids)
        return result

    def _allowed_call(self, tool: str, args: Any, ids: Message) -> Call | None:
        allowed = (call for call in self._open_calls(tool, ids) if call.allowed)
        not_begun = (call for call in allowed if call.thread is None and call.args == args)
        return _running_call(tool, args, ids) or next(not_begun, None)

    def _open_calls(self, tool: str, ids: Message) -> list[Call]:
        place = _place(tool, ids)
        return [call for call in self._open.get(place.task_id, [])[:] if call.place == place]

    def _admit(self, tool: str, args: dict[str, Any], ids: Message) -> Call | str:
        """Asks the gate. Returns the allowed call, or why it is refused."""
        _, task_id, model_id = place = _place(tool, ids)
        session_id = ids.get("session_id") or ""
        parent = (None if model_id else running.get()) or self._origins.get(task_id) or self._origins.get(session_id)
        session = parent.session if parent else self.sessions.get(task_id) or self.sessions.get(session_id)
        if session is None:
            return refusal(self.trouble or "it comes from no session that the gate knows")
        call = Call(session, place, _snapshot(args), parent)
        if session.trouble or call.stopped():
            return refusal(session.trouble or "the turn was stopped")
        message = {
            "type": "call",
            "id": call.id,
            "tool": tool,
            "args": args,
            "parent": parent and parent.id,
            "conflict": dispatch.has_rival(self.ctx),
            **({} if tool == SENTINEL else _whereabouts(tool, task_id)),
            **session.situation(),
        }
        # It is listed while it waits, so that it is withdrawn if Hermes gives up on it.
        self._open.setdefault(task_id, []).append(call)
        try:
            refused = call.ask(message)
            call.allowed = refused is None
        finally:
            if not call.allowed:
                self._close(call)
        return refused or call


def _running_call(tool: str, args: dict[str, Any], ids: Message) -> Call | None:
    """The running call, if this is that same call passing a second of Hermes's checkpoints."""
    call = running.get()
    return call if call and call.place == _place(tool, ids) and call.args == args else None


def _whereabouts(tool: str, task_id: str) -> Message:
    search = {"ripgrep": turn.has_ripgrep(task_id)} if tool == "search_files" else {}
    return {"cwd": turn.shell_folder(tool, task_id), "backend": turn.backend(task_id), **search}


def _place(tool: str, ids: Message) -> Place:
    return Place(tool, ids.get("task_id") or "", ids.get("tool_call_id") or "")


def _snapshot(value: Any, depth: int = 0) -> Any:
    """A copy that later changes to the arguments don't reach."""
    if depth > MAX_DEPTH:
        raise GateError(f"its arguments are nested more than {MAX_DEPTH} deep")
    if isinstance(value, dict):
        return {key: _snapshot(item, depth + 1) for key, item in value.items()}
    return [_snapshot(item, depth + 1) for item in value] if isinstance(value, list) else value


def _block(message: str | None) -> Message:
    return {"action": "block", "message": message}


def _error(message: str) -> str:
    return json.dumps({"error": message}, ensure_ascii=False)
