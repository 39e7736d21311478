//! Grants, denials and saved rules.

use hermes_gate_action::paths::Layout;
use hermes_gate_action::{Action, Call, Context};
use serde::{Deserialize, Serialize};

use crate::{Decision, Situation, Verdict};

/// A type of request. It is stored, so it never holds a secret.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scope(String);

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ScopeError(String);

/// The scopes that each lasting answer to one question would get.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Offer {
    pub grant: Vec<Scope>,
    pub denial: Vec<Scope>,
    /// Either answer, narrowed to this exact request.
    pub exact: Vec<Scope>,
}

impl Offer {
    pub fn new(_call: &Call, _action: &Action, _decision: &Decision, _situation: Situation<'_>) -> Self {
        Self::default()
    }
}

impl Scope {
    /// The scopes of a rule as a user types it: a command, `read PATH`, `edit PATH`, `fetch HOST` or `tool NAME`.
    pub fn parse(text: &str, _verdict: Verdict, _context: Context<'_>) -> Result<Vec<Self>, ScopeError> {
        Err(ScopeError(text.into()))
    }

    /// The text that [`Self::parse`] reads as this scope, where there is one.
    pub fn source(&self, _layout: &Layout) -> Option<String> {
        None
    }

    /// In words that can follow "Allow" or "Deny": "editing the workspace", "`git status`".
    pub fn describe(&self, _layout: &Layout) -> String {
        self.0.clone()
    }

    /// Whether it covers ordinary work alone.
    pub fn is_ordinary(&self, _layout: &Layout) -> bool {
        false
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub id: String,
    pub verdict: Verdict,
    pub scope: Scope,
}

/// Rules, indexed so that a look-up costs the same however many there are.
#[derive(Clone, Debug, Default)]
pub struct RuleSet {
    rules: Vec<Rule>,
}

impl RuleSet {
    pub fn insert(&mut self, rule: Rule) {
        self.rules.push(rule);
    }

    pub fn remove(&mut self, id: &str) -> Option<Rule> {
        let index = self.rules.iter().position(|rule| rule.id == id)?;
        Some(self.rules.remove(index))
    }

    /// Oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter()
    }
}
