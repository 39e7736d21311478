//! The Landlock wall: a confined process reads all but what is hidden, and writes to nothing but a few devices.

use std::collections::HashSet;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use hermes_gate_policy::sandbox::Bounds;
use landlock::{
    ABI, AccessFs, PathBeneath, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetStatus, Scope,
};
use rustix::fs::{self, Access, Dir, FileType, Mode, OFlags};

use super::locate::judged;
use super::spares::{self, Spares};

/// The first version with which a file can be moved between folders.
pub(super) const OLDEST_VERSION: i64 = 2;
pub(super) const SCOPES_SIGNALS: i64 = 6;
pub(super) const TERMINALS: &str = "/dev/pts";

/// They hold nobody's data, and some must be opened by the process itself.
#[rustfmt::skip]
const OPEN_DEVICES: &[&str] = &[
    "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", TERMINALS, "/dev/dri",
    "/dev/kfd", "/dev/dxg", "/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/nvidia-uvm-tools", "/dev/nvidia-modeset",
    "/dev/nvidia0", "/dev/nvidia1", "/dev/nvidia2", "/dev/nvidia3", "/dev/nvidia4", "/dev/nvidia5", "/dev/nvidia6",
    "/dev/nvidia7",
];
const HANDLE: OFlags = OFlags::PATH.union(OFlags::CLOEXEC);

pub(super) fn is_open_device(path: &Path) -> bool {
    path.starts_with("/dev") && OPEN_DEVICES.iter().any(|device| path.starts_with(device))
}

pub(super) struct Wall {
    rules: RulesetCreated,
    /// The folders of which only some entries can be read.
    divided: HashSet<PathBuf>,
}

impl Wall {
    pub(super) fn new(bounds: &Bounds) -> io::Result<Self> {
        // The supervisor checks where a socket is bound, but the kernel must make it.
        // Truncation is the supervisor's alone: to watch it, Landlock would walk from each opened file up to `/`.
        let handled = (AccessFs::from_write(ABI::V2) | AccessFs::ReadFile) & !AccessFs::MakeSock;
        let rules = Ruleset::default().handle_access(handled).and_then(|it| it.scope(Scope::Signal)?.create());
        let mut wall = Self { rules: rules.map_err(io::Error::other)?, divided: HashSet::new() };

        // What the user can't read anyway need not be hidden.
        let present = bounds.hidden().iter().filter(|path| fs::access(path.as_str(), Access::READ_OK).is_ok());
        let mut hidden: HashSet<_> = present.filter_map(|path| std::fs::canonicalize(path.as_str()).ok()).collect();
        hidden =
            hidden.iter().filter(|path| !path.ancestors().skip(1).any(|it| hidden.contains(it))).cloned().collect();
        wall.divided = hidden.iter().flat_map(|path| path.ancestors().skip(1)).map(Into::into).collect();
        let home = Path::new(bounds.home().as_str());
        let is_secret = |path: &Path, kind| {
            hidden.contains(path)
                || kind == FileType::RegularFile
                    && path.parent() == Some(home)
                    && judged(path).is_ok_and(|file| bounds.is_loose_secret(&file))
        };
        if wall.divided.is_empty() {
            wall.allow_path("/", AccessFs::ReadFile);
        }
        for folder in wall.divided.clone() {
            wall.allow_entries(&folder, is_secret);
        }
        bounds.readable().iter().for_each(|path| wall.allow_path(path.as_str(), AccessFs::ReadFile));
        OPEN_DEVICES.iter().for_each(|device| wall.allow_path(device, AccessFs::WriteFile));
        Ok(wall)
    }

    /// Whether the temp folder holds something hidden, as it does when the home folder is a temporary one.
    pub(super) fn divides_temp(bounds: &Bounds) -> bool {
        let temp = std::env::temp_dir();
        bounds.hidden().iter().any(|path| Path::new(path.as_str()).starts_with(&temp))
    }

    pub(super) fn stock_spares(&mut self, bounds: &Bounds) -> Spares {
        let is_busy = |folder: &PathBuf| judged(folder).is_ok_and(|folder| bounds.is_workspace_root(&folder));
        let count = if self.divided.iter().any(is_busy) { spares::MANY } else { spares::FEW };
        let stock = bounds.state_home().join("spares");
        Spares::new(stock.as_str().as_ref(), self.divided.clone(), count, |spare| self.allow(spare, AccessFs::ReadFile))
    }

    /// Puts the calling thread, and all that it starts, behind the wall.
    pub(super) fn raise(self) -> io::Result<()> {
        match self.rules.restrict_self().map_err(io::Error::other)?.ruleset {
            RulesetStatus::NotEnforced => Err(io::Error::other("Landlock is not enforced")),
            _ => Ok(()),
        }
    }

    fn allow_entries(&mut self, folder: &Path, is_secret: impl Fn(&Path, FileType) -> bool) {
        let Ok(handle) = fs::open(folder, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty()) else { return };
        for entry in Dir::read_from(&handle).into_iter().flatten().flatten() {
            let (name, kind) = (entry.file_name(), entry.file_type());
            let path = folder.join(std::ffi::OsStr::from_bytes(name.to_bytes()));
            // What a link leads to has a rule of its own.
            if name == c"."
                || name == c".."
                || kind == FileType::Symlink
                || self.divided.contains(&path)
                || is_secret(&path, kind)
            {
                continue;
            }
            if let Ok(file) = fs::openat(&handle, name, HANDLE | OFlags::NOFOLLOW, Mode::empty()) {
                self.allow(file, AccessFs::ReadFile);
            }
        }
    }

    fn allow_path(&mut self, path: &str, access: AccessFs) {
        if let Ok(file) = fs::open(path, HANDLE, Mode::empty()) {
            self.allow(file, access);
        }
    }

    /// A rule that can't be added leaves its file closed.
    fn allow(&mut self, file: OwnedFd, access: AccessFs) {
        drop((&mut self.rules).add_rule(PathBeneath::new(file.as_fd(), access)));
    }
}
