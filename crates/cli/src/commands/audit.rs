//! `hermes-gate audit`.

use std::io::{self, Write};
use std::process::ExitCode;

use hermes_gate_broker::audit;

use crate::disk::RealDisk;
use crate::profile::ProfileArg;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many of the latest records to show
    #[arg(short = 'n', default_value_t = 20, value_name = "COUNT")]
    count: usize,
    /// Show the records of this session alone
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Print the records as JSON Lines
    #[arg(long)]
    json: bool,
    /// Check that no record was edited or removed; exit 1 if one was
    #[arg(long, conflicts_with_all = ["count", "session", "json"])]
    verify: bool,
    #[command(flatten)]
    profile: ProfileArg,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let config = args.profile.profile()?.config();
    let folder = config.state_home.as_str();
    if args.verify {
        return verify(folder);
    }
    let records = audit::recent(&RealDisk, folder, args.count, args.session.as_deref())?;
    if records.is_empty() {
        eprintln!("There are no such records in {folder}.");
    }
    let mut out = io::stdout().lock();
    // A reader that has seen enough, such as `head`, is no fault.
    let _ = records
        .into_iter()
        .try_for_each(|record| writeln!(out, "{}", if args.json { record } else { audit::summarize(&record) }));
    Ok(ExitCode::SUCCESS)
}

fn verify(folder: &str) -> anyhow::Result<ExitCode> {
    let found = audit::verify(&RealDisk, folder)?;
    if !found.faults.is_empty() {
        println!("The audit log has been changed:\n  {}", found.faults.join("\n  "));
        return Ok(ExitCode::FAILURE);
    }
    println!("The audit log in {folder} is whole. Records: {}. Files: {}.", found.records, found.files);
    if found.unchained > 0 {
        println!("Lines that are torn or older than the chain, and were not checked: {}.", found.unchained);
    }
    Ok(ExitCode::SUCCESS)
}
