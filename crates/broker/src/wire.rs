//! The line protocol between the plugin and the gate: one JSON object a line, the same in both hosts.
//!
//! The plugin sends `hello`, then calls the tool [`SENTINEL`] through Hermes's own hook and sends the block message
//! that comes back as its `proof`. Until then every call is blocked. It does the same before each `turn`.

use std::collections::BTreeMap;

use hermes_gate_action::Call;
use hermes_gate_policy::sandbox::{Answer, OffLimits, Profile, Reach};
use hermes_gate_undo::Ticket;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Choice, ProfilePhone};

pub const PROTOCOL: u32 = 1;
pub const SENTINEL: &str = "hermes_gate_sentinel";

/// Every `id` is the plugin's own, and unique while it runs. A `session` is that of the top-level agent.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum FromPlugin {
    Hello(Hello),
    Proof {
        message: String,
    },
    /// Answered by `verdict`.
    Call(PluginCall),
    /// Hermes wants to ask about a call itself. Answered by `verdict`.
    Flag {
        id: u64,
        session: String,
        call: Option<u64>,
        command: String,
        description: String,
        /// Whether it is another plugin that asks, and not Hermes's check of a command's text.
        #[serde(default)]
        by_plugin: bool,
    },
    /// A confined process wants something beyond its bounds. Answered by `passage`.
    Reach(Box<ProcessReach>),
    /// An allowed call has ended.
    Done {
        id: u64,
        failed: bool,
        result: String,
        /// The current folder of the agent's shell afterwards.
        cwd: Option<String>,
    },
    /// The plugin has stopped waiting for a verdict, and blocks the call.
    Cancel {
        id: u64,
    },
    /// A turn starts. Answered by `text`, with what to tell the model.
    ///
    /// The editor ignores `message`, since it has the words from its own message box.
    Turn {
        id: u64,
        session: String,
        message: Option<String>,
        sender: Option<String>,
        #[serde(default)]
        platform: String,
        /// Terminal only: the end of the agent's last reply.
        agent: Option<String>,
    },
    /// Editor only: a request to the model has failed, or the whole turn.
    Failure(Failure),
    /// Answers `erase`.
    Erased {
        session: String,
        error: Option<String>,
    },
    /// A reply is about to send this file to a chat service. Answered by `verdict`, at once.
    Attachment {
        id: u64,
        session: String,
        path: String,
    },
    /// Answers `complete`.
    Completion {
        id: u32,
        text: Option<String>,
        error: Option<String>,
    },
    /// Terminal only: the profile's settings, at the start and after each change.
    Settings(TerminalSettings),
    /// Terminal only: the answer to `prompt`; none if the prompt could not be shown.
    Prompted {
        id: u64,
        choice: Option<Choice>,
    },
    /// Terminal only: `/fence` and its argument. Answered by `text`.
    Fence {
        id: u64,
        session: String,
        argument: String,
    },
    /// Terminal only: a run has ended. Answered by `text`, with what was blocked while nobody was there.
    Summary {
        id: u64,
        session: String,
    },
    /// Terminal only: the session is over, unless Hermes resumes it.
    End {
        session: String,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hello {
    pub protocol: u32,
    /// What the editor gave this process at its start.
    #[serde(default)]
    pub nonce: String,
    /// The profile's folder.
    pub hermes_home: String,
    /// Hermes's installation and the plugin's own folder.
    #[serde(default)]
    pub own_paths: Vec<String>,
    #[serde(default)]
    pub model: ModelSettings,
    /// `AGENTSFENCE_*` and `OPENROUTER_API_KEY`, as Hermes has them.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    pub sandbox: Option<SandboxReport>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SandboxReport {
    /// Why no sandbox can run on the plugin's machine, as a clause.
    pub obstacle: Option<String>,
}

#[derive(Deserialize)]
pub struct ProcessReach {
    pub id: u64,
    pub session: String,
    /// The id of the call that started the process, which may have ended.
    pub call: u64,
    /// That call, as far as a person needs it to know which is meant.
    pub origin: Call,
    pub reach: Reach,
    /// Terminal only, as in a call.
    #[serde(default)]
    pub yolo: bool,
    #[serde(default)]
    pub surface: Surface,
}

/// What the supervisor needs for a call. The plugin passes it on unread.
#[derive(Debug, PartialEq, Serialize)]
pub struct Confined {
    pub profile: Profile,
    pub undo: Option<Ticket>,
}

/// From the section `model` of the profile's configuration. What isn't set there is empty.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ModelSettings {
    provider: String,
    base_url: String,
    api_mode: String,
    openai_runtime: String,
}

impl ModelSettings {
    pub fn is_openrouter(&self) -> bool {
        self.provider == "openrouter"
            || (self.provider != "custom" && self.base_url.starts_with("https://openrouter.ai/"))
    }

    /// The provider or runtime, if it is one that has tools of its own. The plugin doesn't let those start.
    pub fn ungated_runtime(&self) -> Option<&str> {
        let names = [&self.provider, &self.api_mode, &self.openai_runtime].map(String::as_str);
        names.into_iter().find(|name| ["copilot-acp", "codex_app_server"].contains(name))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PluginCall {
    pub id: u64,
    pub session: String,
    pub tool: String,
    pub args: Map<String, Value>,
    /// The current folder of the agent's shell.
    pub cwd: Option<String>,
    /// What runs the commands and file tools, such as `ssh` or `docker`, unless this machine does.
    pub backend: Option<String>,
    /// With a search: whether Hermes will use ripgrep, which skips hidden files.
    pub ripgrep: Option<bool>,
    /// The `delegate_task` or `execute_code` call that this one comes from.
    pub parent: Option<u64>,
    /// Whether another plugin also decides tool calls.
    #[serde(default)]
    pub conflict: bool,
    /// Terminal only: Hermes's `--yolo`.
    #[serde(default)]
    pub yolo: bool,
    /// Terminal only.
    #[serde(default)]
    pub surface: Surface,
}

#[derive(Deserialize)]
pub struct Failure {
    pub session: String,
    /// Whether Hermes tries again.
    pub retrying: bool,
    /// The provider's HTTP status.
    pub status: Option<u16>,
    /// Hermes's name for the kind of failure, or `dropped` for an answer that was cut off.
    pub reason: Option<String>,
    pub message: String,
}

/// Where a terminal session runs, which says whether a person can be asked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Whereabouts")]
pub enum Surface {
    #[default]
    Person,
    /// A person in a chat service, such as Telegram, whose servers get each question.
    Gateway,
    Cron,
    SingleQuery,
    /// A webhook or API session.
    Unattended,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Whereabouts {
    platform: String,
    /// Whether the command line shows a chat, which `chat -q` and `-z` don't.
    #[serde(default)]
    has_chat: bool,
    /// Whether this is Hermes's own review after a turn.
    #[serde(default)]
    in_review: bool,
}

impl From<Whereabouts> for Surface {
    fn from(Whereabouts { platform, has_chat, in_review }: Whereabouts) -> Self {
        match platform.as_str() {
            _ if in_review || platform.ends_with("webhook") => Self::Unattended,
            "" | "api_server" | "curator" => Self::Unattended,
            "cron" => Self::Cron,
            "cli" if !has_chat => Self::SingleQuery,
            "cli" | "tui" | "desktop" | "acp" => Self::Person,
            _ => Self::Gateway,
        }
    }
}

/// Values from the profile, as they stand there.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TerminalSettings {
    pub mode: Option<String>,
    pub timeout_seconds: Option<f64>,
    pub phone: ProfilePhone,
    pub transport_fallback: Option<String>,
    pub cron_mode: Option<String>,
    pub single_query_mode: Option<String>,
    pub unattended_mode: Option<String>,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ToPlugin {
    /// `message` tells the model why a call is refused. It also ends a `prompt` that is still showing.
    Verdict {
        id: u64,
        allow: bool,
        message: String,
        /// With it, the call's processes must run in the sandbox.
        #[serde(skip_serializing_if = "Option::is_none")]
        confinement: Option<Box<Confined>>,
    },
    /// `message` tells the model what was refused, and why.
    Passage {
        id: u64,
        answer: Answer,
        message: String,
    },
    /// For every supervisor from now on. It comes before the first confined call, and again when it may have changed.
    OffLimits {
        places: OffLimits,
    },
    /// A rule or a limit has changed. Each supervisor of an earlier call is to be told.
    Review,
    /// The verdict on this call will take up to `seconds`, since somebody is being asked.
    Wait {
        id: u64,
        seconds: u64,
    },
    /// Terminal only: a line for the person, ahead of the answer to the request `id`.
    Notice {
        id: u64,
        text: String,
    },
    /// Terminal only: show Hermes's own prompt for this call.
    Prompt {
        id: u64,
        /// What the call does, in a few words.
        title: String,
        command: String,
        description: String,
        offer_session: bool,
        seconds: u64,
    },
    Text {
        id: u64,
        text: Option<String>,
    },
    /// Ask Hermes's own model, with no tools.
    Complete {
        id: u32,
        messages: Value,
        seconds: u64,
    },
    /// Editor only: remove this session from Hermes's own store.
    Erase {
        session: String,
    },
    /// The gate can't work with this plugin, or with a line of it. The plugin blocks every call from now on.
    Fatal {
        message: String,
    },
}
