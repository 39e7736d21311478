//! All that differs between systems.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// Tells cheaply whether a file may have changed. Times are nanoseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp {
    pub(super) size: u64,
    pub(super) modified: u64,
    /// When anything about it last changed, which a program can't set back. On Windows, the same as `modified`.
    pub(super) changed: u64,
    pub(super) inode: u64,
    pub(super) mode: u32,
}

pub(super) fn nanos(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as u64)
}

pub(super) fn modified(facts: &Metadata) -> u64 {
    facts.modified().map_or(0, nanos)
}

pub(super) fn now_millis() -> u64 {
    nanos(SystemTime::now()) / 1_000_000
}

/// Creates a folder of the store, and those above it, for the owner alone.
pub(super) fn private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Options that create a file for the owner alone.
pub(super) fn private_file() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).read(true).write(true);
    options
}

#[cfg(unix)]
mod system {
    use std::ffi::OsString;
    use std::os::unix::ffi::OsStringExt;
    use std::os::unix::fs::{MetadataExt, PermissionsExt};

    use super::*;

    pub(crate) fn mode(facts: &Metadata) -> u32 {
        facts.mode() & 0o7777
    }

    pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
        fs::set_permissions(path, fs::Permissions::from_mode(mode))
    }

    pub(in crate::native) fn stamp(facts: &Metadata) -> Stamp {
        let changed = (facts.ctime() as u64).wrapping_mul(1_000_000_000).wrapping_add(facts.ctime_nsec() as u64);
        Stamp { size: facts.len(), modified: modified(facts), changed, inode: facts.ino(), mode: facts.mode() }
    }

    pub(crate) fn owner(facts: &Metadata) -> (u32, u32) {
        (facts.uid(), facts.gid())
    }

    /// Only root can give a file away, so a failure is no error.
    pub(crate) fn try_set_owner(path: &Path, (user, group): (u32, u32)) {
        let _ = std::os::unix::fs::lchown(path, Some(user), Some(group));
    }

    /// The inode of a file that has other names too.
    pub(crate) fn shared_inode(facts: &Metadata) -> Option<u64> {
        (facts.is_file() && facts.nlink() > 1).then(|| facts.ino())
    }

    pub(crate) fn make_link(target: &Path, path: &Path) -> io::Result<()> {
        std::os::unix::fs::symlink(target, path)
    }

    pub(crate) fn path_from_bytes(bytes: Vec<u8>) -> PathBuf {
        OsString::from_vec(bytes).into()
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::fs::{symlink_dir, symlink_file};

    use super::*;

    pub(crate) fn mode(facts: &Metadata) -> u32 {
        if facts.permissions().readonly() { 0o555 } else { 0o755 }
    }

    pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
        let mut permissions = fs::metadata(path)?.permissions();
        permissions.set_readonly(mode & 0o200 == 0);
        fs::set_permissions(path, permissions)
    }

    pub(in crate::native) fn stamp(facts: &Metadata) -> Stamp {
        Stamp { size: facts.len(), modified: modified(facts), changed: modified(facts), inode: 0, mode: mode(facts) }
    }

    pub(crate) fn owner(_: &Metadata) -> (u32, u32) {
        (0, 0)
    }

    pub(crate) fn try_set_owner(_: &Path, _: (u32, u32)) {}

    pub(crate) fn shared_inode(_: &Metadata) -> Option<u64> {
        None
    }

    pub(crate) fn make_link(target: &Path, path: &Path) -> io::Result<()> {
        let to_folder = path.parent().is_some_and(|folder| folder.join(target).is_dir());
        if to_folder { symlink_dir(target, path) } else { symlink_file(target, path) }
    }

    pub(crate) fn path_from_bytes(bytes: Vec<u8>) -> PathBuf {
        String::from_utf8_lossy(&bytes).into_owned().into()
    }
}

pub(super) use system::*;
