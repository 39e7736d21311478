//! The chat before a request of `hermes-gate check`, and the task policy that it gives.

use hermes_gate_action::{Call, analyze};
use serde::Deserialize;
use serde_json::Value;

use crate::ruling::PROPOSAL;
use crate::task::{Draft, TaskPolicy};
use crate::{Mode, Situation, decide};

/// One entry of a request's `prompts`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "a message, or an object with `say`, with `agent`, or with `tool` and `args`")]
pub enum Prompt {
    /// What the user typed.
    Typed(String),
    /// The same, with a model's recorded answer: its text, or the JSON in it.
    Drafted { say: String, draft: Option<Value> },
    /// The agent's closing words.
    Agent { agent: String },
    /// A call that ran.
    Ran(Call),
}

impl From<String> for Prompt {
    fn from(message: String) -> Self {
        Self::Typed(message)
    }
}

/// The prompts of the last request, so that one which goes on with the same chat hears only what is new.
#[derive(Default)]
pub(crate) struct History {
    heard: Vec<Prompt>,
    task: TaskPolicy,
}

impl History {
    /// The policy after `prompts`.
    pub(crate) fn replay(&mut self, prompts: Vec<Prompt>, situation: Situation<'_>) -> &TaskPolicy {
        if !prompts.starts_with(&self.heard) {
            *self = Self::default();
        }
        for prompt in prompts.iter().skip(self.heard.len()) {
            hear(&mut self.task, prompt, situation);
        }
        self.task.take_changes();
        self.heard = prompts;
        &self.task
    }
}

fn hear(task: &mut TaskPolicy, prompt: &Prompt, situation: Situation<'_>) {
    let Situation { config, context, now, .. } = situation;
    match prompt {
        Prompt::Typed(say) | Prompt::Drafted { say, draft: None } => drop(task.hear(say, config, context, now)),
        Prompt::Drafted { say, draft: Some(draft) } => {
            task.hear(say, config, context, now);
            match Draft::parse(&draft.as_str().map_or_else(|| draft.to_string(), String::from)) {
                Some(draft) => drop(task.accept(&draft, context)),
                None => task.draft_failed(),
            }
        }
        Prompt::Agent { agent } => task.hear_agent(agent),
        Prompt::Ran(call) => {
            allow(task, call, situation);
            task.ran(&analyze(call, context), context);
        }
    }
}

/// Takes note that the user allowed `call`, which confirms the agent's proposal if that is what was asked.
pub(crate) fn allow(task: &mut TaskPolicy, call: &Call, situation: Situation<'_>) {
    let action = analyze(call, situation.context);
    let mode = if situation.mode == Mode::Task { Mode::Task } else { Mode::AutoApprove };
    if task.has_open_proposal() && decide(call, &action, Situation { task, mode, ..situation }).rule == PROPOSAL {
        task.confirm_proposal();
    }
}
