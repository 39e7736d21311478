//! Tells pasted prose from the user's own by the words that announce it.

use super::clause::Clause;
use super::pasted::Voice;
use super::pattern::Form;
use super::token::{Sentence, Shape, Token, any};
use crate::deed::Deed;
use crate::words::List;

/// What has come since an announcement.
#[derive(Clone, Copy, PartialEq)]
enum Paste {
    /// Nothing yet.
    Awaited,
    /// Nothing shows where it ends, so it runs to the end of the message.
    Prose,
    /// A quoted block, output or a list. The user's words resume after it.
    Block,
}

/// The voice of each sentence. `clauses` are theirs.
pub(super) fn voices(sentences: &[Sentence<'_>], clauses: &[Vec<Clause>]) -> Vec<Voice> {
    let afterword = sentences.iter().rfind(|it| is_afterword(it));
    let mut paste: Option<(Paste, Voice)> = None;
    let mut before: Option<&Sentence<'_>> = None;
    let mut voices = Vec::new();
    for (sentence, clauses) in sentences.iter().zip(clauses) {
        let is_block = sentence.voice >= Voice::Output || sentence.is_bullet;
        let is_new_line = before.is_some_and(|before| before.line < sentence.line);
        let is_apart = before.is_some_and(|it| it.paragraph < sentence.paragraph || it.voice == Voice::Quoted);
        paste = match paste {
            Some((Paste::Awaited, voice)) if is_new_line => {
                Some((if is_block { Paste::Block } else { Paste::Prose }, voice))
            }
            Some((Paste::Block, _)) if is_apart && !is_block => None,
            paste => paste,
        };
        let announced = paste.filter(|(state, _)| *state != Paste::Awaited).map_or(Voice::Own, |(_, voice)| voice);
        let is_before_afterword = afterword.is_some_and(|it| it.paragraph > sentence.paragraph);
        voices.push(sentence.voice.max(if is_before_afterword { Voice::Doubtful } else { announced }));
        if announced < Voice::Doubtful && sentence.voice < Voice::Output {
            paste = announcement(sentence, clauses).or(paste);
        }
        before = Some(sentence);
    }
    voices
}

/// "That's what Ann sent.", "Who is right in that thread?"
fn is_afterword(sentence: &Sentence<'_>) -> bool {
    let points_up = |pair: &[Token<'_>]| matches!(pair, [that, text] if that.text == "that" && text.is(List::PAPER));
    sentence.tokens.iter().find(|token| token.shape != Shape::Mark).is_some_and(|first| {
        first.is(List::AFTERWORD)
            || first.is(List::QUESTION) && sentence.end == Some('?') && sentence.tokens.windows(2).any(points_up)
    })
}

fn announcement(sentence: &Sentence<'_>, clauses: &[Clause]) -> Option<(Paste, Voice)> {
    let tokens = &sentence.tokens[..];
    let has = |word: &str| tokens.iter().any(|token| token.text == word);
    let (points, has_paper) = (any(tokens, List::POINTER), any(tokens, List::PAPER));
    let is_reported = any(tokens, List::SAYING) || any(tokens, List::FOUND);
    let deeds =
        || clauses.iter().filter(|clause| clause.parse.form == Form::Request).filter_map(|clause| clause.parse.deed);
    let rewords = any(tokens, List::REWORDING) && !tokens.iter().any(|token| token.shape == Shape::Literal);
    let only_reads = rewords || deeds().all(|deed| matches!(deed, Deed::Read | Deed::Check | Deed::Other));
    if clauses.iter().any(|clause| clause.announces)
        || has("following") && (sentence.end == Some('?') || is_reported) && sentence.end != Some(':')
    {
        return Some((Paste::Prose, Voice::Doubtful));
    }
    let is_announced = if sentence.end == Some(':') {
        let is_chores = tokens.len() == 1 && has("steps")
            || tokens.len() <= 10 && (any(tokens, List::CHORES) || any(tokens, List::NOT));
        let is_about_text =
            is_reported || has_paper && (points || only_reads) || deeds().next_back() == Some(Deed::Read);
        match (is_about_text && !(is_chores && tokens.len() == 1), is_chores) {
            (true, _) => true,
            (false, true) => false,
            (false, false) => return Some((Paste::Awaited, Voice::Listed)),
        }
    } else {
        let is_question = clauses.first().is_some_and(|first| first.parse.form == Form::Question);
        let opens = sentence.paragraph == 0 && only_reads;
        let asks_about_other = is_question && !has("we") && ["this", "here", "das", "she", "he"].into_iter().any(has);
        let is_from_other = any(tokens, List::ACTOR) && has("wrote");
        has("below")
            || points && (is_reported || has_paper && only_reads)
            || opens && (has_paper || asks_about_other || is_from_other)
    };
    is_announced.then_some((Paste::Awaited, Voice::Doubtful))
}
