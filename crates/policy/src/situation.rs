//! All that a verdict depends on besides the call.

use hermes_gate_action::Context;
use hermes_gate_action::paths::AbsPath;

use crate::sandbox::Confinement;
use crate::task::TaskPolicy;
use crate::{Config, Guards, Millis, Mode, RuleSet, Scope, Undo};

/// Start from [`Situation::new`], and set the fields that differ.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub mode: Mode,
    pub context: Context<'a>,
    pub config: &'a Config,
    pub guards: &'a Guards,
    pub task: &'a TaskPolicy,
    /// This chat's grants and denials.
    pub session: &'a RuleSet,
    /// The user's saved rules, and the repositories' allow rules that they have confirmed.
    pub saved: &'a RuleSet,
    /// The exact request that `/fence allow` lets through once.
    pub pass: Option<&'a Scope>,
    /// What was in force before a file changed, while that file may still be half-written.
    pub outgoing: &'a [Outgoing],
    pub now: Millis,
    pub attendance: Attendance,
    /// Why Hermes's own pattern check asks about the call, if it does.
    pub flagged: Option<&'a str>,
    /// Whether another plugin also decides tool calls.
    pub plugin_conflict: bool,
    /// Whether a model is still reading the user's latest message.
    pub draft_pending: bool,
    pub confinement: Confinement,
    pub undo: Undo<'a>,
}

impl<'a> Situation<'a> {
    /// A chat with no grants or saved rules, and with a person to ask.
    pub fn new(mode: Mode, context: Context<'a>, config: &'a Config, guards: &'a Guards, task: &'a TaskPolicy) -> Self {
        Self {
            mode,
            context,
            config,
            guards,
            task,
            session: RuleSet::none(),
            saved: RuleSet::none(),
            pass: None,
            outgoing: &[],
            now: 0,
            attendance: Attendance::Person,
            flagged: None,
            plugin_conflict: false,
            draft_pending: false,
            confinement: Confinement::Unconfined,
            undo: Undo::Available,
        }
    }

    /// Whether a rule of any layer asks or denies.
    pub(crate) fn has_holds(&self) -> bool {
        [self.session, self.saved, &self.config.rules, &self.config.organisation.rules].iter().any(|it| it.has_holds())
    }

    /// The files and folders that a grant or an allow rule names for reading.
    pub(crate) fn readable_places(&self) -> impl Iterator<Item = &'a AbsPath> {
        [self.session, self.saved, &self.config.rules].into_iter().flat_map(RuleSet::readable_places)
    }
}

/// A configuration that another has replaced. What it held is held until the new one is known to be whole.
pub struct Outgoing {
    pub config: Config,
    pub guards: Guards,
}

/// Who would get a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attendance {
    Person,
    /// A person, for whom as many questions wait as may.
    Swamped {
        waiting: usize,
    },
    /// Nobody. Hermes's `setting` says whether questions are waved through.
    Nobody {
        setting: &'static str,
        approves: bool,
    },
}
