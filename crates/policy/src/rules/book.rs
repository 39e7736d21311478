//! Looks the effects of one call up in the chat's rules and the saved ones.

use std::cell::OnceCell;

use hermes_gate_action::paths::{AbsPath, Extent, Files, Layout, Zone};
use hermes_gate_action::redact::redact;
use hermes_gate_action::words::shortened;
use hermes_gate_action::{Access, Action, Actor, Call, Effect, Part, Risk};
use serde_json::Value;

use super::scope::{Scope, Subject, actor_risk, needs_exact};
use super::set::strictest;
use super::{Rule, RuleSet};
use crate::fact::Fact;
use crate::ruling::{Cause, Ruling};
use crate::{Mode, Situation, Verdict, digest};

const MAX_LABEL_CHARS: usize = 60;
/// Arguments that say how long to wait for a call, not what it does.
const INCIDENTAL_ARGS: &[&str] = &["timeout", "notify_on_complete"];

pub(crate) struct Rulebook<'a> {
    call: &'a Call,
    action: &'a Action,
    situation: Situation<'a>,
    request: OnceCell<Scope>,
}

/// One thing that must be granted for an effect to run.
pub(super) enum Need<'a> {
    Scope(Scope),
    Files(Access, &'a Files),
}

impl Cause<'_> {
    /// Whether it questions some files among others, so that only a grant for the very file answers it.
    pub(super) fn is_about_a_place(self) -> bool {
        match self {
            Cause::Rule { rule, .. } => {
                rule.verdict == Verdict::Ask && matches!(rule.scope.subject, Subject::Place(..))
            }
            cause => matches!(cause, Cause::Doubted(_)),
        }
    }
}

impl<'a> Rulebook<'a> {
    pub(crate) fn new(call: &'a Call, action: &'a Action, situation: Situation<'a>) -> Self {
        Self { call, action, situation, request: OnceCell::new() }
    }

    /// The strictest rule that denies or asks about `fact`.
    pub(crate) fn holding(&self, fact: &Fact<'_>) -> Option<Ruling<'a>> {
        let sets = self.sets().into_iter().filter(|(rules, _)| rules.has_holds());
        let found = sets.filter_map(|(rules, saved)| Some(ruling(self.holding_in(rules, fact)?, saved)));
        found.reduce(|first, second| if second.verdict > first.verdict { second } else { first })
    }

    /// A rule that allows `fact`, if all that it needs is granted.
    pub(crate) fn granting(&self, fact: &Fact<'_>) -> Option<Ruling<'a>> {
        if !self.sets().iter().any(|(rules, _)| rules.has_allows()) {
            return None;
        }
        self.granting_request().or_else(|| {
            if let (Some(_), Effect::File(access, files @ Files { extent: Extent::One, .. })) =
                (&fact.alarm, fact.effect)
                && let Some(ruling) = self.granting_target(*access, &files.path)
                && !needs_exact(fact, self.layout())
            {
                return Some(ruling);
            }
            // Where the mode would run the program in the workspace, only the folder is in question.
            let program_is_free =
                self.situation.mode >= Mode::AutoApprove && fact.abroad && fact.risk <= Risk::Ordinary;
            let needs = needs(fact, self.layout())?
                .into_iter()
                .filter(|need| !program_is_free || matches!(need, Need::Files(..)));
            let rulings = needs.map(|need| self.find(|rules| self.meets(rules, &need, fact)));
            rulings.collect::<Option<Vec<_>>>()?.first().copied()
        })
    }

    pub(crate) fn granting_request(&self) -> Option<Ruling<'a>> {
        self.find(|rules| rules.has_requests().then(|| rules.allowing(self.request()))?)
    }

    pub(crate) fn granting_target(&self, access: Access, target: &AbsPath) -> Option<Ruling<'a>> {
        self.find(|rules| rules.allowing_target(access, target))
    }

    /// Whether the user has answered, in this chat, the very question that `cause` raises about `fact`.
    pub(crate) fn settles(&self, cause: Cause<'_>, fact: &Fact<'_>) -> bool {
        let session = self.situation.session;
        let met = |need: &Need<'_>| self.meets(session, need, fact).is_some();
        session.has_requests() && session.allowing(self.request()).is_some()
            || match (cause, fact.effect) {
                (_, Effect::File(access, files)) if cause.is_about_a_place() => {
                    session.allowing_target(*access, &files.path).is_some()
                }
                (Cause::Rule { rule, .. }, _) if matches!(rule.scope.subject, Subject::Request { .. }) => false,
                _ => needs(fact, self.layout()).is_some_and(|needs| needs.iter().all(met)),
            }
    }

    /// The scope of this exact request.
    pub(super) fn request(&self) -> &Scope {
        self.request.get_or_init(|| {
            let mut args = self.call.args.clone();
            args.retain(|name, _| !INCIDENTAL_ARGS.contains(&name.as_str()));
            let mut args = Value::Object(args);
            args.sort_all_objects();
            let files = self.action.effects().filter_map(|effect| match effect {
                Effect::File(_, files) => Some(files.path.as_str()),
                _ => None,
            });
            let texts = self.action.parts.iter().map(|part| part.text.as_str());
            let shown = self.call.text("command").or(self.call.text("code")).unwrap_or(&self.call.tool);
            let subject = Subject::Request {
                hash: digest_all([self.call.tool.as_str(), &args.to_string()].into_iter()),
                effects: digest_all(texts.chain(files).chain([self.situation.context.cwd.as_str()])),
                label: label(shown),
            };
            Scope { subject, risk: Risk::Unbounded }
        })
    }

    fn layout(&self) -> &Layout {
        self.situation.context.layout
    }

    fn sets(&self) -> [(&'a RuleSet, bool); 2] {
        [(self.situation.session, false), (self.situation.saved, true)]
    }

    fn find(&self, look: impl Fn(&'a RuleSet) -> Option<&'a Rule>) -> Option<Ruling<'a>> {
        let mut sets = self.sets().into_iter().filter(|(rules, _)| rules.has_allows());
        sets.find_map(|(rules, saved)| Some(ruling(look(rules)?, saved)))
    }

    fn meets(&self, rules: &'a RuleSet, need: &Need<'_>, fact: &Fact<'_>) -> Option<&'a Rule> {
        match need {
            Need::Scope(scope) => rules.allowing(scope),
            Need::Files(access, files) => self
                .in_workspace(*access, files, fact.risk)
                .and_then(|scope| rules.allowing(&scope))
                .or_else(|| rules.allowing_files(*access, files, fact.risk)),
        }
    }

    fn holding_in(&self, rules: &'a RuleSet, fact: &Fact<'_>) -> Option<&'a Rule> {
        let mut scopes = Scope::destinations(fact);
        scopes.extend(Scope::actor(fact.part, actor_risk(fact, fact.full_risk())));
        if rules.has_requests() {
            scopes.push(self.request().clone());
            // One effect is enough to hold the part, and its text may be long.
            scopes.extend(
                fact.part
                    .effects
                    .first()
                    .filter(|first| std::ptr::eq(*first, fact.effect))
                    .and_then(|_| code_scope(fact.part)),
            );
        }
        let mut place = None;
        match fact.effect {
            Effect::Act(act) => scopes.extend(Scope::capabilities(act)),
            Effect::File(access, files) => {
                scopes.extend(self.in_workspace(*access, files, fact.risk));
                place = rules.holding_files(*access, files, fact.risk);
            }
            _ => {}
        }
        strictest(place.into_iter().chain(scopes.iter().filter_map(|scope| rules.holding(scope))))
    }

    fn in_workspace(&self, access: Access, files: &Files, risk: Risk) -> Option<Scope> {
        let inside = self.layout().zone(&files.path) == Zone::Workspace;
        inside.then_some(Scope { subject: Subject::Workspace(access), risk })
    }
}

/// All that must be granted for `fact` to run; `None` if only the exact request will do.
pub(super) fn needs<'f>(fact: &Fact<'f>, layout: &Layout) -> Option<Vec<Need<'f>>> {
    if needs_exact(fact, layout) {
        return None;
    }
    let mut scopes = Scope::destinations(fact);
    // The grant for a recipient names its tool.
    let has_recipient = scopes.iter().any(|scope| matches!(scope.subject, Subject::Recipient { .. }));
    let actor = Scope::actor(fact.part, actor_risk(fact, fact.risk))
        .filter(|actor| !has_recipient || !matches!(actor.subject, Subject::Tool(_)));
    let files = match fact.effect {
        Effect::File(access, files) if actor.is_none() || fact.abroad => Some(Need::Files(*access, files)),
        _ => None,
    };
    scopes.splice(..0, actor);
    Some(scopes.into_iter().map(Need::Scope).chain(files).collect())
}

/// The scope that denies the inline code of `part` in whichever command it is wrapped.
pub(super) fn code_scope(part: &Part) -> Option<Scope> {
    let subject = || Subject::Request {
        hash: digest_all([part.text.trim()].into_iter()),
        effects: String::new(),
        label: label(&part.text),
    };
    (part.actor == Actor::Inline).then(|| Scope { subject: subject(), risk: Risk::Unbounded })
}

fn label(text: &str) -> String {
    shortened(redact(text).trim(), MAX_LABEL_CHARS).into()
}

fn ruling(rule: &Rule, saved: bool) -> Ruling<'_> {
    Ruling { verdict: rule.verdict, cause: Cause::Rule { rule, saved } }
}

fn digest_all<'t>(texts: impl Iterator<Item = &'t str>) -> String {
    let framed = texts.map(|text| [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat());
    digest(framed.collect::<Vec<_>>().concat(), 32)
}
