//! Finds the file that a call names, as the kernel would for the caller, and holds on to it.
//!
//! The supervisor's own `/proc/self` and current folder are not the caller's, so links are followed here. What comes
//! out is a path with no link in it, and a handle through which nothing but that path can be changed.

use std::ffi::{OsStr, OsString};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use hermes_gate_action::paths::AbsPath;
use rustix::fs::{self, AtFlags, CWD, FileType, Mode, OFlags, ResolveFlags, Stat};
use rustix::io::{Errno, Result};

use super::caller::Caller;
use super::request::Name;

const MAX_LINKS: usize = 40;
const HANDLE: OFlags = OFlags::PATH.union(OFlags::CLOEXEC);

pub(super) enum Located {
    Entry(FolderEntry),
    /// A file that the caller has open.
    Open(Pinned),
}

/// A name in a folder.
pub(super) struct FolderEntry {
    pub(super) path: PathBuf,
    pub(super) folder: OwnedFd,
    /// With the `/` that ended the path, if one did and no link is to be followed.
    pub(super) name: OsString,
    /// `None` if there is nothing of that name.
    pub(super) found: Option<Stat>,
}

pub(super) struct Pinned {
    /// `None` for a pipe, a socket or a file in memory.
    pub(super) path: Option<PathBuf>,
    pub(super) file: OwnedFd,
    pub(super) found: Stat,
}

impl FolderEntry {
    fn at(path: PathBuf) -> Result<Self> {
        let (parent, name) = path.parent().zip(path.file_name()).unwrap_or((&path, ".".as_ref()));
        let folder = fs::openat2(CWD, parent, HANDLE | OFlags::DIRECTORY, Mode::empty(), ResolveFlags::NO_SYMLINKS)?;
        let found = match fs::statat(&folder, name, AtFlags::SYMLINK_NOFOLLOW) {
            Err(Errno::NOENT) => None,
            found => Some(found?),
        };
        Ok(Self { name: name.into(), folder, found, path })
    }

    pub(super) fn kind(&self) -> Option<FileType> {
        self.found.as_ref().map(kind_of)
    }
}

impl Pinned {
    fn new(file: OwnedFd) -> Result<Self> {
        let found = fs::fstat(&file)?;
        let mut text = fs::readlink(own_link(&file), Vec::new())?.into_bytes();
        let is_deleted = found.st_nlink == 0;
        if let Some(kept) = text.strip_suffix(b" (deleted)").filter(|_| is_deleted) {
            text.truncate(kept.len());
        }
        let has_path = text.starts_with(b"/") && !(is_deleted && text.starts_with(b"/memfd:"));
        Ok(Self { path: has_path.then(|| OsString::from_vec(text).into()), file, found })
    }
}

impl Located {
    pub(super) fn into_entry(self) -> Result<FolderEntry> {
        match self {
            Self::Entry(entry) => Ok(entry),
            Self::Open(_) => Err(Errno::INVAL),
        }
    }

    pub(super) fn pin(self) -> Result<Pinned> {
        match self {
            Self::Open(pinned) => Ok(pinned),
            Self::Entry(FolderEntry { path, folder, name, .. }) => {
                let file =
                    fs::openat2(folder, name, HANDLE | OFlags::NOFOLLOW, Mode::empty(), ResolveFlags::NO_SYMLINKS)?;
                Ok(Pinned { path: Some(path), found: fs::fstat(&file)?, file })
            }
        }
    }
}

pub(super) fn kind_of(found: &Stat) -> FileType {
    FileType::from_raw_mode(found.st_mode)
}

/// A path that leads to `file` itself, for the calls that take no descriptor.
pub(super) fn own_link(file: impl AsFd) -> String {
    format!("/proc/self/fd/{}", file.as_fd().as_raw_fd())
}

/// `path` as the core reads it. Bytes that are not UTF-8 can't make it another file's, since they are never `/` or `.`.
pub(super) fn judged(path: &Path) -> Result<AbsPath> {
    AbsPath::new(&path.to_string_lossy()).ok_or(Errno::INVAL)
}

pub(super) fn locate(caller: &Caller, name: Name) -> Result<Located> {
    let text = name.path.map(|address| caller.text(address)).transpose()?;
    match text {
        Some(text) if !text.is_empty() => locate_text(caller, name.start, &text, name.follows_link),
        Some(_) if !name.may_be_empty => Err(Errno::NOENT),
        _ => Pinned::new(caller.pin(name.start)?).map(Located::Open),
    }
}

pub(super) fn locate_text(caller: &Caller, start: i32, text: &[u8], follows_link: bool) -> Result<Located> {
    let start = if text.starts_with(b"/") { caller.root.clone() } else { caller.path_of(start)? };
    if !start.is_absolute() {
        return Err(Errno::NOTDIR);
    }
    // `..` is only the folder above where the name before it is no link.
    let direct = names(text).all(|name| name != "..").then(|| {
        let mut path = start.clone();
        path.extend(names(text).filter(|name| *name != "."));
        FolderEntry::at(path)
    });
    let is_whole = names(text).next_back().is_some_and(is_dots);
    let follows_link = follows_link || is_whole;
    let mut located = match direct {
        Some(Ok(entry)) if !follows_link || entry.kind() != Some(FileType::Symlink) => Located::Entry(entry),
        Some(Err(errno)) if errno != Errno::LOOP => return Err(errno),
        _ => walk(caller, start, text, follows_link)?,
    };
    if let Located::Entry(entry) = &mut located {
        if is_whole {
            // `rmdir .` must fail, and not remove the folder by its real name.
            entry.folder =
                fs::openat(&entry.folder, &entry.name, HANDLE | OFlags::DIRECTORY | OFlags::NOFOLLOW, Mode::empty())?;
            entry.name = ".".into();
        } else if text.ends_with(b"/") {
            match entry.kind() {
                None | Some(FileType::Directory) => entry.name.push("/"),
                Some(_) if follows_link => return Err(Errno::NOTDIR),
                Some(_) => entry.name.push("/"),
            }
        }
    }
    Ok(located)
}

fn names(text: &[u8]) -> impl DoubleEndedIterator<Item = &OsStr> {
    text.split(|byte| *byte == b'/').filter(|name| !name.is_empty()).map(OsStr::from_bytes)
}

fn is_dots(name: &OsStr) -> bool {
    name == "." || name == ".."
}

/// The slow way: one name at a time.
fn walk(caller: &Caller, mut path: PathBuf, text: &[u8], follows_link: bool) -> Result<Located> {
    let mut ahead: Vec<OsString> = names(text).rev().map(Into::into).collect();
    let mut links = 0;
    while let Some(name) = ahead.pop() {
        if is_dots(&name) {
            if kind_of(&fs::lstat(&path)?) != FileType::Directory {
                return Err(Errno::NOTDIR);
            }
            if name == ".." && path != caller.root {
                path.pop();
            }
            continue;
        }
        path.push(&name);
        let is_last = ahead.is_empty();
        let target = match path.as_os_str().as_bytes() {
            _ if is_last && !follows_link => break,
            b"/proc/self" => caller.process.to_string().into_bytes(),
            b"/proc/thread-self" => format!("{}/task/{}", caller.process, caller.thread).into_bytes(),
            _ => match fs::readlink(&path, Vec::new()) {
                // Such a link leads to an open file, whatever its text says.
                Ok(_) if is_last && path.starts_with("/proc") && path.parent().is_some_and(|it| it.ends_with("fd")) => {
                    return Pinned::new(fs::open(&path, HANDLE, Mode::empty())?).map(Located::Open);
                }
                Ok(target) => target.into_bytes(),
                Err(Errno::INVAL) => continue,
                Err(Errno::NOENT) if is_last => break,
                Err(errno) => return Err(errno),
            },
        };
        links += 1;
        if links > MAX_LINKS {
            return Err(Errno::LOOP);
        }
        path.pop();
        if target.starts_with(b"/") {
            path.clone_from(&caller.root);
        }
        // Such a target must be a folder.
        ahead.extend(target.ends_with(b"/").then(|| ".".into()));
        ahead.extend(names(&target).rev().map(Into::into));
    }
    FolderEntry::at(path).map(Located::Entry)
}
