//! An indexed set of rules.

use std::collections::BTreeMap;
use std::ops::Bound;

use hermes_gate_action::paths::{AbsPath, Disk, Extent, Files, fold, glob_matches_path};
use hermes_gate_action::words::fits;
use hermes_gate_action::{Access, Arguments, Risk, Word};

use super::Rule;
use super::command::{Command, Mentions, without_folders};
use super::scope::{Depth, Scope, Subject};
use crate::Verdict;

/// Rules, indexed so that a look-up costs about the same however many there are.
#[derive(Clone, Debug, Default)]
pub struct RuleSet {
    /// In the order of their insertion. One that was removed leaves a gap.
    rules: Vec<Option<Rule>>,
    numbers: BTreeMap<String, usize>,
    allows: Index,
    asks: Index,
    denials: Index,
}

#[derive(Clone, Debug, Default)]
struct Index {
    /// The number of a rule and of its scope. A key begins with a sign for the kind of scope.
    entries: BTreeMap<String, Vec<(usize, usize)>>,
    /// One bit for each such sign, so that no time goes into a kind that no rule has.
    kinds: u128,
    rules: usize,
}

/// A scope that matches, with its rule.
#[derive(Clone, Copy)]
pub(crate) struct Hit<'a> {
    pub(crate) rule: &'a Rule,
    pub(crate) scope: &'a Scope,
}

/// The rules of one set that give one verdict.
#[derive(Clone, Copy)]
pub(super) struct Shelf<'a> {
    rules: &'a [Option<Rule>],
    index: &'a Index,
}

const REQUEST: &str = "=";
const COMMAND: &str = "$";
const PATTERN: &str = "*";

impl FromIterator<Rule> for RuleSet {
    fn from_iter<I: IntoIterator<Item = Rule>>(rules: I) -> Self {
        let mut set = Self::default();
        rules.into_iter().for_each(|rule| set.insert(rule));
        set
    }
}

impl RuleSet {
    pub(crate) fn none() -> &'static Self {
        const EMPTY: Index = Index { entries: BTreeMap::new(), kinds: 0, rules: 0 };
        static NONE: RuleSet =
            RuleSet { rules: Vec::new(), numbers: BTreeMap::new(), allows: EMPTY, asks: EMPTY, denials: EMPTY };
        &NONE
    }

    /// Takes the place of a rule with the same id.
    pub fn insert(&mut self, rule: Rule) {
        self.remove(&rule.id);
        let number = self.rules.len();
        let index = self.index_for(rule.verdict);
        index.rules += 1;
        for (place, scope) in rule.scopes.iter().enumerate() {
            let keys = match &scope.subject {
                Subject::Command(command) => index.command_keys(command, rule.verdict),
                subject => vec![key(subject)],
            };
            for key in keys {
                index.kinds |= kind(&key);
                index.entries.entry(key).or_default().push((number, place));
            }
        }
        self.numbers.insert(rule.id.clone(), number);
        self.rules.push(Some(rule));
    }

    pub fn remove(&mut self, id: &str) -> Option<Rule> {
        let rule = self.rules.get_mut(self.numbers.remove(id)?)?.take()?;
        self.index_for(rule.verdict).rules -= 1;
        Some(rule)
    }

    pub fn get(&self, id: &str) -> Option<&Rule> {
        self.rules.get(*self.numbers.get(id)?)?.as_ref()
    }

    /// Oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().flatten()
    }

    /// The strictest verdict among the rules that would apply to every request of `scope`.
    pub fn verdict_on(&self, scope: &Scope) -> Option<Verdict> {
        [Verdict::Block, Verdict::Ask, Verdict::Allow].into_iter().find(|&verdict| {
            self.shelf(verdict).is_some_and(|shelf| match (&scope.subject, verdict) {
                (Subject::Program { name, .. }, _) if shelf.names_whole(name) => true,
                (Subject::Command(command), _) => shelf.names_whole(&command.name),
                (Subject::Place(access, path, depth), _) => {
                    let extent = if *depth == Depth::All { Extent::Tree } else { Extent::One };
                    let files = Files { path: path.clone(), extent, via: None };
                    match verdict {
                        Verdict::Allow => shelf.allowing_files(*access, &files, scope.risk).next().is_some(),
                        _ => shelf.holding_places(*access, &files, scope.risk).next().is_some(),
                    }
                }
                (_, Verdict::Allow) => shelf.allowing(scope).next().is_some(),
                _ => shelf.holding(scope).next().is_some(),
            })
        })
    }

    /// Whether any rule asks or denies.
    pub(crate) fn has_holds(&self) -> bool {
        self.asks.rules + self.denials.rules > 0
    }

    pub(crate) fn has_allows(&self) -> bool {
        self.allows.rules > 0
    }

    /// `None` if no rule gives `verdict`.
    pub(super) fn shelf(&self, verdict: Verdict) -> Option<Shelf<'_>> {
        let index = match verdict {
            Verdict::Allow => &self.allows,
            Verdict::Ask => &self.asks,
            Verdict::Block => &self.denials,
        };
        (index.rules > 0).then_some(Shelf { rules: &self.rules, index })
    }

    fn index_for(&mut self, verdict: Verdict) -> &mut Index {
        match verdict {
            Verdict::Allow => &mut self.allows,
            Verdict::Ask => &mut self.asks,
            Verdict::Block => &mut self.denials,
        }
    }
}

impl Index {
    /// A command is filed under its name and the word of it that the fewest others share.
    fn command_keys(&self, command: &Command, verdict: Verdict) -> Vec<String> {
        let name =
            if verdict == Verdict::Allow { command.name.as_str().into() } else { without_folders(&command.name) };
        let literal: Vec<_> = name.split(' ').take_while(|word| !word.contains('*')).collect();
        let stem = command_stem(&literal.join(" "));
        let options = command.options.iter().filter(|_| !command.forceful);
        let options = options.flat_map(|(name, value)| value.iter().chain([name]));
        let words = command.operands.iter().chain(options).filter(|word| !word.contains('*'));
        let crowd = |word: &&String| self.entries.get(&[&stem, word.as_str()].concat()).map_or(0, Vec::len);
        let Some(word) = words.min_by_key(crowd) else { return vec![stem] };
        let place = command.place_of(word).filter(|_| verdict != Verdict::Allow);
        let by_place = place.map(|place| folder_key(&[&stem, "\0"].concat(), place.as_str()));
        by_place.into_iter().chain([[&stem, word.as_str()].concat()]).collect()
    }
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
                        tool_key(granted) == tool_key(by)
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
        let signs = [access_sign(access), PATTERN].into_iter().chain((access == Access::List).then_some("r"));
        signs.flat_map(move |sign| self.above(sign, &files.path)).filter(move |hit| {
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
        let signs = [access_sign(access)].into_iter().chain((access == Access::List).then_some("r"));
        signs.flat_map(|sign| self.at(&folder_key(sign, target.as_str()))).find(|hit| {
            matches!(&hit.scope.subject, Subject::Place(_, place, depth) if *depth != Depth::Children && target.is_within(place))
        })
    }

    /// The places that hold any of `files`.
    pub(super) fn holding_places<'f>(
        self,
        access: Access,
        files: &'f Files,
        risk: Risk,
    ) -> impl Iterator<Item = Hit<'a>> + use<'a, 'f> {
        let denied = [Access::List, Access::Read, Access::Write, Access::Delete].into_iter();
        let signs = denied.filter(move |denied| denial_covers(*denied, access)).map(access_sign);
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
        let matching = |path: &AbsPath| -> Vec<_> {
            let matches = |hit: &Hit<'_>| {
                let Subject::Pattern(denied, folder, glob) = &hit.scope.subject else { return false };
                let extent = Extent::Matching { glob: glob.clone(), tree: true };
                denial_covers(*denied, access) && Files { path: folder.clone(), extent, via: None }.may_include(path)
            };
            self.above(PATTERN, path).filter(matches).collect()
        };
        let mut hits: Vec<_> = files.spellings().flat_map(matching).collect();
        if let Extent::Matching { glob, .. } = &files.extent {
            hits.extend(matching(&files.path.join(glob)));
        }
        let is_concerned =
            |hit: Hit<'_>| matches!(hit.scope.subject, Subject::Pattern(denied, ..) if denial_covers(denied, access));
        if hits.is_empty() && access != Access::List && self.around(PATTERN, access, files).any(is_concerned) {
            let whole = files.walk(disk, |_| true, |path, _| hits.extend(matching(&path).first()));
            // What was too large to look through may hold anything.
            hits.extend(self.around(PATTERN, access, files).find(|hit| !whole && is_concerned(*hit)));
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
            let is_vague = mentions.computed || !mentions.globs.is_empty();
            let any = is_vague.then(|| self.under(stem.clone())).into_iter().flatten();
            let options = arguments.options.iter();
            let options = options.flat_map(|(name, value)| value.iter().filter_map(Word::text).chain([&**name]));
            let words = [""].into_iter().chain(mentions.words.iter().map(|word| &**word)).chain(options);
            let by_place = [&stem, "\0"].concat();
            let placed = folders.iter().flat_map(move |folder| self.under(folder_key(&by_place, folder.as_str())));
            words.flat_map(move |word| self.at(&[&stem, word].concat())).chain(placed).chain(any)
        });
        hits.filter_map(
            |hit| if let Subject::Command(command) = &hit.scope.subject { Some((hit, &**command)) } else { None },
        )
    }

    fn names_whole(self, name: &str) -> bool {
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
            keys.push(key(subject));
            match subject {
                Subject::Host(host) => {
                    let domains = host.match_indices('.').filter_map(|(dot, _)| host.get(dot + 1..));
                    keys.extend(domains.map(|domain| [sign(subject), domain].concat()));
                }
                Subject::Tool(name) => {
                    let name = tool_key(name);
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
        folders.flat_map(move |folder| self.at(&folder_key(sign, folder)))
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
        above.chain(wide.flat_map(move |path| self.under(folder_key(sign, path.as_str()))))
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

fn kind(key: &str) -> u128 {
    key.bytes().next().map_or(0, |sign| 1 << (sign % 128))
}

fn access_sign(access: Access) -> &'static str {
    match access {
        Access::List => "l",
        Access::Read => "r",
        Access::Write => "w",
        Access::Delete => "d",
    }
}

fn sign(subject: &Subject) -> &'static str {
    match subject {
        Subject::Workspace(_) => ".",
        Subject::Place(access, ..) => access_sign(*access),
        Subject::Pattern(..) => PATTERN,
        Subject::Program { .. } => "p",
        Subject::Targeted { .. } => ">",
        Subject::Command(_) => COMMAND,
        Subject::Tool(_) => "t",
        Subject::Recipient { .. } => "@",
        Subject::Host(_) => "h",
        Subject::Capability { .. } => "c",
        Subject::ToolCapability(_) => "C",
        Subject::Request { .. } => REQUEST,
    }
}

fn key(subject: &Subject) -> String {
    let sign = sign(subject);
    match subject {
        Subject::Workspace(_) => sign.into(),
        Subject::Place(_, path, _) | Subject::Pattern(_, path, _) => folder_key(sign, path.as_str()),
        Subject::Program { name, .. } => [sign, &name.replace(" ./", " ")].concat(),
        Subject::Targeted { name, to, .. } => format!("{sign}{name}{to}"),
        Subject::Command(command) => command_stem(&command.name),
        Subject::Tool(name) => [sign, &tool_key(name)].concat(),
        Subject::Host(host) => [sign, host.trim_start_matches("*.")].concat(),
        Subject::Capability { name, package } => [sign, name, " ", package.as_deref().unwrap_or_default()].concat(),
        Subject::Recipient { to: text, .. } | Subject::ToolCapability(text) | Subject::Request { hash: text, .. } => {
            [sign, text].concat()
        }
    }
}

/// Hermes's versions differ in how they spell an MCP tool's name.
fn tool_key(name: &str) -> String {
    name.replace('-', "_").replace("__", "_").to_lowercase()
}

fn command_stem(name: &str) -> String {
    [COMMAND, name, "\0"].concat()
}

/// It ends in `/`, so that the keys of all that lies under a folder begin with the folder's.
fn folder_key(stem: &str, path: &str) -> String {
    [stem, fold(path).trim_end_matches('/'), "/"].concat()
}
