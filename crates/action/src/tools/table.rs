//! The tables of this module, and the words in a name.

use crate::{Class, Risk};

/// The rows of a table whose columns are set apart by `|`. Comments and rows of another width are left out.
pub fn rows<const N: usize>(table: &str) -> impl Iterator<Item = [&str; N]> {
    table
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split('|').map(str::trim).collect::<Vec<_>>().try_into().ok())
}

/// Whether `word` is in a list of words set apart by spaces.
pub fn listed(list: &str, word: &str) -> bool {
    !word.is_empty() && list.as_bytes().split(|&byte| byte == b' ').any(|entry| entry == word.as_bytes())
}

/// The words of a name in lower case, whether it is written `like_this`, `like-this` or `likeThis`.
pub fn name_words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for piece in name.split(|c: char| !c.is_alphanumeric()).filter(|piece| !piece.is_empty()) {
        let mut word = String::new();
        let mut after_lower = false;
        for c in piece.chars() {
            if c.is_uppercase() && after_lower {
                words.push(std::mem::take(&mut word));
            }
            after_lower = c.is_lowercase();
            word.extend(c.to_lowercase());
        }
        words.push(word);
    }
    words
}

/// `word` without the ending of an English plural.
pub fn singular(word: &str) -> std::borrow::Cow<'_, str> {
    if let Some(stem) = word.strip_suffix("ies").filter(|stem| stem.len() > 2) {
        return format!("{stem}y").into();
    }
    let long = word.strip_suffix("es").filter(|stem| ["ch", "sh", "ss", "x"].iter().any(|end| stem.ends_with(end)));
    long.or_else(|| word.strip_suffix('s').filter(|stem| stem.len() > 1 && !stem.ends_with(['s', 'u'])))
        .unwrap_or(word)
        .into()
}

/// The class that `name` spells, in any letter case.
pub(super) fn class(name: &str) -> Option<Class> {
    serde_json::from_value(name.to_uppercase().into()).ok()
}

pub(super) fn risk(name: &str) -> Option<Risk> {
    serde_json::from_value(name.into()).ok()
}
