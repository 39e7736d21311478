"""The editor's chats as Hermes holds them: an agent in memory, and messages in the profile's store."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..link import POLL_SECONDS
from . import parts, profile

# How long a deleted chat's turn may take to stop.
STOP_SECONDS = 30


@dataclass
class Chat:
    agent: Any
    # The profile's `model` section and `.env` when the agent was made.
    model: Any
    variables: dict[str, str]
    # The id of the last stored message when this process last used the chat.
    stored: int | None = None
    # Whether the provider has refused the agent, whose login may have been renewed since.
    refused: bool = False


class Chats:
    def __init__(self) -> None:
        self.manager = parts.SESSIONS()
        self.all: dict[str, Chat] = {}
        parts.MAKE_AGENT.wrap(self._make_agent)

    def state(self, session_id: str) -> Any:
        """Hermes's own record of a chat, if it is in memory."""
        return self.manager._sessions.get(session_id)

    def renew(self, session_id: str) -> None:
        """Catches up with what has happened to an idle chat outside this process."""
        chat, state = self.all.get(session_id), self.state(session_id)
        if chat is None or state is None or state.is_running:
            return
        variables = profile.variables()
        os.environ.update(variables.items() - chat.variables.items())
        if chat.stored not in (None, self._last_stored(session_id)):
            # Another window has had a turn. Hermes loads from its store what it doesn't have in memory.
            del self.manager._sessions[session_id]
        elif chat.refused or (chat.model, chat.variables) != (profile.setting("model"), variables):
            profile.check_config()
            same_choice = _choice(chat.model) == _choice(profile.setting("model"))
            kept = {"model": state.model, "requested_provider": state.agent.provider, "base_url": state.agent.base_url}
            state.agent = self.manager._make_agent(session_id=session_id, cwd=state.cwd, **kept if same_choice else {})
            state.model = state.agent.model

    def note_stored(self, session_id: str) -> None:
        if chat := self.all.get(session_id):
            chat.stored = self._last_stored(session_id)

    def erase(self, session_id: str) -> None:
        """Removes a chat from memory and from the store, with the sessions that compression has made of it."""
        deadline = time.monotonic() + STOP_SECONDS
        while (state := self.state(session_id)) and state.is_running:
            if time.monotonic() > deadline:
                raise TimeoutError("its turn has not ended")
            time.sleep(POLL_SECONDS)
        self.manager._sessions.pop(session_id, None)
        self.all.pop(session_id, None)
        store = parts.STORE(self.manager)
        for part in {session_id, *(parts.LINEAGE(store, session_id) or ())}:
            parts.DELETE_SESSION(store, part, sessions_dir=Path(profile.home(), "sessions"))

    def stop_all(self) -> None:
        for chat in list(self.all.values()):
            chat.agent.interrupt()

    def _last_stored(self, session_id: str) -> int:
        store = parts.STORE(self.manager)
        messages = store and parts.MESSAGES(store, session_id)
        return int(messages[-1]["id"]) if messages else 0

    def _make_agent(self, original: Callable[..., Any], manager: Any, **kwargs: Any) -> Any:
        if _is_outdated(kwargs.get("requested_provider"), kwargs.get("base_url")):
            kwargs |= {"base_url": None, "api_mode": None}
        session_id = kwargs["session_id"]
        agent, earlier = original(manager, **kwargs), self.all.get(session_id)
        # Hermes builds a chat's next agent without the chat's MCP servers.
        toolsets = earlier and earlier.agent.enabled_toolsets
        if toolsets and toolsets != agent.enabled_toolsets:
            parts.REFRESH_MCP(agent, enabled_override=toolsets)
        self.all[session_id] = Chat(agent, profile.setting("model"), profile.variables())
        return agent


def _choice(model: Any) -> object:
    return (model.get("provider"), model.get("default")) if isinstance(model, dict) else model


def _is_outdated(provider: str | None, address: str | None) -> bool:
    """Whether a chat keeps an address that the user has since replaced, to which Hermes would send the new key."""
    if not (address and provider == profile.setting("model.provider") and profile.setting("model.base_url")):
        return False
    return f'"{address.rstrip("/")}"' not in json.dumps(profile.written_config(), default=str).replace('/"', '"')
