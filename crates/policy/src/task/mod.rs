//! The policy that the user's own words give. Start at [`TaskPolicy`].
//!
//! `language` reads a message into clauses; `compile`, `limits` and `caution` make permits and prohibitions of them, and
//! `followup`, `hold` and `lift` apply them to what earlier messages said. `permit` and `ban` then hold each effect against one.

mod acts;
mod aim;
mod ban;
mod boundary;
mod caution;
mod command;
mod compile;
mod deed;
mod draft;
mod followup;
mod git;
mod hold;
mod job;
mod language;
mod lift;
mod limits;
mod lines;
mod meaning;
mod mention;
mod names;
mod object;
mod parties;
mod permit;
mod places;
mod policy;
mod recall;
mod rivals;
mod sorts;
mod subject;
mod verify;

use serde::{Deserialize, Serialize};

pub use policy::{MAX_MESSAGE_BYTES, TaskPolicy};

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
    /// Words that may be a prohibition, so that what they name asks.
    Caution,
}

impl LineKind {
    /// Whether such a line takes rights away, and so counts in every mode.
    pub fn is_limit(self) -> bool {
        matches!(self, Self::Prohibition | Self::Caution)
    }
}

/// What the user's words say about one effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing<'a> {
    Prohibited {
        line: u32,
        quote: &'a str,
    },
    /// The user's words may forbid it.
    Doubted {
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
