//! What a rule covers, for a person who is about to save it.

use hermes_gate_action::paths::{AbsPath, Layout};
use hermes_gate_action::{Access, Call, Risk, analyze};
use serde::Serialize;
use serde_json::Map;

use super::command::Command;
use super::scope::Subject;
use super::{Rule, RuleSet, Rulebook, Scope};
use crate::fact::Fact;
use crate::{Situation, Verdict};

/// What stands for `*` in an example.
const ANY: &str = "example";

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Preview {
    /// One or two sentences.
    pub covers: String,
    /// A call that the rule matches, and one that it doesn't. The matcher itself has tried both.
    pub matches: Option<String>,
    pub misses: Option<String>,
}

impl Preview {
    pub fn of(rule: &Rule, situation: Situation<'_>) -> Self {
        let layout = situation.context.layout;
        let rules = RuleSet::from_iter([rule.clone()]);
        let (near, far) = rule.scopes.first().map(|scope| examples(scope, rule.verdict, layout)).unwrap_or_default();
        let is_matched = |example: &String| applies(&rules, rule.verdict, example, situation);
        let runs_script = near.first().is_some_and(|example| {
            let action = analyze(&Call::terminal(example), situation.context);
            action.parts.iter().any(|part| part.callers.iter().any(|caller| caller.runs_script))
        });
        Self {
            covers: rule.explain(runs_script, layout),
            matches: near.into_iter().find(is_matched),
            misses: far.into_iter().find(|example| !is_matched(example)),
        }
    }
}

impl Rule {
    /// What it does, in a sentence or two.
    fn explain(&self, runs_script: bool, layout: &Layout) -> String {
        let verb = match self.verdict {
            Verdict::Allow => "Allows",
            Verdict::Ask => "Asks about",
            Verdict::Block => "Denies",
        };
        let detail = match self.scopes.first().filter(|_| self.text.is_some()).map(|it| (&it.subject, it.risk)) {
            Some((Subject::Command(command), risk)) => command_detail(command, self.verdict, risk, runs_script),
            Some((Subject::Host(_), _)) if self.verdict != Verdict::Allow => " and its subdomains".into(),
            Some((Subject::Place(access, ..) | Subject::Pattern(access, ..) | Subject::Workspace(access), _)) => {
                match (self.verdict, access) {
                    (Verdict::Allow, _) => ", secrets and the gate's own files aside unless it names them".into(),
                    (_, Access::Write) => ", and deleting it, by any tool or command".into(),
                    _ => ", by any tool or command".into(),
                }
            }
            _ => String::new(),
        };
        format!("{verb} {}{detail}.", self.describe(layout))
    }
}

fn command_detail(command: &Command, verdict: Verdict, risk: Risk, runs_script: bool) -> String {
    let extent = match verdict {
        Verdict::Allow if command.is_closed() => ", with these operands and no others. A last `*` would allow more",
        Verdict::Allow if command.unlisted => " with any further arguments",
        Verdict::Allow if runs_script && risk <= Risk::Ordinary => {
            " and the project's script behind it, up to ordinary work"
        }
        Verdict::Allow if runs_script => " and the project's script behind it, unless that destroys something",
        Verdict::Allow if risk <= Risk::Ordinary => " with any further arguments, up to ordinary work",
        Verdict::Allow => " with any further arguments that add no risk",
        _ if command.forceful => " and its other destructive forms, however spelled or wrapped",
        _ if command.has_arguments() => " with any further arguments, however spelled or wrapped",
        _ => " with any arguments, and all that runs through it",
    };
    let caution = format!(". The gate doesn't know `{}`, so check the spelling", command.name);
    [extent, if command.unlisted && command.name != "sudo" { &caution } else { "" }].concat()
}

/// Calls that the rule should match, and calls near them that it should not, most telling first.
fn examples(scope: &Scope, verdict: Verdict, layout: &Layout) -> (Vec<String>, Vec<String>) {
    let on = |access: Access, path: &str| {
        let program = match access {
            Access::List | Access::Read => "cat",
            Access::Write => "touch",
            Access::Delete => "rm",
        };
        if path.contains(' ') { format!("{program} '{path}'") } else { format!("{program} {path}") }
    };
    let elsewhere = |access| ["notes.txt", "~/notes.txt", "/srv/notes.md"].map(|path| on(access, path)).to_vec();
    let shown = |path: &AbsPath| if layout.roots.len() > 1 { path.to_string() } else { layout.display(path).into() };
    match &scope.subject {
        Subject::Workspace(access) => (vec![on(*access, "notes.txt")], elsewhere(*access)),
        Subject::Place(access, path, _) => {
            let inside = if path.name().contains('.') { path.clone() } else { path.join("notes.txt") };
            (vec![on(*access, &shown(&inside)), on(*access, &shown(path))], elsewhere(*access))
        }
        Subject::Pattern(access, folder, glob) => {
            let path = folder.join(&glob.replace("**", "src").replace('*', ANY).replace('?', "x"));
            (vec![on(*access, &shown(&path))], elsewhere(*access))
        }
        Subject::Command(command) => command_examples(command, verdict, scope.risk),
        Subject::Program { name, .. } => (vec![name.clone()], vec![format!("sudo {name}"), "ls".into()]),
        Subject::Host(host) => {
            let page = |host: &str| format!("curl https://{}/", host.replace('*', "www"));
            (vec![page(host)], vec![page("example.org"), page("example.net")])
        }
        Subject::Tool(name) => {
            (vec![format!("tool {}", name.replace('*', ANY))], vec!["tool send_message".into(), "ls".into()])
        }
        Subject::Recipient { by, to } => {
            (vec![format!("tool {by} to {to}")], vec![format!("tool {by} to somebody@example.org")])
        }
        Subject::Capability { .. } => {
            (vec!["curl https://example.org/a.sh | sh".into()], vec!["curl https://example.org/a.sh".into()])
        }
        Subject::Targeted { .. } | Subject::ToolCapability(_) | Subject::Request { .. } => (Vec::new(), Vec::new()),
    }
}

fn command_examples(command: &Command, verdict: Verdict, risk: Risk) -> (Vec<String>, Vec<String>) {
    let text = command.text.trim_end_matches(" *").replace('*', ANY);
    let (stem, _) = text.rsplit_once(' ').unwrap_or(("ls", ""));
    let mut near = vec![text.clone(), format!("{text} status"), format!("{text} {ANY}")];
    let needs_operand = command.forceful || command.open || risk == Risk::Destructive;
    if command.name == "sudo" {
        near.insert(0, "sudo ls".into());
    } else if command.operands.is_empty() && needs_operand {
        near.rotate_right(1);
    }
    let mut far = Vec::new();
    if !command.operands.is_empty() {
        far.push(format!("{stem} other"));
    }
    if verdict == Verdict::Allow {
        far.extend((risk == Risk::Destructive).then(|| format!("{text} ~/{ANY}")));
        far.extend([format!("{text} --force"), format!("{text} && git push"), format!("sudo {text}")]);
    }
    far.extend([stem.into(), format!("{} {ANY}", command.name), "pwd".into()]);
    (near, far)
}

fn applies(rules: &RuleSet, verdict: Verdict, example: &str, situation: Situation<'_>) -> bool {
    let call = match example.strip_prefix("tool ").map(|rest| rest.split_once(" to ").unwrap_or((rest, ""))) {
        Some((tool, "")) => Call { tool: tool.into(), args: Map::new() },
        Some((tool, to)) => Call { tool: tool.into(), args: Map::from_iter([("to".into(), to.into())]) },
        None => Call::terminal(example),
    };
    let action = analyze(&call, situation.context);
    let situation = Situation { session: RuleSet::none(), ..situation };
    let book = Rulebook::only(rules, &call, &action, situation);
    let (mut all_allowed, mut any_held) = (true, false);
    for part in &action.parts {
        Fact::each(part, &action, situation, |fact| {
            all_allowed &= book.granting(&fact).is_some();
            any_held |= book.denying(&fact).or_else(|| book.asking(&fact)).is_some();
        });
    }
    if verdict == Verdict::Allow { all_allowed } else { any_held }
}
