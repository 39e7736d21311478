//! `hermes-gate uninstall`.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use super::install::record::{Record, read_if_present, replace};
use super::install::{RESTART, lists, plugin_folder};
use crate::profile::ProfileArg;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    profile: ProfileArg,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let home = PathBuf::from(args.profile.profile()?.hermes_home.as_str());
    let (folder, config) = (plugin_folder(&home), home.join("config.yaml"));
    let Some(record) = Record::read(&folder)? else {
        println!("Hermes Gate is not installed in {}. Nothing was changed.", home.display());
        return Ok(ExitCode::SUCCESS);
    };

    let mut text = read_if_present(&config)?.unwrap_or_default();
    let mut changes = Vec::new();
    for addition in record.additions.iter().rev() {
        if lists::remove(&mut text, addition).with_context(|| format!("nothing was changed: {}", config.display()))? {
            changes.push(format!("  Removed {} from plugins.{}", addition.name, addition.list));
        }
    }
    if !changes.is_empty() {
        if text.is_empty() && record.created_config {
            fs::remove_file(&config).with_context(|| format!("can't remove {}", config.display()))?;
        } else {
            replace(&config, &text)?;
        }
        println!("Changed {}\n{}", config.display(), changes.join("\n"));
    }

    fs::remove_dir_all(&folder).with_context(|| format!("can't remove {}", folder.display()))?;
    if record.created_plugins_folder {
        // This fails, as it should, if the folder holds other plugins by now.
        fs::remove_dir(home.join("plugins")).ok();
    }
    println!("Removed {}", folder.display());
    println!("Your settings and the audit log stay. From its next start, Hermes runs without the gate.\n{RESTART}");
    Ok(ExitCode::SUCCESS)
}
