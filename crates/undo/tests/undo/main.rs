//! The store and the restore, on a real disk. `crates/cli/tests/undo` runs random commands through the whole program.
#![cfg(test)]
#![cfg(all(unix, feature = "native"))]

mod formats;
mod fuzz;
mod git;
mod limits;
mod restore;
mod world;
