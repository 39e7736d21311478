//! What is not kept: temporary files, caches and build output.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use hermes_gate_action::paths::AbsPath;

use super::apply::UNFINISHED;
use super::{git, local};
use crate::{Place, is_generated, is_ignored, is_output_name};

/// Below the home folder.
#[rustfmt::skip]
const CACHES: &[&str] = &[
    ".cache", ".npm", ".pnpm-store", ".yarn/berry", ".bun/install", ".cargo/registry", ".cargo/git", ".m2/repository",
    ".nuget/packages", ".local/share/pnpm", "go/pkg", "Library/Caches", "AppData/Local/npm-cache",
];
const SYSTEM: &[&str] = &["/dev", "/proc", "/sys", "/run"];
/// Files by which a tool marks a folder as its own.
const MARKERS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg"];

#[derive(Clone, Copy, PartialEq)]
enum Area {
    Kept,
    Scratch,
}

pub(super) struct Skip {
    /// The innermost that holds a path decides, so a workspace in the temp folder is kept.
    areas: Vec<(PathBuf, Area)>,
}

impl Skip {
    pub(super) fn new(place: &Place) -> Self {
        let caches = CACHES.iter().map(|cache| local(&place.home.join(cache)));
        let scratch = place.scratch.iter().chain([&place.store]).map(local);
        let scratch = scratch.chain(caches).chain(SYSTEM.iter().map(PathBuf::from)).map(|it| (it, Area::Scratch));
        let kept = place.roots.iter().chain([&place.home]).map(|folder| (local(folder), Area::Kept));
        let mut areas: Vec<_> = kept.chain(scratch).collect();
        areas.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.as_os_str().len()));
        Self { areas }
    }

    pub(super) fn is_scratch(&self, path: &Path) -> bool {
        self.area(path).is_some_and(|(_, area)| *area == Area::Scratch)
    }

    /// Whether `path` or a folder above it is skipped.
    pub(super) fn covers(&self, path: &Path) -> bool {
        match self.area(path) {
            Some((_, Area::Scratch)) => true,
            Some((top, Area::Kept)) => path.ancestors().take_while(|it| it != top).any(|it| self.is_output(it)),
            None => path.ancestors().any(|it| self.is_output(it)),
        }
    }

    /// As [`Self::covers`], where the folder that holds `path` is known to be kept.
    pub(super) fn begins_at(&self, path: &Path) -> bool {
        let area = self.areas.iter().find(|(folder, _)| folder.as_os_str() == path.as_os_str());
        area.map_or_else(|| self.is_output(path), |(_, area)| *area == Area::Scratch)
    }

    fn area(&self, path: &Path) -> Option<&(PathBuf, Area)> {
        self.areas.iter().find(|(folder, _)| path.starts_with(folder))
    }

    fn is_output(&self, path: &Path) -> bool {
        let Some(name) = path.file_name().and_then(OsStr::to_str) else { return false };
        let in_git = || git::locate(path).is_some();
        if name == UNFINISHED {
            return true;
        }
        if name.ends_with(".lock") || name.starts_with("fsmonitor--daemon") {
            return in_git();
        }
        let is_marked = || MARKERS.iter().any(|marker| path.join(marker).exists());
        let is_output = is_generated(name)
            || name == ".DS_Store"
            || is_output_name(name) && !path.is_file() && (is_marked() || self.is_ignored(path));
        is_output && !in_git()
    }

    fn is_ignored(&self, path: &Path) -> bool {
        let absolute = |path: &Path| AbsPath::new(path.to_str()?);
        let ignored = || {
            let root = absolute(&self.area(path)?.0)?;
            is_ignored(&absolute(path)?, &root, |file| {
                Path::new(file).is_file().then(|| fs::read_to_string(file).ok())?
            })
        };
        ignored() == Some(true)
    }
}
