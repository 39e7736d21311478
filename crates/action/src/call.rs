//! A tool call, and the surroundings in which it is read.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::paths::{AbsPath, Disk, Footprint, Layout};
use crate::tools::ToolMap;

/// One call of one tool, with Hermes's names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub tool: String,
    pub args: Map<String, Value>,
}

impl Call {
    /// The call that runs `command` in the agent's shell.
    pub fn terminal(command: &str) -> Self {
        Self { tool: "terminal".into(), args: Map::from_iter([("command".into(), command.into())]) }
    }

    /// The argument `name`, if it is a string.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.args.get(name)?.as_str()
    }
}

/// All that the analysis may know besides the call.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub layout: &'a Layout,
    /// The current folder of the agent's shell.
    pub cwd: &'a AbsPath,
    pub disk: &'a dyn Disk,
    /// What the agent's earlier calls in this chat left behind.
    pub footprint: &'a Footprint,
    pub tools: &'a ToolMap,
}
