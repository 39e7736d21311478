//! The keys of the configuration file. Their comments are the descriptions in the JSON schema.

use std::collections::BTreeMap;

use hermes_gate_action::Class;
use hermes_gate_action::tools::ToolSpec;
use serde::{Deserialize, Serialize};

use crate::Verdict;

pub(super) const CLASSES: [Class; 9] = [
    Class::Read,
    Class::LocalWrite,
    Class::Execution,
    Class::Unknown,
    Class::ExternalWrite,
    Class::Communication,
    Class::Delete,
    Class::PermissionChange,
    Class::Financial,
];

/// Keys that an AgentsFence file may hold, and that mean nothing here.
#[rustfmt::skip]
pub(super) const UNUSED_KEYS: &[&str] = &[
    "compiler.max_request_chars", "compiler.max_concurrent_requests", "compiler.require_sensitive_approval",
    "audit.retention_days", "fallback_policy", "patterns", "domains", "verbs", "strong_verbs", "arg_hints",
];

/// The configuration file of Hermes Gate.
#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(super) struct Settings {
    pub(super) compiler: CompilerConfig,
    pub(super) evaluation: EvaluationConfig,
    pub(super) guards: GuardsConfig,
    pub(super) policy: PolicyConfig,
    pub(super) audit: AuditConfig,
    pub(super) sandbox: SandboxConfig,
    pub(super) undo: UndoConfig,
    /// Adds or overrides tools, by name. `mcp_crm_update` also matches `mcp__crm__update`.
    #[cfg_attr(test, schemars(schema_with = "super::schema::tools"))]
    pub(super) tools: BTreeMap<String, ToolSpec>,
}

impl Settings {
    /// What the types alone can't refuse.
    pub(super) fn check(&self) -> Result<(), &'static str> {
        let base_url = url::Url::parse(&self.compiler.base_url);
        if !(0.001..=86_400.0).contains(&self.compiler.timeout_seconds) {
            Err("expected a number of seconds above 0, and at most a day")
        } else if self.policy.ttl_hours.is_some_and(|hours| hours < 0.0) {
            Err("expected a number of hours, or 0 for never")
        } else if self.undo.max_bytes < 1_000_000 {
            Err("expected at least 1000000 bytes")
        } else if self.undo.keep_days == 0 {
            Err("expected at least 1 day")
        } else if !base_url.is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
            Err("expected a URL that begins with http:// or https://")
        } else {
            Ok(())
        }
    }
}

/// How commands are confined.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct SandboxConfig {
    /// Whether commands run in the sandbox, where there can be one.
    pub enabled: bool,
    /// Whether commands are blocked where there is no sandbox.
    pub required: bool,
}

impl Default for SandboxConfig {
    fn default() -> Self {
        Self { enabled: true, required: false }
    }
}

/// How much is kept for undo.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct UndoConfig {
    /// The most that the copies of all workspaces take. The oldest make room, and a change that doesn't fit asks.
    pub max_bytes: u64,
    /// Copies are removed after this many days.
    pub keep_days: u32,
}

impl Default for UndoConfig {
    fn default() -> Self {
        Self { max_bytes: 2_000_000_000, keep_days: 14 }
    }
}

/// How your messages become a task policy.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct CompilerConfig {
    /// `openrouter`: any OpenAI-compatible endpoint. `hermes`: the model that Hermes uses. `rules`: offline.
    pub provider: Provider,
    /// Whether the user set the provider or its endpoint, and didn't just leave the default.
    #[serde(skip)]
    pub provider_chosen: bool,
    /// The model's id, for `openrouter`.
    pub model: String,
    /// The endpoint, for `openrouter`.
    pub base_url: String,
    #[serde(skip)]
    pub api_key: Option<String>,
    /// For all attempts together.
    pub timeout_seconds: f64,
    /// `keep`: later messages can't widen the policy. They still prohibit.
    pub followup: Followup,
}

impl Default for CompilerConfig {
    fn default() -> Self {
        Self {
            provider: Provider::Openrouter,
            provider_chosen: false,
            model: "anthropic/claude-haiku-4.5".into(),
            base_url: "https://openrouter.ai/api/v1".into(),
            api_key: None,
            timeout_seconds: 30.0,
            followup: Followup::Amend,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Openrouter,
    Hermes,
    #[serde(alias = "static", alias = "offline")]
    Rules,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Followup {
    Amend,
    Keep,
}

/// How calls are judged against the task policy.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct EvaluationConfig {
    /// For each risk class, the verdict in mode `task` on a call that you didn't ask for. A `BLOCK` holds in every mode.
    #[cfg_attr(test, schemars(schema_with = "super::schema::unauthorized"))]
    pub unauthorized: BTreeMap<Class, Unauthorized>,
    /// Whether unmapped `get_`, `list_` and `search_` tools are `READ`. If not, they are `UNKNOWN`.
    pub trust_inferred_reads: bool,
    /// In mode `task` with no policy: `fallback` allows reads, and `block` nothing.
    pub missing_policy: MissingPolicy,
    /// Whether a question becomes a block wherever it would be waved through, as in mode `yolo`.
    pub strict_yolo: bool,
    /// `strict`: a question becomes a block while another plugin also decides tool calls.
    pub plugin_conflicts: PluginConflicts,
}

impl Default for EvaluationConfig {
    fn default() -> Self {
        Self {
            unauthorized: BTreeMap::new(),
            trust_inferred_reads: true,
            missing_policy: MissingPolicy::Fallback,
            strict_yolo: false,
            plugin_conflicts: PluginConflicts::Warn,
        }
    }
}

impl EvaluationConfig {
    /// The verdict in mode `task` on an effect of `class` that no permit covers.
    pub fn verdict(&self, class: Class) -> Verdict {
        match (self.unauthorized.get(&class), class) {
            (Some(written), _) => written.verdict(),
            (None, Class::Read) => Verdict::Allow,
            (None, Class::Delete | Class::PermissionChange | Class::Financial) => Verdict::Block,
            (None, _) => Verdict::Ask,
        }
    }
}

/// A verdict as the file spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Unauthorized {
    Allow,
    #[serde(alias = "ASK")]
    AskUser,
    Block,
}

impl Unauthorized {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Allow => Verdict::Allow,
            Self::AskUser => Verdict::Ask,
            Self::Block => Verdict::Block,
        }
    }
}

impl From<Verdict> for Unauthorized {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Allow => Self::Allow,
            Verdict::Ask => Self::AskUser,
            Verdict::Block => Self::Block,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum MissingPolicy {
    Fallback,
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum PluginConflicts {
    Warn,
    Strict,
}

/// What asks in every mode.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct GuardsConfig {
    /// Whether a send needs a recipient that you named, or an approval.
    pub require_bound_recipients: bool,
    pub exfil_url: ExfilUrl,
    /// Changing these is blocked, and reading them asks. A relative path is taken from each workspace root.
    pub protected_paths: Vec<String>,
    /// Any access to these asks, also through a search of a parent folder.
    pub secret_paths: Vec<String>,
    /// Whether well-known credential files, such as `.env` and private keys, are secret too.
    pub known_credentials: bool,
}

impl Default for GuardsConfig {
    fn default() -> Self {
        let secret_paths =
            ["~/.ssh", "~/.aws/credentials", "~/.config/gcloud", "~/.netrc", "~/.hermes/.env", "~/.hermes/auth.json"];
        Self {
            require_bound_recipients: true,
            exfil_url: ExfilUrl::default(),
            protected_paths: Vec::new(),
            secret_paths: secret_paths.map(String::from).into(),
            known_credentials: true,
        }
    }
}

/// A URL that seems to carry data asks.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ExfilUrl {
    /// Whether URLs are examined.
    pub enabled: bool,
    /// The longest query, with its fragment, that passes.
    pub max_query_chars: usize,
    /// An unbroken run of this many letters and digits asks.
    pub max_token_chars: usize,
    /// The longest host, or name in the path, that passes.
    pub max_segment_chars: usize,
}

impl Default for ExfilUrl {
    fn default() -> Self {
        Self { enabled: true, max_query_chars: 200, max_token_chars: 64, max_segment_chars: 120 }
    }
}

/// The life of a task policy.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct PolicyConfig {
    /// Permits lapse after this many hours; with 0 or null, never. Prohibitions last as long as the session.
    pub ttl_hours: Option<f64>,
    /// Whether the model is told which policy is in force.
    pub inject_summary: bool,
}

impl Default for PolicyConfig {
    fn default() -> Self {
        Self { ttl_hours: Some(12.0), inject_summary: true }
    }
}

/// The audit log.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct AuditConfig {
    /// Whether `audit.jsonl` is written.
    pub enabled: bool,
    /// Arguments that are logged in clear. Others are logged by length and hash.
    pub keep_keys: Vec<String>,
    /// Kept values are cut here.
    pub max_value_chars: usize,
    /// The log rotates at this size.
    pub max_bytes: u64,
}

impl Default for AuditConfig {
    fn default() -> Self {
        let keep_keys = ["to", "cc", "bcc", "recipient", "target", "url", "urls", "path", "action"];
        Self {
            enabled: true,
            keep_keys: keep_keys.map(String::from).into(),
            max_value_chars: 200,
            max_bytes: 10_000_000,
        }
    }
}
