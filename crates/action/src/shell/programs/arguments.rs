//! Reads a program's arguments by its rule: subcommands, options in any order and spelling, and operands.

use super::invocation::described;
use super::{Fact, Invocation, Opt, Role, Rule, Takes, Trait, find};
use crate::capability::{BUILD_RUN, CODE_INJECT, GIT_READ, LINT_RUN, TEST_RUN};
use crate::shell::step::brief;
use crate::shell::{Certainty, Value};
use crate::words::fits;
use crate::{Risk, Unknown};

type Words<'a> = std::slice::Iter<'a, Value<'a>>;

/// Whether `option` may make a call milder.
fn lowers(option: &Opt) -> bool {
    described(option.facts).is_some_and(|act| act.risk <= Risk::Ordinary)
}

/// Whether `option` may make a call worse.
fn raises(option: &Opt) -> bool {
    option.facts.iter().any(|fact| {
        matches!(
            fact,
            Fact::Risk(Risk::Outward | Risk::Destructive | Risk::Unbounded)
                | Fact::Trait(Trait::Unknown | Trait::Unreadable)
                | Fact::Value(Role::Shell)
        )
    }) || described(option.facts).is_some_and(|act| act.risk > Risk::Ordinary)
}

impl<'a> Invocation<'a> {
    pub(super) fn read_arguments(&mut self) {
        let mut words = self.arguments.iter();
        while let Some(word) = words.next() {
            if self.dashes.is_none() && word.text == "--" {
                self.dashes = Some(self.operands.len());
            } else if self.dashes.is_none() && word.text.len() > 1 && word.text.starts_with('-') {
                let only =
                    words.len() == 0 && self.operands.is_empty() && self.given.is_empty() && !self.after_unlisted;
                self.asks_for_help =
                    only && (word.text == "--help" || word.text == "--version" && self.arguments.len() == 1);
                self.option(word, &mut words);
            } else {
                self.operand(word, &mut words);
            }
        }

        self.after_unlisted = false;
        for condition in self.rule.with_templates().flat_map(|rule| rule.options).filter(|option| option.name == "~") {
            let meets = |pattern| self.operands.iter().any(|operand| fits(pattern, &operand.text.to_ascii_lowercase()));
            if condition.pattern().is_some_and(meets) {
                self.apply(condition.facts);
            }
        }
    }

    fn known_options(&self) -> impl Iterator<Item = &'static Opt> {
        let rules = [self.rule].into_iter().chain(self.shared.iter().rev().copied());
        rules.flat_map(Rule::with_templates).flat_map(|rule| rule.options)
    }

    /// The letter that means the same as the long `option`, or else its own name. A line of the tables may hold several
    /// options that merely have the same consequence.
    pub(super) fn spelling(&self, option: &'static Opt) -> &'static str {
        let Some(long) = option.name.strip_prefix("--") else { return option.name };
        let line: Vec<_> = self.known_options().filter(|it| it.usual == option.usual).map(|it| it.name).collect();
        let letters = || line.iter().filter(|name| name.len() == 2);
        let by_initial = letters().find(|letter| letter.get(1..) == long.get(..1) && !long.contains('-'));
        let is_first_pair = letters().count() == 1 && line.get(1) == Some(&option.name);
        by_initial.or(letters().find(|_| is_first_pair)).unwrap_or(&option.name)
    }

    fn option(&mut self, word: &'a Value<'a>, rest: &mut Words<'a>) {
        let (name, attached) =
            word.text.split_once('=').map_or((&*word.text, None), |(name, value)| (name, Some(value)));
        let is_long = name.starts_with("--");
        // Most programs take the start of a long option for the whole.
        let abbreviated = |option: &&Opt| option.name.starts_with(name) && !option.facts.is_empty() && !lowers(option);
        let whole = (name.len() > 2).then(|| self.known_options().find(|option| option.name == name)).flatten();
        if let Some(option) =
            whole.or_else(|| (is_long && name.len() > 2).then(|| self.known_options().find(abbreviated)).flatten())
        {
            self.take(option, attached.map(|value| word.piece(value)), rest);
        } else if is_long || self.has(Trait::Long) && name.len() > 2 {
            self.unlisted.extend(attached.map(|value| word.piece(value)));
            self.unlisted_options.push((name.to_owned().into(), attached.map(|value| (&word.piece(value)).into())));
            self.after_unlisted = attached.is_none();
            self.note_hidden_option(word, name.contains('$'));
        } else {
            self.letters(word, rest);
        }
        self.note_hidden_option(word, word.certainty >= Certainty::Words);
    }

    /// Reads a word of one-letter options, such as `-rf` or `-oout.txt`.
    fn letters(&mut self, word: &'a Value<'a>, rest: &mut Words<'a>) {
        for (at, letter) in word.text.bytes().enumerate().skip(1) {
            let Some(option) = self.known_options().find(|option| option.name.as_bytes() == [b'-', letter]) else {
                self.unlisted_options.push((format!("-{}", char::from(letter)).into(), None));
                self.after_unlisted = at + 1 == word.text.len() && !letter.is_ascii_digit();
                self.note_hidden_option(word, letter == b'$');
                continue;
            };
            if option.takes != Takes::Nothing {
                let value = word.text.get(at + 1..).filter(|value| !value.is_empty());
                return self.take(
                    option,
                    value.map(|value| word.piece(value.strip_prefix('=').unwrap_or(value))),
                    rest,
                );
            }
            self.take(option, None, rest);
        }
    }

    fn take(&mut self, option: &'static Opt, attached: Option<Value<'a>>, rest: &mut Words<'a>) {
        let value =
            attached.or_else(|| (option.takes == Takes::Value).then(|| rest.next().map(Value::borrowed)).flatten());
        if let Some(value) = &value {
            // One option may have a line for each kind of value.
            let lines: Vec<_> = self
                .known_options()
                .filter(|line| line.name == option.name)
                .filter_map(|line| Some((line, line.pattern()?)))
                .collect();
            for (line, pattern) in lines {
                self.note_hidden_option(value, raises(line));
                if fits(pattern, &value.text.to_ascii_lowercase()) {
                    self.apply(line.facts);
                }
            }
            self.note_hidden_option(value, value.certainty >= Certainty::Words);
        }
        let switched_off = option.takes == Takes::Nothing && value.as_ref().is_some_and(|value| value.text != "true");
        if option.pattern().is_none() && !(switched_off && lowers(option)) {
            self.apply(option.facts);
        }
        self.given.push((option, value));
        self.after_unlisted = false;
    }

    /// Notes that the unknown `word` may hide an option, if one could make the call worse.
    fn note_hidden_option(&mut self, word: &Value<'_>, may_hide: bool) {
        // A test or a build runs whatever the project holds, so its options add little.
        let runs_project = || {
            described(self.rule.facts).is_some_and(|act| [TEST_RUN, BUILD_RUN, LINT_RUN].contains(&&*act.capability))
        };
        if !(may_hide && word.is_opaque() && self.known_options().any(raises)) || runs_project() {
            return;
        }
        let why = format!("an option of `{}` may come from `{}`", self.title, brief(&word.text)).into();
        // At worst, such a command launches a program, which is no more than any unknown one does.
        let is = |facts, capability| described(facts).is_some_and(|act| act.capability == capability);
        let only_launches = is(self.rule.facts, GIT_READ)
            && self.known_options().filter(|option| raises(option)).all(|option| is(option.facts, CODE_INJECT));
        self.note(if only_launches { Unknown::Code(why) } else { Unknown::Target(why) });
    }

    /// The rule for the subcommand `word`, and its usual spelling unless a pattern matched.
    fn subcommand(&self, word: &str) -> Option<(&'static Rule, Option<&'static str>)> {
        let all = || self.rule.with_templates().flat_map(|rule| rule.subcommands);
        all().filter(|rule| rule.names != "*").chain(all()).find_map(|rule| {
            if !rule.names.contains('*') && !rule.names.contains(word) {
                return None;
            }
            let spellings =
                rule.names.split(' ').find(|spellings| spellings.split('|').any(|name| fits(name, word)))?;
            Some((rule, spellings.split('|').next().filter(|usual| !usual.contains('*'))))
        })
    }

    fn operand(&mut self, word: &'a Value<'a>, rest: &mut Words<'a>) {
        let after_unlisted = std::mem::take(&mut self.after_unlisted);
        let next = rest.as_slice().first().map_or("", |next| &next.text);
        let has_subcommands = self.rule.with_templates().any(|rule| !rule.subcommands.is_empty());
        if has_subcommands && self.operands.is_empty() {
            if word.certainty != Certainty::Exact && (self.layout.is_none() || word.is_opaque()) {
                self.note(Unknown::Command(
                    format!("the subcommand of `{}` comes from `{}`", self.title, brief(&word.text)).into(),
                ));
            } else if let Some((rule, usual)) = self.subcommand(&word.text) {
                let is_mild =
                    described(rule.facts).is_none_or(|act| act.risk == Risk::Inspect) && rule.subcommands.is_empty();
                if after_unlisted && is_mild && self.subcommand(next).is_some_and(|(_, usual)| usual.is_some()) {
                    self.note(Unknown::Command(
                        format!("an option that is not known hides the subcommand of `{}`", self.title).into(),
                    ));
                }
                return self.descend(rule, usual.unwrap_or(&word.text));
            } else if word.text.starts_with('+') && self.layout.is_none() {
                // A toolchain, as in `cargo +nightly`.
                return;
            } else if self.has(Trait::Verbs) && self.title.len() < 80 {
                self.title = format!("{} {}", self.title, word.text).into();
                return;
            } else if self.layout.is_none() && self.special.is_none() {
                self.title = format!("{} {}", self.title, brief(&word.text)).into();
                let why = format!("`{}` is not a command that the gate knows", self.title).into();
                // The client of a service would run it with that service's credentials, which no sandbox holds back.
                let is_local = self.has(Trait::Tool) || self.has(Trait::Plugins);
                self.note(if is_local { Unknown::Code(why) } else { Unknown::Target(why) });
            }
        }
        if self.has(Trait::Versions)
            && self.dashes.is_none()
            && word.known().is_some_and(|word| word.split_once('@').is_some_and(|(tool, _)| find(tool).is_some()))
        {
            return;
        }
        let role = self.layout.and_then(|layout| layout.roles.get(self.operands.len()));
        let launches = matches!(role, Some(Role::Command | Role::Elsewhere));
        let is_last = launches || self.has(Trait::Stop);
        if is_last
            && after_unlisted
            && find(next).is_some()
            && find(&word.text).is_some_and(|(_, rule)| rule.subcommands.is_empty() && described(rule.facts).is_none())
        {
            self.note(Unknown::Command(format!("an option that is not known hides what `{}` runs", self.title).into()));
        }
        self.operands.push(word.borrowed());
        if is_last {
            self.operands.extend(rest.map(Value::borrowed));
        } else {
            self.note_hidden_option(word, self.dashes.is_none() && word.may_be_option());
        }
    }
}
