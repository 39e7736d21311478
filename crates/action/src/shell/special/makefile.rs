//! Reads a makefile far enough to tell which commands a target may run.
//!
//! Both sides of every condition count, and every rule that could apply. What can't be expanded becomes a shell
//! variable that nothing sets, so it matters only where an unknown word would.

use std::collections::{BTreeMap, BTreeSet};

use crate::shell::limits;
use crate::words::{fits, listed};

const UNKNOWN: &str = "${MAKE_VALUE}";
const DEFAULTS: [(&str, &str); 8] = [
    ("CC", "cc"),
    ("CXX", "c++"),
    ("AR", "ar"),
    ("AS", "as"),
    ("LD", "ld"),
    ("RM", "rm -f"),
    ("MAKE", "make"),
    ("CURDIR", "${PWD}"),
];
/// The most text that one makefile may expand to.
const BUDGET: usize = 8 * limits::SIZE;

#[derive(Default)]
pub(super) struct Makefile {
    /// A variable that conditions set to several values has them all.
    variables: BTreeMap<String, String>,
    /// The variables that come from the command line, and so can't be set.
    fixed: BTreeSet<String>,
    rules: Vec<Rule>,
    /// The indices of the rules for each target. Those of all patterns stand under `*`.
    by_target: BTreeMap<String, Vec<usize>>,
    pub(super) includes: Vec<String>,
    /// What `$(shell …)` runs.
    pub(super) commands: Vec<String>,
    spent: usize,
}

struct Rule {
    targets: Vec<String>,
    prerequisites: Vec<String>,
    recipe: Vec<String>,
}

impl Makefile {
    pub(super) fn new(variables: BTreeMap<String, String>) -> Self {
        Self { fixed: variables.keys().cloned().collect(), variables, ..Self::default() }
    }

    /// Whether all that was asked of it fitted the limit.
    pub(super) fn is_whole(&self) -> bool {
        self.spent < BUDGET
    }

    pub(super) fn read(&mut self, text: &str) {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace("\\\n", " ");
        let (mut lines, mut conditions, mut in_rule) = (text.lines(), 0usize, false);
        while let Some(line) = lines.next().filter(|_| self.is_whole()) {
            if let Some((command, rule)) = line.strip_prefix('\t').filter(|_| in_rule).zip(self.rules.last_mut()) {
                rule.recipe.push(command.into());
                continue;
            }
            let code = line.split('#').next().unwrap_or_default().trim();
            let code = code.strip_prefix("export ").or(code.strip_prefix("override ")).unwrap_or(code);
            let (first, rest) = code.split_once([' ', '\t']).unwrap_or((code, ""));
            match first {
                "" | "else" => {}
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => {
                    conditions += 1;
                    self.expand(rest, &[], 0);
                }
                "endif" => conditions = conditions.saturating_sub(1),
                "include" | "-include" | "sinclude" => {
                    let names = self.expand(rest, &[], 0);
                    self.includes.extend(names.split_whitespace().map(String::from));
                }
                "define" => {
                    let body: Vec<_> =
                        lines.by_ref().take_while(|line| line.trim() != "endef").map(without_prefix).collect();
                    self.set(rest.trim_end_matches([' ', '=', ':']), "", body.join("\n"), conditions > 0);
                }
                _ => in_rule = self.statement(code, line, conditions > 0),
            }
        }
    }

    /// Reads an assignment or the head of a rule, and tells whether it was the latter.
    fn statement(&mut self, code: &str, line: &str, conditional: bool) -> bool {
        let colon = top_level(code, ':');
        let is_assignment = |&at: &usize| {
            colon.is_none_or(|colon| code.get(colon..at).is_none_or(|between| between.bytes().all(|byte| byte == b':')))
        };
        if let Some((head, value)) = top_level(code, '=').filter(is_assignment).map(|at| code.split_at(at)) {
            let name = head.trim_end_matches([':', '+', '?', '!']);
            let (operator, value) =
                (head.get(name.len()..).unwrap_or_default(), value.get(1..).unwrap_or_default().trim());
            let value = match operator {
                "!" => self.expand(&format!("$(shell {value})"), &[], 0),
                ":" | "::" => self.expand(value, &[], 0).replace('$', "$$"),
                _ => value.into(),
            };
            self.set(name.trim(), operator, value, conditional);
            return false;
        }
        let Some((targets, rest)) = colon.map(|at| code.split_at(at)) else {
            self.expand(code, &[], 0);
            return false;
        };
        let needs = rest.trim_start_matches(':').split(';').next().unwrap_or_default();
        if let Some((name, value)) = top_level(needs, '=').map(|at| needs.split_at(at)) {
            self.set(name.trim_matches([' ', ':', '+', '?']), "+", value.trim_start_matches(['=', ' ']).into(), true);
            return false;
        }
        let mut words = |text| {
            self.expand(text, &[], 0)
                .split_whitespace()
                .filter(|word| *word != "|")
                .map(|word| word.replace('%', "*"))
                .collect()
        };
        let (targets, prerequisites): (Vec<String>, _) = (words(targets), words(needs));
        for target in &targets {
            let key = if target.contains('*') { "*" } else { target };
            self.by_target.entry(key.into()).or_default().push(self.rules.len());
        }
        let recipe = line.split_once(';').filter(|_| rest.contains(';')).map(|(_, command)| command.to_owned());
        self.rules.push(Rule { targets, prerequisites, recipe: Vec::from_iter(recipe) });
        true
    }

    fn set(&mut self, name: &str, operator: &str, value: String, conditional: bool) {
        match self.variables.get_mut(name) {
            Some(_) if self.fixed.contains(name) || operator == "?" => {}
            Some(old) if operator == "+" || conditional && *old != value => old.extend([" ", &value]),
            _ => drop(self.variables.insert(name.into(), value)),
        }
    }

    pub(super) fn default_goal(&mut self) -> String {
        let named = self.expand("$(.DEFAULT_GOAL)", &[], 0);
        let first = self
            .rules
            .iter()
            .flat_map(|rule| &rule.targets)
            .find(|target| !target.starts_with('.') && !target.contains('*'));
        if named.is_empty() { first.cloned().unwrap_or_default() } else { named }
    }

    /// The commands that making `goal` may run; `None` if no rule makes it.
    pub(super) fn recipes(&mut self, goal: &str) -> Option<Vec<String>> {
        let rules = std::mem::take(&mut self.rules);
        let (mut wanted, mut used, mut commands) = (vec![goal.to_owned()], vec![false; rules.len()], Vec::new());
        while let Some(name) = wanted.pop().filter(|_| self.is_whole()) {
            let mut candidates: Vec<_> = match name.contains('*') {
                true => (0..rules.len()).collect(),
                false => [&*name, "*"].iter().filter_map(|key| self.by_target.get(*key)).flatten().copied().collect(),
            };
            candidates.sort_unstable();
            self.spent += candidates.len() / 4;
            for index in candidates {
                let Some((rule, used)) = rules.get(index).zip(used.get_mut(index).filter(|used| !**used)) else {
                    continue;
                };
                let applies = |target: &&String| {
                    fits(target, &name) || fits(&name, target) || name.contains('$') && target.contains('*')
                };
                let Some(target) = rule.targets.iter().find(applies) else { continue };
                *used = true;
                wanted.extend(rule.prerequisites.iter().cloned());
                let (first, all) =
                    (rule.prerequisites.first().map_or("", String::as_str), rule.prerequisites.join(" "));
                let folder = target.rsplit_once('/').map_or(".", |(folder, _)| folder);
                let automatic = [
                    ("@", target.as_str()),
                    ("<", first),
                    ("^", &all),
                    ("?", &all),
                    ("+", &all),
                    ("*", "*"),
                    ("@D", folder),
                ];
                commands.extend(
                    rule.recipe.iter().map(|line| without_prefix(&self.expand(line, &automatic, 0)).to_owned()),
                );
            }
        }
        self.rules = rules;
        used.contains(&true).then_some(commands)
    }

    fn expand(&mut self, text: &str, automatic: &[(&str, &str)], depth: usize) -> String {
        let (mut expanded, mut rest) = (String::new(), text);
        self.spent += if depth > 16 { BUDGET } else { text.len() + 1 };
        while let Some((head, tail)) = rest.split_once('$').filter(|_| self.is_whole()) {
            expanded.push_str(head);
            let (reference, after) = match tail.strip_prefix(['(', '{']) {
                Some(inner) => top_level(inner, if tail.starts_with('(') { ')' } else { '}' })
                    .map_or((inner, ""), |end| (inner.split_at(end).0, inner.get(end + 1..).unwrap_or_default())),
                None => tail.split_at_checked(1).unwrap_or((tail, "")),
            };
            expanded +=
                &if tail.starts_with('$') { "$".into() } else { self.reference(reference, automatic, depth + 1) };
            rest = after;
        }
        expanded + rest
    }

    fn reference(&mut self, reference: &str, automatic: &[(&str, &str)], depth: usize) -> String {
        if let Some((function, arguments)) = reference.split_once([' ', '\t']) {
            let arguments = self.expand(arguments, automatic, depth);
            let fields: Vec<_> = arguments.splitn(3, ',').collect();
            return match (function, fields.as_slice()) {
                ("shell", _) => {
                    self.commands.push(arguments.clone());
                    format!("$( {arguments} )")
                }
                ("wildcard" | "strip" | "sort", _) => arguments,
                ("patsubst", [from, to, words]) => substitute(from, to, words),
                ("filter" | "filter-out", [_, words]) => (*words).into(),
                ("addprefix", [prefix, words]) => substitute("%", &format!("{prefix}%"), words),
                ("eval" | "file" | "guile", _) => {
                    self.commands.push(UNKNOWN.into());
                    String::new()
                }
                _ if listed("info warning error", function) => String::new(),
                _ => UNKNOWN.into(),
            };
        }
        let reference = self.expand(reference, automatic, depth);
        let (name, change) = reference.split_once(':').unwrap_or((&reference, ""));
        let value = match self.variables.get(name) {
            Some(value) => self.expand(&value.clone(), automatic, depth),
            None if listed("HOME PWD PATH USER TMPDIR", name) || crate::shell::names::is_secret(name) => {
                format!("${{{name}}}")
            }
            None => automatic
                .iter()
                .chain(&DEFAULTS)
                .find(|(known, _)| *known == name)
                .map_or("", |(_, value)| value)
                .into(),
        };
        match change.split_once('=') {
            Some((from, to)) if from.contains('%') => substitute(from, to, &value),
            Some((from, to)) => substitute(&format!("%{from}"), &format!("%{to}"), &value),
            None => value,
        }
    }
}

fn without_prefix(command: &str) -> &str {
    command.trim_start_matches(['@', '-', '+', ' ', '\t'])
}

/// Where `wanted` first stands outside all brackets.
fn top_level(text: &str, wanted: char) -> Option<usize> {
    let mut open = 0usize;
    text.find(|letter| {
        let found = letter == wanted && open == 0;
        match letter {
            '(' | '{' => open += 1,
            ')' | '}' => open = open.saturating_sub(1),
            _ => {}
        }
        found
    })
}

fn substitute(from: &str, to: &str, words: &str) -> String {
    if words.contains("$(") {
        return UNKNOWN.into();
    }
    let (head, tail) = from.trim().split_once('%').unwrap_or((from, ""));
    let changed =
        words.split_whitespace().map(|word| match word.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail)) {
            Some(stem) if to.len() < 256 => to.trim().replacen('%', stem, 1),
            _ => word.into(),
        });
    changed.collect::<Vec<_>>().join(" ")
}
