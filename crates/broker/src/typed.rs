//! Finds what a person typed in a message that Hermes has put together. Only those words can permit anything.

/// Hermes starts a turn by itself with a process's output, a sub-agent's result or a reminder.
const BY_HERMES: [&str; 3] = ["[IMPORTANT:", "[ASYNC DELEGATION", "[Continuing toward"];
/// It puts notes before the user's words: what an image shows, a quoted message.
const NOTES: [&str; 6] = ["[The user ", "[Note:", "[System", "[Replying to", "[Recent ", "[Observed "];
const NOTE_END: &str = "]\n\n";
/// It puts the files named by `@` after them.
const ATTACHMENTS: [&str; 2] = ["\n\n--- Context Warnings ---\n", "\n\n--- Attached Context ---\n"];

#[derive(Debug, PartialEq)]
pub(crate) enum Words<'a> {
    None,
    Typed(&'a str),
    /// The user's words are among these, but can't be told from the rest.
    Mixed(&'a str),
}

/// `platform` is Hermes's name for where the message came from.
pub(crate) fn words<'a>(message: &'a str, platform: &str) -> Words<'a> {
    let starts_with = |marks: &[&str]| marks.iter().any(|mark| message.starts_with(mark));
    if platform == "curator" || platform.ends_with("webhook") || starts_with(&BY_HERMES) {
        return Words::None;
    }
    let attached = ATTACHMENTS.iter().filter_map(|mark| message.find(mark)).min();
    let typed = match (starts_with(&NOTES), attached) {
        (false, _) => message.get(..attached.unwrap_or(message.len())),
        // A note can imitate the start of the attachments, and an attachment the end of a note.
        (true, Some(_)) => None,
        (true, None) if message.trim_end().ends_with(']') => None,
        // A note can also imitate its own end, so the last one counts.
        (true, None) => message.rsplit_once(NOTE_END).map(|(_, typed)| typed),
    };
    match typed.map(str::trim) {
        Some("") => Words::None,
        Some(typed) => Words::Typed(typed),
        None => Words::Mixed(message),
    }
}
