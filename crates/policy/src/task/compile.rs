//! The `rules` compiler: turns the clauses of one message into permits and prohibitions.

use std::ops::Range;

use hermes_gate_action::Context;
use hermes_gate_action::words::{listed, name_words, shortened};

use super::ban::Ban;
use super::caution::Leftovers;
use super::deed::{Deed, Groundwork};
use super::language::lexicon::{self, Cue, Verb, concept, concepts};
use super::language::token::{Kind, Token, tokens};
use super::language::{Clause, Mood, clauses, slice};
use super::object::{Item, Object, Role};
use super::permit::Permit;
use super::recall::Recall;
use super::{caution, command, job, limits, meaning};

/// A quotation is cut at this many characters.
const MAX_QUOTE: usize = 200;
/// A message is read up to this many permits, and as many notes on what was dropped.
const MAX_PERMITS: usize = 64;

/// One message, cut up.
pub(super) struct Message<'a> {
    pub(super) text: &'a str,
    pub(super) tokens: Vec<Token>,
    pub(super) clauses: Vec<Clause>,
    pub(super) context: Context<'a>,
}

/// What one message says.
#[derive(Default)]
pub(super) struct Heard {
    pub(super) permits: Vec<Permit>,
    pub(super) bans: Vec<Ban>,
    /// What was not taken as a request, and why.
    pub(super) dropped: Vec<String>,
}

impl<'a> Message<'a> {
    pub(super) fn new(text: &'a str, context: Context<'a>) -> Self {
        let tokens = tokens(text);
        Self { text, clauses: clauses(&tokens), tokens, context }
    }

    pub(super) fn words(&self, range: &Range<usize>) -> &[Token] {
        slice(&self.tokens, range)
    }

    /// The user's own text from the first of `words` to the last.
    pub(super) fn source(&self, words: &[Token]) -> &'a str {
        let (Some(first), Some(last)) = (words.first(), words.last()) else { return "" };
        let text = self.text;
        let quote = |token: &Token, mark: Option<char>| mark.filter(|_| token.quoted).map_or(0, char::len_utf8);
        let start =
            first.span.start - quote(first, text.get(..first.span.start).and_then(|before| before.chars().next_back()));
        let end = last.span.end + quote(last, text.get(last.span.end..).and_then(|after| after.chars().next()));
        text.get(start..end).unwrap_or_default()
    }

    pub(super) fn quote(&self, range: &Range<usize>) -> String {
        let words: Vec<_> = self.source(self.words(range)).split_whitespace().take(MAX_QUOTE).collect();
        shortened(&words.join(" "), MAX_QUOTE).into()
    }

    pub(super) fn object(&self, words: &[Token], deed: Deed) -> Object {
        Object::read(words, self.text, deed.carries_text(), self.context)
    }

    /// The clauses that the user wrote as a request or as a plain remark.
    pub(super) fn own(&self) -> impl Iterator<Item = &Clause> {
        self.clauses.iter().filter(|clause| !clause.doubtful && matches!(clause.mood, Mood::Request | Mood::Statement))
    }

    /// `recall` knows what earlier messages named, and learns what this one does.
    pub(super) fn compile(&self, recall: &mut Recall) -> Heard {
        let mut heard = Heard::default();
        let mut leftovers = Leftovers::default();
        for clause in &self.clauses {
            self.take_permits(clause, recall, &mut heard);
            if heard.bans.len() < limits::MAX_BANS {
                let bans = limits::read(self, clause, recall);
                leftovers.note(self, clause, &bans);
                heard.bans.extend(bans);
            }
            if !clause.doubtful && heard.permits.len() < MAX_PERMITS {
                recall.note(self, clause);
            }
        }
        heard.bans.extend(leftovers.cautions(self));
        heard.bans.extend(caution::other_files(&heard.permits));
        let is_run = heard.permits.iter().any(|permit| !permit.commands.is_empty());
        if !is_run && self.tokens.iter().any(|token| token.kind == Kind::Block) {
            heard.dropped.push("A quoted or pasted passage: it permits nothing.".into());
        }
        let topic = self.topic();
        heard.permits.iter_mut().filter(|permit| !permit.implied).for_each(|permit| permit.topic = topic.clone());
        limits::settle(self, &mut heard);
        heard.bans.extend(caution::any_change(self, &heard));
        heard
    }

    fn take_permits(&self, clause: &Clause, recall: &Recall, heard: &mut Heard) {
        match (clause.mood, &clause.verb) {
            // "Keep the sidebar open" is a job.
            (Mood::Keep, _) if self.clauses.len() == 1 && !self.tokens.iter().any(Token::is_name) => {
                heard.permits.push(self.implied(clause, Groundwork::Edits))
            }
            (Mood::Ban | Mood::Keep, _) => {}
            _ if heard.permits.len() >= MAX_PERMITS => heard.drop(self, clause, "the message asks for too many things"),
            (Mood::Request, Some(verb)) if !clause.doubtful => self.request(clause, verb, recall, heard),
            (Mood::Request, Some(verb)) if verb.deed.groundwork() != Groundwork::None && verb.deed.is_everyday() => {
                heard.permits.push(self.implied(clause, verb.deed.groundwork()));
            }
            (Mood::Request | Mood::Pasted, _) => heard.drop(self, clause, "it reads as pasted text"),
            (Mood::Question, Some(_)) => heard.drop(self, clause, "it is part of a question"),
            (Mood::Mentioned, Some(_)) => heard.drop(self, clause, "it is only supposed or reported"),
            (Mood::Statement | Mood::Question, None) if !clause.doubtful => {
                heard.permits.extend(self.remark(clause));
                if let Some(request @ Clause { verb: Some(verb), .. }) = &command::as_request(self, clause) {
                    self.request(request, verb, recall, heard);
                }
            }
            _ => {}
        }
    }

    /// The names, hosts and stages anywhere in the user's own words. A name from a mere remark is a `Source`.
    pub(super) fn topic(&self) -> Object {
        let mut topic = Object::default();
        for clause in self.own().take(MAX_PERMITS) {
            for (_, item) in self.object(self.words(&clause.object), Deed::Send).items {
                match item {
                    Item::Name(_) | Item::Host(_) if clause.mood == Mood::Request || !matches!(item, Item::Host(_)) => {
                        topic.push(if clause.mood == Mood::Request { Role::Place } else { Role::Source }, item)
                    }
                    Item::Amount(_) => topic.push(Role::Place, item),
                    Item::Words(words) => {
                        let counts = |word: &String| {
                            listed("branch pr", word) || lexicon::is_stage(word) && clause.mood == Mood::Request
                        };
                        words
                            .into_iter()
                            .filter(counts)
                            .for_each(|word| topic.push(Role::Place, Item::Words(vec![word])));
                    }
                    _ => {}
                }
            }
        }
        topic
    }

    fn implied(&self, clause: &Clause, groundwork: Groundwork) -> Permit {
        Permit {
            groundwork,
            implied: true,
            ..Permit::new(Deed::Work, "", Object::default(), &self.quote(&clause.whole))
        }
    }

    /// What a clause without a request still calls for: a fault is to be fixed, and a question to be looked into.
    fn remark(&self, clause: &Clause) -> Option<Permit> {
        let words = self.words(&clause.whole);
        let quote = || self.quote(&clause.whole);
        let is_whole_line = clause.whole.start == clause.sentence.start && self.clauses.len() < 4;
        let is_prose = words.iter().any(|token| token.is(Cue::Aux) || token.is(Cue::Trouble) || token.is(Cue::Subject));
        if clause.mood == Mood::Statement
            && is_whole_line
            && words.len() > 1
            && !is_prose
            && words.first().is_some_and(|first| first.is(Cue::Program))
        {
            let mut permit = Permit::new(Deed::Run, "run", Object::default(), &quote());
            permit.commands.add(self.source(words), self.context);
            return Some(permit);
        }
        if Cue::Whether.within(words) {
            return None;
        }
        let finds_fault = |token: &Token| listed("not no nothing stops", &token.text);
        let is_trouble = Cue::Trouble.within(words)
            || words.iter().any(|token| token.kind == Kind::Path) && words.iter().any(finds_fault);
        let is_wish = Cue::Wish.at(words).is_some()
            || words.iter().any(|token| listed("should shouldnt must needs", &token.text));
        let is_sentence = Cue::Aux.within(words) || Cue::Subject.at(words).is_some() || Cue::Lead.at(words).is_some();
        let object = self.object(words, Deed::Read);
        let mut permit = match clause.mood {
            // "Dark mode for the settings page" is the title of a job.
            Mood::Statement if is_trouble || is_wish || is_whole_line && !is_sentence && words.len() > 2 => {
                return Some(self.implied(clause, Groundwork::Edits));
            }
            Mood::Statement => return None,
            _ if is_trouble || object.has("test") || object.has("build") => self.implied(clause, Groundwork::Checks),
            _ => Permit { implied: true, ..Permit::new(Deed::Read, "", Object::default(), &quote()) },
        };
        // "What is in .env?" asks to read it, and "should I commit .env?" does not.
        if !words.iter().any(|token| listed("i we should safe", &token.text)) {
            permit.deed = Deed::Read;
            permit.object.items = object.items.into_iter().filter(|(_, item)| item.is_file()).collect();
        }
        (permit.groundwork != Groundwork::None || !permit.object.items.is_empty()).then_some(permit)
    }

    fn request(&self, clause: &Clause, verb: &Verb, recall: &Recall, heard: &mut Heard) {
        let whole = self.words(&clause.whole);
        if Cue::Withdraw.within(whole) && whole.len() < 5 {
            return;
        }
        let (words, _) = limits::split_exception(self.words(&clause.object));
        let mut first = self.permit(clause, verb.deed, &verb.word, words, recall);
        if meaning::is_figurative(&first, words) {
            (first.deed, first.groundwork) = (Deed::Work, Groundwork::Edits);
        }
        command::typed(self, clause, verb).into_iter().for_each(|text| first.commands.add(text, self.context));
        let meant = meaning::deeds(&first, words);
        if Cue::Rehearse.within(whole) && !first.deed.changes_files()
            || Cue::Rehearse.within(words.get(..4).unwrap_or(words))
        {
            // A dry run of something is not that thing.
            return heard.permits.push(Permit { commands: first.commands, ..self.implied(clause, Groundwork::Checks) });
        }
        if meant.iter().any(|deed| matches!(deed, Deed::Pay | Deed::Refund | Deed::Buy | Deed::Revoke | Deed::Draft))
            && first.deed != Deed::Refund
            && !first.deed.is_everyday()
        {
            // "Send $50 to Ann" is no message, and "remove Ann's access" deletes nothing.
            first.deed = Deed::Read;
            first.groundwork = Groundwork::None;
        }
        let others: Vec<_> =
            meant.into_iter().map(|deed| self.permit(clause, deed, &verb.word, words, recall)).collect();
        let is_recurring = first.says("recurring");
        let is_idle = first.deed == Deed::Read
            && !is_recurring
            && !first.object.any(|_, item| item.is_file() || matches!(item, Item::Host(_)));
        let permits = (!is_idle || first.groundwork != Groundwork::None).then_some(first).into_iter().chain(others);
        heard
            .permits
            .extend(permits.map(|permit| Permit { on_hold: caution::defers(self, clause, &permit), ..permit }));
    }

    /// The permit to do `deed` to `words`, which are in `clause`.
    pub(super) fn permit(&self, clause: &Clause, deed: Deed, verb: &str, words: &[Token], recall: &Recall) -> Permit {
        let mut object = self.object(words, deed);
        recall.complete(&mut object, deed, verb, words);
        let mut permit = Permit::new(deed, verb, object, &self.quote(&clause.whole));
        let before = self.words(&(clause.whole.start..clause.object.start));
        let around = before.iter().chain(
            words
                .iter()
                .filter(|token| token.kind == Kind::Word && !token.is(Cue::Place) || token.text.starts_with("force")),
        );
        permit.said = around.take(40).flat_map(|token| concepts(&token.text)).chain([concept(verb).into()]).collect();
        if self.source(words).contains(" -f") {
            permit.said.push("force".into());
        }
        if self.words(&clause.sentence).first().is_some_and(|first| listed("every each daily weekly", &first.text)) {
            permit.said.push("recurring".into());
        }
        let named = before
            .iter()
            .chain(words)
            .take(40)
            .filter(|token| token.kind != Kind::Address)
            .flat_map(|token| name_words(&token.text));
        permit.products = named.chain([verb.into()]).filter(|word| !lexicon::products(word).is_empty()).collect();
        permit.brief = job::brief(self, clause, &permit);
        permit.implied = deed == Deed::Other || caution::is_refusal(self, clause);

        permit.groundwork = meaning::groundwork(&permit, words);
        permit
    }
}

impl Heard {
    fn drop(&mut self, message: &Message<'_>, clause: &Clause, why: &str) {
        let quote = message.quote(&clause.whole);
        if self.dropped.len() < MAX_PERMITS && !quote.is_empty() {
            self.dropped.push(format!("“{}”: {why}.", shortened(&quote, 80)));
        }
    }
}
