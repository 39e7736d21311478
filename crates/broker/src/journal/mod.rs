//! An append-only file of versioned records, which several processes may share.

mod damage;
mod line;
mod places;

use std::io;

use serde::Serialize;

pub(crate) use self::damage::Damage;
use self::damage::copy_path;
use self::line::Line;
pub(crate) use self::line::Versioned;
pub(crate) use self::places::{Index, Span};
use crate::store::read_lines_until;
use crate::{Stamp, Store};

/// How many more bytes may be read before the host gets its turn.
pub(crate) struct Budget(pub(crate) u64);

impl Budget {
    pub(crate) const ENDLESS: Self = Self(u64::MAX);

    pub(crate) fn is_spent(&self) -> bool {
        self.0 == 0
    }
}

/// One reader's place in a journal.
///
/// A fold must end in the same state if it meets a run of records again, from any one up to the latest.
pub(crate) struct Journal {
    path: String,
    /// The end of the last whole line that was read, and how many lines that makes.
    folded: u64,
    lines: u64,
    reading: Reading,
    damage: Damage,
    /// Lines that could not be written yet, oldest first.
    backlog: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    NotBegun,
    /// The budget ran out.
    Paused,
    /// All was read when the file was like this.
    Done(Option<Stamp>),
}

impl Journal {
    pub(crate) fn new(path: String) -> Self {
        Self { path, folded: 0, lines: 0, reading: Reading::NotBegun, damage: Damage::default(), backlog: Vec::new() }
    }

    pub(crate) fn path(&self) -> &str {
        &self.path
    }

    pub(crate) fn is_behind(&self, store: &dyn Store) -> bool {
        self.reading != Reading::Done(store.stamp(&self.path))
    }

    pub(crate) fn has_backlog(&self) -> bool {
        !self.backlog.is_empty()
    }

    /// Hands `fold` the records that are new to this reader, and says whether there were any.
    ///
    /// What can't be read may be a denial. So while there is [`Damage`] it fails, after it has handed over the rest.
    pub(crate) fn follow<R: Versioned>(&mut self, store: &dyn Store, fold: impl FnMut(R, Span)) -> io::Result<bool> {
        let mut budget = Budget::ENDLESS;
        let changed = self.read_on(store, &mut budget, fold)?;
        self.check().map(|()| changed)
    }

    /// Fails if the journal was found damaged.
    pub(crate) fn check(&self) -> io::Result<()> {
        match self.reading {
            Reading::Done(_) if !self.damage.is_none() => Err(io::Error::other(self.damage.clone())),
            _ => Ok(()),
        }
    }

    /// As [`Self::follow`], but it stops when `budget` is spent, and leaves damage to [`Self::check`].
    pub(crate) fn read_on<R: Versioned>(
        &mut self,
        store: &dyn Store,
        budget: &mut Budget,
        mut fold: impl FnMut(R, Span),
    ) -> io::Result<bool> {
        // A backlog that still can't be written fails the next write.
        let _ = self.flush(store);
        let (before, stamp) = (self.reading, store.stamp(&self.path));
        if before == Reading::Done(stamp) {
            return Ok(false);
        }
        let size = stamp.map_or(0, |stamp| stamp.size);
        let only_grew = match before {
            Reading::NotBegun => false,
            Reading::Paused => size >= self.folded,
            Reading::Done(old) => size > old.map_or(0, |old| old.size) && self.damage.is_none(),
        };
        if !only_grew {
            self.start_over(store, stamp).map_err(|error| self.blame(&error))?;
        }
        self.reading = Reading::Paused;
        if self.read_up_to(store, size, budget, &mut fold).map_err(|error| self.blame(&error))? {
            self.reading = Reading::Done(stamp);
            // An edit may have moved the lines under this reader, so what it finds counts only from the start.
            if only_grew && before != Reading::Paused && !self.damage.is_none() {
                self.reading = Reading::NotBegun;
                return self.read_on(store, budget, fold);
            }
        }
        Ok(size > 0 || before != Reading::NotBegun)
    }

    fn start_over(&mut self, store: &dyn Store, stamp: Option<Stamp>) -> io::Result<()> {
        // Whoever deletes a journal means to.
        if stamp.is_none() {
            remove(store, &copy_path(&self.path))?;
        }
        (self.folded, self.lines, self.damage) = (0, 0, Damage::before_reading(store, &self.path)?);
        Ok(())
    }

    /// Says whether it got to the end.
    fn read_up_to<R: Versioned>(
        &mut self,
        store: &dyn Store,
        size: u64,
        budget: &mut Budget,
        fold: &mut impl FnMut(R, Span),
    ) -> io::Result<bool> {
        if size == 0 {
            return Ok(true);
        }
        let mut take = |number, offset, text: &[u8]| {
            match line::decode(text) {
                Line::Record(record, sum) => {
                    sum.into_iter().for_each(|sum| self.damage.met_record(sum));
                    fold(record, Span::new(offset, text.len())?);
                }
                Line::Repaired(given_up) => self.damage.met_repair(given_up),
                Line::Unreadable(sum, fault) => self.damage.met_bad_line(number, sum, fault),
                Line::Torn => {}
            }
            Ok(())
        };
        let (start, until) = (self.folded, self.folded.saturating_add(budget.0));
        self.folded = read_lines_until(store, &self.path, start, until, |offset, text| {
            self.lines += 1;
            take(self.lines, offset, text)
        })?;
        budget.0 = budget.0.saturating_sub(self.folded - start);
        if self.folded >= until && self.folded < size {
            return Ok(false);
        }
        if let Some(rest) = size.checked_sub(self.folded).filter(|rest| *rest > 0) {
            take(self.lines + 1, self.folded, &store.read_at(&self.path, self.folded, rest as usize)?)?;
        }
        Ok(true)
    }

    /// Writes `record`. Returns its place, unless another writer came between: then [`Self::follow`] will find it.
    pub(crate) fn append(&mut self, store: &dyn Store, record: &impl Serialize) -> io::Result<Option<Span>> {
        let line = line::encode(record)?;
        let span = self.write(store, &line)?;
        self.copy(store, &line);
        Ok(span)
    }

    /// As [`Self::append`], for a record whose loss loosens nothing.
    pub(crate) fn append_uncopied(&mut self, store: &dyn Store, record: &impl Serialize) -> io::Result<Option<Span>> {
        self.write(store, &line::encode(record)?)
    }

    /// Keeps a record that could not be written, until there is room. No other is written before it.
    pub(crate) fn append_later(&mut self, record: &impl Serialize) {
        self.backlog.extend(line::encode(record));
    }

    /// What it writes is left for [`Self::follow`] to find.
    fn flush(&mut self, store: &dyn Store) -> io::Result<()> {
        while let Some(line) = self.backlog.first() {
            self.put(store, line)?;
            self.copy(store, line);
            self.backlog.remove(0);
        }
        Ok(())
    }

    fn write(&mut self, store: &dyn Store, line: &str) -> io::Result<Option<Span>> {
        self.flush(store)?;
        let follows_on = self.put(store, line)?;
        let (end, stamp) = (self.folded + line.len() as u64, store.stamp(&self.path));
        if !follows_on || !matches!(self.reading, Reading::Done(_)) || stamp.is_none_or(|stamp| stamp.size != end) {
            return Ok(None);
        }
        let span = Span::new(self.folded, line.len())?;
        (self.folded, self.lines, self.reading) = (end, self.lines + 1, Reading::Done(stamp));
        Ok(Some(span))
    }

    /// Says whether the file ended where this reader is. If not, what stands there may be a torn record.
    fn put(&self, store: &dyn Store, line: &str) -> io::Result<bool> {
        let follows_on = store.stamp(&self.path).map_or(0, |stamp| stamp.size) == self.folded;
        let written =
            if follows_on { store.append(&self.path, line) } else { store.append(&self.path, &format!("\n{line}")) };
        written.map(|()| follows_on).map_err(|error| self.blame(&error))
    }

    /// The record counts even if this fails. The blank line parts it from any torn one.
    fn copy(&self, store: &dyn Store, line: &str) {
        let _ = store.append(&copy_path(&self.path), &format!("\n{line}"));
    }

    /// `None` if no record stands there any more.
    pub(crate) fn read<R: Versioned>(&self, store: &dyn Store, span: Span) -> io::Result<Option<R>> {
        let text = store.read_at(&self.path, span.offset, span.length.get() as usize);
        Ok(match line::decode(&text.map_err(|error| self.blame(&error))?) {
            Line::Record(record, _) => Some(record),
            _ => None,
        })
    }

    pub(crate) fn delete(store: &dyn Store, path: &str) -> io::Result<()> {
        remove(store, &copy_path(path)).and_then(|()| remove(store, path))
    }

    fn blame(&self, error: &io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("{}: {error}", self.path))
    }
}

fn remove(store: &dyn Store, path: &str) -> io::Result<()> {
    store.stamp(path).map_or(Ok(()), |_| store.remove(path))
}
