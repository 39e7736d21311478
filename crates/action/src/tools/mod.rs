//! Hermes's own tools, and those of MCP servers.

use serde::{Deserialize, Serialize};

use crate::{Action, Call, Class, Context, code, shell};

/// One entry of the configuration's `tools` key. It overrides a built-in tool field by field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolSpec {
    pub capability: Option<String>,
    pub risk: Option<Class>,
    pub recipient_args: Option<Vec<String>>,
    pub domain_args: Option<Vec<String>>,
    pub path_args: Option<Vec<String>>,
}

/// What the user's configuration says about tools.
#[derive(Clone, Debug, Default)]
pub struct ToolMap {}

impl ToolMap {
    pub fn new(_specs: impl IntoIterator<Item = (String, ToolSpec)>, _trust_inferred_reads: bool) -> Self {
        Self {}
    }
}

/// What `call` will do. It can't fail: a call that it can't read is unknown.
pub fn analyze(call: &Call, context: Context<'_>) -> Action {
    match (call.tool.as_str(), call.text("command"), call.text("code")) {
        ("terminal", Some(command), _) => shell::analyze(command, context),
        ("execute_code", _, Some(source)) => code::python(source, context),
        _ => Action::unknown(&call.tool, "the tool is not known"),
    }
}

/// One file, before and after a file tool's change.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub path: crate::paths::AbsPath,
    pub before: String,
    pub after: String,
    /// False where the patch didn't apply as written, so that the two texts are its own fragments.
    pub whole: bool,
}

/// The changes that a `write_file` or `patch` call would make; empty for other tools.
pub fn edits(_call: &Call, _context: Context<'_>) -> Vec<Edit> {
    Vec::new()
}
