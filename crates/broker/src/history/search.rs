//! Finds calls by words.

use super::PastCall;
use crate::Answerer;

/// Words that must all occur in a call, or say how it ended, in any case.
pub(super) struct Search {
    words: Vec<String>,
    /// Kept between calls, so that a search allocates nothing for most of them.
    text: String,
}

impl Search {
    pub(super) fn new(words: &str) -> Self {
        Self { words: words.split_whitespace().map(str::to_lowercase).collect(), text: String::new() }
    }

    pub(super) fn matches(&mut self, call: &PastCall) -> bool {
        if self.words.is_empty() {
            return true;
        }
        self.text.clear();
        for field in [&*call.tool, &call.subject, &call.reason, &call.rule] {
            self.text.push_str(field);
            self.text.push('\n');
        }
        if self.text.is_ascii() {
            self.text.make_ascii_lowercase();
        } else {
            self.text = self.text.to_lowercase();
        }
        self.words.iter().all(|word| names_ending(word, call) || self.text.contains(word))
    }
}

fn names_ending(word: &str, call: &PastCall) -> bool {
    let Some(by) = call.by else { return word == "waiting" };
    match word {
        "allowed" | "approved" => call.allowed,
        "denied" | "refused" | "rejected" | "blocked" => !call.allowed,
        "you" | "user" => by == Answerer::User,
        "phone" => by == Answerer::Phone,
        "timeout" => by == Answerer::Timeout,
        "stopped" => by == Answerer::Stop,
        "expired" => by == Answerer::Expired,
        _ => false,
    }
}
