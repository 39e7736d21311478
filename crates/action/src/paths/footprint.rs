//! What the agent has left on the disk.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{AbsPath, Extent, Files};
use crate::{Access, Action, Actor, Context, Effect, Part};

/// What the agent's calls in one chat left behind: the files that it created, and those that it downloaded.
#[derive(Clone, Debug, Default)]
pub struct Footprint {
    created: BTreeSet<String>,
    downloaded: BTreeSet<String>,
    moved: BTreeSet<String>,
    /// What is left in the Python of `execute_code`. An interpreter may be started afresh at any time, so none of it
    /// is certain.
    pub(crate) entered: BTreeSet<Option<String>>,
    pub(crate) imported: BTreeSet<(String, String)>,
    /// Whether the chat's searches are known to use ripgrep. The journal doesn't store it.
    pub has_ripgrep: bool,
}

/// One fact of a [`Footprint`]. The journal stores these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Trace {
    Created(AbsPath),
    Downloaded(AbsPath),
    /// The user's own files were moved here, so deleting the place loses them, whoever made it.
    Moved(AbsPath),
    /// Python moved to this folder, or to one that can't be worked out.
    Entered(Option<AbsPath>),
    /// Python has this name for a module, or a member of one, that reaches beyond computing.
    Imported {
        name: String,
        meaning: String,
    },
}

impl Footprint {
    /// What `action` will leave behind. Call it before the action runs.
    pub fn traces(action: &Action, context: Context<'_>) -> Vec<Trace> {
        let mut traces = Vec::new();
        let fetches = action.effects().any(|effect| matches!(effect, Effect::Fetch(_)));
        for part in &action.parts {
            traces.extend_from_slice(&part.leaves);
            let copies_download = files(part, Access::Read).any(|files| context.footprint.downloaded(&files.path));
            if let Some(destination) = Self::moved_to(part, context) {
                traces.push(Trace::Moved(destination.clone()));
            }
            for written in files(part, Access::Write).filter(|files| !files.path.is_stream()) {
                if !matches!(written.extent, Extent::Matching { .. }) {
                    traces.extend(first_missing(&written.path, context).map(Trace::Created));
                }
                let whole_workspace = context.layout.roots.contains(&written.path);
                let moves_download = moves(part)
                    && files(part, Access::Write)
                        .chain(files(part, Access::Delete))
                        .any(|files| context.footprint.downloaded(&files.path));
                if (fetches || copies_download || moves_download) && !whole_workspace {
                    traces.push(Trace::Downloaded(written.path.clone()));
                }
            }
        }
        traces.dedup();
        traces
    }

    /// Where `part` moves files that the agent didn't create.
    pub fn moved_to<'a>(part: &'a Part, context: Context<'_>) -> Option<&'a AbsPath> {
        let destination = files(part, Access::Write).filter(|_| moves(part)).last()?;
        let mut sources = files(part, Access::Write).chain(files(part, Access::Delete));
        sources
            .any(|it| it.path != destination.path && !context.footprint.created(&it.path))
            .then_some(&destination.path)
    }

    pub fn add(&mut self, trace: Trace) {
        match trace {
            Trace::Created(path) => self.created.insert(path.to_string()),
            Trace::Downloaded(path) => self.downloaded.insert(path.to_string()),
            Trace::Moved(path) => self.moved.insert(path.to_string()),
            Trace::Entered(folder) => self.entered.insert(folder.map(|folder| folder.to_string())),
            Trace::Imported { name, meaning } => self.imported.insert((name, meaning)),
        };
    }

    /// Whether `path`, or a folder that holds it, came from the network.
    pub fn downloaded(&self, path: &AbsPath) -> bool {
        covers(&self.downloaded, path)
    }

    /// Whether the agent made `path` and all that is in it.
    pub fn created(&self, path: &AbsPath) -> bool {
        covers(&self.created, path) && !self.holds_moved(path)
    }

    /// Whether some of the user's own files were moved to `path`, or above or below it.
    pub fn holds_moved(&self, path: &AbsPath) -> bool {
        !self.moved.is_empty() && {
            let below = format!("{path}/");
            covers(&self.moved, path)
                || self.moved.range(below.clone()..).next().is_some_and(|it| it.starts_with(&below))
        }
    }
}

fn covers(places: &BTreeSet<String>, path: &AbsPath) -> bool {
    !places.is_empty() && path.ancestors().any(|folder| places.contains(folder))
}

fn files(part: &Part, wanted: Access) -> impl Iterator<Item = &Files> {
    part.effects.iter().filter_map(move |effect| match effect {
        Effect::File(access, files) if *access == wanted => Some(files),
        _ => None,
    })
}

fn moves(part: &Part) -> bool {
    matches!(&part.actor, Actor::Program(name) if name == "mv" || name == "git mv")
        || files(part, Access::Delete).next().is_some()
}

/// The outermost of `path` and its folders that isn't there yet.
fn first_missing(path: &AbsPath, context: Context<'_>) -> Option<AbsPath> {
    let kept = |folder: &str| context.layout.roots.iter().chain(&context.layout.temp).any(|it| it.as_str() == folder);
    let missing = path.ancestors().take_while(|folder| !kept(folder) && context.disk.entry(folder).is_none());
    missing.last().map(|folder| path.join(folder))
}
