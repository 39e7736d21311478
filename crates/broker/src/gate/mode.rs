//! The mode in force.

use hermes_gate_policy::{Mode, ModeChoice};

use super::Gate;

impl Gate {
    /// `yolo` is Hermes's own flag.
    pub(super) fn mode(&self, _chat: Option<&str>, yolo: bool) -> Mode {
        ModeChoice { setting: self.front.mode(self.in_force.mode), chat: None, yolo_flag: yolo }.in_force()
    }
}
