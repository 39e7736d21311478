//! Reads the configuration's files, and keeps what they said.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;

use hermes_gate_action::paths::{AbsPath, Disk, Entry};

/// The most that a configuration file or a `.env` may hold.
const MAX_FILE_BYTES: usize = 4 << 20;

/// The text of each file that was there, by its path. It may hold secrets.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Texts(BTreeMap<String, String>);

impl fmt::Debug for Texts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.0.keys()).finish()
    }
}

impl Texts {
    /// Whether each of `files` says what it said, or is still missing.
    pub(super) fn are_current(&self, files: &[AbsPath], disk: &dyn Disk) -> bool {
        files.iter().all(|file| disk.read(file.as_str(), MAX_FILE_BYTES).as_ref() == self.0.get(file.as_str()))
    }
}

/// The disk, on which a file that has become empty still has its last text.
///
/// An editor that saves in place empties the file first, and a full disk leaves it so.
pub(super) struct Reading<'a> {
    disk: &'a dyn Disk,
    before: Option<&'a Texts>,
    texts: RefCell<Texts>,
    emptied: RefCell<Vec<String>>,
}

impl<'a> Reading<'a> {
    pub(super) fn new(disk: &'a dyn Disk, before: Option<&'a Texts>) -> Self {
        Self { disk, before, texts: RefCell::default(), emptied: RefCell::default() }
    }

    /// What was read, and a warning for each file that has become empty.
    pub(super) fn finish(self) -> (Texts, Vec<String>) {
        let warn =
            |file| format!("{file} has become empty, so what it said before still holds. Delete it to clear it.");
        (self.texts.into_inner(), self.emptied.into_inner().into_iter().map(warn).collect())
    }
}

impl Disk for Reading<'_> {
    fn entry(&self, path: &str) -> Option<Entry> {
        self.disk.entry(path)
    }

    fn read(&self, path: &str, limit: usize) -> Option<String> {
        let mut text = self.disk.read(path, limit)?;
        if let Some(last) =
            self.before.and_then(|before| before.0.get(path)).filter(|last| is_blank(&text) && !is_blank(last))
        {
            text.clone_from(last);
            self.emptied.borrow_mut().push(path.into());
        }
        self.texts.borrow_mut().0.insert(path.into(), text.clone());
        Some(text)
    }

    fn list(&self, path: &str) -> Option<Vec<(String, Entry)>> {
        self.disk.list(path)
    }
}

pub(super) fn is_blank(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim().is_empty()
}

/// The text of `file` without its byte-order mark; `None` if there is no such file.
pub(super) fn read_text(file: &AbsPath, disk: &dyn Disk) -> Result<Option<String>, String> {
    let is_shut =
        |folder: AbsPath| disk.entry(folder.as_str()) == Some(Entry::Folder) && disk.list(folder.as_str()).is_none();
    match disk.read(file.as_str(), MAX_FILE_BYTES) {
        Some(text) if text.contains('\0') => Err(format!("{file}, line 1: {NOT_UTF8}")),
        Some(text) => Ok(Some(text.trim_start_matches('\u{feff}').into())),
        // In a folder that may not be opened, a file looks as if it weren't there.
        None if disk.entry(file.as_str()).is_none() && !file.parent().is_some_and(is_shut) => Ok(None),
        None => Err(format!("{file} can't be read: it must be a file of at most 4 MiB that you may read")),
    }
}

pub(super) const NOT_UTF8: &str = "it is not UTF-8 text; save it as UTF-8";
