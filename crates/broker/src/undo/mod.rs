//! Undo as the user meets it. The copies and the restoring are native, in `hermes-gate-undo`.

#[cfg(feature = "commands")]
mod command;
mod view;

#[cfg(feature = "commands")]
pub use command::*;
pub use view::*;
