//! An indexed set of rules.

use std::collections::BTreeMap;

use hermes_gate_action::Access;
use hermes_gate_action::paths::{AbsPath, Extent, Files};

use super::Rule;
use super::command::{Command, option_word, without_folders};
use super::key::{self, command_stem, kind};
use super::scope::{Depth, Scope, Subject};
use super::shelf::Shelf;
use crate::Verdict;

/// Rules, indexed so that a look-up costs about the same however many there are.
#[derive(Clone, Debug, Default)]
pub struct RuleSet {
    /// In the order of their insertion. One that was removed leaves a gap.
    rules: Vec<Option<Rule>>,
    numbers: BTreeMap<String, usize>,
    allows: Index,
    asks: Index,
    denials: Index,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    /// The number of a rule and of its scope.
    pub(super) entries: BTreeMap<String, Vec<(usize, usize)>>,
    /// One bit for each sign of a key, so that no time goes into a kind that no rule has.
    pub(super) kinds: u128,
    rules: usize,
}

impl FromIterator<Rule> for RuleSet {
    fn from_iter<I: IntoIterator<Item = Rule>>(rules: I) -> Self {
        let mut set = Self::default();
        rules.into_iter().for_each(|rule| set.insert(rule));
        set
    }
}

impl RuleSet {
    pub(crate) fn none() -> &'static Self {
        const EMPTY: Index = Index { entries: BTreeMap::new(), kinds: 0, rules: 0 };
        static NONE: RuleSet =
            RuleSet { rules: Vec::new(), numbers: BTreeMap::new(), allows: EMPTY, asks: EMPTY, denials: EMPTY };
        &NONE
    }

    /// Takes the place of a rule with the same id.
    pub fn insert(&mut self, rule: Rule) {
        self.remove(&rule.id);
        let number = self.rules.len();
        let index = self.index_for(rule.verdict);
        index.rules += 1;
        for (place, scope) in rule.scopes.iter().enumerate() {
            let keys = match &scope.subject {
                Subject::Command(command) => index.command_keys(command, rule.verdict),
                subject => vec![key::of(subject)],
            };
            for key in keys {
                index.kinds |= kind(&key);
                index.entries.entry(key).or_default().push((number, place));
            }
        }
        self.numbers.insert(rule.id.clone(), number);
        self.rules.push(Some(rule));
    }

    pub fn remove(&mut self, id: &str) -> Option<Rule> {
        let rule = self.rules.get_mut(self.numbers.remove(id)?)?.take()?;
        self.index_for(rule.verdict).rules -= 1;
        Some(rule)
    }

    pub fn get(&self, id: &str) -> Option<&Rule> {
        self.rules.get(*self.numbers.get(id)?)?.as_ref()
    }

    /// Oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().flatten()
    }

    /// The strictest verdict among the rules that would apply to every request of `scope`.
    pub fn verdict_on(&self, scope: &Scope) -> Option<Verdict> {
        [Verdict::Block, Verdict::Ask, Verdict::Allow].into_iter().find(|&verdict| {
            self.shelf(verdict).is_some_and(|shelf| match (&scope.subject, verdict) {
                (Subject::Program { name, .. }, _) if shelf.names_whole(name) => true,
                (Subject::Command(command), _) => shelf.names_whole(&command.name),
                (Subject::Place(access, path, depth), _) => {
                    let extent = if *depth == Depth::All { Extent::Tree } else { Extent::One };
                    let files = Files { path: path.clone(), extent, via: None };
                    match verdict {
                        Verdict::Allow => shelf.allowing_files(*access, &files, scope.risk).next().is_some(),
                        _ => shelf.holding_places(*access, &files, scope.risk).next().is_some(),
                    }
                }
                (_, Verdict::Allow) => shelf.allowing(scope).next().is_some(),
                _ => shelf.holding(scope).next().is_some(),
            })
        })
    }

    /// Whether any rule asks or denies.
    pub(crate) fn has_holds(&self) -> bool {
        self.asks.rules + self.denials.rules > 0
    }

    pub(crate) fn readable_places(&self) -> impl Iterator<Item = &AbsPath> {
        self.shelf(Verdict::Allow).into_iter().flat_map(|shelf| shelf.places(Access::Read))
    }

    /// `None` if no rule gives `verdict`.
    pub(super) fn shelf(&self, verdict: Verdict) -> Option<Shelf<'_>> {
        let index = match verdict {
            Verdict::Allow => &self.allows,
            Verdict::Ask => &self.asks,
            Verdict::Block => &self.denials,
        };
        (index.rules > 0).then_some(Shelf { rules: &self.rules, index })
    }

    fn index_for(&mut self, verdict: Verdict) -> &mut Index {
        match verdict {
            Verdict::Allow => &mut self.allows,
            Verdict::Ask => &mut self.asks,
            Verdict::Block => &mut self.denials,
        }
    }
}

impl Index {
    /// A command is filed under its name and the word of it that the fewest others share.
    fn command_keys(&self, command: &Command, verdict: Verdict) -> Vec<String> {
        let name =
            if verdict == Verdict::Allow { command.name.as_str().into() } else { without_folders(&command.name) };
        let literal: Vec<_> = name.split(' ').take_while(|word| !word.contains('*')).collect();
        let stem = command_stem(&literal.join(" "));
        let options = command.options.iter().filter(|_| !command.forceful);
        let options = options.flat_map(|(name, value)| value.as_deref().into_iter().chain([option_word(name)]));
        let words = command.operands.iter().map(String::as_str).chain(options).filter(|word| !word.contains('*'));
        let crowd = |word: &&str| self.entries.get(&[&stem, *word].concat()).map_or(0, Vec::len);
        let Some(word) = words.min_by_key(crowd) else { return vec![stem] };
        let place = command.place_of(word).filter(|_| verdict != Verdict::Allow);
        let by_place = place.map(|place| key::folder(&[&stem, "\0"].concat(), place.as_str()));
        let by_ending = (verdict != Verdict::Allow).then(|| key::backwards(&stem, word));
        by_place.into_iter().chain(by_ending).chain([[&stem, word].concat()]).collect()
    }
}
