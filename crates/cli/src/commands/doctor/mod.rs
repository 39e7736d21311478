//! `hermes-gate doctor`.

mod hermes;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use hermes_gate_ntfy::{Phone, PhoneSettings};
use hermes_gate_policy::{Config, Provider};

use self::hermes::Status;
use super::install::record::{Record, read_if_present};
use super::install::{FILES, PLUGIN, lists, plugin_folder};
use crate::profile::{HermesProfile, ProfileArg};

const SAMPLE_REQUEST: &str = "Fix the failing test and commit it, but do not push.";
const NTFY_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    profile: ProfileArg,
    /// The Hermes program [default: the one on PATH, or its installer's]
    #[arg(long, value_name = "PATH")]
    hermes: Option<PathBuf>,
    /// List all that the plugin takes from Hermes or replaces
    #[arg(long)]
    parts: bool,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let profile = args.profile.profile()?;
    let config = profile.config();
    println!("Profile {}", profile.hermes_home);
    let mut healthy = true;
    let mut report = |check: &str, finding: Result<String>| {
        healthy &= finding.is_ok();
        match finding {
            Ok(text) => println!("ok    {check:<9}{text}"),
            Err(error) => println!("FAIL  {check:<9}{error:#}"),
        }
    };

    let plugin = check_plugin(Path::new(profile.hermes_home.as_str()));
    let installed = plugin.is_ok();
    report("plugin", plugin);
    let (mut uses_openrouter, mut backend) = (false, None);
    if installed {
        match Status::ask(args.hermes.as_deref(), &profile) {
            Ok(status) => {
                uses_openrouter = status.model.is_openrouter();
                backend = status.remote_backend();
                report("hermes", status.check());
                report("parts", status.check_parts());
                if args.parts {
                    status.print_parts();
                }
                report("tools", Ok(status.describe_tools()));
                report("gateway", status.check_gateway());
            }
            Err(error) => report("hermes", Err(error)),
        }
    }
    report("config", check_config(&config));
    report("mode", super::mode::chosen(&profile).map(|mode| config.organisation.permitted(mode).name().into()));
    report("sandbox", check_sandbox(&config, backend.as_deref()));
    if config.error.is_none() {
        report("compiler", check_compiler(&profile, config, uses_openrouter));
    }
    report("phone", check_phone(&profile));
    Ok(if healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn check_plugin(home: &Path) -> Result<String> {
    let folder = plugin_folder(home);
    let record = Record::read(&folder)?.context("not installed. Run `hermes-gate install`")?;
    for (name, source) in FILES {
        let current = read_if_present(&folder.join(name))?.as_deref() == Some(source);
        ensure!(current, "{name} is changed, or from another version. Run `hermes-gate install`");
    }
    let config = read_if_present(&home.join("config.yaml"))?.unwrap_or_default();
    let listed = |list| lists::contains(&config, list, PLUGIN).context("Hermes's config.yaml can't be read");
    ensure!(!listed("disabled")?, "turned off. Take `{PLUGIN}` off `plugins.disabled` in Hermes's config.yaml");
    ensure!(listed("enabled")?, "not under `plugins.enabled`. Run `hermes-gate install`");
    Ok(format!("installed and enabled, with {}", record.program.display()))
}

fn check_sandbox(config: &Config, backend: Option<&str>) -> Result<String> {
    let turned_off = (!config.confines()).then(|| "sandbox.enabled is false".into());
    let elsewhere = backend.map(|name| format!("commands run on Hermes's `{name}` backend"));
    match turned_off.or(elsewhere).or_else(hermes_gate_sandbox::obstacle) {
        None => Ok("commands run confined".into()),
        Some(why) if config.sandbox.required => {
            bail!("not confined: {why}. Commands are blocked, as sandbox.required is set")
        }
        Some(why) => Ok(format!("not confined: {why}. Commands are judged by their text alone")),
    }
}

fn check_config(config: &Config) -> Result<String> {
    if let Some(error) = &config.error {
        bail!("{error}. Every call is blocked until it is mended");
    }
    ensure!(config.warnings.is_empty(), "{}", config.warnings.join("; "));
    Ok(format!("valid, in {}", config.state_home))
}

/// Compiles a sample request, with the model if the user has chosen one.
fn check_compiler(profile: &HermesProfile, mut config: Config, uses_openrouter: bool) -> Result<String> {
    let compiler = &mut config.compiler;
    compiler.provider_chosen |= uses_openrouter && compiler.api_key.is_some();
    if matches!((&compiler.provider, compiler.provider_chosen), (Provider::Hermes, _) | (Provider::Openrouter, false)) {
        return Ok("Hermes's own model, which is asked only in a chat".into());
    }
    let compiled = super::compile::compile(&[SAMPLE_REQUEST.into()], profile, &config)?;
    match compiled.model_error {
        Some(cause) => bail!("{cause}. Mend that, or set `compiler.provider: rules`"),
        None => Ok(format!("`{}` compiled a sample request", compiled.compiler)),
    }
}

/// Asks the server whether replies may be read, which rings no phone.
fn check_phone(profile: &HermesProfile) -> Result<String> {
    let (settings, enabled) = super::ntfy::settings(profile)?;
    if !enabled {
        return Ok("off; `hermes-gate ntfy setup` shows how to turn it on".into());
    }
    let phone = Phone::new(settings.clone()).map_err(|error| anyhow!("{error}. Run `hermes-gate ntfy setup`"))?;
    let PhoneSettings { server, topic, .. } = &settings;
    match crate::http::fetch(&phone.access_check(), NTFY_TIMEOUT) {
        Ok((200, _)) => Ok(format!("{server} answers; `hermes-gate ntfy test` rings the phone")),
        Ok((code @ (401 | 403), _)) => bail!("{server} refuses ({code}). Check NTFY_APPROVAL_TOKEN and its access"),
        Ok((code, _)) => bail!("{server} answers with status {code}. Check the `server` setting"),
        Err(error) => {
            let cause = error.to_string().replace(topic, "[redacted]");
            bail!("{server} can't be reached ({cause}). Check the `server` setting")
        }
    }
}
