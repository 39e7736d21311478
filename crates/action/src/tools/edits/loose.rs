//! Where Hermes puts a patch whose old text is not in the file as written.
//!
//! It tries ever looser matches, and takes the first kind that finds anything. The card must show the lines that will
//! really go, which may differ from those that the model named.

use std::ops::Range;

use similar::TextDiff;

/// Comparing texts by likeness takes quadratic time. Past this many pairs of characters, the place stays unknown.
const MOST_COMPARISONS: usize = 20_000_000;
const MOST_PLACES: usize = 200;

type Places = Vec<Range<usize>>;

/// `text` with `new` in place of what resembles `old`. `None` where nothing does, or several do and not `all` are meant.
pub(super) fn replace(text: &str, old: &str, new: &str, all: bool) -> Option<String> {
    if old.trim().is_empty() {
        return None;
    }
    let ways: [fn(&str, &str) -> Places; 3] = [but_for_spacing, by_first_and_last_line, by_likeness];
    let places = ways.iter().map(|way| way(text, old)).find(|places| !places.is_empty())?;
    if places.len() > if all { MOST_PLACES } else { 1 } {
        return None;
    }
    let (mut result, mut done) = (String::new(), 0);
    for place in places {
        result += text.get(done..place.start)?;
        done = place.end;
        result += &indented(new, indent(old), indent(text.get(place)?));
    }
    Some(result + text.get(done..)?)
}

/// Whole lines that differ only at their ends, or else any stretch that differs in spaces and typography.
fn but_for_spacing(text: &str, old: &str) -> Places {
    let whole = runs(text, old, |lines, wanted| lines == wanted);
    if !whole.is_empty() {
        return whole;
    }
    let ((folded, origins), (wanted, _)) = (fold(text), fold(old));
    let origin = |at: usize| origins.get(at).copied().unwrap_or(text.len());
    folded.match_indices(&wanted).map(|(at, found)| origin(at)..origin(at + found.len())).collect()
}

fn by_first_and_last_line(text: &str, old: &str) -> Places {
    let framed = |lines: &[&str], wanted: &[&str]| {
        wanted.len() > 1 && lines.first() == wanted.first() && lines.last() == wanted.last()
    };
    let candidates = runs(text, old, framed).len();
    if candidates.saturating_mul(old.len().saturating_pow(2)) > MOST_COMPARISONS {
        return Vec::new();
    }
    let least = if candidates == 1 { 0.5 } else { 0.7 };
    let middle = |lines: &[&str]| lines.get(1..lines.len() - 1).unwrap_or_default().join("\n");
    runs(text, old, |lines, wanted| framed(lines, wanted) && is_like(&middle(lines), &middle(wanted), least))
}

fn by_likeness(text: &str, old: &str) -> Places {
    if text.len().saturating_mul(old.len()) > MOST_COMPARISONS {
        return Vec::new();
    }
    runs(text, old, |lines, wanted| {
        2 * lines.iter().zip(wanted).filter(|(line, wanted)| is_like(line, wanted, 0.8)).count() >= wanted.len()
    })
}

/// The runs of as many lines as `old` has that `fit` it. Lines are compared without the spaces at their ends.
fn runs(text: &str, old: &str, fit: impl Fn(&[&str], &[&str]) -> bool) -> Places {
    let wanted: Vec<_> = old.split('\n').map(str::trim).collect();
    let lines: Vec<_> = text.split('\n').map(str::trim).collect();
    let starts: Vec<_> = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let end = |next_line: usize| starts.get(next_line).map_or(text.len(), |start| start - 1);
    let fitting = lines.windows(wanted.len()).zip(&starts).enumerate().filter(|(_, (run, _))| fit(run, &wanted));
    fitting.map(|(line, (_, &start))| start..end(line + wanted.len())).collect()
}

fn is_like(a: &str, b: &str, least: f32) -> bool {
    let at_best = 2.0 * a.len().min(b.len()) as f32 / (a.len() + b.len()) as f32;
    a == b || (at_best >= least && TextDiff::from_chars(a, b).ratio() >= least)
}

/// `text` with plain quotes and dashes and one space for many, and where each of its bytes came from.
fn fold(text: &str) -> (String, Vec<usize>) {
    let (mut folded, mut origins) = (String::new(), Vec::new());
    for (at, character) in text.char_indices() {
        match character {
            ' ' | '\t' | '\u{a0}' if folded.ends_with(' ') => {}
            '\t' | '\u{a0}' => folded.push(' '),
            '\r' => {}
            '“' | '”' => folded.push('"'),
            '‘' | '’' => folded.push('\''),
            '–' => folded.push('-'),
            '—' => folded += "--",
            '…' => folded += "...",
            _ => folded.push(character),
        }
        origins.resize(folded.len(), at);
    }
    (folded, origins)
}

/// That of the first line that isn't blank.
fn indent(text: &str) -> &str {
    let line = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    line.strip_suffix(line.trim_start_matches([' ', '\t'])).unwrap_or_default()
}

/// `text`, moved from the indent that the model assumed to the file's own.
fn indented(text: &str, assumed: &str, real: &str) -> String {
    let moved = text.split('\n').map(|line| match line.trim_start() {
        bare if bare.is_empty() || assumed == real => line.into(),
        bare => format!("{real}{}", line.strip_prefix(assumed).unwrap_or(bare)),
    });
    moved.collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::replace;

    const FILE: &str = "def total(items):\n    tax = 0.2\n    note = “net”\n    return sum(items)  *  tax\n";

    #[test]
    fn the_lines_that_will_really_go_are_replaced() {
        for (old, new, gone, instead) in [
            ("\ttax = 0.2", "\ttax = 0.1", "0.2", "0.1"),
            ("sum(items) * tax", "0", "sum(items)  *  tax", "0"),
            ("note = \"net\"", "pass", "note = “net”", "pass"),
            ("tax = 0.25", "tax = 1", "0.2", "1"),
            (
                "tax = 0.2\nnote = 'gross'\nreturn sum(items)  *  tax",
                "a\nb",
                "tax = 0.2\n    note = “net”\n    return sum(items)  *  tax",
                "a\n    b",
            ),
        ] {
            assert_eq!(replace(FILE, old, new, false), Some(FILE.replace(gone, instead)), "{old}");
        }
    }

    #[test]
    fn no_place_is_named_where_there_is_none_or_several() {
        assert_eq!(replace(FILE, "import os", "", false), None);
        assert_eq!(replace(" a = 1\n a = 1\n", "a  = 1", "b", false), None);
        assert_eq!(replace(" a = 1\n a = 1\n", "a  = 1", "b", true).as_deref(), Some(" b\n b\n"));
    }
}
