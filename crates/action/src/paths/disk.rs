//! The one way in which the core learns about files.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Facts about the disk. Each host implements it.
pub trait Disk {
    /// What is at `path`. A link in the last place is not followed.
    fn entry(&self, path: &str) -> Option<Entry>;
    /// The text of a regular file; `None` if it can't be read or is over `limit` bytes.
    fn read(&self, path: &str, limit: usize) -> Option<String>;
    /// What a folder holds; `None` if it can't be read.
    fn list(&self, path: &str) -> Option<Vec<(String, Entry)>>;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Entry {
    File,
    Folder,
    /// A symbolic link, with its target as stored.
    Link(String),
}

/// A disk in memory, for tests. Folders above an entry come into being with it. `read` and `list` follow no links.
#[derive(Clone, Debug, Default)]
pub struct MemoryDisk {
    entries: BTreeMap<String, (Entry, String)>,
}

impl MemoryDisk {
    pub fn file(self, path: &str, text: &str) -> Self {
        self.with(path, Entry::File, text)
    }

    pub fn folder(self, path: &str) -> Self {
        self.with(path, Entry::Folder, "")
    }

    pub fn link(self, path: &str, target: &str) -> Self {
        self.with(path, Entry::Link(target.into()), "")
    }

    fn with(mut self, path: &str, entry: Entry, text: &str) -> Self {
        for folder in path.match_indices('/').filter_map(|(end, _)| path.get(..end)) {
            self.entries.entry(folder.into()).or_insert((Entry::Folder, String::new()));
        }
        self.entries.insert(path.into(), (entry, text.into()));
        self
    }
}

impl Disk for MemoryDisk {
    fn entry(&self, path: &str) -> Option<Entry> {
        self.entries.get(path.trim_end_matches('/')).map(|(entry, _)| entry.clone())
    }

    fn read(&self, path: &str, limit: usize) -> Option<String> {
        let (entry, text) = self.entries.get(path)?;
        (*entry == Entry::File && text.len() <= limit).then(|| text.clone())
    }

    fn list(&self, path: &str) -> Option<Vec<(String, Entry)>> {
        let prefix = format!("{}/", path.trim_end_matches('/'));
        let below = self.entries.iter().filter_map(|(path, (entry, _))| Some((path.strip_prefix(&prefix)?, entry)));
        let children = below.filter(|(name, _)| !name.contains('/')).map(|(name, entry)| (name.into(), entry.clone()));
        (self.entry(path)? == Entry::Folder).then(|| children.collect())
    }
}
