//! Reads what a message does to the requests of earlier ones.

use hermes_gate_action::words::listed;

use super::message::{Message, Said};
use super::pattern::Form;
use super::token::{Token, any, ends_in};
use crate::statement::Mention;
use crate::words::List;

/// A longer message is new work, and no correction.
const MAX_TOKENS: usize = 24;

#[derive(Debug, Default)]
pub(crate) struct Revision {
    /// "Never mind".
    pub(crate) withdraws: bool,
    /// "Hmm, they already have it".
    pub(crate) hesitates: bool,
    /// Whether its requests come on top of earlier ones: "also", "now".
    pub(crate) adds: bool,
    /// "Leave Tom out".
    pub(crate) dropped: Vec<Mention>,
    /// "I meant $40".
    pub(crate) corrected: Vec<Mention>,
    /// "Also to Lee".
    pub(crate) added: Vec<Mention>,
    /// Named with no sign of why.
    pub(crate) remarked: Vec<Mention>,
}

/// "Don't forget to …".
fn is_reminder(tokens: &[Token<'_>]) -> bool {
    any(tokens, List::NOT) && tokens.iter().any(|token| token.text == "forget")
}

/// "The bug is in the date parsing".
fn locates_fault(tokens: &[Token<'_>]) -> bool {
    matches!(tokens, [_, fault, is, place, ..] if fault.is(List::TROUBLE) && is.text == "is" && place.is(List::PLACE))
}

impl Revision {
    pub(super) fn of(message: &Message<'_>, agrees: bool) -> Self {
        let has = |list| message.own().any(|said| any(message.tokens(said), list));
        let is_short = message.own().map(|said| said.range.len()).sum::<usize>() <= MAX_TOKENS;
        let withdraws = |said: &Said| match message.tokens(said) {
            [word] if listed("stop abort cancel", &word.text) => true,
            tokens => ends_in(tokens, List::WITHDRAW),
        };
        let doubts = |said: &Said| {
            let tokens = message.tokens(said);
            !said.is_limit() && said.form() != Form::Question && !is_reminder(tokens) && any(tokens, List::HESITATE)
        };
        // A remark that can't be placed may be a reason to stop: "the trip has been called off".
        let is_placed = |said: &Said| {
            !matches!(said.form(), Form::Remark | Form::Fragment)
                || message.has_unknown_verb(said)
                || said.mentions.iter().any(Mention::is_file)
                || locates_fault(message.tokens(said))
        };
        let is_unplaced =
            |said: &Said| said.range.len() > 2 && !message.tokens(said).iter().all(|token| token.is(List::PRAISE));
        let is_remark = !agrees && !message.own().any(is_placed) && message.own().any(is_unplaced);
        let mut revision = Self {
            withdraws: message.own().any(withdraws),
            hesitates: is_short && (is_remark || message.own().any(doubts)),
            adds: has(List::ALSO),
            ..Self::default()
        };
        for said in
            message.own().filter(|said| is_short && said.form() != Form::Question && !is_reminder(message.tokens(said)))
        {
            let list = if any(message.tokens(said), List::DROPPING) || said.is_limit() && said.form() != Form::Only {
                &mut revision.dropped
            } else if has(List::CORRECTION) {
                &mut revision.corrected
            } else if said.is_request() {
                continue;
            } else if revision.adds && said.form() == Form::Fragment {
                &mut revision.added
            } else {
                &mut revision.remarked
            };
            list.extend(said.mentions.iter().filter(|mention| !mention.is_generic()).cloned());
        }
        revision
    }
}
