//! The configuration: built-in defaults, then the files, then the variables.

mod amend;
mod dotenv;
mod merge;
mod places;
mod policy_file;
mod reading;
#[cfg(test)]
mod schema;
mod settings;
mod variables;
mod yaml;

use std::collections::BTreeMap;

use hermes_gate_action::Context;
use hermes_gate_action::paths::{AbsPath, Disk, Footprint, Layout};
use hermes_gate_action::tools::ToolMap;
use serde::{Deserialize, Serialize};

pub use amend::with_rule;
pub use dotenv::read_dotenv;
use merge::Merged;
pub use places::{JOB_VARIABLE, ORGANISATION_VARIABLE, REPOSITORY_FILE, project_folders};
use policy_file::Policies;
pub use policy_file::{Example, Organisation, PolicyFile};
use reading::{Reading, Texts};
pub use settings::*;
use variables::Variables;
pub use variables::state_home;
pub use yaml::read_yaml;

use crate::{Layer, RuleSet};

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
    pub organisation: Organisation,
    /// Those of every other file, without the allow rules of repositories.
    pub rules: RuleSet,
    /// The files that may hold rules, the organisation's first.
    pub policies: Vec<PolicyFile>,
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
    texts: Texts,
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
    pub layout: &'a Layout,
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

    /// Each layer's protected paths, the organisation's first. They add up.
    pub fn protected_paths(&self) -> impl Iterator<Item = (Layer, &[String])> {
        let files = self.policies.iter().map(|file| (file.layer, &file.protected_paths[..]));
        files.chain([(Layer::User, &self.guards.protected_paths[..])]).filter(|(_, paths)| !paths.is_empty())
    }

    /// Whether reading it again would find the same files.
    pub fn is_current(&self, disk: &dyn Disk) -> bool {
        self.error.is_none() && self.texts.are_current(&self.files, disk)
    }

    /// Reads every layer. It can't fail: see [`Self::error`].
    pub fn load(sources: Sources<'_>) -> Self {
        Self::read(sources, None)
    }

    /// As [`Self::load`], but a file that has become empty keeps what it said.
    pub fn reload(&self, sources: Sources<'_>) -> Self {
        Self::read(sources, Some(&self.texts))
    }

    fn read(sources: Sources<'_>, before: Option<&Texts>) -> Self {
        let reading = Reading::new(sources.disk, before);
        let variables = Variables::read(sources, &reading);
        let mut merged = Merged::default();
        merged.error.clone_from(&variables.dotenv.error);

        let state_home = variables.state_home();
        let mut files = vec![state_home.join("config.yaml")];
        if let Some(extra) = variables.path("AGENTSFENCE_CONFIG").filter(|extra| !files.contains(extra)) {
            if sources.disk.entry(extra.as_str()).is_none() {
                merged.warnings.push(format!("AGENTSFENCE_CONFIG names {extra}, which doesn't exist."));
            }
            files.push(extra);
        }
        let own: Vec<_> =
            files.iter().filter_map(|file| Some((file.clone(), merged.add_file(file, &reading)?))).collect();
        for (name, key) in VARIABLES {
            if let Some(value) = variables.get(name) {
                merged.add_variable(name, &variables.place(name), key, value);
            }
        }
        files.push(variables.file.clone());

        let mut policies = Policies::new(sources);
        for (layer, file, presence) in places::policy_files(sources, &variables) {
            match places::open(&file, presence, &reading) {
                Ok(node) => node.into_iter().for_each(|node| policies.add(&file, layer, node, &mut merged)),
                Err(error) => merged.fail(error),
            }
            files.push(file);
        }
        own.into_iter().for_each(|(file, node)| policies.add(&file, Layer::User, node, &mut merged));
        let Policies { organisation, rules, files: policies, .. } = policies;
        organisation.enforce(&mut merged);
        let (texts, emptied) = reading.finish();
        merged.warnings.extend(emptied);

        let Settings { mut compiler, evaluation, guards, mut policy, audit, sandbox, undo, tools } = merged.settings();
        let key_names = ["OPENROUTER_API_KEY", "AGENTSFENCE_OPENROUTER_API_KEY"];
        let api_key = key_names.into_iter().find_map(|name| Some((name, variables.get(name)?)));
        compiler.api_key = api_key.map(|(_, key)| key.into());
        compiler.provider_chosen = merged.is_set("compiler.provider") || merged.is_set("compiler.base_url");
        policy.ttl_hours = policy.ttl_hours.filter(|hours| *hours > 0.0);
        let mut values = merged.values();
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
            organisation,
            rules,
            policies,
            texts,
            hermes_home: sources.hermes_home.clone(),
            state_home,
            log: variables.get("AGENTSFENCE_LOG").and_then(log_level),
            error: merged.error,
            warnings: merged.warnings,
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
