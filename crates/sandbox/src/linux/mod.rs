//! The sandbox on Linux.

mod caller;
mod changes;
mod family;
mod filter;
mod launch;
mod locate;
mod network;
mod proxy;
mod request;
mod signals;
mod spares;
mod supervisor;
#[expect(unsafe_code, reason = "no crate wraps seccomp's notifications")]
mod sys;
mod wall;

pub use launch::{Channel, confine, leave_interrupts_to_children, obstacle, start};
