//! Whether the user's words mean a name that a call has.

use super::language::lexicon::{Cue, concept, concepts};
use super::object::{Item, Object, Role, is_telling};
use hermes_gate_action::words::{listed, name_words};

pub(super) fn has_digit(name: &str) -> bool {
    name.contains(|c: char| c.is_ascii_digit())
}

/// What ids of one kind have in common: "ch" for `ch_123`, and nothing for a number.
pub(super) fn series(name: &str) -> String {
    name.chars().take_while(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect()
}

/// A package or an image, and its version if it has one.
fn split_version(name: &str) -> (&str, &str) {
    let split = name.split_once("==").or_else(|| name.rsplit_once(['@', ':']));
    split.filter(|(name, version)| !name.is_empty() && !version.contains('/')).unwrap_or((name, ""))
}

/// Whether the user's `typed` and a call's `name` are one name: `#42` and `42`, `api` and `deployment/api`.
pub(super) fn same(typed: &str, name: &str) -> bool {
    let name = name.to_lowercase();
    let (own, other) =
        (name_words(typed.strip_prefix('v').filter(|rest| has_digit(rest)).unwrap_or(typed)), name_words(&name));
    let last = name.trim_end_matches('/').rsplit(['/', '=']).next().unwrap_or_default();
    let (unversioned, version) = split_version(&name);
    // `ORD-5521` for "order 5521", `light.porch` for "porch".
    let is_sort = |word: &String| {
        !is_telling(&concept(word)) || word.len() <= 3 && has_digit(typed) && own.len() == 1 && !has_digit(word)
    };
    let has_sort_in_front = other.strip_suffix(&*own).is_some_and(|front| front.iter().all(is_sort));
    let is_in_url = typed.contains("://")
        && (format!("{typed}/").contains(&format!("/{name}/"))
            || name.starts_with(&format!("{}/", typed.trim_end_matches('/'))));
    let is_in_reference = typed.split_once('#').is_some_and(|(repo, number)| repo == name || number == name);
    let is_spelled = [&name, unversioned, name.trim_start_matches('v'), version].contains(&typed)
        && !name.contains('@')
        || unversioned == typed
        || name == typed;
    !own.is_empty()
        && (is_spelled
            || has_sort_in_front
            || is_in_url
            || is_in_reference
            || !typed.contains('/') && name_words(typed) == name_words(last))
}

/// The words that tell `name` from others of its kind, or all of them if none does.
pub(super) fn own_words(name: &str) -> Vec<String> {
    // An id such as `ev_lunch` begins with its sort.
    let name =
        name.split_once('_').filter(|(sort, _)| listed("ev evt msg", sort) || sort.len() == 1).map_or(name, |it| it.1);
    let mut words = concepts(split_version(name).0);
    words.retain(|word| !Cue::Filler.has(word) || listed("back next first last", word));
    if words.iter().any(|word| is_telling(word)) {
        words.retain(|word| is_telling(word));
    }
    words
}

/// Whether the phrase has every word of `name`, and whether `name` has every telling word of the phrase.
fn overlap(phrase: &[String], name: &str) -> (bool, bool) {
    let own = own_words(name);
    if phrase.contains(&own.concat()) && phrase.iter().filter(|word| is_telling(word)).count() == 1 {
        return (true, true);
    }
    let is_said = |word: &String| phrase.contains(word) || word.len() > 5 && phrase.concat().contains(word);
    (
        !own.is_empty() && own.iter().all(is_said),
        phrase.iter().filter(|word| is_telling(word)).all(|word| own.contains(word)),
    )
}

/// Whether `item` names or describes `name`: "the kitchen lights" and `light.kitchen_ceiling`.
pub(super) fn describes(item: &Item, name: &str) -> bool {
    match item {
        Item::Name(typed) | Item::Address(typed) | Item::Number(typed) => same(typed, name),
        Item::Words(phrase) => {
            let (says_all, has_all) = overlap(phrase, name);
            says_all || has_all && phrase.iter().any(|word| is_telling(word))
        }
        _ => false,
    }
}

pub(super) fn mentions(object: &Object, name: &str) -> bool {
    object.any(|_, item| describes(item, name))
}

/// Whether the user said all of `name`, so that it isn't just like what they said.
pub(super) fn is_spelled_out(object: &Object, name: &str) -> bool {
    object.any(|_, item| if let Item::Words(phrase) = item { overlap(phrase, name).0 } else { describes(item, name) })
}

/// Whether `name` is the very thing that the verb is about, and not just like it or where it lives.
pub(super) fn is_direct(object: &Object, name: &str) -> bool {
    object.any(|role, item| {
        role == Role::Direct
            && if let Item::Words(phrase) = item {
                overlap(phrase, name) == (true, true)
            } else {
                describes(item, name)
            }
    })
}
