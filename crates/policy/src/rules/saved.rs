//! The rules that the user keeps, and the repositories' files that they have confirmed.

use std::collections::BTreeMap;

use hermes_gate_action::Context;
use hermes_gate_action::paths::AbsPath;
use serde::{Deserialize, Serialize};

use super::rule::id_of;
use super::{Origin, Rule, RuleError, RuleSet, Scope};
use crate::{Config, PolicyFile, Verdict, project_folders};

/// A rule as it is stored. Typed text is read anew in each workspace, whose roots give its paths their meaning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedRule {
    pub id: String,
    pub verdict: Verdict,
    pub terms: Terms,
    /// The root of the one workspace in which it holds.
    pub workspace: Option<AbsPath>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Terms {
    Typed(String),
    /// From an answer on a card.
    Scopes(Vec<Scope>),
}

/// All that the user has saved, for every workspace.
#[derive(Clone, Debug, Default)]
pub struct Saved {
    /// Oldest first.
    pub rules: Vec<SavedRule>,
    /// For each repository's file, the digest of the rules that the user has confirmed.
    pub confirmed: BTreeMap<AbsPath, String>,
}

impl SavedRule {
    pub fn new(verdict: Verdict, terms: Terms, workspace: Option<AbsPath>) -> Self {
        Self { id: id_of(&(verdict, &terms, &workspace)), verdict, terms, workspace }
    }

    pub fn compile(&self, context: Context<'_>) -> Result<Rule, RuleError> {
        let rule = match &self.terms {
            Terms::Scopes(scopes) => Rule::answered(self.verdict, scopes.clone()),
            Terms::Typed(text) => match &self.workspace {
                Some(root) => Rule::parse_in(text, self.verdict, std::slice::from_ref(root), context)?,
                None => Rule::parse(text, self.verdict, context)?,
            },
        };
        Ok(Rule { id: self.id.clone(), origin: Origin::Saved(self.workspace.clone()), ..rule })
    }
}

impl Saved {
    pub fn has_confirmed(&self, file: &PolicyFile) -> bool {
        self.confirmed.get(&file.path) == Some(&file.digest)
    }

    /// The saved rules that hold in this workspace, with the allow rules of the repositories that are confirmed.
    pub fn in_force(&self, config: &Config, context: Context<'_>) -> RuleSet {
        let layout = context.layout;
        let roots = layout.roots.iter().chain(layout.roots.is_empty().then_some(&layout.home));
        let folders: Vec<_> = roots.flat_map(|root| project_folders(root, context.disk)).collect();
        let here = self.rules.iter().filter(|rule| rule.workspace.as_ref().is_none_or(|root| folders.contains(root)));
        let confirmed = config.policies.iter().filter(|file| self.has_confirmed(file));
        here.map(|saved| saved.compile(context).unwrap_or_else(|_| saved.in_doubt()))
            .chain(confirmed.flat_map(|file| file.proposed.iter().cloned()))
            .collect()
    }
}

impl SavedRule {
    /// What stands for a text that an earlier release could read, and this one can't: it allows nothing, or else
    /// holds every use of its first word.
    fn in_doubt(&self) -> Rule {
        let text = if let Terms::Typed(text) = &self.terms { text.as_str() } else { "" };
        let program = text.split(' ').next().filter(|_| self.verdict != Verdict::Allow);
        Rule {
            id: self.id.clone(),
            verdict: self.verdict,
            scopes: program.map(Scope::any_use_of).into_iter().collect(),
            text: Some(text.into()),
            origin: Origin::Saved(self.workspace.clone()),
        }
    }
}
