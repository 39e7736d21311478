//! The mode in force.

use hermes_gate_policy::{Mode, ModeChoice};

use super::Gate;

impl Gate {
    /// `yolo` is Hermes's own flag.
    pub(super) fn mode(&self, chat: Option<&str>, yolo: bool) -> Mode {
        let chat = chat.and_then(|chat| self.chats.get(chat)?.state.mode);
        let choice = ModeChoice { setting: self.front.mode(self.in_force.mode), chat, yolo_flag: yolo };
        choice.in_force(&self.site.config.organisation)
    }

    /// Says so if the mode that the user has chosen is not the one in force.
    pub(super) fn forbidden_mode(&self) -> Option<String> {
        let (chosen, mode) = (self.front.mode(self.in_force.mode), self.mode(None, false));
        (chosen != mode)
            .then(|| format!("Your organisation forbids the mode {}, so {} applies.", chosen.name(), mode.name()))
    }
}
