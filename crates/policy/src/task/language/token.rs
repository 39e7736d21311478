//! Cuts the user's text into words, names and marks.

use std::ops::Range;

use super::lexicon::{self, Cue};
use super::pasted;

/// The longest word of a script without spaces that the tables hold, in characters.
const MAX_UNSPACED: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::task) enum Kind {
    Word,
    /// An address, a phone number, `@name` or `#channel`.
    Address,
    Url,
    Host,
    /// Has a slash, a dot or a wildcard.
    Path,
    /// Any other word with digits or joints in it: `PROJ-12`, `#42`, `users_old`.
    Name,
    Number,
    Money,
    /// Several words in quotes or backticks.
    Quote,
    /// A fenced, quoted or forwarded passage.
    Block,
    /// Punctuation within a sentence.
    Mark,
    /// The end of a sentence or of a line.
    End,
}

#[derive(Clone, Debug)]
pub(in crate::task) struct Token {
    pub(in crate::task) kind: Kind,
    /// In lower case; a word also without accents and apostrophes.
    pub(in crate::task) text: String,
    /// Where it stands in the message, without its quotes.
    pub(in crate::task) span: Range<usize>,
    pub(in crate::task) capital: bool,
    pub(in crate::task) possessive: bool,
    pub(in crate::task) quoted: bool,
}

impl Token {
    pub(in crate::task) fn is(&self, cue: Cue) -> bool {
        self.kind == Kind::Word && cue.has(&self.text)
    }

    /// Whether it names one particular thing.
    pub(in crate::task) fn is_name(&self) -> bool {
        !matches!(self.kind, Kind::Word | Kind::Mark | Kind::End)
    }

    pub(in crate::task) fn raw<'a>(&self, message: &'a str) -> &'a str {
        message.get(self.span.clone()).unwrap_or_default()
    }
}

pub(in crate::task) fn tokens(message: &str) -> Vec<Token> {
    let mut cutter = Cutter { message, tokens: Vec::new(), unclosed: Vec::new() };
    let mut start = 0;
    for block in pasted::blocks(message) {
        cutter.prose(start..block.whole.start);
        cutter.push(Kind::Block, block.inside, String::new());
        cutter.push(Kind::End, block.whole.end..block.whole.end, "\n".into());
        start = block.whole.end;
    }
    cutter.prose(start..message.len());
    cutter.tokens
}

struct Cutter<'a> {
    message: &'a str,
    tokens: Vec<Token>,
    /// Quotes that are known to have no partner further on.
    unclosed: Vec<char>,
}

fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

fn closing(quote: char) -> Option<&'static [char]> {
    Some(match quote {
        '"' => &['"'],
        '`' => &['`'],
        '\'' => &['\''],
        '“' | '„' => &['”', '“'],
        '‘' => &['’'],
        '«' => &['»'],
        '「' => &['」'],
        _ => return None,
    })
}

impl Cutter<'_> {
    fn push(&mut self, kind: Kind, span: Range<usize>, text: String) {
        let capital = self.message.get(span.clone()).is_some_and(|raw| raw.starts_with(char::is_uppercase));
        self.tokens.push(Token { kind, text, span, capital, possessive: false, quoted: false });
    }

    fn prose(&mut self, Range { start: mut at, end }: Range<usize>) {
        self.unclosed.clear();
        while let Some((rest, c)) = self.message.get(at..end).and_then(|rest| Some((rest, rest.chars().next()?))) {
            let here = at..at + c.len_utf8();
            at += if let Some(length) = self.quote(rest, c, at) {
                length
            } else if is_unspaced(c) {
                let ends = rest.char_indices().take(MAX_UNSPACED).map(|(at, c)| at + c.len_utf8());
                let known = ends.filter_map(|end| rest.get(..end)).filter(|word| lexicon::knows(word)).last();
                let word = known.unwrap_or(rest.split_at(c.len_utf8()).0);
                // Hiragana that no table has is an ending or a particle.
                if known.is_some() || !('\u{3040}'..='\u{309f}').contains(&c) {
                    self.push(Kind::Word, at..at + word.len(), word.into());
                }
                word.len()
            } else if c.is_alphanumeric() || "~/.*#@$€£¥+_\\".contains(c) {
                self.chunk(rest, at)
            } else {
                match c {
                    '\n' | '!' | '?' | ';' => self.push(Kind::End, here, c.into()),
                    '。' | '！' | '；' => self.push(Kind::End, here, ".".into()),
                    '？' => self.push(Kind::End, here, "?".into()),
                    ':' | '：' => self.push(Kind::Mark, here, ":".into()),
                    '&' => self.push(Kind::Word, here, "and".into()),
                    '-' if rest.starts_with("--") && !rest.starts_with("-- ") => {}
                    '-' if rest.split_at(1).1.starts_with(char::is_alphanumeric) => {}
                    ',' | '，' | '、' | '(' | ')' | '-' | '–' | '—' | '•' | '→' => {
                        self.push(Kind::Mark, here, ",".into())
                    }
                    _ => {}
                }
                c.len_utf8()
            };
        }
    }

    /// Takes the quotation that `rest` begins with, and returns its length.
    fn quote(&mut self, rest: &str, opener: char, at: usize) -> Option<usize> {
        let closers = closing(opener).filter(|_| !self.unclosed.contains(&opener))?;
        if self.message.get(..at)?.ends_with(|c: char| c.is_ascii_alphanumeric()) {
            return None;
        }
        let body = rest.split_at(opener.len_utf8()).1;
        // An apostrophe inside a word closes nothing.
        let closes = |(end, closer): &(usize, &str)| {
            !matches!(opener, '\'' | '‘') || !body.split_at(end + closer.len()).1.starts_with(char::is_alphabetic)
        };
        let Some((length, closer)) = body.match_indices(closers).find(closes) else {
            self.unclosed.push(opener);
            return None;
        };
        let inside = body.split_at(length).0;
        let start = at + opener.len_utf8();
        let kind = match kind_of(inside) {
            _ if inside.contains(char::is_whitespace) || inside.is_empty() || inside.contains(is_unspaced) => {
                Kind::Quote
            }
            Kind::Word => Kind::Name,
            kind => kind,
        };
        self.push(kind, start..start + length, inside.to_lowercase());
        self.tokens.last_mut()?.quoted = true;
        Some(opener.len_utf8() + length + closer.len())
    }

    /// Takes the run of characters without a space that `rest` begins with, and returns its length.
    fn chunk(&mut self, rest: &str, at: usize) -> usize {
        let is_url = rest.starts_with("http://") || rest.starts_with("https://");
        let ends = |(index, c): &(usize, char)| {
            let in_number = || rest.split_at(index + 1).1.starts_with(|c: char| c.is_ascii_digit());
            c.is_whitespace()
                || is_unspaced(*c)
                || "\"`<>()[]“”«»，。！？、：；—".contains(*c)
                || !is_url && (";!?".contains(*c) || *c == ',' && !in_number())
        };
        if let Some(number) = phone_number(rest) {
            self.push(Kind::Address, at..at + number.len(), number.into());
            return number.len();
        }
        let whole = rest.split_at(rest.char_indices().find(ends).map_or(rest.len(), |(index, _)| index)).0;
        let bold = if whole.starts_with("**") && !whole.contains('/') { 2 } else { 0 };
        let word = whole.split_at(bold).1.trim_end_matches(['.', ',', ':', '!', '?', ';', '\'', '’', '…']);
        let word = word.strip_suffix("**").filter(|word| !word.ends_with('/')).unwrap_or(word);
        let word = word.trim_end_matches(['.', ':']);
        let starts_line = self.tokens.last().is_none_or(|last| last.text == "\n");
        let is_bullet = starts_line
            && word.len() < 3
            && word.bytes().all(|byte| byte.is_ascii_digit())
            && (whole.ends_with('.') || rest.split_at(whole.len()).1.starts_with(')'));
        if word.contains(char::is_alphanumeric) && !is_bullet || word.starts_with(['~', '/']) {
            self.word(word, at + bold);
        } else if is_bullet && !word.is_empty() || starts_line && whole == "*" {
            self.push(Kind::Mark, at..at + whole.len(), ",".into());
        } else if word == "+" {
            self.push(Kind::Word, at..at + 1, "and".into());
        }
        let end = at + whole.len();
        let tail = whole.split_at(bold + word.len()).1;
        let is_short_form =
            ["e.g", "i.e", "etc", "vs", "mr", "mrs", "ms", "dr"].iter().any(|it| word.eq_ignore_ascii_case(it));
        match tail.chars().rfind(|c| ".,:!?;".contains(*c)).filter(|_| !is_bullet && !is_short_form) {
            Some(mark @ (',' | ':')) => self.push(Kind::Mark, end..end, mark.into()),
            Some(mark) => self.push(Kind::End, end..end, mark.into()),
            None => {}
        }
        whole.len()
    }

    fn word(&mut self, word: &str, at: usize) {
        // French and Italian join a short word to the next.
        if let Some((short, rest)) = word.split_once(['\'', '’']).filter(|(short, rest)| {
            (rest.len() > 2 || *rest == "y")
                && !rest.contains(['\'', '’'])
                && ["l", "d", "n", "j"].iter().any(|it| short.eq_ignore_ascii_case(it))
        }) {
            self.push(Kind::Word, at..at + 1, format!("{}e", short.to_lowercase()));
            if rest == "y" {
                return;
            }
            return self.word(rest, at + word.len() - rest.len());
        }
        let owner = word.strip_suffix("'s").or_else(|| word.strip_suffix("’s"));
        let owner = owner.filter(|owner| !lexicon::knows(&format!("{}s", owner.to_lowercase())));
        let word = owner.unwrap_or(word);
        let kind = kind_of(word);
        let text = if kind == Kind::Word { plain(word) } else { word.to_lowercase() };
        self.push(kind, at..at + word.len(), text);
        if let Some(token) = self.tokens.last_mut() {
            token.possessive = owner.is_some();
        }
    }
}

/// The international number that `rest` begins with, spaces and all.
fn phone_number(rest: &str) -> Option<&str> {
    let length = rest.strip_prefix('+')?.bytes().take(24).take_while(|byte| b"0123456789 ()-".contains(byte)).count();
    let number = rest.split_at(length + 1).0.trim_end_matches(|c: char| !c.is_ascii_digit());
    (number.bytes().filter(u8::is_ascii_digit).count() > 6).then_some(number)
}

/// In lower case, without accents and apostrophes.
fn plain(word: &str) -> String {
    const ACCENTS: [(&str, &str); 8] = [
        ("àáâãä", "a"),
        ("èéêë", "e"),
        ("ìíîï", "i"),
        ("òóôõö", "o"),
        ("ùúûü", "u"),
        ("ç", "c"),
        ("ñ", "n"),
        ("ß", "ss"),
    ];
    let mut text = String::new();
    for c in word.chars().filter(|c| !matches!(c, '\'' | '’')).flat_map(char::to_lowercase) {
        match ACCENTS.iter().find(|(accented, _)| !c.is_ascii() && accented.contains(c)) {
            Some((_, letters)) => text.push_str(letters),
            None => text.push(c),
        }
    }
    text
}

pub(in crate::task) fn kind_of(word: &str) -> Kind {
    let is_number = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_digit()) && text.chars().all(|c| c.is_ascii_digit() || ".,".contains(c))
    };
    let host = word.split(['/', ':']).next().unwrap_or_default();
    let is_host =
        host.rsplit_once('.').is_some_and(|(name, end)| !name.is_empty() && Cue::Tld.has(&end.to_lowercase()))
            || host.parse::<std::net::Ipv4Addr>().is_ok()
            || host == "localhost";
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    if word.contains("://") {
        Kind::Url
    } else if word.split_once('@').is_some_and(|(name, host)| {
        (name.is_empty() || host.contains(|c: char| c.is_alphabetic()) && host.contains('.'))
            && !word.contains(['/', ':'])
    }) || word.starts_with('#') && word.contains(char::is_alphabetic)
    {
        Kind::Address
    } else if word
        .strip_prefix(['$', '€', '£', '¥'])
        .or_else(|| word.strip_suffix(['$', '€', '£']))
        .is_some_and(is_number)
    {
        Kind::Money
    } else if is_host {
        Kind::Host
    } else if is_number(word) && word.matches('.').count() < 2 {
        Kind::Number
    } else if word.contains(['/', '\\', '*', '~'])
        || word.rsplit_once('.').is_some_and(|(_, end)| end.starts_with(char::is_alphabetic))
    {
        Kind::Path
    } else if digits > 0
        || word.contains(['_', ':', '@', '=', '.'])
        || word.contains('-') && !is_known_compound(&plain(word))
    {
        Kind::Name
    } else {
        Kind::Word
    }
}

/// "force-push", or a French verb with its pronoun.
fn is_known_compound(word: &str) -> bool {
    lexicon::knows(word) || ["-le", "-la", "-les", "-lui", "-moi"].iter().any(|pronoun| word.ends_with(pronoun))
}
