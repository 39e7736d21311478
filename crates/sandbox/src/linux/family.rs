//! Processes, as `/proc` shows them: which this command or its chat has started, and what they listen on.

use std::collections::HashSet;
use std::fs;
use std::time::{Duration, Instant};

use super::sys;
use crate::SUBCOMMAND;

const LISTENING: &str = "0A";
const PAUSE: Duration = Duration::from_millis(5);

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

/// Whether `process` runs under a supervisor of `chat`. A process that only pretends to be one has no children but its own.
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
    let ending = format!(":{port:04X}");
    let listeners = sockets(&["tcp", "tcp6"], |fields| match fields {
        [_, local, _, LISTENING, _, _, _, _, _, inode, ..] if local.ends_with(&ending) => Some(inode),
        _ => None,
    });
    owner_of(listeners, chat)
}

/// `address` is a Unix socket's.
pub(super) fn listener_at(address: &str, chat: &str) -> Owner {
    let listeners = sockets(&["unix"], |fields| match fields {
        // A socket that waits to be accepted has no inode yet.
        [_, _, _, _, _, _, inode, bound] if *bound == address && *inode != "0" => Some(inode),
        _ => None,
    });
    owner_of(listeners, chat)
}

/// The sockets that `inode_of` picks from the rows of the kernel's `tables`, as links in `/proc` spell them.
fn sockets(tables: &[&str], inode_of: impl for<'a> Fn(&[&'a str]) -> Option<&'a str>) -> HashSet<String> {
    let mut found = HashSet::new();
    for table in tables.iter().filter_map(|table| fs::read(format!("/proc/net/{table}")).ok()) {
        for row in String::from_utf8_lossy(&table).lines() {
            found.extend(inode_of(&Vec::from_iter(row.split_whitespace())).map(|inode| format!("socket:[{inode}]")));
        }
    }
    found
}

fn owner_of(mut sockets: HashSet<String>, chat: &str) -> Owner {
    if sockets.is_empty() {
        return Owner::Nobody;
    }
    for process in Process::all().filter(|process| is_of_chat(process.id, chat)) {
        let descriptors = fs::read_dir(format!("/proc/{}/fd", process.id)).into_iter().flatten().flatten();
        for target in descriptors.filter_map(|descriptor| fs::read_link(descriptor.path()).ok()) {
            sockets.remove(&*target.to_string_lossy());
        }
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
