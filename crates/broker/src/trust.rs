//! Which of the editor's settings are in force. A workspace may tighten at once, and loosen only once confirmed.

use std::collections::BTreeMap;

use hermes_gate_action::redact::make_visible;
use hermes_gate_policy::{Mode, digest};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::ledger::LedgerOf;
use crate::{Confirmation, Layered};

pub(crate) const YOLO: &str = "yolo";
const WORKSPACE_MODE: &str = "mode:";
const WORKSPACE_PATH: &str = "path:";
/// The question whether `yolo` comes back, once the workspace no longer holds it off.
pub(crate) const YOLO_HERE: &str = "yolo:here";
/// Two notes that the workspace's ledger keeps beside the answers: that its settings have held `yolo` off, and which
/// checkout the answers were given for.
const YOLO_HELD_OFF: &str = "yolo:heldOff";
const CHECKOUT: &str = "checkout:";
const UNGATED: &str = "ungated:";
const SERVICE: &str = "service:";

pub(crate) const YOLO_MEANS: &str = "The agent will run commands, change and delete files and send data without asking. \
    Secrets, the gate's own files and what you have refused stay blocked.";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub(crate) mode: Layered,
    pub(crate) agent_path: Layered,
    pub(crate) checkout: Option<String>,
}

impl Settings {
    fn checkout_note(&self) -> Option<String> {
        self.checkout.as_ref().map(|checkout| format!("{CHECKOUT}{}", digest(checkout, 16)))
    }

    /// All of a workspace's `answers` if they were given for another checkout at its path, and otherwise none.
    pub(crate) fn foreign(&self, answers: &BTreeMap<String, bool>) -> Vec<String> {
        let Some(own) = self.checkout_note() else { return Vec::new() };
        let (notes, given): (Vec<_>, Vec<_>) = answers.keys().cloned().partition(|id| id.starts_with(CHECKOUT));
        // The note goes last, so that a crash leaves no answer without it.
        if notes.iter().all(|note| *note == own) { Vec::new() } else { [given, notes].concat() }
    }
}

#[derive(Default)]
pub(crate) struct InForce {
    pub(crate) mode: Mode,
    pub(crate) own_mode: Mode,
    pub(crate) mode_in_workspace: bool,
    /// The confirmation that, declined, sets the workspace's mode aside.
    pub(crate) workspace_mode: Option<String>,
    /// What the workspace's ledger should note, and doesn't yet.
    pub(crate) notes: Vec<String>,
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
        this.weigh_mode(&settings.mode, consents);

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
        let [_, here] = consents;
        if !here.is_empty() || !this.notes.is_empty() {
            this.notes.extend(settings.checkout_note());
        }
        this.notes.retain(|note| !here.contains_key(note));
        this
    }

    fn weigh_mode(&mut self, setting: &Layered, consents: Consents<'_>) {
        self.own_mode = setting.user.as_ref().map_or(Mode::Manual, |value| self.read_mode(value));
        if self.own_mode == Mode::Yolo && self.confirm(yolo(), consents) != Some(true) {
            self.own_mode = Mode::Manual;
        }
        self.mode = self.own_mode;
        if let Some(value) = &setting.workspace {
            let wanted = self.read_mode(value);
            let question = looser_mode(wanted, self.own_mode);
            self.workspace_mode = Some(question.id.clone());
            // A mode that was declined stays so, even once the user's own is looser still.
            self.mode_in_workspace = if wanted <= self.own_mode {
                self.relevant.push(question.id.clone());
                answer(&question.id, consents) != Some(false)
            } else {
                self.confirm(question, consents) == Some(true)
            };
            if self.mode_in_workspace {
                self.mode = wanted;
            }
        }
        if self.own_mode == Mode::Yolo {
            self.relevant.push(YOLO_HELD_OFF.into());
            if self.mode != Mode::Yolo {
                self.notes.push(YOLO_HELD_OFF.into());
            } else if answer(YOLO_HELD_OFF, consents).is_some() && self.confirm(yolo_here(), consents) != Some(true) {
                self.mode = Mode::Manual;
            }
        }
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
pub(crate) fn ledger_of(id: &str) -> LedgerOf {
    if id == YOLO || id.starts_with(SERVICE) { LedgerOf::AllWorkspaces } else { LedgerOf::Workspace }
}

/// Whether the answer lasts only as long as the setting that it was given for.
pub(crate) fn follows_setting(id: &str) -> bool {
    [YOLO, WORKSPACE_MODE, WORKSPACE_PATH].iter().any(|start| id.starts_with(start))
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

fn yolo_here() -> Confirmation {
    Confirmation {
        id: YOLO_HERE.into(),
        title: "Turn on yolo mode in this workspace?".into(),
        detail: format!("Your own settings say yolo, and this workspace's no longer hold it off. {YOLO_MEANS}"),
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

/// Whether the user has agreed that a model service reads their messages.
pub(crate) fn service_agreed(consents: Consents<'_>) -> bool {
    consents.iter().flat_map(|answers| answers.iter()).any(|(id, &agreed)| agreed && id.starts_with(SERVICE))
}
