//! Effects in plain words.

use hermes_gate_action::paths::{AbsPath, Extent, Files, Layout};
use hermes_gate_action::words::shortened;
use hermes_gate_action::{Access, Act, Effect, Part, Target, capability};

use crate::guards::host_of;

/// The most effects or targets that one sentence names.
const MAX_NAMED: usize = 4;

/// What `part` does, in plain words: "Deletes src and all that is in it".
pub fn explain(part: &Part, layout: &Layout) -> String {
    let sends = part
        .effects
        .iter()
        .any(|effect| matches!(effect, Effect::Act(act) if act.capability == capability::NETWORK_SEND));
    let is_filler = |effect: &Effect| match effect {
        Effect::File(_, files) => files.path.is_stream(),
        Effect::Act(act) => act.capability == capability::TEXT_PROCESS && part.effects.len() > 1,
        Effect::Fetch(_) => sends,
        Effect::Unknown(_) => false,
    };
    let mut effects: Vec<_> = part.effects.iter().filter(|effect| !is_filler(effect)).collect();
    // What matters most comes first, so that it is never among the "more".
    effects.sort_by_key(|effect| match effect {
        Effect::Act(act) => (0, std::cmp::Reverse((Some(act.risk), None))),
        Effect::Unknown(_) => (1, std::cmp::Reverse((None, None))),
        Effect::File(access, _) => (2, std::cmp::Reverse((None, Some(*access)))),
        Effect::Fetch(_) => (3, std::cmp::Reverse((None, None))),
    });
    effects.dedup();
    if effects.is_empty() {
        return "Changes nothing outside the shell".into();
    }
    let alike = |left: &&Effect, right: &&Effect| {
        plain_file(left).is_some_and(|(access, _)| plain_file(right).is_some_and(|(other, _)| access == other))
    };
    let phrases = effects.chunk_by(alike).map(|group| {
        match group.iter().filter_map(|effect| plain_file(effect)).collect::<Vec<_>>().as_slice() {
            files @ [(access, _), _, ..] => {
                format!("{} {}", verb(*access), list(files.iter().map(|(_, path)| layout.display(path))))
            }
            _ => group.first().map(|effect| phrase(effect, layout)).unwrap_or_default(),
        }
    });
    capitalized(list(phrases.collect::<Vec<_>>().iter()))
}

/// `effect` as a clause that starts with a verb in lower case.
pub(crate) fn phrase(effect: &Effect, layout: &Layout) -> String {
    match effect {
        Effect::File(access, files) => file_phrase(*access, files, layout),
        Effect::Fetch(url) => format!("fetches from {}", host_of(url).unwrap_or_else(|| shortened(url, 80).into())),
        Effect::Act(act) => act_phrase(act),
        Effect::Unknown(why) => format!("does something that can't be worked out ({why})"),
    }
}

pub(crate) fn capitalized(mut text: String) -> String {
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}

/// "a", "a and b", "a, b, c, d and 3 more".
pub(crate) fn list(items: impl ExactSizeIterator<Item = impl AsRef<str>>) -> String {
    let count = items.len();
    let mut text = String::new();
    for (index, item) in items.take(MAX_NAMED).enumerate() {
        if index > 0 {
            text.push_str(if index + 1 == count { " and " } else { ", " });
        }
        text.push_str(item.as_ref());
    }
    if count > MAX_NAMED { format!("{text} and {} more", count - MAX_NAMED) } else { text }
}

/// The access and path of an effect on one file that no link leads to.
fn plain_file(effect: &Effect) -> Option<(Access, &AbsPath)> {
    match effect {
        Effect::File(access, Files { path, extent: Extent::One, via: None }) => Some((*access, path)),
        _ => None,
    }
}

fn verb(access: Access) -> &'static str {
    match access {
        Access::List => "lists",
        Access::Read => "reads",
        Access::Write => "writes",
        Access::Delete => "deletes",
    }
}

fn file_phrase(access: Access, files: &Files, layout: &Layout) -> String {
    let is_root = layout.roots.as_slice() == std::slice::from_ref(&files.path);
    let place = if is_root { "the workspace".into() } else { layout.display(&files.path) };
    let verb = verb(access);
    let text = match &files.extent {
        _ if access == Access::List => format!("{verb} {place}"),
        Extent::One if access == Access::Write && is_root => format!("writes in {place}"),
        Extent::One => format!("{verb} {place}"),
        Extent::Tree if access == Access::Write => format!("writes in {place}"),
        Extent::Tree => format!("{verb} {place} and all that is in it"),
        extent if *extent == Extent::unhidden() && access == Access::Read => format!("searches {place}"),
        Extent::Matching { glob, .. } if matches!(glob.as_str(), "*" | "**" | "**/*") => {
            format!("{verb} the files in {place}")
        }
        Extent::Matching { .. } => format!("{verb} the files that match {}", layout.display_files(files)),
    };
    match &files.via {
        Some(link) => format!("{text} (where {} leads)", layout.display(link)),
        None => text,
    }
}

fn act_phrase(act: &Act) -> String {
    let name = |target: &Target| match target {
        Target::Recipient(name) => Some(format!("to {name}")),
        Target::Branch(name) => Some(format!("branch {name}")),
        Target::Amount(amount) => Some(format!("amount {amount}")),
        // "Runs tests (test)" says no more than "Runs tests".
        Target::Name(name) if act.summary.split(' ').any(|word| word.trim_end_matches('s') == name) => None,
        Target::Host(name) | Target::Remote(name) | Target::Package(name) | Target::Name(name) => Some(name.clone()),
        Target::Unreadable => Some("a target that the call doesn't show".into()),
    };
    let names: Vec<_> = act.targets.iter().filter_map(name).collect();
    match names.len() {
        0 => act.summary.to_string(),
        1..=MAX_NAMED => format!("{} ({})", act.summary, names.join(", ")),
        _ => format!("{} ({})", act.summary, list(names.iter())),
    }
}
