//! What one chat's policy holds, as a fold over its changes.

use std::collections::BTreeMap;

use crate::Millis;
use crate::entry::{Amendment, Origin, PolicyEntry, State, Step};
use crate::read::Earlier;
use crate::statement::{Mention, Statement};

/// Past this many permits, the oldest go.
const MAX_PERMITS: usize = 128;
/// Past this many, the addresses that were typed longest ago are forgotten.
const MAX_ADDRESSES: usize = 64;

#[derive(Clone, Debug, Default)]
pub(crate) struct Store {
    /// How many messages were heard.
    pub(crate) turn: u32,
    /// When the permits of the task's first message lapse.
    pub(crate) task_ends: Option<Millis>,
    pub(crate) permits: BTreeMap<u32, PolicyEntry>,
    pub(crate) limits: BTreeMap<u32, PolicyEntry>,
    last_id: u32,
    pub(crate) topic: Vec<Mention>,
    pub(crate) addresses: Vec<Mention>,
    pub(crate) unsaved: Vec<Amendment>,
}

impl Store {
    pub(crate) fn apply(&mut self, step: Step) {
        match step {
            Step::Turn { turn, task_ends, topic } => {
                (self.turn, self.task_ends) = (turn, task_ends);
                for address in topic.iter().filter(|mention| mention.is_address()) {
                    self.addresses.retain(|old| old.typed != address.typed);
                    self.addresses.push(address.clone());
                }
                self.addresses.drain(..self.addresses.len().saturating_sub(MAX_ADDRESSES));
                if !topic.is_empty() {
                    self.topic = topic;
                }
            }
            Step::Set(entry) => {
                self.last_id = self.last_id.max(entry.id);
                let entries = if entry.statement.is_limit() { &mut self.limits } else { &mut self.permits };
                entries.insert(entry.id, entry);
            }
            Step::Remove(id) => drop((self.permits.remove(&id), self.limits.remove(&id))),
            Step::Clear => drop((std::mem::take(&mut self.permits), std::mem::take(&mut self.limits))),
        }
    }

    /// Applies `step`, and keeps it for the journal.
    pub(crate) fn change(&mut self, step: Step) {
        self.unsaved.push(Amendment(step.clone()));
        self.apply(step);
    }

    pub(crate) fn next_id(&self) -> u32 {
        self.last_id.saturating_add(1)
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &PolicyEntry> {
        self.permits.values().chain(self.limits.values())
    }

    /// Takes the step that `revise` gives for each entry.
    pub(crate) fn revise(&mut self, revise: impl FnMut(&PolicyEntry) -> Option<Step>) {
        let steps: Vec<_> = self.entries().filter_map(revise).collect();
        steps.into_iter().for_each(|step| self.change(step));
    }

    pub(crate) fn remove(&mut self, test: impl Fn(&PolicyEntry) -> bool) {
        self.revise(|entry| test(entry).then_some(Step::Remove(entry.id)));
    }

    /// Adds `statement`, in place of one that says the same.
    pub(crate) fn add(&mut self, statement: Statement, origin: Origin, turn: u32, until: Option<Millis>) {
        let new = PolicyEntry { id: self.next_id(), turn, origin, state: State::Fresh, until, statement };
        // A queued message may be taken back, so it changes nothing that is there.
        if !new.is_queued() {
            if self.entries().any(|old| old.covers(&new)) {
                return;
            }
            self.remove(|old| new.replaces(old));
        }
        self.change(Step::Set(new));
        // Ordinary work is asked for again and again, so it goes first.
        let worth = |permit: &&PolicyEntry| (!permit.statement.deed.is_everyday() || permit.turn == turn, permit.id);
        if self.permits.len() > MAX_PERMITS
            && let Some(oldest) = self.permits.values().min_by_key(worth)
        {
            self.change(Step::Remove(oldest.id));
        }
    }

    pub(crate) fn earlier(&self) -> Earlier<'_> {
        Earlier { topic: &self.topic, addresses: &self.addresses }
    }
}
