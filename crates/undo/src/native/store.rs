//! The store's layout, and the limits of its size and age.
//!
//! ```text
//! tally                            roughly how many bytes the store holds
//! news/CHAT.txt                    what an agent has yet to be told
//! workspaces/HASH/steps/ID/        one call, undo or redo: log.jsonl, N.pack, busy
//! workspaces/HASH/baseline/        the workspace as last seen, for calls without a sandbox: the same three
//! workspaces/HASH/watches/ID       a comparison that has begun and not ended
//! ```
//!
//! Each step and each baseline stands alone, so it is removed by removing its folder.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use super::pack::Digest;
use super::{Error, local, os, step};
use crate::{Place, StepId};

pub(super) const LOG: &str = "log.jsonl";
const BUSY: &str = "busy";
const SPARED_BYTES: u64 = 64 << 20;
const DAY_MILLIS: u64 = 24 * 60 * 60 * 1000;
/// The tally only ever errs upwards. It is counted afresh at the limit, and this often.
const RECOUNT_MILLIS: u64 = 60 * 60 * 1000;

/// One workspace's part of the store.
#[derive(Clone)]
pub(super) struct Store {
    top: PathBuf,
    pub(super) folder: PathBuf,
    pub(super) max_bytes: u64,
    keep_days: u32,
}

impl Store {
    pub(super) fn new(place: &Place) -> Self {
        let name = Digest::of(place.roots.first().unwrap_or(&place.home).as_str().as_bytes());
        let top = local(&place.store);
        let folder = top.join("workspaces").join(name.0);
        Self { top, folder, max_bytes: place.max_bytes, keep_days: place.keep_days }
    }

    pub(super) fn step_folder(&self, step: &str) -> Result<PathBuf, Error> {
        let plain = !step.is_empty() && step.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        plain.then(|| self.folder.join("steps").join(step)).ok_or_else(|| Error::NoSuchStep(step.into()))
    }

    /// Newest first.
    pub(super) fn steps(&self) -> Vec<StepId> {
        let mut steps: Vec<_> =
            children(&self.folder.join("steps")).filter_map(|it| Some(it.file_name()?.to_str()?.to_owned())).collect();
        steps.sort_unstable_by(|left, right| right.cmp(left));
        steps
    }

    /// Waits until no other process compares or restores this workspace.
    pub(super) fn lock(&self) -> io::Result<File> {
        os::private_folder(&self.folder)?;
        let file = os::private_file().open(self.folder.join("lock"))?;
        file.lock().map(|()| file)
    }

    /// What may be taken of the disk. The store leaves the last of it to the user and to the gate's own records.
    pub(super) fn free_bytes(&self) -> io::Result<u64> {
        os::private_folder(&self.top)?;
        let disk = fs4::statvfs(&self.top)?;
        Ok(disk.available_space().saturating_sub(SPARED_BYTES.min(disk.total_space() / 16)))
    }

    /// Makes room for `bytes` more, by removing the oldest steps. Those of `turn` stay: else it couldn't be undone whole.
    pub(super) fn reserve(&self, bytes: u64, turn: &str) -> Result<(), Error> {
        let too_large = Error::OverLimit(self.max_bytes);
        if bytes > self.max_bytes {
            return Err(too_large);
        }
        if bytes > self.free_bytes()? {
            return Err(Error::DiskFull);
        }
        let mut file = os::private_file().open(self.top.join("tally"))?;
        file.lock()?;
        let mut text = String::new();
        let _ = (&file).take(64).read_to_string(&mut text);
        let now = os::now_millis();
        let tally = text.split_once(' ').and_then(|(used, at)| Some((used.parse().ok()?, at.parse().ok()?)));
        let holds = |&(used, at): &(u64, u64)| used <= self.max_bytes - bytes && now.abs_diff(at) < RECOUNT_MILLIS;
        let (used, at) = tally.filter(holds).unwrap_or_else(|| (self.evict(self.max_bytes - bytes, turn), now));
        let fits = used <= self.max_bytes - bytes;
        file.rewind()?;
        file.write_all(format!("{:020} {at:020}", if fits { used + bytes } else { used }).as_bytes())?;
        if fits { Ok(()) } else { Err(too_large) }
    }

    /// Removes what is past its age, then the oldest until at most `most` bytes are left. Gives the bytes left.
    fn evict(&self, most: u64, turn: &str) -> u64 {
        let expiry = os::now_millis().saturating_sub(u64::from(self.keep_days) * DAY_MILLIS);
        let workspaces = children(&self.top.join("workspaces"));
        let folders = workspaces.flat_map(|it| children(&it.join("steps")).chain([it.join("baseline")]));
        let mut units: Vec<_> = folders.map(|folder| (measure(&folder), folder)).collect();
        units.sort_unstable();
        let mut used: u64 = units.iter().map(|((_, bytes), _)| bytes).sum();
        // Some more than is needed, or every later call would have to count again.
        let goal = if used > most { most.saturating_sub(self.max_bytes / 16) } else { most };
        for ((touched, bytes), folder) in units {
            let spared = || !turn.is_empty() && step::about(&folder).is_some_and(|about| about.turn == turn);
            if (touched < expiry || used > goal && !spared()) && remove_idle(&folder) {
                used -= bytes;
            }
        }
        for news in children(&self.top.join("news")) {
            if news.metadata().is_ok_and(|facts| os::modified(&facts) / 1_000_000 < expiry) {
                let _ = fs::remove_file(news);
            }
        }
        used
    }
}

/// A shared lock. It ends when it is dropped, even if a child that is just starting has a copy of the file's handle.
pub(super) struct InUse(File);

impl InUse {
    pub(super) fn new(file: File) -> io::Result<Self> {
        file.lock_shared().map(|()| Self(file))
    }
}

impl Drop for InUse {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

/// Creates a step's or a baseline's folder, which is not removed while the result lives.
pub(super) fn occupy(folder: &Path) -> io::Result<InUse> {
    os::private_folder(folder)?;
    InUse::new(os::private_file().open(folder.join(BUSY))?)
}

/// Removes a step's or a baseline's folder unless it is occupied, and says whether it has.
pub(super) fn remove_idle(folder: &Path) -> bool {
    let busy = File::open(folder.join(BUSY));
    if busy.as_ref().is_ok_and(|busy| busy.try_lock().is_err()) {
        return false;
    }
    // The log goes first, so that a crash leaves none that names a missing pack.
    let _ = fs::remove_file(folder.join(LOG));
    fs::remove_dir_all(folder).is_ok()
}

/// When a folder's files were last written, in milliseconds, and their bytes.
pub(super) fn measure(folder: &Path) -> (u64, u64) {
    let files = children(folder).filter_map(|file| file.metadata().ok());
    files.fold((0, 0), |(touched, bytes), facts| (touched.max(os::modified(&facts) / 1_000_000), bytes + facts.len()))
}

pub(super) fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|child| child.path())
}
