//! `why`.

use hermes_gate_policy::Layer;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::audit::{self, Selection};
use crate::commands::Printout;
use crate::{Answerer, Gate};

/// A block or a question, by the names that its audit record has.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Held {
    timestamp: String,
    session_id: Option<String>,
    tool: String,
    programs: Vec<String>,
    decision: String,
    by: Option<Answerer>,
    rule_id: String,
    layer: Option<Layer>,
    reason: String,
    fixed: bool,
    remedy: String,
}

impl Gate {
    pub(super) fn why(&self, chat: Option<&str>) -> Result<Printout, String> {
        let config = &self.site.config;
        let selection = Selection { session: chat, decisions: &["BLOCK", "ASK_USER"], ..Selection::latest(1) };
        let record = match chat.and_then(|chat| self.refusals.latest_record(chat)) {
            Some(record) if !config.audit.enabled => Some(record.to_owned()),
            _ => audit::recent(&*self.site.store, config.state_home.as_str(), selection)
                .map_err(|it| it.to_string())?
                .pop(),
        };
        let Some(mut held) = record.and_then(|record| serde_json::from_str::<Held>(&record).ok()) else {
            let unlogged = if config.audit.enabled { "" } else { " The audit log is off." };
            return Ok(Printout::new(format!("No block or question is on record.{unlogged}"), Value::Null));
        };
        held.remedy = held.remedy();
        let ending = match (held.decision.as_str(), held.by) {
            ("ASK_USER", _) => "Asked about",
            (_, Some(Answerer::User | Answerer::Phone)) => "Refused by you",
            (_, Some(Answerer::Timeout)) => "Not answered in time",
            _ => "Blocked",
        };
        let what = if held.programs.is_empty() { held.tool.clone() } else { held.programs.join(", ") };
        let layer = held.layer.map(|layer| format!(", layer {layer}")).unwrap_or_default();
        let Held { timestamp, reason, rule_id, remedy, .. } = &held;
        let text = format!(
            "{ending}: {what} ({timestamp})\n  Why:       {reason}\n  Rule:      {rule_id}{layer}\n  To allow:  {remedy}"
        );
        Ok(Printout::new(text, held))
    }
}

impl Held {
    fn remedy(&self) -> String {
        let lasting = match (self.rule_id.as_str(), self.layer) {
            (_, Some(Layer::Organisation)) => "Only your organisation can change that.",
            ("config-error", _) => "Put that file right. The gate reads it again by itself.",
            ("mode-deny-all" | "no-policy", _) => "Choose another mode with `mode`.",
            ("too-large" | "too-many-questions", _) => "Have the agent do less at once.",
            ("sandbox-required", _) => "`hermes-gate doctor` says why there is no sandbox.",
            ("protected-path", _) => "Take the path off `protected_paths`; `rules` shows where it stands.",
            ("secret", _) => "Name the file in your request, or save `rules add allow read PATH`.",
            ("self-protection" | "exfil-url", _) => "Answer its question in a mode that asks, or do it yourself.",
            ("prohibition" | "caution", _) => "Tell the agent that it may.",
            ("denial" | "saved-deny" | "saved-ask", _) => {
                "Find the rule with `rules`, and take it away with `rules remove`."
            }
            ("config-block", _) => "Ask the agent for it, or change `evaluation.unauthorized` in config.yaml.",
            (rule, _) if rule.ends_with("-deny") || rule.ends_with("-ask") => "Change the rule in its file.",
            ("unattended", Some(layer)) if self.fixed || layer != Layer::User => {
                "It needs a person's answer, which no allow rule replaces. Run it in a chat."
            }
            ("unattended", _) => {
                "Give the job an allow rule: in the file that AGENTSFENCE_RULES names, or with `rules add`."
            }
            _ => "Ask the agent for it in so many words, or save a rule with `rules add allow`.",
        };
        match (self.decision == "BLOCK" && !self.fixed, self.rule_id.as_str()) {
            (true, "prohibition") => "In that chat, `/fence allow` lifts the prohibition.".into(),
            (true, rule) if rule != "unattended" => {
                format!("In that chat, `/fence allow` lets it through once. {lasting}")
            }
            _ => lasting.into(),
        }
    }
}
