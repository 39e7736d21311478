//! Turns a record of version 1 into one of version 2, as it is read. The files themselves are never rewritten.
//!
//! A record is an object whose one member names its kind, or that name alone. `tests/formats/1` has a sample of each.

use hermes_gate_policy::task;
use serde_json::{Value, json};

/// For a chat's journal.
pub(crate) fn chat(record: Value) -> Value {
    match record.get("task").and_then(task::from_version_1) {
        Some(changes) => json!({ "taskChanged": changes }),
        // A policy that can't be read stays as it is, and so counts as damage.
        None => rule(record),
    }
}

/// For a ledger.
pub(crate) fn ledger(record: Value) -> Value {
    rule(record)
}

/// A rule had one scope, and a program with any subcommand had a kind of its own.
fn rule(mut record: Value) -> Value {
    if let Some(rule) = record.get_mut("rule").and_then(Value::as_object_mut)
        && let Some(mut scope) = rule.remove("scope")
    {
        if let Some(subject) = scope.get_mut("subject")
            && let Some(name) = subject.get("family")
        {
            *subject = json!({ "command": { "text": name, "name": name } });
        }
        rule.insert("scopes".into(), json!([scope]));
    }
    record
}
