//! Makes text safe to store, send and show.

mod call;
mod colours;
mod files;
mod keys;
mod named;
mod names;
mod secrets;
mod text;
mod tokens;
mod visible;

use std::borrow::Cow;
use std::ops::Range;

pub use call::{RedactedCall, Secrets};
pub use text::Redacted;
pub use visible::make_visible;

/// Stands where a secret was.
pub const MARK: &str = "[redacted]";

/// `text` with every secret in it replaced by a mark.
///
/// It never hides what a shell would run: a secret ends at a space, at an operator, or at a substitution.
pub fn redact(text: &str) -> Cow<'_, str> {
    masked(text, secrets::find(text))
}

/// `text` with one mark for each run of `places`, which may overlap.
fn masked(text: &str, mut places: Vec<Range<usize>>) -> Cow<'_, str> {
    if places.is_empty() {
        return text.into();
    }
    places.sort_by_key(|place| place.start);
    let (mut clean, mut copied) = (String::with_capacity(text.len()), 0);
    for place in places {
        if place.start > copied || clean.is_empty() {
            clean.extend([text.get(copied..text.floor_char_boundary(place.start)).unwrap_or_default(), MARK]);
        }
        copied = copied.max(text.ceil_char_boundary(place.end));
    }
    (clean + text.get(copied..).unwrap_or_default()).into()
}

/// `text`, or its first `max_bytes` and a mark that says how much is missing.
pub fn cut(text: &str, max_bytes: usize) -> Cow<'_, str> {
    match text.split_at_checked(text.floor_char_boundary(max_bytes)) {
        Some((head, tail)) if !tail.is_empty() => format!("{head}… [{} more characters]", tail.chars().count()).into(),
        _ => text.into(),
    }
}
