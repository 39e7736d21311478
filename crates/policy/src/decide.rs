//! The order of decision.

use std::borrow::Cow;

use hermes_gate_action::paths::{AbsPath, Extent, Files};
use hermes_gate_action::{Access, Action, Actor, Call, Class, Context, Effect, Risk, shell};
use serde::{Deserialize, Serialize};

use crate::fact::{Fact, class_of, highest_class, oversize};
use crate::guards::{Alarm, AlarmKind};
use crate::rules::Rulebook;
use crate::ruling::{Cause, Rank, Ruling};
use crate::task::{Standing, TaskPolicy};
use crate::{Config, Guards, Millis, MissingPolicy, Mode, PluginConflicts, RuleSet};

/// Mildest first, so that the strictest is the maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    Allow,
    Ask,
    Block,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub verdict: Verdict,
    /// One sentence for a person. Not redacted.
    pub reason: String,
    /// The stable name of the rule that gave the verdict, such as `secret` or `mode-manual`.
    pub rule: Cow<'static, str>,
    /// The highest class among the call's effects.
    pub class: Class,
    /// The parts that are not allowed, by index.
    pub raised: Vec<usize>,
    /// Whether an allow rests on a grant or a saved rule, and not on the mode alone.
    pub granted: bool,
    /// The task line that blocks the call, if one does.
    pub prohibition: Option<u32>,
    /// Whether a permit from a model's draft could still change the verdict.
    pub awaits_draft: bool,
    /// Whether any effect reaches a secret, whatever the verdict.
    pub secret: bool,
}

/// All that a verdict depends on besides the call.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub mode: Mode,
    pub context: Context<'a>,
    pub config: &'a Config,
    pub guards: &'a Guards,
    /// This chat's grants and denials.
    pub session: &'a RuleSet,
    pub saved: &'a RuleSet,
    pub task: &'a TaskPolicy,
    pub now: Millis,
    /// Whether a question would be answered "yes" with nobody there, as under `cron_mode: approve`.
    pub waved_through: bool,
    /// Whether another plugin also decides tool calls.
    pub plugin_conflict: bool,
}

/// The verdict on `call`, whose effects are `action`: the strictest of those on its effects. It can't fail.
pub fn decide(call: &Call, action: &Action, situation: Situation<'_>) -> Decision {
    let judge = Judge::new(call, action, situation);
    let mut decision = Decision {
        verdict: Verdict::Allow,
        reason: String::new(),
        rule: "no-effect".into(),
        class: highest_class(action),
        raised: Vec::new(),
        granted: false,
        prohibition: None,
        awaits_draft: false,
        secret: false,
    };
    let mut reason = Cow::Borrowed("Needs no permission");
    let mut highest: Option<Rank> = None;
    let (mut all_granted, mut grant_needed, mut guarded, mut blocked_for_good) = (true, false, false, false);
    for (index, part) in action.parts.iter().enumerate() {
        Fact::each(part, action, situation, |fact| {
            let ruling = judge.rule_on(&fact);
            decision.secret |= fact.alarm.as_ref().is_some_and(|alarm| alarm.secret);
            if ruling.verdict > Verdict::Allow {
                decision.raised.extend((decision.raised.last() != Some(&index)).then_some(index));
                guarded |= matches!(ruling.cause, Cause::Guard(_) | Cause::Rule { .. });
                decision.awaits_draft |= ruling.yields_to_permit();
                blocked_for_good |= ruling.verdict == Verdict::Block && !ruling.yields_to_permit();
            } else if let Cause::Rule { .. } = ruling.cause {
                grant_needed |= fact.full_risk() > Risk::Ordinary;
            } else {
                all_granted = false;
            }
            let rank = Some(ruling.rank(&fact));
            if rank > highest {
                highest = rank;
                decision.verdict = ruling.verdict;
                decision.rule = ruling.rule_name(&fact);
                reason = ruling.reason(&fact, situation.context.layout);
                if let Cause::Prohibited { line, .. } = ruling.cause {
                    decision.prohibition = Some(line);
                }
            }
        });
    }
    let too_large = || action.effects().find_map(oversize).map(|why| ("too-large", why.into()));
    if let Some((rule, why)) = blanket_block(situation).or_else(too_large) {
        (decision.verdict, decision.rule, reason) = (Verdict::Block, rule.into(), why);
        (decision.raised, decision.prohibition) = ((0..action.parts.len()).collect(), None);
        blocked_for_good = true;
    } else if let (Verdict::Ask, Some((rule, why))) = (decision.verdict, nobody_to_ask(situation, guarded)) {
        decision.verdict = Verdict::Block;
        decision.rule = rule.map_or(decision.rule, Cow::Borrowed);
        reason = format!("{reason}; {why}").into();
    }
    decision.granted = decision.verdict == Verdict::Allow && highest.is_some() && (all_granted || grant_needed);
    decision.awaits_draft &= !blocked_for_good && situation.mode != Mode::Manual;
    decision.reason = [&reason, "."].concat();
    decision
}

/// What blocks every call, with its rule and reason.
fn blanket_block(situation: Situation<'_>) -> Option<(&'static str, Cow<'static, str>)> {
    let config = situation.config;
    if let Some(error) = &config.error {
        return Some((
            "config-error",
            format!("Every call is blocked until the configuration is mended: {error}").into(),
        ));
    }
    match situation.mode {
        Mode::DenyAll => Some(("mode-deny-all", "The mode is Deny all, which blocks every call".into())),
        Mode::Task if config.evaluation.missing_policy == MissingPolicy::Block && situation.task.is_missing() => {
            Some(("no-policy", "There is no task policy, and evaluation.missing_policy is block".into()))
        }
        _ => None,
    }
}

/// Why a question can't be put to the user, and the rule that then takes the place of the question's own.
fn nobody_to_ask(situation: Situation<'_>, guarded: bool) -> Option<(Option<&'static str>, &'static str)> {
    let evaluation = &situation.config.evaluation;

    if situation.mode == Mode::Yolo && guarded {
        Some((None, "YOLO mode never asks, so it is blocked"))
    } else if situation.mode == Mode::Yolo || situation.waved_through && evaluation.strict_yolo {
        Some((Some("strict-yolo"), "nobody would be asked, so evaluation.strict_yolo blocks it"))
    } else if situation.plugin_conflict && evaluation.plugin_conflicts == PluginConflicts::Strict {
        Some((Some("plugin-conflict"), "another plugin could answer for you, so evaluation.plugin_conflicts blocks it"))
    } else {
        None
    }
}

/// Rules on the effects of one call.
pub(crate) struct Judge<'a> {
    action: &'a Action,
    situation: Situation<'a>,
    pub(crate) rules: Rulebook<'a>,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(call: &'a Call, action: &'a Action, situation: Situation<'a>) -> Self {
        Self { action, situation, rules: Rulebook::new(call, action, situation) }
    }

    /// Blocks, then guards, then grants, then the mode. A question never hides a block.
    pub(crate) fn rule_on(&self, fact: &Fact<'_>) -> Ruling<'a> {
        let standing = self.standing(fact, fact.effect);
        let held = self.rules.holding(fact);
        if let Some(cause) = self.block(fact, standing, held) {
            return Ruling { verdict: Verdict::Block, cause };
        }
        let is_open =
            matches!(standing, Standing::Doubted { quote, .. } if !self.rules.settles(Cause::Doubted(quote), fact));
        let granted = self.rules.granting(fact).filter(|_| !is_open);
        let otherwise = granted.unwrap_or_else(|| self.by_mode(fact, standing));
        let question = match (&fact.alarm, held) {
            (Some(alarm), _) if !self.is_settled(alarm, fact) => Some(Cause::Guard(alarm.kind)),
            (_, Some(ask)) if self.rules.settles(ask.cause, fact) => None,
            (_, held) => held.map(|ruling| ruling.cause),
        };
        match question {
            Some(cause) if otherwise.verdict < Verdict::Block => Ruling { verdict: Verdict::Ask, cause },
            _ => otherwise,
        }
    }

    fn standing(&self, fact: &Fact<'_>, effect: &Effect) -> Standing<'a> {
        self.situation.task.standing(self.action, fact.part, effect, self.situation.context, self.situation.now)
    }

    fn block(&self, fact: &Fact<'_>, standing: Standing<'a>, held: Option<Ruling<'a>>) -> Option<Cause<'a>> {
        let changes = matches!(fact.effect, Effect::File(Access::Write | Access::Delete, _));
        let written = || self.situation.config.evaluation.unauthorized.get(&class_of(fact.effect));
        match (standing, held) {
            (Standing::Prohibited { line, quote }, _) => Some(Cause::Prohibited { line, quote }),
            _ if changes && fact.alarm.as_ref().is_some_and(|alarm| alarm.kind == AlarmKind::Protected) => {
                Some(Cause::Guard(AlarmKind::Protected))
            }
            (_, Some(Ruling { verdict: Verdict::Block, cause })) => Some(cause),
            (Standing::Uncovered | Standing::Doubted { .. }, _)
                if written().is_some_and(|it| it.verdict() == Verdict::Block) =>
            {
                Some(Cause::Configured)
            }
            _ => None,
        }
    }

    /// Only a grant for the very target settles a guard or, for a secret, a request that names it.
    fn is_settled(&self, alarm: &Alarm, fact: &Fact<'_>) -> bool {
        let named = |effect: &Effect| {
            alarm.kind == AlarmKind::Secret
                && matches!(self.standing(fact, effect), Standing::Permitted { named: true, .. })
        };
        match (alarm.kind, fact.effect) {
            (AlarmKind::Own(_), _) => false,
            _ if self.rules.granting_request().is_some() => true,
            (_, Effect::File(access, files)) => alarm.places.iter().all(|place: &AbsPath| {
                let via = files.via.clone().filter(|_| *place == files.path);
                self.rules.granting_target(*access, place).is_some()
                    || named(&Effect::File(*access, Files { path: place.clone(), extent: Extent::One, via }))
            }),
            (_, effect) => matches!(effect, Effect::Act(_)) && named(effect),
        }
    }

    /// Whether `fact` is a command that can't be worked out, while the user has refused something that it could be.
    /// One that wasn't read in full could always be what a guard stops.
    fn could_hide_refused(&self, fact: &Fact<'_>) -> bool {
        let Situation { session, saved, config, task, now, .. } = self.situation;
        let is_tool = matches!(fact.part.actor, Actor::Tool(_));
        let Effect::Unknown(why) = fact.effect else { return false };
        !is_tool
            && !why.ends_with(shell::UNLISTED)
            && (why.ends_with(shell::UNREAD)
                || session.has_holds()
                || saved.has_holds()
                || !config.guards.protected_paths.is_empty()
                || task.lines(now).iter().any(|line| line.kind.is_limit()))
    }

    fn by_mode(&self, fact: &Fact<'_>, standing: Standing<'a>) -> Ruling<'a> {
        let config = self.situation.config;
        let class = class_of(fact.effect);
        let bind = config.guards.require_bound_recipients;
        let ordinary = fact.risk <= Risk::Ordinary && !fact.abroad;
        let (verdict, cause) = match (self.situation.mode, standing) {
            (Mode::Yolo, Standing::Doubted { line, quote }) => (Verdict::Block, Cause::Prohibited { line, quote }),
            (_, Standing::Doubted { quote, .. }) => (Verdict::Ask, Cause::Doubted(quote)),
            (Mode::Manual | Mode::DenyAll, _) => (Verdict::Ask, Cause::Manual),
            (Mode::Yolo, Standing::Uncovered) if self.could_hide_refused(fact) => (Verdict::Block, Cause::Opaque),
            (Mode::Yolo, _) if !config.evaluation.strict_yolo => (Verdict::Allow, Cause::Yolo),
            (Mode::AutoApprove | Mode::Yolo, _) if ordinary => (Verdict::Allow, Cause::Ordinary),
            (_, Standing::Permitted { quote, named: false }) if class >= Class::PermissionChange => {
                (Verdict::Ask, Cause::Unnamed(quote))
            }
            (_, Standing::Unbound { quote }) if bind || class >= Class::PermissionChange => {
                (Verdict::Ask, Cause::Unnamed(quote))
            }
            (_, Standing::Permitted { quote, .. } | Standing::Unbound { quote }) => {
                (Verdict::Allow, Cause::Permitted(quote))
            }
            (mode, Standing::Suspended { quote }) if class != Class::Read || mode != Mode::Task => {
                (Verdict::Ask, Cause::Suspended(quote))
            }
            (Mode::Task, _) => match config.evaluation.verdict(class) {
                Verdict::Allow if class == Class::Communication && bind => (Verdict::Ask, Cause::UnnamedRecipient),
                verdict => (verdict, Cause::Uncovered),
            },
            (Mode::AutoApprove | Mode::Yolo, _) => (Verdict::Ask, Cause::NotOrdinary),
        };
        Ruling { verdict, cause }
    }
}
