//! What a file tool's change looks like, for the card.

mod loose;

use super::patch::{self, Hunk, PatchKind};
use crate::paths::{AbsPath, Extent};
use crate::{Call, Context};

/// A larger file, or one with more hunks, is shown by the call's own fragments.
const MAX_BYTES: usize = 1_000_000;
const MAX_HUNKS: usize = 200;

/// One file, before and after a file tool's change.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub path: AbsPath,
    pub before: String,
    pub after: String,
    /// False where the patch's place in the file isn't known, so that the two texts are its own fragments.
    pub whole: bool,
}

/// The changes that a `write_file` or `patch` call would make; empty for other tools.
pub fn edits(call: &Call, context: Context<'_>) -> Vec<Edit> {
    let text = |name| call.text(name).unwrap_or_default();
    match call.tool.as_str() {
        "write_file" => {
            open(text("path"), context).map(|file| file.replaced(text("content").into())).into_iter().collect()
        }
        "patch" if text("mode") == "patch" || !call.args.contains_key("path") => {
            patch::parse(text("patch")).into_iter().flat_map(|entry| patched(&entry, context)).flatten().collect()
        }
        "patch" => {
            let hunk = Hunk { before: text("old_string").into(), after: text("new_string").into() };
            let all = call.args.get("replace_all").is_some_and(|all| all == true || all == "true");
            open(text("path"), context).map(|file| file.edited(&[hunk], all)).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

fn patched(entry: &patch::FilePatch<'_>, context: Context<'_>) -> [Option<Edit>; 2] {
    let Some(file) = open(entry.path, context) else { return [None, None] };
    match entry.change {
        PatchKind::Add => [Some(file.replaced(entry.hunks.iter().map(|hunk| hunk.after.as_str()).collect())), None],
        PatchKind::Update => [Some(file.edited(&entry.hunks, false)), None],
        PatchKind::Delete => [Some(file.replaced(String::new())), None],
        PatchKind::Move(to) => {
            let moved = file.clone().edited(&entry.hunks, false);
            let arrived = open(to, context).map(|to| Edit { whole: moved.whole, ..to.replaced(moved.after) });
            [Some(file.replaced(String::new())), arrived]
        }
    }
}

#[derive(Clone)]
struct File {
    path: AbsPath,
    /// Empty for a new file, and `None` for one that can't be read.
    text: Option<String>,
}

fn open(path: &str, context: Context<'_>) -> Option<File> {
    let path =
        context.resolve(&context.layout.expand_home(Some(path).filter(|path| !path.is_empty())?), Extent::One).path;
    let is_new = || context.disk.entry(path.as_str()).is_none().then(String::new);
    Some(File { text: context.disk.read(path.as_str(), MAX_BYTES).or_else(is_new), path })
}

impl File {
    fn replaced(self, after: String) -> Edit {
        Edit { path: self.path, whole: self.text.is_some(), before: self.text.unwrap_or_default(), after }
    }

    fn edited(self, hunks: &[Hunk], all: bool) -> Edit {
        let apply = |text: String, hunk: &Hunk| {
            let count = if hunk.before.is_empty() { 0 } else { text.matches(&hunk.before).count() };
            if count == 0 {
                return loose::replace(&text, &hunk.before, &hunk.after, all)
                    .filter(|text| text.len() <= 2 * MAX_BYTES);
            }
            let fits = count.saturating_mul(hunk.after.len()) <= MAX_BYTES;
            (fits && (count == 1 || all && count > 1)).then(|| text.replace(&hunk.before, &hunk.after))
        };
        let text = self.text.clone().filter(|_| hunks.len() <= MAX_HUNKS);
        match text.and_then(|text| hunks.iter().try_fold(text, apply)) {
            Some(after) => self.replaced(after),
            None => {
                let (before, after) = hunks.iter().map(|hunk| (hunk.before.as_str(), hunk.after.as_str())).unzip();
                Edit { path: self.path, before, after, whole: false }
            }
        }
    }
}
