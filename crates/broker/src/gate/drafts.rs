//! The requests to a model that are under way, at most one for each chat.

use std::collections::BTreeMap;

use hermes_gate_policy::task::{DraftReply, Drafter};

use crate::{ChatId, HttpEvent, Millis};

const MOST_REPLY: usize = 1 << 20;

pub(super) struct Drafting {
    pub(super) id: u32,
    pub(super) drafter: Drafter,
    /// For all attempts together.
    pub(super) deadline: Millis,
    status: u16,
    body: String,
}

impl Drafting {
    pub(super) fn http_id(&self) -> String {
        format!("draft:{}", self.id)
    }
}

#[derive(Default)]
pub(super) struct Drafts {
    by_chat: BTreeMap<ChatId, Drafting>,
    last_id: u32,
}

impl Drafts {
    pub(super) fn start(&mut self, chat: &str, drafter: Drafter, deadline: Millis) -> &Drafting {
        self.last_id += 1;
        let draft = Drafting { id: self.last_id, drafter, deadline, status: 0, body: String::new() };
        self.by_chat.entry(chat.into()).insert_entry(draft).into_mut()
    }

    pub(super) fn take(&mut self, chat: &str) -> Option<Drafting> {
        self.by_chat.remove(chat)
    }

    /// When a chat's draft is given up, if one is under way.
    pub(super) fn deadline(&self, chat: &str) -> Option<Millis> {
        self.by_chat.get(chat).map(|draft| draft.deadline)
    }

    pub(super) fn next_deadline(&self) -> Option<Millis> {
        self.by_chat.values().map(|draft| draft.deadline).min()
    }

    pub(super) fn chats_of(&self, which: impl Fn(&Drafting) -> bool) -> Vec<ChatId> {
        self.by_chat.iter().filter(|(_, draft)| which(draft)).map(|(chat, _)| chat.clone()).collect()
    }

    /// Takes in news of a request. Once that has ended, gives its chat and its reply.
    pub(super) fn handle_http(&mut self, id: &str, event: HttpEvent) -> Option<(ChatId, DraftReply)> {
        let (chat, draft) = self.by_chat.iter_mut().find(|(_, draft)| draft.http_id() == id)?;
        let reply = match event {
            HttpEvent::Status { code } => {
                draft.status = code;
                return None;
            }
            HttpEvent::Line { text } if draft.body.len() + text.len() < MOST_REPLY => {
                draft.body.extend([&text, "\n"]);
                return None;
            }
            HttpEvent::Line { .. } => DraftReply::Failed("the model's answer is over 1 MB".into()),
            HttpEvent::End => DraftReply::Http { status: draft.status, body: std::mem::take(&mut draft.body) },
            HttpEvent::Failed { cause } => DraftReply::Failed(cause),
        };
        Some((chat.clone(), reply))
    }

    /// Keeps the time left as it was, after the clock was set back.
    pub(super) fn pull_deadlines(&mut self, millis: Millis) {
        self.by_chat.values_mut().for_each(|draft| draft.deadline = draft.deadline.saturating_sub(millis));
    }
}
