//! What a project's `.gitignore` files say about a path.

use hermes_gate_action::Context;
use hermes_gate_action::paths::AbsPath;

const MAX_BYTES: usize = 256 * 1024;

/// Whether git ignores `path`; `None` where no folder above it in the workspace has a `.gitignore`.
pub(crate) fn is_ignored(path: &AbsPath, context: Context<'_>) -> Option<bool> {
    hermes_gate_undo::is_ignored(path, context.layout.root_of(path)?.0, |file| context.disk.read(file, MAX_BYTES))
}
