//! The secrets of one call, which are kept out of all that derives from it.

use std::fmt;
use std::ops::{Deref, Range};

use memchr::memmem;
use serde::Serialize;
use serde_json::{Map, Value};

use super::names::names_secret;
use super::{MARK, Redacted, masked, secrets};
use crate::{Call, shell, tools};

/// Past this many, a call's secrets are only found by their context and shape.
const MOST_VALUES: usize = 256;
/// A secret this long is no part of another word by chance.
const DISTINCT_BYTES: usize = 8;

/// How many secrets are remembered from other texts. Each makes all scrubbing a little slower.
const MOST_LEARNT: usize = 64;

/// The values that a call gives as secrets: secret operands and arguments, tokens, and what it types.
#[derive(Clone, Default, PartialEq)]
pub struct Secrets {
    /// In lower case, as hosts and recipients are reported.
    values: Vec<String>,
}

impl Secrets {
    pub const NONE: Self = Self { values: Vec::new() };

    pub fn of(call: &Call) -> Self {
        let mut secrets = Self::default();
        if let Some(typed) = tools::typed_input(call) {
            // It is also read as a command, which takes it apart.
            let pieces = typed
                .split(|letter: char| !letter.is_alphanumeric())
                .filter(|piece| piece.len() > 2 && !shell::is_program(piece));
            let whole = Some(typed.trim()).filter(|whole| whole.len() > 3);
            whole.into_iter().chain(pieces).for_each(|value| secrets.add(value));
        }
        call.args.iter().for_each(|(name, value)| secrets.collect(value, names_secret(name.as_bytes())));
        secrets
    }

    /// The secrets that stand in a message or a result.
    pub fn in_text(text: &str) -> Self {
        let mut secrets = Self::default();
        secrets.find_in(text);
        secrets
    }

    /// Takes in those of `others` that can be told from ordinary words anywhere, and forgets the oldest.
    pub fn learn(&mut self, others: &Self) {
        for value in others.values.iter().filter(|value| is_distinctive(value)) {
            self.values.retain(|known| known != value);
            self.values.push(value.clone());
        }
        self.values.drain(..self.values.len().saturating_sub(MOST_LEARNT));
    }

    /// These, and all of `others`.
    pub fn with(mut self, others: &Self) -> Self {
        others.values.iter().for_each(|value| self.add(value));
        self
    }

    /// `text` without any secret: a reason, a part, a result.
    pub fn scrub(&self, text: &str) -> Redacted {
        let mut found = secrets::find(text);
        if !self.values.is_empty() {
            let lower = text.to_ascii_lowercase();
            self.values.iter().for_each(|value| found.extend(places(value, &lower)));
        }
        Redacted(masked(text, found).into_owned().into())
    }

    /// Redacts the call that these are [`Self::of`].
    pub fn redact_own(&self, call: &Call) -> RedactedCall {
        let typed = tools::typed_argument(call);
        // Typed words must not be marked in the arguments that say where they go.
        let mut args =
            if typed.is_some() { Self::NONE.scrub_fields(&call.args) } else { self.scrub_fields(&call.args) };
        args.extend(typed.map(|name| (name.into(), MARK.into())));
        RedactedCall(Call { tool: Redacted::new(&call.tool).into(), args })
    }

    fn collect(&mut self, value: &Value, is_secret: bool) {
        match value {
            Value::String(text) if is_secret => self.add_unless_plain(text),
            Value::String(text) => self.find_in(text),
            Value::Number(number) if is_secret => self.add_unless_plain(&number.to_string()),
            Value::Array(items) => items.iter().for_each(|item| self.collect(item, is_secret)),
            Value::Object(fields) => {
                fields.iter().for_each(|(name, value)| self.collect(value, names_secret(name.as_bytes())));
            }
            _ => {}
        }
    }

    fn find_in(&mut self, text: &str) {
        let found = secrets::find(text).into_iter().filter_map(|place| text.get(place));
        found.for_each(|secret| self.add_unless_plain(secret));
    }

    /// Calling a program or a path a password must not hide it from the person who reads the rest of the command.
    fn add_unless_plain(&mut self, value: &str) {
        let is_path = value.starts_with(['/', '~', '.']) && !value.contains(|letter: char| letter.is_ascii_digit());
        if value.len() > 2 && !is_path && !shell::is_program(value) {
            self.add(value);
        }
    }

    fn add(&mut self, value: &str) {
        let value = value.to_ascii_lowercase();
        if self.values.len() < MOST_VALUES && !MARK.contains(&value) && !self.values.contains(&value) {
            self.values.push(value);
        }
    }

    fn scrub_fields(&self, fields: &Map<String, Value>) -> Map<String, Value> {
        let scrubbed = |(name, value): (&String, _)| {
            (self.scrub(name).into(), self.scrub_value(value, names_secret(name.as_bytes())))
        };
        fields.iter().map(scrubbed).collect()
    }

    fn scrub_value(&self, value: &Value, is_secret: bool) -> Value {
        match value {
            Value::String(_) | Value::Number(_) if is_secret => MARK.into(),
            Value::String(text) => String::from(self.scrub(text)).into(),
            Value::Array(items) => items.iter().map(|item| self.scrub_value(item, is_secret)).collect(),
            Value::Object(fields) => self.scrub_fields(fields).into(),
            _ => value.clone(),
        }
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Secrets({})", self.values.len())
    }
}

fn is_distinctive(value: &str) -> bool {
    (DISTINCT_BYTES..=256).contains(&value.len())
        && value.contains(|letter: char| letter.is_ascii_digit())
        && value.contains(char::is_alphabetic)
        && !value.contains(char::is_whitespace)
}

/// Where `value` stands in `text`, whole or cut short by `…`.
fn places<'a>(value: &'a str, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let in_word = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_alphanumeric);
    let whole = memmem::find_iter(text.as_bytes(), value).map(|start| start..start + value.len());
    let cut_short = text.match_indices('…').filter_map(|(end, _)| {
        let head = text.get(..end)?;
        let mut lengths = (3..value.len().min(256)).rev();
        lengths.find(|&length| value.get(..length).is_some_and(|start| head.ends_with(start))).map(|it| end - it..end)
    });
    let stands_alone = move |place: &Range<usize>| !in_word(place.start.wrapping_sub(1)) && !in_word(place.end);
    whole.chain(cut_short).filter(move |place| place.len() >= DISTINCT_BYTES || stands_alone(place))
}

/// A call with a mark in place of each secret.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RedactedCall(Call);

impl Call {
    pub fn redacted(&self) -> RedactedCall {
        Secrets::of(self).redact_own(self)
    }
}

impl RedactedCall {
    /// Whether it types into a program or a page, so that its steps may be pieces of a password.
    pub fn types(&self) -> bool {
        tools::typed_argument(self).is_some()
    }
}

impl Deref for RedactedCall {
    type Target = Call;

    fn deref(&self) -> &Call {
        &self.0
    }
}
