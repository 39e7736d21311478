//! Finds the scopes that match, among the rules of one set that give one verdict.

use std::ops::Bound;

use hermes_gate_action::paths::{AbsPath, Disk, Extent, Files, fold, glob_matches_path};
use hermes_gate_action::words::fits;
use hermes_gate_action::{Access, Arguments, Risk, Word};

use super::Rule;
use super::command::{Command, Mentions, option_word};
use super::key::{self, COMMAND, REQUEST, access_sign, command_stem, kind, pattern_sign, sign};
use super::scope::{Depth, Scope, Subject};
use super::set::Index;
use crate::ordinary::is_generated;

/// A scope that matches, with its rule.
#[derive(Clone, Copy)]
pub(crate) struct Hit<'a> {
    pub(crate) rule: &'a Rule,
    pub(crate) scope: &'a Scope,
}

/// The rules of one set that give one verdict.
#[derive(Clone, Copy)]
pub(super) struct Shelf<'a> {
    pub(super) rules: &'a [Option<Rule>],
    pub(super) index: &'a Index,
}

impl<'a> Shelf<'a> {
    /// Whether any rule is for an exact request. If none is, no call needs hashing.
    pub(super) fn has_requests(self) -> bool {
        self.has_kind(REQUEST)
    }

    pub(super) fn has_commands(self) -> bool {
        self.has_kind(COMMAND)
    }

    /// The scopes that cover all of `wanted`, which is no place.
    pub(super) fn allowing<'w>(self, wanted: &'w Scope) -> impl Iterator<Item = Hit<'a>> + use<'a, 'w> {
        self.about(&wanted.subject).filter(move |hit| {
            hit.scope.risk >= wanted.risk
                && match (&hit.scope.subject, &wanted.subject) {
                    (Subject::Workspace(granted), Subject::Workspace(access)) => grant_covers(*granted, *access),
                    (Subject::Program { privileged: granted, .. }, Subject::Program { privileged, .. }) => {
                        granted >= privileged
                    }
                    (
                        Subject::Targeted { privileged: granted, to: bound, .. },
                        Subject::Targeted { privileged, to, .. },
                    ) => granted >= privileged && bound == to,
                    (Subject::Host(granted), Subject::Host(host)) => fits(granted, host),
                    (Subject::Request { effects: granted, .. }, Subject::Request { effects, .. }) => granted == effects,
                    (Subject::Recipient { by: granted, .. }, Subject::Recipient { by, .. }) => {
                        key::tool(granted) == key::tool(by)
                    }
                    _ => true,
                }
        })
    }

    /// The scopes that ask about or deny `request`, which is no place.
    pub(super) fn holding<'r>(self, request: &'r Scope) -> impl Iterator<Item = Hit<'a>> + use<'a, 'r> {
        self.about(&request.subject).filter(move |hit| {
            hit.scope.risk <= request.risk
                && match (&hit.scope.subject, &request.subject) {
                    (Subject::Workspace(denied), Subject::Workspace(access)) => denial_covers(*denied, *access),
                    (Subject::Program { privileged: denied, .. }, Subject::Program { privileged, .. }) => {
                        denied <= privileged
                    }
                    _ => true,
                }
        })
    }

    /// The places and patterns that cover all of `files`.
    pub(super) fn allowing_files<'f>(
        self,
        access: Access,
        files: &'f Files,
        risk: Risk,
    ) -> impl Iterator<Item = Hit<'a>> + use<'a, 'f> {
        let named =
            if let Extent::Matching { glob, .. } = &files.extent { files.path.join(glob) } else { files.path.clone() };
        let found = accesses(move |granted| grant_covers(granted, access)).flat_map(move |granted| {
            self.above(access_sign(granted), &files.path).chain(self.patterns_for(granted, &named))
        });
        found.filter(move |hit| {
            let (granted, reaches) = match &hit.scope.subject {
                Subject::Place(granted, place, depth) => (
                    granted,
                    files.path.relative_to(place).is_some_and(|below| match depth {
                        Depth::All => true,
                        Depth::Children => files.extent == Extent::One && !below.contains('/'),
                        Depth::Itself => files.extent == Extent::One && below.is_empty(),
                    }),
                ),
                Subject::Pattern(granted, folder, pattern) => (
                    granted,
                    files.path.relative_to(folder).is_some_and(|below| match &files.extent {
                        Extent::Matching { glob, .. } => {
                            let whole = if below.is_empty() { glob.clone() } else { format!("{below}/{glob}") };
                            whole == *pattern || !glob.contains("**") && glob_matches_path(pattern, &whole)
                        }
                        _ => !below.is_empty() && glob_matches_path(pattern, below),
                    }),
                ),
                _ => return false,
            };
            reaches && hit.scope.risk >= risk && grant_covers(*granted, access)
        })
    }

    /// A scope for `target` itself, not for a folder above it.
    pub(super) fn allowing_target(self, access: Access, target: &AbsPath) -> Option<Hit<'a>> {
        let signs = accesses(move |granted| grant_covers(granted, access)).map(access_sign);
        signs.flat_map(|sign| self.at(&key::folder(sign, target.as_str()))).find(|hit| {
            matches!(&hit.scope.subject, Subject::Place(_, place, depth) if *depth != Depth::Children && target.is_within(place))
        })
    }

    /// Every place that is named for `access`.
    pub(super) fn places(self, access: Access) -> impl Iterator<Item = &'a AbsPath> {
        let scopes = self.under(access_sign(access).into()).map(|hit| &hit.scope.subject);
        scopes.filter_map(|subject| if let Subject::Place(_, place, _) = subject { Some(place) } else { None })
    }

    /// The places that hold any of `files`.
    pub(super) fn holding_places<'f>(
        self,
        access: Access,
        files: &'f Files,
        risk: Risk,
    ) -> impl Iterator<Item = Hit<'a>> + use<'a, 'f> {
        let signs = accesses(move |denied| denial_covers(denied, access)).map(access_sign);
        signs.flat_map(move |sign| self.around(sign, access, files)).filter(move |hit| {
            let Subject::Place(_, place, depth) = &hit.scope.subject else { return false };
            let inside = |path: &AbsPath| {
                path.relative_in_any_case(place).is_some_and(|below| *depth != Depth::Children || !below.contains('/'))
            };
            hit.scope.risk <= risk
                && (files.spellings().any(inside)
                    || files.may_include(place)
                    || *depth == Depth::All && files.may_overlap(place))
        })
    }

    /// The patterns that match any of `files`, by their names or among those that are on the disk now.
    pub(super) fn holding_patterns(self, access: Access, files: &Files, disk: &dyn Disk) -> Vec<Hit<'a>> {
        let denied = accesses(move |denied| denial_covers(denied, access) && self.has_kind(pattern_sign(denied)));
        let matching = |path: &AbsPath| -> Vec<_> {
            let matches = |hit: &Hit<'_>| {
                let Subject::Pattern(_, folder, glob) = &hit.scope.subject else { return false };
                let extent = Extent::Matching { glob: glob.clone(), tree: true };
                Files { path: folder.clone(), extent, via: None }.may_include(path)
            };
            denied.clone().flat_map(|denied| self.patterns_for(denied, path)).filter(matches).collect()
        };
        let mut hits: Vec<_> = files.spellings().flat_map(matching).collect();
        if files.extent == Extent::One || access == Access::List {
            return hits;
        }
        let nearby = denied.clone().map(pattern_sign).find_map(|sign| {
            let mut above = files.path.ancestors().map(|folder| key::patterns_in(sign, folder));
            above
                .find_map(|stem| self.under(stem).next())
                .or_else(|| self.under(key::folder(sign, files.path.as_str())).next())
        });
        if let Some(nearby) = nearby.filter(|_| hits.is_empty()) {
            if let Extent::Matching { glob, .. } = &files.extent {
                hits.extend(matching(&files.path.join(glob)));
            }
            let holds_work = |name: &str| !is_generated(name) && name != ".git";
            let whole = files.walk(disk, holds_work, |path, _| hits.extend(matching(&path).first()));
            // What was too large to look through may hold anything.
            hits.extend((!whole).then_some(nearby));
        }
        hits
    }

    /// The patterns that may match `path`, or a folder above it.
    fn patterns_for(self, access: Access, path: &AbsPath) -> Vec<Hit<'a>> {
        let (sign, mut hits) = (pattern_sign(access), Vec::new());
        for folder in path.ancestors().take_while(|_| self.has_kind(sign)) {
            let stem = key::patterns_in(sign, folder);
            if self.under(stem.clone()).next().is_some() {
                let below = fold(path.as_str().get(folder.len()..).unwrap_or_default());
                hits.extend(key::tags_of(&below).flat_map(|tag| self.at(&[&stem, tag].concat())));
            }
        }
        hits
    }

    /// The typed commands that may match one which goes by `name`, in each of its lengths.
    pub(super) fn commands<'c>(
        self,
        name: &'c str,
        arguments: &'c Arguments,
        mentions: &'c Mentions<'c>,
        folders: &'c [&'c AbsPath],
    ) -> impl Iterator<Item = (Hit<'a>, &'a Command)> + use<'a, 'c> {
        let ends = [0].into_iter().chain(name.match_indices(' ').map(|(end, _)| end)).chain([name.len()]);
        let stems = ends.filter_map(|end| name.get(..end)).map(command_stem);
        let hits = stems.filter(move |stem| self.under(stem.clone()).next().is_some()).flat_map(move |stem| {
            let computed = mentions.computed.then(|| stem.clone());
            let globs: Vec<_> = mentions.globs.iter().map(|glob| key::words_matching(&stem, glob)).collect();
            let any = computed.into_iter().chain(globs).flat_map(move |prefix| self.under(prefix));
            let options = arguments.options.iter();
            let options =
                options.flat_map(|(name, value)| value.iter().filter_map(Word::text).chain([option_word(name)]));
            let words = [""].into_iter().chain(mentions.words.iter().map(|word| &**word)).chain(options);
            let by_place = [&stem, "\0"].concat();
            let placed = folders.iter().flat_map(move |folder| self.under(key::folder(&by_place, folder.as_str())));
            words.flat_map(move |word| self.at(&[&stem, word].concat())).chain(placed).chain(any)
        });
        hits.filter_map(
            |hit| if let Subject::Command(command) = &hit.scope.subject { Some((hit, &**command)) } else { None },
        )
    }

    pub(super) fn names_whole(self, name: &str) -> bool {
        let (arguments, mentions) = (Arguments::default(), Mentions::default());
        self.commands(name, &arguments, &mentions, &[]).any(|(_, it)| !it.has_arguments() && !it.name.contains('*'))
    }

    fn has_kind(self, sign: &str) -> bool {
        self.index.kinds & kind(sign) != 0
    }

    /// The scopes for `subject`, and for the domains or families of tools that it belongs to.
    fn about(self, subject: &Subject) -> impl Iterator<Item = Hit<'a>> + use<'a> {
        let mut keys = Vec::new();
        if self.has_kind(sign(subject)) {
            keys.push(key::of(subject));
            match subject {
                Subject::Host(host) => {
                    let domains = host.match_indices('.').filter_map(|(dot, _)| host.get(dot + 1..));
                    keys.extend(domains.map(|domain| [sign(subject), domain].concat()));
                }
                Subject::Tool(name) => {
                    let name = key::tool(name);
                    let families = name.match_indices('_').filter_map(|(end, _)| name.get(..=end)).chain([""]);
                    keys.extend(families.map(|family| [sign(subject), family, "*"].concat()));
                }
                _ => {}
            }
        }
        keys.into_iter().flat_map(move |key| self.at(&key))
    }

    fn at(self, key: &str) -> impl Iterator<Item = Hit<'a>> + use<'a> {
        self.index.entries.get(key).into_iter().flatten().filter_map(move |entry| self.hit(*entry))
    }

    /// The scopes whose key begins with `prefix`.
    fn under(self, prefix: String) -> impl Iterator<Item = Hit<'a>> {
        let from = self.index.entries.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
        let entries = from.take_while(move |(key, _)| key.starts_with(&prefix)).flat_map(|(_, entries)| entries);
        entries.filter_map(move |entry| self.hit(*entry))
    }

    /// The scopes for `path` and the folders above it.
    fn above<'p>(self, sign: &'static str, path: &'p AbsPath) -> impl Iterator<Item = Hit<'a>> + use<'a, 'p> {
        let folders = path.ancestors().take_while(move |_| self.has_kind(sign));
        folders.flat_map(move |folder| self.at(&key::folder(sign, folder)))
    }

    /// The scopes above `files` and, where they are a whole folder's, those below.
    fn around<'f>(
        self,
        sign: &'static str,
        access: Access,
        files: &'f Files,
    ) -> impl Iterator<Item = Hit<'a>> + use<'a, 'f> {
        let is_wide = files.extent != Extent::One && access != Access::List && self.has_kind(sign);
        let above = files.spellings().flat_map(move |path| self.above(sign, path));
        let wide = files.spellings().filter(move |_| is_wide);
        above.chain(wide.flat_map(move |path| self.under(key::folder(sign, path.as_str()))))
    }

    fn hit(self, (rule, scope): (usize, usize)) -> Option<Hit<'a>> {
        let rule = self.rules.get(rule)?.as_ref()?;
        Some(Hit { rule, scope: rule.scopes.get(scope)? })
    }
}

fn grant_covers(granted: Access, access: Access) -> bool {
    granted == access || (granted, access) == (Access::Read, Access::List)
}

fn denial_covers(denied: Access, access: Access) -> bool {
    denied == access || matches!((denied, access), (Access::List, Access::Read) | (Access::Write, Access::Delete))
}

fn accesses(wanted: impl Fn(Access) -> bool + Clone) -> impl Iterator<Item = Access> + Clone {
    [Access::List, Access::Read, Access::Write, Access::Delete].into_iter().filter(move |access| wanted(*access))
}
