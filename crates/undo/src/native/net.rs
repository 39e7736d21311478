//! The changes of several steps, taken as one.

use std::collections::BTreeMap;
use std::path::Path;

use super::git::{self, GitFile};
use super::pack::Blob;
use super::step::{PathChange, Step};
use super::version::{State, Version};

/// What the steps did to one path, oldest first.
pub(super) struct Net<'a> {
    first: (&'a Step, &'a PathChange),
    later: Vec<(&'a Step, &'a PathChange)>,
}

/// A version, and where its content is kept.
#[derive(Clone, Copy)]
pub(super) struct Kept<'a> {
    pub(super) version: &'a Version,
    /// With the folder of its pack.
    pub(super) copy: Option<(&'a Blob, &'a Path)>,
}

impl<'a> Kept<'a> {
    fn new(version: &'a Version, step: &'a Step) -> Self {
        Self { version, copy: version.copy.as_ref().map(|blob| (blob, step.folder.as_path())) }
    }

    /// Whether it can be made again from what is there `now`.
    pub(super) fn can_replace(&self, now: &State) -> bool {
        match &self.version.state {
            State::File { content, .. } => self.copy.is_some() || now.content() == Some(content),
            state => *state != State::Special,
        }
    }
}

impl<'a> Net<'a> {
    pub(super) fn changes(&self) -> impl Iterator<Item = (&'a Step, &'a PathChange)> + '_ {
        std::iter::once(self.first).chain(self.later.iter().copied())
    }

    pub(super) fn before(&self) -> Kept<'a> {
        let version = &self.first.1.before;
        // A step that changed only the mode has no copy, but the next that changed the content has.
        let mut alike = self.changes().filter(|(_, entry)| entry.before.state.content() == version.state.content());
        Kept { version, copy: alike.find_map(|(step, entry)| Kept::new(&entry.before, step).copy) }
    }

    pub(super) fn after(&self) -> Option<Kept<'a>> {
        let (step, entry) = self.later.last().unwrap_or(&self.first);
        Some(Kept::new(entry.after.as_ref()?, step))
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.changes().any(|(_, entry)| entry.after.is_none())
    }

    /// Whether somebody else changed the path between two of the steps. Calls that ran at once begin alike.
    pub(super) fn has_gap(&self) -> bool {
        self.changes().zip(self.changes().skip(1)).any(|((_, earlier), (_, later))| {
            let found = &later.before.state;
            earlier.after.as_ref().is_some_and(|left| left.state != *found) && earlier.before.state != *found
        })
    }
}

/// `steps` are oldest first. `wanted` picks among their changes.
pub(super) fn combine<'a>(
    steps: &'a [Step],
    wanted: impl Fn(&Path, &PathChange) -> bool,
) -> BTreeMap<&'a Path, Net<'a>> {
    let mut nets = BTreeMap::<_, Net<'_>>::new();
    for step in steps {
        for (path, entry) in step.entries.iter().filter(|(path, entry)| entry.is_change() && wanted(path, entry)) {
            let first = (step, entry);
            nets.entry(path.as_path())
                .and_modify(|net| net.later.push(first))
                .or_insert(Net { first, later: Vec::new() });
        }
    }
    nets
}

/// Whether a change is one that undo would take back, as opposed to git's bookkeeping.
pub(super) fn matters(path: &Path, before: &State, after: &State) -> bool {
    before != after
        && match git::locate(path) {
            None | Some((_, GitFile::State)) => true,
            Some((_, GitFile::Knowledge)) => *after == State::Absent,
            Some((_, GitFile::Note)) => false,
        }
}
