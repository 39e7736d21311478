//! Judges the effects of a call. Start at [`decide`]. This crate does no I/O and reads no clock.

pub mod check;
mod config;
mod decide;
mod digest;
mod examples;
mod explain;
mod fact;
mod guards;
mod ignore;
mod judge;
mod mode;
mod ordinary;
mod rules;
mod ruling;
pub mod sandbox;
mod situation;
pub mod task;
mod undo;

pub use config::*;
pub use decide::*;
pub use digest::digest;
pub use examples::{Trial, try_examples};
pub use explain::explain;
pub use fact::{class_of, highest_class};
pub use guards::{Guards, OwnPlaces};
pub use mode::*;
pub use ordinary::is_ordinary;
pub use rules::*;
pub use situation::{Attendance, Outgoing, Situation};
pub use undo::{Undo, lasting_effects, undo_place};

/// Milliseconds since 1970.
pub type Millis = u64;
