"""`hermes acp`: starting it, and mending what the chat would trip over."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ..link import NAME, GateError
from . import parts

# A turn that waits on a card holds its thread, and Hermes has only four.
THREADS = 64


def load() -> tuple[Callable[[], None], Any]:
    """Loads Hermes and the user's plugins. Returns its `main`, and a context for a plugin that no config names."""
    main = parts.MAIN.get()
    parts.DISCOVER()
    return main, parts.CONTEXT(parts.MANIFEST(name=NAME, key=NAME), parts.MANAGER())


def repair() -> Callable[[], None]:
    """Removes the second prompt for edits; mends streams, stops and model changes. Returns a stop for all agents."""
    agents: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()
    chat_of: weakref.WeakKeyDictionary[Any, Callable[[], Any]] = weakref.WeakKeyDictionary()

    def make_agent(original: Any, manager: Any, **kwargs: Any) -> Any:
        agent, session_id = original(manager, **kwargs), kwargs["session_id"]
        if getattr(agent, "api_mode", None) == "codex_app_server":
            raise GateError("this model runs its tools where no gate sees them")
        # A new model means a new agent, which Hermes builds without the session's MCP servers.
        toolsets = getattr(agents.get(session_id), "enabled_toolsets", None)
        if toolsets and toolsets != agent.enabled_toolsets:
            parts.REFRESH_MCP(agent, enabled_override=toolsets)
        agents[session_id] = agent
        chat_of[agent] = lambda: manager.get_session(session_id)
        return agent

    def end_message(original: Any, agent: Any, message: Any, finish_reason: str) -> Any:
        # When Hermes tells a model that has finished to go on, it streams the next message with no break before it.
        agent._stream_needs_break = finish_reason != "length"
        return original(agent, message, finish_reason)

    def run_turn(original: Any, agent: Any, *args: Any, **kwargs: Any) -> Any:
        if agent not in chat_of:
            return original(agent, *args, **kwargs)
        # A cancel that came between turns would swallow this one.
        agent.clear_interrupt()
        agent._stream_needs_break = False
        if chat_of[agent]().cancel_event.is_set():
            agent.interrupt()
        result = original(agent, *args, **kwargs)
        # A stopped turn has no response, at which Hermes throws and leaves the session busy for ever.
        return {**result, "final_response": result.get("final_response") or ""}

    def stop_agents() -> None:
        for agent in list(agents.values()):
            agent.interrupt()

    parts.MAKE_AGENT.wrap(make_agent)
    parts.END_MESSAGE.wrap(end_message)
    parts.RUN_TURN.wrap(run_turn)
    parts.ASK_ABOUT_EDIT.replace(lambda *_, **__: None)
    parts.TURN_THREADS.replace(ThreadPoolExecutor(THREADS, "acp-agent"))
    return stop_agents
