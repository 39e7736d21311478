//! What a later message does to the permits and limits of earlier ones.

use std::mem::discriminant;

use hermes_gate_action::redact::Redacted;

use crate::deed::{Deed, Groundwork};
use crate::entry::{Origin, PolicyEntry, State, Step};
use crate::read::{Drive, Reading};
use crate::statement::{Lifetime, Mention, Referent, Relation, Stance, Statement, Sureness};
use crate::store::Store;
use crate::words::{self, List};

const MAX_QUOTE_BYTES: usize = 400;

/// Whether one mention could stand in the place of the other.
fn is_alike(left: &Mention, right: &Mention) -> bool {
    match left.referent {
        Referent::Thing => left.is_stage() && right.is_stage(),
        _ => discriminant(&left.referent) == discriminant(&right.referent) || left.is_file() && right.is_file(),
    }
}

/// Whether `later` speaks of `earlier`, as "Tom" does of tom@example.com.
fn means(later: &Mention, earlier: &Mention) -> bool {
    let first = earlier.words.first().filter(|word| !List::VAGUE.has(word));
    later.typed.eq_ignore_ascii_case(&earlier.typed) || later.is_prose() && first.is_some_and(|word| later.has(word))
}

/// `permit` with `new` in place of what is like it, if anything is. With `keeps`, what passes that test stays as well.
fn amended(permit: &Statement, new: &[Mention], keeps: fn(&Mention) -> bool) -> Option<Statement> {
    // "Make that 45" corrects a sum.
    let as_sum =
        |it: &Mention| it.figure().filter(|_| permit.targets().any(|old| matches!(old.referent, Referent::Sum(_))));
    let new =
        new.iter().map(|it| Mention { referent: as_sum(it).map_or(it.referent.clone(), Referent::Sum), ..it.clone() });
    let old = || permit.mentions.iter().filter(|old| old.relation != Relation::Manner);
    let new: Vec<_> =
        new.filter_map(|it| Some(it.with_relation(old().find(|old| is_alike(&it, old))?.relation))).collect();
    let stays =
        |old: &&Mention| old.relation == Relation::Manner || keeps(old) || !new.iter().any(|it| is_alike(it, old));
    let typed = Redacted::new(&new.iter().map(|it| it.typed.as_str()).collect::<Vec<_>>().join(", "));
    (!new.is_empty()).then(|| Statement {
        mentions: permit.mentions.iter().filter(stays).chain(&new).cloned().collect(),
        quote: Redacted::join([&permit.quote, &typed], " … ").cut(MAX_QUOTE_BYTES),
        ..permit.clone()
    })
}

/// `entry` without the mentions that are `dropped`. If they were all of their kind, it goes as a whole.
fn without(entry: &PolicyEntry, is_dropped: impl Fn(&Mention) -> bool) -> Step {
    let (gone, mentions): (Vec<_>, Vec<_>) = entry.statement.mentions.iter().cloned().partition(is_dropped);
    let has_peer = |old: &Mention| {
        old.relation != Relation::Manner
            && mentions.iter().any(|it| it.relation == old.relation && it.is_address() == old.is_address())
    };
    if gone.iter().all(has_peer) {
        entry.saying(Statement { mentions, ..entry.statement.clone() })
    } else {
        Step::Remove(entry.id)
    }
}

/// Narrows, holds or removes earlier permits. Returns the corrected ones that take their place.
pub(crate) fn narrow(store: &mut Store, reading: &Reading) -> Vec<Statement> {
    let revision = &reading.revision;
    let last = store.permits.values().map(|permit| permit.turn).max();
    let requests =
        || reading.permits.iter().filter(|permit| permit.deed != Deed::Read && permit.verbs().next().is_some());
    let asks_anew = reading.drive > Drive::None || requests().next().is_some();
    let is_dropped = |old: &Mention| revision.dropped.iter().any(|it| means(it, old));
    let corrected = |permit: &Statement| amended(permit, &revision.corrected, |_| false);
    let is_placed = store
        .permits
        .values()
        .any(|it| it.statement.mentions.iter().any(is_dropped) || corrected(&it.statement).is_some());
    let mut successors = Vec::new();
    store.revise(|entry| {
        let permit = Some(&entry.statement).filter(|it| !it.is_limit())?;
        let is_last = Some(entry.turn) == last;
        let is_for_now = permit.lifetime == Lifetime::ForNow;
        if entry.is_offer() || entry.state == State::Used && asks_anew && is_for_now || revision.withdraws && is_last {
            return Some(Step::Remove(entry.id));
        }
        if permit.deed.is_everyday() {
            return None;
        }
        if is_last && entry.state != State::OnHold {
            successors.extend(amended(permit, &revision.added, Mention::is_address));
            let successor = corrected(permit);
            let is_asked_again = matches!(permit.deed, Deed::Pay | Deed::Refund) || !revision.corrected.is_empty();
            let is_replaced = is_asked_again && !revision.adds && requests().any(|new| new.deed == permit.deed);
            if successor.is_some() || is_replaced {
                successors.extend(successor);
                return Some(Step::Remove(entry.id));
            }
        }
        if permit.mentions.iter().any(is_dropped) {
            return Some(without(entry, is_dropped));
        }
        let is_remarked = |old: &Mention| {
            old.head().is_none() && revision.remarked.iter().any(|it| means(it, old) || is_alike(it, old))
        };
        let is_doubted = revision.hesitates && !is_placed || is_last && permit.targets().any(is_remarked);
        entry.on_hold().filter(|_| is_doubted && is_for_now)
    });
    successors
}

/// How far a message with `permits` and `drive` asks for what `limit` forbids at large.
fn drive_against(limit: &Statement, permits: &[Statement], drive: Drive) -> Drive {
    let mut requests = permits.iter().filter(|permit| permit.is_sure() && permit.verbs().next().is_some());
    let is_same_deed = |permit: &Statement| {
        let needs_verb = limit.says("force") || matches!(limit.deed, Deed::Git | Deed::Check);
        (permit.deed == limit.deed || (permit.deed, limit.deed) == (Deed::OpenPr, Deed::Push))
            && (!needs_verb || limit.verbs().all(|verb| permit.says(&words::concept(verb))))
    };
    // "Delete a.txt" is an exception to "don't delete anything", and no end to it.
    let is_whole = limit.deed.is_complete() || matches!(limit.deed, Deed::Commit | Deed::Git | Deed::Check);
    match limit.deed {
        Deed::Run if requests.any(|permit| permit.deed.groundwork() > Groundwork::None) => Drive::Asked,
        Deed::Edit | Deed::Run => drive,
        _ if is_whole
            && limit.stance == Stance::Forbid
            && limit.lifetime == Lifetime::ForNow
            && requests.any(is_same_deed) =>
        {
            Drive::Asked
        }
        _ => Drive::None,
    }
}

/// Ends the earlier limits that held only until the user asked, now that `permits` and `drive` do.
pub(crate) fn lift(store: &mut Store, permits: &[Statement], drive: Drive, origin: Origin) {
    let turn = store.turn;
    store.revise(|entry| {
        let limit = Some(&entry.statement).filter(|it| it.is_limit() && entry.turn < turn && !entry.is_queued())?;
        if limit.stance == Stance::Only {
            // The guess that no other file is to be deleted lasts for one task.
            return (limit.deed == Deed::Delete && !limit.is_sure() && drive > Drive::None)
                .then_some(Step::Remove(entry.id));
        }
        if !limit.targets().all(|it| it.is_generic() || it.words == ["command"]) {
            return None;
        }
        let blocks = limit.is_sure() && limit.stance == Stance::Forbid;
        // What the rules were sure of gives way to a model only so far as to ask.
        let may_end =
            limit.lifetime == Lifetime::ForNow && (origin == Origin::Rules || entry.origin == Origin::Model || !blocks);
        match drive_against(limit, permits, drive) {
            Drive::None => None,
            Drive::Asked if may_end => Some(Step::Remove(entry.id)),
            _ => (blocks && matches!(limit.deed, Deed::Edit | Deed::Run))
                .then(|| entry.saying(limit.with_sureness(Sureness::Unsure))),
        }
    });
}
