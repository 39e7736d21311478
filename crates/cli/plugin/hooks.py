"""How the plugin sets itself up in Hermes and follows its turns, the same in the editor and in a terminal."""

from __future__ import annotations

import contextvars
import os
import sys
import threading
from typing import Any

from . import flags, keeper
from .calls import Session
from .checkpoint import SENTINEL, Checkpoint
from .hermes import bypasses, dispatch, parts, profile, questions, turn
from .link import PROTOCOL, GateError, Link, Message, next_id
from .sandbox import Sandbox
from .settings import PHONE_SECRETS

# Some providers check the user's credit against the longest answer that a request allows.
COMPLETION_TOKENS = 2048


class Hooks:
    """Forwards turns. A subclass says which gate a session belongs to."""

    # Whether what the agent has left running ends with Hermes too.
    ends_background = False

    def __init__(self, ctx: Any) -> None:
        self.ctx = ctx
        self._prepared = False
        self.sandbox = Sandbox(self.program)
        self._preparing = threading.Lock()
        self.checkpoint = Checkpoint(ctx)
        self.sessions = self.checkpoint.sessions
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
                questions.reroute(flags.flag_running_call)
                bypasses.close(self.may_attach, self.checkpoint.run_for_plugin)
                self.sandbox.install()
                keeper.start(keeps_background=self.ends_background)
                self._prepared = True

    def register(self) -> None:
        bypasses.close_inline_shell()
        dispatch.lead_hooks(
            self.ctx,
            {
                "pre_tool_call": self.checkpoint.before_call,
                "post_tool_call": self.checkpoint.after_call,
                "pre_llm_call": self._before_turn,
                "on_session_end": self._after_turn,
                "subagent_start": self.checkpoint.subagent_started,
            },
            alone=SENTINEL,
        )
        self.ctx.register_middleware("tool_execution", self.checkpoint.execute)
        flags.Transport().register(self.ctx)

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
            self.checkpoint.end_calls(key)
        if link.failure or turn.interrupted():
            raise GateError(link.failure or "the turn was stopped")
        link.send({"type": "proof", "message": message or ""})
        if not message:
            raise GateError("Hermes let a call pass that the gate had blocked")

    def complete(self, request: Message) -> Message:
        """Asks the model of the latest turn, which Hermes keeps in that turn's context."""
        limits = {"timeout": request["seconds"], "max_tokens": COMPLETION_TOKENS}
        try:
            answer = self._last_turn.copy().run(self.ctx.llm.complete, request["messages"], **limits)
            outcome = {"text": str(answer.text)}
        except Exception as error:
            outcome = {"error": str(error) or type(error).__name__}
        return {"type": "completion", "id": request["id"], **outcome}

    def _before_turn(self, _others: list[Any], task_id: str = "", session_id: str = "", **facts: Any) -> Any:
        turn.start_folder.cache_clear()
        turn.backend.cache_clear()
        if self.checkpoint.is_subagent(task_id) or facts.get("platform") == "subagent" or turn.in_background_review():
            return None
        self._last_turn = contextvars.copy_context()
        try:
            self.prepare()
            session = self.sessions[task_id] = self.sessions[session_id] = self.open_session(task_id, session_id)
        except Exception as error:
            self.checkpoint.trouble = str(error) or repr(error)
            print(f"Hermes Gate blocks every call: {self.checkpoint.trouble}.", file=sys.stderr)
            return None
        try:
            session.trouble = None
            self.prove(session.link)
            fields = self.begin_turn(session, {**facts, "session_id": session_id})
            message = {"type": "turn", "id": next_id(), "session": session.id, **fields}
            text = session.link.request(message, turn.interrupted, on_notice=session.tell).get("text")
        except Exception as error:
            session.trouble = str(error) or repr(error)  # The gate may have missed what the user forbade.
            if not turn.interrupted():
                print(f"Hermes Gate blocks every call: {session.trouble}.", file=sys.stderr)
            return None
        return {"context": text} if text else None

    def _after_turn(self, _others: list[Any], task_id: str = "", session_id: str = "", **_: Any) -> None:
        self.checkpoint.end_calls(task_id)
        if session := self.sessions.get(task_id):
            self.sessions[session_id] = session  # Compression gives a session a new id in mid-turn.
            if not self.checkpoint.is_subagent(task_id):
                self.end_turn(session)
