//! What people type in the place of a rule.

use crate::guards::host_of;

/// `text` without what a word processor, a prompt or Markdown has added.
pub(super) fn tidied(text: &str) -> String {
    let text = text.replace(['\u{a0}', '\t'], " ").replace(['“', '”'], "\"").replace(['‘', '’'], "'");
    let text = text.replace(['\u{200b}', '\u{feff}'], "").replace(" –", " --").replace(" —", " --");
    let text = text.trim();
    let text = text.strip_prefix('`').and_then(|text| text.strip_suffix('`')).unwrap_or(text);
    let text = ['"', '\''].iter().find_map(|&quote| unquoted(text, quote)).unwrap_or(text);
    text.trim_start_matches("$ ").trim().into()
}

fn unquoted(text: &str, quote: char) -> Option<&str> {
    text.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote))
}

/// The rule that is meant by a text in another product's form, or by a bare path, address or tool.
pub(super) fn nearest_form(text: &str) -> Option<String> {
    if let Some((tool, inner)) = text.strip_suffix(')').and_then(|text| text.split_once('(')) {
        let word = match tool.to_lowercase().as_str() {
            "bash" | "shell" | "terminal" => return Some(inner.replace(":*", " *")),
            "read" => "read",
            "edit" | "write" => "edit",
            "webfetch" => "fetch",
            _ => return None,
        };
        return Some(format!("{word} {}", inner.trim_start_matches("domain:")));
    }
    let is_assignment = |word: &str| {
        word.split_once('=').is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
    };
    match text.trim_start_matches("env ").split_once(' ') {
        // A rule doesn't see variables, so it would cover more than it says.
        Some((first, command)) if is_assignment(first) => Some(command.into()),
        Some(("write" | "modify" | "change", path)) => Some(format!("edit {path}")),
        Some(("allow" | "ask" | "deny" | "block", rule)) => Some(rule.into()),
        Some(_) => None,
        None if text.contains("://") => Some(format!("fetch {}", host_of(text)?)),
        None if text.starts_with("mcp_") => Some(format!("tool {text}")),
        None => {
            let name = text.rsplit('/').next()?;
            let is_path = name.is_empty() || name.starts_with(['.', '*']) && text != "*";
            (is_path && !text.is_empty()).then(|| format!("read {text}` or `edit {text}"))
        }
    }
}
