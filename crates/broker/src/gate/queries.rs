//! Answers what the pages ask.

use std::io;

use hermes_gate_action::Call;

use super::Gate;
use super::judge::{Asker, Request};
use super::record::abandon;
use crate::chat::{Chat, StoredItem};
use crate::journal::Budget;
use crate::ledger::LedgerOf;
use crate::{ChatSummary, Item, Millis, Output, PhoneSettings, ProfilePhone, Query, Reply, describe, texts};

/// How much one query reads of the journals, in bytes. It takes some 10 ms.
const SLICE: u64 = 512 << 10;

impl Gate {
    /// Also gives the outputs of what it noticed on the way, such as another window's changes.
    pub fn query(&mut self, query: Query, now: Millis) -> (Reply, Vec<Output>) {
        self.advance(now);
        // An unreadable ledger blocks calls, but the pages can still show the rest.
        self.catch_up();
        let reply = self.look_up(query).unwrap_or_else(|error| Reply::Error { message: error.to_string() });
        (reply, self.conclude())
    }

    /// Reads a slice of what `query` needs, and says whether that was all.
    fn prepare(&mut self, query: &Query) -> io::Result<bool> {
        let mut budget = Budget(SLICE);
        match query {
            Query::Timeline { chat, .. }
            | Query::Rules { chat: Some(chat) }
            | Query::Try { chat: Some(chat), .. }
            | Query::Task { chat: Some(chat) } => self.open_chat(chat, &mut budget),
            Query::Chats { search } if !search.trim().is_empty() => Ok(self.read_archive(&mut budget)),
            Query::Suggestions | Query::Activity { .. } | Query::Export { .. } => Ok(self.read_archive(&mut budget)),
            _ => Ok(true),
        }
    }

    fn open_chat(&mut self, id: &str, budget: &mut Budget) -> io::Result<bool> {
        if !self.chats.contains_key(id) {
            let path = self.site.chat_path(id)?;
            self.opening.entry(id.into()).or_insert_with(|| Chat::new(path)).read_on(&*self.site.store, budget)?;
            if budget.is_spent() {
                return Ok(false);
            }
        }
        self.chat(id).map(|_| true)
    }

    fn read_archive(&mut self, budget: &mut Budget) -> bool {
        let ids = self.site.ledger(LedgerOf::Workspace).state.titles.keys();
        let paths = || ids.filter_map(|id| Some((id.clone(), self.site.chat_path(id).ok()?))).collect();
        if !self.archive.read_on(&*self.site.store, budget, paths) {
            return false;
        }
        let orphans = self.archive.unsettled().filter(|&(chat, item, keeper)| !self.is_kept(chat, item, keeper));
        for (chat, item) in orphans.map(|(chat, item, _)| (chat.clone(), item)).collect::<Vec<_>>() {
            self.archive.history.expire(&chat, item);
        }
        true
    }

    fn look_up(&mut self, query: Query) -> io::Result<Reply> {
        if !self.prepare(&query)? {
            return Ok(Reply::Later);
        }
        Ok(match query {
            Query::Status => Reply::Status { status: self.current_status() },
            Query::Chats { search } => Reply::Chats { chats: self.find_chats(&search.to_lowercase()) },
            Query::Timeline { chat, before, limit } => {
                self.timeline(&chat, before.unwrap_or(u32::MAX), limit as usize)?
            }
            Query::Sides { chat, item, path } => {
                let card = self.waiting.of_item(&chat, item);
                let edit = card.and_then(|question| {
                    question.judgement.edits.iter().find(|edit| texts::exact(edit.path.as_str()) == path)
                });
                let edit =
                    edit.ok_or_else(|| io::Error::other("Only the diff of this change is kept, not the whole file."))?;
                let (before, after) = (edit.before.clone(), edit.after.clone());
                Reply::Sides { before, after }
            }
            Query::Rules { chat } => Reply::Rules(self.rules_view(chat.as_deref())),
            Query::PreviewRule { text, verdict, reach } => match self.preview_rule(&text, verdict, reach) {
                Ok(preview) => Reply::PreviewRule { preview: Some(preview), refusal: None },
                Err(cause) => Reply::PreviewRule { preview: None, refusal: Some(cause) },
            },
            Query::Try { chat, command } => {
                let chat = chat.unwrap_or_default();
                let cwd = self.shell_folders.get(&chat).cloned();
                let request = Request { cwd, ..Request::new(chat, Asker::Call(0), Call::terminal(&command)) };
                let call = describe::exact_view(&request.call, self.judge(&request).findings(&self.site.layout));
                Reply::Try { call: Box::new(call), folder: texts::exact(self.context_of(&request).cwd.as_str()) }
            }
            Query::Task { chat } => Reply::Task {
                lines: self.task_lines(&chat.unwrap_or_default()),
                config: self.site.config.values.clone(),
            },
            Query::Suggestions => Reply::Suggestions {
                suggestions: self.archive.history.suggestions(&self.site.lasting_rules(), &self.site.layout),
            },
            Query::Activity { filter, offset, limit } => {
                self.archive.history.activity(&filter, offset, limit, self.now)
            }
            Query::Export { filter, format, from } => self.archive.history.export(&filter, format, from),
            Query::Topic { server, topic } => {
                if let Some(server) = self.site.config.organisation.phone_server_instead_of(&server) {
                    return Err(io::Error::other(format!("Your organisation has the phone reached through {server}.")));
                }
                let topic = topic.map_or_else(hermes_gate_ntfy::new_topic, Ok).map_err(io::Error::other)?;
                Reply::Topic { qr: hermes_gate_ntfy::qr_code(&server, &topic).map_err(io::Error::other)?, topic }
            }
            Query::ProfilePhone => {
                let profile =
                    ProfilePhone::read(&self.site.hermes_home, &*self.site.store).map_err(io::Error::other)?;
                let PhoneSettings { priority, send_command, .. } = profile.settings();
                let ProfilePhone { server, topic, token, .. } = profile;
                Reply::ProfilePhone { server, topic, token, priority, send_command }
            }
        })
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

    fn as_it_stands(&self, chat: &str, mut entry: StoredItem<Item>) -> StoredItem<Item> {
        if entry.keeper.is_some_and(|keeper| !self.is_kept(chat, entry.item.id, keeper)) {
            abandon(&mut entry, self.now);
        }
        entry
    }

    /// `search` is in lower case.
    fn find_chats(&self, search: &str) -> Vec<ChatSummary> {
        let mut chats = Vec::new();
        for (id, title) in &self.site.ledger(LedgerOf::Workspace).state.titles {
            let Ok(path) = self.site.chat_path(id) else { continue };
            let holds = |word| title.text.to_lowercase().contains(word) || self.archive.mentions(id, word);
            if search.split_whitespace().all(holds) {
                let updated = self.site.store.stamp(&path).map_or(self.now, |stamp| stamp.modified as Millis);
                chats.push(ChatSummary { id: id.clone(), title: title.text.to_string(), updated });
            }
        }
        chats.sort_by_key(|chat| std::cmp::Reverse(chat.updated));
        chats
    }
}
