//! `hermes-gate serve`: the gate for one terminal Hermes, which talks to it on standard input and output.

use std::io::{self, Write};
use std::process::ExitCode;

use hermes_gate_broker::Input;

use crate::profile::HermesProfile;
use crate::runner::Runner;

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: Args) -> anyhow::Result<ExitCode> {
    let mut runner = Runner::new(&HermesProfile::inherited()?)?;
    let sender = runner.sender.clone();
    std::thread::spawn(move || {
        let lines = io::stdin().lines().map_while(Result::ok).map(|line| Input::Plugin { line });
        lines.chain([Input::Shutdown]).for_each(|input| drop(sender.send(input)));
    });
    let mut plugin = io::stdout().lock();
    loop {
        let input = runner.next();
        if matches!(input, Input::Shutdown) || plugin.write_all(runner.handle(input).as_bytes()).is_err() {
            runner.shut_down();
            return Ok(ExitCode::SUCCESS);
        }
    }
}
