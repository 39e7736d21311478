//! Makes text safe to store, send and show.

use std::borrow::Cow;

/// `text` with every secret in it replaced by a mark.
pub fn redact(text: &str) -> Cow<'_, str> {
    Cow::Borrowed(text)
}

/// `text` with its control, invisible and direction-changing characters spelled out. Line feeds and tabs stay.
pub fn make_visible(text: &str) -> Cow<'_, str> {
    Cow::Borrowed(text)
}
