//! On a host without undo: which files could be had again, so that destroying them needs no question.

use std::collections::HashMap;

use hermes_gate_action::paths::{AbsPath, Extent};
use hermes_gate_action::{Access, Action, Effect};
use hermes_gate_undo::{Staged, fold_index};

use super::Gate;
use crate::{Stamp, Store};

const MOST_INDEX_BYTES: usize = 64 << 20;

/// The files that hold only the agent's work on top of what git has, as its calls have left them.
pub(super) type Rewritten = HashMap<AbsPath, Stamp>;

impl Gate {
    pub(in crate::gate) fn is_recoverable(&self, path: &AbsPath) -> bool {
        let store = &*self.site.store;
        let Some(stamp) = store.stamp(path.as_str()) else { return true };
        self.undo.rewritten.get(path) == Some(&stamp) || is_staged(path, stamp, store) == Some(true)
    }

    /// Those of the files that an allowed call writes which hold nothing of the user's that git lacks.
    pub(in crate::gate) fn plan_rewriting(&self, action: &Action) -> Vec<AbsPath> {
        let written = action.effects().filter(|_| !self.undo.available).filter_map(|effect| match effect {
            Effect::File(Access::Write, files) if files.extent == Extent::One => Some(&files.path),
            _ => None,
        });
        written.filter(|path| !path.is_stream() && self.is_recoverable(path)).cloned().collect()
    }

    pub(in crate::gate) fn note_rewritten(&mut self, paths: Vec<AbsPath>) {
        let store = &self.site.store;
        self.undo
            .rewritten
            .extend(paths.into_iter().filter_map(|path| store.stamp(path.as_str()).map(|it| (path, it))));
    }
}

/// Whether git's index has the file as it is now, judged by size and time as git itself does.
fn is_staged(path: &AbsPath, stamp: Stamp, store: &dyn Store) -> Option<bool> {
    let top = std::iter::successors(path.parent(), AbsPath::parent)
        .find(|it| store.entry(it.join(".git").as_str()).is_some())?;
    let pointer = store.read(top.join(".git").as_str(), 4096);
    let index =
        top.join(pointer.as_ref().and_then(|it| it.strip_prefix("gitdir:")).map_or(".git", str::trim)).join("index");
    let size = usize::try_from(store.stamp(index.as_str())?.size).ok().filter(|size| *size <= MOST_INDEX_BYTES)?;
    let name = path.relative_to(&top)?.as_bytes();
    let is_current = |entry: &Staged<'_>| {
        let millis = f64::from(entry.modified_seconds) * 1e3 + f64::from(entry.modified_nanos) / 1e6;
        let precision = if entry.modified_nanos == 0 { 1e3 } else { 1.0 };
        u64::from(entry.size) == stamp.size && (stamp.modified - millis).abs() < precision
    };
    fold_index(&store.read_at(index.as_str(), 0, size).ok()?, |found: &mut bool, entry| {
        *found |= entry.path == name && is_current(&entry);
    })
}
