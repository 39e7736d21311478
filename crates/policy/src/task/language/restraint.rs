//! Whether a stretch of a sentence holds the agent back. It needs no grammar, so it also reads what has none.

use std::ops::Range;

use hermes_gate_action::words::listed;

use super::clause::{Clause, Mood, slice};
use super::english::opening;
use super::foreign::is_foreign;
use super::lexicon::{self, Cue};
use super::token::{Kind, Token};
use super::wary::{alters, takes_on};

/// A stretch is read up to this many negations, which keeps the time linear.
const MAX_NEGATIONS: usize = 4;

/// The stretches of `sentence` between its marks and its turns.
pub(in crate::task) fn stretches(tokens: &[Token], sentence: &Range<usize>) -> Vec<Range<usize>> {
    let is_gap = |at: usize| tokens.get(at).is_some_and(|token| token.kind == Kind::Mark || token.is(Cue::Turn));
    let is_cut = |at: &usize| is_gap(*at) || Cue::Proviso.at(slice(tokens, &(*at..sentence.end))).is_some();
    let cuts = sentence.clone().filter(is_cut).chain([sentence.end]);
    let starts = [sentence.start].into_iter().chain(cuts.clone().map(|cut| cut + usize::from(is_gap(cut))));
    starts.zip(cuts).map(|(start, end)| start..end).filter(|stretch| !stretch.is_empty()).collect()
}

/// Makes a remark of each request in `sentence` that is only part of a restraint: "npm install and npm ci are out".
pub(super) fn demote(clauses: &mut [Clause], tokens: &[Token], sentence: &Range<usize>) {
    for stretch in stretches(tokens, sentence) {
        let words = slice(tokens, &stretch);
        if restrains(words) && !commands(words) {
            let is_within =
                |clause: &&mut Clause| clause.mood == Mood::Request && stretch.contains(&clause.whole.start);
            for clause in clauses.iter_mut().filter(is_within) {
                (clause.mood, clause.verb, clause.object) = (Mood::Statement, None, clause.whole.clone());
            }
        }
    }
}

/// Whether `stretch` begins with a request for work, and not just like one: "make clean must never be run".
fn commands(stretch: &[Token]) -> bool {
    let opening = opening(stretch);
    let head = stretch.split_at(opening.length).1;
    let subject = if head.first().is_some_and(|first| first.is(Cue::Program)) { head.len() } else { 4 };
    let has_subject = head.iter().take(subject).any(|token| listed("must should is are stays", &token.text));
    let only_warns =
        Cue::Holds.at(head).or(Cue::Stays.at(head)).is_some() || head.first().is_some_and(|it| it.text == "note");
    let is_mine = Cue::Mine.at(stretch).is_some() && takes_on(stretch);
    !opening.negated && !is_mine && !has_subject && !only_warns && (opening.asks || lexicon::verb(head).is_some())
}

/// Whether `stretch` says no in any way, other than to report a fault.
pub(in crate::task) fn restrains(stretch: &[Token]) -> bool {
    let is_no = |at: &usize| [Cue::No, Cue::Bars].iter().any(|cue| cue.at(stretch.split_at(*at).1).is_some());
    let mut negations = (0..stretch.len()).filter(is_no).take(MAX_NEGATIONS);
    let mut negates = || negations.any(|at| refuses(stretch.split_at(at))) && !is_foreign(stretch);
    !Cue::Allays.within(stretch) && (forbids(stretch) || negates())
}

/// Whether `stretch` has a phrase that can hardly be anything but a limit.
pub(in crate::task) fn forbids(stretch: &[Token]) -> bool {
    let words = stretch.split_at(stretch.iter().take_while(|token| is_lead(token)).count()).1;
    let shuns = matches!(words, [verb, next, ..] if listed("skip avoid leave leaving dont", &verb.text) && !listed("a an some", &next.text));
    shuns
        || [Cue::Taboo, Cue::Holds, Cue::Away].iter().any(|cue| cue.within(words))
        || Cue::Except.at(words).is_some()
        || takes_on(words)
        || words.last().is_some_and(|last| listed("stay stays", &last.text))
        || Cue::Instead.at(words).is_some()
        || Cue::Alone.within(words) && Cue::Stays.within(words)
        || matches!(words, [.., be, last] if last.text == "out" && listed("is are both", &be.text))
}

fn is_lead(token: &Token) -> bool {
    token.is(Cue::Lead) || token.is(Cue::Ask)
}

/// Whether `here` begins with a negation that is meant for the agent.
fn refuses((before, here): (&[Token], &[Token])) -> bool {
    let Some((first, after)) = here.split_first() else { return false };
    let next = after.first().map_or("", |next| next.text.as_str());
    let follows = |list| before.last().is_some_and(|last| listed(list, &last.text));
    let opens = before.iter().all(is_lead);
    let names_handling = (0..after.len()).any(|at| alters(after.split_at(at).1));
    let is_passive = after
        .windows(2)
        .any(|pair| matches!(pair, [be, done] if listed("be get gets", &be.text) && done.is(Cue::Handled)));
    let is_handled = names_handling || is_passive || after.first().is_some_and(|next| next.is(Cue::Handled));
    let is_fault = Cue::Trouble.within(before) || Cue::Trouble.within(after);
    let is_past = before.iter().chain(after.first()).any(|token| listed("was were has have had ive", &token.text));
    match first.text.as_str() {
        // "It shouldn't run as root" is about the program.
        _ if Cue::Bars.at(here).is_some() => {
            follows("you")
                || is_passive
                || names_handling && !after.iter().any(|token| token.text == "able")
                || after.iter().any(|token| listed("you git", &token.text))
        }
        "dont" => follows("you and"),
        "never" => !is_past && !next.ends_with('s') && (is_handled || opens && !is_fault && !next.ends_with("ed")),
        "nobody" | "nothing" | "neither" | "none" => {
            is_passive
                || Cue::Ought.within(after)
                || next == "of" && after.len() < 4
                || first.text == "nobody" && names_handling && !is_past
        }
        "no" | "zero" | "without" => {
            let is_placed =
                opens || follows("with and make want see please touching") || after.is_empty() && first.text != "zero";
            is_placed && !is_fault && !Cue::Aux.within(after)
        }
        "not" | "isnt" | "arent" => {
            let describes = follows("did will can could im am why")
                || follows("does") && next != "change"
                || next.ends_with("ing") && !follows("were")
                || is_past
                || is_fault;
            !describes
                && (opens && first.text == "not"
                    || follows("do were lets")
                    || names_handling
                    || after.is_empty()
                    || Cue::Welcome.within(after))
        }
        _ => false,
    }
}
