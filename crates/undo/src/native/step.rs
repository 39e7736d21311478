//! One step: what a call, an undo or a redo has changed.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::io;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Error;
use super::lines::{self, Lines, Log, any_path};
use super::pack::{Blob, Pack};
use super::store::{self, InUse, LOG, Store};
use super::version::Version;
use crate::{About, StepId};

/// Room is reserved at least this much at a time.
const RESERVED_BYTES: u64 = 64 << 10;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Record {
    About(About),
    /// The step is a restore, of these steps.
    Restores {
        steps: Vec<StepId>,
        direction: Direction,
    },
    /// Written before the path changes, and after its copy. The first for a path counts.
    Before(#[serde(with = "any_path")] PathBuf, Version),
    /// The last for a path counts.
    After(#[serde(with = "any_path")] PathBuf, Version),
    /// The call has ended. A process that it left in the background may still add to the step.
    Ended,
    /// The restore with this id has taken back the change to a path.
    Undone(#[serde(with = "any_path")] PathBuf, StepId),
    Redone(#[serde(with = "any_path")] PathBuf),
    /// Whether the step was undone as a whole, though some files may have stayed. It is then no longer the latest.
    Passed(bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Direction {
    Undo,
    Redo,
}

pub(super) struct Step {
    pub(super) id: StepId,
    pub(super) folder: PathBuf,
    pub(super) about: About,
    pub(super) restores: Option<(Vec<StepId>, Direction)>,
    pub(super) passed: bool,
    pub(super) damaged: bool,
    pub(super) entries: BTreeMap<PathBuf, PathChange>,
}

pub(super) struct PathChange {
    pub(super) before: Version,
    /// `None` if nobody saw how the call left it.
    pub(super) after: Option<Version>,
    pub(super) undone_by: Option<StepId>,
}

impl PathChange {
    pub(super) fn is_change(&self) -> bool {
        self.after.as_ref().is_none_or(|after| after.state != self.before.state)
    }
}

impl Step {
    /// `None` if the step has changed nothing, or is no longer kept.
    pub(super) fn load(store: &Store, id: &str) -> Result<Option<Self>, Error> {
        let folder = store.step_folder(id)?;
        let Lines { records, damaged } = lines::read(&folder.join(LOG))?;
        let (about, entries) = Default::default();
        let mut step = Self { id: id.into(), folder, about, restores: None, passed: false, damaged, entries };
        let is_kept = !records.is_empty();
        records.into_iter().for_each(|record| step.apply(record));
        Ok(is_kept.then_some(step))
    }

    pub(super) fn direction(&self) -> Option<Direction> {
        self.restores.as_ref().map(|(_, direction)| *direction)
    }

    pub(super) fn note(&self, records: impl IntoIterator<Item = Record>) -> io::Result<()> {
        Log::open(&self.folder.join(LOG))?.append(records).map(drop)
    }

    fn apply(&mut self, record: Record) {
        match record {
            Record::About(about) => self.about = about,
            Record::Restores { steps, direction } => self.restores = Some((steps, direction)),
            Record::Passed(passed) => self.passed = passed,
            Record::Ended => {}
            Record::Before(path, _) if !is_plain(&path) => {}
            Record::Before(path, before) => match self.entries.get_mut(&path) {
                // A change of mode needs no copy, which comes only if the content is changed too.
                Some(entry) if entry.before.lacks_copy() && entry.before.state.content() == before.state.content() => {
                    entry.before.copy = before.copy;
                }
                Some(_) => {}
                None => drop(self.entries.insert(path, PathChange { before, after: None, undone_by: None })),
            },
            Record::After(path, after) => self.update(&path, |entry| entry.after = Some(after)),
            Record::Undone(path, by) => self.update(&path, |entry| entry.undone_by = Some(by)),
            Record::Redone(path) => self.update(&path, |entry| entry.undone_by = None),
        }
    }

    fn update(&mut self, path: &Path, change: impl FnOnce(&mut PathChange)) {
        self.entries.get_mut(path).map(change);
    }
}

fn is_plain(path: &Path) -> bool {
    path.is_absolute() && path.parent().is_some() && !path.components().any(|name| name == Component::ParentDir)
}

/// What the step in `folder` says about its call.
pub(super) fn about(folder: &Path) -> Option<About> {
    let records = lines::read(&folder.join(LOG)).ok()?.records;
    records.into_iter().find_map(|record| if let Record::About(about) = record { Some(about) } else { None })
}

/// Adds to a step. Several processes may each have one for the same step.
pub(super) struct StepWriter {
    store: Store,
    folder: PathBuf,
    turn: String,
    log: Log,
    pack: Pack,
    /// Reserved and not yet used.
    room: u64,
    _busy: InUse,
}

impl StepWriter {
    pub(super) fn open(store: &Store, step: &str, about: &About) -> Result<Self, Error> {
        let folder = store.step_folder(step)?;
        let _busy = store::occupy(&folder)?;
        let log = Log::open(&folder.join(LOG))?;
        let pack = Pack::open(&folder, super::random()?)?;
        let mut writer = Self { store: store.clone(), folder, turn: about.turn.clone(), log, pack, room: 0, _busy };
        writer.write([Record::About(about.clone())])?;
        Ok(writer)
    }

    /// Records go in even at the size limit, since a step that names a file is better than one that is silent.
    pub(super) fn write(&mut self, records: impl IntoIterator<Item = Record>) -> io::Result<()> {
        let bytes = self.log.append(records)?;
        let _ = self.take_room(bytes);
        Ok(())
    }

    /// Whether the step's call has ended.
    pub(super) fn has_ended(&self) -> bool {
        lines::read(&self.folder.join(LOG)).is_ok_and(|log| log.records.iter().any(|it| matches!(it, Record::Ended)))
    }

    /// The path as it is now, with a copy.
    pub(super) fn keep(&mut self, path: &Path, facts: Option<&Metadata>) -> Result<Version, Error> {
        let Some(facts) = facts else { return Ok(Version::default()) };
        if facts.is_file() {
            self.take_room(facts.len())?;
        }
        Ok(Version::keep(path, facts, &mut self.pack)?)
    }

    /// Takes over a copy from the packs in `folder`. Without room for it, the step shares that whole pack.
    pub(super) fn adopt(&mut self, blob: &Blob, folder: &Path) -> Option<Blob> {
        let copied =
            self.take_room(blob.size).ok().and_then(|()| self.pack.add(blob.open(folder).ok()?, blob.size).ok());
        match copied {
            Some(copy) => Some(copy).filter(|copy| copy.digest == blob.digest),
            None => blob.share(folder, &self.folder).ok().map(|()| blob.clone()),
        }
    }

    fn take_room(&mut self, bytes: u64) -> Result<(), Error> {
        if bytes > self.room {
            let more = bytes.max(RESERVED_BYTES.min(self.store.max_bytes / 64));
            self.store.reserve(more, &self.turn)?;
            self.room = more;
        }
        self.room -= bytes;
        Ok(())
    }
}
