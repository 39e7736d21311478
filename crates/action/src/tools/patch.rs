//! Reads V4A and unified patches.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum PatchKind<'a> {
    Add,
    Update,
    Delete,
    Move(&'a str),
}

/// One run of changed lines with its context, before and after.
#[derive(Debug, Default)]
pub(super) struct Hunk {
    pub(super) before: String,
    pub(super) after: String,
}

#[derive(Debug)]
pub(super) struct FilePatch<'a> {
    pub(super) path: &'a str,
    pub(super) change: PatchKind<'a>,
    pub(super) hunks: Vec<Hunk>,
}

/// Every file that `text` names. Headers count also outside the begin and end marks: too many is the safe side.
pub(super) fn parse(text: &str) -> Vec<FilePatch<'_>> {
    let is_v4a = text.lines().any(|line| v4a_header(line).is_some());
    let mut files: Vec<FilePatch<'_>> = Vec::new();
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        let header = if is_v4a {
            v4a_header(line)
        } else if let Some(old) = line.strip_prefix("--- ") {
            lines.next_if(|next| next.starts_with("+++ ")).map(|new| unified_header(old, new.split_at(4).1))
        } else if let Some(old) = line.strip_prefix("rename from ") {
            let new = lines.next_if(|next| next.starts_with("rename to "));
            new.and_then(|new| new.strip_prefix("rename to ")).map(|new| (old, PatchKind::Move(new)))
        } else {
            None
        };
        if let Some((path, change)) = header {
            files.push(FilePatch { path, change, hunks: Vec::new() });
        } else if let Some(file) = files.last_mut() {
            if let Some(to) = line.strip_prefix("*** Move to:") {
                // Hermes edits the file in place, and other tools move it.
                let path = file.path;
                files.push(FilePatch { path, change: PatchKind::Move(trim(to)), hunks: Vec::new() });
            } else if is_v4a || line.starts_with(['+', '-', ' ', '@']) {
                file.take(line);
            }
        }
    }
    files
}

impl FilePatch<'_> {
    fn take(&mut self, line: &str) {
        if line.starts_with("@@") || self.hunks.is_empty() {
            self.hunks.push(Hunk::default());
        }
        let Some(hunk) = self.hunks.last_mut() else { return };
        let (sides, text): (&mut [&mut String], _) = match line.split_at_checked(1) {
            _ if line.is_empty() || ["@@", "***", "\\"].iter().any(|mark| line.starts_with(mark)) => return,
            Some(("+", text)) => (&mut [&mut hunk.after], text),
            Some(("-", text)) => (&mut [&mut hunk.before], text),
            _ => (&mut [&mut hunk.before, &mut hunk.after], line.strip_prefix(' ').unwrap_or(line)),
        };
        for side in sides {
            side.push_str(text);
            side.push('\n');
        }
    }
}

/// Python, in which Hermes reads a patch, also counts four control characters as space.
fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || ('\u{1c}'..='\u{1f}').contains(&c))
}

fn v4a_header(line: &str) -> Option<(&str, PatchKind<'_>)> {
    let (verb, path) = line.strip_prefix("***")?.split_once("File:")?;
    let path = trim(path);
    Some(match trim(verb) {
        "Add" => (path, PatchKind::Add),
        "Update" => (path, PatchKind::Update),
        "Delete" => (path, PatchKind::Delete),
        "Move" => path.split_once("->").map(|(from, to)| (trim(from), PatchKind::Move(trim(to))))?,
        _ => return None,
    })
}

fn unified_header<'a>(old: &'a str, new: &'a str) -> (&'a str, PatchKind<'a>) {
    let name = |header: &'a str, side| {
        let path = header.split('\t').next().unwrap_or_default().trim().trim_matches('"');
        path.strip_prefix(side).unwrap_or(path)
    };
    match (name(old, "a/"), name(new, "b/")) {
        ("/dev/null", new) => (new, PatchKind::Add),
        (old, "/dev/null") => (old, PatchKind::Delete),
        (old, new) if old == new => (new, PatchKind::Update),
        (old, new) => (old, PatchKind::Move(new)),
    }
}
