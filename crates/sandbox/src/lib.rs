//! Runs a command confined. Start at [`confine`].
//!
//! Landlock is a fixed wall: the command can read all but secrets, and change nothing. A seccomp filter stops each
//! change and connection and shows it to a supervisor, which holds it against the core's
//! [`Bounds`](hermes_gate_policy::sandbox::Bounds), asks the gate about what they don't cover, tells undo, and then
//! does the operation itself. So what was judged is what happens, whatever the command's other threads do meanwhile.
//!
//! The crate decides nothing, and its channel to the gate carries questions, never answers of its own.

mod protocol;

pub use protocol::*;

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[path = "linux/mod.rs"]
mod system;
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
#[path = "elsewhere.rs"]
mod system;

pub use system::*;

/// Makes the disk through which the core looks at files.
pub type NewDisk = fn() -> Box<dyn hermes_gate_action::paths::Disk + Send>;

/// The subcommand of `hermes-gate` that calls [`confine`]. A supervisor knows others of its chat by their arguments.
pub const SUBCOMMAND: &str = "confine";
