//! `hermes-gate confine`: the supervisor of one command. The plugin and `run` start it.

use std::process::ExitCode;

use crate::disk::RealDisk;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The chat whose command it is
    #[arg(requires = "channel", required_unless_present = "probe")]
    chat: Option<String>,
    /// The inherited socket on which the job comes
    channel: Option<i32>,
    /// Only print why no sandbox can run here, if none can
    #[arg(long)]
    probe: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Some((chat, channel)) = args.chat.zip(args.channel) else {
        hermes_gate_sandbox::obstacle().inspect(|why| println!("{why}"));
        return Ok(ExitCode::SUCCESS);
    };
    Ok(hermes_gate_sandbox::confine(&chat, channel, || Box::new(RealDisk))?.into())
}
