//! Brace expansion, and the marks that tell a word's unquoted syntax from its text.
//!
//! The marks are control characters, which no command that gets this far contains.

use crate::shell::limits;

/// Where a word is split in two.
pub(super) const BREAK: char = '\0';
pub(super) const OPEN: char = '\u{1}';
pub(super) const COMMA: char = '\u{2}';
pub(super) const CLOSE: char = '\u{3}';
pub(super) const TILDE: char = '\u{4}';
/// Where quotes began, which keeps an empty word.
pub(super) const QUOTED: char = '\u{5}';
pub(super) const LAST_MARK: u8 = 5;

pub(super) fn unmarked(letter: char) -> Option<char> {
    match letter {
        BREAK => Some(' '),
        OPEN => Some('{'),
        COMMA => Some(','),
        CLOSE => Some('}'),
        TILDE => Some('~'),
        QUOTED => None,
        _ => Some(letter),
    }
}

/// The words that `text` stands for, in order; `None` if they are too many or too long.
pub(super) fn expand(text: String) -> Option<Vec<String>> {
    if text.matches(OPEN).count() > 64 {
        return None;
    }
    let (mut pending, mut done, mut size) = (vec![text], Vec::new(), 0);
    while let Some(text) = pending.pop() {
        let Some((head, choices, tail)) = text.match_indices(OPEN).find_map(|(at, _)| group(&text, at)) else {
            done.push(text);
            continue;
        };
        size += choices.len() * text.len();
        if done.len() + pending.len() + choices.len() > limits::WORDS || size > limits::SIZE {
            return None;
        }
        pending.extend(choices.iter().rev().map(|choice| format!("{head}{choice}{tail}")));
    }
    Some(done)
}

/// The group that opens at `start`, with the text on each side, if it is a list or a range.
fn group(text: &str, start: usize) -> Option<(&str, Vec<String>, &str)> {
    let (head, rest) = (text.get(..start)?, text.get(start + 1..)?);
    let (mut depth, mut from, mut choices) = (0, 0, Vec::new());
    for (at, mark) in rest.match_indices([OPEN, COMMA, CLOSE]) {
        match (mark.chars().next()?, depth) {
            (OPEN, _) => depth += 1,
            (COMMA, 0) => choices.push(rest.get(std::mem::replace(&mut from, at + 1)..at)?.to_owned()),
            (CLOSE, 0) => {
                let last = rest.get(from..at)?;
                if choices.is_empty() {
                    choices = range(last)?;
                } else {
                    choices.push(last.to_owned());
                }
                return Some((head, choices, rest.get(at + 1..)?));
            }
            (CLOSE, _) => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The members of `1..5`, `01..10..2` or `a..e`. A long range is cut just past the limit.
fn range(text: &str) -> Option<Vec<String>> {
    let mut fields = text.split("..");
    let (first, last) = (fields.next()?, fields.next()?);
    let stride = fields.next().map_or(Ok(1), str::parse::<i32>).ok()?.unsigned_abs().max(1);
    let letter = |text: &str| text.parse::<char>().ok().filter(char::is_ascii_alphabetic).map(|letter| letter as i32);
    let letters = letter(first).zip(letter(last));
    let (from, to) = letters.or(first.parse().ok().zip(last.parse().ok()))?;
    let padded = [first, last].iter().any(|end| end.len() > 1 && end.starts_with('0'));
    let width = if padded { first.len().max(last.len()).min(20) } else { 0 };
    let count = (from.abs_diff(to) / stride).min(limits::WORDS as u32);
    let member = |index| {
        let number = i64::from(from) + i64::from(index * stride) * if to < from { -1 } else { 1 };
        if letters.is_some() { char::from(number as u8).to_string() } else { format!("{number:0width$}") }
    };
    Some((0..=count).map(member).collect())
}
