//! Prohibitions of all but one thing: "only use docs.example.com", "only touch src/".

use hermes_gate_action::paths::Files;
use hermes_gate_action::{Access, Class, Effect, Risk, Target, is_loopback};

use super::ban::Ban;
use super::deed::{Deed, Reach};
use super::language::lexicon::{self, Sort};
use super::object::{Item, Role};
use super::permit::Case;
use super::subject::Subject;
use super::{names, parties, places};
use crate::guards::host_of;

/// Whether the effect lies outside `boundary`.
pub(super) fn is_crossed(boundary: &Ban, case: &Case<'_>) -> bool {
    let object = &boundary.object;
    match (case.effect, &case.subject) {
        (Effect::Fetch(url), _) => object.has_hosts() && remote_host(url).is_some_and(|host| !object.has_host(&host)),
        (Effect::File(access, files), _) => !object.has_hosts() && by_files(boundary, *access, files, case),
        (_, Some(subject)) => subject.act.class != Class::Read && by_act(boundary, subject),
        _ => false,
    }
}

fn by_files(boundary: &Ban, access: Access, files: &Files, case: &Case<'_>) -> bool {
    let is_bound = match boundary.deed {
        Deed::Read => access >= Access::Read,
        Deed::Delete => access == Access::Delete,
        deed => access >= Access::Write && (deed.changes_files() || deed == Deed::Use),
    };
    is_bound
        && !places::is_temporary(files, case.context)
        && (places::are_named(&boundary.object) || places::are_of_one_language(&boundary.object))
        && !places::confine(&boundary.object, files, case.context)
}

fn by_act(boundary: &Ban, subject: &Subject<'_>) -> bool {
    let object = &boundary.object;
    let is_this_deed = subject.reached_by(boundary.deed) != Reach::Not;
    let is_stranger = |recipient| {
        !object.any(|_, item| match item {
            Item::Address(typed) => parties::is_address(typed, recipient),
            Item::Proper(name) => parties::could_be(name, recipient),
            _ => false,
        })
    };
    let mut hosts = subject.targets(|target| matches!(target, Target::Host(_)));
    let mut stages = subject.words.iter().filter(|word| lexicon::is_stage(word));
    let binds_branch = is_this_deed && boundary.deed == Deed::Push && object.any(|role, _| role == Role::Goal);
    [
        object.has_hosts() && hosts.any(|host| !object.has_host(host)),
        is_this_deed && object.has_party() && subject.recipients().any(is_stranger),
        binds_branch && subject.branches().any(|branch| branch != "HEAD" && !names::mentions(object, branch)),
        object.has_sort(Sort::Stage) && subject.act.risk > Risk::Ordinary && stages.any(|stage| !object.has(stage)),
    ]
    .contains(&true)
}

/// The host of `url`, unless it is this machine.
pub(super) fn remote_host(url: &str) -> Option<String> {
    let host = host_of(url).unwrap_or_else(|| url.into());
    (!is_loopback(&host)).then_some(host)
}
