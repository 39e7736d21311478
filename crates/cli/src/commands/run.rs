//! `hermes-gate run`.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, ExitCode, ExitStatus};

use anyhow::{Context, Result, anyhow, ensure};
use hermes_gate_action::redact::{cut, make_visible, redact};
use hermes_gate_action::{Action, Call, analyze};
use hermes_gate_broker::{Answerer, audit};
use hermes_gate_policy::check::Request;
use hermes_gate_policy::sandbox::{Answer, Confinement, OffLimits, Profile, Reach, Review};
use hermes_gate_policy::{Decision, Situation, Undo, Verdict, decide, digest, lasting_effects, undo_place};
use hermes_gate_sandbox::{self as sandbox, FromSupervisor, Job, ToSupervisor};
use hermes_gate_undo::{About, Recording, Ticket, Watched, new_step_id};

use super::check::{self, Options};
use crate::disk::{RealDisk, Snapshot};
use crate::runner::now;

const EXAMPLES: &str = "\
Exits with the command's status. If the command is not run, exits with 2 after a question and 3 for a block.

Examples:
  hermes-gate run --mode autoApprove 'npm test'
  hermes-gate run --mode task --prompt 'run the tests, and leave fixtures/ alone' 'make check'";
const SHELL: &str = "bash";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A shell command
    command: String,
    #[command(flatten)]
    options: Options,
    /// Run it outside the sandbox
    #[arg(long, conflicts_with = "sandbox")]
    unconfined: bool,
}

pub(crate) fn run(Args { command, options, unconfined }: Args) -> Result<ExitCode> {
    let obstacle = sandbox::obstacle();
    let call = Call::terminal(&command);
    let mut checker = options.checker()?;
    let request = Request { sandbox: Some(obstacle.is_none()), ..options.request(call.clone()) };
    // The guards look at the same few folders hundreds of times.
    checker.prepare(&request, &Snapshot::default()).map_err(|cause| anyhow!(cause))?;
    let outcome = checker.within(request, &RealDisk, |_, situation| {
        let lifted = unconfined && situation.confinement.confines();
        let situation =
            Situation { confinement: if lifted { Confinement::Lifted } else { situation.confinement }, ..situation };
        situation.config.warnings.iter().for_each(|warning| say(warning));
        if let Some(why) = obstacle.filter(|_| situation.config.sandbox.enabled) {
            say(&format!("not confined: {why}"));
        }
        Run { command: &command, action: analyze(&call, situation.context), call, situation }.start()
    });
    outcome.map_err(|cause| anyhow!(cause))?
}

struct Run<'a> {
    command: &'a str,
    call: Call,
    action: Action,
    situation: Situation<'a>,
}

impl Run<'_> {
    fn start(&self) -> Result<ExitCode> {
        let Self { call, action, situation, .. } = self;
        let cwd = situation.context.cwd;
        ensure!(std::fs::exists(cwd.as_str())?, "there is no folder {cwd}");
        let decision = decide(call, action, *situation);
        if !self.settle(self.command, call, action, &decision)? {
            return Ok(check::exit_code(decision.verdict));
        }
        let (ticket, confined) = (self.ticket()?, situation.confinement.of(call, action).confines());
        let watched = if confined { Watched::default() } else { Watched::of(action, situation.context.layout) };
        let (recording, kept) = Recording::begin(ticket.clone(), &watched);
        let outcome = match kept.map_or_else(|cause| self.goes_without_copy(&cause.to_string()), |()| Ok(true)) {
            Ok(true) if confined => self.supervise(ticket).map(exit_code),
            Ok(true) => self.run_unconfined().map(exit_code),
            refused => refused.map(|_| check::exit_code(Verdict::Ask)),
        };
        if let Err(cause) = recording.end() {
            say(&format!("its changes could not be recorded for undo: {cause}"));
        }
        outcome
    }

    fn ticket(&self) -> Result<Ticket> {
        let (step, layout) = (new_step_id()?, self.situation.context.layout);
        let about = About {
            chat: String::new(),
            turn: step.clone(),
            title: format!("`{}`", cut(redact(self.command).lines().next().unwrap_or_default(), 100)),
            lasting: lasting_effects(&self.action, layout).iter().map(|clause| redact(clause).into()).collect(),
        };
        Ok(Ticket {
            place: undo_place(self.situation.config, layout).with_worktrees(&self.action, self.situation.context),
            step,
            about,
        })
    }

    fn goes_without_copy(&self, cause: &str) -> Result<bool> {
        let decision = decide(&self.call, &self.action, Situation { undo: Undo::NoCopy(cause), ..self.situation });
        self.settle(self.command, &self.call, &self.action, &decision)
    }

    fn run_unconfined(&self) -> Result<ExitStatus> {
        let cwd = self.situation.context.cwd.as_str();
        let mut shell =
            Command::new(SHELL).args(["-c", self.command]).current_dir(cwd).spawn().context("can't start bash")?;
        sandbox::leave_interrupts_to_children();
        Ok(shell.wait()?)
    }

    /// Runs the command confined, and answers its supervisor until that has ended.
    fn supervise(&self, ticket: Ticket) -> Result<ExitStatus> {
        let cwd = self.situation.context.cwd.as_str();
        let mut program = Command::new(std::env::current_exe()?);
        program.current_dir(cwd);
        // The runs in one workspace count as one chat, so that each can reach a server that another has started.
        let (mut stand_in, channel) = sandbox::start(program, &digest(cwd, 16))?;
        sandbox::leave_interrupts_to_children();
        let tell = |message: ToSupervisor| -> Result<()> {
            // A supervisor that has gone has taken its command with it.
            drop((&channel).write_all(format!("{}\n", serde_json::to_string(&message)?).as_bytes()));
            Ok(())
        };
        tell(ToSupervisor::Job(Box::new(Job {
            command: [SHELL, "-c", self.command].map(Into::into).into(),
            profile: Profile::new(&self.call, &self.action, self.situation),
            off_limits: OffLimits::new(self.situation),
            undo: Some(ticket),
            shell_state: None,
            tool_socket: None,
            hermes: None,
        })))?;
        std::thread::scope(|scope| {
            // What the command leaves in the background has no gate after this, so it ends too.
            let waiting = scope.spawn(|| {
                let status = stand_in.wait();
                drop(channel.shutdown(std::net::Shutdown::Write));
                status
            });
            let mut lines = BufReader::new(&channel).lines().map_while(Result::ok);
            let served = lines.try_for_each(|line| match serde_json::from_str(&line)? {
                FromSupervisor::Reach { reach } => tell(ToSupervisor::Answer(self.answer(&reach)?)),
                FromSupervisor::Ready => Ok(()),
            });
            drop(channel.shutdown(std::net::Shutdown::Write));
            served.and(waiting.join().map_err(|_| anyhow!("the wait for the command failed"))?.map_err(Into::into))
        })
    }

    fn answer(&self, reach: &Reach) -> Result<Answer> {
        let review = Review::new(reach, &self.call, self.situation);
        let decision = decide(&review.call, &review.action, review.situation(self.situation));
        let allow = review.is_routine(decision.verdict)
            || self.settle(&review.request, &review.call, &review.action, &decision)?;
        Ok(Answer { allow, covers: review.covers })
    }

    /// Whether `call` may go on, which the user may have to say. `subject` names it for them.
    fn settle(&self, subject: &str, call: &Call, action: &Action, decision: &Decision) -> Result<bool> {
        let reason = &decision.reason;
        let refuse = |how: &str, by| {
            say(&format!("{how}: {subject}. {reason}"));
            (false, by)
        };
        let outcome @ (allowed, _) = match decision.verdict {
            Verdict::Allow => (true, Answerer::Rule),
            Verdict::Block => refuse(&format!("blocked ({})", decision.rule), Answerer::Rule),
            Verdict::Ask => match ask(subject, reason) {
                Some(allowed) => (allowed, Answerer::User),
                None => refuse("refused, with no terminal to ask on", Answerer::Fault),
            },
        };
        let recorded = audit::record_run(&RealDisk, self.situation.config, (call, action, decision), outcome, now());
        // A refusal stands whether or not it is on record.
        recorded.or_else(|error| if allowed { Err(error) } else { Ok(()) }).context("can't write the audit log")?;
        Ok(allowed)
    }
}

fn exit_code(status: ExitStatus) -> ExitCode {
    status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8))
}

/// `None` if there is no terminal.
fn ask(subject: &str, reason: &str) -> Option<bool> {
    let open = |name| File::options().read(true).write(true).open(name).ok();
    let (keys, mut screen) =
        if cfg!(windows) { open("CONIN$").zip(open("CONOUT$"))? } else { open("/dev/tty").zip(open("/dev/tty"))? };
    write!(screen, "\nhermes-gate: {}\n{}\nAllow? [y/N] ", make_visible(subject), make_visible(reason)).ok()?;
    let mut answer = String::new();
    BufReader::new(keys).read_line(&mut answer).ok()?;
    Some(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

fn say(text: &str) {
    eprintln!("hermes-gate: {}", make_visible(&redact(text)));
}
