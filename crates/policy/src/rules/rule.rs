//! A rule, and whose it is.

use std::fmt;

use hermes_gate_action::paths::{AbsPath, Layout};
use serde::{Deserialize, Serialize};

use super::Scope;
use crate::{Verdict, digest};

/// What was typed, or answered on a card, at one time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub id: String,
    pub verdict: Verdict,
    pub scopes: Vec<Scope>,
    /// What was typed. An answer on a card has none.
    #[serde(skip)]
    pub text: Option<String>,
    #[serde(skip)]
    pub origin: Origin,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Origin {
    #[default]
    Chat,
    /// For one workspace, or for all.
    Saved(Option<AbsPath>),
    File {
        layer: Layer,
        path: AbsPath,
        line: u64,
    },
}

/// Who has the say on a rule or a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Layer {
    Organisation,
    Repository,
    /// The file that `AGENTSFENCE_RULES` names.
    Job,
    /// The mode, `config.yaml` and saved rules.
    User,
    /// Answers and messages in one chat.
    Chat,
    /// The guards and limits that are built in.
    Gate,
}

impl Rule {
    /// A grant or a denial. It is named for what it says, so that saying it twice gives one rule.
    pub fn answered(verdict: Verdict, scopes: Vec<Scope>) -> Self {
        Self { id: id_of(&(verdict, &scopes)), verdict, scopes, text: None, origin: Origin::Chat }
    }

    /// In words that can follow "Allow" or "Deny".
    pub fn describe(&self, layout: &Layout) -> String {
        match (&self.text, self.scopes.first()) {
            // Its other scopes say the same of other roots, or of other tools.
            (Some(_), Some(scope)) => scope.describe(layout),
            _ => Scope::describe_all(&self.scopes, layout).join(", "),
        }
    }

    /// The text that would give this rule, where there is one.
    pub fn source(&self, layout: &Layout) -> Option<String> {
        match self.scopes.as_slice() {
            [scope] if self.text.is_none() => scope.source(layout),
            _ => self.text.clone(),
        }
    }
}

pub(super) fn id_of(content: &impl Serialize) -> String {
    digest(serde_json::to_vec(content).unwrap_or_default(), 12)
}

impl Origin {
    pub fn layer(&self) -> Layer {
        match self {
            Self::Chat => Layer::Chat,
            Self::Saved(_) => Layer::User,
            Self::File { layer, .. } => *layer,
        }
    }

    /// Where the rule is kept, in words.
    pub fn describe(&self, layout: &Layout) -> String {
        match self {
            Self::Chat => "this chat".into(),
            Self::Saved(Some(_)) => "saved for this workspace".into(),
            Self::Saved(None) => "saved for all workspaces".into(),
            Self::File { path, line, .. } => format!("{}, line {line}", layout.display(path)),
        }
    }
}

impl Layer {
    pub(crate) fn possessive(self) -> &'static str {
        match self {
            Self::Organisation => "your organisation's",
            Self::Repository => "the repository's",
            Self::Job => "the job's",
            Self::User | Self::Chat => "your",
            Self::Gate => "the gate's",
        }
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Organisation => "organisation",
            Self::Repository => "repository",
            Self::Job => "job",
            Self::User => "user",
            Self::Chat => "chat",
            Self::Gate => "gate",
        })
    }
}
