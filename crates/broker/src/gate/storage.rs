//! What is wrong with the gate's files, and the ways out: a later try, or a repair.

use std::collections::BTreeMap;
use std::io;

use super::Gate;
use crate::Millis;
use crate::journal::Damage;

/// How often records that could not be written are tried again.
const RETRY: Millis = 2_000;

#[derive(Default)]
pub(super) struct Storage {
    /// Why the last write or read failed.
    pub(super) problem: Option<String>,
    pub(super) audit_failing: bool,
    /// By path.
    damaged: BTreeMap<String, Damage>,
    pub(super) retry_at: Option<Millis>,
}

impl Storage {
    pub(super) fn is_damaged(&self) -> bool {
        !self.damaged.is_empty()
    }

    /// Before all is read again, which finds what is still there.
    pub(super) fn forget_damage(&mut self) {
        self.damaged.clear();
    }

    pub(super) fn forget_damage_of(&mut self, path: &str) {
        self.damaged.remove(path);
    }
}

impl Gate {
    pub(super) fn storage_failed(&mut self, error: &io::Error) {
        let problem = self.failure_words(error);
        let is_new = match Damage::behind(error) {
            Some(damage) => self.storage.damaged.insert(damage.path().into(), damage.clone()).is_none(),
            None => self.storage.problem.replace(problem.clone()).as_ref() != Some(&problem),
        };
        if is_new {
            self.log_warning(&problem);
        }
    }

    pub(super) fn failure_words(&self, error: &io::Error) -> String {
        match Damage::behind(error) {
            Some(damage) => self.damage_words(damage),
            None => format!(
                "The gate can't keep its records ({error}), so no call runs. Free some space, or put that file right."
            ),
        }
    }

    pub(super) fn storage_problems(&self) -> impl Iterator<Item = String> {
        self.storage
            .problem
            .iter()
            .cloned()
            .chain(self.storage.damaged.values().map(|damage| self.damage_words(damage)))
    }

    fn damage_words(&self, damage: &Damage) -> String {
        format!(
            "Calls are blocked, since {damage}, and a denial or prohibition may be lost with it. {} to put back all that has a copy and go on.",
            self.front.repair_step()
        )
    }

    /// Repairs each damaged journal in use, and says how that went.
    pub(super) fn repair(&mut self) -> Result<String, String> {
        self.refresh();
        let mut restored = 0;
        while let Some((path, damage)) = self.storage.damaged.pop_first() {
            restored += damage.repair(&*self.site.store).map_err(|error| {
                self.storage.damaged.insert(path.clone(), damage.clone());
                format!("{path} could not be repaired: {error}")
            })?;
            self.audit_change("repaired", None, [damage.to_string()]);
        }
        self.refresh();
        Ok(format!("No damage is left. Records put back from their copy: {restored}."))
    }

    /// Writes what a full disk has held up, and asks to be woken while any of it is left.
    pub(super) fn retry_writes(&mut self) {
        let behind: Vec<_> =
            self.chats.iter().filter(|(_, chat)| chat.has_backlog()).map(|(id, _)| id.clone()).collect();
        let failing = behind.iter().filter(|id| self.chat(id).is_ok_and(|chat| chat.has_backlog())).count();
        self.storage.retry_at = (failing > 0).then_some(self.now + RETRY);
        if failing == 0 && !behind.is_empty() {
            self.storage_works();
        }
    }

    pub(super) fn storage_works(&mut self) {
        if !self.storage.audit_failing {
            self.storage.problem = None;
        }
    }

    pub(super) fn retry_writes_later(&mut self) {
        self.storage.retry_at.get_or_insert(self.now + RETRY);
    }
}
