//! One line of a journal: `{"v":2,"sum":"CRC-32 of the record","r":RECORD}`. Version 1 had no sum.

use std::io;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const START: &str = r#"{"v":2,"sum":""#;
const SUM_DIGITS: usize = 8;
const MIDDLE: &str = r#"","r":"#;

/// A kind of journal's record.
pub(crate) trait Versioned: DeserializeOwned {
    /// Turns a record of version 1 into one of this version.
    fn upgrade(record: Value) -> Value;

    /// Reads a record of this version whose sum is right, so that it is exactly as this program wrote it.
    fn parse(record: &[u8]) -> Option<Self> {
        serde_json::from_slice(record).ok()
    }
}

/// Names a record, or a damaged line, by its text.
pub(super) type Sum = u32;

/// The journal's own record: the user has given up these damaged lines.
#[derive(Serialize, Deserialize)]
pub(super) struct Repaired {
    pub(super) repaired: Vec<Sum>,
}

pub(super) enum Line<R> {
    Record(R, Option<Sum>),
    Repaired(Vec<Sum>),
    /// Blank, or the start of a line whose writing never ended.
    Torn,
    Unreadable(Sum, Fault),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fault {
    Damaged,
    LaterRelease,
}

pub(super) fn encode(record: &impl Serialize) -> io::Result<String> {
    let record = serde_json::to_string(record)?;
    Ok(format!("{START}{:08x}{MIDDLE}{record}}}\n", crc32fast::hash(record.as_bytes())))
}

/// The record in a line of this version, if its sum is right.
pub(super) fn checked(line: &[u8]) -> Option<(&[u8], Sum)> {
    let (digits, rest) = bare(line).strip_prefix(START.as_bytes())?.split_at_checked(SUM_DIGITS)?;
    let record = rest.strip_prefix(MIDDLE.as_bytes())?.strip_suffix(b"}")?;
    let sum = Sum::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
    (crc32fast::hash(record) == sum).then_some((record, sum))
}

pub(super) fn decode<R: Versioned>(line: &[u8]) -> Line<R> {
    #[derive(Deserialize)]
    struct Other {
        v: u32,
        r: Option<Value>,
        sum: Option<IgnoredAny>,
    }

    let line = bare(line);
    let unreadable = |fault| Line::Unreadable(crc32fast::hash(line), fault);
    if let Some((record, sum)) = checked(line) {
        return match R::parse(record) {
            Some(record) => Line::Record(record, Some(sum)),
            None => serde_json::from_slice(record)
                .map_or_else(|_| unreadable(Fault::LaterRelease), |Repaired { repaired }| Line::Repaired(repaired)),
        };
    }
    match serde_json::from_slice(line) {
        Ok(Other { v: 1, r: Some(record), sum: None }) => serde_json::from_value(R::upgrade(record))
            .map_or_else(|_| unreadable(Fault::Damaged), |record| Line::Record(record, None)),
        Ok(Other { v: 3.., .. }) => unreadable(Fault::LaterRelease),
        _ if is_torn(line) => Line::Torn,
        _ => unreadable(Fault::Damaged),
    }
}

/// Whether it is the start of good JSON. So is a line that has lost its last quote, but that one ends in a brace
/// inside a string, where a line break can't follow.
fn is_torn(line: &[u8]) -> bool {
    let text = [line, if line.ends_with(b"}") { b"\n" } else { b"" }].concat();
    serde_json::from_slice::<IgnoredAny>(&text).is_err_and(|error| error.is_eof())
}

/// Without what an editor may put around it.
fn bare(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii()
}
