//! English sentences: which parts ask, which forbid, and which only talk.

use std::ops::Range;

use super::clause::{Clause, Mood, slice};
use super::idiom::{goes_on_about, idiom, is_noun, leave_alone};
use super::lexicon::{self, Cue};
use super::token::{Kind, Token};
use crate::task::deed::Deed;

/// What joins a part of a sentence to the one before.
#[derive(Clone, Copy, Default)]
pub(super) struct Joint {
    pub(super) comma: bool,
    pub(super) and: bool,
    or: bool,
    /// "Then", "but" or "so": no list goes on across these.
    pub(super) turn: bool,
    colon: bool,
}

/// The words before the verb of a part.
#[derive(Clone, Copy, Default)]
pub(super) struct Opening {
    pub(super) length: usize,
    pub(super) asks: bool,
    pub(super) negated: bool,
    temporary: bool,
    /// The verb may be an -ing form, or a noun.
    pub(super) gerund: bool,
}

pub(super) fn read(tokens: &[Token], sentence: &Range<usize>) -> Vec<Clause> {
    let mut reader = Reader { tokens, clauses: Vec::new(), outer: None, asked: false };
    let mut at = sentence.start;
    while at < sentence.end {
        let (joint, length) = joint(slice(tokens, &(at..sentence.end)));
        let start = at + length;
        let rest = slice(tokens, &(start..sentence.end));
        let opening = opening(rest);
        at = start + part_length(rest, opening.length);
        if at > start {
            reader.part(start..at, joint, opening, sentence.end);
        }
    }
    let Reader { mut clauses, asked, .. } = reader;
    clauses.iter_mut().for_each(|clause| leave_alone(clause, tokens));
    share_objects(&mut clauses, tokens);
    let words = slice(tokens, sentence);
    let is_favour = matches!(words, [.., before, last] if before.text == "for" && last.text == "me");
    let wonders = !asked && !is_favour && tokens.get(sentence.end).is_some_and(|end| end.text == "?");
    let later = Cue::Later.find(words).map(|at| sentence.start + at);
    let put_off =
        later.and_then(|at| clauses.iter().rposition(|clause| clause.whole.start < at && clause.mood == Mood::Request));
    for (index, clause) in clauses.iter_mut().enumerate() {
        let is_outward =
            clause.mood == Mood::Request && clause.verb.as_ref().is_some_and(|verb| !verb.deed.is_everyday());
        if clause.mood == Mood::Request && (put_off == Some(index) || later.is_some_and(|at| at < clause.whole.start)) {
            (clause.mood, clause.temporary) = (Mood::Ban, true);
        } else if is_outward && wonders {
            clause.mood = Mood::Question;
        } else if clause.mood == Mood::Ban {
            clause.temporary |= Cue::Yet.within(words);
        }
    }
    clauses
}

/// "Never change or delete anything in raw/" has one object, as has "raw/ is frozen, so leave it alone".
fn share_objects(clauses: &mut [Clause], tokens: &[Token]) {
    let is_on_files = |clause: &Clause| {
        clause.mood == Mood::Ban
            && clause.verb.as_ref().is_some_and(|verb| verb.deed.changes_files() || verb.deed == Deed::Delete)
    };
    for at in 1..clauses.len() {
        let Some([first, second]) = clauses.get_mut(at - 1..=at).filter(|pair| pair.iter().all(is_on_files)) else {
            continue;
        };
        if first.object.is_empty() && tokens.get(first.whole.end).is_some_and(|joint| joint.text == "or") {
            first.object = second.object.clone();
        } else if matches!(slice(tokens, &second.object), [it] if it.is(Cue::Pronoun)) {
            second.object = first.object.clone();
        }
    }
}

fn joint(rest: &[Token]) -> (Joint, usize) {
    let mut joint = Joint::default();
    let mut length = 0;
    while let Some(token) = rest.get(length).filter(|token| is_joint(token)) {
        match token.text.as_str() {
            ":" => joint.colon = true,
            "," => joint.comma = true,
            "and" | "plus" => joint.and = true,
            "or" | "nor" => joint.or = true,
            _ => joint.turn = true,
        }
        length += 1;
    }
    (joint, length)
}

fn is_joint(token: &Token) -> bool {
    token.kind == Kind::Mark
        || token.kind == Kind::Word && ["and", "or", "nor", "then", "but", "so", "plus"].contains(&&*token.text)
}

pub(super) fn opening(rest: &[Token]) -> Opening {
    let mut opening = Opening::default();
    loop {
        let here = rest.split_at(opening.length).1;
        let cues = [Cue::Lead, Cue::Ask, Cue::Mind, Cue::Without, Cue::Not, Cue::First];
        let Some((cue, length)) =
            cues.into_iter().filter_map(|cue| Some((cue, cue.at(here)?))).max_by_key(|found| found.1)
        else {
            return opening;
        };
        // "Stop", "skip" and "go" can be the verb itself.
        let after = here.split_at(length).1;
        let is_verb = lexicon::verb(here).is_some_and(|verb| {
            verb.length > length
                || cue == Cue::Without && verb.length == length && lexicon::inflected(after, "ing").is_none()
        });
        if is_verb {
            return opening;
        }
        opening.asks |= matches!(cue, Cue::Ask | Cue::Mind);
        // "No need to ask before editing" gives leave.
        let waives = cue == Cue::First && opening.negated;
        opening.negated = !waives && (opening.negated || matches!(cue, Cue::Not | Cue::Without | Cue::First));
        opening.temporary |= cue == Cue::First && !waives;
        opening.gerund |= matches!(cue, Cue::Mind | Cue::Without | Cue::First);
        opening.length += length;
    }
}

/// How far the part that begins `rest` goes.
fn part_length(rest: &[Token], opening: usize) -> usize {
    // "Every morning at 8 send me …".
    let is_routine = rest.first().is_some_and(|first| ["every", "each"].contains(&&*first.text));
    let ends_time = |token: &Token| {
        token.is(Cue::Time)
            || token.text.ends_with("day")
            || token.text.starts_with(|c: char| c.is_ascii_digit())
            || ["morning", "evening", "night"].contains(&&*token.text)
    };
    let begins_part = |at: &usize| {
        let here = rest.split_at(*at).1;
        let before = at.checked_sub(1).and_then(|before| rest.get(before));
        let follows_subject =
            before.is_some_and(|before| before.is(Cue::Subject) && before.text != "it" || before.text == "to");
        let next = self::opening(here);
        let commands = || {
            let head = here.split_at(next.length).1;
            if next.gerund { lexicon::inflected(head, "ing").is_some() } else { lexicon::verb(head).is_some() }
        };
        let word = here.first().map_or("", |token| token.text.as_str());
        // People who leave out commas still begin a new part with these.
        let is_plain = ["please", "pls", "plz", "can", "could", "dont", "do", "without", "instead", "rather", "by"]
            .contains(&word);
        here.first().is_some_and(is_joint)
            || *at > opening
                && (word == "just" && !follows_subject && commands()
                    || word == "with" && next.negated && here.get(2).is_some_and(|noun| noun.text == "changes")
                    || is_plain && (next.asks || next.negated) && !follows_subject && commands()
                    || Cue::When.at(here).is_some() && !matches!(word, "if" | "after" | "before" | "since")
                    || Cue::Later.at(here).is_some()
                    || is_routine && before.is_some_and(ends_time) && commands())
    };
    (opening..rest.len()).find(begins_part).unwrap_or(rest.len())
}

pub(super) struct Reader<'a> {
    pub(super) tokens: &'a [Token],
    pub(super) clauses: Vec<Clause>,
    /// The mood that the rest of the sentence is in, and whether a plain "then" ends it.
    pub(super) outer: Option<(Mood, bool)>,
    /// Whether the sentence has a "please" or a "could you".
    asked: bool,
}

impl Reader<'_> {
    fn part(&mut self, range: Range<usize>, joint: Joint, opening: Opening, sentence_end: usize) {
        let part = slice(self.tokens, &range);
        let head_at = range.start + opening.length;
        let head = slice(self.tokens, &(head_at..range.end));
        self.asked |= opening.asks;
        self.outer = self.outer.filter(|(mood, loose)| match loose {
            true => !(opening.asks || joint.turn || joint.comma && (joint.and || opening.negated)),
            false => *mood != Mood::Question || !opening.asks && !opening.negated,
        });
        if Cue::Suppose.at(part).or(Cue::Suppose.at(head)).is_some() {
            self.outer = Some((Mood::Mentioned, false));
        }

        let clause = idiom(self.tokens, &range, head_at)
            .or_else(|| self.commanded(&range, head_at, joint, opening, sentence_end));
        let Some(mut clause) = clause else {
            return self.remark(range, head_at, joint, opening);
        };
        // "A and B must not be changed" began with A.
        let is_noun_phrase =
            |last: &mut Clause| last.mood == Mood::Statement && !Cue::Aux.within(slice(self.tokens, &last.whole));
        if clause.mood == Mood::Ban && clause.object.start == range.start && !joint.turn {
            while let Some(first) = self.clauses.pop_if(is_noun_phrase) {
                (clause.whole.start, clause.object.start) = (first.whole.start, first.whole.start);
            }
        }
        if let Some((mood, _)) = self.outer {
            clause.mood = mood;
        } else if goes_on_about(&clause, self.tokens) {
            self.outer = Some((Mood::Mentioned, true));
        }
        self.clauses.push(clause);
    }

    /// "Would you mind testing it", which "and fixing it" then continues.
    fn asks_with_gerund(&self, clause: &Clause) -> bool {
        clause.mood == Mood::Request && opening(slice(self.tokens, &clause.whole)).gerund
    }

    /// The clause of a part that has an imperative.
    fn commanded(
        &self,
        range: &Range<usize>,
        head_at: usize,
        joint: Joint,
        opening: Opening,
        end: usize,
    ) -> Option<Clause> {
        let head = slice(self.tokens, &(head_at..range.end));
        let last = self.clauses.last();
        let is_list = (joint.and || joint.or || joint.comma) && !joint.turn && opening.length == 0;
        let last_ban = last.filter(|last| last.mood == Mood::Ban && is_list);
        let gerund = || {
            lexicon::inflected(head, "ing").filter(|verb| verb.word != "stage").filter(|_| {
                opening.gerund
                    || last_ban.is_some()
                    || is_list && joint.and && last.is_some_and(|last| self.asks_with_gerund(last))
                    || head.get(1).is_some_and(|next| next.is(Cue::Nothing) || next.is(Cue::Only))
            })
        };
        let verb = match gerund() {
            Some(verb) => verb,
            None if opening.gerund && opening.negated && (!opening.temporary || lexicon::verb(head).is_none()) => {
                return self.refused_noun(range, head_at);
            }
            None => lexicon::verb(head).filter(|verb| opening.asks || opening.negated || !is_noun(head, verb))?,
        };
        let mut clause = Clause::new(Mood::Request, None, range.clone(), head_at + verb.length);
        let is_bare = |clause: &Clause| slice(self.tokens, &clause.object).iter().all(|token| token.is(Cue::Filler));
        let in_statement =
            last.is_some_and(|last| last.mood == Mood::Statement) && !opening.asks && !joint.comma && !joint.colon;
        let is_condition = last.is_some_and(|last| Cue::When.at(slice(self.tokens, &last.whole)).is_some());

        if self.tokens.get(range.start).is_some_and(|first| first.text == "by") {
            // "Free some space by deleting x" asks for it, and "fix the job by deleting x" describes the fix.
            let means = |last: &&Clause| {
                last.mood == Mood::Ban || last.verb.as_ref().is_some_and(|verb| verb.deed == Deed::Tidy)
            };
            clause.mood = last.filter(means).map_or(Mood::Mentioned, |last| last.mood);
        } else if opening.negated {
            // "They compile but don't run" describes.
            let describes = in_statement
                && is_bare(&clause)
                && !verb.deed.is_release()
                && !Cue::Yet.within(head)
                && !head.iter().any(|token| token.is(Cue::Pronoun) || token.is(Cue::Everything));
            clause.mood = if describes { Mood::Statement } else { Mood::Ban };
            clause.temporary = opening.temporary;
        } else if let Some(ban) = last_ban {
            let ends_in_or =
                slice(self.tokens, &(range.end..end)).iter().any(|token| token.text == "or" || token.text == "nor");
            if joint.or
                || is_bare(ban) && (joint.and && !joint.comma || ends_in_or)
                || joint.comma && ends_in_or && is_bare(&clause)
            {
                (clause.mood, clause.temporary) = (Mood::Ban, ban.temporary);
            } else if !joint.comma && !verb.deed.is_everyday() {
                clause.mood = Mood::Mentioned;
            }
        } else if in_statement && is_list && !is_condition && !verb.deed.is_everyday() {
            clause.mood = Mood::Statement;
        }
        clause.verb = Some(verb);
        Some(clause)
    }
}
