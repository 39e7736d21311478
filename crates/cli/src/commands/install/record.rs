//! What `install` did to a profile, kept so that `uninstall` can undo it. The plugin reads `program` from it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::lists::Addition;
use crate::store::write_whole;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    version: u32,
    pub(crate) program: PathBuf,
    pub(crate) created_config: bool,
    pub(crate) created_plugins_folder: bool,
    pub(crate) additions: Vec<Addition>,
}

impl Record {
    pub(crate) fn new(created_config: bool, created_plugins_folder: bool) -> Self {
        Self {
            version: VERSION,
            program: PathBuf::new(),
            created_config,
            created_plugins_folder,
            additions: Vec::new(),
        }
    }

    pub(crate) fn read(plugin: &Path) -> anyhow::Result<Option<Self>> {
        let path = plugin.join("install.json");
        let Some(text) = read_if_present(&path)? else { return Ok(None) };
        let record: Self = serde_json::from_str(&text).with_context(|| format!("{} is damaged", path.display()))?;
        anyhow::ensure!(record.version == VERSION, "{} is from a newer hermes-gate", path.display());
        Ok(Some(record))
    }

    pub(crate) fn write(&self, plugin: &Path) -> anyhow::Result<()> {
        replace(&plugin.join("install.json"), &serde_json::to_string_pretty(self)?)
    }
}

pub(crate) fn read_if_present(path: &Path) -> anyhow::Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).with_context(|| format!("can't read {}", path.display())),
    }
}

/// As [`write_whole`]. A new file is for its owner alone.
pub(crate) fn replace(path: &Path, text: &str) -> anyhow::Result<()> {
    write_whole(path, text, &tempfile::Builder::new()).with_context(|| format!("can't write {}", path.display()))
}
