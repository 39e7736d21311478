//! One thing that the user asked for.

use hermes_gate_action::paths::Extent;
use hermes_gate_action::{Access, Act, Action, Actor, Class, Context, Effect, Part, Risk, capability};
use serde::{Deserialize, Serialize};

use super::command::Commands;
use super::deed::{Deed, Groundwork};
use super::language::lexicon::{self, Sort};
use super::object::{Item, Object, Role};
use super::subject::Subject;
use super::{acts, places};
use crate::{Millis, is_ordinary};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Permit {
    pub(super) id: u32,
    /// Which of the user's messages gave it.
    pub(super) turn: u32,
    pub(super) deed: Deed,
    /// The user's own verb.
    pub(super) verb: String,
    pub(super) object: Object,
    /// Every concept in its clause, also those around the verb: "force", "permanently".
    pub(super) said: Vec<String>,
    /// The products that its clause names: "npm", "slack".
    pub(super) products: Vec<String>,
    /// What the rest of the message named.
    pub(super) topic: Object,
    /// What the prompt of a job that it schedules may say.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) brief: Vec<String>,
    pub(super) groundwork: Groundwork,
    /// Command lines that the user asked for word for word.
    pub(super) commands: Commands,
    /// Guessed from a remark or an unknown verb, so it lifts no prohibition.
    pub(super) implied: bool,
    pub(super) quote: String,
    pub(super) until: Option<Millis>,
    pub(super) on_hold: bool,
}

/// How well a permit covers an effect, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// The act was asked for, but its recipient can't be told from the user's words.
    Unbound,
    /// As part of the ordinary work that the request needs.
    Groundwork,
    /// It is of the kind that was asked for.
    Kind,
    Named,
}

/// One effect, with all that is known around it.
pub(super) struct Case<'a> {
    pub(super) action: &'a Action,
    pub(super) part: &'a Part,
    pub(super) effect: &'a Effect,
    pub(super) context: Context<'a>,
    /// The effect, if it is an act.
    pub(super) subject: Option<Subject<'a>>,
}

impl<'a> Case<'a> {
    pub(super) fn new(action: &'a Action, part: &'a Part, effect: &'a Effect, context: Context<'a>) -> Self {
        let subject = if let Effect::Act(act) = effect { Some(Subject::new(part, act)) } else { None };
        Self { action, part, effect, context, subject }
    }

    /// Whether its part moves or renames files.
    pub(super) fn moves(&self) -> bool {
        match &self.part.actor {
            Actor::Program(name) => name == "mv" || name == "git mv",
            Actor::Tool(name) => name.contains("move") && !name.contains("remove"),
            _ => false,
        }
    }

    /// The acts of its part.
    pub(super) fn acts(&self) -> impl Iterator<Item = &'a Act> + use<'a> {
        self.part.effects.iter().filter_map(|effect| if let Effect::Act(act) = effect { Some(act) } else { None })
    }
}

impl Permit {
    pub(super) fn new(deed: Deed, verb: &str, object: Object, quote: &str) -> Self {
        Self {
            id: 0,
            turn: 0,
            deed,
            verb: verb.into(),
            object,
            said: Vec::new(),
            products: Vec::new(),
            topic: Object::default(),
            brief: Vec::new(),
            groundwork: deed.groundwork(),
            commands: Commands::default(),
            implied: false,
            quote: quote.into(),
            until: None,
            on_hold: false,
        }
    }

    pub(super) fn is_live(&self, now: Millis) -> bool {
        !self.on_hold && self.until.is_none_or(|until| now < until)
    }

    /// Whether one of the concepts in `words` stands in its clause.
    pub(super) fn says(&self, words: &str) -> bool {
        words.split(' ').any(|word| self.said.iter().any(|said| said == word) || self.object.has(word))
    }

    /// Whether a direct object is a piece of a program: "a refund endpoint", "an event handler".
    pub(super) fn is_about_code(&self) -> bool {
        let mut heads = self.object.direct().filter_map(<[String]>::last);
        heads.any(|head| lexicon::sort(head) == Some(Sort::Code) && head != "dependency")
    }

    pub(super) fn fit(&self, case: &Case<'_>) -> Option<Fit> {
        if self.commands.cover(case) {
            return Some(Fit::Named);
        }
        let own = match (case.effect, &case.subject) {
            (Effect::File(access, files), _) => places::permitted(self, *access, files, case),
            (Effect::Fetch(url), _) => self
                .object
                .any(|_, item| matches!(item, Item::Name(name) if name.eq_ignore_ascii_case(url)))
                .then_some(Fit::Named),
            (_, Some(subject)) => acts::fit(self, subject, case),
            _ => acts::runs_named_script(self, case).then_some(Fit::Kind),
        };
        own.max(self.needs(case).then_some(Fit::Groundwork))
    }

    /// Whether the effect is ordinary work of a kind that the request brings with it.
    fn needs(&self, case: &Case<'_>) -> bool {
        let least = match case.effect {
            Effect::File(Access::List | Access::Read, _) | Effect::Fetch(_) | Effect::Unknown(_) => return false,
            // "Delete a.txt" is no reason to delete b.txt.
            Effect::File(Access::Delete, _)
                if self.deed == Deed::Delete
                    && self.object.any(|role, item| role == Role::Direct && item.is_file()) =>
            {
                return false;
            }
            // What is ordinary to delete as a whole is build output.
            Effect::File(Access::Delete, files) if files.extent != Extent::One => Groundwork::Checks,
            Effect::File(_, files) if places::is_temporary(files, case.context) => Groundwork::Checks,
            Effect::File(..) => Groundwork::Edits,
            Effect::Act(act) if act.risk == Risk::Inspect => return false,
            Effect::Act(act) if act.capability.starts_with("git.") => Groundwork::Git,
            Effect::Act(act) => {
                let prepares = [capability::PACKAGE_INSTALL, capability::BUILD_CLEAN].contains(&&*act.capability)
                    && act.targets.is_empty();
                if act.class == Class::Execution || prepares || act.capability == capability::NETWORK_SEND {
                    Groundwork::Checks
                } else {
                    Groundwork::Edits
                }
            }
        };
        self.groundwork >= least && is_ordinary(case.effect, case.action, case.context)
    }
}
