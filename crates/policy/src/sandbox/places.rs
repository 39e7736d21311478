//! Sets of paths: those that a call or an answer opens, and those that the table of needs spells.

use std::collections::BTreeMap;

use hermes_gate_action::Access;
use hermes_gate_action::paths::{AbsPath, Disk, Extent, Files, Layout, Zone};
use serde::{Deserialize, Serialize};

/// Files to which one kind of access is settled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Opening {
    pub(super) access: Access,
    pub(super) path: AbsPath,
    pub(super) extent: Extent,
}

impl Opening {
    pub(super) fn files(&self) -> Files {
        Files { path: self.path.clone(), extent: self.extent.clone(), via: None }
    }

    pub(super) fn holds(&self, path: &AbsPath) -> bool {
        match self.extent {
            Extent::One => *path == self.path,
            Extent::Tree => path.is_within(&self.path),
            Extent::Matching { .. } => path.is_within(&self.path) && self.files().may_include(path),
        }
    }

    /// Its path, followed by its pattern if it has one.
    pub(super) fn as_path(&self) -> AbsPath {
        match &self.extent {
            Extent::Matching { glob, .. } => self.path.join(glob),
            Extent::One | Extent::Tree => self.path.clone(),
        }
    }
}

/// Reads the paths of the table of needs on one machine.
pub(super) struct Spelling<'a> {
    pub(super) layout: &'a Layout,
    pub(super) variables: &'a BTreeMap<String, String>,
    pub(super) disk: &'a dyn Disk,
}

impl Spelling<'_> {
    /// `None` if the variable that `word` starts with is not set.
    pub(super) fn expand(&self, word: &str) -> Option<String> {
        let Some(rest) = word.strip_prefix('$') else { return Some(self.layout.expand_home(word).into()) };
        let (name, below) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        self.variables.get(name).filter(|value| !value.is_empty()).map(|value| format!("{value}{below}"))
    }

    pub(super) fn place(&self, word: &str) -> Option<Opening> {
        let text = self.expand(word)?;
        let text = text.strip_prefix("unix://").unwrap_or(&text);
        let (folder, extent) = match text.split_once('*').and_then(|(head, _)| head.rfind('/')) {
            Some(slash) => {
                let (folder, glob) = text.split_at(slash + 1);
                (folder, Extent::Matching { glob: glob.into(), tree: true })
            }
            None => (text, Extent::Tree),
        };
        let path = AbsPath::new(folder)?;
        // A command could have put a link there, to whatever it wants to change.
        let path = if self.layout.zone(&path) == Zone::Outside { path.real(self.disk) } else { path };
        let holds_home = extent == Extent::Tree && self.layout.home.is_within(&path);
        (!holds_home).then_some(Opening { access: Access::Write, path, extent })
    }
}
