//! Reads numbers, sums, dates and times of day.

use super::token::Token;
use crate::statement::Referent;
use crate::words::{choice, concept, hundredths};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const NUMBERS: [&str; 13] =
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];
const UNITS: [(&str, u64); 7] =
    [("min", 1), ("minute", 1), ("hour", 60), ("hr", 60), ("day", 1440), ("night", 1440), ("week", 10_080)];

/// The figures that `tokens` begin with, and how many tokens they take. `before` is the word before them.
pub(super) fn read(tokens: &[Token<'_>], before: &str) -> Option<(Vec<Referent>, usize)> {
    let word = |at: usize| tokens.get(at).map_or("", |token| token.text.as_str());
    let one = |found: Option<(Referent, usize)>| found.map(|(referent, length)| (vec![referent], length));
    let weekday = WEEKDAYS.iter().position(|day| word(0).trim_end_matches('s') == *day);
    one(weekday.map(|day| (Referent::Weekday(day as i8), 1)))
        .or_else(|| one(days_ahead(&word)))
        .or_else(|| dates(&word))
        .or_else(|| one(time(word(0), word(1), before)))
        .or_else(|| one(quantity(word(0), word(1))))
}

fn days_ahead<'a>(word: &impl Fn(usize) -> &'a str) -> Option<(Referent, usize)> {
    let (days, length) = match [0, 1, 2].map(word) {
        ["today" | "tonight", ..] => (0, 1),
        ["tomorrow", ..] => (1, 1),
        ["day", "after", "tomorrow"] => (2, 3),
        _ => return None,
    };
    Some((Referent::DaysAhead { days, from: None }, length))
}

fn quantity(word: &str, next: &str) -> Option<(Referent, usize)> {
    let (word, unit, length) = word.split_once('-').map_or((word, next, 2), |(count, unit)| (count, unit, 1));
    let minutes = UNITS.iter().find(|(name, _)| *name == unit.trim_end_matches('s')).map(|(_, minutes)| *minutes);
    let spelled = NUMBERS.iter().position(|name| *name == word).filter(|&count| count != 1 || minutes.is_some());
    let digits = word.trim_matches(['$', '€', '£', '¥']);
    let value =
        hundredths(digits.trim_start_matches('#').trim_end_matches('%')).or(spelled.map(|count| count as u64 * 100))?;
    Some(match minutes {
        Some(minutes) => (Referent::Duration(value.saturating_mul(minutes) / 100), length),
        None if length == 1 => return None,
        None if choice(&concept(unit)).is_some_and(|choice| choice.row.contains(&"usd")) => (Referent::Sum(value), 2),
        None if digits != word => (Referent::Sum(value), 1),
        None => (Referent::Number(value), 1),
    })
}

fn time(word: &str, next: &str, before: &str) -> Option<(Referent, usize)> {
    if word == "noon" {
        return Some((Referent::Time { minutes: 720, exact: true }, 1));
    }
    let clock = word.trim_end_matches(char::is_alphabetic);
    let next = next.replace('.', "");
    let is_apart = clock == word && ["am", "pm"].contains(&&*next);
    let half = if is_apart { &next } else { word.strip_prefix(clock)? };
    let (hour, minute) = clock.split_once(':').unwrap_or((clock, "0"));
    let (hour, minute) =
        (hour.parse::<u32>().ok().filter(|it| *it < 24)?, minute.parse::<u32>().ok().filter(|it| *it < 60)?);
    let (hour, exact) = match half {
        "am" => (hour % 12, true),
        "pm" => (hour % 12 + 12, true),
        "" if clock.contains(':') || before == "at" => (hour, hour > 12 || clock.starts_with('0')),
        _ => return None,
    };
    Some((Referent::Time { minutes: hour * 60 + minute, exact }, 1 + usize::from(is_apart)))
}

/// "2027-03-05", "March 5th, 2027", "5 March", "the 5th", "May 2-4".
fn dates<'a>(word: &impl Fn(usize) -> &'a str) -> Option<(Vec<Referent>, usize)> {
    if let Some(date) = word(0).get(..10).and_then(|start| start.parse::<jiff::civil::Date>().ok()) {
        return Some((vec![Referent::Date { year: Some(date.year()), month: Some(date.month()), day: date.day() }], 1));
    }
    // 3/4/2027 is read both ways.
    if let [Ok(first), Ok(second), Ok(year @ 1900..)] =
        word(0).split('/').map(str::parse::<i16>).collect::<Vec<_>>()[..]
    {
        let date = |(month, day): (i16, i16)| {
            Some(Referent::Date {
                year: Some(year),
                month: Some(month.try_into().ok().filter(|it| *it <= 12)?),
                day: day.try_into().ok()?,
            })
        };
        return Some(([(first, second), (second, first)].into_iter().filter_map(date).collect(), 1));
    }
    let month = |text: &str| {
        let is_it = |name: &&str| text.len() >= 3 && (*name == text || text.len() <= 4 && name.starts_with(text));
        MONTHS.iter().position(is_it).map(|index| index as i8 + 1)
    };
    let days = |text: &str| -> Option<Vec<i8>> {
        let day = |text: &str| {
            let digits = ["st", "nd", "rd", "th"].iter().find_map(|end| text.strip_suffix(end)).unwrap_or(text);
            digits.parse().ok().filter(|day| (1..=31).contains(day))
        };
        text.split('-').map(day).collect()
    };
    let of = usize::from(word(1) == "of");
    let (month, days, length) = match (month(word(0)), days(word(0))) {
        (Some(month), _) => (Some(month), days(word(1))?, 2),
        (None, Some(days)) => match month(word(1 + of)) {
            Some(month) => (Some(month), days, 2 + of),
            None if word(0).ends_with(char::is_alphabetic) => (None, days, 1),
            None => return None,
        },
        (None, None) => return None,
    };
    let comma = usize::from(word(length) == ",");
    let year = word(length + comma).parse().ok().filter(|year| (1900..2200).contains(year));
    let dates = days.into_iter().map(|day| Referent::Date { year, month, day }).collect();
    Some((dates, length + year.map_or(0, |_| comma + 1)))
}
