//! Makes text safe to store, send and show.

mod secrets;
mod tokens;
mod visible;

use std::borrow::Cow;

pub use secrets::redact;
pub use visible::make_visible;

/// `text`, or its first `max_bytes` and a mark that says how much is missing.
pub fn cut(text: &str, max_bytes: usize) -> Cow<'_, str> {
    match text.split_at_checked(text.floor_char_boundary(max_bytes)) {
        Some((head, tail)) if !tail.is_empty() => format!("{head}… [{} more characters]", tail.chars().count()).into(),
        _ => text.into(),
    }
}
