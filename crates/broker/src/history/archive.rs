//! Reads the journals of all chats into memory, a slice at a time, when a page first searches them.

use std::collections::HashMap;
use std::io;

use serde::Deserialize;

use super::{History, Sighting};
use crate::chat::{Keeper, Record, StoredItem};
use crate::journal::{Budget, Journal};
use crate::{ChatId, Millis, Store};

/// What looking at a file costs, as so many bytes read.
const COST_OF_A_FILE: u64 = 1 << 10;

#[derive(Default)]
pub(crate) struct Archive {
    pub(crate) history: History,
    chats: HashMap<ChatId, Chat>,
    /// The chats that the round under way has yet to read.
    unread: Vec<ChatId>,
}

struct Chat {
    journal: Journal,
    /// Its messages and the subjects of its calls, in lower case.
    text: String,
    unsettled: HashMap<u32, Keeper>,
}

/// As much of an item as a search needs.
#[derive(Deserialize)]
struct Outline {
    id: u32,
    at: Millis,
    body: OutlineBody,
}

#[derive(Deserialize)]
struct OutlineBody {
    text: Option<String>,
    call: Option<Sighting>,
}

impl Archive {
    pub(crate) fn is_behind(&self, store: &dyn Store) -> bool {
        self.chats.values().any(|chat| chat.journal.is_behind(store))
    }

    /// Reads on in the journals that `paths` gives, and says whether it has read them all.
    pub(crate) fn read_on(
        &mut self,
        store: &dyn Store,
        budget: &mut Budget,
        paths: impl FnOnce() -> HashMap<ChatId, String>,
    ) -> bool {
        if self.unread.is_empty() {
            self.begin_round(paths());
        }
        while let Some(id) = self.unread.last().filter(|_| !budget.is_spent()) {
            let read = self.chats.get_mut(id).map(|chat| chat.read_on(id, store, budget, &mut self.history));
            // A chat that can't be read says so when it is opened, and must not hide the others.
            if !matches!(read, Some(Ok(()))) || !budget.is_spent() {
                self.unread.pop();
            }
            budget.0 = budget.0.saturating_sub(COST_OF_A_FILE);
        }
        self.unread.is_empty()
    }

    fn begin_round(&mut self, paths: HashMap<ChatId, String>) {
        self.chats.extract_if(|id, _| !paths.contains_key(id)).for_each(|(id, _)| self.history.forget(&id));
        for (id, path) in paths {
            let new = || Chat { journal: Journal::new(path), text: String::new(), unsettled: HashMap::new() };
            self.chats.entry(id.clone()).or_insert_with(new);
            self.unread.push(id);
        }
    }

    /// The calls that wait or run, by their journals.
    pub(crate) fn unsettled(&self) -> impl Iterator<Item = (&ChatId, u32, Keeper)> {
        self.chats.iter().flat_map(|(id, chat)| chat.unsettled.iter().map(move |(&item, &keeper)| (id, item, keeper)))
    }

    /// `word` is in lower case.
    pub(crate) fn mentions(&self, chat: &str, word: &str) -> bool {
        self.chats.get(chat).is_some_and(|chat| chat.text.contains(word))
    }
}

impl Chat {
    /// Damaged lines are left out. They are reported when the chat is opened.
    fn read_on(&mut self, id: &str, store: &dyn Store, budget: &mut Budget, history: &mut History) -> io::Result<()> {
        let fold = |record: Record<Outline>, _| {
            let Record::Item(StoredItem { item, offered, keeper }) = record else { return };
            let mut text = item.body.text;
            if let Some(call) = item.body.call {
                let seen = match keeper {
                    Some(keeper) => self.unsettled.insert(item.id, keeper),
                    None => self.unsettled.remove(&item.id),
                };
                text = seen.is_none().then(|| call.subject.to_string());
                history.record(id, item.id, item.at, call, &offered);
            }
            self.text.extend(text.map(|text| text.to_lowercase() + "\n"));
        };
        self.journal.read_on(store, budget, fold).map(drop)
    }
}
