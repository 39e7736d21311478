//! What a project's `.gitignore` files say about a path.

use hermes_gate_action::Context;
use hermes_gate_action::paths::{AbsPath, glob_matches, glob_matches_path};

const MAX_BYTES: usize = 256 * 1024;

/// Whether git ignores `path`; `None` where no folder above it in the workspace has a `.gitignore`.
pub(crate) fn is_ignored(path: &AbsPath, context: Context<'_>) -> Option<bool> {
    let (root, _) = context.layout.root_of(path)?;
    let mut answer = None;
    for folder in path.ancestors().skip(1).take_while(|folder| folder.len() >= root.as_str().len()) {
        let Some(text) = context.disk.read(&format!("{folder}/.gitignore"), MAX_BYTES) else { continue };
        let below = path.as_str().get(folder.len()..)?.trim_start_matches('/');
        let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        if let Some(line) = lines.rfind(|line| matches(line.trim_start_matches('!'), below)) {
            return Some(!line.starts_with('!'));
        }
        answer = Some(false);
    }
    answer
}

fn matches(pattern: &str, path: &str) -> bool {
    let pattern = pattern.trim_end_matches('/');
    if pattern.contains('/') {
        glob_matches_path(&format!("{}/**", pattern.trim_end_matches("/*")), path)
    } else {
        path.split('/').any(|name| glob_matches(pattern, name))
    }
}
