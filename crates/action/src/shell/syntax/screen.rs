//! Keeps from the parser the input on which it would take long or overflow the stack.

use super::braces;
use crate::shell::limits;

const TOO_DEEP: &str = "it is nested too deeply";
/// A shorter text can't nest far enough to matter.
const HARMLESS_SIZE: usize = 200;

/// Why `text` is not given to the parser, if it isn't.
pub(super) fn refusal(text: &str) -> Option<&'static str> {
    if text.len() > limits::SIZE {
        Some("it is too long to check")
    } else if text.bytes().fold(u8::MAX, u8::min) <= braces::LAST_MARK {
        Some("it holds control characters")
    } else if text.contains('\r') && text.contains("\\\r") {
        Some("a backslash stands before a carriage return")
    } else if text.split('\r').skip(1).any(|after| !after.starts_with('\n')) {
        Some("a carriage return stands inside a line")
    } else if text.len() > HARMLESS_SIZE {
        brackets(text)
    } else {
        None
    }
}

struct Open {
    at: usize,
    closer: u8,
    /// Whether it opens `${` or `$(`, whose text the parser reads again at each level.
    expands: bool,
    /// The quotes that had been passed where it opened.
    quotes: u8,
}

/// Measures the brackets outside quoted here-documents. Quoting is followed only roughly, which errs towards refusing.
fn brackets(text: &str) -> Option<&'static str> {
    let bytes = text.as_bytes();
    let (mut open, mut quotes, mut at, mut delimiter) = (Vec::<Open>::new(), 0, 0, None);
    // The parser takes each `time` or `coproc` as a level, and doesn't count them.
    let mut keywords = 0;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' => at += 1,
            b'\'' => quotes ^= 1,
            b'"' => quotes ^= 2,
            b'<' => delimiter = delimiter.or_else(|| quoted_delimiter(text.get(at..)?)),
            b't' | b'c'
                if bytes.get(at..).is_some_and(|rest| rest.starts_with(b"time") || rest.starts_with(b"coproc")) =>
            {
                keywords += 1;
                if keywords > limits::BRACKETS {
                    return Some(TOO_DEEP);
                }
            }
            b'\n' => {
                keywords = 0;
                if let Some(name) = delimiter.take() {
                    at += memchr::memmem::find(bytes.get(at..)?, format!("{name}\n").as_bytes())?;
                }
            }
            b'(' | b'[' | b'{' => {
                let closer = if byte == b'(' { b')' } else { byte + 2 };
                open.push(Open { at, closer, expands: bytes.get(at.wrapping_sub(1)) == Some(&b'$'), quotes });
                let levels = open.iter().filter(|open| open.expands).count();
                let parameters = open.iter().filter(|open| open.expands && open.closer == b'}').count();
                if open.len() > limits::BRACKETS
                    || parameters > limits::PARAMETER_DEPTH
                    || levels * text.len() > limits::FUEL
                {
                    return Some(TOO_DEEP);
                }
            }
            b')' | b']' | b'}' => {
                let closes = |open: &Open| open.closer == byte && (!open.expands || open.quotes == quotes);
                if let Some(index) = open.iter().rposition(closes) {
                    if open
                        .get(index)
                        .is_some_and(|open| at - open.at > limits::EXPRESSION && is_expression(bytes, open, at))
                    {
                        return Some("one of its expressions is too long to check");
                    }
                    open.truncate(index);
                }
            }
            _ => {}
        }
        at += 1;
    }
    None
}

/// `E`, if `text` starts with `<<'E'` or `<<"E"`.
fn quoted_delimiter(text: &str) -> Option<&str> {
    let name = text.strip_prefix("<<")?.trim_start_matches(['-', ' ']).strip_prefix(['\'', '"'])?;
    name.get(..name.bytes().take(64).position(|byte| matches!(byte, b'\'' | b'"'))?)
}

/// Whether the parser builds a tree for each operator between `open` and `end`: in a sum, a test or a subscript.
fn is_expression(bytes: &[u8], open: &Open, end: usize) -> bool {
    let byte = |at: usize| bytes.get(at).copied().unwrap_or(b' ');
    let (first, before) = (byte(open.at), byte(open.at.wrapping_sub(1)));
    match first {
        b'(' => byte(open.at + 1) == b'(' && !before.is_ascii_alphanumeric(),
        b'[' => {
            open.expands
                || byte(open.at + 1) == b'[' && byte(open.at + 2) == b' '
                || matches!(byte(end + 1), b'=' | b'+')
        }
        _ => open.expands,
    }
}
