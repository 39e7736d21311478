//! The parts of an English sentence that have no imperative.

use std::ops::Range;

use super::clause::{Clause, Mood, slice};
use super::english::{Joint, Opening, Reader};
use super::idiom::lists_habits;
use super::lexicon::{self, Cue, Verb};
use super::token::{Kind, Token};
use crate::task::deed::Deed;

impl Reader<'_> {
    /// "No commits", "skip the deploy", "no new dependencies"; but not "no errors" or "no emails arrive".
    pub(super) fn refused_noun(&self, range: &Range<usize>, head_at: usize) -> Option<Clause> {
        let head = slice(self.tokens, &(head_at..range.end));
        let is_remark = self.clauses.last().is_some_and(|last| matches!(last.mood, Mood::Statement | Mood::Question));
        let closes = |token: &Token| {
            token.is(Cue::Goal)
                || Cue::Yet.has(&token.text)
                || token.is(Cue::Tail)
                || ["allowed", "needed", "at", "either"].contains(&&*token.text)
        };
        let noun = head.iter().take_while(|token| !closes(token)).count().checked_sub(1).filter(|noun| *noun < 3)?;
        let (before, tail) = head.split_at(noun);
        if is_remark && !Cue::Ask.within(tail) || before.iter().any(|token| token.is(Cue::Aux)) {
            return None;
        }
        let word = lexicon::concept(&tail.first()?.text).into_owned();
        let deed = match word.as_str() {
            "dependency" => Deed::Install,
            "sudo" | "web" => Deed::Use,
            "deletion" => Deed::Delete,
            "order" | "payment" | "deployment" | "pr" => Deed::made_by(&word)?,
            _ => {
                lexicon::verb(tail)
                    .or_else(|| lexicon::inflected(tail, "s"))
                    .or_else(|| lexicon::inflected(tail, "es"))?
                    .deed
            }
        };
        // "No tests" may well be a complaint, and "skip the tests" is none.
        let skips = slice(self.tokens, range).iter().any(|token| token.text == "skip");
        let is_vague =
            matches!(deed, Deed::Read | Deed::Create | Deed::Comment | Deed::Proceed) || deed == Deed::Check && !skips;
        let word = lexicon::verb(tail).or_else(|| lexicon::inflected(tail, "s")).map_or(word, |verb| verb.word);
        let mut clause = Clause::new(Mood::Ban, Some(Verb { deed, word, length: 1 }), range.clone(), head_at);
        if !matches!(deed, Deed::Use | Deed::Create) && before.iter().all(|token| token.is(Cue::Filler)) {
            clause.object.start = head_at + noun + 1;
        } else if deed.changes_files() && deed != Deed::Create {
            // "No file edits".
            clause.object.end = head_at + noun;
        }
        (!is_vague || tail.first()?.text.starts_with("pr")).then_some(clause)
    }

    /// A part with no known verb: more of the last object, a statement, a question, or a verb that the tables lack.
    pub(super) fn remark(&mut self, range: Range<usize>, head_at: usize, joint: Joint, opening: Opening) {
        let head = slice(self.tokens, &(head_at..range.end));
        let Some(first) = head.first() else {
            // "Do not:" over a list.
            let mood = if opening.negated && self.tokens.get(range.end).is_some_and(|next| next.text == ":") {
                Mood::Ban
            } else {
                Mood::Statement
            };
            if self.clauses.is_empty() || mood == Mood::Ban {
                self.clauses.push(Clause::new(mood, None, range, head_at));
            }
            return;
        };
        // "It is vendored and is off limits".
        let goes_on =
            joint.and && first.is(Cue::Aux) && self.clauses.last().is_some_and(|last| last.mood == Mood::Statement);
        // "We're not", without its apostrophe.
        let is_we = first.text == "were" && head.get(1).is_some_and(|it| it.text == "not" || it.text.ends_with("ing"));
        let is_question = !(opening.asks || goes_on || is_we)
            && Cue::Question.at(head).is_some()
            && (first.text != "when" || head.get(1).is_some_and(|next| next.is(Cue::Question)));
        let is_sentence = head
            .split_at(Cue::Content.find(head).filter(|at| *at > 0).unwrap_or(head.len()))
            .0
            .iter()
            .any(|token| token.is(Cue::Aux))
            || Cue::When.at(head).is_some()
            || is_question
            || ["i", "im", "ill", "ive", "we", "its", "theres", "thats", "they", "he", "she"].contains(&&*first.text);
        let takes_object = first.kind == Kind::Word
            && !first.possessive
            && head.get(1).is_some_and(|next| {
                next.is(Cue::Subject) && !["i", "we"].contains(&&*next.text)
                    || next.kind == Kind::Path
                    || next.is(Cue::Everything)
            });
        let is_known =
            [Cue::Filler, Cue::Subject, Cue::Source, Cue::Place, Cue::Goal, Cue::Except, Cue::Aux, Cue::When]
                .iter()
                .any(|cue| first.is(*cue))
                || first.text.ends_with("ed") && !first.text.ends_with("eed")
                || first.text.ends_with("ing")
                || first.text.ends_with('s') && !first.text.ends_with("ss");
        let is_command = !is_question
            && !is_known
            && first.kind == Kind::Word
            && (opening.asks || takes_object || opening.negated && !opening.gerund && self.clauses.is_empty());

        if let Some(last) = self.clauses.last_mut().filter(|last| {
            last.verb.is_some()
                && !is_command
                && !is_sentence
                && last.object.end == last.whole.end
                // After "don't merge," comes the reason.
                && !(last.mood == Mood::Ban && joint.comma && slice(self.tokens, &last.object).iter().all(|token| token.is(Cue::Filler)) && opening.length == 0)
                && (last.mood != Mood::Ban || opening.length == 0 || opening.negated)
        }) && (!joint.turn
            || opening.negated
            || Cue::Only.within(slice(self.tokens, &range))
            || last.object.len() < 9)
        {
            return last.extend_to(range.end);
        }
        let mood = match self.outer {
            Some((mood, _)) => mood,
            None if is_question => Mood::Question,
            None if is_command => {
                if opening.negated {
                    Mood::Ban
                } else {
                    Mood::Request
                }
            }
            None => Mood::Statement,
        };
        if is_question && self.outer.is_none() {
            self.outer = Some((Mood::Question, false));
        } else if mood == Mood::Statement && lists_habits(head) {
            self.outer = Some((Mood::Mentioned, true));
        } else if mood == Mood::Statement && head.iter().any(|token| token.is(Cue::Saying)) && first.text != "reads" {
            self.outer = Some((
                Mood::Mentioned,
                self.tokens.get(range.end).is_none_or(|next| next.text != ":")
                    && !head.iter().any(|token| token.text == "to"),
            ));
        }
        let verb = is_command.then(|| Verb { deed: Deed::Other, word: first.text.clone(), length: 1 });
        let object = head_at + usize::from(is_command);
        self.clauses.push(Clause::new(mood, verb, range, object));
    }
}
