//! A system call's numbers, read as what it asks for. The older calls become their newer forms.

use libc::{AT_EMPTY_PATH, AT_FDCWD, AT_REMOVEDIR, AT_SYMLINK_FOLLOW, AT_SYMLINK_NOFOLLOW};
use rustix::fs::{Gid, OFlags, RenameFlags, Uid};

use super::filter::{IDENTITY, THREAD_SIGNALS};
use super::sys::Notification;

pub(super) const FCHMODAT2: i64 = 452;

/// The calls that only some architectures have.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
pub(super) const OLDER: &[i64] = &[
    libc::SYS_creat, libc::SYS_unlink, libc::SYS_rmdir, libc::SYS_mkdir, libc::SYS_rename, RENAMEAT, libc::SYS_link,
    libc::SYS_symlink, libc::SYS_mknod, libc::SYS_chmod, libc::SYS_chown, libc::SYS_lchown,
];
#[cfg(target_arch = "x86_64")]
const RENAMEAT: i64 = libc::SYS_renameat;
#[cfg(target_arch = "aarch64")]
pub(super) const OLDER: &[i64] = &[RENAMEAT];
#[cfg(target_arch = "aarch64")]
const RENAMEAT: i64 = 38;

/// How a call names a file.
#[derive(Clone, Copy)]
pub(super) struct Name {
    /// The descriptor from which a relative path starts.
    pub(super) start: i32,
    /// Where the path is in the caller's memory; `None` if the descriptor itself is meant.
    pub(super) path: Option<u64>,
    pub(super) follows_link: bool,
    /// Whether an empty path means the descriptor.
    pub(super) may_be_empty: bool,
}

pub(super) enum Request {
    File(FileRequest),
    Connect {
        socket: i32,
        address: Buffer,
    },
    Bind {
        address: Buffer,
    },
    SendTo {
        address: Buffer,
    },
    /// `count` headers of `sendmmsg`, or the one of `sendmsg`.
    SendMessages {
        headers: u64,
        count: u32,
    },
    Kill {
        process: i32,
        signal: i32,
    },
    SignalThread {
        process: i32,
    },
    ChangeIdentity,
}

pub(super) enum FileRequest {
    Open { name: Name, flags: OFlags, mode: u32 },
    Make { name: Name, what: Making },
    Remove { name: Name, folder: bool },
    Rename { from: Name, to: Name, flags: RenameFlags },
    Link { from: Name, to: Name },
    Set { name: Name, attribute: Attribute },
}

#[derive(Clone, Copy)]
pub(super) enum Making {
    Folder { mode: u32 },
    Node { mode: u32 },
    Symlink { target: u64 },
}

#[derive(Clone, Copy)]
pub(super) enum Attribute {
    Mode(u32),
    Owner { user: Option<Uid>, group: Option<Gid> },
    Length(u64),
    Extended { key: u64, value: Buffer, flags: u32 },
    NotExtended { key: u64 },
}

/// Bytes in the caller's memory.
#[derive(Clone, Copy)]
pub(super) struct Buffer {
    pub(super) address: u64,
    pub(super) length: usize,
}

impl Name {
    /// The entry itself, even if it is a link.
    fn entry(start: u64, path: u64) -> Self {
        Self { start: start as i32, path: Some(path), follows_link: false, may_be_empty: false }
    }

    fn target(start: u64, path: u64) -> Self {
        Self { follows_link: true, ..Self::entry(start, path) }
    }

    fn by_flags(start: u64, path: u64, flags: u64) -> Self {
        let has = |flag| flags as i32 & flag != 0;
        Self { follows_link: !has(AT_SYMLINK_NOFOLLOW), may_be_empty: has(AT_EMPTY_PATH), ..Self::entry(start, path) }
    }

    fn descriptor(fd: u64) -> Self {
        Self { path: None, ..Self::target(fd, 0) }
    }
}

impl Request {
    pub(super) fn of(call: &Notification) -> Option<Self> {
        let [a, b, c, _, e, f] = call.args;
        let buffer = |address, length: u64| Buffer { address, length: length as u32 as usize };
        Some(match call.number {
            libc::SYS_connect => Self::Connect { socket: a as i32, address: buffer(b, c) },
            libc::SYS_bind => Self::Bind { address: buffer(b, c) },
            libc::SYS_sendto => Self::SendTo { address: buffer(e, f) },
            libc::SYS_sendmsg => Self::SendMessages { headers: b, count: 1 },
            libc::SYS_sendmmsg => Self::SendMessages { headers: b, count: c as u32 },
            libc::SYS_kill => Self::Kill { process: a as i32, signal: b as i32 },
            _ if let Some(request) = FileRequest::of(call) => Self::File(request),
            number if THREAD_SIGNALS.contains(&number) => Self::SignalThread { process: a as i32 },
            number if IDENTITY.contains(&number) => Self::ChangeIdentity,
            _ => return None,
        })
    }
}

impl FileRequest {
    fn of(call: &Notification) -> Option<Self> {
        use Attribute::{Extended, Length, Mode, NotExtended, Owner};
        const HERE: u64 = AT_FDCWD as u64;
        let [a, b, c, d, e, _] = call.args;
        let (entry, target) = (Name::entry, Name::target);
        let open = |start, path, flags: u64, mode: u64| {
            let flags = OFlags::from_bits_retain(flags as u32);
            let follows_link = !flags.contains(OFlags::NOFOLLOW) && !flags.contains(OFlags::CREATE | OFlags::EXCL);
            Self::Open { name: Name { follows_link, ..entry(start, path) }, flags, mode: mode as u32 }
        };
        let make = |name, what| Self::Make { name, what };
        let rename =
            |from, to, flags: u64| Self::Rename { from, to, flags: RenameFlags::from_bits_retain(flags as u32) };
        let set = |name, attribute| Self::Set { name, attribute };
        let id = |id: u64| Some(id as u32).filter(|id| *id != u32::MAX);
        let owner = |user, group| Owner { user: id(user).map(Uid::from_raw), group: id(group).map(Gid::from_raw) };
        let extended = Extended { key: b, value: Buffer { address: c, length: d as usize }, flags: e as u32 };
        Some(match call.number {
            libc::SYS_openat => open(a, b, c, d),
            libc::SYS_unlinkat => Self::Remove { name: entry(a, b), folder: c as i32 & AT_REMOVEDIR != 0 },
            libc::SYS_mkdirat => make(entry(a, b), Making::Folder { mode: c as u32 }),
            libc::SYS_mknodat => make(entry(a, b), Making::Node { mode: c as u32 }),
            libc::SYS_symlinkat => make(entry(b, c), Making::Symlink { target: a }),
            RENAMEAT => rename(entry(a, b), entry(c, d), 0),
            libc::SYS_renameat2 => rename(entry(a, b), entry(c, d), e),
            libc::SYS_linkat => {
                let from = Name { follows_link: e as i32 & AT_SYMLINK_FOLLOW != 0, ..Name::by_flags(a, b, e) };
                Self::Link { from, to: entry(c, d) }
            }
            libc::SYS_truncate => set(target(HERE, a), Length(b)),
            libc::SYS_fchmod => set(Name::descriptor(a), Mode(b as u32)),
            libc::SYS_fchmodat => set(target(a, b), Mode(c as u32)),
            FCHMODAT2 => set(Name::by_flags(a, b, d), Mode(c as u32)),
            libc::SYS_fchown => set(Name::descriptor(a), owner(b, c)),
            libc::SYS_fchownat => set(Name::by_flags(a, b, e), owner(c, d)),
            libc::SYS_setxattr => set(target(HERE, a), extended),
            libc::SYS_lsetxattr => set(entry(HERE, a), extended),
            libc::SYS_fsetxattr => set(Name::descriptor(a), extended),
            libc::SYS_removexattr => set(target(HERE, a), NotExtended { key: b }),
            libc::SYS_lremovexattr => set(entry(HERE, a), NotExtended { key: b }),
            libc::SYS_fremovexattr => set(Name::descriptor(a), NotExtended { key: b }),
            #[cfg(target_arch = "x86_64")]
            older => match older {
                libc::SYS_open => open(HERE, a, b, c),
                libc::SYS_creat => open(HERE, a, (libc::O_CREAT | libc::O_WRONLY | libc::O_TRUNC) as u64, b),
                libc::SYS_unlink => Self::Remove { name: entry(HERE, a), folder: false },
                libc::SYS_rmdir => Self::Remove { name: entry(HERE, a), folder: true },
                libc::SYS_mkdir => make(entry(HERE, a), Making::Folder { mode: b as u32 }),
                libc::SYS_mknod => make(entry(HERE, a), Making::Node { mode: b as u32 }),
                libc::SYS_symlink => make(entry(HERE, b), Making::Symlink { target: a }),
                libc::SYS_rename => rename(entry(HERE, a), entry(HERE, b), 0),
                libc::SYS_link => Self::Link { from: entry(HERE, a), to: entry(HERE, b) },
                libc::SYS_chmod => set(target(HERE, a), Mode(b as u32)),
                libc::SYS_chown => set(target(HERE, a), owner(b, c)),
                libc::SYS_lchown => set(entry(HERE, a), owner(b, c)),
                _ => return None,
            },
            #[cfg(not(target_arch = "x86_64"))]
            _ => return None,
        })
    }
}
