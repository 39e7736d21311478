//! Questions in flight: cards, deadlines, grants and the journal. Start at [`Gate`].
//!
//! This crate opens no socket and reads no clock. An [`Input`] and the time go in, [`Output`]s come out.
//! Files are reached through the host's [`Store`], so that an allow is written before the agent hears it.

pub mod audit;
mod chat;
#[cfg(feature = "commands")]
pub mod commands;
mod describe;
mod gate;
mod history;
mod ids;
mod journal;
mod ledger;
mod message;
mod profile_phone;
mod query;
mod report;
mod rule_view;
mod saved;
mod site;
mod store;
mod texts;
mod trust;
mod typed;
mod undo;
mod upgrade;
mod view;
pub mod wire;

pub use gate::{Gate, permitted_phone};
pub use hermes_gate_ntfy::{HttpEvent, HttpRequest, PhoneSettings};
pub use hermes_gate_policy::Millis;
pub use message::*;
pub use profile_phone::ProfilePhone;
pub use query::*;
pub use rule_view::*;
pub use saved::read_saved;
pub use site::SetupError;
pub use store::{Stamp, Store};
pub use undo::*;
pub use view::*;
