//! Every call of every chat, for the Control Center to search, chart, export and learn from.

mod archive;
mod chart;
mod export;
mod search;
mod suggest;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use hermes_gate_action::Class;
use hermes_gate_policy::{Scope, Verdict};
use serde::Deserialize;

pub(crate) use self::archive::Archive;
use self::search::Search;
use crate::{ActivityRow, Answerer, Filter, Millis, Outcome, Reply};

/// A chat and one of its items.
type CallId = (Arc<str>, u32);

#[derive(Default)]
pub(crate) struct History {
    /// Oldest first, in whichever order the journals were read.
    entries: BTreeMap<(Millis, CallId), PastCall>,
    times: HashMap<CallId, Millis>,
    /// One copy of each text that many calls share.
    names: HashSet<Arc<str>>,
}

/// A call, as far as the history needs it, in one line of a journal.
#[derive(Deserialize)]
struct Sighting {
    tool: String,
    subject: String,
    reason: String,
    rule: String,
    class: Class,
    verdict: Verdict,
    outcome: Option<Outcome>,
}

struct PastCall {
    tool: Arc<str>,
    subject: Box<str>,
    reason: Box<str>,
    rule: Arc<str>,
    class: Class,
    verdict: Verdict,
    allowed: bool,
    by: Option<Answerer>,
    grant: Box<[Scope]>,
}

type Found<'a> = (&'a (Millis, CallId), &'a PastCall);

impl History {
    /// Adds a call, or brings it up to date. `grant` is what "Allow for session" offered on its card.
    fn record(&mut self, chat: &str, item: u32, at: Millis, call: Sighting, grant: &[Scope]) {
        let id = (self.name(chat), item);
        let at = *self.times.entry(id.clone()).or_insert(at);
        let key = (at, id);
        let earlier = self.entries.remove(&key);
        // A change of mode can settle a card with another verdict, but it was still shown.
        let asked = !grant.is_empty() || earlier.as_ref().is_some_and(|earlier| earlier.verdict == Verdict::Ask);
        let entry = PastCall {
            tool: self.name(&call.tool),
            subject: call.subject.into(),
            reason: call.reason.into(),
            rule: self.name(&call.rule),
            class: call.class,
            verdict: if asked { Verdict::Ask } else { call.verdict },
            allowed: call.outcome.as_ref().is_some_and(|outcome| outcome.allowed),
            by: call.outcome.as_ref().map(|outcome| outcome.by),
            grant: earlier.filter(|_| grant.is_empty()).map_or_else(|| grant.into(), |earlier| earlier.grant),
        };
        self.entries.insert(key, entry);
    }

    /// Marks a call whose gate is gone, if it was still waiting.
    pub(crate) fn expire(&mut self, chat: &str, item: u32) {
        let id = (self.name(chat), item);
        if let Some(call) = self.times.get(&id).and_then(|&at| self.entries.get_mut(&(at, id.clone()))) {
            call.by.get_or_insert(Answerer::Expired);
        }
    }

    fn forget(&mut self, chat: &str) {
        if self.names.contains(chat) {
            self.entries.retain(|(_, id), _| &*id.0 != chat);
            self.times.retain(|id, _| &*id.0 != chat);
        }
    }

    /// One page of the calls that pass `filter`, latest first, with the count and the chart of them all.
    pub(crate) fn activity(&self, filter: &Filter, offset: u32, limit: u32, now: Millis) -> Reply {
        let found: Vec<_> = self.find(filter, 0).collect();
        Reply::Activity {
            rows: found.iter().rev().skip(offset as usize).take(limit as usize).copied().map(row).collect(),
            total: u32::try_from(found.len()).unwrap_or(u32::MAX),
            chart: chart::buckets(&found, filter.since, now),
        }
    }

    /// The calls that pass `filter`, oldest first, from the time `from` on.
    fn find<'a>(&'a self, filter: &'a Filter, from: Millis) -> impl Iterator<Item = Found<'a>> {
        let mut search = Search::new(&filter.search);
        let start = (filter.since.map_or(from, |since| since.max(from)), (Arc::from(""), 0));
        self.entries.range(start..).filter(move |((_, (chat, _)), entry)| {
            filter.verdict.is_none_or(|verdict| verdict == entry.verdict)
                && filter.allowed.is_none_or(|allowed| entry.by.is_some() && allowed == entry.allowed)
                && filter.by.is_none_or(|by| Some(by) == entry.by)
                && filter.chat.as_deref().is_none_or(|wanted| wanted == &**chat)
                && search.matches(entry)
        })
    }

    fn name(&mut self, text: &str) -> Arc<str> {
        self.names.get(text).cloned().unwrap_or_else(|| {
            let name = Arc::<str>::from(text);
            self.names.insert(name.clone());
            name
        })
    }
}

fn row(((at, (chat, item)), entry): Found<'_>) -> ActivityRow {
    ActivityRow {
        chat: chat.to_string(),
        item: *item,
        at: *at,
        tool: entry.tool.to_string(),
        subject: entry.subject.to_string(),
        class: entry.class,
        verdict: entry.verdict,
        reason: entry.reason.to_string(),
        rule: entry.rule.to_string(),
        allowed: entry.allowed,
        by: entry.by,
    }
}
