//! Sets of files.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::glob::GlobWalk;
use super::{AbsPath, Disk, Entry, fold};

/// The files that an effect reaches.
#[derive(Clone, Debug, PartialEq)]
pub struct Files {
    /// With links followed.
    pub path: AbsPath,
    pub extent: Extent,
    /// The path that the call named, where a link leads elsewhere.
    pub via: Option<AbsPath>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Extent {
    /// The path itself.
    One,
    /// The path and all that is under it.
    Tree,
    /// What `glob` matches under the path (`**/*.py`); with `tree`, also all that is under a match.
    Matching { glob: String, tree: bool },
}

impl Extent {
    /// What a search reaches that skips hidden files, as `rg` does.
    pub fn unhidden() -> Self {
        Self::Matching { glob: "**/[!.]*".into(), tree: false }
    }

    /// The pattern for the paths below, and whether all that is under a match belongs too.
    fn pattern(&self) -> (&str, bool) {
        match self {
            Self::One => ("", false),
            Self::Tree => ("", true),
            Self::Matching { glob, tree } => (glob, *tree),
        }
    }
}

impl Files {
    /// The most folders that [`Self::walk`] opens, and the most names that it looks at.
    pub const MAX_FOLDERS: usize = 400;
    pub const MAX_NAMES: usize = 12_000;
    /// A longer path is not followed, and the gate refuses it.
    pub const MAX_PATH_BYTES: usize = 4096;
    /// The most names of a pattern at which links are looked for.
    const MAX_LINK_DEPTH: usize = 16;

    /// Whether `file` could be one of these files, in any letter case. The disk is not asked.
    pub fn may_include(&self, file: &AbsPath) -> bool {
        self.may_reach(file, false)
    }

    /// Whether `place` or anything under it could be one of these files, in any letter case. The disk is not asked.
    pub fn may_overlap(&self, place: &AbsPath) -> bool {
        self.spellings().any(|path| path.may_be_within(place)) || self.may_reach(place, true)
    }

    /// The path, and the one that the call named if that is another.
    pub fn spellings(&self) -> impl Iterator<Item = &AbsPath> {
        std::iter::once(&self.path).chain(&self.via)
    }

    fn may_reach(&self, place: &AbsPath, or_below: bool) -> bool {
        let (glob, tree) = self.extent.pattern();
        self.spellings().filter_map(|path| place.relative_in_any_case(path)).any(|below| {
            let (glob, below) = (fold(glob), fold(below));
            let mut matched = false;
            let end = GlobWalk::along(&glob, &below).inspect(|walk| matched |= walk.is_match()).last();
            tree && matched || end.is_some_and(|walk| walk.is_match() || or_below && walk.goes_deeper())
        })
    }

    /// Visits those of these files that lie below the path now, nearest first, without following links. It opens the
    /// folders whose name `enter` accepts, and returns false if there were too many of either.
    pub fn walk(&self, disk: &dyn Disk, enter: impl Fn(&str) -> bool, mut visit: impl FnMut(AbsPath, &Entry)) -> bool {
        if self.extent == Extent::One {
            return true;
        }
        let (glob, tree) = self.extent.pattern();
        let start = GlobWalk::new(glob);
        let mut folders = VecDeque::from([(self.path.clone(), start, tree && start.is_match())]);
        let mut names = 0;
        for _ in 0..Self::MAX_FOLDERS {
            let Some((folder, walk, whole)) = folders.pop_front() else { break };
            let mut children = disk.list(folder.as_str()).unwrap_or_default();
            children.sort_unstable_by(|(left, _), (right, _)| left.cmp(right));
            for (name, entry) in children {
                names += 1;
                if names > Self::MAX_NAMES {
                    return false;
                }
                let walk = if whole { walk } else { walk.step(&name) };
                let matched = whole || walk.is_match();
                let child = || {
                    let mut path = folder.with_room(&name);
                    path.step(&name);
                    path
                };
                if entry == Entry::Folder && (tree && matched || walk.goes_deeper()) && enter(&name) {
                    folders.push_back((child(), walk, tree && matched));
                }
                if matched {
                    visit(child(), &entry);
                }
            }
        }
        folders.is_empty()
    }

    /// Where these files lie through links that the pattern matches, or passes through on its way.
    pub fn through_links(&self, disk: &dyn Disk) -> Vec<Self> {
        let Extent::Matching { glob, tree } = &self.extent else { return Vec::new() };
        let mut found = Vec::new();
        let ends = glob.match_indices('/').map(|(end, _)| end).chain([glob.len()]).take(Self::MAX_LINK_DEPTH);
        // A recursive search doesn't follow the links that it meets.
        for (head, rest) in ends.filter_map(|end| glob.split_at_checked(end)).take_while(|it| !it.0.contains("**")) {
            let extent = match rest.trim_matches('/') {
                "" if *tree => Extent::Tree,
                "" => Extent::One,
                rest => Extent::Matching { glob: rest.into(), tree: *tree },
            };
            let level = Self { extent: Extent::Matching { glob: head.into(), tree: false }, ..self.clone() };
            level.walk(
                disk,
                |_| true,
                |link, entry| {
                    if let Entry::Link(_) = entry {
                        found.push(Self { path: link.real(disk), extent: extent.clone(), via: Some(link) });
                    }
                },
            );
        }
        found
    }
}
