//! What outlasts a chat: the user's confirmations and the list of chats.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use hermes_gate_action::redact::Redacted;
use hermes_gate_policy::Rule;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::journal::{Budget, Journal, Versioned};
use crate::{ChatId, Store};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Record {
    /// Version 1 kept saved rules here. Each is copied to the profile's store of them.
    Rule(Rule),
    RuleDeleted(String),
    /// `None` forgets the answer.
    Consent {
        id: String,
        agreed: Option<bool>,
    },
    Title {
        chat: ChatId,
        title: Title,
    },
    ChatDeleted(ChatId),
    /// A deleted chat's session, which Hermes's own store still has.
    SessionUnwanted(String),
    SessionErased(String),
}

impl Versioned for Record {
    fn upgrade(record: Value) -> Value {
        crate::upgrade::ledger(record)
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Title {
    #[serde(deserialize_with = "Redacted::stored")]
    pub(crate) text: Redacted,
    pub(crate) by_user: bool,
}

#[derive(Default)]
pub(crate) struct LedgerState {
    pub(crate) rules: Vec<Rule>,
    pub(crate) consents: BTreeMap<String, bool>,
    pub(crate) titles: BTreeMap<ChatId, Title>,
    pub(crate) unwanted_sessions: BTreeSet<String>,
}

impl LedgerState {
    fn fold(&mut self, record: Record) {
        match record {
            Record::Rule(rule) => match self.rules.iter_mut().find(|old| old.id == rule.id) {
                Some(old) => *old = rule,
                None => self.rules.push(rule),
            },
            Record::RuleDeleted(id) => self.rules.retain(|rule| rule.id != id),
            Record::Consent { id, agreed: Some(agreed) } => drop(self.consents.insert(id, agreed)),
            Record::Consent { id, agreed: None } => drop(self.consents.remove(&id)),
            Record::Title { chat, title } => drop(self.titles.insert(chat, title)),
            Record::ChatDeleted(chat) => drop(self.titles.remove(&chat)),
            Record::SessionUnwanted(session) => drop(self.unwanted_sessions.insert(session)),
            Record::SessionErased(session) => drop(self.unwanted_sessions.remove(&session)),
        }
    }
}

/// Which of the two ledgers is meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LedgerOf {
    Workspace,
    AllWorkspaces,
}

pub(crate) struct Ledger {
    journal: Journal,
    pub(crate) state: LedgerState,
}

impl Ledger {
    pub(crate) fn new(folder: &str) -> Self {
        Self { journal: Journal::new(format!("{folder}/ledger.jsonl")), state: LedgerState::default() }
    }

    pub(crate) fn path(&self) -> &str {
        self.journal.path()
    }

    /// Fails if it was found damaged.
    pub(crate) fn check(&self) -> io::Result<()> {
        self.journal.check()
    }

    /// Takes in what others have written, and says whether there was anything.
    pub(crate) fn follow(&mut self, store: &dyn Store) -> io::Result<bool> {
        self.journal.follow(store, |record, _| self.state.fold(record))
    }

    pub(crate) fn write(&mut self, store: &dyn Store, record: Record) -> io::Result<()> {
        match self.journal.append(store, &record)? {
            Some(_) => self.state.fold(record),
            None => {
                let mut budget = Budget::ENDLESS;
                self.journal.read_on(store, &mut budget, |record, _| self.state.fold(record))?;
            }
        }
        Ok(())
    }
}
