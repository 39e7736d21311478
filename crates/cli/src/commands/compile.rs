//! `hermes-gate compile`.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::bail;
use hermes_gate_action::Context;
use hermes_gate_action::paths::Footprint;
use hermes_gate_action::redact::make_visible;
use hermes_gate_broker::HttpRequest;
use hermes_gate_policy::task::{DraftOutcome, DraftReply, DraftRequest, Drafter, LineKind, TaskLine, TaskPolicy};
use hermes_gate_policy::{Config, Provider};
use serde::Serialize;

use crate::disk::RealDisk;
use crate::http;
use crate::profile::{HermesProfile, ProfileArg, absolute};

const EXAMPLES: &str = "\
Nothing is run or stored.

Examples:
  hermes-gate compile 'fix the bug, but do not push'
  hermes-gate compile 'email it to ann@example.com' 'sorry, I meant anne@example.com'
  hermes-gate compile --compiler openrouter --json 'get the notes over to ann@example.com'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The user's message; further ones are follow-ups
    #[arg(value_name = "REQUEST", required = true)]
    requests: Vec<String>,
    /// Use this compiler, and not the configured one
    #[arg(long, value_enum)]
    compiler: Option<Choice>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    profile: ProfileArg,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Choice {
    Rules,
    Openrouter,
}

/// The policy that some messages give.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Compiled {
    /// `rules`, or the model whose draft was taken.
    pub(crate) compiler: String,
    /// Why the model that is configured gave no draft.
    pub(crate) model_error: Option<String>,
    lines: Vec<TaskLine>,
    dropped: Vec<String>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let profile = args.profile.profile()?;
    let mut config = profile.config();
    if let Some(choice) = args.compiler {
        config.compiler.provider_chosen = true;
        config.compiler.provider = match choice {
            Choice::Rules => Provider::Rules,
            Choice::Openrouter => Provider::Openrouter,
        };
    }
    let compiled = compile(&args.requests, &profile, &config)?;
    let text = if args.json { serde_json::to_string(&compiled)? + "\n" } else { report(&compiled) };
    io::stdout().write_all(if args.json { text.into() } else { make_visible(&text) }.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

/// Compiles `requests` as the messages of one chat in the current folder.
pub(crate) fn compile(requests: &[String], profile: &HermesProfile, config: &Config) -> anyhow::Result<Compiled> {
    if let Some(error) = &config.error {
        bail!("{error}");
    }
    let layout = profile.layout(&absolute(Path::new("."))?);
    let footprint = Footprint::default();
    let context = config.context(&layout, &RealDisk, &footprint);
    let mut task = TaskPolicy::default();
    let mut compiled = Compiled { compiler: "rules".into(), model_error: None, lines: Vec::new(), dropped: Vec::new() };
    for request in requests {
        compiled.dropped.extend(task.hear(request, config, context, 0));
        match draft(&mut task, config, context) {
            Ok(Some(dropped)) => {
                compiled.compiler.clone_from(&config.compiler.model);
                compiled.dropped.extend(dropped);
            }
            Ok(None) => {}
            Err(cause) => compiled.model_error = Some(cause),
        }
    }
    Ok(Compiled { lines: task.lines(0), ..compiled })
}

/// Has the model draft for the last message, if one is wanted. Returns what the check dropped.
fn draft(task: &mut TaskPolicy, config: &Config, context: Context<'_>) -> Result<Option<Vec<String>>, String> {
    let budget = Duration::try_from_secs_f64(config.compiler.timeout_seconds).map_err(|error| error.to_string())?;
    let started = Instant::now();
    let Some(mut drafter) = Drafter::choose(task, config, false)? else { return Ok(None) };
    loop {
        let DraftRequest::Http { url, headers, body } = drafter.request(task, config) else {
            return Err("Hermes's own model is asked only in a chat; to try another, pass --compiler openrouter".into());
        };
        let request = HttpRequest { method: "POST".into(), url, headers, body: Some(body) };
        let reply = match http::fetch(&request, budget.saturating_sub(started.elapsed())) {
            Ok((status, body)) => DraftReply::Http { status, body },
            Err(ureq::Error::Timeout(_)) => DraftReply::Failed("the model did not answer in time".into()),
            Err(error) => DraftReply::Failed(format!("the endpoint can't be reached: {error}")),
        };
        match drafter.finish(reply, task, config, context) {
            DraftOutcome::Accepted { dropped } => return Ok(Some(dropped)),
            DraftOutcome::Retry(next) => drafter = next,
            DraftOutcome::Failed(cause) => return Err(cause),
        }
    }
}

fn report(compiled: &Compiled) -> String {
    let mut text = match &compiled.model_error {
        Some(cause) => format!("Compiled by {}. No model's draft: {cause}.\n", compiled.compiler),
        None => format!("Compiled by {}.\n", compiled.compiler),
    };
    let mut section = |heading: &str, entries: Vec<String>| {
        if !entries.is_empty() {
            text += &format!("\n{heading}\n  {}\n", entries.join("\n  "));
        }
    };
    let kinds = [
        (LineKind::Permit, "Permits"),
        (LineKind::Suspended, "On hold"),
        (LineKind::Prohibition, "Prohibitions"),
        (LineKind::Caution, "Cautions"),
    ];
    for (kind, heading) in kinds {
        let lines = compiled.lines.iter().filter(|line| line.kind == kind);
        section(heading, lines.map(|line| format!("{}  “{}”", line.text, line.quote)).collect());
    }
    section("Dropped", compiled.dropped.clone());
    if compiled.lines.is_empty() {
        text += "\nNothing is permitted but reading.\n";
    }
    text
}
