//! The files that a step reaches.

use super::changes::Content;
use super::value::Stream;
use super::{Certainty, Value, Walker, limits, names};
use crate::paths::{AbsPath, Entry, Extent, Files, Zone};
use crate::{Access, Context, Effect, capability};

/// Whether `name` stands for a stream, and no file.
pub(super) fn is_stream(name: &str) -> bool {
    name.starts_with("/dev/") && AbsPath::new(name).is_some_and(|path| path.is_stream())
}

impl Walker<'_> {
    /// What `resolve` gives from each folder that the shell may be in.
    fn resolved(&self, resolve: impl Fn(Context<'_>) -> Files) -> Vec<Files> {
        let overlay = self.changes.overlay(self.context.disk);
        let disk = overlay.as_ref().map_or(self.context.disk, |overlay| overlay);
        let mut all: Vec<_> = self.folders().iter().map(|cwd| resolve(Context { cwd, disk, ..self.context })).collect();
        all.dedup();
        all
    }

    /// Every path that `text` may mean.
    pub(super) fn paths(&self, text: &str) -> Vec<AbsPath> {
        self.resolved(|context| context.resolve(text, Extent::One)).into_iter().map(|files| files.path).collect()
    }

    /// What `pattern` matches on the disk, and among the files that the command has written so far.
    pub(super) fn matches(&self, pattern: &str) -> Vec<AbsPath> {
        let mut found = Vec::new();
        for files in self.resolved(|context| context.resolve_glob(pattern, false)) {
            found.extend(self.changes.paths().filter(|path| files.may_include(path)).cloned());
            files.walk(self.context.disk, |_| true, |path, _| found.push(path));
        }
        found
    }

    /// The files that `name` may mean; none, with a note, if they can't be worked out. With `entry`, a link in the
    /// last place is meant itself.
    pub(super) fn locate(&mut self, name: &Value<'_>, tree: bool, entry: bool) -> Vec<Files> {
        let text = &*name.text;
        if text.is_empty() || is_stream(text) || !self.spend(limits::STEP_COST / 2) {
            return Vec::new();
        }
        // `**` may stand for no folder at all, so nothing tells where `..` leads after it.
        if name.is_opaque()
            || name.certainty == Certainty::Pattern
                && text.split_once("**").is_some_and(|(_, rest)| rest.contains(".."))
        {
            self.computed_target("a file's name", name);
            return Vec::new();
        }
        let extent = || if tree { Extent::Tree } else { Extent::One };
        self.resolved(|context| match name.certainty {
            Certainty::Pattern => context.resolve_glob(text, tree && !names::is_file_name(text)),
            _ if entry => context.resolve_entry(text, extent()),
            _ => context.resolve(text, extent()),
        })
    }

    /// The files that `name` may mean to `rm` or `mv`, which take a link itself.
    pub(super) fn entries(&mut self, name: &Value<'_>, tree: bool) -> Vec<Files> {
        let mut found = self.locate(name, tree, true);
        for files in found.iter_mut().filter(|files| files.extent == Extent::Tree && self.is_single_file(&files.path)) {
            files.extent = Extent::One;
        }
        found
    }

    pub(super) fn list(&mut self, name: &Value<'_>) {
        // Names and sizes are no secret, so it doesn't matter whose they are.
        if !name.is_opaque() {
            for files in self.locate(name, false, false) {
                self.effect(Effect::File(Access::List, files));
            }
        }
    }

    pub(super) fn read(&mut self, name: &Value<'_>, tree: bool) {
        if name.text == "-" {
            return;
        }
        for files in self.locate(name, tree, false) {
            if files.path.as_str().starts_with("/proc") && (tree || name.text.ends_with("environ")) {
                self.also(capability::SECRET_READ, None);
            }
            self.step.fetches |= self.is_fetched(&files.path);
            self.effect(Effect::File(Access::Read, files));
        }
    }

    /// Writes `name`. `content` is what it then holds, unless that stays as it was.
    pub(super) fn write(&mut self, name: &Value<'_>, tree: bool, content: Option<Content>) {
        let is_link = matches!(content, Some(Content::Link(_)));
        let fetched =
            self.takes_download() && matches!(content, Some(Content::Opaque | Content::Edited | Content::Built));
        let content = if fetched { Some(Content::Fetched) } else { content };
        for files in self.locate(name, tree, is_link) {
            if let Some(content) = content.clone().filter(|_| fetched || name.certainty == Certainty::Exact) {
                self.record(files.path.clone(), content);
            }
            self.effect(Effect::File(Access::Write, files));
        }
    }

    pub(super) fn delete(&mut self, name: &Value<'_>, tree: bool) {
        for files in self.entries(name, tree) {
            for path in if tree { self.changes.moved_into(&files.path) } else { Vec::new() } {
                let extent = if self.is_single_file(&path) { Extent::One } else { Extent::Tree };
                self.effect(Effect::File(Access::Delete, Files { path, extent, via: None }));
            }
            let access = if self.is_new(&files.path) { Access::Write } else { Access::Delete };
            self.record(files.path.clone(), Content::Removed);
            self.effect(Effect::File(access, files));
        }
    }

    pub(super) fn takes_download(&self) -> bool {
        self.step.fetches || matches!(self.stdin, Stream::Fetched(_))
    }

    /// Whether `path` is no folder: by the disk or, where that has nothing, by its name.
    pub(super) fn is_single_file(&self, path: &AbsPath) -> bool {
        match self.context.disk.entry(path.as_str()) {
            Some(entry) => entry != Entry::Folder,
            None => names::is_file_name(path.name()),
        }
    }

    /// The repository's other worktrees count as the workspace.
    pub(super) fn zone(&self, path: &AbsPath) -> Zone {
        match self.context.layout.zone(path) {
            Zone::Outside if self.context.counterpart(path).is_some() => Zone::Workspace,
            zone => zone,
        }
    }

    /// A build, a test or a commit changes the folder that it runs in, which matters outside the workspace. With
    /// `runs`, it also runs the code that is there.
    pub(super) fn works_here(&mut self, runs: bool) {
        if runs
            && self
                .folders()
                .iter()
                .any(|folder| self.is_fetched(folder) && !self.context.layout.roots.contains(folder))
        {
            self.also(capability::CODE_DOWNLOADED, None);
        }
        for path in
            self.folders().iter().filter(|folder| self.zone(folder) == Zone::Outside).cloned().collect::<Vec<_>>()
        {
            self.effect(Effect::File(Access::Write, Files { path, extent: Extent::One, via: None }));
        }
    }

    /// Moves to `name`, and tells whether that is certain to work.
    pub(super) fn enter(&mut self, name: &Value<'_>) -> bool {
        // A wildcard stands in the path as it is, which keeps the path's place only if it can't match a hidden name.
        let plain_pattern = !name.text.starts_with('/')
            && !name.text.trim_start_matches("./").split('/').any(|name| name.starts_with('.'));
        let in_workspace = self.folders().iter().all(|folder| self.zone(folder) == Zone::Workspace);
        if name.is_opaque() || name.certainty == Certainty::Pattern && !(plain_pattern && in_workspace) {
            self.computed_target("the folder that it runs in", name);
            return false;
        }
        let text =
            if name.certainty == Certainty::Pattern { name.text.replace("**/", "").into() } else { name.text.clone() };
        let mut folders = self.paths(&text);
        if text.contains("..") {
            // `cd` takes `..` by the text, and other programs by the disk.
            let logical = self.folders().iter().flat_map(|folder| self.paths(folder.join(&text).as_str()));
            folders.extend(logical.filter(|folder| !folders.contains(folder)).collect::<Vec<_>>());
        }
        if name.certainty == Certainty::Pattern && !name.text.contains("**") {
            // A pattern that fits few folders is a way to spell them.
            let mut named = self.matches(&name.text);
            named.retain(|path| self.is_folder(path));
            folders.extend(named.iter().filter(|_| named.len() <= limits::FOLDERS / 2).cloned());
        }
        let sure = folders.iter().all(|folder| self.folders().contains(folder) || self.is_folder(folder));
        folders.truncate(2 * limits::FOLDERS);
        self.scope.move_to(folders);
        sure
    }

    pub(crate) fn home(&self) -> Value<'static> {
        self.variable("HOME").into_iter().next().unwrap_or(Value::exact(""))
    }

    /// Stands for a name that `mktemp` and its like make up.
    pub(crate) fn temp_name(&self) -> Value<'static> {
        let folder = self.variable("TMPDIR").into_iter().next().unwrap_or(Value::exact(""));
        folder.child(&Value::exact(format!("tmp.XXXXXX{}", self.changes.len())))
    }
}
