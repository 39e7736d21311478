//! Words that sound like a limit, though the rules can't tell which. What they name asks first.
//!
//! People forbid things in more ways than any grammar lists, and a limit that isn't read would fail open. A wrong
//! caution costs one question, so far less is needed for one than for a prohibition.

use super::ban::Ban;
use super::compile::{Heard, Message};
use super::deed::{Deed, Groundwork};
use super::language::lexicon::Cue;
use super::language::token::Token;
use super::language::wary::{
    after_foreign_not, alters, deed_at, is_shunning, is_sweeping, is_wary, takes_on, wants_to_review,
};
use super::language::{Clause, Mood};
use super::limits::{MAX_BANS, ONLY_READS};
use super::object::{Item, Object, Role, is_vague};
use super::permit::Permit;
use super::{mention, places};
use hermes_gate_action::words::listed;

/// Kinds of files that people name by one word.
const KINDS: &str = "test docs migration lockfile config workflow frontend backend src";

/// What the prohibitions of a message leave open.
#[derive(Default)]
pub(super) struct Leftovers<'a> {
    /// The clauses that gave no prohibition.
    unread: Vec<&'a Clause>,
    /// Where those begin whose prohibitions surely cover them.
    covered: Vec<usize>,
}

impl<'a> Leftovers<'a> {
    pub(super) fn note(&mut self, message: &Message<'_>, clause: &'a Clause, bans: &[Ban]) {
        let is_vague = |ban: &Ban| ban.deed == Deed::Other || ban.verb == "see" || clause.mood == Mood::Keep;
        if bans.iter().all(is_vague) && !clause.doubtful {
            self.unread.push(clause);
        } else if bans.iter().any(|ban| !is_vague(ban) && mention::is_needless(message, clause, ban)) {
            self.covered.push(clause.whole.start);
        }
    }

    pub(super) fn cautions(&self, message: &Message<'_>) -> Vec<Ban> {
        let mentions = mention::read(message, |clause| self.covered.contains(&clause.whole.start));
        let (mut cautions, mut before) = (Vec::new(), None);
        for sentence in self.unread.chunk_by(|one, next| one.sentence == next.sentence) {
            if cautions.len() >= MAX_BANS {
                break;
            }
            // Beside a mention, only a caution about all files adds anything.
            let mention = mentions.iter().find(|(own, _)| sentence.iter().any(|clause| clause.sentence == *own));
            let adds = |caution: &Ban| mention.is_none_or(|(_, it)| caution.temporary && !it.object.has_files());
            cautions.extend(read(message, sentence, before).into_iter().filter(adds));
            before = sentence.last().copied();
        }
        cautions.into_iter().chain(mentions.into_iter().map(|(_, caution)| caution)).collect()
    }
}

/// The cautions in one sentence. `unread` are its clauses that gave no prohibition, and `before` is the clause that a
/// pronoun in them would stand for.
fn read(message: &Message<'_>, unread: &[&Clause], before: Option<&Clause>) -> Vec<Ban> {
    let Some(sentence) = unread.first().map(|clause| &clause.sentence) else { return Vec::new() };
    let caution =
        |deed, verb: &str, object| Ban { unsure: true, ..Ban::new(deed, verb, object, &message.quote(sentence)) };
    let words_of = |clause: &&Clause| message.words(&clause.whole);
    let unread: Vec<_> = unread.iter().copied().filter(|clause| !Cue::Allays.within(words_of(clause))).collect();
    let remarks = unread.iter().filter(|clause| is_remark(clause)).map(words_of);
    if let Some(object) = remarks.clone().find_map(|words| sole(message, words)) {
        let (deed, verb) = if object.has_hosts() { (Deed::Use, "use") } else { (Deed::Work, "touch") };
        return vec![Ban { all_but: true, ..caution(deed, verb, object) }];
    }
    // "Except webpack", as a message of its own.
    if let Some((words, length)) = remarks.clone().next().and_then(|words| Some((words, Cue::Except.at(words)?))) {
        let object = message.object(words.split_at(length).1, Deed::Work);
        return (!object.is_blank()).then(|| caution(Deed::Work, "touch", object)).into_iter().collect();
    }

    let mut passages: Vec<&[Token]> = unread.iter().map(words_of).filter_map(after_foreign_not).collect();
    let refusals = unread.iter().filter(|clause| is_refusal(message, clause)).map(words_of);
    // "It returns 403 Forbidden" reports a fault.
    let reports = |words: &[Token]| words.iter().any(|token| listed("returns throws fails crashes error", &token.text));
    // "Anywhere but x" is cut into two remarks.
    let shuns = remarks.clone().next().is_some() && is_shunning(message.words(sentence));
    if shuns || refusals.clone().next().is_some() || remarks.clone().any(|words| is_wary(words) && !reports(words)) {
        passages.extend(refusals.chain(remarks));
    }

    let mut named = Object::default();
    let mut cautions = Vec::new();
    for words in &passages {
        things(message, words).for_each(|item| named.push(Role::Direct, item));
        let verbs = (0..words.len()).filter_map(|at| deed_at(words, at));
        cautions.extend(verbs.map(|verb| caution(verb.deed, &verb.word, Object::default())));
    }
    let has = |test: fn(&Token) -> bool| passages.iter().any(|words| words.iter().any(test));
    if named.items.is_empty() && cautions.is_empty() {
        let earlier = before.filter(|clause| clause.verb.is_none() && has(|token| token.is(Cue::Pronoun)));
        earlier
            .into_iter()
            .flat_map(|it| things(message, message.words(&it.whole)))
            .for_each(|it| named.push(Role::Direct, it));
        if named.items.is_empty() && passages.iter().any(|words| is_sweeping(words)) {
            cautions.push(Ban { temporary: true, ..caution(Deed::Work, "touch", Object::default()) });
        } else if named.items.is_empty() && passages.iter().any(|words| takes_on(words)) {
            cautions.push(Ban { temporary: true, ..caution(Deed::Work, ONLY_READS, Object::default()) });
        }
    }
    cautions.extend(named.items.into_iter().map(|(role, item)| {
        let (deed, verb) = match &item {
            Item::Words(words) if words == &["dependency"] => (Deed::Install, "add"),
            Item::Words(words) if words == &["web"] => (Deed::Use, "use"),
            Item::Host(_) => (Deed::Use, "use"),
            _ => (Deed::Work, "touch"),
        };
        caution(deed, verb, Object { items: vec![(role, item)] })
    }));
    cautions
}

/// Whether the clause asks for no work of its own, as "be careful with it" doesn't.
fn is_remark(clause: &Clause) -> bool {
    match (clause.mood, &clause.verb) {
        (Mood::Statement | Mood::Keep, _) => true,
        (Mood::Request, Some(verb)) => listed("be avoid resist beware mind treat consider", &verb.word),
        _ => false,
    }
}

/// Whether the clause rules something out, with a verb that doesn't say what a call must not do.
pub(super) fn is_refusal(message: &Message<'_>, clause: &Clause) -> bool {
    let Some(verb) = &clause.verb else { return false };
    let has = |list| message.words(&clause.whole).iter().any(|token| listed(list, &token.text));
    let refuses = match clause.mood {
        Mood::Request => verb.word == "leave" && !has("a an some comments notes"),
        Mood::Ban => !has("worry break bother care assume trust overthink regress ask"),
        _ => false,
    };
    refuses && (verb.word == "see" || !says_how(message, clause))
}

/// "Don't hardcode the URL in api.ts" says how to change that file.
pub(super) fn says_how(message: &Message<'_>, clause: &Clause) -> bool {
    let object = message.object(message.words(&clause.object), Deed::Work);
    object.any(|role, item| role != Role::Direct && item.is_file())
        && object.direct().flatten().any(|word| !is_vague(word))
}

/// The files, sites and kinds of files that `words` name.
fn things(message: &Message<'_>, words: &[Token]) -> impl Iterator<Item = Item> + use<> {
    // In "I'll test it myself" the word is a verb.
    let verb = Cue::Mine.at(words).filter(|&at| words.get(at).is_some_and(|token| token.text == "test"));
    let object = message.object(words.split_at(verb.map_or(0, |at| at + 1)).1, Deed::Work);
    let is_folder = |name: &str| object.has("folder") || object.names().any(|typed| typed == format!("{name}/"));
    let mut things = Vec::new();
    for (_, item) in &object.items {
        match item {
            Item::FileName(name) if item.is_plainly_file() || is_folder(name) => things.push(item.clone()),
            Item::Path(_) | Item::Glob(..) | Item::Host(_) => things.push(item.clone()),
            Item::Words(phrase) => {
                let folder = phrase.windows(2).find(|pair| pair.last().is_some_and(|word| word == "folder"));
                things.extend(folder.filter(|pair| !places::is_any_file(pair)).map(|pair| Item::Words(pair.into())));
                let kinds = phrase.iter().filter(|word| listed(KINDS, word) || listed("dependency web", word));
                things.extend(kinds.filter(|_| !object.has_files()).map(|word| Item::Words(vec![word.clone()])));
            }
            _ => {}
        }
    }
    things.into_iter()
}

/// What "a.txt is the only file to touch" or "example.com is the one site I trust" singles out.
fn sole(message: &Message<'_>, words: &[Token]) -> Option<Object> {
    let at = Cue::Sole.find(words)?;
    let mut object = Object::default();
    things(message, words).for_each(|item| object.push(Role::Place, item));
    let is_for_changes = (at..words.len()).any(|at| alters(words.split_at(at).1));
    (object.has_hosts() || is_for_changes && object.has_files()).then_some(object)
}

/// A message that only asks to delete certain files means no others, though deleting one is ordinary work.
pub(super) fn other_files(permits: &[Permit]) -> Option<Ban> {
    let names_files = |permit: &Permit| {
        permit.deed == Deed::Delete && permit.object.any(|role, item| role == Role::Direct && item.is_plainly_file())
    };
    let first = permits.first().filter(|_| permits.iter().all(names_files))?;
    let items = permits.iter().flat_map(|permit| permit.object.items.clone()).collect();
    let ban = Ban::new(Deed::Delete, "delete", Object { items }, &first.quote);
    Some(Ban { all_but: true, spares_own: true, temporary: true, unsure: true, ..ban })
}

/// Whoever only asks to be told something, and rules some change out, wants no other change either.
pub(super) fn any_change(message: &Message<'_>, heard: &Heard) -> Option<Ban> {
    let only_reads = message.clauses.iter().any(|clause| match &clause.verb {
        Some(verb) => clause.mood == Mood::Request && verb.deed == Deed::Read,
        None => clause.mood == Mood::Question,
    });
    let is_job = |permit: &Permit| !permit.implied && permit.groundwork == Groundwork::Edits;
    let mut bans = heard
        .bans
        .iter()
        .filter(|ban| ban.deed.changes_files() && !ban.all_but && !(ban.unsure && ban.object.has_files()));
    let is_said = bans.clone().any(|ban| ban.is_broad() && ban.object.is_blank());
    let ban = bans.next().filter(|_| only_reads && !is_said && !heard.permits.iter().any(is_job))?;
    Some(Ban { temporary: true, unsure: true, ..Ban::new(Deed::Work, "touch", Object::default(), &ban.quote) })
}

/// Whether the user wants to see the work before `permit` takes it further, or puts that off to another day.
pub(super) fn defers(message: &Message<'_>, clause: &Clause, permit: &Permit) -> bool {
    // The day in "mail Ann about tomorrow" or "book it for tomorrow" is not when to do it.
    let is_prompt =
        matches!(permit.deed, Deed::Push | Deed::Merge | Deed::Deploy | Deed::Publish | Deed::Restart | Deed::Rollback);
    let goes_further = match permit.deed {
        Deed::Read | Deed::Draft => false,
        Deed::Create | Deed::Update => permit.object.has("pr"),
        deed => is_prompt || deed.groundwork() == Groundwork::None,
    };
    let reviews = |other: &Clause| wants_to_review(message.words(&other.sentence));
    is_prompt && Cue::Putoff.within(message.words(&clause.whole)) || goes_further && message.own().take(16).any(reviews)
}
