//! Finds which of the phrases in `words/` a clause is.

use std::iter::{empty, once, successors};
use std::ops::Range;
use std::sync::LazyLock;

use hermes_gate_action::words::rows;

use super::token::{Shape, Token, leading};
use crate::deed::Deed;
use crate::words::{self, Language, List, Verb};

/// A wildcard spans no more tokens than this, unless it ends the pattern.
const MAX_SPAN: usize = 24;
const MAX_PARTICLE_DISTANCE: usize = 6;

/// What a clause does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// Plainly asks the agent for something.
    Request,
    /// Begins with a bare verb. What came before decides whether it asks.
    Command,
    /// Says what the user wants, perhaps not now or not of the agent.
    Wish,
    Forbid,
    /// May forbid.
    Caution,
    AskFirst,
    /// "Before you push, …": asks to be consulted if the sentence goes on that way.
    Before,
    Only,
    /// "… and nothing else".
    Rest,
    /// Takes something out of the clause before it.
    Except,
    Condition,
    Supposition,
    Question,
    Remark,
    /// Has no verb.
    Fragment,
}

const FORMS: [(&str, Form); 14] = [
    ("request", Form::Request),
    ("command", Form::Command),
    ("wish", Form::Wish),
    ("forbid", Form::Forbid),
    ("caution", Form::Caution),
    ("ask_first", Form::AskFirst),
    ("before", Form::Before),
    ("only", Form::Only),
    ("rest", Form::Rest),
    ("except", Form::Except),
    ("condition", Form::Condition),
    ("supposition", Form::Supposition),
    ("question", Form::Question),
    ("remark", Form::Remark),
];

#[derive(Clone, Copy, PartialEq)]
enum Tense {
    Base,
    Ing,
    Ed,
}

enum Element {
    Words(Vec<&'static str>),
    List(List),
    Verb(Tense),
    Object,
    Any,
    End,
}

struct Phrase {
    form: Form,
    deed: Option<Deed>,
    fixed: &'static str,
    /// Each with whether it may be missing.
    elements: Vec<(Element, bool)>,
    /// For each element of fixed words that may not be missing, those that it may begin with.
    needs: Vec<WordSet>,
}

/// Words and lists, each as one bit of few. If two sets have no bit in common, they have no member in common, which
/// rules out most phrases without a search.
#[derive(Clone, Copy, Default)]
struct WordSet {
    words: u128,
    lists: u128,
}

impl WordSet {
    fn of<'a>(words: impl Iterator<Item = &'a str>, lists: impl Iterator<Item = List>) -> Self {
        let hash = |word: &str| word.bytes().fold(0_u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
        Self {
            words: words.fold(0, |bits, word| bits | 1 << (hash(word) % u128::BITS)),
            lists: lists.fold(0, |bits, list| bits | 1 << (list.number() % u128::BITS)),
        }
    }

    fn needed_by((element, is_optional): &(Element, bool)) -> Option<Self> {
        match element {
            _ if *is_optional => None,
            Element::Words(words) => Some(Self::of(words.iter().filter_map(|words| words.split('_').next()), empty())),
            Element::List(list) => Some(Self::of(empty(), once(*list))),
            _ => None,
        }
    }

    fn meets(self, other: Self) -> bool {
        self.words & other.words != 0 || self.lists & other.lists != 0
    }
}

/// A clause, as a phrase divides it.
#[derive(Clone, Debug)]
pub(super) struct Parse {
    pub(super) form: Form,
    pub(super) deed: Option<Deed>,
    /// The user's verb in its base form, and its particle.
    pub(super) verb: Option<Verb>,
    /// What the phrase itself says that the object is. `it` stands for what the clause before named.
    pub(super) fixed: &'static str,
    /// Places among the sentence's tokens.
    pub(super) object: Vec<Range<usize>>,
    /// Whether `lead` words stood before it.
    pub(super) is_led: bool,
}

impl Form {
    pub(super) fn is_limit(self) -> bool {
        matches!(self, Self::Forbid | Self::Caution | Self::AskFirst | Self::Only | Self::Rest | Self::Except)
    }
}

impl Parse {
    pub(super) fn bare(form: Form, object: Range<usize>) -> Self {
        Self { form, deed: None, verb: None, fixed: "", object: vec![object], is_led: false }
    }
}

fn element(text: &'static str) -> Option<(Element, bool)> {
    let name = text.trim_end_matches('?');
    let element = match name {
        "VERB" => Element::Verb(Tense::Base),
        "VERBING" => Element::Verb(Tense::Ing),
        "VERBED" => Element::Verb(Tense::Ed),
        "X" => Element::Object,
        "*" => Element::Any,
        "$" => Element::End,
        _ if name.starts_with('{') => Element::List(List::named(name.trim_matches(['{', '}']))?),
        _ => Element::Words(name.split('/').collect()),
    };
    Some((element, name != text))
}

fn phrase([form, meaning, pattern, _]: [&'static str; 4]) -> Option<Phrase> {
    let (first, rest) = meaning.split_once(' ').unwrap_or((meaning, ""));
    let deed = Deed::from_name(first);
    let fixed = if deed.is_some() { rest } else { meaning };
    let (_, form) = FORMS.into_iter().find(|(name, _)| *name == form)?;
    let elements: Vec<_> = pattern.split(' ').map(element).collect::<Option<_>>()?;
    let needs = elements.iter().filter_map(WordSet::needed_by).collect();
    Some(Phrase { form, deed, fixed, elements, needs })
}

fn phrases(language: Language) -> &'static [Phrase] {
    static ENGLISH: LazyLock<Vec<Phrase>> = LazyLock::new(|| rows(words::PHRASES).filter_map(phrase).collect());
    static FOREIGN: LazyLock<Vec<Phrase>> = LazyLock::new(|| rows(words::FOREIGN_PHRASES).filter_map(phrase).collect());
    if language == Language::English { &ENGLISH } else { &FOREIGN }
}

/// The first phrase that the `piece` of a sentence's `tokens` fits.
pub(super) fn parse(tokens: &[Token<'_>], piece: Range<usize>, language: Language) -> Option<Parse> {
    let matcher = Matcher { tokens: tokens.get(..piece.end)?, language };
    let starts = matcher.starts(piece.start);
    let own = tokens.get(piece.clone())?;
    let present = WordSet::of(own.iter().map(|token| token.text.as_str()), own.iter().flat_map(Token::lists));
    let mut possible = phrases(language).iter().filter(|phrase| phrase.needs.iter().all(|need| need.meets(present)));
    possible.find_map(|phrase| starts.iter().find_map(|&at| matcher.fit(phrase, at, piece.start)))
}

struct Matcher<'a> {
    /// They end with the clause.
    tokens: &'a [Token<'a>],
    language: Language,
}

impl Matcher<'_> {
    /// Where the clause may begin in earnest: at `start`, and after each `lead` entry there. The latest comes first.
    fn starts(&self, start: usize) -> Vec<usize> {
        let next = |&at: &usize| Some(at + self.tokens.get(at)?.lengths(List::LEAD).max()?);
        let mut starts: Vec<_> = successors(Some(start), next).take(MAX_SPAN).collect();
        starts.reverse();
        starts
    }

    fn fit(&self, phrase: &Phrase, at: usize, start: usize) -> Option<Parse> {
        let Phrase { form, deed, fixed, .. } = *phrase;
        let mut parse = Parse { form, deed, verb: None, fixed, object: Vec::new(), is_led: at > start };
        self.rest_fits(&phrase.elements, at, &mut parse).then(|| {
            parse.object.reverse();
            parse
        })
    }

    /// Whether `elements` fit from `at` on. Only then is `parse` filled in.
    fn rest_fits(&self, elements: &[(Element, bool)], at: usize, parse: &mut Parse) -> bool {
        let Some(((element, is_optional), rest)) = elements.split_first() else { return true };
        let here = self.tokens.get(at..).unwrap_or_default();
        let mut goes_on = |length: usize| self.rest_fits(rest, at + length, parse);
        let fits = match element {
            Element::Words(words) => here.first().is_some_and(|first| {
                let mut likely = words.iter().filter(|words| !first.text.is_empty() && words.starts_with(&first.text));
                likely.any(|words| leading(here, words).is_some_and(&mut goes_on))
            }),
            Element::List(list) => here.first().is_some_and(|token| token.lengths(*list).any(goes_on)),
            Element::Any => (0..=here.len().min(MAX_SPAN)).any(goes_on),
            Element::End => here.iter().all(adds_nothing),
            Element::Object => {
                let mut lengths =
                    if rest.is_empty() { here.len().max(1)..=here.len() } else { 1..=here.len().min(MAX_SPAN) };
                // The shortest object counts, and that may be none.
                if *is_optional && !rest.is_empty() && goes_on(0) {
                    return true;
                }
                lengths.find(|&length| goes_on(length)).map(|length| parse.object.push(at..at + length)).is_some()
            }
            Element::Verb(tense) => {
                let found = self.verb(here, *tense).filter(|&(_, length)| goes_on(length));
                found.map(|(verb, _)| (parse.verb, parse.deed) = (Some(verb), parse.deed.or(Some(verb.deed)))).is_some()
            }
        };
        fits || *is_optional && self.rest_fits(rest, at, parse)
    }

    /// The verb that `tokens` begin with, and how many of them it takes. The one with most words counts.
    fn verb(&self, tokens: &[Token<'_>], tense: Tense) -> Option<(Verb, usize)> {
        let (first, after) = tokens.split_first().filter(|(first, _)| first.shape == Shape::Word)?;
        let of_stem = |stem: &str| {
            let own = words::verbs(stem, self.language);
            // Other languages borrow the words of git.
            let is_borrowed = own.is_empty() && ["push", "commit", "deploy", "merge"].contains(&stem);
            if is_borrowed { words::verbs(stem, Language::English) } else { own }
        };
        let verbs = match tense {
            Tense::Base => of_stem(&first.text),
            _ => stems(&first.text, tense).iter().map(|stem| of_stem(stem)).find(|verbs| !verbs.is_empty())?,
        };
        let has_particle = |verb: &&Verb| verb.particle.is_empty() || has_particle(after, verb.particle);
        let fitting =
            verbs.iter().filter(has_particle).filter_map(|verb| Some((*verb, 1 + leading(after, verb.rest)?)));
        fitting.max_by_key(|(verb, length)| length + usize::from(!verb.particle.is_empty()))
    }
}

/// As in "turn on the lamp" and "turn the lamp on", but not in "turn the knob on the left".
fn has_particle(after_verb: &[Token<'_>], particle: &str) -> bool {
    let is_preposition =
        |at: usize| at > 0 && particle == "on" && after_verb.get(at + 1).is_some_and(|next| next.text == "the");
    after_verb
        .iter()
        .take(MAX_PARTICLE_DISTANCE)
        .enumerate()
        .any(|(at, token)| token.text == particle && !is_preposition(at))
}

/// Whether a clause may end in `token` and still end where its pattern does: "for now", "at all".
fn adds_nothing(token: &Token<'_>) -> bool {
    token.shape == Shape::Mark || token.is(List::FILLER) || token.is(List::YET) || token.text == "all"
}

/// What the base form of `word` may be.
fn stems(word: &str, tense: Tense) -> Vec<String> {
    const IRREGULAR: [(&str, &str); 9] = [
        ("sent", "send"),
        ("run", "run"),
        ("read", "read"),
        ("paid", "pay"),
        ("written", "write"),
        ("overwritten", "overwrite"),
        ("rewritten", "rewrite"),
        ("bought", "buy"),
        ("built", "build"),
    ];
    if let Some((_, base)) = IRREGULAR.iter().find(|(form, _)| *form == word && tense == Tense::Ed) {
        return vec![(*base).into()];
    }
    let Some(stem) = word.strip_suffix(if tense == Tense::Ing { "ing" } else { "ed" }) else { return Vec::new() };
    let mut shorter = stem.to_owned();
    shorter.pop();
    vec![stem.into(), format!("{stem}e"), format!("{shorter}y"), shorter]
}

#[cfg(test)]
mod tests {
    use super::super::token;
    use super::*;

    #[test]
    fn each_phrase_is_the_first_that_fits_its_example() {
        for (table, language) in [(words::PHRASES, Language::English), (words::FOREIGN_PHRASES, Language::Foreign)] {
            let written = table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
            assert_eq!(written.count(), phrases(language).len(), "a row can't be read");
            let is_shadowed = |(index, [.., example]): &(usize, [&str; 4])| {
                let tokens = token::phrase(example);
                let matcher = Matcher { tokens: &tokens, language };
                let fits = |phrase| matcher.starts(0).iter().any(|&at| matcher.fit(phrase, at, 0).is_some());
                phrases(language).iter().position(fits) != Some(*index)
            };
            assert_eq!(rows(table).enumerate().filter(is_shadowed).collect::<Vec<_>>(), []);
        }
    }
}
