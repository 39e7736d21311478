//! The places that no confined command reads or changes freely.

use hermes_gate_action::paths::{AbsPath, Zone};
use serde::{Deserialize, Serialize};

use crate::Situation;

/// They follow from the configuration alone, so they need not travel with each call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OffLimits {
    /// Secrets and the gate's stores.
    pub(super) hidden: Vec<AbsPath>,
    /// The gate's own files and the protected paths.
    pub(super) guarded: Vec<AbsPath>,
    /// Hermes's profiles, whose settings are guarded.
    pub(super) hermes_homes: Vec<AbsPath>,
}

impl OffLimits {
    pub fn new(Situation { context, guards, .. }: Situation<'_>) -> Self {
        let secrets = guards.secret_places().filter(|place| context.layout.zone(place) != Zone::Workspace);
        Self {
            hidden: secrets.chain(guards.stores()).cloned().collect(),
            guarded: guards.guarded_places().cloned().collect(),
            hermes_homes: guards.hermes_homes().to_vec(),
        }
    }
}
