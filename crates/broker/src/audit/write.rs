//! Appends to the audit log, and rotates it.

use std::io;

use serde::Serialize;

use super::lock::{Head, Lock};
use super::{CURRENT, ChainLink, Event, GENESIS, files, seal};
use crate::{Millis, Store, ids};

const VERSION: u32 = 2;
const KEPT_FILES: usize = 50;

#[derive(Serialize)]
struct AuditRecord<'a> {
    v: u32,
    seq: u64,
    timestamp: &'a str,
    #[serde(flatten)]
    event: &'a Event<'a>,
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
        let mut holder =
            Holder { store, folder, path: format!("{folder}/{CURRENT}"), timestamp: timestamp(now), torn: false };
        let (taken, mut head) = match self.last.take().filter(|head| lock.take_at(head, &self.name)) {
            Some(head) => (head.clone(), head),
            None => {
                let on_disk = || files(store, folder).iter().rev().find_map(|path| tail(store, path).0);
                let taken =
                    lock.take(&self.name, || on_disk().map_or(Head { seq: 0, hash: GENESIS.into() }, Head::from))?;
                let (last, torn) = tail(store, &holder.path);
                holder.torn = torn;
                // A writer that died while it held the log may have written past the lock's head.
                let ahead = last.or_else(on_disk).filter(|link| link.seq > taken.seq);
                (taken.clone(), ahead.map_or(taken, Head::from))
            }
        };
        let written = holder.rotate(&mut head, max_bytes).and_then(|()| holder.append(&mut head, event));
        if lock.release(&taken, &head, &self.name).is_ok() && written.is_ok() {
            self.last = Some(head);
        }
        written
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
}

impl Holder<'_> {
    fn append(&mut self, head: &mut Head, event: &Event<'_>) -> io::Result<()> {
        let seq = head.seq.saturating_add(1);
        let mut open = serde_json::to_string(&AuditRecord {
            v: VERSION,
            seq,
            timestamp: &self.timestamp,
            event,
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
            self.append(head, &Event { event: "pruned", through, ..Event::default() })?;
            self.store.remove(path)?;
        }
        Ok(())
    }
}

/// A file's last whole record, and whether a torn one follows it.
fn tail(store: &dyn Store, path: &str) -> (Option<ChainLink>, bool) {
    let size = store.stamp(path).map_or(0, |stamp| stamp.size);
    let mut length = 4 << 10;
    loop {
        let block = store.read_at(path, size.saturating_sub(length as u64), length).unwrap_or_default();
        let link = block.rsplit(|&byte| byte == b'\n').find_map(|line| serde_json::from_slice(line).ok());
        if link.is_some() || length as u64 >= size {
            return (link, block.last().is_some_and(|&byte| byte != b'\n'));
        }
        length *= 8;
    }
}
