"""The plugin as `hermes-gate install` puts it into a profile: in the CLI, the TUI, a gateway or a cron job."""

from __future__ import annotations

import contextvars
import os
import threading
import time
import weakref
from typing import Any

from . import child, commands, daemon, settings
from .calls import Session
from .hermes import parts, profile, questions, turn
from .hooks import Hooks
from .link import GateError, Link, Message, next_id, tell

SETTINGS_POLL_SECONDS = 0.5


class Gate:
    """A running `hermes-gate serve`, kept up to date with its profile's settings."""

    def __init__(self, link: Link, home: str, inherited: dict[str, str]) -> None:
        self.link = link
        self._home = home
        self._inherited = inherited
        self._stamp: list[object] = []
        self._lock = threading.Lock()
        # A gateway can serve several profiles, and keeps the current one in the context.
        self._context = contextvars.copy_context()

    def send_changed_settings(self) -> None:
        with self._lock:
            stamp = settings.stamp(self._home)
            # Hermes reads a half-saved file as empty. The last settings stay, since the defaults may be looser.
            if stamp != self._stamp and (not self._stamp or self._context.run(profile.written_config)):
                self.link.send(self._context.run(settings.read, self._inherited))
            self._stamp = stamp

    def watch_settings(self) -> None:
        """Lets a change reach a question that is waiting."""
        while not self.link.failure:
            time.sleep(SETTINGS_POLL_SECONDS)
            self.send_changed_settings()


class TerminalHooks(Hooks):
    def __init__(self, ctx: Any) -> None:
        super().__init__(ctx)
        self._first_home = profile.home()
        in_file = profile.variables()
        self._inherited = {n: os.environ[n] for n in settings.PHONE_SECRETS if n in os.environ and n not in in_file}
        self._gates: dict[tuple[str, str], Gate] = {}
        self._starting = threading.Lock()
        self._gate_of: dict[Link, Gate] = {}
        # The TUI and Desktop don't say which session a command was typed in.
        self._latest_on_screen = ""
        self._latest: Session | None = None
        self._by_key: weakref.WeakValueDictionary[str, Session] = weakref.WeakValueDictionary()

    def gate(self, task_id: str = "") -> Gate:
        """The gate for the current profile and the task's folder. One that has ended is replaced for new sessions."""
        # A remote backend's folder is not one of this machine's.
        home, workspace = key = profile.home(), os.getcwd() if turn.backend(task_id) else turn.start_folder(task_id)
        with self._starting:
            if key in self._gates and not self._gates[key].link.failure:
                return self._gates[key]
            link = child.serve(home, workspace, {"complete": self.complete})
            gate = Gate(link, home, self._inherited if home == self._first_home else {})
            self._gates[key] = self._gate_of[link] = gate
            try:
                self.prepare()
                self.greet(link)
                gate.send_changed_settings()
                self.prove(link)
            except Exception as error:
                link.failure = link.failure or str(error)
            threading.Thread(target=gate.watch_settings, daemon=True).start()
            return gate

    def program(self) -> str | None:
        return child.program()

    def open_session(self, task_id: str, session_id: str) -> Session:
        key = turn.conversation_id() or session_id or task_id
        if key not in self.sessions:
            self.sessions[key] = self.sessions.get(session_id) or Session(key, self.gate(task_id).link)
        return self.sessions[key]

    def begin_turn(self, session: Session, facts: Message) -> Message:
        platform, key, gate = facts.get("platform") or "", turn.session_key(), self._gate_of[session.link]
        surface = {"platform": platform, "hasChat": turn.has_chat(self.ctx)}

        def situation() -> Message:
            gate.send_changed_settings()
            return {"yolo": turn.is_yolo(key), "surface": {**surface, "inReview": turn.in_background_review()}}

        session.situation = situation
        session.prompt = questions.own_prompt()
        session.unsaid = [] if session.prompt and not turn.chat_session_id(self.ctx) else None
        if platform in ("tui", "desktop"):
            self._latest_on_screen = session.id
        self._latest = self._by_key[key] = session
        gate.send_changed_settings()
        message = (
            turn.cron_prompt(facts["session_id"]) if platform == "cron" else turn.text_of(facts.get("user_message"))
        )
        return {
            "message": message,
            "agent": turn.last_reply(facts.get("conversation_history")),
            "platform": platform,
            "sender": str(facts.get("sender_id") or "") or None,
        }

    def may_attach(self, path: str) -> bool:
        # Hermes sends a reply after its turn, and doesn't always say whose it is.
        if (session := self._by_key.get(turn.session_key()) or self._latest) is None:
            return False
        try:
            verdict = session.link.request({"type": "attachment", "id": next_id(), "session": session.id, "path": path})
        except GateError:
            return False
        return verdict.get("allow") is True

    def end_turn(self, session: Session) -> None:
        if summary := _summary(session):
            tell(summary)

    def end_reply(self, response_text: str = "", session_id: str = "", platform: str = "", **_: Any) -> str | None:
        """Adds to a reply what its reader would not see otherwise."""
        if (session := self.sessions.get(session_id)) is None or platform == "subagent":
            return None
        lines: list[str] = []
        if session.unsaid:
            lines, session.unsaid = session.unsaid, []
        is_far_away = platform == "cron" or parts.DAEMON_QUERY()
        if is_far_away and (summary := _summary(session)):
            lines.append(summary)
        return "\n\n".join([response_text, *lines]) if lines else None

    def end_session(self, session_id: str = "", **_: Any) -> None:
        if session := self.sessions.get(session_id):
            session.link.send({"type": "end", "session": session.id})
            self.checkpoint.forget(session)

    def fence(self, argument: str) -> str:
        """`/fence`. It shows nothing in a gateway, where the tasks could be other people's."""
        if not (session_id := turn.chat_session_id(self.ctx) or self._latest_on_screen):
            return "No task to show here. `/fence` works in the terminal chat, and in the TUI after a first message."
        session = self.sessions.get(session_id) or Session(session_id, self.gate().link)
        try:
            self._gate_of[session.link].send_changed_settings()
            message = {"type": "fence", "id": next_id(), "session": session.id, "argument": argument.strip()}
            return str(session.link.request(message).get("text") or "")
        except GateError as error:
            return f"Hermes Gate blocks every call: {error}."


def _summary(session: Session) -> str | None:
    """What was blocked while nobody was there to ask, since the last time that this was asked."""
    try:
        return session.link.request({"type": "summary", "id": next_id(), "session": session.id}).get("text")
    except GateError:
        return None


def start(ctx: Any) -> None:
    """Hermes loads plugins for many of its commands, so the gate itself starts only with the first turn."""
    if not hasattr(ctx, "_manager"):
        raise GateError("it runs apart from Hermes. Set `plugins.isolation: in_process` in Hermes's config.yaml")
    hooks = TerminalHooks(ctx)
    hooks.register()
    ctx.register_hook("on_session_finalize", hooks.end_session)
    ctx.register_hook("transform_llm_output", hooks.end_reply)
    hint = "[rules|mode|why|allow|undo|audit|help]"
    ctx.register_command("fence", hooks.fence, description="See and change what the agent may do", args_hint=hint)
    commands.register(ctx, lambda: hooks.gate().link)
    daemon.announce()
