//! Where records stand in a journal.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroU32;

/// Where a record stands in its file. One is kept for each item of a chat, so it is packed.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed(4))]
pub(crate) struct Span {
    pub(super) offset: u64,
    pub(super) length: NonZeroU32,
}

impl Span {
    pub(super) fn new(offset: u64, length: usize) -> io::Result<Self> {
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
