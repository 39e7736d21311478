//! One verb with its object, or one remark.

use std::ops::Range;

use super::lexicon::Verb;
use super::token::Token;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::task) enum Mood {
    Request,
    Ban,
    /// "Keep the logs": no deleting, if the message asks for any.
    Keep,
    Statement,
    Question,
    /// Supposed, reported, or the content of a message or a program.
    Mentioned,
    /// Someone else's text.
    Pasted,
}

#[derive(Clone, Debug)]
pub(in crate::task) struct Clause {
    pub(in crate::task) mood: Mood,
    pub(in crate::task) verb: Option<Verb>,
    /// All its tokens, by index.
    pub(in crate::task) whole: Range<usize>,
    /// The tokens of its object.
    pub(in crate::task) object: Range<usize>,
    /// Its sentence.
    pub(in crate::task) sentence: Range<usize>,
    /// A ban that holds until the user says to go ahead.
    pub(in crate::task) temporary: bool,
    /// It may be the end of pasted text, so it can ask for ordinary work at most.
    pub(in crate::task) doubtful: bool,
}

impl Clause {
    pub(super) fn new(mood: Mood, verb: Option<Verb>, whole: Range<usize>, object_start: usize) -> Self {
        let object = object_start.min(whole.end)..whole.end;
        Self { mood, verb, object, sentence: whole.clone(), whole, temporary: false, doubtful: false }
    }

    pub(super) fn extend_to(&mut self, end: usize) {
        self.whole.end = end;
        self.object.end = end;
    }
}

/// The tokens in `range`.
pub(in crate::task) fn slice<'a>(tokens: &'a [Token], range: &Range<usize>) -> &'a [Token] {
    tokens.get(range.clone()).unwrap_or_default()
}
