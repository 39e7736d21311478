//! Finds what a journal has lost, and puts it back.
//!
//! Each record that a verdict rests on is also written to a second file, the journal's copy. A record that is only in
//! the copy shows a loss that no line shows, as when the file was emptied or cut.

use std::collections::HashMap;
use std::{fmt, io};

use super::line::{self, Fault, Repaired, Sum};
use crate::Store;
use crate::store::read_lines;

pub(super) fn copy_path(path: &str) -> String {
    format!("{path}.copy")
}

/// Hands `each` the copy's whole lines.
fn read_copy(store: &dyn Store, path: &str, mut each: impl FnMut(Sum, &[u8])) -> io::Result<()> {
    let copy = copy_path(path);
    if store.stamp(&copy).is_some() {
        read_lines(store, &copy, 0, |_, line| {
            line::checked(line).into_iter().for_each(|(_, sum)| each(sum, line));
            Ok(())
        })?;
    }
    Ok(())
}

/// What is wrong with a journal, as far as it has been read. It is the cause inside the journal's errors.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Damage {
    path: String,
    lines: Vec<BadLine>,
    /// How many times each record of the copy is yet to be met.
    missing: HashMap<Sum, u32>,
}

#[derive(Clone, Debug, PartialEq)]
struct BadLine {
    number: u64,
    sum: Sum,
    fault: Fault,
}

impl Damage {
    /// The state before the journal's first line is read. A record reaches the copy last, so no writer can race this.
    pub(super) fn before_reading(store: &dyn Store, path: &str) -> io::Result<Self> {
        let mut missing = HashMap::new();
        read_copy(store, path, |sum, _| *missing.entry(sum).or_default() += 1)?;
        Ok(Self { path: path.into(), lines: Vec::new(), missing })
    }

    pub(crate) fn behind(error: &io::Error) -> Option<&Self> {
        error.get_ref()?.downcast_ref()
    }

    pub(crate) fn path(&self) -> &str {
        &self.path
    }

    pub(super) fn is_none(&self) -> bool {
        self.lines.is_empty() && self.missing.is_empty()
    }

    pub(super) fn met_record(&mut self, sum: Sum) {
        if let Some(count) = self.missing.get_mut(&sum) {
            *count -= 1;
            if *count == 0 {
                self.missing.remove(&sum);
            }
        }
    }

    pub(super) fn met_bad_line(&mut self, number: u64, sum: Sum, fault: Fault) {
        self.lines.push(BadLine { number, sum, fault });
    }

    pub(super) fn met_repair(&mut self, mut given_up: Vec<Sum>) {
        given_up.sort_unstable();
        self.lines.retain(|line| given_up.binary_search(&line.sum).is_err());
    }

    /// Appends the first lost record and all after it, so that their order holds, then gives up the damaged lines.
    ///
    /// Nothing is removed from the file. Returns how many records it had lost.
    pub(crate) fn repair(&self, store: &dyn Store) -> io::Result<u32> {
        let mut copied = Vec::new();
        read_copy(store, &self.path, |sum, line| copied.push((sum, String::from_utf8_lossy(line).into_owned())))?;
        let (mut unmet, mut again) = (self.clone(), Vec::new());
        while let Some((sum, line)) = copied.pop().filter(|_| !unmet.missing.is_empty()) {
            unmet.met_record(sum);
            again.push(line);
        }
        let mut text: String = ["\n".into()].into_iter().chain(again.into_iter().rev()).collect();
        text += &line::encode(&Repaired { repaired: self.lines.iter().map(|line| line.sum).collect() })?;
        store.append(&self.path, &text)?;
        Ok(self.missing.values().sum())
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(BadLine { number, fault, .. }) = self.lines.first() else {
            return write!(out, "{} has lost some of its records", self.path);
        };
        let what = match fault {
            Fault::Damaged => "is damaged",
            Fault::LaterRelease => "was written by a later release of Hermes Gate",
        };
        write!(out, "line {number} of {} {what}", self.path)?;
        match self.lines.len() - 1 {
            0 => Ok(()),
            more => write!(out, ", and {more} more can't be read"),
        }
    }
}

impl std::error::Error for Damage {}
