//! Python and JavaScript, read far enough to tell code that only computes from code that reaches further.
//!
//! The code is split into tokens, imports are followed, and each use of a library that can touch files, processes or
//! the network is looked up in `api`. Its arguments are worked out by `evaluate`. Calls into other libraries, such as
//! the project's own, count as computing.

mod api;
mod calls;
mod cell;
mod evaluate;
mod imports;
mod one_liner;
mod tokens;
mod variables;

pub(crate) use cell::cell;
pub(crate) use one_liner::only_computes;
use tokens::Token;

use crate::paths::AbsPath;
use crate::shell::{Value, Walker, limits};
use crate::{Action, Actor, Context, Unknown, capability};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    Python,
    JavaScript,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Strictness {
    /// Whatever can't be worked out is unknown.
    Inline,
    /// A file that the agent wrote, which it could as well have put among the tests: only plain harm counts.
    Script,
}

/// What the Python program `source` will do in an interpreter of its own.
pub(crate) fn python(source: &str, context: Context<'_>) -> Action {
    let mut walker = Walker::new(context);
    walker.does(capability::CODE_RUN);
    follow(&mut walker, Dialect::Python, source, &[], Strictness::Inline);
    walker.into_action(source, Actor::Inline)
}

/// Adds what `source` does to the walker's present part.
pub(crate) fn follow(
    walker: &mut Walker<'_>,
    dialect: Dialect,
    source: &str,
    arguments: &[Value<'_>],
    strictness: Strictness,
) {
    with_reader(walker, dialect, source, arguments, strictness, |reader| reader.read());
}

/// Calls `read`, unless `source` can't be split into tokens.
fn with_reader(
    walker: &mut Walker<'_>,
    dialect: Dialect,
    source: &str,
    arguments: &[Value<'_>],
    strictness: Strictness,
    read: impl FnOnce(&mut Reader<'_, '_>),
) {
    if source.len() > limits::SIZE || !walker.spend(source.len()) {
        return walker.unread("its code is too long to check");
    }
    let tokens = tokens::split(source.trim_start_matches('\u{feff}'), dialect);
    let mut reader = Reader {
        walker,
        dialect,
        strictness,
        source,
        tokens: tokens.as_deref().unwrap_or_default(),
        arguments,
        imports: Vec::new(),
        entered: Vec::new(),
    };
    let declares_encoding = || {
        source.lines().take(2).any(|line| {
            line.starts_with('#') && line.contains("coding") && !line.to_ascii_lowercase().contains("utf-8")
        })
    };
    if tokens.is_none() || declares_encoding() {
        return reader.doubt(|| "its code can't be read".into());
    }
    read(&mut reader);
}

struct Reader<'a, 'c> {
    walker: &'a mut Walker<'c>,
    dialect: Dialect,
    strictness: Strictness,
    source: &'a str,
    tokens: &'a [Token<'a>],
    arguments: &'a [Value<'a>],
    /// Each local name of a module or of one of its members, with its full name.
    imports: Vec<(&'a str, String)>,
    /// Each folder that the code moves to; `None` for one that can't be worked out.
    entered: Vec<Option<AbsPath>>,
}

/// A run of tokens, by their indices.
type Span = std::ops::Range<usize>;

impl<'a> Reader<'a, '_> {
    /// Notes something that can't be worked out, but is no harm in itself.
    fn doubt(&mut self, why: impl FnOnce() -> String) {
        self.doubt_as(|| Unknown::Code(why().into()));
    }

    fn doubt_as(&mut self, why: impl FnOnce() -> Unknown) {
        if self.strictness == Strictness::Inline {
            self.walker.unknown(why());
        }
    }

    fn name(&self, at: usize) -> Option<&'a str> {
        if let Some(Token::Name(name)) = self.tokens.get(at) { Some(name) } else { None }
    }

    fn text(&self, at: usize) -> Option<&'a str> {
        if let Some(Token::Text(text)) = self.tokens.get(at) { Some(text) } else { None }
    }

    fn is(&self, at: usize, mark: char) -> bool {
        matches!(self.tokens.get(at), Some(Token::Mark(found)) if *found == mark)
    }

    /// Whether the token at `at` is `=`, and not the start of `==`.
    fn assigns(&self, at: usize) -> bool {
        self.is(at, '=') && !self.is(at + 1, '=')
    }

    /// Whether the token ahead of `at` is one of `marks`.
    fn follows(&self, at: usize, marks: &str) -> bool {
        matches!(self.tokens.get(at.wrapping_sub(1)), Some(Token::Mark(mark)) if marks.contains(*mark))
    }

    /// The first token from `start` on, outside inner brackets, that is one of `marks` or closes an outer bracket.
    fn until(&mut self, start: usize, marks: &str) -> usize {
        let mut open = 0usize;
        let length = self.tokens.iter().skip(start).position(|token| {
            let &Token::Mark(mark) = token else { return false };
            let closes = matches!(mark, ')' | ']' | '}');
            let found = open == 0 && (closes || marks.contains(mark));
            open = (open + usize::from(matches!(mark, '(' | '[' | '{'))).saturating_sub(usize::from(closes));
            found
        });
        let end = length.map_or(self.tokens.len(), |length| start + length);
        if self.walker.spend(end.saturating_sub(start) / 4 + 1) { end } else { self.tokens.len() }
    }

    /// The items between the bracket at `open` and its match, and the index after that.
    fn items(&mut self, open: usize) -> (Vec<Span>, usize) {
        let (mut items, mut at) = (Vec::new(), open);
        loop {
            let end = self.until(at + 1, ",");
            let last = if self.follows(end, ";") { end - 1 } else { end };
            if last > at + 1 {
                items.push(at + 1..last);
            }
            if !self.is(end, ',') {
                return (items, end + 1);
            }
            at = end;
        }
    }
}
