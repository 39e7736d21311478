//! The gate as its hosts see it, with a pretend clock, disk, plugin and phone.
#![expect(clippy::unwrap_used, clippy::panic, clippy::indexing_slicing, reason = "a test's helpers fail by panicking")]

mod agent;
mod audit;
mod cards;
mod chats;
mod damage;
mod formats;
mod growth;
mod machine;
mod phone;
mod rig;
mod rules;
mod sandbox;
mod secrets;
mod settings;
mod simulation;
mod tasks;
mod terminal;
mod undo;
