//! Inline code.

use crate::{Action, Context};

/// What the Python program `source` will do, as `execute_code` runs it.
pub(crate) fn python(source: &str, _context: Context<'_>) -> Action {
    Action::unknown(source, "the code is not known")
}
