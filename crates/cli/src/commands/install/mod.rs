//! `hermes-gate install`.

mod files;
pub(crate) mod lists;
pub(crate) mod record;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;

use crate::profile::ProfileArg;
pub(crate) use files::FILES;
use record::{Record, read_if_present, replace};

pub(crate) const PLUGIN: &str = "hermes-gate";
/// Plugins whose work the gate takes over. Left on, they would ask a second time.
pub(crate) const REPLACED: [&str; 2] = ["agentsfence", "ntfy-approval"];

pub(crate) const RESTART: &str =
    "Restart any Hermes that is running. Its gateway outlives a closed chat, and needs `hermes gateway restart`.";

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    profile: ProfileArg,
}

pub(crate) fn plugin_folder(home: &Path) -> PathBuf {
    home.join("plugins").join(PLUGIN)
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let home = PathBuf::from(args.profile.profile()?.hermes_home.as_str());
    anyhow::ensure!(home.is_dir(), "there is no Hermes profile at {}. Run `hermes setup` first", home.display());
    let (folder, config) = (plugin_folder(&home), home.join("config.yaml"));
    let before = read_if_present(&config)?;
    let mut record = match Record::read(&folder)? {
        Some(record) => record,
        None if folder.join("plugin.yaml").exists() => {
            anyhow::bail!("{} was not put there by `hermes-gate install`. Move it away first", folder.display())
        }
        None => Record::new(before.is_none(), !home.join("plugins").exists()),
    };
    record.program = std::env::current_exe().context("can't tell where this program is")?;

    let mut text = before.unwrap_or_default();
    let changes =
        enable(&mut text, &mut record).with_context(|| format!("nothing was changed: {}", config.display()))?;

    fs::create_dir_all(folder.join("hermes")).with_context(|| format!("can't create {}", folder.display()))?;
    record.write(&folder)?;
    write_files(&folder)?;
    println!("Wrote the plugin to {}", folder.display());
    println!("  It runs {}", record.program.display());
    if !changes.is_empty() {
        replace(&config, &text)?;
        println!("Changed {}\n{}", config.display(), changes.join("\n"));
    }
    println!("{RESTART} Then check with `hermes-gate doctor`.");
    Ok(ExitCode::SUCCESS)
}

fn write_files(folder: &Path) -> anyhow::Result<()> {
    for (name, source) in FILES {
        let file = folder.join(name);
        if fs::read(&file).ok().as_deref() != Some(source.as_bytes()) {
            // The gateways that are listed there run the plugin as it was.
            fs::remove_dir_all(folder.join("loaded")).ok();
            replace(&file, source)?;
        }
    }
    Ok(())
}

/// Turns the plugin on and those that it replaces off. Returns a line for each change.
fn enable(text: &mut String, record: &mut Record) -> anyhow::Result<Vec<String>> {
    anyhow::ensure!(
        !lists::contains(text, "disabled", PLUGIN)?,
        "`{PLUGIN}` is under `plugins.disabled`. Take it off that list first"
    );
    let mut wanted = vec![("enabled", PLUGIN, "")];
    for name in REPLACED {
        if lists::contains(text, "enabled", name)? {
            wanted.push(("disabled", name, ": Hermes Gate takes over its work and its settings"));
        }
    }
    let mut changes = Vec::new();
    for (list, name, why) in wanted {
        if !lists::contains(text, list, name)? {
            record.additions.push(lists::add(text, list, name)?);
            changes.push(format!("  Added {name} to plugins.{list}{why}"));
        }
    }
    Ok(changes)
}
