//! Permits for a push and for discarding work, where the branch and the options decide.

use hermes_gate_action::words::listed;
use hermes_gate_action::{Risk, Target};

use super::case::{Fit, Gap};
use super::operation::Operation;
use crate::deed::Deed;
use crate::statement::{Mention, Referent, Relation, Statement};
use crate::words::{List, concept};

fn names(mention: &Mention, name: &str) -> bool {
    let typed = mention.typed.to_lowercase();
    let name = name.to_lowercase();
    typed.trim_end_matches('/') == name.trim_end_matches('/') || typed.split(' ').any(|word| word == name)
}

pub(super) fn push(permit: &Statement, push: &Operation<'_>) -> Fit {
    let for_pull_request = permit.deed == Deed::OpenPr;
    if permit.deed != Deed::Push && !for_pull_request || permit.says("image") || permit.says("container") {
        return Fit::No;
    }
    let is_forced = push.act.risk >= Risk::Destructive;
    let keeps_lease = !permit.says("lease") || push.has_option("force-with-lease");
    if is_forced && !(permit.says("force") && keeps_lease && !for_pull_request) || push.has_option("mirror all prune") {
        return Fit::Maybe(Gap::Setting);
    }
    let is_named = |name: &str| {
        !for_pull_request
            && permit.mentions.iter().any(|it| (it.relation != Relation::Aside || it.is_file()) && names(it, name))
    };
    let remotes = push.targets(|target| matches!(target, Target::Remote(_)));
    let is_usual = |remote: &str| remote == "origin" && !permit.says("upstream") && !permit.says("fork");
    let remote_fits = remotes.clone().all(|remote| {
        is_named(remote) || is_usual(remote) || !push.is_command && !permit.targets().any(Mention::is_file)
    });
    let is_branch = |mention: &Mention| match mention.referent {
        Referent::Thing => {
            mention.words.iter().any(|word| List::SHARED.has(word))
                || mention.has("branch") && mention.words.len() > 1 && mention.relation == Relation::Goal
        }
        Referent::Path(_) | Referent::Id | Referent::Title => !remotes.clone().any(|remote| names(mention, remote)),
        _ => false,
    };
    let names_a_branch = !for_pull_request && permit.targets().any(is_branch);
    let is_own_branch =
        for_pull_request || permit.says("branch") || permit.in_relation(Relation::Aside).any(|it| it.has("branch"));
    let is_shared = |branch: &str| {
        List::SHARED.has(&concept(branch)) && (is_own_branch || is_forced || !listed("main master trunk", branch))
    };
    let branch_fits =
        push.branches().all(|branch| is_named(branch) || branch == "HEAD" || !names_a_branch && !is_shared(branch));
    if remote_fits && branch_fits && !push.act.targets.contains(&Target::Unreadable) {
        Fit::Yes
    } else {
        Fit::Maybe(Gap::Target)
    }
}

pub(super) fn discard(permit: &Statement, discard: &Operation<'_>) -> Fit {
    if !matches!(permit.deed, Deed::Discard | Deed::Delete) {
        return Fit::No;
    }
    let names_files = permit.targets().any(Mention::is_file);
    let is_named = |operand: &String| operand == "head" || permit.targets().any(|mention| names(mention, operand));
    let fits = if discard.is_titled("clean") {
        let takes_ignored = discard.options.iter().any(|option| option.len() < 5 && option.contains('x'));
        permit.says("untracked") && (!takes_ignored || permit.says("ignored"))
    } else if discard.is_titled("stash") {
        permit.says("stash") && !discard.has("clear")
    } else if permit.deed != Deed::Discard || permit.says("stash") {
        return Fit::No;
    } else if names_files {
        !discard.operands.is_empty() && discard.operands.iter().all(is_named)
    } else {
        let is_whole = ["reset", "checkout", "restore"].iter().any(|command| discard.is_titled(command));
        is_whole
            && permit.targets().all(|it| it.relation == Relation::Object)
            && discard.operands.iter().all(|operand| operand == "." || is_named(operand))
    };
    if fits { Fit::Yes } else { Fit::Maybe(Gap::Target) }
}
