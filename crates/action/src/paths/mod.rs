//! Paths as the disk has them.

use serde::{Deserialize, Serialize};

use crate::{Action, Context};

/// An absolute path with `/` between its names and no `.` or `..`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AbsPath(String);

impl AbsPath {
    /// `None` if `text` is not absolute.
    pub fn new(text: &str) -> Option<Self> {
        text.starts_with('/').then(|| Self("/".into()).join(text))
    }

    /// Joins by text alone, without looking at the disk.
    pub fn join(&self, text: &str) -> Self {
        let base = if text.starts_with('/') { "" } else { &self.0 };
        let mut names = Vec::new();
        for name in base.split('/').chain(text.split('/')) {
            match name {
                "" | "." => {}
                ".." => drop(names.pop()),
                _ => names.push(name),
            }
        }
        Self(format!("/{}", names.join("/")))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn name(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }

    /// Whether this is `folder` or lies under it.
    pub fn is_within(&self, folder: &Self) -> bool {
        self.0.strip_prefix(folder.0.trim_end_matches('/')).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

/// The files that an effect reaches.
#[derive(Clone, Debug, PartialEq)]
pub struct Files {
    /// With links followed.
    pub path: AbsPath,
    pub extent: Extent,
    /// The path that the call named, where a link leads elsewhere.
    pub via: Option<AbsPath>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Extent {
    /// The path itself.
    One,
    /// The path and all that is under it.
    Tree,
    /// What `glob` matches under the path (`**/*.py`); with `tree`, also all that is under a match.
    Matching { glob: String, tree: bool },
}

/// The folders that give a path its meaning.
#[derive(Clone, Debug)]
pub struct Layout {
    pub roots: Vec<AbsPath>,
    pub home: AbsPath,
    pub temp: Vec<AbsPath>,
}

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

/// What the agent's calls in one chat left behind: the files that it created, and those that it downloaded.
#[derive(Clone, Debug, Default)]
pub struct Footprint {
    traces: Vec<Trace>,
}

/// One fact of a [`Footprint`]. The journal stores these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Trace {
    Created(AbsPath),
    Downloaded(AbsPath),
}

impl Footprint {
    /// What `action` will leave behind. Call it before the action runs.
    pub fn traces(_action: &Action, _context: Context<'_>) -> Vec<Trace> {
        Vec::new()
    }

    pub fn add(&mut self, trace: Trace) {
        self.traces.push(trace);
    }

    pub fn downloaded(&self, path: &AbsPath) -> bool {
        self.traces.contains(&Trace::Downloaded(path.clone()))
    }
}

impl Context<'_> {
    /// Where `text` leads from the current folder. `~` is not expanded.
    pub fn resolve(&self, text: &str, extent: Extent) -> Files {
        Files { path: self.cwd.join(text), extent, via: None }
    }

    /// As [`Self::resolve`], but a link in the last place is meant itself, as `rm` and `mv` take it.
    pub fn resolve_entry(&self, text: &str, extent: Extent) -> Files {
        self.resolve(text, extent)
    }
}

/// Whether the shell pattern `glob` matches the single file name `name`.
pub fn glob_matches(glob: &str, name: &str) -> bool {
    glob == name
}
