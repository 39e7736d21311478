//! The workspace, the home folder and the temp folders.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{AbsPath, Disk, Extent, Files};

/// The folders that give a path its meaning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub roots: Vec<AbsPath>,
    pub home: AbsPath,
    pub temp: Vec<AbsPath>,
}

/// Whose a path is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    Workspace,
    Temp,
    Outside,
}

impl Layout {
    /// Follows the links in each folder, as every path is judged with its links followed. Adds the usual temp folders.
    pub fn new(roots: Vec<AbsPath>, home: AbsPath, temp: Vec<AbsPath>, disk: &dyn Disk) -> Self {
        let top = roots.first().unwrap_or(&home);
        // Git Bash, the agent's shell on Windows, has a `/tmp` too.
        let usual = ["/tmp", "/var/tmp"].map(|folder| top.join(folder));
        let own = home.is_windows().then(|| home.join("AppData/Local/Temp"));
        let home = home.real(disk);
        let temp = temp.into_iter().chain(usual).chain(own).map(|folder| folder.real(disk));
        let mut temp: Vec<_> = temp.filter(|folder| *folder != home && folder.parent().is_some()).collect();
        temp.sort();
        temp.dedup();
        Self { roots: roots.iter().map(|root| root.real(disk)).collect(), home, temp }
    }

    /// Where a chat begins: the first workspace root, or else the home folder.
    pub fn start(&self) -> &AbsPath {
        self.roots.first().unwrap_or(&self.home)
    }

    /// The innermost workspace root that holds `path`, and the names below it.
    pub fn root_of<'a>(&'a self, path: &'a AbsPath) -> Option<(&'a AbsPath, &'a str)> {
        innermost(&self.roots, path)
    }

    /// The innermost temp folder that holds `path`, and the names below it.
    pub fn temp_of<'a>(&'a self, path: &'a AbsPath) -> Option<(&'a AbsPath, &'a str)> {
        innermost(&self.temp, path)
    }

    pub fn zone(&self, path: &AbsPath) -> Zone {
        if self.root_of(path).is_some_and(|(root, below)| self.owns(root, below, path)) {
            return Zone::Workspace;
        }
        match self.temp_of(path) {
            Some((temp, below)) if !self.surrounds_kept(temp, below) => Zone::Temp,
            _ => Zone::Outside,
        }
    }

    /// A root that holds the home folder is no project: it doesn't make the user's settings or the system ordinary.
    fn owns(&self, root: &AbsPath, below: &str, path: &AbsPath) -> bool {
        match self.home.relative_to(root) {
            None => true,
            Some("") => !below.starts_with('.') && !matches!(first_name(below), "Library" | "AppData"),
            Some(_) => root.parent().is_some() && !path.may_be_within(&self.home),
        }
    }

    /// Whether `below` is in a folder of `temp` that also holds the workspace or the home folder.
    fn surrounds_kept(&self, temp: &AbsPath, below: &str) -> bool {
        let mut kept = self.roots.iter().chain([&self.home]).filter_map(|folder| folder.relative_to(temp));
        kept.any(|kept| !kept.is_empty() && first_name(kept).eq_ignore_ascii_case(first_name(below)))
    }

    /// `text` with a leading `~` replaced. `~name` is taken to be a neighbour of the home folder.
    pub fn expand_home<'t>(&self, text: &'t str) -> Cow<'t, str> {
        match text.strip_prefix('~') {
            None => text.into(),
            Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\']) => format!("{}{rest}", self.home).into(),
            Some(rest) if first_name(rest) == "root" => format!("/{rest}").into(),
            Some(rest) => format!("{}/{rest}", self.home.join("..").as_str().trim_end_matches('/')).into(),
        }
    }

    /// `path` as a person knows it: `src/app.ts`, `~/notes.txt` or `/etc/hosts`. A root is shown by its whole path.
    pub fn display<'a>(&self, path: &'a AbsPath) -> Cow<'a, str> {
        let root = self.root_of(path).map(|(root, _)| root).filter(|root| !self.home.is_within(root));
        match (root.zip(root.and_then(|root| path.relative_to(root))), path.relative_to(&self.home)) {
            (Some((_, below)), _) if !below.is_empty() && self.roots.len() == 1 => below.into(),
            (Some((root, below)), _) if !below.is_empty() => format!("{}/{below}", root.name()).into(),
            (_, Some("")) => "~".into(),
            (_, Some(below)) => format!("~/{below}").into(),
            _ => path.as_str().into(),
        }
    }

    /// As [`Self::display`], with the pattern if there is one: `src/**/*.py`.
    pub fn display_files<'a>(&self, files: &'a Files) -> Cow<'a, str> {
        match &files.extent {
            Extent::Matching { glob, .. } if self.roots.as_slice() == std::slice::from_ref(&files.path) => glob.into(),
            Extent::Matching { glob, .. } => {
                format!("{}/{glob}", self.display(&files.path).trim_end_matches('/')).into()
            }
            Extent::One | Extent::Tree => self.display(&files.path),
        }
    }
}

fn innermost<'a>(folders: &'a [AbsPath], path: &'a AbsPath) -> Option<(&'a AbsPath, &'a str)> {
    folders.iter().filter_map(|folder| Some((folder, path.relative_to(folder)?))).min_by_key(|(_, below)| below.len())
}

fn first_name(path: &str) -> &str {
    path.split_once('/').map_or(path, |(first, _)| first)
}
