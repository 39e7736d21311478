//! The calls that wait for an answer.

use std::collections::BTreeMap;

use hermes_gate_policy::Verdict;

use super::judge::{Judgement, Request};
use crate::describe::Redaction;
use crate::{CallView, Card, Millis};

pub(super) const MOST_WAITING: usize = 100;

/// Names a question for as long as the gate runs. An older question has a lower key.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(u64);

/// A call that has an item in its chat, and no outcome yet.
pub(super) struct Question {
    pub(super) key: Key,
    pub(super) request: Request,
    pub(super) redaction: Redaction,
    pub(super) item: u32,
    pub(super) at: Millis,
    pub(super) judgement: Judgement,
    /// `None` while it waits for a model's draft, and not for a person.
    pub(super) card: Option<Card>,
    /// The revision of the card that Hermes's own prompt is showing.
    pub(super) prompted: Option<u32>,
}

impl Question {
    /// `view`, with its parent, and as asked about if there was a card.
    pub(super) fn placed<T>(&self, view: CallView<T>) -> CallView<T> {
        let verdict = if self.card.is_some() { Verdict::Ask } else { view.verdict };
        CallView { verdict, parent: self.request.parent, ..view }
    }

    pub(super) fn deadline(&self) -> Option<Millis> {
        self.card.as_ref().map(|card| card.deadline)
    }
}

#[derive(Default)]
pub(super) struct Questions {
    waiting: BTreeMap<Key, Question>,
    last: Key,
}

impl Questions {
    /// A question that doesn't wait yet.
    pub(super) fn open(
        &mut self,
        request: Request,
        redaction: Redaction,
        item: u32,
        judgement: Judgement,
        now: Millis,
    ) -> Question {
        self.last.0 += 1;
        Question { key: self.last, request, redaction, item, at: now, judgement, card: None, prompted: None }
    }

    pub(super) fn is_full(&self) -> bool {
        self.waiting.len() >= MOST_WAITING
    }

    pub(super) fn insert(&mut self, question: Question) {
        self.waiting.insert(question.key, question);
    }

    pub(super) fn remove(&mut self, key: Key) -> Option<Question> {
        self.waiting.remove(&key)
    }

    pub(super) fn get(&self, key: Key) -> Option<&Question> {
        self.waiting.get(&key)
    }

    pub(super) fn get_mut(&mut self, key: Key) -> Option<&mut Question> {
        self.waiting.get_mut(&key)
    }

    /// Oldest first.
    pub(super) fn iter(&self) -> impl Iterator<Item = &Question> {
        self.waiting.values()
    }

    pub(super) fn keys(&self) -> Vec<Key> {
        self.keys_of(|_| true)
    }

    pub(super) fn keys_of(&self, which: impl Fn(&Question) -> bool) -> Vec<Key> {
        self.iter().filter(|question| which(question)).map(|question| question.key).collect()
    }

    pub(super) fn of_item(&self, chat: &str, item: u32) -> Option<&Question> {
        self.iter().find(|question| question.item == item && question.request.chat == chat)
    }

    /// The question about the call that the plugin knows as `id`.
    pub(super) fn of_plugin_call(&mut self, id: u64) -> Option<&mut Question> {
        self.waiting.values_mut().find(|question| question.request.asker.plugin_id() == Some(id))
    }

    pub(super) fn next_deadline(&self) -> Option<Millis> {
        self.iter().filter_map(Question::deadline).min()
    }

    /// Keeps the time left as it was, after the clock was set back.
    pub(super) fn pull_deadlines(&mut self, millis: Millis) {
        for card in self.waiting.values_mut().filter_map(|question| question.card.as_mut()) {
            card.deadline = card.deadline.saturating_sub(millis);
        }
    }
}
