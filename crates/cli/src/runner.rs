//! Runs a gate natively: its timer, its HTTP requests and its log.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use hermes_gate_action::paths::AbsPath;
use hermes_gate_broker::{Gate, Host, Input, Millis, Output, Setup};

use crate::copier::Copier;
use crate::disk::RealDisk;
use crate::http::Requests;
use crate::profile::{HermesProfile, absolute, own_places};

/// A timer stands still while the machine sleeps, so a long wait is cut up to meet the wall clock again.
const LONGEST_WAIT: Millis = 5_000;

pub(crate) struct Runner {
    pub(crate) gate: Gate,
    /// For inputs from other threads.
    pub(crate) sender: Sender<Input>,
    receiver: Receiver<Input>,
    requests: Requests,
    /// Started when it is first needed.
    copier: Option<Copier>,
    wake_at: Option<Millis>,
}

pub(crate) fn now() -> Millis {
    jiff::Timestamp::now().as_millisecond().unsigned_abs()
}

impl Runner {
    /// A gate for `profile`, whose workspace is the current folder.
    pub(crate) fn new(profile: &HermesProfile) -> anyhow::Result<Self> {
        let text = |path: &AbsPath| path.as_str().to_owned();
        let workspace = text(&absolute(".".as_ref())?);
        let setup = Setup {
            host: Host::Terminal,
            roots: vec![workspace],
            home: text(&profile.home),
            temp: profile.temp.iter().map(text).collect(),
            hermes_home: text(&profile.hermes_home),
            env: profile.env.clone(),
            storage: text(&profile.state_home().join("journal")),
            // A session keeps its prohibitions when it is resumed from another folder.
            workspace: "terminal".into(),
            own_paths: own_places().paths.iter().map(text).collect(),
            process: std::process::id(),
            undo: true,
        };
        let (sender, receiver) = mpsc::channel();
        Ok(Self {
            gate: Gate::new(setup, Box::new(RealDisk))?,
            sender,
            receiver,
            requests: Requests::default(),
            copier: None,
            wake_at: None,
        })
    }

    /// Waits for the next input.
    pub(crate) fn next(&self) -> Input {
        self.next_by(None)
    }

    /// As [`Self::next`], but gives a tick at `deadline` at the latest.
    pub(crate) fn next_by(&self, deadline: Option<Millis>) -> Input {
        let received = match self.wake_at.into_iter().chain(deadline).min() {
            Some(at) => {
                self.receiver.recv_timeout(Duration::from_millis(at.saturating_sub(now()).min(LONGEST_WAIT))).ok()
            }
            None => self.receiver.recv().ok(),
        };
        received.unwrap_or(Input::Tick)
    }

    /// Returns the lines for the plugin.
    pub(crate) fn handle(&mut self, input: Input) -> String {
        let mut lines = String::new();
        if matches!(input, Input::Tick) {
            self.wake_at = None;
        }
        for output in self.gate.handle(input, now()) {
            match output {
                Output::Plugin { line } => lines.extend([&line, "\n"]),
                Output::WakeAt { at } => self.wake_at = at,
                Output::Http { id, request } => {
                    let sender = self.sender.clone();
                    self.requests.start(id.clone(), request, move |event| {
                        drop(sender.send(Input::Http { id: id.clone(), event }))
                    });
                }
                Output::Abort { id } => self.requests.abort(&id),
                Output::Copier { id, request } => {
                    self.copier.get_or_insert_with(|| Copier::start(self.sender.clone())).send(id, request);
                }
                Output::Log { line } => eprintln!("{line}"),
                _ => {}
            }
        }
        lines
    }

    /// Withdraws every question, and waits until their notifications are deleted.
    pub(crate) fn shut_down(mut self) {
        self.handle(Input::Shutdown);
        while self.wake_at.is_some() {
            self.handle(self.next());
        }
        if let Some(copier) = self.copier {
            copier.finish();
        }
    }
}
