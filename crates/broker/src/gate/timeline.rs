//! A chat's turns and messages.

use hermes_gate_action::redact::{make_visible, redact};

use super::Gate;
use super::changes::Snapshots;
use super::questions::{Key, Question};
use crate::chat::{Entry, Record};
use crate::describe::Exposure;
use crate::ledger::{self, Title};
use crate::{Answerer, Body, Coverage, Item, Level, Output, PlanStep, Reach, Section};

const TITLE_CHARS: usize = 80;

/// What is kept of a chat's latest turn.
#[derive(Default)]
pub(super) struct Turn {
    /// The answer or thought that is still growing. Its journal record is written again when it is whole.
    pub(super) stream: Option<Item>,
    plan: Option<Item>,
    pub(super) snapshots: Snapshots,
}

impl Gate {
    pub(super) fn attach(&mut self, chat: &str, session: String) {
        self.sessions.retain(|_, known| known != chat);
        self.sessions.insert(session, chat.into());
    }

    pub(super) fn prompt(&mut self, chat: &str, text: &str, attachments: &[String]) {
        self.end_turn(chat);
        self.turns.insert(chat.into(), Turn::default());
        self.stopped.remove(chat);
        self.catch_up();
        let attachments = attachments.iter().map(|label| Exposure::Stored.text(label)).collect();
        let shown = self.add(chat, Body::User { text: redact(text).into_owned(), attachments });
        if !self.site.ledger(Reach::Workspace).state.titles.contains_key(chat) {
            self.set_title(chat, if text.trim().is_empty() { "New chat" } else { text }, false);
        }
        self.stale(Section::Chats);
        if shown.is_none() {
            return self.refuse(self.storage_problem.clone().unwrap_or_default());
        }
        if self.coverage() == Coverage::None {
            return self.notice(
                chat,
                Level::Error,
                "This was not sent: the gate can't prove that it sees every call. Restart the agent.",
            );
        }
        // A session is stored with its first prompt, since the agent has nothing to load before that.
        let session = self.sessions.iter().find(|(_, known)| *known == chat).map(|(session, _)| session.clone());
        if let Some(session) = session
            .filter(|session| self.chats.get(chat).is_some_and(|chat| chat.state.session.as_ref() != Some(session)))
        {
            let _ = self.write(chat, Record::Session(session));
        }
        self.hear(chat, text);
        self.outputs.push(Output::Deliver { chat: chat.into() });
    }

    pub(super) fn stream(&mut self, chat: &str, thought: bool, text: String) {
        if let Some(Item { id, body, .. }) = self.turns.get_mut(chat).and_then(|turn| turn.stream.as_mut())
            && let (Body::Agent { text: whole }, false) | (Body::Thought { text: whole }, true) = (body, thought)
        {
            whole.push_str(&text);
            return self.outputs.push(Output::Append { chat: chat.into(), item: *id, text });
        }
        if text.trim().is_empty() {
            return;
        }
        // The first piece may end inside a secret, where it can't be known for one. So the item is stored empty.
        let body = |text| if thought { Body::Thought { text } } else { Body::Agent { text } };
        if let Some(item) = self.add(chat, body(String::new())) {
            self.outputs.push(Output::Append { chat: chat.into(), item: item.id, text: text.clone() });
            self.turns.entry(chat.into()).or_default().stream = Some(Item { body: body(text), ..item });
        }
    }

    pub(super) fn close_stream(&mut self, chat: &str) {
        let Some(mut item) = self.turns.get_mut(chat).and_then(|turn| turn.stream.take()) else { return };
        if let Body::Agent { text } | Body::Thought { text } = &mut item.body {
            *text = redact(text).into_owned();
        }
        let _ = self.write(chat, Record::Item(item.into()));
    }

    pub(super) fn plan(&mut self, chat: &str, steps: Vec<PlanStep>) {
        let steps = steps.into_iter().map(|step| PlanStep { text: Exposure::Stored.text(&step.text), ..step });
        let body = Body::Plan { steps: steps.collect() };
        match self.turns.get(chat).and_then(|turn| turn.plan.as_ref()) {
            Some(&Item { id, at, .. }) => self.put(chat, Item { id, at, body }.into()),
            None => self.turns.entry(chat.into()).or_default().plan = self.add(chat, body),
        }
    }

    pub(super) fn notice(&mut self, chat: &str, level: Level, text: &str) {
        self.add(chat, Body::Notice { level, text: Exposure::Stored.text(text) });
    }

    pub(super) fn stop(&mut self, chat: &str) {
        self.stopped.insert(chat.into());
        self.withdraw(Answerer::Stop, |question| question.request.chat == chat);
    }

    pub(super) fn end_turn(&mut self, chat: &str) {
        self.close_stream(chat);
        self.list_changes(chat);
    }

    pub(super) fn set_title(&mut self, chat: &str, text: &str, by_user: bool) {
        let old = self.site.ledger(Reach::Workspace).state.titles.get(chat);
        let is_first = old.is_none() && self.turns.contains_key(chat);
        if text.trim().is_empty()
            || !(by_user || is_first || old.is_some_and(|old| !old.by_user))
            || self.site.chat_path(chat).is_err()
        {
            return;
        }
        let line = redact(text).split_whitespace().take(TITLE_CHARS).collect::<Vec<_>>().join(" ");
        let mut text: String = make_visible(&line).chars().take(TITLE_CHARS).collect();
        if text.len() < line.len() {
            text.push('…');
        }
        self.save(Reach::Workspace, ledger::Record::Title { chat: chat.into(), title: Title { text, by_user } });
        self.stale(Section::Chats);
    }

    pub(super) fn delete_chat(&mut self, chat: &str) {
        if self.save(Reach::Workspace, ledger::Record::ChatDeleted(chat.into())) {
            self.discard_chat(chat);
            [Section::Chats, Section::Activity].into_iter().for_each(|topic| self.stale(topic));
        }
    }

    /// Withdraws a chat's cards and removes its journal. The audit log keeps its records.
    pub(super) fn discard_chat(&mut self, chat: &str) {
        self.withdraw(Answerer::Stop, |question| question.request.chat == chat);
        self.abort_draft(chat, "the chat was closed");
        self.running.retain(|_, running| running.chat != chat);
        self.sessions.retain(|_, known| known != chat);
        self.turns.remove(chat);
        self.stopped.remove(chat);
        self.chats.remove(chat);
        if let Ok(path) = self.site.chat_path(chat)
            && self.site.store.stamp(&path).is_some()
            && let Err(error) = self.site.store.remove(&path)
        {
            self.refuse(format!("{path} could not be removed: {error}"));
        }
    }

    /// Adds an item at the end of a chat in the editor.
    pub(super) fn add(&mut self, chat: &str, body: Body) -> Option<Item> {
        if !self.front.has_pages() {
            return None;
        }
        self.close_stream(chat);
        let id = self.chat(chat).and_then(|chat| chat.next_id()).map_err(|error| self.storage_failed(&error)).ok()?;
        let item = Item { id, at: self.now, body };
        self.put(chat, item.clone().into());
        Some(item)
    }

    pub(super) fn show_item(&mut self, chat: &str, item: Item) {
        if self.front.has_pages() {
            self.outputs.push(Output::Item { chat: chat.into(), item: Box::new(item) });
        }
    }

    /// Shows a waiting card as it is now.
    pub(super) fn show(&mut self, key: Key) {
        if let Some(question) =
            self.waiting.get(key).filter(|question| question.card.is_some() && self.front.has_pages())
        {
            let (chat, item) = (question.request.chat.clone(), self.card_item(question));
            self.show_item(&chat, item);
        }
    }

    pub(super) fn card_item(&self, question: &Question) -> Item {
        Item {
            id: question.item,
            at: question.at,
            body: Body::Call { call: Box::new(self.view(question, Exposure::Exact)) },
        }
    }
}

impl From<Item> for Entry {
    fn from(item: Item) -> Self {
        Self { item, offered: Vec::new(), keeper: None }
    }
}
