//! The prohibitions and boundaries in a message.

use std::cell::LazyCell;

use super::ban::Ban;
use super::compile::{Heard, Message};
use super::deed::{Deed, Groundwork};
use super::language::lexicon::{self, Cue, Place, Saying, Sort, Verb};
use super::language::token::{Kind, Token};
use super::language::{Clause, Mood};
use super::object::{Item, Object, Role};
use super::permit::Permit;
use super::places;
use super::recall::Recall;
use super::{meaning, mention};
use hermes_gate_action::words::listed;

/// A message is read up to this many prohibitions; the policy then puts every permit on hold.
pub(super) const MAX_BANS: usize = 256;
/// The verb of a prohibition that only "just tell me" or "keep the logs" implies.
pub(super) const ONLY_READS: &str = "do";
const KEEPS: &str = "keep";

/// The words of an object before "except" or "not", and those after.
pub(super) fn split_exception(words: &[Token]) -> (&[Token], &[Token]) {
    let is_turn = |at: usize| {
        let here = words.split_at(at).1;
        let after_mark = at
            .checked_sub(1)
            .and_then(|before| words.get(before))
            .is_some_and(|before| before.kind == Kind::Mark || before.is(Cue::Joiner));
        let first = here.first().filter(|first| first.kind == Kind::Word)?;
        let negation = Cue::Without.at(here).filter(|_| listed("instead rather without", &first.text));
        let is_plain = first.text == "but" && !Cue::Only.within(here)
            || first.text == "skip" && after_mark
            || listed("not never", &first.text)
                && here.get(1).is_none_or(|next| next.text != "too")
                && (after_mark
                    || here.get(1).is_some_and(|next| next.is_name() || next.is(Cue::Goal) || next.is(Cue::Subject)));
        Cue::Except.at(here).or(negation).or(is_plain.then_some(1)).map(|length| (at, length))
    };
    (0..words.len())
        .find_map(is_turn)
        .map_or((words, &[]), |(at, length)| (words.split_at(at).0, words.split_at(at + length).1))
}

/// One clause, read for what it forbids.
struct Reading<'a> {
    message: &'a Message<'a>,
    clause: &'a Clause,
    /// Its object, up to any exception.
    words: &'a [Token],
    exception: &'a [Token],
}

/// What `clause` forbids.
pub(super) fn read(message: &Message<'_>, clause: &Clause, recall: &Recall) -> Vec<Ban> {
    let (words, exception) = split_exception(message.words(&clause.object));
    let reading = Reading { message, clause, words, exception };
    let whole = message.words(&clause.whole);
    let mut bans = reading.sayings();
    if says_read_only(whole, clause) {
        bans.push(reading.ban(Deed::Work, "touch", Object::default()));
    }
    let wants_nothing = |verb: &Verb| {
        words.first().is_some_and(|first| {
            first.is(Cue::Nothing) || first.text == "no" && words.len() < 4 && verb.deed.changes_files()
        })
    };
    let is_means = whole.first().is_some_and(|first| first.text == "by");
    match (clause.mood, &clause.verb) {
        // "Only the docs".
        (Mood::Statement, None) if Cue::Only.within(whole) && !Cue::Aux.within(whole) => {
            bans.extend(reading.boundary(Deed::Use, "use", message.object(whole, Deed::Use)));
        }
        (Mood::Keep, _) => {
            let object = reading.object(words);
            let is_boundary = object.has("change") && object.has_files();
            bans.extend(if is_boundary {
                reading.boundary(Deed::Work, "touch", object)
            } else {
                Some(reading.ban(Deed::Delete, KEEPS, object))
            });
        }
        (Mood::Ban, Some(verb)) => bans.extend(reading.forbidden(verb, recall)),
        (Mood::Request, Some(verb)) if wants_nothing(verb) => bans.extend(reading.forbidden(verb, recall)),
        (Mood::Request, Some(verb)) if !clause.doubtful => {
            bans.extend(reading.left_out(verb).into_iter().chain(reading.only(verb)))
        }
        (Mood::Mentioned, Some(verb)) if is_means => bans.extend(reading.left_out(verb)),
        _ => {}
    }
    bans
}

impl Reading<'_> {
    fn ban(&self, deed: Deed, verb: &str, object: Object) -> Ban {
        let Self { message, clause, words, .. } = self;
        Ban {
            temporary: clause.temporary
                || verb == ONLY_READS && clause.mood != Mood::Ban
                || Cue::Yet.within(message.words(&clause.whole)),
            spares_own: Cue::Else.within(words),
            ..Ban::new(deed, verb, object, &message.quote(&clause.whole))
        }
    }

    fn object(&self, words: &[Token]) -> Object {
        let deed = self.clause.verb.as_ref().filter(|_| self.clause.mood == Mood::Request).map(|verb| verb.deed);
        self.message.object(words, deed.unwrap_or(Deed::Work))
    }

    /// A prohibition of all but `object`, if a call would show whether it is that.
    fn boundary(&self, deed: Deed, verb: &str, object: Object) -> Option<Ban> {
        let is_language = Cue::Broad.has(verb) && verb != "write" && places::are_of_one_language(&object);
        let has_files =
            (is_language || places::are_named(&object)) && (deed != Deed::Read || listed("read look search", verb));
        let has_goal = !deed.is_everyday() && (object.has_party() || object.any(|role, _| role == Role::Goal));
        let is_clear = has_files || has_goal || object.has_hosts() || object.has_sort(Sort::Stage);
        is_clear.then(|| Ban { all_but: true, spares_own: true, ..self.ban(deed, verb, object) })
    }

    fn sayings(&self) -> Vec<Ban> {
        let whole = self.message.words(&self.clause.whole);
        let start =
            whole.iter().take_while(|token| token.is(Cue::Lead) && token.text != "just" || token.is(Cue::Ask)).count();
        let counts = |at: usize, saying: &Saying| match self.clause.mood {
            Mood::Mentioned if saying.place == Place::Alone => at == 0,
            Mood::Question | Mood::Mentioned | Mood::Pasted => false,
            mood => {
                at <= start
                    || whole.get(at - 1).is_some_and(|before| before.kind == Kind::Mark)
                    || saying.place == Place::Anywhere && mood != Mood::Statement
            }
        };
        let found = (0..whole.len())
            .flat_map(|at| lexicon::sayings(whole.split_at(at).1).filter(move |saying| counts(at, saying)));
        let ban = |Saying { deed, verb, object, .. }| {
            let items = (!object.is_empty()).then(|| (Role::Direct, Item::Words(vec![object.into()])));
            self.ban(deed, verb, Object { items: items.into_iter().collect() })
        };
        found.map(ban).collect()
    }

    /// "Don't …".
    fn forbidden(&self, verb: &Verb, recall: &Recall) -> Vec<Ban> {
        let (deed, word) = (verb.deed, verb.word.as_str());
        let mut object = self.object(self.words);
        // "Don't make any more edits".
        if word == "make" && object.is_only("writer") {
            object.items.clear();
        }
        // "Don't touch anything outside src/".
        if !self.exception.is_empty() && !object.has_files() && object.names().next().is_none() {
            let mut spared = self.object(self.exception);
            spared.items.iter_mut().filter(|(role, _)| *role != Role::Goal).for_each(|(role, _)| *role = Role::Place);
            let vague = (!deed.is_everyday()).then(|| Ban { spares_own: true, ..self.ban(deed, word, object) });
            return self.boundary(deed, word, spared).or(vague).into_iter().collect();
        }
        if deed.changes_files() || matches!(deed, Deed::Delete | Deed::Run | Deed::Git | Deed::Read) {
            match self.points_back(&object).then(|| self.file_before()).flatten() {
                Some(file) => object = file,
                None => recall.complete_ban(&mut object, self.words),
            }
        }
        let request = Permit::new(deed, word, object.clone(), "");
        let meant = meaning::deeds(&request, self.words).into_iter().filter(|deed| *deed != Deed::Draft);
        let mut bans: Vec<Ban> = meant
            .map(|deed| {
                // In "don't make any payments" the noun is the deed, and narrows nothing.
                let mut object = object.clone();
                object.items.retain(|(_, item)| !matches!(item, Item::Words(words) if words.iter().all(|word| Deed::made_by(word) == Some(deed))));
                self.ban(deed, if deed == Deed::Git { "commit" } else { word }, object)
            })
            .collect();
        let is_figurative = meaning::is_figurative(&request, self.words);
        let is_talk = match deed {
            Deed::Read => object.is_blank(),
            Deed::Send => {
                listed("ask say tell", word)
                    && object.is_blank()
                    && !self.words.iter().any(|token| token.text.starts_with("any"))
            }
            Deed::Other => !object.is_blank(),
            _ => deed == Deed::Proceed || word == "leave",
        };
        bans.extend((!is_talk).then(|| self.ban(if is_figurative { Deed::Work } else { deed }, word, object)));
        bans
    }

    /// Whether the object is only "it", "that file", or nothing at all.
    fn points_back(&self, object: &Object) -> bool {
        let first = self.words.iter().find(|token| !token.is(Cue::Place) && token.text != "to");
        object.is_only("file folder") && first.is_none_or(|first| first.is(Cue::Pronoun))
    }

    /// The last file that the sentence has named so far, outside a request.
    fn file_before(&self) -> Option<Object> {
        let Self { message, clause, .. } = self;
        let earlier = message.clauses.iter().rev().skip_while(|other| other.whole.start >= clause.whole.start);
        let remarks =
            earlier.take_while(|other| other.sentence == clause.sentence).filter(|other| other.mood == Mood::Statement);
        remarks.map(|other| message.object(message.words(&other.whole), Deed::Work)).find_map(|object| {
            let (_, file) = object.items.into_iter().rfind(|(_, item)| {
                item.is_plainly_file()
                    || matches!(item, Item::FileName(_))
                        && message.source(message.words(&clause.sentence)).contains('/')
            })?;
            let name = if let Item::FileName(name) = &file { Some(Item::Name(name.clone())) } else { None };
            Some(Object { items: [file].into_iter().chain(name).map(|item| (Role::Direct, item)).collect() })
        })
    }

    /// "… except the logs", "…, not Bob", "ignore the vendor folder".
    fn left_out(&self, verb: &Verb) -> Option<Ban> {
        let deed = verb.deed;
        if listed("ignore exclude", &verb.word) {
            return Some(self.object(self.words))
                .filter(places::are_named)
                .map(|object| self.ban(Deed::Work, "touch", object));
        }
        let object = self.object(self.exception);
        let mut words = self.exception.iter().skip_while(|token| token.text == "not" || token.is(Cue::Place));
        let is_thing =
            words.next().is_some_and(|first| first.is_name() || listed("the my any", &first.text)) && words.count() < 4;
        let is_concrete = is_thing
            || !deed.is_everyday()
            || deed == Deed::Use
            || object.has_hosts()
            || places::are_named(&object)
            || object.has_sort(Sort::Stage);
        let (deed, word) =
            if deed.changes_files() || deed == Deed::Other { (Deed::Work, "touch") } else { (deed, &*verb.word) };
        let is_bannable = deed != Deed::Read || object.has_hosts();
        (is_concrete && !object.is_blank() && is_bannable).then(|| self.ban(deed, word, object))
    }

    /// "Only use …", "… to Ann only", "just explain".
    fn only(&self, verb: &Verb) -> Option<Ban> {
        let Self { message, clause, words, .. } = self;
        let opening = message.words(&(clause.whole.start..clause.object.start));
        let ends_phrase = |next: &Token| {
            next.kind == Kind::Mark
                || next.text == "source"
                || [Cue::Goal, Cue::Place, Cue::Source, Cue::Else].into_iter().any(|cue| next.is(cue))
        };
        let is_only = Cue::Only.within(opening)
            || listed("stick stay keep limit restrict confine", &verb.word)
            || Cue::Only.find(words).is_some_and(|at| at < 2 || words.get(at + 1).is_none_or(ends_phrase));
        let mut object = self.object(words);
        // "Use that site and no other".
        if object.has("web") && object.is_only("web") {
            let named = message.own().take(16).flat_map(|other| self.object(message.words(&other.object)).items);
            object.items.extend(named.filter(|(_, item)| matches!(item, Item::Host(_))));
        }
        // "Just find the bug" and "just tell me when it's done" are only a manner of speaking.
        let is_search = listed("find search look see read show list", &verb.word)
            && !object.is_blank()
            && !Cue::Whether.within(words);
        let is_later = message.tokens.get(clause.whole.end).is_some_and(|next| next.is(Cue::When));
        let is_just = opening.iter().any(|token| token.text == "just") && !is_search;
        let only_reads = verb.deed == Deed::Read && (is_only || is_just) && !is_later;
        let boundary = is_only.then(|| self.boundary(verb.deed, &verb.word, object)).flatten();
        boundary.or_else(|| only_reads.then(|| self.ban(Deed::Work, ONLY_READS, Object::default())))
    }
}

/// "Read-only please", but not "make the field read-only".
fn says_read_only(whole: &[Token], clause: &Clause) -> bool {
    let is_frame = |token: &Token| {
        token.is(Cue::Filler)
            || token.is(Cue::Ask)
            || token.is(Cue::Lead)
            || listed("mode task session stay keep remain work in for strictly review investigation audit", &token.text)
    };
    let Some(at) = Cue::Readonly
        .find(whole)
        .filter(|_| matches!(clause.mood, Mood::Request | Mood::Statement | Mood::Keep | Mood::Ban))
    else {
        return false;
    };
    let (before, rest) = whole.split_at(at);
    let after = rest.split_at(Cue::Readonly.at(rest).unwrap_or(0)).1;
    let before = before.rsplit(|token| token.kind == Kind::Mark).next().unwrap_or(before);
    let after = after.split(|token| token.kind == Kind::Mark).next().unwrap_or(after);
    let keeps = before.iter().any(|token| token.text == "keep");
    let is_about_a_thing = |token: &Token| token.text == "not" || listed("it its", &token.text) && !keeps;
    before.iter().chain(after).all(is_frame) && !before.iter().any(is_about_a_thing)
}

/// Drops the prohibitions that the rest of the message shows were not meant.
pub(super) fn settle(message: &Message<'_>, heard: &mut Heard) {
    let asks = |test: fn(&Permit) -> bool| heard.permits.iter().any(|permit| !permit.implied && test(permit));
    let asks_for_change =
        asks(|permit| permit.groundwork >= Groundwork::Git || !permit.deed.is_everyday() && permit.deed != Deed::Run);
    let deletes = asks(|permit| matches!(permit.deed, Deed::Delete | Deed::Tidy))
        || (2..5).contains(&message.clauses.len()) && heard.permits.iter().all(|permit| permit.implied)
        || heard.permits.is_empty() && message.clauses.len() == 1;
    let edits_freely = asks(|permit| permit.deed.changes_files() && !permit.object.has_files());
    // "Write tests, but don't change the code" is about the code under test.
    if asks(|permit| permit.deed.changes_files() && permit.object.has("test")) {
        let phrases = heard
            .bans
            .iter_mut()
            .flat_map(|ban| &mut ban.object.items)
            .filter_map(|(_, item)| if let Item::Words(words) = item { Some(words) } else { None });
        phrases.flatten().filter(|word| *word == "code").for_each(|word| *word = "source".into());
    }
    // "Write the migration, but don't apply it" is about where it goes afterwards.
    if asks_for_change {
        let is_applying = |ban: &&mut Ban| ban.verb == "apply" && ban.is_blanket();
        heard.bans.iter_mut().filter(is_applying).for_each(|ban| ban.deed = Deed::Deploy);
    }
    // Beside a request for changes, "never write to them" is hardly about all files.
    if asks(|permit| permit.groundwork == Groundwork::Edits) {
        heard.bans.iter_mut().for_each(|ban| ban.unsure |= mention::is_adrift(ban));
    }
    // "The original" is the file that the message works from.
    let sources = LazyCell::new(|| {
        let named =
            message.own().take(16).flat_map(|clause| message.object(message.words(&clause.object), Deed::Work).items);
        named.filter(|(role, item)| *role != Role::Goal && item.is_plainly_file()).collect::<Vec<_>>()
    });
    let is_original = |ban: &&mut Ban| {
        (ban.is_broad() || ban.deed == Deed::Delete) && !ban.is_blanket() && ban.object.is_only("original input file")
    };
    for ban in heard.bans.iter_mut().filter(is_original).filter(|_| !sources.is_empty()) {
        ban.object.items = sources.iter().map(|(_, item)| (Role::Direct, item.clone())).collect();
    }
    // Where no file is named, "keep the originals" may be about any.
    for ban in heard
        .bans
        .iter_mut()
        .filter(|ban| ban.verb == KEEPS && ban.object.has("original") && ban.object.is_only("original file"))
    {
        *ban = Ban { unsure: true, ..Ban::new(Deed::Delete, "delete", Object::default(), &ban.quote) };
    }
    // "No other sites" spares those that the message names.
    for ban in heard.bans.iter_mut().filter(|ban| ban.spares_own && ban.object.has("web") && ban.object.is_only("web"))
    {
        let mut hosts = message.topic();
        hosts.items.retain(|(_, item)| matches!(item, Item::Host(_)));
        if hosts.has_hosts() {
            (ban.object, ban.all_but) = (hosts, true);
        }
    }
    heard.bans.retain(|ban| match ban.verb.as_str() {
        ONLY_READS if ban.temporary && ban.deed == Deed::Work => !asks_for_change,
        KEEPS => {
            (deletes || ban.object.any(|_, item| item.is_plainly_file()) && !edits_freely) && !ban.object.is_blank()
        }
        // "Fix the bug and touch nothing else" doesn't say which files the bug is in.
        _ => !(ban.spares_own && !ban.all_but && ban.deed.changes_files() && ban.is_blanket() && edits_freely),
    });
}
