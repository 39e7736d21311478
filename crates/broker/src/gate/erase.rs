//! Hermes keeps its own copy of each chat, which its search would find after the chat is deleted.

use super::Gate;
use crate::Coverage;
use crate::ledger::LedgerOf;
use crate::ledger::Record;
use crate::wire::ToPlugin;

impl Gate {
    /// The sessions stay listed until the plugin has erased them, since Hermes may not be running now.
    pub(super) fn erase_sessions_of(&mut self, id: &str) {
        // Of a damaged journal, as much counts as can be read.
        let _ = self.chat(id);
        let mut sessions = self.chats.get(id).map(|chat| chat.state.all_sessions.clone()).unwrap_or_default();
        sessions.extend(self.sessions.iter().filter(|(_, chat)| *chat == id).map(|(session, _)| session.clone()));
        for session in sessions {
            self.save(LedgerOf::Workspace, Record::SessionUnwanted(session.clone()));
            self.ask_to_erase(session);
        }
    }

    pub(super) fn erase_unwanted_sessions(&mut self) {
        if !self.front.has_pages() {
            return;
        }
        self.catch_up();
        for session in self.site.ledger(LedgerOf::Workspace).state.unwanted_sessions.clone() {
            self.ask_to_erase(session);
        }
    }

    fn ask_to_erase(&mut self, session: String) {
        if self.coverage() == Coverage::Full {
            self.tell_plugin(&ToPlugin::Erase { session });
        }
    }

    pub(super) fn erased(&mut self, session: String, error: Option<&str>) {
        match error {
            None => drop(self.save(LedgerOf::Workspace, Record::SessionErased(session))),
            Some(error) => self
                .refuse(format!("Hermes still has a deleted chat ({error}). That is tried again at its next start.")),
        }
    }
}
