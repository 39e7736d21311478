//! What an audit record says.

use hermes_gate_action::redact::{MARK, Redacted, RedactedCall, Secrets};
use hermes_gate_action::{Action, Actor, Class};
use hermes_gate_policy::{AuditConfig, Decision, Layer};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::describe::Redaction;
use crate::{Answerer, Choice, texts};
use hermes_gate_policy::digest;

/// In bytes.
const MOST_REASON: usize = 600;

/// Where AgentsFence's log has a field of the same meaning, the name is the same.
#[derive(Default, Serialize)]
pub(crate) struct Event<'a> {
    pub(crate) event: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) session_id: Option<&'a str>,
    /// Ties an answer to its question.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) call: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tool: Option<Redacted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) risk: Option<Class>,
    /// Programs and their subcommands, without arguments.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) programs: Vec<Redacted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) arguments: Option<Arguments>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) rule_id: Option<Redacted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) layer: Option<Layer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<Redacted>,
    /// Whether a guard or the organisation holds the call.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) fixed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) by: Option<Answerer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) choice: Option<Choice>,
    /// A change of policy, rules or mode, in words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) details: Vec<Redacted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) through: Option<String>,
}

impl Event<'_> {
    /// The verdict on a call. Without an `outcome`, somebody is being asked.
    pub(crate) fn of_call(
        Redaction { call, secrets }: &Redaction,
        action: &Action,
        decision: &Decision,
        outcome: Option<(bool, Answerer, Option<Choice>)>,
        config: &AuditConfig,
    ) -> Self {
        // What is typed into a program is read as a command too, but may be a password.
        let parts = action.parts.iter().take(if call.types() { 0 } else { 20 });
        let programs = parts.filter_map(|part| match &part.actor {
            Actor::Program(name) => Some(texts::stored(name, secrets)),
            _ => None,
        });
        Self {
            event: "decision",
            tool: Some(secrets.scrub(&call.tool)),
            risk: Some(decision.class),
            programs: programs.collect(),
            arguments: Some(Arguments::new(call, secrets, config)),
            decision: Some(match outcome {
                Some((true, ..)) => "ALLOW",
                Some((false, ..)) => "BLOCK",
                None => "ASK_USER",
            }),
            rule_id: Some(secrets.scrub(&decision.rule)),
            layer: Some(decision.layer),
            reason: Some(if call.types() {
                Redacted::fixed(texts::WITHHELD)
            } else {
                secrets.scrub(&decision.reason).cut(MOST_REASON).visible()
            }),
            fixed: decision.fixed,
            by: outcome.map(|(_, by, _)| by),
            choice: outcome.and_then(|(.., choice)| choice),
            ..Self::default()
        }
    }
}

/// A call's arguments, with the text of each kept key cut, and any other text reduced to its length and hash.
#[derive(Serialize)]
pub(crate) struct Arguments(Value);

impl Arguments {
    pub(crate) fn new(call: &RedactedCall, secrets: &Secrets, config: &AuditConfig) -> Self {
        Self(Reducer { secrets, config }.members(&call.args))
    }
}

struct Reducer<'a> {
    secrets: &'a Secrets,
    config: &'a AuditConfig,
}

impl Reducer<'_> {
    fn members(&self, members: &Map<String, Value>) -> Value {
        let members = members.iter().map(|(name, value)| {
            let kept = self.config.keep_keys.iter().any(|key| key.eq_ignore_ascii_case(name));
            (self.secrets.scrub(name).cut(100).into(), self.value(value, kept))
        });
        Value::Object(members.collect())
    }

    fn value(&self, value: &Value, kept: bool) -> Value {
        match value {
            Value::String(text) if text == MARK => json!({ "redacted": true }),
            Value::String(text) if kept => {
                let text = self.secrets.scrub(text);
                let end = text.char_indices().nth(self.config.max_value_chars).map_or(text.len(), |(index, _)| index);
                json!(text.cut(end))
            }
            // The hash is of the redacted text, so that a short password can't be found by trying.
            Value::String(text) => json!({ "redacted": true, "len": text.chars().count(), "sha256": digest(text, 12) }),
            Value::Array(list) => list.iter().map(|value| self.value(value, kept)).collect(),
            Value::Object(members) => self.members(members),
            _ => value.clone(),
        }
    }
}
