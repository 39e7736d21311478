//! Types of request.

use hermes_gate_action::paths::{AbsPath, Extent, Files, Layout, Zone};
use hermes_gate_action::{Access, Act, Actor, Effect, Part, Risk, Target, Unknown, capability};
use serde::{Deserialize, Serialize};

use crate::fact::Fact;
use crate::guards::host_of;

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
    /// A program with its subcommand.
    Program {
        name: String,
        privileged: bool,
    },
    /// A program with any subcommand. Only the user types these, and only to deny or ask.
    Family(String),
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
                Subject::Place(_, path, depth) => *depth != Depth::Itself && layout.zone(path) != Zone::Outside,
                _ => false,
            }
    }

    pub(super) fn place(access: Access, path: &AbsPath, depth: Depth, risk: Risk) -> Self {
        Self { subject: Subject::Place(access, path.clone(), depth), risk }
    }

    /// The workspace, or the folder elsewhere, in which `files` lie.
    pub(super) fn around(access: Access, files: &Files, risk: Risk, layout: &Layout) -> Self {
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
            Actor::Program(name) => {
                Subject::Program { name: name.to_string(), privileged: part.effects.iter().any(is_privilege) }
            }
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

pub(super) fn is_privilege(effect: &Effect) -> bool {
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
