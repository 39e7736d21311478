//! Paths as the disk has them. Start at [`crate::Context::resolve`].

mod absolute;
mod disk;
mod files;
mod footprint;
mod glob;
mod layout;
mod resolve;
mod worktree;

pub use absolute::*;
pub use disk::*;
pub use files::*;
pub use footprint::*;
pub use glob::*;
pub use layout::*;
