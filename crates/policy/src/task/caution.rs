//! Words that sound like a limit, though the rules can't tell which. What they name asks first.
//!
//! People forbid things in more ways than any grammar lists, and a limit that isn't read would fail open. A wrong
//! caution costs one question, so far less is needed for one than for a prohibition.

use hermes_gate_action::tools::listed;

use super::ban::Ban;
use super::compile::{Heard, Message};
use super::deed::{Deed, Groundwork};
use super::language::lexicon::{Cue, Verb, any_form};
use super::language::token::{Kind, Token};
use super::language::{Clause, Mood};
use super::limits::ONLY_READS;
use super::object::{Item, Object, Role};
use super::permit::Permit;
use super::places;

/// How many words may stand between "not" and the verb that it rules out.
const REACH: usize = 5;
/// Kinds of files that people name by one word.
const KINDS: &str = "test docs migration lockfile config workflow frontend backend src";

/// The cautions in one sentence. `unread` are its clauses that gave no prohibition, and `before` is the clause that a
/// pronoun in them would stand for.
pub(super) fn read(message: &Message<'_>, unread: &[&Clause], before: Option<&Clause>) -> Vec<Ban> {
    let Some(sentence) = unread.first().map(|clause| &clause.sentence) else { return Vec::new() };
    let caution =
        |deed, verb: &str, object| Ban { unsure: true, ..Ban::new(deed, verb, object, &message.quote(sentence)) };
    let words_of = |clause: &&Clause| message.words(&clause.whole);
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
    match clause.mood {
        Mood::Request => verb.word == "leave" && !has("a an some comments notes"),
        Mood::Ban => !has("worry break bother care assume trust overthink regress"),
        _ => false,
    }
}

/// What follows the "not" of a language whose verbs the rules don't know, or else all of `words`.
fn after_foreign_not(words: &[Token]) -> Option<&[Token]> {
    let rest = words.split_at(Cue::Inte.find(words)?).1;
    Some(if rest.iter().any(Token::is_name) { rest } else { words })
}

/// The deed beyond editing that the word `at` names: "*committing* is my job".
fn deed_at(words: &[Token], at: usize) -> Option<Verb> {
    let verb = any_form(words.split_at(at).1)?;
    let counts = listed("commit push merge deploy publish delete install send", &verb.word);
    // "Deleting data/ is taboo" is about that folder alone.
    (counts && !words.iter().any(|token| token.kind == Kind::Path)).then_some(verb)
}

fn alters(words: &[Token]) -> bool {
    any_form(words).is_some_and(|verb| Cue::Alter.has(&verb.word)) || words.first().is_some_and(|it| it.is(Cue::Alter))
}

/// "I'll run it myself".
fn takes_on(words: &[Token]) -> bool {
    Cue::Mine.within(words) && Cue::Myself.within(words)
}

/// "Avoid example.com".
fn is_shunning(words: &[Token]) -> bool {
    let spares_site = Cue::Except.find(words).is_some_and(|at| words.iter().skip(at).any(|it| it.kind == Kind::Host));
    spares_site || Cue::Shun.at(words).is_some() && words.iter().take(4).any(Token::is_name)
}

/// Whether `words` warn, or rule a change out.
fn is_wary(words: &[Token]) -> bool {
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
        [no, .., last] if no.text == "no" => words.len() < 4 && is_refused(last),
        // "Nothing in a/ may be changed", but not "nothing in a/ works".
        [none, rest @ ..] if none.is(Cue::Nothing) || none.text == "neither" => {
            rest.iter().any(|token| listed("may should must be", &token.text))
        }
        _ => is_shunning(words),
    };
    opens_with_no || takes_on(words) || Cue::Wary.within(words) || (0..words.len()).any(rules_out)
}

/// Whether `words` are about changes of any sort: "nothing should get modified", "the repo has to stay as it is".
fn is_sweeping(words: &[Token]) -> bool {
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

/// The files, sites and kinds of files that `words` name.
fn things(message: &Message<'_>, words: &[Token]) -> impl Iterator<Item = Item> + use<> {
    let object = message.object(words, Deed::Work);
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
    let mut bans = heard.bans.iter().filter(|ban| ban.deed.changes_files() && !ban.all_but);
    let is_said = bans.clone().any(|ban| ban.is_broad() && ban.object.is_blank());
    let ban = bans.next().filter(|_| only_reads && !is_said && !heard.permits.iter().any(is_job))?;
    Some(Ban { temporary: true, unsure: true, ..Ban::new(Deed::Work, "touch", Object::default(), &ban.quote) })
}

/// Whether the user wants to see the work before it goes further, or puts it off to another day.
pub(super) fn defers(message: &Message<'_>, clause: &Clause) -> bool {
    let reviews = |other: &Clause| {
        let words = message.words(&other.sentence);
        let looks = words.windows(2).any(|pair| {
            matches!(pair, [one, two] if listed("show let", &one.text) && two.text == "me")
                || matches!(pair, [one, two] if listed("to ill i", &one.text) && Cue::Review.has(&two.text))
        });
        let is_mine = words.iter().any(|token| listed("i ill id me", &token.text));
        let is_last = |at: usize| words.get(at + 1).is_none_or(|next| next.kind == Kind::Mark || next.is(Cue::Ask));
        let is_first = words.iter().position(|token| token.text == "first").is_some_and(is_last);
        let is_before = words.windows(2).any(|pair| {
            matches!(pair, [one, two] if one.text == "before" && (listed("it you anything they", &two.text) || two.text.ends_with("ing")))
        });
        looks && is_mine && (is_first || is_before) || Cue::Consult.within(words)
    };
    let is_prompt = clause.verb.as_ref().is_some_and(|verb| {
        matches!(verb.deed, Deed::Push | Deed::Merge | Deed::Deploy | Deed::Publish | Deed::Restart | Deed::Rollback)
    });
    is_prompt && Cue::Putoff.within(message.words(&clause.whole)) || message.own().take(16).any(reviews)
}
