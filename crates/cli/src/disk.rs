//! The real disk.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::{self, File, FileType};
use std::io::Read;
use std::path::Path;

use hermes_gate_action::paths::{Disk, Entry};

type Listing = Vec<(String, Entry)>;

pub(crate) struct RealDisk;

impl Disk for RealDisk {
    fn entry(&self, path: &str) -> Option<Entry> {
        entry(fs::symlink_metadata(local(path)?).ok()?.file_type(), || Path::new(path).into())
    }

    fn read(&self, path: &str, limit: usize) -> Option<String> {
        // Opening a named pipe or a device could wait for ever.
        fs::metadata(local(path)?).ok().filter(|facts| facts.is_file() && facts.len() <= limit as u64)?;
        let mut bytes = Vec::new();
        File::open(path).ok()?.take(limit as u64 + 1).read_to_end(&mut bytes).ok()?;
        (bytes.len() <= limit).then(|| String::from_utf8_lossy(&bytes).into_owned())
    }

    fn list(&self, path: &str) -> Option<Listing> {
        let children = fs::read_dir(local(path)?).ok()?.flatten();
        let describe = |child: fs::DirEntry| {
            Some((child.file_name().to_string_lossy().into_owned(), entry(child.file_type().ok()?, || child.path())?))
        };
        Some(children.filter_map(describe).collect())
    }
}

/// `None` for another system's path, which this one would take to be relative.
fn local(path: &str) -> Option<&Path> {
    Some(Path::new(path)).filter(|path| path.is_absolute())
}

fn entry(kind: FileType, path: impl FnOnce() -> std::path::PathBuf) -> Option<Entry> {
    if kind.is_symlink() {
        return Some(Entry::Link(fs::read_link(path()).ok()?.to_string_lossy().into_owned()));
    }
    Some(if kind.is_dir() { Entry::Folder } else { Entry::File })
}

/// Of each kind of answer.
const MOST_REMEMBERED: usize = 4096;

/// The real disk as it was when each path was first asked about. It serves requests that arrive together.
#[derive(Default)]
pub(crate) struct Snapshot {
    entries: RefCell<HashMap<String, Option<Entry>>>,
    listings: RefCell<HashMap<String, Option<Listing>>>,
}

impl Snapshot {
    /// Whether the folder that would hold `path` is known not to be there.
    fn lacks_folder(&self, path: &str) -> bool {
        path.rsplit_once('/').is_some_and(|(folder, _)| self.entries.borrow().get(folder) == Some(&None))
    }
}

impl Disk for Snapshot {
    fn entry(&self, path: &str) -> Option<Entry> {
        remembered(&self.entries, path, || if self.lacks_folder(path) { None } else { RealDisk.entry(path) })
    }

    fn read(&self, path: &str, limit: usize) -> Option<String> {
        self.entry(path).and_then(|_| RealDisk.read(path, limit))
    }

    fn list(&self, path: &str) -> Option<Listing> {
        remembered(&self.listings, path, || self.entry(path).and_then(|_| RealDisk.list(path)))
    }
}

fn remembered<T: Clone>(answers: &RefCell<HashMap<String, T>>, path: &str, ask: impl FnOnce() -> T) -> T {
    if let Some(known) = answers.borrow().get(path) {
        return known.clone();
    }
    let found = ask();
    let mut answers = answers.borrow_mut();
    if answers.len() >= MOST_REMEMBERED {
        answers.clear();
    }
    answers.insert(path.into(), found.clone());
    found
}
