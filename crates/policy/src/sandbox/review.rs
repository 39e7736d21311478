//! What a running command does beyond its bounds, as a call that [`decide`] can judge.

use std::sync::LazyLock;

use hermes_gate_action::paths::{AbsPath, Extent, Layout, Zone};
use hermes_gate_action::redact::redact;
use hermes_gate_action::words::shortened;
use hermes_gate_action::{
    Access, Act, Action, Actor, Call, Context, Effect, Part, Target, Unknown, capability, is_loopback,
};
use serde_json::Map;

use super::places::Opening;
use super::{Confinement, Cover, Reach, Span};
use crate::guards::is_own_by_name;
use crate::ordinary::is_output_name;
use crate::task::TaskPolicy;
use crate::undo::Undo;
use crate::{Attendance, Guards, Mode, Situation, Verdict, decide};

const MAX_COMMAND_CHARS: usize = 60;
/// A name that no rule or limit is about, to learn what holds for a whole folder.
const ANY_NAME: &str = "qzx";
/// What test runners write beside the sources.
const SCRATCH_BEGINNINGS: &[&str] = &["pytest-cache-files-", ".coverage."];
/// Folders that hold one folder for each program.
const SHARED_FOLDERS: &[&str] = &[".config", ".local", "local", "share", "lib"];

static NO_TASK: LazyLock<TaskPolicy> = LazyLock::new(TaskPolicy::default);
static NO_GUARDS: LazyLock<Guards> = LazyLock::new(Guards::default);

/// A reach, ready to be judged.
#[derive(Clone, Debug, PartialEq)]
pub struct Review {
    /// What it is about, for a person: "`npm test` wants to delete ~/Documents".
    pub request: String,
    pub call: Call,
    pub action: Action,
    pub covers: Option<Cover>,
    confinement: Confinement,
    /// Whether the user's limits are about it. "Change nothing" is not about a test's cache.
    heeds_task: bool,
    heeds_guards: bool,
    /// Whether its question has been answered with yes already.
    agreed: bool,
    /// Why undo can't keep a copy.
    no_copy: Option<String>,
}

impl Review {
    /// The tool that the journal and the audit log name.
    pub const TOOL: &str = "sandbox";

    /// `origin` is the call whose process it is.
    pub fn new(reach: &Reach, origin: &Call, situation: Situation<'_>) -> Self {
        let (layout, by) = (situation.context.layout, &*name_of(origin));
        let outward = |wants: String, name, summary: &'static str, target| {
            let act = capability::act(name).map(|act| Act { summary: summary.into(), targets: vec![target], ..act });
            let unknown = || Effect::Unknown(Unknown::Target(summary.into()));
            Self::of(by, &wants, act.map_or_else(unknown, Effect::Act), Confinement::Confined)
        };
        let connect =
            |to: &str, summary, target| outward(format!("connect to {to}"), capability::NETWORK_SEND, summary, target);
        match reach {
            Reach::Change { access, path, span, area, agreed } => {
                let asked = span.of(*access, path.clone());
                let mut review = match area {
                    Some(area) => Self::within(asked, area, *agreed, by, situation),
                    None => Self::beyond(asked, *span, by, situation),
                };
                if review.covers.as_ref().is_some_and(|covers| covers.files.path != *path) {
                    review.call.args.insert("starting with".into(), layout.display(path).into());
                }
                review
            }
            Reach::Host { host, usual: true, .. } => {
                let fetch = Effect::Fetch(format!("https://{host}/"));
                Self::of(by, &format!("connect to {host}"), fetch, Confinement::WithinBounds)
            }
            Reach::Host { host, port, .. } if is_loopback(host) => {
                let server = format!("localhost:{port}");
                connect(&server, "talks to a local server that this chat didn't start", Target::Host(server.clone()))
            }
            Reach::Host { host, .. } => connect(host, "connects to another machine", Target::Host(host.clone())),
            Reach::Socket { address } => {
                connect(address, "talks to a program outside the sandbox", Target::Recipient(address.clone()))
            }
            Reach::Signal { program } => {
                let summary = "signals a process that this chat didn't start";
                outward(format!("stop {program}"), capability::PROCESS_KILL, summary, Target::Name(program.clone()))
            }
            Reach::Unkept { path, cause } => {
                let file = Opening { access: Access::Write, path: path.clone(), extent: Extent::One };
                let review = Self::of_files(file, by, Confinement::WithinBounds, layout);
                Self { covers: None, heeds_task: false, no_copy: Some(cause.clone()), ..review }
            }
        }
    }

    /// The situation in which [`decide`] is to judge it.
    pub fn situation<'a>(&'a self, situation: Situation<'a>) -> Situation<'a> {
        let task = if self.heeds_task { situation.task } else { &*NO_TASK };
        let guards = if self.heeds_guards { situation.guards } else { &*NO_GUARDS };
        // With its policy set aside, mode `task` would take it to be missing.
        let mode = if self.heeds_task || situation.mode != Mode::Task { situation.mode } else { Mode::AutoApprove };
        let undo = self.no_copy.as_deref().map_or(situation.undo, Undo::NoCopy);
        Situation {
            confinement: self.confinement,
            task,
            guards,
            mode,
            undo,
            flagged: None,
            draft_pending: false,
            ..situation
        }
    }

    /// Whether the process just goes on after `verdict`, with no line in the chat or the audit log.
    pub fn is_routine(&self, verdict: Verdict) -> bool {
        let passes = verdict == Verdict::Allow || verdict == Verdict::Ask && self.agreed;
        passes && self.confinement == Confinement::WithinBounds && self.no_copy.is_none()
    }

    fn of(by: &str, wants: &str, effect: Effect, confinement: Confinement) -> Self {
        let request = format!("{by} wants to {wants}");
        // The audit log keeps an `action`, and no command.
        let args = [("request".into(), request.clone().into()), ("action".into(), wants.into())];
        Self {
            call: Call { tool: Self::TOOL.into(), args: Map::from_iter(args) },
            action: Action { parts: vec![Part::new(wants.into(), Actor::Shell, vec![effect])] },
            request,
            covers: None,
            confinement,
            heeds_task: true,
            heeds_guards: true,
            agreed: false,
            no_copy: None,
        }
    }

    fn of_files(files: Opening, by: &str, confinement: Confinement, layout: &Layout) -> Self {
        let verb = match files.access {
            Access::List | Access::Read => "read",
            Access::Write => "change",
            Access::Delete => "delete",
        };
        let wants = format!("{verb} {}", layout.display_files(&files.files()));
        let effect = Effect::File(files.access, files.files());
        Self { covers: Some(Cover { files, unless_forbidden: false }), ..Self::of(by, &wants, effect, confinement) }
    }

    /// A change where commands work freely. If nothing holds it, the answer covers as much as is just as free.
    fn within(asked: Opening, area: &AbsPath, agreed: bool, by: &str, situation: Situation<'_>) -> Self {
        let layout = situation.context.layout;
        let of = |files| Self::of_files(files, by, Confinement::WithinBounds, layout);
        let is_held = |folder: &AbsPath| of(asked.any_file_in(folder)).outcome(situation).0 != Verdict::Allow;
        let scratch = scratch_around(&asked.path, area, situation.context);
        let heeds_task =
            scratch.as_ref().is_none_or(|top| is_held(top) && !top.parent().is_some_and(|it| is_held(&it)));
        let exact = Self { heeds_task, agreed, ..of(asked.clone()) };
        let outcome = exact.outcome(situation);
        let top = scratch.as_ref().unwrap_or(area);
        let folders = asked.path.ancestors().skip(1).filter_map(AbsPath::new).take_while(|it| it.is_within(top));
        let tree = |folder| Self { heeds_task, ..exact.widened(of(asked.tree(folder)), situation) };
        let wider = match outcome.0 {
            // A limit can be about a kind of file, which no folder shows.
            Verdict::Allow if heeds_task && situation.task.has_limits() => None,
            Verdict::Allow => folders.map(tree).take_while(|it| it.outcome(situation).0 == Verdict::Allow).last(),
            Verdict::Ask if agreed => None,
            Verdict::Ask | Verdict::Block => {
                let is_alike = |folder: &AbsPath| of(asked.any_file_in(folder)).outcome(situation) == outcome;
                folders.take_while(|folder| folder != area && is_alike(folder)).last().map(|folder| {
                    let covers = Some(Cover { files: asked.tree(folder.clone()), unless_forbidden: true });
                    let wider = Self { covers, ..tree(folder) };
                    // Something else in the folder may be forbidden, which is not this question.
                    if wider.outcome(situation) == outcome {
                        wider
                    } else {
                        Self { action: exact.action.clone(), ..wider }
                    }
                })
            }
        };
        wider.unwrap_or(exact)
    }

    /// A change elsewhere. The question is about the widest folder around it that gets the same verdict.
    fn beyond(asked: Opening, span: Span, by: &str, situation: Situation<'_>) -> Self {
        let layout = situation.context.layout;
        let of = |files| Self::of_files(files, by, Confinement::Confined, layout);
        let exact = of(asked.clone());
        let outcome = exact.outcome(situation);
        let mut wider = Vec::from_iter(folders_around(&asked.path, layout).map(|folder| asked.tree(folder)));
        wider.reverse();
        if let (Span::Siblings, Some(folder)) = (span, asked.path.parent()) {
            wider.push(Opening { extent: Extent::Matching { glob: "*".into(), tree: false }, ..asked.tree(folder) });
        }
        // A guard that holds one file of a folder says nothing about the others.
        let alike = wider.into_iter().filter(|files| of(asked.any_file_in(&files.path)).outcome(situation) == outcome);
        let found = alike.map(|files| exact.widened(of(files), situation)).find(|it| it.outcome(situation) == outcome);
        found.unwrap_or(exact)
    }

    /// `wider`, which takes the place of this one. The bounds go on watching the guarded places in a folder that is
    /// opened, so those say nothing about the rest of it.
    fn widened(&self, wider: Self, situation: Situation<'_>) -> Self {
        let is_unguarded = Self { heeds_guards: false, ..self.clone() }.outcome(situation) == self.outcome(situation);
        Self { heeds_guards: !is_unguarded || situation.guards.protects_patterns(), ..wider }
    }

    /// The verdict that a person's presence would give, and its rule.
    fn outcome(&self, situation: Situation<'_>) -> (Verdict, String) {
        let situation = Situation { attendance: Attendance::Person, ..self.situation(situation) };
        let decision = decide(&self.call, &self.action, situation);
        (decision.verdict, decision.rule.into())
    }
}

impl Opening {
    fn tree(&self, folder: AbsPath) -> Self {
        Self { access: self.access, path: folder, extent: Extent::Tree }
    }

    fn any_file_in(&self, folder: &AbsPath) -> Self {
        Self { access: self.access, path: folder.join(ANY_NAME), extent: Extent::One }
    }
}

/// The start of the command of `call`, or else what kind of call it is.
fn name_of(call: &Call) -> String {
    match call.text("command") {
        Some(command) => {
            let one_line = redact(command).split_whitespace().collect::<Vec<_>>().join(" ");
            format!("`{}`", shortened(&one_line, MAX_COMMAND_CHARS))
        }
        None if call.tool == "execute_code" => "The Python code".into(),
        None => format!("`{}`", call.tool),
    }
}

/// The folder around `path` that holds nobody's work: build output, a repository's store, or `area` if that is a cache.
fn scratch_around(path: &AbsPath, area: &AbsPath, context: Context<'_>) -> Option<AbsPath> {
    if context.layout.zone(path) != Zone::Workspace && context.counterpart(path).is_none() {
        return Some(area.clone());
    }
    let folders = path.ancestors().filter_map(AbsPath::new).take_while(|folder| folder != area);
    let is_scratch =
        |name: &str| name == ".git" || is_output_name(name) || SCRATCH_BEGINNINGS.iter().any(|it| name.starts_with(it));
    folders.filter(|folder| is_scratch(folder.name())).last()
}

/// The folders about which one question may be put in place of `path`, the nearest first. None holds the workspace,
/// the home folder, or the files of many programs.
fn folders_around<'a>(path: &'a AbsPath, layout: &'a Layout) -> impl Iterator<Item = AbsPath> + 'a {
    let is_narrow = |folder: &AbsPath| {
        !layout.roots.iter().chain([&layout.home]).chain(&layout.temp).any(|kept| kept.is_within(folder))
            && !SHARED_FOLDERS.contains(&folder.name())
            && folder.ancestors().count() > 2
            && (layout.zone(folder) != Zone::Workspace
                || is_own_by_name(folder.as_str(), true) && folder.name() != ".git")
    };
    path.ancestors().skip(1).filter_map(AbsPath::new).take_while(is_narrow)
}
