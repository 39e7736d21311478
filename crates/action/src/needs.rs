//! What an act needs beyond the workspace, such as a push its credentials. The table is `knowledge/sandbox/needs.txt`.
//!
//! A path there starts with `/`, `~` or a variable, holds all that is under it, and may have `*` in its names.

use std::sync::LazyLock;

use crate::{Actor, Effect, Part};

/// The need that every confined command has.
pub const ALWAYS: &str = "always";
/// Stands in `for` for a call of which every part is known.
pub const KNOWN: &str = "known";

static TABLE: LazyLock<Vec<Need>> = LazyLock::new(|| parse(include_str!("../knowledge/sandbox/needs.txt")));

/// One section of the table.
#[derive(Debug)]
pub struct Need {
    pub name: &'static str,
    lines: Vec<(&'static str, &'static str)>,
}

/// The first word of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// The capabilities and programs that have the need. `+` joins a program to its subcommand.
    For,
    /// A word that git's configuration must hold.
    When,
    /// Secrets that can be read.
    Secret,
    /// Paths that can be changed.
    Change,
    /// Paths that programs try and do well without. They are refused with no question.
    Quiet,
    Socket,
    /// Hosts, each with its subdomains. A variable may hold addresses.
    Host,
    /// Hosts to which tools report by themselves. They are refused with no question.
    QuietHost,
    /// `NAME=value`, for the environment, unless the user has set it.
    Set,
    /// Settings files, whose hosts can be reached.
    HostsIn,
    /// [`Liberty`]s.
    May,
}

/// What a list of paths or hosts can't say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Liberty {
    /// Reach servers on this machine that the chat didn't start.
    LocalServers,
    /// Let git itself change guarded files of the repository, as a checkout or a new branch does.
    Repository,
    /// The same for `git config`.
    GitConfig,
    /// Reach the repository's remotes.
    Remotes,
    /// Change the folders in which languages keep their packages.
    Software,
    AnyHost,
    /// Signal processes that the chat didn't start.
    Signals,
    /// It can't work in the sandbox.
    Unconfined,
}

impl Key {
    const ALL: [(Self, &str); 11] = [
        (Self::For, "for"),
        (Self::When, "when"),
        (Self::Secret, "secret"),
        (Self::Change, "change"),
        (Self::Quiet, "quiet"),
        (Self::Socket, "socket"),
        (Self::Host, "host"),
        (Self::QuietHost, "quiet-host"),
        (Self::Set, "set"),
        (Self::HostsIn, "hosts-in"),
        (Self::May, "may"),
    ];
}

impl Liberty {
    const ALL: [(Self, &str); 8] = [
        (Self::LocalServers, "local-servers"),
        (Self::Repository, "repository"),
        (Self::GitConfig, "git-config"),
        (Self::Remotes, "remotes"),
        (Self::Software, "software"),
        (Self::AnyHost, "any-host"),
        (Self::Signals, "signals"),
        (Self::Unconfined, "unconfined"),
    ];
}

impl Need {
    pub fn all() -> &'static [Self] {
        &TABLE
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        TABLE.iter().find(|need| need.name == name)
    }

    /// The words of each line that starts with `key`.
    pub fn words(&self, key: Key) -> impl Iterator<Item = &'static str> {
        let lines = self.lines.iter().filter(move |(first, _)| Key::ALL.contains(&(key, first)));
        lines.flat_map(|(_, words)| words.split_ascii_whitespace())
    }

    pub fn gives(&self, liberty: Liberty) -> bool {
        self.words(Key::May).any(|word| Liberty::ALL.contains(&(liberty, word)))
    }

    /// Whether the program of `part`, or one of its acts, has this need.
    pub fn is_for(&self, part: &Part) -> bool {
        let program = match &part.actor {
            Actor::Program(name) => name.split_once(' ').unwrap_or((name, "")),
            _ => ("", ""),
        };
        let does =
            |name| part.effects.iter().any(|effect| matches!(effect, Effect::Act(act) if act.capability == name));
        self.words(Key::For).any(|word| match word.split_once('+') {
            Some((name, subcommand)) => name == program.0 && program.1.split(' ').next() == Some(subcommand),
            None => word == program.0 && word != KNOWN || does(word),
        })
    }
}

fn parse(table: &'static str) -> Vec<Need> {
    let mut needs = Vec::new();
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match (line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')), needs.last_mut()) {
            (Some(name), _) => needs.push(Need { name, lines: Vec::new() }),
            (None, Some(Need { lines, .. })) => lines.push(line.split_once(' ').unwrap_or((line, ""))),
            (None, None) => {}
        }
    }
    needs
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capability;

    #[test]
    fn the_table_has_no_misspelt_word() {
        for need in Need::all() {
            for (key, _) in &need.lines {
                assert!(Key::ALL.iter().any(|(_, name)| name == key), "{key}");
            }
            for word in need.words(Key::May) {
                assert!(Liberty::ALL.iter().any(|(_, name)| *name == word), "{word}");
            }
            for word in need.words(Key::For).filter(|word| word.contains('.')) {
                assert!(capability::act(word).is_some(), "{word}");
            }
        }
    }
}
