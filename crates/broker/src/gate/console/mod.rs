//! Carries out the commands that `hermes-gate` and `/fence` share.

mod examples;
mod rules;
mod why;

use super::Gate;
use crate::Millis;
use crate::commands::{Command, Printout, RulesAction};

impl Gate {
    /// For `hermes-gate`. With `session`, it also sees that terminal chat's grants and records.
    pub fn command(&mut self, command: Command, session: Option<&str>, now: Millis) -> Printout {
        self.advance(now);
        let opened = session.map_or(Ok(()), |chat| self.chat(chat).and_then(|chat| chat.check()));
        match self.follow_shared().and(opened) {
            Ok(()) => self.carry_out(command, session),
            Err(error) => Printout::refused(self.failure_words(&error)),
        }
    }

    pub(super) fn carry_out(&mut self, command: Command, chat: Option<&str>) -> Printout {
        let printout = match command {
            Command::Why(_) => self.why(chat),
            Command::Rules(args) => match args.action.unwrap_or(RulesAction::List) {
                RulesAction::List => Ok(self.list_rules(chat)),
                RulesAction::Add(rule) => self.add_rule(&rule),
                RulesAction::Remove { rule } => self.remove_rule(&crate::commands::joined(&rule), chat),
                RulesAction::Confirm { revoke } => self.confirm_repositories(!revoke),
                RulesAction::Test { file } => self.test_examples(file.as_deref()),
            },
        };
        printout.unwrap_or_else(Printout::refused)
    }
}
