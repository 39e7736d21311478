//! Permission modes.

use serde::{Deserialize, Serialize};

use crate::Organisation;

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

/// As a person types it: in any case, with or without a dash.
impl std::str::FromStr for Mode {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let letters = text.replace(['-', '_', ' '], "");
        let found = Self::ALL.into_iter().find(|mode| mode.name().eq_ignore_ascii_case(&letters));
        found.ok_or_else(|| format!("expected one of {}", Self::ALL.map(Self::name).join(", ")))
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
    pub fn in_force(self, organisation: &Organisation) -> Mode {
        let flag_counts =
            self.yolo_flag && self.setting != Mode::DenyAll && organisation.permitted(Mode::Yolo) == Mode::Yolo;
        organisation.permitted(self.chat.unwrap_or(if flag_counts { Mode::Yolo } else { self.setting }))
    }
}
