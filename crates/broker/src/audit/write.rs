//! Appends to the audit log, and rotates it.

use std::io;

use serde::Serialize;

use super::lock::{Head, Lock, Taken};
use super::{CURRENT, ChainLink, Event, GENESIS, files, seal};
use crate::{Millis, Store, ids};

const VERSION: u32 = 2;
/// How often a writer may lose the log in the middle of one record.
const ATTEMPTS: usize = 3;
const KEPT_FILES: usize = 50;

#[derive(Serialize)]
struct AuditRecord<'a> {
    v: u32,
    seq: u64,
    timestamp: &'a str,
    #[serde(flatten)]
    event: &'a Event<'a>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    took_over: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    repeats: Option<&'a str>,
    prev: &'a str,
}

/// One writer of the log.
#[derive(Default)]
pub(crate) struct AuditLog {
    name: String,
    /// This writer's last record, if that went well.
    last: Option<Head>,
}

impl AuditLog {
    /// A writer that sleeps for seconds is taken for dead, and what it then writes may stand beside the chain. It
    /// learns so when it can't give the log back, and writes the record again, in the chain.
    pub(crate) fn write(
        &mut self,
        store: &dyn Store,
        folder: &str,
        max_bytes: u64,
        event: &Event<'_>,
        now: Millis,
    ) -> io::Result<()> {
        if self.name.is_empty() {
            self.name = ids::random()?;
        }
        let lock = Lock { store, folder };
        let mut repeats = None;
        for _ in 0..ATTEMPTS {
            let (path, timestamp) = (format!("{folder}/{CURRENT}"), timestamp(now));
            let mut holder = Holder { store, folder, path, timestamp, torn: false, took_over: false };
            let (taken, mut head) = self.take(&lock, &mut holder)?;
            let written =
                holder.rotate(&mut head, max_bytes).and_then(|()| holder.append(&mut head, event, repeats.as_deref()));
            match lock.release(&taken, &head, &self.name) {
                Err(error) if written.is_ok() && error.kind() == io::ErrorKind::NotFound => repeats = Some(head.hash),
                released => {
                    self.last = (released.is_ok() && written.is_ok()).then_some(head);
                    return written;
                }
            }
        }
        Err(io::Error::other("other writers keep taking it"))
    }

    /// Returns the head by which the lock was taken, and the log's true head.
    fn take(&mut self, lock: &Lock<'_>, holder: &mut Holder<'_>) -> io::Result<(Head, Head)> {
        if let Some(head) = self.last.take().filter(|head| lock.take_at(head, &self.name)) {
            return Ok((head.clone(), head));
        }
        let Lock { store, folder } = *lock;
        let on_disk = || files(store, folder).iter().rev().find_map(|path| tail(store, path).0);
        let Taken { head, by_force } =
            lock.take(&self.name, || on_disk().map_or(Head { seq: 0, hash: GENESIS.into() }, Head::from))?;
        let (last, torn) = tail(store, &holder.path);
        (holder.torn, holder.took_over) = (torn, by_force);
        // A writer that died while it held the log may have written past the lock's head.
        let ahead = last.or_else(on_disk).filter(|link| link.seq > head.seq);
        Ok((head.clone(), ahead.map_or(head, Head::from)))
    }
}

pub(crate) fn timestamp(now: Millis) -> String {
    let time = i64::try_from(now).ok().and_then(|now| jiff::Timestamp::from_millisecond(now).ok());
    format!("{:.3}", time.unwrap_or_default())
}

impl From<ChainLink> for Head {
    fn from(link: ChainLink) -> Self {
        Self { seq: link.seq, hash: link.hash }
    }
}

/// The work of a writer while it holds the log.
struct Holder<'a> {
    store: &'a dyn Store,
    folder: &'a str,
    path: String,
    timestamp: String,
    torn: bool,
    took_over: bool,
}

impl Holder<'_> {
    fn append(&mut self, head: &mut Head, event: &Event<'_>, repeats: Option<&str>) -> io::Result<()> {
        let took_over = std::mem::take(&mut self.took_over);
        let seq = head.seq.saturating_add(1);
        let mut open = serde_json::to_string(&AuditRecord {
            v: VERSION,
            seq,
            timestamp: &self.timestamp,
            event,
            took_over,
            repeats,
            prev: &head.hash,
        })?;
        open.pop();
        let (mut line, hash) = seal(&open);
        if std::mem::take(&mut self.torn) {
            line.insert(0, '\n');
        }
        self.store.append(&self.path, &line)?;
        *head = Head { seq, hash };
        Ok(())
    }

    fn rotate(&mut self, head: &mut Head, max_bytes: u64) -> io::Result<()> {
        if self.store.stamp(&self.path).is_none_or(|stamp| stamp.size < max_bytes) {
            return Ok(());
        }
        let rotated = format!("{}/audit.{:012}.jsonl", self.folder, head.seq);
        // Where a reader has the file open and the system won't rename it, a later record tries again.
        if self.store.stamp(&rotated).is_some() || self.store.rename(&self.path, &rotated).is_err() {
            return Ok(());
        }
        self.torn = false;
        let files = files(self.store, self.folder);
        for path in files.iter().take(files.len().saturating_sub(KEPT_FILES)) {
            let through = tail(self.store, path).0.map(|link| link.hash);
            self.append(head, &Event { event: "pruned", through, ..Event::default() }, None)?;
            self.store.remove(path)?;
        }
        Ok(())
    }
}

/// The last record of the chain in a file, and whether a torn one follows it.
fn tail(store: &dyn Store, path: &str) -> (Option<ChainLink>, bool) {
    let size = store.stamp(path).map_or(0, |stamp| stamp.size);
    let mut length = 4 << 10;
    loop {
        let block = store.read_at(path, size.saturating_sub(length as u64), length).unwrap_or_default();
        let links =
            block.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice::<ChainLink>(line).ok());
        let link = links.max_by_key(|link| (link.seq, link.took_over));
        if link.is_some() || length as u64 >= size {
            return (link, block.last().is_some_and(|&byte| byte != b'\n'));
        }
        length *= 8;
    }
}
