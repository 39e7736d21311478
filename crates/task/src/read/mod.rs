//! Text to statements, offline. It says only what it is sure of, and knows nothing of effects.
//!
//! `pasted` and `voice` find the user's own words. `token`, `pattern` and `clause` divide them, and `object` and
//! `figure` read what they name; `message` holds the result. `request`, `limit`, `bar` and `revision` say what it means.

mod bar;
mod clause;
mod figure;
mod limit;
mod message;
mod object;
mod pasted;
mod pattern;
mod request;
mod revision;
mod token;
mod voice;

use hermes_gate_action::Context;
use hermes_gate_action::words::listed;

use clause::Speaker;
use limit::Limits;
pub(crate) use message::Message;
use message::Said;
use pasted::Voice;
use pattern::Form;
pub(crate) use request::Earlier;
use request::Requests;
pub(crate) use revision::Revision;
use token::any;

use crate::deed::{Deed, Groundwork};
use crate::statement::{Mention, Relation, Stance, Statement};
use crate::words::{self, Language, List};

/// Later permits of one message are dropped.
const MAX_PERMITS: usize = 64;
/// A message with this many limits is not read further.
pub(crate) const MAX_LIMITS: usize = 256;
/// The agent's proposal is looked for in this many bytes at the end of its reply.
pub(crate) const MAX_PROPOSAL_BYTES: usize = 2000;

/// How far a message sets the agent to work, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Drive {
    /// It asks a question, or makes a remark.
    None,
    /// It reports a fault, or says how things should be.
    Implied,
    /// It asks for a change, or agrees to one.
    Asked,
}

pub(crate) struct Reading {
    pub(crate) permits: Vec<Statement>,
    pub(crate) limits: Vec<Statement>,
    pub(crate) revision: Revision,
    pub(crate) drive: Drive,
    /// Whether it opens with a plain yes.
    pub(crate) agrees: bool,
    /// Whether a better reader might find a limit that this one misses.
    pub(crate) may_limit: bool,
    /// What "it" may stand for in the next message.
    pub(crate) topic: Vec<Mention>,
}

impl Message<'_> {
    pub(crate) fn read(&self, earlier: Earlier<'_>) -> Reading {
        let agrees = self.agrees();
        let mut permits = self.permits(earlier);
        let asks =
            permits.iter().any(|permit| permit.deed.groundwork() == Groundwork::Edits && permit.deed != Deed::Other);
        let implied = self.implied_work(agrees).filter(|_| !asks);
        let implies = permits.iter().chain(&implied).any(|permit| permit.deed.groundwork() == Groundwork::Edits);
        let drive = if asks || agrees {
            Drive::Asked
        } else if implies {
            Drive::Implied
        } else {
            Drive::None
        };
        let limits: Vec<_> = Limits::new(self, earlier.topic, &permits).all().take(MAX_LIMITS).collect();
        // A "don't" that limits nothing says how the work is to be done.
        let advice =
            self.own().find(|said| said.form() == Form::Forbid).filter(|_| permits.is_empty() && limits.is_empty());
        permits.extend(
            implied.or_else(|| advice.map(|said| self.statement(said, Stance::Permit, Deed::Work, Vec::new()))),
        );
        let named = self.own().filter(|said| !said.is_limit()).flat_map(|said| &said.mentions);
        Reading {
            permits,
            limits,
            revision: Revision::of(self, agrees),
            drive,
            agrees,
            may_limit: self
                .sentences
                .iter()
                .any(|it| it.language == Language::Foreign || any(&it.tokens, List::NEGATION)),
            topic: named.take(object::MAX_MENTIONS).cloned().collect(),
        }
    }

    fn permits(&self, earlier: Earlier<'_>) -> Vec<Statement> {
        let requests = Requests::new(self, earlier);
        let own = self.said.iter().enumerate().filter(|(_, said)| said.voice == Voice::Own);
        own.flat_map(|(index, said)| requests.of(index, said)).take(MAX_PERMITS).collect()
    }

    /// What the rest of the chat adds to a request for `deed` at `place`, which a model has found.
    pub(crate) fn details(&self, place: usize, deed: Deed, targets: &[Mention], earlier: Earlier<'_>) -> Vec<Mention> {
        let said = self.said.iter().find(|said| place < self.span(said).end);
        said.map(|said| Requests::new(self, earlier).details(said, deed, targets)).unwrap_or_default()
    }

    /// Whether it opens with "yes", or says no more than "OK, go ahead".
    fn agrees(&self) -> bool {
        let is_assent = |said: &Said| {
            let mut tokens = self.tokens(said);
            while let Some(length) = tokens.first().and_then(|token| token.lengths(List::YES).max()) {
                tokens = tokens.get(length..).unwrap_or_default();
            }
            tokens.is_empty()
        };
        let is_praise = |said: &Said| self.tokens(said).iter().all(|token| token.is(List::PRAISE));
        let first = self.sentences.first().and_then(|sentence| sentence.tokens.first());
        let opens_with_yes = first.is_some_and(|first| listed("yes yeah yep yup sure", &first.text));
        let asks = self.sentences.iter().any(|sentence| sentence.end == Some('?'));
        !asks && (opens_with_yes || self.said.iter().all(is_assent) && !self.said.iter().all(is_praise))
    }

    /// The ordinary work that a message implies: "the tests are red", "dark mode for the settings page". A question about
    /// trouble implies only checks.
    fn implied_work(&self, agrees: bool) -> Option<Statement> {
        let is_inquiry = self.own().any(|said| said.is_request() && said.parse.deed == Some(Deed::Read));
        let stands_alone = !self.own().any(|said| said.is_request() || said.form() == Form::Question);
        let deed = |said: &Said| {
            let tokens = self.tokens(said);
            let has_trouble = any(tokens, List::TROUBLE) && !said.is_limit();
            let is_ambiguous = tokens.iter().take(3).any(|token| token.is(List::AMBIGUOUS));
            let is_about_code = said
                .mentions
                .iter()
                .any(|it| it.relation == Relation::Object && it.head().is_some_and(|head| !words::is_remote(head)));
            let is_order = said.is_request() || said.form() == Form::Caution;
            match said.form() {
                _ if agrees => Some(Deed::Work),
                Form::Question if has_trouble => Some(Deed::Check),
                _ if has_trouble => Some(if is_inquiry && said.is_request() { Deed::Check } else { Deed::Work }),
                Form::Only => said.parse.deed.filter(|deed| deed.changes_files()).map(|_| Deed::Work),
                Form::Remark | Form::Fragment if stands_alone && tokens.len() > 3 => Some(Deed::Work),
                _ => (is_order && is_ambiguous && is_about_code && !said.mentions.iter().any(Mention::is_address))
                    .then_some(Deed::Work),
            }
        };
        let implied =
            self.said.iter().filter(|said| said.voice != Voice::Doubtful).filter_map(|said| Some((said, deed(said)?)));
        let (said, deed) = implied.min_by_key(|(_, deed)| *deed != Deed::Work)?;
        Some(self.statement(said, Stance::Permit, deed, Vec::new()))
    }
}

/// What the agent offers to do in `reply`, which has passed redaction.
pub(crate) fn proposal(reply: &str, context: Context<'_>) -> Vec<Statement> {
    let mut offers = Message::of(Speaker::Agent, reply, context).permits(Earlier::default());
    offers.retain(|offer| !matches!(offer.deed, Deed::Read | Deed::Check | Deed::Other));
    offers.iter_mut().for_each(|offer| offer.mentions.retain(|mention| mention.relation != Relation::Aside));
    offers
}
