//! The words that the compiler knows, from the tables beside this file.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde::de::value::{Error, StrDeserializer};

use super::token::{Kind, Token};
use crate::task::deed::Deed;
use hermes_gate_action::words::{name_words, rows, singular};

/// The most words between the two halves of "turn … off".
const MAX_GAP: usize = 7;
/// No word of the tables is longer, in bytes.
const MAX_WORD: usize = 24;

/// The rows of `cues.txt`, where each is explained.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[rustfmt::skip]
pub(in crate::task) enum Cue {
    Lead, Ask, Mind, Not, Without, First, Yet, Later, Question, Asking, Suppose, Whether, Saying, Paper, Pointer,
    Greeting, When, Joiner, Subject, Aux, Trouble, Wish, Unwish, Alone, Away, Keep, Readonly, Only, Except, Else,
    Nothing, Withdraw, Correction, Also, Pronoun, Person, Everything, Content, Source, Place, Goal, Nounlike, Compound,
    Broad, Filler, Foreign, Article, Plea, Nicht, Time, Currency, Program, Tld, Planted, Below, Found, Chores,
    Wary, Veto, Alter, Sole, Inte, Review, Putoff, Hesitate, Praise, Reword, Mine, Myself, Shun, Tail, Rehearse, Ohne, Consult,
    Turn, Holds, Allays, Stays, Bars, Ought, Handled, Runs, Idle, Wavers, Taboo, Welcome, Proviso, Upkeep, No, Instead,
}

/// The sorts of `things.txt`, where each is explained.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::task) enum Sort {
    Remote,
    Holder,
    Service,
    Code,
    Junk,
    Stage,
    Word,
}

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Cue(Cue),
    Verb(Deed),
    ForeignVerb(Deed),
    Saying(Saying),
}

/// Where a set phrase of `sayings.txt` counts, as explained there.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::task) enum Place {
    Start,
    Alone,
    Anywhere,
}

/// What a set phrase of `sayings.txt` forbids.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::task) struct Saying {
    pub(in crate::task) place: Place,
    pub(in crate::task) deed: Deed,
    pub(in crate::task) verb: &'static str,
    pub(in crate::task) object: &'static str,
}

/// A phrase, filed under its first word.
struct Entry {
    /// What follows the first word, as the table spells it: `_up`, `..off`.
    rest: &'static str,
    meaning: Meaning,
}

#[derive(Default)]
struct Lexicon {
    phrases: HashMap<&'static str, Vec<Entry>>,
    things: HashMap<&'static str, (&'static str, Sort)>,
    sorts: HashMap<&'static str, Sort>,
    products: HashMap<&'static str, Vec<(&'static str, &'static str)>>,
}

pub(in crate::task) fn named<'a, T: Deserialize<'a>>(name: &'a str) -> Option<T> {
    let name: StrDeserializer<'_, Error> = name.into_deserializer();
    T::deserialize(name).ok()
}

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    let mut lexicon = Lexicon::default();
    let mut add = |meaning: Option<Meaning>, phrases: &'static str| {
        for phrase in phrases.split(' ') {
            let (first, rest) = phrase.split_at(phrase.find(['_', '.']).unwrap_or(phrase.len()));
            lexicon.phrases.entry(first).or_default().extend(meaning.map(|meaning| Entry { rest, meaning }));
        }
    };
    rows(include_str!("cues.txt")).for_each(|[name, phrases]| add(named(name).map(Meaning::Cue), phrases));
    rows(include_str!("verbs.txt")).for_each(|[name, phrases]| add(named(name).map(Meaning::Verb), phrases));
    rows(include_str!("foreign.txt")).for_each(|[name, phrases]| add(named(name).map(Meaning::ForeignVerb), phrases));
    for [place, deed, verb, object, phrases] in rows(include_str!("sayings.txt")) {
        add(
            named(place).zip(named(deed)).map(|(place, deed)| Meaning::Saying(Saying { place, deed, verb, object })),
            phrases,
        );
    }
    for [name, sort, words] in rows(include_str!("things.txt")) {
        let sort = named(sort).unwrap_or(Sort::Word);
        lexicon.sorts.entry(name).or_insert(sort);
        lexicon.things.extend(words.split(' ').map(|word| (word, (name, sort))));
    }
    for [job, products] in rows(include_str!("systems.txt")) {
        for product in products.split(' ') {
            product.split('/').for_each(|name| lexicon.products.entry(name).or_default().push((job, product)));
        }
    }
    lexicon
});

fn entries(word: &str) -> &'static [Entry] {
    LEXICON.phrases.get(word).map_or(&[], Vec::as_slice)
}

/// Whether any table has `word`.
pub(super) fn knows(word: &str) -> bool {
    LEXICON.phrases.contains_key(word) || LEXICON.things.contains_key(word)
}

impl Entry {
    /// If the rest of the phrase stands in `after`: how many tokens in a row it takes, and how well it fits.
    fn fit(&self, after: &[Token]) -> Option<(usize, usize)> {
        if let Some(particle) = self.rest.strip_prefix("..") {
            let ends = |token: &&Token| token.kind != Kind::Mark && !token.is(Cue::When) && token.text != "then";
            let at = after.iter().take_while(ends).take(MAX_GAP + 1).position(|token| token.text == particle)?;
            // In "turn the heat up on Monday" the word begins another phrase.
            let dangles = after.get(at + 1).is_none_or(|next| !next.is(Cue::Subject))
                || particle == "know"
                || particle == "off"
                || particle == "to";
            return (dangles || at == 0).then_some((usize::from(at == 0), 1));
        }
        let mut words = self.rest.split('_').skip(1);
        let length = words.clone().count();
        let fits =
            after.iter().take(length).all(|token| token.kind == Kind::Word && Some(&*token.text) == words.next());
        (fits && length <= after.len()).then_some((length, 2 * length))
    }
}

/// The best phrase that begins with `first` and goes on in `after`, with its length in tokens.
fn best<T>(first: &str, after: &[Token], pick: impl Fn(Meaning) -> Option<T>) -> Option<(T, usize)> {
    let fitting = entries(first).iter().filter_map(|entry| Some((pick(entry.meaning)?, entry.fit(after)?)));
    fitting.rev().max_by_key(|(_, (_, rank))| *rank).map(|(found, (length, _))| (found, length + 1))
}

impl Cue {
    /// The length of the longest such phrase at the start of `tokens`.
    pub(in crate::task) fn at(self, tokens: &[Token]) -> Option<usize> {
        let (first, after) = tokens.split_first().filter(|(first, _)| first.kind == Kind::Word)?;
        best(&first.text, after, |meaning| (meaning == Meaning::Cue(self)).then_some(())).map(|((), length)| length)
    }

    /// Where such a phrase first stands in `tokens`.
    pub(in crate::task) fn find(self, tokens: &[Token]) -> Option<usize> {
        (0..tokens.len()).find(|&start| self.at(tokens.split_at(start).1).is_some())
    }

    pub(in crate::task) fn within(self, tokens: &[Token]) -> bool {
        self.find(tokens).is_some()
    }

    pub(in crate::task) fn has(self, word: &str) -> bool {
        entries(word).iter().any(|entry| entry.rest.is_empty() && entry.meaning == Meaning::Cue(self))
    }
}

/// The set phrases at the start of `tokens`.
pub(in crate::task) fn sayings(tokens: &[Token]) -> impl Iterator<Item = Saying> {
    let (first, after) = word_and_rest(tokens).unwrap_or_default();
    entries(first).iter().filter_map(move |entry| match entry.meaning {
        Meaning::Saying(saying) => {
            let (length, _) = entry.fit(after)?;
            let ends = |next: &Token| next.kind == Kind::Mark || next.is(Cue::Tail) || next.is(Cue::Yet);
            (saying.place != Place::Alone || after.get(length).is_none_or(ends)).then_some(saying)
        }
        _ => None,
    })
}

/// A verb in a sentence.
#[derive(Clone, Debug)]
pub(in crate::task) struct Verb {
    pub(in crate::task) deed: Deed,
    /// Its first word, as the table has it.
    pub(in crate::task) word: String,
    /// How many tokens it takes.
    pub(in crate::task) length: usize,
}

fn english(word: &str, after: &[Token]) -> Option<Verb> {
    let pick = |meaning| if let Meaning::Verb(deed) = meaning { Some(deed) } else { None };
    best(word, after, pick).map(|(deed, length)| Verb { deed, word: word.into(), length })
}

/// The deed that the single English word `word` asks for.
pub(in crate::task) fn deed_of(word: &str) -> Option<Deed> {
    english(word, &[]).map(|verb| verb.deed)
}

fn word_and_rest(tokens: &[Token]) -> Option<(&str, &[Token])> {
    let (first, after) = tokens.split_first()?;
    (first.kind == Kind::Word && !first.possessive && first.text.len() <= MAX_WORD).then_some((&first.text, after))
}

/// The imperative at the start of `tokens`, even with a slip of the fingers.
pub(in crate::task) fn verb(tokens: &[Token]) -> Option<Verb> {
    let (word, after) = word_and_rest(tokens)?;
    let slip = || slips(word).iter().find_map(|meant| english(meant, after));
    english(word, after).or_else(|| if knows(word) || !word.is_ascii() { None } else { slip() })
}

/// What `word` is with two letters swapped, one doubled, or an inner one left out. No other word is that near a verb.
fn slips(word: &str) -> Vec<String> {
    let letters = word.as_bytes();
    let mut meant = Vec::new();
    for at in 1..letters.len() {
        let (head, tail) = letters.split_at(at);
        let mut swapped = letters.to_vec();
        swapped.swap(at - 1, at);
        meant.extend((letters.len() > 3).then_some(swapped));
        if head.last() == tail.first() {
            meant.push([head, tail.split_at(1).1].concat());
        }
        if letters.len() > 4 {
            meant.extend(b"aeioulmst".iter().map(|letter| [head, &[*letter], tail].concat()));
        }
    }
    if letters.len() > 4 {
        meant.extend([b"e", b"l"].map(|letter| [letters, letter].concat()));
    }
    meant.into_iter().filter_map(|letters| String::from_utf8(letters).ok()).collect()
}

/// The verb at the start of `tokens` in a form that ends in `ending`: "ing", "ed" or "s".
pub(in crate::task) fn inflected(tokens: &[Token], ending: &str) -> Option<Verb> {
    const IRREGULAR: [(&str, &str); 8] = [
        ("sent", "send"),
        ("paid", "pay"),
        ("written", "write"),
        ("run", "run"),
        ("built", "build"),
        ("bought", "buy"),
        ("gone", "delete"),
        ("overwritten", "overwrite"),
    ];
    let (word, after) = word_and_rest(tokens)?;
    if let Some((_, base)) = IRREGULAR.iter().find(|(form, _)| ending == "ed" && *form == word) {
        return english(base, after);
    }
    let stem = word.strip_suffix(ending)?;
    let mut shorter = stem.chars();
    let respelled = match shorter.next_back()? {
        'i' => Some(format!("{}y", shorter.as_str())),
        last => shorter.as_str().ends_with(last).then(|| shorter.as_str().into()),
    };
    [format!("{stem}e"), stem.into()].into_iter().chain(respelled).find_map(|base| english(&base, after))
}

/// The verb at the start of `words`, in any form.
pub(in crate::task) fn any_form(words: &[Token]) -> Option<Verb> {
    let (word, after) = word_and_rest(words)?;
    english(word, after).or_else(|| ["ing", "ed", "s", "es"].into_iter().find_map(|ending| inflected(words, ending)))
}

/// The verb of another language at the start of `tokens`, also with a pronoun joined to it.
pub(in crate::task) fn foreign_verb(tokens: &[Token]) -> Option<Verb> {
    const JOINED: [&str; 12] = ["", "lo", "la", "le", "los", "las", "les", "me", "selo", "те", "해줘", "해"];
    let (word, after) = word_and_rest(tokens)?;
    let pick = |meaning| if let Meaning::ForeignVerb(deed) = meaning { Some(deed) } else { None };
    let stems = JOINED.iter().filter_map(|pronoun| word.strip_suffix(pronoun)).chain(word.split('-').next());
    stems.into_iter().find_map(|stem| best(stem, after, pick)).map(|(deed, length)| Verb {
        deed,
        word: if deed == Deed::Git { "commit".into() } else { String::new() },
        length,
    })
}

pub(in crate::task) fn is_foreign_verb(word: &str) -> bool {
    entries(word).iter().any(|entry| matches!(entry.meaning, Meaning::ForeignVerb(_))) && deed_of(word).is_none()
}

/// The one name for `word`: "event" for "meetings".
pub(in crate::task) fn concept(word: &str) -> Cow<'_, str> {
    let one = singular(word);
    LEXICON.things.get(word).or_else(|| LEXICON.things.get(&*one)).map_or(one, |(name, _)| Cow::Borrowed(*name))
}

/// The concepts in a name such as `light.kitchen` or `deleteFile`.
pub(in crate::task) fn concepts(name: &str) -> Vec<String> {
    name_words(name).iter().map(|word| concept(word).into()).collect()
}

/// Each job for which `word` names a product, with that product's names.
pub(in crate::task) fn products(word: &str) -> &'static [(&'static str, &'static str)] {
    LEXICON.products.get(word).map_or(&[], Vec::as_slice)
}

/// The sort of a concept.
pub(in crate::task) fn sort(concept: &str) -> Option<Sort> {
    LEXICON.sorts.get(concept).copied()
}

/// Whether a concept is a stage, such as production.
pub(in crate::task) fn is_stage(concept: &str) -> bool {
    sort(concept) == Some(Sort::Stage)
}

/// Whether a concept is a sort of thing that tools work on, and so doesn't tell one such thing from another.
pub(in crate::task) fn is_thing(concept: &str) -> bool {
    concept == "file" || matches!(sort(concept), Some(Sort::Remote | Sort::Holder | Sort::Service))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_of_every_table_is_read() {
        let data = |table: &'static str| table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let first = |line: &'static str| line.split(" | ").next().unwrap();
        for line in data(include_str!("cues.txt")) {
            assert!(named::<Cue>(first(line)).is_some() && line.matches('|').count() == 1, "{line}");
        }
        for line in data(include_str!("verbs.txt")).chain(data(include_str!("foreign.txt"))) {
            assert!(named::<Deed>(first(line)).is_some() && line.matches('|').count() == 1, "{line}");
        }
        for line in data(include_str!("things.txt")) {
            assert!(named::<Sort>(line.split(" | ").nth(1).unwrap()).is_some(), "{line}");
        }
    }
}
