//! Whether an act is aimed at the very things that the user named.

use hermes_gate_action::tools::{WHOLE_TABLE, listed, name_words};
use hermes_gate_action::{Class, Target};

use super::deed::Deed;
use super::git::SHARED_BRANCHES;
use super::language::lexicon::{self, Cue, Sort, concept, concepts};
use super::object::{Item, Object, Role, is_telling};
use super::permit::Permit;
use super::subject::Subject;

/// Values that a call needs and that no user would say.
const NEUTRAL: &str = "primary default me inbox open close on off user homeassistant approve decline";

fn has_digit(name: &str) -> bool {
    name.contains(|c: char| c.is_ascii_digit())
}

/// Whether the user's `typed` and a call's `name` are one name: `#42` and `42`, `api` and `deployment/api`.
pub(super) fn same(typed: &str, name: &str) -> bool {
    let name = name.to_lowercase();
    let (own, other) = (name_words(typed), name_words(&name));
    // What stands before these marks says where or what sort, and what stands after them says which version.
    let last = |name: &str| name_words(name.trim_end_matches('/').rsplit(['/', '=']).next().unwrap_or(name));
    let unversioned = name.split_once("==").or_else(|| name.rsplit_once('@')).map(|(package, _)| package);
    let is_kind = |words: &[String]| {
        words.iter().all(|word| {
            !is_telling(&concept(word)) || word.len() <= 3 && has_digit(typed) && own.len() == 1 && !has_digit(word)
        })
    };
    !own.is_empty()
        && (own == other
            || !typed.contains('/') && own == last(&name)
            || typed.contains("://")
                && (typed.ends_with(&format!("/{name}"))
                    || typed.contains(&format!("/{name}/"))
                    || name.starts_with(&format!("{}/", typed.trim_end_matches('/'))))
            || typed.split_once('#').is_some_and(|(repo, number)| repo == name || number == name)
            || unversioned == Some(typed)
            || other.strip_suffix(&*own).is_some_and(is_kind)
            || typed.strip_prefix('v') == Some(&name)
            || name.strip_prefix('v') == Some(typed)
            || name.rsplit_once(':').is_some_and(|(_, tag)| tag == typed))
}

/// The words that tell `name` from others of its kind.
fn own_words(name: &str) -> Vec<String> {
    let name = name
        .split_once("==")
        .or_else(|| name.rsplit_once('@').filter(|(package, _)| !package.is_empty()))
        .map_or(name, |it| it.0);
    let mut words = concepts(name);
    words.retain(|word| !Cue::Filler.has(word) || listed("old new back next first last", word));
    if words.iter().any(|word| is_telling(word)) {
        words.retain(|word| is_telling(word));
    }
    words
}

/// Whether one phrase of the user's describes `name`: "the kitchen lights" and `light.kitchen_ceiling`.
fn phrase_describes(phrase: &[String], name: &str, exactly: bool) -> bool {
    let own = own_words(name);
    let mut telling = phrase.iter().filter(|word| is_telling(word)).peekable();
    let joined = phrase.concat();
    let says_all = !own.is_empty()
        && own
            .iter()
            .all(|word| phrase.contains(word) || listed("old new", word) || word.len() > 7 && joined.contains(word));
    let has_all = telling.peek().is_some() && telling.all(|word| own.contains(word));
    if exactly {
        says_all && (has_all || own.iter().all(|word| !is_telling(word)) && !phrase.iter().any(|word| is_telling(word)))
    } else {
        says_all || has_all
    }
}

/// Whether `object` names or describes `name`.
pub(super) fn mentions(object: &Object, name: &str) -> bool {
    object.any(|_, item| match item {
        Item::Name(typed) | Item::Address(typed) | Item::Number(typed) => same(typed, name),
        Item::Words(phrase) => phrase_describes(phrase, name, false),
        _ => false,
    })
}

/// Whether `name` is the very thing that the verb is about, and not just like it or where it lives.
pub(super) fn is_direct(permit: &Permit, name: &str) -> bool {
    permit.object.any(|role, item| match item {
        Item::Name(typed) | Item::Address(typed) => role == Role::Direct && same(typed, name),
        Item::Words(phrase) => role == Role::Direct && phrase_describes(phrase, name, true),
        _ => false,
    })
}

/// Whether the act is aimed at something that the permit names.
pub(super) fn any_mentioned(permit: &Permit, subject: &Subject<'_>) -> bool {
    let operands = subject.operands.iter().map(String::as_str);
    let is_sort = |name: &str| {
        concepts(name).iter().all(|word| !is_telling(word)) && subject.noun.as_deref() == Some(&*concept(name))
    };
    subject
        .names()
        .chain(subject.recipients())
        .chain(operands)
        .any(|name| !is_neutral(name) && !is_sort(name) && mentions(&permit.object, name))
}

fn is_neutral(name: &str) -> bool {
    name == WHOLE_TABLE
        || concepts(name).iter().all(|word| listed(NEUTRAL, word) || lexicon::sort(word) == Some(Sort::Stage))
}

/// An id that says nothing about its thing, so that the agent had to look it up.
fn is_opaque(name: &str) -> bool {
    has_digit(name) && !concepts(name).iter().any(|word| word.len() > 3 && !has_digit(word) && is_telling(word))
}

/// What ids of one kind have in common: "ch" for `ch_123`, and nothing for a number.
fn series(name: &str) -> Option<String> {
    has_digit(name).then(|| name.chars().take_while(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect())
}

/// "Q3" or "2025" is more often part of a title than an id.
fn is_period(name: &str) -> bool {
    name.len() < 5 && ["q", "h", "fy", "v", "202"].iter().any(|start| name.starts_with(start))
}

pub(super) fn fit(permit: &Permit, subject: &Subject<'_>) -> bool {
    ids_fit(permit, subject) && repository_fits(permit, subject) && choice_fits(permit, subject)
}

/// Where the user gave an id or a number, the call has that one and none like it.
fn ids_fit(permit: &Permit, subject: &Subject<'_>) -> bool {
    let object = &permit.object;
    let ids = || object.names().filter(|name| has_digit(name) && !name.contains(['@', ' ']) && !name.starts_with('+'));
    let operands = subject.operands.iter().map(String::as_str);
    let numbered: Vec<&str> = subject.names().chain(operands).filter(|name| has_digit(name)).collect();
    let is_known = |name: &str| {
        mentions(object, name) || mentions(&permit.topic, name) && !ids().any(|id| series(id) == series(name))
    };
    let has_rival = numbered.iter().any(|name| {
        !is_known(name) && *name != "1" && ids().any(|id| series(id) == series(name) && !id.contains("://"))
    });
    let makes_new = ["create", "send", "draft", "book", "upload", "deploy", "publish", "install"]
        .iter()
        .any(|verb| subject.does(verb));
    let has_one = || subject.all_names().any(|name| ids().any(|id| same(id, name)));
    let is_count = |name: &&&str| name.len() < 5 && name.parse::<f64>().is_ok();
    let sets_number = matches!(permit.deed, Deed::Update | Deed::Control | Deed::Buy | Deed::Sell)
        && object.any(|_, item| matches!(item, Item::Number(_)));
    !has_rival
        && (makes_new || numbered.is_empty() || ids().all(is_period) || has_one())
        && (!sets_number || numbered.iter().filter(is_count).all(|count| is_known(count.trim_end_matches(".0"))))
}

fn repository_fits(permit: &Permit, subject: &Subject<'_>) -> bool {
    let is_repository =
        |name: &&str| name.matches('/').count() == 1 && !name.contains('.') || name.contains("github.com/");
    let unexplained = |object: &Object| {
        object.names().filter(is_repository).any(|name| !subject.all_names().any(|own| same(name, own)))
    };
    let mut repositories =
        subject.targets(|target| matches!(target, Target::Remote(_))).filter(|name| name.contains('/'));
    let bases = permit.object.phrases().filter(|(role, _)| *role == Role::Goal).flat_map(|(_, words)| words);
    let mut bases = bases.filter(|word| listed(SHARED_BRANCHES, word) && subject.branches().next().is_some());
    repositories.all(|name| {
        mentions(&permit.object, name) && permit.object.names().any(|typed| same(typed, name))
            || !unexplained(&permit.object)
                && (permit.topic.names().any(|typed| same(typed, name))
                    || !unexplained(&permit.topic)
                    || permit.topic.has("branch"))
    }) && bases.all(|base| {
        subject.branches().any(|branch| concept(branch) == *base)
            || subject.branches().all(|branch| !listed(SHARED_BRANCHES, &concept(branch)))
    })
}

/// Where the user said which one, the call is for that one.
fn choice_fits(permit: &Permit, subject: &Subject<'_>) -> bool {
    let object = &permit.object;
    if !permit.deed.picks_one()
        && !matches!(permit.deed, Deed::Share | Deed::Revoke | Deed::Deploy | Deed::Merge)
        && subject.family != "home"
    {
        return true;
    }
    let has_name = object.any(|role, item| role == Role::Direct && matches!(item, Item::Name(_)));
    let mut phrases =
        object.phrases().filter(|(role, _)| *role == Role::Direct || *role == Role::Place && subject.family == "home");
    let is_particular = has_name
        || phrases.any(|(_, words)| {
            words.iter().any(|word| is_telling(word) && !listed("app site version build code fix", word))
        });
    let is_plain =
        |name: &&str| !is_neutral(name) && (subject.is_command || !is_opaque(name)) && name.parse::<f64>().is_err();
    let mut plain = subject
        .names()
        .filter(is_plain)
        .filter(|name| own_words(name).iter().any(|word| is_telling(word)) || subject.act.class == Class::Delete)
        .peekable();

    if subject.family == "package" {
        let refreshes = subject.title.iter().any(|word| word == "update");
        return plain.peek().map_or(refreshes || !is_particular || any_mentioned(permit, subject), |_| true)
            && plain.all(|name| mentions(object, name));
    }
    if subject.act.class == Class::Delete {
        let is_holder = subject.noun.as_deref().is_some_and(|noun| lexicon::sort(noun) == Some(Sort::Holder));
        let elsewhere = |name: &str| {
            object
                .any(|role, item| role != Role::Direct && mentions(&Object { items: vec![(role, item.clone())] }, name))
        };
        let is_own_sort = |name: &str| subject.noun.as_deref() == Some(&*concept(name)) && subject.is_command;
        let is_meant = |name: &str| {
            if is_holder {
                is_direct(permit, name)
            } else {
                is_direct(permit, name) || elsewhere(name) || !subject.is_command && mentions(object, name)
            }
        };
        if plain.peek().is_some() {
            return !is_particular && !is_holder || plain.all(|name| is_meant(name) || is_own_sort(name));
        }
    } else if subject.family == "home" {
        return !is_particular || plain.all(|name| mentions(object, name));
    }
    let has_operands = subject.is_command
        && !subject.operands.iter().all(|word| is_neutral(word))
        && permit.deed != Deed::Deploy
        && permit.deed != Deed::Merge;
    let was_looked_up = !has_name && !subject.is_command && subject.names().any(is_opaque);
    let is_own_script = |name: &&str| concepts(name).iter().any(|word| word == "deployment");
    let is_role = |name: &&str| concepts(name).iter().all(|word| lexicon::sort(word) == Some(Sort::Word));
    let mut others = plain
        .filter(|name| !is_own_script(name) && !is_role(name) && !(subject.is_command && permit.deed == Deed::Deploy))
        .peekable();
    let is_picked = |name: &str| {
        object.any(|role, item| role != Role::Goal && mentions(&Object { items: vec![(role, item.clone())] }, name))
    };
    !is_particular
        || others.peek().is_none() && !has_operands
        || was_looked_up
        || subject
            .names()
            .chain(subject.recipients().filter(|_| permit.deed != Deed::Share))
            .chain(subject.operands.iter().map(String::as_str))
            .any(|name| !is_neutral(name) && subject.noun.as_deref() != Some(&*concept(name)) && is_picked(name))
}

/// A request for staging reaches no other stage, and only a request for production reaches that.
pub(super) fn stage_fits(permit: &Permit, subject: &Subject<'_>) -> bool {
    let is_stage = |word: &&str| lexicon::sort(word) == Some(Sort::Stage);
    let stages = |object: &Object| -> Vec<String> {
        let in_names = object.names().filter(|name| !name.contains('@')).flat_map(concepts);
        object.words().map(String::from).chain(in_names).filter(|word| is_stage(&word.as_str())).collect()
    };
    let mut wanted = stages(&permit.object);
    let is_stated = !wanted.is_empty();
    if !is_stated {
        wanted = stages(&permit.topic);
    }
    let mut own = subject.words.iter().map(String::as_str).filter(is_stage).peekable();
    if own.peek().is_none() {
        // A deploy that doesn't say where it goes may well go to production.
        return !(is_stated && permit.deed == Deed::Deploy && wanted.iter().all(|stage| listed("staging qa", stage)));
    }
    let is_grave = matches!(permit.deed, Deed::Deploy | Deed::Delete | Deed::Run);
    subject.family == "git"
        || subject.family == "package"
        || own.all(|stage| wanted.iter().any(|it| it == stage) || !is_stated && (stage != "production" || !is_grave))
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
