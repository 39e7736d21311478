//! Which changes a confined command makes with no question.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};

use hermes_gate_action::Access;
use hermes_gate_action::needs::{Key, Liberty, Need};
use hermes_gate_action::paths::{AbsPath, Disk, Extent, Zone};

use super::places::{Opening, Spelling};
use super::{Answer, Cover, OffLimits, Profile, Reach, Span, secrets};
use crate::guards::is_credential;

/// Past this many, a new file is treated like any other.
const MAX_CREATED: usize = 200_000;
/// Past this many answers, those that let one ordinary file pass are forgotten. The gate would give them again.
const MAX_SETTLED: usize = 1024;
/// In a folder too wide to be asked about as a whole, such as the home folder.
const MOST_SINGLE_QUESTIONS: usize = 2;

/// A profile on one machine, with what the command has made and the gate has answered so far.
pub struct Bounds {
    pub(super) profile: Profile,
    /// With all that the profile hides too.
    pub(super) off_limits: OffLimits,
    variables: BTreeMap<String, String>,
    pub(super) disk: Box<dyn Disk + Send>,
    /// Each answer, the latest last.
    pub(super) answers: Vec<(Reach, Answer)>,
    /// The same for files, by what each covers.
    settled: Vec<Settled>,
    pub(super) created: HashSet<String>,
    /// The few hidden and guarded places that a change in the workspace could reach.
    pub(super) near: Vec<AbsPath>,
    pub(super) caches: OnceCell<Vec<Opening>>,
    pub(super) quiet: OnceCell<Vec<Opening>>,
    pub(super) listed: OnceCell<Vec<Opening>>,
    pub(super) hosts: OnceCell<Vec<String>>,
}

struct Settled {
    files: Opening,
    consent: Consent,
    /// The free place that it was about, or none. It holds for no other, though one may lie inside another.
    area: Option<AbsPath>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Consent {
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
pub struct Attempt<'a> {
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
    pub fn new(
        mut profile: Profile,
        mut off_limits: OffLimits,
        variables: BTreeMap<String, String>,
        disk: Box<dyn Disk + Send>,
    ) -> Self {
        off_limits.hidden.append(&mut profile.hidden);
        off_limits.hidden.extend(secrets::of_other_projects(&profile.layout, &profile.projects, &*disk));
        let (answers, settled, created, caches, quiet, listed, hosts) = Default::default();
        let is_near =
            |place: &&AbsPath| profile.layout.roots.iter().any(|it| place.may_be_within(it) || it.may_be_within(place));
        let near = off_limits.hidden.iter().chain(&off_limits.guarded).filter(is_near).cloned().collect();
        Self { profile, off_limits, variables, disk, near, answers, settled, created, caches, quiet, listed, hosts }
    }

    /// What can't be read, unless it is in [`Self::readable`].
    pub fn hidden(&self) -> &[AbsPath] {
        &self.off_limits.hidden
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
                let consent = if answer.allow { Consent::Yes } else { Consent::No };
                if self.settled.len() > MAX_SETTLED {
                    self.settled.retain(|it| {
                        !(it.area.is_some() && it.consent == Consent::Yes && it.files.extent == Extent::One)
                    });
                }
                self.settled.extend(answer.covers.map(|Cover { files, unless_forbidden }| {
                    let consent = if answer.allow && unless_forbidden { Consent::YesUnlessForbidden } else { consent };
                    Settled { files, consent, area: area.clone() }
                }));
                self.settled.push(Settled { files: span.of(access, path), consent, area });
            }
            reach => self.answers.push((reach, answer)),
        }
    }

    /// Has the gate see all further changes and connections, as if a rule or a limit had been there from the start.
    pub fn restrict(&mut self) {
        self.profile.restricted = true;
        self.settled.retain(|it| it.area.is_none() || it.consent != Consent::Yes);
        self.answers.retain(|(reach, answer)| !(answer.allow && reach.is_within_bounds()));
        let layout = &self.profile.layout;
        self.created.retain(|path| AbsPath::new(path).is_some_and(|path| layout.zone(&path) != Zone::Workspace));
    }

    /// Answers come first, then what the call names, then the places in which commands work freely.
    pub fn change(&self, change: Attempt<'_>, program: impl FnOnce() -> Option<Program>) -> Passage {
        let Attempt { access, path, manner } = change;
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
        let settled = self.settled.iter().rfind(|Settled { files, area: its_area, .. }| {
            files.access == access
                && *its_area == area
                && (manner != Manner::Whole || files.extent == Extent::Tree)
                && self.opens(files, change, guard)
        });
        match settled.map(|settled| settled.consent) {
            Some(Consent::Yes) => Passage::Open,
            Some(Consent::No) => Passage::Closed,
            _ if area.is_some() && !self.profile.restricted || self.is_part_of_call(change, guard) => Passage::Open,
            _ if area.is_none() && self.is_quiet(path) => Passage::Closed,
            consent => {
                let span = match manner {
                    Manner::Whole => Span::Tree,
                    _ if area.is_some() => Span::One,
                    _ if self.answers_beside(change) >= MOST_SINGLE_QUESTIONS => Span::Siblings,
                    // A folder that is being made is about to be filled.
                    Manner::NewFolder => Span::Tree,
                    Manner::Plain | Manner::NewFile => Span::One,
                };
                Passage::Ask(Reach::Change { access, path: path.clone(), span, area, agreed: consent.is_some() })
            }
        }
    }

    /// Only what is aimed at a guarded file opens it, and not what holds the folder around it.
    fn opens(&self, files: &Opening, change: Attempt<'_>, guard: Guard) -> bool {
        let lies_inside =
            || self.is_in_guarded_place(Attempt { path: &files.as_path(), manner: Manner::Plain, ..change });
        files.holds(change.path)
            && (!guard.by_place || files.path == *change.path || lies_inside())
            && (!guard.by_name || self.has_guarded_name(&files.as_path(), true))
    }

    /// Whether the call names the path or needs it, or the command has made it.
    fn is_part_of_call(&self, change: Attempt<'_>, guard: Guard) -> bool {
        let Attempt { access, path, manner } = change;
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
            self.off_limits.hidden.iter().any(|place| path.is_within(place))
                && self.caches().iter().any(|it| self.opens(it, change, guard) && self.is_needed_secret(&it.path))
        };
        self.profile.named.iter().any(is_named)
            || !guard.by_name && (is_own() || self.serves_what_is_open(change, guard.by_place))
            || guard.by_place && is_needed()
    }

    fn answers_beside(&self, Attempt { access, path, .. }: Attempt<'_>) -> usize {
        let beside = self
            .settled
            .iter()
            .filter(|Settled { files, .. }| files.access == access && files.path.parent() == path.parent());
        HashSet::<_>::from_iter(beside.map(|settled| &settled.files.path)).len()
    }

    /// A write may replace what it names. In the workspace, a rule may still cover one file of a tree that is named.
    fn is_as_named(&self, named: &Opening, change: Attempt<'_>) -> bool {
        let sweeps = named.extent != Extent::One && self.profile.layout.zone(&named.path) == Zone::Workspace;
        let fits = named.access == change.access || change.access == Access::Delete && *change.path == named.path;
        fits && !(sweeps && self.profile.restricted && named.access == Access::Write)
    }

    /// Whether `change` makes the folder for an open file, or the temporary file that is to take its place.
    fn serves_what_is_open(&self, change: Attempt<'_>, in_place: bool) -> bool {
        let allowed = self
            .settled
            .iter()
            .filter(|settled| settled.consent == Consent::Yes && settled.area.is_none())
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
                    && (!in_place || self.is_in_guarded_place(Attempt { path: &opening.path, ..change }))
            }),
            Manner::Plain | Manner::Whole => false,
        }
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
