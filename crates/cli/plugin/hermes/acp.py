"""`hermes acp`: starting it with the agent in this very process."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ..link import NAME
from . import parts, profile, turn
from .chats import Chats

# A turn that waits on a card holds its thread, and Hermes has only four.
THREADS = 64


def load() -> tuple[Callable[[], None], Any]:
    """Loads Hermes and the user's plugins. Returns its `main`, and a context for a plugin that no config names."""
    main = parts.MAIN.get()
    profile.check_config()
    parts.DISCOVER()
    return main, parts.CONTEXT(parts.MANIFEST(name=NAME, key=NAME), parts.MANAGER())


def serve(chats: Chats, prove: Callable[[], None]) -> None:
    """Makes Hermes's `main` serve these chats. The gate gets its proof only if the editor really talks to them."""

    class Server(parts.SERVER.get()):  # type: ignore[misc]
        def __new__(cls, *_: Any, **__: Any) -> Any:
            # Later versions would make a viewer of the profile's daemon instead, whose tools pass no hook of ours.
            return object.__new__(cls)

        def __init__(self, *_: Any, **__: Any) -> None:
            super().__init__(session_manager=chats.manager)

        async def aclose(self) -> None:
            """Hermes closes its viewer with this."""

        async def initialize(self, **kwargs: Any) -> Any:
            prove()
            return await super().initialize(**kwargs)

        async def prompt(self, prompt: Any, session_id: str, **kwargs: Any) -> Any:
            return await on_current(session_id, super().prompt, prompt=prompt, **kwargs)

        async def load_session(self, cwd: str, session_id: str, **kwargs: Any) -> Any:
            return await on_current(session_id, super().load_session, cwd=cwd, **kwargs)

        async def set_session_model(self, model_id: str, session_id: str, **kwargs: Any) -> Any:
            return await on_current(session_id, super().set_session_model, model_id=model_id, **kwargs)

    async def on_current(session_id: str, method: Any, **kwargs: Any) -> Any:
        # Not on another thread, or a stop could overtake the prompt that it is meant for.
        chats.renew(session_id)
        try:
            return await method(session_id=session_id, **kwargs)
        finally:
            await asyncio.to_thread(chats.note_stored, session_id)

    def shell_of_chat(original: Any, task_id: str | None) -> str:
        shell: str = original(task_id)
        key = turn.session_key()
        return f"session:{key}" if shell == "default" and key and parts.BACKEND()["env_type"] == "local" else shell

    parts.SERVER.replace(Server)
    parts.SHELL_NAME.wrap(shell_of_chat)
    parts.ASK_ABOUT_EDIT.replace(lambda *_, **__: None)
    parts.TURN_THREADS.replace(ThreadPoolExecutor(THREADS, "acp-agent"))
