//! What all of a chat's statements say about one effect.

use std::collections::HashSet;

use hermes_gate_action::{Class, Effect};

use crate::deed::Deed;
use crate::entry::{Origin, PolicyEntry};
use crate::fit::{self, Breach, Case, Fit, Gap};
use crate::statement::{Stance, Sureness};
use crate::store::Store;
use crate::{Millis, private};

/// What the user's words say about one effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing<'a> {
    Prohibited {
        line: u32,
        quote: &'a str,
    },
    /// The user's words may forbid it, or say to ask first.
    Doubted {
        line: u32,
        quote: &'a str,
        /// As for [`Self::Proposed`], where the user has since said yes to it.
        proposal: Option<&'a str>,
    },
    /// The agent proposed it, and the user said yes. `quote` lists all that was proposed.
    Proposed {
        quote: &'a str,
    },
    /// `named`: the user's words name this very target (for a payment, the amount too), not just its kind.
    Permitted {
        quote: &'a str,
        named: bool,
    },
    /// The act was asked for, but the user named no recipient, or the call doesn't show one.
    Unbound {
        quote: &'a str,
    },
    /// The act was asked for, but the call has something that the request hasn't.
    Unsure {
        quote: &'a str,
        gap: Gap,
    },
    /// It passes on a card number, an identity number or a secret that the user didn't type.
    Private,
    /// A permit fits, but has lapsed or is on hold.
    Suspended {
        quote: &'a str,
    },
    Uncovered,
}

/// `typed` are the secrets and private numbers in the user's own messages.
pub(crate) fn standing<'a>(store: &'a Store, typed: &HashSet<String>, case: &Case<'_>, now: Millis) -> Standing<'a> {
    let limits = store.limits.values().filter_map(|limit| Some((limit, holds(store, limit, case, now)?)));
    if let Some((limit, hit)) = limits.max_by_key(|(_, hit)| *hit) {
        let (line, quote) = (limit.id, &*limit.statement.quote);
        if hit == Breach::Yes {
            return Standing::Prohibited { line, quote };
        }
        let mut offers = store.permits.values().filter(|it| it.is_offer() && !it.statement.deed.is_everyday());
        let offer = offers.find(|offer| fit::lifts(&offer.statement, &limit.statement, case) > Breach::No);
        return Standing::Doubted { line, quote, proposal: offer.map(|offer| &*offer.statement.quote) };
    }
    // Ordinary work needs no closer look, unless it is on a file, which may hold a secret.
    let covers = |permit: &&PolicyEntry| {
        permit.is_live(now) && !permit.is_offer() && fit::is_groundwork(&permit.statement, case)
    };
    if let Some(permit) = store.permits.values().rfind(covers).filter(|_| !matches!(case.effect, Effect::File(..))) {
        return Standing::Permitted { quote: &permit.statement.quote, named: false };
    }
    let standings = store.permits.values().map(|permit| under(permit, case, now));
    let rank = |standing: &Standing<'_>| match standing {
        Standing::Permitted { named, .. } => 5 + u8::from(*named),
        Standing::Proposed { .. } => 4,
        Standing::Unbound { .. } => 3,
        Standing::Unsure { .. } => 2,
        Standing::Suspended { .. } => 1,
        _ => 0,
    };
    let standing = standings.max_by_key(rank).unwrap_or(Standing::Uncovered);
    let is_message = matches!(case.effect, Effect::Act(act) if act.class == Class::Communication);
    let may_run = is_message || matches!(standing, Standing::Permitted { .. } | Standing::Unbound { .. });
    if may_run && leaks(case, typed) { Standing::Private } else { standing }
}

fn under<'a>(permit: &'a PolicyEntry, case: &Case<'_>, now: Millis) -> Standing<'a> {
    let quote = &*permit.statement.quote;
    let is_groundwork = !permit.is_offer() && fit::is_groundwork(&permit.statement, case);
    match fit::fit(&permit.statement, case).max(if is_groundwork { Fit::Yes } else { Fit::No }) {
        Fit::No => Standing::Uncovered,
        _ if permit.is_offer() => Standing::Proposed { quote },
        _ if !permit.is_live(now) => Standing::Suspended { quote },
        Fit::Maybe(gap) => Standing::Unsure { quote, gap },
        _ if permit.statement.sureness == Sureness::Unsure && !is_groundwork => {
            Standing::Unsure { quote, gap: Gap::Intent }
        }
        Fit::Unbound => Standing::Unbound { quote },
        // The agent's words name nothing for the user.
        fit => Standing::Permitted { quote, named: fit == Fit::Named && permit.origin != Origin::Proposal },
    }
}

/// Whether `limit` blocks the effect (`Yes`) or asks (`Maybe`), once the user's own exceptions are counted.
fn holds(store: &Store, limit: &PolicyEntry, case: &Case<'_>, now: Millis) -> Option<Breach> {
    let statement = &limit.statement;
    let hit = Some(fit::hit(statement, case)).filter(|hit| *hit != Breach::No)?;
    let blocks = hit == Breach::Yes && statement.sureness == Sureness::Sure && statement.stance != Stance::AskFirst;
    // "Don't write code, just update the docs".
    let spares_own = statement.deed == Deed::Edit && statement.stance == Stance::Forbid && statement.is_generic();
    let is_exception = |permit: &&PolicyEntry| {
        let is_later = permit.turn > limit.turn || permit.turn == limit.turn && spares_own;
        let is_trusted = permit.origin != Origin::Model || !blocks || limit.origin == Origin::Model;
        is_later && is_trusted && permit.is_live(now) && !limit.is_queued()
    };
    let lifted = |permit: &PolicyEntry| {
        let lifts = fit::lifts(&permit.statement, statement, case);
        if permit.statement.sureness == Sureness::Sure { lifts } else { lifts.min(Breach::Maybe) }
    };
    match store.permits.values().filter(is_exception).map(lifted).max() {
        Some(Breach::Yes) => None,
        Some(Breach::Maybe) => Some(Breach::Maybe),
        _ => Some(if blocks { Breach::Yes } else { Breach::Maybe }),
    }
}

/// Whether the effect passes on a secret or a private number that the user didn't type.
fn leaks(case: &Case<'_>, typed: &HashSet<String>) -> bool {
    let Effect::Act(act) = case.effect else { return false };
    let texts = act
        .settings
        .iter()
        .map(|(_, value)| value)
        .chain((act.class == Class::Communication).then_some(&case.part.text));
    act.class >= Class::ExternalWrite
        && texts.flat_map(|text| private::values(text)).any(|value| !typed.contains(&value))
}
