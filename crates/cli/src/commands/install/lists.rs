//! Edits the lists under `plugins` in Hermes's config.yaml, and leaves every other byte as it is.
//!
//! Each edit is picked from a few textual candidates by parsing the result, so none can change anything else.

use anyhow::Context;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A name that was put on a list, and the text that was inserted for it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Addition {
    pub(crate) list: String,
    pub(crate) name: String,
    inserted: String,
}

pub(crate) fn contains(text: &str, list: &str, name: &str) -> anyhow::Result<bool> {
    Ok(split(text, list, name)?.1)
}

/// Puts `name` on `plugins.<list>`.
pub(crate) fn add(text: &mut String, list: &str, name: &str) -> anyhow::Result<Addition> {
    let wanted = (split(text, list, name)?.0, true);
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let whole = format!("plugins:\n  {list}:\n    - {name}\n");
    let mut candidates = children(text, list, name, &[&format!("- {name}")]);
    candidates.extend(children(
        text,
        "plugins",
        &format!("{list}: [{name}]"),
        &[&format!("{list}:"), &format!("  - {name}")],
    ));
    candidates.push((text.len(), whole));
    for (at, inserted) in candidates {
        let open_line = at == text.len() && !text.is_empty() && !text.ends_with('\n');
        let inserted = format!("{}{inserted}", if open_line { "\n" } else { "" }).replace('\n', newline);
        let mut edited = text.clone();
        edited.insert_str(at, &inserted);
        if split(&edited, list, name).is_ok_and(|found| found == wanted) {
            *text = edited;
            return Ok(Addition { list: list.into(), name: name.into(), inserted });
        }
    }
    anyhow::bail!("`plugins.{list}` has a form that can't be edited safely. Put `{name}` on that list by hand")
}

/// Undoes [`add`], also where the file has been rewritten since. Returns whether the name was still there.
pub(crate) fn remove(text: &mut String, addition: &Addition) -> anyhow::Result<bool> {
    let Addition { list, name, inserted } = addition;
    let (rest, listed) = split(text, list, name)?;
    if !listed {
        return Ok(false);
    }
    let wanted = (rest, false);
    let mut pieces = vec![inserted.clone()];
    pieces.extend(
        text.split_inclusive('\n')
            .filter(|line| line.trim_start().starts_with('-') && line.contains(name))
            .map(String::from),
    );
    for item in [name.clone(), format!("\"{name}\""), format!("'{name}'")] {
        pieces.extend([format!("{item}, "), format!(", {item}"), format!("{item},"), item]);
    }
    let edited = pieces
        .iter()
        .flat_map(|piece| text.match_indices(piece))
        .map(|(at, piece)| {
            let mut edited = text.clone();
            edited.replace_range(at..at + piece.len(), "");
            edited
        })
        .find(|edited| split(edited, list, name).is_ok_and(|found| found == wanted));
    *text = edited.with_context(|| format!("`plugins.{list}` can't be edited safely. Take `{name}` off it by hand"))?;
    Ok(true)
}

/// Like Hermes, it takes the last of two equal keys.
pub(crate) fn parse(text: &str) -> anyhow::Result<Value> {
    let options = serde_saphyr::options! { duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins };
    Ok(serde_saphyr::from_str_with_options(text, options)?)
}

/// The document without `name` on the list, and whether it was there. An absent list is the same as an empty one.
fn split(text: &str, list: &str, name: &str) -> anyhow::Result<(Value, bool)> {
    let mut document = parse(text)?;
    let mut names = &mut document;
    for key in ["plugins", list] {
        if names.is_null() {
            *names = json!({});
        }
        let map = names.as_object_mut().with_context(|| format!("a map was expected around `{key}`"))?;
        names = map.entry(key).or_insert(Value::Null);
    }
    if names.is_null() {
        *names = json!([]);
    }
    let names = names.as_array_mut().with_context(|| format!("`plugins.{list}` is not a list"))?;
    let listed = names.iter().any(|other| other == name);
    names.retain(|other| other != name);
    Ok((document, listed))
}

/// Where and how a first child might go under each `key`: as `flow` inside brackets, or else as the lines of `block`.
pub(crate) fn children(text: &str, key: &str, flow: &str, block: &[&str]) -> Vec<(usize, String)> {
    let mut candidates = Vec::new();
    for (at, key) in text.match_indices(&format!("{key}:")) {
        let (before, after) = text.split_at(at + key.len());
        if let Some(inside) = after.trim_start().strip_prefix(['[', '{']) {
            let comma = if inside.trim_start().starts_with([']', '}']) { "" } else { ", " };
            candidates.push((text.len() - inside.len(), format!("{flow}{comma}")));
            continue;
        }
        let below = after.split_once('\n').map_or("", |(_, below)| below);
        let sibling = below.lines().find(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
        let indent = |line: Option<&str>| line.map_or(0, |line| line.len() - line.trim_start().len());
        for width in [indent(sibling), indent(before.lines().last()) + 2] {
            let lines = block.iter().map(|line| " ".repeat(width) + line + "\n").collect();
            candidates.push((text.len() - below.len(), lines));
        }
    }
    candidates
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_addition_is_undone_byte_for_byte_in_every_style() {
        for before in [
            "",
            "# only a comment",
            "model: x",
            "\u{feff}model: x\r\nplugins:\r\n  enabled:\r\n  - a\r\n",
            "plugins:\nmodel: x\n",
            "plugins: {}\n",
            "plugins: {disabled: [a]}\n",
            "plugins:\n    entries: {}  # mine\n",
            "plugins:\n  enabled:",
            "plugins:\n  enabled: []\n",
            "plugins:\n  enabled:\n  disabled: [a]\n",
            "# plugins:\n#   enabled: []\nweb:\n  enabled: [x]\nplugins:\n  enabled: [a, b] # mine\n",
            "plugins:\n  enabled: # mine\n\n    # first\n      - a\n",
            "plugins: {enabled: [a]}\nplugins: {enabled: [b]}\n",
        ] {
            let mut text = before.to_owned();
            let addition = add(&mut text, "enabled", "gate").unwrap();
            assert!(contains(&text, "enabled", "gate").unwrap(), "{text}");
            assert!(remove(&mut text, &addition).unwrap());
            assert_eq!(text, before);
        }
    }

    #[test]
    fn a_name_is_removed_from_a_file_that_was_rewritten_since() {
        let addition = add(&mut String::new(), "enabled", "gate").unwrap();
        for (before, after) in [
            ("plugins:\n  enabled:\n  - gate-two\n  - gate\n", "plugins:\n  enabled:\n  - gate-two\n"),
            ("plugins: {enabled: [a, 'gate']} # gate\n", "plugins: {enabled: [a]} # gate\n"),
            ("plugins:\n  enabled:\n    - gate\n    - b\n", "plugins:\n  enabled:\n    - b\n"),
        ] {
            let mut text = before.to_owned();
            assert!(remove(&mut text, &addition).unwrap());
            assert_eq!(text, after);
        }
    }

    #[test]
    fn a_form_that_cannot_be_edited_is_refused_and_left_alone() {
        for before in ["plugins:\n  enabled: yes\n", "plugins: [", "- a\n", "all: &all [a]\nplugins: {enabled: *all}\n"]
        {
            let mut text = before.to_owned();
            assert!(add(&mut text, "enabled", "gate").is_err(), "{text}");
            assert_eq!(text, before);
        }
    }
}
