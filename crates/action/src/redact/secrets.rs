//! Finds secrets in one pass over the words of a text.

use std::ops::Range;

use memchr::memmem;

use super::{MARK, tokens};

/// How far back quotes are counted.
const QUOTE_REACH: usize = 256;

/// A name that ends in one of these, in any case and with any `-` or `_`, names a secret.
#[rustfmt::skip]
const SECRET_ENDINGS: &[&str] = &[
    "password", "passwd", "passphrase", "secret", "token", "apikey", "accesskey", "secretkey", "privatekey",
    "signingkey", "encryptionkey", "masterkey", "accountkey", "keybase", "keydata", "credential", "credentials",
    "authorization", "cookie", "approvaltopic", "ntfytopic",
];
/// These do so only after a `-` or `_`, or in capitals.
const SHORT_ENDINGS: &[&str] = &["pass", "pwd", "auth", "pat"];
/// Parameters that are secret in a URL alone.
const URL_PARAMETERS: &[&str] = &["key", "sig", "signature", "x-amz-signature", "auth", "jwt", "pass", "pwd"];
const SCHEMES: &[&str] = &["bearer", "basic", "token", "bot"];
/// Programs that take a password after `-p`, and whether it must be attached.
const PASSWORD_PROGRAMS: &[(&str, bool)] = &[
    ("mysql", true),
    ("mysqldump", true),
    ("mysqladmin", true),
    ("mariadb", true),
    ("sshpass", false),
    ("login", false),
];
/// The rest of such a URL is the secret.
const WEBHOOKS: &[&str] = &["hooks.slack.com/services/", "discord.com/api/webhooks/", "ntfy.sh/"];

/// The places of the secrets in `text`.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut scanner = Scanner { text: text.as_bytes(), at: 0, password_flag: None };
    std::iter::from_fn(|| scanner.next_secret()).collect()
}

struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
    /// Set from a program that takes a password after `-p` to the end of its command.
    password_flag: Option<bool>,
}

impl<'a> Scanner<'a> {
    fn next_secret(&mut self) -> Option<Range<usize>> {
        loop {
            let start = self.skip(self.at, |byte| !is_word(byte));
            if self.password_flag.is_some() && self.slice(self.at..start).iter().any(|byte| b"\n;|&".contains(byte)) {
                self.password_flag = None;
            }
            self.at = self.skip(start, is_word);
            if start == self.at {
                return None;
            }
            if let Some(secret) = self.secret_at(start).filter(|secret| !secret.is_empty()) {
                self.at = self.at.max(secret.end);
                return Some(secret);
            }
        }
    }

    /// The secret that the word from `start` is, or introduces.
    fn secret_at(&mut self, start: usize) -> Option<Range<usize>> {
        let (word, rest) = (self.slice(start..self.at), self.from(self.at));
        if word.len() >= tokens::MIN_BYTES || rest.starts_with(b".") {
            if let Some(length) = tokens::length(self.from(start), word.len()) {
                return Some(start..start + length);
            }
            if let Some(webhook) = WEBHOOKS.iter().find(|it| self.from(start).starts_with(it.as_bytes())) {
                let path = start + webhook.len();
                return Some(path..self.skip(path, |byte| is_word(byte) || byte == b'/')).filter(|it| it.len() >= 12);
            }
        }
        if rest.starts_with(b"://") {
            return self.userinfo(self.at + 3);
        }
        match word {
            b"-----BEGIN" => return self.pem_block(),
            b"-u" | b"--user" | b"--proxy-user" => return self.after_colon(),
            [b'-', b'p', attached @ ..] if self.password_flag.is_some() => {
                let spaced = attached.is_empty() && self.password_flag == Some(false);
                return self.value(if spaced { self.skip(self.at, is_blank) } else { start + 2 });
            }
            [b'B' | b'b', b'e', b'a', b'r', b'e', b'r'] => {
                return self
                    .value(self.skip(self.at, is_blank))
                    .filter(|it| it.len() >= 8 && !is_plain(self.slice(it.clone())));
            }
            [b'm' | b's' | b'l', ..] => {
                let program = PASSWORD_PROGRAMS.iter().find(|(name, _)| name.as_bytes() == word);
                self.password_flag = program.map(|(_, attached)| *attached).or(self.password_flag);
            }
            _ => {}
        }
        self.assigned(start)
    }

    /// The value in `NAME=value`, `"name": "value"`, `Name: value` or `--name value`, if the name is a secret's.
    fn assigned(&self, start: usize) -> Option<Range<usize>> {
        let name = self.slice(start..self.at);
        let closed = self.skip(self.at, |byte| matches!(byte, b'"' | b'\'' | b'\\' | b']'));
        let sign = self.skip(closed, is_blank);
        let spaced = sign > closed && closed == self.at;
        let after_sign = match self.from(sign) {
            [b'=', b'=', ..] | [b':', b':', ..] => return None,
            [b'=', b'>', ..] | [b':', b'=', ..] => sign + 2,
            [b'=' | b':', ..] => sign + 1,
            // `aws configure set aws_secret_access_key VALUE`
            [first, ..] if spaced && *first != b'-' && (name.starts_with(b"--") || name.starts_with(b"aws_")) => sign,
            _ => return None,
        };
        let in_url = matches!(self.text.get(start.wrapping_sub(1)), Some(b'?' | b'&'));
        if !(names_secret(name) || in_url && is_among(name, URL_PARAMETERS)) {
            return None;
        }
        let tight = self.from(self.at).starts_with(b"=");
        let from = if tight { after_sign } else { self.skip(after_sign, is_blank) };
        let first = self.slice(from..self.skip(from, is_word));
        let scheme = is_among(first, SCHEMES) && self.from(from + first.len()).starts_with(b" ");
        let callee = self.skip(from, |byte| byte.is_ascii_alphabetic() || b"_.".contains(&byte));
        if callee > from && matches!(self.text.get(callee), Some(b'(' | b'[')) {
            return None;
        }
        let mut value = self.value(if scheme { from + first.len() + 1 } else { from })?;
        while ends_with(name, "cookie") && self.from(value.end).starts_with(b"; ") {
            match self.value(value.end + 2).filter(|next| self.slice(next.clone()).contains(&b'=')) {
                Some(next) => value.end = next.end,
                None => break,
            }
        }
        let text = self.slice(value.clone());

        // In source code, `token = next_token` and `password: string` hold no secret.
        let is_setting = tight || after_sign == sign || !name.iter().any(u8::is_ascii_lowercase);
        let is_code = value.start == from && (is_identifier(text) && !is_setting || text == name);
        (!is_code && !is_among(text, &["true", "false", "null", "none"])).then_some(value)
    }

    /// The quoted or bare value at `from`, unless it only refers to one: `$TOKEN`, `<token>`, or this module's mark.
    fn value(&self, from: usize) -> Option<Range<usize>> {
        let escaped = usize::from(self.from(from).starts_with(b"\\\""));
        let quote = self.text.get(from + escaped).copied().filter(|byte| matches!(byte, b'"' | b'\''));
        let start = from + escaped + usize::from(quote.is_some());
        if matches!(self.from(start), [b'{' | b'<' | b'[', ..]) || self.refers(start) && quote != Some(b'\'') {
            return None;
        }
        let bare = self.bare(start);
        let Some(quote) = quote.filter(|quote| self.opens(*quote, start - 1)) else { return Some(start..bare) };
        let word = self.skip_to(start, |at, byte| byte == quote || byte.is_ascii_whitespace() || self.substitutes(at));
        let phrase =
            self.skip_to(word, |_, byte| !is_word(byte) && !b" .,!?@#%^*+=".contains(&byte) && byte.is_ascii());
        let end = match (self.text.get(word), self.text.get(phrase)) {
            (Some(byte), _) if *byte == quote => word,
            (_, Some(byte)) if *byte == quote && word > start && word == bare => phrase,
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

    /// The lines of base64 after the header of a private key.
    fn pem_block(&self) -> Option<Range<usize>> {
        let header = self.slice(self.at..self.text.len().min(self.at + 48));
        let dashes = memmem::find(header, b"-----")?;
        memmem::find(header.get(..dashes)?, b"PRIVATE KEY")?;
        let start = self.at + dashes + 5;
        let mut end = start;
        loop {
            let line = self.skip(end, |byte| byte.is_ascii_whitespace());
            let line = line
                + usize::from(
                    matches!(self.text.get(line), Some(b'+' | b'-')) && !self.from(line).starts_with(b"-----"),
                );
            let stop = self.skip(line, |byte| byte.is_ascii_alphanumeric() || b"+/=\\".contains(&byte));
            let is_header = [&b"Proc-Type: "[..], b"DEK-Info: "].iter().any(|it| self.from(line).starts_with(it));
            let last =
                self.from(self.skip(stop, |byte| byte.is_ascii_whitespace() || byte == b'+')).starts_with(b"-----END");
            end = match stop - line {
                _ if is_header => self.skip(line + 11, |byte| is_word(byte) || byte == b','),
                1.. if last => return Some(start..stop),
                16.. => stop,
                _ => return Some(start..end),
            };
        }
    }

    fn skip(&self, from: usize, mut accept: impl FnMut(u8) -> bool) -> usize {
        self.skip_to(from, |_, byte| !accept(byte))
    }

    fn skip_to(&self, from: usize, mut stop: impl FnMut(usize, u8) -> bool) -> usize {
        from + self.from(from).iter().zip(from..).take_while(|(byte, at)| !stop(*at, **byte)).count()
    }

    fn from(&self, start: usize) -> &'a [u8] {
        self.text.get(start..).unwrap_or_default()
    }

    fn slice(&self, range: Range<usize>) -> &'a [u8] {
        self.text.get(range).unwrap_or_default()
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

fn is_among(word: &[u8], words: &[&str]) -> bool {
    words.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(word))
}

fn is_plain(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_lowercase)
}

fn is_identifier(text: &[u8]) -> bool {
    text.len() < 24 && text.iter().all(|byte| byte.is_ascii_alphabetic() || b"_.:".contains(byte))
}

pub(super) fn names_secret(name: &[u8]) -> bool {
    let capitals = !name.iter().any(u8::is_ascii_lowercase);
    let last = name.rsplit(|byte| matches!(byte, b'-' | b'_')).next().unwrap_or_default();
    let short = (last.len() < name.len() || name == b"PASS") && is_among(last, SHORT_ENDINGS);
    short || capitals && name.ends_with(b"_KEY") || SECRET_ENDINGS.iter().any(|ending| ends_with(name, ending))
}

/// In any letter case, and skipping the `-` and `_` in `name`.
fn ends_with(name: &[u8], ending: &str) -> bool {
    let mut letters = name.iter().rev().take(32).filter(|byte| byte.is_ascii_alphanumeric());
    ending.bytes().rev().all(|wanted| letters.next().is_some_and(|letter| letter.eq_ignore_ascii_case(&wanted)))
}
