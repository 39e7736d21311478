//! Answers what the pages ask.

use std::collections::HashMap;
use std::io;

use hermes_gate_action::Call;
use hermes_gate_action::redact::make_visible;
use hermes_gate_policy::Rule;
use serde::Deserialize;

use super::Gate;
use super::judge::{Asker, Request};
use super::record::abandon;
use crate::chat::{Entry, Record};
use crate::describe::{self, Exposure};
use crate::history::History;
use crate::journal::Journal;
use crate::{Body, ChatId, ChatSummary, Millis, Output, Query, Reach, Reply, RuleView};

/// The calls of all chats. It is read from the journals when a page first asks for it.
#[derive(Default)]
pub(super) struct Activity {
    history: History,
    journals: HashMap<ChatId, Journal>,
}

impl Gate {
    /// Also gives the outputs of what it noticed on the way, such as another window's changes.
    pub fn query(&mut self, query: Query, now: Millis) -> (Reply, Vec<Output>) {
        self.advance(now);
        // An unreadable ledger blocks calls, but the pages can still show the rest.
        self.catch_up();
        let reply = self.look_up(query).unwrap_or_else(|error| Reply::Error { message: error.to_string() });
        (reply, self.conclude())
    }

    fn look_up(&mut self, query: Query) -> io::Result<Reply> {
        if let Query::Timeline { chat, .. }
        | Query::Rules { chat: Some(chat) }
        | Query::Try { chat: Some(chat), .. }
        | Query::Task { chat: Some(chat) } = &query
        {
            self.chat(chat)?;
        }
        if let Query::Suggestions | Query::Activity { .. } | Query::Export { .. } = query {
            self.follow_activity()?;
        }
        Ok(match query {
            Query::Status => Reply::Status { status: self.current_status() },
            Query::Chats { search } => Reply::Chats { chats: self.find_chats(&search.trim().to_lowercase()) },
            Query::Timeline { chat, before, limit } => {
                self.timeline(&chat, before.unwrap_or(u32::MAX), limit as usize)?
            }
            Query::Sides { chat, item, path } => {
                let card = self.waiting.of_item(&chat, item);
                let edit =
                    card.and_then(|question| question.judgement.edits.iter().find(|edit| edit.path.as_str() == path));
                let sides = edit
                    .map(|edit| (edit.before.clone(), edit.after.clone()))
                    .or_else(|| self.turns.get(&chat)?.snapshots.sides(item, &path));
                let (before, after) = sides
                    .ok_or_else(|| io::Error::other("Only the diff of this change is kept, not the whole file."))?;
                Reply::Sides { before, after }
            }
            Query::Rules { chat } => {
                let session =
                    chat.and_then(|chat| self.chats.get(&chat)).into_iter().flat_map(|chat| chat.state.rules.iter());
                let saved = |reach| self.site.ledger(reach).state.rules.iter().map(move |rule| (rule, Some(reach)));
                Reply::Rules {
                    session: session.map(|rule| self.rule_view(rule, None)).collect(),
                    saved: saved(Reach::Workspace)
                        .chain(saved(Reach::Everywhere))
                        .map(|(rule, reach)| self.rule_view(rule, reach))
                        .collect(),
                }
            }
            Query::Try { chat, command } => {
                let request = Request::new(chat.unwrap_or_default(), Asker::Call(0), Call::terminal(&command));
                let judged = self.judge(&request);
                let call = describe::call_view(
                    &request.call,
                    &judged.action,
                    &judged.decision,
                    &[],
                    &self.site.layout,
                    Exposure::Exact,
                );
                Reply::Try { call: Box::new(call) }
            }
            Query::Task { chat } => Reply::Task {
                lines: self.task_lines(&chat.unwrap_or_default()),
                config: self.site.config.values.clone(),
            },
            Query::Suggestions => Reply::Suggestions {
                suggestions: self.activity.history.suggestions(&self.site.saved, &self.site.layout),
            },
            Query::Activity { filter, offset, limit } => {
                self.activity.history.activity(&filter, offset, limit, self.now)
            }
            Query::Export { filter, format } => Reply::Export { text: self.activity.history.export(&filter, format) },
            Query::Topic { server, topic } => {
                let topic = topic.map_or_else(hermes_gate_ntfy::new_topic, Ok).map_err(io::Error::other)?;
                Reply::Topic { qr: hermes_gate_ntfy::qr_code(&server, &topic).map_err(io::Error::other)?, topic }
            }
            Query::ProfilePhone => {
                let profile =
                    crate::ProfilePhone::read(&self.site.hermes_home, &*self.site.store).map_err(io::Error::other)?;
                Reply::ProfilePhone { server: profile.server, topic: profile.topic, token: profile.token }
            }
        })
    }

    fn rule_view(&self, rule: &Rule, reach: Option<Reach>) -> RuleView {
        let layout = &self.site.layout;
        let scope = make_visible(&rule.scope.describe(layout)).into_owned();
        RuleView { id: rule.id.clone(), verdict: rule.verdict, scope, source: rule.scope.source(layout), reach }
    }

    fn timeline(&mut self, id: &str, before: u32, limit: usize) -> io::Result<Reply> {
        self.expire_orphans(id);
        let chat = self.chats.get(id).ok_or(io::ErrorKind::NotFound)?;
        let stream = self.turns.get(id).and_then(|turn| turn.stream.as_ref());
        let (mut ids, mut items) = (chat.ids_before(before), Vec::new());
        for item in ids.by_ref().take(limit) {
            let card = self.waiting.of_item(id, item);
            match card
                .map(|question| self.card_item(question))
                .or_else(|| stream.filter(|stream| stream.id == item).cloned())
            {
                Some(live) => items.push(live),
                None => {
                    items.extend(chat.entry(&*self.site.store, item)?.map(|entry| self.as_it_stands(id, entry).item))
                }
            }
        }
        items.reverse();
        let is_elsewhere = |(&item, &keeper): (&u32, &crate::chat::Keeper)| {
            keeper.process != self.site.process && keeper.deadline.is_some() && self.is_kept(id, item, keeper)
        };
        let elsewhere = chat.state.unsettled.iter().any(is_elsewhere);
        Ok(Reply::Timeline { items, more: ids.next().is_some(), session: chat.state.session.clone(), elsewhere })
    }

    fn as_it_stands(&self, chat: &str, mut entry: Entry) -> Entry {
        if entry.keeper.is_some_and(|keeper| !self.is_kept(chat, entry.item.id, keeper)) {
            abandon(&mut entry, self.now);
        }
        entry
    }

    fn find_chats(&self, search: &str) -> Vec<ChatSummary> {
        let mut chats = Vec::new();
        for (id, title) in &self.site.ledger(Reach::Workspace).state.titles {
            let Ok(path) = self.site.chat_path(id) else { continue };
            if title.text.to_lowercase().contains(search) || self.mentions(&path, search) {
                let updated = self.site.store.stamp(&path).map_or(self.now, |stamp| stamp.modified as Millis);
                chats.push(ChatSummary { id: id.clone(), title: title.text.clone(), updated });
            }
        }
        chats.sort_by_key(|chat| std::cmp::Reverse(chat.updated));
        chats
    }

    fn mentions(&self, path: &str, search: &str) -> bool {
        #[derive(Deserialize)]
        struct Message {
            body: Text,
        }
        #[derive(Deserialize)]
        struct Text {
            text: Option<String>,
        }

        let mut found = false;
        // A journal that can't be read is still found by its title.
        let _ = Journal::new(path.into()).follow(&*self.site.store, |record: Record<Message>, _| {
            if let (false, Record::Item(entry)) = (found, record) {
                found = entry.item.body.text.is_some_and(|text| text.to_lowercase().contains(search));
            }
        });
        found
    }

    pub(super) fn activity_is_behind(&self) -> bool {
        self.activity.journals.values().any(|journal| journal.is_behind(&*self.site.store))
    }

    fn follow_activity(&mut self) -> io::Result<()> {
        let Activity { mut history, mut journals } = std::mem::take(&mut self.activity);
        let titles = &self.site.ledger(Reach::Workspace).state.titles;
        journals.extract_if(|id, _| !titles.contains_key(id)).for_each(|(id, _)| history.forget(&id));
        for id in titles.keys() {
            let path = self.site.chat_path(id)?;
            let mut unsettled = HashMap::new();
            let mut record = |entry: &Entry| {
                if let Body::Call { call } = &entry.item.body {
                    history.record(id, entry.item.id, entry.item.at, call, &entry.offered);
                }
            };
            journals.entry(id.clone()).or_insert_with(|| Journal::new(path)).follow(
                &*self.site.store,
                |line: Record, _| {
                    if let Record::Item(entry) = line {
                        record(&entry);
                        match entry.keeper {
                            Some(_) => unsettled.insert(entry.item.id, entry),
                            None => unsettled.remove(&entry.item.id),
                        };
                    }
                },
            )?;
            unsettled.into_values().for_each(|entry| record(&self.as_it_stands(id, entry)));
        }
        self.activity = Activity { history, journals };
        Ok(())
    }
}
