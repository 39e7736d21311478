//! One call, from before it runs until it has ended.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use super::os::{self, Stamp};
use super::step::{Record, Step, StepWriter};
use super::store::{self, Store};
use super::version::{Present, Version};
use super::watch::Watch;
use super::{Error, NotKept, Recorder, git, local, net};
use crate::{Comparison, MOST_LISTED, Ticket, Watched};

/// Up to this size, a file is also kept as the call left it, so that its diff can be shown later.
const MOST_SHOWN_BYTES: u64 = 1 << 20;

/// Every call has one. Under a sandbox it watches nothing, and the supervisor's [`Recorder`] feeds the same step.
pub struct Recording {
    ticket: Ticket,
    watch: Option<Watch>,
    /// The files that the user has saved meanwhile.
    saved: HashMap<PathBuf, Stamp>,
}

impl Recording {
    /// The second result says whether every needed copy was made. If not, the recording still keeps what it can.
    pub fn begin(ticket: Ticket, watched: &Watched) -> (Self, Result<(), NotKept>) {
        let mut recording = Self { ticket, watch: None, saved: HashMap::new() };
        let by_name = watched.named.iter().all(|named| named.glob.is_none() && !named.tree);
        let kept = match watched.workspace {
            Comparison::None if by_name => recording.keep_named(watched),
            _ => recording.begin_watch(watched),
        };
        (recording, kept)
    }

    fn keep_named(&self, watched: &Watched) -> Result<(), NotKept> {
        let mut recorder = Recorder::new(self.ticket.clone());
        let keep_all =
            |recorder: &mut Recorder| watched.named.iter().try_for_each(|it| recorder.before_named(&local(&it.path)));
        keep_all(&mut recorder).inspect_err(|_| {
            recorder.waive();
            let _ = keep_all(&mut recorder);
        })
    }

    fn begin_watch(&mut self, watched: &Watched) -> Result<(), NotKept> {
        let place = &self.ticket.place;
        let path = local(place.roots.first().unwrap_or(&place.home));
        let (watch, kept) = Watch::begin(&self.ticket, watched).map_err(|cause| NotKept { path, cause })?;
        self.watch = Some(watch);
        kept
    }

    /// The user has just saved `path`.
    pub fn note_saved(&mut self, path: &Path) {
        if let Ok(facts) = fs::symlink_metadata(path) {
            self.saved.insert(path.into(), os::stamp(&facts));
        }
    }

    /// Notes how the call has left its files. A step that has nothing to tell is removed.
    pub fn end(self) -> Result<(), Error> {
        let Self { ticket: Ticket { place, step: id, about }, watch, saved } = self;
        if let Some(watch) = watch {
            watch.end(|path, facts| saved.get(path) == Some(&os::stamp(facts)))?;
        }
        let store = Store::new(&place);
        let entries = Step::load(&store, &id)?.map(|step| step.entries).unwrap_or_default();
        if entries.is_empty() && about.lasting.is_empty() {
            return Ok(());
        }
        let mut writer = StepWriter::open(&store, &id, &about)?;
        let mut present = Present::default();
        let mut records = Vec::new();
        let (mut copies, mut matters) = (0, !about.lasting.is_empty());
        for (path, entry) in entries {
            let facts = present.facts_by_exact_name(&path);
            let mut after = Version::observe(&path, facts.as_ref());
            let changed = after.state != entry.before.state;
            matters |= net::matters(&path, &entry.before.state, &after.state);
            // The user has had a hand in it, so it gets no end, and its undo will need their word.
            if changed && saved.contains_key(&path) {
                continue;
            }
            if changed && copies < MOST_LISTED && is_shown(&path, facts.as_ref()) {
                copies += 1;
                after.copy = writer.keep(&path, facts.as_ref()).ok().and_then(|kept| kept.copy);
            }
            records.push(Record::After(path, after));
        }
        writer.write(records.into_iter().chain([Record::Ended]))?;
        drop(writer);
        if !matters {
            store::remove_idle(&store.step_folder(&id)?);
        }
        Ok(())
    }
}

fn is_shown(path: &Path, facts: Option<&Metadata>) -> bool {
    facts.is_some_and(|facts| facts.is_file() && facts.len() <= MOST_SHOWN_BYTES) && git::locate(path).is_none()
}
