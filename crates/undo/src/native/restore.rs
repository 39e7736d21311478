//! Takes steps back. A restore is a step itself, which keeps what it replaces, so redo is the same thing again.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use super::apply::{Miss, apply};
use super::net::Net;
use super::plan::{Plan, Unit};
use super::step::{Direction, Record, Step, StepWriter};
use super::store::{self, Store};
use super::version::Version;
use super::{Error, local, new_step_id, os, spelled};
use crate::{About, Choices, Conflict, Preview, Reply, Restored, StepId, Wanted};

/// The most paths that the agent is told of by name.
const MOST_TOLD: usize = 30;

pub(super) struct Restore<'a> {
    pub(super) wanted: &'a Wanted,
    pub(super) store: &'a Store,
    /// Oldest first.
    pub(super) steps: &'a [Step],
}

impl Restore<'_> {
    /// The caller holds the workspace's lock.
    pub(super) fn run(&self, choices: &Choices) -> Result<Reply, Error> {
        let _busy: Vec<_> = self.steps.iter().map(|step| store::occupy(&step.folder)).collect::<Result<_, _>>()?;
        let mut plan = Plan::new(self.steps, self.wanted);
        let (overwrite, keep): (BTreeSet<_>, BTreeSet<_>) =
            (choices.overwrite.iter().collect(), choices.keep.iter().collect());
        let is_forced = |unit: &Unit<'_>| overwrite.contains(&unit.id());
        if plan.units.iter().any(|unit| unit.conflict.is_some() && !is_forced(unit) && !keep.contains(&unit.id())) {
            return Ok(Reply::Plan(plan.preview()));
        }
        let left: Vec<_> = plan.units.extract_if(.., |unit| keep.contains(&unit.id())).collect();

        let id = new_step_id()?;
        let kept = self.keep_present(&id, &mut plan, is_forced);
        let Ok(Some(mut writer)) = kept else {
            store::remove_idle(&self.store.step_folder(&id)?);
            plan.units.extend(left);
            return kept.map(|_| Reply::Plan(plan.preview()));
        };

        let mut jobs: Vec<_> = plan.units.iter().flat_map(|unit| &unit.jobs).collect();
        jobs.sort_by_key(|job| job.path);
        let misses = apply(&jobs);
        let (missed, done): (Vec<_>, Vec<_>) = jobs.into_iter().partition(|job| misses.contains_key(job.path));
        let unchanged = missed.iter().map(|job| {
            Record::After(job.path.into(), Version::observe(job.path, job.path.symlink_metadata().ok().as_ref()))
        });
        writer.write(unchanged.chain([Record::Ended]))?;

        let failed = misses
            .iter()
            .filter_map(|(path, miss)| if let Miss::Failed(error) = miss { Some((path, error)) } else { None });
        let failed: Vec<_> =
            failed.map(|(path, error)| format!("{} could not be written: {error}.", spelled(path))).collect();
        let needless = plan.needless.iter().map(|(path, net)| (*path, net));
        let undone = done.iter().map(|job| (job.path, &job.net)).chain(needless).collect();
        let affected = self.mark(&id, &undone, self.wanted.path.is_none() && failed.is_empty())?;

        plan.units.retain(|unit| !misses.contains_key(unit.path));
        let failures = failed.len() as u32;
        plan.lasting.extend(failed);
        let done = plan.preview();
        self.leave_news(&done);
        Ok(Reply::Restored(Restored { step: id, affected, done, failures }))
    }

    /// Records the restore before it touches anything. `None` if that has shown new conflicts.
    fn keep_present(
        &self,
        id: &str,
        plan: &mut Plan<'_>,
        is_forced: impl Fn(&Unit<'_>) -> bool,
    ) -> Result<Option<StepWriter>, Error> {
        let direction = if plan.is_redo() { Direction::Redo } else { Direction::Undo };
        let mut writer = StepWriter::open(self.store, id, &self.about(&plan.preview()))?;
        let mut records =
            vec![Record::Restores { steps: self.steps.iter().map(|step| step.id.clone()).collect(), direction }];
        let mut complete = true;
        for unit in &mut plan.units {
            let mut lacks_room = false;
            for job in &unit.jobs {
                let now = match writer.keep(job.path, job.facts.as_ref()) {
                    Ok(now) => now,
                    // The user's own edits never go without a copy.
                    Err(error) if unit.conflict.is_some() => return Err(error),
                    Err(_) => {
                        lacks_room = true;
                        job.now.clone()
                    }
                };
                let target = Version { copy: None, ..job.net.before().version.clone() };
                records.extend([Record::Before(job.path.into(), now), Record::After(job.path.into(), target)]);
            }
            if lacks_room && !is_forced(unit) {
                (unit.conflict, complete) = (Some(Conflict::NoRedo), false);
            }
        }
        writer.write(records)?;
        Ok(complete.then_some(writer))
    }

    fn about(&self, preview: &Preview) -> About {
        let title = match preview.titles.as_slice() {
            [title] => title.clone(),
            titles => format!("{} calls", titles.len()),
        };
        let last = self.steps.last().map(|step| step.about.clone()).unwrap_or_default();
        About { title, lasting: Vec::new(), ..last }
    }

    /// Notes in each step what is now undone, or done again. Gives the steps that were touched.
    fn mark(&self, id: &StepId, undone: &BTreeMap<&Path, &Net<'_>>, whole: bool) -> Result<Vec<StepId>, Error> {
        let mut affected = Vec::new();
        for step in self.steps {
            let own = step
                .entries
                .iter()
                .filter(|(path, entry)| entry.undone_by.is_none() && undone.contains_key(path.as_path()));
            let marks = own.map(|(path, _)| Record::Undone(path.clone(), id.clone()));
            step.note(marks.chain(whole.then_some(Record::Passed(true))))?;
            affected.push(step.id.clone());

            let Some((originals, Direction::Undo)) = &step.restores else { continue };
            for original in originals.iter().filter_map(|original| Step::load(self.store, original).ok()?) {
                let redone = original.entries.iter().filter(|(path, entry)| {
                    let by_this = entry.undone_by.as_ref() == Some(&step.id);
                    match undone.get(path.as_path()) {
                        // An undo that a crash had cut short was completed by another, which left the marks.
                        Some(net) => {
                            by_this || entry.after.as_ref().is_some_and(|it| it.state == net.before().version.state)
                        }
                        None => by_this && !step.entries.contains_key(*path),
                    }
                });
                original.note(redone.map(|(path, _)| Record::Redone(path.clone())).chain([Record::Passed(false)]))?;
                affected.push(original.id);
            }
        }
        Ok(affected)
    }

    /// For the agents whose work this was. The restore has happened either way, so a failure here is none.
    fn leave_news(&self, done: &Preview) {
        let mut paths: Vec<_> = done.files.iter().take(MOST_TOLD).map(|file| format!("{:?}", file.path)).collect();
        let more = done.files.len() - paths.len() + done.more as usize;
        paths.extend((more > 0).then(|| format!("and {more} more")));
        let line = match done.redo {
            true => format!("The user has brought back your changes to {}.\n", paths.join(", ")),
            false => format!("The user has undone your changes to {}.\n", paths.join(", ")),
        };
        let chats: BTreeSet<_> = self.steps.iter().map(|step| &step.about.chat).collect();
        for chat in chats.into_iter().filter(|chat| !chat.is_empty() && !paths.is_empty()) {
            let file = local(&self.wanted.place.news_file(chat));
            let _ = file.parent().map(os::private_folder);
            let _ = os::private_file().append(true).open(file).and_then(|mut file| file.write_all(line.as_bytes()));
        }
    }
}
