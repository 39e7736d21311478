//! The configuration file and its variables.

use std::collections::BTreeMap;

use hermes_gate_action::paths::{AbsPath, Disk};
use hermes_gate_action::tools::ToolMap;
use serde::{Deserialize, Serialize};

/// The configuration in force.
#[derive(Clone, Debug)]
pub struct Config {
    pub compiler: CompilerConfig,
    pub policy: PolicyConfig,
    pub audit: AuditConfig,
    pub tools: ToolMap,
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

#[derive(Clone, Debug)]
pub struct CompilerConfig {
    pub provider: Provider,
    /// Whether the user set the provider, and didn't just leave the default.
    pub provider_chosen: bool,
    pub model: String,
    pub base_url: String,
    pub api_key: Option<String>,
    pub timeout_seconds: f64,
    pub followup: Followup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    Openrouter,
    Hermes,
    Rules,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Followup {
    Amend,
    Keep,
}

#[derive(Clone, Debug)]
pub struct PolicyConfig {
    /// `None`: permits never lapse.
    pub ttl_hours: Option<f64>,
    pub inject_summary: bool,
}

#[derive(Clone, Debug)]
pub struct AuditConfig {
    pub enabled: bool,
    pub keep_keys: Vec<String>,
    pub max_value_chars: usize,
    pub max_bytes: u64,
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
    /// Reads every layer. It can't fail: see [`Self::error`].
    pub fn load(sources: Sources<'_>) -> Self {
        Self {
            compiler: CompilerConfig {
                provider: Provider::Openrouter,
                provider_chosen: false,
                model: "anthropic/claude-haiku-4.5".into(),
                base_url: "https://openrouter.ai/api/v1".into(),
                api_key: None,
                timeout_seconds: 30.0,
                followup: Followup::Amend,
            },
            policy: PolicyConfig { ttl_hours: Some(12.0), inject_summary: true },
            audit: AuditConfig { enabled: true, keep_keys: Vec::new(), max_value_chars: 200, max_bytes: 10_000_000 },
            tools: ToolMap::default(),
            state_home: sources.hermes_home.join("agentsfence"),
            log: None,
            error: None,
            warnings: Vec::new(),
            files: Vec::new(),
            values: Vec::new(),
        }
    }
}
