//! Checks a model's draft against the user's words. Nothing here can make a draft wider than it is.

use std::ops::Range;

use hermes_gate_action::Context;
use hermes_gate_action::redact::redact;
use hermes_gate_action::words::shortened;
use serde::Deserialize;

use super::TaskPolicy;
use super::ban::Ban;
use super::caution;
use super::compile::Message;
use super::deed::Deed;
use super::draft::Pending;
use super::language::lexicon::{self, Cue};
use super::language::{Clause, Mood};
use super::limits::split_exception;
use super::object::{Item, Role};
use super::permit::Permit;
use super::recall::Recall;

/// A draft is read up to this many permits, and as many prohibitions.
const MAX_ENTRIES: usize = 32;

#[derive(Deserialize)]
pub(super) struct Proposal {
    permits: Vec<Entry>,
    #[serde(default)]
    prohibitions: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    action: String,
    quote: String,
    #[serde(default)]
    targets: Vec<String>,
}

impl TaskPolicy {
    /// Adds what holds of `proposal`. Returns what doesn't, and why.
    pub(super) fn accept(&mut self, proposal: Proposal, pending: &Pending, context: Context<'_>) -> Vec<String> {
        let message = Message::new(pending.words.as_deref().unwrap_or_default(), context);
        let mut dropped = Vec::new();
        let mut drop = |entry: &Entry, why: String| {
            let line = format!("{} “{}”: {why}.", shortened(&entry.action, 20), shortened(&entry.quote, 80));
            dropped.push(redact(&line).into_owned());
        };
        for entry in proposal.permits.iter().take(MAX_ENTRIES) {
            match entry.permit(&message) {
                Ok(permit) if pending.removed.contains(&permit.text()) => drop(entry, "you removed that line".into()),
                Ok(permit)
                    if self
                        .permits
                        .iter()
                        .any(|own| own.turn == self.turn && (own.deed, &own.quote) == (permit.deed, &permit.quote)) => {
                }
                Ok(permit) => self.add_permit(permit, pending.until),
                Err(why) => drop(entry, why),
            }
        }
        for entry in proposal.prohibitions.iter().take(MAX_ENTRIES) {
            match entry.ban(&message) {
                Ok(ban) => ban.into_iter().for_each(|ban| self.add_ban(ban, self.turn)),
                Err(why) => drop(entry, why),
            }
        }
        dropped
    }
}

impl Entry {
    /// Its deed, and the tokens of its quotation.
    fn locate(&self, message: &Message<'_>) -> Result<(Deed, Range<usize>), String> {
        let deed = lexicon::named(&self.action)
            .filter(|deed| !matches!(deed, Deed::Proceed | Deed::Other))
            .ok_or("there is no such action")?;
        let quote = self.quote.trim().trim_end_matches(['.', '!', '?']);
        // Only ASCII changes case, so that places in the two texts stay the same.
        let start = message.text.to_ascii_lowercase().find(&quote.to_ascii_lowercase()).filter(|_| !quote.is_empty());
        let start = start.ok_or("the words are not in your message")?;
        let first = message.tokens.partition_point(|token| token.span.start < start);
        let tokens = first
            ..message.tokens.partition_point(|token| {
                token.span.end <= start + quote.len() && token.span.start < start + quote.len()
            });
        let words = message.words(&tokens);
        if words.iter().all(|token| token.is_name()) {
            return Err("the words are quoted text, or ask for nothing".into());
        }
        let source = message.source(words).to_lowercase();
        let is_edge = |rest: &str| !rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '@');
        let stands = |target: &str| {
            source.match_indices(target).any(|(at, _)| {
                let (before, after) = (source.split_at(at).0, source.split_at(at + target.len()).1);
                is_edge(&before.chars().next_back().map(String::from).unwrap_or_default())
                    && is_edge(after)
                    && is_edge(after.trim_start_matches('.'))
            })
        };
        match self.targets.iter().take(MAX_ENTRIES).find(|target| !stands(&target.to_lowercase())) {
            Some(target) => Err(format!("{} is not in those words", shortened(target, 80))),
            None => Ok((deed, tokens)),
        }
    }

    fn permit(&self, message: &Message<'_>) -> Result<Permit, String> {
        let (deed, tokens) = self.locate(message)?;
        let mut clauses = overlapping(message, &tokens).peekable();
        let clause = clauses.peek().copied().ok_or("the words ask for nothing")?;
        for other in clauses {
            let words = message.words(&other.whole);
            let is_known = other.verb.as_ref().is_some_and(|verb| {
                matches!(verb.deed, Deed::Read | Deed::Draft) && verb.word != "get" && verb.deed != deed
            });
            match other.mood {
                _ if other.sentence != clause.sentence => return Err("the words span more than one sentence".into()),
                Mood::Ban | Mood::Keep => return Err("the words forbid something".into()),
                Mood::Question | Mood::Mentioned | Mood::Pasted => {
                    return Err("the words only ask, suppose or report".into());
                }
                _ if (is_known || Cue::Rehearse.within(words)) && !matches!(deed, Deed::Read | Deed::Check) => {
                    return Err("the words ask for less".into());
                }
                Mood::Statement if Cue::Saying.within(words) || Cue::Not.within(words) && !deed.is_everyday() => {
                    return Err("the words are no request".into());
                }
                _ => {}
            }
        }
        // Whatever the quotation leaves out, each word keeps the role that it has in its clause.
        let quoted = Clause { whole: tokens.clone(), object: tokens.clone(), ..clause.clone() };
        let (words, _) = split_exception(message.words(&(clause.object.start.min(tokens.end)..tokens.end)));
        let mut permit = message.permit(&quoted, deed, deed.name(), words, &Recall::default());
        let is_listed = |name: &str| {
            self.targets.iter().any(|target| {
                target.to_lowercase().trim_start_matches(['#', '@']) == name.trim_start_matches(['#', '@'])
            })
        };
        permit.object.items.retain(|(_, item)| !matches!(item, Item::Address(address) if !is_listed(address)));
        if deed == Deed::Send
            && permit.object.any(|role, item| role == Role::Source && matches!(item, Item::Address(_)))
        {
            return Err("the address is where something comes from".into());
        }
        permit.topic = message.topic();
        permit.on_hold = caution::defers(message, clause, &permit);
        // Only the user's plain words make an exception to a prohibition.
        permit.implied = true;
        Ok(permit)
    }

    /// `None` where `rules` has read a prohibition from the same words.
    fn ban(&self, message: &Message<'_>) -> Result<Option<Ban>, String> {
        let (deed, tokens) = self.locate(message)?;
        if overlapping(message, &tokens).any(|clause| clause.mood == Mood::Ban) {
            return Ok(None);
        }
        let targets = self.targets.join(", ");
        let object = Message::new(&targets, message.context);
        let verb = if deed.changes_files() {
            "touch"
        } else if deed == Deed::Git {
            "commit"
        } else {
            deed.name()
        };
        Ok(Some(Ban::new(deed, verb, object.object(&object.tokens, Deed::Work), &message.quote(&tokens))))
    }
}

fn overlapping<'a>(message: &'a Message<'_>, tokens: &'a Range<usize>) -> impl Iterator<Item = &'a Clause> {
    message.clauses.iter().filter(|clause| clause.whole.start < tokens.end && tokens.start < clause.whole.end)
}
