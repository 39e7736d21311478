//! The channel between a supervisor and whoever started it: one JSON object a line. When it closes, the command ends.

use hermes_gate_action::paths::AbsPath;
use hermes_gate_policy::sandbox::{Answer, OffLimits, Profile, Reach};
use hermes_gate_undo::Ticket;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ToSupervisor {
    /// The first line. A later one hands a process that is still running to another call, and is answered by `ready`.
    Job(Box<Job>),
    Answer(Answer),
    /// The user's rules or limits have changed, so what was free may not be so any more.
    Review,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum FromSupervisor {
    /// One at a time. The process that caused it waits for the `answer`.
    Reach {
        reach: Reach,
    },
    Ready,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    /// The program and its arguments. They are not on the supervisor's command line, where `pkill -f` would find them.
    #[serde(default)]
    pub command: Vec<String>,
    pub profile: Profile,
    pub off_limits: OffLimits,
    pub undo: Option<Ticket>,
    /// The file in which Hermes keeps this chat's variables from one command to the next.
    pub shell_state: Option<AbsPath>,
    /// The socket on which Hermes takes a script's tool calls.
    pub tool_socket: Option<AbsPath>,
    /// Hermes's process. The ports on which it listens, such as its API server's, are not for its commands.
    pub hermes: Option<i32>,
}
