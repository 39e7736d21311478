//! Lists what a comparison looks at.

use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};

use hermes_gate_action::paths::{AbsPath, Extent, Files};
use rayon::prelude::*;

use super::skip::Skip;
use super::{git, local};
use crate::{Comparison, Named, Place, Watched, is_generated, is_output_name};

/// Keyed by the path as plain text, which is much faster to hash than a `Path`.
pub(super) type ByPath<T> = foldhash::HashMap<OsString, T>;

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

pub(super) struct Scan {
    pub(super) found: ByPath<Found>,
    /// Folders that were left out for a reason which a call could remove: they can't be read, or git ignores them.
    pub(super) unseen: Vec<String>,
}

pub(super) fn scan(place: &Place, folders: &[PathBuf], watched: &Watched) -> Scan {
    let (unseen, told) = mpsc::channel();
    let walker = Walker { skip: Skip::new(place), unseen };
    let mut found = ByPath::default();
    let mut add = |listings: Vec<Listing>, needs_copy| {
        found.reserve(listings.iter().map(Vec::len).sum());
        found.extend(listings.into_iter().flatten().map(|(path, facts)| (path.into(), Found { facts, needs_copy })));
    };
    for folder in folders {
        add(walker.walk(folder, &|it| !git::is_object_store(it)), watched.workspace == Comparison::Whole);
    }
    for named in &watched.named {
        add(walker.walk_named(named), true);
    }
    Scan { found, unseen: told.try_iter().collect() }
}

/// `top` and all that is in it, git's objects included.
pub(super) fn all_below(top: &Path, place: &Place) -> impl Iterator<Item = PathBuf> + use<> {
    let walker = Walker { skip: Skip::new(place), unseen: mpsc::channel().0 };
    walker.walk(top, &|_| true).into_iter().flatten().map(|(path, _)| path)
}

/// What one folder holds.
type Listing = Vec<(PathBuf, Metadata)>;

struct Walker {
    skip: Skip,
    unseen: Sender<String>,
}

impl Walker {
    fn walk_named(&self, named: &Named) -> Vec<Listing> {
        let path = local(&named.path);
        let is_skipped = if path.is_dir() { self.skip.covers(&path) } else { self.skip.is_scratch(&path) };
        if is_skipped {
            self.note_unseen(&path);
            return Vec::new();
        }
        let Some(glob) = named.glob.clone() else { return self.walk(&path, &|_| named.tree) };
        let files = Files { path: named.path.clone(), extent: Extent::Matching { glob, tree: named.tree }, via: None };
        let absolute = |path: &Path| AbsPath::new(&path.to_string_lossy());
        let included = |path: &Path| absolute(path).is_some_and(|path| files.may_include(&path));
        let enter = |folder: &Path| match git::is_object_store(folder) {
            true => named.tree && included(folder),
            false => absolute(folder).is_some_and(|folder| files.may_overlap(&folder)),
        };
        let mut listings = self.walk(&path, &enter);
        listings.iter_mut().for_each(|listing| listing.retain(|(path, facts)| facts.is_dir() || included(path)));
        listings
    }

    /// `top` and all that is in the folders which `enter` accepts. Links are not followed.
    fn walk(&self, top: &Path, enter: &(dyn Fn(&Path) -> bool + Sync)) -> Vec<Listing> {
        let mut listings = vec![Vec::from_iter(fs::symlink_metadata(top).map(|facts| (top.to_owned(), facts)))];
        let mut walked = 0;
        while walked < listings.len() {
            let unwalked = listings.iter().skip(std::mem::replace(&mut walked, listings.len())).flatten();
            let folders: Vec<_> = unwalked.filter(|(path, facts)| facts.is_dir() && enter(path)).collect();
            let children: Vec<_> = folders.par_iter().map(|(folder, _)| self.children(folder)).collect();
            listings.extend(children);
        }
        listings
    }

    fn children(&self, folder: &Path) -> Listing {
        let mut found = Vec::new();
        for child in fs::read_dir(folder).inspect_err(|_| self.note_unseen(folder)).into_iter().flatten().flatten() {
            let path = child.path();
            if !self.skip.begins_at(&path) {
                match child.metadata() {
                    Ok(facts) => found.push((path, facts)),
                    Err(_) => self.note_unseen(&path),
                }
            } else if child.file_name().to_str().is_some_and(|name| is_output_name(name) && !is_generated(name)) {
                self.note_unseen(&path);
            }
        }
        found
    }

    fn note_unseen(&self, path: &Path) {
        let _ = self.unseen.send(path.to_string_lossy().into());
    }
}
