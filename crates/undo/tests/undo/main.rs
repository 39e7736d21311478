//! The store and the restore, on a real disk. `crates/cli/tests/undo` runs random commands through the whole program.
#![cfg(all(unix, feature = "native"))]
#![allow(clippy::unwrap_used, clippy::panic, clippy::indexing_slicing, reason = "a test fails by panicking")]

mod formats;
mod fuzz;
mod git;
mod limits;
mod restore;
mod world;
