//! Whether a stretch of a sentence holds the agent back. It needs no grammar, so it also reads what has none.

use std::ops::Range;

use hermes_gate_action::words::listed;

use super::clause::{Clause, Mood, slice};
use super::english::opening;
use super::lexicon::{self, Cue, any_form};
use super::token::{Kind, Token};
use crate::task::deed::Deed;

/// The stretches of `sentence` between its marks and its turns.
pub(in crate::task) fn stretches(tokens: &[Token], sentence: &Range<usize>) -> Vec<Range<usize>> {
    let is_cut = |at: &usize| tokens.get(*at).is_some_and(|token| token.kind == Kind::Mark || token.is(Cue::Turn));
    let cuts = sentence.clone().filter(is_cut).chain([sentence.end]);
    let starts = [sentence.start].into_iter().chain(cuts.clone().map(|cut| cut + 1));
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
pub(in crate::task) fn commands(stretch: &[Token]) -> bool {
    let opening = opening(stretch);
    let head = stretch.split_at(opening.length).1;
    let subject = if head.first().is_some_and(|first| first.is(Cue::Program)) { head.len() } else { 4 };
    let has_subject = head.iter().take(subject).any(|token| listed("must should is are stays", &token.text));
    let only_warns =
        Cue::Holds.at(head).or(Cue::Stays.at(head)).is_some() || head.first().is_some_and(|it| it.text == "note");
    !opening.negated && !has_subject && !only_warns && (opening.asks || lexicon::verb(head).is_some())
}

pub(in crate::task) fn restrains(stretch: &[Token]) -> bool {
    let is_lead = |token: &&Token| token.is(Cue::Lead) || token.is(Cue::Ask);
    let words = stretch.split_at(stretch.iter().take_while(is_lead).count()).1;
    !Cue::Allays.within(words)
        && (opens_with_no(words)
            || [Cue::Taboo, Cue::Holds, Cue::Away].iter().any(|cue| cue.within(words))
            || Cue::Alone.within(words) && words.iter().any(|token| token.is(Cue::Stays))
            || rules_out_a_deed(stretch)
            // "Fetch is fine, pulling isn't", "npm ci is out".
            || matches!(words, [_, .., last] if listed("isnt arent", &last.text)) && words.len() < 4
            || matches!(words, [.., be, last] if last.text == "out" && listed("is are both", &be.text)))
}

/// "No Docker", "never npm", "not ffmpeg"; but not "no errors are shown" or "never closes it".
fn opens_with_no(words: &[Token]) -> bool {
    let [first, next, ..] = words else { return false };
    let is_report = Cue::Trouble.within(words.split_at(1).1) || Cue::Aux.within(words);
    match first.text.as_str() {
        "no" | "without" => !is_report,
        "never" => !next.text.ends_with('s') && !next.text.ends_with("ed") || next.is_name(),
        "not" => !is_report && (words.len() == 2 || next.is_name() || listed("the by for", &next.text)),
        "dont" => true,
        "do" => next.text == "not",
        "skip" | "avoid" | "leave" => !listed("a an some", &next.text),
        _ => false,
    }
}

/// Whether a negation comes before something that the agent could do: "must not be run", "nothing gets deleted".
fn rules_out_a_deed(words: &[Token]) -> bool {
    let is_no = |at: &usize| Cue::Bars.at(words.split_at(*at).1).is_some();
    let Some(no) = (0..words.len()).find(is_no) else { return false };
    if words.split_at(no).0.last().is_some_and(|subject| subject.text == "you")
        || words.iter().skip(no).any(|token| token.text == "you") && Cue::Ought.within(words)
    {
        return true;
    }
    let is_present = Cue::Nothing.at(words.split_at(no).1).is_some() && !Cue::Ought.within(words);
    (no + 1..words.len()).any(|at| {
        let (before, here) = words.split_at(at);
        let is_passive = before.iter().rev().take(2).any(|token| listed("be get gets", &token.text));
        let Some(word) = here.first() else { return false };
        let deed = any_form(here).map(|verb| verb.deed);
        match deed {
            // "Nothing gets written" reports a fault.
            _ if is_present => {
                is_passive && (deed == Some(Deed::Delete) || word.is(Cue::Handled) && deed != Some(Deed::Run))
            }
            // "It shouldn't send twice" is about the program.
            _ if !is_passive => word.text == "change" && here.len() == 1,
            _ => word.is(Cue::Handled),
        }
    })
}
