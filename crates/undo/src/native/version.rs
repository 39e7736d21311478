//! What is at a path at one moment.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::lines::any_path;
use super::pack::{self, Blob, Digest, Pack};
use super::{git, os, store};

/// A larger file is known by its time and size, so that no comparison has to read it.
pub(super) const MOST_HASHED_BYTES: u64 = 64 << 20;

/// Two equal states are the same to the user.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum State {
    #[default]
    Absent,
    Folder {
        mode: u32,
    },
    Link(#[serde(with = "any_path")] PathBuf),
    File {
        mode: u32,
        content: Content,
    },
    /// A pipe, a socket or a device. None is ever restored.
    Special,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Content {
    Hashed(Digest),
    Unread { size: u64, modified: u64 },
}

impl State {
    pub(super) fn content(&self) -> Option<&Content> {
        if let Self::File { content, .. } = self { Some(content) } else { None }
    }

    pub(super) fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
    }
}

/// A state, and what it takes to bring it back.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Version {
    pub(super) state: State,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) copy: Option<Blob>,
    /// The user and the group.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) owner: Option<(u32, u32)>,
    /// Where the file had other names too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) inode: Option<u64>,
}

impl Version {
    /// Without a copy.
    pub(super) fn observe(path: &Path, facts: Option<&Metadata>) -> Self {
        let digest = |facts: &Metadata| {
            let file = (facts.is_file() && facts.len() <= MOST_HASHED_BYTES).then(|| File::open(path))?;
            Some(pack::pour(file.ok()?, facts.len(), &mut io::sink()).ok()?.1)
        };
        facts.map_or_else(Self::default, |facts| Self::described(path, facts, digest(facts)))
    }

    /// Without a look at the content.
    pub(super) fn unread(path: &Path, facts: &Metadata) -> Self {
        Self::described(path, facts, None)
    }

    /// With a copy in `pack`, if it is a file.
    pub(super) fn keep(path: &Path, facts: &Metadata, pack: &mut Pack) -> io::Result<Self> {
        if !facts.is_file() {
            return Ok(Self::unread(path, facts));
        }
        let copy = pack.add(File::open(path)?, facts.len())?;
        let digest = (facts.len() <= MOST_HASHED_BYTES).then(|| copy.digest.clone());
        Ok(Self { copy: Some(copy), ..Self::described(path, facts, digest) })
    }

    pub(super) fn lacks_copy(&self) -> bool {
        self.state.content().is_some() && self.copy.is_none()
    }

    fn described(path: &Path, facts: &Metadata, digest: Option<Digest>) -> Self {
        let mode = os::mode(facts);
        let state = if facts.is_file() {
            let unread = Content::Unread { size: facts.len(), modified: os::modified(facts) };
            State::File { mode, content: git::index_digest(path).or(digest).map_or(unread, Content::Hashed) }
        } else if facts.is_dir() {
            State::Folder { mode }
        } else {
            fs::read_link(path).map_or(State::Special, State::Link)
        };
        Self { state, copy: None, owner: Some(os::owner(facts)), inode: os::shared_inode(facts) }
    }
}

/// Looks at recorded paths as they are now. A path whose folder has since become a link is not there: nothing is read
/// or written through the link.
#[derive(Default)]
pub(super) struct Present {
    real_folders: HashMap<PathBuf, bool>,
    listings: HashMap<PathBuf, HashSet<PathBuf>>,
}

impl Present {
    pub(super) fn facts(&mut self, path: &Path) -> Option<Metadata> {
        path.parent().is_none_or(|folder| self.is_real_folder(folder)).then(|| fs::symlink_metadata(path).ok())?
    }

    /// As [`Self::facts`], but on a disk that ignores letter case, `a` is not there once it has been renamed to `A`.
    pub(super) fn facts_by_exact_name(&mut self, path: &Path) -> Option<Metadata> {
        let facts = self.facts(path)?;
        let folder = path.parent()?;
        let mut listed =
            || self.listings.entry(folder.into()).or_insert_with(|| store::children(folder).collect()).contains(path);
        (cfg!(target_os = "linux") || listed()).then_some(facts)
    }

    pub(super) fn is_real_folder(&mut self, path: &Path) -> bool {
        if let Some(&known) = self.real_folders.get(path) {
            return known;
        }
        let real = self.facts(path).is_some_and(|facts| facts.is_dir());
        self.real_folders.insert(path.into(), real);
        real
    }
}
