//! Works out what taking some steps back would do to the disk as it is now.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::path::Path;

use super::git::{self, GitFile};
use super::net::{self, Net};
use super::pack::Digest;
use super::spelled;
use super::step::{Direction, Step};
use super::summary::{fate, without_mere_folders};
use super::version::{Present, State, Version};
use crate::{Conflict, Fate, MOST_LISTED, PlannedFile, Preview, Wanted};

/// One path to put back.
pub(super) struct Job<'a> {
    pub(super) path: &'a Path,
    pub(super) net: Net<'a>,
    pub(super) now: Version,
    pub(super) facts: Option<Metadata>,
}

/// What the user sees as one row, and makes one choice about: a file, or all of a repository's own files.
pub(super) struct Unit<'a> {
    pub(super) path: &'a Path,
    pub(super) jobs: Vec<Job<'a>>,
    pub(super) conflict: Option<Conflict>,
}

pub(super) struct Plan<'a> {
    steps: &'a [Step],
    /// Sorted by path.
    pub(super) units: Vec<Unit<'a>>,
    /// The changes that need no work, since the path is as it was or is git's to keep.
    pub(super) needless: Vec<(&'a Path, Net<'a>)>,
    pub(super) lasting: Vec<String>,
}

impl Unit<'_> {
    pub(super) fn id(&self) -> String {
        let states = self.jobs.iter().map(|job| (job.path.as_os_str().as_encoded_bytes(), &job.now.state));
        Digest::of(&serde_json::to_vec(&states.collect::<Vec<_>>()).unwrap_or_default()).0
    }

    fn is_git(&self) -> bool {
        git::locate(self.path).is_some()
    }

    fn fate(&self) -> Fate {
        let own = self.jobs.first().filter(|job| job.path == self.path);
        own.map_or(Fate::Modified, |job| fate(&job.now.state, &job.net.before().version.state))
    }
}

impl<'a> Plan<'a> {
    /// A wanted path brings along what is below it, and the folders that came with it.
    pub(super) fn new(steps: &'a [Step], Wanted { path: only, unsaved, .. }: &Wanted) -> Self {
        let only = only.as_deref();
        let is_meant = |path: &Path| {
            let path = spelled(path);
            only.is_none_or(|only| Path::new(&path).starts_with(only) || Path::new(only).starts_with(&path))
        };
        let nets = net::combine(steps, |path, entry| entry.undone_by.is_none() && is_meant(path));
        let new_repositories: BTreeSet<_> = nets
            .iter()
            .filter(|(path, net)| path.ends_with(".git") && net.before().version.state == State::Absent)
            .map(|(path, _)| *path)
            .collect();
        let mut lasting = if only.is_some() { Vec::new() } else { lasting_acts(steps) };
        lasting.extend(lost_histories(&nets));

        let (mut units, mut needless, mut unkept) = (BTreeMap::new(), Vec::new(), Vec::new());
        let mut present = Present::default();
        for (path, net) in nets {
            let facts = present.facts_by_exact_name(path);
            let job = Job { now: Version::observe(path, facts.as_ref()), path, net, facts };
            let (group, kind) = git::locate(path).unwrap_or((path, GitFile::State));
            let is_left =
                kind == GitFile::Knowledge && job.now.state != State::Absent && !new_repositories.contains(group);
            if is_left || job.is_needless() {
                needless.push((path, job.net));
            } else if !job.net.before().can_replace(&job.now.state) {
                unkept.push(path);
            } else {
                let conflict = job.conflict(unsaved).filter(|_| kind == GitFile::State);
                let unit = units.entry(group).or_insert(Unit { path: group, jobs: Vec::new(), conflict });
                unit.conflict = unit.conflict.max(conflict);
                unit.jobs.push(job);
            }
        }
        lasting.extend(unkept.iter().take(MOST_LISTED).map(|path| format!("No copy of {} was kept.", spelled(path))));
        Self { steps, units: units.into_values().collect(), needless, lasting }
    }

    pub(super) fn is_redo(&self) -> bool {
        self.steps.iter().any(|step| step.direction() == Some(Direction::Undo))
    }

    pub(super) fn preview(&self) -> Preview {
        let (conflicts, plain): (Vec<_>, Vec<_>) = self.units.iter().partition(|unit| unit.conflict.is_some());
        let plain = without_mere_folders(plain, |unit| (unit.path, unit.fate()));
        let room = MOST_LISTED.saturating_sub(conflicts.len());
        let describe = |unit: &&Unit<'_>| PlannedFile {
            id: unit.id(),
            path: spelled(unit.path),
            fate: unit.fate(),
            git: unit.is_git(),
            conflict: unit.conflict,
        };
        let jobs = self.units.iter().flat_map(|unit| &unit.jobs);
        let touched: BTreeSet<_> = jobs.flat_map(|job| job.net.changes().map(|(step, _)| &step.id)).collect();
        let titled = self.steps.iter().filter(|step| touched.is_empty() || touched.contains(&step.id));
        Preview {
            titles: titled.map(|step| step.about.title.clone()).collect(),
            redo: self.is_redo(),
            files: conflicts.iter().chain(plain.iter().take(room)).map(describe).collect(),
            more: plain.len().saturating_sub(room) as u32,
            lasting: self.lasting.clone(),
        }
    }
}

impl Job<'_> {
    fn is_needless(&self) -> bool {
        let before = &self.net.before().version.state;
        *before == self.now.state || self.net.after().is_some_and(|after| after.version.state == *before)
    }

    fn conflict(&self, unsaved: &[String]) -> Option<Conflict> {
        if unsaved.contains(&spelled(self.path)) {
            Some(Conflict::Unsaved)
        } else if self.net.is_interrupted() {
            Some(Conflict::Interrupted)
        } else {
            let as_left = self.net.after().is_some_and(|after| after.version.state == self.now.state);
            (!as_left || self.net.has_gap()).then_some(Conflict::ChangedSince)
        }
    }
}

fn lasting_acts(steps: &[Step]) -> Vec<String> {
    let acts = steps.iter().filter(|step| !step.about.lasting.is_empty());
    let acts = acts.map(|step| format!("{} {}.", step.about.title, step.about.lasting.join(", and ")));
    let damaged = steps.iter().filter(|step| step.damaged);
    acts.chain(damaged.map(|step| format!("A part of the record of {} is damaged.", step.about.title))).collect()
}

/// A comparison doesn't look among git's objects, so it can find them gone and have no copy.
fn lost_histories(nets: &BTreeMap<&Path, Net<'_>>) -> Vec<String> {
    let is_gone = |net: &Net<'_>| net.after().is_some_and(|after| after.version.state == State::Absent);
    let has_nothing = |folder: &Path| nets.range(folder..).nth(1).is_none_or(|(next, _)| !next.starts_with(folder));
    let lost = nets.iter().filter(|(path, net)| git::is_object_store(path) && is_gone(net) && has_nothing(path));
    lost.map(|(path, _)| format!("No copy of the commits in {} was kept.", spelled(path))).collect()
}
