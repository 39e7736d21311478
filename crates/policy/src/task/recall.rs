//! What "it", "him" or a first name stands for.

use hermes_gate_action::words::listed;
use serde::{Deserialize, Serialize};

use super::compile::Message;
use super::deed::Deed;
use super::language::lexicon::Cue;
use super::language::token::{Kind, Token};
use super::language::{Clause, Mood};
use super::limits::split_exception;
use super::object::{Item, Object, Role, is_vague};
use super::parties::could_be;

const MAX_ADDRESSES: usize = 64;
const ADDS_ADDRESSEE: &str = "cc bcc loop copy include";

/// What the user's own words named lately. Nothing from quoted or pasted text gets in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Recall {
    /// The object of the last clause that had one.
    thing: Object,
    /// Every address, oldest first.
    addresses: Vec<String>,
    /// Those of the last clause that had any.
    people: Vec<String>,
    /// Those that the last message or draft was for.
    addressees: Vec<String>,
}

impl Recall {
    pub(super) fn note(&mut self, message: &Message<'_>, clause: &Clause) {
        let deed = clause.verb.as_ref().map(|verb| verb.deed);
        if !matches!(clause.mood, Mood::Request | Mood::Statement | Mood::Question | Mood::Keep) && !clause.temporary {
            return;
        }
        let (words, _) = split_exception(message.words(&clause.object));
        let mut object = message.object(words, deed.unwrap_or(Deed::Read));
        let people: Vec<String> = object.names().filter(|name| name.contains('@')).map(String::from).collect();
        if !people.is_empty() && clause.mood != Mood::Ban {
            self.addresses.extend(people.iter().cloned());
            self.addresses.drain(..self.addresses.len().saturating_sub(MAX_ADDRESSES));
            self.people = people;
        }
        let writes = matches!(deed, Some(Deed::Draft | Deed::Send))
            || deed == Some(Deed::Create) && (object.has("email") || object.has("message") || object.has("draft"));
        if writes && (object.addresses().next().is_some() || object.any(|_, item| matches!(item, Item::Proper(_)))) {
            let adds = clause.verb.as_ref().is_some_and(|verb| listed(ADDS_ADDRESSEE, &verb.word));
            self.addressees.truncate(if adds { MAX_ADDRESSES } else { 0 });
            self.addressees.extend(object.addresses().map(String::from));
        }
        // Of "tmp/ is stale" it is the subject that counts, and of "src/ has a stray import" the rest.
        if let Some(at) = Cue::Aux.find(words).filter(|at| deed.is_none() && *at > 0) {
            let (subject, rest) = words.split_at(at);
            let is_said_of_it = rest.first().is_some_and(|aux| !listed("has had", &aux.text));
            // "CI is green on PR 12" is about the one thing that it names.
            let is_named = subject.iter().any(Token::is_name) || !rest.iter().any(|token| token.kind == Kind::Number);
            let has_id = subject.iter().any(|token| matches!(token.kind, Kind::Number | Kind::Name));
            object = message.object(if is_said_of_it && is_named || has_id { subject } else { rest }, Deed::Read);
        }
        // "What is in tmp/?" is about that folder.
        if clause.mood == Mood::Question && deed.is_none() && object.direct().flatten().all(|word| is_vague(word)) {
            object.items.retain(|(role, _)| *role == Role::Place);
            object.items.iter_mut().for_each(|(role, _)| *role = Role::Direct);
        }
        if !object.is_blank()
            && (deed.is_some()
                || object.any(|_, item| !matches!(item, Item::Words(_) | Item::Proper(_)))
                || object.words().any(super::language::lexicon::is_thing))
        {
            self.thing = object;
        }
    }

    /// Fills in what a request, whose object is `words`, leaves to be understood.
    pub(super) fn complete(&self, object: &mut Object, deed: Deed, verb: &str, words: &[Token]) {
        let has_direct = object.any(|role, item| {
            role == Role::Direct
                && !matches!(item, Item::Amount(_))
                && !(Object { items: vec![(role, item.clone())] }).is_blank()
        });
        let has_id = object.any(|_, item| matches!(item, Item::Name(_)));
        let points = words.first().is_none_or(|first| first.is(Cue::Pronoun) || first.is(Cue::Everything));
        let is_on_a_thing = deed.picks_one()
            || matches!(
                deed,
                Deed::Merge
                    | Deed::Book
                    | Deed::Pay
                    | Deed::Refund
                    | Deed::Approve
                    | Deed::Decline
                    | Deed::Share
                    | Deed::Work
                    | Deed::Upload
            );
        let is_same_sort =
            !has_id && object.direct().all(|words| words.len() == 1 && words.iter().all(|word| self.thing.has(word)));
        if is_on_a_thing && (points && !has_direct || has_direct && is_same_sort) || deed == Deed::Comment && !has_id {
            let borrowed = self.thing.items.iter().filter(|(role, item)| {
                *role != Role::Goal && !matches!(item, Item::Address(_) | Item::Proper(_)) || deed == Deed::Pay
            });
            borrowed.for_each(|(role, item)| object.push(*role, item.clone()));
        }
        // "Delete that folder".
        if is_on_a_thing
            && words.first().is_some_and(|first| first.is(Cue::Pronoun))
            && has_direct
            && object.is_only("file folder")
        {
            let files = self.thing.items.iter().filter(|(_, item)| item.is_file() || matches!(item, Item::Name(_)));
            files.for_each(|(_, item)| object.push(Role::Direct, item.clone()));
        }
        if !matches!(deed, Deed::Send | Deed::Draft | Deed::Share | Deed::Invite | Deed::Pay | Deed::Schedule) {
            return;
        }
        if listed(ADDS_ADDRESSEE, verb) {
            let files = self.thing.items.iter().filter(|(role, item)| *role == Role::Direct && item.is_plainly_file());
            files.for_each(|(role, item)| object.push(*role, item.clone()));
        }
        let names: Vec<String> = object
            .items
            .iter()
            .filter_map(|(role, item)| match item {
                Item::Proper(name) if *role != Role::Source => Some(name.clone()),
                _ => None,
            })
            .collect();
        let is_open = object.addresses().next().is_none() && names.is_empty();
        let is_reply = listed("reply respond follow", verb)
            || words.iter().take(3).any(|token| listed("follow-up reply response", &token.text))
            || words
                .iter()
                .take(4)
                .any(|token| token.is(Cue::Person) && (token.text != "them" || verb != "send" && verb != "forward"));
        let sends_draft = is_open
            && deed == Deed::Send
            && !object.any(|role, _| role == Role::Goal)
            && (object.is_blank() || object.words().all(|word| listed("email message draft", word)));
        let meant: Vec<&String> = if listed(ADDS_ADDRESSEE, verb) || sends_draft && !is_reply {
            self.addressees.iter().collect()
        } else if is_open && is_reply {
            self.people.iter().collect()
        } else {
            names.iter().filter_map(|name| self.addresses.iter().rfind(|address| could_be(name, address))).collect()
        };
        meant.into_iter().for_each(|address| object.push(Role::Goal, Item::Address(address.clone())));
    }

    /// "Read config.yaml, but don't change it" is about that file.
    pub(super) fn complete_ban(&self, object: &mut Object, words: &[Token]) {
        let pronoun = words.iter().find(|token| !token.is(Cue::Everything) && !token.is(Cue::Place));
        let Some(pronoun) = pronoun.filter(|first| first.is(Cue::Pronoun) && object.is_blank()) else { return };
        let is_meant = |role: Role| role == Role::Direct || pronoun.text == "there";
        let is_folder = |words: &[String]| matches!(words, [_, .., last] if last == "folder");
        if !self.thing.has_files() && self.thing.direct().any(is_folder) {
            *object = self.thing.clone();
        } else if self.thing.any(|role, item| is_meant(role) && item.is_file()) {
            let meant =
                self.thing.items.iter().filter(|(role, item)| is_meant(*role) && !matches!(item, Item::Words(_)));
            object.items = meant.map(|(_, item)| (Role::Direct, item.clone())).collect();
        }
    }
}
