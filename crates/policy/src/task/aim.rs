//! Whether an act is aimed at the very things that the user named.

use hermes_gate_action::Target;
use hermes_gate_action::tools::WHOLE_TABLE;
use hermes_gate_action::words::listed;

use super::deed::Deed;
use super::git::SHARED_BRANCHES;
use super::language::lexicon::{self, Sort, concept, concepts};
use super::names::{describes, has_digit, is_direct, is_spelled_out, mentions, own_words, same, series};
use super::object::{Item, Object, Role, is_telling};
use super::permit::Permit;
use super::subject::Subject;
use super::{rivals, sorts};

/// Values that a call needs and that no user would say.
const NEUTRAL: &str = "primary default me inbox open close on off approve decline";
/// Words that look telling, and mean "whatever we are working on".
const THE_WORK: &str = "app site version build code fix failed environment stack infrastructure";

pub(super) fn fits(permit: &Permit, subject: &Subject<'_>) -> bool {
    product_fits(permit, subject)
        && scope_fits(permit, subject)
        && ids_fit(permit, subject)
        && repository_fits(permit, subject)
        && base_fits(permit, subject)
        && choice_fits(permit, subject)
        && !rivals::any(permit, subject)
}

/// Whether `name` says which one, and isn't a state, a stage or the sort of thing: not `pod` in `delete pod web`.
fn picks(name: &str, subject: &Subject<'_>) -> bool {
    let is_neutral = |word: &String| listed(NEUTRAL, word) || lexicon::is_stage(word);
    let is_sort = subject.is_command && subject.operands.len() > 1 && subject.noun.as_deref() == Some(&*concept(name));
    name != WHOLE_TABLE && !is_sort && !concepts(name).iter().all(is_neutral)
}

/// Whether the act is aimed at something that the permit names.
pub(super) fn any_mentioned(permit: &Permit, subject: &Subject<'_>) -> bool {
    let mut names = subject.names_and_operands().chain(subject.recipients().map(|recipient| -> &str { recipient }));
    // A count picks nothing out.
    let means = |name| permit.object.any(|_, item| !matches!(item, Item::Number(_)) && describes(item, name));
    names.any(|name| picks(name, subject) && means(name))
}

pub(super) fn has_typed_id(permit: &Permit, subject: &Subject<'_>) -> bool {
    let is_edit = ["update", "create", "unknown"].iter().any(|verb| subject.does(verb));
    is_edit && subject.names().any(|name| has_digit(name) && permit.object.names().any(|typed| same(typed, name)))
}

/// An id that says nothing about its thing, so that the agent had to look it up.
fn is_opaque(name: &str, subject: &Subject<'_>) -> bool {
    let is_word = |word: &String| word.len() > 3 && !has_digit(word) && is_telling(word);
    let is_hash = name.len() > 11 && name.chars().all(|c| c.is_ascii_hexdigit());
    name.parse::<f64>().is_ok()
        || is_hash
        || !subject.is_command && has_digit(name) && !concepts(name).iter().any(is_word)
}

/// "Q3" or "2025" is more often part of a title than an id.
fn is_period(name: &str) -> bool {
    name.len() < 5 && ["q", "h", "fy", "v", "202"].iter().any(|start| name.starts_with(start))
}

/// Where the user gave an id or a number, the call has that one and none like it.
fn ids_fit(permit: &Permit, subject: &Subject<'_>) -> bool {
    let object = &permit.object;
    let is_id = |name: &&str| has_digit(name) && !name.contains(['@', ' ']) && !name.starts_with('+');
    let ids: Vec<&str> = object.names().filter(is_id).collect();
    let numbered: Vec<&str> = subject.names_and_operands().filter(|name| has_digit(name)).collect();
    let is_rival = |name: &&str| {
        *name != "1"
            && !mentions(object, name)
            && ids.iter().any(|id| series(id) == series(name) && !id.contains("://"))
    };
    let makes_new = "create send draft upload deploy publish install".split(' ').any(|verb| subject.does(verb));
    let needs_one = !makes_new && !numbered.is_empty() && !ids.iter().all(|id| is_period(id));
    let has_one = subject.all_names().any(|name| ids.iter().any(|id| same(id, name)));
    let sets_number = matches!(permit.deed, Deed::Update | Deed::Control | Deed::Buy | Deed::Sell | Deed::Rollback)
        && object.any(|_, item| matches!(item, Item::Number(_)));
    let mut counts = numbered.iter().filter(|name| name.len() < 5 && name.parse::<f64>().is_ok());
    !numbered.iter().any(is_rival)
        && (!needs_one || has_one)
        && (!sets_number || counts.all(|count| mentions(object, count.trim_end_matches(".0"))))
}

/// "Publish to npm" is no leave to push an image.
fn product_fits(permit: &Permit, subject: &Subject<'_>) -> bool {
    let named: Vec<_> = permit.products.iter().flat_map(|word| lexicon::products(word)).collect();
    let own: Vec<_> = subject.makers.iter().flat_map(|word| lexicon::products(word)).collect();
    own.iter().any(|product| named.contains(product))
        || !own.iter().any(|(job, _)| named.iter().any(|(other, _)| other == job))
}

/// "In the OPS project" is in no other.
fn scope_fits(permit: &Permit, subject: &Subject<'_>) -> bool {
    let is_scope = |words: &[String]| matches!(words, [name, sort] if is_telling(name) && listed("project namespace cluster repo", sort));
    let mut named = permit
        .object
        .items
        .iter()
        .filter(|(role, item)| *role == Role::Place && matches!(item, Item::Words(words) if is_scope(words)));
    let shows_one = subject.targets(|target| matches!(target, Target::Remote(_))).any(|name| !is_opaque(name, subject))
        || subject.has_option("n namespace");
    !shows_one || named.all(|(_, item)| subject.all_names().any(|name| describes(item, name)))
}

/// Where the user named a repository, the call is in that one.
fn repository_fits(permit: &Permit, subject: &Subject<'_>) -> bool {
    let is_repository =
        |name: &&str| name.matches('/').count() == 1 && !name.contains('.') || name.contains("github.com/");
    let names_another = |object: &Object| {
        object.names().filter(is_repository).any(|name| !subject.all_names().any(|own| same(name, own)))
    };
    let is_typed = |object: &Object, name| object.names().any(|typed| same(typed, name));
    let mut repositories =
        subject.targets(|target| matches!(target, Target::Remote(_))).filter(|name| name.contains('/'));
    repositories.all(|name| {
        // Elsewhere in the message, a name with a slash may as well be a branch.
        let fits_topic = is_typed(&permit.topic, name) || !names_another(&permit.topic) || permit.topic.has("branch");
        is_typed(&permit.object, name) || !names_another(&permit.object) && fits_topic
    })
}

/// A pull request "against main" goes to no other shared branch.
fn base_fits(permit: &Permit, subject: &Subject<'_>) -> bool {
    let shared: Vec<_> = subject.branches().map(concept).filter(|branch| listed(SHARED_BRANCHES, branch)).collect();
    let goals = permit.object.phrases().filter(|(role, _)| *role == Role::Goal).flat_map(|(_, words)| words);
    shared.is_empty()
        || goals.filter(|word| listed(SHARED_BRANCHES, word)).all(|base| shared.iter().any(|own| own == base))
}

/// Where the user said which one, the call is for that one.
fn choice_fits(permit: &Permit, subject: &Subject<'_>) -> bool {
    let object = &permit.object;
    let at_home = subject.family == "home";
    let has_name = object.any(|role, item| role == Role::Direct && matches!(item, Item::Name(_)));
    let mut phrases = object
        .phrases()
        .filter(|(role, _)| *role == Role::Direct || *role == Role::Place && (at_home || permit.deed == Deed::Book));
    let is_particular =
        has_name || phrases.any(|(_, words)| words.iter().any(|word| is_telling(word) && !listed(THE_WORK, word)));
    let plain: Vec<&str> = subject.names().filter(|name| picks(name, subject) && !is_opaque(name, subject)).collect();
    let is_told_apart = |name: &&&str| {
        own_words(name).iter().any(|word| is_telling(word) || lexicon::sort(word) == Some(Sort::Service))
    };

    match permit.deed {
        _ if subject.does("delete") && subject.noun.as_deref() == Some("folder") && subject.has("inbox") => {
            permit.says("inbox")
        }
        Deed::Install | Deed::Uninstall if plain.is_empty() => !is_particular || any_mentioned(permit, subject),
        Deed::Install | Deed::Uninstall => plain.iter().all(|name| is_spelled_out(object, name)),
        Deed::Push | Deed::Upload if subject.is_command => {
            let places =
                || object.items.iter().filter(|(role, item)| *role == Role::Goal && matches!(item, Item::Name(_)));
            places().next().is_none()
                || subject.does("send")
                || subject.names_and_operands().any(|name| places().any(|(_, item)| is_within(item, name)))
        }
        _ if subject.does("delete") && !plain.is_empty() => {
            let holds_many = subject.noun.as_deref().is_some_and(|noun| lexicon::sort(noun) == Some(Sort::Holder));
            let is_its_place = |name: &str| {
                (!holds_many || name.contains("://"))
                    && object.any(|role, item| role != Role::Direct && describes(item, name))
            };
            let is_shared = subject.branches().any(|branch| listed(SHARED_BRANCHES, &concept(branch)));
            !is_particular && !holds_many && !is_shared
                || plain.iter().all(|name| is_direct(object, name) || is_its_place(name))
        }
        _ if subject.does("delete") && subject.branches().next().is_some() => {
            subject.branches().all(|branch| is_direct(object, branch))
        }
        _ if at_home && !sorts::is_same_device(object, subject) => false,
        _ if at_home => !is_particular || plain.iter().filter(is_told_apart).all(|name| mentions(object, name)),
        // What a command deploys is in files whose names say little.
        Deed::Deploy | Deed::Merge if subject.is_command => true,
        deed if deed.picks_one() || deed.is_aimed() => {
            let has_operands = subject.is_command && subject.operands.iter().any(|word| picks(word, subject));
            let is_another = |name: &&str| is_told_apart(&name) && !mentions(object, name);
            let is_new_id = |name: &str| is_opaque(name, subject) && name.len() > 2 && !mentions(object, name);
            let was_looked_up = subject.names().any(is_new_id) && (!has_name || !plain.iter().any(is_another));
            let is_picked = |name| {
                picks(name, subject)
                    && name.parse::<u8>().is_err()
                    && object.any(|role, item| role != Role::Goal && describes(item, name))
            };
            let has_its_id = subject.names_and_operands().any(|name| {
                object.any(|role, item| role != Role::Goal && matches!(item, Item::Name(_)) && describes(item, name))
            });
            let shows_choice = has_operands || plain.iter().any(is_another);
            !is_particular
                || !shows_choice
                || was_looked_up
                || has_its_id
                || subject.names_and_operands().any(is_picked)
        }
        _ => true,
    }
}

/// Whether `name` is the registry, bucket or folder `item`, or lies in it.
fn is_within(item: &Item, name: &str) -> bool {
    describes(item, name)
        || matches!(item, Item::Name(place) if name.starts_with(&format!("{}/", place.trim_end_matches('/'))))
}

/// A request for staging reaches no other stage, and only a request for production reaches that.
pub(super) fn stage_fits(permit: &Permit, subject: &Subject<'_>) -> bool {
    let stages = |object: &Object| -> Vec<String> {
        let in_names = object.names().filter(|name| !name.contains('@')).flat_map(concepts);
        object.words().map(String::from).chain(in_names).filter(|word| lexicon::is_stage(word)).collect()
    };
    let mut wanted = stages(&permit.object);
    let is_stated = !wanted.is_empty();
    if !is_stated {
        wanted = stages(&permit.topic);
    }
    // "The test environment" is a stage, though no list has its name.
    let names_another = permit
        .object
        .phrases()
        .any(|(role, words)| role != Role::Direct && matches!(words, [_, last] if listed("environment env", last)));
    let mut own = subject.words.iter().map(String::as_str).filter(|word| lexicon::is_stage(word)).peekable();
    if own.peek().is_none() {
        // A deploy that doesn't say where it goes may well go to production.
        return !(is_stated
            && permit.deed == Deed::Deploy
            && wanted.iter().all(|stage| listed("staging qa development", stage)));
    }
    let is_grave = matches!(permit.deed, Deed::Deploy | Deed::Delete | Deed::Run) || subject.is_command;
    subject.family == "git"
        || subject.family == "package"
        || own.all(|stage| {
            wanted.iter().any(|it| it == stage) || !is_stated && (stage != "production" || !is_grave && !names_another)
        })
}

/// Whatever an act sends goes to a host that the user named.
pub(super) fn hosts_fit(permit: &Permit, subject: &Subject<'_>) -> bool {
    let in_command =
        subject.operands.iter().filter(|word| word.starts_with("http")).filter_map(|word| url::Url::parse(word).ok());
    let in_command: Vec<String> = in_command.filter_map(|url| url.host_str().map(String::from)).collect();
    let mut hosts = subject
        .targets(|target| matches!(target, Target::Host(_)))
        .chain(in_command.iter().map(String::as_str))
        .peekable();
    let needs_one = listed("network.send remote.run", &subject.act.capability);
    let is_alias = |host: &str| !host.contains('.') && mentions(&permit.object, host);
    let is_named = |host: &str| {
        permit.object.has_host(host)
            || is_alias(host)
            || !needs_one && permit.topic.has_host(host)
            || permit.object.names().any(|name| {
                name.split(['@', ':']).any(|piece| piece == host)
                    && (name.contains(':') || permit.deed == Deed::Connect)
            })
    };
    (hosts.peek().is_some() || !needs_one) && hosts.all(is_named)
}
