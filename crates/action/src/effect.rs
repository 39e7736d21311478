//! What a call does. Every later step speaks in these terms, not in tool names or command text.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::paths::{Files, Trace};
use crate::{Arguments, Caller, Unknown};

/// A call, broken into the steps that it takes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Action {
    /// In the order in which they run. Empty only for bookkeeping with no effect outside the chat.
    pub parts: Vec<Part>,
}

impl From<Vec<Part>> for Action {
    fn from(parts: Vec<Part>) -> Self {
        Self { parts }
    }
}

impl Action {
    /// An action that could not be worked out.
    pub fn unknown(text: impl Into<String>, why: Unknown) -> Self {
        vec![Part::new(text.into(), Actor::Inline, vec![Effect::Unknown(why)])].into()
    }

    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.parts.iter().flat_map(|part| &part.effects)
    }
}

/// One simple command without its wrappers, one piece of inline code, or one tool's own work.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// As the agent wrote it, not redacted.
    pub text: String,
    pub actor: Actor,
    pub effects: Vec<Effect>,
    /// Those of a program.
    pub arguments: Arguments,
    /// The commands through which it runs, innermost first.
    pub callers: Vec<Arc<Caller>>,
    /// What it leaves in a Python that outlives the call.
    pub leaves: Vec<Trace>,
}

impl Part {
    pub fn new(text: String, actor: Actor, effects: Vec<Effect>) -> Self {
        Self { text, actor, effects, arguments: Arguments::default(), callers: Vec::new(), leaves: Vec::new() }
    }
}

/// Who has a part's effects. Grants and denials are scoped by it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Actor {
    /// The shell itself, as in `cd`, an assignment or a bare redirection. Only its effects need a grant.
    Shell,
    /// A program and its subcommand in their usual spelling: `git push`, or `npm install` for `npm i`.
    Program(Cow<'static, str>),
    /// Code inside the call, such as `python -c` or `execute_code`.
    Inline,
    /// One of Hermes's file or web tools. Only its effects need a grant.
    Builtin,
    /// Any other tool, by name.
    Tool(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Where the names come from a listing (`find -exec`, `git ls-files | xargs`), they are given as the glob that
    /// the listing can match: `**/*.py`, or `**/*` for any file under the folder. Other unknown names are `Unknown`.
    File(Access, Files),
    /// Reads from the network, and sends nothing but the URL.
    Fetch(String),
    /// Anything that paths and URLs don't describe: running tests, a push, a mail, a payment.
    Act(Act),
    /// Can't be worked out.
    Unknown(Unknown),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Access {
    /// Sees names and sizes, but no content.
    List,
    Read,
    Write,
    Delete,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Act {
    /// A vendor-neutral `family.verb`, as listed in [`crate::capability`]. Task policies permit and prohibit by it.
    pub capability: Cow<'static, str>,
    pub class: Class,
    pub risk: Risk,
    /// In plain words, starting with a verb in lower case: "pushes commits".
    pub summary: Cow<'static, str>,
    pub targets: Vec<Target>,
    /// A tool's short arguments by name, and the prompt of a job. They are held against the user's words, and never shown.
    pub settings: Vec<(String, String)>,
}

/// How much is at stake, least first. A grant holds at or below its risk, a denial at or above.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Risk {
    /// Changes nothing.
    Inspect,
    /// Ordinary work: edit, build, test, lint, local git, the project's dependencies.
    Ordinary,
    /// Reaches past the workspace: push, publish, deploy, send, a global install.
    Outward,
    /// Loses something for good: `git reset --hard`, a force push, a dropped table.
    Destructive,
    /// Can do anything: `sudo`, downloaded code, a preloaded library.
    Unbounded,
}

/// The risk classes of the configuration and the audit log, mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Class {
    Read,
    LocalWrite,
    Execution,
    Unknown,
    ExternalWrite,
    Communication,
    Delete,
    PermissionChange,
    Financial,
}

/// What an act is aimed at.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Target {
    /// An address, handle or channel, in lower case and without a display name.
    Recipient(String),
    Host(String),
    /// A git remote's name or URL, or `owner/repo`.
    Remote(String),
    Branch(String),
    Package(String),
    /// A sum of money, as the call gives it.
    Amount(String),
    /// Any other thing that has a name or an id: a container, a script, a charge.
    Name(String),
    /// There is a target, but the call doesn't show which.
    Unreadable,
}
