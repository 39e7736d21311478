//! What counts as ordinary work.

use hermes_gate_action::paths::{AbsPath, Entry, Extent, Files, Footprint, Layout, Zone, fold};
use hermes_gate_action::{Access, Action, Context, Effect, Risk};
use hermes_gate_undo::{OUTPUT, USUALLY_OUTPUT};
pub(crate) use hermes_gate_undo::{is_generated, is_output_name};

use crate::ignore::is_ignored;

/// How deep in the workspace build output is looked for.
const MAX_OUTPUT_DEPTH: usize = 16;
/// A call with more parts is taken to have moved the user's files into any folder that it deletes.
const MAX_PARTS_SEARCHED: usize = 256;

/// Build output only where git ignores it.
const SOMETIMES_OUTPUT: &[&str] = &["bin", "lib", "vendor", "tmp", "temp", "cache", "generated", "site", "Pods"];
const SOURCES: &[&str] = &["src", "lib", "pkg", "internal", "cmd", "scripts", "test", "tests", ".git", ".github"];

#[rustfmt::skip]
const GENERATED_ENDINGS: &[&str] = &[
    ".pyc", ".pyo", ".o", ".class", ".tmp", ".orig", ".rej", ".swp", ".egg-info", ".tsbuildinfo", ".gcda", ".gcno",
    ".profraw", ".DS_Store", "~",
];
/// Leftovers that may be swept from one folder, but not from a whole tree.
const LEFTOVER_ENDINGS: &[&str] = &[".log", ".bak", ".out"];
const SCRATCH_BEGINNINGS: &[&str] = &["repro", "debug_", "tmp", "scratch"];

/// Installed software and facts about the machine, as opposed to anybody's own files.
#[rustfmt::skip]
const SYSTEM: &[&str] = &[
    "usr", "bin", "sbin", "lib", "lib64", "opt", "etc", "proc", "sys", "nix", "snap", "system", "library",
    "applications", "windows", "program files", "program files (x86)",
];
#[rustfmt::skip]
const TOOLCHAINS: &[&str] = &[
    "site-packages", "dist-packages", "node_modules", ".cargo", ".rustup", ".nvm", ".pyenv", ".rbenv", ".sdkman", ".m2",
    ".gradle", ".venv", "miniconda3", "anaconda3",
];

/// Whether `autoApprove` runs `effect`, one of `action`'s, unasked. The guards are not consulted.
pub fn is_ordinary(effect: &Effect, action: &Action, context: Context<'_>) -> bool {
    risk(effect, action, context) <= Risk::Ordinary && !is_abroad(effect, context.layout)
}

/// What is at stake, apart from whether it happens outside the workspace.
pub(crate) fn risk(effect: &Effect, action: &Action, context: Context<'_>) -> Risk {
    match effect {
        Effect::File(Access::List | Access::Read, _) | Effect::Fetch(_) => Risk::Inspect,
        Effect::File(_, files) if harms_history(&files.path, context.layout) => Risk::Destructive,
        Effect::File(Access::Delete, files) if !can_be_spared(files, action, context) => Risk::Destructive,
        Effect::File(..) => Risk::Ordinary,
        Effect::Act(act) => act.risk,
        Effect::Unknown(_) => Risk::Unbounded,
    }
}

/// Whether `effect` changes a file outside the workspace, or reads somebody's own files there.
pub(crate) fn is_abroad(effect: &Effect, layout: &Layout) -> bool {
    let Effect::File(access, files) = effect else { return false };
    let outside = || layout.zone(&files.path) == Zone::Outside && !files.path.is_stream();
    match access {
        Access::List => false,
        Access::Read => outside() && !is_software(&files.path),
        Access::Write | Access::Delete => outside(),
    }
}

/// Whether a file of this name is something that a tool has left behind.
pub(crate) fn is_leftover(path: &AbsPath) -> bool {
    GENERATED_ENDINGS.iter().chain(LEFTOVER_ENDINGS).any(|ending| path.name().ends_with(ending))
}

/// Whether `path` is where a language keeps its installed packages.
pub(crate) fn is_toolchain(path: &AbsPath) -> bool {
    // These also hold the tool's settings, through which it can be made to run anything.
    let holds_settings = |name| matches!(name, ".cargo" | ".m2" | ".gradle");
    path.as_str().split('/').any(|name| TOOLCHAINS.contains(&name) && !holds_settings(name))
}

fn is_software(path: &AbsPath) -> bool {
    let folded = fold(path.as_str());
    folded.split('/').nth(1).is_some_and(|top| SYSTEM.contains(&top))
        || folded.split('/').any(|name| TOOLCHAINS.contains(&name))
        || folded.contains("/go/pkg/mod/")
}

fn harms_history(path: &AbsPath, layout: &Layout) -> bool {
    let Some((_, below)) = layout.root_of(path) else { return false };
    below.split('/').any(|name| name.eq_ignore_ascii_case(".git"))
        && !below.ends_with(".lock")
        && !below.ends_with("info/exclude")
}

/// Whether deleting `files` loses no more than one file that anybody wrote.
fn can_be_spared(files: &Files, action: &Action, context: Context<'_>) -> bool {
    let path = &files.path;
    if files.extent == Extent::One {
        return true;
    }
    let mut moved = action.parts.iter().filter_map(|part| Footprint::moved_to(part, context));
    let mut kept = context.layout.roots.iter().chain([&context.layout.home]);
    if kept.any(|folder| folder != path && files.may_include(folder)) {
        return false;
    }
    let holds_moved = action.parts.len() > MAX_PARTS_SEARCHED
        || context.footprint.holds_moved(path)
        || moved.any(|place| files.may_overlap(place));
    if !holds_moved && is_disposable(path, context) {
        return true;
    }
    match &files.extent {
        Extent::Matching { glob, tree } => matches_leftovers(files, glob, *tree, holds_moved, context),
        _ if holds_moved => false,
        _ => match context.disk.entry(path.as_str()) {
            Some(Entry::Folder) => false,
            Some(Entry::File | Entry::Link(_)) => true,
            None => is_leftover(path),
        },
    }
}

/// Whether all that is at `path` is build output, temporary, or the agent's own.
pub(crate) fn is_disposable(path: &AbsPath, context: Context<'_>) -> bool {
    let layout = context.layout;
    context.footprint.created(path)
        || match layout.zone(path) {
            Zone::Workspace => is_build_output(path, context),
            Zone::Temp => !layout.temp.contains(path),
            Zone::Outside => false,
        }
}

fn is_build_output(path: &AbsPath, context: Context<'_>) -> bool {
    let Some((root, below)) = context.layout.root_of(path) else { return false };
    let mut folder = root.clone();
    let mut among_sources = false;
    below.split('/').take(MAX_OUTPUT_DEPTH).any(|name| {
        folder = folder.join(name);
        let ignored = || is_ignored(&folder, context);
        let output = if OUTPUT.contains(&name) {
            !among_sources || ignored() == Some(true)
        } else if USUALLY_OUTPUT.contains(&name) {
            ignored().unwrap_or(!among_sources)
        } else {
            is_generated(name) || SOMETIMES_OUTPUT.contains(&name) && ignored() == Some(true)
        };
        among_sources |= SOURCES.contains(&name);
        output
    })
}

fn matches_leftovers(files: &Files, glob: &str, tree: bool, holds_moved: bool, context: Context<'_>) -> bool {
    let name = glob.rsplit('/').next().unwrap_or(glob);
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    let one_folder = name == glob && glob != "**";
    if ends_in(GENERATED_ENDINGS) || glob.split('/').any(is_generated) || one_folder && ends_in(LEFTOVER_ENDINGS) {
        return true;
    }
    if holds_moved {
        return false;
    }
    // In the temp folder itself, a pattern that begins with a wildcard sweeps up other programs' files.
    if context.layout.zone(&files.path) == Zone::Temp {
        return !glob.starts_with(['*', '?', '[']) || one_folder && !tree && name.starts_with("*.") && name != "*.*";
    }
    if OUTPUT.contains(&name) && !glob.contains("**") {
        return true;
    }
    let (mut matches, mut written_by_others) = (0, 0);
    let complete = files.walk(
        context.disk,
        |_| true,
        |path, entry| {
            matches += 1;
            if !is_disposable(&path, context) {
                written_by_others += if *entry == Entry::Folder { 2 } else { 1 };
            }
        },
    );
    if matches == 0 {
        return one_folder && SCRATCH_BEGINNINGS.iter().any(|beginning| name.starts_with(beginning));
    }
    complete && written_by_others <= usize::from(one_folder && !name.starts_with('*'))
}
