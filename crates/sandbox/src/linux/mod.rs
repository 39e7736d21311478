//! The sandbox on Linux.

mod address;
mod caller;
mod changes;
mod family;
mod filter;
mod head;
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

/// What reads a confined command's bytes. It is public for the fuzzer.
#[doc(hidden)]
pub mod readers {
    pub use super::address::Address;
    pub use super::head::{Head, Upstream, read_reply};
}
