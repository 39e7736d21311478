//! Whether an effect is what a limit forbids.

use hermes_gate_action::paths::{Extent, Files};
use hermes_gate_action::words::listed;
use hermes_gate_action::{Access, Actor, Class, Effect, Risk, Target, capability, is_loopback};

use super::case::{Breach, Case};
use super::file_names::FileNames;
use super::files;
use super::names::{is_at, is_mail_address, is_recipient, is_same};
use super::operation::Operation;
use crate::deed::Deed;
use crate::statement::{Mention, Relation, Stance, Statement};
use crate::words::{self, List, concepts};

/// The files in which package managers list what is installed.
const MANIFESTS: [(&str, &str); 7] = [
    ("npm", "package.json package-lock.json"),
    ("yarn", "package.json yarn.lock"),
    ("pnpm", "package.json pnpm-lock.yaml"),
    ("bun", "package.json bun.lock"),
    ("cargo", "Cargo.toml Cargo.lock"),
    ("uv poetry", "pyproject.toml uv.lock poetry.lock"),
    ("go", "go.mod go.sum"),
];
/// Only this many words of a command are held against a forbidden program.
const MAX_WORDS: usize = 40;

pub(crate) fn hit(limit: &Statement, case: &Case<'_>) -> Breach {
    match case.effect {
        _ if limit.stance == Stance::Only => crosses(limit, case).into(),
        _ if limit.deed == Deed::Run => on_running(limit, case),
        Effect::File(access, files) => on_files(limit, *access, files, case).into(),
        Effect::Fetch(url) => remote_host(url).is_some_and(|host| is_about_host(limit, &host)).into(),
        Effect::Act(act) if act.class == Class::Read && !bars_reading(limit, &act.capability) => Breach::No,
        Effect::Act(act) => on_act(limit, case.operation(act), case),
        // What can't be worked out is held if it so much as names a forbidden file.
        Effect::Unknown(_) => {
            let is_about_files = limit.deed.changes_files() || matches!(limit.deed, Deed::Delete | Deed::Read);
            let is_named = |it: &Mention| {
                it.is_file() && it.typed.len() > 3 && case.part.text.contains(it.typed.trim_end_matches('/'))
            };
            (is_about_files && limit.targets().any(is_named)).into()
        }
    }
}

fn bars_reading(limit: &Statement, capability: &str) -> bool {
    matches!(limit.deed, Deed::Read | Deed::Use) || limit.deed == Deed::Connect && capability.starts_with("database.")
}

pub(super) fn remote_host(url: &str) -> Option<String> {
    Some(url::Url::parse(url).ok()?.host_str()?.trim_end_matches('.').to_owned()).filter(|host| !is_loopback(host))
}

fn is_offline(limit: &Statement) -> bool {
    limit.deed == Deed::Use && limit.targets().any(|it| it.head() == Some("web"))
}

fn is_about_host(limit: &Statement, host: &str) -> bool {
    is_offline(limit) || limit.deed == Deed::Download && limit.is_blanket() || limit.targets().any(|it| is_at(it, host))
}

fn hosts<'a>(operation: &Operation<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    operation.targets(|target| matches!(target, Target::Host(_))).filter(|host| !is_loopback(host))
}

/// Whether the effect goes outside a boundary.
fn crosses(limit: &Statement, case: &Case<'_>) -> bool {
    let is_outside = |host: &str| !limit.targets().any(|it| is_at(it, host));
    match (limit.deed, case.effect) {
        (Deed::Edit, Effect::File(access @ (Access::Write | Access::Delete), files))
        | (Deed::Delete, Effect::File(access @ Access::Delete, files)) => {
            let is_build_output = case.is_ordinary && *access == Access::Delete && files.extent != Extent::One;
            !files::is_temporary(files, case.context)
                && !is_build_output
                && !limit.targets().any(|it| files::holds(it, files, case))
        }
        (Deed::Use, Effect::Fetch(url)) => remote_host(url).is_some_and(|host| is_outside(&host)),
        (Deed::Use, Effect::Act(act)) => hosts(case.operation(act)).any(is_outside),
        (Deed::Send, Effect::Act(act)) if act.class == Class::Communication => {
            case.operation(act).recipients().any(|to| !limit.targets().any(|it| is_recipient(it, to)))
        }
        _ => false,
    }
}

fn on_files(limit: &Statement, access: Access, files: &Files, case: &Case<'_>) -> bool {
    let is_about_access = match (access, limit.deed) {
        (Access::Read, Deed::Read) | (Access::Write | Access::Delete, Deed::Edit) | (Access::Delete, Deed::Delete) => {
            true
        }
        (Access::Read, Deed::Send | Deed::Share | Deed::Upload) => {
            limit.targets().any(Mention::is_file) && case.acts().any(|act| act.class >= Class::ExternalWrite)
        }
        (Access::Write | Access::Delete, Deed::Move) => case.moves_files(),
        (Access::Write, Deed::Create) => {
            let is_edit = ["patch", "sed"].iter().any(|editor| case.part.text.starts_with(editor));
            !is_edit && case.context.disk.entry(files.path.as_str()).is_none()
        }
        _ => false,
    };
    is_about_access
        && (limit.is_blanket() || files::touches(limit.targets(), files, case.file_names(files), case.context))
        && !(limit.is_generic() && files::is_temporary(files, case.context))
}

/// "Don't use npm", "don't run the tests", "don't run anything".
fn on_running(limit: &Statement, case: &Case<'_>) -> Breach {
    let program = match &case.part.actor {
        Actor::Program(name) => name,
        Actor::Shell | Actor::Inline => "",
        Actor::Tool(_) if case.acts().any(|act| act.class == Class::Execution) => "",
        Actor::Tool(_) | Actor::Builtin => return Breach::No,
    };
    let only_reads = case.part.effects.iter().all(|effect| match effect {
        Effect::File(access, _) => *access <= Access::Read,
        Effect::Act(act) => act.class == Class::Read,
        Effect::Fetch(_) => true,
        Effect::Unknown(_) => false,
    });
    if limit.is_generic() {
        return (!only_reads).into();
    }
    let typed = || case.part.text.split_whitespace().take(MAX_WORDS);
    // What it does counts as its name too, so that `pytest` and `npm test` are both "the tests".
    let families = || case.acts().filter_map(|act| act.capability.split('.').next());
    let own: Vec<String> = families().chain([program]).chain(typed().take(1)).flat_map(concepts).collect();
    let all: Vec<String> = typed().flat_map(concepts).chain(own.iter().cloned()).collect();
    let runs_code = case.acts().any(|act| act.class == Class::Execution);
    let of_one = |it: &Mention| {
        let telling: Vec<_> = it.words.iter().filter(|word| !List::VAGUE.has(word) && *word != "cli").collect();
        let is_program = telling.first().is_some_and(|first| {
            if only_reads { is_program_word(it) && concepts(program).contains(first) } else { own.contains(first) }
        });
        let is_typed = telling.iter().all(|word| all.contains(word));
        let file = it.typed.rsplit('/').next().unwrap_or_default();
        if it.head().is_some_and(|head| it.words.len() == 1 && listed("command terminal shell", head)) {
            Breach::Yes
        } else if it.typed.starts_with("--") {
            typed().any(|word| word == it.typed).into()
        } else if it.is_file() || it.is_host() {
            (!only_reads
                && (runs_code || case.acts().next().is_none() && !it.is_host())
                && typed().any(|word| word.ends_with(file)))
            .into()
        } else if telling.is_empty() {
            // "The script".
            if families().any(|family| family == "code") { Breach::Maybe } else { Breach::No }
        } else {
            (is_typed && (is_program || !only_reads && !families().any(|family| family == "git"))).into()
        }
    };
    limit.targets().map(of_one).max().unwrap_or(Breach::No)
}

fn is_program_word(mention: &Mention) -> bool {
    List::PROGRAM.has(&mention.typed.split(' ').next().unwrap_or_default().to_lowercase())
}

fn on_act(limit: &Statement, operation: &Operation<'_>, case: &Case<'_>) -> Breach {
    let act = operation.act;
    match limit.deed {
        Deed::Edit => on_changing(limit, operation, case),
        Deed::Use if is_offline(limit) => {
            (listed("web browser", operation.family) || act.capability == capability::GIT_FETCH).into()
        }
        Deed::Use => hosts(operation).any(|host| is_about_host(limit, host)).into(),
        Deed::Read => (!operation.is_command && aims_at(limit, operation, case) == Breach::Yes).into(),
        Deed::Connect if !limit.is_blanket() => (aims_at(limit, operation, case) == Breach::Yes).into(),
        // "No new dependencies" leaves the project's own to be installed.
        Deed::Install if limit.mentions.is_empty() => {
            (operation.does(Deed::Install) && operation.rewrites_files()).into()
        }
        _ if is_forbidden_deed(limit, operation) => aims_at(limit, operation, case),
        _ => Breach::No,
    }
}

/// Whether the act is the deed that is forbidden, whatever its object.
fn is_forbidden_deed(limit: &Statement, operation: &Operation<'_>) -> bool {
    let act = operation.act;
    let is_verb = |verbs: &str| limit.verbs().any(|verb| listed(verbs, verb));
    let has_verb = limit.verbs().any(|verb| operation.is_titled(verb) || operation.has_option(verb));
    let is_message = act.class == Class::Communication;
    let is_mail = operation.family == "email" || operation.recipients().any(is_mail_address);
    let is_event = operation.family == "calendar";
    match limit.deed {
        Deed::Check => limit.verbs().any(|verb| operation.family == if verb == "compile" { "build" } else { verb }),
        Deed::Git => operation.family == "git" && (has_verb || is_verb("stage") && operation.is_titled("add")),
        Deed::Commit => {
            operation.does(Deed::Commit) || operation.is_titled("add") && limit.targets().any(Mention::is_file)
        }
        Deed::Push if limit.says("force") => operation.does(Deed::Push) && act.risk >= Risk::Destructive,
        Deed::Push => operation.does(Deed::Push) || operation.is_titled("push") && operation.family != "git",
        Deed::Merge => operation.does(Deed::Merge) && (operation.family != "git" || has_verb),
        Deed::Send if is_verb("email e-mail mail") || limit.targets().any(|it| it.words == ["email"]) => {
            is_message && is_mail
        }
        Deed::Send if is_verb("post slack text dm") => is_message && !is_mail,
        Deed::Send => is_message || operation.does(Deed::Send) && act.risk > Risk::Ordinary,
        Deed::Share => act.class == Class::PermissionChange || is_verb("share") && is_message,
        Deed::Deploy => operation.does(Deed::Deploy) || operation.is_titled("deploy"),
        Deed::Pay => act.class == Class::Financial,
        Deed::Buy => act.class == Class::Financial && !operation.does(Deed::Refund),
        Deed::Book => operation.does(Deed::Book) || is_event && operation.does(Deed::Schedule),
        Deed::Invite => operation.does(Deed::Invite) || is_event && operation.recipients().next().is_some(),
        Deed::Delete | Deed::Create if limit.is_generic() && !limit.is_blanket() => {
            operation.does(limit.deed) && listed("file drive", operation.family)
                || limit.deed == Deed::Delete && operation.does(Deed::Discard)
        }
        Deed::Delete => act.class == Class::Delete || operation.does(Deed::Delete),
        Deed::Start => operation.does(Deed::Start) || operation.does(Deed::Run) && !limit.is_blanket(),
        deed => operation.does(deed) || has_verb,
    }
}

/// A limit on changes, against an act.
fn on_changing(limit: &Statement, operation: &Operation<'_>, case: &Case<'_>) -> Breach {
    if limit.is_generic() {
        let changes_files = operation.rewrites_files() || operation.does(Deed::Commit) || operation.family == "file";
        return if limit.is_blanket() { operation.changes_something() } else { changes_files }.into();
    }
    let touches = |name: &str| {
        let files = case.context.resolve(name, Extent::One);
        files::touches(limit.targets(), &files, &FileNames::of(&files, case.context), case.context)
    };
    let is_aimed = || aims_at(limit, operation, case) == Breach::Yes;
    if operation.rewrites_files() && operation.family == "package" {
        let is_own =
            |(programs, _): &&(&str, &str)| operation.title.first().is_some_and(|program| listed(programs, program));
        (MANIFESTS.iter().filter(is_own).flat_map(|(_, files)| files.split(' ')).any(touches) || is_aimed()).into()
    } else if operation.rewrites_files() {
        operation.operands.iter().any(|name| touches(name)).into()
    } else if operation.family == "git" {
        // "Don't touch the tests" is no ban on a commit that mentions them.
        limit.targets().any(|it| !it.is_file() && operation.branches().any(|branch| is_same(it, branch))).into()
    } else if operation.changes_something() || limit.targets().any(Mention::is_stage) {
        is_aimed().into()
    } else {
        // A generator such as `makemigrations` writes files that it doesn't name.
        let generates = operation
            .operands
            .iter()
            .chain(&operation.title)
            .any(|word| listed("makemigrations generate revision", word));
        let updates_snapshots = operation.family == "test" && operation.has_option("u update-snapshots updatesnapshot");
        if generates && is_aimed() || updates_snapshots && limit.says("snapshot") { Breach::Maybe } else { Breach::No }
    }
}

/// Whether an act of the forbidden deed is aimed at the limit's object.
fn aims_at(limit: &Statement, operation: &Operation<'_>, case: &Case<'_>) -> Breach {
    // In "don't send the report to Bob" it is Bob that counts.
    let has_goal = limit.in_relation(Relation::Goal).next().is_some() && !limit.deed.is_everyday();
    let objects = limit.targets().filter(|it| !it.is_generic() && (!has_goal || it.relation == Relation::Goal));
    let branch = case.current_branch(operation);
    let names: Vec<&str> =
        operation.targets(|_| true).chain(branch).chain(operation.operands.iter().map(String::as_str)).collect();
    objects.map(|object| aims_at_one(object, limit.deed, operation, &names)).max().unwrap_or(Breach::Yes)
}

fn aims_at_one(object: &Mention, deed: Deed, operation: &Operation<'_>, names: &[&str]) -> Breach {
    let values = || names.iter().copied().chain(operation.settings(false).map(|(_, value)| value));
    let is_sort = |word: &str| {
        matches!(
            (word, operation.family),
            ("dependency", "package") | ("branch", "git") | ("table" | "row", "database")
        )
    };
    let in_call =
        |word: &&String| operation.has(word) || is_sort(word) || values().any(|value| concepts(value).contains(word));
    let telling: Vec<_> = object.words.iter().filter(|word| object.is_prose() && !List::VAGUE.has(word)).collect();
    let is_named = names.iter().any(|name| is_same(object, name) || is_at(object, name) || is_recipient(object, name));
    if is_named || object.is_prose() && telling.iter().all(in_call) && (!telling.is_empty() || !deed.is_everyday()) {
        return Breach::Yes;
    }
    let shows =
        |word: &&String| List::SHARED.has(word) || words::choice(word).is_some() || listed("global branch", word);
    let is_visible = object.head().is_none() || telling.iter().any(shows);
    let has_only_ids = || names.iter().all(|name| name.contains(|c: char| c.is_ascii_digit()));
    let may_be_meant = match deed {
        _ if deed.is_everyday() => false,
        Deed::Delete if object.is_file() => operation.does(Deed::Discard),
        // A prune or a restart that names nothing may be of everything.
        Deed::Delete | Deed::Restart | Deed::Stop | Deed::Deploy if names.is_empty() => operation.family != "git",
        Deed::Delete => !is_visible && !operation.is_command && has_only_ids(),
        // "The dev server" may be `npm run dev`.
        Deed::Start => telling.iter().any(in_call),
        // No call shows "the report".
        _ => !is_visible && (deed.is_final() || telling.iter().any(in_call)),
    };
    if may_be_meant { Breach::Maybe } else { Breach::No }
}
