//! Lists what a comparison looks at.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use hermes_gate_action::paths::{AbsPath, Extent, Files};
use rayon::prelude::*;

use super::skip::Skip;
use super::{git, local};
use crate::{Comparison, Named, Place, Watched};

/// Keyed by the path as plain text, which is much faster to hash than a `Path`.
pub(super) type ByPath<T> = HashMap<OsString, T>;

pub(super) struct Found {
    pub(super) facts: Metadata,
    /// Whether the call must not run unasked without a copy of it.
    pub(super) needs_copy: bool,
}

/// The folders that are compared around every call. A home folder is no project, and is too large to copy.
pub(super) fn compared_folders(place: &Place) -> Vec<PathBuf> {
    let mut folders: Vec<_> = place.roots.iter().filter(|root| !place.home.is_within(root)).map(local).collect();
    for repository in folders.iter().filter_map(|root| git::folder_of(root)).collect::<Vec<_>>() {
        if !folders.iter().any(|folder| repository.starts_with(folder)) {
            folders.push(repository);
        }
    }
    folders
}

pub(super) fn scan(place: &Place, folders: &[PathBuf], watched: &Watched) -> ByPath<Found> {
    let skip = Skip::new(place);
    let compared = folders.iter().flat_map(|folder| walk(folder, &skip, &|it| !git::is_object_store(it)));
    let named = watched.named.iter().flat_map(|named| walk_named(named, &skip));
    let compared = compared.map(|found| (found, watched.workspace == Comparison::Whole));
    let all = compared.chain(named.map(|found| (found, true)));
    all.map(|((path, facts), needs_copy)| (path.into(), Found { facts, needs_copy })).collect()
}

fn walk_named(named: &Named, skip: &Skip) -> Vec<(PathBuf, Metadata)> {
    let path = local(&named.path);
    let Some(glob) = named.glob.clone() else {
        let whole = named.tree && path.is_dir();
        let skipped = if path.is_dir() { skip.covers(&path) } else { skip.is_scratch(&path) };
        return if skipped { Vec::new() } else { walk(&path, skip, &|_| whole) };
    };
    let files = Files { path: named.path.clone(), extent: Extent::Matching { glob, tree: named.tree }, via: None };
    let absolute = |path: &Path| AbsPath::new(&path.to_string_lossy());
    let included = |path: &Path| absolute(path).is_some_and(|path| files.may_include(&path));
    let enter = |folder: &Path| match git::is_object_store(folder) {
        true => named.tree && included(folder),
        false => absolute(folder).is_some_and(|folder| files.may_overlap(&folder)),
    };
    let mut found = if skip.covers(&path) { Vec::new() } else { walk(&path, skip, &enter) };
    found.retain(|(path, facts)| facts.is_dir() || included(path));
    found
}

type Enter<'a> = &'a (dyn Fn(&Path) -> bool + Sync);

/// `top` and all that is in the folders which `enter` accepts. Links are not followed.
pub(super) fn walk(top: &Path, skip: &Skip, enter: Enter<'_>) -> Vec<(PathBuf, Metadata)> {
    let mut level: Vec<_> = fs::symlink_metadata(top).into_iter().map(|facts| (top.to_owned(), facts)).collect();
    let mut all = Vec::new();
    while !level.is_empty() {
        let folders = level.par_iter().filter(|(path, facts)| facts.is_dir() && enter(path));
        let next = folders.flat_map_iter(|(folder, _)| children(folder, skip)).collect();
        all.append(&mut std::mem::replace(&mut level, next));
    }
    all
}

fn children(folder: &Path, skip: &Skip) -> impl Iterator<Item = (PathBuf, Metadata)> {
    let children = fs::read_dir(folder).into_iter().flatten().flatten();
    children
        .filter_map(|child| Some((Some(child.path()).filter(|path| !skip.begins_at(path))?, child.metadata().ok()?)))
}
