//! Finds the passages of a message that are marked as someone else's text.

use std::ops::Range;

/// A line with one of these begins a passage that runs to the end of the message.
const TAILS: [&str; 6] = [
    "forwarded message",
    "original message",
    "attached context",
    "begin forwarded",
    "weitergeleitete nachricht",
    "mensaje reenviado",
];
/// After this many passages, the rest of the message counts as one more.
const MAX_BLOCKS: usize = 100;
const HEADERS: [&str; 5] = ["from:", "subject:", "reply-to:", "von:", "betreff:"];

pub(super) struct Block {
    pub(super) whole: Range<usize>,
    /// Without its fences.
    pub(super) inside: Range<usize>,
}

/// In order, and none within another.
pub(super) fn blocks(message: &str) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut at = 0;
    while let Some(rest) = message.get(at..).filter(|rest| !rest.is_empty()) {
        let line = rest.split_inclusive('\n').next().unwrap_or(rest);
        let overflow = (blocks.len() == MAX_BLOCKS).then_some(Block { whole: 0..rest.len(), inside: 0..0 });
        match overflow.or_else(|| block_at(rest, line)) {
            Some(Block { whole, inside }) => {
                blocks.push(Block {
                    whole: at + whole.start..at + whole.end,
                    inside: at + inside.start..at + inside.end,
                });
                at += whole.end;
            }
            None => at += line.len(),
        }
    }
    blocks
}

/// The passage that begins in `line`, the first of `rest`.
fn block_at(rest: &str, line: &str) -> Option<Block> {
    let lower = line.trim().to_lowercase();
    let up_to = |end| Block { whole: 0..end, inside: 0..end };
    // A passage that is never closed runs to the end.
    let fenced = |start: usize, open: usize, close: &str| {
        let end = rest.split_at(open).1.find(close).map_or(rest.len(), |length| open + length);
        Block { whole: start..rest.len().min(end + close.len()), inside: open..end }
    };
    if line.trim_start().starts_with('>') {
        Some(up_to(
            rest.split_inclusive('\n').take_while(|line| line.trim_start().starts_with('>')).map(str::len).sum(),
        ))
    } else if (line.starts_with("    ") || line.starts_with('\t')) && lower.starts_with(char::is_alphabetic) {
        Some(up_to(line.len()))
    } else if TAILS.iter().any(|tail| lower.trim_matches(['-', '=', ' ', '[']).starts_with(tail))
        || lower.starts_with("on ") && lower.ends_with("wrote:")
        || HEADERS.iter().any(|header| lower.starts_with(header))
            && (lower.contains('@') || rest.len() > line.len() && !lower.starts_with("subject"))
    {
        Some(up_to(rest.len()))
    } else if let Some((start, fence)) =
        ["```", "~~~", "\"\"\""].into_iter().find_map(|fence| Some((line.find(fence)?, fence)))
    {
        let after = line.split_at(start + fence.len()).1;
        let names_language = after.trim().chars().all(char::is_alphanumeric);
        Some(fenced(start, if names_language { line.len() } else { start + fence.len() }, fence))
    } else if lower.len() >= 3 && lower.bytes().all(|byte| byte == b'-' || byte == b'=') {
        Some(fenced(0, line.len(), &format!("\n{}", line.trim())))
    } else {
        let (start, tag) = line.find('<').map(|start| (start, line.split_at(start + 1).1))?;
        let name = tag.split_once('>')?.0.split(' ').next()?;
        let is_tag = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic() || c == '_' || c == '-');
        let close = format!("</{name}>");
        let stands_alone = line.trim_start().starts_with('<') || line.trim_end().ends_with(&format!("<{name}>"));
        (is_tag && (stands_alone || tag.contains(&close))).then(|| fenced(start, start, &close))
    }
}
