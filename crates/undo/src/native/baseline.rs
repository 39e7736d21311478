//! A copy of the workspace as it was last seen. Without a sandbox nothing tells of a change before it happens, so what
//! a call overwrites can only come from here. After the first time, only files that have changed are copied.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::lines::{self, Log, any_path};
use super::os::{self, Stamp};
use super::pack::Pack;
use super::scan::{ByPath, Found};
use super::store::{self, InUse, LOG, Store};
use super::version::{MOST_HASHED_BYTES, Version};
use super::{Error, NotKept};

const FOLDER: &str = "baseline";
/// Files are copied into this many packs at once.
const PACKS: usize = 4;
/// About what one path takes in the log.
const LINE_BYTES: u64 = 400;
const TOLERATED_WASTE_BYTES: u64 = 16 << 20;
const SECOND_NANOS: u64 = 1_000_000_000;

#[derive(Serialize, Deserialize)]
struct Record(#[serde(with = "any_path")] PathBuf, Option<Known>);

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Known {
    /// `None` if the file was so new that a further change might have left its stamp the same.
    pub(super) stamp: Option<Stamp>,
    pub(super) version: Version,
}

pub(super) struct Baseline {
    pub(super) folder: PathBuf,
    pub(super) known: ByPath<Known>,
    _busy: InUse,
}

/// A path that the baseline has no copy of as it is now.
struct Stale<'a> {
    path: &'a OsString,
    found: &'a Found,
}

impl Stale<'_> {
    fn size(&self) -> u64 {
        if self.found.facts.is_file() { self.found.facts.len() } else { 0 }
    }
}

impl Baseline {
    /// The caller holds the workspace's lock.
    pub(super) fn load(store: &Store) -> Result<Self, Error> {
        let folder = store.folder.join(FOLDER);
        let _busy = store::occupy(&folder)?;
        let records = lines::read(&folder.join(LOG))?.records;
        let mut known = ByPath::with_capacity_and_hasher(records.len(), Default::default());
        for Record(path, now) in records {
            match now {
                Some(now) => known.insert(path.into(), now),
                None => known.remove(path.as_os_str()),
            };
        }
        Ok(Self { folder, known, _busy })
    }

    /// As [`Self::load`], but it starts afresh where outdated copies take too much room, or it is a later release's.
    pub(super) fn load_compact(store: &Store) -> Result<Self, Error> {
        match Self::load(store) {
            Ok(baseline) if baseline.is_wasteful(store) => {}
            Err(Error::LaterRelease) => {}
            loaded => return loaded,
        }
        store::remove_idle(&store.folder.join(FOLDER));
        Self::load(store)
    }

    fn is_wasteful(&self, store: &Store) -> bool {
        let live = self.live_bytes();
        let waste = store::measure(&self.folder).1.saturating_sub(live);
        waste > (live + TOLERATED_WASTE_BYTES).min(store.max_bytes / 8)
    }

    fn live_bytes(&self) -> u64 {
        self.known.values().map(|known| LINE_BYTES + known.version.copy.as_ref().map_or(0, |copy| copy.size)).sum()
    }

    /// Makes the baseline say what was `found`. It does so after a failure too, though with fewer copies.
    pub(super) fn refresh(&mut self, found: &ByPath<Found>, store: &Store, turn: &str) -> Result<(), NotKept> {
        let is_current = |path: &OsString, known: &Known| {
            found.get(path).is_some_and(|it| known.stamp == Some(os::stamp(&it.facts)))
        };
        let outdated = self.known.extract_if(|path, known| !is_current(path, known));
        let mut records: Vec<_> = outdated.map(|(path, _)| Record(path.into(), None)).collect();
        let uncopied = found.iter().filter(|(path, _)| self.known.get(*path).is_none_or(|it| it.version.lacks_copy()));
        let mut stale: Vec<_> = uncopied.map(|(path, found)| Stale { path, found }).collect();

        let (count, mut outcome) = self.reserve(&mut stale, store, turn);
        let (copied, left) = stale.split_at(count);
        let chunks = (0..PACKS).into_par_iter().map(|pack| self.copy(pack, copied.iter().skip(pack).step_by(PACKS)));
        for (copies, result) in chunks.collect::<Vec<_>>() {
            records.extend(copies);
            outcome = outcome.and(result);
        }
        records.extend(
            left.iter()
                .filter(|it| !self.known.contains_key(it.path))
                .map(|it| describe(it, Version::unread(it.path.as_ref(), &it.found.facts), u64::MAX)),
        );

        let written = Log::open(&self.folder.join(LOG)).and_then(|mut log| log.append(&records));
        self.known.extend(records.into_iter().filter_map(|Record(path, known)| Some((path.into(), known?))));
        outcome.and(written.map(drop).map_err(|error| NotKept { path: self.folder.clone(), cause: error.into() }))
    }

    /// Puts first those of `stale` that there is room for, and gives their number. The smallest files are preferred, and
    /// those that the call doesn't name get half of the store at most.
    fn reserve(&self, stale: &mut [Stale<'_>], store: &Store, turn: &str) -> (usize, Result<(), NotKept>) {
        let share = (store.max_bytes / 2).saturating_sub(self.live_bytes()).min(store.free_bytes().unwrap_or(0) / 2);
        let mut attempt = |is_needed: &dyn Fn(&Stale<'_>) -> bool, share: u64| {
            stale.sort_unstable_by_key(|it| (!is_needed(it), it.size()));
            let (mut count, mut bytes) = (0, 0);
            for it in stale.iter() {
                let total = bytes + it.size() + LINE_BYTES;
                if !is_needed(it) && (it.size() > MOST_HASHED_BYTES || total > share) {
                    break;
                }
                (count, bytes) = (count + 1, total);
            }
            let largest = stale.iter().take(count).max_by_key(|it| it.size());
            let reserve =
                |it: &Stale<'_>| store.reserve(bytes, turn).map_err(|cause| NotKept { path: it.path.into(), cause });
            largest.map_or(Ok(()), reserve).map(|()| count)
        };
        let is_needed = |it: &Stale<'_>| it.found.needs_copy;
        match attempt(&is_needed, share).or_else(|_| attempt(&is_needed, 0)) {
            Ok(count) => (count, Ok(())),
            Err(not_kept) => (attempt(&|_| false, share).unwrap_or(0), Err(not_kept)),
        }
    }

    fn copy<'a>(&self, pack: usize, stale: impl Iterator<Item = &'a Stale<'a>>) -> (Vec<Record>, Result<(), NotKept>) {
        let began = os::nanos(SystemTime::now());
        let mut opened = None;
        let mut outcome = Ok(());
        let mut copy = |it: &Stale<'_>| {
            let (path, facts) = (Path::new(it.path), &it.found.facts);
            let kept = match &mut opened {
                Some(pack) => Version::keep(path, facts, pack),
                none => {
                    Pack::open(&self.folder, pack as u32).and_then(|pack| Version::keep(path, facts, none.insert(pack)))
                }
            };
            kept.unwrap_or_else(|error| {
                let unreadable = error.kind() == io::ErrorKind::PermissionDenied && !it.found.needs_copy;
                if outcome.is_ok() && !unreadable && error.kind() != io::ErrorKind::NotFound {
                    outcome = Err(NotKept { path: path.into(), cause: error.into() });
                }
                Version::unread(path, facts)
            })
        };
        (stale.map(|it| describe(it, copy(it), began)).collect(), outcome)
    }
}

/// `read_at` is the earliest time at which the content was read.
fn describe(stale: &Stale<'_>, version: Version, read_at: u64) -> Record {
    let stamp = os::stamp(&stale.found.facts);
    // Some disks count in steps of two seconds. Others follow the kernel's tick.
    let tick = if stamp.changed.is_multiple_of(SECOND_NANOS) { 2 * SECOND_NANOS } else { SECOND_NANOS / 50 };
    let is_settled = stamp.changed.saturating_add(tick) < read_at;
    Record(stale.path.into(), Some(Known { stamp: is_settled.then_some(stamp), version }))
}
