//! Task policies, as the configuration sets them up. The policy itself is the crate `hermes-gate-task`.

mod drafter;

pub use drafter::{DraftOutcome, DraftReply, DraftRequest, Drafter};
pub use hermes_gate_task::*;

use crate::{Config, Followup};

impl From<&Config> for Terms {
    fn from(config: &Config) -> Self {
        Self {
            lifetime: config.policy.ttl_hours.map(|hours| (hours * 3_600_000.0) as Millis),
            widens: config.compiler.followup == Followup::Amend,
        }
    }
}
