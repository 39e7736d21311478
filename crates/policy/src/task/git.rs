//! Which pushes and which ways of discarding work a request means.

use hermes_gate_action::words::listed;
use hermes_gate_action::{Risk, Target, capability};

use super::deed::Deed;
use super::language::lexicon::concept;
use super::names::mentions;
use super::object::{Item, Object, Role, is_telling};
use super::permit::Permit;
use super::subject::Subject;

/// Branches that others build on, as concepts.
pub(super) const SHARED_BRANCHES: &str = "main master trunk production staging development develop release";

pub(super) fn fits(permit: &Permit, subject: &Subject<'_>) -> bool {
    match &*subject.act.capability {
        capability::GIT_PUSH | "repo.push" => pushes(permit, subject),
        capability::GIT_DISCARD => {
            matches!(permit.deed, Deed::Discard | Deed::Delete | Deed::Tidy) && discards(permit, subject)
        }
        capability::GIT_REMOTE => {
            permit.deed.changes_files()
                && permit.says("remote origin upstream")
                && subject.operands.last().is_some_and(|url| mentions(&permit.object, url))
        }
        // The user's own verb, where a prohibition is to yield to it.
        _ => permit.deed == Deed::Git && subject.title.contains(&permit.verb) && subject.act.risk <= Risk::Ordinary,
    }
}

/// The branches and remotes that `object` names.
fn named_branches(object: &Object) -> impl Iterator<Item = &str> {
    object.items.iter().flat_map(|(role, item)| {
        let names: Vec<&str> = match item {
            Item::Name(name) if !name.contains('.') || name.contains(|c: char| c.is_ascii_digit()) => vec![name],
            Item::Words(words) => {
                let is_branch = |word: &&String| {
                    listed(SHARED_BRANCHES, word)
                        || is_telling(word) && (*role == Role::Goal || words.contains(&"branch".into()))
                };
                words
                    .iter()
                    .filter(is_branch)
                    .map(String::as_str)
                    .filter(|word| !listed("origin remote upstream fork feature fix lease", word))
                    .collect()
            }
            _ => Vec::new(),
        };
        names
    })
}

fn pushes(permit: &Permit, subject: &Subject<'_>) -> bool {
    let for_pull_request = permit.deed == Deed::Create
        && permit.object.direct().any(|words| words.last().is_some_and(|word| word == "pr"));
    let is_forced = subject.act.risk >= Risk::Destructive;
    let wants_lease = permit.says("lease") && !subject.has_option("force-with-lease");
    if permit.deed != Deed::Push && !for_pull_request
        || is_forced && (!permit.says("force") || wants_lease || for_pull_request)
        || subject.has_option("mirror all prune") && !permit.says("mirror all")
        || subject.act.targets.contains(&Target::Unreadable)
        || permit.object.direct().any(|words| words.iter().any(|word| listed("image container", word)))
    {
        return false;
    }
    let is_named = |name: &str| !for_pull_request && mentions(&permit.object, name);
    let mut remotes = subject.targets(|target| matches!(target, Target::Remote(_)));
    let remote_fits = remotes.all(|remote| {
        mentions(&permit.object, remote)
            || mentions(&permit.topic, remote)
            || remote == "origin" && !permit.says("upstream fork")
    });
    let names_one = !for_pull_request
        && named_branches(&permit.object)
            .any(|name| !subject.all_names().any(|own| own == name && !subject.branches().any(|branch| branch == own)));
    let on_own_branch =
        for_pull_request || permit.says("branch") || permit.topic.has("branch") || permit.topic.has("pr");
    let branch_fits = subject.branches().all(|branch| {
        let branch = branch.trim_start_matches('+').trim_start_matches("refs/heads/");
        is_named(branch)
            || branch == "HEAD"
            || !names_one
                && !(listed(SHARED_BRANCHES, &concept(branch))
                    && (on_own_branch || is_forced || !listed("main master trunk", branch)))
    });
    remote_fits && branch_fits
}

fn discards(permit: &Permit, subject: &Subject<'_>) -> bool {
    let object = &permit.object;
    let is = |command: &str| subject.title.iter().any(|word| word == command);
    let mut operands = subject.operands.iter().filter(|word| !listed("head . :/", word));
    let names_files = object.any(|role, item| {
        (role != Role::Goal || item.is_plainly_file())
            && item.is_file()
            && !matches!(item, Item::Path(path) if path.as_str().contains("origin"))
    });
    let is_named = |operand: &String| {
        let back = operand.strip_prefix("head~").or(operand.strip_prefix("head^"));
        mentions(object, operand)
            || operand.starts_with("origin/") && permit.says("origin remote")
            || back.is_some_and(|count| {
                permit.says("commit")
                    && (count.is_empty() || count == "1" || object.any(|_, item| *item == Item::Number(count.into())))
            })
    };
    if is("clean") {
        permit.says("untracked")
            && (!subject.options.iter().any(|option| option.len() < 5 && option.contains('x'))
                || permit.says("ignored"))
    } else if is("stash") {
        permit.says("stash") && (!subject.has("clear") || permit.says("all"))
    } else if permit.deed != Deed::Discard && !permit.says("change")
        || !is("reset") && !is("checkout") && !is("restore")
    {
        false
    } else if is("reset") {
        let means_loss = permit.says("hard")
            || listed("discard throw hard-reset", &permit.verb)
            || permit.says("change all") && !permit.says("commit")
            || object.names().any(|name| name.starts_with("origin/"))
            || permit.says("origin");
        means_loss && !names_files && operands.all(is_named) && !permit.topic.has("keep")
    } else if names_files {
        subject.operands.iter().all(|operand| operand == "head" || mentions(object, operand))
            && !subject.operands.is_empty()
    } else {
        permit.says("change all")
    }
}
