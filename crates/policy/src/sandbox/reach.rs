//! The supervisor's questions, and the gate's answers.

use hermes_gate_action::Access;
use hermes_gate_action::paths::{AbsPath, Extent};
use serde::{Deserialize, Serialize};

use super::places::Opening;

/// A question of the supervisor's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Reach {
    Change {
        access: Access,
        path: AbsPath,
        span: Span,
        /// The place around it in which commands work freely, unless a rule or a limit says otherwise.
        area: Option<AbsPath>,
        /// Whether the user has answered a question about its folder with yes.
        #[serde(default)]
        agreed: bool,
    },
    Host {
        host: String,
        port: u16,
        /// Whether the call needs this host, unless a rule or a limit says otherwise.
        usual: bool,
    },
    Socket {
        address: String,
    },
    /// A signal to a process that the chat didn't start.
    Signal {
        program: String,
    },
    /// A change that could not be undone.
    Unkept {
        path: AbsPath,
        cause: String,
    },
}

/// How much around its path a change is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Span {
    One,
    /// One file, after several questions about its neighbours.
    Siblings,
    Tree,
}

impl Span {
    pub(super) fn of(self, access: Access, path: AbsPath) -> Opening {
        Opening { access, path, extent: if self == Self::Tree { Extent::Tree } else { Extent::One } }
    }
}

impl Reach {
    /// Whether only a rule or a limit could hold it.
    pub fn is_within_bounds(&self) -> bool {
        matches!(self, Self::Change { area: Some(_), .. } | Self::Host { usual: true, .. })
    }
}

/// The gate's answer, which holds for the rest of the call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub allow: bool,
    /// The files for which it holds, besides the one in question.
    #[serde(default)]
    pub covers: Option<Cover>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cover {
    #[serde(flatten)]
    pub(super) files: Opening,
    /// Whether an allow only spares the questions, so that the gate must still see each file.
    pub(super) unless_forbidden: bool,
}
