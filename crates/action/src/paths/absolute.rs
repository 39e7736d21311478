//! Absolute paths, by their text alone.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

/// An absolute path with `/` between its names and no `.` or `..`: `/srv/app`, `C:/Users/ada` or `//server/share/app`.
///
/// Its own form decides how text that is joined to it is read, so Windows spellings are judged alike on every system.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AbsPath(String);

impl AbsPath {
    /// `None` if `text` is not absolute.
    pub fn new(text: &str) -> Option<Self> {
        let windows = drive(text).is_some() && matches!(text.as_bytes().get(2), Some(b'/' | b'\\'));
        let top = if windows || text.starts_with("\\\\") {
            "C:/"
        } else if text.starts_with('/') {
            "/"
        } else {
            return None;
        };
        Some(Self(top.into()).join(text))
    }

    /// Joins by text alone, without looking at the disk.
    pub fn join(&self, text: &str) -> Self {
        let (mut path, rest) = self.start(text);
        for name in path.names_in(&rest) {
            path.step(name);
        }
        path
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The last name; empty at the top of a disk.
    pub fn name(&self) -> &str {
        self.0.rsplit_once('/').map_or("", |(_, name)| name)
    }

    pub fn parent(&self) -> Option<Self> {
        self.ancestors().nth(1).map(|text| Self(text.into()))
    }

    /// This path and each folder above it, as text.
    pub fn ancestors(&self) -> impl Iterator<Item = &str> {
        let top = self.top_len();
        std::iter::successors(Some(self.as_str()), move |text| {
            (text.len() > top).then(|| text.get(..text.rfind('/').unwrap_or(0).max(top)))?
        })
    }

    pub fn is_windows(&self) -> bool {
        !self.0.starts_with('/') || self.0.starts_with("//")
    }

    /// Whether this is `folder` or lies under it. Use it to allow; to hold, use [`Self::may_be_within`].
    pub fn is_within(&self, folder: &Self) -> bool {
        self.relative_to(folder).is_some()
    }

    /// As [`Self::is_within`], on a disk that ignores letter case.
    pub fn may_be_within(&self, folder: &Self) -> bool {
        self.relative_in_any_case(folder).is_some()
    }

    /// The names below `folder`; empty for the folder itself.
    pub fn relative_to(&self, folder: &Self) -> Option<&str> {
        if folder.is_windows() {
            return self.relative_in_any_case(folder);
        }
        below(self.0.strip_prefix(folder.0.trim_end_matches('/'))?)
    }

    /// As [`Self::relative_to`], on a disk that ignores letter case.
    pub fn relative_in_any_case(&self, folder: &Self) -> Option<&str> {
        let folder = folder.0.trim_end_matches('/');
        let (head, rest) = self.0.split_at_checked(folder.len())?;
        let rest = below(rest)?;
        (head.eq_ignore_ascii_case(folder) || !head.is_ascii() && fold(head) == fold(folder)).then_some(rest)
    }

    /// Whether this is a stream of the process, or a device that holds nothing, such as `/dev/null`.
    pub fn is_stream(&self) -> bool {
        if self.is_windows() && ["nul", "con"].iter().any(|device| self.name().eq_ignore_ascii_case(device)) {
            return true;
        }
        let path = if self.is_windows() { self.0.get(2..).unwrap_or_default() } else { &self.0 };
        path.strip_prefix("/dev/").is_some_and(|device| {
            matches!(device, "null" | "zero" | "random" | "urandom" | "stdin" | "stdout" | "stderr" | "tty")
                || device.strip_prefix("fd/").is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
        })
    }

    /// The folder from which `text` starts, and the rest of `text`.
    pub(super) fn start<'t>(&self, text: &'t str) -> (Self, Cow<'t, str>) {
        if self.is_windows() {
            let (top, rest) = self.windows_start(text);
            return (top, rest.into());
        }
        let mut start = self.with_room(text);
        if text.starts_with('/') {
            start.0.truncate(1);
        }
        (start, text.into())
    }

    /// A copy that takes `text` without growing.
    pub(super) fn with_room(&self, text: &str) -> Self {
        let mut path = String::with_capacity(self.0.len() + text.len() + 1);
        path.push_str(&self.0);
        Self(path)
    }

    fn windows_start(&self, written: &str) -> (Self, String) {
        let text = &written.replace('\\', "/");
        let on_drive = |letter: char, rest: &str| (Self(format!("{}:/", letter.to_ascii_uppercase())), rest.into());
        if let Some(rest) = text.strip_prefix("//?/").or_else(|| text.strip_prefix("//./")) {
            return match rest.strip_prefix("UNC/") {
                Some(share) => Self::share(share),
                None => drive(rest).map_or_else(|| Self::share(rest), |(letter, rest)| on_drive(letter, rest)),
            };
        }
        if let Some(share) = text.strip_prefix("//") {
            return Self::share(share);
        }
        match (drive(text), git_bash_drive(text).filter(|_| written.starts_with('/'))) {
            // `C:notes.txt` is relative to the current folder of its drive.
            (Some((letter, rest)), _) if !rest.starts_with('/') && self.0.starts_with(letter.to_ascii_uppercase()) => {
                (self.clone(), rest.into())
            }
            (Some((letter, rest)), _) | (_, Some((letter, rest))) => on_drive(letter, rest),
            _ if text.starts_with('/') => (Self(self.ancestors().last().unwrap_or_default().into()), text.into()),
            _ => (self.clone(), text.into()),
        }
    }

    fn share(text: &str) -> (Self, String) {
        let mut names = text.splitn(3, '/');
        let mut next = || names.next().unwrap_or_default();
        (Self(format!("//{}/{}/", next(), next())), next().into())
    }

    /// The names in `text`, as this path's system reads them.
    pub(super) fn names_in<'t>(&self, text: &'t str) -> impl DoubleEndedIterator<Item = &'t str> + use<'t> {
        let windows = self.is_windows();
        let names = text.split('/').map(move |name| match name {
            // Windows drops trailing dots and spaces, and `file::$DATA` is the file.
            _ if windows && name != ".." => name.split(':').next().unwrap_or(name).trim_end_matches(['.', ' ']),
            _ => name,
        });
        names.filter(|name| !matches!(*name, "" | "."))
    }

    /// Goes down to `name`, or up for `..`.
    pub(super) fn step(&mut self, name: &str) {
        if name == ".." {
            self.0.truncate(self.0.rfind('/').unwrap_or(0).max(self.top_len()));
            return;
        }
        if !self.0.ends_with('/') {
            self.0.push('/');
        }
        self.0.push_str(name);
    }

    /// The length of `/`, `C:/` or `//server/share/`.
    fn top_len(&self) -> usize {
        let slashes = if self.0.starts_with("//") { 3 } else { 0 };
        self.0.match_indices('/').nth(slashes).map_or(self.0.len(), |(index, _)| index + 1)
    }
}

impl fmt::Display for AbsPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// `text` as a disk that ignores letter case compares it.
pub fn fold(text: &str) -> Cow<'_, str> {
    if !text.is_ascii() {
        // Through upper case, so that `ſ` meets `s`.
        text.to_uppercase().to_lowercase().into()
    } else if text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        text.to_ascii_lowercase().into()
    } else {
        text.into()
    }
}

fn below(rest: &str) -> Option<&str> {
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

fn drive(text: &str) -> Option<(char, &str)> {
    let letter = text.chars().next().filter(char::is_ascii_alphabetic)?;
    Some((letter, text.get(1..)?.strip_prefix(':')?))
}

/// `/c/Users`, and the same under `/mnt` and `/cygdrive`.
fn git_bash_drive(text: &str) -> Option<(char, &str)> {
    let text = ["/mnt/", "/cygdrive/", "/"].iter().find_map(|prefix| text.strip_prefix(prefix))?;
    let letter = text.chars().next().filter(char::is_ascii_alphabetic)?;
    Some((letter, below(text.get(1..)?)?))
}
