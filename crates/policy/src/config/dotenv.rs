//! A profile's `.env`, as Hermes reads it. The crates for this expand `$` from the gate's own environment.

use std::collections::BTreeMap;

use hermes_gate_action::paths::{AbsPath, Disk};

use super::reading::{NOT_UTF8, read_text};

/// The variables of one `.env`.
#[derive(Clone, Default)]
pub(super) struct Dotenv {
    /// Each with its line.
    variables: BTreeMap<String, (String, usize)>,
    /// Why the gate's own variables can't be read from it, with file, line and cause. It never holds a value.
    pub(super) error: Option<String>,
}

impl Dotenv {
    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(|(value, _)| value.as_str())
    }

    pub(super) fn line(&self, name: &str) -> Option<usize> {
        self.variables.get(name).map(|(_, line)| *line)
    }
}

/// The variables in `file`, which need not exist. The error names file, line and cause.
pub fn read_dotenv(file: &AbsPath, disk: &dyn Disk) -> Result<BTreeMap<String, String>, String> {
    let Dotenv { variables, error } = read(file, disk);
    error.map_or_else(|| Ok(variables.into_iter().map(|(name, (value, _))| (name, value)).collect()), Err)
}

/// A broken line that is not the gate's is skipped, as Hermes skips it.
pub(super) fn read(file: &AbsPath, disk: &dyn Disk) -> Dotenv {
    let text = match read_text(file, disk) {
        Ok(text) => text.unwrap_or_default().replace("\r\n", "\n").replace('\r', "\n"),
        Err(error) => return Dotenv { error: Some(error), ..Dotenv::default() },
    };
    let mut dotenv = Dotenv::default();
    let (mut rest, mut number) = (text.as_str(), 1);
    while !rest.is_empty() {
        let line = rest.lines().next().unwrap_or_default();
        let mut length = line.len();
        match assignment(line, rest) {
            Ok(Some((name, value, _)))
                if name.starts_with("AGENTSFENCE_") && value.contains(char::REPLACEMENT_CHARACTER) =>
            {
                dotenv.error.get_or_insert(format!("{file}, line {number}: {NOT_UTF8}"));
            }
            Ok(Some((name, value, used))) => {
                dotenv.variables.insert(name.into(), (value, number));
                length = used;
            }
            Err(cause) if line.contains("AGENTSFENCE_") && dotenv.error.is_none() => {
                dotenv.error = Some(format!("{file}, line {number}: {cause}"));
            }
            Ok(None) | Err(_) => {}
        }
        let (done, next) = rest.split_at_checked(length + 1).unwrap_or((rest, ""));
        (rest, number) = (next, number + done.matches('\n').count());
    }
    dotenv
}

/// The name and value that `line` sets, and how much of `text`, which begins with `line`, they take up.
fn assignment<'a>(line: &'a str, text: &str) -> Result<Option<(&'a str, String, usize)>, &'static str> {
    if line.trim().is_empty() || line.trim_start().starts_with('#') {
        return Ok(None);
    }
    let (head, value) = line.split_once('=').ok_or("expected NAME=value")?;
    let name = head.trim().trim_start_matches("export ").trim();
    if name.is_empty() || name.contains(char::is_whitespace) {
        return Err("expected NAME=value");
    }
    let Some(quote) = value.trim_start().chars().next().filter(|first| matches!(first, '"' | '\'')) else {
        let end = [" #", "\t#"].iter().filter_map(|comment| value.find(comment)).min();
        return Ok(Some((name, value.get(..end.unwrap_or(value.len())).unwrap_or_default().trim().into(), line.len())));
    };
    let start = line.len() - value.trim_start().len() + 1;
    let mut letters = text.get(start..).unwrap_or_default().chars();
    let mut value = String::new();
    loop {
        match letters.next().ok_or("a quote is never closed")? {
            letter if letter == quote => break,
            '\\' => match letters.next() {
                Some('n') if quote == '"' => value.push('\n'),
                Some(letter) if letter == quote || letter == '\\' => value.push(letter),
                letter => value.extend(['\\'].into_iter().chain(letter)),
            },
            letter => value.push(letter),
        }
    }
    let after = letters.as_str().lines().next().unwrap_or_default();
    if !after.trim().is_empty() && !after.trim_start().starts_with('#') {
        return Err("there is text after the closing quote");
    }
    Ok(Some((name, value, text.len() - letters.as_str().len() + after.len())))
}
