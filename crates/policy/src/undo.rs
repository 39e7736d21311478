//! What undo can take back, and what is lost where there is none.

use hermes_gate_action::paths::{AbsPath, Entry, Extent, Files, Layout, Zone};
use hermes_gate_action::{Access, Action, Actor, Class, Context, Effect, Part, Risk, capability};
use hermes_gate_undo::Place;

use crate::explain::phrase;
use crate::ordinary::{is_disposable, is_generated, is_leftover};
use crate::{Config, Situation};

/// They remove git's objects, of which only the sandbox keeps a copy.
const OBJECT_REMOVERS: &[&str] = &["git gc", "git repack", "git prune", "git filter-repo", "git lfs"];
/// They replace all of the last file that they write.
const REPLACERS: &[&str] = &["cp", "mv", "install", "ln", "rsync", "dd", "tee", "truncate"];

/// Whether a call's changes to files could be taken back.
#[derive(Clone, Copy, Default)]
pub enum Undo<'a> {
    #[default]
    Available,
    /// A copy that this call needs can't be kept, with the cause as a clause.
    NoCopy(&'a str),
    /// This host has no undo. The function says whether a file's present content could be had again, as from git.
    Unavailable(&'a dyn Fn(&AbsPath) -> bool),
}

/// What an effect destroys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Loss {
    /// Nothing, or only what ordinary work does.
    None,
    Undoable,
    ForGood,
    /// A file that neither undo nor git could bring back.
    OnlyCopy,
}

impl Loss {
    pub(crate) fn of(effect: &Effect, risk: Risk, part: &Part, action: &Action, situation: Situation<'_>) -> Self {
        match risk {
            Risk::Destructive if can_take_back(effect, part, action, situation) => Self::Undoable,
            Risk::Destructive => Self::ForGood,
            _ if loses_only_copy(effect, part, situation) => Self::OnlyCopy,
            _ => Self::None,
        }
    }
}

/// Where the steps of a workspace are kept, and within which limits.
pub fn undo_place(config: &Config, layout: &Layout) -> Place {
    // A comparison would take Hermes's own logs and sessions for a call's work.
    let profile = Some(&config.hermes_home).filter(|profile| is_compared(profile, layout));
    Place {
        store: config.undo_store(),
        max_bytes: config.undo.max_bytes,
        keep_days: config.undo.keep_days,
        roots: layout.roots.clone(),
        home: layout.home.clone(),
        scratch: layout.temp.iter().chain(profile).chain([&config.state_home]).cloned().collect(),
    }
}

/// Whether undo would take back `effect`, which is one of `part`'s.
fn can_take_back(effect: &Effect, part: &Part, action: &Action, situation: Situation<'_>) -> bool {
    let layout = situation.context.layout;
    matches!(situation.undo, Undo::Available)
        && match effect {
            Effect::File(_, files) => {
                layout.zone(&files.path) != Zone::Temp
                    && !layout.display(&files.path).split('/').any(is_generated)
                    && !layout.home.is_within(&files.path)
            }
            Effect::Act(act) if is_local_git(&act.capability) => {
                let removes_objects = OBJECT_REMOVERS.iter().any(|name| program(part).starts_with(name));
                situation.confinement.confines()
                    || !removes_objects && stays_in_project(part, action, situation.context)
            }
            _ => false,
        }
}

fn is_local_git(name: &str) -> bool {
    [capability::GIT_DISCARD, capability::GIT_BRANCH_DELETE].contains(&name)
}

fn program(part: &Part) -> &str {
    if let Actor::Program(name) = &part.actor { name } else { "" }
}

/// Whether `path` lies in a folder that is compared before and after each call. A home folder is not.
fn is_compared(path: &AbsPath, layout: &Layout) -> bool {
    layout.root_of(path).is_some_and(|(root, _)| !layout.home.is_within(root))
}

fn stays_in_project(part: &Part, action: &Action, context: Context<'_>) -> bool {
    let in_project = |path: &AbsPath| is_compared(path, context.layout);
    let words: Vec<_> = part.text.split_whitespace().collect();
    let is_plain = |word: &str| !word.starts_with(['~', '$', '"', '\'']);
    let leaves = |pair: &[&str]| matches!(pair, ["-C", to] if !(is_plain(to) && in_project(&context.cwd.join(to))));
    let is_elsewhere =
        |effect: &Effect| matches!(effect, Effect::File(_, it) if !it.path.is_stream() && !in_project(&it.path));
    in_project(context.cwd) && !words.windows(2).any(leaves) && !action.effects().any(is_elsewhere)
}

/// Whether `effect` destroys the only copy of a file, on a host without undo.
fn loses_only_copy(effect: &Effect, part: &Part, situation: Situation<'_>) -> bool {
    let (Undo::Unavailable(is_recoverable), Effect::File(access, files)) = (situation.undo, effect) else {
        return false;
    };
    let context = situation.context;
    let is_only_copy = |path: &AbsPath, entry: Option<&Entry>| {
        entry == Some(&Entry::File) && !is_leftover(path) && !is_disposable(path, context) && !is_recoverable(path)
    };
    let mut lost = false;
    if *access == Access::Delete {
        files.walk(
            context.disk,
            |name| !is_generated(name),
            |path, entry| lost = lost || is_only_copy(&path, Some(entry)),
        );
    }
    let destroys = *access == Access::Delete || *access == Access::Write && replaces(files, part);
    lost || destroys && is_only_copy(&files.path, context.disk.entry(files.path.as_str()).as_ref())
}

/// Whether `part` writes `files` anew, as opposed to editing them or adding to them.
fn replaces(files: &Files, part: &Part) -> bool {
    let is_write = |effect: &&Effect| matches!(effect, Effect::File(Access::Write, it) if !it.path.is_stream());
    let is_last = matches!(part.effects.iter().rfind(is_write), Some(Effect::File(_, last)) if last == files);
    let appends = part.text.contains(">>") || program(part) == "tee" && part.text.contains(" -a");
    let redirects = part.text.split('>').skip(1).any(|target| target.contains(files.path.name()));
    let by_command = (redirects || is_last && REPLACERS.contains(&program(part))) && !appends;
    let by_tool = || part.text.starts_with("write_file");
    !matches!(files.extent, Extent::Matching { .. })
        && if part.actor == Actor::Builtin { by_tool() } else { by_command }
}

/// What `action` does beyond this machine's files, which no undo takes back. Each is a clause: "pushes commits".
pub fn lasting_effects(action: &Action, layout: &Layout) -> Vec<String> {
    let lasts = |effect: &&Effect| matches!(effect, Effect::Act(act) if act.risk >= Risk::Outward && act.class > Class::Read && !is_local_git(&act.capability));
    let mut clauses: Vec<_> = action.effects().filter(lasts).map(|effect| phrase(effect, layout)).collect();
    clauses.dedup();
    clauses
}
