//! Does undo's work on the disk for a gate, which must not wait for it.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use hermes_gate_broker::Input;
use hermes_gate_undo::{Reply, Service};

fn answer(service: &mut Service, request: &str) -> String {
    let reply = match serde_json::from_str(request) {
        Ok(request) => service.handle(request),
        Err(error) => Reply::Failed(format!("the request can't be read ({error})")),
    };
    serde_json::to_string(&reply).unwrap_or_default()
}

/// `hermes-gate copier`, for the editor's gate: a line out for each line in.
pub(crate) fn serve() -> anyhow::Result<ExitCode> {
    let mut service = Service::default();
    for request in io::stdin().lines() {
        // When the editor has gone, the calls that it has ended must still be recorded.
        let _ = writeln!(io::stdout(), "{}", answer(&mut service, &request?));
    }
    Ok(ExitCode::SUCCESS)
}

/// The same on a thread, for a gate in this process.
pub(crate) struct Copier {
    requests: Sender<(u32, String)>,
    thread: JoinHandle<()>,
}

impl Copier {
    pub(crate) fn start(gate: Sender<Input>) -> Self {
        let (requests, inbox) = mpsc::channel::<(u32, String)>();
        let thread = thread::spawn(move || {
            let mut service = Service::default();
            for (id, request) in inbox {
                let _ = gate.send(Input::Copier { id, reply: Some(answer(&mut service, &request)) });
            }
        });
        Self { requests, thread }
    }

    pub(crate) fn send(&self, id: u32, request: String) {
        let _ = self.requests.send((id, request));
    }

    /// Waits until all that was sent is done.
    pub(crate) fn finish(self) {
        drop(self.requests);
        let _ = self.thread.join();
    }
}
