//! The seccomp filter: which system calls the supervisor sees, and which simply fail.

use libc::sock_filter;

use super::request::{FCHMODAT2, OLDER};

#[cfg(target_arch = "x86_64")]
const ARCHITECTURE: u32 = 0xc000_003e;
#[cfg(target_arch = "aarch64")]
const ARCHITECTURE: u32 = 0xc000_00b7;

/// `mseal`. A later call might change files in a way that this filter doesn't know, so none exists here.
const LAST_KNOWN: u32 = 462;
const CHANGING_OPEN: i32 = libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC;
/// Typing into a terminal, and setting a file's flags, verity or encryption.
const REFUSED_IOCTLS: [u32; 6] = [0x5412, 0x541c, 0x4008_6602, 0x401c_5820, 0x4080_6685, 0x800c_6613];
const FAMILIES: [i32; 5] = [libc::AF_UNIX, libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK, libc::AF_ALG];

#[rustfmt::skip]
const SUPERVISED: &[i64] = &[
    libc::SYS_unlinkat, libc::SYS_mkdirat, libc::SYS_renameat2, libc::SYS_linkat, libc::SYS_symlinkat,
    libc::SYS_mknodat, libc::SYS_truncate, libc::SYS_fchmod, libc::SYS_fchmodat, FCHMODAT2, libc::SYS_fchown,
    libc::SYS_fchownat, libc::SYS_setxattr, libc::SYS_lsetxattr, libc::SYS_fsetxattr, libc::SYS_removexattr,
    libc::SYS_lremovexattr, libc::SYS_fremovexattr, libc::SYS_connect, libc::SYS_bind, libc::SYS_kill,
];
/// After one of these, what the supervisor knows of a process is stale.
#[rustfmt::skip]
pub(super) const IDENTITY: &[i64] = &[
    libc::SYS_umask, libc::SYS_chroot, libc::SYS_setuid, libc::SYS_setgid, libc::SYS_setreuid, libc::SYS_setregid,
    libc::SYS_setresuid, libc::SYS_setresgid, libc::SYS_setfsuid, libc::SYS_setfsgid, libc::SYS_setgroups,
];
/// Before Linux 6.12, Landlock lets these signal any process.
pub(super) const THREAD_SIGNALS: &[i64] =
    &[libc::SYS_tkill, libc::SYS_tgkill, libc::SYS_rt_sigqueueinfo, libc::SYS_rt_tgsigqueueinfo];
/// What these do is in memory that the filter can't read, or passes it by. Programs fall back on the older calls.
const ABSENT: &[i64] = &[libc::SYS_openat2, libc::SYS_io_uring_setup, libc::SYS_keyctl, libc::SYS_request_key];

const ALLOW: u32 = libc::SECCOMP_RET_ALLOW;
const NOTIFY: u32 = libc::SECCOMP_RET_USER_NOTIF;

/// Who keeps signals inside the sandbox.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SignalScope {
    Landlock,
    Supervisor,
}

pub(super) fn program(signals: SignalScope) -> Vec<sock_filter> {
    let mut filter = vec![load(4), jump(libc::BPF_JEQ, ARCHITECTURE, 1, 0), fail(libc::ENOSYS), load(0)];
    let mut on = |number: i64, body: &[sock_filter]| {
        filter.push(jump(libc::BPF_JEQ, number as u32, 0, body.len() as u8));
        filter.extend(body);
    };
    let open = |flags| [argument(flags), jump(libc::BPF_JSET, CHANGING_OPEN as u32, 0, 1), end(NOTIFY), end(ALLOW)];
    on(libc::SYS_openat, &open(2));
    #[cfg(target_arch = "x86_64")]
    on(libc::SYS_open, &open(1));
    on(libc::SYS_ioctl, &[one_of(1, &REFUSED_IOCTLS, fail(libc::EPERM)), vec![end(ALLOW)]].concat());

    // A fast open connects without `connect`.
    let no_fast_open =
        |flags| [argument(flags), jump(libc::BPF_JSET, libc::MSG_FASTOPEN as u32, 0, 1), fail(libc::EOPNOTSUPP)];
    on(libc::SYS_sendto, &[&no_fast_open(3), &*one_of(5, &[0], end(ALLOW)), &[end(NOTIFY)]].concat());
    on(libc::SYS_sendmsg, &[&no_fast_open(2)[..], &[end(NOTIFY)]].concat());
    on(libc::SYS_sendmmsg, &[&no_fast_open(3)[..], &[end(NOTIFY)]].concat());
    let no_sctp = one_of(2, &[libc::IPPROTO_SCTP as u32], fail(libc::EPROTONOSUPPORT));
    let families = one_of(0, &FAMILIES.map(|family| family as u32), end(ALLOW));
    on(libc::SYS_socket, &[no_sctp, families, vec![fail(libc::EAFNOSUPPORT)]].concat());

    // The supervisor can't read the paths of a process that is not dumpable, so that request does nothing.
    on(libc::SYS_prctl, &[one_of(0, &[libc::PR_SET_DUMPABLE as u32], fail(0)), vec![end(ALLOW)]].concat());
    for number in SUPERVISED.iter().chain(OLDER).chain(IDENTITY) {
        on(*number, &[end(NOTIFY)]);
    }
    for number in ABSENT {
        on(*number, &[fail(libc::ENOSYS)]);
    }
    if signals == SignalScope::Supervisor {
        THREAD_SIGNALS.iter().for_each(|number| on(*number, &[end(NOTIFY)]));
        on(libc::SYS_pidfd_send_signal, &[fail(libc::ENOSYS)]);
    }
    filter.extend([jump(libc::BPF_JGT, LAST_KNOWN, 0, 1), fail(libc::ENOSYS), end(ALLOW)]);
    filter
}

/// A filter that stops nothing.
pub(super) fn open_program() -> [sock_filter; 1] {
    [end(ALLOW)]
}

/// Runs `then` if the argument is one of `values`, and otherwise goes on.
fn one_of(index: u32, values: &[u32], then: sock_filter) -> Vec<sock_filter> {
    let tests = values.iter().flat_map(|value| [jump(libc::BPF_JEQ, *value, 0, 1), then]);
    [argument(index)].into_iter().chain(tests).collect()
}

/// Loads the low half of an argument, which is all that the kernel reads of an `int`.
fn argument(index: u32) -> sock_filter {
    load(16 + 8 * index)
}

fn load(offset: u32) -> sock_filter {
    sock_filter { code: (libc::BPF_LD | libc::BPF_W | libc::BPF_ABS) as u16, jt: 0, jf: 0, k: offset }
}

fn jump(test: u32, value: u32, if_true: u8, if_false: u8) -> sock_filter {
    sock_filter { code: (libc::BPF_JMP | test | libc::BPF_K) as u16, jt: if_true, jf: if_false, k: value }
}

fn end(action: u32) -> sock_filter {
    sock_filter { code: (libc::BPF_RET | libc::BPF_K) as u16, jt: 0, jf: 0, k: action }
}

fn fail(errno: i32) -> sock_filter {
    end(libc::SECCOMP_RET_ERRNO | errno as u32)
}
