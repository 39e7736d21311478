//! The configuration: built-in defaults, then the files, then the variables.

mod dotenv;
mod layers;
#[cfg(test)]
mod schema;
mod settings;
mod yaml;

use std::collections::BTreeMap;

use hermes_gate_action::Context;
use hermes_gate_action::paths::{AbsPath, Disk, Footprint, Layout};
use hermes_gate_action::tools::ToolMap;
use serde::{Deserialize, Serialize};

pub use dotenv::read_dotenv;
use layers::Layers;
pub use settings::*;
pub use yaml::read_yaml;

/// The most that a configuration file or a `.env` may hold.
const MAX_FILE_BYTES: usize = 1024 * 1024;

/// Each variable with the key that it sets.
const VARIABLES: [(&str, &str); 6] = [
    ("AGENTSFENCE_COMPILER_PROVIDER", "compiler.provider"),
    ("AGENTSFENCE_COMPILER_MODEL", "compiler.model"),
    ("AGENTSFENCE_COMPILER_BASE_URL", "compiler.base_url"),
    ("AGENTSFENCE_FOLLOWUP", "compiler.followup"),
    ("AGENTSFENCE_MISSING_POLICY", "evaluation.missing_policy"),
    ("AGENTSFENCE_STRICT_YOLO", "evaluation.strict_yolo"),
];

/// The configuration in force.
#[derive(Clone, Debug)]
pub struct Config {
    pub compiler: CompilerConfig,
    pub evaluation: EvaluationConfig,
    pub guards: GuardsConfig,
    pub policy: PolicyConfig,
    pub audit: AuditConfig,
    pub sandbox: SandboxConfig,
    pub undo: UndoConfig,
    pub tools: ToolMap,
    /// The profile's folder.
    pub hermes_home: AbsPath,
    /// `AGENTSFENCE_HOME`.
    pub state_home: AbsPath,
    /// `AGENTSFENCE_LOG`.
    pub log: Option<LogLevel>,
    /// Why the configuration can't be read, with file, line and cause. While it is set, every call is blocked.
    pub error: Option<String>,
    pub warnings: Vec<String>,
    /// Every file that it was read from, or would be if the file existed.
    pub files: Vec<AbsPath>,
    /// Every key, with its value and where that came from.
    pub values: Vec<ConfigValue>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LogLevel {
    Debug,
    Info,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct ConfigValue {
    pub key: String,
    /// As YAML; a secret is masked.
    pub value: String,
    /// "default", a file's path or a variable's name.
    pub origin: String,
}

/// Where the configuration is looked for.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub home: &'a AbsPath,
    /// The profile's folder.
    pub hermes_home: &'a AbsPath,
    pub env: &'a BTreeMap<String, String>,
    pub disk: &'a dyn Disk,
}

impl Config {
    /// The folder with undo's copies. It holds copies of secrets, and is guarded as one.
    pub fn undo_store(&self) -> AbsPath {
        self.state_home.join("undo")
    }

    /// Where a chat's calls are judged before any has changed the folder.
    pub fn context<'a>(&'a self, layout: &'a Layout, disk: &'a dyn Disk, footprint: &'a Footprint) -> Context<'a> {
        Context { layout, cwd: layout.start(), disk, footprint, tools: &self.tools }
    }

    /// Reads every layer. It can't fail: see [`Self::error`].
    pub fn load(sources: Sources<'_>) -> Self {
        let mut layers = Layers::default();
        let dotenv_file = sources.hermes_home.join(".env");
        let dotenv = dotenv::read(&dotenv_file, sources.disk);
        layers.error.clone_from(&dotenv.error);
        // Hermes lets the profile's `.env` outrank the environment. An empty variable is unset.
        let variable = |name: &str| {
            let values = [dotenv.get(name), sources.env.get(name).map(|value| value.trim())];
            values.into_iter().flatten().find(|value| !value.is_empty())
        };
        let layout = Layout { roots: Vec::new(), home: sources.home.clone(), temp: Vec::new() };
        let path = |name: &str| {
            let text = layout.expand_home(variable(name)?);
            let known = [("HOME", sources.home), ("HERMES_HOME", sources.hermes_home)];
            let text = known.iter().fold(text.into_owned(), |text, (name, folder)| {
                text.replace(&format!("${{{name}}}"), folder.as_str()).replace(&format!("${name}"), folder.as_str())
            });
            Some(sources.hermes_home.join(&text))
        };

        let state_home = path("AGENTSFENCE_HOME").unwrap_or_else(|| sources.hermes_home.join("agentsfence"));
        let mut files = vec![state_home.join("config.yaml")];
        if let Some(extra) = path("AGENTSFENCE_CONFIG").filter(|extra| !files.contains(extra)) {
            if sources.disk.entry(extra.as_str()).is_none() {
                layers.warnings.push(format!("AGENTSFENCE_CONFIG names {extra}, which doesn't exist."));
            }
            files.push(extra);
        }
        for file in &files {
            layers.add_file(file, sources.disk);
        }
        for (name, key) in VARIABLES {
            if let Some(value) = variable(name) {
                let line = dotenv.line(name).filter(|_| dotenv.get(name) == Some(value));
                let place = line.map_or_else(|| name.into(), |line| format!("{dotenv_file}, line {line}: {name}"));
                layers.add_variable(name, &place, key, value);
            }
        }
        files.push(dotenv_file);

        let Settings { mut compiler, evaluation, guards, mut policy, audit, sandbox, undo, tools } = layers.settings();
        let key_names = ["OPENROUTER_API_KEY", "AGENTSFENCE_OPENROUTER_API_KEY"];
        let api_key = key_names.into_iter().find_map(|name| Some((name, variable(name)?)));
        compiler.api_key = api_key.map(|(_, key)| key.into());
        compiler.provider_chosen = layers.is_set("compiler.provider") || layers.is_set("compiler.base_url");
        policy.ttl_hours = policy.ttl_hours.filter(|hours| *hours > 0.0);
        let mut values = layers.values();
        values.extend(api_key.map(|(name, _)| ConfigValue {
            key: "OPENROUTER_API_KEY".into(),
            value: "(set)".into(),
            origin: name.into(),
        }));
        Self {
            tools: ToolMap::new(tools, evaluation.trust_inferred_reads),
            compiler,
            evaluation,
            guards,
            policy,
            audit,
            sandbox,
            undo,
            hermes_home: sources.hermes_home.clone(),
            state_home,
            log: variable("AGENTSFENCE_LOG").and_then(log_level),
            error: layers.error,
            warnings: layers.warnings,
            files,
            values,
        }
    }
}

fn log_level(name: &str) -> Option<LogLevel> {
    match name.to_ascii_lowercase().as_str() {
        "off" | "false" | "0" | "none" => None,
        "debug" => Some(LogLevel::Debug),
        "warning" | "warn" | "error" => Some(LogLevel::Warning),
        _ => Some(LogLevel::Info),
    }
}

/// The text of `file` without its byte-order mark; empty if there is no such file.
fn read_text(file: &AbsPath, disk: &dyn Disk) -> Result<String, String> {
    match disk.read(file.as_str(), MAX_FILE_BYTES) {
        Some(text) if text.contains('\0') => Err(format!("{file}, line 1: it is not UTF-8 text; save it as UTF-8")),
        Some(text) => Ok(text.trim_start_matches('\u{feff}').into()),
        None if disk.entry(file.as_str()).is_none() => Ok(String::new()),
        None => Err(format!("{file} can't be read: it must be a file of at most 1 MiB that you may read")),
    }
}
