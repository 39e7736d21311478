//! A machine in memory, which several gates can share.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::rc::Rc;

use hermes_gate_action::paths::{Disk, Entry};
use hermes_gate_broker::{Stamp, Store};

use crate::rig::{AUDIT, START};

#[derive(Default)]
pub(crate) struct State {
    files: RefCell<BTreeMap<String, (Vec<u8>, f64)>>,
    writes: Cell<f64>,
    /// A write to a path that holds this text stores a few bytes, then fails.
    pub(crate) full: Cell<Option<&'static str>>,
    /// Runs once, just before the next write to the audit log, as if the writer slept there.
    pub(crate) meanwhile: Cell<Option<Box<dyn FnOnce()>>>,
    pub(crate) running: RefCell<BTreeSet<u32>>,
}

#[derive(Clone, Default)]
pub(crate) struct Machine(pub(crate) Rc<State>);

/// What can happen to a file.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Harm {
    Emptied,
    /// Saved as UTF-16.
    Misencoded,
    CutInLine,
    LostQuote,
    Zeroed,
    /// A letter of the line becomes another, which leaves good JSON.
    Flipped,
    LostLine,
}

impl Harm {
    pub(crate) const ALL: [Self; 7] = [
        Self::Emptied,
        Self::Misencoded,
        Self::CutInLine,
        Self::LostQuote,
        Self::Zeroed,
        Self::Flipped,
        Self::LostLine,
    ];

    pub(crate) fn is_to_a_line(self) -> bool {
        !matches!(self, Self::Emptied | Self::Misencoded)
    }
}

impl Machine {
    /// `line` counts from 0, and wraps around.
    pub(crate) fn harm(&self, path: &str, harm: Harm, line: usize) {
        let bytes = self.read_at(path, 0, usize::MAX).unwrap();
        let mut lines: Vec<_> = bytes.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect();
        let Some(index) = line.checked_rem(lines.len()) else { return };
        let line = &mut lines[index];
        match harm {
            Harm::Emptied => lines.clear(),
            Harm::Misencoded => {
                lines = vec![[0xff, 0xfe].into_iter().chain(bytes.iter().flat_map(|&byte| [byte, 0])).collect()]
            }
            Harm::CutInLine => {
                line.truncate(line.len() / 2);
                lines.truncate(index + 1);
            }
            Harm::LostQuote => drop(line.iter().rposition(|&byte| byte == b'"').map(|quote| line.remove(quote))),
            Harm::Zeroed => line.fill(0),
            Harm::Flipped => {
                line.iter_mut().rev().filter(|byte| byte.is_ascii_lowercase()).take(1).for_each(|byte| *byte ^= 1)
            }
            Harm::LostLine => line.clear(),
        }
        self.put(path, lines.concat());
    }

    /// Every chat and ledger.
    pub(crate) fn journals(&self) -> Vec<String> {
        self.under("/").into_iter().filter(|path| path.ends_with(".jsonl") && !path.contains("/audit")).collect()
    }

    pub(crate) fn chat_journal(&self) -> String {
        self.journals().into_iter().find(|path| path.contains("/chats/")).unwrap()
    }

    pub(crate) fn put(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.0.files.borrow_mut().insert(path.into(), (bytes.into(), self.tick()));
    }

    pub(crate) fn text(&self, path: &str) -> String {
        self.read(path, usize::MAX).unwrap_or_default()
    }

    pub(crate) fn under(&self, folder: &str) -> Vec<String> {
        let prefix = format!("{}/", folder.trim_end_matches('/'));
        self.0
            .files
            .borrow()
            .range(prefix.clone()..)
            .map(|(path, _)| path.clone())
            .take_while(|path| path.starts_with(&prefix))
            .collect()
    }

    fn tick(&self) -> f64 {
        START as f64 + self.0.writes.replace(self.0.writes.get() + 1.0)
    }
}

impl Disk for Machine {
    fn entry(&self, path: &str) -> Option<Entry> {
        if self.0.files.borrow().contains_key(path) {
            Some(Entry::File)
        } else {
            self.under(path).first().map(|_| Entry::Folder)
        }
    }

    fn read(&self, path: &str, limit: usize) -> Option<String> {
        let files = self.0.files.borrow();
        files
            .get(path)
            .filter(|(bytes, _)| bytes.len() <= limit)
            .map(|(bytes, _)| String::from_utf8_lossy(bytes).into_owned())
    }

    fn list(&self, path: &str) -> Option<Vec<(String, Entry)>> {
        let name = |file: &String| match file.strip_prefix(path).unwrap().trim_start_matches('/') {
            rest if rest.contains('/') => (rest.split('/').next().unwrap().to_owned(), Entry::Folder),
            rest => (rest.to_owned(), Entry::File),
        };
        let mut names: Vec<_> = self.under(path).iter().map(name).collect();
        names.dedup();
        (!names.is_empty()).then_some(names)
    }
}

impl Store for Machine {
    fn append(&self, path: &str, text: &str) -> io::Result<()> {
        if let Some(others) = (path == AUDIT).then(|| self.0.meanwhile.take()).flatten() {
            others();
        }
        let full = self.0.full.get().is_some_and(|part| path.contains(part));
        let mut files = self.0.files.borrow_mut();
        let (bytes, modified) = files.entry(path.into()).or_default();
        bytes.extend(text.bytes().take(if full { 20 } else { usize::MAX }));
        *modified = self.tick();
        if full { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
    }

    fn read_at(&self, path: &str, offset: u64, limit: usize) -> io::Result<Vec<u8>> {
        let files = self.0.files.borrow();
        let rest = files.get(path).ok_or(io::ErrorKind::NotFound)?.0.get(offset as usize..).unwrap_or_default();
        Ok(rest[..limit.min(rest.len())].to_vec())
    }

    fn stamp(&self, path: &str) -> Option<Stamp> {
        self.0.files.borrow().get(path).map(|(bytes, modified)| Stamp { size: bytes.len() as u64, modified: *modified })
    }

    fn replace(&self, path: &str, text: &str) -> io::Result<()> {
        let draft = format!("{path}.draft");
        self.append(&draft, text).and_then(|()| self.rename(&draft, path))
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        self.entry(from).ok_or(io::ErrorKind::NotFound)?;
        for path in self.under(from).into_iter().chain([from.to_owned()]) {
            let mut files = self.0.files.borrow_mut();
            if let Some(file) = files.remove(&path) {
                files.insert(path.replacen(from, to, 1), file);
            }
        }
        Ok(())
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        for path in self.under(path).into_iter().chain([path.to_owned()]) {
            self.0.files.borrow_mut().remove(&path);
        }
        Ok(())
    }

    fn pause(&self) {}

    fn is_running(&self, process: u32) -> bool {
        self.0.running.borrow().contains(&process)
    }
}
