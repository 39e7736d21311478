//! The system calls for which there is no safe wrapper. All of the crate's `unsafe` is here.

use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::ptr;

use rustix::event::{self, PollFd, PollFlags, Timespec};
use rustix::io::{Errno, Result};
use rustix::process::Pid;

/// Wakes the supervisor on the CPU of the process that waits for it, which more than halves the cost of a change.
const SYNC_WAKE_UP: u64 = 1;
const SET_FLAGS: libc::Ioctl = 0x4008_2104;
const LANDLOCK_VERSION: u32 = 1;

fn checked(result: impl Into<i64>) -> Result<i64> {
    match result.into() {
        -1 => Err(Errno::from_io_error(&std::io::Error::last_os_error()).unwrap_or(Errno::IO)),
        value => Ok(value),
    }
}

/// A system call that waits for the supervisor.
#[derive(Clone, Copy)]
pub(super) struct Notification {
    pub(super) id: u64,
    pub(super) thread: i32,
    pub(super) number: i64,
    pub(super) args: [u64; 6],
}

/// The supervisor's end of a seccomp filter.
pub(super) struct Listener(OwnedFd);

impl Listener {
    /// Puts the calling thread, and all that it starts, under `filter`.
    pub(super) fn install(filter: &[libc::sock_filter]) -> Result<Self> {
        let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr().cast_mut() };
        // Once a call is received, a signal must not restart it: the supervisor may have done it already.
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER
            | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
            | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
        // SAFETY: the kernel only reads `program`, which points into the live slice `filter`.
        let fd = checked(unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) })?;
        // SAFETY: the call has just made this descriptor, so nothing else owns it.
        let listener = Self(unsafe { OwnedFd::from_raw_fd(fd as RawFd) });
        // SAFETY: this request takes a plain number. Linux before 6.6 refuses it, and is only slower.
        unsafe { libc::ioctl(listener.0.as_raw_fd(), SET_FLAGS, SYNC_WAKE_UP) };
        Ok(listener)
    }

    pub(super) fn receive(&self) -> Result<Notification> {
        let data = libc::seccomp_data { nr: 0, arch: 0, instruction_pointer: 0, args: [0; 6] };
        let mut call = libc::seccomp_notif { id: 0, pid: 0, flags: 0, data };
        // SAFETY: the request fills one `seccomp_notif`.
        checked(unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) })?;
        Ok(Notification { id: call.id, thread: call.pid as i32, number: call.data.nr.into(), args: call.data.args })
    }

    /// Whether the caller still waits, so that its id is still its own.
    pub(super) fn is_waiting(&self, id: u64) -> bool {
        // SAFETY: the request reads one `u64`.
        unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &id) == 0 }
    }

    /// Whether no process is left under the filter.
    pub(super) fn is_deserted(&self) -> bool {
        let mut ends = [PollFd::new(&self.0, PollFlags::empty())];
        event::poll(&mut ends, Some(&Timespec::default())).is_ok() && ends[0].revents().contains(PollFlags::HUP)
    }

    pub(super) fn finish(&self, id: u64, result: Result<()>) {
        let error = result.err().map_or(0, |errno| -errno.raw_os_error());
        self.send(libc::seccomp_notif_resp { id, val: 0, error, flags: 0 });
    }

    pub(super) fn finish_with(&self, id: u64, value: i64) {
        self.send(libc::seccomp_notif_resp { id, val: value, error: 0, flags: 0 });
    }

    /// Lets the kernel run the call. Another thread may have changed its arguments by then.
    pub(super) fn resume(&self, id: u64) {
        let flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
        self.send(libc::seccomp_notif_resp { id, val: 0, error: 0, flags });
    }

    /// It fails only if the caller is gone.
    fn send(&self, response: libc::seccomp_notif_resp) {
        // SAFETY: the request reads one `seccomp_notif_resp`.
        unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
    }

    /// Gives the caller a copy of `file`, and returns its number there.
    pub(super) fn hand_over(&self, id: u64, file: BorrowedFd<'_>, slot: Slot, close_on_exec: bool) -> Result<i64> {
        let (flags, newfd) = match slot {
            Slot::Free => (0, 0),
            Slot::AsResult => (libc::SECCOMP_ADDFD_FLAG_SEND as u32, 0),
            Slot::InPlaceOf(fd) => (libc::SECCOMP_ADDFD_FLAG_SETFD as u32, fd as u32),
        };
        let newfd_flags = if close_on_exec { libc::O_CLOEXEC as u32 } else { 0 };
        let request = libc::seccomp_notif_addfd { id, flags, srcfd: file.as_raw_fd() as u32, newfd, newfd_flags };
        // SAFETY: the request reads one `seccomp_notif_addfd`.
        checked(unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD, &request) })
    }
}

/// Where a descriptor goes in the caller's table.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Free,
    /// A free one, which also ends the call.
    AsResult,
    InPlaceOf(RawFd),
}

/// Fills `buffer` from the memory of another process, and returns how much was there.
pub(super) fn read_memory(thread: i32, address: u64, buffer: &mut [u8]) -> Result<usize> {
    let here = libc::iovec { iov_base: buffer.as_mut_ptr().cast(), iov_len: buffer.len() };
    let there = libc::iovec { iov_base: ptr::without_provenance_mut(address as usize), iov_len: buffer.len() };
    // SAFETY: only `buffer` is written, up to its length. The kernel checks the other process's address.
    checked(unsafe { libc::process_vm_readv(thread, &here, 1, &there, 1, 0) } as i64).map(|count| count as usize)
}

/// `address` is a `sockaddr` of any family.
pub(super) fn connect(socket: BorrowedFd<'_>, address: &[u8]) -> Result<()> {
    // SAFETY: the kernel copies `address.len()` bytes, and needs no alignment.
    checked(unsafe { libc::connect(socket.as_raw_fd(), address.as_ptr().cast(), address.len() as u32) }).map(drop)
}

/// Unlike rustix's, it takes every signal that a program may send.
pub(super) fn kill(process: i32, signal: i32) -> Result<()> {
    // SAFETY: the call takes plain numbers.
    checked(unsafe { libc::kill(process, signal) }).map(drop)
}

pub(super) fn ignore(signals: &[i32]) {
    for signal in signals {
        // SAFETY: no handler is installed, so no code runs in a signal's context.
        unsafe { libc::signal(*signal, libc::SIG_IGN) };
    }
}

/// The child's id in the parent, and `None` in the child. The process must have one thread.
pub(super) fn fork() -> Result<Option<Pid>> {
    // SAFETY: with one thread, no lock is held that the child would wait on for ever. `confine` starts its threads
    // only after its last fork.
    checked(unsafe { libc::fork() }).map(|id| Pid::from_raw(id as i32))
}

/// Takes over a descriptor that this process was started with.
pub(super) fn inherit(fd: RawFd) -> Result<OwnedFd> {
    if fd <= libc::STDERR_FILENO {
        return Err(Errno::BADF);
    }
    // SAFETY: the call takes plain numbers, and fails if `fd` is not open.
    checked(unsafe { libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC) })?;
    // SAFETY: it is open, and `confine` takes it once, before it opens anything itself.
    Ok(unsafe { OwnedFd::from_raw_fd(fd) })
}

pub(super) fn landlock_version() -> Result<i64> {
    // SAFETY: with this flag the call reads no memory.
    checked(unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, ptr::null::<u8>(), 0_usize, LANDLOCK_VERSION) })
}
