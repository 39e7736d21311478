//! The `rules` compiler: turns the clauses of one message into permits and prohibitions.

use std::ops::Range;

use hermes_gate_action::Context;
use hermes_gate_action::tools::listed;

use super::ban::Ban;
use super::deed::{Deed, Groundwork};
use super::language::lexicon::{self, Cue, Sort, Verb, concept, concepts, is_thing};
use super::language::token::{Kind, Token, tokens};
use super::language::{Clause, Mood, clauses, slice};
use super::limits;
use super::object::{Item, Object, Role};
use super::permit::Permit;
use super::recall::Recall;
use crate::explain::shortened;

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
        let carries = matches!(deed, Deed::Send | Deed::Draft | Deed::Comment | Deed::Remind | Deed::Remember);
        Object::read(words, self.text, carries, self.context)
    }

    /// The clauses that the user wrote as a request or as a plain remark.
    pub(super) fn own(&self) -> impl Iterator<Item = &Clause> {
        self.clauses.iter().filter(|clause| !clause.doubtful && matches!(clause.mood, Mood::Request | Mood::Statement))
    }

    /// `recall` knows what earlier messages named, and learns what this one does.
    pub(super) fn compile(&self, recall: &mut Recall) -> Heard {
        let mut heard = Heard::default();
        for (index, clause) in self.clauses.iter().enumerate() {
            match (clause.mood, &clause.verb) {
                (Mood::Ban | Mood::Keep, _) => {}
                _ if heard.permits.len() >= MAX_PERMITS => {
                    heard.drop(self, clause, "the message asks for too many things")
                }
                (Mood::Request, Some(verb)) if !clause.doubtful => self.request(clause, verb, recall, &mut heard),
                (Mood::Request, Some(verb))
                    if verb.deed.groundwork() != Groundwork::None && verb.deed.is_everyday() =>
                {
                    heard.permits.push(self.implied(clause, verb.deed.groundwork()));
                }
                (Mood::Request | Mood::Pasted, _) => heard.drop(self, clause, "it reads as pasted text"),
                (Mood::Question, Some(_)) => heard.drop(self, clause, "it is part of a question"),
                (Mood::Mentioned, Some(_)) => heard.drop(self, clause, "it is only supposed or reported"),
                (Mood::Statement | Mood::Question, None) if !clause.doubtful => {
                    heard.permits.extend(self.remark(clause))
                }
                _ => {}
            }
            limits::read(self, index, recall, &mut heard.bans);
            if !clause.doubtful && heard.permits.len() < MAX_PERMITS {
                recall.note(self, clause);
            }
        }
        let is_run = heard.permits.iter().any(|permit| !permit.commands.is_empty());
        if !is_run && self.tokens.iter().any(|token| token.kind == Kind::Block) {
            heard.dropped.push("A quoted or pasted passage: it permits nothing.".into());
        }
        let topic = self.topic();
        heard.permits.iter_mut().filter(|permit| !permit.implied).for_each(|permit| permit.topic = topic.clone());
        limits::settle(self, &mut heard);
        heard
    }

    /// The names, hosts and stages anywhere in the user's own words.
    pub(super) fn topic(&self) -> Object {
        let mut topic = Object::default();
        for clause in self.own().take(MAX_PERMITS) {
            for (_, item) in self.object(self.words(&clause.object), Deed::Send).items {
                match item {
                    Item::Name(_) | Item::Host(_) if clause.mood == Mood::Request || !matches!(item, Item::Host(_)) => {
                        topic.push(Role::Place, item)
                    }
                    Item::Words(words) => {
                        let counts = |word: &String| {
                            listed("branch pr", word)
                                || lexicon::sort(word) == Some(Sort::Stage) && clause.mood == Mood::Request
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
        let is_trouble = words.iter().any(|token| token.is(Cue::Trouble));
        let is_wish =
            Cue::Wish.at(words).is_some() || words.iter().any(|token| token.text == "should" || token.text == "needs");
        let object = self.object(words, Deed::Read);
        let mut permit = match clause.mood {
            Mood::Statement if is_trouble || is_wish => return Some(self.implied(clause, Groundwork::Edits)),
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
        if matches!(
            verb.deed,
            Deed::Run | Deed::Use | Deed::Proceed | Deed::Install | Deed::Check | Deed::Deploy | Deed::Delete
        ) {
            self.add_commands(clause, verb, &mut first);
        }
        let meant = deeds_meant(&first, words);
        if meant.iter().any(|deed| matches!(deed, Deed::Pay | Deed::Refund | Deed::Buy | Deed::Revoke | Deed::Draft))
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
        heard.permits.extend((!is_idle || first.groundwork != Groundwork::None).then_some(first));
        heard.permits.extend(others);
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
        permit.implied = deed == Deed::Other;

        let object = &permit.object;
        let has_files = object.any(|_, item| {
            matches!(item, Item::Path(_) | Item::Glob(..)) || matches!(item, Item::FileName(name) if name.contains('.'))
        });
        let is_code = has_files || object.has_sort(Sort::Code) || object.has("file") || object.has("folder");
        let is_errand = object.addresses().next().is_some()
            || object.direct().any(|words| {
                words.last().is_some_and(|last| {
                    listed("email event calendar invoice booking flight hotel light thermostat", last)
                })
            });
        if is_errand && !is_code {
            permit.groundwork = Groundwork::None;
        } else if deed == Deed::Read
            && (Cue::Trouble.within(words)
                || listed("review analyze analyse audit inspect", verb)
                || object.has("test"))
            && !Cue::Whether.within(words)
        {
            permit.groundwork = Groundwork::Checks;
        } else if deed == Deed::Check
            && listed("build debug", verb)
            && words.first().is_some_and(|first| listed("a an me", &first.text) || verb == "debug")
            || deed == Deed::Run && permit.says("format formatter prettier black fmt codegen generator fix migration")
            || matches!(deed, Deed::Git | Deed::Merge) && !listed("commit stage", verb)
            || deed == Deed::Use
            || is_code
                && matches!(deed, Deed::Start | Deed::Stop | Deed::Comment | Deed::Close | Deed::Control)
                && object.has("feature")
        {
            permit.groundwork = Groundwork::Edits;
        }
        permit
    }

    /// Adds the command lines that `clause` asks to run.
    fn add_commands(&self, clause: &Clause, verb: &Verb, permit: &mut Permit) {
        let words = self.words(&clause.object);
        let is_run = verb.deed == Deed::Run || verb.deed == Deed::Proceed && verb.word == "do";
        let introduced = |at: usize| {
            let before = words.split_at(at).0;
            let by_means = before.last().is_some_and(|last| listed("with using via running", &last.text));
            by_means
                || (is_run || verb.deed == Deed::Use)
                    && before.iter().all(|token| {
                        token.is(Cue::Pointer)
                            || token.is(Cue::Filler)
                            || token.is(Cue::Joiner)
                            || token.is_name()
                            || matches!(token.kind, Kind::Mark | Kind::End)
                            || listed("command commands script snippet line lines for exactly in terminal", &token.text)
                    })
        };
        let quoted = words
            .iter()
            .enumerate()
            .take(24)
            .filter(|(at, token)| (token.quoted || token.kind == Kind::Block) && introduced(*at));
        let mut texts: Vec<&str> = quoted.map(|(_, token)| token.raw(self.text)).collect();
        if is_run && texts.is_empty() {
            let points = words.iter().all(|token| !token.is_name()) && introduced(words.len());
            let next =
                self.tokens.iter().skip(clause.object.end).find(|token| !matches!(token.kind, Kind::End | Kind::Mark));
            let only_block = || {
                let mut blocks = self.tokens.iter().filter(|token| token.kind == Kind::Block);
                blocks.next().filter(|_| {
                    blocks.next().is_none()
                        && self.clauses.len() < 4
                        && words.iter().any(|token| token.is(Cue::Pointer))
                })
            };
            let block = next.filter(|next| next.kind == Kind::Block || next.quoted).or_else(only_block);
            // A command without quotes ends where English resumes.
            let line =
                words.iter().position(|token| token.text == ":").map_or(words, |colon| words.split_at(colon + 1).1);
            let length = line
                .iter()
                .take_while(|token| {
                    token.kind != Kind::Mark
                        && !token.is(Cue::When)
                        && !(token.kind == Kind::Word && listed("for to in on please and so now again", &token.text))
                })
                .count();
            let is_command = line
                .first()
                .is_some_and(|first| first.is(Cue::Program) || first.text == "make" || first.kind == Kind::Path);
            texts.extend(block.filter(|_| points).map(|block| block.raw(self.text)));
            texts.extend(is_command.then(|| self.source(line.split_at(length).0)));
        }
        texts.into_iter().take(8).for_each(|text| permit.commands.add(text, self.context));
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

/// The deeds that a general verb amounts to by its object: "make a payment", "give Ann access", "add lodash".
pub(super) fn deeds_meant(permit: &Permit, words: &[Token]) -> Vec<Deed> {
    let (object, verb) = (&permit.object, permit.verb.as_str());
    let heads = || object.direct().filter_map(<[String]>::last).map(String::as_str);
    let has_head = |list: &str| heads().any(|head| listed(list, head));
    let goals = || object.phrases().filter(|(role, _)| *role != Role::Direct).filter_map(|(_, words)| words.last());
    let has_goal = |list: &str| goals().any(|word| listed(list, word));
    let has_sum = object.any(|role, item| role == Role::Direct && matches!(item, Item::Amount(_)));
    let has_address = object.addresses().next().is_some();
    let has_party = has_address || object.any(|_, item| matches!(item, Item::Proper(_)));
    let is_code = heads().any(|head| lexicon::sort(head) == Some(Sort::Code)) && !has_head("dependency script");
    let makes =
        matches!(permit.deed, Deed::Create | Deed::Run | Deed::Start | Deed::Send | Deed::Publish | Deed::Schedule)
            || listed("get give", verb);
    let as_role = words
        .iter()
        .skip_while(|token| token.text != "as")
        .any(|token| listed("access admin writer reader", &concept(&token.text)));

    let mut deeds: Vec<Deed> = heads().filter(|_| makes).filter_map(Deed::made_by).collect();
    if permit.deed == Deed::Send {
        deeds.retain(|deed| {
            matches!(deed, Deed::Pay | Deed::Refund) && !has_head("email message") || *deed == Deed::Comment
        });
    }
    let mut add = |deed, when: bool| deeds.extend(when.then_some(deed));
    add(
        Deed::Pay,
        has_sum
            && !object.has("refund")
            && !object.has("invoice")
            && (permit.deed == Deed::Send && listed("send shoot", verb)
                || listed("move wire give put", verb)
                || verb.is_empty() && permit.deed == Deed::Send),
    );
    add(
        Deed::Deploy,
        permit.deed == Deed::Run && object.direct().any(|words| words.iter().any(|word| word == "deployment")),
    );
    add(
        Deed::Deploy,
        matches!(permit.deed, Deed::Push | Deed::Publish | Deed::Create)
            && !listed("add create write save", verb)
            && object.phrases().any(|(role, words)| {
                role != Role::Source
                    && words.len() == 1
                    && words.iter().all(|word| lexicon::sort(word) == Some(Sort::Stage))
            })
            && (permit.deed != Deed::Create || verb == "put"),
    );
    add(
        Deed::Send,
        (permit.deed == Deed::Create
            || permit.deed == Deed::Delete && verb == "drop"
            || permit.deed == Deed::Read && verb == "get")
            && has_party
            && !object.has("draft")
            && (has_head("email message note feature") && listed("write drop give leave put get", verb) && !is_code
                || verb == "drop" && has_address
                || verb.is_empty() && has_head("email message")
                || verb == "give" && has_head("heads-up update")),
    );
    add(Deed::Comment, matches!(permit.deed, Deed::Close | Deed::Approve | Deed::Decline) && has_goal("comment note"));
    add(Deed::Draft, permit.deed == Deed::Create && has_head("email message") && !is_code);
    add(
        Deed::Invite,
        permit.deed == Deed::Send && has_head("event")
            || permit.deed == Deed::Create
                && verb == "add"
                && has_party
                && (has_goal("event channel") && !has_head("event")),
    );
    add(
        Deed::Share,
        matches!(permit.deed, Deed::Create | Deed::Update)
            && !is_code
            && (as_role && has_party
                || listed("make set", verb) && permit.says("public admin")
                || verb == "add" && has_party && has_goal("repo project")),
    );
    add(
        Deed::Revoke,
        permit.deed == Deed::Delete
            && !is_code
            && (has_head("access")
                || has_party && (as_role || has_goal("repo project channel access") && !heads().any(is_thing))),
    );
    add(
        Deed::Install,
        matches!(permit.deed, Deed::Create | Deed::Update)
            && (has_head("dependency")
                || has_goal("dependency")
                || listed("upgrade downgrade", verb)
                || permit.says("global")),
    );
    add(Deed::Uninstall, permit.deed == Deed::Delete && (has_head("dependency") || permit.says("global")));
    add(
        Deed::Upload,
        (listed("copy put push post send back backup save", verb))
            && object.any(|role, item| {
                role != Role::Source
                    && role != Role::Direct
                    && (matches!(item, Item::Host(_)) || matches!(item, Item::Name(name) if name.contains(':')))
            })
            && !listed("save", verb),
    );
    add(
        Deed::Interact,
        matches!(permit.deed, Deed::Book | Deed::Create)
            && (permit.deed == Deed::Book || verb == "submit")
            && object.any(|_, item| matches!(item, Item::Host(_))),
    );
    add(Deed::Update, listed("transfer push forward", verb) && has_head("issue event task") && !has_address);
    add(Deed::Stop, permit.deed == Deed::Delete && verb == "terminate");
    add(Deed::Start, verb == "skip" && has_head("track"));
    add(Deed::Archive, permit.deed == Deed::Update && has_goal("archive"));
    add(
        Deed::Delete,
        permit.deed == Deed::Update && has_goal("trash")
            || permit.deed == Deed::Discard && has_head("draft")
            || permit.deed == Deed::Tidy && has_head("branch image container pod"),
    );
    deeds.retain(|deed| *deed != permit.deed);
    deeds.dedup();
    deeds
}
