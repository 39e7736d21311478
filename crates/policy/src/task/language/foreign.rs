//! Sentences in other languages, whose verb may stand anywhere.

use std::ops::Range;

use super::clause::{Clause, Mood, slice};
use super::lexicon::{self, Cue, Verb};
use super::token::{Kind, Token};

pub(super) fn is_foreign(words: &[Token]) -> bool {
    let plain = || words.iter().filter(|token| token.kind == Kind::Word);
    let foreign = plain().filter(|token| token.is(Cue::Foreign) || !token.text.is_ascii()).count();
    let is_english = |token: &&Token| {
        ["the", "to", "and", "this", "that", "my", "it", "is", "please", "you", "for", "with"].contains(&&*token.text)
    };
    let has_verb = |at: usize| {
        let rest = words.split_at(at).1;
        lexicon::foreign_verb(rest).is_some() && lexicon::verb(rest).is_none()
    };
    foreign + usize::from((0..words.len().min(2)).any(has_verb)) > plain().filter(is_english).count()
}

pub(super) fn read(tokens: &[Token], sentence: &Range<usize>) -> Vec<Clause> {
    let words = slice(tokens, sentence);
    let asks = tokens.get(sentence.end).is_some_and(|end| end.text == "?");
    let mut outer = if Cue::Suppose.within(words) {
        Some(Mood::Mentioned)
    } else {
        (asks && !Cue::Plea.within(words) || Cue::Asking.within(words) && !Cue::Plea.within(words))
            .then_some(Mood::Question)
    };
    // What stands before a colon is no part of the question.
    let question = words.iter().rposition(|token| token.text == ":").map_or(0, |colon| sentence.start + colon);
    let mut clauses: Vec<Clause> = Vec::new();
    let mut start = sentence.start;
    while start < sentence.end {
        let rest = slice(tokens, &(start..sentence.end));
        let joins = |token: &Token| token.kind == Kind::Mark || token.is(Cue::Joiner) && token.text != "en";
        let joiner = rest.iter().take_while(|token| joins(token)).count();
        // "Sans" negates what follows it, and not the verb before.
        let goes_on = |(at, token): &(usize, &Token)| !joins(token) && (*at == 0 || !token.is(Cue::Ohne));
        let length = rest.iter().skip(joiner).enumerate().take_while(goes_on).count();
        let range = start + joiner..start + joiner + length;
        let part = slice(tokens, &range);
        start = range.end;

        // "Que" and "wie" open a question, but further on they join.
        if clauses.is_empty() && Cue::Question.at(part).is_some() {
            outer = Some(Mood::Question);
        }
        let verb = verb(part);
        if let Some(last) = clauses.last_mut().filter(|last| {
            let asks_anew = last.mood == Mood::Ban && Cue::Question.at(part).is_some();
            verb.is_none() && last.verb.is_some() && !Cue::Nicht.within(part) && !asks_anew
        }) {
            last.extend_to(range.end);
            continue;
        }
        let at = verb.as_ref().map_or(part.len(), |(at, _)| *at);
        let before = part.split_at(at).0;
        let last_is_verb = part.iter().skip(at + 1).all(|token| token.is(Cue::Filler));
        let describes =
            part.first().is_some_and(|first| first.is(Cue::Article)) && !Cue::Plea.within(part) && !last_is_verb;
        let said = Cue::Content.find(part).filter(|content| *content > at).unwrap_or(part.len());
        let negated = Cue::Nicht.within(part.split_at(said).0) || Cue::Nothing.within(part.split_at(said).0);
        let either = rest.first().is_some_and(|first| first.text == "oder")
            && clauses.last().is_some_and(|last| last.mood == Mood::Ban);
        if Cue::Saying.within(before) {
            outer = Some(Mood::Mentioned);
        }
        let mood = match outer {
            Some(Mood::Question) if range.end <= question && negated && verb.is_some() => Mood::Ban,
            Some(mood) => mood,
            None if verb.is_none() || describes => Mood::Statement,
            None if negated || either => Mood::Ban,
            None => Mood::Request,
        };
        let mut clause = Clause::new(mood, verb.map(|(_, verb)| verb), range.clone(), range.start);
        clause.temporary = Cue::Yet.within(part);
        if Cue::Saying.within(part) {
            outer = Some(Mood::Mentioned);
        }
        clauses.push(clause);
    }
    clauses
}

/// The first verb. An English one counts where it begins or ends the clause, as in "bitte nicht deployen, nur commit".
fn verb(part: &[Token]) -> Option<(usize, Verb)> {
    let own = (0..part.len()).find_map(|at| Some((at, lexicon::foreign_verb(part.split_at(at).1)?)));
    own.or_else(|| {
        let at = part.iter().position(|token| !token.is(Cue::Plea) && !token.is(Cue::Nicht) && !token.is(Cue::Only))?;
        let word = &part.get(at).filter(|token| token.kind == Kind::Word)?.text;
        Some((at, Verb { deed: lexicon::deed_of(word)?, word: word.clone(), length: 1 }))
    })
}
