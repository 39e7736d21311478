//! Text that is known to have passed redaction.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Deserializer, Serialize};

use super::{cut, make_visible, redact};

/// Text with no secret in it. It is made by redaction, from the program's own words, or of other such texts.
///
/// Text that derives from a call goes through [`Secrets::scrub`](super::Secrets::scrub), which also knows that call's
/// secrets out of their context.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(type = "string"))]
pub struct Redacted(pub(super) Cow<'static, str>);

impl Redacted {
    pub fn new(text: &str) -> Self {
        Self(redact(text).into_owned().into())
    }

    pub const fn fixed(text: &'static str) -> Self {
        Self(Cow::Borrowed(text))
    }

    pub fn number(number: u64) -> Self {
        Self(number.to_string().into())
    }

    pub fn join<'a>(texts: impl IntoIterator<Item = &'a Self>, separator: &'static str) -> Self {
        Self(texts.into_iter().map(Self::as_str).collect::<Vec<_>>().join(separator).into())
    }

    /// As [`cut`].
    pub fn cut(&self, max_bytes: usize) -> Self {
        Self(cut(self, max_bytes).into_owned().into())
    }

    /// As [`make_visible`].
    pub fn visible(&self) -> Self {
        Self(make_visible(self).into_owned().into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// For `deserialize_with`: reads back from the gate's own store, without the cost of redacting again.
    pub fn stored<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|text| Self(text.into()))
    }
}

impl<'de> Deserialize<'de> for Redacted {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|text| Self::new(&text))
    }
}

impl From<&'static str> for Redacted {
    fn from(text: &'static str) -> Self {
        Self::fixed(text)
    }
}

impl From<Redacted> for String {
    fn from(text: Redacted) -> Self {
        text.0.into_owned()
    }
}

impl Deref for Redacted {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self)
    }
}
