//! What a forbidding clause bars. Most such words are about the program and not the agent, so only an object that a
//! call can show gives a bar.

use hermes_gate_action::words::listed;

use super::message::Said;
use super::pattern::Form;
use crate::deed::Deed;
use crate::statement::{Mention, Referent, Relation, Sureness};
use crate::words::{self, List};

/// A longer description is not looked for in the names of files.
const MAX_NAME_WORDS: usize = 3;

/// A deed, and what it may not be done to.
pub(super) struct Bar {
    pub(super) deed: Deed,
    pub(super) mentions: Vec<Mention>,
    pub(super) sureness: Sureness,
}

impl Bar {
    pub(super) fn sure(deed: Deed, mentions: Vec<Mention>) -> Self {
        Self { deed, mentions, sureness: Sureness::Sure }
    }

    pub(super) fn unsure(deed: Deed, mentions: Vec<Mention>) -> Self {
        Self { deed, mentions, sureness: Sureness::Unsure }
    }

    /// Itself, if anything is left for it to name.
    pub(super) fn if_named(self) -> Vec<Self> {
        if self.mentions.is_empty() { Vec::new() } else { vec![self] }
    }
}

fn is_in_service(mention: &Mention) -> bool {
    mention.is_stage() || mention.head().is_some_and(|head| words::is_remote(head) && head != "comment")
}

pub(super) fn is_program(mention: &Mention) -> bool {
    let first = mention.typed.split(' ').next().unwrap_or_default().to_lowercase();
    mention.referent == Referent::Command
        || List::PROGRAM.has(&words::concept(&first))
        || List::PROGRAM.has(&first)
        || first.starts_with("--")
}

/// One forbidding clause, and what its message asks for besides.
pub(super) struct Forbidding<'a> {
    pub(super) said: &'a Said,
    pub(super) asks_for_change: bool,
    /// Whether its own sentence does, with no "yet" or "first". Then it can't be meant of all changes.
    pub(super) is_beside_change: bool,
    pub(super) is_for_now: bool,
    pub(super) asks_to_delete: bool,
    /// Whether it says "avoid", as one does of a fault.
    pub(super) avoids: bool,
}

impl Forbidding<'_> {
    /// Whether the verb, with no particular object, rules out every change.
    fn is_broad(&self, deed: Deed) -> bool {
        deed == Deed::Edit || List::BROAD.has(self.said.verb())
    }

    /// Whether the verb means touching a file in any way, so that its object may be a file's name.
    fn is_touching(&self, deed: Deed) -> bool {
        deed == Deed::Edit || self.said.verb() == "change"
    }

    /// "Off limits", "stay out of" and "keep" have no verb of their own.
    fn is_verbless(&self) -> bool {
        self.said.parse.verb.is_none()
    }

    pub(super) fn bars(&self, deed: Deed, mut mentions: Vec<Mention>) -> Vec<Bar> {
        let (said, verb) = (self.said, self.said.verb());
        let head =
            mentions.iter().filter(|it| it.relation == Relation::Object).find_map(Mention::head).unwrap_or_default();
        let is_dependency = head == "dependency" || verb == "upgrade" && mentions.iter().all(Mention::is_generic);
        let made = words::deed_of_making(head).filter(|made| deed == Deed::Create && *made != Deed::Comment);
        match (deed, made) {
            (Deed::Create | Deed::Update | Deed::Use, _) if is_dependency => vec![Bar::sure(Deed::Install, Vec::new())],
            (Deed::Update, _) if verb == "tag" && mentions.is_empty() => {
                vec![Bar::sure(Deed::Git, said.manner().into_iter().collect())]
            }
            (_, Some(made)) => vec![Bar::sure(made, Vec::new())],
            (Deed::Create, _) if verb == "open" && !words::is_remote(head) => self.on_use(Deed::Read, mentions),
            (Deed::Read | Deed::Use | Deed::Run, _) => self.on_use(deed, mentions),
            _ if deed.changes_files() || deed == Deed::Delete => self.on_changes(deed, mentions),
            (Deed::Check, _) => {
                let is_check =
                    self.is_verbless() || said.form() != Form::Caution && listed("test build compile lint", verb);
                let is_bare = mentions.iter().all(|it| it.relation == Relation::Manner || it.is_generic());
                mentions.retain(|it| it.relation == Relation::Manner);
                mentions.extend(said.manner());
                if is_check && is_bare { vec![Bar::sure(deed, mentions)] } else { Vec::new() }
            }
            (Deed::Other | Deed::Remember | Deed::Interact | Deed::Draft, _) => Vec::new(),
            _ => {
                let is_about_code =
                    mentions.iter().filter(|it| !it.is_generic()).filter_map(Mention::head).any(words::is_code);
                let handles_code =
                    deed.is_complete() || matches!(deed, Deed::Commit | Deed::Install | Deed::Start | Deed::Restart);
                // "I'll tell you" keeps nothing from the agent.
                let is_talk = said.form() == Form::Caution && listed("tell ask let", verb);
                mentions.retain(|mention| !mention.is_generic());
                mentions.extend(said.manner());
                if is_talk || is_about_code && !handles_code { Vec::new() } else { vec![Bar::sure(deed, mentions)] }
            }
        }
    }

    /// The object is "it", which may stand for what is `likely`.
    pub(super) fn on_pronoun(&self, deed: Deed, likely: Vec<Mention>) -> Vec<Bar> {
        let (verb, is_caution) = (self.said.verb(), self.said.form() == Form::Caution);
        let has_files = likely.iter().any(Mention::means_files);
        let unsure = |deed| Bar::unsure(deed, likely.clone()).if_named();
        match deed {
            _ if listed("do make", verb) && !self.is_for_now => Vec::new(),
            Deed::Work if verb == "apply" && self.asks_for_change => unsure(Deed::Run),
            // "Don't fix it" is about the whole task.
            Deed::Work | Deed::Create if self.is_broad(deed) && (!self.asks_for_change || self.is_for_now) => self
                .on_all(
                    deed,
                    vec![Mention::thing(Relation::Object, if self.asks_for_change { "code" } else { "files" })],
                ),
            _ if self.is_touching(deed) && !has_files && !self.asks_for_change && !is_caution => {
                vec![Bar::unsure(Deed::Edit, Vec::new())]
            }
            _ if self.is_touching(deed) || deed.changes_files() && has_files && deed != Deed::Move => {
                unsure(Deed::Edit)
            }
            Deed::Use if likely.iter().any(is_program) => unsure(Deed::Run),
            Deed::Use if self.is_verbless() && has_files => unsure(Deed::Edit),
            Deed::Use | Deed::Read if likely.iter().any(Mention::is_host) => unsure(Deed::Use),
            Deed::Read if has_files && List::OPENING.has(verb) => unsure(deed),
            Deed::Create if likely.iter().any(is_in_service) => unsure(deed),
            Deed::Run | Deed::Delete if likely.is_empty() && !is_caution && self.said.mentions.is_empty() => {
                vec![Bar::unsure(deed, Vec::new())]
            }
            Deed::Delete if self.is_verbless() && !has_files => Vec::new(),
            Deed::Run | Deed::Delete | Deed::Move | Deed::Start => unsure(deed),
            _ => Vec::new(),
        }
    }

    /// A change is forbidden with no particular object: `generic` is "anything", "code" or nothing at all.
    fn on_all(&self, deed: Deed, generic: Vec<Mention>) -> Vec<Bar> {
        let verb = self.said.verb();
        // A bare "don't change" beside a request for a change can't be meant of all changes.
        let is_bare = generic.is_empty() && !self.is_verbless();
        // "The changes belong to that branch" and "no need to do that" are too loose to stop all work.
        let is_loose = self.said.form() == Form::Caution && self.is_verbless() != generic.is_empty();
        match deed {
            _ if is_loose || self.is_beside_change && self.is_broad(deed) => Vec::new(),
            // "Don't do that" is about a way of doing it.
            Deed::Work if verb == "do" && !self.is_for_now => Vec::new(),
            _ if verb == "apply" => vec![Bar::sure(Deed::Edit, generic), Bar::sure(Deed::Deploy, Vec::new())],
            _ if is_bare && self.asks_for_change && self.is_broad(deed) => Vec::new(),
            _ if self.is_broad(deed) => vec![Bar::sure(Deed::Edit, generic)],
            Deed::Work if verb.ends_with("format") => {
                vec![Bar::sure(Deed::Run, vec![Mention::thing(Relation::Object, "formatter")])]
            }
            Deed::Delete | Deed::Move if !self.is_verbless() => vec![Bar::sure(deed, generic)],
            Deed::Create if verb == "create" || generic.iter().any(|it| it.has("file")) => {
                Bar::sure(deed, generic).if_named()
            }
            _ => Vec::new(),
        }
    }

    fn on_changes(&self, deed: Deed, mentions: Vec<Mention>) -> Vec<Bar> {
        let (generic, named): (Vec<_>, Vec<_>) = mentions.into_iter().partition(Mention::is_generic);
        let (direct, around): (Vec<_>, Vec<_>) =
            named.into_iter().partition(|mention| mention.relation == Relation::Object);
        let places = || around.iter().filter(|it| it.relation != Relation::Source && it.means_files());
        let barred = if self.is_broad(deed) || matches!(deed, Deed::Work | Deed::Update) { Deed::Edit } else { deed };
        if direct.is_empty() && places().next().is_none() {
            // "Anything in the header" is a part, but "code for this" is all code.
            let is_part =
                around.iter().any(|it| it.relation != Relation::Goal) && generic.iter().all(|it| it.head().is_none());
            if !is_part {
                return if generic.is_empty() && !around.is_empty() { Vec::new() } else { self.on_all(deed, generic) };
            }
        }
        let is_keep = deed == Deed::Delete && self.is_verbless();
        if is_keep && direct.iter().any(|it| it.head() == Some("original")) {
            return vec![Bar::unsure(deed, vec![Mention::thing(Relation::Object, "files")])];
        }
        if !direct.is_empty() && places().any(Mention::is_file) {
            // "The signatures in api.py" are a part of that file, which no call shows.
            let is_whole = direct.iter().all(Mention::means_files);
            let files = direct.iter().chain(places()).filter(|it| it.is_file()).cloned().collect();
            return match (is_whole, self.is_touching(deed)) {
                (true, _) => vec![Bar::sure(barred, files)],
                (false, true) => vec![Bar::unsure(barred, files)],
                (false, false) => Vec::new(),
            };
        }
        let is_known = |it: &Mention| it.means_files() || it.is_host() || is_in_service(it) && !is_keep;
        let (mut known, mut unknown): (Vec<_>, Vec<_>) =
            if direct.is_empty() { around } else { direct }.into_iter().partition(is_known);
        // "Don't write code or docs".
        known.extend(generic.into_iter().filter(|it| it.relation == Relation::Object && it.has("code")));
        let may_be_name = self.is_touching(deed) && self.said.form() != Form::Caution
            || deed == Deed::Delete && (!is_keep || self.asks_to_delete);
        unknown.retain(|it| may_be_name && it.words.len() <= MAX_NAME_WORDS);
        Bar::sure(barred, known).if_named().into_iter().chain(Bar::unsure(barred, unknown).if_named()).collect()
    }

    fn on_use(&self, deed: Deed, mut mentions: Vec<Mention>) -> Vec<Bar> {
        let is_any_command = |it: &Mention| {
            it.referent == Referent::Everything
                || it.head().is_some() && it.words.iter().all(|word| listed("command code terminal shell", word))
        };
        let is_forbidden = self.said.form() != Form::Caution;
        match deed {
            Deed::Run if is_forbidden && mentions.iter().all(is_any_command) => return vec![Bar::sure(deed, mentions)],
            Deed::Use if mentions.iter().any(|it| it.words == ["terminal"]) => {
                return vec![Bar::sure(Deed::Run, mentions)];
            }
            // "Hands off the code".
            Deed::Use if is_forbidden && self.is_verbless() && mentions.iter().all(Mention::is_generic) => {
                return Bar::sure(Deed::Edit, mentions).if_named();
            }
            _ => {}
        }
        mentions.retain(|mention| !mention.is_generic());
        let has_object = mentions
            .iter()
            .any(|mention| mention.relation == Relation::Object && !mention.is_file() && deed != Deed::Use);
        // "Avoid the second query in posts.rb" asks for a change to that file.
        let is_fault = |it: &Mention| it.relation == Relation::Object && !it.means_files();
        if self.avoids && mentions.iter().any(is_fault) {
            mentions.retain(|it| it.relation == Relation::Object || !it.is_plainly_file());
        }
        mentions.retain(|it| {
            it.relation == Relation::Object
                || it.is_host()
                || !has_object && (it.is_file() || it.relation == Relation::Place && it.means_files())
        });
        mentions.into_iter().filter_map(|mention| self.on_use_of(deed, &mention)).collect()
    }

    fn on_use_of(&self, deed: Deed, mention: &Mention) -> Option<Bar> {
        let verb = self.said.verb();
        let is_known =
            mention.words.iter().any(|word| words::sort(word).is_some() || words::file_group(word).is_some());
        // "Don't show the orders" is about the program. Verbs of other languages are not told apart.
        let opens = List::OPENING.has(verb) || words::deed_of(verb).is_none();
        let is_off_limits = self.is_verbless() && self.said.form() == Form::Forbid;
        let object = vec![mention.with_relation(Relation::Object)];
        Some(match deed {
            _ if mention.is_host() || mention.words == ["web"] => Bar::sure(Deed::Use, object),
            Deed::Run if is_known || mention.referent != Referent::Thing || is_program(mention) => {
                Bar::sure(deed, object)
            }
            Deed::Run => Bar::unsure(deed, object),
            Deed::Use if is_program(mention) => Bar::sure(Deed::Run, object),
            Deed::Use if self.is_verbless() && mention.means_files() || is_off_limits && is_in_service(mention) => {
                Bar::sure(Deed::Edit, object)
            }
            Deed::Use if is_off_limits && List::SHARED.has(&mention.typed) => Bar::unsure(Deed::Edit, object),
            Deed::Use if mention.is_file() => Bar::unsure(Deed::Read, object),
            Deed::Read if opens && (mention.means_files() || is_in_service(mention)) => Bar::sure(deed, object),
            _ => return None,
        })
    }
}
