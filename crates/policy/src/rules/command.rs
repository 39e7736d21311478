//! A command as it is typed in a rule, and the commands of a call that it matches.
//!
//! An allow rule matches only what is sure to be meant. One that asks or denies matches all that may be.

use std::borrow::Cow;

use hermes_gate_action::paths::{AbsPath, Layout, glob_matches};
use hermes_gate_action::words::fits;
use hermes_gate_action::{Access, Actor, Arguments, Effect, Part, Word};
use serde::{Deserialize, Serialize};

use super::scope::is_privileged;

/// In the name, an operand or a value, `*` stands for any text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Command {
    pub(super) text: String,
    /// The program and its subcommands.
    pub(super) name: String,
    pub(super) privileged: bool,
    pub(super) options: Vec<(String, Option<String>)>,
    pub(super) operands: Vec<String>,
    /// Whether it ends in a lone `*`, so that more may follow.
    pub(super) open: bool,
    /// The files that its words name.
    pub(super) places: Vec<(Access, AbsPath)>,
    /// Whether its options make it one that can't be undone. Every other such form is then held too.
    pub(super) forceful: bool,
    /// Whether the gate doesn't know the subcommand, so that an allow rule vouches for it.
    pub(super) unlisted: bool,
}

/// One command of a call: a part's own, or one through which it runs.
pub(super) struct Called<'a> {
    pub(super) name: &'a str,
    pub(super) arguments: &'a Arguments,
}

/// All that a called command may be aimed at.
#[derive(Default)]
pub(super) struct Mentions<'a> {
    pub(super) words: Vec<Cow<'a, str>>,
    pub(super) globs: Vec<&'a str>,
    /// Whether a word could be anything.
    pub(super) computed: bool,
}

impl<'a> Called<'a> {
    /// The command of `part` itself. Inline code goes by its interpreter.
    pub(super) fn own(part: &'a Part) -> Option<Self> {
        let name = match &part.actor {
            Actor::Program(name) => name,
            Actor::Inline => part.text.split(' ').next()?,
            Actor::Shell | Actor::Builtin | Actor::Tool(_) => return None,
        };
        Some(Self { name, arguments: &part.arguments })
    }

    /// Each name by which a rule may hold it: its own, each of its goals', and its script's.
    pub(super) fn held_names(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        let script = self.name.split_once(' ').map(|(_, script)| script).filter(|script| script.contains(['.', '/']));
        let goals = self.arguments.goals.iter().map(String::as_str);
        [self.name].into_iter().chain(goals).chain(script).map(without_folders)
    }

    pub(super) fn mentions(&self, layout: &Layout) -> Mentions<'a> {
        let values = self.arguments.options.iter().filter_map(|(_, value)| value.as_ref());
        let mut mentions = Mentions::default();
        for word in self.arguments.operands.iter().chain(values) {
            match word {
                Word::Exact(text) => mentions.words.push(plain(text, layout).into()),
                Word::Glob(glob) => mentions.globs.push(plain(glob, layout)),
                Word::Computed => mentions.computed = true,
            }
        }
        mentions
    }
}

impl Command {
    pub(super) fn has_arguments(&self) -> bool {
        !self.operands.is_empty() || !self.options.is_empty()
    }

    /// Whether it names all that it is aimed at.
    pub(super) fn is_closed(&self) -> bool {
        !self.open && (!self.operands.is_empty() || self.options.iter().any(|(_, value)| value.is_some()))
    }

    /// Whether it asks about or denies `called`, which goes by `name`. `is_destructive` tells that of `part`.
    pub(super) fn holds(
        &self,
        (name, called): (&str, &Called<'_>),
        mentions: &Mentions<'_>,
        part: &Part,
        is_destructive: impl FnOnce() -> bool,
    ) -> bool {
        let is_mentioned = |typed: &String| {
            typed == "*"
                || mentions.computed
                || mentions.words.iter().any(|word| fits(typed, word))
                || mentions.globs.iter().any(|glob| glob_matches(glob, typed) || fits(typed, glob))
                || self.place_of(typed).is_some_and(|place| reaches(part, place))
        };
        let is_given = |(typed, wanted): &(String, Option<String>)| {
            let mut given = called.arguments.options.iter().filter(|(name, _)| option_word(name) == option_word(typed));
            given.any(|(_, value)| match (wanted, value) {
                (Some(wanted), Some(value)) => value.text().is_none_or(|value| fits(wanted, value)),
                // The value of an option that the gate doesn't know may be the next word.
                (Some(wanted), None) => is_mentioned(wanted),
                (None, _) => true,
            })
        };
        begins_with(name, &without_folders(&self.name))
            && (!self.privileged || is_privileged(part))
            && self.operands.iter().all(is_mentioned)
            && (self.options.iter().all(is_given) || self.forceful && is_destructive())
    }

    /// Whether `called` is this command, as an allow rule means it.
    pub(super) fn admits(&self, called: &Called<'_>, layout: &Layout) -> bool {
        let Arguments { options, operands, goals } = called.arguments;
        let is = |typed: &str, word: &Word| word.text().is_some_and(|text| surely_fits(typed, plain(text, layout)));
        let is_typed = |(name, value): &(Cow<'_, str>, Option<Word>), (typed, wanted): &(String, Option<String>)| {
            name == typed && wanted.as_ref().is_none_or(|wanted| value.as_ref().is_some_and(|value| is(wanted, value)))
        };
        let name = called.name.replace(" ./", " ");
        let same_length = name.split(' ').count() == self.name.split(' ').count();
        // A further value, such as a second file or another cluster, would aim it elsewhere.
        let adds_value = || {
            let mut valued = options.iter().filter(|(_, value)| value.is_some());
            valued.any(|option| !self.options.iter().any(|typed| is_typed(option, typed)))
        };
        begins_with(&name, &self.name)
            && (same_length || self.operands.is_empty() && (goals.is_empty() || !self.name.contains(' ')))
            && self.options.iter().all(|typed| options.iter().any(|option| is_typed(option, typed)))
            && operands.len() >= self.operands.len()
            && self.operands.iter().zip(operands).all(|(typed, word)| is(typed, word))
            && !(self.is_closed() && (operands.len() > self.operands.len() || adds_value()))
    }

    /// The file that the operand `typed` names, if it names one.
    pub(super) fn place_of(&self, typed: &str) -> Option<&AbsPath> {
        let name = typed.rsplit('/').next().filter(|name| !name.contains('*'))?;
        let is_named = |place: &&AbsPath| place.name() == name || matches!(name, "." | "..");
        self.places.iter().map(|(_, place)| place).find(is_named)
    }
}

/// A word as rules compare it: `src` for `./src/` and for the same by its whole path.
pub(super) fn plain<'t>(word: &'t str, layout: &Layout) -> &'t str {
    let in_root = match layout.roots.as_slice() {
        [root] => word.strip_prefix(root.as_str()).and_then(|rest| rest.strip_prefix('/')),
        _ => None,
    };
    let short = in_root.unwrap_or(word).trim_start_matches("./").trim_end_matches('/');
    if short.is_empty() { word.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(word) } else { short }
}

/// Many programs take a long option with one dash or with two.
pub(super) fn option_word(name: &str) -> &str {
    name.strip_prefix('-').filter(|rest| rest.starts_with('-') && rest.len() > 2).unwrap_or(name)
}

/// `name` with its program by the file's name alone.
pub(super) fn without_folders(name: &str) -> Cow<'_, str> {
    let program = name.split(' ').next().unwrap_or(name);
    let name = program.rfind('/').and_then(|slash| name.get(slash + 1..)).unwrap_or(name);
    if name.contains(" ./") { name.replace(" ./", " ").into() } else { name.into() }
}

fn begins_with(name: &str, typed: &str) -> bool {
    let mut words = name.split(' ');
    typed.split(' ').all(|typed| words.next().is_some_and(|word| fits(typed, word)))
}

/// A `*` stands neither for a way out of a folder, nor for the `:` that sends a push to another branch.
fn surely_fits(pattern: &str, text: &str) -> bool {
    fits(pattern, text)
        && [":", "..", "@"].iter().all(|mark| text.matches(mark).count() == pattern.matches(mark).count())
}

fn reaches(part: &Part, place: &AbsPath) -> bool {
    part.effects.iter().any(
        |effect| matches!(effect, Effect::File(access, files) if *access != Access::List && files.may_include(place)),
    )
}
