//! The part that touches the disk.

mod apply;
mod baseline;
mod git;
mod lines;
mod net;
mod os;
mod pack;
mod plan;
mod recorder;
mod recording;
mod restore;
mod scan;
mod service;
mod skip;
mod step;
mod store;
mod summary;
mod version;
mod watch;

use std::io;
use std::path::{Path, PathBuf};

use hermes_gate_action::paths::AbsPath;

use crate::{StepId, step_id};

pub use recorder::{NotKept, Recorder, Upcoming};
pub use recording::Recording;
pub use service::{Service, has_history};

/// Each reads as a clause.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the undo store would be over `undo.max_bytes` ({} MB)", .0 / 1_000_000)]
    OverLimit(u64),
    #[error("the disk is full")]
    DiskFull,
    #[error("a later release of Hermes Gate has written to the undo store")]
    LaterRelease,
    #[error("there is no step `{0}` in this workspace")]
    NoSuchStep(String),
    #[error("{0}")]
    Unavailable(&'static str),
    #[error(transparent)]
    Io(io::Error),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::DiskFull,
            _ => Self::Io(error),
        }
    }
}

fn local(path: &AbsPath) -> PathBuf {
    Path::new(path.as_str()).components().collect()
}

/// Without the `\\?\` that Windows puts before a resolved path.
fn plain_path(path: &Path) -> PathBuf {
    path.to_str().and_then(AbsPath::new).map_or_else(|| path.into(), |path| local(&path))
}

/// As the gate spells paths.
fn spelled(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { text.replace('\\', "/") } else { text.into() }
}

/// An id for a step that begins now, outside a chat.
pub fn new_step_id() -> io::Result<StepId> {
    let nanos = os::nanos(std::time::SystemTime::now());
    Ok(step_id(nanos / 1_000_000, &format!("{:08x}", random()?), (nanos % 1_000_000) as u32))
}

fn random() -> io::Result<u32> {
    getrandom::u32().map_err(|error| io::Error::other(error.to_string()))
}
