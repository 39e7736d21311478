//! Puts paths back on the disk. Each file is replaced in one move, so a crash leaves it whole, as one or the other.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use super::net::Kept;
use super::os;
use super::plan::Job;
use super::version::{Content, State, Version};

/// Always the same, so that a second try clears away what a crash has left.
pub(super) const UNFINISHED: &str = ".hermes-gate-undo.tmp";
const OWNER_ALL: u32 = 0o700;

pub(super) enum Miss {
    /// A folder stays, since it holds files that are not being undone.
    Occupied,
    Failed(io::Error),
}

/// `jobs` are sorted by path. Gives those that were not done.
pub(super) fn apply<'a>(jobs: &[&Job<'a>]) -> BTreeMap<&'a Path, Miss> {
    let mut misses = BTreeMap::new();
    let mut folders = Folders::default();
    for job in jobs.iter().rev().filter(|job| is_in_the_way(job)) {
        if let Err(error) = folders.open_above(job.path).and_then(|()| remove(job)) {
            let stays =
                error.kind() == io::ErrorKind::DirectoryNotEmpty && job.net.before().version.state == State::Absent;
            misses.insert(job.path, if stays { Miss::Occupied } else { Miss::Failed(error) });
        }
    }
    let mut folders = Folders { checked: None, ..folders };
    for job in jobs.iter().filter(|job| job.net.before().version.state != State::Absent) {
        if !misses.contains_key(job.path)
            && let Err(error) = folders.open_above(job.path).and_then(|()| create(job, &mut folders))
        {
            misses.insert(job.path, Miss::Failed(error));
        }
    }
    folders.set_modes();
    misses
}

/// Whether what is there must go first. A file or a link is replaced without that.
fn is_in_the_way(job: &Job<'_>) -> bool {
    let (now, target) = (&job.now.state, &job.net.before().version.state);
    *now != State::Absent && (*target == State::Absent || now.is_folder() != target.is_folder())
}

/// Fails if somebody has changed the path in the moments since it was planned.
fn confirm(job: &Job<'_>) -> io::Result<()> {
    let Ok(facts) = fs::symlink_metadata(job.path) else { return Ok(()) };
    let unchanged = job.facts.as_ref().is_some_and(|planned| os::stamp(planned) == os::stamp(&facts)) || {
        let state = Version::observe(job.path, Some(&facts)).state;
        state == job.now.state || state == job.net.before().version.state || state.is_folder()
    };
    if unchanged { Ok(()) } else { Err(io::Error::other("it was changed just now")) }
}

fn remove(job: &Job<'_>) -> io::Result<()> {
    confirm(job)?;
    if job.now.state.is_folder() {
        let _ = fs::remove_file(job.path.join(UNFINISHED));
        return fs::remove_dir(job.path);
    }
    // On Windows, a link to a folder is removed as a folder is.
    fs::remove_file(job.path).or_else(|error| fs::remove_dir(job.path).or(Err(error)))
}

fn create(job: &Job<'_>, folders: &mut Folders) -> io::Result<()> {
    let kept = job.net.before();
    let own = |path: &Path| kept.version.owner.into_iter().for_each(|owner| os::try_set_owner(path, owner));
    match &kept.version.state {
        State::Folder { mode } => {
            if !fs::symlink_metadata(job.path).is_ok_and(|facts| facts.is_dir()) {
                fs::create_dir(job.path)?;
                own(job.path);
            }
            folders.modes.insert(job.path.into(), *mode);
            os::set_mode(job.path, mode | OWNER_ALL)
        }
        State::Link(target) => replace(job, |path| os::make_link(target, path).map(|()| own(path))),
        State::File { mode, .. } if kept.copy.is_none() => confirm(job).and_then(|()| os::set_mode(job.path, *mode)),
        // It still shares its content with its other names, which must get the old content too.
        State::File { mode, .. } if kept.version.inode.is_some() && kept.version.inode == job.now.inode => {
            confirm(job)?;
            kept.copy.map_or(Ok(()), |(blob, folder)| blob.write_to(folder, &mut io::sink()))?;
            os::set_mode(job.path, mode | 0o200)?;
            fill(File::create(job.path)?, kept)?;
            os::set_mode(job.path, *mode)
        }
        State::File { mode, .. } => replace(job, |path| {
            fill(os::private_file().create_new(true).open(path)?, kept)?;
            own(path);
            os::set_mode(path, *mode)
        }),
        State::Absent | State::Special => Ok(()),
    }
}

/// A restored file has today's time, so that build tools notice it. Only one that is known by its time keeps the old.
fn fill(mut file: File, kept: Kept<'_>) -> io::Result<()> {
    kept.copy.map_or(Ok(()), |(blob, folder)| blob.write_to(folder, &mut file))?;
    match kept.version.state.content() {
        Some(&Content::Unread { modified, .. }) => file.set_modified(UNIX_EPOCH + Duration::from_nanos(modified)),
        _ => Ok(()),
    }
}

fn replace(job: &Job<'_>, make: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    let unfinished = job.path.with_file_name(UNFINISHED);
    let _ = fs::remove_file(&unfinished);
    let replaced = make(&unfinished).and_then(|()| confirm(job)).and_then(|()| fs::rename(&unfinished, job.path));
    replaced.inspect_err(|_| drop(fs::remove_file(&unfinished)))
}

/// The folders that are worked in.
#[derive(Default)]
struct Folders {
    /// What each gets at the end. Until then it can be written to.
    modes: BTreeMap<PathBuf, u32>,
    checked: Option<PathBuf>,
}

impl Folders {
    /// Makes sure that the folder of `path` is there, can be written to, and is reached through no link.
    fn open_above(&mut self, path: &Path) -> io::Result<()> {
        let Some(parent) = path.parent().filter(|parent| self.checked.as_deref() != Some(parent)) else {
            return Ok(());
        };
        for folder in parent.ancestors().collect::<Vec<_>>().into_iter().rev() {
            match fs::symlink_metadata(folder) {
                Ok(facts) if !facts.is_dir() => {
                    return Err(io::Error::other(format!("{} is no longer a folder", folder.display())));
                }
                Ok(facts) if folder == parent && os::mode(&facts) & OWNER_ALL != OWNER_ALL => {
                    self.modes.entry(folder.into()).or_insert(os::mode(&facts));
                    os::set_mode(folder, os::mode(&facts) | OWNER_ALL)?;
                }
                Ok(_) => {}
                Err(_) => fs::create_dir(folder)?,
            }
        }
        self.checked = Some(parent.into());
        Ok(())
    }

    fn set_modes(self) {
        for (folder, mode) in self.modes.into_iter().rev() {
            if fs::symlink_metadata(&folder).is_ok_and(|facts| facts.is_dir()) {
                let _ = os::set_mode(&folder, mode);
            }
        }
    }
}
