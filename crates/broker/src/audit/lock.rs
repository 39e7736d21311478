//! Takes turns at the audit log, with renames alone, since the editor's host has no file locks.
//!
//! The folder `audit.lock` holds one empty file, named `free.SEQ.HASH` or `held.SEQ.HASH.WRITER`. Whoever renames it
//! owns the log, so of all who try to take it, also from a dead writer, exactly one wins. The name also records the
//! last record, which lets a cut at the log's end be found.

use std::io;

use crate::Store;

/// How many pauses one writer may hold the log before it counts as dead, and how many anyone waits in all.
const PATIENCE: u32 = 1_500;
const MOST_PAUSES: u32 = 8 * PATIENCE;

/// The last record of the log.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Head {
    pub(super) seq: u64,
    pub(super) hash: String,
}

/// The log, as a writer got it.
pub(super) struct Taken {
    pub(super) head: Head,
    /// From a writer that seemed dead.
    pub(super) by_force: bool,
}

struct Token {
    name: String,
    head: Head,
    free: bool,
}

pub(super) struct Lock<'a> {
    pub(super) store: &'a dyn Store,
    pub(super) folder: &'a str,
}

impl Lock<'_> {
    /// The last record that any writer has finished with.
    pub(super) fn head(&self) -> Option<Head> {
        // A listing can miss a file that is being renamed.
        (0..5).find_map(|_| self.token()).map(|token| token.head)
    }

    /// Takes the log if `head` is still its last record.
    pub(super) fn take_at(&self, head: &Head, writer: &str) -> bool {
        self.rename(&free(head), &held(head, writer)).is_ok()
    }

    /// Waits for the log and takes it. `first` gives the head where there is no lock yet.
    pub(super) fn take(&self, writer: &str, first: impl Fn() -> Head) -> io::Result<Taken> {
        let (mut watched, mut waited) = (None, 0);
        for _ in 0..MOST_PAUSES {
            let token = self.token();
            let name = token.as_ref().map(|token| token.name.clone());
            waited = if name == watched { waited + 1 } else { 0 };
            watched = name;
            match token {
                Some(Token { name, head, free }) if free || waited > PATIENCE => {
                    match self.rename(&name, &held(&head, writer)) {
                        Ok(()) => return Ok(Taken { head, by_force: !free }),
                        Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                        Err(error) if waited > 20 => return Err(error),
                        Err(_) => {}
                    }
                }
                Some(_) => {}
                None if self.store.entry(&self.path("")).is_none() => self.create(&first(), writer)?,
                None if waited > PATIENCE => self.store.remove(&self.path(""))?,
                None => {}
            }
            self.store.pause();
        }
        Err(io::Error::other("another writer keeps it locked"))
    }

    /// Gives the log back, with `last` as its head. It fails where another writer took this one for dead.
    pub(super) fn release(&self, taken: &Head, last: &Head, writer: &str) -> io::Result<()> {
        self.rename(&held(taken, writer), &free(last))
    }

    /// The folder appears with its token inside, so that there is never a second one.
    fn create(&self, head: &Head, writer: &str) -> io::Result<()> {
        let draft = format!("{}/audit.lock.{writer}", self.folder);
        self.store.append(&format!("{draft}/{}", free(head)), "")?;
        self.store.rename(&draft, &format!("{}/audit.lock", self.folder)).or_else(|_| self.store.remove(&draft))
    }

    fn token(&self) -> Option<Token> {
        self.store.list(&self.path(""))?.into_iter().find_map(|(name, _)| {
            let mut fields = name.split('.');
            let free = fields.next()? == "free";
            let head = Head { seq: fields.next()?.parse().ok()?, hash: fields.next()?.into() };
            Some(Token { name, head, free })
        })
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        self.store.rename(&self.path(from), &self.path(to))
    }

    fn path(&self, name: &str) -> String {
        format!("{}/audit.lock{}{name}", self.folder, if name.is_empty() { "" } else { "/" })
    }
}

fn free(head: &Head) -> String {
    format!("free.{}.{}", head.seq, head.hash)
}

fn held(head: &Head, writer: &str) -> String {
    format!("held.{}.{}.{writer}", head.seq, head.hash)
}
