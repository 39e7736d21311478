//! Holds what the agent reports of a turn against what its plugin has seen of it.
//!
//! A proof at the start shows only that one process is gated. The tools may yet run in another, or lose the hook later.

use super::Gate;
use crate::{Coverage, Level};

/// What the plugin has seen of a turn that the editor has begun.
pub(super) struct Witnessed {
    /// Hermes answers its own commands, such as `/help`, without a turn.
    may_be_command: bool,
    announced: bool,
    /// The agent's own calls that the plugin has brought, less those that the agent has reported.
    unreported: u32,
}

impl Witnessed {
    pub(super) fn new(message: &str) -> Self {
        Self { may_be_command: message.trim_start().starts_with('/'), announced: false, unreported: 0 }
    }
}

impl Gate {
    /// `None` for an agent without the plugin, and for a turn that began before this gate took over from a crashed one.
    fn witnessed(&mut self, chat: &str) -> Option<&mut Witnessed> {
        let is_gated = self.coverage() == Coverage::Full;
        self.turns.get_mut(chat)?.witnessed.as_mut().filter(|_| is_gated)
    }

    pub(super) fn witness_turn(&mut self, chat: &str) {
        if let Some(turn) = self.witnessed(chat) {
            turn.announced = true;
        }
    }

    pub(super) fn witness_call(&mut self, chat: &str) {
        if let Some(turn) = self.witnessed(chat) {
            turn.unreported += 1;
        }
    }

    /// The agent has said something. Returns whether it may go on.
    pub(super) fn check_speech(&mut self, chat: &str) -> bool {
        let is_stopped = self.stopped.contains(chat);
        let unseen = self.witnessed(chat).is_some_and(|turn| !(turn.announced || turn.may_be_command || is_stopped));
        if unseen {
            self.halt(chat, "it began a turn that the gate was not told of, so its tools may run ungated");
        }
        !unseen
    }

    /// The agent reports a call. Its reports share no id with the plugin's calls, so they are counted.
    pub(super) fn check_reported_call(&mut self, chat: &str, title: &str) {
        if self.coverage() == Coverage::Partial {
            // With no plugin, this is all that is known of the calls that the agent doesn't ask about.
            return self.notice(chat, Level::Info, &format!("Tool call: {title}"));
        }
        match self.witnessed(chat) {
            Some(turn) if turn.unreported > 0 => turn.unreported -= 1,
            Some(_) => {
                let title = self.secrets(chat).scrub(title).cut(200);
                self.halt(chat, &format!("it made a call that the gate never saw, and that may have run ({title})"));
            }
            None => {}
        }
    }

    fn halt(&mut self, chat: &str, cause: &str) {
        let message = format!("Hermes was stopped: {cause}.");
        self.notice(chat, Level::Error, &message);
        self.audit_change("ungated", Some(chat), [message.clone()]);
        self.give_up_link(message);
    }
}
