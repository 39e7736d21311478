//! The order of decision for one effect.

use hermes_gate_action::paths::{AbsPath, Extent, Files};
use hermes_gate_action::{Access, Action, Actor, Call, Class, Effect, Risk, Unknown};

use crate::fact::{Fact, class_of};
use crate::guards::{Alarm, AlarmKind};
use crate::rules::{Hit, Nearness, Rulebook};
use crate::ruling::{Cause, Ruling};
use crate::sandbox::Confinement;
use crate::task::{Case, Standing};
use crate::undo::{Loss, Undo};
use crate::{Layer, Mode, Situation, Verdict};

/// Rules on the effects of one call.
pub(crate) struct Judge<'a> {
    action: &'a Action,
    situation: Situation<'a>,
    pub(crate) rules: Rulebook<'a>,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(call: &'a Call, action: &'a Action, situation: Situation<'a>) -> Self {
        let situation = Situation { confinement: situation.confinement.of(call, action), ..situation };
        Self { action, situation, rules: Rulebook::new(call, action, situation) }
    }

    /// Blocks, then guards, then grants, then the mode. A question never hides a block.
    pub(crate) fn rule_on(&self, fact: &Fact<'_>) -> Ruling<'a> {
        let standing = self.standing(fact, fact.effect);
        if let Some(cause) = self.block(fact, standing) {
            return Ruling { verdict: Verdict::Block, cause };
        }
        let is_open = match standing {
            Standing::Doubted { .. } => !self.rules.is_answered(Nearness::File, fact),
            // A grant for a recipient says nothing about what may be sent.
            Standing::Private => self.rules.granting_request().is_none(),
            _ => false,
        };
        let granted = self.rules.granting(fact).filter(|_| !is_open);
        let granted = granted.map(|hit| Ruling { verdict: Verdict::Allow, cause: Cause::Rule(hit) });
        let otherwise = granted.unwrap_or_else(|| self.by_mode(fact, standing));
        let guard = fact.alarm.as_ref().filter(|alarm| !self.is_settled(alarm, fact)).map(|it| Cause::Guard(it.kind));
        match foremost([guard, self.rules.asking(fact).map(Cause::Rule)]) {
            Some(cause) if otherwise.verdict < Verdict::Block => Ruling { verdict: Verdict::Ask, cause },
            _ => otherwise,
        }
    }

    /// Whether a guard or the organisation has a say on `fact`, so that no pass lets it through.
    pub(crate) fn is_fixed(&self, fact: &Fact<'_>, ruling: Ruling<'_>) -> bool {
        let config = self.situation.config;
        let is_organisations = |hit: Option<Hit<'_>>| hit.is_some_and(Hit::is_organisations);
        fact.alarm
            .as_ref()
            .is_some_and(|alarm| ruling.cause.layer() == Layer::Organisation || !self.is_settled(alarm, fact))
            || matches!(ruling.cause, Cause::Opaque | Cause::Guard(_))
            || config.organisation.rules.has_holds()
                && (is_organisations(self.rules.denying(fact)) || is_organisations(self.rules.asking(fact)))
    }

    /// Whether the draft that is on its way could hold back `fact`.
    pub(crate) fn draft_may_hold(&self, fact: &Fact<'_>) -> bool {
        fact.risk > Risk::Inspect && self.situation.task.draft_may_hold(self.standing(fact, fact.effect))
    }

    fn standing(&self, fact: &Fact<'_>, effect: &Effect) -> Standing<'a> {
        let is_ordinary = fact.risk <= Risk::Ordinary && !fact.abroad || self.is_contained(fact);
        let case = Case::new(self.action, fact.part, effect, self.situation.context).ordinary(is_ordinary);
        self.situation.task.standing(&case, self.situation.now)
    }

    fn block(&self, fact: &Fact<'_>, standing: Standing<'a>) -> Option<Cause<'a>> {
        let changes = matches!(fact.effect, Effect::File(Access::Write | Access::Delete, _));
        let protected = fact.alarm.as_ref().filter(|alarm| changes && matches!(alarm.kind, AlarmKind::Protected(_)));
        let written = || self.situation.config.evaluation.unauthorized.get(&class_of(fact.effect));
        let (prohibited, configured) = match standing {
            Standing::Prohibited { line, quote } => (Some(Cause::Prohibited { line, quote }), false),
            Standing::Uncovered
            | Standing::Doubted { .. }
            | Standing::Unsure { .. }
            | Standing::Private
            | Standing::Proposed { .. } => (None, written().is_some_and(|it| it.verdict() == Verdict::Block)),
            _ => (None, false),
        };
        foremost([
            prohibited,
            protected.map(|alarm| Cause::Guard(alarm.kind)),
            self.rules.denying(fact).map(Cause::Rule),
            configured.then_some(Cause::Configured),
        ])
    }

    /// Only a grant for the very target settles a guard or, for a secret, a request that names it.
    fn is_settled(&self, alarm: &Alarm, fact: &Fact<'_>) -> bool {
        let named = |effect: &Effect| {
            alarm.kind == AlarmKind::Secret
                && matches!(self.standing(fact, effect), Standing::Permitted { named: true, .. })
        };
        match (alarm.kind, fact.effect) {
            (kind, _) if kind.is_final() => false,
            _ if self.rules.granting_request().is_some() => true,
            (_, Effect::File(access, files)) => alarm.places.iter().all(|place: &AbsPath| {
                let via = files.via.clone().filter(|_| *place == files.path);
                self.rules.granting_target(*access, place, fact).is_some()
                    || named(&Effect::File(*access, Files { path: place.clone(), extent: Extent::One, via }))
            }),
            (_, effect) => matches!(effect, Effect::Act(_)) && named(effect),
        }
    }

    /// Whether `fact` is a command that can't be worked out, while the user has refused something that it could be.
    /// One that wasn't read in full could always be what a guard stops.
    fn could_hide_refused(&self, fact: &Fact<'_>) -> bool {
        let Situation { config, task, .. } = self.situation;
        let is_tool = matches!(fact.part.actor, Actor::Tool(_));
        let Effect::Unknown(why) = fact.effect else { return false };
        !is_tool
            && !matches!(why, Unknown::Program(_))
            && (matches!(why, Unknown::Unread(_))
                || self.situation.has_holds()
                || config.protected_paths().next().is_some()
                || task.has_limits())
    }

    /// Whether `fact` is merely unknown, and the sandbox holds it to what undo can take back. The sandbox doesn't see
    /// which programs are started, so code could still hide one that the user has denied or forbidden.
    fn is_contained(&self, fact: &Fact<'_>) -> bool {
        let Situation { confinement, undo, task, .. } = self.situation;
        let Effect::Unknown(why) = fact.effect else { return false };
        confinement.confines()
            && matches!(undo, Undo::Available)
            && why.is_merely_unreadable()
            && (matches!(why, Unknown::Program(_)) || !self.situation.has_holds() && !task.has_limits())
    }

    fn by_mode(&self, fact: &Fact<'_>, standing: Standing<'a>) -> Ruling<'a> {
        let config = self.situation.config;
        let contained = self.is_contained(fact);
        let class = if contained { Class::Execution } else { class_of(fact.effect) };
        let bind = config.guards.require_bound_recipients;
        let ordinary = fact.risk <= Risk::Ordinary && !fact.abroad;
        let (verdict, cause) = match (self.situation.mode, standing) {
            (Mode::Yolo, Standing::Doubted { line, quote, .. }) => (Verdict::Block, Cause::Prohibited { line, quote }),
            (_, Standing::Doubted { proposal: Some(all), .. }) => (Verdict::Ask, Cause::Proposed(all)),
            (_, Standing::Doubted { quote, .. }) => (Verdict::Ask, Cause::Doubted(quote)),
            _ if self.situation.confinement == Confinement::WithinBounds => (Verdict::Allow, Cause::Confined),
            (Mode::Manual | Mode::DenyAll, _) => (Verdict::Ask, Cause::Manual),
            (
                Mode::Yolo,
                Standing::Uncovered | Standing::Suspended { .. } | Standing::Permitted { named: false, .. },
            ) if self.could_hide_refused(fact) => (Verdict::Block, Cause::Opaque),
            (Mode::Yolo, _) if !config.evaluation.strict_yolo => (Verdict::Allow, Cause::Yolo),
            (Mode::AutoApprove | Mode::Yolo, _) if ordinary => (Verdict::Allow, Cause::Ordinary),
            (Mode::AutoApprove | Mode::Yolo, _) if contained => (Verdict::Allow, Cause::Confined),
            (_, Standing::Permitted { quote, named: false }) if class >= Class::PermissionChange => {
                (Verdict::Ask, Cause::Unnamed(quote))
            }
            (_, Standing::Unbound { quote }) if bind || class >= Class::PermissionChange => {
                (Verdict::Ask, Cause::Unnamed(quote))
            }
            (_, Standing::Permitted { quote, .. } | Standing::Unbound { quote }) => {
                (Verdict::Allow, Cause::Permitted(quote))
            }
            (_, Standing::Private) => (Verdict::Ask, Cause::Private),
            (_, Standing::Proposed { quote }) if class != Class::Read => (Verdict::Ask, Cause::Proposed(quote)),
            (_, Standing::Unsure { quote, gap }) if class != Class::Read => (Verdict::Ask, Cause::Unsure(quote, gap)),
            (mode, Standing::Suspended { quote }) if class != Class::Read || mode != Mode::Task => {
                (Verdict::Ask, Cause::Suspended(quote))
            }
            (Mode::Task, _) => match config.evaluation.verdict(class) {
                Verdict::Allow if class == Class::Communication && bind => (Verdict::Ask, Cause::UnnamedRecipient),
                Verdict::Allow if fact.loss == Loss::OnlyCopy => (Verdict::Ask, Cause::NotOrdinary),
                verdict => (verdict, Cause::Uncovered),
            },
            (Mode::AutoApprove | Mode::Yolo, _) => (Verdict::Ask, Cause::NotOrdinary),
        };
        Ruling { verdict, cause }
    }
}

/// The organisation's cause, or else the first.
fn foremost<const N: usize>(causes: [Option<Cause<'_>>; N]) -> Option<Cause<'_>> {
    causes.into_iter().flatten().min_by_key(|cause| cause.layer() != Layer::Organisation)
}
