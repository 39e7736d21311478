//! `hermes-gate classify`.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context as _, bail};
use hermes_gate_action::paths::Footprint;
use hermes_gate_action::redact::{make_visible, redact};
use hermes_gate_action::{Access, Call, Effect, Part, analyze};
use hermes_gate_policy::{explain, highest_class};
use serde_json::{Value, json};

use crate::disk::RealDisk;
use crate::profile::{ProfileArg, absolute};

const EXAMPLES: &str = "\
Nothing is run or stored. Use it to write an entry of the configuration's `tools` key.

Examples:
  hermes-gate classify mcp__crm__update_contact '{\"email\": \"jo@example.com\"}'
  hermes-gate classify terminal '{\"command\": \"git push -f\"}'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The tool, by Hermes's name for it
    tool: String,
    /// Its arguments, as a JSON object
    #[arg(default_value = "{}")]
    arguments: String,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    profile: ProfileArg,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let profile = args.profile.profile()?;
    let config = profile.config();
    if let Some(error) = &config.error {
        bail!("{error}");
    }
    let call = Call {
        tool: args.tool,
        args: serde_json::from_str(&args.arguments).context("the arguments must be a JSON object")?,
    };
    let layout = profile.layout(&absolute(Path::new("."))?);
    let footprint = Footprint::default();
    let context = config.context(&layout, &RealDisk, &footprint);
    let action = analyze(&call, context);
    let class = json!(highest_class(&action));

    let text = if args.json {
        let describe = |part: &Part| {
            let capabilities: Vec<_> = part.effects.iter().map(capability).collect();
            json!({"text": redact(&part.text), "does": redact(&explain(part, &layout)), "capabilities": capabilities})
        };
        format!("{}\n", json!({"class": class, "parts": action.parts.iter().map(describe).collect::<Value>()}))
    } else {
        let describe = |part: &Part| {
            let capabilities: Vec<_> = part.effects.iter().map(capability).collect();
            format!("\n{}\n    {}\n    {}\n", part.text, explain(part, &layout), capabilities.join(", "))
        };
        let parts: String = action.parts.iter().map(describe).collect();
        make_visible(&redact(&format!("{}\n{parts}", class.as_str().unwrap_or_default()))).into()
    };
    io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

fn capability(effect: &Effect) -> &str {
    match effect {
        Effect::File(Access::List | Access::Read, _) => "file.read",
        Effect::File(Access::Write, _) => "file.write",
        Effect::File(Access::Delete, _) => "file.delete",
        Effect::Fetch(_) => "web.fetch",
        Effect::Act(act) => &act.capability,
        Effect::Unknown(_) => "unknown",
    }
}
