//! Cuts a message into sentences of tokens.

use std::ops::Range;

use super::pasted::{self, Voice};
use crate::words::{self, Language, List};

/// A quotation that doesn't close within this many bytes is none.
const MAX_QUOTATION: usize = 2048;
/// The longest word, in characters, that is looked for in a script without spaces.
const MAX_UNSPACED: usize = 6;
/// A longer sentence is cut, so that the work on each of its clauses is bounded.
const MAX_SENTENCE_TOKENS: usize = 400;
const QUOTES: [(char, char); 8] =
    [('"', '"'), ('“', '”'), ('\'', '\''), ('‘', '’'), ('`', '`'), ('«', '»'), ('„', '“'), ('「', '」')];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Word,
    /// Has digits or signs in it: a path, an address, an id, a number.
    Literal,
    Quoted,
    /// In backticks.
    Code,
    Mark,
}

#[derive(Clone, Debug)]
pub(super) struct Token<'a> {
    pub(super) shape: Shape,
    /// Without quotation marks.
    pub(super) typed: &'a str,
    /// In lower case, without accents and apostrophes. Empty for a quotation, whose words are not the user's.
    pub(super) text: String,
    pub(super) span: Range<usize>,
    /// The lists of which an entry begins here, each with that entry's length.
    lists: Vec<(List, usize)>,
}

impl Token<'_> {
    pub(super) fn is(&self, list: List) -> bool {
        self.lengths(list).next().is_some()
    }

    pub(super) fn lists(&self) -> impl Iterator<Item = List> {
        self.lists.iter().map(|(list, _)| *list)
    }

    /// How many tokens each entry of `list` has that begins here.
    pub(super) fn lengths(&self, list: List) -> impl Iterator<Item = usize> {
        self.lists.iter().filter(move |(own, _)| *own == list).map(|(_, length)| *length)
    }
}

pub(super) fn any(tokens: &[Token<'_>], list: List) -> bool {
    tokens.iter().any(|token| token.is(list))
}

/// Whether `tokens` end in an entry of `list`.
pub(super) fn ends_in(tokens: &[Token<'_>], list: List) -> bool {
    tokens.iter().enumerate().any(|(at, token)| token.lengths(list).any(|length| at + length == tokens.len()))
}

/// How many of the first `tokens` are `words`, which are joined by `_`.
pub(super) fn leading(tokens: &[Token<'_>], words: &str) -> Option<usize> {
    let mut count = 0;
    for word in words.split('_').filter(|word| !word.is_empty()) {
        tokens.get(count).filter(|token| token.text == word)?;
        count += 1;
    }
    Some(count)
}

#[derive(Debug)]
pub(super) struct Sentence<'a> {
    /// Empty for a quoted block.
    pub(super) tokens: Vec<Token<'a>>,
    pub(super) span: Range<usize>,
    pub(super) voice: Voice,
    pub(super) language: Language,
    /// The mark that ends it.
    pub(super) end: Option<char>,
    pub(super) line: usize,
    pub(super) paragraph: usize,
    pub(super) is_bullet: bool,
}

pub(super) fn sentences(text: &str) -> Vec<Sentence<'_>> {
    let mut sentences = Vec::new();
    let mut paragraph = 0;
    for (line, (span, voice)) in pasted::passages(text).into_iter().enumerate() {
        let passage = text.get(span.clone()).unwrap_or_default();
        let bullet = pasted::bullet(passage);
        paragraph += usize::from(passage.trim().is_empty());
        let mut push = |mut tokens: Vec<_>, span, end| {
            look_up(&mut tokens);
            let language = language(&tokens);
            let is_bullet = bullet.is_some();
            sentences.push(Sentence { tokens, span, voice, language, end, line, paragraph, is_bullet });
        };
        if voice == Voice::Quoted {
            push(Vec::new(), span, None);
            continue;
        }
        let mut all = tokens(text, span.start + bullet.unwrap_or(0)..span.end).into_iter().peekable();
        let mut current: Vec<Token<'_>> = Vec::new();
        while let Some(token) = all.next() {
            let is_last = all.peek().is_none();
            let mark = token.text.chars().next().filter(|_| token.shape == Shape::Mark);
            let end = mark.filter(|mark| ".!?".contains(*mark) || is_last && *mark == ':');
            let is_full =
                current.len() >= MAX_SENTENCE_TOKENS && (mark.is_some() || current.len() >= 2 * MAX_SENTENCE_TOKENS);
            let until = token.span.end;
            current.extend(end.is_none().then_some(token));
            if let Some(start) =
                current.first().map(|first| first.span.start).filter(|_| end.is_some() || is_last || is_full)
            {
                push(std::mem::take(&mut current), start..until, end);
            }
        }
    }
    sentences
}

fn language(tokens: &[Token<'_>]) -> Language {
    let is_other_script = |token: &Token<'_>| token.text.chars().any(|c| c.is_alphabetic() && c > '\u{36f}');
    let is_english = |token: &&Token<'_>| ["the", "to", "and", "it", "is", "this", "you"].contains(&&*token.text);
    let is_foreign_verb = tokens.first().is_some_and(|first| {
        words::verbs(&first.text, Language::English).is_empty()
            && !words::verbs(&first.text, Language::Foreign).is_empty()
    });
    let signs = tokens.iter().filter(|token| token.is(List::FOREIGN) || is_other_script(token)).count();
    if signs + usize::from(is_foreign_verb) > 2 * tokens.iter().filter(is_english).count() {
        Language::Foreign
    } else {
        Language::English
    }
}

fn look_up(tokens: &mut [Token<'_>]) {
    let mut rest = tokens;
    while let Some((token, after)) = rest.split_first_mut() {
        let entries = List::entries(&token.text).iter();
        token.lists = entries.filter_map(|(list, words)| Some((*list, 1 + leading(after, words)?))).collect();
        rest = after;
    }
}

/// The tokens of a few words that stand alone.
pub(super) fn phrase(text: &str) -> Vec<Token<'_>> {
    let mut tokens = tokens(text, 0..text.len());
    look_up(&mut tokens);
    tokens
}

fn tokens(text: &str, span: Range<usize>) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut at = span.start;
    while let Some((rest, first)) = text.get(at..span.end).and_then(|rest| Some((rest, rest.chars().next()?))) {
        let (length, token) = if let Some((length, inside)) = quotation(rest, first) {
            (length, Some((if first == '`' { Shape::Code } else { Shape::Quoted }, inside)))
        } else if is_unspaced(first) {
            let word = unspaced_word(rest);
            (word.len(), Some((Shape::Word, word)))
        } else if let Some(word) = word(rest, first) {
            let is_plain = word.chars().all(|c| c.is_alphabetic() || "'’-".contains(c)) && first != '-';
            let bare = word.trim_matches('_');
            let is_stressed = word.starts_with('_') && word.ends_with('_') && !word.starts_with("__");
            let token = if is_stressed {
                (Shape::Word, bare)
            } else {
                (if is_plain { Shape::Word } else { Shape::Literal }, word)
            };
            (word.len(), Some(token))
        } else {
            let typed = rest.get(..first.len_utf8()).unwrap_or_default();
            (typed.len(), mark(first).map(|_| (Shape::Mark, typed)))
        };
        tokens.extend(token.map(|(shape, typed)| {
            let text = match shape {
                Shape::Quoted | Shape::Code => String::new(),
                Shape::Mark => mark(first).into_iter().collect(),
                Shape::Word | Shape::Literal => fold(typed),
            };
            Token { shape, typed, text, span: at..at + length, lists: Vec::new() }
        }));
        at += length;
    }
    tokens
}

/// The plain form of a punctuation mark that matters.
fn mark(c: char) -> Option<char> {
    match c {
        '.' | '!' | '?' | ',' | ';' | ':' | '(' | ')' | '+' | '&' => Some(c),
        '。' | '！' | '…' => Some('.'),
        '？' => Some('?'),
        '，' | '、' => Some(','),
        '：' => Some(':'),
        '-' | '–' | '—' | '；' => Some(';'),
        _ => None,
    }
}

/// The length and the inside of the quotation that `rest` begins with.
fn quotation(rest: &str, first: char) -> Option<(usize, &str)> {
    let (_, closer) = QUOTES.into_iter().find(|(opener, _)| *opener == first)?;
    let inside = rest.get(first.len_utf8()..rest.floor_char_boundary(MAX_QUOTATION))?;
    let is_apostrophe = |at: usize| {
        let after = inside.get(at + closer.len_utf8()..).unwrap_or_default();
        "'’".contains(closer) && after.starts_with(char::is_alphanumeric)
    };
    let (end, _) = inside.match_indices(closer).find(|(at, _)| !is_apostrophe(*at))?;
    Some((first.len_utf8() + end + closer.len_utf8(), inside.get(..end)?))
}

/// The word or literal that `rest` begins with.
fn word(rest: &str, first: char) -> Option<&str> {
    let second = rest.chars().nth(1).unwrap_or(' ');
    let is_sign = match first {
        '*' => second == '.' || rest.starts_with("**/"),
        '.' => second.is_alphabetic() || second == '/' || rest.starts_with("../"),
        '-' => second.is_alphabetic() || second == '-',
        '+' => second.is_ascii_digit(),
        _ => "~/@#$€£¥_".contains(first) && !second.is_whitespace(),
    };
    if !first.is_alphanumeric() && !is_sign {
        return None;
    }
    let mut letters = rest.char_indices().skip(1).peekable();
    let mut end = rest.len();
    while let Some((at, c)) = letters.next() {
        let in_number = c == ',' && !first.is_alphabetic() && letters.peek().is_some_and(|it| it.1.is_ascii_digit());
        if c.is_whitespace()
            || is_unspaced(c)
            || !c.is_alphanumeric() && !in_number && !"-_./\\:@#~*'’+=%?&{}$€£".contains(c)
        {
            end = at;
            break;
        }
    }
    let word = rest.get(..end)?;
    let word = word.trim_end_matches(['.', ':', '?', '\'', '’', '-']);
    Some(if word.contains("/*") { word } else { word.trim_end_matches('*') }).filter(|word| !word.is_empty())
}

/// Whether `c` is Chinese, Japanese or Korean.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// The longest known word that `rest` begins with, or else its first character.
fn unspaced_word(rest: &str) -> &str {
    let letters = rest.char_indices().take(MAX_UNSPACED).take_while(|(_, c)| is_unspaced(*c));
    let starts: Vec<&str> = letters.filter_map(|(at, c)| rest.get(..at + c.len_utf8())).collect();
    let is_known = |word: &&&str| {
        !List::entries(word).is_empty()
            || !words::verbs(word, Language::Foreign).is_empty()
            || words::sort(&words::concept(word)).is_some()
    };
    starts.iter().rfind(is_known).or(starts.first()).copied().unwrap_or(rest)
}

fn fold(word: &str) -> String {
    if word.is_ascii() && !word.contains('\'') {
        return word.to_ascii_lowercase();
    }
    const ACCENTS: [(&str, char); 7] =
        [("àáâãäå", 'a'), ("èéêë", 'e'), ("ìíîï", 'i'), ("òóôõö", 'o'), ("ùúûü", 'u'), ("ç", 'c'), ("ñ", 'n')];
    let plain =
        |c: char| if c.is_ascii() { c } else { ACCENTS.iter().find(|it| it.0.contains(c)).map_or(c, |it| it.1) };
    word.chars().filter(|c| !"'’".contains(*c)).flat_map(char::to_lowercase).map(plain).collect()
}
