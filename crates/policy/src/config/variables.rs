//! The gate's variables, from the environment and the profile's `.env`.

use hermes_gate_action::paths::{AbsPath, Disk};

use super::Sources;
use super::dotenv::{self, Dotenv};

pub(super) struct Variables<'a> {
    sources: Sources<'a>,
    pub(super) file: AbsPath,
    pub(super) dotenv: Dotenv,
}

/// `AGENTSFENCE_HOME`, without reading the configuration in it.
pub fn state_home(sources: Sources<'_>) -> AbsPath {
    Variables::read(sources, sources.disk).state_home()
}

impl<'a> Variables<'a> {
    pub(super) fn read(sources: Sources<'a>, disk: &dyn Disk) -> Self {
        let file = sources.hermes_home.join(".env");
        Self { sources, dotenv: dotenv::read(&file, disk), file }
    }

    /// Hermes lets the profile's `.env` outrank the environment. An empty variable is unset.
    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.in_file(name).or_else(|| self.in_environment(name))
    }

    /// Where it was set, for an error.
    pub(super) fn place(&self, name: &str) -> String {
        let line = self.in_file(name).and(self.dotenv.line(name));
        line.map_or_else(|| name.into(), |line| format!("{}, line {line}: {name}", self.file))
    }

    /// A relative one is taken from the profile's folder.
    pub(super) fn path(&self, name: &str) -> Option<AbsPath> {
        Some(self.sources.hermes_home.join(&self.expanded(self.get(name)?)))
    }

    pub(super) fn state_home(&self) -> AbsPath {
        self.path("AGENTSFENCE_HOME").unwrap_or_else(|| self.sources.hermes_home.join("agentsfence"))
    }

    /// Both count. The environment's is taken from the workspace, but the `.env`'s must not be one that a workspace brings.
    pub(super) fn policy_files(&self, name: &str) -> Vec<AbsPath> {
        let own = self.in_environment(name).filter(|text| self.in_file(name) != Some(text));
        let own = own.map(|text| self.sources.layout.start().join(&self.expanded(text)));
        own.into_iter().chain(self.in_file(name).and(self.path(name))).collect()
    }

    fn in_file(&self, name: &str) -> Option<&str> {
        self.dotenv.get(name).filter(|value| !value.is_empty())
    }

    fn in_environment(&self, name: &str) -> Option<&str> {
        self.sources.env.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    fn expanded(&self, text: &str) -> String {
        let Sources { layout, hermes_home, .. } = self.sources;
        let known = [("HOME", &layout.home), ("HERMES_HOME", hermes_home)];
        known.iter().fold(layout.expand_home(text).into_owned(), |text, (name, folder)| {
            text.replace(&format!("${{{name}}}"), folder.as_str()).replace(&format!("${name}"), folder.as_str())
        })
    }
}
