"""What the plugin does at each of Hermes's hooks, the same in the editor and in a terminal."""

from __future__ import annotations

import contextlib
import contextvars
import json
import os
import sys
import threading
from collections.abc import Callable
from typing import Any

from . import keeper
from .calls import Call, Place, Session, refusal, running
from .hermes import bypasses, dispatch, parts, profile, questions, turn
from .link import PROTOCOL, GateError, Link, Message, next_id
from .sandbox import Sandbox
from .settings import PHONE_SECRETS

SENTINEL = "hermes_gate_sentinel"
# The gate's JSON reader gives up on a line that is nested much deeper.
MAX_DEPTH = 100
# Some providers check the user's credit against the longest answer that a request allows.
COMPLETION_TOKENS = 2048


class Hooks:
    """Forwards turns and tool calls. A subclass says which gate a session belongs to."""

    # Whether what the agent has left running ends with Hermes too.
    ends_background = False

    def __init__(self, ctx: Any) -> None:
        self.ctx = ctx
        self._prepared = False
        self.sandbox = Sandbox(self.program)
        self._preparing = threading.Lock()
        # Why the latest turn that got no session got none.
        self._trouble: str | None = None
        # By every task id and session id that Hermes has used for them.
        self.sessions: dict[str, Session] = {}
        # The call that started each sub-agent, by its task id and its session id.
        self._origins: dict[str, Call] = {}
        # Calls that wait or run, by task id.
        self._open: dict[str, list[Call]] = {}
        self._transported: dict[str, tuple[Call, threading.Event]] = {}
        self._last_turn = contextvars.copy_context()

    def open_session(self, task_id: str, session_id: str) -> Session:
        raise NotImplementedError

    def begin_turn(self, session: Session, facts: Message) -> Message:
        """Prepares a top-level turn. Returns more fields for its `turn` message."""
        raise NotImplementedError

    def program(self) -> str | None:
        """Where `hermes-gate` is, if this host has it."""
        raise NotImplementedError

    def end_turn(self, session: Session) -> None:
        """Follows a top-level turn."""

    def may_attach(self, path: str) -> bool:
        """Whether a reply may send this file to a chat service."""
        return False

    def prepare(self) -> None:
        """Checks and replaces Hermes's parts. That loads most of Hermes, so in a terminal it waits for a turn."""
        with self._preparing:
            if not self._prepared:
                parts.require(parts.REQUIRED, parts.BYPASS)
                profile.hide_from_commands(PHONE_SECRETS)
                questions.reroute(_flag_running_call)
                bypasses.close(self.may_attach, self._run_for_plugin)
                self.sandbox.install()
                keeper.start(keeps_background=self.ends_background)
                self._prepared = True

    def register(self) -> None:
        bypasses.close_inline_shell()
        dispatch.lead_hooks(
            self.ctx,
            {
                "pre_tool_call": self._before_call,
                "post_tool_call": self._after_call,
                "pre_llm_call": self._before_turn,
                "on_session_end": self._after_turn,
                "subagent_start": self._subagent_started,
            },
            alone=SENTINEL,
        )
        self.ctx.register_middleware("tool_execution", self._execute)
        if hasattr(self.ctx, "register_approval_transport"):
            self.ctx.register_hook("pre_approval_request", self._before_transport)
            self.ctx.register_hook("post_approval_response", self._after_transport)
            with contextlib.suppress(ValueError):  # Another plugin has the name.
                self.ctx.register_approval_transport("ntfy", self._present)

    def greet(self, link: Link, nonce: str = "") -> None:
        link.send(
            {
                "type": "hello",
                "protocol": PROTOCOL,
                "nonce": nonce,
                "hermesHome": profile.home(),
                "ownPaths": [*profile.installation(), os.path.dirname(__file__)],
                "model": profile.model_settings(),
                "sandbox": {"obstacle": self.sandbox.obstacle()},
                "env": {
                    name: value
                    for name, value in {**os.environ, **profile.variables()}.items()
                    if name.startswith("AGENTSFENCE_") or name == "OPENROUTER_API_KEY"
                },
            }
        )

    def prove(self, link: Link) -> None:
        """Shows the gate that a call made through Hermes's own dispatch reaches it, and is blocked."""
        key = f"sentinel-{next_id()}"
        self.sessions[key] = Session(key, link)
        try:
            message = dispatch.block_message(SENTINEL, key)
        finally:
            del self.sessions[key]
            self._open.pop(key, None)
        if link.failure or turn.interrupted():
            raise GateError(link.failure or "the turn was stopped")
        link.send({"type": "proof", "message": message or ""})
        if not message:
            raise GateError("Hermes let a call pass that the gate had blocked")

    def forget(self, session: Session) -> None:
        for key in [key for key, known in self.sessions.copy().items() if known is session]:
            del self.sessions[key]
        for key in [key for key, origin in self._origins.copy().items() if origin.session is session]:
            del self._origins[key]

    def complete(self, request: Message) -> Message:
        """Asks the model of the latest turn, which Hermes keeps in that turn's context."""
        limits = {"timeout": request["seconds"], "max_tokens": COMPLETION_TOKENS}
        try:
            outcome = {
                "text": str(self._last_turn.copy().run(self.ctx.llm.complete, request["messages"], **limits).text)
            }
        except Exception as error:
            outcome = {"error": str(error) or type(error).__name__}
        return {"type": "completion", "id": request["id"], **outcome}

    def _before_turn(self, _others: list[Any], task_id: str = "", session_id: str = "", **facts: Any) -> Any:
        turn.start_folder.cache_clear()
        turn.backend.cache_clear()
        if task_id in self._origins or facts.get("platform") == "subagent" or turn.in_background_review():
            return None
        self._last_turn = contextvars.copy_context()
        try:
            self.prepare()
            session = self.sessions[task_id] = self.sessions[session_id] = self.open_session(task_id, session_id)
        except Exception as error:
            self._trouble = str(error) or repr(error)
            print(f"Hermes Gate blocks every call: {self._trouble}.", file=sys.stderr)
            return None
        try:
            session.trouble = None
            self.prove(session.link)
            fields = self.begin_turn(session, {**facts, "session_id": session_id})
            message = {"type": "turn", "id": next_id(), "session": session.id, **fields}
            text = session.link.request(message, turn.interrupted).get("text")
        except Exception as error:
            session.trouble = str(error) or repr(error)  # The gate may have missed what the user forbade.
            if not turn.interrupted():
                print(f"Hermes Gate blocks every call: {session.trouble}.", file=sys.stderr)
            return None
        return {"context": text} if text else None

    def _after_turn(self, _others: list[Any], task_id: str = "", session_id: str = "", **_: Any) -> None:
        for call in self._open.pop(task_id, []):
            call.end("The turn ended first.", failed=True)
        if session := self.sessions.get(task_id):
            self.sessions[session_id] = session  # Compression gives a session a new id in mid-turn.
            if task_id not in self._origins:
                self.end_turn(session)

    def _subagent_started(self, _others: list[Any], **ids: Any) -> None:
        for key in filter(None, (ids.get("child_subagent_id"), ids.get("child_session_id"))):
            if origin := running.get():
                self._origins[key] = origin
            elif session := self.sessions.get(ids.get("parent_session_id") or ""):
                self.sessions[key] = session

    def _before_call(self, others: list[Any], tool_name: str = "", args: Any = None, **ids: Any) -> Any:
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
                self._after_call([], tool_name, args, status="ok", **ids)
            dispatch.keep_innermost(self.ctx, self._execute)
        except Exception as error:
            return _block(refusal(error))
        return None

    def _execute(self, tool_name: str, args: Any, next_call: Callable[[Any], Any], **ids: Any) -> Any:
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

    def _after_call(self, _others: list[Any], tool_name: str = "", args: Any = None, **report: Any) -> None:
        calls = self._open_calls(tool_name, report)
        ran = [call for call in calls if call.thread is not None] or calls
        if ran:
            call = next((call for call in ran if call.args == args), ran[0])
            self._close(call)
            call.end(report.get("result") or "", failed=report.get("status") != "ok")

    def _close(self, call: Call) -> None:
        with contextlib.suppress(ValueError):  # Its turn has ended.
            self._open.get(call.place.task_id, []).remove(call)

    def _run_for_plugin(self, tool: str, args: Any, run: Callable[[Any], Any]) -> Any:
        """Runs a tool for another plugin. Within a call of the agent's, that is the agent's doing."""
        if (outer := running.get()) is None:
            return run(args)
        ids = {"task_id": outer.place.task_id}
        result = self._execute(tool, args, run, **ids)
        self._after_call([], tool, args, result=result, status="ok", **ids)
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
            return refusal(self._trouble or "it comes from no session that the gate knows")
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

    def _before_transport(self, request_id: str = "", **_: Any) -> None:
        """Hermes calls a transport on a thread of its own, so the call in question is noted here."""
        if request_id and (call := _questioned_call()):
            self._transported[request_id] = (call, threading.Event())

    def _after_transport(self, request_id: str = "", **_: Any) -> None:
        if entry := self._transported.pop(request_id, None):
            entry[1].set()

    def _present(self, request: Any) -> Any:
        # A request that belongs to no call raises, which Hermes takes as a transport that has failed.
        call, over = self._transported[request.request_id]
        return request.respond("once" if call.flag(request.command, request.description, over.is_set) else "deny")


def _questioned_call() -> Call | None:
    """The call that a question of Hermes's is about. An MCP server's question is a new one, and is left to Hermes."""
    call = running.get()
    return None if call is None or call.place.tool.startswith("mcp_") else call


def _flag_running_call(command: str, description: str) -> bool | None:
    call = _questioned_call()
    return call.flag(command, description) if call else None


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
