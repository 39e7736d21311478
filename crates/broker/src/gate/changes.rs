//! The files that a turn has changed.

use hermes_gate_action::paths::{AbsPath, Entry, Extent};
use hermes_gate_action::{Access, Effect};

use super::Gate;
use super::questions::Question;
use crate::{Body, Store, describe, texts};

const MOST_FILES: usize = 200;
const MOST_BYTES: usize = 1 << 20;

/// Each file that an allowed call names, as it was before the turn first touched it.
#[derive(Default)]
pub(super) struct Snapshots {
    files: Vec<Snapshot>,
    /// The item that lists them, once the turn has ended.
    listed: Option<u32>,
}

struct Snapshot {
    path: AbsPath,
    before: String,
    after: Option<String>,
    secret: bool,
}

impl Snapshots {
    pub(super) fn sides(&self, item: u32, path: &str) -> Option<(String, String)> {
        let file = self.files.iter().find(|file| self.listed == Some(item) && file.path.as_str() == path)?;
        Some((file.before.clone(), file.after.clone()?))
    }
}

/// A missing file is empty. `None` for a folder, a large file, or one that is not text.
fn content(store: &dyn Store, path: &AbsPath) -> Option<String> {
    match store.entry(path.as_str()) {
        None => Some(String::new()),
        Some(Entry::File) => store.read(path.as_str(), MOST_BYTES).filter(|text| !text.contains('\0')),
        Some(_) => None,
    }
}

impl Gate {
    pub(super) fn snapshot(&mut self, question: &Question) {
        let Some(snapshots) = self.turns.get_mut(&question.request.chat).map(|turn| &mut turn.snapshots) else {
            return;
        };
        for effect in question.judgement.action.effects() {
            if let Effect::File(Access::Write | Access::Delete, files) = effect
                && !matches!(files.extent, Extent::Matching { .. })
                && snapshots.files.len() < MOST_FILES
                && !snapshots.files.iter().any(|file| file.path == files.path)
                && let Some(before) = content(&*self.site.store, &files.path)
            {
                snapshots.files.push(Snapshot {
                    path: files.path.clone(),
                    before,
                    after: None,
                    secret: question.judgement.decision.secret,
                });
            }
        }
    }

    pub(super) fn list_changes(&mut self, chat: &str) {
        let secrets = self.secrets(chat).clone();
        let Some(turn) = self.turns.get_mut(chat).filter(|turn| turn.snapshots.listed.is_none()) else { return };
        let mut files = Vec::new();
        for file in &mut turn.snapshots.files {
            file.after = content(&*self.site.store, &file.path).filter(|after| *after != file.before);
            let diff = |after: &String| {
                describe::diff(&file.path, &file.before, after, &self.site.layout, file.secret)
                    .map(&|text| texts::stored(&text, &secrets))
            };
            files.extend(file.after.as_ref().map(diff));
        }
        let listed = if files.is_empty() { None } else { self.add(chat, Body::Changes { files }) };
        if let Some(turn) = self.turns.get_mut(chat) {
            turn.snapshots.listed = Some(listed.map_or(0, |item| item.id));
        }
    }
}
