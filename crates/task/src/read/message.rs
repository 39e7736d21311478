//! A message as a run of clauses, each with its voice and with what it names.

use std::ops::Range;

use hermes_gate_action::Context;
use hermes_gate_action::redact::Redacted;
use hermes_gate_action::words::{listed, shortened};

use super::clause::{self, Clause, Speaker};
use super::object::{MAX_MENTIONS, Objects};
use super::pasted::Voice;
use super::pattern::{Form, Parse};
use super::token::{self, Sentence, Shape, Token, any};
use super::voice::voices;
use crate::deed::Deed;
use crate::statement::{Lifetime, Mention, Relation, Stance, Statement, Sureness};
use crate::words::{self, List, Sort};

const MAX_QUOTE_CHARS: usize = 240;

pub(crate) struct Message<'a> {
    pub(super) text: &'a str,
    pub(super) context: Context<'a>,
    pub(super) sentences: Vec<Sentence<'a>>,
    pub(super) said: Vec<Said>,
}

/// One clause.
pub(super) struct Said {
    pub(super) sentence: usize,
    pub(super) range: Range<usize>,
    pub(super) voice: Voice,
    pub(super) parse: Parse,
    /// What its object names.
    pub(super) mentions: Vec<Mention>,
}

impl Said {
    pub(super) fn form(&self) -> Form {
        self.parse.form
    }

    pub(super) fn verb(&self) -> &'static str {
        self.parse.verb.map_or("", |verb| verb.word)
    }

    pub(super) fn is_request(&self) -> bool {
        matches!(self.form(), Form::Request | Form::Wish)
    }

    pub(super) fn is_limit(&self) -> bool {
        self.form().is_limit()
    }

    /// The verb, as a mention.
    pub(super) fn manner(&self) -> Option<Mention> {
        let verb = self.parse.verb?;
        Some(Mention {
            typed: verb.word.into(),
            ..Mention::thing(Relation::Manner, &[verb.word, verb.rest, verb.particle].join(" "))
        })
    }
}

/// A line that says what the bullets under it are.
#[derive(Clone, Copy)]
enum Heading {
    /// "Do not:".
    Negation,
    /// "Write a script that would:".
    Program,
}

impl Heading {
    fn of(sentence: &Sentence<'_>) -> Option<Self> {
        let tokens = Some(&sentence.tokens).filter(|_| sentence.end == Some(':'))?;
        let has_routine = tokens.iter().any(|token| words::sort(&words::concept(&token.text)) == Some(Sort::Routine));
        let is_open =
            tokens.last().is_some_and(|last| ["would", "should", "will", "that", "to", "must"].contains(&&*last.text));
        token::ends_in(tokens, List::NOT)
            .then_some(Self::Negation)
            .or((has_routine && is_open).then_some(Self::Program))
    }
}

impl<'a> Message<'a> {
    /// `text` has passed redaction.
    pub(crate) fn new(text: &'a str, context: Context<'a>) -> Self {
        Self::of(Speaker::User, text, context)
    }

    pub(super) fn of(speaker: Speaker, text: &'a str, context: Context<'a>) -> Self {
        let sentences = token::sentences(text);
        let clauses: Vec<_> = sentences.iter().map(|sentence| clause::clauses(sentence, speaker)).collect();
        let voices = voices(&sentences, &clauses);
        let mut said = Vec::new();
        let mut heading = None;
        for (index, ((sentence, clauses), mut voice)) in sentences.iter().zip(clauses).zip(voices).enumerate() {
            heading = heading.filter(|_| sentence.is_bullet);
            for Clause { range, mut parse, announces } in clauses {
                parse.form = match (heading, parse.form) {
                    (Some(Heading::Negation), Form::Request) => Form::Forbid,
                    (Some(Heading::Program), _) => Form::Remark,
                    (_, form) => form,
                };
                let mentions = mentions(&parse, &sentence.tokens, Objects { text, context });
                let own = if speaker == Speaker::Agent { Voice::Own } else { voice };
                said.push(Said { sentence: index, range, voice: own, parse, mentions });
                voice = voice.max(if announces { Voice::Doubtful } else { Voice::Own });
            }
            heading = Heading::of(sentence).or(heading);
        }
        Self { text, context, sentences, said }
    }

    pub(super) fn sentence(&self, said: &Said) -> &[Token<'a>] {
        self.sentences.get(said.sentence).map_or(&[], |sentence| &sentence.tokens)
    }

    pub(super) fn tokens(&self, said: &Said) -> &[Token<'a>] {
        self.sentence(said).get(said.range.clone()).unwrap_or_default()
    }

    pub(super) fn object(&self, said: &Said) -> &[Token<'a>] {
        said.parse.object.first().and_then(|range| self.sentence(said).get(range.clone())).unwrap_or_default()
    }

    pub(super) fn span(&self, said: &Said) -> Range<usize> {
        let tokens = self.tokens(said);
        let start = said.parse.object.first().map_or(said.range.start, |object| object.start.min(said.range.start));
        let first = self.sentence(said).get(start);
        first.zip(tokens.last()).map_or(0..0, |(first, last)| first.span.start..last.span.end)
    }

    pub(super) fn own(&self) -> impl Iterator<Item = &Said> + Clone {
        self.said.iter().filter(|said| said.voice == Voice::Own)
    }

    /// Whether the object is "it" or "that file", and so stands for something that was named before.
    pub(super) fn points_back(&self, said: &Said) -> bool {
        let object = self.object(said);
        let is_sort =
            |it: &Mention| matches!(&it.words[..], [word] if ["file", "folder", "document"].contains(&&**word));
        let mut direct = said.mentions.iter().filter(|mention| mention.relation == Relation::Object);
        let is_pointed = match object {
            [first, ..] if first.is(List::PRONOUN) => direct.all(is_sort),
            [article, noun] if article.text == "the" => !noun.text.ends_with('s') && direct.next().is_some_and(is_sort),
            [a, _, one] if a.text == "a" && one.text == "one" => true,
            // "Anything in it", "changes there".
            [.., place, last] => {
                said.mentions.iter().all(Mention::is_generic)
                    && (last.text == "there" || place.is(List::PLACE) && last.is(List::PRONOUN))
            }
            _ => false,
        };
        is_pointed || said.parse.fixed == "it"
    }

    /// "Water the tomatoes".
    pub(super) fn has_unknown_verb(&self, said: &Said) -> bool {
        let tokens = self.tokens(said);
        let leads = tokens.iter().take_while(|token| List::LEAD.has(&token.text)).count();
        let (Form::Fragment, Some([verb, next, ..])) = (said.form(), tokens.get(leads..)) else { return false };
        let is_grammar =
            [List::FILLER, List::PLACE, List::GOAL, List::SOURCE, List::LEAD].into_iter().any(|list| verb.is(list));
        let begins_object = listed("the my all a this it", &next.text) || next.shape == Shape::Literal;
        verb.shape == Shape::Word && !is_grammar && !verb.text.ends_with("ed") && begins_object
    }

    /// A statement in the words of `said`.
    pub(super) fn statement(&self, said: &Said, stance: Stance, deed: Deed, mentions: Vec<Mention>) -> Statement {
        let words = self.text.get(self.span(said)).unwrap_or_default();
        let is_standing = any(self.sentence(said), List::STANDING);
        Statement {
            stance,
            sureness: Sureness::Sure,
            deed,
            mentions,
            lifetime: if is_standing { Lifetime::Standing } else { Lifetime::ForNow },
            quote: Redacted::new(&shortened(words, MAX_QUOTE_CHARS)),
        }
    }

    /// What a few words name, such as a target that a model gave.
    pub(crate) fn named_in(words: &str, context: Context<'_>) -> Vec<Mention> {
        Objects { text: words, context }.read(&token::phrase(words), &mut Relation::Object)
    }

    /// The message without the blocks and the output that were pasted into it.
    pub(crate) fn prose(&self) -> String {
        let (mut prose, mut copied) = (String::new(), 0);
        for sentence in self.sentences.iter().filter(|it| it.voice >= Voice::Output && !any(&it.tokens, List::NOT)) {
            let own = self.text.get(copied..sentence.span.start).unwrap_or_default();
            if !own.trim().is_empty() || copied == 0 {
                prose.extend([own.trim_end_matches([' ', '\t']), "> …\n"]);
            }
            copied = sentence.span.end;
        }
        prose + self.text.get(copied..).unwrap_or_default()
    }

    /// Whether the words at `place` are the user's own.
    pub(crate) fn is_own(&self, place: &Range<usize>) -> bool {
        self.said.iter().any(|said| said.voice <= Voice::Listed && self.span(said).contains(&place.start))
    }

    /// How far the words at `place` can be taken for the user's request for `deed`, if at all.
    pub(crate) fn backs_request(&self, place: &Range<usize>, deed: Deed) -> Option<Sureness> {
        let overlaps = |span: &Range<usize>| span.start < place.end && place.start < span.end;
        let clauses = || self.said.iter().filter(|said| overlaps(&self.span(said)));
        let is_quoted = |said: &Said| {
            let around = |token: &Token<'_>| token.span.start <= place.start && place.end <= token.span.end;
            self.tokens(said).iter().any(|token| token.shape == Shape::Quoted && around(token))
        };
        let is_no_request = |said: &&Said| match said.form() {
            Form::Forbid | Form::Caution | Form::AskFirst | Form::Supposition => true,
            Form::Question => self.tokens(said).first().is_some_and(|first| first.is(List::QUESTION)),
            Form::Remark | Form::Fragment => any(self.tokens(said), List::SAYING),
            Form::Request => deed.is_final() && said.parse.deed == Some(Deed::Read) && !listed("get give", said.verb()),
            _ => false,
        };
        let said = clauses().find(|said| !is_no_request(said) && !is_quoted(said) && said.voice < Voice::Output)?;
        Some(if said.voice <= Voice::Listed && !self.is_put_off(said) { Sureness::Sure } else { Sureness::Unsure })
    }

    /// Whether the user wants a say before the request of `said` is carried out, or wants it on another day.
    pub(super) fn is_put_off(&self, said: &Said) -> bool {
        let is_dated = matches!(said.parse.deed, Some(Deed::Book | Deed::Invite | Deed::Cancel))
            || said.parse.deed.is_some_and(Deed::carries_text);
        let next = self.sentences.get(said.sentence + 1).filter(|next| next.tokens.len() <= 8 && next.end != Some('?'));
        any(self.sentence(said), List::LATER)
            || next.is_some_and(|next| any(&next.tokens, List::LATER))
            || !is_dated && any(self.tokens(said), List::PUTOFF)
    }
}

/// What the object of a clause names. The text of a message that is to be sent is left out, and so is the reason
/// for a limit.
fn mentions(parse: &Parse, tokens: &[Token<'_>], objects: Objects<'_>) -> Vec<Mention> {
    let carries_text = parse.deed.is_some_and(Deed::carries_text);
    let (mut found, mut relation, mut in_text) = (Vec::new(), Relation::Object, false);
    for words in parse.object.iter().filter_map(|range| tokens.get(range.clone())) {
        if found.len() >= MAX_MENTIONS {
            break;
        }
        let starts_text = |rest: &[Token<'_>]| {
            carries_text && begins_text(rest)
                || parse.form.is_limit() && rest.first().is_some_and(|it| it.is(List::WHEN))
        };
        let text_starts = (usize::from(carries_text)..words.len()).find(|&at| words.get(at..).is_some_and(starts_text));
        let (head, text) = words.split_at(if in_text { 0 } else { text_starts.unwrap_or(words.len()) });
        in_text |= !text.is_empty();
        // The particle of "turn on the lamp" is part of the verb.
        for part in head
            .splitn(2, |token| parse.verb.is_some_and(|verb| !verb.particle.is_empty() && verb.particle == token.text))
        {
            found.extend(objects.read(part, &mut relation));
        }
        // "Send a note saying hello to ann@example.com".
        if !found.iter().any(|mention| mention.is_address() || mention.is_name()) {
            let named = objects.read(text, &mut Relation::Source).into_iter();
            found.extend(named.filter(|mention| mention.is_address() && mention.relation == Relation::Goal));
        }
    }
    found
}

/// "… that it is done", "… to call me".
fn begins_text(tokens: &[Token<'_>]) -> bool {
    match tokens {
        [know, place, ..] if know.text == "know" => !place.is(List::PLACE),
        [to, verb, ..] if to.text == "to" && verb.typed == verb.text && words::deed_of(&verb.text).is_some() => true,
        _ => tokens.first().is_some_and(|first| first.is(List::CONTENT)),
    }
}
