//! Which folders hold a tool's output, which undo doesn't keep and nobody misses; and
//! what a project's `.gitignore` files say about a path.

use hermes_gate_action::paths::{AbsPath, glob_matches, glob_matches_path};

/// Folders that only ever hold what a tool can make again.
#[rustfmt::skip]
const GENERATED: &[&str] = &[
    "node_modules", "bower_components", ".next", ".nuxt", ".svelte-kit", ".angular", ".astro", ".docusaurus", ".turbo",
    ".parcel-cache", ".vite", ".output", ".expo", ".nyc_output", "storybook-static", "playwright-report", "test-results",
    "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", ".eggs", ".venv",
    ".ipynb_checkpoints", "htmlcov", "_build", "_site", ".gradle", ".dart_tool", ".zig-cache", "zig-out", ".cache",
    "CMakeFiles", "cmake-build-debug", "cmake-build-release", "DerivedData", ".sass-cache", ".coverage", ".eslintcache",
    ".terraform",
];
/// Build output, unless it lies among sources.
pub const OUTPUT: &[&str] = &["dist", "coverage", "venv"];
/// Build output, unless it lies among sources or the project's `.gitignore` leaves it out.
pub const USUALLY_OUTPUT: &[&str] = &["build", "target", "out", "obj"];

/// Whether a folder of this name holds a tool's output, and nobody's work.
pub fn is_generated(name: &str) -> bool {
    GENERATED.contains(&name) || name.ends_with(".egg-info")
}

/// Whether a folder of this name usually holds a build's output.
pub fn is_output_name(name: &str) -> bool {
    is_generated(name) || OUTPUT.contains(&name) || USUALLY_OUTPUT.contains(&name)
}

/// Whether git ignores `path`; `None` where no folder from there up to `root` has a `.gitignore`.
pub fn is_ignored(path: &AbsPath, root: &AbsPath, read: impl Fn(&str) -> Option<String>) -> Option<bool> {
    let mut answer = None;
    for folder in path.ancestors().skip(1).take_while(|folder| folder.len() >= root.as_str().len()) {
        let Some(text) = read(&format!("{folder}/.gitignore")) else { continue };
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
