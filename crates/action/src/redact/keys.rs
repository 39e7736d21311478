//! Private keys in PEM form, with whatever stands beside their lines: numbers, quotes, the signs of a diff.

use std::ops::Range;

use memchr::memmem;

/// The most bytes between two lines of a key.
const GAP: usize = 200;
/// How far back a key is looked for whose first line is missing.
const LONGEST_KEY: usize = 8 << 10;

pub(super) fn find(text: &[u8], found: &mut Vec<Range<usize>>) {
    let mut done = 0;
    for at in memmem::find_iter(text, "PRIVATE KEY") {
        let title = text.get(at.saturating_sub(32)..at).unwrap_or_default();
        let opens = memmem::rfind(title, b"-----BEGIN ");
        let closes = memmem::rfind(title, b"-----END ");
        if at >= done && opens > closes {
            done = body(text, at + "PRIVATE KEY".len(), GAP, found);
        } else if at >= done + GAP && closes.is_some() || done == 0 && closes.is_some() {
            body(text.get(..at).unwrap_or_default(), at.saturating_sub(LONGEST_KEY).max(done), LONGEST_KEY, found);
            done = at;
        }
    }
}

/// Adds the lines of base64 from `start` on that are at most `gap` apart, and gives the place where they end.
fn body(text: &[u8], start: usize, gap: usize, found: &mut Vec<Range<usize>>) -> usize {
    let (mut at, mut end, mut short) = (start, start, None);
    while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty() && at - end <= gap) {
        if rest.starts_with(b"-----END") {
            found.extend(short.filter(|_| end > start));
            return at;
        }
        let length = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(byte)).count();
        let run = rest.get(..length).unwrap_or_default();
        if length >= 16 && run.iter().any(u8::is_ascii_uppercase) {
            found.push(at..at + length);
            (end, short) = (at + length, None);
        } else if run.iter().any(|byte| byte.is_ascii_uppercase() || *byte == b'=') {
            short = Some(at..at + length);
        }
        at += if rest.starts_with(b"\\") { 2 } else { length.max(1) };
    }
    end
}
