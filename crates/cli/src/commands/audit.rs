//! `hermes-gate audit`.

use std::io::{self, Write};
use std::process::ExitCode;

use hermes_gate_broker::audit::{self, Selection};
use jiff::civil::DateTime;
use jiff::{Span, Timestamp, Zoned};

use crate::disk::RealDisk;
use crate::profile::ProfileArg;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many of the latest records to show [default: 20, or all with --since or --blocked]
    #[arg(short = 'n', value_name = "COUNT")]
    count: Option<usize>,
    /// Show the records from this time on: `90m`, `2d`, `2026-03-01` or `2026-03-01 14:00`
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    since: Option<Timestamp>,
    /// Show the calls that did not run; exit 1 if there is any
    #[arg(long)]
    blocked: bool,
    /// Show the records of this session alone
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Print the records as JSON Lines
    #[arg(long)]
    json: bool,
    /// Check that no record was edited or removed; exit 1 if one was
    #[arg(long, conflicts_with_all = ["count", "session", "json", "since", "blocked"])]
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
    let count = args.count.unwrap_or(if args.since.is_some() || args.blocked { usize::MAX } else { 20 });
    let decisions: &[_] = if args.blocked { &["BLOCK"] } else { &[] };
    let selection = Selection { count, session: args.session.as_deref(), since: args.since, decisions };
    let records = audit::recent(&RealDisk, folder, selection)?;
    let code = if args.blocked && !records.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
    if records.is_empty() {
        eprintln!("There are no such records in {folder}.");
    }
    let mut out = io::stdout().lock();
    // A reader that has seen enough, such as `head`, is no fault.
    let _ = records
        .into_iter()
        .try_for_each(|record| writeln!(out, "{}", if args.json { record } else { audit::summarize(&record) }));
    Ok(code)
}

/// A span before now, or a time, which is local unless it says otherwise.
fn parse_time(text: &str) -> Result<Timestamp, &'static str> {
    let (text, now) = (text.trim(), Zoned::now());
    let ago = || now.checked_sub(text.parse::<Span>().ok()?.abs()).ok();
    let local = || text.parse::<DateTime>().ok()?.to_zoned(now.time_zone().clone()).ok();
    let time = text.parse().ok().or_else(|| Some(ago().or_else(local)?.timestamp()));
    time.ok_or("expected a span such as 90m or 2d, a date such as 2026-03-01, or a date and a time")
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
