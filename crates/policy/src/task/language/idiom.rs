//! English turns of phrase that mean something other than their first word says.

use std::ops::Range;

use super::clause::{Clause, Mood, slice};
use super::lexicon::{self, Cue, Verb};
use super::token::{Kind, Token};
use crate::task::deed::Deed;
use hermes_gate_action::words::{listed, singular};

/// Whether the word that could be `verb` begins a name or a statement: "deploy script", "push fails".
pub(super) fn is_noun(head: &[Token], verb: &Verb) -> bool {
    let Some((_, after)) = head.split_first().filter(|(first, _)| first.is(Cue::Nounlike) && verb.length == 1) else {
        return false;
    };
    let is_compound = after.first().is_some_and(|next| {
        Cue::Compound.has(&singular(&next.text)) && after.get(1).is_none_or(|name| !name.is_name() && !name.capital)
    });
    let opens_object = |token: &&Token| {
        token.is(Cue::Subject)
            || token.is(Cue::Question) && !token.is(Cue::Aux)
            || token.is(Cue::Content)
            || token.is(Cue::When)
            || token.is(Cue::Person)
            || token.text == "me"
            || verb.deed == Deed::Send && (token.kind == Kind::Address || token.capital)
    };
    let is_subject =
        after.iter().take_while(|token| !opens_object(token)).any(|token| token.is(Cue::Aux) || token.text == "dont");
    let is_from = verb.deed == Deed::Send && after.first().is_some_and(|next| next.text == "from");
    is_compound && !verb.deed.is_everyday() || is_subject || is_from
}

/// Whether the clause ends in something that is only talked about, which an "and" then continues.
pub(super) fn goes_on_about(clause: &Clause, tokens: &[Token]) -> bool {
    let object = slice(tokens, &clause.object);
    let has_purpose = (0..object.len()).any(|at| match object.split_at(at).1 {
        [to, rest @ ..] if ["to", "will", "should", "can", "would"].contains(&&*to.text) => {
            lexicon::verb(rest).is_some_and(|verb| rest.len() > verb.length && !is_noun(rest, &verb))
        }
        _ => false,
    });
    match clause.verb.as_ref().map(|verb| verb.deed) {
        _ if Cue::Whether.within(object) => true,
        Some(Deed::Work) if object.first().is_some_and(|first| first.text == "how") => true,
        Some(Deed::Send | Deed::Draft | Deed::Comment) => {
            has_purpose || Cue::Content.find(object).is_some_and(|at| at + 2 < object.len() && at > 0)
        }
        Some(Deed::Remind | Deed::Remember | Deed::Schedule) => has_purpose,
        Some(Deed::Create | Deed::Work | Deed::Update) => {
            has_purpose
                && object.iter().any(|token| {
                    token.is(Cue::Compound)
                        || ["task", "issue", "note", "job"].contains(&&*lexicon::concept(&token.text))
                })
        }
        _ => false,
    }
}

/// "In CI we build", which ", tag and publish" then continues.
pub(super) fn lists_habits(head: &[Token]) -> bool {
    let has_subject = head.iter().any(|token| ["we", "i", "they", "will", "should"].contains(&&*token.text));
    has_subject
        && Cue::When.at(head).is_none()
        && head.last().is_some_and(|last| lexicon::deed_of(&last.text).is_some())
}

/// Makes a ban of "leave a and b alone", which shows what it is only once its parts are joined.
pub(super) fn leave_alone(clause: &mut Clause, tokens: &[Token]) {
    let leaves = clause.mood == Mood::Keep || clause.verb.as_ref().is_some_and(|verb| verb.word == "leave");
    if let Some(at) = Cue::Alone.find(slice(tokens, &clause.object)).filter(|_| leaves)
        && matches!(clause.mood, Mood::Request | Mood::Keep)
    {
        (clause.mood, clause.verb) = (Mood::Ban, Some(touch()));
        clause.object.end = clause.object.start + at;
    }
}

fn touch() -> Verb {
    Verb { deed: Deed::Work, word: "touch".into(), length: 1 }
}

/// A request or a ban with no imperative: "I need it deployed", "leave the tests alone", "the rest is off limits".
pub(super) fn idiom(tokens: &[Token], range: &Range<usize>, head_at: usize) -> Option<Clause> {
    let part = slice(tokens, range);
    let head = slice(tokens, &(head_at..range.end));
    let clause =
        |mood, verb, object: Range<usize>| Some(Clause { object, ..Clause::new(mood, Some(verb), range.clone(), 0) });
    if let Some(length) = Cue::Away.at(head) {
        let is_web = head.last().is_some_and(|last| listed("internet web network net", &last.text));
        let verb = if is_web { Verb { deed: Deed::Use, word: "use".into(), length: 1 } } else { touch() };
        return clause(Mood::Ban, verb, head_at + length..range.end);
    }
    let stays = |token: &Token| {
        listed("leave leaving keep keeping stay stays remain remains off off-limits scope", &token.text)
            || token.text == "frozen" && head.iter().any(|it| it.kind == Kind::Path)
    };
    if let Some(at) = Cue::Alone.find(head).filter(|_| head.iter().any(stays) && !Cue::Allays.within(head)) {
        let skip = usize::from(head.first().is_some_and(stays));
        let noun = head.iter().take(at).skip(skip).take_while(|token| !token.is(Cue::Aux) && !stays(token)).count();
        // "Keep the original intact, as old.py is in use" says which one only afterwards.
        let is_path = |token: &Token| token.kind == Kind::Path;
        let file = head.iter().position(is_path).filter(|file| *file >= skip + noun).map(|file| file..file + 1);
        let object = file.unwrap_or(skip..skip + noun);
        // In "it is vendored and must stay as it is" the subject stands in another part.
        if object.is_empty() && head.first().is_some_and(|first| first.is(Cue::Aux)) {
            return None;
        }
        return clause(Mood::Ban, touch(), head_at + object.start..head_at + object.end);
    }
    // "Anything in infra/ is read-only".
    if let [subject @ .., folder, aux, state] = head
        && folder.text.ends_with('/')
        && aux.is(Cue::Aux)
        && state.is(Cue::Readonly)
    {
        return clause(Mood::Ban, touch(), head_at..head_at + subject.len() + 1);
    }
    // "experiments/ can go".
    if let [subject @ .., can, go] = head
        && can.text == "can"
        && go.text == "go"
        && subject.iter().any(|token| token.kind == Kind::Path)
    {
        return clause(
            Mood::Request,
            Verb { deed: Deed::Delete, word: "delete".into(), length: 1 },
            head_at..head_at + subject.len(),
        );
    }
    if Cue::Keep.at(head).is_some() && !Cue::Upkeep.within(head) {
        return clause(Mood::Keep, Verb { deed: Deed::Delete, ..touch() }, head_at + 1..range.end);
    }
    if lexicon::verb(head).is_some_and(|verb| !is_noun(head, &verb)) {
        return None;
    }
    let (mood, cue_at) = match (Cue::Unwish.find(part), Cue::Wish.find(part)) {
        // "The tests must not change".
        (Some(at), _)
            if at > 0 && part.len() == at + 2 + usize::from(part.get(at + 1).is_some_and(|not| not.text == "not")) =>
        {
            let changes = part.last().is_some_and(|verb| verb.text == "change");
            return clause(Mood::Ban, touch(), head_at..range.start + at).filter(|_| changes);
        }
        (Some(at), _) => (Mood::Ban, at),
        (None, Some(at)) if Cue::Nothing.within(part) => (Mood::Ban, at),
        (None, Some(at)) if Cue::Question.at(head).is_none() && Cue::When.at(head).is_none() => (Mood::Request, at),
        _ => return None,
    };
    let is_wish = |at: usize| {
        at <= head_at - range.start
            || part.iter().skip(at).take(3).any(|token| token.text == "be" || token.text == "go")
            || part.get(at).is_some_and(|token| token.text == "needs")
    };
    let ends = |at: &usize| {
        part.get(at + 1).is_none_or(|next| {
            Cue::Yet.has(&next.text)
                || next.is(Cue::Lead)
                || next.is(Cue::Ask)
                || next.is(Cue::Goal)
                || next.text == "out"
                || mood == Mood::Request && next.is(Cue::Source)
        })
    };
    let participle = |at: usize| {
        let rest = part.split_at(at).1;
        // "It needs to go out to ann@example.com".
        let goes_to = rest.first().is_some_and(|go| go.text == "go")
            && rest.iter().take(4).any(|token| token.kind == Kind::Address);
        if goes_to {
            return Some(Verb { deed: Deed::Send, word: "send".into(), length: 1 });
        }
        lexicon::inflected(rest, "ed").or_else(|| lexicon::inflected(rest, "ing").filter(|_| at == cue_at + 1))
    };
    let is_perfect = part.get(cue_at).is_some_and(|token| token.text == "have") && participle(cue_at + 1).is_some();
    let verb = (cue_at + 1..part.len()).filter(ends).find_map(participle).filter(|_| is_wish(cue_at) && !is_perfect)?;
    clause(mood, verb, range.clone())
}
