//! Turns a tool call into its effects. Start at [`analyze`] and [`Effect`].
//!
//! This crate judges nothing, does no I/O and reads no clock: facts about files come through [`paths::Disk`].
//! What can't be worked out becomes [`Effect::Unknown`], never an empty list.

mod address;
mod call;
pub mod capability;
mod code;
mod command;
mod effect;
pub mod needs;
pub mod paths;
pub mod redact;
pub mod shell;
pub mod tools;
mod unknown;
pub mod words;

pub use address::is_loopback;
pub use call::*;
pub use command::{Arguments, Caller, Word};
pub use effect::*;
pub use tools::{analyze, analyze_on};
pub use unknown::Unknown;
