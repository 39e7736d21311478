//! Types of request.

use hermes_gate_action::paths::{AbsPath, Extent, Files, Layout, Zone};
use hermes_gate_action::redact::Secrets;
use hermes_gate_action::words::shortened;
use hermes_gate_action::{Access, Act, Action, Actor, Call, Effect, Part, Risk, Target, Unknown, capability};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::command::Command;
use super::target::Destination;
use crate::digest;
use crate::fact::Fact;
use crate::guards::host_of;

const MAX_LABEL_CHARS: usize = 60;
/// Arguments that say how long to wait for a call, not what it does.
const INCIDENTAL_ARGS: &[&str] = &["timeout", "notify_on_complete"];

/// A type of request. It is stored, so it never holds a secret.
///
/// A grant holds at or below its risk, and a denial or an ask rule at or above.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scope {
    pub(super) subject: Subject,
    pub(super) risk: Risk,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Subject {
    /// Every root of whichever workspace is open.
    Workspace(Access),
    Place(Access, AbsPath, Depth),
    /// What a pattern matches under a folder.
    Pattern(Access, AbsPath, String),
    /// A program with its subcommand.
    Program {
        name: String,
        privileged: bool,
    },
    /// A program that destroys something or reaches past this machine, with where it goes. Only grants have it.
    Targeted {
        name: String,
        privileged: bool,
        to: Destination,
    },
    Command(Box<Command>),
    Tool(String),
    /// A grant holds for the tool or program `by` alone, a denial for all.
    Recipient {
        by: String,
        to: String,
    },
    Host(String),
    /// An effect, by whichever tool or program has it.
    Capability {
        name: String,
        package: Option<String>,
    },
    /// An effect, by whichever tool has it. Commands are left to rules that name them.
    ToolCapability(String),
    /// One call, by hash. A grant also needs `effects` to be as they were, since a script or link can change.
    Request {
        hash: String,
        effects: String,
        label: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Depth {
    Itself,
    /// The folder and the files directly in it.
    Children,
    All,
}

impl Scope {
    /// Whether it covers ordinary work alone.
    pub fn is_ordinary(&self, layout: &Layout) -> bool {
        self.risk <= Risk::Ordinary
            && match &self.subject {
                Subject::Workspace(_) | Subject::Tool(_) | Subject::Host(_) => true,
                Subject::Program { privileged, .. } => !privileged,
                Subject::Command(command) => !command.privileged,
                Subject::Place(_, path, depth) => *depth != Depth::Itself && layout.zone(path) != Zone::Outside,
                _ => false,
            }
    }

    /// The scope of this exact request.
    pub fn request(call: &Call, action: &Action, cwd: &AbsPath) -> Self {
        let mut args = call.args.clone();
        args.retain(|name, _| !INCIDENTAL_ARGS.contains(&name.as_str()));
        let mut args = Value::Object(args);
        args.sort_all_objects();
        let files = action.effects().filter_map(|effect| match effect {
            Effect::File(_, files) => Some(files.path.as_str()),
            _ => None,
        });
        let texts = action.parts.iter().map(|part| part.text.as_str());
        let redacted = call.redacted();
        let subject = Subject::Request {
            hash: digest_all([call.tool.as_str(), &args.to_string()].into_iter()),
            effects: digest_all(texts.chain(files).chain([cwd.as_str()])),
            label: label(redacted.text("command").or(redacted.text("code")).unwrap_or(&redacted.tool)),
        };
        Self { subject, risk: Risk::Unbounded }
    }

    /// The scope that denies the inline code of `part` in whichever command it is wrapped.
    pub(super) fn code(part: &Part) -> Option<Self> {
        let subject = || Subject::Request {
            hash: digest_all([part.text.trim()].into_iter()),
            effects: String::new(),
            label: label(&Secrets::in_text(&part.text).scrub(&part.text)),
        };
        (part.actor == Actor::Inline).then(|| Self { subject: subject(), risk: Risk::Unbounded })
    }

    pub(super) fn program(name: &str, privileged: bool, risk: Risk) -> Self {
        Self { subject: Subject::Program { name: name.into(), privileged }, risk }
    }

    pub(super) fn any_use_of(program: &str) -> Self {
        let command = Command { text: program.into(), name: program.into(), ..Command::default() };
        Self { subject: Subject::Command(command.into()), risk: Risk::Inspect }
    }

    pub(super) fn place(access: Access, path: &AbsPath, depth: Depth, risk: Risk) -> Self {
        Self { subject: Subject::Place(access, path.clone(), depth), risk }
    }

    /// The workspace, or the folder elsewhere, in which `files` lie. What destroys work gets no more than `files`.
    pub(super) fn around(access: Access, files: &Files, risk: Risk, layout: &Layout) -> Self {
        if risk == Risk::Destructive {
            let subject = match &files.extent {
                Extent::One => Subject::Place(access, files.path.clone(), Depth::Itself),
                Extent::Tree => Subject::Place(access, files.path.clone(), Depth::All),
                Extent::Matching { glob, .. } => Subject::Pattern(access, files.path.clone(), glob.clone()),
            };
            return Self { subject, risk };
        }
        if layout.zone(&files.path) == Zone::Workspace {
            return Self { subject: Subject::Workspace(access), risk };
        }
        let is_file = files.extent == Extent::One && access != Access::List;
        let folder = files.path.parent().filter(|_| is_file).unwrap_or_else(|| files.path.clone());
        // One file in the home folder, or beside the workspace, says nothing about all that lies below.
        let wide = layout.roots.iter().chain([&layout.home]).any(|kept| kept.is_within(&folder));
        Self::place(
            access,
            &folder,
            if wide && files.extent == Extent::One { Depth::Children } else { Depth::All },
            risk,
        )
    }

    /// The program or tool of `part`, if it has one that can be granted.
    pub(super) fn actor(part: &Part, risk: Risk) -> Option<Self> {
        let subject = match &part.actor {
            Actor::Program(name) => Subject::Program { name: name.to_string(), privileged: is_privileged(part) },
            Actor::Tool(name) => Subject::Tool(name.clone()),
            Actor::Shell | Actor::Inline | Actor::Builtin => return None,
        };
        Some(Self { subject, risk })
    }

    /// The hosts and recipients that the effect of `fact` reaches.
    pub(super) fn destinations(fact: &Fact<'_>) -> Vec<Self> {
        let by = || match &fact.part.actor {
            Actor::Program(name) => name.to_string(),
            Actor::Tool(name) => name.clone(),
            _ => String::new(),
        };
        let host = |address: &str| host_of(address).map(Subject::Host);
        let subjects = match fact.effect {
            Effect::Fetch(url) => host(url).into_iter().collect(),
            Effect::Act(act) => Vec::from_iter(act.targets.iter().filter_map(|target| match target {
                Target::Recipient(to) if act.risk > Risk::Inspect => {
                    Some(Subject::Recipient { by: by(), to: to.clone() })
                }
                Target::Remote(url) if url.contains(':') && act.risk > Risk::Ordinary => {
                    Some(Subject::Recipient { by: by(), to: url.clone() })
                }
                Target::Host(name) => host(name).or_else(|| Some(Subject::Recipient { by: by(), to: name.clone() })),
                _ => None,
            })),
            _ => Vec::new(),
        };
        subjects.into_iter().map(|subject| Self { subject, risk: fact.full_risk() }).collect()
    }

    /// The hosts of the remotes that `act` names by their address.
    pub(super) fn remote_hosts(act: &Act) -> impl Iterator<Item = Self> {
        let host = |target: &Target| match target {
            Target::Remote(address) if address.contains("://") => host_of(address),
            // As `git@example.com:shop.git`.
            Target::Remote(address) => host_of(address.split_once(':')?.0.rsplit('@').next()?),
            _ => None,
        };
        act.targets.iter().filter_map(host).map(|host| Self { subject: Subject::Host(host), risk: act.risk })
    }

    /// What is `done`, where that is specific enough to be denied through every tool.
    pub(super) fn capabilities(done: &Act) -> Vec<Self> {
        use capability::*;
        let scope = |package| Self {
            subject: Subject::Capability { name: done.capability.to_string(), package },
            risk: done.risk,
        };
        match &*done.capability {
            PACKAGE_INSTALL | PACKAGE_REMOVE => Vec::from_iter(done.targets.iter().filter_map(|target| match target {
                Target::Package(name) => Some(scope(Some(name.clone()))),
                _ => None,
            })),
            GIT_COMMIT | GIT_PUSH | GIT_DISCARD | GIT_BRANCH_DELETE | PR_CREATE | PR_MERGE | ISSUE_CREATE
            | RELEASE_CREATE | PACKAGE_PUBLISH | DEPLOY_RUN | DATABASE_DELETE | CONTAINER_DELETE | CODE_DOWNLOADED
            | SCHEDULE_CREATE | NETWORK_EXPOSE | SYSTEM_DESTROY => vec![scope(None)],
            _ => Vec::new(),
        }
    }
}

fn label(redacted: &str) -> String {
    shortened(redacted.trim(), MAX_LABEL_CHARS).into()
}

fn digest_all<'t>(texts: impl Iterator<Item = &'t str>) -> String {
    let framed = texts.map(|text| [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat());
    digest(framed.collect::<Vec<_>>().concat(), 32)
}

pub(super) fn is_privileged(part: &Part) -> bool {
    part.effects.iter().any(is_privilege)
}

fn is_privilege(effect: &Effect) -> bool {
    matches!(effect, Effect::Act(act) if act.capability == capability::SYSTEM_PRIVILEGE)
}

/// The risk at which a program's scope holds the effect of `fact`. `sudo` is a flag of the scope, not a risk.
pub(super) fn actor_risk(fact: &Fact<'_>, risk: Risk) -> Risk {
    let plain_risk = |effect: &Effect| match effect {
        Effect::Act(act) if !is_privilege(effect) => act.risk.min(Risk::Destructive),
        Effect::File(Access::Write | Access::Delete, _) => Risk::Ordinary,
        _ => Risk::Inspect,
    };
    match fact.effect {
        effect if is_privilege(effect) => fact.part.effects.iter().map(plain_risk).max().unwrap_or(risk),
        Effect::Unknown(Unknown::Program(_)) => Risk::Outward,
        Effect::Unknown(_) if matches!(fact.part.actor, Actor::Tool(_)) => Risk::Outward,
        _ => risk,
    }
}

/// Whether nothing broader than the exact request can be granted for `fact`, as its kind says too little about it.
pub(super) fn needs_exact(fact: &Fact<'_>, layout: &Layout) -> bool {
    let has_actor = matches!(fact.part.actor, Actor::Program(_) | Actor::Tool(_));
    match fact.effect {
        _ if fact.part.actor == Actor::Inline => true,
        // A grant to delete folders is none to delete the project.
        Effect::File(access, files) => {
            *access == Access::Delete && fact.risk > Risk::Ordinary && sweeps_root(files, layout)
        }
        _ if fact.alarm.is_some() => true,
        Effect::Fetch(url) => host_of(url).is_none(),
        Effect::Act(act) => {
            act.risk == Risk::Unbounded && !is_privilege(fact.effect) && !matches!(fact.part.actor, Actor::Tool(_))
                || act.targets.contains(&Target::Unreadable) && act.risk > Risk::Ordinary
                || !has_actor
        }
        Effect::Unknown(why) => match &fact.part.actor {
            Actor::Program(_) => !matches!(why, Unknown::Program(_)),
            _ => !has_actor,
        },
    }
}

fn sweeps_root(files: &Files, layout: &Layout) -> bool {
    let everything = match &files.extent {
        Extent::Matching { glob, tree } => glob == "**/*" || *tree && glob.chars().all(|letter| ".*?".contains(letter)),
        _ => true,
    };
    everything && layout.roots.iter().any(|root| root.is_within(&files.path))
}
