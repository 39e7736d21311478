//! Most commands are one pipeline of plain words. Those are split here, in a fraction of the parser's time.

use super::word::plain;
use crate::shell::{Value, Walker};
use crate::words::listed;

/// The first words that the parser doesn't take for a program's name.
const KEYWORDS: &str = "if then elif else fi for in do done while until case esac select function time coproc export declare local \
    readonly typeset exit return break continue";
const LONGEST: usize = 1024;

/// A command as written, and its words.
type Stage<'a> = (&'a str, Vec<Value<'a>>);

impl Walker<'_> {
    /// Follows a whole call. No function or variable is known yet, so a plain word means what it says.
    pub(in crate::shell) fn whole_command(&mut self, text: &str) {
        let Some(stages) = stages(text) else { return self.source(text) };
        self.nested(|walker| {
            walker.pipeline(&stages, |(text, _)| Some(text), |walker, (text, words)| walker.launch(words, text));
        });
    }
}

/// `None` if `text` is more than plain words and pipes.
fn stages(text: &str) -> Option<Vec<Stage<'_>>> {
    if text.len() > LONGEST || text.bytes().fold(u8::MAX, u8::min) < b' ' {
        return None;
    }
    let (mut stages, mut words) = (Vec::new(), Vec::with_capacity(8));
    let (mut start, mut rest) = (text, text);
    loop {
        rest = rest.trim_ascii_start();
        let length = match rest.as_bytes() {
            [] | [b'|', ..] => {
                let written = start.strip_suffix(rest)?.trim_ascii();
                let name: &Value<'_> = words.first()?;
                if name.text.contains('=') || listed(KEYWORDS, &name.text) {
                    return None;
                }
                stages.push((written, std::mem::take(&mut words)));
                let Some(next) = rest.strip_prefix('|') else { return Some(stages) };
                (start, rest) = (next, next);
                continue;
            }
            [quote @ (b'\'' | b'"'), tail @ ..] => tail.iter().position(|byte| byte == quote)? + 2,
            bytes => bytes.iter().position(|&byte| byte == b' ').unwrap_or(bytes.len()),
        };
        let (word, tail) =
            rest.split_at_checked(length).filter(|(_, tail)| tail.is_empty() || tail.starts_with(' '))?;
        words.push(Value::exact(plain(word)?));
        rest = tail;
    }
}
