//! Turns a record of version 1 into one of version 2, as it is read. The files themselves are never rewritten.
//!
//! A record is an object whose one member names its kind, or that name alone. `tests/formats/1` has a sample of each.

use serde_json::Value;

/// For a chat's journal.
pub(crate) fn chat(record: Value) -> Value {
    record
}

/// For a ledger.
pub(crate) fn ledger(record: Value) -> Value {
    record
}
