//! Guards: the places and addresses that ask whatever the mode or a broad grant says.

mod address;
mod credentials;
mod own;

use std::borrow::Cow;
use std::collections::BTreeSet;

use hermes_gate_action::paths::{AbsPath, Entry, Extent, Files, fold, glob_matches};
use hermes_gate_action::{Access, Context, Effect, Target, capability};

pub(crate) use address::host_of;
use credentials::Credentials;
pub(crate) use credentials::is_credential;
use own::OwnFiles;
pub(crate) use own::is_profile_setting;

use crate::{Config, ExfilUrl, Layer};

/// Where Hermes's dashboard listens unless it is told otherwise.
const DASHBOARD_PORT: u16 = 9119;
/// How much of a part that can't be worked out is searched for guarded paths.
const MAX_MENTION_BYTES: usize = 64 * 1024;
const MAX_MENTIONS: usize = 256;

/// The places that the guards watch, worked out once for each configuration.
#[derive(Clone, Debug, Default)]
pub struct Guards {
    /// The organisation's first.
    protected: Vec<(Layer, Watched)>,
    secret: Watched,
    credentials: Option<Credentials>,
    own: OwnFiles,
    /// Where the gate keeps its records, with links followed.
    stores: Vec<AbsPath>,
    ports: Vec<u16>,
    exfil_url: ExfilUrl,
}

/// What belongs to the gate, beyond the places that are the same on every machine.
#[derive(Clone, Debug, Default)]
pub struct OwnPlaces {
    /// Its code, and Hermes's installation.
    pub paths: Vec<AbsPath>,
    /// The folder in which the host keeps its journals.
    pub storage: Option<AbsPath>,
    /// Loopback ports, such as the dashboard's.
    pub ports: Vec<u16>,
}

/// What a guard found.
#[derive(Clone, Debug)]
pub(crate) struct Alarm {
    pub(crate) kind: AlarmKind,
    /// The guarded files that the effect reaches. A grant must name each of them.
    pub(crate) places: Vec<AbsPath>,
    /// Whether a secret is among them, whichever guard spoke first.
    pub(crate) secret: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AlarmKind {
    /// With the layer that protects it.
    Protected(Layer),
    /// It could raise the agent's rights. With what it changes: "git hooks".
    Own(&'static str),
    Secret,
    /// With what is wrong with it, as a clause.
    Url(&'static str),
}

impl AlarmKind {
    /// Whether no grant answers it.
    pub(crate) fn is_final(self) -> bool {
        matches!(self, Self::Own(_) | Self::Protected(Layer::Organisation))
    }

    fn alarm(self) -> Alarm {
        Alarm { kind: self, places: Vec::new(), secret: self == Self::Secret }
    }
}

impl Guards {
    pub fn new(config: &Config, context: Context<'_>, own: &OwnPlaces) -> Self {
        let [variables, logins] = [".env", "auth.json"].map(|name| config.hermes_home.join(name));
        let profile = [variables, logins, config.undo_store()].map(|path| path.to_string());
        Self {
            protected: config.protected_paths().map(|(layer, paths)| (layer, Watched::new(paths, context))).collect(),
            secret: Watched::new(config.guards.secret_paths.iter().chain(&profile), context),
            credentials: config.guards.known_credentials.then(|| Credentials::new(context)),
            own: OwnFiles::new(config, context, own.paths.iter().chain(&own.storage)),
            stores: own.storage.iter().chain([&config.state_home]).map(|store| store.real(context.disk)).collect(),
            ports: own.ports.iter().copied().chain([DASHBOARD_PORT]).collect(),
            exfil_url: config.guards.exfil_url.clone(),
        }
    }

    /// Where secrets are kept, as far as that is known without a search for their names.
    pub(crate) fn secret_places(&self) -> impl Iterator<Item = &AbsPath> {
        self.secret.paths.iter().chain(self.credentials.iter().flat_map(|known| &known.places.paths))
    }

    /// What the patterns among `guards.secret_paths` match now.
    pub(crate) fn matching_secrets(&self, context: Context<'_>) -> Vec<AbsPath> {
        let mut places = Vec::new();
        for pattern in &self.secret.patterns {
            pattern.walk(context.disk, |_| true, |path, _| places.push(path));
        }
        places
    }

    /// The protected paths and the gate's own, without those that are known by name alone.
    pub(crate) fn guarded_places(&self) -> impl Iterator<Item = &AbsPath> {
        let protected = self.protected.iter().map(|(_, watched)| watched);
        self.own.places.iter().map(|(_, watched)| watched).chain(protected).flat_map(|watched| &watched.paths)
    }

    pub(crate) fn protects_patterns(&self) -> bool {
        self.protected.iter().any(|(_, watched)| !watched.patterns.is_empty())
    }

    pub(crate) fn hermes_homes(&self) -> &[AbsPath] {
        &self.own.profiles
    }

    pub(crate) fn stores(&self) -> &[AbsPath] {
        &self.stores
    }

    pub(crate) fn own_ports(&self) -> &[u16] {
        &self.ports
    }

    pub(crate) fn inspect(&self, effect: &Effect, context: Context<'_>) -> Option<Alarm> {
        match effect {
            Effect::File(access, files) => self.inspect_files(*access, files, context),
            Effect::Fetch(url) => address::inspect(url, &self.ports, &self.exfil_url).map(AlarmKind::alarm),
            Effect::Act(act) if act.capability == capability::SECRET_READ => Some(AlarmKind::Secret.alarm()),
            Effect::Act(act) if act.capability == capability::GATE_CONFIGURE => {
                Some(AlarmKind::Own("what the agent may do").alarm())
            }
            Effect::Act(act) => act.targets.iter().find_map(|target| match target {
                Target::Host(host) => address::inspect(host, &self.ports, &self.exfil_url)
                    .filter(|kind| !matches!(kind, AlarmKind::Url(_)))
                    .map(AlarmKind::alarm),
                _ => None,
            }),
            Effect::Unknown(_) => None,
        }
    }

    /// Each access to a path in `text` that a guard would stop.
    pub(crate) fn mentioned_in(&self, text: &str, context: Context<'_>) -> Vec<(Effect, Alarm)> {
        let text = text.get(..text.floor_char_boundary(MAX_MENTION_BYTES)).unwrap_or_default();
        let words = text.split(|letter: char| letter.is_whitespace() || "\"'`=;|&<>(),@".contains(letter));
        let mut found = Vec::new();
        for word in words.filter(|word| word.contains(['.', '/'])).take(MAX_MENTIONS) {
            let files = context.resolve(&expand_home(word, context), Extent::One);
            // In code, `process.env` is no file.
            if !word.starts_with('.') && !word.contains('/') && context.disk.entry(files.path.as_str()).is_none() {
                continue;
            }
            for access in [Access::Read, Access::Write] {
                let alarm = self
                    .inspect_files(access, &files, context)
                    .filter(|it| access == Access::Read || it.kind != AlarmKind::Secret);
                found.extend(alarm.map(|alarm| (Effect::File(access, files.clone()), alarm)));
            }
        }
        found
    }

    fn inspect_files(&self, access: Access, files: &Files, context: Context<'_>) -> Option<Alarm> {
        let mut places = Vec::new();
        let mut protector = None;
        for (layer, watched) in self.protected.iter().filter(|_| access != Access::List) {
            watched.reached(access, files, context, &mut places);
            protector = protector.or((!places.is_empty()).then_some(*layer));
        }
        let protected = places.len();
        self.secret.reached(access, files, context, &mut places);
        if let Some(credentials) = &self.credentials {
            credentials.reached(access, files, context, &mut places);
        }
        let secret = places.len() > protected;
        let own = || (access >= Access::Write).then(|| self.own.changed_by(access, files, context))?;
        let kind = protector.map(AlarmKind::Protected).or_else(|| own().map(AlarmKind::Own));
        let kind = kind.or(secret.then_some(AlarmKind::Secret))?;
        if places.is_empty() {
            places.push(files.path.clone());
        }
        let mut seen = BTreeSet::new();
        places.retain(|place| seen.insert(place.clone()));
        Some(Alarm { kind, places, secret })
    }
}

/// Whether `path` is one of the gate's own files wherever it lies. `whole`: all that is under it is changed too.
pub(crate) fn is_own_by_name(path: &str, whole: bool) -> bool {
    own::by_name(&fold(path), whole).is_some()
}

/// Places that are watched with all that is under them.
#[derive(Clone, Debug, Default)]
struct Watched {
    /// Each as it was written and, where that is another place, with its links followed.
    paths: Vec<AbsPath>,
    patterns: Vec<Files>,
}

impl Watched {
    /// A relative path is watched in every workspace root.
    fn new(texts: impl IntoIterator<Item = impl AsRef<str>>, context: Context<'_>) -> Self {
        let mut watched = Self::default();
        for text in texts {
            let text = expand_home(text.as_ref().trim(), context);
            let roots = &context.layout.roots;
            for cwd in roots.iter().chain(roots.is_empty().then_some(context.cwd)).filter(|_| !text.is_empty()) {
                let files = Context { cwd, ..context }.resolve_glob(&text, true);
                if files.extent == Extent::Tree {
                    watched.paths.extend(files.spellings().cloned());
                } else {
                    watched.patterns.push(files);
                }
            }
        }
        watched
    }

    /// Whether any of the places lies in one of `folders`, or holds it.
    fn touches(&self, folders: &[AbsPath]) -> bool {
        self.paths.iter().any(|place| folders.iter().any(|it| place.may_be_within(it) || it.may_be_within(place)))
    }

    /// Adds to `found` the watched files that `files` reach. Listing a folder above one doesn't reach it.
    fn reached(&self, access: Access, files: &Files, context: Context<'_>, found: &mut Vec<AbsPath>) {
        let inside = |path: &AbsPath| {
            self.paths.iter().any(|place| path.may_be_within(place))
                || self.patterns.iter().any(|pattern| pattern.may_include(path))
        };
        if files.spellings().any(inside) {
            found.push(files.path.clone());
            return;
        }
        if access == Access::List || files.extent == Extent::One {
            return;
        }
        let is_file = |place: &AbsPath| context.disk.entry(place.as_str()) == Some(Entry::File);
        let below: Vec<_> = self.paths.iter().filter(|place| files.may_overlap(place)).collect();
        let below: Vec<_> = below.into_iter().filter(|place| files.may_include(place) || !is_file(place)).collect();
        // One that isn't there yet still counts, but the user is shown those that are.
        let present = below.iter().filter(|place| context.disk.entry(place.as_str()).is_some());
        let before = found.len();
        found.extend(present.map(|place| (*place).clone()));
        if found.len() == before {
            found.extend(below.first().map(|place| (*place).clone()));
        }
        if !self.patterns.is_empty() {
            files.walk(context.disk, |_| true, |path, _| found.extend(inside(&path).then_some(path)));
        }
    }
}

pub(crate) fn expand_home<'t>(text: &'t str, context: Context<'_>) -> Cow<'t, str> {
    match ["$HOME", "${HOME}", "%USERPROFILE%"].iter().find_map(|home| text.strip_prefix(home)) {
        Some(rest) => format!("{}{rest}", context.layout.home).into(),
        None => context.layout.expand_home(text),
    }
}

/// The last name of the pattern of `files`, unless it takes files of every kind, as `*` does.
fn selective_name(files: &Files) -> Option<&str> {
    let Extent::Matching { glob, .. } = &files.extent else { return None };
    let name = glob.rsplit('/').next()?;
    (!glob_matches(name, "notes.txt") || !glob_matches(name, "main.c")).then_some(name)
}

/// What follows in `path` after any of `places`, wherever that lies. Each begins with a dot: `.kube/config`.
fn after<'a>(path: &'a str, places: &[&str]) -> Option<&'a str> {
    let hidden = memchr::memchr_iter(b'/', path.as_bytes()).filter_map(|slash| path.get(slash + 1..));
    hidden.filter(|names| names.starts_with('.')).find_map(|names| {
        let mut rests = places.iter().filter_map(|place| names.strip_prefix(place));
        rests.find_map(|rest| if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') })
    })
}
