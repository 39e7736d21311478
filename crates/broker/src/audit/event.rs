//! What an audit record says.

use hermes_gate_action::Class;
use hermes_gate_action::redact::{cut, redact};
use hermes_gate_policy::AuditConfig;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::describe::is_secret_argument;
use crate::{Answerer, Choice};
use hermes_gate_policy::digest;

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
    pub(crate) tool: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) risk: Option<Class>,
    /// Programs and their subcommands, without arguments.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) programs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) arguments: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) rule_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) by: Option<Answerer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) choice: Option<Choice>,
    /// A change of policy, rules or mode, in words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) details: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) through: Option<String>,
}

/// `args` with the text of each kept key redacted and cut, and any other text reduced to its length and hash.
pub(crate) fn arguments(args: &Map<String, Value>, config: &AuditConfig) -> Value {
    let members = args.iter().map(|(name, value)| {
        let kept = config.keep_keys.iter().any(|key| key.eq_ignore_ascii_case(name));
        let value =
            if is_secret_argument(name, value) { json!({ "redacted": true }) } else { reduce(value, kept, config) };
        (cut(&redact(name), 100).into_owned(), value)
    });
    Value::Object(members.collect())
}

fn reduce(value: &Value, kept: bool, config: &AuditConfig) -> Value {
    match value {
        Value::String(text) if kept => {
            let text = redact(text);
            let end = text.char_indices().nth(config.max_value_chars).map_or(text.len(), |(index, _)| index);
            cut(&text, end).into()
        }
        // The hash is of the redacted text, so that a short password can't be found by trying.
        Value::String(text) => {
            json!({ "redacted": true, "len": text.chars().count(), "sha256": digest(&*redact(text), 12) })
        }
        Value::Array(list) => list.iter().map(|value| reduce(value, kept, config)).collect(),
        Value::Object(members) => arguments(members, config),
        _ => value.clone(),
    }
}
