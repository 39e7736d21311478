"""The adapter: all that the plugin uses of Hermes beyond its plugin API. Features are looked up, never versions."""

from __future__ import annotations

import contextlib
import contextvars
import functools
import importlib
import os
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from .link import POLL_SECONDS, GateError, Message

NAME = "hermes-gate"
# Hermes reports no end for these.
UNREPORTED_TOOLS = ("tool_search", "tool_describe")
# A turn that waits on a card holds its thread, and Hermes has only four.
ACP_THREADS = 64

# Shows a `prompt` message until it is answered or the event is set. Returns Hermes's word for the answer.
Prompt = Callable[[Message, threading.Event], "str | None"]

_APPROVAL = ("tools.approval", "tools.approval_context", "tools.approval_smart", "tools.approval_gateway_wait")
_CONFIG = "hermes_cli.config"
_PLUGINS = "hermes_cli.plugins"
_TERMINAL = "tools.terminal_tool"
_prompt_seconds: contextvars.ContextVar[int] = contextvars.ContextVar("hermes_gate_prompt_seconds", default=0)


def _holders(name: str, modules: tuple[str, ...]) -> Iterator[ModuleType]:
    for module in modules:
        with contextlib.suppress(ImportError):
            if hasattr(loaded := importlib.import_module(module), name):
                yield loaded


@functools.cache
def _find(name: str, *modules: str) -> Any:
    """`name` from the first of the modules that has it, or None."""
    return next((getattr(module, name) for module in _holders(name, modules)), None)


def _need(name: str, *modules: str) -> Any:
    if (found := _find(name, *modules)) is None:
        raise GateError(f"this Python has no supported Hermes ({modules[0]}.{name} is missing)")
    return found


def _wrap(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """Replaces a function or method by `wrapper`, which gets the original as its first argument."""
    if original := getattr(owner, name, None):
        setattr(owner, name, functools.wraps(original)(lambda *args, **kwargs: wrapper(original, *args, **kwargs)))


# The profile


def home() -> str:
    return str(_need("get_hermes_home", "hermes_constants")())


def installation() -> list[str]:
    """Hermes's code, and the virtual environment that it runs in."""
    code = os.path.dirname(os.path.dirname(_need("__file__", "hermes_cli")))
    return [code, sys.prefix] if sys.prefix != sys.base_prefix else [code]


def version() -> str:
    return str(_find("__version__", "hermes_cli"))


def setting(path: str, config: Any = None) -> Any:
    """A value by its dotted path, from the profile's configuration with Hermes's defaults unless one is given."""
    value = _need("load_config_readonly", _CONFIG)() if config is None else config
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def written_config() -> Any:
    """The profile's configuration without Hermes's defaults."""
    return _need("read_raw_config", _CONFIG)()


def profile_variables() -> dict[str, str]:
    return dict(_need("load_env", _CONFIG)())


def uses_openrouter() -> bool:
    provider, address = setting("model.provider"), setting("model.base_url") or ""
    return provider == "openrouter" or (provider != "custom" and str(address).startswith("https://openrouter.ai/"))


def bypass() -> str | None:
    """The setting, if any, under which Hermes acts without calling any hook."""
    if "codex_app_server" in (setting("model.openai_runtime"), setting("model.api_mode")):
        return "the codex_app_server runtime runs tools where no gate sees them. Choose another in Hermes's config.yaml"
    if setting("skills.inline_shell"):
        return "skills.inline_shell runs commands where no gate sees them. Turn it off in Hermes's config.yaml"
    return None


@functools.cache
def hide_from_commands(names: tuple[str, ...]) -> None:
    """Keeps variables out of the environment of every command that the agent runs."""
    for name in names:
        os.environ.pop(name, None)
    # Hermes may load the profile's `.env` again at any time.
    for module in _holders("_is_hermes_internal_secret", ("tools.environments.local",)):
        _wrap(module, "_is_hermes_internal_secret", lambda original, name: name in names or original(name))


# Hooks


def lead_hooks(ctx: Any, hooks: dict[str, Callable[..., Any]], alone: str) -> None:
    """Registers hooks that run after every other plugin's, get their answers, and are heard first.

    They run on the caller's own thread, outside Hermes's time limit for hooks. No other plugin sees the tool `alone`.
    """
    manager = ctx._manager
    led = contextvars.ContextVar("hermes_gate_led", default=False)

    def invoke_hook(hook_name: str, **kwargs: Any) -> list[Any]:
        hook = hooks.get(hook_name)
        others: list[Any] = []
        if hook is None or (len(manager._hooks.get(hook_name, ())) > 1 and kwargs.get("tool_name") != alone):
            token = led.set(True)
            try:
                others = type(manager).invoke_hook(manager, hook_name, **kwargs)
            finally:
                led.reset(token)
        answer = hook(others, **kwargs) if hook else None
        return others if answer is None else [answer, *others]

    # Hermes fires only hooks that are registered, and might one day do so by another way than `invoke_hook`.
    for name, hook in hooks.items():
        ctx.register_hook(name, lambda _hook=hook, **kwargs: None if led.get() else _hook([], **kwargs))
    manager.invoke_hook = invoke_hook


def has_rival(ctx: Any) -> bool:
    return len(ctx._manager._hooks.get("pre_tool_call", ())) > 1


def keep_innermost(ctx: Any, middleware: Callable[..., Any]) -> None:
    chain = ctx._manager._middleware.get("tool_execution", [])
    if chain[-1:] != [middleware]:
        ctx._manager._middleware["tool_execution"] = [*(other for other in chain if other != middleware), middleware]


def block_message(tool: str, task_id: str) -> str | None:
    """What Hermes's own dispatch makes of the hooks' answers for a call. Nothing runs."""
    message: str | None = _need("resolve_pre_tool_block", _PLUGINS)(tool, {}, task_id=task_id)
    return message


def final_args(tool: str, args: Any, directives: list[Message]) -> dict[str, Any]:
    """The arguments as the tool will get them: with other plugins' changes, and in the types of its schema."""
    final = dict(args or {})
    for directive in directives:
        if directive.get("action") == "modify" and isinstance(directive.get("args"), dict):
            final.update(directive["args"])
    coerce = _find("coerce_tool_args", "model_tools") if final else None
    return coerce(tool, final) if coerce else final


# The running agent


def shell_folder(tool: str, task_id: str) -> str:
    """Where a relative path leads. Hermes keeps it by session for commands, and by task for files."""
    recorded = _need("get_session_cwd", _TERMINAL)
    folder = (tool == "terminal" and recorded(session_key() or task_id)) or recorded(task_id)
    return _absolute(folder) if folder else start_folder(task_id)


@functools.cache
def start_folder(task_id: str) -> str:
    """A task's folder before its first command. It can change between turns, so each turn clears the cache."""
    root = _need("_authoritative_workspace_root", "tools.file_tools", "tools.file_tools_paths")
    return _absolute(root(task_id) or ".")


def _absolute(folder: str) -> str:
    return folder if os.path.isabs(folder) else os.path.abspath(os.path.expanduser(folder))


def session_key() -> str:
    return str(_need("get_current_session_key", *_APPROVAL)(""))


def conversation_id() -> str | None:
    """The id of the running conversation that stays when Hermes compresses it."""
    current = _find("get_conversation_context", "agent.portal_tags")
    return current() if current else None


def interrupted(thread: int | None = None) -> bool:
    """Whether this thread, or the one given, has been told to stop."""
    flagged = _need("_interrupted_threads", "tools.interrupt")
    return thread in flagged or threading.get_ident() in flagged


def in_background_review() -> bool:
    """Hermes's review of skills and memory runs after a turn, on a message that no person wrote."""
    limit = _find("_thread_tool_whitelist", _PLUGINS)
    return threading.current_thread().name == "bg-review" or getattr(limit, "allowed", None) is not None


def keep_delegation_in_turn() -> None:
    if declare := _find("declare_stateless_channel", "gateway.session_context"):
        declare()


def chat_session_id(ctx: Any) -> str | None:
    """The session of the CLI's interactive chat. `chat -q` and `-z` have the same platform, but no chat."""
    chat = getattr(ctx._manager, "_cli_ref", None)
    return str(chat.session_id) if chat else None


def is_yolo(key: str) -> bool:
    """Whether the user asked for yolo. `hermes -z` turns it on unasked, which doesn't count."""
    if "hermes_cli.oneshot" in sys.modules:
        return "--yolo" in sys.argv
    of_session = _find("is_session_yolo_enabled", *_APPROVAL)
    return bool(_find("_YOLO_MODE_FROZEN", *_APPROVAL) or (of_session and of_session(key)))


def text_of(message: object) -> str | None:
    """A turn's message without its images. Of `/skill`, what the user typed after it, and not the skill's text."""
    if isinstance(message, list):
        message = next((part.get("text") for part in message if part.get("type") == "text"), None)
    if not isinstance(message, str):
        return None
    extract = _find("extract_user_instruction_from_skill_message", "agent.skill_commands")
    return extract(message) if extract else message


def cron_prompt(session_id: str) -> str | None:
    """A job's prompt as it was saved, without the output of its script."""
    get_job = _find("get_job", "cron.jobs")
    job = get_job(session_id.removeprefix("cron_").partition("_")[0]) if get_job else None
    return job.get("prompt") if job else None


# Hermes's own questions


@functools.cache
def reroute_questions(flag: Callable[[str, str], bool | None]) -> None:
    """Sends what Hermes would ask a person or its approval model to `flag`. If that returns None, Hermes asks."""

    def at_prompt(original: Any, command: str, description: str, *args: Any, **kwargs: Any) -> Any:
        allowed = flag(command, description)
        return original(command, description, *args, **kwargs) if allowed is None else "once" if allowed else "deny"

    def in_gateway(original: Any, key: str, notify: Any, data: Message, **kwargs: Any) -> Any:
        allowed = None if _prompt_seconds.get() else flag(data["command"], data["description"])
        if allowed is None:
            return original(key, notify, data, **kwargs)
        return {"resolved": True, "choice": "once" if allowed else "deny"}

    wrappers: dict[str, Callable[..., Any]] = {
        "prompt_dangerous_approval": at_prompt,
        "_await_gateway_decision": in_gateway,
        "_smart_approve": lambda *_, **__: "escalate",
        "_get_approval_timeout": lambda original: _prompt_seconds.get() or original(),
    }
    for name, wrapper in wrappers.items():
        for module in _holders(name, _APPROVAL):
            _wrap(module, name, wrapper)


def own_prompt() -> Prompt | None:
    """The way in which Hermes asks the person of the turn that runs on this thread."""
    key, context = session_key(), contextvars.copy_context()
    if notify := (_find("_gateway_notify_cbs", *_APPROVAL) or {}).get(key):
        return lambda question, over: context.copy().run(_ask_in_gateway, key, notify, question, over)
    callback = _need("_get_approval_callback", _TERMINAL)()
    return functools.partial(_ask_in_panel, callback) if callback else None


def _ask_in_gateway(key: str, notify: Any, question: Message, over: threading.Event) -> str | None:
    set_interrupt, thread = _need("set_interrupt", "tools.interrupt"), threading.get_ident()
    # Longer than the gate's wait, so that a time-out is always the gate's.
    _prompt_seconds.set(question["seconds"] + 5)
    data = {"pattern_key": NAME, "pattern_keys": [NAME], "allow_permanent": False}
    data |= {"command": question["command"], "description": question["description"]}
    try:
        with _watching(lambda: over.is_set() and set_interrupt(True, thread)):
            choice: str | None = _need("_await_gateway_decision", *_APPROVAL)(key, notify, data).get("choice")
            return choice
    finally:
        set_interrupt(False, thread)


def _ask_in_panel(callback: Any, question: Message, over: threading.Event) -> str | None:
    # The panel doesn't count line breaks, which would push the end of a command and the choices out of sight.
    chat, command = getattr(callback, "__self__", None), question["command"].replace("\n", " ↵ ")
    deadline = time.monotonic() + question["seconds"] + 1

    def steer() -> None:
        panel = getattr(chat, "_approval_state", None)
        if chat and panel and panel["command"] is command:
            chat._approval_deadline = deadline
            if over.is_set():
                panel["response_queue"].put("deny")

    # `smart_denied` is how Hermes's panel is limited to "once" and "deny".
    choices = {} if question["offerSession"] else {"smart_denied": True}
    with _watching(steer):
        return str(callback(command, question["description"], allow_permanent=False, **choices))


@contextlib.contextmanager
def _watching(step: Callable[[], object]) -> Iterator[None]:
    """Repeats `step` on another thread for as long as the block runs."""
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(POLL_SECONDS):
            step()

    watcher = threading.Thread(target=repeat, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


# `hermes acp`


def load() -> tuple[Callable[[], None], Any]:
    """Loads Hermes and the user's plugins. Returns its `main`, and a context for a plugin that no config names."""
    main = _need("main", "hermes_cli.main")
    _need("discover_plugins", _PLUGINS)()
    manifest = _need("PluginManifest", _PLUGINS)(name=NAME, key=NAME)
    return main, _need("PluginContext", _PLUGINS)(manifest, _need("get_plugin_manager", _PLUGINS)())


def repair_acp() -> Callable[[], None]:
    """Removes the second prompt for edits; mends streams, stops and model changes. Returns a stop for all agents."""
    from concurrent.futures import ThreadPoolExecutor

    agents: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()

    def make_agent(original: Any, manager: Any, **kwargs: Any) -> Any:
        agent, session_id = original(manager, **kwargs), kwargs["session_id"]
        if getattr(agent, "api_mode", None) == "codex_app_server":
            raise GateError("this model runs its tools where no gate sees them")
        # A new model means a new agent, which Hermes builds without the session's MCP servers.
        toolsets = getattr(agents.get(session_id), "enabled_toolsets", None)
        refresh = _find("refresh_agent_mcp_tools", "tools.mcp_tool", "tools.mcp_tool_agent")
        if refresh and toolsets and toolsets != agent.enabled_toolsets:
            refresh(agent, enabled_override=toolsets)
        agents[session_id] = agent
        _wrap(agent, "_build_assistant_message", functools.partial(end_message, agent))
        _wrap(agent, "run_conversation", functools.partial(run_turn, agent, lambda: manager.get_session(session_id)))
        return agent

    def end_message(agent: Any, original: Any, message: Any, finish_reason: str) -> Any:
        # When Hermes tells a model that has finished to go on, it streams the next message with no break before it.
        agent._stream_needs_break = finish_reason != "length"
        return original(message, finish_reason)

    def run_turn(agent: Any, state: Callable[[], Any], original: Any, *args: Any, **kwargs: Any) -> Any:
        # A cancel that came between turns would swallow this one.
        agent.clear_interrupt()
        agent._stream_needs_break = False
        if state().cancel_event.is_set():
            agent.interrupt()
        result = original(*args, **kwargs)
        # A stopped turn has no response, at which Hermes throws and leaves the session busy for ever.
        return {**result, "final_response": result.get("final_response") or ""}

    def stop_agents() -> None:
        for agent in list(agents.values()):
            agent.interrupt()

    _wrap(_need("SessionManager", "acp_adapter.session"), "_make_agent", make_agent)
    for module in _holders("maybe_require_edit_approval", ("acp_adapter.edit_approval",)):
        _wrap(module, "maybe_require_edit_approval", lambda *_, **__: None)
    for module in _holders("_executor", ("acp_adapter.server",)):
        vars(module)["_executor"] = ThreadPoolExecutor(ACP_THREADS, "acp-agent")
    return stop_agents
