//! Judges the effects of a call. Start at [`decide`]. This crate does no I/O and reads no clock.

mod config;
mod decide;
mod mode;
mod rules;
pub mod task;

pub use config::*;
pub use decide::*;
pub use mode::*;
pub use rules::*;

/// Milliseconds since 1970.
pub type Millis = u64;
