//! Classes and risks, as the tables and the configuration spell them.

use crate::{Class, Risk};

/// The class that `name` spells, in any letter case.
pub(super) fn class(name: &str) -> Option<Class> {
    serde_json::from_value(name.to_uppercase().into()).ok()
}

pub(super) fn risk(name: &str) -> Option<Risk> {
    serde_json::from_value(name.into()).ok()
}
