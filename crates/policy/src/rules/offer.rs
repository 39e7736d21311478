//! What "Allow for session" and "Always deny" would cover.

use std::borrow::Cow;
use std::collections::HashSet;

use hermes_gate_action::paths::{Extent, Layout, Zone};
use hermes_gate_action::redact::{Secrets, redact};
use hermes_gate_action::{Access, Action, Actor, Call, Effect, Part, Risk, capability};

use super::grant::{Nearness, Need};
use super::scope::{Depth, Scope, Subject, actor_risk};
use super::{Rule, RuleSet, Rulebook};
use crate::fact::Fact;
use crate::judge::Judge;
use crate::ruling::Cause;
use crate::{Decision, Situation, Verdict};

/// Past this many scopes nobody reads the list, so the answer holds for the exact request alone.
const MAX_SCOPES: usize = 32;

/// The scopes that each lasting answer to one question would get.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Offer {
    /// Empty where no grant could spare the question, as for the gate's own files.
    pub grant: Vec<Scope>,
    pub denial: Vec<Scope>,
    /// Either answer, narrowed to this exact request.
    pub exact: Vec<Scope>,
}

/// What one effect adds to an offer.
struct Share {
    allowed: bool,
    risk: Risk,
    /// `None`: only the exact request.
    grant: Option<Vec<Scope>>,
    denial: Vec<Scope>,
    guarded: bool,
    grantable: bool,
}

impl Offer {
    pub fn new(call: &Call, action: &Action, decision: &Decision, situation: Situation<'_>) -> Self {
        let judge = Judge::new(call, action, situation);
        let exact = vec![judge.rules.request().clone()];
        let raised = || decision.raised.iter().filter_map(|index| action.parts.get(*index));
        let only_filters = raised().all(is_filter);
        let (mut grant, mut denial, mut grantable) = (Some(Vec::new()), Vec::new(), true);
        for part in raised() {
            let mut shares = Vec::new();
            Fact::each(part, action, situation, |fact| shares.push(Share::new(&fact, &judge)));
            if shares.iter().any(|share| !share.allowed) {
                shares.retain(|share| !share.allowed);
            }
            let scopes: Option<Vec<_>> = shares.iter_mut().map(|share| share.grant.take()).collect();
            let scopes = scopes.map(|scopes| scopes.concat()).filter(|scopes| scopes.iter().all(holds_no_secret));
            grant = grant.and_then(|so_far| merged(so_far, scopes.unwrap_or_else(|| exact.clone())));
            denial.extend(Scope::code(part));
            let highest = shares.iter().map(|share| share.risk).max();
            for share in shares {
                grantable &= share.grantable;

                // Refusing `git push | tail` is no verdict on `tail`, nor is refusing an upload one on reading the file.
                if (only_filters || !is_filter(part)) && (share.guarded || Some(share.risk) == highest) {
                    denial.extend(share.denial);
                }
            }
        }
        let grant = grant.filter(|scopes| !scopes.is_empty()).unwrap_or_else(|| exact.clone());

        let mut seen = HashSet::new();
        denial.retain(|scope| holds_no_secret(scope) && seen.insert(scope.clone()));
        if !blocks(&denial, call, action, situation) {
            denial.splice(..0, exact.clone());
        }
        Self { grant: if grantable { grant } else { Vec::new() }, denial, exact }
    }

    /// The offer with none of `secrets` in it, as it will be stored. The exact request stands in for a scope with one.
    pub fn without(self, secrets: &Secrets) -> Self {
        let exact: Vec<_> = self.exact.into_iter().filter_map(|scope| scrubbed(scope, secrets)).collect();
        let clean = |scopes: Vec<Scope>| {
            let count = scopes.len();
            let mut kept: Vec<_> = scopes.into_iter().filter_map(|scope| scrubbed(scope, secrets)).collect();
            if kept.len() < count && !kept.starts_with(&exact) {
                kept.splice(..0, exact.clone());
            }
            kept
        };
        Self { grant: clean(self.grant), denial: clean(self.denial), exact }
    }
}

/// `None` if it can't be said without a secret.
fn scrubbed(mut scope: Scope, secrets: &Secrets) -> Option<Scope> {
    if let Subject::Request { label, .. } = &mut scope.subject {
        *label = secrets.scrub(label).into();
        return Some(scope);
    }
    let stored = serde_json::to_string(&scope).ok()?;
    (secrets.scrub(&stored).as_str() == stored).then_some(scope)
}

impl Share {
    fn new(fact: &Fact<'_>, judge: &Judge<'_>) -> Self {
        let (ruling, layout) = (judge.rule_on(fact), judge.rules.layout());
        let nearness = ruling.cause.nearness();
        // A grant for a script covers its ordinary work, but answers no question about a part of that.
        let script = judge.rules.scripts_of(fact).next().filter(|_| nearness.is_none());
        let mut grant = script.map(|script| vec![script]).or_else(|| grant_scopes(fact, &judge.rules));
        if let Effect::File(access, files) = fact.effect
            && nearness == Some(Nearness::File)
            && let Some(scopes) = &mut grant
        {
            scopes.retain(|scope| {
                !matches!(scope.subject, Subject::Workspace(_) | Subject::Place(_, _, Depth::All | Depth::Children))
            });
            scopes.push(Scope::place(*access, &files.path, depth_of(&files.extent), fact.risk));
        }
        let denial = match (ruling.cause, fact.effect) {
            (Cause::Doubted(_), Effect::File(access, files)) => {
                vec![Scope::place(*access, &files.path, depth_of(&files.extent), fact.risk)]
            }
            _ => denial_scopes(fact, layout),
        };
        if nearness == Some(Nearness::Request) {
            grant = None;
        }
        Self {
            allowed: ruling.verdict == Verdict::Allow,
            risk: actor_risk(fact, fact.full_risk()),
            grant,
            denial,
            guarded: fact.alarm.is_some(),
            grantable: !fact.alarm.as_ref().is_some_and(|alarm| alarm.kind.is_final())
                && !matches!(ruling.cause, Cause::Rule(hit) if hit.is_organisations()),
        }
    }
}

fn grant_scopes(fact: &Fact<'_>, rules: &Rulebook<'_>) -> Option<Vec<Scope>> {
    let (needs, layout) = (rules.needs(fact)?, rules.layout());
    let mut scopes = guarded_places(fact);
    if scopes.is_empty() || !matches!(fact.effect, Effect::File(_, files) if files.extent == Extent::One) {
        scopes.extend(needs.into_iter().map(|need| match need {
            Need::Scope(scope) => scope,
            Need::Files(Access::List, files) if layout.zone(&files.path) == Zone::Workspace => {
                Scope::around(Access::Read, files, fact.risk, layout)
            }
            Need::Files(access, files) => Scope::around(access, files, fact.risk, layout),
        }));
    }
    Some(scopes)
}

fn denial_scopes(fact: &Fact<'_>, layout: &Layout) -> Vec<Scope> {
    // What can't be worked out may be as bad as the worst that can.
    let risk = if let Effect::Unknown(_) = fact.effect { Risk::Destructive } else { fact.full_risk() };
    let actor = Scope::actor(fact.part, actor_risk(fact, risk));
    let mut scopes = Scope::destinations(fact);
    match fact.effect {
        Effect::File(..) if fact.alarm.is_some() => return guarded_places(fact),
        Effect::File(access, files) if fact.part.actor == Actor::Builtin || fact.abroad => {
            scopes.push(Scope::around(*access, files, fact.risk, layout));
            if *access <= Access::Read {
                return scopes;
            }
        }
        Effect::File(access, files) => {
            let sweeping = files.extent != Extent::One || layout.roots.contains(&files.path);
            if *access == Access::Delete || *access != Access::List && !sweeping {
                scopes.push(Scope::place(*access, &files.path, depth_of(&files.extent), fact.risk));
            }
        }
        Effect::Act(act) => scopes.extend(Scope::capabilities(act)),
        Effect::Fetch(_) | Effect::Unknown(_) => {}
    }
    let to_recipient = scopes.iter().any(|scope| matches!(scope.subject, Subject::Recipient { .. }));
    let sends = to_recipient && matches!(fact.part.actor, Actor::Tool(_));

    scopes.splice(..0, actor.filter(|_| !sends));
    scopes
}

fn guarded_places(fact: &Fact<'_>) -> Vec<Scope> {
    let (Some(alarm), Effect::File(access, _)) = (&fact.alarm, fact.effect) else { return Vec::new() };
    let risk = fact.risk.min(Risk::Ordinary);
    alarm.places.iter().map(|place| Scope::place(*access, place, Depth::Itself, risk)).collect()
}

fn depth_of(extent: &Extent) -> Depth {
    if *extent == Extent::One { Depth::Itself } else { Depth::All }
}

/// `scopes` and `more`, with each subject once, at its highest risk. `None` if there are too many.
fn merged(mut scopes: Vec<Scope>, more: Vec<Scope>) -> Option<Vec<Scope>> {
    for scope in more {
        match scopes.iter_mut().find(|known| known.subject == scope.subject) {
            Some(known) => known.risk = known.risk.max(scope.risk),
            None => scopes.push(scope),
        }
        if scopes.len() > MAX_SCOPES {
            return None;
        }
    }
    Some(scopes)
}

fn is_filter(part: &Part) -> bool {
    part.effects.iter().all(|effect| matches!(effect, Effect::Act(act) if act.capability == capability::TEXT_PROCESS))
}

fn holds_no_secret(scope: &Scope) -> bool {
    let text = match &scope.subject {
        Subject::Place(_, path, _) | Subject::Pattern(_, path, _) => path.as_str(),
        Subject::Targeted { to, .. } => &to.to_string(),
        Subject::Program { name: text, .. } | Subject::Recipient { to: text, .. } | Subject::Host(text) => text,
        Subject::Capability { package: Some(package), .. } => package,
        _ => "",
    };
    matches!(redact(text), Cow::Borrowed(_))
}

/// Whether denying `scopes` would block the call itself.
fn blocks(scopes: &[Scope], call: &Call, action: &Action, situation: Situation<'_>) -> bool {
    let denials = RuleSet::from_iter([Rule::answered(Verdict::Block, scopes.to_vec())]);
    let rules = Rulebook::only(&denials, call, action, situation);
    let mut blocked = false;
    for part in &action.parts {
        Fact::each(part, action, situation, |fact| blocked |= rules.denying(&fact).is_some());
    }
    blocked
}
