//! Reads a message into clauses. It knows grammar and words, and nothing of tools or policies.

mod clause;
mod english;
mod foreign;
mod idiom;
pub(super) mod lexicon;
mod pasted;
pub(super) mod restraint;
mod sentence;
pub(super) mod token;
mod verbless;
pub(super) mod wary;

pub(super) use clause::{Clause, Mood, slice};
pub(super) use sentence::clauses;
