//! Text without the escape codes that colour a terminal's output, which may stand in the middle of a secret.

use std::ops::Range;

/// The start of a code: as a terminal gets it, in JSON, and as [`make_visible`](super::make_visible) shows it.
const OPENERS: [&str; 3] = ["\u{1b}[", "\\u001b[", "⟨U+001B⟩["];

pub(super) struct Uncoloured {
    pub(super) text: String,
    /// Each place in `text` where a code stood, with the bytes of all codes up to there.
    removed: Vec<(usize, usize)>,
}

impl Uncoloured {
    /// `None` if `coloured` has no codes.
    pub(super) fn new(coloured: &str) -> Option<Self> {
        let (mut plain, mut copied) = (Self { text: String::new(), removed: Vec::new() }, 0);
        for bracket in memchr::memchr_iter(b'[', coloured.as_bytes()) {
            let (head, tail) = coloured.split_at_checked(bracket + 1)?;
            let Some(opener) = OPENERS.iter().find(|opener| head.ends_with(**opener)) else { continue };
            let numbers = tail.bytes().take_while(|byte| byte.is_ascii_digit() || b";?".contains(byte)).count();
            if let Some(kept) = head.get(copied..head.len() - opener.len())
                && tail.as_bytes().get(numbers).is_some_and(u8::is_ascii_alphabetic)
            {
                plain.text.push_str(kept);
                copied = head.len() + numbers + 1;
                plain.removed.push((plain.text.len(), copied - plain.text.len()));
            }
        }
        plain.text.push_str(coloured.get(copied..).filter(|_| copied > 0)?);
        Some(plain)
    }

    /// Where `place` lies in the coloured text.
    pub(super) fn original(&self, place: Range<usize>) -> Range<usize> {
        let shifted = |byte: usize| {
            let codes = self.removed.partition_point(|&(at, _)| at <= byte);
            byte + self.removed.get(codes.wrapping_sub(1)).map_or(0, |&(_, bytes)| bytes)
        };
        shifted(place.start)..shifted(place.end.saturating_sub(1)) + 1
    }
}
