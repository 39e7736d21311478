//! Which words of a command the tables call secret. The command may stand in any text, so it is split only roughly.

use super::{Invocation, Role, Trait, find, takes_secrets};
use crate::shell::Value;

/// The most words of one command that are read, and the most bytes.
const MOST_WORDS: usize = 64;
const MOST_BYTES: usize = 2048;

#[derive(Default)]
pub(crate) struct SecretOperands {
    /// Where each secret begins in the text after the program's name.
    pub(crate) starts: Vec<usize>,
    /// Whether what the command reads is a secret, as with `sudo -S`.
    pub(crate) input: bool,
}

/// The secrets of the program `name`, which `rest` follows. `None` if it never takes any.
pub(crate) fn secret_operands(name: &[u8], rest: &str) -> Option<SecretOperands> {
    let (name, rule) = find(str::from_utf8(name).ok().filter(|_| takes_secrets(name))?)?;
    let words = words(rest.get(..rest.floor_char_boundary(MOST_BYTES))?);
    let call = Invocation::read(name, rule, &words, "");
    let values = call.given.iter().filter_map(|(option, value)| option.role().zip(value.as_ref()));
    let operands = call.operands.iter().enumerate().map(|(index, operand)| (call.role(index), operand));
    let starts = values.chain(operands).filter_map(|(role, value)| {
        let secret = match role {
            Role::Secret => &value.text,
            Role::SecretPair => value.text.split_once(['=', ':', '%'])?.1,
            _ => return None,
        };
        // Each value is a piece of `rest`.
        secret.as_ptr().addr().checked_sub(rest.as_ptr().addr()).filter(|&start| start < rest.len())
    });
    Some(SecretOperands { starts: starts.collect(), input: call.has(Trait::SecretInput) })
}

/// The words up to the end of the command, which may also be a list in code: `["docker", "login", "-p", "…"]`.
fn words(text: &str) -> Vec<Value<'_>> {
    let list = text.strip_prefix(['"', '\'']).filter(|rest| rest.starts_with(','));
    let separates = |letter| matches!(letter, ' ' | '\t') || list.is_some() && matches!(letter, ',' | '\n' | '[');
    let (mut words, mut rest) = (Vec::new(), list.unwrap_or(text));
    while rest.starts_with(separates) && words.len() < MOST_WORDS {
        rest = rest.trim_start_matches(separates).trim_start_matches("\\\n").trim_start_matches(separates);
        let mut quote = None;
        let ends = |letter: char| {
            quote = match quote {
                None if matches!(letter, '"' | '\'') => Some(letter),
                open => open.filter(|open| *open != letter),
            };
            quote.is_none() && (separates(letter) || "\n;&|<>)`".contains(letter) || list.is_some() && letter == ']')
        };
        let (word, after) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
        words.extend((!word.is_empty()).then(|| Value::exact(word.trim_matches(['"', '\'']))));
        rest = after;
    }
    words
}
