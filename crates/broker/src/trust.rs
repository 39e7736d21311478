//! Which of the editor's settings are in force. A workspace may tighten at once, and loosen only once confirmed.

use std::collections::BTreeMap;

use hermes_gate_action::redact::make_visible;
use hermes_gate_policy::Mode;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Confirmation, Layered, Reach};

pub(crate) const YOLO: &str = "yolo";
const WORKSPACE_MODE: &str = "mode:";
const WORKSPACE_PATH: &str = "path:";
const UNGATED: &str = "ungated:";
const SERVICE: &str = "service:";

const YOLO_MEANS: &str = "The agent will run commands, change and delete files and send data without asking. \
    Secrets, the gate's own files and what you have refused stay blocked.";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub(crate) mode: Layered,
    pub(crate) agent_path: Layered,
}

#[derive(Default)]
pub(crate) struct InForce {
    pub(crate) mode: Mode,
    pub(crate) mode_in_workspace: bool,
    pub(crate) agent_path: Option<String>,
    pub(crate) confirmations: Vec<Confirmation>,
    pub(crate) problems: Vec<String>,
    /// The confirmations that these settings rest on or wait for.
    pub(crate) relevant: Vec<String>,
}

/// The user's answers so far, for all workspaces and for this one.
pub(crate) type Consents<'a> = [&'a BTreeMap<String, bool>; 2];

impl InForce {
    pub(crate) fn new(settings: &Settings, consents: Consents<'_>) -> Self {
        let mut this = Self::default();
        this.mode = settings.mode.user.as_ref().map_or(Mode::Manual, |value| this.read_mode(value));
        if this.mode == Mode::Yolo && this.confirm(yolo(), consents) != Some(true) {
            this.mode = Mode::Manual;
        }
        if let Some(value) = &settings.mode.workspace {
            let wanted = this.read_mode(value);
            let answer =
                if wanted <= this.mode { Some(true) } else { this.confirm(looser_mode(wanted, this.mode), consents) };
            this.mode_in_workspace = answer != Some(false);
            if answer == Some(true) {
                this.mode = wanted;
            }
        }

        let path = |value: &Option<Value>| {
            value.as_ref()?.as_str().map(str::trim).filter(|path| !path.is_empty()).map(str::to_owned)
        };
        this.agent_path = path(&settings.agent_path.user);
        if let Some(wanted) = path(&settings.agent_path.workspace)
            && Some(&wanted) != this.agent_path.as_ref()
            && this.confirm(other_agent(&wanted), consents) == Some(true)
        {
            this.agent_path = Some(wanted);
        }
        this
    }

    fn read_mode(&mut self, value: &Value) -> Mode {
        value.as_str().and_then(Mode::from_name).unwrap_or_else(|| {
            self.problems.push(unknown_mode("hermes.permissionMode", &value.to_string()));
            Mode::Manual
        })
    }

    fn confirm(&mut self, question: Confirmation, consents: Consents<'_>) -> Option<bool> {
        let answer = answer(&question.id, consents);
        self.relevant.push(question.id.clone());
        if answer.is_none() {
            self.confirmations.push(question);
        }
        answer
    }
}

pub(crate) fn unknown_mode(setting: &str, value: &str) -> String {
    let names = Mode::ALL.map(Mode::name).join(", ");
    format!("{setting} is {}, which is not a mode, so manual applies. The modes are {names}.", make_visible(value))
}

pub(crate) fn answer(id: &str, consents: Consents<'_>) -> Option<bool> {
    consents.iter().find_map(|answers| answers.get(id)).copied()
}

/// Which ledger keeps the answer.
pub(crate) fn reach(id: &str) -> Reach {
    if id == YOLO || id.starts_with(SERVICE) { Reach::Everywhere } else { Reach::Workspace }
}

/// Whether the answer lasts only as long as the setting that it was given for.
pub(crate) fn follows_setting(id: &str) -> bool {
    id == YOLO || id.starts_with(WORKSPACE_MODE) || id.starts_with(WORKSPACE_PATH)
}

/// Whether "no" is remembered. An agent that was turned down is asked about again at its next start.
pub(crate) fn keeps_refusal(id: &str) -> bool {
    !id.starts_with(UNGATED)
}

fn yolo() -> Confirmation {
    Confirmation {
        id: YOLO.into(),
        title: "Turn on yolo mode?".into(),
        detail: YOLO_MEANS.into(),
        agree: "Turn On".into(),
    }
}

fn looser_mode(wanted: Mode, own: Mode) -> Confirmation {
    let warning = if wanted == Mode::Yolo { YOLO_MEANS } else { "The agent will do more without asking." };
    Confirmation {
        id: format!("{WORKSPACE_MODE}{}", wanted.name()),
        title: format!("Use the mode {} in this workspace?", wanted.name()),
        detail: format!("This workspace's settings ask for a looser mode than your own, {}. {warning}", own.name()),
        agree: format!("Use {}", wanted.name()),
    }
}

fn other_agent(path: &str) -> Confirmation {
    Confirmation {
        id: format!("{WORKSPACE_PATH}{path}"),
        title: "Run the agent that this workspace names?".into(),
        detail: format!(
            "This workspace's settings set hermes.path to {}. That program would run with all your rights.",
            make_visible(path)
        ),
        agree: "Run It".into(),
    }
}

pub(crate) fn ungated_agent(path: Option<&str>) -> Confirmation {
    let path = path.unwrap_or("hermes");
    Confirmation {
        id: format!("{UNGATED}{path}"),
        title: "Use an agent that is only partly gated?".into(),
        detail: format!(
            "The gate can't be loaded into {}. You will be asked only where the agent asks by itself. \
             Its reads, most of its commands, its MCP calls and its sub-agents run ungated, in every mode.",
            make_visible(path)
        ),
        agree: "Use It Anyway".into(),
    }
}

pub(crate) fn service(name: &str) -> Confirmation {
    Confirmation {
        id: format!("{SERVICE}{name}"),
        title: format!("Send your messages to {name}?"),
        detail: format!(
            "A model at {name} can work out what your messages permit, so that you are asked less often. \
             It gets only what you type. Without it, built-in rules read your messages on this machine."
        ),
        agree: "Send Them".into(),
    }
}

/// Whether the user has agreed that a model service reads their messages.
pub(crate) fn service_agreed(consents: Consents<'_>) -> bool {
    consents.iter().flat_map(|answers| answers.iter()).any(|(id, &agreed)| agreed && id.starts_with(SERVICE))
}
