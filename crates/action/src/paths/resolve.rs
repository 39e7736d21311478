//! Follows a path through the disk's links.

use super::{AbsPath, Disk, Entry, Extent, Files, is_glob};
use crate::Context;
use crate::redact::cut;

/// Where the system gives up on a chain of links.
const MAX_LINKS: u8 = 40;

impl Context<'_> {
    /// Where `text` leads from the current folder. `~` is not expanded: see [`super::Layout::expand_home`].
    pub fn resolve(&self, text: &str, extent: Extent) -> Files {
        self.locate(text, extent, true)
    }

    /// As [`Self::resolve`], but a link in the last place is meant itself, as `rm` and `mv` take it.
    pub fn resolve_entry(&self, text: &str, extent: Extent) -> Files {
        self.locate(text, extent, text.ends_with('/') || text.ends_with("/."))
    }

    /// The files that the shell pattern `pattern` names; with `tree`, also all that is under them.
    pub fn resolve_glob(&self, pattern: &str, tree: bool) -> Files {
        let Some(wildcard) = pattern.find(['*', '?', '[']).filter(|_| pattern.len() <= Files::MAX_PATH_BYTES) else {
            return self.resolve(pattern, if tree { Extent::Tree } else { Extent::One });
        };
        let separators: &[char] = if self.cwd.is_windows() { &['/', '\\'] } else { &['/'] };
        let cut = pattern.get(..wildcard).and_then(|head| head.rfind(separators)).map_or(0, |slash| slash + 1);
        let (folder, glob) = pattern.split_at_checked(cut).unwrap_or(("", pattern));
        let mut folder = folder.to_owned();
        let mut names = Vec::new();
        for name in glob.split(separators).filter(|name| !matches!(*name, "" | ".")) {
            if name == ".." && names.pop().is_some() {
                continue;
            }
            if names.is_empty() && !is_glob(name) {
                folder.extend([name, "/"]);
            } else {
                names.push(name);
            }
        }
        let extent = match (names.is_empty(), tree) {
            (true, true) => Extent::Tree,
            (true, false) => Extent::One,
            (false, _) => Extent::Matching { glob: names.join("/"), tree },
        };
        self.resolve(&folder, extent)
    }

    fn locate(&self, text: &str, extent: Extent, follow_last: bool) -> Files {
        if text.len() > Files::MAX_PATH_BYTES {
            // As a single name, so that it stays too long however many `..` it holds.
            let mut path = self.cwd.clone();
            path.step(&cut(text, Files::MAX_PATH_BYTES).replace('/', "_"));
            return Files { path, extent, via: None };
        }
        let named = self.cwd.join(text);
        if named.is_stream() {
            return Files { path: named, extent, via: None };
        }
        // The layout's own folders hold no links, so the disk is asked only about what is below them.
        let known = self.layout.root_of(&named).or_else(|| self.layout.temp_of(&named));
        let mut walk = Walk { disk: self.disk, cwd: Some(self.cwd), links: 0 };
        let path = match known {
            _ if text.contains("..") => {
                let (start, rest) = self.cwd.start(text);
                let start = walk.all(&start);
                walk.names(start, &rest, follow_last)
            }
            Some((folder, below)) => walk.names(folder.with_room(below), below, follow_last),
            None => {
                let (top, rest) = named.top();
                walk.names(top, rest, follow_last)
            }
        };
        let via = (walk.links > 0 && path != named).then_some(named);
        Files { path: self.respell(path), extent, via }
    }

    /// `path` with its workspace root spelled as the layout has it, where the disk takes both spellings for one.
    fn respell(&self, path: AbsPath) -> AbsPath {
        if self.layout.root_of(&path).is_some() {
            return path;
        }
        for root in &self.layout.roots {
            let Some(below) = path.relative_in_any_case(root) else { continue };
            let written = path.ancestors().skip_while(|folder| folder.len() > root.as_str().len());
            let mut differing = written.zip(root.ancestors()).map(|(written, root)| (split_name(written), root));
            let same = differing.all(|((folder, name), real)| {
                let listed = || self.disk.list(folder).is_none_or(|names| names.iter().any(|(it, _)| it == name));
                name == split_name(real).1 || self.disk.entry(&format!("{folder}{name}")).is_some() && !listed()
            });
            if same {
                return root.join(below);
            }
        }
        path
    }
}

impl AbsPath {
    /// This path with every link in it followed.
    pub fn real(&self, disk: &dyn Disk) -> Self {
        Walk { disk, cwd: None, links: 0 }.all(self)
    }

    /// The top of this path's disk, and the names below it.
    fn top(&self) -> (Self, &str) {
        let top = self.ancestors().last().unwrap_or_default();
        (self.join(top), self.as_str().get(top.len()..).unwrap_or_default())
    }
}

/// The folder with its last `/`, and the name.
fn split_name(path: &str) -> (&str, &str) {
    path.split_at_checked(path.rfind('/').map_or(0, |slash| slash + 1)).unwrap_or_default()
}

struct Walk<'a> {
    disk: &'a dyn Disk,
    cwd: Option<&'a AbsPath>,
    links: u8,
}

impl Walk<'_> {
    fn all(&mut self, path: &AbsPath) -> AbsPath {
        let (top, rest) = path.top();
        self.names(top, rest, true)
    }

    /// Walks `text` from `path`, which holds no links. `..` leaves the folder that a link led to, as the system does.
    fn names(&mut self, mut path: AbsPath, text: &str, follow_last: bool) -> AbsPath {
        // How many of the last names are not on the disk. Nothing below them can be.
        let mut missing = 0_usize;
        let mut names = path.names_in(text).peekable();
        while let Some(name) = names.next() {
            path.step(name);
            if name == ".." {
                missing = missing.saturating_sub(1);
            } else if missing > 0 {
                missing += 1;
            } else if follow_last || names.peek().is_some() {
                match self.entry(&path) {
                    Some(Entry::Link(target)) if self.links < MAX_LINKS => {
                        self.links += 1;
                        path.step("..");
                        let (start, rest) = path.start(&target);
                        path = self.names(start, &rest, true);
                    }
                    Some(Entry::Folder) => {}
                    _ => missing = 1,
                }
            }
        }
        path
    }

    /// The links under `/proc` would lead to the gate's own process, not to the agent's.
    fn entry(&self, path: &AbsPath) -> Option<Entry> {
        let Some(process) = path.as_str().strip_prefix("/proc") else {
            return if path.is_stream() { None } else { self.disk.entry(path.as_str()) };
        };
        match (process.starts_with('/'), path.name(), self.cwd) {
            (false, "proc", _) => Some(Entry::Folder),
            (false, ..) => self.disk.entry(path.as_str()),
            (true, "root", _) => Some(Entry::Link("/".into())),
            (true, "cwd", Some(cwd)) if process.contains("self/") => Some(Entry::Link(cwd.to_string())),
            (true, ..) => Some(Entry::Folder),
        }
    }
}
