"""How the editor's turns end: Hermes's ACP server loses failures, and trips over stops."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..link import Message
from . import parts
from .chats import Chats

LOGIN_STATUSES = (401, 402, 403)
STOPPED = "[The user stopped this request, so it is withdrawn. I will not act on it unless they ask again.]"


class Endings:
    def __init__(self, ctx: Any, chats: Chats, send: Callable[[Message], None]) -> None:
        self._chats = chats
        self._send = send
        # What the provider last said to each chat, unless the model has answered since.
        self._errors: dict[str, Message] = {}
        ctx.register_hook("api_request_error", self._request_failed)
        parts.RUN_TURN.wrap(self._run_turn)
        parts.STREAM.wrap(self._stream)
        parts.END_MESSAGE.wrap(_end_message)

    def _session_of(self, agent: Any) -> str | None:
        return next((key for key, chat in list(self._chats.all.items()) if chat.agent is agent), None)

    def _report(self, session_id: str, error: Message, *, retrying: bool) -> None:
        self._send({"type": "failure", "session": session_id, "retrying": retrying, **error})

    def _request_failed(self, task_id: str = "", error: Any = None, **facts: Any) -> None:
        if task_id not in self._chats.all:
            return
        message = str((error or {}).get("message") or "")
        self._errors[task_id] = {"status": facts.get("status_code"), "reason": facts.get("reason"), "message": message}
        # Later versions go on past their own count of retries. After the last, the turn's failure follows at once.
        if facts.get("retryable"):
            self._report(task_id, self._errors[task_id], retrying=True)

    def _stream(self, original: Any, agent: Any, *args: Any, **kwargs: Any) -> Any:
        response = original(agent, *args, **kwargs)
        if session_id := self._session_of(agent):
            self._errors.pop(session_id, None)
            # Hermes passes off what came before a stream was cut as an answer that has reached the length limit.
            if (cut := parts.CUT_STREAM.get()) and getattr(response, "id", None) == cut:
                self._errors[session_id] = {"reason": "dropped", "message": ""}
                self._report(session_id, self._errors[session_id], retrying=True)
        return response

    def _run_turn(self, original: Any, agent: Any, *args: Any, **kwargs: Any) -> Any:
        if not (session_id := self._session_of(agent)):
            return original(agent, *args, **kwargs)
        chat, state = self._chats.all[session_id], self._chats.state(session_id)
        history = kwargs.get("conversation_history")
        # A cancel that came between turns would swallow this one.
        agent.clear_interrupt()
        agent._stream_needs_break = False
        if state.cancel_event.is_set():
            agent.interrupt()
        try:
            result = original(agent, *args, **kwargs)
        except Exception as error:
            result = {"failed": True, "error": str(error) or repr(error), "messages": history}

        provider_said = self._errors.pop(session_id, {})
        # Without a response, as after a stop, Hermes throws and leaves the session busy for ever.
        response = result.get("final_response") or ""
        if state.cancel_event.is_set():
            _withdraw_request(agent, state, result.get("messages"), history)
        elif result.get("failed") or result.get("error"):
            chat.refused = provider_said.get("status") in LOGIN_STATUSES
            self._report(session_id, provider_said | {"message": str(result.get("error") or response)}, retrying=False)
            response = ""
        return {**result, "final_response": response}


def _withdraw_request(agent: Any, state: Any, messages: Any, history: Any) -> None:
    """Hermes would join a stopped request to the next one, and the model would carry out both."""
    state.interrupted_prompt_text = ""
    if messages and messages[-1].get("role") in ("user", "tool"):
        messages.append({"role": "assistant", "content": STOPPED})
        parts.STORE_MESSAGES(agent, messages, history)


def _end_message(original: Any, agent: Any, message: Any, finish_reason: str) -> Any:
    # When Hermes tells a model that has finished to go on, it streams the next message with no break before it.
    agent._stream_needs_break = finish_reason != "length"
    return original(agent, message, finish_reason)
