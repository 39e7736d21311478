//! Rules as the Control Center and the commands show them.

use hermes_gate_action::paths::Layout;
use hermes_gate_policy::{Layer, Origin, Rule, Verdict};
use serde::{Deserialize, Serialize};

use crate::texts;

/// Where a rule is saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum SavedFor {
    Workspace,
    Everywhere,
    /// In `.hermes-gate.yaml`, for all who work on it.
    Repository,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct RuleView {
    pub id: String,
    pub verdict: Verdict,
    /// What it covers, in words.
    pub scope: String,
    /// The text to edit, where the rule can be typed.
    pub source: Option<String>,
    pub layer: Layer,
    /// Where it is kept, in words.
    pub origin: String,
    /// `null` unless it is a saved rule.
    pub reach: Option<SavedFor>,
}

/// One file's share of what is in force.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PolicyView {
    pub layer: Layer,
    pub path: String,
    pub rules: Vec<RuleView>,
    pub protected_paths: Vec<String>,
    /// A repository's allow rules, which count only while they are confirmed.
    pub proposed: Vec<RuleView>,
    pub confirmed: bool,
    /// Names this very content, for [`crate::Intent::ConfirmRules`].
    pub digest: String,
}

impl RuleView {
    pub(crate) fn new(rule: &Rule, layout: &Layout) -> Self {
        Self {
            id: rule.id.clone(),
            verdict: rule.verdict,
            scope: texts::exact(&rule.describe(layout)),
            source: rule.source(layout),
            layer: rule.origin.layer(),
            origin: texts::exact(&rule.origin.describe(layout)),
            reach: match rule.origin {
                Origin::Saved(Some(_)) => Some(SavedFor::Workspace),
                Origin::Saved(None) => Some(SavedFor::Everywhere),
                Origin::Chat | Origin::File { .. } => None,
            },
        }
    }
}

/// All that is in force.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct RulesView {
    /// What the organisation requires besides its rules, each as a sentence.
    pub requirements: Vec<String>,
    /// The files that say anything, the organisation's first.
    pub files: Vec<PolicyView>,
    pub saved: Vec<RuleView>,
    pub session: Vec<RuleView>,
}
