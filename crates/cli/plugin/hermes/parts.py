"""The table of all that the plugin takes from Hermes or replaces. `hermes-gate doctor` shows it."""

from __future__ import annotations

from ..link import Message
from .part import Need, Part, Use

REQUIRED, EDITOR, BYPASS, OPTIONAL = Need.REQUIRED, Need.EDITOR, Need.BYPASS, Need.OPTIONAL
TAKEN, REPLACED = Use.TAKEN, Use.REPLACED

_AGENT = "run_agent"
_APPROVAL = "tools.approval tools.approval_context tools.approval_smart tools.approval_gateway_wait"
_CONFIG = "hermes_cli.config"
_LOCAL = "tools.environments.local"
_PLUGINS = "hermes_cli.plugins"
_SESSION = "acp_adapter.session"
_STORE = "hermes_state"
_TERMINAL = "tools.terminal_tool"
_MANAGER = "get_plugin_manager()"

# fmt: off

# The profile
HOME = Part(REQUIRED, TAKEN, "get_hermes_home", "hermes_constants", "find the profile")
CODE = Part(REQUIRED, TAKEN, "__file__", "hermes_cli", "guard Hermes's own code")
VERSION = Part(OPTIONAL, TAKEN, "__version__", "hermes_cli", "name the version")
CONFIG = Part(REQUIRED, TAKEN, "load_config_readonly", _CONFIG, "read the settings")
WRITTEN_CONFIG = Part(REQUIRED, TAKEN, "read_raw_config", _CONFIG, "tell the user's settings from defaults")
VARIABLES = Part(REQUIRED, TAKEN, "load_env", _CONFIG, "read the profile's .env")
READ_YAML = Part(OPTIONAL, TAKEN, "fast_safe_load", "utils", "say what is wrong with config.yaml")
TOOL_NAMES = Part(OPTIONAL, TAKEN, "registry.get_all_tool_names", "model_tools", "check the tool table in `doctor`")
GATEWAY_PROCESS = Part(OPTIONAL, TAKEN, "get_running_pid", "gateway.status", "check a running gateway in `doctor`")
IS_SECRET = Part(REQUIRED, REPLACED, "_is_hermes_internal_secret", "tools.environments.local",
                 "keep the phone's topic from commands")

# The way of a call to the gate
INVOKE_HOOK = Part(REQUIRED, REPLACED, f"{_MANAGER}.invoke_hook", _PLUGINS,
                   "judge a call after other plugins, with no time limit")
HOOKS = Part(REQUIRED, TAKEN, f"{_MANAGER}._hooks", _PLUGINS, "notice other plugins that decide calls")
MIDDLEWARE = Part(REQUIRED, REPLACED, f"{_MANAGER}._middleware", _PLUGINS, "have the last look before a tool runs")
DISPATCH = Part(REQUIRED, TAKEN, "resolve_pre_tool_block", _PLUGINS, "prove that a block is obeyed")
COERCE = Part(REQUIRED, TAKEN, "coerce_tool_args", "model_tools tools.arg_coercion",
              "judge arguments as the tool gets them")
HUMAN_WAIT = Part(OPTIONAL, TAKEN, "human_wait_window", "tools.approval_human_wait",
                  "keep a question's time out of a tool's limit, where it would count")

# Ways round the hook
INLINE_SHELL = Part(BYPASS, REPLACED, "run_inline_shell", "agent.skill_preprocessing",
                    "keep skills from running commands")
COPILOT = Part(BYPASS, REPLACED, "CopilotACPClient._create_chat_completion", "agent.copilot_acp_client",
               "refuse the provider copilot-acp")
CODEX = Part(BYPASS, REPLACED, "run_codex_app_server_turn", "agent.codex_runtime", "refuse the Codex runtime")
ATTACH = Part(BYPASS, REPLACED, "validate_media_delivery_path", "gateway.platforms.base",
              "judge a file that a reply attaches")
PLUGIN_DISPATCH = Part(BYPASS, REPLACED, "PluginContext.dispatch_tool", _PLUGINS, "judge other plugins' calls")
LINTERS = Part(BYPASS, REPLACED, "LINTERS", "tools.file_operations_lint tools.file_operations",
               "keep an edit from running the project's compiler")
LANGUAGE_SERVERS = Part(BYPASS, REPLACED, "get_service", "agent.lsp", "keep an edit from starting a language server")

# The running turn
BACKEND = Part(REQUIRED, TAKEN, "_get_env_config", _TERMINAL, "know on which machine a command runs")
TASK_BACKEND = Part(REQUIRED, TAKEN, "resolve_task_overrides", _TERMINAL, "know on which machine a command runs")
KERNEL = Part(OPTIONAL, REPLACED, "execute_in_session_kernel", "tools.code_kernel",
              "restart a shared Python when the sandbox changes")
START_PROCESS = Part(OPTIONAL, REPLACED, "Popen.__init__", "subprocess", "confine commands, and end them with Hermes")
SHELL_FOLDER = Part(REQUIRED, TAKEN, "get_session_cwd", _TERMINAL, "follow the agent's `cd`")
START_FOLDER = Part(REQUIRED, TAKEN, "_authoritative_workspace_root", "tools.file_tools tools.file_tools_paths",
                    "find the workspace")
FILE_TOOLS = Part(OPTIONAL, TAKEN, "_get_file_ops", "tools.file_tools", "know whether a search skips hidden files")
HAS_PROGRAM = Part(OPTIONAL, TAKEN, "ShellFileOperations._has_command", "tools.file_operations",
                   "know whether a search skips hidden files")
SESSION_KEY = Part(REQUIRED, TAKEN, "get_current_session_key", _APPROVAL, "tell sessions apart")
STOPPED_THREADS = Part(REQUIRED, TAKEN, "_interrupted_threads", "tools.interrupt", "withdraw a call at a stop")
CONVERSATION = Part(OPTIONAL, TAKEN, "get_conversation_context", "agent.portal_tags",
                    "know a conversation again after compression")
REVIEW_TOOLS = Part(OPTIONAL, TAKEN, "_thread_tool_whitelist", _PLUGINS, "know Hermes's review after a turn")
DELEGATE_IN_TURN = Part(OPTIONAL, TAKEN, "declare_stateless_channel", "gateway.session_context",
                        "end sub-agents within the editor's turn")
CHAT = Part(OPTIONAL, TAKEN, f"{_MANAGER}._cli_ref", _PLUGINS, "know that a person is at the terminal")
DAEMON_QUERY = Part(OPTIONAL, TAKEN, "finite_turn_required", "gateway.session_finite",
                    "tell a chat from a single query, where a daemon runs both")
YOLO = Part(OPTIONAL, TAKEN, "_YOLO_MODE_FROZEN", _APPROVAL, "follow `--yolo`")
SESSION_YOLO = Part(OPTIONAL, TAKEN, "is_session_yolo_enabled", _APPROVAL, "follow `/yolo`")
SKILL_WORDS = Part(REQUIRED, TAKEN, "extract_user_instruction_from_skill_message", "agent.skill_commands",
                   "tell the user's words from a skill's")
CRON_JOB = Part(OPTIONAL, TAKEN, "get_job", "cron.jobs", "read a cron job's own prompt")

# The sandbox
RUN_SHELL = Part(OPTIONAL, REPLACED, "LocalEnvironment._run_bash", _LOCAL, "confine commands", touches=("Popen",))
SNAPSHOT_SHELL = Part(OPTIONAL, REPLACED, "LocalEnvironment.init_session", _LOCAL,
                      "keep a confined command out of the shell's shared snapshot", touches=("_snapshot_ready",))
START_IN_TERMINAL = Part(OPTIONAL, REPLACED, "PtyProcess.spawn", "ptyprocess", "confine commands that have a terminal")
RUN_CELL = Part(OPTIONAL, REPLACED, "_run_cell", "tools.code_kernel", "confine scripts that share one Python")
RUN_LINTER = Part(OPTIONAL, REPLACED, "LintMixin._run_managed_node_linter", "tools.file_operations_lint",
                  "confine the check after an edit, where no shell starts it")
_PAUSE = "keep a question's time out of {}'s time limit"
SHELL_CLOCK = Part(OPTIONAL, REPLACED, "time", "tools.environments.base", _PAUSE.format("a command"))
SCRIPT_CLOCK = Part(OPTIONAL, REPLACED, "time", "tools.code_execution_tool", _PAUSE.format("a script"))
KERNEL_CLOCK = Part(OPTIONAL, REPLACED, "time", "tools.code_kernel", _PAUSE.format("a shared Python"))
BACKSTOP_CLOCK = Part(OPTIONAL, REPLACED, "time", "agent.deadline", _PAUSE.format("a watchdog"))
CLOCKS = (SHELL_CLOCK, SCRIPT_CLOCK, KERNEL_CLOCK, BACKSTOP_CLOCK)

# Hermes's own questions
ASK_AT_PROMPT = Part(OPTIONAL, REPLACED, "prompt_dangerous_approval", _APPROVAL, "ask once at the terminal")
ASK_IN_GATEWAY = Part(OPTIONAL, REPLACED, "_await_gateway_decision", _APPROVAL, "ask once in a gateway or the TUI")
ASK_MODEL = Part(OPTIONAL, REPLACED, "_smart_approve", _APPROVAL, "spare the call to the approval model")
ASK_SECONDS = Part(OPTIONAL, REPLACED, "_get_approval_timeout", _APPROVAL, "keep a prompt open for the gate's wait")
GATEWAY_PROMPTS = Part(OPTIONAL, TAKEN, "_gateway_notify_cbs", _APPROVAL, "show a question in a gateway or the TUI")
CHAT_PROMPT = Part(OPTIONAL, TAKEN, "_get_approval_callback", _TERMINAL, "show a question in the terminal chat")
CHAT_PANEL = Part(OPTIONAL, TAKEN, "HermesCLI._approval_callback", "cli", "close the panel at the phone's answer",
                  touches=("_approval_state", "_approval_deadline"))
STOP_THREAD = Part(OPTIONAL, TAKEN, "set_interrupt", "tools.interrupt", "close a gateway's question")

# `hermes acp`
MAIN = Part(EDITOR, TAKEN, "main", "hermes_cli.main", "start Hermes")
DISCOVER = Part(EDITOR, TAKEN, "discover_plugins", _PLUGINS, "load the user's plugins first")
MANAGER = Part(EDITOR, TAKEN, "get_plugin_manager", _PLUGINS, "register without a change to config.yaml")
MANIFEST = Part(EDITOR, TAKEN, "PluginManifest", _PLUGINS, "register without a change to config.yaml")
CONTEXT = Part(EDITOR, TAKEN, "PluginContext", _PLUGINS, "register without a change to config.yaml")
SERVER = Part(EDITOR, REPLACED, "HermesACPAgent", "acp_adapter.server", "keep the agent in the gated process")
SESSIONS = Part(EDITOR, TAKEN, "SessionManager", _SESSION, "keep the agent in the gated process")
OPEN_SESSIONS = Part(EDITOR, TAKEN, "SessionManager.get_session", _SESSION, "reload a chat", touches=("_sessions",))
MAKE_AGENT = Part(EDITOR, REPLACED, "SessionManager._make_agent", _SESSION, "know each chat's agent")
STORE = Part(OPTIONAL, TAKEN, "SessionManager._get_db", _SESSION, "reach Hermes's stored chats")
MESSAGES = Part(OPTIONAL, TAKEN, "SessionDB.get_messages", _STORE, "notice another window's turn")
DELETE_SESSION = Part(OPTIONAL, TAKEN, "SessionDB.delete_session", _STORE, "delete a chat from Hermes's store")
LINEAGE = Part(OPTIONAL, TAKEN, "SessionDB.get_compression_lineage", _STORE, "delete a compressed chat whole")
STORE_MESSAGES = Part(OPTIONAL, TAKEN, "AIAgent._persist_session", _AGENT, "store that a request was stopped")
SHELL_NAME = Part(OPTIONAL, REPLACED, "_resolve_container_task_id", _TERMINAL, "give each chat its own shell")
STREAM = Part(OPTIONAL, REPLACED, "AIAgent._interruptible_streaming_api_call", _AGENT, "notice a dropped answer")
CUT_STREAM = Part(OPTIONAL, TAKEN, "PARTIAL_STREAM_STUB_ID", "hermes_constants", "notice a dropped answer")
RUN_TURN = Part(EDITOR, REPLACED, "AIAgent.run_conversation", _AGENT, "keep a chat alive after a stop")
END_MESSAGE = Part(OPTIONAL, REPLACED, "AIAgent._build_assistant_message", _AGENT, "part one message from the next")
MESSAGE_BREAK = Part(OPTIONAL, TAKEN, "AIAgent._fire_stream_delta", _AGENT, "part one message from the next",
                     touches=("_stream_needs_break",))
REFRESH_MCP = Part(OPTIONAL, TAKEN, "refresh_agent_mcp_tools", "tools.mcp_tool tools.mcp_tool_agent",
                   "keep MCP tools over a change of model")
ASK_ABOUT_EDIT = Part(OPTIONAL, REPLACED, "maybe_require_edit_approval", "acp_adapter.edit_approval",
                      "ask once about an edit")
TURN_THREADS = Part(OPTIONAL, REPLACED, "_executor", "acp_adapter.server", "let more than four chats wait")

# fmt: on

TABLE = [part for part in list(globals().values()) if isinstance(part, Part)]


def require(*needs: Need) -> None:
    """Raises if a part with one of these needs is missing."""
    for part in TABLE:
        if part.need in needs:
            part.get()


def report() -> list[Message]:
    return [
        {name: getattr(part, name) for name in ("name", "need", "use", "purpose", "present", "dispensable")}
        for part in TABLE
    ]
