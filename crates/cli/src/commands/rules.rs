//! `hermes-gate rules` and `hermes-gate why`, which the gate carries out as it does after `/fence`.

use std::io::{self, Write};
use std::process::ExitCode;

use hermes_gate_broker::commands::{Command, Exit, Format, Printout};

use crate::profile::ProfileArg;
use crate::runner::{Runner, now};

#[derive(clap::Args)]
pub(crate) struct Args<Own: clap::Args> {
    #[command(flatten)]
    own: Own,
    /// Look at this terminal session: its grants, denials and records
    #[arg(long, global = true, value_name = "ID")]
    session: Option<String>,
    #[command(flatten)]
    profile: ProfileArg,
}

pub(crate) fn run<Own: clap::Args>(args: Args<Own>, command: fn(Own) -> Command) -> anyhow::Result<ExitCode> {
    let command = command(args.own);
    let format = command.format();
    let printout = Runner::new(&args.profile.profile()?)?.gate.command(command, args.session.as_deref(), now());
    Ok(print(&printout, format))
}

pub(crate) fn print(printout: &Printout, format: Format) -> ExitCode {
    if printout.exit == Exit::Refused && !format.json {
        eprintln!("hermes-gate: {}", printout.render(format));
    } else {
        // A reader that has seen enough, such as `head`, is no fault.
        let _ = writeln!(io::stdout(), "{}", printout.render(format));
    }
    if printout.exit == Exit::Done { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
