//! A statement as one chat holds it, and the changes that a journal stores.

use serde::{Deserialize, Serialize};

use crate::Millis;
use crate::statement::{Mention, Relation, Stance, Statement, Sureness};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PolicyEntry {
    pub(crate) id: u32,
    /// Which of the user's messages gave it.
    pub(crate) turn: u32,
    pub(crate) origin: Origin,
    pub(crate) state: State,
    /// When a permit lapses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) until: Option<Millis>,
    pub(crate) statement: Statement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Origin {
    Rules,
    Model,
    /// The agent proposed it and the user said yes. It asks until the user has allowed one of the proposal's calls.
    Proposal,
    /// A message that still waits to be sent: a digest of it, and the id of its first entry.
    Queued(u32, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum State {
    Fresh,
    /// A call has run on this permit, so the next request for new work ends it.
    Used,
    /// A later message may have taken it back.
    OnHold,
}

impl PolicyEntry {
    /// Whether the agent proposed it, and the user has not yet allowed a call of that proposal.
    pub(crate) fn is_offer(&self) -> bool {
        self.origin == Origin::Proposal && self.statement.sureness == Sureness::Unsure
    }

    pub(crate) fn is_queued(&self) -> bool {
        matches!(self.origin, Origin::Queued(..))
    }

    fn says_the_same(&self, other: &Self) -> bool {
        let (own, other) = (&self.statement, &other.statement);
        (own.stance, own.deed, &own.mentions) == (other.stance, other.deed, &other.mentions)
    }

    /// Whether `new` would add nothing to it.
    pub(crate) fn covers(&self, new: &Self) -> bool {
        let is_surer =
            self.statement.sureness > new.statement.sureness && (self.statement.is_limit() || self.turn == new.turn);
        self.says_the_same(new) && !self.is_queued() && is_surer
            || new.origin == Origin::Model && self.is_echoed_by(new)
    }

    /// Whether a model's entry names nothing for its deed that this one of the same message doesn't.
    fn is_echoed_by(&self, drafted: &Self) -> bool {
        let (own, echo) = (&self.statement, &drafted.statement);
        let is_known = |it: &Mention| {
            own.mentions.iter().any(|known| known.typed == it.typed && known.relation != Relation::Source)
        };
        let is_as_wide =
            own.is_limit() && own.is_generic() == echo.is_generic() && own.says("force") == echo.says("force");
        (self.turn, own.stance, own.deed) == (drafted.turn, echo.stance, echo.deed)
            && own.sureness >= echo.sureness
            && (is_as_wide || !own.is_limit() && (own.says("force") || !echo.says("force")))
            && echo.targets().all(is_known)
    }

    /// Whether it takes the place of `old`. A new boundary does that of the last one of its kind.
    pub(crate) fn replaces(&self, old: &Self) -> bool {
        let is_boundary = |it: &Self| it.statement.stance == Stance::Only && it.statement.deed == self.statement.deed;
        let redraws = is_boundary(self)
            && is_boundary(old)
            && self.statement.is_sure()
            && self.origin == Origin::Rules
            && old.turn < self.turn;
        self.says_the_same(old) || redraws
    }

    /// The step that gives it `statement`.
    pub(crate) fn saying(&self, statement: Statement) -> Step {
        Step::Set(Self { statement, ..self.clone() })
    }

    /// The step that puts it on hold, unless it is.
    pub(crate) fn on_hold(&self) -> Option<Step> {
        (self.state != State::OnHold).then(|| Step::Set(Self { state: State::OnHold, ..self.clone() }))
    }

    pub(crate) fn is_live(&self, now: Millis) -> bool {
        self.state != State::OnHold && self.until.is_none_or(|until| now < until)
    }
}

/// One change to a policy. A run of them may be applied twice, with the same result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Amendment(pub(crate) Step);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Step {
    /// A message was heard. `topic` is what it named.
    Turn {
        turn: u32,
        task_ends: Option<Millis>,
        topic: Vec<Mention>,
    },
    /// In place of any entry with its id.
    Set(PolicyEntry),
    Remove(u32),
    /// Removes every entry. Version 1 stored the whole policy each time.
    Clear,
}
