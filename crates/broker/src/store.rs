//! What the gate needs of the machine that it runs on.

use std::io;

use hermes_gate_action::paths::Disk;

/// The host's file system, by absolute path. What it appends to is for the owner alone, missing folders included.
pub trait Store: Disk {
    /// Adds `text` to the end of a file in one write, creating the file if need be.
    fn append(&self, path: &str, text: &str) -> io::Result<()>;
    /// Writes a file of the user's, whole or not at all. It keeps its mode, and a new one gets the usual.
    fn replace(&self, path: &str, text: &str) -> io::Result<()>;
    /// Up to `limit` bytes from `offset` on.
    fn read_at(&self, path: &str, offset: u64, limit: usize) -> io::Result<Vec<u8>>;
    /// `None` if there is no such file.
    fn stamp(&self, path: &str) -> Option<Stamp>;
    fn rename(&self, from: &str, to: &str) -> io::Result<()>;
    /// Removes a file, or a folder with all that is in it.
    fn remove(&self, path: &str) -> io::Result<()>;
    /// Waits for about a millisecond, while another writer holds the audit log.
    fn pause(&self);
    /// Whether the gate with this process id, such as another window's, still runs.
    fn is_running(&self, process: u32) -> bool;
}

/// Tells whether a file has changed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    pub size: u64,
    /// Milliseconds since 1970.
    pub modified: f64,
}

/// Hands each whole line of a file from `offset` on to `each`, with its own offset. Returns where those lines end.
pub(crate) fn read_lines(
    store: &dyn Store,
    path: &str,
    offset: u64,
    each: impl FnMut(u64, &[u8]) -> io::Result<()>,
) -> io::Result<u64> {
    read_lines_until(store, path, offset, u64::MAX, each)
}

/// As [`read_lines`], but it reads no further block once it has got to `until`.
pub(crate) fn read_lines_until(
    store: &dyn Store,
    path: &str,
    mut offset: u64,
    until: u64,
    mut each: impl FnMut(u64, &[u8]) -> io::Result<()>,
) -> io::Result<u64> {
    let mut limit = 256 << 10;
    loop {
        let block = store.read_at(path, offset, limit)?;
        let before = offset;
        for end in memchr::memchr_iter(b'\n', &block) {
            let line = block.get((offset - before) as usize..=end).unwrap_or_default();
            each(offset, line)?;
            offset += line.len() as u64;
        }
        if block.len() < limit || offset >= until {
            return Ok(offset);
        }
        if offset == before {
            limit *= 2;
        }
    }
}
