//! The history as a file.

use hermes_gate_action::redact::redact;
use serde_json::{Value, json};

use super::{Found, History};
use crate::audit::timestamp;
use crate::{ExportFormat, Filter};

const COLUMNS: [&str; 11] =
    ["time", "chat", "item", "tool", "subject", "class", "verdict", "reason", "rule", "allowed", "by"];

impl History {
    /// The calls that pass `filter`, oldest first, with their secrets redacted.
    pub(crate) fn export(&self, filter: &Filter, format: ExportFormat) -> String {
        let records = self.find(filter).into_iter().map(fields);
        match format {
            ExportFormat::Jsonl => records.map(json_line).collect(),
            ExportFormat::Csv => std::iter::once(COLUMNS.map(Value::from)).chain(records).map(csv_line).collect(),
        }
    }
}

fn fields(((at, (chat, item)), entry): Found<'_>) -> [Value; COLUMNS.len()] {
    [
        json!(timestamp(*at)),
        json!(**chat),
        json!(item),
        json!(*entry.tool),
        json!(redact(&entry.subject)),
        json!(entry.class),
        json!(entry.verdict),
        json!(redact(&entry.reason)),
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
