//! Secrets that follow their name: in settings, options, code, markup and sentences.

use std::ops::Range;

use super::names::{ends_with, hints_at_secret, is_among, looks_made_up, looks_random, names_password, names_secret};
use super::secrets::{Scanner, is_blank, is_word};

/// Parameters that are secret in a URL alone.
const URL_PARAMETERS: &[&str] = &["key", "sig", "signature", "x-amz-signature", "auth", "jwt", "pass", "pwd"];
const SCHEMES: &[&str] = &["bearer", "basic", "token", "bot"];
/// After one of these, `name value` is a setting.
const SETTERS: &[&str] = &["env", "set", "setenv", "setx", "config", "-x", "-gx", "-ux", "--global", "define"];
const KINDS_OF_KEY: &[&str] = &["api", "secret", "access", "private", "license", "encryption"];
/// What stands where a password could, and is none.
#[rustfmt::skip]
const NO_PASSWORDS: &[&str] = &[
    "string", "str", "bytes", "text", "any", "nil", "undefined", "optional", "value", "input", "wrong", "incorrect", "correct",
    "invalid", "valid", "empty", "blank", "null", "none", "weak", "short", "long", "right", "secure", "safe", "fine", "there",
    "here", "hidden", "visible", "shown", "unknown", "reset", "sent", "set", "not", "too", "the",
];

impl<'a> Scanner<'a> {
    /// The secret that the word from `start` names.
    pub(super) fn named(&self, start: usize) -> Option<Range<usize>> {
        let name = self.slice(start..self.at);
        if name.len() < 2 {
            return None;
        }
        let in_url = matches!(self.from(start.wrapping_sub(1)), [b'?' | b'&', ..]);
        let is_key = || name.eq_ignore_ascii_case(b"key") && is_among(self.word_before(start), KINDS_OF_KEY);
        if names_secret(name) || in_url && is_among(name, URL_PARAMETERS) || is_key() {
            let value = self.assigned(name).or_else(|| self.in_markup(start)).or_else(|| self.after_space(start));
            let value = value.or_else(|| self.before_name(start))?;
            (!is_among(self.slice(value.clone()), &["true", "false", "null", "none"])).then_some(value)
        } else if name.eq_ignore_ascii_case(b"by") {
            let mut before = self.slice(start.saturating_sub(48)..start).split(|byte| *byte == b' ');
            self.quoted(self.skip(self.at, is_blank)).filter(|_| before.any(|word| is_among(word, &["identified"])))
        } else if !in_url && hints_at_secret(name) {
            let value =
                self.second_argument(name).or_else(|| self.assigned(name)).or_else(|| self.after_space(start))?;
            (looks_random(self.slice(value.clone())) && looks_made_up(self.slice(value.clone()))).then_some(value)
        } else {
            None
        }
    }

    /// The value in `NAME=value`, `"name": "value"`, `Name: value` or `name: type = "value"`.
    fn assigned(&self, name: &[u8]) -> Option<Range<usize>> {
        let sign = self.skip(self.name_end(), is_blank);
        let after_sign = match self.from(sign) {
            [b'=', b'=', ..] | [b':', b':', ..] => return None,
            [b'=', b'>', ..] | [b':' | b'?', b'=', ..] => sign + 2,
            [b'=' | b':', ..] => sign + 1,
            _ => return self.after_type(sign),
        };
        let tight = self.from(self.at).starts_with(b"=");
        let from = if tight { after_sign } else { self.skip(after_sign, is_blank) };
        if let Some(value) = self.after_type(from).filter(|_| !tight) {
            return Some(value);
        }
        let from = if tight { from } else { self.past_decoration(from) };
        let first = self.word_at(from);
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

        // In source code, `token = next_token` and `password: string` hold no secret.
        let text = self.slice(value.clone());
        let is_identifier =
            text.len() < 24 && text.iter().all(|byte| byte.is_ascii_alphabetic() || b"_.:".contains(byte));
        let is_setting = tight || !name.iter().any(u8::is_ascii_lowercase) || self.is_word_password(name, &value);
        let is_code = value.start == from && (is_identifier && !is_setting && !looks_random(text) || text == name);
        (!is_code).then_some(value)
    }

    /// The quoted value in `type = "value"`.
    fn after_type(&self, from: usize) -> Option<Range<usize>> {
        let is_in_type = |byte: &&u8| byte.is_ascii_alphanumeric() || b"&?|[]<>_ ".contains(byte);
        let sign = from + self.from(from).iter().take(32).take_while(is_in_type).count();
        let is_typed = sign > from && self.from(sign - 1).starts_with(b" = ");
        self.quoted(sign + 2).filter(|_| is_typed)
    }

    /// The value in `<name>value</name>`, `define('NAME', 'value')` or `name: NAME, value: …`.
    fn in_markup(&self, start: usize) -> Option<Range<usize>> {
        let end = self.name_end();
        let next = self.skip(end, |byte| byte.is_ascii_whitespace() || b",\"".contains(&byte));
        match (self.from(start.wrapping_sub(1)), self.from(end)) {
            ([b'<', ..], [b'>', ..]) => self.value(end + 1).filter(|value| self.from(value.end).starts_with(b"</")),
            (_, [b'(', ..]) if names_password(self.slice(start..self.at)) => self.quoted(end + 1),
            _ if self.word_at(next).eq_ignore_ascii_case(b"value") => {
                let sign = self.skip(next + "value".len(), |byte| byte == b'"');
                self.value(self.skip(sign + 1, is_blank)).filter(|_| matches!(self.from(sign), [b'=' | b':', ..]))
            }
            (_, [b',', ..]) if self.from(start.wrapping_sub(2)).starts_with(b"(") => {
                self.quoted(self.skip(end + 1, is_blank))
            }
            _ => None,
        }
    }

    /// The value in `--name value`, `ENV NAME value`, `PASSWORD 'value'` or "the password for staging is value".
    fn after_space(&self, start: usize) -> Option<Range<usize>> {
        let (name, end) = (self.slice(start..self.at), self.name_end());
        let from = Some(self.skip(end, is_blank))
            .filter(|&from| from > end && !matches!(self.from(from), [b'-', next, ..] if *next != b' '))?;
        let is_quoted = matches!(self.from(from), [b'\'', ..]);
        if name.starts_with(b"--") || self.is_set(start) || is_quoted && names_password(name) {
            return self.value(from);
        }
        let stated = self.after_verb(from);
        let from = self.past_decoration(stated.unwrap_or(from));
        let mut value = self.value(from)?;
        value.end -= usize::from(self.slice(value.clone()).ends_with(b"."));
        let is_told = stated.is_some() && (value.start > from || self.is_word_password(name, &value));
        let text = self.slice(value.clone());
        let is_likely = looks_made_up(text) && (stated.is_some() || names_password(name) || looks_random(text));
        (is_told || is_likely).then_some(value)
    }

    /// The value in "use value as the password".
    fn before_name(&self, start: usize) -> Option<Range<usize>> {
        let before = self.slice(start.saturating_sub(128)..start);
        let head = [&b" as the "[..], b" as my ", b" as "].into_iter().find_map(|words| before.strip_suffix(words))?;
        let value = head.rsplit(u8::is_ascii_whitespace).next()?;
        let end = start - (before.len() - head.len());
        self.value(self.past_decoration(end - value.len())).filter(|value| looks_made_up(self.slice(value.clone())))
    }

    /// The value in `login("user", "value")` or `auth=("user", "value")`.
    fn second_argument(&self, name: &[u8]) -> Option<Range<usize>> {
        let open = self.skip(self.at, |byte| byte == b'=');
        let list = self
            .slice(open..self.text.len().min(open + 96))
            .strip_prefix(b"(")
            .filter(|_| is_among(name, &["login", "auth"]))?;
        let comma = list.iter().position(|byte| b",)".contains(byte))?;
        self.quoted(self.skip(open + comma + 2, is_blank))
    }

    /// The start of the value at `from`, after what Markdown, YAML or SQL put ahead of one.
    fn past_decoration(&self, from: usize) -> usize {
        match self.from(from) {
            [b'*', b'*', b' ', ..] => self.past_backtick(from + 3),
            [b'|' | b'>', b'\n', b' ', ..] | [b'|' | b'>', b'-', b'\n', b' ', ..] => {
                let line = self.skip(from + 2, |byte| byte.is_ascii_whitespace());
                // To a shell, that line would be the next command of a pipe.
                if looks_made_up(self.word_at(line)) { line } else { from }
            }
            [b'N', b'\'', ..] => from + 1,
            _ => self.past_backtick(from),
        }
    }

    /// A shell would run what stands in backticks, so only what is no likely command counts.
    fn past_backtick(&self, from: usize) -> usize {
        from + usize::from(self.from(from).starts_with(b"`") && looks_made_up(self.word_at(from + 1)))
    }

    /// The place after `is`, `for staging is` or `for staging:`, if that stands at `from`.
    fn after_verb(&self, from: usize) -> Option<usize> {
        let (mut at, most_words) = (from, if is_among(self.word_at(from), &["for", "of", "on"]) { 5 } else { 1 });
        for _ in 0..most_words {
            let word = Some(self.word_at(at)).filter(|word| !word.is_empty())?;
            let ends_in_colon = self.from(at + word.len()).starts_with(b": ") && at > from;
            at = self.skip(at + word.len(), |byte| is_blank(byte) || byte == b':');
            if is_among(word, &["is", "was", "to", "-"]) || ends_in_colon {
                return Some(at).filter(|_| is_among(word, &["is", "was"]) || looks_made_up(self.word_at(at)));
            }
        }
        None
    }

    /// Whether `value` is one plain word that ends its line and is given as a password.
    fn is_word_password(&self, name: &[u8], value: &Range<usize>) -> bool {
        let text = self.slice(value.clone());
        let describes = is_among(text, NO_PASSWORDS) || text.ends_with(b"ed") || text.ends_with(b"ing");
        names_password(name)
            && matches!(self.from(value.end), [] | [b'\n' | b'\r', ..])
            && text.iter().all(u8::is_ascii_alphanumeric)
            && !describes
            && !names_password(text)
    }

    /// Whether the name at `start` follows a word that sets it, as in `npm config set //host/:_authToken`.
    fn is_set(&self, start: usize) -> bool {
        let before = self.slice(start.saturating_sub(128)..start);
        let whole_name = start - before.iter().rev().take_while(|byte| !byte.is_ascii_whitespace()).count();
        // "set password rules" is a sentence.
        let is_plain_word = whole_name == start && self.slice(start..self.at).iter().all(u8::is_ascii_lowercase);
        !is_plain_word && is_among(self.word_before(whole_name), SETTERS)
    }

    /// The end of the present word, with the quotes and brackets that close it.
    fn name_end(&self) -> usize {
        let end = self.skip(self.at, |byte| matches!(byte, b'"' | b'\'' | b'\\' | b']'));
        // Bold type, as in `**Password**: …`.
        end + if self.from(end).starts_with(b"**") { 2 } else { 0 }
    }

    fn quoted(&self, from: usize) -> Option<Range<usize>> {
        self.value(from).filter(|value| value.start > from)
    }

    fn word_at(&self, start: usize) -> &'a [u8] {
        self.slice(start..self.skip(start, is_word))
    }

    /// The word that one space parts from `start`.
    fn word_before(&self, start: usize) -> &'a [u8] {
        let before = self.slice(start.saturating_sub(16)..start).strip_suffix(b" ").unwrap_or_default();
        before.rsplit(|byte| !is_word(*byte)).next().unwrap_or_default()
    }
}
