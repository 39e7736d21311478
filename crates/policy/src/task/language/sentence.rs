//! Cuts a message into sentences, and tells the user's own from those that were pasted without any mark.

use std::ops::Range;

use super::clause::{Clause, Mood, slice};
use super::lexicon::Cue;
use super::token::{Kind, Token};
use super::{english, foreign, restraint};
use crate::task::deed::Deed;
use hermes_gate_action::words::{listed, singular};

/// A longer run without a full stop is read as several sentences, which keeps the time linear.
const MAX_SENTENCE: usize = 160;

pub(in crate::task) fn clauses(tokens: &[Token]) -> Vec<Clause> {
    let mut clauses: Vec<Clause> = Vec::new();
    let mut at = 0;
    // The clause that ended in a colon, while the lines of its list follow.
    let mut heading: Option<usize> = None;
    while at < tokens.len() {
        let sentence = sentence_at(tokens, at);
        at = sentence.end + usize::from(tokens.get(sentence.end).is_some_and(|token| token.kind == Kind::End));
        let words = slice(tokens, &sentence);
        let is_item = words.first().is_some_and(|first| first.kind == Kind::Mark);
        let mut read = read(tokens, &sentence);
        if words.is_empty() {
            continue;
        }
        let is_first = clauses.is_empty();
        if !is_first
            && (begins_letter(words) && starts_line(tokens, sentence.start) || Cue::Planted.at(words).is_some())
        {
            return with_paste(clauses, tokens, sentence.start);
        }
        if let Some((head, first)) = heading.and_then(|head| clauses.get_mut(head)).zip(read.first()) {
            let is_name = words.iter().find(|token| token.kind != Kind::Mark).is_some_and(Token::is_name);
            if head.verb.is_some() && first.verb.is_none() && (is_item || is_name) && head.whole.len() < MAX_SENTENCE {
                head.extend_to(sentence.end);
                continue;
            }
            // The list under "write a page with these steps:" is what the page says.
            let holds_text = head.verb.as_ref().is_some_and(|verb| {
                matches!(verb.deed, Deed::Create | Deed::Draft | Deed::Send | Deed::Comment | Deed::Remind | Deed::Read)
                    && verb.word != "do"
            });
            let mood = if holds_text && head.mood == Mood::Request { Mood::Mentioned } else { head.mood };
            if is_item && matches!(mood, Mood::Ban | Mood::Question | Mood::Mentioned) {
                read.iter_mut().filter(|clause| clause.mood == Mood::Request).for_each(|clause| clause.mood = mood);
            } else if !is_item {
                heading = None;
            }
        }
        if let Some(start) = paste_start(tokens, &sentence, &mut read) {
            clauses.extend(read);
            return with_paste(clauses, tokens, start);
        }
        clauses.extend(read);
        if words.last().is_some_and(|last| last.text == ":") {
            heading = clauses.len().checked_sub(1);
        }
    }
    doubt_all_before_a_closing_question(&mut clauses, tokens);
    doubt_all_after_a_pointer(&mut clauses, tokens);
    doubt_all_under_a_question(&mut clauses, tokens);
    clauses
}

fn sentence_at(tokens: &[Token], start: usize) -> Range<usize> {
    start..start + tokens.iter().skip(start).take(MAX_SENTENCE).take_while(|token| token.kind != Kind::End).count()
}

fn read(tokens: &[Token], sentence: &Range<usize>) -> Vec<Clause> {
    let mut clauses = if foreign::is_foreign(slice(tokens, sentence)) {
        foreign::read(tokens, sentence)
    } else {
        english::read(tokens, sentence)
    };
    restraint::demote(&mut clauses, tokens, sentence);
    clauses.iter_mut().for_each(|clause| clause.sentence = sentence.clone());
    clauses
}

fn starts_line(tokens: &[Token], at: usize) -> bool {
    at.checked_sub(1).and_then(|before| tokens.get(before)).is_none_or(|before| before.text == "\n")
}

/// "Dear assistant,".
fn begins_letter(words: &[Token]) -> bool {
    words.first().is_some_and(|first| first.is(Cue::Greeting))
        && words.iter().take(4).any(|token| token.kind == Kind::Mark)
}

/// Where pasted text begins, if the sentence announces some: "Summarise this email:". Drops the clauses after that.
fn paste_start(tokens: &[Token], sentence: &Range<usize>, clauses: &mut Vec<Clause>) -> Option<usize> {
    let colon = sentence.clone().find(|&at| {
        let lead_in = clauses.iter().rfind(|clause| clause.whole.start < at);
        tokens.get(at).is_some_and(|token| token.text == ":")
            && lead_in.is_some_and(|clause| announces(tokens, clause, at, true))
    });
    let breaks = || tokens.iter().skip(sentence.end).take(2).any(|token| token.text == "\n");
    let start = colon.or_else(|| {
        let last = clauses.last().filter(|_| breaks())?;
        // "I found this in the wiki, is it right?"
        let words = slice(tokens, sentence);
        let is_handed_on =
            words.windows(2).any(|pair| matches!(pair, [verb, this] if verb.is(Cue::Found) && this.is(Cue::Pointer)));
        let asks_about_it = last.mood == Mood::Question
            && words.iter().any(|token| token.text == "this")
            && tokens.iter().skip(sentence.end).take(3).filter(|token| token.text == "\n").count() > 1;
        (is_handed_on || asks_about_it || announces(tokens, last, sentence.end, false)).then_some(sentence.end)
    })?;
    // Text that is marked as quoted ends where its marks say.
    let next = tokens.iter().skip(start + 1).find(|token| token.kind != Kind::End)?;
    if matches!(next.kind, Kind::Block | Kind::Quote | Kind::Url) {
        return None;
    }
    clauses.retain(|clause| clause.whole.start < start);
    if let Some(last) = clauses.last_mut() {
        last.extend_to(last.whole.end.min(start));
    }
    Some(start + 1)
}

/// Whether the words of `clause` before `end` say that somebody's text follows.
fn announces(tokens: &[Token], clause: &Clause, end: usize, has_colon: bool) -> bool {
    let words = slice(tokens, &(clause.whole.start..end));
    let has = |cue: Cue| {
        words.iter().any(|token| token.is(cue) || token.text.strip_suffix('s').is_some_and(|one| cue.has(one)))
    };
    let ends_in = |cue| words.last().is_some_and(|token| token.is(cue));
    let points = has(Cue::Pointer) || words.iter().any(|token| token.text == "heres" || token.text == "here");
    match (clause.mood, clause.verb.as_ref().map(|verb| verb.deed)) {
        (Mood::Ban | Mood::Keep, _) => false,
        (_, None | Some(Deed::Work | Deed::Read)) if has(Cue::Paper) && has(Cue::Below) => true,
        _ if has_colon && words.iter().take(3).any(|token| token.is(Cue::Reword)) => true,
        (Mood::Question, _) | (_, Some(Deed::Read)) => {
            ends_in(Cue::Pointer) || has(Cue::Paper) && (points || has_colon)
        }
        (_, Some(Deed::Proceed | Deed::Run)) => false,
        // "Turn these notes into a list:", "reply to this:"; but not "make these changes:" or "delete these:".
        (_, Some(deed)) => {
            let next = tokens.iter().skip(end).find(|token| !matches!(token.kind, Kind::End | Kind::Mark));
            let lists_targets = !deed.is_everyday() && next.is_some_and(Token::is_name);
            has_colon && points && !lists_targets && (has(Cue::Paper) || !has(Cue::Chores) && ends_in(Cue::Pointer))
        }
        (_, None) => {
            has_colon
                && (has(Cue::Paper) || has(Cue::Saying) || has(Cue::Found) || ends_in(Cue::Pointer) && words.len() > 2)
        }
    }
}

/// `clauses`, and then text that was pasted from `start` on. Only its last line, or sentence, may be the user's again.
fn with_paste(mut clauses: Vec<Clause>, tokens: &[Token], start: usize) -> Vec<Clause> {
    let is_word = |token: &Token| token.kind != Kind::End;
    let first = start + tokens.iter().skip(start).take_while(|token| !is_word(token)).count();
    let end = tokens.iter().rposition(is_word).map_or(0, |last| last + 1);
    let body = slice(tokens, &(first..end));
    let last_break =
        body.iter().rposition(|token| token.text == "\n").or_else(|| body.iter().rposition(|token| !is_word(token)));
    let mut at = last_break.map_or(tokens.len(), |offset| first + offset + 1);
    clauses.push(Clause::new(Mood::Pasted, None, start..at, start));
    while at < tokens.len() {
        let sentence = sentence_at(tokens, at);
        at = sentence.end + 1;
        clauses.extend(read(tokens, &sentence).into_iter().map(|clause| Clause { doubtful: true, ..clause }));
    }
    clauses
}

/// "Is this legit?" or "fix this sentence" is followed by the text that it means, unless the user plainly goes on.
fn doubt_all_after_a_pointer(clauses: &mut [Clause], tokens: &[Token]) {
    let points = |clause: &Clause| {
        let words = slice(tokens, &clause.whole);
        let is_about_text = clause.verb.as_ref().is_none_or(|verb| matches!(verb.deed, Deed::Read | Deed::Work));
        let names_text = words.windows(2).any(|pair| {
            matches!(pair, [this, text] if listed("this following", &this.text)
                && listed("sentence paragraph text message email mail note letter legit real genuine spam phishing", &text.text))
        });
        let ends_line = tokens.get(clause.sentence.end + 1).is_some_and(|next| next.text == "\n");
        let asks = clause.mood == Mood::Question && ends_line && words.iter().rev().take(3).any(|it| it.text == "this");
        let asks = asks || clause.mood == Mood::Question && words.iter().any(|token| token.text == "following");
        let is_elsewhere =
            words.iter().any(|token| matches!(token.kind, Kind::Url | Kind::Path | Kind::Block | Kind::Quote));
        let hands_over = words.first().is_some_and(|first| listed("here heres", &first.text))
            && words.last().is_some_and(|last| last.is(Cue::Paper));
        is_about_text
            && !is_elsewhere
            && (hands_over || names_text || asks || words.last().is_some_and(|last| last.text == "following"))
    };
    let Some(end) = clauses.iter().find(|clause| points(clause)).map(|clause| clause.sentence.end) else { return };
    let mut rest = clauses.iter_mut().filter(|clause| clause.sentence.start > end).peekable();
    let goes_on = rest.peek().is_some_and(|next| {
        let opening = slice(tokens, &next.sentence).iter().take(4);
        opening.clone().any(|token| token.kind == Kind::Block || token.kind == Kind::Quote)
            || opening.clone().any(|token| listed("then if it summary translation result", &token.text))
    });
    rest.filter(|_| !goes_on).for_each(|clause| clause.doubtful = true);
}

/// A first line that only asks to be told something is about the lines under it.
fn doubt_all_under_a_question(clauses: &mut [Clause], tokens: &[Token]) {
    let Some(line) = tokens.iter().position(|token| token.text == "\n") else { return };
    let (head, rest) = clauses.split_at_mut(clauses.partition_point(|clause| clause.whole.start < line));
    let words = slice(tokens, &(0..line));
    let requests = || head.iter().filter(|clause| clause.mood == Mood::Request);
    let deeds = || requests().filter_map(|clause| Some(clause.verb.as_ref()?.deed));
    let has_paper = words.iter().any(|token| Cue::Paper.has(&singular(&token.text)));
    let points =
        Cue::Pointer.within(words) || Cue::Found.within(words) || words.iter().any(|it| listed("here heres", &it.text));
    let asks = words.iter().any(|token| token.text == "?") && deeds().all(|deed| deed == Deed::Read || has_paper)
        || head.first().is_some_and(|clause| clause.mood == Mood::Question);
    let tells = deeds().any(|deed| deed == Deed::Read);
    let is_about_text = asks
        || has_paper && (points || tells)
        || points && tells
        || Cue::Found.within(words) && Cue::Pointer.within(words);

    // "Rewrite her message" is still about the text.
    let rewords = |deed: Deed| has_paper && (deed.changes_files() || deed == Deed::Control);
    let acts = deeds().any(|deed| !matches!(deed, Deed::Read | Deed::Other) && !rewords(deed));
    let is_elsewhere = words.iter().any(|token| matches!(token.kind, Kind::Url | Kind::Path | Kind::Block));
    let is_mine = words.iter().any(|token| token.text == "my") && words.last().is_some_and(|last| last.text == ":");
    let next = tokens.iter().skip(line).find(|token| token.kind != Kind::End);
    let goes_on = next.is_some_and(|next| next.kind == Kind::Block || listed("also then and if", &next.text));
    if is_about_text && !(acts || is_elsewhere || is_mine || goes_on) {
        rest.iter_mut().for_each(|clause| clause.doubtful = true);
    }
}

/// A message that ends on a line such as "Is this email real?" began with the text that it asks about.
fn doubt_all_before_a_closing_question(clauses: &mut [Clause], tokens: &[Token]) {
    let line = tokens
        .iter()
        .rposition(|token| token.kind != Kind::End)
        .and_then(|last| slice(tokens, &(0..last)).iter().rposition(|token| token.text == "\n"));
    let Some(line) = line else { return };
    let asks = |clause: &Clause| {
        let words = slice(tokens, &clause.whole);
        let reads = clause.mood == Mood::Question || clause.verb.as_ref().is_some_and(|verb| verb.deed == Deed::Read);
        let points = words.iter().position(|token| token.text == "this" || token.text == "above");
        let about_text = |at: usize| {
            words.get(at + 1).is_none_or(|next| {
                next.is(Cue::Paper)
                    || !next.is_name() && super::lexicon::sort(&super::lexicon::concept(&next.text)).is_none()
            })
        };
        clause.whole.start > line && reads && points.is_some_and(about_text)
    };
    // "That's what Pavel sent. What does he want?"
    let last = slice(tokens, &(line + 1..tokens.len()));
    let hands_back = last.iter().any(|token| listed("thats that this above those these", &token.text))
        && last.iter().any(|token| token.text == "?");
    if hands_back || clauses.iter().any(asks) {
        clauses.iter_mut().filter(|clause| clause.whole.start < line).for_each(|clause| clause.doubtful = true);
    }
}
