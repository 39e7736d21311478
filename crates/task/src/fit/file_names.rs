//! The names in the paths of an effect's files, worked out once for all statements.

use std::cell::OnceCell;

use hermes_gate_action::Context;
use hermes_gate_action::paths::{AbsPath, Extent, Files, fold};

/// Folders that hold nobody's work, and are too large to search.
const UNSEARCHED: [&str; 4] = ["node_modules", ".git", "target", ".venv"];

/// A path, and its names below its workspace root or the home folder, in lower case.
pub(super) struct Named {
    pub(super) path: AbsPath,
    pub(super) names: String,
}

impl Named {
    fn new(path: &AbsPath, pattern: &str, context: Context<'_>) -> Self {
        let layout = context.layout;
        let below = layout.root_of(path).map(|(_, below)| below).or_else(|| path.relative_to(&layout.home));
        let names = [below.unwrap_or(path.as_str()), pattern].join("/");
        Self { path: path.clone(), names: fold(names.trim_matches('/')).into_owned() }
    }
}

pub(super) struct FileNames {
    /// The path with links followed, and then the one that the call named. A pattern counts as a further name.
    pub(super) spellings: Vec<Named>,
    below: OnceCell<Vec<Named>>,
}

impl FileNames {
    pub(super) fn of(files: &Files, context: Context<'_>) -> Self {
        let pattern = if let Extent::Matching { glob, .. } = &files.extent { glob.as_str() } else { "" };
        Self {
            spellings: files.spellings().map(|path| Named::new(path, pattern, context)).collect(),
            below: OnceCell::new(),
        }
    }

    /// What the disk has below the path.
    pub(super) fn below(&self, files: &Files, context: Context<'_>) -> &[Named] {
        self.below.get_or_init(|| {
            let mut below = Vec::new();
            files.walk(
                context.disk,
                |name| !UNSEARCHED.contains(&name),
                |path, _| below.push(Named::new(&path, "", context)),
            );
            below
        })
    }
}
