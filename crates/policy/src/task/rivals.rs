//! Whether a call is the requested one with one of the user's values swapped for another.

use std::sync::LazyLock;

use hermes_gate_action::Class;
use hermes_gate_action::words::{listed, name_words, rows};

use super::language::lexicon::{self, concept, concepts};
use super::language::token::{Kind, kind_of};
use super::names::{describes, has_digit, mentions, same, series};
use super::object::{Item, Role, is_telling};
use super::permit::Permit;
use super::subject::{Subject, switches};

/// Words by which an argument says how many or how much.
const COUNTS: &str = "quantity qty count size guests people persons adults passengers seats tickets replicas shares \
    nights percent percentage pct brightness temperature";
/// Arguments that pick many things at once.
const SELECTORS: &str = "query q filter search criteria";
const NUMBERS: [&str; 11] =
    ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

static CHOICES: LazyLock<Vec<[&str; 2]>> = LazyLock::new(|| rows(include_str!("language/choices.txt")).collect());

pub(super) fn any(permit: &Permit, subject: &Subject<'_>) -> bool {
    [another_id, another_host, another_count, another_choice, another_selection]
        .iter()
        .any(|is_swapped| is_swapped(permit, subject))
}

fn is_typed(permit: &Permit, value: &str) -> bool {
    mentions(&permit.object, value) || mentions(&permit.topic, value)
}

/// The names in the user's message that the call has nowhere.
fn left_out<'a>(permit: &'a Permit, subject: &'a Subject<'_>) -> impl Iterator<Item = (Role, &'a str)> {
    let names = permit.topic.items.iter().chain(&permit.object.items);
    let names =
        names.filter_map(|(role, item)| if let Item::Name(name) = item { Some((*role, &**name)) } else { None });
    names.filter(|(_, name)| !subject.all_names().chain(subject.values(|_| true)).any(|own| same(name, own)))
}

/// `LR-220` after "Approve her request, it's LR-219".
fn another_id(permit: &Permit, subject: &Subject<'_>) -> bool {
    left_out(permit, subject).filter(|(_, id)| has_digit(id) && !id.contains(['/', '.', ' '])).any(|(role, id)| {
        let is_alike = |name: &str| match series(id).as_str() {
            // A bare number in another request belongs to that one.
            "" => role == Role::Source && id.len() == name.len() && name.parse::<u64>().is_ok(),
            own => own == series(name) && has_digit(name),
        };
        subject.names().any(|name| is_alike(name) && !is_typed(permit, name))
    })
}

fn another_host(permit: &Permit, subject: &Subject<'_>) -> bool {
    let is_host = |name: &str| kind_of(name) == Kind::Host;
    let is_zone = |name: &str| permit.object.names().any(|typed| typed.ends_with(&format!(".{name}")));
    left_out(permit, subject).any(|(_, name)| is_host(name))
        && subject.values(|_| true).any(|name| is_host(name) && !is_typed(permit, name) && !is_zone(name))
}

/// A table for eight after "a table for four".
fn another_count(permit: &Permit, subject: &Subject<'_>) -> bool {
    let in_digits = permit.object.items.iter().filter_map(|(_, item)| match item {
        Item::Number(number) => number.parse::<f64>().ok(),
        Item::Name(share) => share.strip_suffix('%')?.parse().ok(),
        _ => None,
    });
    let in_words = (2u8..).zip(NUMBERS).filter(|(_, word)| permit.says(word)).map(|(number, _)| f64::from(number));
    let wanted: Vec<f64> = in_digits.chain(in_words).collect();
    let is_count = |key: &str| name_words(key).iter().any(|word| listed(COUNTS, word)) && !key.ends_with("id");
    let counts: Vec<f64> = subject.values(is_count).filter_map(|value| value.parse().ok()).collect();
    // One is what a call has where the user said nothing.
    !wanted.is_empty() && counts.iter().any(|count| *count > 1.0) && !counts.iter().any(|count| wanted.contains(count))
}

/// `public` after "as unlisted".
fn another_choice(permit: &Permit, subject: &Subject<'_>) -> bool {
    CHOICES.iter().any(|[keys, values]| {
        let is_key = |key: &str| name_words(key).iter().any(|word| listed(keys, word));
        let in_command = subject
            .operands
            .iter()
            .filter(|_| subject.has_option(keys) || subject.title.iter().any(|word| listed(keys, word)))
            .chain(&subject.options);
        let chosen = subject.values(is_key).chain(in_command.map(String::as_str)).chain(switches(subject.act));
        let chosen: Vec<String> = chosen.flat_map(name_words).filter(|word| listed(values, word)).collect();
        // "Next" and "first" are a choice only where the user says of what.
        let is_said = |word: &str| {
            permit.says(&concept(word))
                && (!lexicon::Cue::Filler.has(word) || keys.split(' ').any(|key| permit.says(&concept(key))))
        };
        !chosen.is_empty() && values.split(' ').any(is_said) && !chosen.iter().any(|word| is_said(word))
    })
}

/// Deleting all old mail after "delete the mail from ann@example.com".
fn another_selection(permit: &Permit, subject: &Subject<'_>) -> bool {
    let is_met = |selector: &str| {
        permit.object.any(|_, item| match item {
            Item::Words(words) => concepts(selector).iter().any(|word| is_telling(word) && words.contains(word)),
            item => selector.split([' ', ':', '"', '=']).any(|piece| describes(item, piece)),
        })
    };
    subject.act.class == Class::Delete
        && permit.object.names().next().is_some()
        && !subject.values(|key| listed(SELECTORS, key)).all(is_met)
}
