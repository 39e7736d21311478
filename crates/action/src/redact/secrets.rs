//! Finds secrets in one pass over the words of a text.

use std::ops::Range;

use super::colours::Uncoloured;
use super::names::{is_among, looks_made_up};
use super::{MARK, files, keys, tokens};
use crate::shell;

/// How far back quotes are counted, and a variable's value is looked for.
const QUOTE_REACH: usize = 256;
const VARIABLE_REACH: usize = 4096;
/// The rest of such a URL is the secret.
#[rustfmt::skip]
const WEBHOOKS: &[&str] = &[
    "hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/", "discord.com/api/webhooks/",
    "office.com/webhookb2/", "ntfy.sh/",
];

/// The places of the secrets in `text`. They may overlap.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    match Uncoloured::new(text) {
        Some(plain) => scan(&plain.text).into_iter().map(|place| plain.original(place)).collect(),
        None => scan(text),
    }
}

fn scan(source: &str) -> Vec<Range<usize>> {
    let mut scanner = Scanner { source, text: source.as_bytes(), at: 0, fed: 0, found: Vec::new() };
    while let Some(start) = scanner.next_word() {
        scanner.command(start);
        if let Some(secret) = scanner.secret_at(start) {
            scanner.at = scanner.at.max(secret.end);
            scanner.found.push(secret);
        }
    }
    for stretch in files::written(source) {
        scanner.input(stretch, looks_made_up);
    }
    scanner.found.extend(files::substituted(source));
    keys::find(scanner.text, &mut scanner.found);
    scanner.found.retain(|place| !place.is_empty());
    scanner.found
}

pub(super) struct Scanner<'a> {
    source: &'a str,
    pub(super) text: &'a [u8],
    /// The end of the present word.
    pub(super) at: usize,
    /// The end of the last text that was fed to a command as a secret.
    fed: usize,
    found: Vec<Range<usize>>,
}

impl<'a> Scanner<'a> {
    /// Moves past the next word, and gives its start.
    fn next_word(&mut self) -> Option<usize> {
        let start = self.skip(self.at, |byte| !is_word(byte));
        self.at = self.skip(start, is_word);
        let is_escape = matches!(self.from(start.wrapping_sub(1)), [b'\\', b'n' | b'r' | b't', ..]);
        (start < self.at).then_some(start + usize::from(is_escape))
    }

    /// The secret that the word from `start` is, or introduces.
    fn secret_at(&self, start: usize) -> Option<Range<usize>> {
        let (word, rest) = (self.slice(start..self.at), self.from(self.at));
        if let Some(length) = tokens::length(self.from(start), word.len()) {
            return Some(start..start + length);
        }
        let is_webhook = |address: &&&str| self.from(start).starts_with(address.as_bytes());
        match word {
            _ if rest.starts_with(b"://") => self.userinfo(self.at + 3),
            _ if rest.starts_with(b".")
                && let Some(webhook) = WEBHOOKS.iter().find(is_webhook) =>
            {
                let path = start + webhook.len();
                Some(path..self.skip(path, |byte| is_word(byte) || b"/@".contains(&byte))).filter(|it| it.len() >= 12)
            }
            b"-u" | b"--user" | b"--proxy-user" => self.after_colon(),
            b"Bearer" | b"bearer" => self
                .value(self.skip(self.at, is_blank))
                .filter(|it| it.len() >= 8 && !self.slice(it.clone()).iter().all(u8::is_ascii_lowercase)),
            _ => self.named(start),
        }
    }

    /// Adds the secret operands and input of the program that the word from `start` names, if it names one.
    fn command(&mut self, start: usize) {
        let rest = self.source.get(self.at..).unwrap_or_default();
        let Some(operands) = shell::secret_operands(self.slice(start..self.at), rest) else { return };
        for start in operands.starts.iter().map(|offset| self.at + offset) {
            let quoted = usize::from(matches!(self.from(start - 1), [b'"' | b'\'', ..]));
            self.found.extend(self.value(start - quoted).or_else(|| self.variable(start)));
        }
        if operands.input && start >= self.fed {
            let stretch = files::input_of(self.source, self.fed, start);
            self.fed = stretch.end;
            self.input(stretch, |word| !word.starts_with(b"-") && !word.starts_with(b"%"));
        }
    }

    /// Adds the value of each `NAME=value` in `stretch`, and each other word that `is_secret` accepts.
    fn input(&mut self, stretch: Range<usize>, is_secret: impl Fn(&[u8]) -> bool) {
        let mut at = stretch.start;
        while at < stretch.end {
            let name = self.skip(at + usize::from(matches!(self.from(at), [b'"' | b'\'', ..])), is_word);
            let is_pair = matches!(self.from(name), [b'=', next, ..] if !b"=\"' \n".contains(next))
                || matches!(self.from(name), [b'=', b'"' | b'\'', next, ..] if !next.is_ascii_whitespace());
            let value = self.value(if is_pair { name + 1 } else { at }).or_else(|| self.variable(name));
            let end = value.as_ref().map_or(name, |value| value.end).max(at);
            let is_setting = |value: &Range<usize>| !is_among(self.slice(value.clone()), &["true", "false"]);
            let secret =
                value.filter(|value| if is_pair { is_setting(value) } else { is_secret(self.slice(value.clone())) });
            self.found.extend(secret);
            at = self.skip(self.skip(end, |byte| !byte.is_ascii_whitespace()), |byte| byte.is_ascii_whitespace());
        }
    }

    /// The value that an earlier `NAME=value` gives to the `$NAME` at `at`.
    fn variable(&self, at: usize) -> Option<Range<usize>> {
        let start = Some(self.skip(at, |byte| b"${".contains(&byte))).filter(|start| *start > at)?;
        let assignment = [self.slice(start..self.skip(start, is_word)), b"="].concat();
        let from = at.saturating_sub(VARIABLE_REACH);
        self.value(from + memchr::memmem::rfind(self.slice(from..at), &assignment)? + assignment.len())
    }

    /// The quoted or bare value at `from`, unless it only refers to one: `$TOKEN`, `<token>`, or this module's mark.
    pub(super) fn value(&self, from: usize) -> Option<Range<usize>> {
        let escaped = usize::from(self.from(from).starts_with(b"\\\""));
        let quote = self.text.get(from + escaped).copied().filter(|byte| matches!(byte, b'"' | b'\''));
        let start = from + escaped + usize::from(quote.is_some());
        let is_placeholder = matches!(self.from(start), [b'{' | b'<' | b'[', ..]);
        if is_placeholder || self.refers(start) && quote != Some(b'\'') {
            return None;
        }
        let bare = self.bare(start);
        let Some(quote) = quote.filter(|quote| self.opens(*quote, start - 1)) else { return Some(start..bare) };
        let word = self.skip_to(start, |at, byte| byte == quote || byte.is_ascii_whitespace() || self.substitutes(at));
        let phrase = self.skip_to(word, |at, byte| b"\"'\\\n".contains(&byte) || self.substitutes(at));
        let end = match (self.text.get(word), self.text.get(phrase)) {
            (Some(byte), _) if *byte == quote => word,
            (_, Some(byte)) if *byte == quote && bare > start && !may_run(self.slice(start..phrase)) => phrase,
            _ => bare,
        };
        Some(start..end - usize::from(escaped == 1 && self.slice(start..end).ends_with(b"\\")))
    }

    /// Whether the quote at `at` opens a string. After one that closes a string, more commands may follow.
    fn opens(&self, quote: u8, at: usize) -> bool {
        let before = self.slice(at.saturating_sub(QUOTE_REACH)..at);
        let line = before.rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
        memchr::memchr_iter(quote, line).count().is_multiple_of(2)
    }

    fn bare(&self, start: usize) -> usize {
        let escapes_quote = |at| self.from(at).starts_with(b"\\\"");
        self.skip_to(start, |at, byte| {
            byte.is_ascii_whitespace() || b"\"';&|<>(),}".contains(&byte) || self.substitutes(at) || escapes_quote(at)
        })
    }

    fn refers(&self, at: usize) -> bool {
        matches!(self.from(at), [b'$', b'A'..=b'Z' | b'a'..=b'z' | b'_' | b'{' | b'(', ..])
    }

    fn substitutes(&self, at: usize) -> bool {
        matches!(self.from(at), [b'`', ..] | [b'$', b'(' | b'{', ..])
    }

    /// The password in `user:password@host`, or a long user name that stands alone.
    fn userinfo(&self, from: usize) -> Option<Range<usize>> {
        let ends = |at, byte: u8| byte.is_ascii_whitespace() || b"/\"';|<>".contains(&byte) || self.substitutes(at);
        let authority = self.slice(from..self.skip_to(from, ends));
        let userinfo = authority.get(..memchr::memrchr(b'@', authority)?)?;
        let start =
            memchr::memchr(b':', userinfo).map(|colon| colon + 1).or((userinfo.len() >= 20).then_some(0))? + from;
        (!self.refers(start) && !self.from(start).starts_with(MARK.as_bytes())).then_some(start..from + userinfo.len())
    }

    /// The password in `-u user:password`. `docker run -u 1000:1000` has none.
    fn after_colon(&self) -> Option<Range<usize>> {
        let user = self.skip(self.at, |byte| is_blank(byte) || b"=\"'".contains(&byte));
        if user == self.at {
            return None;
        }
        let colon = self.skip(user, |byte| is_word(byte) || b".@+".contains(&byte));
        let is_login = self.from(colon).starts_with(b":") && !self.from(colon).starts_with(b"://");
        let value = self.value(colon + 1).filter(|_| is_login)?;
        let (name, password) = (self.slice(user..colon), self.slice(value.clone()));
        (!name.iter().all(u8::is_ascii_digit) || !password.iter().all(u8::is_ascii_digit)).then_some(value)
    }

    pub(super) fn skip(&self, from: usize, mut accept: impl FnMut(u8) -> bool) -> usize {
        self.skip_to(from, |_, byte| !accept(byte))
    }

    fn skip_to(&self, from: usize, mut stop: impl FnMut(usize, u8) -> bool) -> usize {
        from + self.from(from).iter().zip(from..).take_while(|(byte, at)| !stop(*at, **byte)).count()
    }

    pub(super) fn from(&self, start: usize) -> &'a [u8] {
        self.text.get(start..).unwrap_or_default()
    }

    pub(super) fn slice(&self, range: Range<usize>) -> &'a [u8] {
        self.text.get(range).unwrap_or_default()
    }
}

/// Whether a shell that met `phrase` outside its quotes, as through `eval`, would run a program or write to a path.
fn may_run(phrase: &[u8]) -> bool {
    let Some(operator) = phrase.iter().position(|byte| b";&|<>(".contains(byte)) else { return false };
    let words = phrase.split_at(operator).1.split(|byte| b" \t;&|<>()".contains(byte));
    words
        .filter_map(|word| str::from_utf8(word).ok())
        .any(|word| word.contains(['/', '$']) || word.starts_with('.') || shell::is_program(word))
}

pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

pub(super) fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}
