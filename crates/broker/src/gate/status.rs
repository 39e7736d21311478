//! The mode in force, the confirmations, and the status that the pages draw.

use hermes_gate_policy::Mode;

use super::plugin::Link;
use super::{Gate, policies};
use crate::ledger::LedgerOf;
use crate::trust::{self, InForce, Settings};
use crate::{Confirmation, Output, Section, Status, WaitingCard, describe, ledger};

impl Gate {
    pub(super) fn apply_settings(&mut self, settings: Settings) {
        self.settings = settings;
        self.catch_up();
        for id in self.settings.foreign(&self.site.ledger(LedgerOf::Workspace).state.consents) {
            self.save(LedgerOf::Workspace, ledger::Record::Consent { id, agreed: None });
        }
        self.weigh_settings();
        // A confirmation ends with the setting that it was for, so that a later change back asks again.
        for which in [LedgerOf::Workspace, LedgerOf::AllWorkspaces] {
            let given = self.site.ledger(which).state.consents.keys();
            let spent = given.filter(|id| trust::follows_setting(id) && !self.in_force.relevant.contains(id));
            for id in spent.cloned().collect::<Vec<_>>() {
                self.save(which, ledger::Record::Consent { id, agreed: None });
            }
        }
        self.reconsider_all();
    }

    pub(super) fn weigh_settings(&mut self) {
        let old = std::mem::replace(&mut self.in_force, InForce::new(&self.settings, self.site.consents())).mode;
        for id in std::mem::take(&mut self.in_force.notes) {
            self.save(LedgerOf::Workspace, ledger::Record::Consent { id, agreed: Some(true) });
        }
        // With no agent, a mode decides nothing.
        if old != self.in_force.mode && !matches!(self.link, Link::Down) {
            self.audit_change("mode", None, [self.in_force.mode.name().to_owned()]);
        }
        if old != self.in_force.mode {
            self.stale(Section::Task);
            for chat in self.turns.keys().cloned().collect::<Vec<_>>() {
                self.show_task(&chat);
            }
        }
    }

    pub(super) fn ask_to_confirm(&mut self, question: Confirmation) {
        if trust::answer(&question.id, self.site.consents()).is_none() && !self.asked.contains(&question) {
            self.asked.push(question);
        }
    }

    pub(super) fn confirm(&mut self, id: &str, agreed: bool) {
        match id.strip_prefix(policies::CONFIRMATION) {
            Some(digest) if agreed => return self.attempt(|gate| gate.confirm_rules(digest, true)),
            Some(_) => return self.decline_rules(id),
            None => {}
        }
        if !self.in_force.confirmations.iter().chain(&self.asked).any(|question| question.id == id) {
            return;
        }
        self.asked.retain(|question| question.id != id);
        if agreed || trust::keeps_refusal(id) {
            self.save(trust::ledger_of(id), ledger::Record::Consent { id: id.into(), agreed: Some(agreed) });
        }
        self.weigh_settings();
        self.reconsider_all();
    }

    /// Sets the workspace's mode aside, for as long as its settings name the same one.
    pub(super) fn use_own_mode(&mut self) {
        let Some(id) = self.in_force.workspace_mode.clone() else { return };
        self.save(LedgerOf::Workspace, ledger::Record::Consent { id, agreed: Some(false) });
        if self.in_force.own_mode == Mode::Yolo {
            self.save(LedgerOf::Workspace, ledger::Record::Consent { id: trust::YOLO_HERE.into(), agreed: Some(true) });
        }
        self.weigh_settings();
        self.reconsider_all();
    }

    pub(super) fn current_status(&self) -> Status {
        let config = &self.site.config;
        let broken = if let Link::Broken(cause) = &self.link { Some(cause) } else { None };
        let unreadable = config
            .error
            .as_ref()
            .map(|error| format!("Every call is blocked until the configuration is put right. {error}"));
        let storage: Vec<_> = self.storage_problems().collect();
        let problems = broken
            .into_iter()
            .chain(&storage)
            .chain(&unreadable)
            .chain(&self.in_force.problems)
            .chain(&config.warnings);
        let waiting = self.waiting.iter().filter_map(|question| {
            let card = question.card.as_ref()?;
            let (title, subject) = describe::headline(&question.redaction);
            let (chat, choices) = (question.request.chat.clone(), card.choices.clone());
            Some(WaitingCard { chat, item: question.item, revision: card.revision, title, subject, choices })
        });
        let ledgers = [LedgerOf::Workspace, LedgerOf::AllWorkspaces].map(|which| self.site.ledger(which).path());
        Status {
            mode: self.mode(None, false),
            forbidden_modes: config.organisation.forbidden_modes.clone(),
            own_mode: self.in_force.own_mode,
            mode_in_workspace: self.in_force.mode_in_workspace,
            agent_path: self.in_force.agent_path.clone(),
            coverage: self.coverage(),
            sandbox: self.sandbox_status(),
            confirmations: self
                .in_force
                .confirmations
                .iter()
                .chain(&self.asked)
                .cloned()
                .chain(self.rule_confirmations())
                .collect(),
            problems: problems.cloned().chain(self.forbidden_mode()).chain(self.overruled_phone()).collect(),
            undo: self.undo.lack(),
            repairable: self.storage.is_damaged(),
            watch: config
                .files
                .iter()
                .map(|file| file.as_str())
                .chain(ledgers)
                .chain([self.site.saved_path(), self.site.chats_folder.as_str()])
                .map(str::to_owned)
                .collect(),
            waiting: waiting.collect(),
            phone: self.phone.status().clone(),
        }
    }

    pub(super) fn publish_status(&mut self) {
        if !self.front.has_pages() {
            return;
        }
        let status = self.current_status();
        if status != self.status {
            self.status = status.clone();
            self.outputs.push(Output::Status { status });
        }
    }
}
