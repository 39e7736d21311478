//! What a confined command may do. The native supervisor enforces it, and decides nothing.
//!
//! An allow comes with a [`Profile`]. From that and what is [`OffLimits`] the supervisor makes [`Bounds`], which it
//! consults before each change and connection. What they don't cover is a [`Reach`]: it becomes an effect, and meets
//! [`decide`](crate::decide).

mod bounds;
mod network;
mod off_limits;
mod places;
mod profile;
mod reach;
mod repository;
mod review;
mod secrets;
mod terrain;

use hermes_gate_action::needs::{Liberty, Need};
use hermes_gate_action::{Action, Call, Effect, Part, Risk};

use crate::Config;

pub use bounds::{Attempt, Bounds, Manner, Passage, Program};
pub use off_limits::OffLimits;
pub use profile::Profile;
pub use reach::{Answer, Cover, Reach, Span};
pub use review::Review;

/// The tools whose own work is done by a process that Hermes starts.
const COMMAND_TOOLS: &[&str] = &["terminal", "execute_code"];
/// The tools that start processes on the side, such as a linter after an edit.
const FILE_TOOLS: &[&str] = &["read_file", "write_file", "patch", "search_files"];

/// How far the sandbox holds what is being judged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Confinement {
    /// No sandbox runs here, or the call starts no process.
    #[default]
    Unconfined,
    /// A sandbox runs here, but not around this call: it needs privileges, or the user has said so.
    Lifted,
    Confined,
    /// The effect is a running command's, and within its bounds. Only a guard, a rule or a limit holds it.
    WithinBounds,
}

impl Confinement {
    /// What is left of it for `call`.
    pub fn of(self, call: &Call, action: &Action) -> Self {
        match self {
            Self::Unconfined | Self::WithinBounds => self,
            _ if !starts_processes(call) => Self::Unconfined,
            _ if needs_privileges(action) => Self::Lifted,
            _ => self,
        }
    }

    pub fn confines(self) -> bool {
        self == Self::Confined
    }
}

impl Config {
    /// Whether commands are to run confined, where they can.
    pub fn confines(&self) -> bool {
        self.sandbox.enabled
    }

    /// Whether the user may let a command run outside the sandbox.
    pub fn may_lift_sandbox(&self) -> bool {
        !self.organisation.require_sandbox
    }
}

/// Whether `call` runs a command or code of the agent's.
pub fn runs_commands(call: &Call) -> bool {
    COMMAND_TOOLS.contains(&call.tool.as_str())
}

/// Why the settings forbid `call`, which would run with `confinement`.
pub(crate) fn objection(call: &Call, confinement: Confinement, config: &Config) -> Option<&'static str> {
    let by_organisation = config.organisation.require_sandbox;
    match confinement {
        _ if !runs_commands(call) => None,
        Confinement::Unconfined if by_organisation => {
            Some("Commands can't be confined here, and your organisation requires that")
        }
        Confinement::Lifted if by_organisation => {
            Some("This can't run in the sandbox, which your organisation requires")
        }
        Confinement::Unconfined if config.sandbox.required => {
            Some("Commands can't be confined here, and sandbox.required is set")
        }
        _ => None,
    }
}

fn starts_processes(call: &Call) -> bool {
    runs_commands(call) || FILE_TOOLS.contains(&call.tool.as_str())
}

/// Whether `action` can't work in the sandbox. Ordinary work never counts, so no mode but `yolo` runs it unasked.
fn needs_privileges(action: &Action) -> bool {
    let is_beyond_ordinary =
        |part: &&Part| part.effects.iter().any(|it| matches!(it, Effect::Act(act) if act.risk > Risk::Ordinary));
    let mut parts = action.parts.iter().filter(is_beyond_ordinary);
    parts.any(|part| Need::all().iter().any(|need| need.gives(Liberty::Unconfined) && need.is_for(part)))
}
