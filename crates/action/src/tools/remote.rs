//! Calls that Hermes carries out on another machine or in a container, by its `terminal.backend`.

use super::{analyze, usual_name};
use crate::paths::{Extent, MemoryDisk};
use crate::words::listed;
use crate::{Access, Act, Action, Actor, Call, Context, Effect, Part, Risk, Target, capability};

/// The tools whose commands and paths are the backend's.
const FOLLOW_THE_BACKEND: &str = "terminal process execute_code read_file write_file patch search_files";

/// As [`analyze`], where Hermes's commands run on `backend`, such as `ssh` or `docker`. `None` is this machine.
///
/// The disk here says nothing of that one, so it isn't asked. Paths stay in the action, for guards and prohibitions to
/// know them by name, but one more part makes every change there reach past the workspace.
pub fn analyze_on(backend: Option<&str>, call: &Call, context: Context<'_>) -> Action {
    let is_elsewhere = |backend: &&str| *backend != "local" && listed(FOLLOW_THE_BACKEND, usual_name(&call.tool));
    let Some(backend) = backend.filter(is_elsewhere) else { return analyze(call, context) };
    let mut action = analyze(call, Context { disk: &MemoryDisk::default(), ..context });
    let (name, does) = match action.effects().map(risk_elsewhere).max() {
        None | Some(Risk::Inspect) => (capability::REMOTE_READ, "reads"),
        Some(Risk::Destructive) => (capability::REMOTE_DELETE, "deletes a folder"),
        Some(_) => (capability::REMOTE_RUN, "changes files or runs programs"),
    };
    let effects = capability::act(name).map(|act| {
        let summary = format!("{does} on Hermes's `{backend}` backend, whose files the gate can't see").into();
        Effect::Act(Act { summary, targets: vec![Target::Name(backend.into())], ..act })
    });
    let text = format!("{} on {backend}", call.tool);
    action.parts.push(Part::new(text, Actor::Tool(call.tool.clone()), Vec::from_iter(effects)));
    action
}

/// What `effect` adds by happening elsewhere. An act that is more than ordinary is already judged for itself.
fn risk_elsewhere(effect: &Effect) -> Risk {
    match effect {
        Effect::File(Access::List | Access::Read, _) | Effect::Fetch(_) => Risk::Inspect,
        Effect::File(Access::Delete, files) if files.extent != Extent::One => Risk::Destructive,
        Effect::Act(act) => act.risk.min(Risk::Outward),
        Effect::File(..) | Effect::Unknown(_) => Risk::Outward,
    }
}
