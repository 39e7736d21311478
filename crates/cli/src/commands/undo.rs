//! `hermes-gate undo`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use hermes_gate_action::paths::AbsPath;
use hermes_gate_broker::{UndoArgs, UndoCommand, UndoStep};
use hermes_gate_policy::undo_place;
use hermes_gate_undo::{Service, has_history};

use crate::disk::RealDisk;
use crate::profile::{ProfileArg, absolute};
use crate::runner::now;

const EXAMPLES: &str = "\
Exits with 2 if some files have been changed since, and need --keep or --overwrite.

Examples:
  hermes-gate undo                     take back the latest call that changed something
  hermes-gate undo --turn --dry-run    see what taking back its whole turn would do
  hermes-gate undo redo                take back the latest undo
  hermes-gate undo --list";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    undo: UndoArgs,
    /// The workspace [default: the current folder, or the nearest above it that has changes on record]
    #[arg(long, value_name = "FOLDER")]
    cwd: Option<PathBuf>,
    #[command(flatten)]
    profile: ProfileArg,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let profile = args.profile.profile()?;
    let config = profile.config();
    let here = absolute(args.cwd.as_deref().unwrap_or(".".as_ref()))?.real(&RealDisk);
    // What an agent did from the home folder has nothing to do with a project that lies in it.
    let above = std::iter::successors(here.parent(), AbsPath::parent).take_while(|it| !profile.home.is_within(it));
    let mut layouts = [here.clone()].into_iter().chain(above).map(|folder| profile.layout(&folder));
    let layout = layouts.find(|it| has_history(&undo_place(&config, it))).unwrap_or_else(|| profile.layout(&here));

    let mut command = UndoCommand::new(args.undo, undo_place(&config, &layout), layout, &here);
    let (mut service, mut request) = (Service::default(), command.request());
    let (text, code) = loop {
        match command.handle(service.handle(request), now()) {
            UndoStep::Ask(next) => request = *next,
            UndoStep::Done(text) => break (text, 0),
            UndoStep::Undecided(text) => break (text, 2),
            UndoStep::Failed(text) => {
                eprintln!("{text}");
                return Ok(ExitCode::FAILURE);
            }
        }
    };
    println!("{text}");
    Ok(code.into())
}
