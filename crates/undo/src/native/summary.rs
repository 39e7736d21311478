//! Tells what steps have changed.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

use rayon::prelude::*;
use similar::{DiffTag, TextDiff};

use super::net::{self, Kept, Net};
use super::step::{Direction, Step};
use super::version::{Present, State, Version};
use super::{Error, git, spelled};
use crate::{Fate, FileSummary, MOST_LISTED, StepSummary, Summary};

const MOST_TEXT_BYTES: u64 = 8 << 20;
/// After this, lines are counted roughly.
const DIFF_TIME: Duration = Duration::from_millis(20);

pub(super) fn fate(before: &State, after: &State) -> Fate {
    match (before, after) {
        (State::Absent, _) => Fate::Added,
        (_, State::Absent) => Fate::Deleted,
        _ => Fate::Modified,
    }
}

/// Leaves out each folder that only comes or goes with what is in it. The items are sorted by path.
pub(super) fn without_mere_folders<T>(items: Vec<T>, describe: impl Fn(&T) -> (&Path, Fate)) -> Vec<T> {
    let mut listed: Vec<T> = Vec::new();
    for item in items {
        let holds_it = |(folder, fate): (&Path, Fate)| fate != Fate::Modified && describe(&item).0.starts_with(folder);
        listed.pop_if(|last| holds_it(describe(last)));
        listed.push(item);
    }
    listed
}

struct Changed<'a> {
    path: &'a Path,
    net: Net<'a>,
    after: State,
}

impl Changed<'_> {
    fn fate(&self) -> Fate {
        fate(&self.net.before().version.state, &self.after)
    }

    fn is_undone(&self) -> bool {
        self.net.changes().all(|(_, entry)| entry.undone_by.is_some())
    }

    fn is_kept(&self) -> bool {
        self.net.before().can_replace(&self.after)
    }

    fn summary(&self) -> FileSummary {
        let (added, removed) =
            texts(self.path, &self.net).map_or((0, 0), |(before, after)| count_lines(&before, &after));
        let is_folder = |state: &State| state.is_folder() || *state == State::Absent;
        let folder = is_folder(&self.net.before().version.state) && is_folder(&self.after);
        let (undone, kept) = (self.is_undone(), self.is_kept());
        FileSummary { path: spelled(self.path), fate: self.fate(), folder, added, removed, undone, kept }
    }
}

/// The changes to the user's files, and those inside `.git`.
fn changed(steps: &[Step]) -> (Vec<Changed<'_>>, Vec<Changed<'_>>) {
    let mut present = Present::default();
    let all = net::combine(steps, |_, _| true).into_iter().filter_map(|(path, net)| {
        let now = || Version::observe(path, present.facts_by_exact_name(path).as_ref()).state;
        let after = net.after().map_or_else(now, |after| after.version.state.clone());
        net::matters(path, &net.before().version.state, &after).then_some(Changed { path, net, after })
    });
    let (files, in_git) = all.partition(|it| git::locate(it.path).is_none());
    (without_mere_folders(files, |it| (it.path, it.fate())), in_git)
}

pub(super) fn summarize(steps: &[Step]) -> Summary {
    let (files, in_git) = changed(steps);
    Summary {
        files: files.par_iter().take(MOST_LISTED).map(Changed::summary).collect(),
        more: files.len().saturating_sub(MOST_LISTED) as u32,
        git: !in_git.is_empty(),
        undoable: files.iter().chain(&in_git).any(|it| !it.is_undone() && it.is_kept()),
    }
}

/// `None` if the step has changed nothing.
pub(super) fn outline(step: &Step) -> Option<StepSummary> {
    let (files, in_git) = changed(std::slice::from_ref(step));
    (files.len() + in_git.len() > 0).then(|| StepSummary {
        step: step.id.clone(),
        millis: step.id.split('-').next().and_then(|millis| millis.parse().ok()).unwrap_or(0),
        title: match step.direction() {
            None => step.about.title.clone(),
            Some(Direction::Undo) => format!("undo of {}", step.about.title),
            Some(Direction::Redo) => format!("redo of {}", step.about.title),
        },
        files: files.len() as u32,
        git: !in_git.is_empty(),
        undone: step.passed || files.iter().chain(&in_git).all(Changed::is_undone),
    })
}

/// The text of a file before and after the steps.
pub(super) fn sides(steps: &[Step], path: &str) -> Result<(String, String), Error> {
    let nets = net::combine(steps, |changed, _| spelled(changed) == path);
    let (path, net) = nets.first_key_value().ok_or(Error::Unavailable("its copies are no longer kept"))?;
    texts(path, net)
}

fn texts(path: &Path, net: &Net<'_>) -> Result<(String, String), Error> {
    let now = || Version::observe(path, Present::default().facts(path).as_ref());
    let side = |kept: Kept<'_>| {
        let mut bytes = Vec::new();
        match (&kept.version.state, kept.copy) {
            (State::Link(target), _) => return Ok(format!("a link to {}\n", target.display())),
            (State::File { .. }, Some((blob, folder))) if blob.size <= MOST_TEXT_BYTES => {
                blob.write_to(folder, &mut bytes)?
            }
            (State::File { content, .. }, None) if now().state.content() == Some(content) => {
                File::open(path)?.take(MOST_TEXT_BYTES + 1).read_to_end(&mut bytes)?;
            }
            (State::File { .. }, _) => return Err(Error::Unavailable("it is too large, or no copy of it was kept")),
            _ => {}
        }
        let is_text = bytes.len() as u64 <= MOST_TEXT_BYTES && !bytes.contains(&0);
        is_text
            .then(|| String::from_utf8_lossy(&bytes).into())
            .ok_or(Error::Unavailable("it is not text, or is too large"))
    };
    Ok((side(net.before())?, net.after().map_or_else(|| side(Kept { version: &now(), copy: None }), side)?))
}

fn count_lines(before: &str, after: &str) -> (u32, u32) {
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(before, after);
    let changes = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal);
    changes.fold((0, 0), |(added, removed), op| {
        (added + op.new_range().len() as u32, removed + op.old_range().len() as u32)
    })
}
