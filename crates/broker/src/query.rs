//! What a page can ask the gate.

use hermes_gate_action::Class;
use hermes_gate_policy::task::TaskLine;
use hermes_gate_policy::{ConfigValue, Preview, Verdict};
use serde::{Deserialize, Serialize};

use crate::{Answerer, CallView, ChatId, Item, Millis, RulesView, SavedFor, Status};

/// Each is answered by the [`Reply`] of the same name, or by [`Reply::Later`] or [`Reply::Error`].
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Query {
    Status,
    /// The chats whose title, messages and calls hold every word of `search`, latest first.
    Chats {
        search: String,
    },
    /// The last `limit` items of a chat whose id is below `before`.
    Timeline {
        chat: ChatId,
        before: Option<u32>,
        limit: u32,
    },
    /// Both sides of a diff on a waiting card.
    Sides {
        chat: ChatId,
        item: u32,
        path: String,
    },
    Rules {
        chat: Option<ChatId>,
    },
    /// What a rule would cover, before it is saved.
    PreviewRule {
        text: String,
        verdict: Verdict,
        reach: SavedFor,
    },
    /// What a command would meet now.
    Try {
        chat: Option<ChatId>,
        command: String,
    },
    Task {
        chat: Option<ChatId>,
    },
    Suggestions,
    /// The calls that pass `filter`, latest first.
    Activity {
        filter: Filter,
        offset: u32,
        limit: u32,
    },
    /// One piece of an export. `from` is the `next` of the piece before.
    Export {
        filter: Filter,
        format: ExportFormat,
        #[cfg_attr(feature = "ts", ts(optional))]
        from: Option<Millis>,
    },
    /// The QR code that subscribes a phone to `topic`, or to a fresh one.
    Topic {
        server: String,
        topic: Option<String>,
    },
    /// The phone settings of the Hermes profile.
    ProfilePhone,
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Reply {
    Status {
        status: Status,
    },
    Chats {
        chats: Vec<ChatSummary>,
    },
    /// `session` is the agent's session to load. `elsewhere`: a card of this chat waits in another window.
    Timeline {
        items: Vec<Item>,
        more: bool,
        session: Option<String>,
        elsewhere: bool,
    },
    Sides {
        before: String,
        after: String,
    },
    Rules(RulesView),
    /// `refusal` says why the text is no rule.
    PreviewRule {
        preview: Option<Preview>,
        refusal: Option<String>,
    },
    /// `folder` is where the command would run.
    Try {
        call: Box<CallView>,
        folder: String,
    },
    Task {
        lines: Vec<TaskLine>,
        config: Vec<ConfigValue>,
    },
    Suggestions {
        suggestions: Vec<Suggestion>,
    },
    /// `total` and `chart` are over all that pass the filter.
    Activity {
        rows: Vec<ActivityRow>,
        total: u32,
        chart: Vec<Bucket>,
    },
    Export {
        text: String,
        next: Option<Millis>,
    },
    Topic {
        topic: String,
        qr: Vec<Vec<bool>>,
    },
    /// What the profile doesn't set is `null`, or has its default.
    ProfilePhone {
        server: Option<String>,
        topic: Option<String>,
        token: Option<String>,
        priority: String,
        send_command: bool,
    },
    /// There is more to read than one call may take. Ask again.
    Later,
    Error {
        message: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct ChatSummary {
    pub id: ChatId,
    pub title: String,
    pub updated: Millis,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Suggestion {
    /// The rule's text, for [`crate::Intent::SaveRule`].
    pub source: String,
    pub scope: String,
    /// How often the user has allowed it.
    pub allowed: u32,
    /// How many past cards the rule would have spared.
    pub spared: u32,
    /// Some of those cards' subjects.
    pub examples: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Filter {
    pub search: String,
    pub verdict: Option<Verdict>,
    /// Whether the call ran. One that still waits passes neither value.
    #[cfg_attr(feature = "ts", ts(optional = nullable))]
    pub allowed: Option<bool>,
    pub by: Option<Answerer>,
    pub chat: Option<ChatId>,
    pub since: Option<Millis>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum ExportFormat {
    Jsonl,
    Csv,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct ActivityRow {
    pub chat: ChatId,
    pub item: u32,
    pub at: Millis,
    pub tool: String,
    pub subject: String,
    pub class: Class,
    /// `ask` wherever a card was shown.
    pub verdict: Verdict,
    pub reason: String,
    pub rule: String,
    pub allowed: bool,
    /// `null` while the card waits.
    pub by: Option<Answerer>,
}

/// One bar of the chart.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Bucket {
    pub from: Millis,
    pub to: Millis,
    pub allowed: u32,
    pub asked: u32,
    pub blocked: u32,
}
