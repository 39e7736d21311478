//! The prohibitions and boundaries in a message.

use hermes_gate_action::tools::listed;

use super::ban::Ban;
use super::compile::{Heard, Message};
use super::deed::{Deed, Groundwork};
use super::language::lexicon::{Cue, Sort};
use super::language::token::{Kind, Token};
use super::language::{Clause, Mood};
use super::meaning;
use super::object::{Item, Object, Role};
use super::permit::Permit;
use super::places;
use super::recall::Recall;

/// A message is read up to this many prohibitions; the policy then puts every permit on hold.
pub(super) const MAX_BANS: usize = 256;
/// The verb of a prohibition that only "just tell me" or "keep the logs" implies.
const ONLY_READS: &str = "do";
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
            || listed("not never", &first.text)
                && (after_mark
                    || here.get(1).is_some_and(|next| next.is_name() || next.is(Cue::Goal) || next.is(Cue::Subject)));
        Cue::Except.at(here).or(negation).or(is_plain.then_some(1)).map(|length| (at, length))
    };
    (0..words.len())
        .find_map(is_turn)
        .map_or((words, &[]), |(at, length)| (words.split_at(at).0, words.split_at(at + length).1))
}

/// Adds what the clause at `index` forbids.
pub(super) fn read(message: &Message<'_>, index: usize, recall: &Recall, bans: &mut Vec<Ban>) {
    let Some(clause) = message.clauses.get(index).filter(|_| bans.len() < MAX_BANS) else { return };
    let whole = message.words(&clause.whole);
    let (words, exception) = split_exception(message.words(&clause.object));
    let new = |deed, verb: &str, object| Ban {
        temporary: clause.temporary || Cue::Yet.within(whole),
        spares_own: Cue::Else.within(words),
        ..Ban::new(deed, verb, object, &message.quote(&clause.whole))
    };
    if says_read_only(whole, clause) {
        bans.push(new(Deed::Work, "touch", Object::default()));
    }
    let Some(verb) = &clause.verb else {
        let is_boundary = clause.mood == Mood::Statement && Cue::Only.within(whole) && !Cue::Aux.within(whole);
        let object = is_boundary
            .then(|| message.object(whole, Deed::Use))
            .filter(|object| object.any(|_, item| matches!(item, Item::Host(_) | Item::Path(_))));
        return bans.extend(object.map(|object| Ban { all_but: true, ..new(Deed::Use, "use", object) }));
    };
    let (deed, word) = (verb.deed, verb.word.as_str());
    let object_of = |words| message.object(words, if clause.mood == Mood::Request { deed } else { Deed::Work });
    let forbids = clause.mood == Mood::Ban
        || clause.mood == Mood::Request
            && words.first().is_some_and(|first| {
                first.is(Cue::Nothing) || first.text == "no" && words.len() < 4 && deed.changes_files()
            });
    match clause.mood {
        Mood::Keep => bans.push(new(Deed::Delete, KEEPS, object_of(words))),
        _ if forbids
            && !exception.is_empty()
            && object_of(words).items.iter().all(|(_, item)| matches!(item, Item::Words(_))) =>
        {
            let mut object = object_of(exception);
            object.items.iter_mut().filter(|(role, _)| *role != Role::Goal).for_each(|(role, _)| *role = Role::Place);
            let is_boundary = places::are_named(&object) || !deed.is_everyday() || object.has_hosts();
            bans.extend(is_boundary.then(|| Ban { all_but: true, ..new(deed, word, object) }));
        }
        _ if forbids => {
            let mut object = object_of(words);
            if deed.changes_files() || matches!(deed, Deed::Delete | Deed::Run | Deed::Git) {
                recall.complete_ban(&mut object, words);
            }
            let meant = meaning::deeds(&Permit::new(deed, word, object.clone(), ""), words);
            let is_talk = deed == Deed::Read && object.is_blank()
                || matches!(deed, Deed::Proceed) && word != "do"
                || deed == Deed::Send
                    && listed("ask say tell", word)
                    && object.is_blank()
                    && !Cue::Everything.within(words)
                    && !words.iter().any(|token| token.text == "anyone")
                || deed == Deed::Other && !object.is_blank()
                || deed == Deed::Create && word == "leave" && meant.is_empty();
            bans.extend(meant.into_iter().filter(|deed| *deed != Deed::Draft).map(|deed| {
                let is_its_noun = |word: &String| Deed::made_by(word) == Some(deed);
                let mut object = object.clone();
                object.items.retain(|(_, item)| !matches!(item, Item::Words(words) if words.iter().all(is_its_noun)));
                new(deed, if deed == Deed::Git { "commit" } else { word }, object)
            }));
            bans.extend((!is_talk && deed != Deed::Proceed).then(|| new(deed, word, object)));
        }
        Mood::Request if !clause.doubtful => {
            let left_out = object_of(exception);
            let is_concrete = !deed.is_everyday()
                || deed == Deed::Use
                || places::are_named(&left_out)
                || left_out.has_sort(Sort::Stage);
            if !left_out.is_blank() && is_concrete && deed != Deed::Read {
                bans.push(new(deed, if deed.changes_files() { "touch" } else { word }, left_out));
            }
            let opening = message.words(&(clause.whole.start..clause.object.start));
            let is_only = Cue::Only.within(opening)
                || listed("stick stay keep", word)
                || word == "work" && verb.length > 1 && Cue::Only.within(whole)
                || Cue::Only.find(words).is_some_and(|at| {
                    at < 2
                        || at + 1 == words.len()
                        || words.get(at + 1).is_some_and(|next| {
                            next.kind == Kind::Mark || next.is(Cue::Goal) || next.is(Cue::Place) || next.is(Cue::Source)
                        })
                });
            let object = object_of(words);
            let has_hosts = object.has_hosts();
            let is_bounded = has_hosts
                || object.has_sort(Sort::Stage)
                || places::are_named(&object) && (deed != Deed::Read || listed("read look search", word))
                || !deed.is_everyday() && object.any(|role, _| role == Role::Goal)
                || deed == Deed::Send && object.addresses().next().is_some();
            if is_only && is_bounded {
                bans.push(Ban { all_but: true, spares_own: true, ..new(deed, word, object) });
            } else if deed == Deed::Read
                && (is_only || opening.iter().any(|token| token.text == "just"))
                && (is_only
                    || !listed("find search look see read show list", word)
                    || object.is_blank()
                    || Cue::Whether.within(words))
            {
                bans.push(Ban { temporary: true, ..new(Deed::Work, ONLY_READS, Object::default()) });
            }
        }
        _ => {}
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
    before.iter().chain(after).all(is_frame) && !before.iter().any(|token| listed("it its not", &token.text))
}

/// Drops the prohibitions that the rest of the message shows were not meant.
pub(super) fn settle(message: &Message<'_>, heard: &mut Heard) {
    let asks = |test: fn(&Permit) -> bool| heard.permits.iter().any(|permit| !permit.implied && test(permit));
    let asks_for_change =
        asks(|permit| permit.groundwork >= Groundwork::Git || !permit.deed.is_everyday() && permit.deed != Deed::Run);
    let deletes = asks(|permit| matches!(permit.deed, Deed::Delete | Deed::Tidy))
        || message.clauses.len() < 3 && heard.permits.is_empty();
    let edits_freely = asks(|permit| permit.deed.changes_files() && !permit.object.has_files());
    heard.bans.retain(|ban| match ban.verb.as_str() {
        ONLY_READS if ban.temporary && ban.deed == Deed::Work => !asks_for_change,
        KEEPS => deletes && !ban.object.is_blank(),
        // "Fix the bug and touch nothing else" doesn't say which files the bug is in.
        _ => !(ban.spares_own && !ban.all_but && ban.deed.changes_files() && ban.is_blanket() && edits_freely),
    });
}
