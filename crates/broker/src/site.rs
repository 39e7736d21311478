//! The surroundings that every decision shares: folders, configuration, guards and saved rules.

use std::collections::BTreeMap;
use std::io;

use hermes_gate_action::Context;
use hermes_gate_action::paths::{AbsPath, Footprint, Layout};
use hermes_gate_policy::{Config, Guards, Outgoing, OwnPlaces, RuleSet, Saved, SavedRule, Sources, Terms, digest};

use crate::ledger::{self, Ledger, LedgerOf};
use crate::saved::{self, SavedStore};
use crate::trust::Consents;
use crate::{Millis, Setup, Stamp, Store};

/// How long the configuration's files must stay as they are before a change may loosen anything.
const QUIET: Millis = 2_000;
const MOST_OUTGOING: usize = 8;
/// How many pauses a gate that has just started waits for an empty file to be written.
const MOST_PAUSES: usize = 250;

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not an absolute path")]
pub struct SetupError(String);

pub(crate) fn absolute(text: &str) -> Result<AbsPath, SetupError> {
    AbsPath::new(text).ok_or_else(|| SetupError(text.into()))
}

pub(crate) fn all_absolute(texts: &[String]) -> Result<Vec<AbsPath>, SetupError> {
    texts.iter().map(|text| absolute(text)).collect()
}

pub(crate) struct Site {
    pub(crate) store: Box<dyn Store>,
    pub(crate) process: u32,
    pub(crate) layout: Layout,
    pub(crate) hermes_home: AbsPath,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) own: OwnPlaces,
    pub(crate) config: Config,
    pub(crate) guards: Guards,
    /// How often those have been made anew.
    pub(crate) revision: u32,
    /// What was in force before the latest changes, oldest first, and until when it still holds.
    pub(crate) outgoing: Vec<Outgoing>,
    pub(crate) outgoing_until: Option<Millis>,
    /// The saved and the confirmed rules that hold here.
    pub(crate) saved: RuleSet,
    saved_store: SavedStore,
    has_followed: bool,
    stamps: Vec<Option<Stamp>>,
    everywhere: Ledger,
    workspace: Ledger,
    pub(crate) chats_folder: String,
    no_footprint: Footprint,
}

impl Site {
    pub(crate) fn new(setup: Setup, store: Box<dyn Store>) -> Result<Self, SetupError> {
        let layout =
            Layout::new(all_absolute(&setup.roots)?, absolute(&setup.home)?, all_absolute(&setup.temp)?, &*store);
        let hermes_home = absolute(&setup.hermes_home)?;
        let storage = Some(absolute(&setup.storage)?);
        let own = OwnPlaces { paths: all_absolute(&setup.own_paths)?, storage, ports: Vec::new() };
        let folder = format!("{}/workspaces/{}", setup.storage, digest(&setup.workspace, 16));
        let config =
            Config::load(Sources { layout: &layout, hermes_home: &hermes_home, env: &setup.env, disk: &*store });
        let guards = Guards::new(&config, config.context(&layout, &*store, &Footprint::default()), &own);
        let mut site = Self {
            saved_store: SavedStore::new(&config.state_home),
            outgoing: Vec::new(),
            outgoing_until: None,
            has_followed: false,
            store,
            process: setup.process,
            layout,
            hermes_home,
            env: setup.env,
            own,
            config,
            guards,
            revision: 0,
            saved: RuleSet::default(),
            stamps: Vec::new(),
            everywhere: Ledger::new(&setup.storage),
            workspace: Ledger::new(&folder),
            chats_folder: format!("{folder}/chats"),
            no_footprint: Footprint::default(),
        };
        site.stamps = site.config_stamps();
        Ok(site)
    }

    /// The context of a call in the workspace's first folder, in a chat that has done nothing yet.
    pub(crate) fn context(&self) -> Context<'_> {
        self.config.context(&self.layout, &*self.store, &self.no_footprint)
    }

    pub(crate) fn set_roots(&mut self, roots: Vec<AbsPath>) {
        self.layout = Layout::new(roots, self.layout.home.clone(), self.layout.temp.clone(), &*self.store);
        self.reconfigure();
    }

    /// Call it after a change to any field that the configuration or the guards are made from.
    pub(crate) fn reconfigure(&mut self) -> Outgoing {
        let stamps = self.config_stamps();
        let config = self.config.reload(Sources {
            layout: &self.layout,
            hermes_home: &self.hermes_home,
            env: &self.env,
            disk: &*self.store,
        });
        let config = std::mem::replace(&mut self.config, config);
        // Stamps from before the reading show a change that came during it.
        self.stamps = if config.files == self.config.files { stamps } else { self.config_stamps() };
        if config.state_home != self.config.state_home {
            self.saved_store = SavedStore::new(&self.config.state_home);
            // Damage shows when the store is next followed.
            let _ = self.saved_store.follow(&*self.store);
        }
        self.gather_rules();
        self.revision += 1;
        let guards = Guards::new(&self.config, self.context(), &self.own);
        Outgoing { config, guards: std::mem::replace(&mut self.guards, guards) }
    }

    /// Reads the configuration again if one of its files has changed, and says whether one has.
    ///
    /// The file may be half-written, so what it said before also holds until it has been left alone for a while.
    pub(crate) fn follow_config(&mut self, now: Millis) -> bool {
        if !std::mem::replace(&mut self.has_followed, true) {
            self.await_writer(now);
        }
        if self.config_stamps() == self.stamps {
            return false;
        }
        let before = self.reconfigure();
        if before.config.error.is_none() {
            self.outgoing.truncate(MOST_OUTGOING - 1);
            self.outgoing.push(before);
        }
        self.outgoing_until = Some(now + QUIET);
        true
    }

    /// A gate that starts while the user's file is being saved has nothing earlier to go by.
    fn await_writer(&self, now: Millis) {
        let is_fresh_and_empty = |stamp: &Stamp| stamp.size == 0 && (now as f64 - stamp.modified).abs() < QUIET as f64;
        if self.stamps.first().is_some_and(|stamp| stamp.as_ref().is_some_and(is_fresh_and_empty)) {
            (0..MOST_PAUSES).take_while(|_| self.config_stamps() == self.stamps).for_each(|_| self.store.pause());
        }
    }

    /// Lets go of the earlier configurations once their time is up, and says whether it did.
    pub(crate) fn drop_outgoing(&mut self, now: Millis) -> bool {
        let is_due = |until: &mut Millis| now >= *until || *until > now + QUIET;
        if self.outgoing_until.take_if(is_due).is_none() || self.config_stamps() != self.stamps {
            return false;
        }
        !std::mem::take(&mut self.outgoing).is_empty()
    }

    fn config_stamps(&self) -> Vec<Option<Stamp>> {
        self.config.files.iter().map(|file| self.store.stamp(file.as_str())).collect()
    }

    /// Takes in what other windows have saved, and says whether there was anything.
    pub(crate) fn follow_ledgers(&mut self) -> io::Result<bool> {
        let store = &*self.store;
        let changed = [self.everywhere.follow(store), self.workspace.follow(store), self.saved_store.follow(store)];
        let carried = if changed.iter().all(Result::is_ok) { self.carry_over() } else { Ok(false) };
        if !matches!((&changed, &carried), ([Ok(false), Ok(false), Ok(false)], Ok(false))) {
            self.gather_rules();
        }
        changed.into_iter().chain([carried]).try_fold(false, |any, changed| Ok(any | changed?))
    }

    /// Copies the rules that version 1 kept in the editor's ledgers to the profile's store, once.
    fn carry_over(&mut self) -> io::Result<bool> {
        let mut carried = false;
        for (ledger, workspace) in [(&self.everywhere, None), (&self.workspace, Some(self.layout.start()))] {
            for rule in &ledger.state.rules {
                let rule = SavedRule::new(rule.verdict, Terms::Scopes(rule.scopes.clone()), workspace.cloned());
                if !self.saved_store.has_ever_held(&rule.id) {
                    self.saved_store.write(&*self.store, saved::Record::Rule(rule))?;
                    carried = true;
                }
            }
        }
        Ok(carried)
    }

    /// All that the profile's store of saved rules holds, for every workspace.
    pub(crate) fn kept(&self) -> &Saved {
        &self.saved_store.state
    }

    /// Stores a change for this workspace. One rule's change doesn't make all the others be read again.
    pub(crate) fn keep(&mut self, record: saved::Record) -> io::Result<()> {
        let written = self.saved_store.write(&*self.store, record.clone());
        match (&written, record) {
            (Ok(true), saved::Record::Rule(rule)) => {
                rule.compile(self.context()).into_iter().for_each(|rule| self.saved.insert(rule));
            }
            (Ok(true), saved::Record::Deleted(id)) => drop(self.saved.remove(&id)),
            _ => self.gather_rules(),
        }
        written.map(drop)
    }

    /// The rules of every layer but the chat's.
    pub(crate) fn lasting_rules(&self) -> [&RuleSet; 3] {
        [&self.config.organisation.rules, &self.config.rules, &self.saved]
    }

    pub(crate) fn saved_path(&self) -> &str {
        self.saved_store.path()
    }

    /// Fails if a file of saved rules was found damaged.
    pub(crate) fn check(&self) -> io::Result<()> {
        self.everywhere.check().and(self.workspace.check()).and(self.saved_store.check())
    }

    pub(crate) fn ledger(&self, which: LedgerOf) -> &Ledger {
        match which {
            LedgerOf::Workspace => &self.workspace,
            LedgerOf::AllWorkspaces => &self.everywhere,
        }
    }

    pub(crate) fn save(&mut self, which: LedgerOf, record: ledger::Record) -> io::Result<()> {
        let ledger = match which {
            LedgerOf::Workspace => &mut self.workspace,
            LedgerOf::AllWorkspaces => &mut self.everywhere,
        };
        ledger.write(&*self.store, record)
    }

    fn gather_rules(&mut self) {
        self.saved = self.kept().in_force(&self.config, self.context());
    }

    pub(crate) fn consents(&self) -> Consents<'_> {
        [&self.everywhere.state.consents, &self.workspace.state.consents]
    }

    pub(crate) fn chat_path(&self, chat: &str) -> io::Result<String> {
        if chat.is_empty()
            || chat.len() > 100
            || !chat.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        {
            return Err(io::Error::other(format!("{chat:?} is not a chat's id")));
        }
        Ok(format!("{}/{chat}.jsonl", self.chats_folder))
    }
}
