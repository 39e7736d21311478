//! Questions in flight: cards, deadlines, grants and the journal. Start at [`Gate`].
//!
//! This crate opens no socket and reads no clock. An [`Input`] and the time go in, [`Output`]s come out.
//! Files are reached through the host's [`Store`], so that an allow is written before the agent hears it.

mod message;
mod query;
mod store;
mod view;
pub mod wire;

pub use hermes_gate_ntfy::{HttpEvent, HttpRequest, PhoneSettings};
pub use hermes_gate_policy::Millis;
pub use message::*;
pub use query::*;
pub use store::*;
pub use view::*;
