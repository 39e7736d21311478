//! Command lines that the user asked for word for word.

use std::fmt::Write;

use hermes_gate_action::{Actor, Context, Effect, Part, Risk, capability, shell};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::permit::Case;

const MAX_PARTS: usize = 200;

/// A fingerprint of each part of the commands. It covers the files that the part reaches, so the same words in
/// another folder are another command.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Commands(Vec<String>);

impl Commands {
    pub(super) fn add(&mut self, text: &str, context: Context<'_>) {
        let lines: Vec<_> = text.lines().map(|line| line.trim_start().strip_prefix("$ ").unwrap_or(line)).collect();
        let room = MAX_PARTS.saturating_sub(self.0.len());
        self.0.extend(shell::analyze(&lines.join("\n"), context).parts.iter().take(room).map(fingerprint));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn cover(&self, case: &Case<'_>) -> bool {
        let has = |part: &Part| self.0.contains(&fingerprint(part));
        // What `sh` or `curl -d @-` does depends on what is piped into it.
        let takes_input = match case.effect {
            Effect::Act(act) => act.risk == Risk::Unbounded || act.capability == capability::NETWORK_SEND,
            Effect::Unknown(_) => true,
            Effect::File(..) | Effect::Fetch(_) => false,
        };
        let mut before = case.action.parts.iter().take_while(|part| !std::ptr::eq(*part, case.part));
        !self.is_empty()
            && !matches!(case.part.actor, Actor::Tool(_) | Actor::Builtin)
            && has(case.part)
            && (!takes_input || before.all(|part| part.actor == Actor::Shell && part.effects.is_empty() || has(part)))
    }
}

fn fingerprint(part: &Part) -> String {
    let mut hash = Sha256::new();
    for word in part.text.split_whitespace().filter(|word| *word != "2>&1") {
        hash.update(word.replace('"', "'"));
        hash.update([0]);
    }
    for effect in &part.effects {
        hash.update(match effect {
            Effect::File(_, files) => files.path.as_str(),
            Effect::Fetch(url) => url,
            Effect::Act(act) => &act.capability,
            Effect::Unknown(_) => "?",
        });
        hash.update([0]);
    }
    hash.finalize().iter().take(16).fold(String::new(), |mut hex, byte| {
        // Writing to a string can't fail.
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}
