//! What kind of place a path is for a confined command: free, guarded, hidden, or tried only in passing.

use hermes_gate_action::Access;
use hermes_gate_action::needs::{Key, Liberty, Need};
use hermes_gate_action::paths::{AbsPath, Extent, Zone};

use super::places::Opening;
use super::{Attempt, Bounds, Manner, OffLimits, Profile, Program};
use crate::guards::{is_own_by_name, is_profile_setting};
use crate::ordinary::{is_output_name, is_toolchain};

const LOCK_FILE_ENDINGS: &[&str] = &[".lock", "-lock.json", "-lock.yaml", ".sum"];

impl Bounds {
    /// The top of the place around `change` in which commands work freely.
    pub(super) fn area_of(&self, Attempt { path, manner, access }: Attempt<'_>) -> Option<AbsPath> {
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
        let software = || path.parent().filter(|folder| self.may(Liberty::Software) && is_toolchain(folder));
        let top = top.or_else(|| repositories.iter().find(|store| path.is_within(store)));
        let built = || projects.iter().any(is_built).then(|| path.clone());
        top.filter(|top| keeps(top)).cloned().or_else(|| {
            let area = built().or_else(in_cache).or_else(software);
            area.filter(|_| manner != Manner::Whole || !self.holds_listed_place(path))
        })
    }

    /// Whether the table of needs names `path` or something under it. A link there would open what it leads to.
    fn holds_listed_place(&self, path: &AbsPath) -> bool {
        let listed = self.listed.get_or_init(|| {
            let keys = |need: &'static Need| {
                [Key::Change, Key::Secret, Key::Socket].into_iter().flat_map(|key| need.words(key))
            };
            Need::all().iter().flat_map(keys).filter_map(|word| self.spelling().place(word)).collect()
        });
        listed.iter().any(|place| place.path.is_within(path))
    }

    /// Whether `cache` is no temp folder that only happens to hold the workspace or the home folder.
    fn is_apart(&self, cache: &Opening, path: &AbsPath) -> bool {
        !self.profile.layout.temp.contains(&cache.path) || self.profile.layout.zone(path) == Zone::Temp
    }

    pub(super) fn is_hidden(&self, change: Attempt<'_>) -> bool {
        let Attempt { path, manner, .. } = change;
        let reaches = |place: &AbsPath| path.may_be_within(place) || manner == Manner::Whole && place.is_within(path);
        let is_loose = || path.parent().as_ref() == Some(self.home()) && self.is_loose_secret(path);
        (self.off_limits.hidden.iter().any(reaches) || is_loose())
            && !self.readable().iter().any(|it| path.is_within(it))
    }

    pub(super) fn is_needed_secret(&self, path: &AbsPath) -> bool {
        self.places(Key::Secret).iter().any(|secret| path.is_within(&secret.path) || secret.path.is_within(path))
    }

    pub(super) fn is_in_guarded_place(&self, Attempt { path, manner, .. }: Attempt<'_>) -> bool {
        let (OffLimits { hidden, guarded, hermes_homes }, layout) = (&self.off_limits, &self.profile.layout);
        let holds = |place: &AbsPath| manner == Manner::Whole && place.is_within(path);
        let is_setting = |home: &AbsPath| {
            let in_project = || layout.root_of(path).is_some_and(|(root, _)| root != home && root.is_within(home));
            path.relative_to(home).is_some_and(|below| is_profile_setting(below) && !in_project())
        };
        let places = if layout.root_of(path).is_some() { [&self.near[..], &[]] } else { [&hidden[..], guarded] };
        places.into_iter().flatten().any(|place| path.may_be_within(place) || holds(place))
            || hermes_homes.iter().any(|home| is_setting(home) || holds(home))
    }

    pub(super) fn has_guarded_name(&self, path: &AbsPath, whole: bool) -> bool {
        let in_store = self.profile.repositories.iter().find_map(|store| path.relative_to(store));
        match (in_store, self.profile.layout.root_of(path)) {
            (Some(below), _) => is_own_by_name(format!("/.git/{below}").trim_end_matches('/'), whole),
            (_, Some((_, below))) => is_own_by_name(&format!("/{below}"), whole),
            _ => is_own_by_name(path.as_str(), whole),
        }
    }

    /// Whether nothing runs what is at `path`: it is in a package, a cache, or a folder that this command has made.
    pub(super) fn is_inert(&self, path: &AbsPath) -> bool {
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
    pub(super) fn is_gits_work(&self, program: impl FnOnce() -> Option<Program>) -> bool {
        self.may(Liberty::Repository)
            && program().is_some_and(|Program { file, arguments }| {
                let configures = arguments.iter().any(|argument| argument == "config");
                let could_be_made = self.area_of(Attempt { access: Access::Write, path: &file, manner: Manner::Plain });
                file.name() == "git" && could_be_made.is_none() && (!configures || self.may(Liberty::GitConfig))
            })
    }

    pub(super) fn is_quiet(&self, path: &AbsPath) -> bool {
        path.as_str().split('/').any(|name| name == "__pycache__")
            || self.quiet.get_or_init(|| self.places(Key::Quiet)).iter().any(|place| place.holds(path))
    }

    pub(super) fn caches(&self) -> &[Opening] {
        self.caches.get_or_init(|| self.places(Key::Change))
    }
}
