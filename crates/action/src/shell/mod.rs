//! Shell commands.

use crate::{Action, Context};

/// What running `command` in bash will do.
pub fn analyze(command: &str, _context: Context<'_>) -> Action {
    Action::unknown(command, "the command is not known")
}
