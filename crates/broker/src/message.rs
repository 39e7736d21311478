//! What a host tells the gate, and what the gate tells it to do.

use std::collections::BTreeMap;

use hermes_gate_policy::Verdict;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    ChatId, Choice, HttpEvent, HttpRequest, Item, Level, Millis, PhoneSettings, PlanStep, SavedFor, Status, UndoAnswer,
    UndoAsk, UndoTarget,
};

/// What a gate needs to start.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Setup {
    pub host: Host,
    /// The workspace's folders.
    pub roots: Vec<String>,
    pub home: String,
    pub temp: Vec<String>,
    /// The profile's folder, until the plugin names it.
    pub hermes_home: String,
    /// `AGENTSFENCE_*` and `OPENROUTER_API_KEY`.
    pub env: BTreeMap<String, String>,
    /// The folder that holds the chats and rules of all workspaces.
    pub storage: String,
    /// What names this workspace, the same in every window and after folders are added.
    pub workspace: String,
    /// The gate's own code.
    pub own_paths: Vec<String>,
    /// The host's process id.
    pub process: u32,
    /// Whether the host serves [`Output::Copier`].
    #[serde(default)]
    pub undo: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Host {
    Editor,
    Terminal,
}

/// One editor setting, as the user and the workspace have it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Layered {
    #[cfg_attr(feature = "ts", ts(type = "unknown"))]
    pub user: Option<Value>,
    #[cfg_attr(feature = "ts", ts(type = "unknown"))]
    pub workspace: Option<Value>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Input {
    /// The time that [`Output::WakeAt`] named has come.
    Tick,
    Http {
        id: String,
        event: HttpEvent,
    },
    /// The host is closing: every card is withdrawn.
    Shutdown,
    /// Takes over from a gate that has crashed, given its last [`Output::Memento`] and the input that it died of.
    Recover {
        memento: String,
        input: Option<Box<Input>>,
    },

    /// `hermes.permissionMode` and `hermes.path`, at the start and after each change.
    Settings {
        mode: Layered,
        agent_path: Layered,
        /// Changes when another repository takes the workspace's path. What was confirmed there then no longer holds.
        checkout: Option<String>,
    },
    Roots {
        roots: Vec<String>,
    },
    /// Whether the window has the focus.
    Focus {
        focused: bool,
    },
    /// Files on disk have changed: the configuration, another window's chats or rules, or one that a card shows.
    Refresh,
    /// `null` turns the phone off.
    Phone {
        settings: Option<PhoneSettings>,
    },
    /// Sends a sample question, whose fate shows in [`Status::phone`].
    TestPhone,
    /// The ports that lead to Hermes's dashboard, while it runs.
    Dashboard {
        ports: Vec<u16>,
    },

    /// An agent process starts. `nonce` is for its plugin; `null` where the plugin can't be loaded into it.
    AgentStarted {
        nonce: Option<String>,
    },
    /// The agent has exited, or the plugin's channel is cut.
    AgentLost {
        cause: String,
    },
    /// A line from the plugin's channel.
    Plugin {
        line: String,
    },
    /// The parameters of an ACP `session/request_permission`. Answered by [`Output::Permission`].
    Permission {
        id: u32,
        #[cfg_attr(feature = "ts", ts(type = "unknown"))]
        request: Value,
    },

    /// The agent's session that serves a chat from now on.
    Attach {
        chat: ChatId,
        session: String,
    },
    /// `text` is what the user typed, and nothing else. Send it only if [`Output::Deliver`] comes back.
    Prompt {
        chat: ChatId,
        text: String,
        attachments: Vec<String>,
    },
    /// The user has queued `text`. Its prohibitions hold at once.
    Queued {
        chat: ChatId,
        text: String,
    },
    /// The user has removed the queued `text`. The prohibitions that it alone gave go with it.
    Unqueued {
        chat: ChatId,
        text: String,
    },
    /// More of the agent's answer, or of its thoughts.
    Stream {
        chat: ChatId,
        thought: bool,
        text: String,
    },
    /// The agent reports over ACP that it has begun a call.
    ToolCall {
        chat: ChatId,
        title: String,
    },
    Plan {
        chat: ChatId,
        steps: Vec<PlanStep>,
    },
    Notice {
        chat: ChatId,
        level: Level,
        text: String,
    },
    /// The agent's own title for a chat. One from the user wins.
    Title {
        chat: ChatId,
        title: String,
    },
    /// The user has stopped the turn: its cards are withdrawn, and its later calls are blocked.
    Stop {
        chat: ChatId,
    },
    TurnEnded {
        chat: ChatId,
    },

    /// Answered by [`Output::Undo`].
    Undo {
        id: u32,
        target: UndoTarget,
        ask: UndoAsk,
    },
    /// The user has saved this file.
    Saved {
        path: String,
    },
    /// Answers [`Output::Copier`]; with `null` if the copier has ended first.
    Copier {
        id: u32,
        reply: Option<String>,
    },

    Intent {
        intent: Intent,
    },
}

/// What the user can do on a page.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Intent {
    /// `revision` is that of the card which the user saw. `exact` narrows a lasting answer to this request.
    Answer {
        chat: ChatId,
        item: u32,
        revision: u32,
        choice: Choice,
        exact: bool,
        note: Option<String>,
    },
    /// Answers one of [`Status::confirmations`].
    Confirm {
        id: String,
        agreed: bool,
    },
    /// The user has chosen a mode in their own settings, which the workspace's must not override.
    UseOwnMode,
    /// Repairs the damaged files that [`Status::problems`] names.
    Repair,
    /// Removes a permit, or lifts a prohibition.
    RemoveTaskLine {
        chat: ChatId,
        line: u32,
    },
    RenameChat {
        chat: ChatId,
        title: String,
    },
    DeleteChat {
        chat: ChatId,
    },
    /// Takes back a grant or a denial.
    Revoke {
        chat: ChatId,
        rule: String,
    },
    /// Saves the scope of a grant or a denial as a lasting rule.
    KeepRule {
        chat: ChatId,
        rule: String,
        verdict: Verdict,
        reach: SavedFor,
    },
    /// Saves a rule as the user typed it. `replaces` names the saved rule that is being edited.
    SaveRule {
        text: String,
        verdict: Verdict,
        reach: SavedFor,
        replaces: Option<String>,
    },
    /// Changes a saved rule, and keeps its scope.
    ChangeRule {
        rule: String,
        verdict: Verdict,
        reach: SavedFor,
    },
    /// Lets the allow rules of a repository's file count, or takes that back.
    ConfirmRules {
        digest: String,
        agreed: bool,
    },
    DeleteRule {
        rule: String,
    },
    /// Lets a command run outside the sandbox once, the next time that it is allowed. `key` is from its item.
    LiftSandbox {
        chat: ChatId,
        key: String,
    },
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Output {
    /// Write this line to the plugin's channel.
    Plugin {
        line: String,
    },
    /// Answer an ACP permission request with this option; `null` means "cancelled".
    Permission {
        id: u32,
        option: Option<String>,
    },
    /// Send the prompt to the agent.
    Deliver {
        chat: ChatId,
    },
    /// Another window has a turn in this chat. Offer the prompt again shortly.
    Busy {
        chat: ChatId,
    },
    /// The turn has failed, and the messages that are queued would fail alike.
    HoldQueue {
        chat: ChatId,
    },
    /// Cancel the agent's turns and end it: the gate can't vouch for it.
    StopAgent {
        cause: String,
    },
    /// Send [`Input::Tick`] at this time, in place of any earlier wish.
    WakeAt {
        at: Option<Millis>,
    },
    Http {
        id: String,
        request: HttpRequest,
    },
    Abort {
        id: String,
    },
    /// Hand this line to the native side of undo, which takes them in order.
    Copier {
        id: u32,
        request: String,
    },
    Undo {
        id: u32,
        answer: UndoAnswer,
    },
    /// Keep this for [`Input::Recover`], in memory alone.
    Memento {
        text: String,
    },
    /// A line for standard error, or the output channel.
    Log {
        line: String,
    },

    Status {
        status: Status,
    },
    /// An item of a chat is new or has changed.
    Item {
        chat: ChatId,
        item: Box<Item>,
    },
    /// More text for an `agent` or `thought` item.
    Append {
        chat: ChatId,
        item: u32,
        text: String,
    },
    /// The answers to queries of this kind are out of date.
    Stale {
        what: Section,
    },
    /// An input was turned down, and the user should read why.
    Refused {
        message: String,
    },
}

/// A part of what the pages show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Section {
    Chats,
    Rules,
    Task,
    Activity,
    /// Another window has written to a chat that is open here.
    Timeline,
}
