//! What the earlier steps of one command did to the disk, laid over the disk as it is.

use std::rc::Rc;

use super::value::Stream;
use super::{Certainty, Value, Walker, limits};
use crate::paths::{AbsPath, Disk, Entry, Zone};

#[derive(Default)]
pub(super) struct DiskChanges {
    records: Vec<Record>,
    has_links: bool,
}

struct Record {
    path: AbsPath,
    content: Content,
    /// Whether the step is certain to have run.
    sure: bool,
}

#[derive(Clone, PartialEq)]
pub(super) enum Content {
    Text(Rc<str>),
    /// What the path held, with changes that can't be followed.
    Edited,
    /// The output of a build, or a program.
    Built,
    Fetched,
    Opaque,
    /// A file that is there, but is too large or of a kind that can't be read.
    Unreadable,
    Folder,
    Link(String),
    /// What was at another path, and is no longer there.
    Moved(AbsPath),
    Removed,
}

impl DiskChanges {
    pub(super) fn len(&self) -> usize {
        self.records.len()
    }

    /// The paths whose files were moved to `folder`, or below it.
    pub(super) fn moved_into(&self, folder: &AbsPath) -> Vec<AbsPath> {
        let inside = self.records.iter().filter(|record| record.path.is_within(folder));
        inside
            .filter_map(|record| if let Content::Moved(from) = &record.content { Some(from.clone()) } else { None })
            .collect()
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &AbsPath> {
        self.records.iter().map(|record| &record.path)
    }

    /// Whether the last write to `path` may have been skipped.
    pub(super) fn is_uncertain(&self, path: &AbsPath) -> bool {
        self.records.iter().rfind(|record| record.path == *path).is_some_and(|record| !record.sure)
    }

    pub(super) fn touched(&self, path: &AbsPath) -> bool {
        self.records.iter().any(|record| record.path == *path && record.content != Content::Removed)
    }

    /// `disk` with the links that were made, if there are any.
    pub(super) fn overlay<'a>(&'a self, disk: &'a dyn Disk) -> Option<impl Disk + 'a> {
        self.has_links.then_some(Overlay { changes: self, disk })
    }
}

struct Overlay<'a> {
    changes: &'a DiskChanges,
    disk: &'a dyn Disk,
}

impl Disk for Overlay<'_> {
    fn entry(&self, path: &str) -> Option<Entry> {
        let asked = AbsPath::new(path)?;
        let mut above_link = false;
        for record in self.changes.records.iter().rev() {
            match &record.content {
                Content::Link(target) if record.path == asked => return Some(Entry::Link(target.clone())),
                Content::Link(_) => above_link |= record.path.is_within(&asked),
                _ => {}
            }
        }
        self.disk.entry(path).or(above_link.then_some(Entry::Folder))
    }

    fn read(&self, path: &str, limit: usize) -> Option<String> {
        self.disk.read(path, limit)
    }

    fn list(&self, path: &str) -> Option<Vec<(String, Entry)>> {
        self.disk.list(path)
    }
}

impl Walker<'_> {
    pub(super) fn record(&mut self, path: AbsPath, content: Content) {
        self.spend(self.changes.len() / 4);
        self.changes.has_links |= matches!(content, Content::Link(_));
        let sure = !self.unsure && self.folders().len() == 1;
        self.changes.records.push(Record { path, content, sure });
    }

    /// Everything that the file at `path` may hold by now, newest first. Empty if there is nothing to read.
    pub(super) fn versions(&self, path: &AbsPath) -> Vec<Content> {
        let mut versions = Vec::new();
        let mut path = path.clone();
        for record in self.changes.records.iter().rev().filter(|record| record.content != Content::Folder) {
            if !path.is_within(&record.path) || matches!(record.content, Content::Removed | Content::Link(_)) {
                continue;
            }
            if let Content::Moved(from) = &record.content {
                versions.extend(self.stored(&path).filter(|_| !record.sure));
                path = from.join(&format!(".{}", path.as_str().strip_prefix(record.path.as_str()).unwrap_or_default()));
            } else if record.path == path || !matches!(record.content, Content::Text(_) | Content::Edited) {
                versions.push(record.content.clone());
                if record.sure && record.path == path && record.content != Content::Edited {
                    return versions;
                }
            }
        }
        versions.extend(self.stored(&path));
        versions
    }

    /// Whether `path` came from the network, in this command or an earlier one.
    pub(super) fn is_fetched(&self, path: &AbsPath) -> bool {
        let fetched = |record: &Record| record.content == Content::Fetched && path.is_within(&record.path);
        self.changes.records.iter().any(fetched) || self.context.footprint.downloaded(path)
    }

    /// What a copy of the file `name` holds.
    pub(super) fn copy_of(&mut self, name: &Value<'_>) -> Content {
        let paths = self.paths(&name.text);
        let (Some(_), [path]) = (name.known(), paths.as_slice()) else { return Content::Edited };
        match self.versions(path).as_slice() {
            _ if self.is_fetched(path) => Content::Fetched,
            [Content::Text(text)] if !self.spend(text.len() / 16) => Content::Opaque,
            [Content::Text(text)] if text.contains('\0') => Content::Opaque,
            [Content::Unreadable] => Content::Opaque,
            [only] => only.clone(),
            [] if self.zone(path) == Zone::Workspace => Content::Edited,
            _ => Content::Opaque,
        }
    }

    /// The text of the file `name`, where that is certain.
    pub(super) fn text_of(&mut self, name: &Value<'_>) -> Value<'static> {
        match self.content_of(&self.file_stream(name)) {
            Content::Text(text) => Value::exact(text.to_string()),
            _ => Value::new(name.text.to_string(), Certainty::Opaque),
        }
    }

    /// What reading `stream` gives, as the content of a file.
    pub(super) fn content_of(&mut self, stream: &Stream) -> Content {
        match stream {
            Stream::Empty => Content::Text("".into()),
            Stream::Text(text) => Content::Text(text.clone()),
            Stream::File(name) => self.copy_of(&Value::exact(&**name)),
            Stream::Fetched(_) => Content::Fetched,
            Stream::Lines(_) | Stream::Numbered | Stream::Opaque => Content::Opaque,
        }
    }

    fn stored(&self, path: &AbsPath) -> Option<Content> {
        if self.context.footprint.downloaded(path) {
            return Some(Content::Fetched);
        }
        let disk = self.context.disk;
        match disk.read(path.as_str(), limits::SIZE) {
            Some(text) => Some(Content::Text(text.into())),
            None => disk.entry(path.as_str()).filter(|entry| *entry != Entry::Folder).map(|_| Content::Unreadable),
        }
    }

    /// Whether `path` is certain to be a folder by now.
    pub(super) fn is_folder(&self, path: &AbsPath) -> bool {
        for record in self.changes.records.iter().rev() {
            match record.content {
                Content::Folder if record.sure && record.path.is_within(path) => return true,
                Content::Removed if path.is_within(&record.path) => return false,
                _ => {}
            }
        }
        self.context.disk.entry(path.as_str()) == Some(Entry::Folder)
    }

    /// Whether this command made `path`, where the disk shows that there was nothing before.
    pub(super) fn is_new(&self, path: &AbsPath) -> bool {
        let disk = self.context.disk;
        self.changes.records.iter().any(|record| record.path.is_within(path) && record.content != Content::Removed)
            && disk.entry(path.as_str()).is_none()
            && self.context.layout.roots.iter().any(|root| path.is_within(root) && disk.entry(root.as_str()).is_some())
    }
}
