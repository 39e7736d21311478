//! Empty files and folders that the wall knows in advance.
//!
//! Landlock can only allow, and its rules are fixed when the command starts. To hide `~/.ssh`, the wall allows each of
//! its neighbours, so a neighbour that is made later could not be read. A rule follows its file, though. So the wall
//! also allows a stock of spares, and a new entry in such a divided folder is a spare that is moved there.

use std::collections::HashSet;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use rustix::fs::{self, AtFlags, Mode, OFlags, RenameFlags, Timespec, Timestamps};
use rustix::io::Errno;

use super::locate::FolderEntry;

/// Of each kind, where a divided folder is one in which commands seldom make anything.
pub(super) const FEW: usize = 16;
/// Where the workspace is one, as the home folder is.
pub(super) const MANY: usize = 256;
const NOW: Timespec = Timespec { tv_sec: 0, tv_nsec: fs::UTIME_NOW };

#[derive(Default)]
pub(super) struct Spares {
    /// Commands share it, and whichever moves a spare first has it.
    stock: Option<OwnedFd>,
    files: Vec<String>,
    folders: Vec<String>,
    divided: HashSet<PathBuf>,
}

impl Spares {
    /// Fills the stock in `folder` up to `count` of each kind, and shows each spare to `allow`.
    pub(super) fn new(folder: &Path, divided: HashSet<PathBuf>, count: usize, mut allow: impl FnMut(OwnedFd)) -> Self {
        let handle = OFlags::PATH | OFlags::CLOEXEC | OFlags::NOFOLLOW;
        let open = || fs::open(folder, handle, Mode::empty());
        let private = || {
            std::os::unix::fs::DirBuilderExt::mode(&mut std::fs::DirBuilder::new(), 0o700)
                .recursive(true)
                .create(folder)
        };
        let Some(stock) = open().ok().or_else(|| private().ok().and_then(|()| open().ok())) else {
            return Self::default();
        };
        let mut stocked = |kind: &str, make: &dyn Fn(&str) -> Result<(), Errno>| {
            let names = (0..count).map(|number| format!("{kind}{number}"));
            let find = |name: &str| fs::openat(&stock, name, handle, Mode::empty());
            names
                .filter(|name| find(name).or_else(|_| make(name).and_then(|()| find(name))).map(&mut allow).is_ok())
                .collect()
        };
        let files =
            stocked("file-", &|name| fs::mknodat(&stock, name, fs::FileType::RegularFile, Mode::RUSR | Mode::WUSR, 0));
        let folders = stocked("folder-", &|name| fs::mkdirat(&stock, name, Mode::RWXU));
        Self { stock: Some(stock), files, folders, divided }
    }

    pub(super) fn is_needed_for(&self, path: &Path) -> bool {
        path.parent().is_some_and(|folder| self.divided.contains(folder))
    }

    /// `None` if there is none left, or `entry` is on another disk.
    pub(super) fn place_file(&mut self, entry: &FolderEntry, flags: OFlags, mode: Mode) -> Option<OwnedFd> {
        place(self.stock.as_ref()?, &mut self.files, entry)?;
        let flags = flags.difference(OFlags::CREATE | OFlags::EXCL) | OFlags::NOFOLLOW;
        let file = fs::openat(&entry.folder, &entry.name, flags, Mode::empty()).ok()?;
        fs::fchmod(&file, mode).ok().map(|()| file)
    }

    pub(super) fn place_folder(&mut self, entry: &FolderEntry, mode: Mode) -> Option<()> {
        place(self.stock.as_ref()?, &mut self.folders, entry)?;
        let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        fs::fchmod(fs::openat(&entry.folder, &entry.name, flags, Mode::empty()).ok()?, mode).ok()
    }
}

fn place(stock: &OwnedFd, spares: &mut Vec<String>, entry: &FolderEntry) -> Option<()> {
    loop {
        let spare = spares.last()?;
        let now = Timestamps { last_access: NOW, last_modification: NOW };
        let moved = fs::utimensat(stock, spare, &now, AtFlags::empty())
            .and_then(|()| fs::renameat_with(stock, spare, &entry.folder, &entry.name, RenameFlags::NOREPLACE));
        match moved {
            Ok(()) => return spares.pop().map(drop),
            Err(Errno::NOENT) => spares.pop(),
            Err(_) => return None,
        };
    }
}
