//! The files that the gate keeps.

use std::io;

/// The host's file system, by absolute path. What it creates is for the owner alone, missing folders included.
pub trait Store {
    /// Adds `text` to the end of a file in one write, creating the file if need be.
    fn append(&self, path: &str, text: &str) -> io::Result<()>;
    /// Up to `limit` bytes from `offset` on.
    fn read_at(&self, path: &str, offset: u64, limit: usize) -> io::Result<Vec<u8>>;
    /// `None` if there is no such file.
    fn stamp(&self, path: &str) -> Option<Stamp>;
    fn rename(&self, from: &str, to: &str) -> io::Result<()>;
    fn remove(&self, path: &str) -> io::Result<()>;
}

/// Tells whether a file has changed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    pub size: u64,
    /// Milliseconds since 1970.
    pub modified: f64,
}
