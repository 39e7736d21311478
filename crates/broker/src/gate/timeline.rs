//! A chat's turns and messages.

use hermes_gate_action::redact::{Redacted, make_visible};

use super::Gate;
use super::failure::Failures;
use super::proof::Witnessed;
use super::questions::{Key, Question};
use crate::chat::{Record, StoredItem};
use crate::journal::Journal;
use crate::ledger::{self, LedgerOf, Title};
use crate::{Answerer, Body, Coverage, Item, Level, Output, PlanStep, Section, texts};

const TITLE_CHARS: usize = 80;

/// What is kept of a chat's latest turn.
#[derive(Default)]
pub(super) struct Turn {
    /// The answer or thought that is still growing. Its journal record is written again when it is whole.
    pub(super) stream: Option<Item>,
    plan: Option<Item<Redacted>>,
    pub(super) witnessed: Option<Witnessed>,
    pub(super) failures: Failures,
    /// The message that waits for another window's turn.
    pub(super) waiting_message: Option<String>,
}

impl Gate {
    pub(super) fn attach(&mut self, chat: &str, session: String) {
        self.sessions.retain(|_, known| known != chat);
        self.sessions.insert(session, chat.into());
    }

    pub(super) fn prompt(&mut self, chat: &str, text: &str, attachments: &[String]) {
        self.end_turn(chat);
        if self.waits_for_other_window(chat, text) {
            return;
        }
        self.turns.insert(chat.into(), Turn { witnessed: Some(Witnessed::new(text)), ..Turn::default() });
        self.stopped.remove(chat);
        self.catch_up();
        self.learn_secrets(chat, text);
        let secrets = self.secrets(chat);
        let attachments = attachments.iter().map(|label| texts::stored(label, secrets)).collect();
        let shown = self.add(chat, Body::User { text: secrets.scrub(text), attachments });
        if !self.site.ledger(LedgerOf::Workspace).state.titles.contains_key(chat) {
            self.set_title(chat, if text.trim().is_empty() { "New chat" } else { text }, false);
        }
        self.stale(Section::Chats);
        if shown.is_none() {
            let problem = self.storage_problems().next();
            return self.refuse(problem.unwrap_or_default());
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
        self.occupy(chat);
        self.hear(chat, text);
        self.outputs.push(Output::Deliver { chat: chat.into() });
    }

    pub(super) fn stream(&mut self, chat: &str, thought: bool, text: String) {
        if !self.check_speech(chat) {
            return;
        }
        let text = match self.turns.get_mut(chat) {
            Some(turn) if !thought => turn.failures.without_echo(text),
            _ => text,
        };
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
        if let Some(Item { id, at, .. }) = self.add(chat, streamed(thought, Redacted::default())) {
            self.outputs.push(Output::Append { chat: chat.into(), item: id, text: text.clone() });
            self.turns.entry(chat.into()).or_default().stream = Some(Item { id, at, body: streamed(thought, text) });
        }
    }

    pub(super) fn close_stream(&mut self, chat: &str) {
        let Some(item) = self.turns.get_mut(chat).and_then(|turn| turn.stream.take()) else { return };
        let item = item.map(&|text| self.secrets(chat).scrub(&text));
        let _ = self.write(chat, Record::Item(item.into()));
    }

    pub(super) fn plan(&mut self, chat: &str, steps: Vec<PlanStep>) {
        let steps = steps.into_iter().map(|step| step.map(&|text| texts::stored(&text, self.secrets(chat))));
        let body = Body::Plan { steps: steps.collect() };
        match self.turns.get(chat).and_then(|turn| turn.plan.as_ref()) {
            Some(&Item { id, at, .. }) => self.put(chat, Item { id, at, body }.into()),
            None => self.turns.entry(chat.into()).or_default().plan = self.add(chat, body),
        }
    }

    pub(super) fn notice(&mut self, chat: &str, level: Level, text: &str) {
        self.add(chat, Body::Notice { level, text: texts::stored(text, self.secrets(chat)) });
    }

    pub(super) fn stop(&mut self, chat: &str) {
        self.stopped.insert(chat.into());
        self.withdraw(Answerer::Stop, |question| question.request.chat == chat);
    }

    pub(super) fn turn_ended(&mut self, chat: &str) {
        if self.stopped.contains(chat) {
            self.notice(chat, Level::Info, "This turn was stopped.");
        }
        self.end_turn(chat);
    }

    pub(super) fn end_turn(&mut self, chat: &str) {
        self.close_stream(chat);
        self.list_changes(chat);
        self.vacate(chat);
    }

    pub(super) fn set_title(&mut self, chat: &str, text: &str, by_user: bool) {
        let old = self.site.ledger(LedgerOf::Workspace).state.titles.get(chat);
        let is_first = old.is_none() && self.turns.contains_key(chat);
        if text.trim().is_empty()
            || !(by_user || is_first || old.is_some_and(|old| !old.by_user))
            || self.site.chat_path(chat).is_err()
        {
            return;
        }
        let line = self.secrets(chat).scrub(text).split_whitespace().take(TITLE_CHARS).collect::<Vec<_>>().join(" ");
        let mut text: String = make_visible(&line).chars().take(TITLE_CHARS).collect();
        if text.len() < line.len() {
            text.push('…');
        }
        self.save(
            LedgerOf::Workspace,
            ledger::Record::Title { chat: chat.into(), title: Title { text: Redacted::new(&text), by_user } },
        );
        self.stale(Section::Chats);
    }

    pub(super) fn delete_chat(&mut self, chat: &str) {
        if self.save(LedgerOf::Workspace, ledger::Record::ChatDeleted(chat.into())) {
            self.erase_sessions_of(chat);
            self.discard_chat(chat);
            [Section::Chats, Section::Activity].into_iter().for_each(|topic| self.stale(topic));
        }
    }

    /// Closes a chat and removes its journal. The audit log keeps its records.
    pub(super) fn discard_chat(&mut self, chat: &str) {
        self.close_chat(chat);
        self.chats.remove(chat);
        let Ok(path) = self.site.chat_path(chat) else { return };
        self.storage.forget_damage_of(&path);
        if let Err(error) = Journal::delete(&*self.site.store, &path) {
            self.refuse(format!("{path} could not be removed: {error}"));
        }
    }

    /// Withdraws a chat's cards, and forgets what is not in its journal.
    pub(super) fn close_chat(&mut self, chat: &str) {
        self.withdraw(Answerer::Stop, |question| question.request.chat == chat);
        self.abort_draft(chat, "the chat was closed");
        self.running.retain(|_, running| running.chat != chat);
        self.sessions.retain(|_, known| known != chat);
        self.turns.remove(chat);
        self.stopped.remove(chat);
        self.shell_folders.remove(chat);
    }

    /// Adds an item at the end of a chat in the editor.
    pub(super) fn add(&mut self, chat: &str, body: Body<Redacted>) -> Option<Item<Redacted>> {
        if !self.front.has_pages() {
            return None;
        }
        self.close_stream(chat);
        let id = self.chat(chat).and_then(|chat| chat.next_id()).map_err(|error| self.storage_failed(&error)).ok()?;
        let item = Item { id, at: self.now, body };
        self.put(chat, item.clone().into());
        Some(item)
    }

    pub(super) fn show_stored(&mut self, chat: &str, item: &Item<Redacted>) {
        if self.front.has_pages() {
            self.outputs.push(Output::Item { chat: chat.into(), item: Box::new(item.clone().map(&String::from)) });
        }
    }

    /// Shows a waiting card as it is now.
    pub(super) fn show(&mut self, key: Key) {
        if let Some(question) =
            self.waiting.get(key).filter(|question| question.card.is_some() && self.front.has_pages())
        {
            let (chat, item) = (question.request.chat.clone(), self.card_item(question));
            self.outputs.push(Output::Item { chat, item: Box::new(item) });
        }
    }

    pub(super) fn card_item(&self, question: &Question) -> Item {
        Item { id: question.item, at: question.at, body: Body::Call { call: Box::new(self.exact_view(question)) } }
    }
}

fn streamed<T>(thought: bool, text: T) -> Body<T> {
    if thought { Body::Thought { text } } else { Body::Agent { text } }
}

impl From<Item<Redacted>> for StoredItem {
    fn from(item: Item<Redacted>) -> Self {
        Self { item, offered: Vec::new(), keeper: None }
    }
}
