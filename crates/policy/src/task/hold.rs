//! When a later message, though it withdraws nothing in so many words, puts earlier requests on hold.

use super::compile::Message;
use super::deed::Deed;
use super::followup::is_outward;
use super::language::lexicon::{self, Cue, Sort};
use super::language::token::{Kind, Token};
use super::language::wary::wants_to_review;
use super::language::{Clause, Mood};
use super::object::Item;
use super::permit::Permit;
use hermes_gate_action::words::listed;

/// Whether `message`, which takes nothing back in so many words, could still be a reason not to go on: "they already
/// have it". No list has all such remarks, so every one counts that isn't plainly a detail of the work.
pub(super) fn may_call_off(message: &Message<'_>, old: &[Permit], new: &[Permit]) -> bool {
    let asks_anew = new.iter().any(|permit| !permit.implied && permit.deed != Deed::Proceed);
    message.clauses.iter().filter(|clause| !clause.doubtful).any(|clause| {
        let words = message.words(&clause.whole);
        let hesitates = Cue::Hesitate.within(words) || Cue::Putoff.within(words);
        match (clause.mood, clause.verb.as_ref().map(|verb| verb.deed)) {
            (Mood::Keep, _) => !old.iter().any(|permit| permit.deed == Deed::Delete),
            // In "wait, keep the logs" the rest says what for.
            (Mood::Statement, _)
                if words.iter().all(|token| token.is(Cue::Lead) || token.text == "no") && message.clauses.len() > 1 =>
            {
                false
            }
            (Mood::Statement, _) | (Mood::Request, Some(Deed::Other)) => {
                hesitates || !asks_anew && !is_harmless(message, clause, old)
            }
            (Mood::Request, Some(Deed::Proceed)) => hesitates,
            // "Pause", "abort the publish".
            (Mood::Request, Some(Deed::Stop | Deed::Cancel | Deed::Discard)) => {
                let is_asked = |token: &Token| old.iter().any(|permit| token.text.starts_with(permit.deed.name()));
                let object = message.words(&clause.object);
                object.iter().all(|token| token.is(Cue::Filler)) || object.iter().any(is_asked)
            }
            _ => false,
        }
    })
}

/// Whether `message` wavers, and forbids nothing that would say about what.
pub(super) fn wavers(message: &Message<'_>) -> bool {
    let own = || message.clauses.iter().filter(|clause| !clause.doubtful && clause.mood != Mood::Pasted);
    let wavers = |words| {
        Cue::Wavers.within(words) || wants_to_review(words) || Cue::Nicht.within(words) && Cue::Foreign.within(words)
    };
    own().any(|clause| wavers(message.words(&clause.sentence)))
        && !own().any(|clause| {
            matches!(clause.mood, Mood::Ban | Mood::Keep)
                && clause.verb.as_ref().is_some_and(|verb| verb.deed != Deed::Other)
        })
}

/// Puts on hold each request whose deed `message` brings up without asking for it again, or for its very targets:
/// "Yuki should be the one to merge".
pub(super) fn hold_mentioned(message: &Message<'_>, old: &mut [Permit], new: &[Permit]) {
    let is_vague = |clause: &&Clause| {
        let is_read = clause.mood == Mood::Ban && clause.verb.as_ref().is_some_and(|verb| !verb.deed.is_everyday());
        matches!(clause.mood, Mood::Statement | Mood::Ban | Mood::Keep) && !clause.doubtful && !is_read
    };
    for clause in message.clauses.iter().filter(is_vague).take(16) {
        let words = message.words(&clause.whole);
        let mentioned = (0..words.len()).filter_map(|at| lexicon::any_form(words.split_at(at).1));
        for verb in mentioned.filter(|verb| verb.deed.is_release() && new.iter().all(|it| it.deed != verb.deed)) {
            let is_it =
                |permit: &&mut Permit| permit.deed == verb.deed && (permit.verb == verb.word || permit.verb.is_empty());
            old.iter_mut().filter(is_it).for_each(|permit| permit.on_hold = true);
        }
    }
}

/// Puts on hold each request for which a correction, or a bare value, gives another sum, name or address.
pub(super) fn hold_superseded(message: &Message<'_>, old: &mut [Permit]) {
    let is_bare = message.tokens.len() < 5 && message.clauses.iter().all(|clause| clause.verb.is_none());
    let adds = Cue::Also.within(&message.tokens)
        || message.tokens.first().is_some_and(|first| listed("and now then next", &first.text));
    // "That's her old account. Send it to …" gives a reason, which a further request wouldn't need.
    let explains =
        message.own().any(|clause| clause.mood == Mood::Statement && !message.words(&clause.whole).iter().all(is_idle));
    if adds || !is_bare && !explains && !Cue::Correction.within(&message.tokens) {
        return;
    }
    let given: Vec<_> =
        message.own().take(16).flat_map(|it| message.object(message.words(&it.object), Deed::Send).items).collect();
    let are_rivals = |new: &Item, own: &Item| match (new, own) {
        (Item::Amount(_) | Item::Number(_), Item::Amount(_) | Item::Number(_))
        | (Item::Address(_), Item::Address(_)) => true,
        (Item::Name(new), Item::Name(own)) => new.contains('.') == own.contains('.'),
        _ => false,
    };
    for permit in old.iter_mut().filter(|permit| is_outward(permit)) {
        let object = &permit.object;
        let supersedes = |new: &Item| !object.any(|_, own| own == new) && object.any(|_, own| are_rivals(new, own));
        permit.on_hold |= given.iter().any(|(_, new)| supersedes(new));
    }
}

fn is_idle(token: &Token) -> bool {
    [Cue::Praise, Cue::Lead, Cue::Filler].iter().any(|cue| token.is(*cue))
}

/// Whether a remark is praise, a detail of the work, or the short answer to a question: "7pm, four people".
fn is_harmless(message: &Message<'_>, clause: &Clause, old: &[Permit]) -> bool {
    let words = message.words(&clause.whole);
    let object = message.object(words, Deed::Work);
    let is_detail = object.any(|_, item| item.is_plainly_file())
        || object.has_sort(Sort::Code)
        || words.iter().any(|token| listed("should bug error", &token.text) || token.kind == Kind::Quote);
    let is_sentence = clause.verb.is_some()
        || words.iter().any(|token| [Cue::Aux, Cue::Saying, Cue::Found, Cue::Foreign].iter().any(|cue| token.is(*cue)))
        || clause.sentence.len() > 5;

    let is_target = |name| old.iter().any(|permit| is_outward(permit) && permit.object.names().any(|own| own == name));
    let is_aside = words.len() < 3 && !Cue::Aux.within(words);
    !object.names().any(is_target) && (is_detail || !is_sentence || is_aside || words.iter().all(is_idle))
}
