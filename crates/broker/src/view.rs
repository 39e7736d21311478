//! What the pages draw. Text from the agent's calls has its invisible characters spelled out.

use hermes_gate_action::Class;
use hermes_gate_action::redact::Redacted;
use hermes_gate_policy::task::TaskLine;
use hermes_gate_policy::{Mode, Verdict};
use serde::{Deserialize, Serialize};

use crate::{Changes, Millis, Undone};

/// Letters, digits, `-` and `_`, chosen by the host. A chat exists from its first input on.
pub type ChatId = String;

/// The state of the gate as a whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// The mode in force.
    pub mode: Mode,
    /// The modes that the organisation has ruled out.
    pub forbidden_modes: Vec<Mode>,
    /// The one of the user's own settings.
    pub own_mode: Mode,
    /// Whether the mode in force is that of the workspace's settings.
    pub mode_in_workspace: bool,
    /// The `hermes.path` in force.
    pub agent_path: Option<String>,
    pub coverage: Coverage,
    pub sandbox: SandboxStatus,
    /// What takes effect only once the user agrees.
    pub confirmations: Vec<Confirmation>,
    /// What is wrong with the settings, the configuration or the storage, each with its next step.
    pub problems: Vec<String>,
    /// Whether one of them is a damaged file, which [`crate::Intent::Repair`] puts right.
    pub repairable: bool,
    /// Why there is no undo, if there is none.
    pub undo: Option<String>,
    /// The files and folders whose change should bring an [`crate::Input::Refresh`].
    pub watch: Vec<String>,
    /// The cards that wait, oldest first.
    pub waiting: Vec<WaitingCard>,
    pub phone: PhoneStatus,
}

/// Whether the agent's commands run in the sandbox.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(tag = "state", rename_all = "camelCase")]
pub enum SandboxStatus {
    /// No agent has started yet.
    #[default]
    Unknown,
    Confined,
    /// `why` is a clause: "the sandbox needs Linux".
    NotConfined {
        why: String,
    },
}

/// How a command stands to the sandbox, where there is one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(tag = "state", rename_all = "camelCase")]
pub enum SandboxMark {
    /// `key` names the command in [`crate::Intent::LiftSandbox`]. There is none where the sandbox is required.
    Confined { key: Option<String> },
    /// It runs outside the sandbox.
    Lifted,
}

/// Which of the agent's calls pass the gate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Coverage {
    /// Not proven: no prompt is sent.
    #[default]
    None,
    /// Only those that the agent asks about by itself. The user has agreed to that.
    Partial,
    Full,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Confirmation {
    pub id: String,
    pub title: String,
    pub detail: String,
    /// The label of the button that agrees.
    pub agree: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct WaitingCard {
    pub chat: ChatId,
    pub item: u32,
    pub revision: u32,
    pub title: String,
    pub subject: Redacted,
    pub choices: Vec<Choice>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(tag = "state", rename_all = "camelCase")]
pub enum PhoneStatus {
    #[default]
    Off,
    Ready,
    /// A sample question waits for its tap.
    Testing,
    /// The sample question was answered with this button.
    Tested {
        choice: Choice,
    },
    Failed {
        cause: String,
    },
}

/// One entry of a chat. Its texts are of the type `T`, which in a journal is `Redacted`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(concrete(T = String), bound = "T: ts_rs::TS"))]
pub struct Item<T = String> {
    /// Rises through the chat.
    pub id: u32,
    pub at: Millis,
    pub body: Body<T>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(concrete(T = String), bound = "T: ts_rs::TS"))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Body<T = String> {
    User {
        text: T,
        attachments: Vec<T>,
    },
    /// Markdown.
    Agent {
        text: T,
    },
    Thought {
        text: T,
    },
    Plan {
        steps: Vec<PlanStep<T>>,
    },
    Notice {
        level: Level,
        text: T,
    },
    /// How the task is understood. A later one replaces it.
    Task {
        lines: Vec<TaskLine>,
    },
    Call {
        call: Box<CallView<T>>,
    },
    /// The files that a turn has changed.
    Changes(Changes),
    Undone(Undone),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(concrete(T = String), bound = "T: ts_rs::TS"))]
pub struct PlanStep<T = String> {
    pub text: T,
    /// ACP's `pending`, `in_progress` or `completed`.
    pub status: T,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Level {
    Info,
    Warning,
    Error,
}

/// A tool call: a card if somebody was asked, otherwise a compact line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(concrete(T = String), bound = "T: ts_rs::TS"))]
#[serde(rename_all = "camelCase")]
pub struct CallView<T = String> {
    pub tool: T,
    pub kind: CallKind,
    /// "Run a command", "Edit a file".
    pub title: T,
    /// The command, path, URL or tool name.
    pub subject: T,
    /// The arguments that neither the subject nor a diff shows.
    pub params: Vec<Param<T>>,
    pub diffs: Vec<Diff<T>>,
    pub parts: Vec<PartView<T>>,
    pub class: Class,
    /// The gate's own verdict, before anybody answered.
    pub verdict: Verdict,
    pub reason: T,
    pub rule: T,
    /// The item of the `delegate_task` or `execute_code` call that this one comes from.
    pub parent: Option<u32>,
    /// The task line that blocks it, which the user can lift.
    pub prohibition: Option<u32>,
    /// Present exactly while the call waits for an answer.
    pub card: Option<Card<T>>,
    pub outcome: Option<Outcome<T>>,
    pub progress: Progress,
    /// Of a command that has ended.
    pub exit_code: Option<i32>,
    /// What the tool returned, with any cut marked.
    pub result: Option<T>,
    /// What it has changed. It comes a moment after the call has ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "ts", ts(optional))]
    pub changes: Option<Changes>,
    /// Set for a command, and for a question that its process has raised.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "ts", ts(optional))]
    pub sandbox: Option<SandboxMark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum CallKind {
    Read,
    Search,
    Edit,
    Command,
    Code,
    Web,
    Agent,
    Tool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(concrete(T = String), bound = "T: ts_rs::TS"))]
pub struct Param<T = String> {
    pub name: T,
    pub value: T,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(concrete(T = String), bound = "T: ts_rs::TS"))]
pub struct Diff<T = String> {
    /// Absolute.
    pub path: T,
    /// From the workspace's root, where it lies inside.
    pub label: T,
    /// Unified hunks without a file header: each line starts with `@@`, `+`, `-`, a space, or `\` for a remark.
    pub hunks: T,
    pub added: u32,
    pub removed: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(concrete(T = String), bound = "T: ts_rs::TS"))]
pub struct PartView<T = String> {
    pub text: T,
    /// What it does, in plain words.
    pub summary: T,
    /// Whether it raised the question, or the block.
    pub raised: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(concrete(T = String), bound = "T: ts_rs::TS"))]
#[serde(rename_all = "camelCase")]
pub struct Card<T = String> {
    pub deadline: Millis,
    /// Rises when what the card shows changes. An allow for an older revision does nothing.
    pub revision: u32,
    pub choices: Vec<Choice>,
    /// What "Allow for session" would cover, in words.
    pub grant: Vec<T>,
    /// What "Always deny" would cover, in words.
    pub denial: Vec<T>,
    /// News since it appeared, such as that a file has changed.
    pub remarks: Vec<T>,
    /// Whether it destroys something that undo can't bring back.
    pub irreversible: bool,
    /// Absent until the phone is rung.
    pub phone: Option<Delivery>,
}

/// How it stands with a card's notification.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(tag = "state", rename_all = "camelCase")]
pub enum Delivery {
    Sent,
    /// The server can't be reached now, and is tried again until the card's deadline.
    Retrying {
        cause: Redacted,
    },
    Failed {
        cause: Redacted,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Choice {
    AllowOnce,
    AllowSession,
    RejectOnce,
    AlwaysDeny,
}

/// How a call was settled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(concrete(T = String), bound = "T: ts_rs::TS"))]
pub struct Outcome<T = String> {
    pub allowed: bool,
    pub by: Answerer,
    pub at: Millis,
    pub choice: Option<Choice>,
    /// The user's note to the agent.
    pub note: Option<T>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Answerer {
    User,
    Phone,
    Rule,
    Timeout,
    /// The turn was stopped, or the chat closed.
    Stop,
    /// The agent was gone before an answer came.
    Expired,
    /// The gate could not ask, or could not write the answer down.
    Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Progress {
    Waiting,
    Refused,
    Running,
    Done,
    Failed,
    Stopped,
    /// It was allowed, but its end was never reported.
    Unreported,
}
