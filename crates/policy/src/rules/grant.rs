//! What must be granted for an effect to run, and whether it is.

use hermes_gate_action::paths::{AbsPath, Extent, Files};
use hermes_gate_action::{Access, Actor, Effect, Risk};

use super::book::{Admission, Match, Rulebook};
use super::command::Command;
use super::scope::{Scope, Subject, actor_risk, is_privileged, needs_exact};
use super::shelf::{Hit, Shelf};
use super::target::is_bound;
use crate::fact::Fact;
use crate::{Mode, Verdict};

/// One thing that must be granted.
pub(super) enum Need<'a> {
    Scope(Scope),
    Files(Access, &'a Files),
}

/// How near to a call a grant must be, to answer a question that a rule or the user's words raise about it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Nearness {
    /// A grant for its type of request does.
    Type,
    /// For a file, only a grant for that very file does.
    File,
    /// Only a grant for the exact request does.
    Request,
}

impl Hit<'_> {
    pub(crate) fn nearness(self) -> Nearness {
        match &self.scope.subject {
            Subject::Place(..) | Subject::Pattern(..) => Nearness::File,
            Subject::Request { .. } => Nearness::Request,
            Subject::Command(command) if command.has_arguments() => Nearness::Request,
            _ => Nearness::Type,
        }
    }
}

impl<'a> Rulebook<'a> {
    /// A rule that allows `fact`, if all that it needs is granted.
    pub(crate) fn granting(&self, fact: &Fact<'_>) -> Option<Hit<'a>> {
        self.shelves(Verdict::Allow).next()?;
        self.granting_request()
            .or_else(|| self.granting_guarded_file(fact))
            .or_else(|| self.granting_command(fact))
            .or_else(|| self.granting_effect(fact))
            .or_else(|| self.granting_script(fact))
            .or_else(|| self.meeting_all(self.needs(fact)?, fact))
            // A saved rule may cover a program wherever it is aimed.
            .or_else(|| self.meeting_all(self.unbound_needs(fact)?, fact))
    }

    pub(crate) fn granting_request(&self) -> Option<Hit<'a>> {
        self.find(|shelf| shelf.has_requests().then(|| shelf.allowing(self.request()).next())?)
    }

    /// A rule that names `target` itself, as a place or among the words of the command of `fact`.
    pub(crate) fn granting_target(&self, access: Access, target: &AbsPath, fact: &Fact<'_>) -> Option<Hit<'a>> {
        self.find(|shelf| shelf.allowing_target(access, target)).or_else(|| {
            let names = |command: &Command| command.is_closed() && command.places.contains(&(access, target.clone()));
            let hits = self.command_hits(fact.part);
            hits.allowing.iter().find(|it| it.how == Match::Own && names(it.command)).map(|it| it.hit)
        })
    }

    /// Whether the user has, in this chat, given a grant that is near enough to `fact`.
    pub(crate) fn is_answered(&self, nearness: Nearness, fact: &Fact<'_>) -> bool {
        let Some(session) = self.situation.session.shelf(Verdict::Allow) else { return false };
        let met = |need: &Need<'_>| self.meeting(session, need, fact).is_some();
        session.has_requests() && session.allowing(self.request()).next().is_some()
            || match (nearness, fact.effect) {
                (Nearness::Request, _) => false,
                (Nearness::File, Effect::File(access, files)) => {
                    session.allowing_target(*access, &files.path).is_some()
                }
                _ => self.needs(fact).is_some_and(|needs| needs.iter().all(met)),
            }
    }

    /// All that must be granted for `fact` to run; `None` if only the exact request will do.
    ///
    /// What destroys something or leaves the machine is bound to its target.
    pub(super) fn needs<'f>(&self, fact: &Fact<'f>) -> Option<Vec<Need<'f>>> {
        let mut needs = self.unbound_needs(fact)?;
        let (part, privileged) = (fact.part, is_privileged(fact.part));
        let Actor::Program(name) = &part.actor else { return Some(needs) };
        let bound =
            |effect: &'f Effect| if let Effect::Act(act) = effect { Some(act).filter(|it| is_bound(it)) } else { None };
        let program = match (fact.effect, bound(fact.effect).or_else(|| part.effects.iter().find_map(bound))) {
            (Effect::File(access, files), _) if fact.risk == Risk::Destructive => {
                needs.extend((!fact.abroad).then_some(Need::Files(*access, files)));
                vec![Scope::program(name, privileged, Risk::Ordinary)]
            }
            (_, Some(act)) if actor_risk(fact, fact.risk) <= act.risk => {
                let subjects = self.locate(part).destinations(act)?.into_iter();
                let subjects = subjects.map(|to| Subject::Targeted { name: name.to_string(), privileged, to });
                subjects.map(|subject| Scope { subject, risk: act.risk }).collect()
            }
            _ => return Some(needs),
        };
        needs.splice(..1, program.into_iter().map(Need::Scope));
        Some(needs)
    }

    /// The grant for each script in which `fact` stands, outermost first, if it is ordinary work.
    pub(super) fn scripts_of<'f>(&self, fact: &Fact<'f>) -> impl Iterator<Item = Scope> + use<'f> {
        let is_ordinary = fact.full_risk() <= Risk::Ordinary;
        let scripts = fact.part.callers.iter().rev().filter(move |caller| caller.runs_script && is_ordinary);
        let privileged = is_privileged(fact.part);
        scripts.map(move |caller| Scope::program(&caller.name, privileged, Risk::Ordinary))
    }

    /// The program or tool comes first.
    fn unbound_needs<'f>(&self, fact: &Fact<'f>) -> Option<Vec<Need<'f>>> {
        if needs_exact(fact, self.layout()) {
            return None;
        }
        let destinations = Scope::destinations(fact);
        // The grant for a recipient names its tool.
        let has_recipient = destinations.iter().any(|scope| matches!(scope.subject, Subject::Recipient { .. }));
        let actor = Scope::actor(fact.part, actor_risk(fact, fact.risk))
            .filter(|actor| !has_recipient || !matches!(actor.subject, Subject::Tool(_)));
        let files = match fact.effect {
            Effect::File(access, files) if actor.is_none() || fact.abroad => Some(Need::Files(*access, files)),
            _ => None,
        };
        Some(actor.into_iter().chain(destinations).map(Need::Scope).chain(files).collect())
    }

    fn granting_guarded_file(&self, fact: &Fact<'_>) -> Option<Hit<'a>> {
        let Effect::File(access, Files { path, extent: Extent::One, .. }) = fact.effect else { return None };
        fact.alarm.as_ref().filter(|_| !needs_exact(fact, self.layout()))?;
        self.granting_target(*access, path, fact)
    }

    fn granting_command(&self, fact: &Fact<'_>) -> Option<Hit<'a>> {
        self.shelves(Verdict::Allow).find(|shelf| shelf.has_commands())?;
        let hits = self.command_hits(fact.part);
        hits.allowing.iter().find(|admission| self.covers(admission, fact)).map(|admission| admission.hit)
    }

    /// Whether a typed command that has matched covers `fact`. It does up to the risk of what was typed.
    fn covers(&self, &Admission { hit, command, how, is_family }: &Admission<'_>, fact: &Fact<'_>) -> bool {
        let (part, typed_risk) = (fact.part, hit.scope.risk);
        let limit = match how {
            _ if is_privileged(part) && !command.privileged => return false,
            Match::Operands if !command.is_closed() => return false,
            Match::Own if part.actor == Actor::Inline => return false,
            _ if is_family => Risk::Ordinary,
            Match::Own | Match::Operands => typed_risk,
            Match::Script => typed_risk.clamp(Risk::Ordinary, Risk::Outward),
        };
        let is_exact = needs_exact(fact, self.layout()) && (how != Match::Script || fact.full_risk() > Risk::Ordinary);
        match fact.effect {
            Effect::Unknown(why) if how == Match::Script => why.is_merely_unreadable() && limit > Risk::Ordinary,
            Effect::Unknown(why) => why.is_merely_unreadable() && command.unlisted && !is_family,
            _ if is_exact => false,
            Effect::File(access, files) if fact.abroad || fact.risk > Risk::Ordinary => {
                let names = |(named, place): &(Access, AbsPath)| named >= access && files.path.is_within(place);
                let names_none = command.operands.is_empty() && !fact.abroad && fact.risk <= limit;
                how != Match::Script && (names_none || command.places.iter().any(names))
            }
            _ => {
                let is_recipient = |scope: &Scope| matches!(scope.subject, Subject::Recipient { .. });
                let is_unnamed = || command.operands.is_empty() && Scope::destinations(fact).iter().any(is_recipient);
                actor_risk(fact, fact.risk) <= limit && !is_unnamed()
            }
        }
    }

    /// A typed place or host covers that effect, by whichever program.
    fn granting_effect(&self, fact: &Fact<'_>) -> Option<Hit<'a>> {
        let is_typed = |hit: &Hit<'a>| hit.rule.text.is_some();
        if needs_exact(fact, self.layout()) {
            return None;
        }
        let scope = match fact.effect {
            Effect::File(access, files) => {
                let named = self.find(|shelf| shelf.allowing_files(*access, files, fact.risk).find(is_typed));
                if named.is_some() {
                    return named;
                }
                self.in_workspace(*access, files, fact.risk)?
            }
            Effect::Fetch(_) => Scope::destinations(fact).pop()?,
            _ => return None,
        };
        self.find(|shelf| shelf.allowing(&scope).find(is_typed))
    }

    fn granting_script(&self, fact: &Fact<'_>) -> Option<Hit<'a>> {
        self.scripts_of(fact).find_map(|script| self.find(|shelf| shelf.allowing(&script).next()))
    }

    fn meeting_all(&self, needs: Vec<Need<'_>>, fact: &Fact<'_>) -> Option<Hit<'a>> {
        // Where the mode would run the program in the workspace, only the folder is in question.
        let program_is_free = self.situation.mode >= Mode::AutoApprove && fact.abroad && fact.risk <= Risk::Ordinary;
        let needs = needs.iter().filter(|need| !program_is_free || matches!(need, Need::Files(..)));
        let hits: Option<Vec<_>> = needs.map(|need| self.find(|shelf| self.meeting(shelf, need, fact))).collect();
        hits?.first().copied()
    }

    fn meeting(&self, shelf: Shelf<'a>, need: &Need<'_>, fact: &Fact<'_>) -> Option<Hit<'a>> {
        match need {
            Need::Scope(scope) => shelf.allowing(scope).next(),
            Need::Files(access, files) => self
                .in_workspace(*access, files, fact.risk)
                .and_then(|scope| shelf.allowing(&scope).next())
                .or_else(|| shelf.allowing_files(*access, files, fact.risk).next()),
        }
    }

    fn find(&self, look: impl Fn(Shelf<'a>) -> Option<Hit<'a>>) -> Option<Hit<'a>> {
        self.shelves(Verdict::Allow).find_map(look)
    }
}
