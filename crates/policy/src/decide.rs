//! The verdict on a whole call.

use std::borrow::Cow;

use hermes_gate_action::tools::ToolMap;
use hermes_gate_action::{Action, Call, Class, Context, Risk, analyze};
use serde::{Deserialize, Serialize};

use crate::fact::{Fact, highest_class, oversize};
use crate::judge::Judge;
pub use crate::ruling::PROPOSAL;
use crate::ruling::{Cause, Rank};
use crate::sandbox::Confinement;
use crate::undo::{Loss, Undo};
use crate::{Attendance, Layer, MissingPolicy, Mode, Outgoing, PluginConflicts, Scope, Situation, sandbox};

/// Mildest first, so that the strictest is the maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    Allow,
    Ask,
    Block,
}

impl Verdict {
    /// As rules spell it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Block => "deny",
        }
    }

    pub fn from_word(word: &str) -> Option<Self> {
        match word.trim().to_ascii_lowercase().as_str() {
            "allow" => Some(Self::Allow),
            "ask" => Some(Self::Ask),
            "deny" | "block" => Some(Self::Block),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub verdict: Verdict,
    /// One sentence for a person. Not redacted.
    pub reason: String,
    /// The stable name of the rule that gave the verdict, such as `secret` or `mode-manual`.
    pub rule: Cow<'static, str>,
    /// Whose that rule is.
    pub layer: Layer,
    /// Whether a guard or the organisation holds the call, so that no pass lets it through.
    pub fixed: bool,
    /// The highest class among the call's effects.
    pub class: Class,
    /// The parts that are not allowed, by index.
    pub raised: Vec<usize>,
    /// Whether an allow rests on a grant or a saved rule, and not on the mode alone.
    pub granted: bool,
    /// The task line that blocks the call, if one does.
    pub prohibition: Option<u32>,
    /// Whether the verdict must wait for the pending draft, since that could change the verdict.
    pub awaits_draft: bool,
    /// Whether any effect reaches a secret, whatever the verdict.
    pub secret: bool,
    /// Whether a part that is not allowed destroys something that undo can't bring back.
    pub irreversible: bool,
}

/// The final verdict on `call`, whose effects are `action`. It can't fail, and no host changes it.
pub fn decide(call: &Call, action: &Action, situation: Situation<'_>) -> Decision {
    let Situation { config, context, .. } = situation;
    let situation = Situation { mode: config.organisation.permitted(situation.mode), ..situation };
    let mut decision = conclude(call, action, situation);
    for Outgoing { config, guards } in situation.outgoing {
        let context = Context { tools: &config.tools, ..context };
        decision.tighten(action, judge_anew(call, Situation { config, guards, context, outgoing: &[], ..situation }));
    }
    // The user's own mapping of a tool can't hide what it does from the organisation's rules.
    if context.tools.maps(&call.tool) && config.policies.iter().any(|file| file.layer == Layer::Organisation) {
        let context = Context { tools: &ToolMap::default(), ..context };
        let unmapped = judge_anew(call, Situation { context, outgoing: &[], ..situation });
        if unmapped.layer == Layer::Organisation {
            decision.tighten(action, unmapped);
        }
    }
    decision
}

fn judge_anew(call: &Call, situation: Situation<'_>) -> Decision {
    decide(call, &analyze(call, situation.context), situation)
}

/// The verdict under one configuration.
fn conclude(call: &Call, action: &Action, situation: Situation<'_>) -> Decision {
    let situation = Situation { confinement: situation.confinement.of(call, action), ..situation };
    let Tally { mut decision, guarded } = Tally::of(call, action, situation);
    let too_large = || action.effects().find_map(oversize).map(|why| ("too-large", why.into()));
    let unconfined = || {
        sandbox::objection(call, situation.confinement, situation.config).map(|why| ("sandbox-required", why.into()))
    };
    if let Some((rule, why)) = blanket_block(situation).or_else(too_large).or_else(unconfined) {
        decision.overrule(Verdict::Block, rule, why);
        (decision.raised, decision.fixed) = ((0..action.parts.len()).collect(), true);
        if rule == "sandbox-required" && situation.config.organisation.require_sandbox {
            decision.layer = Layer::Organisation;
        }
    }
    let has_pass = || situation.pass.is_some_and(|pass| *pass == Scope::request(call, action, situation.context.cwd));
    if decision.verdict != Verdict::Allow && !decision.fixed && has_pass() {
        decision.overrule(Verdict::Allow, PASS, "You let it through once, with /fence allow".into());
        (decision.raised, decision.granted, decision.layer) = (Vec::new(), true, Layer::Chat);
    }
    if let Some(cause) = situation.flagged
        && decision.verdict == Verdict::Allow
        && !decision.granted
        && situation.mode != Mode::Yolo
    {
        decision.overrule(Verdict::Ask, "hermes-flag", format!("Hermes itself asks about this: {cause}"));
        decision.raised = (0..action.parts.len()).collect();
    }
    if let Undo::NoCopy(cause) = situation.undo
        && decision.verdict != Verdict::Block
        && situation.mode != Mode::Yolo
    {
        decision.overrule(Verdict::Ask, "no-copy", format!("This can't be undone, since {cause}"));
        (decision.raised, decision.irreversible) = ((0..action.parts.len()).collect(), true);
    }
    if decision.verdict == Verdict::Ask {
        if let Some((rule, why)) = unaskable(situation, guarded) {
            decision.verdict = Verdict::Block;
            decision.rule = rule.map_or(decision.rule, Cow::Borrowed);
            decision.reason = format!("{}; {why}", decision.reason);
        } else {
            attend(&mut decision, call, action, situation);
        }
    }
    if situation.confinement == Confinement::Lifted && decision.verdict != Verdict::Block {
        decision.reason = format!("{}. It runs outside the sandbox", decision.reason.trim_end_matches('.'));
    }
    decision.reason.extend((!decision.reason.ends_with('.')).then_some('.'));
    decision
}

/// The name of the rule by which a call gets through on [`Situation::pass`].
pub const PASS: &str = "pass";

impl Decision {
    /// Takes `other`, which may rest on another reading of the call, if it is stricter.
    fn tighten(&mut self, action: &Action, other: Self) {
        if other.verdict > self.verdict {
            *self = Self { raised: (0..action.parts.len()).collect(), secret: self.secret || other.secret, ..other };
        }
    }

    fn overrule(&mut self, verdict: Verdict, rule: &'static str, reason: String) {
        (self.verdict, self.rule, self.reason) = (verdict, rule.into(), reason);
        (self.granted, self.awaits_draft, self.prohibition) = (false, false, None);
        self.layer = if matches!(rule, "mode-deny-all" | "no-policy") { Layer::User } else { Layer::Gate };
    }
}

/// The strictest of the verdicts on a call's effects.
struct Tally {
    decision: Decision,
    /// Whether a guard or a rule holds any effect.
    guarded: bool,
}

impl Tally {
    fn of(call: &Call, action: &Action, situation: Situation<'_>) -> Self {
        let judge = Judge::new(call, action, situation);
        let mut decision = Decision {
            verdict: Verdict::Allow,
            reason: String::new(),
            rule: "no-effect".into(),
            layer: Layer::Gate,
            fixed: false,
            class: highest_class(action),
            raised: Vec::new(),
            granted: false,
            prohibition: None,
            awaits_draft: false,
            secret: false,
            irreversible: false,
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
                    decision.irreversible |= matches!(fact.loss, Loss::ForGood | Loss::OnlyCopy);
                    guarded |= matches!(ruling.cause, Cause::Guard(_) | Cause::Rule(_));
                    decision.fixed |= judge.is_fixed(&fact, ruling);
                    decision.awaits_draft |= ruling.yields_to_permit();
                    blocked_for_good |= ruling.verdict == Verdict::Block && !ruling.yields_to_permit();
                } else if let Cause::Rule(_) = ruling.cause {
                    grant_needed |= fact.full_risk() > Risk::Ordinary;
                } else {
                    all_granted = false;
                }
                decision.awaits_draft |=
                    situation.draft_pending && ruling.verdict == Verdict::Allow && judge.draft_may_hold(&fact);
                let rank = Some(ruling.rank(&fact));
                if rank > highest {
                    highest = rank;
                    decision.verdict = ruling.verdict;
                    (decision.rule, decision.layer) = (ruling.rule_name(&fact), ruling.cause.layer());
                    reason = ruling.reason(&fact, situation.context.layout);
                    if let Cause::Prohibited { line, .. } = ruling.cause {
                        decision.prohibition = Some(line);
                    }
                }
            });
        }

        decision.granted = decision.verdict == Verdict::Allow && highest.is_some() && (all_granted || grant_needed);
        decision.awaits_draft &= situation.draft_pending && !blocked_for_good && situation.mode != Mode::Manual;
        decision.reason = reason.into();
        Self { decision, guarded }
    }
}

/// What blocks every call, with its rule and reason.
fn blanket_block(situation: Situation<'_>) -> Option<(&'static str, String)> {
    let config = situation.config;
    if let Some(error) = &config.error {
        return Some(("config-error", format!("Every call is blocked until the configuration is mended: {error}")));
    }
    match situation.mode {
        Mode::DenyAll => Some(("mode-deny-all", "The mode is Deny all, which blocks every call".into())),
        Mode::Task if config.evaluation.missing_policy == MissingPolicy::Block && situation.task.is_missing() => {
            Some(("no-policy", "There is no task policy, and evaluation.missing_policy is block".into()))
        }
        _ => None,
    }
}

/// Why the settings let no question be put, and the rule that then takes the place of the question's own.
fn unaskable(situation: Situation<'_>, guarded: bool) -> Option<(Option<&'static str>, &'static str)> {
    let evaluation = &situation.config.evaluation;
    let waved_through = matches!(situation.attendance, Attendance::Nobody { approves: true, .. });
    if situation.mode == Mode::Yolo && guarded {
        Some((None, "YOLO mode never asks, so it is blocked"))
    } else if situation.mode == Mode::Yolo || waved_through && evaluation.strict_yolo {
        Some((Some("strict-yolo"), "nobody would be asked, so evaluation.strict_yolo blocks it"))
    } else if situation.plugin_conflict && evaluation.plugin_conflicts == PluginConflicts::Strict {
        Some((Some("plugin-conflict"), "another plugin could answer for you, so evaluation.plugin_conflicts blocks it"))
    } else {
        None
    }
}

/// Ends a question that no person would get.
fn attend(decision: &mut Decision, call: &Call, action: &Action, situation: Situation<'_>) {
    // What `yolo` would block is never waved through, and where `yolo` is forbidden nothing is.
    let passes_in_yolo = || {
        situation.config.organisation.permitted(Mode::Yolo) == Mode::Yolo
            && conclude(call, action, Situation { mode: Mode::Yolo, ..situation }).verdict == Verdict::Allow
    };
    let (verdict, rule, reason) = match situation.attendance {
        Attendance::Person => return,
        Attendance::Swamped { waiting } => {
            (Verdict::Block, "too-many-questions", format!("{waiting} questions are waiting already"))
        }
        Attendance::Nobody { .. } if decision.awaits_draft => return,
        Attendance::Nobody { setting, approves: true } if passes_in_yolo() => {
            (Verdict::Allow, "unattended", format!("Nobody can be asked here, and {setting} is approve"))
        }
        Attendance::Nobody { setting, approves } => {
            let refusal = if approves { String::new() } else { format!(", and {setting} doesn't approve") };
            (Verdict::Block, "unattended", format!("{}. Nobody can be asked here{refusal}", decision.reason))
        }
    };
    let layer = if verdict == Verdict::Allow { Layer::User } else { decision.layer };
    decision.overrule(verdict, rule, reason);
    decision.layer = layer;
}
