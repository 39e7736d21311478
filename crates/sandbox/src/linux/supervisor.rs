//! The loop that serves the system calls of a confined command, and its questions to the gate.
//!
//! One thread serves all that is quick. A call that must wait, for an answer or for its peer, gets a thread of its own,
//! and is looked at afresh after each answer.

use std::collections::BTreeMap;
use std::io::Write;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use hermes_gate_action::paths::AbsPath;
use hermes_gate_policy::sandbox::{Answer, Bounds, Passage, Reach};
use hermes_gate_undo::Recorder;
use rustix::fs::Mode;
use rustix::io::{Errno, Result};

use super::caller::{Caller, Callers};
use super::changes::Changer;
use super::network::{self, Addresses};
use super::proxy::Proxy;
use super::request::Request;
use super::signals;
use super::spares::Spares;
use super::sys::{Listener, Notification, Slot};
use crate::{FromSupervisor, Job, NewDisk};

pub(super) struct Supervisor {
    pub(super) chat: String,
    /// The process group in which the command was started.
    pub(super) first_group: i32,
    pub(super) proxy: Proxy,
    pub(super) listener: Listener,
    pub(super) state: Mutex<State>,
    pub(super) channel: UnixStream,
    /// Held from a question until its answer is in the bounds.
    pub(super) answers: Mutex<Receiver<Answer>>,
}

pub(super) struct State {
    pub(super) bounds: Bounds,
    pub(super) recorder: Option<Recorder>,
    pub(super) shell_state: Option<AbsPath>,
    /// Until its ports are in the bounds, which takes too long to do at each start.
    pub(super) hermes: Option<i32>,
    pub(super) spares: Spares,
    pub(super) addresses: Addresses,
    callers: Callers,
    umask: Option<u32>,
}

pub(super) type Outcome<T = Reply> = std::result::Result<T, Halt>;

/// How a system call ends.
pub(super) enum Reply {
    Done(Result<()>),
    /// The kernel runs it. Only for what the wall holds, or what can do no harm.
    Resume,
    File {
        file: OwnedFd,
        close_on_exec: bool,
        may_be_run: bool,
    },
    /// It succeeds, and the caller's `fd` is then `file`.
    Replace {
        fd: i32,
        file: OwnedFd,
        close_on_exec: bool,
    },
    /// The rest may block.
    Later(Box<dyn FnOnce() -> Outcome + Send>),
}

/// Why a system call is not done, or not yet.
pub(super) enum Halt {
    Fail(Errno),
    Ask(Reach),
    /// Something has changed, so it starts over.
    Again,
}

impl From<Errno> for Halt {
    fn from(errno: Errno) -> Self {
        Self::Fail(errno)
    }
}

pub(super) fn pass(passage: Passage) -> Outcome<()> {
    match passage {
        Passage::Open => Ok(()),
        Passage::Closed => Err(Errno::ACCESS.into()),
        Passage::Ask(reach) => Err(Halt::Ask(reach)),
    }
}

impl State {
    pub(super) fn new(job: Job, variables: BTreeMap<String, String>, disk: NewDisk) -> Self {
        let real = |path: AbsPath| path.real(&*disk());
        let mut addresses = Addresses::default();
        addresses.own_sockets.extend(job.tool_socket.map(|socket| real(socket).as_str().into()));
        Self {
            bounds: Bounds::new(job.profile, job.off_limits, variables, disk()),
            recorder: job.undo.map(Recorder::new),
            shell_state: job.shell_state.map(real),
            hermes: job.hermes,
            spares: Spares::default(),
            addresses,
            callers: Callers::new(),
            umask: None,
        }
    }

    /// Goes on under the bounds of another call. The wall stays as it is.
    pub(super) fn renew(&mut self, next: Self) {
        self.finish();
        (self.bounds, self.recorder, self.hermes) = (next.bounds, next.recorder, next.hermes);
    }

    pub(super) fn finish(&mut self) {
        if let Some(recorder) = self.recorder.take() {
            recorder.finish();
        }
    }

    pub(super) fn use_umask(&mut self, umask: u32) {
        if self.umask.replace(umask) != Some(umask) {
            rustix::process::umask(Mode::from_raw_mode(umask));
        }
    }
}

impl Supervisor {
    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn serve(self: Arc<Self>) {
        loop {
            match self.listener.receive() {
                Ok(call) => self.take(call),
                // The caller was interrupted, or the last one has ended.
                Err(Errno::NOENT | Errno::INTR) if !self.listener.is_deserted() => {}
                Err(_) => return,
            }
        }
    }

    fn take(self: &Arc<Self>, call: Notification) {
        let Some(request) = Request::of(&call) else { return self.listener.finish(call.id, Err(Errno::NOSYS)) };
        let quick = match &request {
            Request::Connect { .. } | Request::SendTo { .. } => Err(Halt::Again),
            Request::SendMessages { headers, count } => match network::destinations(call.thread, *headers, *count) {
                Ok(addresses) if addresses.is_empty() => Ok(Reply::Resume),
                _ => Err(Halt::Again),
            },
            request => self.attempt(&call, request),
        };
        let begun = match quick {
            Err(Halt::Fail(errno)) => return self.listener.finish(call.id, Err(errno)),
            Err(_) => None,
            Ok(reply @ Reply::Later(_)) => Some(reply),
            Ok(reply) => return self.reply(call.id, Ok(reply)),
        };
        let this = self.clone();
        let slow = move || this.reply(call.id, begun.map_or_else(|| this.insist(|| this.attempt(&call, &request)), Ok));
        if thread::Builder::new().spawn(slow).is_err() {
            self.listener.finish(call.id, Err(Errno::AGAIN));
        }
    }

    fn attempt(self: &Arc<Self>, call: &Notification, request: &Request) -> Outcome {
        let caller = || self.caller(&mut self.state(), call);
        match request {
            Request::File(request) => {
                let state = &mut *self.state();
                let caller = self.caller(state, call)?;
                Changer { state, caller: &caller }.serve(request)
            }
            Request::Connect { socket, address } => self.connect(&*caller()?, *socket, *address),
            Request::Bind { address } => self.bind(&*caller()?, *address),
            Request::SendTo { address } if address.address == 0 => Ok(Reply::Resume),
            Request::SendTo { address } => self.send_to(&*caller()?, &[*address]),
            Request::SendMessages { headers, count } => {
                self.send_to(&*caller()?, &network::destinations(call.thread, *headers, *count)?)
            }
            Request::Kill { process, signal } => self.kill(&*caller()?, *process, *signal),
            Request::SignalThread { process } => signals::signal_thread(&*caller()?, *process),
            Request::ChangeIdentity => {
                self.state().callers.forget();
                Ok(Reply::Resume)
            }
        }
    }

    fn caller(&self, state: &mut State, call: &Notification) -> Result<Arc<Caller>> {
        let caller = state.callers.get(call.thread)?;
        if self.listener.is_waiting(call.id) { Ok(caller) } else { Err(Errno::SRCH) }
    }

    /// Tries `attempt` until it ends, and puts its questions to the gate.
    pub(super) fn insist<T>(&self, mut attempt: impl FnMut() -> Outcome<T>) -> Result<T> {
        let mut turn = None;
        loop {
            match attempt() {
                Ok(value) => return Ok(value),
                Err(Halt::Fail(errno)) => return Err(errno),
                Err(Halt::Again) => {}
                // The answer that another call waited for may cover this one, so it is tried once more in its turn.
                Err(Halt::Ask(reach)) => match turn.take() {
                    None => turn = Some(self.answers.lock().unwrap_or_else(PoisonError::into_inner)),
                    Some(answers) => {
                        self.tell(&FromSupervisor::Reach { reach: reach.clone() });
                        let answer = answers.recv().map_err(|_| Errno::ACCESS)?;
                        self.state().bounds.hear(reach, answer);
                    }
                },
            }
        }
    }

    /// A channel that fails is closed, which ends the command.
    pub(super) fn tell(&self, message: &FromSupervisor) {
        let mut line = serde_json::to_vec(message).unwrap_or_default();
        line.push(b'\n');
        drop((&self.channel).write_all(&line));
    }

    fn reply(&self, id: u64, reply: Result<Reply>) {
        let listener = &self.listener;
        let failure = match reply {
            Ok(Reply::Resume) => return listener.resume(id),
            Ok(Reply::Done(result)) => return listener.finish(id, result),
            Ok(Reply::Later(rest)) => {
                return self.reply(
                    id,
                    rest().map_err(|halt| if let Halt::Fail(errno) = halt { errno } else { Errno::ACCESS }),
                );
            }
            // A file can't be run while anybody has it open for writing, so this copy is closed before the call ends.
            Ok(Reply::File { file, close_on_exec, may_be_run: true }) => {
                let number = listener.hand_over(id, file.as_fd(), Slot::Free, close_on_exec);
                drop(file);
                number.map(|number| listener.finish_with(id, number)).err()
            }
            Ok(Reply::File { file, close_on_exec, .. }) => {
                listener.hand_over(id, file.as_fd(), Slot::AsResult, close_on_exec).err()
            }
            Ok(Reply::Replace { fd, file, close_on_exec }) => {
                return listener
                    .finish(id, listener.hand_over(id, file.as_fd(), Slot::InPlaceOf(fd), close_on_exec).map(drop));
            }
            Err(errno) => Some(errno),
        };
        if let Some(errno) = failure {
            listener.finish(id, Err(errno));
        }
    }
}
