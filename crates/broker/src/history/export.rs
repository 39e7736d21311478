//! The history as a file.

use hermes_gate_action::redact::Redacted;
use serde_json::{Value, json};

use super::{Found, History};
use crate::audit::timestamp;
use crate::{ExportFormat, Filter, Millis, Reply};

const COLUMNS: [&str; 11] =
    ["time", "chat", "item", "tool", "subject", "class", "verdict", "reason", "rule", "allowed", "by"];

/// How many calls one piece of an export has. It ends between two milliseconds, so there may be more.
const PIECE: usize = 500;

impl History {
    /// A piece of the calls that pass `filter`, oldest first. They are redacted again, by today's patterns.
    pub(crate) fn export(&self, filter: &Filter, format: ExportFormat, from: Option<Millis>) -> Reply {
        let (mut text, line): (_, fn(_) -> _) = match format {
            ExportFormat::Jsonl => (String::new(), json_line),
            ExportFormat::Csv if from.is_some() => (String::new(), csv_line),
            ExportFormat::Csv => (csv_line(COLUMNS.map(Value::from)), csv_line),
        };
        let mut last = 0;
        for (count, found @ (&(at, _), _)) in self.find(filter, from.unwrap_or(0)).enumerate() {
            if count >= PIECE && at > last {
                return Reply::Export { text, next: Some(at) };
            }
            text += &line(fields(found));
            last = at;
        }
        Reply::Export { text, next: None }
    }
}

fn fields(((at, (chat, item)), entry): Found<'_>) -> [Value; COLUMNS.len()] {
    [
        json!(timestamp(*at)),
        json!(**chat),
        json!(item),
        json!(*entry.tool),
        json!(Redacted::new(&entry.subject)),
        json!(entry.class),
        json!(entry.verdict),
        json!(Redacted::new(&entry.reason)),
        json!(*entry.rule),
        json!(entry.allowed),
        json!(entry.by),
    ]
}

fn json_line(fields: [Value; COLUMNS.len()]) -> String {
    format!("{}\n", COLUMNS.into_iter().zip(fields).collect::<Value>())
}

fn csv_line(fields: [Value; COLUMNS.len()]) -> String {
    fields.map(csv_cell).join(",") + "\r\n"
}

fn csv_cell(field: Value) -> String {
    match field {
        Value::Null => String::new(),
        Value::String(text) => {
            // A spreadsheet would run such a cell as a formula, quoted or not.
            let formula = text.starts_with(['\t', '\r', '\n'])
                || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
            format!("\"{}{}\"", if formula { "'" } else { "" }, text.replace('"', "\"\""))
        }
        other => other.to_string(),
    }
}
