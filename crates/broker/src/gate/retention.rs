//! How long the journal of a terminal session stays. No page lists them, so nobody else would delete one.

use super::Gate;
use crate::Millis;
use crate::chat::Chat;
use crate::journal::Journal;

const DAY: Millis = 24 * 60 * 60 * 1000;
/// After its last record, for a session that was killed.
const KEPT: Millis = 7 * DAY;
/// The same for any session that has a rule or a prohibition, which must hold when it is resumed.
const KEPT_IF_BINDING: Millis = 365 * DAY;
/// A sweep reads no more than this, and leaves the rest to the next.
const MOST_BYTES: u64 = 32 << 20;

impl Gate {
    /// The session is over for now. Hermes may resume it.
    pub(super) fn end_session(&mut self, id: &str) {
        let now = self.now;
        match self.chat(id).map(|chat| chat.binds(now)) {
            Ok(false) => self.discard_chat(id),
            _ => self.close_chat(id),
        }
        self.sweep_journals();
    }

    /// Deletes the journals that have had their time. Of all gates together, one a day does so.
    pub(super) fn sweep_journals(&self) {
        if self.front.has_pages() {
            return;
        }
        let (store, folder) = (&*self.site.store, &self.site.chats_folder);
        let idle =
            |path: &str| store.stamp(path).map(|stamp| (self.now.saturating_sub(stamp.modified as Millis), stamp.size));
        let mark = format!("{folder}/swept");
        if idle(&mark).is_some_and(|(since, _)| since < DAY) {
            return;
        }
        let mut read = 0;
        for (name, _) in store.list(folder).into_iter().flatten().filter(|(name, _)| name.ends_with(".jsonl")) {
            let path = format!("{folder}/{name}");
            let Some((since, size)) = idle(&path).filter(|(since, _)| *since > KEPT) else { continue };
            let mut chat = Chat::new(path.clone());
            if since > KEPT_IF_BINDING || (chat.follow(store).is_ok() && !chat.binds(self.now)) {
                read += size;
                let _ = Journal::delete(store, &path);
            }
            if read > MOST_BYTES {
                return;
            }
        }
        let _ = store.append(&mark, "\n");
    }
}
