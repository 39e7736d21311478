//! Processes, as `/proc` shows them: which this command or its chat has started, and what they listen on.

use std::collections::HashSet;
use std::fs;
use std::time::{Duration, Instant};

use super::sys;
use crate::SUBCOMMAND;

const LISTENING: &str = "0A";
const PAUSE: Duration = Duration::from_millis(5);

/// Names a socket.
type Inode = u64;

pub(super) struct Process {
    pub(super) id: i32,
    pub(super) name: String,
    pub(super) group: i32,
    parent: i32,
    has_ended: bool,
}

impl Process {
    pub(super) fn find(id: i32) -> Option<Self> {
        let text = String::from_utf8_lossy(&fs::read(format!("/proc/{id}/stat")).ok()?).into_owned();
        let (name, rest) = text.split_once('(')?.1.rsplit_once(')')?;
        let mut fields = rest.split_whitespace();
        let (state, parent, group) = (fields.next()?, fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
        // A process whose first thread has ended looks like a zombie, though its others run.
        let has_ended = state == "Z" && fields.nth(14) == Some("1");
        Some(Self { id, name: name.into(), group, parent, has_ended })
    }

    pub(super) fn all() -> impl Iterator<Item = Self> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        entries.filter_map(|entry| Self::find(entry.file_name().to_str()?.parse().ok()?))
    }
}

/// `process` and those above it.
fn lineage(process: i32) -> impl Iterator<Item = i32> {
    std::iter::successors(Process::find(process), |child| Process::find(child.parent)).map(|process| process.id)
}

pub(super) fn is_descendant(process: i32) -> bool {
    lineage(process).skip(1).any(|ancestor| ancestor as u32 == std::process::id())
}

/// Whether `process` runs under a supervisor of `chat`. A process that only pretends to be one has no children but
/// its own.
pub(super) fn is_of_chat(process: i32, chat: &str) -> bool {
    let supervises = |id| {
        let line = fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default();
        line.split(|byte| *byte == 0).skip(1).take(2).eq([SUBCOMMAND.as_bytes(), chat.as_bytes()])
    };
    lineage(process).any(supervises)
}

/// Who listens on an address.
#[derive(PartialEq, Eq)]
pub(super) enum Owner {
    Nobody,
    /// Only processes of this chat.
    Chat,
    Other,
}

pub(super) fn listener_on(port: u16, chat: &str) -> Owner {
    owner_of(tcp_listeners().into_iter().filter(|(_, bound)| *bound == port).map(|(socket, _)| socket).collect(), chat)
}

/// `address` is a Unix socket's.
pub(super) fn listener_at(address: &str, chat: &str) -> Owner {
    let listeners = rows(&["unix"], |fields| match fields {
        // A socket that waits to be accepted has no inode yet.
        [_, _, _, _, _, _, inode, bound] if *bound == address && *inode != "0" => inode.parse().ok(),
        _ => None,
    });
    owner_of(listeners.into_iter().collect(), chat)
}

pub(super) fn ports_of(process: i32) -> Vec<u16> {
    let own: HashSet<_> = sockets_of(process).collect();
    tcp_listeners().into_iter().filter(|(socket, _)| own.contains(socket)).map(|(_, port)| port).collect()
}

/// Each with its port.
fn tcp_listeners() -> Vec<(Inode, u16)> {
    rows(&["tcp", "tcp6"], |fields| match fields {
        [_, local, _, LISTENING, _, _, _, _, _, inode, ..] => {
            inode.parse().ok().zip(u16::from_str_radix(local.rsplit(':').next()?, 16).ok())
        }
        _ => None,
    })
}

/// What `read` makes of each row of the kernel's `tables` of sockets.
fn rows<T>(tables: &[&str], read: impl Fn(&[&str]) -> Option<T>) -> Vec<T> {
    let mut found = Vec::new();
    for table in tables.iter().filter_map(|table| fs::read(format!("/proc/net/{table}")).ok()) {
        found.extend(
            String::from_utf8_lossy(&table).lines().filter_map(|row| read(&Vec::from_iter(row.split_whitespace()))),
        );
    }
    found
}

fn sockets_of(process: i32) -> impl Iterator<Item = Inode> {
    let descriptors = fs::read_dir(format!("/proc/{process}/fd")).into_iter().flatten().flatten();
    let targets = descriptors.filter_map(|descriptor| fs::read_link(descriptor.path()).ok());
    targets.filter_map(|target| target.to_str()?.strip_prefix("socket:[")?.strip_suffix(']')?.parse().ok())
}

fn owner_of(mut sockets: HashSet<Inode>, chat: &str) -> Owner {
    if sockets.is_empty() {
        return Owner::Nobody;
    }
    for socket in Process::all().filter(|process| is_of_chat(process.id, chat)).flat_map(|it| sockets_of(it.id)) {
        sockets.remove(&socket);
    }
    if sockets.is_empty() { Owner::Chat } else { Owner::Other }
}

/// Ends every process below this one, which adopts their orphans. They have `grace` to end by themselves.
pub(super) fn end_descendants(grace: Duration) {
    let living = || Vec::from_iter(Process::all().filter(|it| !it.has_ended && is_descendant(it.id)).map(|it| it.id));
    let signal = |processes: &[i32], signal| processes.iter().for_each(|process| _ = sys::kill(*process, signal));
    let deadline = Instant::now() + grace;
    if !grace.is_zero() {
        signal(&living(), libc::SIGTERM);
    }
    loop {
        match living() {
            left if left.is_empty() => return,
            left if Instant::now() >= deadline => signal(&left, libc::SIGKILL),
            _ => {}
        }
        std::thread::sleep(PAUSE);
    }
}
