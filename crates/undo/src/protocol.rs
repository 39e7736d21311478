//! What the gate and the native side say to each other.

use std::ops::RangeInclusive;

use hermes_gate_action::paths::AbsPath;
use serde::{Deserialize, Serialize};

/// The most files that a reply lists. The others are counted.
pub const MOST_LISTED: usize = 200;

/// Names a step. Ids sort by the time at which their calls were allowed.
pub type StepId = String;

/// The step of a chat's item. A chat's id holds only letters, digits, `-` and `_`.
pub fn step_id(millis: u64, chat: &str, item: u32) -> StepId {
    format!("{millis:013}-{item:07}-{chat}")
}

/// The item of `chat` that a step belongs to.
pub fn item_of(step: &str, chat: &str) -> Option<u32> {
    let (item, owner) = step.split_once('-')?.1.split_once('-')?;
    item.parse().ok().filter(|_| owner == chat)
}

/// A workspace, and the store that keeps its steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    pub store: AbsPath,
    pub max_bytes: u64,
    pub keep_days: u32,
    /// With links followed. The first names the workspace in the store.
    pub roots: Vec<AbsPath>,
    pub home: AbsPath,
    /// Folders whose files are nobody's work, such as the temp folder.
    pub scratch: Vec<AbsPath>,
}

impl Place {
    /// The file in which each undo leaves a line for the agent of `chat`. Whoever tells the agent removes it.
    pub fn news_file(&self, chat: &str) -> AbsPath {
        let name: String = chat.chars().filter(|it| it.is_ascii_alphanumeric() || "-_".contains(*it)).collect();
        self.store.join(&format!("news/{name}.txt"))
    }
}

/// All that is needed to record one call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ticket {
    pub place: Place,
    pub step: StepId,
    pub about: About,
}

/// What a step says about its call. The text is redacted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct About {
    /// Empty outside a chat.
    pub chat: String,
    /// The same for all steps of one turn.
    pub turn: String,
    /// Stands in a sentence: "`rm -r docs`", "the edit of a.txt".
    pub title: String,
    /// What the call does that undo can't take back: "pushes commits".
    pub lasting: Vec<String>,
}

/// Where to look for the changes of a call that no supervisor sees. The default is nowhere.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Watched {
    /// What the call says that it writes or deletes.
    pub named: Vec<Named>,
    pub workspace: Comparison,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Named {
    pub path: AbsPath,
    /// If set, what it matches below the path is meant, in place of the path itself.
    pub glob: Option<String>,
    /// Whether all that is in a folder is meant too.
    pub tree: bool,
}

/// Whether the workspace is compared before and after a call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Comparison {
    #[default]
    None,
    /// Files that don't fit into the store are watched without a copy.
    AsFarAsFits,
    /// Every file needs a copy, since the call is known to destroy files that it doesn't name.
    Whole,
}

/// Which changes are meant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Selection {
    Step(StepId),
    /// Those of a chat's calls from one item to another. `known` of those calls have changed something.
    Calls {
        chat: String,
        items: RangeInclusive<u32>,
        known: usize,
    },
    /// Those of the latest call that changed something and isn't undone.
    LatestCall,
    /// Those of that call's whole turn.
    LatestTurn,
    /// Those of the latest undo that isn't redone. To take them back is to redo.
    LatestUndo,
}

/// What the user wants done with the files that are in conflict.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choices {
    /// By [`PlannedFile::id`].
    pub overwrite: Vec<String>,
    pub keep: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    /// A call is about to run. Answered by `Ready`, or by `Failed` with why a copy can't be kept. The recording goes
    /// on either way, until its `End`.
    Begin { ticket: Ticket, watched: Watched },
    /// Answered by `Changes`.
    End { ticket: Ticket },
    /// The user has saved this file, so its change is not that of a call which runs now. Answered by `Ready`.
    Saved { path: AbsPath },
    /// Answered by `Changes`.
    Changes(Wanted),
    /// Both sides of the wanted path. Answered by `Sides`.
    Sides(Wanted),
    /// Answered by `History`.
    History(Place),
    /// Answered by `Plan`.
    Preview(Wanted),
    /// Answered by `Restored`, or by `Plan` if a conflict has no choice, and then nothing is touched.
    Restore(Wanted, Choices),
}

/// The changes that a request is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wanted {
    pub place: Place,
    pub selection: Selection,
    /// Narrows them to those at or below this path.
    pub path: Option<String>,
    /// The files that have unsaved edits in an editor.
    pub unsaved: Vec<String>,
}

impl Wanted {
    pub fn all(place: Place, selection: Selection) -> Self {
        Self { place, selection, path: None, unsaved: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reply {
    Ready,
    Changes(Summary),
    Sides {
        before: String,
        after: String,
    },
    History(Vec<StepSummary>),
    Plan(Preview),
    Restored(Restored),
    /// With the cause, as a clause.
    Failed(String),
}

/// What some steps have changed, all told.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub files: Vec<FileSummary>,
    pub more: u32,
    /// Whether git's refs or index have changed.
    pub git: bool,
    /// Whether any of it can still be taken back.
    pub undoable: bool,
}

impl Summary {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && !self.git
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileSummary {
    pub path: String,
    pub fate: Fate,
    pub folder: bool,
    /// Lines.
    pub added: u32,
    pub removed: u32,
    pub undone: bool,
    /// Whether there is a copy of what it was.
    pub kept: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Fate {
    Added,
    Modified,
    Deleted,
}

/// One line of a workspace's history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepSummary {
    pub step: StepId,
    pub millis: u64,
    pub title: String,
    pub files: u32,
    pub git: bool,
    pub undone: bool,
}

/// What a restore would do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    /// Of the calls, oldest first.
    pub titles: Vec<String>,
    /// Whether it takes back an undo.
    pub redo: bool,
    /// Every conflict, and then other files up to [`MOST_LISTED`]. A repository's own files are one entry.
    pub files: Vec<PlannedFile>,
    pub more: u32,
    /// What stays as it is, each as a sentence.
    pub lasting: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlannedFile {
    /// Names the file as it is now, so a choice doesn't hold for a later edit.
    pub id: String,
    pub path: String,
    /// What the restore does to it.
    pub fate: Fate,
    /// Whether it stands for a repository's refs and index.
    pub git: bool,
    pub conflict: Option<Conflict>,
}

/// Why a file is restored only if the user says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Conflict {
    /// There is no room for a copy of what is there now.
    NoRedo,
    /// Its recording was cut short, so the call's changes can't be told from later ones.
    Interrupted,
    ChangedSince,
    Unsaved,
}

impl Conflict {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::NoRedo => "There is no room for a copy, so this can't be redone.",
            Self::Interrupted => "The call's end was not seen, so this may hold your own changes.",
            Self::ChangedSince => "It has been changed since.",
            Self::Unsaved => "It has unsaved changes in an editor.",
        }
    }
}

/// What a restore has done.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Restored {
    /// The restore's own step. To take that back is to redo.
    pub step: StepId,
    /// The steps whose files have changed between done and undone.
    pub affected: Vec<StepId>,
    /// Without the files that the user chose to keep. `lasting` also has those that could not be written.
    pub done: Preview,
    /// How many could not be written.
    pub failures: u32,
}
