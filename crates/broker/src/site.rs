//! The surroundings that every decision shares: folders, configuration, guards and saved rules.

use std::collections::BTreeMap;
use std::io;

use hermes_gate_action::Context;
use hermes_gate_action::paths::{AbsPath, Footprint, Layout};
use hermes_gate_policy::{Config, Guards, OwnPlaces, RuleSet, Sources, digest};

use crate::ledger::{self, Ledger};
use crate::trust::Consents;
use crate::{Reach, Setup, Stamp, Store};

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
    /// The rules of both ledgers.
    pub(crate) saved: RuleSet,
    stamps: Vec<Option<Stamp>>,
    everywhere: Ledger,
    workspace: Ledger,
    pub(crate) storage: AbsPath,
    pub(crate) chats_folder: String,
    no_footprint: Footprint,
}

impl Site {
    pub(crate) fn new(setup: Setup, store: Box<dyn Store>) -> Result<Self, SetupError> {
        let layout =
            Layout::new(all_absolute(&setup.roots)?, absolute(&setup.home)?, all_absolute(&setup.temp)?, &*store);
        let hermes_home = absolute(&setup.hermes_home)?;
        let mut own = OwnPlaces { paths: all_absolute(&setup.own_paths)?, ..OwnPlaces::default() };
        let storage = absolute(&setup.storage)?;
        own.paths.push(storage.clone());
        let folder = format!("{}/workspaces/{}", setup.storage, digest(&setup.workspace, 16));
        let config =
            Config::load(Sources { home: &layout.home, hermes_home: &hermes_home, env: &setup.env, disk: &*store });
        let guards = Guards::new(&config, config.context(&layout, &*store, &Footprint::default()), &own);
        let mut site = Self {
            store,
            process: setup.process,
            layout,
            hermes_home,
            env: setup.env,
            own,
            config,
            guards,
            saved: RuleSet::default(),
            stamps: Vec::new(),
            everywhere: Ledger::new(&setup.storage),
            workspace: Ledger::new(&folder),
            storage,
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
    pub(crate) fn reconfigure(&mut self) {
        let (files, stamps) = (self.config.files.clone(), self.config_stamps());
        self.config = Config::load(Sources {
            home: &self.layout.home,
            hermes_home: &self.hermes_home,
            env: &self.env,
            disk: &*self.store,
        });
        // Stamps from before the reading show a change that came during it.
        self.stamps = if files == self.config.files { stamps } else { self.config_stamps() };
        self.guards = Guards::new(&self.config, self.context(), &self.own);
    }

    /// Reads the configuration again if one of its files has changed, and says whether one has.
    pub(crate) fn follow_config(&mut self) -> bool {
        let changed = self.config_stamps() != self.stamps;
        if changed {
            self.reconfigure();
        }
        changed
    }

    fn config_stamps(&self) -> Vec<Option<Stamp>> {
        self.config.files.iter().map(|file| self.store.stamp(file.as_str())).collect()
    }

    /// Takes in what other windows have saved, and says whether there was anything.
    pub(crate) fn follow_ledgers(&mut self) -> io::Result<bool> {
        let changed = [self.everywhere.follow(&*self.store), self.workspace.follow(&*self.store)];
        if !matches!(changed, [Ok(false), Ok(false)]) {
            self.gather_rules();
        }
        changed.into_iter().try_fold(false, |any, changed| Ok(any | changed?))
    }

    /// Fails if a file of saved rules was found damaged.
    pub(crate) fn check(&self) -> io::Result<()> {
        self.everywhere.check().and(self.workspace.check())
    }

    pub(crate) fn ledger(&self, reach: Reach) -> &Ledger {
        match reach {
            Reach::Workspace => &self.workspace,
            Reach::Everywhere => &self.everywhere,
        }
    }

    pub(crate) fn save(&mut self, reach: Reach, record: ledger::Record) -> io::Result<()> {
        let ledger = match reach {
            Reach::Workspace => &mut self.workspace,
            Reach::Everywhere => &mut self.everywhere,
        };
        let written = ledger.write(&*self.store, record);
        self.gather_rules();
        written
    }

    fn gather_rules(&mut self) {
        self.saved = RuleSet::default();
        for rule in self.everywhere.state.rules.iter().chain(&self.workspace.state.rules) {
            self.saved.insert(rule.clone());
        }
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
