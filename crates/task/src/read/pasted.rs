//! Tells pasted text from the user's own by its shape, line by line.

use std::ops::Range;

/// Whose words these are, least trusted last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Voice {
    Own,
    /// It follows a colon of the user's. It gives details and limits, but may be a plan for later or for a program.
    Listed,
    /// Prose that may be somebody else's. It permits nothing beyond ordinary work.
    Doubtful,
    /// A line that looks like a program's. The user may have typed a limit on it.
    Output,
    /// In a fence, in tags, or after `>`.
    Quoted,
}

/// Tags that close further away than this are not looked for.
const MAX_OPEN_TAGS: usize = 16;

/// Each line of `text`, and each quoted block as a whole.
pub(super) fn passages(text: &str) -> Vec<(Range<usize>, Voice)> {
    let mut passages = Vec::new();
    let (mut at, mut prose, mut open_tags) = (0, Voice::Own, 0);
    let margin = text.lines().filter(|line| !line.trim().is_empty()).map(indentation).min().unwrap_or(0);
    while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty()) {
        let line = rest.split_inclusive('\n').next().unwrap_or(rest);
        let start = line.trim_start();
        let closer = closer(start).filter(|_| open_tags < MAX_OPEN_TAGS);
        let block = closer.as_ref().and_then(|closer| {
            let opened = line.len() - start.len() + 3;
            Some(opened + rest.get(opened..)?.find(closer.as_str())? + closer.len())
        });
        if closer.is_some() && block.is_none() {
            open_tags += 1;
        }
        if block.is_none() && (start.starts_with("```") || is_mail_header(start)) {
            prose = Voice::Doubtful;
        }
        let (length, voice) = match block {
            Some(length) => (length, Voice::Quoted),
            None if start.starts_with('>') => (line.len(), Voice::Quoted),
            None if is_output(line, margin) => (line.len(), Voice::Output),
            None => (line.len(), prose),
        };
        passages.push((at..at + length, voice));
        at += length;
    }
    passages
}

/// What ends the block that `line` opens.
fn closer(line: &str) -> Option<String> {
    if let Some(fence) = ["```", "~~~", "\"\"\""].into_iter().find(|fence| line.starts_with(fence)) {
        return Some(fence.into());
    }
    let tag = line.strip_prefix('<')?.split(['>', ' ']).next()?;
    (!tag.is_empty() && tag.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))).then(|| format!("</{tag}>"))
}

fn is_mail_header(line: &str) -> bool {
    ["From:", "Dear ", "Begin forwarded", "---------- Forwarded", "-----Original"].iter().any(|it| line.starts_with(it))
}

fn indentation(line: &str) -> usize {
    line.chars().map_while(|c| [(' ', 1), ('\t', 4)].iter().find(|it| it.0 == c)).map(|it| it.1).sum()
}

/// The length of the bullet or number that `line` begins with.
pub(super) fn bullet(line: &str) -> Option<usize> {
    let (mark, _) = line.trim_start().split_once(' ')?;
    let is_number = mark.strip_suffix(['.', ')']).is_some_and(|digits| digits.parse::<u8>().is_ok());
    (is_number || ["-", "*", "•"].contains(&mark)).then(|| line.len() - line.trim_start().len() + mark.len())
}

/// `[12:30:01] …` and `[build] …`, but not `[Image #1] …`, which a chat puts before the user's words.
fn is_stamped(line: &str) -> bool {
    line.starts_with('[') && !["[Image", "[Pasted"].iter().any(|mark| line.starts_with(mark))
}

fn is_output(line: &str, margin: usize) -> bool {
    let text = line.trim();
    let first = text.split(' ').next().unwrap_or_default();
    let label = first.trim_end_matches([':', '!']);
    let is_prompt =
        ["$", "%", "❯", "➜", "#", "//", "|"].contains(&first) || first.starts_with(['{', '}', '<']) || is_stamped(text);
    let is_level = ["ERROR", "WARN", "WARNING", "INFO", "DEBUG", "HINT", "FAIL", "FATAL"].contains(&label)
        || first.ends_with(':') && ["error", "warning", "hint", "fatal", "remote", "help"].contains(&label);
    let is_place = first.ends_with(':') && first.matches(':').count() > 1;
    let is_drawn = text.starts_with(|c| ('\u{2500}'..='\u{25ff}').contains(&c) || "✓✗⨯".contains(c));
    let is_indented = indentation(line) >= margin + 2 && bullet(line).is_none();
    !text.is_empty() && (is_prompt || is_level || is_place || is_drawn || is_indented || text.ends_with(['{', ';']))
}
