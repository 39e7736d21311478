//! Finds card numbers, identity numbers and secrets in text.

use std::ops::Range;

use hermes_gate_action::redact::{MARK, redact};

/// A number that follows one of these within a few words says who somebody is.
const IDENTITY: [&str; 9] =
    ["passport", "ssn", "social security", "id number", "id_number", "id no", "national id", "tax id", "licen"];
const IDENTITY_REACH: usize = 32;

/// The card and identity numbers in `text`.
fn numbers(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(start) = text.get(at..).and_then(|rest| rest.find(|c: char| c.is_ascii_digit())).map(|it| it + at) {
        let (before, rest) = text.split_at(start);
        let run = rest.split(|c: char| !c.is_ascii_digit() && c != ' ' && c != '-').next().unwrap_or(rest);
        let run = run.trim_end_matches([' ', '-']);
        at = start + run.len();
        let groups: Vec<usize> = run.split([' ', '-']).map(str::len).collect();
        let digits: Vec<u32> = run.chars().filter_map(|c| c.to_digit(10)).collect();
        let stands_alone = !before.ends_with(|c: char| c.is_alphanumeric() || "+._/".contains(c));
        let is_card = groups == [4, 4, 4, 4] || (14..=19).contains(&digits.len()) && passes_luhn(&digits);
        let is_labelled = || {
            let near =
                before.split_at(before.floor_char_boundary(start.saturating_sub(IDENTITY_REACH))).1.to_lowercase();
            let is_date = groups.starts_with(&[4, 2, 2]);
            digits.len() >= 6 && !is_date && IDENTITY.iter().any(|label| near.contains(label))
        };
        if stands_alone && (is_card || groups == [3, 2, 4]) || is_labelled() {
            found.push(start..at);
        }
    }
    found
}

fn passes_luhn(digits: &[u32]) -> bool {
    let weigh = |(place, digit): (usize, &u32)| if place % 2 == 0 { *digit } else { digit * 2 % 10 + digit / 5 };
    digits.iter().rev().enumerate().map(weigh).sum::<u32>() % 10 == 0
}

/// `text` with a mark for each secret and private number.
pub(crate) fn masked(text: &str) -> String {
    let text = redact(text);
    let (mut clean, mut copied) = (String::with_capacity(text.len()), 0);
    for number in numbers(&text) {
        clean.extend([text.get(copied..number.start).unwrap_or_default(), MARK]);
        copied = number.end;
    }
    clean + text.get(copied..).unwrap_or_default()
}

/// The private numbers in `text` as bare digits, and the words that hold a secret.
pub(crate) fn values(text: &str) -> Vec<String> {
    let digits = |place| text.get(place).map(|number: &str| number.replace([' ', '-'], ""));
    let mut values: Vec<String> = numbers(text).into_iter().filter_map(digits).collect();
    let clean = redact(text);
    if clean != text {
        let is_gap = |c: char| c.is_whitespace() || "\"'`=:,;".contains(c);
        let kept: std::collections::HashSet<&str> = clean.split(is_gap).collect();
        values.extend(
            text.split(is_gap).filter(|word| !kept.contains(word)).map(|word| word.trim_end_matches('.').into()),
        );
    }
    values
}
