//! Puts a part together: its acts, their targets, and what can't be worked out.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Certainty, Value, Walker};
use crate::words::shortened;
use crate::{Act, Actor, Arguments, Caller, Effect, Part, Risk, Target, Unknown, Word, capability};

#[derive(Default)]
pub(super) struct Step {
    /// What the program chiefly does.
    pub(super) act: Option<Act>,
    pub(super) targets: Vec<Target>,
    pub(super) effects: Vec<Effect>,
    /// Replaces the program's name as the part's actor.
    pub(super) actor: Option<Actor>,
    /// Code that the interpreter reads from its input.
    pub(super) code: Option<std::rc::Rc<str>>,
    /// Replaces the command as the part's text.
    pub(super) text: Option<String>,
    /// Whether it takes in data from the network.
    pub(super) fetches: bool,
    pub(super) arguments: Arguments,
    /// Whether the commands that it launches come from a script of the project.
    pub(super) runs_script: bool,
}

impl Step {
    pub(super) fn into_effects(mut self) -> Vec<Effect> {
        if let Some(act) = self.act {
            self.effects.insert(0, Effect::Act(Act { targets: self.targets, ..act }));
        }
        self.effects
    }

    pub(super) fn risk(&self) -> Risk {
        self.act.as_ref().map_or(Risk::Inspect, |act| act.risk)
    }
}

impl From<&Value<'_>> for Word {
    fn from(value: &Value<'_>) -> Self {
        match value.certainty {
            Certainty::Exact => Self::Exact(value.text.to_string()),
            Certainty::Pattern => Self::Glob(value.text.to_string()),
            _ => Self::Computed,
        }
    }
}

/// `text` cut to a length that suits a reason.
pub(crate) fn brief(text: &str) -> Cow<'_, str> {
    shortened(text, 60)
}

impl Walker<'_> {
    pub(crate) fn effect(&mut self, effect: Effect) {
        if !self.step.effects.iter().rev().take(16).any(|earlier| *earlier == effect) {
            self.step.effects.push(effect);
        }
    }

    pub(crate) fn unknown(&mut self, what: Unknown) {
        self.effect(Effect::Unknown(what));
    }

    /// Notes that some of the command goes unread, and so could be anything.
    pub(crate) fn unread(&mut self, why: impl Into<Cow<'static, str>>) {
        self.unknown(Unknown::Unread(why.into()));
    }

    /// Notes code that is in view, but can't be read.
    pub(crate) fn unknown_code(&mut self, why: impl Into<Cow<'static, str>>) {
        self.unknown(Unknown::Code(why.into()));
    }

    pub(crate) fn unknown_target(&mut self, why: impl Into<Cow<'static, str>>) {
        self.unknown(Unknown::Target(why.into()));
    }

    pub(crate) fn unknown_command(&mut self, why: impl Into<Cow<'static, str>>) {
        self.unknown(Unknown::Command(why.into()));
    }

    /// Notes that the target `what` can't be worked out, since it is `value`.
    pub(crate) fn computed_target(&mut self, what: &str, value: &Value<'_>) {
        self.unknown_target(format!("{what} comes from `{}`", brief(&value.text)));
    }

    /// Notes that `what`, which decides the command that runs, can't be worked out, since it is `value`.
    pub(crate) fn computed_command(&mut self, what: &str, value: &Value<'_>) {
        self.unknown_command(format!("{what} comes from `{}`", brief(&value.text)));
    }

    /// Makes `capability` the chief act.
    pub(crate) fn does(&mut self, capability: &str) {
        self.step.act = capability::act(capability);
    }

    /// Raises the chief act to `risk`.
    pub(super) fn raise(&mut self, risk: Risk, summary: &'static str) {
        if let Some(act) = self.step.act.as_mut().filter(|act| act.risk < risk) {
            (act.risk, act.summary) = (risk, summary.into());
        }
    }

    /// Marks the chief act as staying on this machine or inside the project.
    pub(super) fn lower(&mut self, summary: &'static str) {
        if let Some(act) = &mut self.step.act {
            (act.risk, act.summary) = (Risk::Ordinary, summary.into());
        }
    }

    /// Adds an act beside the chief one.
    pub(crate) fn also(&mut self, capability: &str, target: Option<Target>) {
        if let Some(act) = capability::act(capability) {
            self.effect(Effect::Act(Act { targets: Vec::from_iter(target), ..act }));
        }
    }

    pub(super) fn target(&mut self, target: fn(String) -> Target, value: &Value<'_>) {
        self.step.targets.push(value.known().map_or(Target::Unreadable, |text| target(text.into())));
    }

    /// Notes the arguments of a program whose options no table describes.
    pub(super) fn takes(&mut self, words: &[Value<'_>]) {
        let Arguments { options, operands, .. } = &mut self.step.arguments;
        for word in words {
            match word.text.split_once('=') {
                _ if word.text.len() < 2 || !word.text.starts_with('-') => operands.push(word.into()),
                Some((name, value)) => options.push((name.to_owned().into(), Some((&word.piece(value)).into()))),
                None => options.push((word.text.to_string().into(), None)),
            }
        }
    }

    /// Makes a part of what `walk` finds, ahead of the parts of any commands that it launches.
    pub(super) fn part(&mut self, text: &str, actor: impl FnOnce() -> Actor, walk: impl FnOnce(&mut Self)) {
        let (outer, start) = (std::mem::take(&mut self.step), self.parts.len());
        walk(self);
        let mut step = std::mem::replace(&mut self.step, outer);
        let actor = step.actor.take().unwrap_or_else(actor);
        let (own_text, arguments) = (step.text.take(), std::mem::take(&mut step.arguments));
        if let (Actor::Program(name), Some(launched @ [_, ..])) = (&actor, self.parts.get_mut(start..)) {
            let caller = Caller { name: name.clone(), arguments: arguments.clone(), runs_script: step.runs_script };
            let caller = Arc::new(caller);
            launched.iter_mut().for_each(|part| part.callers.push(Arc::clone(&caller)));
        }
        let effects = step.into_effects();
        if !effects.is_empty() {
            let text = own_text.unwrap_or_else(|| text.into());
            self.parts.insert(start, Part { arguments, ..Part::new(text, actor, effects) });
        }
    }

    /// Hands what has been found to the parts from `start` on, as a wrapper or a redirection does: files to the
    /// first of them, and the rest to all.
    pub(super) fn hand_over(&mut self, start: usize) {
        let Some((first, others)) = self.parts.get_mut(start..).and_then(<[Part]>::split_first_mut) else { return };
        let kept = Step { arguments: std::mem::take(&mut self.step.arguments), ..Step::default() };
        let effects = std::mem::replace(&mut self.step, kept).into_effects();
        for part in others {
            part.effects.extend(effects.iter().filter(|effect| matches!(effect, Effect::Act(_))).cloned());
        }
        first.effects.extend(effects);
    }
}
