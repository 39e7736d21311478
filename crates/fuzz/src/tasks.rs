//! A file's name, a command, and then that file, which holds a project's tasks.

use hermes_gate_action::redact::redact;
use hermes_gate_action::{Call, Context, analyze};
use hermes_gate_policy::{Mode, Situation, decide};

use crate::project::{PLAIN, fields};

pub fn read(input: &[u8]) {
    let input = String::from_utf8_lossy(input);
    let [name, command, text] = fields(&input);
    redact(&input);
    PLAIN.with(|project| {
        let (disk, call) = (&project.disk.clone().file(&format!("/ws/{name}"), text), Call::terminal(command));
        let situation = project.situation(Mode::AutoApprove);
        let context = Context { disk, ..situation.context };
        let action = analyze(&call, context);
        assert!(!action.parts.is_empty());
        decide(&call, &action, Situation { context, ..situation });
    });
}
