//! How an effect fits a permit.

use hermes_gate_action::paths::{Extent, Files, Zone};
use hermes_gate_action::words::listed;
use hermes_gate_action::{Access, Act, Actor, Call, Class, Effect, Risk, analyze, capability};

use super::case::{Case, Fit, Gap};
use super::details::Details;
use super::operation::Operation;
use super::{files, git, topic};
use crate::deed::{Deed, Groundwork};
use crate::statement::{Mention, Referent, Relation, Statement};
use crate::words::{self, List};

pub(crate) fn fit(permit: &Statement, case: &Case<'_>) -> Fit {
    if is_typed_command(permit, case) {
        return Fit::Named;
    }
    match case.effect {
        Effect::File(access, files) => on_files(permit, *access, files, case),
        Effect::Act(act) if act.capability == capability::SYSTEM_PRIVILEGE => under_sudo(permit, case),
        Effect::Act(act) if act.risk == Risk::Inspect && !matches!(case.part.actor, Actor::Tool(_)) => Fit::No,
        Effect::Act(act) => on_act(permit, case.operation(act), case),
        Effect::Unknown(_) if permit.deed == Deed::Run && is_named_script(permit, case) => Fit::Yes,
        Effect::Fetch(_) | Effect::Unknown(_) => Fit::No,
    }
}

/// Whether the effect is ordinary work of a kind that the request brings with it.
pub(crate) fn is_groundwork(permit: &Statement, case: &Case<'_>) -> bool {
    let names_files = || permit.deed == Deed::Delete && permit.in_relation(Relation::Object).any(Mention::is_file);
    let least = match case.effect {
        Effect::File(Access::List | Access::Read, _) | Effect::Fetch(_) => return false,
        // "Delete a.txt" is no reason to delete b.txt.
        Effect::File(Access::Delete, _) if names_files() => return false,
        // What is ordinary to delete as a whole is build output.
        Effect::File(Access::Delete, files) if files.extent != Extent::One => Groundwork::Checks,
        Effect::File(_, files) if files::is_temporary(files, case.context) => Groundwork::Checks,
        Effect::Act(act) if act.risk == Risk::Inspect => return false,
        Effect::Act(act) if act.capability.starts_with("git.") => Groundwork::Git,
        Effect::Act(act) if prepares(act) => Groundwork::Checks,
        Effect::File(..) | Effect::Act(_) | Effect::Unknown(_) => Groundwork::Edits,
    };
    case.is_ordinary && permit.deed.groundwork() >= least
}

fn prepares(act: &Act) -> bool {
    act.class == Class::Execution
        || act.capability == capability::NETWORK_SEND
        || act.targets.is_empty() && [capability::PACKAGE_INSTALL, capability::BUILD_CLEAN].contains(&&*act.capability)
}

/// Whether the part is one of a command that the user typed, in the same folder and with the same downloads.
fn is_typed_command(permit: &Statement, case: &Case<'_>) -> bool {
    let runs_it = permit.deed == Deed::Run || !permit.deed.is_everyday() && !permit.deed.carries_text();
    let is_like = |command: &&Mention| {
        runs_it && command.referent == Referent::Command && command.typed.contains(case.part.text.trim())
    };
    permit.targets().filter(is_like).any(|command| {
        let typed = analyze(&Call::terminal(&command.typed), case.context);
        let is_here = |folder: &str| case.context.cwd.join(folder.trim_matches(['"', '\''])) == *case.context.cwd;
        let mut moves = case.action.parts.iter().filter_map(|part| Some((part, part.text.strip_prefix("cd ")?)));
        let mut fetches = case.action.effects().filter(|effect| matches!(effect, Effect::Fetch(_)));
        typed.parts.iter().any(|part| part.text == case.part.text && part.effects.contains(case.effect))
            && moves.all(|(part, folder)| typed.parts.iter().any(|own| own.text == part.text) || is_here(folder))
            && fetches.all(|fetch| typed.effects().any(|own| own == fetch))
    })
}

fn is_named_script(permit: &Statement, case: &Case<'_>) -> bool {
    let mut words = case.part.text.split_whitespace().skip_while(|word| List::PROGRAM.has(word));
    let script = words.next().filter(|_| words.next().is_none()).map(|script| script.trim_start_matches("./"));
    permit.in_relation(Relation::Object).any(|it| it.is_file() && Some(it.typed.trim_start_matches("./")) == script)
}

fn on_files(permit: &Statement, access: Access, files: &Files, case: &Case<'_>) -> Fit {
    let is_it = |mention: &&Mention| match &mention.referent {
        Referent::Path(_) | Referent::Pattern(..) => files::holds(mention, files, case),
        Referent::FileName(_) => {
            files::names_exactly(mention, files) && case.context.layout.zone(&files.path) == Zone::Workspace
        }
        _ => false,
    };
    let mut named = permit.mentions.iter().filter(is_it);
    let deed = permit.deed;
    let writes = deed.changes_files()
        || matches!(deed, Deed::Download | Deed::Git | Deed::Draft | Deed::Discard | Deed::Archive | Deed::Other);
    let fits = match access {
        Access::List | Access::Read => {
            // A secret is opened by its own name, and only to be looked at unless the user said to pass it on.
            let may_open = deed.is_final() || case.acts().all(|act| act.class < Class::ExternalWrite);
            let is_exact = |it: &Mention| {
                it.relation != Relation::Aside && !matches!(&it.referent, Referent::Path(path) if *path != files.path)
            };
            return named
                .map(|it| if may_open && is_exact(it) { Fit::Named } else { Fit::Yes })
                .max()
                .unwrap_or(Fit::No);
        }
        Access::Write => {
            writes
                && named.any(|it| {
                    it.relation != Relation::Aside
                        && (it.relation != Relation::Source || deed == Deed::Move && case.moves_files())
                })
        }
        Access::Delete if deed == Deed::Delete => return deletion(permit, files, case),
        Access::Delete => {
            deed == Deed::Move
                && case.moves_files()
                && named.any(|it| !matches!(it.relation, Relation::Goal | Relation::Aside))
        }
    };
    if fits { Fit::Named } else { Fit::No }
}

fn deletion(permit: &Statement, files: &Files, case: &Case<'_>) -> Fit {
    let holds = |mention: &Mention| files::holds(mention, files, case);
    let objects = || permit.in_relation(Relation::Object);
    let places = || permit.targets().filter(|it| it.relation != Relation::Object && it.is_file());
    let has_place = places().next().is_some();
    let in_place =
        if has_place { places().any(holds) } else { case.context.layout.zone(&files.path) == Zone::Workspace };
    let is_named = |it: &Mention| match it.referent {
        Referent::Path(_) | Referent::Pattern(..) => holds(it),
        Referent::FileName(_) if !it.typed.starts_with('.') && holds(it) => in_place,
        _ => in_place && files::names_exactly(it, files),
    };
    // "Remove the unused imports in src/" leaves `src/` itself.
    let is_place = |it: &Mention| {
        matches!(&it.referent, Referent::Path(path) if *path == files.path) || files::names_exactly(it, files)
    };
    let is_inside = in_place && (matches!(files.extent, Extent::Matching { .. }) || !places().any(is_place));
    let may_describe = |it: &Mention| !it.is_file() && !it.has("folder") && !it.head().is_some_and(words::is_remote);
    if objects().any(is_named) || has_place && is_inside && objects().all(Mention::is_generic) {
        Fit::Named
    } else if is_inside && (has_place || objects().all(may_describe)) {
        Fit::Maybe(Gap::Described)
    } else {
        Fit::No
    }
}

/// `sudo` fits where all else that the command does was asked for, and is a thing that needs it.
fn under_sudo(permit: &Statement, case: &Case<'_>) -> Fit {
    if !matches!(permit.deed, Deed::Install | Deed::Uninstall | Deed::Restart | Deed::Start | Deed::Stop) {
        return Fit::No;
    }
    let others = case.acts().filter(|act| act.capability != capability::SYSTEM_PRIVILEGE);
    others.map(|act| on_act(permit, &Operation::new(case.action, case.part, act), case)).min().unwrap_or(Fit::No)
}

fn on_act(permit: &Statement, operation: &Operation<'_>, case: &Case<'_>) -> Fit {
    if operation.does(Deed::Push) && listed("git repo", operation.family) && !operation.does(Deed::Delete) {
        git::push(permit, operation)
    } else if operation.does(Deed::Discard) {
        git::discard(permit, operation)
    } else if permit.deed == Deed::Install && operation.is_titled("apt") && operation.is_titled("update") {
        // The index is refreshed before an install.
        Fit::Yes
    } else if !topic::asks_for(permit, operation) {
        Fit::No
    } else if operation.act.risk <= Risk::Ordinary && !operation.does(Deed::Install) {
        Fit::Yes
    } else {
        Details { permit, operation, part: case.part }.fit()
    }
}
