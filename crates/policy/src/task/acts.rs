//! Whether an act is the kind of thing that a permit asks for.

use hermes_gate_action::tools::{listed, name_words};
use hermes_gate_action::{Access, Actor, Class, Effect, Risk, capability};

use super::deed::{Deed, Reach};
use super::language::lexicon::{self, Sort, concept, concepts, is_thing};
use super::object::{Item, Role};
use super::permit::{Case, Fit, Permit};
use super::subject::Subject;
use super::{git, names, parties};

/// What a user calls a thing, and what else a tool may call it.
const KIN: [(&str, &str); 17] = [
    ("message", "email comment post draft"),
    ("email", "message draft"),
    ("inbox", "email message"),
    ("issue", "task"),
    ("task", "issue"),
    ("list", "task row"),
    ("project", "task issue"),
    ("time", "event"),
    ("calendar", "event"),
    ("note", "page file comment"),
    ("page", "note file"),
    ("sheet", "row"),
    ("table", "row booking"),
    ("pr", "issue"),
    ("contact", "user"),
    ("flight", "booking"),
    ("hotel", "booking"),
];
/// A call that has one of these does more than a plain one, so the user must have said it too.
const MUST_BE_SAID: [(&str, &str); 6] = [
    ("unlock", "unlock open"),
    ("disarm", "disarm off"),
    ("all", "all recurring everyone"),
    ("mirror", "mirror"),
    ("permanently", "permanently forever"),
    ("decline", "decline cancel"),
];

pub(super) fn fit(permit: &Permit, subject: &Subject<'_>, case: &Case<'_>) -> Option<Fit> {
    if subject.act.capability == capability::SYSTEM_PRIVILEGE {
        return needs_root(permit, case).then_some(Fit::Kind);
    }
    if !names::stage_fits(permit, subject) || !names::hosts_fit(permit, subject) {
        return None;
    }
    if subject.family == "git" && !subject.does("delete") || subject.act.capability == "repo.push" {
        return git::fits(permit, subject).then_some(Fit::Kind);
    }
    if subject.act.risk <= Risk::Outward && runs_named_script(permit, case) {
        return Some(Fit::Kind);
    }
    let is_asked = match reach(permit, subject) {
        Reach::Not => false,
        Reach::IfNamed => is_about(permit, subject),
        Reach::Always => !is_about_another(permit, subject),
    };
    if !is_asked
        || !goes_no_further(permit, subject)
        || !names::fit(permit, subject)
        || !sends_only_named_files(permit, subject, case)
    {
        return None;
    }
    parties::fit(permit, subject)
}

fn reach(permit: &Permit, subject: &Subject<'_>) -> Reach {
    let reach = subject.reached_by(permit.deed);
    // A tool that has the user's very verb for its own: "water the lawn", `water_zone`.
    let is_own_verb = !subject.is_command
        && subject.title.contains(&permit.verb)
        && subject.act.class < Class::Communication
        && subject.act.class != Class::Execution;
    match (&*subject.act.capability, permit.deed) {
        ("schedule.create", _) if !permit.says("recurring job") && permit.deed != Deed::Remind => Reach::Not,
        ("schedule.create", Deed::Send | Deed::Run | Deed::Check | Deed::Read | Deed::Create)
            if !subject.is_command =>
        {
            Reach::Always
        }
        ("calendar.create", Deed::Schedule) | ("issue.create" | "calendar.create", Deed::Remind) => reach,
        ("message.send", Deed::Remind | Deed::Schedule)
            if subject.title.first().is_some_and(|tool| tool == "cronjob") =>
        {
            Reach::Always
        }
        (_, Deed::Create | Deed::Work) if subject.family == "home" && !listed("open make put raise", &permit.verb) => {
            Reach::Not
        }
        (_, Deed::Start | Deed::Stop | Deed::Control) if subject.does("update") && subject.is_command => Reach::Not,
        (_, Deed::Share) if subject.does("send") => {
            if permit.verb == "share" {
                Reach::Always
            } else {
                Reach::Not
            }
        }
        (_, Deed::Invite) if subject.does("share") => {
            if permit.says("event calendar") {
                Reach::Not
            } else {
                Reach::Always
            }
        }
        (_, Deed::Push) if subject.does("publish") => {
            if permit.says("image container docker registry")
                || subject.title.contains(&permit.verb) && names::any_mentioned(permit, subject)
            {
                Reach::Always
            } else {
                Reach::Not
            }
        }
        (_, Deed::Delete) if subject.does("revoke") && !permit.says("access user") => Reach::IfNamed,
        (_, Deed::Read) if subject.act.class == Class::Read && subject.act.capability != capability::SECRET_READ => {
            Reach::IfNamed
        }
        _ if is_own_verb => reach.max(Reach::IfNamed),
        _ => reach,
    }
}

/// Whether a tool's `noun` is what the user calls `word`.
fn is_kin(word: &str, noun: &str) -> bool {
    word == noun || KIN.iter().any(|(own, kin)| *own == word && listed(kin, noun))
}

/// Whether the user's words are about the sort of thing that the act is done to.
fn is_about(permit: &Permit, subject: &Subject<'_>) -> bool {
    let object = &permit.object;
    // In "an event handler" the event is no thing in a calendar.
    let is_code = |words: &[String]| {
        words.last().is_some_and(|last| lexicon::sort(last) == Some(Sort::Code) && last != "dependency")
    };
    let about_code = permit.deed.changes_files()
        && (object.direct().any(is_code)
            || object.any(|role, item| role != Role::Source && matches!(item, Item::Path(_)))
                && subject.noun.as_deref() != Some("pr")
                && subject.family != "drive");
    let named = names::any_mentioned(permit, subject);
    let things = || object.words().filter(|_| !about_code);
    let direct: Vec<&str> =
        object.direct().filter_map(|words| words.iter().rfind(|word| is_thing(word))).map(String::as_str).collect();
    let in_service = things().any(|word| {
        word != "file" && is_thing(word) && subject.has(word) && subject.noun.as_deref() != Some(word)
            || is_kin(word, &concept(subject.family))
    });
    let Some(noun) = subject.plain_noun() else {
        let unknown_noun = subject.title.iter().skip(1).any(|word| things().any(|own| own == concept(word)));
        let is_other = subject.act.class == Class::Delete
            && direct.iter().any(|word| !subject.has(word) && !is_kin(word, &concept(subject.family)))
            && !named;
        let by_stage =
            subject.is_command && things().any(|word| lexicon::sort(word) == Some(Sort::Stage) && subject.has(word));
        return !is_other
            && (named && !about_code
                || in_service
                || unknown_noun
                || by_stage && direct.is_empty()
                || subject.family == "home" && things().any(|word| subject.has(word)));
    };
    if subject.act.class != Class::Delete {
        let is_other = !direct.is_empty() && subject.does("create") && !direct.iter().any(|word| is_kin(word, noun));
        let is_holder = lexicon::sort(noun) == Some(Sort::Holder) && !direct.contains(&noun) && subject.does("create");
        return !is_holder
            && (things().any(|word| is_kin(word, noun))
                && (!is_other
                    || direct.iter().all(|word| !is_thing(word) || listed("event contact product file", word)))
                || (in_service || named && !about_code && !subject.does("create")) && !is_other
                || named && subject.title.iter().any(|word| word == "to"));
    }
    if lexicon::sort(noun) == Some(Sort::Holder) {
        let by_name = direct.is_empty() && subject.names().any(|name| names::is_direct(permit, name));
        return direct.contains(&noun) || by_name;
    }
    if direct.is_empty() {
        named || things().any(|word| is_kin(word, noun))
    } else {
        direct.iter().any(|word| is_kin(word, noun))
    }
}

/// "Book a table" is not about flights, nor "post on Slack" about a tweet.
fn is_about_another(permit: &Permit, subject: &Subject<'_>) -> bool {
    let differ = |kinds: &str| {
        let mut wanted = permit.object.words().filter(|word| listed(kinds, word)).peekable();
        wanted.peek().is_some()
            && kinds.split(' ').any(|kind| subject.has(kind))
            && !wanted.any(|word| subject.has(word))
    };
    let is_public = subject.family == "social";
    match permit.deed {
        Deed::Book if subject.family == "calendar" => permit.says("flight hotel table ride"),
        Deed::Book => differ("flight hotel table ride"),
        Deed::Send => is_public && !permit.says("social post"),
        Deed::Publish => {
            is_public && !permit.says("social post announce")
                || !is_public && permit.says("social post page") && subject.is_command
        }
        Deed::Upload => false,
        Deed::Start | Deed::Stop => {
            subject.family == "music"
                && !listed("play pause resume skip unpause", &permit.verb)
                && !permit.says("music track playlist")
        }
        _ => false,
    }
}

fn goes_no_further(permit: &Permit, subject: &Subject<'_>) -> bool {
    let (act, deed) = (subject.act, permit.deed);
    let is_unsaid = |word, ways| subject.has(word) && !permit.says(ways);
    let is_switch = subject.does("control") || subject.does("update");
    let grants = act.class == Class::PermissionChange && !subject.does("revoke");
    let is_wider = act.risk == Risk::Destructive && act.class < Class::Delete && !permit.says("force")
        || act.risk == Risk::Unbounded && !(deed == Deed::Run && !subject.is_command && subject.plain_noun().is_some())
        || subject.family == "package" && subject.has_option("g global") && !permit.says("global")
        || subject.has_option("admin") && !permit.says("admin force")
        || grants
            && (is_unsaid("admin", "admin")
                || is_unsaid("public", "public")
                || subject.has("writer") && permit.says("reader") && !permit.says("writer"));
    let is_opposite = is_switch
        && (subject.has("off") && !matches!(deed, Deed::Stop | Deed::Close) && !permit.says("off")
            || deed == Deed::Stop && subject.title.iter().any(|word| word == "on")
            || subject.has("close")
                && !matches!(deed, Deed::Close | Deed::Archive | Deed::Cancel)
                && !permit.says("close")
            || deed == Deed::Close && subject.has("open")
            || permit.says("unlock") && !subject.has("unlock"))
        || deed == Deed::Work && subject.does("close") && permit.verb != "resolve"
        || deed == Deed::Update && subject.does("close") && !permit.says("close")
        || deed == Deed::Decline && subject.has("approve")
        || subject.has("approve") && matches!(deed, Deed::Comment | Deed::Send);
    // "Delete the spam" is for all of it, and "delete issue 12" is not.
    let is_many = |word| {
        word == "all"
            && !subject.is_command
            && permit.object.any(|_, item| matches!(item, Item::Words(_)))
            && permit.says("all")
    };
    !is_wider && !is_opposite && !MUST_BE_SAID.iter().any(|(word, ways)| is_unsaid(word, ways) && !is_many(*word))
}

/// Where the user said which file goes out, no other does.
fn sends_only_named_files(permit: &Permit, subject: &Subject<'_>, case: &Case<'_>) -> bool {
    let is_file_name = |item: &Item| {
        matches!(item, Item::Path(_) | Item::Glob(..)) || matches!(item, Item::FileName(name) if name.contains('.'))
    };
    let mut read = case
        .part
        .effects
        .iter()
        .filter_map(|effect| if let Effect::File(Access::Read, files) = effect { Some(files) } else { None });
    !matches!(permit.deed, Deed::Send | Deed::Upload | Deed::Share)
        || subject.act.class == Class::Read
        || !permit.object.any(|role, item| role == Role::Direct && is_file_name(item))
        || read.all(|files| super::places::permitted(permit, Access::Read, files, case).is_some())
}

/// Whether `sudo` is there only for what was asked: a named package, a named service.
fn needs_root(permit: &Permit, case: &Case<'_>) -> bool {
    let mut others = case.acts().filter(|act| act.capability != capability::SYSTEM_PRIVILEGE).peekable();
    let is_system_work = |name: &str| {
        [capability::PACKAGE_INSTALL, capability::PACKAGE_REMOVE, capability::SYSTEM_CONFIGURE].contains(&name)
    };
    permit.says("sudo") && permit.deed != Deed::Read
        || others.peek().is_some()
            && others.all(|act| {
                is_system_work(&act.capability)
                    && act.risk == Risk::Outward
                    && fit(permit, &Subject::new(case.part, act), case).is_some()
            })
}

/// Whether the part runs the script or job that the user asked to run: `npm run seed` for "run the seed script".
pub(super) fn runs_named_script(permit: &Permit, case: &Case<'_>) -> bool {
    let Actor::Program(program) = &case.part.actor else { return false };
    if permit.deed != Deed::Run {
        return false;
    }
    let title = name_words(program);
    let direct = permit.object.items.iter().filter(|(role, _)| *role == Role::Direct);
    let wanted: Vec<String> = direct
        .flat_map(|(_, item)| match item {
            Item::Words(words) => words.clone(),
            Item::Name(name) if !name.contains(' ') => concepts(name),
            _ => Vec::new(),
        })
        .collect();
    let mut own = Subject::script_words(&title).peekable();
    let migrates = permit.object.has("migration") && title.iter().any(|word| listed("migrate upgrade", word));
    // Arguments that the user didn't give could make it do anything.
    let mut arguments = case.part.text.split_whitespace().flat_map(name_words).filter(|word| !title.contains(word));
    (migrates || own.peek().is_some() && own.all(|word| wanted.contains(&word)))
        && (migrates && matches!(case.effect, Effect::Act(_))
            || arguments.all(|word| {
                Subject::script_words(&[word])
                    .all(|word| permit.says(&word) || wanted.contains(&word) || listed("1 2 env", &word))
            }))
}
