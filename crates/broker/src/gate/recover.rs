//! Lets a fresh gate go on where a crashed one stopped. All that waited is refused; the agent keeps running.

use std::collections::{BTreeMap, BTreeSet};

use hermes_gate_action::paths::AbsPath;
use serde::{Deserialize, Serialize};

use super::Gate;
use super::judge::Asker;
use super::plugin::Link;
use crate::trust::Settings;
use crate::wire::SandboxReport;
use crate::{ChatId, Input, Level, Output};

const CAUSE: &str = "the gate crashed and started again";

/// What a gate knows that is in no journal.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Memento {
    link: Link,
    sessions: BTreeMap<String, ChatId>,
    stopped: BTreeSet<ChatId>,
    settings: Settings,
    hermes_home: Option<AbsPath>,
    env: BTreeMap<String, String>,
    own: (Vec<AbsPath>, Vec<u16>),
    sandbox: Option<SandboxReport>,
    waiting: Vec<Asker>,
}

impl Gate {
    pub(super) fn publish_memento(&mut self) {
        if !self.front.outlives_crash() {
            return;
        }
        let memento = Memento {
            link: self.link.clone(),
            sessions: self.sessions.clone(),
            stopped: self.stopped.clone(),
            settings: self.settings.clone(),
            hermes_home: Some(self.site.hermes_home.clone()),
            env: self.site.env.clone(),
            own: (self.site.own.paths.clone(), self.site.own.ports.clone()),
            sandbox: self.sandbox.report.clone(),
            waiting: self
                .waiting
                .iter()
                .map(|question| question.request.asker.clone())
                .chain(self.undo.held().map(Asker::Call))
                .collect(),
        };
        if memento != self.memento {
            self.outputs.extend(serde_json::to_string(&memento).map(|text| Output::Memento { text }));
            self.memento = memento;
        }
    }

    pub(super) fn recover(&mut self, memento: &str, input: Option<Input>) {
        let Ok(memento) = serde_json::from_str::<Memento>(memento) else { return };
        self.site.hermes_home = memento.hermes_home.unwrap_or_else(|| self.site.hermes_home.clone());
        self.site.env = memento.env;
        (self.site.own.paths, self.site.own.ports) = memento.own;
        self.site.reconfigure();
        (self.sessions, self.stopped) = (memento.sessions, memento.stopped);
        self.apply_settings(memento.settings);
        self.link = memento.link;
        self.sandbox.report = memento.sandbox;

        for asker in &memento.waiting {
            self.reply(asker, Some(format!("This call did not run: {CAUSE}.")));
        }
        for chat in self.sessions.values().cloned().collect::<Vec<_>>() {
            self.notice(
                &chat,
                Level::Warning,
                "The gate crashed and started again. Any call that it was judging was refused.",
            );
        }
        match input {
            Some(Input::Plugin { line }) => self.unreadable(&line, CAUSE),
            Some(Input::Permission { id, .. }) => self.outputs.push(Output::Permission { id, option: None }),
            // Nothing waits any more, so these can't meet the call that caused the crash. Losing one would loosen the gate.
            Some(input @ (Input::Settings { .. } | Input::Stop { .. } | Input::AgentLost { .. })) => {
                self.dispatch(input)
            }
            _ => {}
        }
    }
}
