//! Divides a sentence into clauses, and works out what each does in the light of the one before.

use std::ops::Range;

use hermes_gate_action::words::{listed, singular};

use super::pattern::{self, Form, Parse};
use super::token::{Sentence, Shape, Token, any};
use crate::deed::Deed;
use crate::words::{self, Language, List, Sort};

/// After a comma, a piece with more tokens is no item of a list.
const MAX_ITEM_TOKENS: usize = 4;
/// A longer clause is not read again when an item is added to it.
const MAX_REREAD_TOKENS: usize = 40;

/// Who wrote the text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Speaker {
    User,
    /// What it offers to do is read as a request.
    Agent,
}

/// How a piece of a sentence hangs on the one before.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Joint {
    Comma,
    And,
    Or,
    Colon,
    Bracket,
    /// It begins anew: the sentence's start, "but", "then", a dash.
    Fresh,
}

/// The tokens between two marks or conjunctions.
struct Piece {
    joint: Joint,
    range: Range<usize>,
    /// Whether it is an item before an "or": "don't create, edit or delete".
    is_alternative: bool,
    /// Whether it goes on from the piece before with "without", and no mark.
    is_proviso: bool,
}

#[derive(Debug)]
pub(super) struct Clause {
    /// Its place among the sentence's tokens.
    pub(super) range: Range<usize>,
    pub(super) parse: Parse,
    /// Whether somebody else's words may follow: it ends in a colon after "this mail" or "he said".
    pub(super) announces: bool,
}

fn joint(token: &Token<'_>) -> Option<Joint> {
    match token.text.as_str() {
        "," => Some(Joint::Comma),
        ":" => Some(Joint::Colon),
        "(" | ")" => Some(Joint::Bracket),
        "or" | "nor" => Some(Joint::Or),
        _ if token.is(List::JOINER) => Some(Joint::And),
        _ => (token.shape == Shape::Mark || token.is(List::TURN)).then_some(Joint::Fresh),
    }
}

fn pieces(tokens: &[Token<'_>]) -> Vec<Piece> {
    let mut found = Vec::new();
    let (mut pending, mut start, mut at) = (Joint::Fresh, 0, 0);
    while let Some(token) = tokens.get(at) {
        let before = tokens.get(start..at).unwrap_or_default();
        // "Neither a.ts nor b.ts" is one subject.
        let is_subject = matches!(before, [first, .., last] if first.text == "neither" && last.shape == Shape::Literal);
        let separator = joint(token).filter(|_| !(is_subject && token.text == "nor"));
        let begins = before.last().is_some_and(|last| begins_clause(last, token));
        if separator.is_some() || begins || is_timetable(before) && begins_order(tokens.get(at..).unwrap_or_default()) {
            found.extend((at > start).then_some((pending, start..at)));
            // In ", and" the last counts, but "but" and a colon stay in force.
            if at > start || !matches!(pending, Joint::Fresh | Joint::Colon) {
                pending = separator.unwrap_or(Joint::Fresh);
            }
            start = at + usize::from(separator.is_some());
        }
        // "Go ahead and" is one phrase.
        at += token.lengths(List::LEAD).chain(token.lengths(List::NOT)).max().unwrap_or(1);
    }
    found.extend((tokens.len() > start).then_some((pending, start..tokens.len())));
    let last_or = found.iter().rposition(|(joint, _)| *joint == Joint::Or);
    let piece = |(index, (joint, range)): (usize, (Joint, Range<usize>))| Piece {
        joint,
        is_alternative: joint == Joint::Or || joint == Joint::Comma && last_or > Some(index),
        is_proviso: matches!(tokens.get(range.start.saturating_sub(1)..), Some([last, next, ..]) if last.shape != Shape::Mark && next.text == "without"),
        range,
    };
    found.into_iter().enumerate().map(piece).collect()
}

/// Whether a new clause begins at `token`, with no mark before it.
fn begins_clause(before: &Token<'_>, token: &Token<'_>) -> bool {
    match token.text.as_str() {
        // After any other word, that word is its subject: "the tests don't run".
        "dont" => listed("that this it now yet", &before.text),
        "please" | "pls" => !before.is(List::LEAD) && before.text != "you",
        "just" => before.is(List::EVERYTHING) || before.text == "yet",
        // "Anything other than" and "without asking" belong to the clause before.
        "other" if before.is(List::EVERYTHING) => false,
        _ => token.is(List::PROVISO) && !token.is(List::UNASKED),
    }
}

/// "Every morning at 8".
fn is_timetable(tokens: &[Token<'_>]) -> bool {
    let is_time = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_digit()) || word.ends_with("day") || listed("morning evening night", word)
    };
    matches!(tokens, [every, .., last] if every.text == "every" && is_time(&last.text))
}

fn begins_order(tokens: &[Token<'_>]) -> bool {
    matches!(tokens, [verb, next, ..] if words::deed_of(&verb.text).is_some() && listed("me the my a", &next.text))
}

/// Whether `tokens` make a statement of their own, before any "if" or "that".
fn is_finite(tokens: &[Token<'_>]) -> bool {
    let is_subordinate = |token: &&Token<'_>| {
        !token.is(List::AUX)
            && [List::WHEN, List::CONTENT, List::QUESTION, List::SUBJECT].into_iter().any(|list| token.is(list))
    };
    tokens.iter().take_while(|token| !is_subordinate(token)).any(|token| token.is(List::AUX))
}

pub(super) fn clauses(sentence: &Sentence<'_>, speaker: Speaker) -> Vec<Clause> {
    let mut reader = Reader { sentence, speaker, clauses: Vec::new(), scope: Scope::User };
    pieces(&sentence.tokens).into_iter().for_each(|piece| reader.add(piece));
    let Reader { mut clauses, .. } = reader;
    share_objects(&mut clauses);
    let consults =
        any(&sentence.tokens, List::CONSULT) || sentence.tokens.iter().any(|token| listed("plan plans", &token.text));
    let is_asked = sentence.end == Some('?');
    let is_polite = sentence.tokens.iter().any(|token| listed("please pls", &token.text));
    let is_alone = clauses.len() == 1;
    for Clause { range, parse, .. } in &mut clauses {
        let opens_question = is_asked && speaker == Speaker::User && range.start == 0 && !is_polite;
        parse.form = match parse.form {
            Form::Before if consults => Form::AskFirst,
            Form::Before => Form::Condition,
            // "Deploy it?" may be thinking aloud.
            Form::Command if opens_question && !parse.is_led => Form::Wish,
            Form::Command => Form::Request,
            Form::Forbid | Form::Caution | Form::Only if is_asked && is_alone => Form::Question,
            Form::Remark | Form::Fragment if is_asked => Form::Question,
            form => form,
        };
    }
    clauses
}

/// Whose doings the bare verbs of a sentence are.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    /// They are the user's orders.
    User,
    /// Somebody else's or a program's, until the sentence begins anew: "a script that builds and deploys".
    Others,
    /// The same, to the sentence's end: "if a user logs in, then …".
    Story,
}

struct Reader<'a> {
    sentence: &'a Sentence<'a>,
    speaker: Speaker,
    clauses: Vec<Clause>,
    scope: Scope,
}

impl<'a> Reader<'a> {
    fn words(&self, range: &Range<usize>) -> &'a [Token<'a>] {
        self.sentence.tokens.get(range.clone()).unwrap_or_default()
    }

    fn add(&mut self, piece: Piece) {
        let mut parse = self.parse(&piece.range);
        if let Some(mut last) = self.clauses.pop() {
            let words = self.words(&last.range);
            last.announces = piece.joint == Joint::Colon && announces(&last.parse, words);
            if self.scope == Scope::User || self.scope == Scope::Others && piece.joint == Joint::Fresh {
                self.scope = scope_after(&last, words, piece.joint);
            }
            if parse.form == Form::Fragment && self.extends(&last, &piece) {
                return self.extend(last, piece.range);
            }
            // "Everywhere but in vendor/".
            let is_sweeping = |it: &Token<'_>| it.is(List::EVERYTHING) || listed("anywhere everywhere", &it.text);
            let follows_but = matches!(self.words(&(last.range.end..piece.range.start)), [but] if but.text == "but");
            if parse.form == Form::Fragment && follows_but && words.last().is_some_and(is_sweeping) {
                parse.form = Form::Except;
            }
            // "Still broken, no changes" reports, and forbids nothing.
            let is_bare_no = parse.verb.is_none() && matches!(self.words(&piece.range), [no, _] if no.text == "no");
            if is_bare_no
                && parse.deed == Some(Deed::Edit)
                && matches!(last.parse.form, Form::Remark | Form::Fragment)
                && any(words, List::TROUBLE)
            {
                parse.form = Form::Remark;
            }
            follow(&mut parse, &mut last, &piece);
            self.clauses.push(last);
        }
        let is_not_meant = match self.scope {
            Scope::User => false,
            Scope::Others => {
                parse.form == Form::Command && !parse.verb.is_some_and(|verb| List::COPYING.has(verb.word))
                    || parse.form == Form::Forbid && piece.joint == Joint::And
            }
            Scope::Story => {
                let wonders = matches!(self.words(&piece.range), [can, we, ..] if listed("can could", &can.text) && we.text == "we");
                parse.form == Form::Command || parse.form.is_limit() || wonders
            }
        };
        let parse = if is_not_meant { Parse::bare(Form::Remark, piece.range.clone()) } else { parse };
        self.clauses.push(Clause { range: piece.range, parse, announces: false });
    }

    /// Whether `piece`, which has no verb, is more of the object of `last`.
    fn extends(&self, last: &Clause, piece: &Piece) -> bool {
        let (before, words) = (self.words(&last.range), self.words(&piece.range));
        let is_item = words.len() <= MAX_ITEM_TOKENS && !before.last().is_some_and(|word| word.is(List::EVERYTHING));
        let is_request = matches!(last.parse.form, Form::Request | Form::Command | Form::Wish);
        let fits = match piece.joint {
            Joint::And | Joint::Or => !is_second_payment(before, words),
            Joint::Comma => last.parse.form != Form::Remark && (is_item || is_request || piece.is_alternative),
            Joint::Bracket => is_request,
            Joint::Colon => is_request && !last.announces,
            Joint::Fresh => false,
        };
        // In "no curl or wget", the first program is part of the phrase.
        let has_object = !last.parse.object.is_empty()
            || [before.last(), words.first()].iter().flatten().all(|it| it.is(List::PROGRAM));
        fits && has_object && !before.iter().all(|word| word.is(List::LEAD))
    }

    fn extend(&mut self, mut last: Clause, more: Range<usize>) {
        last.range.end = more.end;
        // "Leave a.py and b.py alone" shows what it is only at its end.
        let whole =
            (last.range.len() <= MAX_REREAD_TOKENS && !last.parse.form.is_limit()).then(|| self.parse(&last.range));
        match whole.filter(|whole| whole.form.is_limit()) {
            Some(whole) => last.parse = whole,
            None => last.parse.object.push(more),
        }
        self.clauses.push(last);
    }

    /// One piece, read by itself.
    fn parse(&self, range: &Range<usize>) -> Parse {
        let Sentence { tokens, language, .. } = self.sentence;
        let words = self.words(range);
        let offer = words.iter().enumerate().find_map(|(at, token)| Some(at + token.lengths(List::OFFER).max()?));
        if let Some(after) = offer.filter(|_| self.speaker == Speaker::Agent)
            && let Some(parse) = pattern::parse(tokens, range.start + after..range.end, *language)
        {
            return Parse { form: if parse.form == Form::Command { Form::Request } else { parse.form }, ..parse };
        }
        let has_subject = words.first().is_some_and(|first| first.is(List::ACTOR))
            || words
                .first()
                .is_some_and(|first| first.is(List::SUBJECT) || first.is(List::PRONOUN) && any(words, List::AUX))
            || words.first().is_some_and(|first| first.is(List::PLACE)) && words.iter().any(|word| word.text == "we");
        let unparsed =
            || Parse::bare(if has_subject || is_finite(words) { Form::Remark } else { Form::Fragment }, range.clone());
        match pattern::parse(tokens, range.clone(), *language) {
            Some(parse) if matches!(parse.form, Form::Command | Form::Except) && self.begins_with_noun(&parse) => {
                unparsed()
            }
            Some(parse) if parse.object.is_empty() && parse.deed.is_none() => {
                Parse { object: vec![range.clone()], ..parse }
            }
            // Other languages have one verb for changing and for updating.
            Some(parse)
                if *language == Language::Foreign && parse.form == Form::Forbid && parse.deed == Some(Deed::Update) =>
            {
                Parse { deed: Some(Deed::Edit), ..parse }
            }
            Some(parse) => parse,
            None => unparsed(),
        }
    }

    /// "Push notifications don't work", "deploy scripts".
    fn begins_with_noun(&self, parse: &Parse) -> bool {
        let object = parse.object.first().map_or(&[][..], |range| self.words(range));
        let Some(next) = object.first().filter(|_| self.sentence.language == Language::English) else { return false };
        let is_compound = parse.deed.is_some_and(|deed| deed.is_final() && deed != Deed::Delete)
            && words::is_code(&words::concept(&next.text));
        // "Release notes", but "push changes" and "deploy api to staging".
        let is_bare_noun = next.shape == Shape::Word
            && !object.iter().take(2).any(|it| is_grammar(it) || words::is_shipped(&words::concept(&it.text)));
        let is_compound = is_compound || parse.deed.is_some_and(Deed::is_complete) && is_bare_noun;
        let has_article = next.is(List::FILLER) && !next.is(List::AUX);
        let has_recipient = parse.deed.is_some_and(Deed::carries_text) && next.shape == Shape::Literal;
        is_compound || !has_article && !has_recipient && is_finite(object)
    }
}

/// Lets a piece take its form or its object from the clause that it continues.
fn follow(parse: &mut Parse, last: &mut Clause, piece: &Piece) {
    let is_joined = matches!(piece.joint, Joint::And | Joint::Or) && !parse.is_led;
    let is_alternative = piece.is_alternative && !parse.is_led;
    let last_has_verb = last.parse.verb.is_some();
    match (parse.form, last.parse.form) {
        // "Don't commit or push", but not "don't touch the tests and run the linter".
        (Form::Command, form @ (Form::Forbid | Form::AskFirst | Form::Before))
            if is_alternative || is_joined && last_has_verb && last.parse.object.is_empty() =>
        {
            parse.form = form;
        }
        (Form::Command, Form::Caution) if is_alternative || is_joined && last_has_verb => parse.form = Form::Caution,
        (Form::Command, Form::Wish) if piece.joint != Joint::Fresh => parse.form = Form::Wish,
        // "I ran it and push fails".
        (Form::Command, Form::Remark | Form::Question | Form::Condition) if is_joined || is_alternative => {
            parse.form = Form::Remark
        }
        // "Push and a draft PR", or the second of two payments.
        (Form::Fragment, Form::Request | Form::Command) if piece.joint == Joint::And => {
            (parse.form, parse.deed, parse.verb) = (Form::Command, last.parse.deed, last.parse.verb);
        }
        // "It should work without a build".
        (Form::Forbid, Form::Question | Form::Remark | Form::Wish) if piece.is_proviso => parse.form = Form::Remark,
        // "It was idle (no changes yet)".
        (Form::Forbid, Form::Remark | Form::Fragment) if piece.joint == Joint::Bracket && parse.verb.is_none() => {
            parse.form = Form::Remark
        }
        // "a.py and b.py must not change", "Dockerfile: do not touch".
        (Form::Forbid | Form::Caution, Form::Fragment) if piece.joint != Joint::Fresh => {
            let begins_with_object = parse.object.first().is_some_and(|object| object.start == piece.range.start);
            if begins_with_object || piece.joint == Joint::Colon && parse.object.is_empty() && last.range.len() <= 2 {
                parse.object.splice(..0, last.parse.object.drain(..));
            }
        }
        _ => {}
    }
}

fn is_grammar(token: &Token<'_>) -> bool {
    [List::FILLER, List::GOAL, List::PLACE, List::SOURCE, List::WHEN, List::EVERYTHING, List::LEAD]
        .into_iter()
        .any(|list| token.is(list))
}

/// "Pay 110 to Ren and 45 to Alba".
fn is_second_payment(last: &[Token<'_>], next: &[Token<'_>]) -> bool {
    let is_figure = |token: &Token<'_>| words::hundredths(token.text.trim_start_matches(['$', '€', '£'])).is_some();
    let pays = |words: &[Token<'_>]| words.iter().any(is_figure) && words.iter().any(|token| token.text == "to");
    next.first().is_some_and(is_figure) && pays(next) && pays(last)
}

fn announces(parse: &Parse, words: &[Token<'_>]) -> bool {
    let only_reads = parse.deed.is_none_or(|deed| deed == Deed::Read || deed == Deed::Check);
    any(words, List::SAYING)
        || parse.verb.is_some_and(|verb| listed("translate proofread document rewrite reword", verb.word))
        || any(words, List::PAPER)
            && !matches!(words, [only] if only.text != "steps")
            && (only_reads || any(words, List::POINTER))
}

/// "On merge to main, …", "the workflow builds the image, …".
fn is_trigger(words: &[Token<'_>]) -> bool {
    let is_routine = |token: &Token<'_>| words::sort(&words::concept(&token.text)) == Some(Sort::Routine);
    let acts = |token: &Token<'_>| {
        token.text == "should"
            || token.text.strip_suffix('s').and_then(words::deed_of).is_some_and(|deed| deed != Deed::Read)
    };
    match words {
        [on, event, ..] if listed("on upon", &on.text) => {
            listed("each every", &event.text) || words::deed_of(&event.text).is_some()
        }
        [_, routine, verb, ..] => is_routine(routine) && acts(verb),
        _ => false,
    }
}

/// Whose doings the verbs after `clause` are.
fn scope_after(clause: &Clause, words: &[Token<'_>], joint: Joint) -> Scope {
    let object_starts = clause.parse.object.first().map_or(0, |range| range.start.saturating_sub(clause.range.start));
    let object = words.get(object_starts..).unwrap_or_default();
    let is_verb = |token: &Token<'_>| !words::verbs(&singular(&token.text), Language::English).is_empty();
    let is_purpose = |pair: &[Token<'_>]| matches!(pair, [link, verb] if listed("to that which should it", &link.text) && is_verb(verb));
    let has_purpose = || object.windows(2).any(is_purpose);
    let has_routine = || object.iter().any(|token| words::sort(&words::concept(&token.text)) == Some(Sort::Routine));
    let is_own_story = || {
        words
            .windows(2)
            .any(|pair| matches!(pair, [when, who] if when.text == "if" && who.text == "i" && !when.is(List::LATER)))
    };
    let is_about_others = match (clause.parse.form, clause.parse.deed) {
        (Form::Supposition, _) => return Scope::Story,
        (Form::Condition, _) if any(words, List::ACTOR) || is_own_story() => return Scope::Story,
        (Form::Remark | Form::Fragment, _) if is_trigger(words) => return Scope::Story,
        // "Add a flag: print the plan, and write no files".
        (Form::Request | Form::Command, Some(Deed::Create))
            if joint == Joint::Colon && (has_routine() || object.iter().any(|it| it.text.starts_with("--"))) =>
        {
            return Scope::Story;
        }
        _ if joint == Joint::Fresh => false,
        // "In CI we build, tag and publish".
        (Form::Remark, _) if matches!(words, [.., we, verb] if we.text == "we" && is_verb(verb)) => true,
        (Form::Remark | Form::Fragment, _) => any(words, List::SAYING),
        (Form::Question, _) => joint == Joint::And,
        (_, Some(deed)) if deed.carries_text() => {
            joint == Joint::Colon || joint == Joint::And && (has_purpose() || any(object, List::CONTENT))
        }
        (_, Some(deed)) if deed.is_everyday() => {
            object.iter().any(|token| token.text == "how") || has_purpose() && has_routine() && deed == Deed::Create
        }
        _ => false,
    };
    if is_about_others { Scope::Others } else { Scope::User }
}

/// In "don't edit or delete the logs", both verbs have the object.
fn share_objects(clauses: &mut [Clause]) {
    let mut next: Option<(Form, usize, Vec<Range<usize>>)> = None;
    for Clause { range, parse, .. } in clauses.iter_mut().rev() {
        let takes_object = parse.verb.is_some_and(|verb| !verb.deed.is_complete() && verb.deed != Deed::Commit);
        if let Some((_, _, object)) = next.filter(|(form, start, _)| *form == parse.form && start - range.end <= 2)
            && takes_object
            && parse.object.is_empty()
        {
            parse.object = object;
        }
        next = Some((parse.form, range.start, parse.object.clone()));
    }
}
