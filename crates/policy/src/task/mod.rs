//! The policy that the user's own words give.

use hermes_gate_action::{Action, Context, Effect, Part};
use serde::{Deserialize, Serialize};

use crate::{Config, Millis};

/// One chat's permits and prohibitions. It is stored, so it never holds a secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TaskPolicy {}

/// A permit or a prohibition, as the chat shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct TaskLine {
    pub id: u32,
    pub kind: LineKind,
    /// "Push, but not by force".
    pub text: String,
    /// The user's words that gave it.
    pub quote: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum LineKind {
    Permit,
    /// A permit that has lapsed, or that a failed follow-up put on hold.
    Suspended,
    Prohibition,
}

/// What the user's words say about one effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing<'a> {
    Prohibited {
        line: u32,
        quote: &'a str,
    },
    /// `named`: the user's words name this very target (for a payment, the amount too), not just its kind.
    Permitted {
        quote: &'a str,
        named: bool,
    },
    /// The act was asked for, but the user named no recipient, or the call doesn't show one.
    Unbound {
        quote: &'a str,
    },
    /// A permit fits, but has lapsed or is on hold.
    Suspended {
        quote: &'a str,
    },
    Uncovered,
}

/// The next step in asking a model for a draft.
#[derive(Clone, Debug, PartialEq)]
pub enum Draft {
    /// No model is wanted.
    None,
    /// A model is wanted but can't be used, with the cause.
    Unavailable(String),
    /// The user hasn't chosen this service, by name.
    NeedsConsent(String),
    /// POST `body`.
    Http { url: String, headers: Vec<(String, String)>, body: String },
    /// Ask the model that Hermes uses, with these chat messages.
    Hermes { messages: serde_json::Value },
}

#[derive(Clone, Debug, PartialEq)]
pub enum DraftReply {
    Http {
        status: u16,
        body: String,
    },
    Text(String),
    /// No answer came, with the cause.
    Failed(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum DraftOutcome {
    /// With what the check dropped, and why.
    Accepted {
        dropped: Vec<String>,
    },
    Retry(Draft),
    Failed(String),
}

impl TaskPolicy {
    /// Takes in one message that the user typed, by the `rules` compiler. Returns what it dropped, and why.
    pub fn hear(&mut self, _message: &str, _config: &Config, _context: Context<'_>, _now: Millis) -> Vec<String> {
        Vec::new()
    }

    /// Takes in the prohibitions of a message, and none of its permits: for one that is queued, or from a bystander.
    pub fn hear_limits(&mut self, _message: &str, _context: Context<'_>) {}

    /// Whether no message has been heard.
    pub fn is_missing(&self) -> bool {
        true
    }

    /// What the user's words say about `effect`, which `part` of `action` has.
    pub fn standing(
        &self,
        _action: &Action,
        _part: &Part,
        _effect: &Effect,
        _context: Context<'_>,
        _now: Millis,
    ) -> Standing<'_> {
        Standing::Uncovered
    }

    pub fn lines(&self, _now: Millis) -> Vec<TaskLine> {
        Vec::new()
    }

    /// Removes a permit or lifts a prohibition.
    pub fn remove(&mut self, _line: u32) -> bool {
        false
    }

    /// What the agent's model is told about the policy.
    pub fn summary(&self, _now: Millis) -> Option<String> {
        None
    }

    /// Starts a draft for the last message. `agreed`: Hermes itself talks to OpenRouter, or the user agreed to it.
    pub fn begin_draft(&mut self, _config: &Config, _agreed: bool) -> Draft {
        Draft::None
    }

    pub fn finish_draft(
        &mut self,
        _reply: DraftReply,
        _config: &Config,
        _context: Context<'_>,
        _now: Millis,
    ) -> DraftOutcome {
        DraftOutcome::Failed("no draft was begun".into())
    }
}
