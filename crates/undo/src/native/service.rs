//! Answers the gate's requests, one at a time.

use std::collections::HashMap;

use super::plan::Plan;
use super::restore::Restore;
use super::step::{Direction, Step};
use super::store::Store;
use super::{Error, Recording, local, summary, watch};
use crate::{Choices, Place, Reply, Request, Selection, StepId, Watched};

/// The most steps that a history lists.
const MOST_HISTORY: usize = 100;

#[derive(Default)]
pub struct Service {
    recordings: HashMap<StepId, Recording>,
}

impl Service {
    pub fn handle(&mut self, request: Request) -> Reply {
        self.answer(request).unwrap_or_else(|error| Reply::Failed(error.to_string()))
    }

    fn answer(&mut self, request: Request) -> Result<Reply, Error> {
        Ok(match request {
            Request::Begin { ticket, watched } => {
                let step = ticket.step.clone();
                let (recording, kept) = Recording::begin(ticket, &watched);
                self.recordings.insert(step, recording);
                kept.map_or_else(|not_kept| Reply::Failed(not_kept.to_string()), |()| Reply::Ready)
            }
            Request::End { ticket } => {
                let (store, steps) = (Store::new(&ticket.place), [ticket.step.clone()]);
                match self.recordings.remove(&ticket.step) {
                    Some(recording) => recording.end()?,
                    // An earlier service began it, or a supervisor alone has fed it.
                    None => {
                        drop(settle(&store)?);
                        Recording::begin(ticket, &Watched::default()).0.end()?;
                    }
                }
                Reply::Changes(summary::summarize(&load(&store, &steps)?))
            }
            Request::Saved { path } => {
                self.recordings.values_mut().for_each(|recording| recording.note_saved(&local(&path)));
                Reply::Ready
            }
            Request::Changes { place, steps } => {
                Reply::Changes(summary::summarize(&load(&Store::new(&place), &steps)?))
            }
            Request::Sides { place, steps, path } => {
                let (before, after) = summary::sides(&load(&Store::new(&place), &steps)?, &path)?;
                Reply::Sides { before, after }
            }
            Request::History { place } => {
                let store = Store::new(&place);
                let _lock = settle(&store)?;
                let outlines = newest_first(&store).filter_map(|step| step.map(|it| summary::outline(&it)).transpose());
                Reply::History(outlines.take(MOST_HISTORY).collect::<Result<_, _>>()?)
            }
            Request::Preview { place, selection, unsaved } => take_back(&place, &selection, &unsaved, None)?,
            Request::Restore { place, selection, unsaved, choices } => {
                take_back(&place, &selection, &unsaved, Some(&choices))?
            }
        })
    }
}

/// Whether the store has any step of this workspace.
pub fn has_history(place: &Place) -> bool {
    let store = Store::new(place);
    store.folder.join("watches").exists() || !store.steps().is_empty()
}

/// Locks the workspace, and completes what a crash has left open.
fn settle(store: &Store) -> Result<std::fs::File, Error> {
    let lock = store.lock()?;
    watch::complete_abandoned(store).map(|()| lock)
}

/// Without `choices`, only tells what it would do.
fn take_back(
    place: &Place,
    selection: &Selection,
    unsaved: &[String],
    choices: Option<&Choices>,
) -> Result<Reply, Error> {
    let store = Store::new(place);
    let _lock = settle(&store)?;
    let steps = select(&store, selection)?;
    let only = if let Selection::Steps { path, .. } = selection { path.as_deref() } else { None };
    match choices {
        None => Ok(Reply::Plan(Plan::new(&steps, only, unsaved).preview())),
        // A comparison would take the restore for a change that its call has made.
        Some(_) if super::store::children(&store.folder.join("watches")).next().is_some() => {
            Err(Error::Unavailable("a command of the agent is still running in this workspace"))
        }
        Some(choices) => Restore { place, store: &store, steps: &steps, only }.run(unsaved, choices),
    }
}

/// Oldest first.
fn select(store: &Store, selection: &Selection) -> Result<Vec<Step>, Error> {
    let latest = |direction: Option<Direction>, none: &'static str| {
        let is_open =
            |step: &Step| step.direction() == direction && summary::outline(step).is_some_and(|it| !it.undone);
        newest_first(store).find(|step| step.as_ref().map_or(true, is_open)).unwrap_or(Err(Error::Unavailable(none)))
    };
    let latest_call = || latest(None, "there is nothing to undo in this workspace");
    Ok(match selection {
        Selection::Steps { steps: ids, .. } => {
            let steps = load(store, ids)?;
            // Half of a turn must not pass for all of it.
            if steps.is_empty() || steps.len() < ids.len() {
                return Err(Error::Unavailable(
                    "its copies are no longer kept (see `undo.keep_days` and `undo.max_bytes`)",
                ));
            }
            steps
        }
        Selection::LatestCall => vec![latest_call()?],
        Selection::LatestUndo => vec![latest(Some(Direction::Undo), "there is nothing to redo in this workspace")?],
        Selection::LatestTurn => {
            let turn = latest_call()?.about.turn;
            let mut steps: Vec<_> =
                newest_first(store).flatten().filter(|it| it.about.turn == turn && it.restores.is_none()).collect();
            steps.reverse();
            steps
        }
    })
}

/// Those that are still kept, oldest first.
fn load(store: &Store, ids: &[StepId]) -> Result<Vec<Step>, Error> {
    let mut ids = ids.to_vec();
    ids.sort_unstable();
    ids.iter().filter_map(|id| Step::load(store, id).transpose()).collect()
}

fn newest_first(store: &Store) -> impl Iterator<Item = Result<Step, Error>> {
    store.steps().into_iter().filter_map(|id| Step::load(store, &id).transpose())
}
