//! Permits and prohibitions in plain words.

use super::ban::Ban;
use super::deed::{Deed, Groundwork};
use super::language::lexicon::{self, Sort, concept};
use super::language::token::{Token, tokens};
use super::mention;
use super::object::{Item, Object, Role, is_vague};
use super::permit::Permit;
use crate::explain::{capitalized, list};
use hermes_gate_action::words::shortened;

/// The things that `object` names outright, in the given roles.
fn named(object: &Object, wanted: impl Fn(Role) -> bool) -> Vec<String> {
    let items = object.items.iter().filter(|(role, _)| wanted(*role));
    let names = items.filter_map(|(_, item)| match item {
        Item::Address(name) | Item::Name(name) => Some(shortened(name, 60).into()),
        Item::Amount(sum) => Some(format!("{}.{:02}", sum / 100, sum % 100)),
        _ => None,
    });
    names.collect()
}

/// What `object` names, or else its words as `quote` has them.
fn described(object: &Object, quote: &str) -> String {
    let mut names = named(object, |_| true);
    if names.is_empty() {
        let places = object.items.iter().filter_map(|(_, item)| match item {
            Item::FileName(name) | Item::Host(name) | Item::Glob(_, name) => Some(name.as_str()),
            Item::Path(path) => Some(path.name()),
            _ => None,
        });
        names = places.map(|name| shortened(name, 60).into()).collect();
    }
    if names.is_empty() {
        let typed = tokens(quote);
        let as_typed = |word: &String| {
            let means_it = |own: &&Token| concept(&own.text) == *word || mention::lemma(own) == *word;
            typed.iter().rfind(means_it).map_or(word, |own| &own.text).clone()
        };
        let phrase =
            |words: &[String]| words.iter().filter(|word| !is_vague(word)).map(as_typed).collect::<Vec<_>>().join(" ");
        names = object.phrases().map(|(_, words)| phrase(words)).filter(|phrase| !phrase.is_empty()).collect();
    }
    list(names.iter())
}

impl Permit {
    pub(super) fn text(&self) -> String {
        let has_files = self.object.has_files();
        let is_work = self.deed.is_everyday() && (self.deed != Deed::Read || !has_files);
        let is_remote =
            |word: &String| matches!(lexicon::sort(word), Some(Sort::Remote | Sort::Holder)) && word != "folder";
        let is_in_service =
            !self.is_about_code() && !has_files && self.object.direct().filter_map(<[String]>::last).any(is_remote);
        let targets = list(named(&self.object, |role| role != Role::Source || self.deed != Deed::Send).iter());
        let addresses = list(self.object.addresses().collect::<Vec<_>>().iter());
        match (self.deed, self.groundwork) {
            _ if !self.commands.is_empty() => "Run the command as you wrote it".into(),
            (Deed::Create, _) if self.object.has("pr") => "Push a branch and open a pull request".into(),
            (Deed::Create | Deed::Update, Groundwork::Edits) if is_in_service => {
                format!(
                    "{}, with ordinary work: {}",
                    capitalized(self.deed.label().into()),
                    described(&self.object, &self.quote)
                )
            }
            (_, Groundwork::Edits) if is_work => "Edit, build and test in the workspace".into(),
            (_, Groundwork::Checks) if is_work => "Build and test, but not edit".into(),
            (Deed::Push, _) => {
                let force = if self.says("force") { ", also by force" } else { ", but not by force" };
                format!("{}{force}", ["Push", &targets].join(" ").trim_end())
            }
            (Deed::Git, _) => "Commit and use git locally".into(),
            (Deed::Send, _) if addresses.is_empty() => "Send a message, once you confirm the recipient".into(),
            (Deed::Send, _) => format!("Send to {addresses}"),
            (deed, _) => match described(&self.object, &self.quote) {
                what if what.is_empty() => capitalized(deed.label().into()),
                what => format!("{}: {what}", capitalized(deed.label().into())),
            },
        }
    }
}

impl Ban {
    pub(super) fn text(&self) -> String {
        let is_own_verb = matches!(
            self.deed,
            Deed::Git | Deed::Other | Deed::Check | Deed::Push | Deed::Send | Deed::Start | Deed::Stop | Deed::Control
        ) || self.deed.changes_files();
        let verb = match self.verb.as_str() {
            _ if self.is_broad() => "change",
            "force" => "force-push",
            verb if is_own_verb && !["", "turn", "let", "switch"].contains(&verb) => verb,
            _ => self.deed.label(),
        };
        let what = described(&self.object, &self.quote);
        match (self.unsure, self.all_but, what.is_empty()) {
            _ if self.verb == mention::VERB => format!("Ask first about: {what}"),
            (true, true, _) => format!("Ask before you {verb} anything but: {what}"),
            (true, false, true) => format!("Ask before you {verb} anything"),
            (true, false, false) => format!("Ask before you {verb}: {what}"),
            (false, true, _) => format!("Only {verb}: {what}"),
            (false, false, false) => format!("Don't {verb}: {what}"),
            _ if self.spares_own => format!("Don't {verb} anything else"),
            _ if self.is_broad() => "Don't change anything".into(),
            _ => format!("Don't {verb}"),
        }
    }
}
