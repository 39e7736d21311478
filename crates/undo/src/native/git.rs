//! What undo must know of a repository. Its files are kept and restored like any others, so git itself is never run.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::pack::Digest;
use crate::fold_index;

/// What a file inside `.git` is to undo.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum GitFile {
    /// Refs, their logs, the index, the configuration, a merge in progress. They are restored together or not at all.
    State,
    /// Objects, and what is known of remotes. They are put back if they are gone, and otherwise left: later commits
    /// may need a new object, and a push stays pushed.
    Knowledge,
    /// What git leaves for itself. It is restored with the state, and is never a conflict.
    Note,
}

/// The `.git` folder that `path` is or lies in, and what the path is there.
pub(super) fn locate(path: &Path) -> Option<(&Path, GitFile)> {
    let folder = path.ancestors().find(|folder| is_named(folder, ".git"))?;
    let names: Vec<_> = path.strip_prefix(folder).ok()?.iter().filter_map(OsStr::to_str).collect();
    let mut own = names.as_slice();
    if let ["modules", ..] = own {
        let start = own.iter().position(|name| ["objects", "refs", "logs", "lfs"].contains(name));
        own = own.get(start.unwrap_or(own.len() - 1)..)?;
    }
    let kind = match own {
        ["objects" | "lfs", ..] | ["refs", "remotes", ..] | ["logs", "refs", "remotes", ..] | [.., "FETCH_HEAD"] => {
            GitFile::Knowledge
        }
        [.., "COMMIT_EDITMSG" | "ORIG_HEAD" | "AUTO_MERGE" | "gc.log" | "gc.pid"] => GitFile::Note,
        _ => GitFile::State,
    };
    Some((folder, kind))
}

/// Whether `path` is the top of a repository's objects, which are too many to compare around each call.
pub(super) fn is_object_store(path: &Path) -> bool {
    is_named(path, "objects")
        && locate(path).is_some_and(|(_, kind)| kind == GitFile::Knowledge)
        && path.parent().and_then(locate).is_some_and(|(_, kind)| kind == GitFile::State || is_lfs(path))
}

fn is_lfs(objects: &Path) -> bool {
    objects.parent().is_some_and(|folder| is_named(folder, "lfs"))
}

fn is_named(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|last| last == name)
}

/// The folder with the refs of the repository that `root` belongs to, also from a subfolder or a worktree.
pub(super) fn folder_of(root: &Path) -> Option<PathBuf> {
    let entry = root.ancestors().map(|folder| folder.join(".git")).find(|entry| entry.exists())?;
    let Ok(pointer) = fs::read_to_string(&entry) else { return Some(entry) };
    let own = entry.parent()?.join(pointer.strip_prefix("gitdir:")?.trim());
    let common = fs::read_to_string(own.join("commondir")).map_or(own.clone(), |common| own.join(common.trim()));
    let common = super::plain_path(&common.canonicalize().ok()?);
    // The pointer is a file of the workspace, and must not lead the comparison to just any folder.
    locate(&common).is_some().then_some(common)
}

/// If `path` is git's index, a digest of what is staged. It leaves out the file times, which `git status` rewrites.
pub(super) fn index_digest(path: &Path) -> Option<Digest> {
    if !is_named(path, "index") || locate(path).is_none() {
        return None;
    }
    let hasher = fold_index(&fs::read(path).ok()?, |hasher: &mut blake3::Hasher, entry| {
        hasher.update(&entry.mode.to_be_bytes()).update(entry.content).update(entry.path).update(b"\0");
    });
    Some(hasher?.finalize().into())
}
