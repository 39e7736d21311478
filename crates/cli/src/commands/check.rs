//! `hermes-gate check`.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use hermes_gate_action::Call;
use hermes_gate_action::redact::{make_visible, redact};
use hermes_gate_broker::read_saved;
use hermes_gate_policy::check::{Checker, Judged, MAX_LINE_BYTES, Request, Surroundings, refuse};
use hermes_gate_policy::{JOB_VARIABLE, Mode, Verdict, explain};

use crate::disk::{RealDisk, Snapshot};
use crate::profile::{HermesProfile, ProfileArg, absolute, own_places};

const EXAMPLES: &str = "\
Exits with 0 for allow, 2 for ask and 3 for block. Nothing is run or stored.

Examples:
  hermes-gate check 'git push -f'
  hermes-gate check --mode autoApprove 'rm -rf dist && npm test'
  hermes-gate check --mode task --prompt 'fix the bug and push it' 'git push'
  hermes-gate check --tool read_file '{\"path\": \".env\"}'
  hermes-gate check --jsonl < requests.jsonl";

/// How long a stream of requests goes on with the configuration that it has read.
const CONFIG_LIFE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A shell command; with --tool, the tool's arguments as a JSON object
    #[arg(value_name = "COMMAND", required_unless_present_any = ["jsonl", "tool"])]
    input: Option<String>,
    /// Judge a call of this tool, by Hermes's name for it
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    #[command(flatten)]
    options: Options,
    /// Answer one JSON request a line, from standard input
    #[arg(long, conflicts_with_all = ["input", "tool", "mode", "cwd", "prompt", "granted", "denied", "sandbox"])]
    jsonl: bool,
}

/// The situation in which a call is judged.
#[derive(clap::Args)]
pub(super) struct Options {
    /// manual, task, autoApprove, yolo or denyAll
    #[arg(long, default_value = "manual")]
    mode: Mode,
    /// The workspace root [default: the current folder]
    #[arg(long, value_name = "FOLDER")]
    cwd: Option<String>,
    /// A message of the user's, for the task policy; may be repeated
    #[arg(long, value_name = "TEXT")]
    prompt: Vec<String>,
    /// A command that was allowed for the session; may be repeated
    #[arg(long, value_name = "COMMAND")]
    granted: Vec<String>,
    /// A command that was always denied; may be repeated
    #[arg(long, value_name = "COMMAND")]
    denied: Vec<String>,
    /// Judge as where commands run in the sandbox
    #[arg(long)]
    sandbox: bool,
    /// A job's rules file, as AGENTSFENCE_RULES names one
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    #[command(flatten)]
    profile: ProfileArg,
}

impl Options {
    pub(super) fn checker(&self) -> anyhow::Result<Checker> {
        let profile = self.profile.profile()?;
        let saved = read_saved(&profile.state_home(), &RealDisk).context("the saved rules can't be read")?;
        let HermesProfile { home, hermes_home, temp, mut env } = profile;
        if let Some(file) = &self.rules {
            env.insert(JOB_VARIABLE.into(), absolute(file)?.to_string());
        }
        let cwd = absolute(Path::new("."))?;
        Ok(Checker::new(Surroundings { cwd, home, hermes_home, temp, env, own: own_places() }).with_saved(saved))
    }

    pub(super) fn request(self, Call { tool, args }: Call) -> Request {
        let calls = |commands: &[String]| Some(commands.iter().map(|command| Call::terminal(command)).collect());
        Request {
            tool,
            args,
            mode: Some(self.mode),
            cwd: self.cwd,
            home: None,
            prompts: Some(self.prompt.into_iter().map(Into::into).collect()),
            granted: calls(&self.granted),
            denied: calls(&self.denied),
            sandbox: Some(self.sandbox),
        }
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut checker = args.options.checker()?;
    if args.jsonl {
        return match answer_stream(&mut checker) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(ExitCode::SUCCESS),
        };
    }
    let judged = checker.judge(request(args)?, &RealDisk).map_err(|cause| anyhow!(cause))?;
    judged.config.warnings.iter().for_each(|warning| warn(warning));
    io::stdout().write_all(make_visible(&redact(&report(&judged))).as_bytes())?;
    Ok(exit_code(judged.decision.verdict))
}

pub(super) fn exit_code(verdict: Verdict) -> ExitCode {
    ExitCode::from(match verdict {
        Verdict::Allow => 0,
        Verdict::Ask => 2,
        Verdict::Block => 3,
    })
}

fn warn(warning: &str) {
    eprintln!("hermes-gate: {}", make_visible(warning));
}

fn request(args: Args) -> anyhow::Result<Request> {
    let call = match args.tool {
        Some(tool) => {
            let json = serde_json::from_str(args.input.as_deref().unwrap_or("{}"));
            Call { tool, args: json.context("with --tool, the arguments must be a JSON object")? }
        }
        None => Call::terminal(&args.input.unwrap_or_default()),
    };
    Ok(args.options.request(call))
}

/// The verdict, then each part with what it does. `!` marks those that are not allowed.
fn report(Judged { action, decision, layout, .. }: &Judged<'_>) -> String {
    let verdict = match decision.verdict {
        Verdict::Allow => "allow",
        Verdict::Ask => "ask",
        Verdict::Block => "block",
    };
    let mut text = format!("{verdict} ({})\n{}\nLayer: {}\n", decision.rule, decision.reason, decision.layer);
    for (index, part) in action.parts.iter().enumerate() {
        let mark = if decision.raised.binary_search(&index).is_ok() { '!' } else { ' ' };
        text += &format!("\n{mark} {}\n    {}\n", part.text.replace('\n', "\n  "), explain(part, layout));
    }
    text
}

fn answer_stream(checker: &mut Checker) -> io::Result<()> {
    let mut input = BufReader::with_capacity(256 * 1024, io::stdin().lock());
    let mut output = io::stdout().lock();
    let (mut line, mut answers) = (Vec::new(), Vec::new());
    let (mut disk, mut config_read, mut warned) = (Snapshot::default(), Instant::now(), HashSet::new());
    loop {
        // The next read may wait for a sender that is itself waiting for these answers.
        let drained = memchr::memchr(b'\n', input.buffer()).is_none();
        if drained {
            output.write_all(&answers)?;
            output.flush()?;
            answers.clear();
            checker.warnings().filter(|warning| warned.insert((*warning).to_owned())).for_each(warn);
        }
        line.clear();
        if input.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        if line.pop_if(|last| *last == b'\n').is_none() && line.len() > MAX_LINE_BYTES {
            input.skip_until(b'\n')?;
        }
        if drained {
            disk = Snapshot::default();
            if config_read.elapsed() > CONFIG_LIFE {
                checker.forget();
                config_read = Instant::now();
            }
        }
        let answered = answers.len();
        if catch_unwind(AssertUnwindSafe(|| checker.answer_line(&line, &disk, &mut answers))).is_err() {
            answers.truncate(answered);
            refuse("the gate failed while judging it", &mut answers);
        }
    }
}
