//! Answers the gate's requests, one at a time.

use std::collections::HashMap;

use super::plan::Plan;
use super::restore::Restore;
use super::step::{Direction, Step};
use super::store::Store;
use super::{Error, Recording, local, summary, watch};
use crate::{Place, Reply, Request, Selection, StepId, Wanted, Watched, item_of};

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
                let (store, step) = (Store::new(&ticket.place), ticket.step.clone());
                match self.recordings.remove(&ticket.step) {
                    Some(recording) => recording.end()?,
                    // An earlier service began it, or a supervisor alone has fed it.
                    None => {
                        drop(settle(&store)?);
                        Recording::begin(ticket, &Watched::default()).0.end()?;
                    }
                }
                Reply::Changes(summary::summarize(Step::load(&store, &step)?.as_slice()))
            }
            Request::Saved { path } => {
                self.recordings.values_mut().for_each(|recording| recording.note_saved(&local(&path)));
                Reply::Ready
            }
            Request::Changes(wanted) => Reply::Changes(summary::summarize(&select(&wanted)?)),
            Request::Sides(wanted) => {
                let (before, after) = summary::sides(&select(&wanted)?, wanted.path.as_deref().unwrap_or_default())?;
                Reply::Sides { before, after }
            }
            Request::History(place) => {
                let store = Store::new(&place);
                let _lock = settle(&store)?;
                let outlines = newest_first(&store).filter_map(|step| step.map(|it| summary::outline(&it)).transpose());
                Reply::History(outlines.take(MOST_HISTORY).collect::<Result<_, _>>()?)
            }
            Request::Preview(wanted) => {
                let _lock = settle(&Store::new(&wanted.place))?;
                Reply::Plan(Plan::new(&select(&wanted)?, &wanted).preview())
            }
            Request::Restore(wanted, choices) => {
                let store = Store::new(&wanted.place);
                let _lock = settle(&store)?;
                // A comparison would take the restore for a change that its call has made.
                if watch::is_any_open(&store) {
                    return Err(Error::Unavailable("a command is still running in this workspace"));
                }
                Restore { wanted: &wanted, store: &store, steps: &select(&wanted)? }.run(&choices)?
            }
        })
    }
}

/// Whether the store has any step of this workspace.
pub fn has_history(place: &Place) -> bool {
    let store = Store::new(place);
    watch::is_any_open(&store) || !store.steps().is_empty()
}

/// Locks the workspace, and completes what a crash has left open.
fn settle(store: &Store) -> Result<std::fs::File, Error> {
    let lock = store.lock()?;
    watch::complete_abandoned(store).map(|()| lock)
}

/// Oldest first.
fn select(Wanted { place, selection, .. }: &Wanted) -> Result<Vec<Step>, Error> {
    let store = &Store::new(place);
    let latest = |direction: Option<Direction>, none: &'static str| {
        let is_open =
            |step: &Step| step.direction() == direction && summary::outline(step).is_some_and(|it| !it.undone);
        newest_first(store).find(|step| step.as_ref().map_or(true, is_open)).unwrap_or(Err(Error::Unavailable(none)))
    };
    let latest_call = || latest(None, "there is nothing to undo in this workspace");
    let mut steps = match selection {
        Selection::Step(id) => vec![Step::load(store, id)?.ok_or_else(|| Error::NoSuchStep(id.clone()))?],
        Selection::Calls { chat, items, known } => {
            let ids = store.steps().into_iter().filter(|id| item_of(id, chat).is_some_and(|it| items.contains(&it)));
            let steps: Vec<_> = ids.filter_map(|id| Step::load(store, &id).transpose()).collect::<Result<_, _>>()?;
            // Half of a turn must not pass for all of it.
            if steps.iter().filter(|step| !step.entries.is_empty()).count() < *known {
                return Err(Error::Unavailable(
                    "the copies are no longer kept (see `undo.keep_days` and `undo.max_bytes`)",
                ));
            }
            steps
        }
        Selection::LatestCall => vec![latest_call()?],
        Selection::LatestUndo => vec![latest(Some(Direction::Undo), "there is nothing to redo in this workspace")?],
        Selection::LatestTurn => {
            let turn = latest_call()?.about.turn;
            newest_first(store).flatten().filter(|step| step.about.turn == turn && step.restores.is_none()).collect()
        }
    };
    steps.reverse();
    Ok(steps)
}

fn newest_first(store: &Store) -> impl Iterator<Item = Result<Step, Error>> {
    store.steps().into_iter().filter_map(|id| Step::load(store, &id).transpose())
}
