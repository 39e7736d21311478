//! Statements in plain words.

use hermes_gate_action::words::shortened;
use serde::{Deserialize, Serialize};

use crate::Millis;
use crate::deed::{Deed, Groundwork};
use crate::entry::{Origin, PolicyEntry};
use crate::statement::{Mention, Referent, Relation, Stance, Statement, Sureness};
use crate::words::{self, List};

/// A line names no more targets than this.
const MAX_NAMED: usize = 6;

/// A permit or a limit, as the chat shows it.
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
    /// A permit that asks: it has lapsed, is on hold, or is unsure.
    Suspended,
    Prohibition,
    /// A limit that asks: the user wants to be asked, or its object is unsure.
    Caution,
}

impl LineKind {
    /// Whether such a line takes rights away, and so counts in every mode.
    pub fn is_limit(self) -> bool {
        matches!(self, Self::Prohibition | Self::Caution)
    }
}

impl PolicyEntry {
    /// `None` for a permit to read, which nobody needs to be told of unless it opens a secret or leaves the workspace.
    pub(crate) fn line(&self, now: Millis) -> Option<TaskLine> {
        let statement = &self.statement;
        let is_sure = statement.sureness == Sureness::Sure;
        let (kind, text) = match statement.stance {
            Stance::Permit if statement.deed == Deed::Read && !statement.mentions.iter().any(Mention::is_file) => {
                return None;
            }
            Stance::Permit if is_sure && self.is_live(now) => (LineKind::Permit, permit(statement)),
            Stance::Permit if self.origin == Origin::Proposal && !is_sure => {
                (LineKind::Suspended, format!("{}, once you confirm", permit(statement)))
            }
            Stance::Permit => (LineKind::Suspended, permit(statement)),
            Stance::Forbid | Stance::Only if is_sure => (LineKind::Prohibition, limit(statement)),
            _ => (LineKind::Caution, limit(statement)),
        };
        Some(TaskLine { id: self.id, kind, text, quote: statement.quote.to_string() })
    }
}

fn list<'a>(mentions: impl Iterator<Item = &'a Mention>) -> String {
    let mut names: Vec<String> = Vec::new();
    for mention in mentions.filter(|it| it.referent != Referent::Everything) {
        if !names.iter().any(|name| name.contains(&mention.typed) && mention.is_name() || *name == mention.typed) {
            names.push(shortened(&mention.typed, 60).into());
        }
    }
    let more = names.len().saturating_sub(MAX_NAMED);
    names.truncate(MAX_NAMED);
    names.extend((more > 0).then(|| format!("and {more} more")));
    names.join(", ")
}

fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub(crate) fn permit(permit: &Statement) -> String {
    let named = |test: fn(&Mention) -> bool| list(permit.targets().filter(|it| test(it)));
    let is_in_service = permit.targets().filter_map(Mention::head).any(words::is_remote)
        && !permit.targets().any(|it| it.is_file() || it.head().is_some_and(words::is_code));
    let with = |text: &str, what: String| if what.is_empty() { text.into() } else { format!("{text}: {what}") };
    let addresses =
        list(permit.mentions.iter().filter(|it| it.referent == Referent::Address && it.relation != Relation::Source));
    match permit.deed {
        Deed::Run if permit.targets().any(|it| it.referent == Referent::Command) => {
            with("Run as you wrote it", named(|it| it.referent == Referent::Command))
        }
        Deed::Read => with("Read", list(permit.mentions.iter().filter(|it| it.is_file()))),
        Deed::Commit | Deed::Git => "Commit and use git locally".into(),
        Deed::Create | Deed::Update | Deed::Move if is_in_service => {
            with(&format!("{}, with ordinary work", capitalized(permit.deed.label())), named(|_| true))
        }
        deed if deed.is_everyday() && deed.groundwork() == Groundwork::Edits => {
            "Edit, build and test in the workspace".into()
        }
        deed if deed.is_everyday() => "Build and test".into(),
        Deed::Push => {
            let branches =
                named(|it| it.referent != Referent::Thing || it.words.iter().any(|word| List::SHARED.has(word)));
            format!(
                "{}, {} by force",
                ["Push", &branches].join(" ").trim_end(),
                if permit.says("force") { "also" } else { "but not" }
            )
        }
        Deed::OpenPr => "Push a branch and open a pull request".into(),
        Deed::Send if !addresses.is_empty() => format!("Send to {addresses}"),
        Deed::Send if permit.targets().any(Mention::is_name) => {
            with("Send to a contact or channel by name", named(Mention::is_name))
        }
        Deed::Send => "Send a message, once you confirm the recipient".into(),
        deed => with(&capitalized(deed.label()), named(|_| true)),
    }
}

fn limit(limit: &Statement) -> String {
    let verbs = list(limit.in_relation(Relation::Manner));
    let verb = match limit.deed {
        Deed::Push if limit.says("force") => "force-push",
        Deed::Git | Deed::Check | Deed::Send | Deed::Control
            if !verbs.is_empty() && verbs.is_ascii() && verbs != "let" =>
        {
            &verbs
        }
        Deed::Install if limit.mentions.is_empty() => {
            return if limit.sureness == Sureness::Sure && limit.stance == Stance::Forbid {
                "Don't add or upgrade dependencies"
            } else {
                "Ask before you add or upgrade dependencies"
            }
            .into();
        }
        deed => deed.label(),
    };
    let what = list(limit.targets());
    let takes_object = limit.deed.is_everyday() && !matches!(limit.deed, Deed::Commit | Deed::Git | Deed::Check)
        || limit.deed == Deed::Delete;
    let object = match (what.is_empty(), takes_object) {
        (false, _) => format!(": {what}"),
        (true, true) => " anything".into(),
        (true, false) => String::new(),
    };
    match (limit.stance, limit.sureness) {
        (Stance::Only, Sureness::Sure) => format!("Only {verb}{object}"),
        (Stance::Only, Sureness::Unsure) => format!("Ask before you {verb} anything but{object}"),
        (Stance::Forbid, Sureness::Sure) => format!("Don't {verb}{object}"),
        _ => format!("Ask before you {verb}{object}"),
    }
}
