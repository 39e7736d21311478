//! The one store of saved rules, which the editor and the terminal share.

use std::collections::HashMap;
use std::io;

use hermes_gate_action::paths::AbsPath;
use hermes_gate_policy::{Saved, SavedRule};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Store;
use crate::journal::{Journal, Versioned};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Record {
    Rule(SavedRule),
    Deleted(String),
    /// The rules of a repository's file that the user has confirmed. `None` takes that back.
    Confirmed {
        file: AbsPath,
        digest: Option<String>,
    },
}

impl Versioned for Record {
    /// Version 1 had no such file.
    fn upgrade(record: Value) -> Value {
        record
    }
}

pub(crate) struct SavedStore {
    journal: Journal,
    pub(crate) state: Saved,
    /// Every rule that was ever saved here, and whether it still is.
    known: HashMap<String, bool>,
}

/// What is saved in `state_home`.
pub fn read_saved(state_home: &AbsPath, store: &dyn Store) -> io::Result<Saved> {
    let mut saved = SavedStore::new(state_home);
    saved.follow(store)?;
    Ok(saved.state)
}

impl SavedStore {
    pub(crate) fn new(state_home: &AbsPath) -> Self {
        let path = state_home.join("rules.jsonl").to_string();
        Self { journal: Journal::new(path), state: Saved::default(), known: HashMap::new() }
    }

    pub(crate) fn path(&self) -> &str {
        self.journal.path()
    }

    /// Fails if it was found damaged.
    pub(crate) fn check(&self) -> io::Result<()> {
        self.journal.check()
    }

    pub(crate) fn has_ever_held(&self, id: &str) -> bool {
        self.known.contains_key(id)
    }

    /// Takes in what others have written, and says whether there was anything.
    pub(crate) fn follow(&mut self, store: &dyn Store) -> io::Result<bool> {
        let Self { journal, state, known } = self;
        if journal.is_behind(store) && store.stamp(journal.path()).is_none() {
            (*state, *known) = Default::default();
        }
        journal.follow(store, |record, _| fold(state, known, record))
    }

    /// Says whether `record` is all that has changed, with no other writer's between.
    pub(crate) fn write(&mut self, store: &dyn Store, record: Record) -> io::Result<bool> {
        match self.journal.append(store, &record)? {
            Some(_) => fold(&mut self.state, &mut self.known, record),
            None => return self.follow(store).map(|_| false),
        }
        Ok(true)
    }
}

fn fold(state: &mut Saved, known: &mut HashMap<String, bool>, record: Record) {
    match record {
        Record::Rule(rule) => {
            if known.insert(rule.id.clone(), true) != Some(true) {
                state.rules.push(rule);
            }
        }
        Record::Deleted(id) => {
            state.rules.retain(|rule| rule.id != id);
            known.insert(id, false);
        }
        Record::Confirmed { file, digest: Some(digest) } => drop(state.confirmed.insert(file, digest)),
        Record::Confirmed { file, digest: None } => drop(state.confirmed.remove(&file)),
    }
}
