//! An indexed set of rules.

use std::collections::BTreeMap;

use hermes_gate_action::Access;
use hermes_gate_action::Risk;
use hermes_gate_action::paths::{AbsPath, Extent, Files, fold};
use serde::{Deserialize, Serialize};

use super::scope::{Depth, Scope, Subject};
use crate::Verdict;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub id: String,
    pub verdict: Verdict,
    pub scope: Scope,
}

/// Rules, indexed so that a look-up costs about the same however many there are.
#[derive(Clone, Debug, Default)]
pub struct RuleSet {
    /// By the order of their insertion.
    rules: BTreeMap<u64, Rule>,
    allows: Index,
    /// Those that ask or deny.
    holds: Index,
}

type Index = BTreeMap<String, Vec<u64>>;

const REQUEST_KEY: &str = "=";

impl RuleSet {
    pub(crate) fn none() -> &'static Self {
        static NONE: RuleSet = RuleSet { rules: BTreeMap::new(), allows: Index::new(), holds: Index::new() };
        &NONE
    }

    pub fn insert(&mut self, rule: Rule) {
        let number = self.rules.last_key_value().map_or(0, |(last, _)| last + 1);
        self.index_for(rule.verdict).entry(key(&rule.scope.subject)).or_default().push(number);
        self.rules.insert(number, rule);
    }

    pub fn remove(&mut self, id: &str) -> Option<Rule> {
        let (&number, _) = self.rules.iter().find(|(_, rule)| rule.id == id)?;
        let rule = self.rules.remove(&number)?;
        let (index, key) = (self.index_for(rule.verdict), key(&rule.scope.subject));
        let rest: Vec<_> = index.remove(&key)?.into_iter().filter(|other| *other != number).collect();
        if !rest.is_empty() {
            index.insert(key, rest);
        }
        Some(rule)
    }

    /// Oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &Rule> {
        self.rules.values()
    }

    /// The strictest verdict among the rules that would apply to a request of `scope`.
    pub fn verdict_on(&self, scope: &Scope) -> Option<Verdict> {
        let (held, allowed) = match &scope.subject {
            Subject::Place(access, path, depth) => {
                let extent = if *depth == Depth::All { Extent::Tree } else { Extent::One };
                let files = Files { path: path.clone(), extent, via: None };
                (self.holding_files(*access, &files, scope.risk), self.allowing_files(*access, &files, scope.risk))
            }
            _ => (self.holding(scope), self.allowing(scope)),
        };
        held.or(allowed).map(|rule| rule.verdict)
    }

    pub(crate) fn has_allows(&self) -> bool {
        !self.allows.is_empty()
    }

    pub(crate) fn has_holds(&self) -> bool {
        !self.holds.is_empty()
    }

    /// Whether any rule is for an exact request. If none is, no call needs hashing.
    pub(super) fn has_requests(&self) -> bool {
        [&self.allows, &self.holds].iter().any(|index| self.under(index, REQUEST_KEY.into()).next().is_some())
    }

    /// An allow rule that covers all of `wanted`, which is no place.
    pub(super) fn allowing(&self, wanted: &Scope) -> Option<&Rule> {
        self.at(&self.allows, &key(&wanted.subject)).find(|rule| {
            rule.scope.risk >= wanted.risk
                && match (&rule.scope.subject, &wanted.subject) {
                    (Subject::Workspace(granted), Subject::Workspace(access)) => grant_covers(*granted, *access),
                    (Subject::Program { privileged: granted, .. }, Subject::Program { privileged, .. }) => {
                        granted >= privileged
                    }
                    (Subject::Request { effects: granted, .. }, Subject::Request { effects, .. }) => granted == effects,
                    (Subject::Recipient { by: granted, .. }, Subject::Recipient { by, .. }) => {
                        granted.replace("__", "_") == by.replace("__", "_")
                    }
                    _ => true,
                }
        })
    }

    /// The strictest rule that asks about or denies `request`, which is no place.
    pub(super) fn holding(&self, request: &Scope) -> Option<&Rule> {
        let wider = match &request.subject {
            Subject::Program { name, .. } => vec![Subject::Family(name.split(' ').next().unwrap_or(name).into())],
            Subject::Host(host) => host
                .match_indices('.')
                .filter_map(|(dot, _)| Some(Subject::Host(host.get(dot + 1..)?.into())))
                .collect(),
            _ => Vec::new(),
        };
        let rules = wider.iter().chain([&request.subject]).flat_map(|subject| self.at(&self.holds, &key(subject)));
        strictest(rules.filter(|rule| {
            rule.scope.risk <= request.risk
                && match (&rule.scope.subject, &request.subject) {
                    (Subject::Workspace(denied), Subject::Workspace(access)) => denial_covers(*denied, *access),
                    (Subject::Program { privileged: denied, .. }, Subject::Program { privileged, .. }) => {
                        denied <= privileged
                    }
                    _ => true,
                }
        }))
    }

    /// An allow rule for a place that holds all of `files`.
    pub(super) fn allowing_files(&self, access: Access, files: &Files, risk: Risk) -> Option<&Rule> {
        self.above(&self.allows, access, &files.path).find(|rule| {
            let Subject::Place(granted, place, depth) = &rule.scope.subject else { return false };
            let reaches = files.path.relative_to(place).is_some_and(|below| match depth {
                Depth::All => true,
                Depth::Children => files.extent == Extent::One && !below.contains('/'),
                Depth::Itself => files.extent == Extent::One && below.is_empty(),
            });
            reaches && rule.scope.risk >= risk && grant_covers(*granted, access)
        })
    }

    /// An allow rule for `target` itself, not for a folder above it.
    pub(super) fn allowing_target(&self, access: Access, target: &AbsPath) -> Option<&Rule> {
        self.at(&self.allows, &place_key(access, target.as_str())).find(|rule| {
            matches!(&rule.scope.subject, Subject::Place(granted, place, depth)
                if *depth != Depth::Children && target.is_within(place) && grant_covers(*granted, access))
        })
    }

    /// The strictest rule that asks about or denies a place which holds any of `files`.
    pub(super) fn holding_files(&self, access: Access, files: &Files, risk: Risk) -> Option<&Rule> {
        let above = files.spellings().flat_map(|path| self.above(&self.holds, access, path));
        let wide = files.spellings().filter(|_| files.extent != Extent::One && access != Access::List);
        let below = wide.flat_map(|path| self.under(&self.holds, place_key(access, path.as_str())));
        strictest(above.chain(below).filter(|rule| {
            let Subject::Place(denied, place, depth) = &rule.scope.subject else { return false };
            let inside = |path: &AbsPath| {
                path.relative_in_any_case(place).is_some_and(|below| *depth != Depth::Children || !below.contains('/'))
            };
            rule.scope.risk <= risk
                && denial_covers(*denied, access)
                && (files.spellings().any(inside)
                    || files.may_include(place)
                    || *depth == Depth::All && files.may_overlap(place))
        }))
    }

    fn index_for(&mut self, verdict: Verdict) -> &mut Index {
        if verdict == Verdict::Allow { &mut self.allows } else { &mut self.holds }
    }

    fn at<'a>(&'a self, index: &'a Index, key: &str) -> impl Iterator<Item = &'a Rule> + use<'a> {
        index.get(key).into_iter().flatten().filter_map(|number| self.rules.get(number))
    }

    /// The rules for `path` and the folders above it.
    fn above<'a>(&'a self, index: &'a Index, access: Access, path: &AbsPath) -> impl Iterator<Item = &'a Rule> {
        path.ancestors().flat_map(move |folder| self.at(index, &place_key(access, folder)))
    }

    /// The rules whose key begins with `prefix`.
    fn under<'a>(&'a self, index: &'a Index, prefix: String) -> impl Iterator<Item = &'a Rule> {
        let entries = index.range(prefix.clone()..).take_while(move |(key, _)| key.starts_with(&prefix));
        entries.flat_map(|(_, numbers)| numbers).filter_map(|number| self.rules.get(number))
    }
}

/// The first rule that denies, or else the first that asks.
pub(super) fn strictest<'a>(rules: impl Iterator<Item = &'a Rule>) -> Option<&'a Rule> {
    let mut asking = None;
    for rule in rules {
        if rule.verdict == Verdict::Block {
            return Some(rule);
        }
        asking = asking.or(Some(rule));
    }
    asking
}

fn grant_covers(granted: Access, access: Access) -> bool {
    granted == access || (granted, access) == (Access::Read, Access::List)
}

fn denial_covers(denied: Access, access: Access) -> bool {
    denied == access || matches!((denied, access), (Access::List, Access::Read) | (Access::Write, Access::Delete))
}

fn key(subject: &Subject) -> String {
    match subject {
        Subject::Workspace(_) => "w".into(),
        Subject::Place(access, path, _) => place_key(*access, path.as_str()),
        Subject::Program { name, .. } => ["p", &name.replace(" ./", " ")].concat(),
        Subject::Family(name) => ["f", name].concat(),
        // Hermes's versions differ in how many underscores they put into an MCP tool's name.
        Subject::Tool(name) => ["t", &name.replace("__", "_")].concat(),
        Subject::Recipient { to, .. } => ["r", to].concat(),
        Subject::Host(host) => ["h", host].concat(),
        Subject::Capability { name, package } => ["c", name, " ", package.as_deref().unwrap_or_default()].concat(),
        Subject::Request { hash, .. } => [REQUEST_KEY, hash].concat(),
    }
}

/// It ends in `/`, so that the keys of all that lies under a folder begin with the folder's.
fn place_key(access: Access, path: &str) -> String {
    [if access <= Access::Read { "<" } else { ">" }, fold(path).trim_end_matches('/'), "/"].concat()
}
