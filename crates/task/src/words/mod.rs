//! All vocabulary, as tables. Each file beside this one says what its columns hold.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use hermes_gate_action::words::{name_words, rows, singular};

use crate::deed::Deed;

pub(crate) const PHRASES: &str = include_str!("phrases.txt");
pub(crate) const FOREIGN_PHRASES: &str = include_str!("foreign_phrases.txt");

/// One row of `lists.txt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct List(u8);

macro_rules! lists {
    ($($name:ident)*) => {
        #[expect(clippy::upper_case_acronyms, reason = "it only numbers the constants")]
        enum Known { $($name),* }

        /// The lists that code asks about. The others serve the phrases alone.
        impl List {
            const KNOWN: &[&str] = &[$(stringify!($name)),*];
            $(pub(crate) const $name: Self = Self(Known::$name as u8);)*
        }
    };
}

lists! {
    PAPERWORK TITLEKEY PRAISE AMBIGUOUS COPYING PUSHABLE BROAD OPENING GENERIC NEGATION LEAD OFFER NOT UNASKED QUESTION CONSULT YET STANDING LATER PUTOFF WHEN ACTOR SAYING PAPER FOUND POINTER AFTERWORD CHORES JOINER TURN
    PROVISO SUBJECT AUX TROUBLE ELSE PRONOUN EVERYTHING CONTENT SOURCE PLACE GOAL NAMING FILLER CONTAINER VAGUE
    STOCK PROGRAM TLD RECURRING REPLYING SHARED COUNTKEY TEXTKEY YES WITHDRAW CORRECTION DROPPING ALSO HESITATE FOREIGN
    REWORDING
}

struct Lists {
    by_name: HashMap<String, List>,
    /// By their first word, with the words that follow it.
    entries: HashMap<&'static str, Vec<(List, &'static str)>>,
}

static LISTS: LazyLock<Lists> = LazyLock::new(|| {
    let known = List::KNOWN.iter().zip(0..).map(|(name, id)| (name.to_lowercase(), List(id)));
    let mut lists = Lists { by_name: known.collect(), entries: HashMap::with_capacity(2048) };
    for [name, words] in rows(include_str!("lists.txt")) {
        let next = List(lists.by_name.len() as u8);
        let list = *lists.by_name.entry(name.into()).or_insert(next);
        for entry in words.split(' ') {
            let (first, rest) = entry.split_once('_').unwrap_or((entry, ""));
            lists.entries.entry(first).or_default().push((list, rest));
        }
    }
    lists
});

impl List {
    pub(crate) fn named(name: &str) -> Option<Self> {
        LISTS.by_name.get(name).copied()
    }

    pub(crate) fn number(self) -> u32 {
        self.0.into()
    }

    /// Whether `word` alone is in this list.
    pub(crate) fn has(self, word: &str) -> bool {
        Self::entries(word).contains(&(self, ""))
    }

    /// The entries that begin with `word`, each with its further words joined by `_`.
    pub(crate) fn entries(word: &str) -> &'static [(Self, &'static str)] {
        LISTS.entries.get(word).map_or(&[], Vec::as_slice)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    English,
    Foreign,
}

/// One entry of a table of verbs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Verb {
    pub(crate) deed: Deed,
    pub(crate) word: &'static str,
    /// The words that must follow at once, joined by `_`.
    pub(crate) rest: &'static str,
    /// A word that must follow later in the clause.
    pub(crate) particle: &'static str,
}

type Verbs = HashMap<&'static str, Vec<Verb>>;

fn verb_table(table: &'static str) -> Verbs {
    let mut verbs = Verbs::new();
    for (deed, words) in rows(table).filter_map(|[deed, words]| Some((Deed::from_name(deed)?, words))) {
        for entry in words.split(' ') {
            let (entry, particle) = entry.split_once("..").unwrap_or((entry, ""));
            let (word, rest) = entry.split_once('_').unwrap_or((entry, ""));
            verbs.entry(word).or_default().push(Verb { deed, word, rest, particle });
        }
    }
    verbs
}

/// The verbs that begin with `word`.
pub(crate) fn verbs(word: &str, language: Language) -> &'static [Verb] {
    static ENGLISH: LazyLock<Verbs> = LazyLock::new(|| verb_table(include_str!("verbs.txt")));
    static FOREIGN: LazyLock<Verbs> = LazyLock::new(|| verb_table(include_str!("foreign_verbs.txt")));
    let table = if language == Language::English { &ENGLISH } else { &FOREIGN };
    table.get(word).map_or(&[], Vec::as_slice)
}

/// The deed of the English verb `word`, standing alone.
pub(crate) fn deed_of(word: &str) -> Option<Deed> {
    let is_plain = |verb: &&Verb| verb.rest.is_empty() && verb.particle.is_empty();
    verbs(word, Language::English).iter().find(is_plain).map(|verb| verb.deed)
}

/// The deed that making one of `concept` amounts to: "make a payment".
pub(crate) fn deed_of_making(concept: &str) -> Option<Deed> {
    deed_of(&format!("={concept}"))
}

/// What sort of thing a concept is. `things.txt` describes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    Remote,
    Holder,
    Code,
    Routine,
    Stage,
    Word,
}

static THINGS: LazyLock<HashMap<&str, (&str, Sort)>> = LazyLock::new(|| {
    let mut things = HashMap::new();
    for [concept, sort, words] in rows(include_str!("things.txt")) {
        let sort = match sort {
            "remote" => Sort::Remote,
            "holder" => Sort::Holder,
            "code" => Sort::Code,
            "routine" => Sort::Routine,
            "stage" => Sort::Stage,
            _ => Sort::Word,
        };
        things.extend(words.split(' ').map(|word| (word, (if concept == "*" { word } else { concept }, sort))));
    }
    things
});

/// The one word for all the ways to say `word`, which is in lower case.
pub(crate) fn concept(word: &str) -> Cow<'_, str> {
    let known = |word: &str| THINGS.get(word).map(|(concept, _)| Cow::Borrowed(*concept));
    known(word).unwrap_or_else(|| {
        let one = singular(word);
        known(&one).unwrap_or(one)
    })
}

/// The concepts in a name such as `listPullRequests`.
pub(crate) fn concepts(name: &str) -> Vec<String> {
    name_words(name).iter().map(|word| concept(word).into()).collect()
}

pub(crate) fn sort(concept: &str) -> Option<Sort> {
    THINGS.get(concept).map(|(_, sort)| *sort)
}

/// Whether `concept` lives in a service.
pub(crate) fn is_remote(concept: &str) -> bool {
    matches!(sort(concept), Some(Sort::Remote | Sort::Holder))
}

/// Whether `concept` is part of a program.
pub(crate) fn is_code(concept: &str) -> bool {
    matches!(sort(concept), Some(Sort::Code | Sort::Routine))
}

/// Whether `concept` is something that is pushed, deployed or published, or a place where it goes.
pub(crate) fn is_shipped(concept: &str) -> bool {
    List::PUSHABLE.has(concept)
        || List::SHARED.has(concept)
        || choice(concept).is_some()
        || ["dependency", "image", "web"].contains(&concept)
}

/// The patterns of the group of files that `concept` stands for.
pub(crate) fn file_group(concept: &str) -> Option<&'static str> {
    static GROUPS: LazyLock<HashMap<&str, &str>> =
        LazyLock::new(|| rows(include_str!("files.txt")).map(|[concept, patterns]| (concept, patterns)).collect());
    GROUPS.get(concept).copied()
}

/// A concept that rules out others.
pub(crate) struct Choice {
    /// It, and those others.
    pub(crate) row: Vec<&'static str>,
    /// Whether only a request that names it reaches it.
    pub(crate) needs_naming: bool,
}

pub(crate) fn choice(concept: &str) -> Option<&'static Choice> {
    static CHOICES: LazyLock<HashMap<&str, Choice>> = LazyLock::new(|| {
        let bare = |entry: &'static str| entry.trim_start_matches('!');
        let choices = rows(include_str!("choices.txt")).flat_map(|[line]| {
            line.split_whitespace().map(move |entry| {
                (bare(entry), Choice { row: line.split(' ').map(bare).collect(), needs_naming: entry.starts_with('!') })
            })
        });
        choices.collect()
    });
    CHOICES.get(concept)
}

/// A capability in a user's terms.
#[derive(Default)]
pub(crate) struct Meaning {
    pub(crate) is: Vec<Deed>,
    /// Further deeds that ask for it, if they name the thing.
    pub(crate) serves: Vec<Deed>,
}

pub(crate) fn meaning(capability: &str) -> Option<&'static Meaning> {
    static ACTS: LazyLock<HashMap<&str, Meaning>> = LazyLock::new(|| {
        let deeds = |names: &str| names.split(' ').filter_map(Deed::from_name).collect();
        let acts = rows(include_str!("acts.txt")).flat_map(|[capabilities, is, serves]| {
            let meaning = move || Meaning { is: deeds(is), serves: deeds(serves) };
            capabilities.split(' ').map(move |name| (name.trim_start_matches("*."), meaning()))
        });
        acts.collect()
    });
    ACTS.get(capability).or_else(|| ACTS.get(capability.rsplit('.').next()?))
}

/// `text` in hundredths, if it is a number: `1,250.00`, `12,50`.
pub(crate) fn hundredths(text: &str) -> Option<u64> {
    let has_decimal_comma = text.rsplit_once(',').is_some_and(|(_, cents)| cents.len() == 2);
    let plain = if has_decimal_comma { text.replace('.', "").replace(',', ".") } else { text.replace(',', "") };
    let is_plain =
        plain.starts_with(|c: char| c.is_ascii_digit()) && plain.chars().all(|c| c.is_ascii_digit() || c == '.');
    let exact = plain.parse::<f64>().ok().filter(|_| is_plain && plain.len() < 16)? * 100.0;
    ((exact - exact.round()).abs() < 1e-4).then(|| exact.round() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_list_that_code_asks_about_has_words() {
        for name in List::KNOWN {
            let list = List::named(&name.to_lowercase());
            assert!(LISTS.entries.values().flatten().any(|(own, _)| Some(*own) == list), "{name}");
        }
    }

    #[test]
    fn every_deed_in_a_table_exists() {
        let verbs = [include_str!("verbs.txt"), include_str!("foreign_verbs.txt")];
        let of_verbs = verbs.into_iter().flat_map(rows).map(|[deed, _]| deed);
        let of_acts = rows(include_str!("acts.txt")).flat_map(|[_, is, serves]| [is, serves]);
        for name in of_verbs.chain(of_acts).flat_map(str::split_whitespace) {
            assert!(Deed::from_name(name).is_some(), "{name}");
        }
    }
}
