//! Runs the examples that policy files carry: the work of `hermes-gate rules test`.

use hermes_gate_action::paths::{Disk, Footprint, Layout};
use hermes_gate_action::{Context, analyze};

use crate::sandbox::Confinement;
use crate::task::TaskPolicy;
use crate::{Config, Decision, Example, Guards, Layer, OwnPlaces, PolicyFile, Situation, decide};

/// An example, with the verdict that it gets.
pub struct Trial<'a> {
    pub file: &'a PolicyFile,
    pub example: &'a Example,
    pub decision: Decision,
}

/// Each example is a fresh chat. A repository's allow rules count, and the user's saved rules don't.
pub fn try_examples<'a>(config: &'a Config, layout: &Layout, disk: &dyn Disk) -> Vec<Trial<'a>> {
    let (footprint, task) = (Footprint::default(), TaskPolicy::default());
    let context = config.context(layout, disk, &footprint);
    let guards = Guards::new(config, context, &OwnPlaces::default());
    let proposed = config.policies.iter().flat_map(|file| file.proposed.iter().cloned()).collect();
    // A machine that tests the rules need not have the sandbox that they require.
    let confinement = if config.sandbox.required { Confinement::Confined } else { Confinement::Unconfined };
    let examples = config.policies.iter().flat_map(|file| file.examples.iter().map(move |example| (file, example)));
    let trial = |(file, example): (&'a PolicyFile, &'a Example)| {
        let folder =
            file.path.parent().filter(|folder| file.layer == Layer::Repository && layout.roots.contains(folder));
        let context = Context { cwd: folder.as_ref().unwrap_or(context.cwd), ..context };
        let situation = Situation {
            saved: &proposed,
            confinement,
            ..Situation::new(example.mode, context, config, &guards, &task)
        };
        Trial { file, example, decision: decide(&example.call, &analyze(&example.call, context), situation) }
    };
    examples.map(trial).collect()
}
