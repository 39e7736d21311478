//! What the pages draw. Text from the agent's calls has its invisible characters spelled out.

use hermes_gate_action::Class;
use hermes_gate_policy::task::TaskLine;
use hermes_gate_policy::{Mode, Verdict};
use serde::{Deserialize, Serialize};

use crate::Millis;

/// Letters, digits, `-` and `_`, chosen by the host. A chat exists from its first input on.
pub type ChatId = String;

/// The state of the gate as a whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// The mode in force.
    pub mode: Mode,
    /// The one of the user's own settings.
    pub own_mode: Mode,
    /// Whether the mode in force is that of the workspace's settings.
    pub mode_in_workspace: bool,
    /// The `hermes.path` in force.
    pub agent_path: Option<String>,
    pub coverage: Coverage,
    /// What takes effect only once the user agrees.
    pub confirmations: Vec<Confirmation>,
    /// What is wrong with the settings, the configuration or the storage, each with its next step.
    pub problems: Vec<String>,
    /// The files and folders whose change should bring an [`crate::Input::Refresh`].
    pub watch: Vec<String>,
    /// The cards that wait, oldest first.
    pub waiting: Vec<WaitingCard>,
    pub phone: PhoneStatus,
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
    pub subject: String,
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

/// One entry of a chat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Item {
    /// Rises through the chat.
    pub id: u32,
    pub at: Millis,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Body {
    User {
        text: String,
        attachments: Vec<String>,
    },
    /// Markdown.
    Agent {
        text: String,
    },
    Thought {
        text: String,
    },
    Plan {
        steps: Vec<PlanStep>,
    },
    Notice {
        level: Level,
        text: String,
    },
    /// How the task is understood. A later one replaces it.
    Task {
        lines: Vec<TaskLine>,
    },
    Call {
        call: Box<CallView>,
    },
    /// The files that a turn has changed.
    Changes {
        files: Vec<Diff>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct PlanStep {
    pub text: String,
    /// ACP's `pending`, `in_progress` or `completed`.
    pub status: String,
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
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct CallView {
    pub tool: String,
    pub kind: CallKind,
    /// "Run a command", "Edit a file".
    pub title: String,
    /// The command, path, URL or tool name.
    pub subject: String,
    /// The arguments that neither the subject nor a diff shows.
    pub params: Vec<Param>,
    pub diffs: Vec<Diff>,
    pub parts: Vec<PartView>,
    pub class: Class,
    /// The gate's own verdict, before anybody answered.
    pub verdict: Verdict,
    pub reason: String,
    pub rule: String,
    /// The item of the `delegate_task` or `execute_code` call that this one comes from.
    pub parent: Option<u32>,
    /// The task line that blocks it, which the user can lift.
    pub prohibition: Option<u32>,
    /// Present exactly while the call waits for an answer.
    pub card: Option<Card>,
    pub outcome: Option<Outcome>,
    pub progress: Progress,
    /// What the tool returned, with any cut marked.
    pub result: Option<String>,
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
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Param {
    pub name: String,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Diff {
    /// Absolute.
    pub path: String,
    /// From the workspace's root, where it lies inside.
    pub label: String,
    /// Unified hunks without a file header: each line starts with `@@`, `+`, `-`, a space, or `\` for a remark.
    pub hunks: String,
    pub added: u32,
    pub removed: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct PartView {
    pub text: String,
    /// What it does, in plain words.
    pub summary: String,
    /// Whether it raised the question, or the block.
    pub raised: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Card {
    pub deadline: Millis,
    /// Rises when what the card shows changes. An allow for an older revision does nothing.
    pub revision: u32,
    pub choices: Vec<Choice>,
    /// What "Allow for session" would cover, in words.
    pub grant: Vec<String>,
    /// What "Always deny" would cover, in words.
    pub denial: Vec<String>,
    /// News since it appeared: the file has changed, the phone was rung or can't be reached.
    pub remarks: Vec<String>,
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
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Outcome {
    pub allowed: bool,
    pub by: Answerer,
    pub at: Millis,
    pub choice: Option<Choice>,
    /// The user's note to the agent.
    pub note: Option<String>,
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
    /// It was allowed, but its end was never reported.
    Unreported,
}

/// Where a saved rule holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Reach {
    Workspace,
    Everywhere,
}
