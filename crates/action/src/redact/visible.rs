//! Characters that hide or reorder what a person reads.

use std::borrow::Cow;

/// `text` with its control, invisible and direction-changing characters spelled out. Line feeds and tabs stay.
pub fn make_visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len() + 16);
    let mut before = ' ';
    for letter in text.chars() {
        // One joiner or style selector is part of the emoji before it.
        let in_emoji = matches!(letter, '\u{200d}' | '\u{fe0f}') && is_pictogram(before);
        if is_hidden(letter) && !in_emoji {
            shown.push_str(&format!("⟨U+{:04X}⟩", u32::from(letter)));
        } else {
            shown.push(letter);
        }
        before = letter;
    }
    shown.into()
}

fn is_pictogram(letter: char) -> bool {
    matches!(letter, '\u{2190}'..='\u{27bf}' | '\u{2b00}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}')
}

fn is_hidden(letter: char) -> bool {
    match letter {
        ' '..='~' | '\n' | '\t' => false,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{2800}'
        | '\u{3164}' => true,
        '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' => true,
        '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}' => true,
        '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}' => true,
        // A shell doesn't split words at these spaces. The wide one is everyday Japanese and Chinese, and can be seen.
        _ => letter.is_control() || letter.is_whitespace() && letter != '\u{3000}',
    }
}
