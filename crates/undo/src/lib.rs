//! Keeps what an agent's calls change, and takes it back.
//!
//! Each allowed call has a [`Ticket`], and leaves one *step* in the store: every path that it changed, as it was before
//! and after. A step is fed in one of two ways. The sandbox's supervisor tells a `Recorder` of each change before it
//! happens. Without a sandbox, a `Recording` copies what the call names and compares the workspace before and after.
//!
//! The crate decides nothing. The gate sends it a [`Request`], which a `Service` answers.

mod index;
#[cfg(feature = "native")]
mod native;
mod output;
mod protocol;
mod watched;

pub use index::*;
#[cfg(feature = "native")]
pub use native::*;
pub use output::*;
pub use protocol::*;
