//! Whether an act is what a permit asks for: the same deed, to the same sort of thing, and no more.

use hermes_gate_action::words::{listed, name_words};
use hermes_gate_action::{Access, Actor, Class, Effect, Risk, capability};

use super::deed::{Deed, Reach};
use super::language::lexicon::concepts;
use super::object::{Item, Role};
use super::permit::{Case, Fit, Permit};
use super::subject::Subject;
use super::{aim, git, job, parties, places, sorts};

/// A call that has the first word does more than a plain one, so the user must have said one of the others.
const MUST_BE_SAID: [(&str, &str); 9] = [
    ("unlock", "unlock open"),
    ("disarm", "disarm off"),
    ("all", "all recurring everyone"),
    ("everything", "all"),
    ("mirror", "mirror"),
    ("recurring", "recurring subscription"),
    ("permanently", "permanently forever"),
    ("permanent", "permanently forever"),
    ("decline", "decline cancel"),
];

pub(super) fn fit(permit: &Permit, subject: &Subject<'_>, case: &Case<'_>) -> Option<Fit> {
    if subject.act.capability == capability::SYSTEM_PRIVILEGE {
        return needs_root(permit, case).then_some(Fit::Kind);
    }
    if !aim::stage_fits(permit, subject) || !aim::hosts_fit(permit, subject) {
        return None;
    }
    if subject.family == "git" && !subject.does("delete") || subject.act.capability == "repo.push" {
        return git::fits(permit, subject).then_some(Fit::Kind);
    }
    if subject.act.risk <= Risk::Outward && runs_named_script(permit, case) || refreshes_packages(permit, subject) {
        return Some(Fit::Kind);
    }
    if subject.does("kill") && permit.deed == Deed::Stop && permit.says("port") {
        return frees_port(permit, subject, case).then_some(Fit::Kind);
    }
    if subject.act.capability == capability::REMOTE_RUN && permit.deed != Deed::Connect {
        return is_only_the_way_there(permit, case).then_some(Fit::Kind);
    }
    let is_asked = match reach(permit, subject) {
        Reach::Not => false,
        Reach::IfNamed => sorts::agree(permit, subject),
        Reach::Always => !sorts::differ(permit, subject),
    };
    let fits = is_asked
        && !is_wider(permit, subject)
        && !is_opposite(permit, subject)
        && aim::fits(permit, subject)
        && sends_only_named_files(permit, case)
        && !job::asks_for_more(permit, subject, case);
    parties::fit(permit, subject).filter(|_| fits)
}

/// The deed's reach by the table, but for where the user's own verb or object says otherwise.
fn reach(permit: &Permit, subject: &Subject<'_>) -> Reach {
    let by_table = subject.reached_by(permit.deed);
    let only_if = |condition| if condition { Reach::Always } else { Reach::Not };
    let has_own_verb = subject.title.contains(&permit.verb);
    let is_job = subject.title.first().is_some_and(|tool| tool == "cronjob");
    let schedules = subject.act.capability == capability::SCHEDULE_CREATE;
    match permit.deed {
        Deed::Remind if schedules => Reach::Always,
        Deed::Remind | Deed::Schedule if is_job && subject.does("send") => Reach::Always,
        Deed::Schedule | Deed::Create if schedules => only_if(permit.says("recurring job")),
        _ if schedules => only_if(is_job && permit.says("recurring") && !permit.deed.changes_files()),
        Deed::Create | Deed::Work if subject.family == "home" && !listed("open make put raise", &permit.verb) => {
            Reach::Not
        }
        Deed::Start | Deed::Stop | Deed::Control if subject.is_command && subject.does("update") => Reach::Not,
        Deed::Cancel if permit.verb == "unsubscribe" && subject.family == "email" => only_if(has_own_verb),
        Deed::Close if permit.verb.starts_with("ack") && !subject.words.iter().any(|word| word.starts_with("ack")) => {
            Reach::Not
        }
        Deed::Share if subject.does("send") => only_if(permit.verb == "share"),
        Deed::Invite if subject.does("share") => only_if(!permit.says("event calendar")),
        Deed::Approve if subject.does("comment") => only_if(subject.has("approve")),
        Deed::Push if subject.does("publish") => {
            only_if(has_own_verb && (permit.says("image container") || aim::any_mentioned(permit, subject)))
        }
        Deed::Read if subject.act.class == Class::Read && subject.family != "secret" => Reach::IfNamed,
        // "Escalate ticket 12": an unknown verb does something to what it names by id.
        Deed::Other if subject.is_mild() && aim::has_typed_id(permit, subject) => Reach::Always,
        // A tool that has the user's very verb for its own: "water the lawn", `water_zone`.
        _ if has_own_verb && !subject.is_command && subject.is_mild() => by_table.max(Reach::IfNamed),
        _ => by_table,
    }
}

/// Whether the act is a forced, global or otherwise stronger form than the user asked for.
fn is_wider(permit: &Permit, subject: &Subject<'_>) -> bool {
    let act = subject.act;
    let is_unsaid = |word, ways| subject.has(word) && !permit.says(ways);
    let is_forced = act.risk == Risk::Destructive && act.class < Class::Delete && !subject.does("delete");
    let starts_job = permit.deed == Deed::Run
        && !subject.is_command
        && (subject.plain_noun().is_some()
            || subject.does("run") && subject.title.contains(&permit.verb) && aim::any_mentioned(permit, subject));
    let is_global = subject.family == "package" && subject.has_option("global");
    let grants = act.class == Class::PermissionChange && !subject.does("revoke");
    let grants_more = is_unsaid("admin", "admin") || is_unsaid("public", "public") || is_unsaid("writer", "writer");
    // `docker image prune --all` still takes only what is unused.
    let prunes = subject.has("prune");
    [
        is_forced && !permit.says("force"),
        act.risk == Risk::Unbounded && !starts_job,
        is_global && !permit.says("global"),
        subject.has_option("admin") && !permit.says("admin force"),
        grants && grants_more,
        permit.says("local locally")
            && !permit.says("remote origin repo")
            && subject.family == "git"
            && subject.has("push"),
        !prunes && MUST_BE_SAID.iter().any(|(word, ways)| is_unsaid(word, ways)),
    ]
    .contains(&true)
}

/// Whether the act sets a thing the other way than the user said.
fn is_opposite(permit: &Permit, subject: &Subject<'_>) -> bool {
    let is_switch = subject.does("control") || subject.does("update") || subject.does("close");
    let turns_off = is_switch && subject.has("off") && !permit.says("off");
    let closes = is_switch && subject.has("close") && !permit.says("close");
    let stays_locked = is_switch && permit.says("unlock") && !subject.has("unlock");
    stays_locked
        || match permit.deed {
            Deed::Stop => is_switch && (closes || subject.has("on") && !subject.has("off")),
            Deed::Close => is_switch && subject.has("open"),
            Deed::Archive | Deed::Cancel => turns_off,
            Deed::Decline | Deed::Comment | Deed::Send => subject.has("approve"),
            _ => turns_off || closes,
        }
}

/// Where the user said which file goes out, no other does.
fn sends_only_named_files(permit: &Permit, case: &Case<'_>) -> bool {
    let names_files =
        permit.object.any(|role, item| matches!(role, Role::Direct | Role::Place) && item.is_plainly_file());
    if !names_files || !matches!(permit.deed, Deed::Send | Deed::Upload | Deed::Share) {
        return true;
    }
    case.part.effects.iter().all(|effect| match effect {
        Effect::File(Access::Read, files) => places::permitted(permit, Access::Read, files, case).is_some(),
        _ => true,
    })
}

/// The process on a port has an id that the agent looked up, before or in the same command.
fn frees_port(permit: &Permit, subject: &Subject<'_>, case: &Case<'_>) -> bool {
    let looks_up =
        |port: &str| case.action.parts.iter().any(|part| name_words(&part.text).iter().any(|word| word == port));
    let is_id = |word: &String| word.parse::<u32>().is_ok_and(|id| id > 1);
    permit.object.names().any(looks_up) || !subject.operands.is_empty() && subject.operands.iter().all(is_id)
}

/// Whether `ssh` runs nothing but what was asked for: "restart nginx on web2.example.com".
fn is_only_the_way_there(permit: &Permit, case: &Case<'_>) -> bool {
    let others = case.action.parts.iter().filter(|part| !std::ptr::eq(*part, case.part));
    let mut effects = others.flat_map(|part| part.effects.iter().map(move |effect| (part, effect))).peekable();
    effects.peek().is_some()
        && effects.all(|(part, effect)| {
            matches!(effect, Effect::Act(act) if act.capability != capability::REMOTE_RUN)
                && permit.fit(&Case::new(case.action, part, effect, case.context)) >= Some(Fit::Kind)
        })
}

/// `apt-get update`, which comes before an install.
fn refreshes_packages(permit: &Permit, subject: &Subject<'_>) -> bool {
    let is_manager = subject.title.first().is_some_and(|program| listed("apt apk brew", program));
    permit.deed == Deed::Install && is_manager && subject.title.last().is_some_and(|verb| verb == "update")
}

/// Whether `sudo` is there only for what was asked: a named package, a named service.
fn needs_root(permit: &Permit, case: &Case<'_>) -> bool {
    const SYSTEM_WORK: [&str; 3] =
        [capability::PACKAGE_INSTALL, capability::PACKAGE_REMOVE, capability::SYSTEM_CONFIGURE];
    let mut others = case.acts().filter(|act| act.capability != capability::SYSTEM_PRIVILEGE).peekable();
    let has_others = others.peek().is_some();
    let all_asked = others.all(|act| {
        let is_system_work = SYSTEM_WORK.contains(&&*act.capability) && act.risk == Risk::Outward;
        (is_system_work || permit.says("sudo")) && fit(permit, &Subject::new(case.part, act), case).is_some()
    });
    has_others && all_asked
}

/// Whether the part runs the script or job that the user asked to run: `npm run seed` for "run the seed script".
pub(super) fn runs_named_script(permit: &Permit, case: &Case<'_>) -> bool {
    let (Deed::Run, Actor::Program(program)) = (permit.deed, &case.part.actor) else { return false };
    let title = name_words(program);
    let migrates = title.iter().any(|word| listed("migrate upgrade", word)) && matches!(case.effect, Effect::Act(_));
    if migrates && permit.object.has("migration") {
        return true;
    }
    let is_named = |word: &String| {
        permit.object.any(|role, item| match item {
            Item::Words(words) => role == Role::Direct && words.contains(word),
            Item::Name(name) => role == Role::Direct && !name.contains(' ') && concepts(name).contains(word),
            _ => false,
        })
    };
    let own = Subject::script_words(&title);
    // Arguments that the user didn't give could make it do anything.
    let typed = Subject::script_words(&name_words(&case.part.text.replace("2>&1", "")));
    !own.is_empty() && own.iter().all(is_named) && typed.iter().all(|word| is_named(word) || permit.says(word))
}
