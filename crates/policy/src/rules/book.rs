//! Looks the effects of one call up in the rules of all layers.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use hermes_gate_action::paths::{Files, Layout, Zone};
use hermes_gate_action::{Access, Action, Actor, Call, Effect, Part, Risk};

use super::command::{Called, Command, Mentions};
use super::scope::{Scope, Subject, actor_risk, is_privileged};
use super::shelf::{Hit, Shelf};
use super::target::Located;
use super::{Layer, RuleSet};
use crate::fact::Fact;
use crate::{Situation, Verdict, ordinary};

pub(crate) struct Rulebook<'a> {
    pub(super) call: &'a Call,
    pub(super) action: &'a Action,
    pub(super) situation: Situation<'a>,
    /// The organisation's come first, so that they are the ones to be named.
    sets: [&'a RuleSet; 4],
    request: OnceCell<Scope>,
    /// For the part that was looked at last, by its address. All its effects share them.
    commands: RefCell<Option<(*const Part, Rc<CommandHits<'a>>)>>,
}

/// The typed commands that match one part.
#[derive(Default)]
pub(super) struct CommandHits<'a> {
    holding: Vec<Hit<'a>>,
    pub(super) allowing: Vec<Admission<'a>>,
}

/// An allow rule's command that matches one of a part's.
pub(super) struct Admission<'a> {
    pub(super) hit: Hit<'a>,
    pub(super) command: &'a Command,
    pub(super) how: Match,
    /// Whether the rule leaves the subcommand or the script open, as `git` and `bash` do.
    pub(super) is_family: bool,
}

/// Which command of a part an allow rule has matched.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Match {
    Own,
    /// One that runs the script in which the part stands.
    Script,
    /// One among whose operands the part is spelled out, as with `ssh host uptime`.
    Operands,
}

impl<'a> Rulebook<'a> {
    pub(crate) fn new(call: &'a Call, action: &'a Action, situation: Situation<'a>) -> Self {
        let Situation { config, session, saved, .. } = situation;
        Self::of([&config.organisation.rules, session, saved, &config.rules], call, action, situation)
    }

    /// One that knows of no rules but `rules`.
    pub(super) fn only(rules: &'a RuleSet, call: &'a Call, action: &'a Action, situation: Situation<'a>) -> Self {
        Self::of([rules, RuleSet::none(), RuleSet::none(), RuleSet::none()], call, action, situation)
    }

    fn of(sets: [&'a RuleSet; 4], call: &'a Call, action: &'a Action, situation: Situation<'a>) -> Self {
        Self { call, action, situation, sets, request: OnceCell::new(), commands: RefCell::new(None) }
    }

    pub(crate) fn denying(&self, fact: &Fact<'_>) -> Option<Hit<'a>> {
        self.holding(Verdict::Block, fact, |_| true)
    }

    /// A rule that asks about `fact`, and that no answer in this chat has met. None meets the organisation's.
    pub(crate) fn asking(&self, fact: &Fact<'_>) -> Option<Hit<'a>> {
        self.holding(Verdict::Ask, fact, |hit| hit.is_organisations() || !self.is_answered(hit.nearness(), fact))
    }

    /// The scope of this exact request.
    pub(crate) fn request(&self) -> &Scope {
        self.request.get_or_init(|| Scope::request(self.call, self.action, self.situation.context.cwd))
    }

    pub(crate) fn layout(&self) -> &'a Layout {
        self.situation.context.layout
    }

    pub(super) fn shelves(&self, verdict: Verdict) -> impl Iterator<Item = Shelf<'a>> + use<'a> {
        self.sets.into_iter().filter_map(move |rules| rules.shelf(verdict))
    }

    pub(super) fn locate<'p>(&'p self, part: &'p Part) -> Located<'p> {
        Located { call: self.call, action: self.action, part, context: self.situation.context }
    }

    pub(super) fn in_workspace(&self, access: Access, files: &Files, risk: Risk) -> Option<Scope> {
        let inside = self.layout().zone(&files.path) == Zone::Workspace;
        inside.then_some(Scope { subject: Subject::Workspace(access), risk })
    }

    fn holding(&self, verdict: Verdict, fact: &Fact<'_>, counts: impl Fn(Hit<'a>) -> bool) -> Option<Hit<'a>> {
        self.shelves(verdict).next()?;
        let (scopes, commands) = (self.scopes_of(fact, verdict), self.command_hits(fact.part));
        let counts = |hit: &Hit<'a>| hit.rule.verdict == verdict && counts(*hit);
        let by_effect = self.shelves(verdict).find_map(|shelf| {
            let by_file = || {
                let Effect::File(access, files) = fact.effect else { return None };
                let patterns = || shelf.holding_patterns(*access, files, self.situation.context.disk);
                shelf
                    .holding_places(*access, files, fact.risk)
                    .find(counts)
                    .or_else(|| patterns().into_iter().find(counts))
            };
            by_file().or_else(|| scopes.iter().flat_map(|scope| shelf.holding(scope)).find(counts))
        });
        let by_command = commands.holding.iter().copied().find(counts);
        by_command.into_iter().chain(by_effect).min_by_key(|hit| hit.rule.origin.layer())
    }

    /// Every type of request that `fact` belongs to, places aside.
    fn scopes_of(&self, fact: &Fact<'_>, verdict: Verdict) -> Vec<Scope> {
        let (part, risk) = (fact.part, actor_risk(fact, fact.full_risk()));
        let mut scopes = Scope::destinations(fact);
        scopes.extend(Scope::actor(part, risk));
        scopes.extend(part.callers.iter().map(|caller| Scope::program(&caller.name, is_privileged(part), risk)));
        if self.shelves(verdict).any(Shelf::has_requests) {
            scopes.push(self.request().clone());
            // One effect is enough to hold the part, and its text may be long.
            let is_first = part.effects.first().is_some_and(|first| std::ptr::eq(first, fact.effect));
            scopes.extend(is_first.then(|| Scope::code(part)).flatten());
        }
        match fact.effect {
            Effect::Act(act) => {
                scopes.extend(Scope::capabilities(act).into_iter().chain(Scope::remote_hosts(act)));
                let subject = || Subject::ToolCapability(act.capability.to_string());
                scopes.extend(matches!(part.actor, Actor::Tool(_)).then(|| Scope { subject: subject(), risk }));
            }
            Effect::File(access, files) => scopes.extend(self.in_workspace(*access, files, fact.risk)),
            _ => {}
        }
        scopes
    }

    pub(super) fn command_hits(&self, part: &Part) -> Rc<CommandHits<'a>> {
        let mut last = self.commands.borrow_mut();
        let (_, hits) = match last.take().filter(|(known, _)| std::ptr::eq(*known, part)) {
            Some(known) => last.insert(known),
            None => last.insert((part, Rc::new(self.find_commands(part)))),
        };
        Rc::clone(hits)
    }

    fn find_commands(&self, part: &Part) -> CommandHits<'a> {
        let callers = part.callers.iter().map(|caller| {
            let called = Called { name: &caller.name, arguments: &caller.arguments };
            (called, if caller.runs_script { Match::Script } else { Match::Operands })
        });
        let mut hits = CommandHits::default();
        for (called, how) in Called::own(part).map(|own| (own, Match::Own)).into_iter().chain(callers) {
            for shelf in self.shelves(Verdict::Block).chain(self.shelves(Verdict::Ask)).filter(|it| it.has_commands()) {
                self.add_holding(shelf, &called, part, &mut hits.holding);
            }
            for shelf in self.shelves(Verdict::Allow).filter(|shelf| shelf.has_commands()) {
                // An allow rule is found by a word that the call is sure to have.
                let words = called.mentions(self.layout()).words;
                let (name, mentions) = (called.name.replace(" ./", " "), Mentions { words, ..Mentions::default() });
                let found = shelf.commands(&name, called.arguments, &mentions, &[]);
                let found = found.filter(|(_, command)| command.admits(&called, self.layout()));
                let is_family = |command: &Command| name.split(' ').count() > command.name.split(' ').count();
                hits.allowing.extend(found.map(|(hit, command)| Admission {
                    hit,
                    command,
                    how,
                    is_family: is_family(command),
                }));
            }
        }
        hits
    }

    fn add_holding(&self, shelf: Shelf<'a>, called: &Called<'_>, part: &Part, hits: &mut Vec<Hit<'a>>) {
        let mut mentions = called.mentions(self.layout());
        if std::ptr::eq(called.arguments, &part.arguments) {
            match self.locate(part).implied_words() {
                Some(words) => mentions.words.extend(words.into_iter().map(Into::into)),
                None => mentions.computed = true,
            }
        }
        let files = part.effects.iter().filter_map(|effect| match effect {
            Effect::File(access, files) if *access != Access::List => Some(files.spellings()),
            _ => None,
        });
        let folders: Vec<_> = files.flatten().collect();
        let is_destructive = || {
            let mut risks = part.effects.iter().map(|it| ordinary::risk(it, self.action, self.situation.context));
            risks.any(|risk| risk == Risk::Destructive)
        };
        for name in called.held_names() {
            let found = shelf.commands(&name, called.arguments, &mentions, &folders);
            let held = found.filter(|(_, command)| command.holds((&name, called), &mentions, part, is_destructive));
            // One with arguments is the hardest to answer, so those after it add nothing.
            for (hit, command) in held {
                hits.push(hit);
                if command.has_arguments() {
                    break;
                }
            }
        }
    }
}

impl Hit<'_> {
    pub(crate) fn is_organisations(self) -> bool {
        self.rule.origin.layer() == Layer::Organisation
    }
}
