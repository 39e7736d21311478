//! `hermes-gate undo` and `/fence undo`: what to ask of the store, and what to say of its replies.

use hermes_gate_action::paths::{AbsPath, Layout};
use hermes_gate_action::redact::make_visible;
use hermes_gate_undo::{Choices, Place, Preview, Reply, Request, Selection, StepSummary, Wanted};

use super::{UndoAction, UndoPreview, subject};
use crate::Millis;

#[derive(Clone, clap::Args)]
pub struct UndoArgs {
    /// `redo`, or a step from --list [default: the latest call that changed something]
    #[arg(value_name = "redo|STEP", conflicts_with_all = ["list", "turn"])]
    what: Option<String>,
    /// List the latest steps, and change nothing
    #[arg(long, conflicts_with_all = ["turn", "file", "overwrite", "keep"])]
    list: bool,
    /// Take back the whole turn of the latest call
    #[arg(long)]
    turn: bool,
    /// Take back only the changes to this file or folder
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// Show what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Overwrite the files that have been changed since
    #[arg(long, conflicts_with = "keep")]
    overwrite: bool,
    /// Leave the files that have been changed since, and take back the rest
    #[arg(long)]
    keep: bool,
}

/// One run of the command.
pub struct UndoCommand {
    args: UndoArgs,
    wanted: Wanted,
    choices: Choices,
    layout: Layout,
}

/// What follows a reply.
pub enum UndoStep {
    Ask(Box<Request>),
    Done(String),
    /// Nothing was touched, since some files need the user's choice.
    Undecided(String),
    Failed(String),
}

impl UndoCommand {
    /// A path in `args` is taken from `cwd`.
    pub fn new(args: UndoArgs, place: Place, layout: Layout, cwd: &AbsPath) -> Self {
        let selection = match args.what.as_deref() {
            Some("redo") => Selection::LatestUndo,
            Some(step) => Selection::Step(step.into()),
            None if args.turn => Selection::LatestTurn,
            None => Selection::LatestCall,
        };
        let path = args.file.as_ref().map(|file| cwd.join(file).to_string());
        Self { args, wanted: Wanted { path, ..Wanted::all(place, selection) }, choices: Choices::default(), layout }
    }

    pub fn request(&self) -> Request {
        match self.args {
            UndoArgs { list: true, .. } => Request::History(self.wanted.place.clone()),
            UndoArgs { dry_run: true, .. } => Request::Preview(self.wanted.clone()),
            _ => Request::Restore(self.wanted.clone(), self.choices.clone()),
        }
    }

    pub fn handle(&mut self, reply: Reply, now: Millis) -> UndoStep {
        match reply {
            Reply::History(steps) if steps.is_empty() => UndoStep::Done("No change is kept for this workspace.".into()),
            Reply::History(steps) => {
                UndoStep::Done(steps.iter().map(|step| history_line(step, now)).collect::<Vec<_>>().join("\n"))
            }
            Reply::Plan(plan) if self.args.dry_run => UndoStep::Done(self.report(["Would undo", "Would redo"], plan)),
            Reply::Plan(plan) => self.choose(plan),
            Reply::Restored(restored) if restored.failures > 0 => {
                UndoStep::Failed(self.report(["Undid a part of", "Redid a part of"], restored.done))
            }
            Reply::Restored(restored) => UndoStep::Done(self.report(["Undid", "Redid"], restored.done)),
            Reply::Failed(cause) => UndoStep::Failed(format!("Nothing was done: {cause}.")),
            Reply::Ready | Reply::Changes(_) | Reply::Sides { .. } => {
                UndoStep::Failed("The store gave no answer.".into())
            }
        }
    }

    fn choose(&mut self, plan: Preview) -> UndoStep {
        let chosen = if self.args.overwrite { &mut self.choices.overwrite } else { &mut self.choices.keep };
        let known = chosen.len();
        chosen.extend(plan.files.iter().filter(|file| file.conflict.is_some()).map(|file| file.id.clone()));
        chosen.sort_unstable();
        chosen.dedup();
        if (self.args.overwrite || self.args.keep) && chosen.len() > known {
            return UndoStep::Ask(Box::new(self.request()));
        }
        let advice =
            "Nothing was done. Add --keep to leave the marked files as they are, or --overwrite to replace them.";
        UndoStep::Undecided(format!("{}\n{advice}", self.report(["Would undo", "Would redo"], plan)))
    }

    fn report(&self, [undo, redo]: [&str; 2], preview: Preview) -> String {
        let mut lines = vec![format!("{} {}:", if preview.redo { redo } else { undo }, subject(&preview))];
        let UndoPreview { files, more, lasting, .. } = UndoPreview::new(preview, &self.layout);
        lines.extend(files.is_empty().then(|| "  No file needs a change.".into()));
        for file in files {
            let verb = match file.action {
                UndoAction::Restore => "restore",
                UndoAction::Recreate => "bring back",
                UndoAction::Remove => "remove",
            };
            let conflict = file.conflict.map(|why| format!("  ! {why}")).unwrap_or_default();
            lines.push(format!("  {verb:10}  {}{conflict}", file.label));
        }
        lines.extend((more > 0).then(|| format!("  and {more} more")));
        lines.extend((!lasting.is_empty()).then(|| "Can't be undone:".into()));
        lines.extend(lasting.iter().map(|sentence| format!("  {sentence}")));
        lines.join("\n")
    }
}

fn history_line(step: &StepSummary, now: Millis) -> String {
    let age = match now.saturating_sub(step.millis) / 60_000 {
        minutes @ 0..120 => format!("{minutes} min ago"),
        minutes @ 120..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    };
    let files = match (step.files, step.git) {
        (0, _) => "git".into(),
        (count, git) => format!("{count} file{}{}", if count == 1 { "" } else { "s" }, if git { ", git" } else { "" }),
    };
    let undone = if step.undone { " (undone)" } else { "" };
    format!("{}  {age:>11}  {files:14}  {}{undone}", step.step, make_visible(&step.title))
}
