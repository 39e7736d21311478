//! Reads what a tool returned.

use std::borrow::Cow;

use serde_json::Value;

use crate::Progress;

/// How Hermes ends a command that the user has interrupted.
const INTERRUPTED: (i32, &str) = (130, "interrupted");

pub(crate) struct Report<'a> {
    /// For a person.
    pub(crate) text: Cow<'a, str>,
    pub(crate) exit_code: Option<i32>,
    pub(crate) progress: Progress,
}

impl<'a> Report<'a> {
    /// Hermes wraps most results in a JSON object. It counts a command that ran as a success, whatever its status.
    pub(crate) fn read(result: &'a str, failed: bool) -> Self {
        let progress = |failed| if failed { Progress::Failed } else { Progress::Done };
        let Ok(wrapped @ Value::Object(_)) = serde_json::from_str(result) else {
            return Self { text: result.into(), exit_code: None, progress: progress(failed) };
        };
        let texts: Vec<_> =
            ["output", "content", "result", "error"].iter().filter_map(|key| wrapped.get(key)?.as_str()).collect();
        let text = match texts.as_slice() {
            [] => format!("{wrapped:#}"),
            _ => texts.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n"),
        };
        let exit_code = wrapped.get("exit_code").and_then(|code| i32::try_from(code.as_i64()?).ok());
        // Such as grep's status where nothing matches.
        let is_no_error = wrapped.get("exit_code_meaning").is_some();
        let failed = failed
            || wrapped.get("success") == Some(&Value::Bool(false))
            || (exit_code.is_some_and(|code| code != 0) && !is_no_error);
        let stopped = exit_code == Some(INTERRUPTED.0) && text.contains(INTERRUPTED.1);
        Self { text: text.into(), exit_code, progress: if stopped { Progress::Stopped } else { progress(failed) } }
    }

    /// For a call that gave no result.
    pub(crate) fn without_result(progress: Progress) -> Self {
        Self { text: "".into(), exit_code: None, progress }
    }
}
