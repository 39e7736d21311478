//! Rules that would have spared the user some questions.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use hermes_gate_action::paths::Layout;
use hermes_gate_policy::{RuleSet, Scope, Verdict};

use super::{History, PastCall};
use crate::{Answerer, Suggestion};

/// How often a person must have allowed something before it counts as a habit.
const HABIT: u32 = 3;
const MOST_SUGGESTIONS: usize = 20;
const MOST_EXAMPLES: usize = 5;

#[derive(Default)]
struct Tally<'a> {
    allowed: u32,
    refused: bool,
    spared: u32,
    examples: Vec<&'a str>,
}

impl History {
    /// Ordinary work that a person has allowed again and again and never refused, and on which no lasting rule speaks.
    pub(crate) fn suggestions(&self, rules: &[&RuleSet], layout: &Layout) -> Vec<Suggestion> {
        let mut rulings = HashMap::new();
        let mut ruling =
            |scope| *rulings.entry(scope).or_insert_with(|| rules.iter().filter_map(|set| set.verdict_on(scope)).max());

        let mut tallies = HashMap::<&Scope, Tally<'_>>::new();
        for entry in self.entries.values().rev() {
            let open: HashSet<_> = entry.grant.iter().filter(|scope| ruling(*scope) != Some(Verdict::Allow)).collect();
            for scope in &open {
                tallies.entry(scope).or_default().count(entry, open.len() == 1);
            }
        }

        let mut suggestions: Vec<_> = tallies
            .into_iter()
            .filter(|(scope, tally)| {
                let is_worth_it = tally.allowed >= HABIT && !tally.refused && tally.spared > 0;
                is_worth_it && ruling(scope).is_none() && scope.is_ordinary(layout)
            })
            .filter_map(|(scope, tally)| {
                Some(Suggestion {
                    source: scope.source(layout)?,
                    scope: scope.describe(layout),
                    allowed: tally.allowed,
                    spared: tally.spared,
                    examples: tally.examples.into_iter().map(String::from).collect(),
                })
            })
            .collect();
        suggestions.sort_unstable_by(|a, b| (Reverse(a.allowed), &a.source).cmp(&(Reverse(b.allowed), &b.source)));
        suggestions.truncate(MOST_SUGGESTIONS);
        suggestions
    }
}

impl<'a> Tally<'a> {
    /// `alone`: nothing else on the card still needed an answer.
    fn count(&mut self, card: &'a PastCall, alone: bool) {
        if matches!(card.by, Some(Answerer::User | Answerer::Phone)) {
            self.allowed += u32::from(card.allowed);
            self.refused |= !card.allowed;
        }
        if alone {
            self.spared += 1;
            if self.examples.len() < MOST_EXAMPLES && !self.examples.contains(&&*card.subject) {
                self.examples.push(&card.subject);
            }
        }
    }
}
