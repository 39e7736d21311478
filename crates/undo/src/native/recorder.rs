//! Keeps each path just before it changes.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use super::skip::Skip;
use super::step::{Record, StepWriter};
use super::store::{self, Store};
use super::version::{Present, Version};
use super::{Error, os};
use crate::Ticket;

/// A file that changes later than this after a background process last opened it may have been changed by the user.
const WRITING_MILLIS: u64 = 5000;

/// A change that is about to happen. Its paths are absolute, with links followed as the system call follows them.
#[derive(Clone, Copy, Debug)]
pub enum Upcoming<'a> {
    /// Something is created there, or opened for writing, or given another name by a hard link.
    Write(&'a Path),
    Remove(&'a Path),
    /// Its mode changes.
    Attributes(&'a Path),
    /// Also an exchange of the two.
    Rename {
        from: &'a Path,
        to: &'a Path,
    },
}

/// Why a change could not be undone if it went ahead.
#[derive(Debug, thiserror::Error)]
#[error("no copy of {} can be kept: {cause}", path.display())]
pub struct NotKept {
    pub path: PathBuf,
    pub cause: Error,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Depth {
    Mode,
    Content,
}

struct Seen {
    depth: Depth,
    millis: u64,
}

/// Records the changes that it is told of. It leaves the disk alone until the first that matters.
pub struct Recorder {
    ticket: Ticket,
    skip: Skip,
    writer: Option<StepWriter>,
    seen: HashMap<PathBuf, Seen>,
    /// Whether each folder that was met is skipped.
    skipped_folders: HashMap<PathBuf, bool>,
    waived: bool,
}

impl Recorder {
    pub fn new(ticket: Ticket) -> Self {
        let (seen, skipped_folders) = Default::default();
        Self { skip: Skip::new(&ticket.place), ticket, writer: None, seen, skipped_folders, waived: false }
    }

    /// Call it before the change happens. It is harmless if the change then doesn't.
    pub fn before(&mut self, change: Upcoming<'_>) -> Result<(), NotKept> {
        match change {
            Upcoming::Write(path) | Upcoming::Remove(path) => self.keep_unless_skipped(path, Depth::Content),
            Upcoming::Attributes(path) => self.keep_unless_skipped(path, Depth::Mode),
            Upcoming::Rename { from, to } => self.keep_move(from, to).and_then(|()| self.keep_move(to, from)),
        }
    }

    /// The user has agreed to go on without a copy. What still can be kept is kept.
    pub fn waive(&mut self) {
        self.waived = true;
    }

    /// Call it when the last process has ended. A call's own end notes how it left its files, so this has work only
    /// for a process that outlived its call.
    pub fn finish(mut self) {
        let Some(writer) = self.writer.as_mut().filter(|writer| writer.has_ended()) else { return };
        let mut present = Present::default();
        let afters = self.seen.into_iter().filter_map(|(path, seen)| {
            let facts = present.facts(&path);
            let changed = facts.as_ref().map_or(0, |facts| os::stamp(facts).changed / 1_000_000);
            let is_own = changed <= seen.millis + WRITING_MILLIS;
            is_own.then(|| Record::After(path.clone(), Version::observe(&path, facts.as_ref())))
        });
        let _ = writer.write(afters);
    }

    /// Keeps a file that a call names, also among build output, and notes the folders that it will need.
    pub(super) fn before_named(&mut self, path: &Path) -> Result<(), NotKept> {
        if self.skip.is_scratch(path) {
            return Ok(());
        }
        let missing = path.ancestors().skip(1).take_while(|folder| fs::symlink_metadata(folder).is_err());
        missing.chain([path]).try_for_each(|path| self.keep(path, Depth::Content, || fs::symlink_metadata(path).ok()))
    }

    /// Keeps `from` with all that is in it, and notes each place that those will move to.
    fn keep_move(&mut self, from: &Path, to: &Path) -> Result<(), NotKept> {
        let mut present = Present::default();
        let mut pairs = vec![(from.to_owned(), to.to_owned())];
        while let Some((from, to)) = pairs.pop() {
            let kept: Vec<_> = [&from, &to].into_iter().filter(|path| !self.is_skipped(path)).collect();
            for path in &kept {
                self.keep(path, Depth::Content, || present.facts(path))?;
            }
            if !kept.is_empty() && present.is_real_folder(&from) {
                let children = store::children(&from);
                pairs.extend(children.filter_map(|child| Some((child.clone(), to.join(child.file_name()?)))));
            }
        }
        Ok(())
    }

    fn is_skipped(&mut self, path: &Path) -> bool {
        let Some(folder) = path.parent() else { return true };
        let skipped = self.skipped_folders.get(folder).copied().unwrap_or_else(|| {
            let skipped = self.skip.covers(folder);
            self.skipped_folders.insert(folder.into(), skipped);
            skipped
        });
        // A workspace may lie directly in the temp folder.
        if skipped {
            self.ticket.place.roots.iter().all(|root| path != Path::new(root.as_str()))
        } else {
            self.skip.begins_at(path)
        }
    }

    fn keep_unless_skipped(&mut self, path: &Path, depth: Depth) -> Result<(), NotKept> {
        if self.is_skipped(path) { Ok(()) } else { self.keep(path, depth, || fs::symlink_metadata(path).ok()) }
    }

    fn keep(&mut self, path: &Path, depth: Depth, facts: impl FnOnce() -> Option<Metadata>) -> Result<(), NotKept> {
        let millis = os::now_millis();
        if let Some(seen) = self.seen.get_mut(path).filter(|seen| seen.depth >= depth) {
            seen.millis = millis;
            return Ok(());
        }
        match self.write(path, depth, facts().as_ref()) {
            Err(cause) if !self.waived => return Err(NotKept { path: path.into(), cause }),
            _ => self.seen.insert(path.into(), Seen { depth, millis }),
        };
        Ok(())
    }

    fn write(&mut self, path: &Path, depth: Depth, facts: Option<&Metadata>) -> Result<(), Error> {
        let Ticket { place, step, about } = &self.ticket;
        let writer = match &mut self.writer {
            Some(writer) => writer,
            none => none.insert(StepWriter::open(&Store::new(place), step, about)?),
        };
        let version = match (depth == Depth::Content).then(|| writer.keep(path, facts)) {
            Some(Ok(version)) => version,
            Some(Err(cause)) if !self.waived => return Err(cause),
            _ => Version::observe(path, facts),
        };
        Ok(writer.write([Record::Before(path.into(), version)])?)
    }
}
