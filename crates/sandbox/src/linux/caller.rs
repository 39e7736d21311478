//! The thread whose system call waits: its memory, its descriptors, and who it runs as.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use hermes_gate_action::paths::AbsPath;
use hermes_gate_policy::sandbox::Program;
use rustix::fs::{self, Gid, Mode, OFlags, Uid};
use rustix::io::{Errno, Result};
use rustix::process::{self, Pid, PidfdFlags, PidfdGetfdFlags};
use rustix::thread;

use super::request::Buffer;
use super::sys;

const PAGE: u64 = 4096;
const MAX_PATH_BYTES: usize = 4096;
/// Most paths fit, and a longer read costs more.
const FIRST_READ_BYTES: usize = 256;
/// Far less than it takes the kernel to use an id again.
const KNOWN_FOR: Duration = Duration::from_millis(500);
const MOST_KNOWN: usize = 128;

pub(super) struct Caller {
    pub(super) thread: i32,
    pub(super) process: i32,
    pub(super) umask: u32,
    /// Its root folder, which `chroot` changes.
    pub(super) root: PathBuf,
    /// Its folder in `/proc`.
    folder: OwnedFd,
    handle: OnceLock<Result<OwnedFd>>,
    /// Set where root has become somebody else.
    stranger: Option<Identity>,
}

#[derive(PartialEq)]
struct Identity {
    user: Uid,
    group: Gid,
    groups: Vec<Gid>,
}

/// The threads that called lately.
pub(super) struct Callers {
    known: HashMap<i32, Arc<Caller>>,
    since: Instant,
}

impl Callers {
    pub(super) fn new() -> Self {
        Self { known: HashMap::new(), since: Instant::now() }
    }

    pub(super) fn get(&mut self, thread: i32) -> Result<Arc<Caller>> {
        if self.since.elapsed() > KNOWN_FOR || self.known.len() >= MOST_KNOWN {
            self.forget();
        }
        if let Some(caller) = self.known.get(&thread) {
            return Ok(caller.clone());
        }
        let caller = Arc::new(Caller::new(thread)?);
        self.known.insert(thread, caller.clone());
        Ok(caller)
    }

    pub(super) fn forget(&mut self) {
        self.known.clear();
        self.since = Instant::now();
    }
}

impl Identity {
    fn own() -> Result<Self> {
        Ok(Self { user: process::geteuid(), group: process::getegid(), groups: process::getgroups()? })
    }
}

impl Caller {
    fn new(thread: i32) -> Result<Self> {
        let folder = fs::open(format!("/proc/{thread}"), OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let status = read_in(&folder, "status")?;
        let field = |name| status.lines().find_map(|line| line.strip_prefix(name)).ok_or(Errno::NOSYS);
        let numbers =
            |name| field(name).map(|line| line.split_whitespace().filter_map(|word| word.parse::<u32>().ok()));
        // The last id of the four is the one for files.
        let last = |name| numbers(name)?.next_back().ok_or(Errno::NOSYS);
        let identity = Identity {
            user: Uid::from_raw(last("Uid:")?),
            group: Gid::from_raw(last("Gid:")?),
            groups: numbers("Groups:")?.map(Gid::from_raw).collect(),
        };
        Ok(Self {
            thread,
            process: last("Tgid:")? as i32,
            umask: u32::from_str_radix(field("Umask:")?.trim(), 8).map_err(|_| Errno::NOSYS)?,
            root: link_in(&folder, "root")?,
            stranger: (process::geteuid().is_root() && identity != Identity::own()?).then_some(identity),
            folder,
            handle: OnceLock::new(),
        })
    }

    /// The text that starts at `address`, without its final zero.
    pub(super) fn text(&self, address: u64) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        while text.len() < MAX_PATH_BYTES {
            let (start, at) = (text.len(), address.wrapping_add(text.len() as u64));
            // The next page may not be there.
            let room = (PAGE - at % PAGE) as usize;
            text.resize(start + if start == 0 { room.min(FIRST_READ_BYTES) } else { room }, 0);
            let piece = text.get_mut(start..).unwrap_or_default();
            sys::read_memory(self.thread, at, piece)?;
            if let Some(end) = piece.iter().position(|byte| *byte == 0) {
                text.truncate(start + end);
                return Ok(text);
            }
        }
        Err(Errno::NAMETOOLONG)
    }

    pub(super) fn bytes(&self, Buffer { address, length }: Buffer, limit: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; if length <= limit { length } else { return Err(Errno::INVAL) }];
        let complete = length == 0 || sys::read_memory(self.thread, address, &mut bytes)? == length;
        if complete { Ok(bytes) } else { Err(Errno::FAULT) }
    }

    /// Where the descriptor `fd` leads, or the current folder for `AT_FDCWD`.
    pub(super) fn path_of(&self, fd: i32) -> Result<PathBuf> {
        link_in(&self.folder, &entry_for(fd)).map_err(not_open)
    }

    /// A handle on the very file that `fd` is now.
    pub(super) fn pin(&self, fd: i32) -> Result<OwnedFd> {
        fs::openat(&self.folder, entry_for(fd), OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).map_err(not_open)
    }

    /// A copy of the descriptor `fd`. Containers refuse this unless they allow debuggers.
    pub(super) fn borrow(&self, fd: i32) -> Result<OwnedFd> {
        let open = || process::pidfd_open(Pid::from_raw(self.process).ok_or(Errno::SRCH)?, PidfdFlags::empty());
        process::pidfd_getfd(
            self.handle.get_or_init(open).as_ref().map_err(|errno| *errno)?,
            fd,
            PidfdGetfdFlags::empty(),
        )
    }

    pub(super) fn flags_of(&self, fd: i32) -> Result<OFlags> {
        let facts = read_in(&self.folder, &format!("fdinfo/{fd}"))?;
        let flags = facts.lines().find_map(|line| u32::from_str_radix(line.strip_prefix("flags:")?.trim(), 8).ok());
        flags.map(OFlags::from_bits_retain).ok_or(Errno::BADF)
    }

    pub(super) fn is_tcp(&self, socket: i32) -> bool {
        let mut protocol = [0; 32];
        let link = format!("/proc/{}/fd/{socket}", self.thread);
        fs::getxattr(link, "system.sockprotoname", &mut protocol).is_err()
            || [&b"TCP"[..], b"MPTCP"].iter().any(|name| protocol.starts_with(name))
    }

    pub(super) fn program(&self) -> Option<Program> {
        let file = AbsPath::new(link_in(&self.folder, "exe").ok()?.to_str()?)?;
        Some(Program { file, arguments: read_in(&self.folder, "cmdline").ok()?.split('\0').map(Into::into).collect() })
    }

    /// Runs `operation` with the caller's rights, which may be fewer than the supervisor's.
    pub(super) fn act<T>(&self, operation: impl FnOnce() -> Result<T>) -> Result<T> {
        let Some(stranger) = &self.stranger else { return operation() };
        let own = Identity::own()?;
        let result = thread::set_thread_groups(&stranger.groups)
            .and_then(|()| thread::set_thread_res_gid(None, stranger.group, None))
            .and_then(|()| thread::set_thread_res_uid(None, stranger.user, None))
            .and_then(|()| operation());
        thread::set_thread_res_uid(None, own.user, None)?;
        thread::set_thread_res_gid(None, own.group, None)?;
        thread::set_thread_groups(&own.groups)?;
        result
    }
}

fn entry_for(fd: i32) -> String {
    if fd == libc::AT_FDCWD { "cwd".into() } else { format!("fd/{fd}") }
}

fn not_open(errno: Errno) -> Errno {
    if errno == Errno::NOENT { Errno::BADF } else { errno }
}

pub(super) fn link_in(folder: &OwnedFd, name: &str) -> Result<PathBuf> {
    Ok(OsString::from_vec(fs::readlinkat(folder, name, Vec::new())?.into_bytes()).into())
}

fn read_in(folder: &OwnedFd, name: &str) -> Result<String> {
    let mut bytes = Vec::with_capacity(PAGE as usize);
    let file = File::from(fs::openat(folder, name, OFlags::CLOEXEC, Mode::empty())?);
    file.take(u64::MAX).read_to_end(&mut bytes).map_err(|_| Errno::SRCH)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
