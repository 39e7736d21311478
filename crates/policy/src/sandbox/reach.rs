//! What a running command does beyond its bounds, as a call that [`decide`] can judge.

use hermes_gate_action::paths::{AbsPath, Extent, Layout, Zone};
use hermes_gate_action::{Access, Act, Action, Actor, Call, Effect, Part, Risk, Target, capability, is_loopback};
use serde::{Deserialize, Serialize};
use serde_json::Map;

use super::Confinement;
use super::places::Opening;
use super::profile::has_limits;
use crate::guards::is_own_by_name;
use crate::ordinary::is_output_name;
use crate::task::TaskPolicy;
use crate::{Attendance, Mode, Situation, Verdict, decide};

/// A name that no rule or limit is about, to learn what holds for a whole folder.
const ANY_NAME: &str = "qzx";
/// Folders in the home folder that hold one folder for each program.
const SHARED_FOLDERS: &[&str] = &[".config", ".local", "share", "lib"];

/// A question of the supervisor's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Reach {
    Change {
        access: Access,
        path: AbsPath,
        /// Whether it concerns all that is under the path.
        whole: bool,
        /// The place around it in which commands work freely, unless a rule or a limit says otherwise.
        area: Option<AbsPath>,
    },
    Host {
        host: String,
        port: u16,
        /// Whether the call needs this host, unless a rule or a limit says otherwise.
        usual: bool,
    },
    Socket {
        address: String,
    },
    /// A signal to a process that the chat didn't start.
    Signal {
        program: String,
    },
    /// A change that could not be undone.
    Unkept {
        path: AbsPath,
        cause: String,
    },
}

impl Reach {
    /// Whether only a rule or a limit could hold it.
    pub fn is_within_bounds(&self) -> bool {
        matches!(self, Self::Change { area: Some(_), .. } | Self::Host { usual: true, .. })
    }
}

/// The gate's answer, which holds for the rest of the call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub allow: bool,
    /// The files for which it holds, besides the one in question.
    #[serde(default)]
    pub covers: Option<Opening>,
}

/// A reach, ready to be judged.
#[derive(Clone, Debug, PartialEq)]
pub struct Review {
    /// What the command wants to do, as in "delete ~/Documents".
    pub wants: String,
    pub call: Call,
    pub action: Action,
    pub covers: Option<Opening>,
    confinement: Confinement,
    /// Whether the user's limits are about it. "Change nothing" is not about a test's cache.
    heeds_task: bool,
}

impl Review {
    /// The tool that the journal and the audit log name.
    pub const TOOL: &str = "sandbox";

    /// `command` is the text of the call whose process it is.
    pub fn new(reach: &Reach, command: &str, situation: Situation<'_>) -> Self {
        let layout = situation.context.layout;
        let of = |wants: String, effect, confinement| Self::of(command, wants, vec![effect], confinement);
        let act = |name, risk, summary: String, target| {
            capability::act(name)
                .map(|act| Effect::Act(Act { risk, summary: summary.into(), targets: vec![target], ..act }))
        };
        let beyond = |wants: String, name, risk, summary, target| {
            Self::of(command, wants, Vec::from_iter(act(name, risk, summary, target)), Confinement::Confined)
        };
        match reach {
            Reach::Change { access, path, whole, area } => {
                let asked = Opening {
                    access: *access,
                    path: path.clone(),
                    extent: if *whole { Extent::Tree } else { Extent::One },
                };
                match area {
                    Some(area) => Self::within(asked, area, command, situation),
                    None => Self::beyond(asked, command, situation),
                }
            }
            Reach::Host { host, usual: true, .. } => {
                of(format!("connect to {host}"), Effect::Fetch(format!("https://{host}/")), Confinement::WithinBounds)
            }
            Reach::Host { host, port, .. } if is_loopback(host) => {
                let server = format!("localhost:{port}");
                let summary = "talks to a local server that this chat didn't start".into();
                beyond(
                    format!("connect to {server}"),
                    capability::NETWORK_SEND,
                    Risk::Outward,
                    summary,
                    Target::Host(server),
                )
            }
            Reach::Host { host, .. } => {
                let summary = "connects to another machine".into();
                beyond(
                    format!("connect to {host}"),
                    capability::NETWORK_SEND,
                    Risk::Outward,
                    summary,
                    Target::Host(host.clone()),
                )
            }
            Reach::Socket { address } => {
                let summary = "talks to a program outside the sandbox, which could act for it".into();
                let target = Target::Recipient(address.clone());
                beyond(format!("connect to {address}"), capability::NETWORK_SEND, Risk::Outward, summary, target)
            }
            Reach::Signal { program } => {
                let summary = "signals a process that this chat didn't start".into();
                beyond(
                    format!("stop {program}"),
                    capability::PROCESS_KILL,
                    Risk::Outward,
                    summary,
                    Target::Name(program.clone()),
                )
            }
            Reach::Unkept { path, cause } => {
                let name = layout.display(path).into_owned();
                let summary = format!("changes a file of which no copy can be kept ({cause})");
                beyond(
                    format!("change {name} for good"),
                    capability::BUILD_CLEAN,
                    Risk::Destructive,
                    summary,
                    Target::Name(name),
                )
            }
        }
    }

    /// The situation in which [`decide`] is to judge it. `no_task` is an empty policy.
    pub fn situation<'a>(&self, situation: Situation<'a>, no_task: &'a TaskPolicy) -> Situation<'a> {
        let task = if self.heeds_task { situation.task } else { no_task };
        // With its policy set aside, mode `task` would take it to be missing.
        let mode = if self.heeds_task || situation.mode != Mode::Task { situation.mode } else { Mode::AutoApprove };
        Situation { confinement: self.confinement, task, mode, flagged: None, draft_pending: false, ..situation }
    }

    /// Whether an allow is no news, and so needs no line in the chat or the audit log.
    pub fn is_routine(&self) -> bool {
        self.confinement == Confinement::WithinBounds
    }

    fn of(command: &str, wants: String, effects: Vec<Effect>, confinement: Confinement) -> Self {
        let args = Map::from_iter([("wants".into(), wants.clone().into()), ("by".into(), command.into())]);
        let action = Action { parts: vec![Part::new(wants.clone(), Actor::Shell, effects)] };
        Self {
            wants,
            call: Call { tool: Self::TOOL.into(), args },
            action,
            covers: None,
            confinement,
            heeds_task: true,
        }
    }

    fn of_files(files: Opening, command: &str, confinement: Confinement, layout: &Layout) -> Self {
        let verb = match files.access {
            Access::List | Access::Read => "read",
            Access::Write => "change",
            Access::Delete => "delete",
        };
        let wants = format!("{verb} {}", layout.display_files(&files.files()));
        let effect = Effect::File(files.access, files.files());
        Self { covers: Some(files), ..Self::of(command, wants, vec![effect], confinement) }
    }

    /// A change where commands work freely. If nothing holds it, the answer covers as much as is just as free.
    fn within(asked: Opening, area: &AbsPath, command: &str, situation: Situation<'_>) -> Self {
        let layout = situation.context.layout;
        let of = |files, heeds_task| Self {
            heeds_task,
            ..Self::of_files(files, command, Confinement::WithinBounds, layout)
        };
        let is_held = |folder: &AbsPath| {
            let any_file = Opening { path: folder.join(ANY_NAME), extent: Extent::One, ..asked.clone() };
            of(any_file, true).outcome(situation).0 != Verdict::Allow
        };
        let scratch = scratch_around(&asked.path, area, layout);
        let heeds_task =
            scratch.as_ref().is_none_or(|top| is_held(top) && !top.parent().is_some_and(|it| is_held(&it)));
        let exact = of(asked.clone(), heeds_task);
        let top = scratch.as_ref().unwrap_or(area);
        match exact.outcome(situation).0 {
            // A limit can be about a kind of file, which no folder shows.
            Verdict::Allow if heeds_task && has_limits(situation) => exact,
            Verdict::Allow => {
                let folders =
                    asked.path.ancestors().skip(1).filter_map(AbsPath::new).take_while(|it| it.is_within(top));
                let trees = folders.map(|path| of(Opening { path, extent: Extent::Tree, ..asked.clone() }, heeds_task));
                trees.take_while(|tree| tree.outcome(situation).0 == Verdict::Allow).last().unwrap_or(exact)
            }
            Verdict::Ask | Verdict::Block => {
                let folder = asked.path.parent().filter(|folder| folder != area && is_held(folder));
                let tree = folder.map(|path| of(Opening { path, extent: Extent::Tree, ..asked.clone() }, heeds_task));
                tree.filter(|tree| tree.outcome(situation) == exact.outcome(situation)).unwrap_or(exact)
            }
        }
    }

    /// A change elsewhere. The question is about the widest folder around it that gets the same verdict.
    fn beyond(asked: Opening, command: &str, situation: Situation<'_>) -> Self {
        let layout = situation.context.layout;
        let of = |files| Self::of_files(files, command, Confinement::Confined, layout);
        let exact = of(asked.clone());
        let outcome = exact.outcome(situation);
        let tree = |path| Opening { path, extent: Extent::Tree, ..asked.clone() };
        let any_file =
            |folder: &AbsPath| of(Opening { path: folder.join(ANY_NAME), extent: Extent::One, ..asked.clone() });
        let mut folders: Vec<_> = folders_around(&asked.path, layout).collect();
        folders.reverse();
        // A guard that holds one file of a folder says nothing about the others.
        let alike = folders.into_iter().filter(|folder| any_file(folder).outcome(situation) == outcome);
        alike.map(|folder| of(tree(folder))).find(|wider| wider.outcome(situation) == outcome).unwrap_or(exact)
    }

    /// The verdict that a person's presence would give, and its rule.
    fn outcome(&self, situation: Situation<'_>) -> (Verdict, String) {
        let no_task = TaskPolicy::default();
        let situation = Situation { attendance: Attendance::Person, ..self.situation(situation, &no_task) };
        let decision = decide(&self.call, &self.action, situation);
        (decision.verdict, decision.rule.into())
    }
}

/// The folder around `path` that holds nobody's work: build output, a repository's store, or `area` if that is a cache.
fn scratch_around(path: &AbsPath, area: &AbsPath, layout: &Layout) -> Option<AbsPath> {
    if layout.zone(path) != Zone::Workspace {
        return Some(area.clone());
    }
    let folders = path.ancestors().filter_map(AbsPath::new).take_while(|folder| folder != area);
    folders.filter(|folder| folder.name() == ".git" || is_output_name(folder.name())).last()
}

/// The folders about which one question may be put in place of `path`, the nearest first. None holds the workspace,
/// the home folder, or the files of many programs.
fn folders_around<'a>(path: &'a AbsPath, layout: &'a Layout) -> impl Iterator<Item = AbsPath> + 'a {
    let is_narrow = |folder: &AbsPath| {
        let in_home = folder.is_within(&layout.home);
        !layout.roots.iter().chain([&layout.home]).chain(&layout.temp).any(|kept| kept.is_within(folder))
            && !(in_home && SHARED_FOLDERS.contains(&folder.name()))
            && folder.ancestors().count() > 2
            && (layout.zone(folder) != Zone::Workspace
                || is_own_by_name(folder.as_str(), true) && folder.name() != ".git")
    };
    // A folder that is being made is about to be filled.
    path.ancestors().filter_map(AbsPath::new).take_while(is_narrow)
}
