//! A chat has one turn at a time, however many windows show it.

use super::Gate;
use crate::chat::Record;
use crate::{Level, Millis, Output};

/// A turn that has shown nothing for this long is over, and its window's process id has gone to another program.
const SILENCE: Millis = 30 * 60 * 1000;

impl Gate {
    /// Whether the message must wait for another window's turn. Its prohibitions hold at once.
    pub(super) fn waits_for_other_window(&mut self, chat: &str, message: &str) -> bool {
        if !self.is_busy_elsewhere(chat) {
            return false;
        }
        let waiting = self.turns.entry(chat.into()).or_default().waiting_message.replace(message.into());
        if waiting.as_deref() != Some(message) {
            self.hear_limits(chat, message);
            self.notice(
                chat,
                Level::Info,
                "This chat is open in two windows. The new message waits for this turn to end.",
            );
        }
        self.outputs.push(Output::Busy { chat: chat.into() });
        true
    }

    fn is_busy_elsewhere(&mut self, id: &str) -> bool {
        // A failure to open the chat shows when the message is added.
        let _ = self.chat(id);
        let (store, Some(chat)) = (&*self.site.store, self.chats.get(id)) else { return false };
        let latest = || chat.entry(store, chat.ids_before(u32::MAX).next()?).ok()?;
        chat.state.busy.is_some_and(|process| process != self.site.process && store.is_running(process))
            && latest().is_some_and(|entry| self.now.saturating_sub(entry.item.at) < SILENCE)
    }

    pub(super) fn occupy(&mut self, chat: &str) {
        let _ = self.write(chat, Record::Busy(Some(self.site.process)));
    }

    pub(super) fn vacate(&mut self, id: &str) {
        if self.chats.get(id).is_some_and(|chat| chat.state.busy == Some(self.site.process)) {
            let _ = self.write(id, Record::Busy(None));
        }
    }
}
