//! One effect, with all that is known about it before any rule or mode is consulted.

use hermes_gate_action::paths::{Extent, Files};
use hermes_gate_action::{Access, Action, Class, Context, Effect, Part, Risk};

use crate::guards::Alarm;
use crate::undo::Loss;
use crate::{Situation, ordinary};

const MAX_URL_BYTES: usize = 64 * 1024;
const RECENT_PARTS: usize = 32;

pub(crate) struct Fact<'a> {
    pub(crate) part: &'a Part,
    pub(crate) effect: &'a Effect,
    /// What is at stake, wherever it happens.
    pub(crate) risk: Risk,
    /// Whether it reaches somebody's files outside the workspace.
    pub(crate) abroad: bool,
    pub(crate) alarm: Option<Alarm>,
    pub(crate) loss: Loss,
}

impl<'a> Fact<'a> {
    pub(crate) fn unguarded(part: &'a Part, effect: &'a Effect, action: &Action, context: Context<'_>) -> Self {
        let at_home = counterpart(effect, context);
        let judged = at_home.as_ref().unwrap_or(effect);
        let (risk, abroad) = (ordinary::risk(judged, action, context), ordinary::is_abroad(judged, context.layout));
        Self { part, effect, risk, abroad, alarm: None, loss: Loss::None }
    }

    /// Visits each effect of `part`, and the same again wherever a pattern leads through a link. A part that can't be
    /// worked out is taken to read and write the guarded files that it names.
    pub(crate) fn each(part: &Part, action: &Action, situation: Situation<'_>, mut visit: impl FnMut(Fact<'_>)) {
        let context = situation.context;
        if part.effects.iter().any(|effect| matches!(effect, Effect::Unknown(_))) {
            for (effect, alarm) in situation.guards.mentioned_in(&part.text, context) {
                visit(Fact { alarm: Some(alarm), ..Fact::unguarded(part, &effect, action, context) });
            }
        }
        let mut visit = |effect: &Effect| {
            // The earlier part's alarm holds for the whole call, so a loop costs one look through the folder.
            let alarm =
                if is_repeated_sweep(effect, part, action) { None } else { situation.guards.inspect(effect, context) };
            let fact = Fact::unguarded(part, effect, action, context);
            let loss = Loss::of(effect, fact.risk, part, action, situation);
            let risk = if loss == Loss::OnlyCopy { Risk::Destructive } else { fact.risk };
            visit(Fact { alarm, loss, risk, ..fact });
        };
        for effect in &part.effects {
            match effect {
                _ if oversize(effect).is_some() => {}
                Effect::File(_, files) if files.path.is_stream() => {}
                Effect::File(access, files) if *access != Access::List => {
                    visit(effect);
                    // What is guarded or forbidden in the workspace is so in each worktree.
                    counterpart(effect, context).iter().for_each(&mut visit);
                    for linked in files.through_links(context.disk) {
                        // Deleting a link leaves its target alone.
                        if *access != Access::Delete || matches!(linked.extent, Extent::Matching { .. }) {
                            visit(&Effect::File(*access, linked));
                        }
                    }
                }
                _ => visit(effect),
            }
        }
    }

    /// What is at stake, given where it happens.
    pub(crate) fn full_risk(&self) -> Risk {
        if self.abroad || self.alarm.is_some() { self.risk.max(Risk::Outward) } else { self.risk }
    }
}

/// Whether `effect` reaches many files, and one of the parts just ahead of `part` has it too.
fn is_repeated_sweep(effect: &Effect, part: &Part, action: &Action) -> bool {
    let earlier = action.parts.iter().rev().skip_while(|other| !std::ptr::eq(*other, part)).skip(1);
    matches!(effect, Effect::File(_, files) if files.extent != Extent::One)
        && earlier.take(RECENT_PARTS).any(|other| other.effects.contains(effect))
}

/// The same effect in the workspace, if `effect` happens in another worktree of its repository.
fn counterpart(effect: &Effect, context: Context<'_>) -> Option<Effect> {
    let Effect::File(access, files) = effect else { return None };
    Some(Effect::File(
        *access,
        Files { path: context.counterpart(&files.path)?, extent: files.extent.clone(), via: None },
    ))
}

/// Why `effect` is too large to be judged, if it is.
pub(crate) fn oversize(effect: &Effect) -> Option<&'static str> {
    match effect {
        Effect::File(_, files) if files.path.as_str().len() > Files::MAX_PATH_BYTES => {
            Some("A path is longer than 4 KiB")
        }
        Effect::Fetch(url) if url.len() > MAX_URL_BYTES => Some("A URL is longer than 64 KiB"),
        _ => None,
    }
}

/// The highest risk class among the effects of `action`.
pub fn highest_class(action: &Action) -> Class {
    action.effects().map(class_of).max().unwrap_or(Class::Read)
}

/// The risk class of `effect`.
pub fn class_of(effect: &Effect) -> Class {
    match effect {
        Effect::File(Access::List | Access::Read, _) | Effect::Fetch(_) => Class::Read,
        Effect::File(Access::Write, _) => Class::LocalWrite,
        Effect::File(Access::Delete, _) => Class::Delete,
        Effect::Act(act) => act.class,
        Effect::Unknown(_) => Class::Unknown,
    }
}
