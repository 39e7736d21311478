//! What `doctor` learns from Hermes itself.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use hermes_gate_action::tools::is_known;
use hermes_gate_broker::wire::ModelSettings;
use serde::Deserialize;

use crate::profile::HermesProfile;

/// Where Hermes's installer puts its launcher, from the default profile. A new terminal may not have it on PATH yet.
const INSTALLER_FOLDERS: [&str; 4] =
    ["hermes-agent/.hermes/bin", "bin", "hermes-agent/venv/bin", "hermes-agent/venv/Scripts"];
const NAMES: &[&str] = if cfg!(windows) { &["hermes.exe", "hermes.cmd"] } else { &["hermes"] };

/// What the plugin's `hermes gate-status` prints, once it has sent the sentinel through Hermes.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Status {
    problem: Option<String>,
    hermes: String,
    rival: bool,
    parts: Vec<Part>,
    tools: Vec<String>,
    backend: Option<String>,
    gateway: Option<Gateway>,
    pub(super) model: ModelSettings,
}

/// A row of the plugin's table of what it takes from Hermes or replaces.
#[derive(Deserialize)]
struct Part {
    name: String,
    need: Need,
    r#use: String,
    purpose: String,
    present: bool,
    dispensable: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Need {
    Required,
    Editor,
    Bypass,
    Optional,
}

#[derive(Deserialize)]
struct Gateway {
    process: u32,
    gated: bool,
}

impl Status {
    pub(super) fn ask(hermes: Option<&Path>, profile: &HermesProfile) -> Result<Self> {
        let folder = &profile.hermes_home;
        let root = folder.parent().filter(|parent| parent.name() == "profiles").and_then(|parent| parent.parent());
        let hermes = hermes.map_or_else(|| find(Path::new(root.as_ref().unwrap_or(folder).as_str())), Path::to_owned);
        let output = Command::new(&hermes)
            .args(["--profile", if root.is_some() { folder.name() } else { "default" }, "gate-status"])
            .env("HERMES_HOME", folder.as_str())
            .output()
            .with_context(|| format!("can't run {}. Install Hermes, or name it with --hermes", hermes.display()))?;
        let printed = String::from_utf8_lossy(&output.stdout);
        printed.lines().find_map(|line| serde_json::from_str(line).ok()).with_context(|| {
            let errors = String::from_utf8_lossy(&output.stderr);
            errors.lines().find(|line| line.contains("Hermes Gate")).map(str::to_owned).unwrap_or_else(|| {
                "Hermes did not load the plugin. Unset HERMES_SAFE_MODE if it is set, take `plugins.isolation` out of \
                 its config.yaml, and see `hermes plugins list`"
                    .into()
            })
        })
    }

    pub(super) fn check(&self) -> Result<String> {
        if let Some(problem) = &self.problem {
            bail!("{problem}");
        }
        if let Some(runtime) = self.model.ungated_runtime() {
            bail!("{runtime} acts where no gate sees it, so every turn is refused. Choose another with `hermes model`");
        }
        let rival = if self.rival { ". Another plugin also decides tool calls" } else { "" };
        Ok(format!("Hermes {} sent a sentinel call to the gate, and obeyed its block{rival}", self.hermes))
    }

    pub(super) fn remote_backend(&self) -> Option<String> {
        self.backend.clone().filter(|name| name != "local")
    }

    pub(super) fn describe_tools(&self) -> String {
        let unknown: Vec<_> = self.tools.iter().map(String::as_str).filter(|tool| !is_known(tool)).collect();
        let count = self.tools.len();
        match unknown.is_empty() {
            true => format!("all {count} are in the gate's table"),
            false => format!("of {count}, these are judged by their names and arguments: {}", unknown.join(", ")),
        }
    }

    pub(super) fn check_parts(&self) -> Result<String> {
        let lacking = |for_editor: bool| {
            let needed =
                self.parts.iter().filter(|part| !part.dispensable && (part.need == Need::Editor) == for_editor);
            needed.filter(|part| !part.present).map(|part| part.name.as_str()).collect::<Vec<_>>().join(", ")
        };
        let (always, editor) = (lacking(false), lacking(true));
        ensure!(always.is_empty(), "this Hermes lacks {always}, so every call is blocked. Update Hermes Gate");
        let found = self.parts.iter().filter(|part| part.present).count();
        let rest = match editor.is_empty() {
            true => "all that is required among them".into(),
            false => format!("enough for a terminal. The editor also needs {editor}"),
        };
        Ok(format!("{found} of {} found, {rest}; `hermes-gate doctor --parts` lists them", self.parts.len()))
    }

    pub(super) fn print_parts(&self) {
        let width = self.parts.iter().map(|part| part.name.len()).max().unwrap_or_default();
        for Part { name, need, r#use: usage, purpose, present, .. } in &self.parts {
            let need = match need {
                Need::Required | Need::Bypass => "required",
                Need::Editor => "required in the editor",
                Need::Optional => "optional",
            };
            let state = if *present { usage } else { "absent" };
            println!("      {name:<width$}  {state:<8}  {need}, to {purpose}");
        }
    }

    /// A fresh Hermes says nothing of the one that has been running since before the plugin came.
    pub(super) fn check_gateway(&self) -> Result<String> {
        match self.gateway {
            None => Ok("none is running".into()),
            Some(Gateway { process, gated: true }) => Ok(format!("process {process} has loaded this plugin")),
            Some(Gateway { process, gated: false }) => bail!(
                "process {process} runs without this plugin, so its chats may not be gated. Run `hermes gateway restart`"
            ),
        }
    }
}

fn find(default_profile: &Path) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain(INSTALLER_FOLDERS.map(|folder| default_profile.join(folder)));
    let mut files = folders
        .filter(|folder| folder.is_absolute())
        .flat_map(|folder| NAMES.iter().map(move |name| folder.join(name)));
    files.find(|file| file.is_file()).unwrap_or_else(|| "hermes".into())
}
