//! What the chat shows of changed files, and what it can ask of undo.

use hermes_gate_action::paths::{AbsPath, Layout};
use hermes_gate_action::redact::{Redacted, make_visible};
use hermes_gate_undo::{Fate, MOST_LISTED, PlannedFile, Preview, Summary};
use serde::{Deserialize, Serialize};

use crate::ChatId;

/// What a call or a turn has changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default)]
pub struct Changes {
    pub files: Vec<ChangedFile>,
    /// How many files are not listed.
    pub more: u32,
    /// Whether git's refs or index have changed.
    pub git: bool,
    /// Whether any of it can still be taken back.
    pub undoable: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(default)]
pub struct ChangedFile {
    /// Absolute.
    #[serde(deserialize_with = "Redacted::stored")]
    pub path: Redacted,
    /// From the workspace's root, where it lies inside.
    #[serde(deserialize_with = "Redacted::stored")]
    pub label: Redacted,
    pub kind: ChangeKind,
    pub folder: bool,
    pub added: u32,
    pub removed: u32,
    pub undone: bool,
    /// Whether there is a copy of what it was.
    pub kept: bool,
    /// As in a `Diff`. Only the lists of stored format 1 have them.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "ts", ts(optional))]
    pub hunks: Option<Redacted>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum ChangeKind {
    Added,
    #[default]
    Modified,
    Deleted,
}

/// An undo, as an item of its chat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Undone {
    pub title: Redacted,
    /// Their labels.
    pub files: Vec<Redacted>,
    pub more: u32,
    pub redone: bool,
    /// The undo's own step in the store.
    pub step: String,
}

/// The item says what is meant: a call, a turn's list of changes, all since a message, or an undo, which is redone.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct UndoTarget {
    pub chat: ChatId,
    pub item: u32,
    /// Narrows it to one file.
    #[cfg_attr(feature = "ts", ts(optional))]
    pub path: Option<String>,
}

/// The files in conflict, by id.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct UndoChoices {
    pub overwrite: Vec<String>,
    pub keep: Vec<String>,
}

/// `unsaved` are the files with unsaved edits in an editor.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum UndoAsk {
    Sides,
    Preview { unsaved: Vec<String> },
    Apply { unsaved: Vec<String>, choices: UndoChoices },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum UndoAnswer {
    Sides {
        before: String,
        after: String,
    },
    /// To an `apply`, it means that a conflict has no choice, and nothing was touched.
    Preview {
        preview: UndoPreview,
    },
    /// `overruled` are the files whose unsaved edits the user has given up.
    Done {
        overruled: Vec<String>,
    },
    Failed {
        message: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct UndoPreview {
    pub title: String,
    pub files: Vec<UndoFile>,
    pub more: u32,
    /// What can't be undone, each as a sentence.
    pub lasting: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct UndoFile {
    pub id: String,
    pub path: String,
    pub label: String,
    pub action: UndoAction,
    /// Why it needs a choice.
    pub conflict: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum UndoAction {
    Restore,
    Recreate,
    Remove,
}

fn label(path: &str, layout: &Layout) -> Redacted {
    let shown = AbsPath::new(path).map_or_else(|| path.to_owned(), |path| layout.display(&path).into_owned());
    Redacted::new(&shown).visible()
}

impl Changes {
    pub(crate) fn new(Summary { files, more, git, undoable }: Summary, layout: &Layout) -> Self {
        let files = files.into_iter().map(|file| ChangedFile {
            label: label(&file.path, layout),
            path: Redacted::new(&file.path),
            kind: match file.fate {
                Fate::Added => ChangeKind::Added,
                Fate::Modified => ChangeKind::Modified,
                Fate::Deleted => ChangeKind::Deleted,
            },
            folder: file.folder,
            added: file.added,
            removed: file.removed,
            undone: file.undone,
            kept: file.kept,
            hunks: None,
        });
        Self { files: files.collect(), more, git, undoable }
    }
}

impl Undone {
    pub(crate) fn new(step: String, done: &Preview, layout: &Layout) -> Self {
        Self {
            title: Redacted::new(&format!("Undid {}", subject(done))),
            files: done.files.iter().take(MOST_LISTED).map(|file| label(&file.path, layout)).collect(),
            more: done.more + done.files.len().saturating_sub(MOST_LISTED) as u32,
            redone: false,
            step,
        }
    }
}

impl UndoPreview {
    pub(crate) fn new(preview: Preview, layout: &Layout) -> Self {
        Self {
            title: format!("{} {}", if preview.redo { "Redo" } else { "Undo" }, subject(&preview)),
            files: preview.files.into_iter().map(|file| UndoFile::new(file, layout)).collect(),
            more: preview.more,
            lasting: preview.lasting.iter().map(|sentence| make_visible(sentence).into_owned()).collect(),
        }
    }
}

/// What is undone or redone: "`rm -r docs`", "3 calls".
pub(crate) fn subject(preview: &Preview) -> String {
    match preview.titles.as_slice() {
        [title] => make_visible(title).into_owned(),
        titles => format!("{} calls", titles.len()),
    }
}

impl UndoFile {
    fn new(file: PlannedFile, layout: &Layout) -> Self {
        let name = label(&file.path, layout).to_string();
        Self {
            label: if file.git { format!("{name} (branches, stash and index)") } else { name },
            action: match file.fate {
                Fate::Added => UndoAction::Recreate,
                Fate::Modified => UndoAction::Restore,
                Fate::Deleted => UndoAction::Remove,
            },
            conflict: file.conflict.map(|conflict| conflict.sentence().into()),
            id: file.id,
            path: file.path,
        }
    }
}
