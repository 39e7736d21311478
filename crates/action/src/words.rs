//! Lists, tables and patterns of words, and the words in a name.

use std::borrow::Cow;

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
pub fn singular(word: &str) -> Cow<'_, str> {
    if let Some(stem) = word.strip_suffix("ies").filter(|stem| stem.len() > 2) {
        return format!("{stem}y").into();
    }
    let long = word.strip_suffix("es").filter(|stem| ["ch", "sh", "ss", "x"].iter().any(|end| stem.ends_with(end)));
    long.or_else(|| word.strip_suffix('s').filter(|stem| stem.len() > 1 && !stem.ends_with(['s', 'u'])))
        .unwrap_or(word)
        .into()
}

/// Whether `text` fits `pattern`, in which `*` stands for any text.
pub fn fits(pattern: &str, text: &str) -> bool {
    match pattern.split_once('*') {
        None => pattern == text,
        Some((head, rest)) => text.strip_prefix(head).is_some_and(|text| match rest.split_once('*') {
            None => text.ends_with(rest),
            Some((middle, tail)) => text.split_once(middle).is_some_and(|(_, text)| fits(&format!("*{tail}"), text)),
        }),
    }
}

/// Whether `text` fits one of the space-separated patterns of `list`.
pub fn fits_any(list: &str, text: &str) -> bool {
    list.split(' ').any(|pattern| fits(pattern, text))
}

/// The first line of `text`, cut at `limit` characters. A cut is marked.
pub fn shortened(text: &str, limit: usize) -> Cow<'_, str> {
    let mut letters = text.char_indices().enumerate();
    match letters.find(|(count, (_, letter))| *count == limit || *letter == '\n') {
        Some((_, (end, _))) => format!("{}…", text.get(..end).unwrap_or_default()).into(),
        None => text.into(),
    }
}
