//! An append-only file of versioned records, which several processes may share.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroU32;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::Store;
use crate::store::read_lines;

const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Line<R> {
    v: u32,
    r: R,
}

/// A kind of journal's record.
pub(crate) trait Versioned: DeserializeOwned {
    /// Turns a record of version 1 into one of this version.
    fn upgrade(record: Value) -> Value;
}

/// Where a record stands in its file. One is kept for each item of a chat, so it is packed.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed(4))]
pub(crate) struct Span {
    offset: u64,
    length: NonZeroU32,
}

impl Span {
    fn new(offset: u64, length: usize) -> io::Result<Self> {
        let length = u32::try_from(length).and_then(NonZeroU32::try_from).map_err(io::Error::other)?;
        Ok(Self { offset, length })
    }
}

/// How many numbers share a page of an [`Index`].
const PAGE: u32 = 256;

/// The places of records that are numbered with few gaps.
#[derive(Default)]
pub(crate) struct Index {
    pages: BTreeMap<u32, Box<[Option<Span>; PAGE as usize]>>,
}

impl Index {
    pub(crate) fn insert(&mut self, number: u32, span: Span) {
        let page = self.pages.entry(number / PAGE).or_insert_with(|| Box::new([None; _]));
        page.get_mut((number % PAGE) as usize).into_iter().for_each(|place| *place = Some(span));
    }

    pub(crate) fn get(&self, number: u32) -> Option<Span> {
        *self.pages.get(&(number / PAGE))?.get((number % PAGE) as usize)?
    }

    /// The numbers below `end`, highest first.
    pub(crate) fn below(&self, end: u32) -> impl Iterator<Item = u32> {
        let pages = self.pages.range(..=end / PAGE).rev();
        let numbers = pages.flat_map(|(page, _)| (0..PAGE).rev().map(move |place| page * PAGE + place));
        numbers.filter(move |&number| number < end && self.get(number).is_some())
    }
}

/// One reader's place in a journal. A fold must give the same result if it meets a record twice.
pub(crate) struct Journal {
    path: String,
    /// The end of the last whole line that was read.
    folded: u64,
    /// The file's size then. It is larger where a crash has torn the last record.
    size: u64,
}

impl Journal {
    pub(crate) fn new(path: String) -> Self {
        Self { path, folded: 0, size: 0 }
    }

    pub(crate) fn path(&self) -> &str {
        &self.path
    }

    pub(crate) fn is_behind(&self, store: &dyn Store) -> bool {
        self.size_now(store) != self.size
    }

    fn size_now(&self, store: &dyn Store) -> u64 {
        store.stamp(&self.path).map_or(0, |stamp| stamp.size)
    }

    /// Hands `fold` the records that are new to this reader, and says whether there were any.
    pub(crate) fn follow<R: Versioned>(
        &mut self,
        store: &dyn Store,
        mut fold: impl FnMut(R, Span),
    ) -> io::Result<bool> {
        let size = self.size_now(store);
        if size == self.size {
            return Ok(false);
        }
        let start = if size < self.size { 0 } else { self.folded };
        self.folded = match size {
            0 => 0,
            _ => read_lines(store, &self.path, start, |offset, line| {
                if let Some(record) = decode(line)? {
                    fold(record, Span::new(offset, line.len())?);
                }
                Ok(())
            })
            .map_err(|error| self.blame(&error))?,
        };
        self.size = size.max(self.folded);
        Ok(true)
    }

    /// Writes `record`. Returns its place, unless another writer came between: then [`Self::follow`] will find it.
    pub(crate) fn append(&mut self, store: &dyn Store, record: &impl Serialize) -> io::Result<Option<Span>> {
        let mut line = serde_json::to_string(&Line { v: VERSION, r: record })?;
        line.push('\n');
        if self.size_now(store) != self.folded {
            // What stands there may be a torn record.
            line.insert(0, '\n');
        }
        store.append(&self.path, &line).map_err(|error| self.blame(&error))?;
        let end = self.folded + line.len() as u64;
        if self.size_now(store) != end {
            return Ok(None);
        }
        let span = Span::new(self.folded, line.len())?;
        (self.folded, self.size) = (end, end);
        Ok(Some(span))
    }

    pub(crate) fn read<R: Versioned>(&self, store: &dyn Store, span: Span) -> io::Result<Option<R>> {
        store
            .read_at(&self.path, span.offset, span.length.get() as usize)
            .and_then(|line| decode(&line))
            .map_err(|error| self.blame(&error))
    }

    fn blame(&self, error: &io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("{}: {error}", self.path))
    }
}

/// `None` for a blank or torn line. A whole record that can't be understood is an error, as it may be a denial.
fn decode<R: Versioned>(line: &[u8]) -> io::Result<Option<R>> {
    if line == b"\n" {
        return Ok(None);
    }
    let record = match serde_json::from_slice::<Line<&RawValue>>(line) {
        Ok(Line { v: VERSION, r }) => serde_json::from_str(r.get()).ok(),
        Ok(Line { v: 1, r }) => serde_json::from_str(r.get()).map(R::upgrade).and_then(serde_json::from_value).ok(),
        Err(error) if !error.is_data() => return Ok(None),
        _ => None,
    };
    record.map(Some).ok_or_else(|| io::Error::other("it holds a record of a later release, or a damaged one"))
}
