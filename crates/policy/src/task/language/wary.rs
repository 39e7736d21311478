//! Turns of phrase that warn or hold back, without being a plain "don't".

use super::lexicon::{Cue, Verb, any_form};
use super::token::{Kind, Token};
use hermes_gate_action::words::listed;

/// How many words may stand between "not" and the verb that it rules out.
const REACH: usize = 5;

/// What follows the "not" of a language whose verbs the rules don't know, or else all of `words`.
pub(in crate::task) fn after_foreign_not(words: &[Token]) -> Option<&[Token]> {
    let rest = words.split_at(Cue::Inte.find(words)?).1;
    Some(if rest.iter().any(Token::is_name) { rest } else { words })
}

/// The deed beyond editing that the word `at` names: "*committing* is my job".
pub(in crate::task) fn deed_at(words: &[Token], at: usize) -> Option<Verb> {
    let verb = any_form(words.split_at(at).1)?;
    let counts = listed("commit push merge deploy publish delete install send", &verb.word);
    // "Deleting data/ is taboo" is about that folder alone.
    (counts && !words.iter().any(|token| token.kind == Kind::Path)).then_some(verb)
}

pub(in crate::task) fn alters(words: &[Token]) -> bool {
    any_form(words).is_some_and(|verb| Cue::Alter.has(&verb.word)) || words.first().is_some_and(|it| it.is(Cue::Alter))
}

/// "I'll run it myself".
pub(in crate::task) fn takes_on(words: &[Token]) -> bool {
    Cue::Mine.within(words) && Cue::Myself.within(words)
}

/// "Avoid example.com".
pub(in crate::task) fn is_shunning(words: &[Token]) -> bool {
    let spares_site = Cue::Except.find(words).is_some_and(|at| words.iter().skip(at).any(|it| it.kind == Kind::Host));
    let is_padding = |token: &&Token| token.is(Cue::Filler) || token.is(Cue::Place);
    let shunned = Cue::Shun.at(words).and_then(|length| words.iter().skip(length).find(|token| !is_padding(token)));
    spares_site || shunned.is_some_and(|it| matches!(it.kind, Kind::Path | Kind::Host | Kind::Url))
}

/// Whether `words` warn, or rule a change out.
pub(in crate::task) fn is_wary(words: &[Token]) -> bool {
    let rules_out = |at: usize| {
        let rest = words.split_at(at).1;
        let is_own = Cue::Mine.at(rest);
        is_own.or(Cue::Veto.at(rest)).is_some_and(|length| {
            (length..rest.len().min(length + REACH)).any(|verb| {
                let (before, here) = rest.split_at(verb);
                // "The id shouldn't change" is about a value, and "it must not send twice" about the program.
                let is_active = matches!(here, [last] if last.text == "change");
                let is_passive = before.last().is_some_and(|be| be.text == "be")
                    && matches!(here, [last] if last.text.ends_with("ed"));
                alters(here) && !is_active || is_passive || is_own.is_some() && deed_at(rest, verb).is_some()
            })
        })
    };
    let is_refused = |token: &Token| token.text.ends_with('s') && alters(std::slice::from_ref(token));
    let opens_with_no = match words {
        // "No code changes".
        [no, .., last] if no.text == "no" || no.text == "not" && is_refused(last) => {
            words.len() < 4 && is_refused(last)
        }
        // "Nothing in a/ may be changed", but not "nothing in a/ works".
        [none, rest @ ..] if none.is(Cue::Nothing) || none.text == "neither" => {
            rest.iter().any(|token| listed("may should must be", &token.text))
        }
        _ => is_shunning(words),
    };
    opens_with_no
        || takes_on(words)
        || Cue::Wary.within(words)
        || Cue::Taboo.within(words)
        || (0..words.len()).any(rules_out)
}

/// Whether `words` are about changes of any sort: "nothing should get modified", "the repo has to stay as it is".
pub(in crate::task) fn is_sweeping(words: &[Token]) -> bool {
    let is_all = |token: &Token| {
        token.is(Cue::Everything)
            || token.is(Cue::Nothing)
            || listed("repo repository codebase tree files neither", &token.text)
    };
    let stays = Cue::Alone.within(words)
        || Cue::Readonly.within(words)
        || words.iter().any(|token| token.text.starts_with("stay"));
    let mut changes = (0..words.len()).map(|at| words.split_at(at).1).filter(|rest| alters(rest));
    if words.iter().any(is_all) {
        return stays || changes.next().is_some();
    }
    changes.any(|rest| rest.iter().skip(1).all(|token| token.is(Cue::Filler)))
        && !words.iter().any(|token| token.is(Cue::Pronoun) || token.is(Cue::Aux))
}

/// "Show me first", "let me read it before you send it".
pub(in crate::task) fn wants_to_review(words: &[Token]) -> bool {
    let has_pair = |test: fn(&str, &str) -> bool| {
        words.windows(2).any(|pair| matches!(pair, [one, two] if test(&one.text, &two.text)))
    };
    let looks = has_pair(|one, two| listed("show let", one) && two == "me")
        || has_pair(|one, two| listed("to ill i", one) && Cue::Review.has(two));
    let is_mine = words.iter().any(|token| listed("i ill id me", &token.text));
    let is_last = |at: usize| words.get(at + 1).is_none_or(|next| next.kind == Kind::Mark || next.is(Cue::Ask));
    let is_first = words.iter().position(|token| token.text == "first").is_some_and(is_last);
    let is_before =
        has_pair(|one, two| one == "before" && (listed("it you anything they", two) || two.ends_with("ing")));
    looks && is_mine && (is_first || is_before) || Cue::Consult.within(words)
}
