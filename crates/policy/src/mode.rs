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

/// Everything that has a say in a chat's mode.
#[derive(Clone, Copy, Debug, Default)]
pub struct ModeChoice {
    /// The editor's setting, or the profile's.
    pub setting: Mode,
    /// What the user chose for this chat alone.
    pub chat: Option<Mode>,
    /// Hermes's `--yolo`.
    pub yolo_flag: bool,
}

impl ModeChoice {
    pub fn in_force(self) -> Mode {
        match self.chat.unwrap_or(self.setting) {
            Mode::DenyAll => Mode::DenyAll,
            _ if self.yolo_flag => Mode::Yolo,
            chosen => chosen,
        }
    }
}
