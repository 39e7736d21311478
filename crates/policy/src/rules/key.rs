//! The keys under which scopes are indexed. Each begins with a sign for its kind of scope.

use hermes_gate_action::Access;
use hermes_gate_action::paths::fold;
use hermes_gate_action::tools::usual_name;

use super::scope::Subject;

pub(super) const REQUEST: &str = "=";
pub(super) const COMMAND: &str = "$";
const WILDCARDS: [char; 6] = ['*', '?', '[', ']', '{', '}'];

/// The bit for the sign of `key`.
pub(super) fn kind(key: &str) -> u128 {
    key.bytes().next().map_or(0, |sign| 1 << (sign % 128))
}

pub(super) fn access_sign(access: Access) -> &'static str {
    match access {
        Access::List => "l",
        Access::Read => "r",
        Access::Write => "w",
        Access::Delete => "d",
    }
}

pub(super) fn sign(subject: &Subject) -> &'static str {
    match subject {
        Subject::Workspace(_) => ".",
        Subject::Place(access, ..) => access_sign(*access),
        Subject::Pattern(access, ..) => pattern_sign(*access),
        Subject::Program { .. } => "p",
        Subject::Targeted { .. } => ">",
        Subject::Command(_) => COMMAND,
        Subject::Tool(_) => "t",
        Subject::Recipient { .. } => "@",
        Subject::Host(_) => "h",
        Subject::Capability { .. } => "c",
        Subject::ToolCapability(_) => "C",
        Subject::Request { .. } => REQUEST,
    }
}

pub(super) fn of(subject: &Subject) -> String {
    let sign = sign(subject);
    match subject {
        Subject::Workspace(_) => sign.into(),
        Subject::Place(_, path, _) => folder(sign, path.as_str()),
        Subject::Pattern(_, path, glob) => patterns_in(sign, path.as_str()) + tag_of(&fold(glob)),
        Subject::Program { name, .. } => [sign, &name.replace(" ./", " ")].concat(),
        Subject::Targeted { name, to, .. } => format!("{sign}{name}{to}"),
        Subject::Command(command) => command_stem(&command.name),
        Subject::Tool(name) => [sign, &tool(name)].concat(),
        Subject::Host(host) => [sign, host.trim_start_matches("*.")].concat(),
        Subject::Capability { name, package } => [sign, name, " ", package.as_deref().unwrap_or_default()].concat(),
        Subject::Recipient { to: text, .. } | Subject::ToolCapability(text) | Subject::Request { hash: text, .. } => {
            [sign, text].concat()
        }
    }
}

/// Hermes's versions differ in how they spell an MCP tool's name.
pub(super) fn tool(name: &str) -> String {
    usual_name(name).replace('-', "_").replace("__", "_").to_lowercase()
}

pub(super) fn command_stem(name: &str) -> String {
    [COMMAND, name, "\0"].concat()
}

/// It ends in `/`, so that the keys of all that lies under a folder begin with the folder's.
pub(super) fn folder(stem: &str, path: &str) -> String {
    [stem, fold(path).trim_end_matches('/'), "/"].concat()
}

pub(super) fn pattern_sign(access: Access) -> &'static str {
    match access {
        Access::List => "L",
        Access::Read => "R",
        Access::Write => "W",
        Access::Delete => "D",
    }
}

/// The start of the keys of the patterns that begin in `path` itself.
pub(super) fn patterns_in(sign: &str, path: &str) -> String {
    folder(sign, path) + "\0"
}

/// A name or an extension that every match of `glob` has; empty if there is none.
fn tag_of(glob: &str) -> &str {
    let is_literal = |text: &&str| !text.contains(WILDCARDS) && !text.contains('\\');
    let names = || glob.rsplit('/').filter(|_| !glob.contains('{'));
    names().find(is_literal).or_else(|| names().filter_map(extension).find(is_literal)).unwrap_or_default()
}

/// Each tag under which a pattern that matches `path` could be filed.
pub(super) fn tags_of(path: &str) -> impl Iterator<Item = &str> {
    let names = path.split('/').filter(|name| !name.is_empty());
    names.flat_map(|name| [name].into_iter().chain(extension(name))).chain([""])
}

fn extension(name: &str) -> Option<&str> {
    name.get(name.rfind('.')?..)
}

/// A second key for a command's word, by which it is found from its ending.
pub(super) fn backwards(stem: &str, word: &str) -> String {
    stem.chars().chain(['\u{1}']).chain(word.chars().rev()).collect()
}

/// The start of the keys of the words that `glob` may match.
pub(super) fn words_matching(stem: &str, glob: &str) -> String {
    let (start, ending) = (glob.split(WILDCARDS).next(), glob.rsplit(WILDCARDS).next());
    match start.zip(ending) {
        Some((start, ending)) if ending.len() > start.len() => backwards(stem, ending),
        _ => [stem, start.unwrap_or_default()].concat(),
    }
}
