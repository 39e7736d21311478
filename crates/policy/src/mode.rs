//! Permission modes.

use serde::{Deserialize, Serialize};

/// What is authorised without a question, tightest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    DenyAll,
    #[default]
    Manual,
    Task,
    AutoApprove,
    Yolo,
}

impl Mode {
    pub const ALL: [Self; 5] = [Self::Manual, Self::Task, Self::AutoApprove, Self::Yolo, Self::DenyAll];

    /// The value of `hermes.permissionMode`.
    pub fn name(self) -> &'static str {
        match self {
            Self::DenyAll => "denyAll",
            Self::Manual => "manual",
            Self::Task => "task",
            Self::AutoApprove => "autoApprove",
            Self::Yolo => "yolo",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| mode.name() == name)
    }
}
