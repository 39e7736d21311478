//! `hermes-gate mode`: the mode of a profile's terminal chats, which Hermes's own `config.yaml` holds.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, anyhow};
use hermes_gate_broker::commands::{ModeArgs, Printout};
use hermes_gate_policy::Mode;
use serde_json::{Value, json};

use super::install::lists::{children, parse};
use super::install::record::{read_if_present, replace};
use super::rules::print;
use crate::profile::{HermesProfile, ProfileArg};

const KEYS: [&str; 5] = ["plugins", "entries", "hermes-gate", "settings", "mode"];

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    mode: ModeArgs,
    #[command(flatten)]
    profile: ProfileArg,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let printout = show_or_set(&args.mode, &args.profile.profile()?);
    Ok(print(&printout.unwrap_or_else(|error| Printout::refused(format!("{error:#}"))), args.mode.format))
}

fn show_or_set(args: &ModeArgs, profile: &HermesProfile) -> anyhow::Result<Printout> {
    let organisation = profile.config().organisation;
    if let Some(mode) = args.wanted(&organisation.forbidden_modes).map_err(|cause| anyhow!(cause))? {
        let file = profile.hermes_home.join("config.yaml");
        let path = Path::new(file.as_str());
        let text = with_mode(&read_if_present(path)?.unwrap_or_default(), mode);
        replace(path, &text.with_context(|| format!("nothing was changed: {file}"))?)?;
    }
    let chosen = chosen(profile)?;
    let mode = organisation.permitted(chosen);
    let instead =
        if mode == chosen { String::new() } else { format!(" (your organisation forbids {})", chosen.name()) };
    Ok(Printout::new(format!("{}{instead}", mode.name()), json!({ "mode": mode, "chosen": chosen })))
}

/// The mode that the profile names. A name that is no mode's is an error.
pub(crate) fn chosen(profile: &HermesProfile) -> anyhow::Result<Mode> {
    let file = profile.hermes_home.join("config.yaml");
    let document =
        parse(&read_if_present(Path::new(file.as_str()))?.unwrap_or_default()).with_context(|| file.to_string())?;
    let Some(value) = KEYS.iter().try_fold(&document, |map, key| map.get(key)).filter(|it| !it.is_null()) else {
        return Ok(Mode::Task);
    };
    value.as_str().map(str::trim).and_then(Mode::from_name).with_context(|| {
        let (key, modes) = (KEYS.join("."), Mode::ALL.map(Mode::name).join(", "));
        format!("{key} in {file} is {value}, which is not a mode, so manual applies. The modes are {modes}")
    })
}

/// The edit is picked from a few textual candidates by parsing the result, so it can change nothing else.
fn with_mode(text: &str, mode: Mode) -> anyhow::Result<String> {
    let mut wanted = parse(text)?;
    let slot = KEYS.iter().try_fold(&mut wanted, |map, key| {
        if map.is_null() {
            *map = json!({});
        }
        Some(map.as_object_mut()?.entry(*key).or_insert(Value::Null))
    });
    *slot.context("`plugins.entries` holds no map")? = mode.name().into();

    let mut edits = Vec::new();
    for (at, key) in text.match_indices("mode:") {
        let (_, after) = text.split_at(at + key.len());
        let value = after.split(['\r', '\n', '#', ',', '}']).next().unwrap_or_default().trim_end();
        edits.push((at + key.len()..at + key.len() + value.len(), format!(" {}", mode.name())));
    }
    for (depth, parent) in KEYS.iter().enumerate().rev() {
        let (_, below) = KEYS.split_at(depth + 1);
        let flow = below.iter().rev().fold(mode.name().to_owned(), |inner, key| format!("{{{key}: {inner}}}"));
        let (flow, block) = (flow.get(1..flow.len() - 1).unwrap_or_default(), block(below, mode));
        let found = children(text, parent, flow, &block.iter().map(String::as_str).collect::<Vec<_>>());
        edits.extend(found.into_iter().map(|(at, inserted)| (at..at, inserted)));
    }
    edits.push((text.len()..text.len(), block(&KEYS, mode).join("\n") + "\n"));

    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut edited = edits.into_iter().map(|(range, new)| {
        let opens_line = range.start == text.len() && !text.is_empty() && !text.ends_with('\n') && new.ends_with('\n');
        let mut edited = text.to_owned();
        edited.replace_range(range, &format!("{}{new}", if opens_line { "\n" } else { "" }).replace('\n', newline));
        edited
    });
    let found = edited.find(|edited| parse(edited).is_ok_and(|document| document == wanted));
    found.with_context(|| format!("it has a form that can't be edited safely. Set {} by hand", KEYS.join(".")))
}

/// `keys` nested in each other, a line each, with the mode as the last one's value.
fn block(keys: &[&str], mode: Mode) -> Vec<String> {
    let value = |key| if key == "mode" { format!(" {}", mode.name()) } else { String::new() };
    keys.iter().enumerate().map(|(depth, &key)| format!("{}{key}:{}", "  ".repeat(depth), value(key))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mode_is_set_in_every_style_and_nothing_else_changes() {
        for before in [
            "",
            "model: x",
            "approvals:\r\n  mode: smart # mine\r\nplugins:\r\n  enabled: [hermes-gate]\r\n",
            "plugins: {entries: {other: {settings: {mode: a}}}}\n",
            "plugins:\n    entries:\n        hermes-gate:\n            settings:\n                mode: 'yolo'  # mine\n",
            "plugins:\n  entries:\n    hermes-gate: {}\n",
            "plugins:\n  entries:\n    hermes-gate:\n      settings:\n        mode:",
        ] {
            let after = with_mode(before, Mode::Manual).unwrap();
            assert_eq!(parse(&after).unwrap()["plugins"]["entries"]["hermes-gate"]["settings"]["mode"], "manual");
            assert_eq!(after.contains("# mine"), before.contains("# mine"));
        }
        assert!(with_mode("plugins: [a]\n", Mode::Manual).is_err());
    }
}
