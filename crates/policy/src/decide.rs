//! The order of decision.

use std::borrow::Cow;

use hermes_gate_action::paths::{AbsPath, Layout};
use hermes_gate_action::{Action, Call, Class, Context, Part};
use serde::{Deserialize, Serialize};

use crate::task::TaskPolicy;
use crate::{Config, Millis, Mode, RuleSet};

/// Mildest first, so that the strictest is the maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    Allow,
    Ask,
    Block,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub verdict: Verdict,
    /// One sentence for a person. Not redacted.
    pub reason: String,
    /// The stable name of the rule that gave the verdict, such as `secret` or `mode-manual`.
    pub rule: Cow<'static, str>,
    /// The highest class among the call's effects.
    pub class: Class,
    /// The parts that are not allowed, by index.
    pub raised: Vec<usize>,
    /// Whether an allow rests on a grant or a saved rule, and not on the mode alone.
    pub granted: bool,
    /// The task line that blocks the call, if one does.
    pub prohibition: Option<u32>,
    /// Whether a permit from a model's draft could still change the verdict.
    pub awaits_draft: bool,
}

/// All that a verdict depends on besides the call.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub mode: Mode,
    pub context: Context<'a>,
    pub config: &'a Config,
    pub guards: &'a Guards,
    /// This chat's grants and denials.
    pub session: &'a RuleSet,
    pub saved: &'a RuleSet,
    pub task: &'a TaskPolicy,
    pub now: Millis,
    /// Whether a question would be answered "yes" with nobody there, as under `cron_mode: approve`.
    pub waved_through: bool,
    /// Whether another plugin also decides tool calls.
    pub plugin_conflict: bool,
}

/// The places that the guards watch, worked out once for each configuration.
#[derive(Clone, Debug, Default)]
pub struct Guards {}

/// What belongs to the gate, beyond the places that are the same on every machine.
#[derive(Clone, Debug, Default)]
pub struct OwnPlaces {
    /// Its code, its storage, Hermes's installation.
    pub paths: Vec<AbsPath>,
    /// Loopback ports, such as the dashboard's.
    pub ports: Vec<u16>,
}

impl Guards {
    pub fn new(_config: &Config, _context: Context<'_>, _own: &OwnPlaces) -> Self {
        Self {}
    }
}

/// The verdict on `call`, whose effects are `action`. It can't fail.
pub fn decide(_call: &Call, action: &Action, situation: Situation<'_>) -> Decision {
    Decision {
        verdict: if situation.mode == Mode::DenyAll { Verdict::Block } else { Verdict::Ask },
        reason: "Nothing grants this.".into(),
        rule: "mode-manual".into(),
        class: Class::Unknown,
        raised: (0..action.parts.len()).collect(),
        granted: false,
        prohibition: None,
        awaits_draft: false,
    }
}

/// What `part` does, in plain words: "Deletes src and all that is in it".
pub fn explain(part: &Part, _layout: &Layout) -> String {
    part.text.clone()
}
