//! Whether the things that a call picks by name or id are those that the request names.

use hermes_gate_action::Target;
use hermes_gate_action::tools::WHOLE_TABLE;
use hermes_gate_action::words::{listed, name_words};

use super::operation::Operation;
use crate::deed::Deed;
use crate::statement::{Mention, Referent, Relation, Statement};
use crate::words::{self, List, Sort, concepts};

/// The letters and digits of `text`, in lower case.
fn bare(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether `mention` is the whole of `name`, or of a package that `name` gives a version.
pub(super) fn is_same(mention: &Mention, name: &str) -> bool {
    let is_version = |version: &str| {
        version.starts_with(|c: char| c.is_ascii_digit() || "^~".contains(c)) || listed("latest next", version)
    };
    let package = name.rsplit_once('@').filter(|(_, version)| is_version(version)).map_or(name, |(package, _)| package);
    let typed = bare(mention.typed.split_once("://").map_or(&mention.typed, |(_, rest)| rest));
    let is_equal = |name: &str| bare(name.split_once("://").map_or(name, |(_, rest)| rest)) == typed;
    !typed.is_empty() && (is_equal(name) || is_equal(package))
}

pub(super) fn is_at(mention: &Mention, host: &str) -> bool {
    let Referent::Host(named) = &mention.referent else { return false };
    host.strip_suffix(named.as_str()).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

pub(super) fn is_mail_address(recipient: &str) -> bool {
    recipient.split_once('@').is_some_and(|(name, _)| !name.is_empty() && !name.ends_with(':'))
}

/// Whether `mention` is the recipient `to`, which may begin with its platform: `slack:#ops`.
pub(super) fn is_recipient(mention: &Mention, to: &str) -> bool {
    let to = to.rsplit(':').next().unwrap_or(to);
    if is_mail_address(to) || is_mail_address(&mention.typed) {
        return mention.typed.eq_ignore_ascii_case(to);
    }
    // "The ops channel", "give octocat write access".
    let own: Vec<_> = mention
        .words
        .iter()
        .filter(|word| !listed("channel account user message reader writer admin access", word))
        .cloned()
        .collect();
    is_same(mention, to) || mention.is_prose() && own == concepts(to)
}

/// Whether `word` tells one thing from another of its sort.
pub(super) fn is_telling(word: &str) -> bool {
    (words::sort(word).is_none() || words::is_code(word))
        && ![List::STOCK, List::VAGUE, List::FILLER].iter().any(|list| list.has(word))
}

/// Whether `name` is an id that says nothing to a person.
fn is_opaque(name: &str) -> bool {
    name.contains(|c: char| c.is_ascii_digit()) && !name.contains(' ')
}

/// Whether `mentions` have `name`, whole or word by word. A word such as `light` in `light.kitchen` only gives its sort.
pub(super) fn is_said<'m>(name: &str, mut mentions: impl Iterator<Item = &'m Mention> + Clone) -> bool {
    let prose = mentions.clone().filter(|it| it.is_prose());
    let has = |word: &String| prose.clone().any(|it| it.has(word));
    let own = concepts(name);
    let is_sort = |word: &String| words::is_remote(word) && name.contains(['.', '/']) && own.first() == Some(word);
    mentions.any(|it| is_same(it, name))
        || own.iter().any(|word| has(word) && !is_sort(word)) && own.iter().all(|word| has(word) || is_sort(word))
}

/// A request, and the call that may be the one that it asks for.
#[derive(Clone, Copy)]
pub(super) struct Names<'a> {
    pub(super) permit: &'a Statement,
    pub(super) operation: &'a Operation<'a>,
}

impl<'a> Names<'a> {
    /// What the call is aimed at by name or id.
    pub(super) fn picked(self) -> impl Iterator<Item = &'a str> + Clone {
        let operation = self.operation;
        let makes_something = [Deed::Deploy, Deed::Publish, Deed::OpenPr, Deed::Create, Deed::Connect, Deed::Send]
            .into_iter()
            .any(|deed| operation.does(deed));
        let has_queries = operation.family == "database" && !operation.is_titled("dropdb");
        let is_name = move |operand: &&String| {
            let own = concepts(operand);
            let is_stage = own.iter().any(|word| words::sort(word) == Some(Sort::Stage));
            let is_grammar = matches!(&own[..], [word] if Some(word) == operation.noun.as_ref() || words::deed_of(operand).is_some());
            !makes_something && !has_queries && !own.is_empty() && !is_stage && !is_grammar
        };
        let named = operation.targets(|it| matches!(it, Target::Name(_) | Target::Package(_)));
        let titles = operation
            .settings(true)
            .filter(move |(key, _)| operation.destroys() && List::TITLEKEY.has(key))
            .map(|(_, title)| title);
        let branches = operation.branches().filter(move |_| operation.destroys());
        let operands = operation
            .operands
            .iter()
            .filter(is_name)
            .filter(move |it| !operation.targets(|it| matches!(it, Target::Remote(_))).any(|remote| remote == *it));
        named.chain(branches).chain(titles).chain(operands.map(String::as_str))
    }

    /// Whether `mention` stands somewhere in the call.
    pub(super) fn is_used(self, mention: &Mention) -> bool {
        let operation = self.operation;
        let settings = operation.act.settings.iter().map(|(_, value)| value.as_str());
        let mut values =
            settings.chain(operation.targets(|_| true)).chain(operation.operands.iter().map(String::as_str));
        let is_among = |own: &[String]| {
            let mut wanted =
                mention.words.iter().filter(|word| is_telling(word) || !mention.words.iter().any(|it| is_telling(it)));
            // A title may have blanks to fill in.
            if mention.typed.contains(['{', '[', '<']) {
                wanted.any(|word| own.contains(word))
            } else {
                wanted.all(|word| own.contains(word))
            }
        };
        values.any(|value| is_same(mention, value) || mention.is_prose() && is_among(&concepts(value)))
    }

    pub(super) fn agree(self) -> bool {
        let Self { permit, operation } = self;
        let stops = operation.is_command && (operation.does(Deed::Restart) || operation.does(Deed::Stop));
        if operation.destroys() || stops || operation.does(Deed::Install) || operation.does(Deed::Uninstall) {
            return self.are_all_named();
        }
        self.picked()
            .all(|name| name != WHOLE_TABLE && (is_said(name, permit.mentions.iter()) || !self.has_rival(name)))
    }

    /// What is destroyed, stopped or installed must be named, and not just described.
    fn are_all_named(self) -> bool {
        let Self { permit, operation } = self;
        let has_own_id = permit.targets().any(|it| it.referent == Referent::Id);
        // In "the rows in sessions", the table is only where they are.
        let may_be_place =
            operation.is_command || operation.family == "database" && !self.picked().any(|name| name == WHOLE_TABLE);
        let own = permit.mentions.iter().filter(move |it| match it.relation {
            Relation::Object => true,
            Relation::Aside => it.referent == Referent::Id && !has_own_id,
            Relation::Manner => false,
            Relation::Place | Relation::Source | Relation::Goal => {
                may_be_place
                    || it.head().is_none() && self.picked().count() > 1
                    || it.referent == Referent::Id
                    || it.figure().is_some()
            }
        });
        let is_default = |name: &str| name == WHOLE_TABLE || !operation.is_command && List::STOCK.has(name);
        let mut names = self.picked().filter(|name| !is_default(name)).peekable();
        let names_stage =
            || operation.words.iter().any(|word| words::sort(word) == Some(Sort::Stage) && permit.says(word));
        (names.peek().is_some() || !operation.destroys() || names_stage())
            && names.all(|name| is_said(name, own.clone()))
    }

    /// Whether the user named something else where the call has `name`.
    fn has_rival(self, name: &str) -> bool {
        let Self { permit, operation } = self;
        let own = concepts(name);
        let names = permit.nearest(Mention::is_name);
        let titles = permit.in_relation(Relation::Aside).filter(|it| it.referent == Referent::Title);
        let names = || names.iter().copied().chain(titles.clone());
        if names().any(|it| it.words.iter().filter(|word| is_telling(word)).all(|word| own.contains(word))) {
            return false;
        }
        if is_opaque(name) {
            return self.has_rival_id(name);
        }
        if !own.iter().any(|word| is_telling(word) && words::choice(word).is_none()) {
            return false;
        }
        // A new thing gets a name that the user may have left open.
        let is_new = operation.does(Deed::Create)
            || operation.does(Deed::Schedule)
            || operation.does(Deed::Upload)
            || operation.is_command && operation.does(Deed::Deploy);
        let is_unused = |it: &Mention| (!is_new || it.relation != Relation::Aside) && !self.is_used(it);
        let in_call = |word: &String| {
            operation.has(word)
                || operation
                    .act
                    .settings
                    .iter()
                    .any(|(key, value)| concepts(key).contains(word) || concepts(value).contains(word))
        };
        let described = permit
            .targets()
            .filter(|it| it.head().is_some() && matches!(it.relation, Relation::Object | Relation::Place));
        let mut described = described.flat_map(|it| &it.words).filter(|word| is_telling(word)).peekable();
        operation.does(Deed::Book)
            || !self.has_id()
                && (names().any(is_unused) || !is_new && described.peek().is_some() && !described.any(in_call))
    }

    /// Whether the user gave an id of the kind of `id`, and the call doesn't have it.
    fn has_rival_id(self, id: &str) -> bool {
        let is_number = |text: &str| text.chars().all(|c| c.is_ascii_digit() || c == '#');
        let is_alike = |it: &Mention| {
            (it.referent == Referent::Id || matches!(it.referent, Referent::Number(_)))
                && it.typed.contains(|c: char| c.is_ascii_digit())
                && if is_number(id) { is_number(&it.typed) } else { !is_number(&it.typed) && it.typed.len() > 3 }
        };
        let alike = self.permit.nearest(is_alike);
        let same_length: Vec<_> = alike.iter().copied().filter(|it| bare(&it.typed).len() == bare(id).len()).collect();
        let rivals = if same_length.is_empty() { alike } else { same_length };
        !rivals.is_empty() && !rivals.iter().any(|it| self.is_used(it))
    }

    /// Whether the call has an id, which may stand for something that the user named.
    fn has_id(self) -> bool {
        let is_id = |key: &str| name_words(key).last().is_some_and(|last| listed("id ids uid key", last));
        self.operation.act.settings.iter().any(|(key, value)| is_id(key) && is_opaque(value))
    }

    /// Whether the call has the titles that the user gave, unless an id may stand for them.
    pub(super) fn titles_agree(self) -> bool {
        let Self { permit, operation } = self;
        let is_title_key = |key: &str| name_words(key).iter().any(|word| List::TITLEKEY.has(word));
        if self.has_id() || !operation.act.settings.iter().any(|(key, _)| is_title_key(key)) {
            return true;
        }
        if operation.does(Deed::Book) {
            let names = permit.nearest(|it| it.is_name() && it.relation != Relation::Goal);
            let titles: Vec<_> = names.iter().copied().filter(|it| it.referent == Referent::Title).collect();
            let wanted = if titles.is_empty() { names } else { titles };
            return wanted.is_empty() || wanted.into_iter().any(|it| self.is_used(it));
        }
        let is_new_name = |it: &Mention| {
            operation.does(Deed::Create) && (it.is_host() || it.relation == Relation::Object && it.is_plainly_file())
        };
        permit
            .targets()
            .filter(|it| it.referent == Referent::Title && it.relation != Relation::Source || is_new_name(it))
            .all(|it| self.is_used(it))
    }
}
