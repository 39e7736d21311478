//! Which changes a confined command makes with no question.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};

use hermes_gate_action::Access;
use hermes_gate_action::needs::{Key, Liberty, Need};
use hermes_gate_action::paths::{AbsPath, Disk, Extent, Zone};

use super::places::{Opening, Spelling};
use super::{Answer, Cover, Profile, Reach, Span};
use crate::guards::{is_credential, is_own_by_name, is_profile_setting};
use crate::ordinary::{is_output_name, is_toolchain};

/// Past this many, a new file is treated like any other.
const MAX_CREATED: usize = 200_000;
/// Past this many answers, those that let one ordinary file pass are forgotten. The gate would give them again.
const MAX_SETTLED: usize = 1024;
/// In a folder too wide to be asked about as a whole, such as the home folder.
const MOST_SINGLE_QUESTIONS: usize = 2;
const LOCK_FILE_ENDINGS: &[&str] = &[".lock", "-lock.json", "-lock.yaml", ".sum"];

/// A profile on one machine, with what the command has made and the gate has answered so far.
pub struct Bounds {
    pub(super) profile: Profile,
    variables: BTreeMap<String, String>,
    pub(super) disk: Box<dyn Disk + Send>,
    /// Each answer, the latest last.
    pub(super) answers: Vec<(Reach, Answer)>,
    /// The same for files, by what each covers.
    settled: Vec<Settled>,
    created: HashSet<String>,
    /// The few hidden and guarded places that a change in the workspace could reach.
    near: Vec<AbsPath>,
    caches: OnceCell<Vec<Opening>>,
    quiet: OnceCell<Vec<Opening>>,
    pub(super) hosts: OnceCell<Vec<String>>,
}

struct Settled {
    files: Opening,
    word: Word,
    /// Whether it was about a place in which commands work freely. It holds only in places of its own kind.
    within: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Word {
    Yes,
    /// Nobody need be asked again, but a limit may still forbid single files.
    YesUnlessForbidden,
    No,
}

/// Why a path is not free even where commands work.
#[derive(Clone, Copy)]
struct Guard {
    /// It is hidden, protected or the gate's own.
    by_place: bool,
    /// It is named like a hook or a settings file.
    by_name: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Passage {
    Open,
    Closed,
    /// The gate must be asked.
    Ask(Reach),
}

/// What a process is about to do to one path, which has its links followed.
#[derive(Clone, Copy)]
pub struct Change<'a> {
    pub access: Access,
    pub path: &'a AbsPath,
    pub manner: Manner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    Plain,
    /// It makes a file that must not be there yet, as programs do for their temporary ones.
    NewFile,
    NewFolder,
    /// It changes what every path below means: a folder is moved, or a link is made.
    Whole,
}

/// The process that makes a change.
pub struct Program {
    pub file: AbsPath,
    pub arguments: Vec<String>,
}

impl Bounds {
    /// `variables` are those of Hermes's environment, which no command can set.
    pub fn new(profile: Profile, variables: BTreeMap<String, String>, disk: Box<dyn Disk + Send>) -> Self {
        let (answers, settled, created, caches, quiet, hosts) = Default::default();
        let is_near =
            |place: &&AbsPath| profile.layout.roots.iter().any(|it| place.may_be_within(it) || it.may_be_within(place));
        let near = profile.hidden.iter().chain(&profile.guarded).filter(is_near).cloned().collect();
        Self { profile, variables, disk, near, answers, settled, created, caches, quiet, hosts }
    }

    /// What can't be read, unless it is in [`Self::readable`].
    pub fn hidden(&self) -> &[AbsPath] {
        &self.profile.hidden
    }

    pub fn readable(&self) -> Vec<AbsPath> {
        let needed = self.places(Key::Secret).into_iter().map(|place| place.path);
        self.profile.readable.iter().cloned().chain(needed).collect()
    }

    /// Whether `file`, which lies directly in the home folder, is a secret by its name.
    pub fn is_loose_secret(&self, file: &AbsPath) -> bool {
        self.profile.layout.zone(file) != Zone::Workspace && is_credential(file, &*self.disk)
    }

    /// What the command's environment gets.
    pub fn settings(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.words(Key::Set)
            .filter_map(|word| word.split_once('='))
            .filter(|(name, _)| !self.variables.contains_key(*name))
    }

    pub fn home(&self) -> &AbsPath {
        &self.profile.layout.home
    }

    pub fn state_home(&self) -> &AbsPath {
        &self.profile.state_home
    }

    pub fn is_workspace_root(&self, folder: &AbsPath) -> bool {
        self.profile.layout.roots.contains(folder)
    }

    /// Lets the command write to `file`, which it was given as its output.
    pub fn add_output(&mut self, file: AbsPath) {
        self.profile.named.push(Opening { access: Access::Write, path: file, extent: Extent::One });
    }

    pub fn add_own_ports(&mut self, ports: impl IntoIterator<Item = u16>) {
        self.profile.own_ports.extend(ports);
    }

    /// Notes that the command has made `path`.
    pub fn add_created(&mut self, path: &AbsPath) {
        if self.created.len() < MAX_CREATED {
            self.created.insert(path.as_str().into());
        }
    }

    /// Notes that something else has been moved to `path`.
    pub fn forget_created(&mut self, path: &AbsPath) {
        self.created.remove(path.as_str());
    }

    pub fn hear(&mut self, reach: Reach, answer: Answer) {
        match reach {
            Reach::Change { access, path, span, area, .. } => {
                let (within, word) = (area.is_some(), if answer.allow { Word::Yes } else { Word::No });
                if self.settled.len() > MAX_SETTLED {
                    self.settled.retain(|it| !(it.within && it.word == Word::Yes && it.files.extent == Extent::One));
                }
                self.settled.extend(answer.covers.map(|Cover { files, unless_forbidden }| {
                    let word = if answer.allow && unless_forbidden { Word::YesUnlessForbidden } else { word };
                    Settled { files, word, within }
                }));
                self.settled.push(Settled { files: span.of(access, path), word, within });
            }
            reach => self.answers.push((reach, answer)),
        }
    }

    /// Answers come first, then what the call names, then the places in which commands work freely.
    pub fn change(&self, change: Change<'_>, program: impl FnOnce() -> Option<Program>) -> Passage {
        let Change { access, path, manner } = change;
        if access == Access::Read && !self.is_hidden(change) {
            return Passage::Open;
        }
        let guard = Guard {
            by_place: self.is_in_guarded_place(change),
            by_name: self.has_guarded_name(path, manner == Manner::Whole || access == Access::Delete)
                && !self.is_inert(path)
                && !self.is_gits_work(program),
        };
        let area = if guard.by_place || guard.by_name { None } else { self.area_of(change) };
        let settled = self.settled.iter().rfind(|Settled { files, within, .. }| {
            files.access == access
                && *within == area.is_some()
                && (manner != Manner::Whole || files.extent == Extent::Tree)
                && self.opens(files, change, guard)
        });
        match settled.map(|settled| settled.word) {
            Some(Word::Yes) => Passage::Open,
            Some(Word::No) => Passage::Closed,
            _ if area.is_some() && !self.profile.restricted || self.is_part_of_call(change, guard) => Passage::Open,
            _ if area.is_none() && self.is_quiet(path) => Passage::Closed,
            word => {
                let span = match manner {
                    Manner::Whole => Span::Tree,
                    _ if area.is_some() => Span::One,
                    _ if self.answers_beside(change) >= MOST_SINGLE_QUESTIONS => Span::Siblings,
                    // A folder that is being made is about to be filled.
                    Manner::NewFolder => Span::Tree,
                    Manner::Plain | Manner::NewFile => Span::One,
                };
                Passage::Ask(Reach::Change { access, path: path.clone(), span, area, agreed: word.is_some() })
            }
        }
    }

    /// Only what is aimed at a guarded file opens it, and not what holds the folder around it.
    fn opens(&self, files: &Opening, change: Change<'_>, guard: Guard) -> bool {
        let lies_inside =
            || self.is_in_guarded_place(Change { path: &files.as_path(), manner: Manner::Plain, ..change });
        files.holds(change.path)
            && (!guard.by_place || files.path == *change.path || lies_inside())
            && (!guard.by_name || self.has_guarded_name(&files.as_path(), true))
    }

    /// Whether the call names the path or needs it, or the command has made it.
    fn is_part_of_call(&self, change: Change<'_>, guard: Guard) -> bool {
        let Change { access, path, manner } = change;
        let is_named = |named: &Opening| {
            // A folder that the call deletes takes its hooks and settings with it.
            let guard = Guard { by_name: guard.by_name && named.access != Access::Delete, ..guard };
            self.is_as_named(named, change) && self.opens(named, change, guard)
        };
        let is_own = || {
            self.created.contains(path.as_str())
                && (manner != Manner::Whole || access == Access::Delete && !guard.by_place)
        };
        // An act may need to change its credentials, as ssh does its known hosts, but never the gate's own files.
        let is_needed = || {
            self.profile.hidden.iter().any(|place| path.is_within(place))
                && self.caches().iter().any(|it| self.opens(it, change, guard) && self.is_needed_secret(&it.path))
        };
        self.profile.named.iter().any(is_named)
            || !guard.by_name && (is_own() || self.serves_what_is_open(change, guard.by_place))
            || guard.by_place && is_needed()
    }

    fn answers_beside(&self, Change { access, path, .. }: Change<'_>) -> usize {
        let beside = self
            .settled
            .iter()
            .filter(|Settled { files, .. }| files.access == access && files.path.parent() == path.parent());
        HashSet::<_>::from_iter(beside.map(|settled| &settled.files.path)).len()
    }

    /// A write may replace what it names. In the workspace, a rule may still cover one file of a tree that is named.
    fn is_as_named(&self, named: &Opening, change: Change<'_>) -> bool {
        let sweeps = named.extent != Extent::One && self.profile.layout.zone(&named.path) == Zone::Workspace;
        let fits = named.access == change.access || change.access == Access::Delete && *change.path == named.path;
        fits && !(sweeps && self.profile.restricted && named.access == Access::Write)
    }

    /// Whether `change` makes the folder for an open file, or the temporary file that is to take its place.
    fn serves_what_is_open(&self, change: Change<'_>, in_place: bool) -> bool {
        let allowed = self
            .settled
            .iter()
            .filter(|settled| settled.word == Word::Yes && !settled.within)
            .map(|settled| &settled.files);
        let mut written = self.profile.named.iter().chain(allowed).filter(|opening| opening.access == Access::Write);
        let path = change.path;
        match change.manner {
            Manner::NewFolder => written.chain(self.caches()).any(|opening| opening.path.is_within(path)),
            Manner::NewFile => written.any(|opening| {
                let is_sibling = match opening.extent {
                    Extent::Matching { .. } => path.is_within(&opening.path),
                    Extent::One | Extent::Tree => opening.path.parent() == path.parent(),
                };
                is_sibling
                    && is_temporary(path.name(), opening.path.name())
                    && (!in_place || self.is_in_guarded_place(Change { path: &opening.path, ..change }))
            }),
            Manner::Plain | Manner::Whole => false,
        }
    }

    /// The top of the place around `change` in which commands work freely.
    fn area_of(&self, Change { path, manner, access }: Change<'_>) -> Option<AbsPath> {
        let Profile { layout, repositories, projects, .. } = &self.profile;
        let top = match layout.zone(path) {
            Zone::Workspace => layout.root_of(path).map(|(root, _)| root),
            Zone::Temp => layout.temp_of(path).map(|(temp, _)| temp),
            Zone::Outside => None,
        };
        // Replacing the top itself would lead the next command elsewhere.
        let keeps = |top: &AbsPath| top != path || manner != Manner::Whole && access != Access::Delete;
        let is_built = |project: &AbsPath| {
            path.relative_to(project).is_some_and(|below| {
                below.split('/').any(is_output_name) || LOCK_FILE_ENDINGS.iter().any(|end| below.ends_with(end))
            })
        };
        let cache = || self.caches().iter().find(|cache| cache.holds(path) && self.is_apart(cache, path));
        let in_cache = || match cache()? {
            Opening { extent: Extent::Matching { .. }, .. } => Some(path.clone()),
            Opening { path: top, .. } => keeps(top).then(|| top.clone()),
        };
        let software = || (self.may(Liberty::Software) && is_toolchain(path)).then(|| path.parent())?;
        let top = top.or_else(|| repositories.iter().find(|store| path.is_within(store)));
        let built = || projects.iter().any(is_built).then(|| path.clone());
        top.filter(|top| keeps(top)).cloned().or_else(built).or_else(in_cache).or_else(software)
    }

    /// Whether `cache` is no temp folder that only happens to hold the workspace or the home folder.
    fn is_apart(&self, cache: &Opening, path: &AbsPath) -> bool {
        !self.profile.layout.temp.contains(&cache.path) || self.profile.layout.zone(path) == Zone::Temp
    }

    fn is_hidden(&self, change: Change<'_>) -> bool {
        let Change { path, manner, .. } = change;
        let reaches = |place: &AbsPath| path.may_be_within(place) || manner == Manner::Whole && place.is_within(path);
        let is_loose = || path.parent().as_ref() == Some(self.home()) && self.is_loose_secret(path);
        (self.profile.hidden.iter().any(reaches) || is_loose()) && !self.readable().iter().any(|it| path.is_within(it))
    }

    fn is_needed_secret(&self, path: &AbsPath) -> bool {
        self.places(Key::Secret).iter().any(|secret| path.is_within(&secret.path) || secret.path.is_within(path))
    }

    fn is_in_guarded_place(&self, Change { path, manner, .. }: Change<'_>) -> bool {
        let Profile { hidden, guarded, hermes_homes, layout, .. } = &self.profile;
        let holds = |place: &AbsPath| manner == Manner::Whole && place.is_within(path);
        let is_setting = |home: &AbsPath| {
            let in_project = || layout.root_of(path).is_some_and(|(root, _)| root != home && root.is_within(home));
            path.relative_to(home).is_some_and(|below| is_profile_setting(below) && !in_project())
        };
        let places = if layout.root_of(path).is_some() { [&self.near[..], &[]] } else { [&hidden[..], guarded] };
        places.into_iter().flatten().any(|place| path.may_be_within(place) || holds(place))
            || hermes_homes.iter().any(|home| is_setting(home) || holds(home))
    }

    fn has_guarded_name(&self, path: &AbsPath, whole: bool) -> bool {
        let in_store = self.profile.repositories.iter().find_map(|store| path.relative_to(store));
        match (in_store, self.profile.layout.root_of(path)) {
            (Some(below), _) => is_own_by_name(format!("/.git/{below}").trim_end_matches('/'), whole),
            (_, Some((_, below))) => is_own_by_name(&format!("/{below}"), whole),
            _ => is_own_by_name(path.as_str(), whole),
        }
    }

    /// Whether nothing runs what is at `path`: it is in a package, a cache, or a folder that this command has made.
    fn is_inert(&self, path: &AbsPath) -> bool {
        let layout = &self.profile.layout;
        if self.profile.repositories.iter().any(|store| path.is_within(store)) {
            return false;
        }
        let below = layout.root_of(path).map_or(path.as_str(), |(_, below)| below);
        let own_length =
            below.split('/').take_while(|name| !name.starts_with('.')).map(|name| name.len() + 1).sum::<usize>();
        let before_hidden = path.as_str().len() - below.len() + own_length;
        match layout.zone(path) {
            Zone::Temp => true,
            Zone::Workspace if below.split('/').take_while(|name| *name != ".git").any(is_output_name) => true,
            Zone::Outside
                if is_toolchain(path) || self.caches().iter().any(|it| it.holds(path) && self.is_apart(it, path)) =>
            {
                true
            }
            _ => path.ancestors().skip(1).any(|folder| folder.len() < before_hidden && self.created.contains(folder)),
        }
    }

    /// Whether the call is about the repository, and the machine's own git makes the change.
    fn is_gits_work(&self, program: impl FnOnce() -> Option<Program>) -> bool {
        self.may(Liberty::Repository)
            && program().is_some_and(|Program { file, arguments }| {
                let configures = arguments.iter().any(|argument| argument == "config");
                let could_be_made = self.area_of(Change { access: Access::Write, path: &file, manner: Manner::Plain });
                file.name() == "git" && could_be_made.is_none() && (!configures || self.may(Liberty::GitConfig))
            })
    }

    pub(super) fn is_quiet(&self, path: &AbsPath) -> bool {
        path.as_str().split('/').any(|name| name == "__pycache__")
            || self.quiet.get_or_init(|| self.places(Key::Quiet)).iter().any(|place| place.holds(path))
    }

    fn caches(&self) -> &[Opening] {
        self.caches.get_or_init(|| self.places(Key::Change))
    }

    pub(super) fn places(&self, key: Key) -> Vec<Opening> {
        self.words(key).filter_map(|word| self.spelling().place(word)).collect()
    }

    pub(super) fn spelling(&self) -> Spelling<'_> {
        Spelling { layout: &self.profile.layout, variables: &self.variables, disk: &*self.disk }
    }

    pub(super) fn words(&self, key: Key) -> impl Iterator<Item = &'static str> {
        self.needs().flat_map(move |need| need.words(key))
    }

    pub(super) fn may(&self, liberty: Liberty) -> bool {
        self.needs().any(|need| need.gives(liberty))
    }

    fn needs(&self) -> impl Iterator<Item = &'static Need> {
        self.profile.needs.iter().filter_map(|name| Need::named(name))
    }
}

/// Whether `name` is one that programs give the next version of the file `original`: `sedX3fa9Q`, `.notes.txt.swp`.
fn is_temporary(name: &str, original: &str) -> bool {
    let is_random = |text: &str| text.len() == 6 && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
    name.trim_start_matches('.').starts_with(original.trim_start_matches('.'))
        || name.to_ascii_lowercase().contains("tmp")
        || ["sed", "XX"].iter().any(|start| name.strip_prefix(start).is_some_and(is_random))
}
