//! One call of a known program, and what its rule and its options say that it does.

use std::borrow::Cow;

use super::{Fact, Operands, Opt, Role, Rule, Trait};
use crate::shell::Value;
use crate::shell::special::Special;
use crate::{Act, Arguments, Risk, Unknown, Word, capability};

pub(in crate::shell) struct Invocation<'a> {
    /// The whole command, as written.
    pub(in crate::shell) text: &'a str,
    /// The program and its subcommands, in their usual spelling.
    pub(in crate::shell) title: Cow<'static, str>,
    /// All that follows the program's name.
    pub(in crate::shell) arguments: &'a [Value<'a>],
    pub(in crate::shell) operands: Vec<Value<'a>>,
    /// How many operands stand ahead of `--`.
    pub(in crate::shell) dashes: Option<usize>,
    pub(in crate::shell) special: Option<Special>,
    pub(super) given: Vec<(&'static Opt, Option<Value<'a>>)>,
    /// The values of options that the table doesn't list.
    pub(super) unlisted: Vec<Value<'a>>,
    /// Those options themselves.
    pub(super) unlisted_options: Vec<(Cow<'static, str>, Option<Word>)>,
    pub(super) layout: Option<&'static Operands>,
    pub(super) asks_for_help: bool,
    pub(super) rule: &'static Rule,
    /// The rules above `rule` whose options still hold.
    pub(super) shared: Vec<&'static Rule>,
    pub(super) unclear: Option<Unknown>,
    /// Whether the last word was an unlisted option, which may take the next for its value.
    pub(super) after_unlisted: bool,
    traits: u32,
    /// What the options make of the act: the riskiest wins.
    chosen: Option<Act>,
    raised: Option<(Risk, Option<&'static str>)>,
}

impl<'a> Invocation<'a> {
    pub(super) fn read(name: &'static str, rule: &'static Rule, arguments: &'a [Value<'a>], text: &'a str) -> Self {
        let mut call = Self {
            text,
            title: name.strip_prefix("py:").map_or(name.into(), |module| format!("python -m {module}").into()),
            arguments,
            operands: Vec::new(),
            dashes: None,
            special: None,
            given: Vec::new(),
            unlisted: Vec::new(),
            unlisted_options: Vec::new(),
            layout: None,
            asks_for_help: false,
            rule,
            shared: Vec::new(),
            unclear: None,
            after_unlisted: false,
            traits: 0,
            chosen: None,
            raised: None,
        };
        call.learn(rule.facts);
        call.read_arguments();
        call
    }

    pub(in crate::shell) fn has(&self, wanted: Trait) -> bool {
        self.traits & 1 << wanted as u32 != 0
    }

    /// Whether the option with the usual spelling `name` was given.
    pub(in crate::shell) fn flag(&self, name: &str) -> bool {
        self.given.iter().any(|(option, _)| option.usual == name)
    }

    pub(in crate::shell) fn values(&self, name: &'static str) -> impl Iterator<Item = &Value<'a>> {
        self.given.iter().filter(move |(option, _)| option.usual == name).filter_map(|(_, value)| value.as_ref())
    }

    pub(in crate::shell) fn value(&self, name: &'static str) -> Option<&Value<'a>> {
        self.values(name).last()
    }

    /// Whether there is any argument but the operands.
    pub(in crate::shell) fn has_options(&self) -> bool {
        self.arguments.len() > self.operands.len()
    }

    /// The program and its arguments, as a shell would take them.
    pub(super) fn unwrapped(&self) -> String {
        let mut text = self.title.split(' ').next().unwrap_or_default().to_owned();
        for word in self.arguments.iter().map(|word| &*word.text) {
            let is_bare =
                !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./=:".contains(&byte));
            let quote = if is_bare {
                ""
            } else if word.contains('\'') {
                "\""
            } else {
                "'"
            };
            text.extend([" ", quote, &if quote == "\"" { word.replace('"', "\\\"") } else { word.into() }, quote]);
        }
        text
    }

    pub(super) fn spelled(&self) -> Arguments {
        let listed =
            self.given.iter().map(|(option, value)| (self.spelling(option).into(), value.as_ref().map(Word::from)));
        Arguments {
            options: listed.chain(self.unlisted_options.iter().cloned()).collect(),
            operands: self.operands.iter().map(Word::from).collect(),
            goals: Vec::new(),
        }
    }

    pub(super) fn act(&self) -> Option<Act> {
        let mut act = self.chosen.clone().or_else(|| described(self.rule.facts))?;
        if let Some((risk, summary)) = self.raised.filter(|&(risk, _)| act.risk > Risk::Inspect && risk > act.risk) {
            act.risk = risk;
            act.summary = summary.map_or(act.summary, Into::into);
        }
        Some(act)
    }

    /// Why the call can't be worked out, if it can't.
    pub(super) fn doubt(&self) -> Option<Unknown> {
        let why = || format!("`{}` can do anything", self.title).into();
        let by_trait = [Trait::Unknown, Trait::Unreadable].into_iter().find(|&found| self.has(found));
        self.unclear.clone().or_else(|| by_trait.map(|found| unknown(found, why())))
    }

    /// Keeps the first doubt, unless `doubt` is a graver one.
    pub(super) fn note(&mut self, doubt: Unknown) {
        if self.unclear.as_ref().is_none_or(|earlier| earlier.is_merely_unreadable() && !doubt.is_merely_unreadable()) {
            self.unclear = Some(doubt);
        }
    }

    /// Goes on with the subcommand `name`.
    pub(super) fn descend(&mut self, rule: &'static Rule, name: &str) {
        if self.rule.has(Trait::Shared) {
            self.shared.push(self.rule);
        }
        self.title = format!("{} {name}", self.title).into();
        let inherited = [Trait::Long, Trait::Unknown, Trait::Unreadable, Trait::Anywhere];
        self.traits &= inherited.into_iter().fold(0, |mask, kept| mask | 1 << kept as u32);
        (self.rule, self.layout, self.special, self.dashes) = (rule, None, None, None);
        self.learn(rule.facts);
    }

    /// Takes in the facts of an option that was given.
    pub(super) fn apply(&mut self, facts: &'static [Fact]) {
        match described(facts) {
            // `--tag --dry-run` may be no dry run.
            Some(act) if self.after_unlisted && self.act().is_some_and(|usual| act.risk < usual.risk) => return,
            Some(act) if self.chosen.as_ref().is_none_or(|chosen| act.risk > chosen.risk) => self.chosen = Some(act),
            Some(_) => {}
            None => {
                let risk = facts.iter().find_map(|fact| if let Fact::Risk(risk) = fact { Some(*risk) } else { None });
                self.raised = self.raised.max(risk.map(|risk| (risk, summary(facts))));
            }
        }
        self.learn(facts);
    }

    fn learn(&mut self, facts: &'static [Fact]) {
        for fact in facts {
            match *fact {
                Fact::Operands(layout) => self.layout = Some(layout),
                Fact::Special(special) => self.special = Some(special),
                Fact::Trait(found @ (Trait::Unknown | Trait::Unreadable)) if let Some(why) = summary(facts) => {
                    self.note(unknown(found, why.into()));
                }
                Fact::Trait(found) => self.traits |= 1 << found as u32,
                _ => {}
            }
        }
    }

    /// The role of the operand at `index`.
    pub(super) fn role(&self, index: usize) -> Role {
        let Some(layout) = self.layout else { return Role::Input };
        let shift = usize::from(self.has(Trait::Shift));
        let (index, count) = (index + shift, self.operands.len() + shift);
        let place = match layout.repeated {
            Some(repeated) if index >= repeated => repeated.max((index + layout.roles.len()).saturating_sub(count)),
            _ => index,
        };
        layout.roles.get(place).copied().unwrap_or(Role::Input)
    }

    /// Whether no operand is left for the repeated role.
    pub(super) fn lacks_files(&self) -> bool {
        self.operands.len() + usize::from(self.has(Trait::Shift))
            <= self.layout.and_then(|layout| layout.repeated).unwrap_or(0)
    }

    /// The files under `folder` that a search opens, if those are not all.
    pub(super) fn searched(&self, folder: &Value<'_>) -> Option<Vec<Value<'static>>> {
        let plain = |glob: &Value<'_>| !glob.is_opaque() && !glob.text.starts_with('!') && !glob.text.contains('/');
        let globs = || self.values("--include");
        if globs().next().is_some() && globs().all(plain) {
            return Some(globs().map(|glob| folder.child(&Value::glob(format!("**/{}", glob.text)))).collect());
        }
        let unhidden =
            self.has(Trait::Unhidden) && !self.has(Trait::Hidden) && globs().all(|glob| glob.text.starts_with('!'));
        let is_hidden = || folder.text.split('/').any(|name| name.starts_with('.') && name.len() > 2);
        (unhidden && !is_hidden()).then(|| vec![folder.owned(), folder.child(&Value::glob("**/[!.]*"))])
    }
}

fn unknown(found: Trait, why: Cow<'static, str>) -> Unknown {
    if found == Trait::Unreadable { Unknown::Code(why) } else { Unknown::Target(why) }
}

fn summary(facts: &[Fact]) -> Option<&'static str> {
    facts.iter().find_map(|fact| if let Fact::Summary(summary) = fact { Some(*summary) } else { None })
}

/// The act that `facts` describe, if they name a capability.
pub(super) fn described(facts: &[Fact]) -> Option<Act> {
    let mut act =
        facts.iter().find_map(|fact| if let Fact::Capability(name) = fact { capability::act(name) } else { None })?;
    for fact in facts {
        match *fact {
            Fact::Risk(risk) => act.risk = risk,
            Fact::Summary(summary) => act.summary = summary.into(),
            _ => {}
        }
    }
    Some(act)
}
