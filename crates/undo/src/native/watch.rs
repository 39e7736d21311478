//! Finds a call's changes by comparing the disk before and after it.

use std::fs::{self, File, Metadata};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::baseline::{Baseline, Known};
use super::lines::{self, Log};
use super::scan::{self, Found, Scan};
use super::step::{Record, StepWriter};
use super::store::{self, InUse, Store};
use super::version::{Content, Version};
use super::{Error, NotKept, git, local, os};
use crate::{Named, Ticket, Watched};

/// Is on disk while a comparison is open, so that another process can complete it after a crash.
#[derive(Serialize, Deserialize)]
struct Intention {
    ticket: Ticket,
    watched: Watched,
    /// What turns up in these was there before, for all that is known.
    unseen: Vec<String>,
}

pub(super) struct Watch {
    intention: Intention,
    folders: Vec<PathBuf>,
    baseline: Baseline,
    _marker: InUse,
}

impl Watch {
    /// The second result says whether every needed copy was made.
    pub(super) fn begin(ticket: &Ticket, watched: &Watched) -> Result<(Self, Result<(), NotKept>), Error> {
        let store = Store::new(&ticket.place);
        let _lock = store.lock()?;
        complete_abandoned(&store)?;
        let watched = with_missing_folders(watched);
        let folders = scan::compared_folders(&ticket.place);
        let (baseline, Scan { found, unseen }) =
            rayon::join(|| Baseline::load_compact(&store), || scan::scan(&ticket.place, &folders, &watched));
        let intention = Intention { ticket: ticket.clone(), watched, unseen };
        let mut baseline = baseline?;
        let kept = baseline.refresh(&found, &store, &ticket.about.turn);

        let path = marker_path(&store, &ticket.step);
        os::private_folder(&store.folder.join("watches"))?;
        Log::open(&path)?.append([&intention])?;
        let _marker = InUse::new(File::open(&path)?)?;
        Ok((Self { intention, folders, baseline, _marker }, kept))
    }

    /// Writes what each changed path was before. `is_users` picks the changes that are not the call's.
    pub(super) fn end(mut self, is_users: impl Fn(&Path, &Metadata) -> bool) -> Result<(), Error> {
        let Intention { ticket, watched, unseen } = &self.intention;
        let mut changed = Vec::new();
        for (path, Found { facts, .. }) in scan::scan(&ticket.place, &self.folders, watched).found {
            let (known, path) = (self.baseline.known.remove(&path), PathBuf::from(path));
            if known.is_none() && unseen.iter().any(|folder| path.starts_with(folder)) {
                continue;
            }
            if known.is_none() && git::is_object_store(&path) {
                changed.extend(scan::all_below(&path, &ticket.place).map(|path| (path, Version::default())));
            } else if known.as_ref().is_none_or(|known| differs(known, &path, &facts)) && !is_users(&path, &facts) {
                changed.push((path, known.map(|known| known.version).unwrap_or_default()));
            }
        }
        // What is left is gone, or is no longer looked at.
        changed.extend(self.baseline.known.drain().map(|(path, known)| (path.into(), known.version)));

        let store = Store::new(&ticket.place);
        if !changed.is_empty() {
            let mut writer = StepWriter::open(&store, &ticket.step, &ticket.about)?;
            for (_, version) in &mut changed {
                version.copy = version.copy.as_ref().and_then(|copy| writer.adopt(copy, &self.baseline.folder));
            }
            writer.write(changed.into_iter().map(|(path, version)| Record::Before(path, version)))?;
        }
        Ok(fs::remove_file(marker_path(&store, &ticket.step))?)
    }
}

/// Completes the comparisons whose process has died. The caller holds the workspace's lock.
pub(super) fn complete_abandoned(store: &Store) -> Result<(), Error> {
    for path in store::children(&store.folder.join("watches")) {
        let Some(marker) = File::open(&path).ok().filter(|marker| marker.try_lock().is_ok()) else { continue };
        marker.unlock()?;
        let _marker = InUse::new(marker)?;
        let intention = lines::read::<Intention>(&path)?.records.pop();
        let baseline = Baseline::load(store)?;
        // Without its baseline, every file would seem to be new.
        match intention.filter(|_| baseline.folder.join(store::LOG).exists()) {
            Some(intention) => {
                let folders = scan::compared_folders(&intention.ticket.place);
                Watch { intention, folders, baseline, _marker }.end(|_, _| false)?;
            }
            None => fs::remove_file(&path)?,
        }
    }
    Ok(())
}

pub(super) fn is_any_open(store: &Store) -> bool {
    store::children(&store.folder.join("watches")).next().is_some()
}

fn marker_path(store: &Store, step: &str) -> PathBuf {
    store.folder.join("watches").join(step)
}

fn differs(known: &Known, path: &Path, facts: &Metadata) -> bool {
    let now = || match known.version.state.content() {
        Some(Content::Unread { .. }) => Version::unread(path, facts),
        _ => Version::observe(path, Some(facts)),
    };
    known.stamp != Some(os::stamp(facts)) && now().state != known.version.state
}

/// Adds the folders that a call must create on the way to what it names.
fn with_missing_folders(watched: &Watched) -> Watched {
    let above = watched.named.iter().flat_map(|named| {
        let folders = std::iter::successors(named.path.parent(), |folder| folder.parent());
        folders.take_while(|folder| fs::symlink_metadata(local(folder)).is_err())
    });
    let above = above.map(|path| Named { path, glob: None, tree: false });
    Watched { named: watched.named.iter().cloned().chain(above).collect(), ..watched.clone() }
}
