//! What a command that destroys something, or reaches past this machine, is aimed at. Its grant is bound to that.

use std::fmt;

use hermes_gate_action::paths::AbsPath;
use hermes_gate_action::redact::redact;
use hermes_gate_action::words::fits_any;
use hermes_gate_action::{Act, Action, Actor, Call, Class, Context, Effect, Part, Risk, Target, capability};
use serde::{Deserialize, Serialize};

/// Branches that others build on, and tags of releases.
const SHARED_BRANCHES: &str = "main master trunk default develop dev development next stable live prod production \
    preprod staging stage qa uat beta canary gh-pages release release/* release-* releases/* stable/* support/* refs/*";
/// The options with which a push takes more than the branches that it names.
const WIDE_PUSHES: [&str; 5] = ["--all", "--branches", "--mirror", "--tags", "--prune"];
const MAX_REF_BYTES: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Destination {
    /// Any branch of a remote that is not shared.
    WorkBranches {
        remote: String,
    },
    Branch {
        remote: String,
        name: String,
    },
    /// The command's operands and options.
    Words(String),
}

impl fmt::Display for Destination {
    /// As it follows the command's name.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WorkBranches { remote } => write!(out, " to work branches of {remote}"),
            Self::Branch { remote, name } => write!(out, " to {name} of {remote}"),
            Self::Words(words) if words.is_empty() => Ok(()),
            Self::Words(words) => write!(out, " with `{words}`"),
        }
    }
}

/// Whether a grant for `act` must name where it goes.
pub(super) fn is_bound(act: &Act) -> bool {
    let names_host = act.targets.iter().any(|target| matches!(target, Target::Host(_) | Target::Recipient(_)));
    act.risk == Risk::Destructive || act.risk == Risk::Outward && act.class >= Class::ExternalWrite && !names_host
}

/// One part of a call, with what is needed to tell where it goes.
#[derive(Clone, Copy)]
pub(super) struct Located<'a> {
    pub(super) call: &'a Call,
    pub(super) action: &'a Action,
    pub(super) part: &'a Part,
    pub(super) context: Context<'a>,
}

impl Located<'_> {
    /// Where `act` goes; `None` if that can't be told, or can't be stored.
    pub(super) fn destinations(self, act: &Act) -> Option<Vec<Destination>> {
        if !self.is_push(act) || self.pushes_widely() {
            return Some(vec![Destination::Words(self.words(act)?)]);
        }
        let remote = remote_of(act);
        let Some(branches) = self.pushed_branches(act) else {
            // With no repository to look at, the same words are the best that can be said.
            return self.git_folder().is_none().then(|| Some(vec![Destination::Words(self.words(act)?)]))?;
        };
        let destination = |name: String| match act.risk == Risk::Destructive || self.is_shared(&name, remote) {
            true => Destination::Branch { remote: remote.into(), name },
            false => Destination::WorkBranches { remote: remote.into() },
        };
        Some(branches.into_iter().map(destination).collect())
    }

    /// What the part is aimed at beyond its own words; `None` if that could be anything.
    pub(super) fn implied_words(self) -> Option<Vec<String>> {
        let mut words = Vec::new();
        for effect in &self.part.effects {
            let Effect::Act(act) = effect else { continue };
            if self.is_push(act) {
                words.extend(self.pushed_branches(act).filter(|_| !self.pushes_widely())?);
                words.push(remote_of(act).into());
            }
            words.extend(act.targets.iter().filter_map(|target| match target {
                Target::Package(name) | Target::Host(name) | Target::Name(name) => Some(name.clone()),
                _ => None,
            }));
        }
        Some(words)
    }

    fn is_push(self, act: &Act) -> bool {
        act.capability == capability::GIT_PUSH && self.part.actor == Actor::Program("git push".into())
    }

    fn pushes_widely(self) -> bool {
        self.part.arguments.options.iter().any(|(name, _)| WIDE_PUSHES.contains(&&**name))
    }

    /// Prose, such as a title or a comment, is no target of what can be undone.
    fn words(self, act: &Act) -> Option<String> {
        if redact(&self.part.text) != self.part.text {
            return None;
        }
        let counts = |text: &str| act.risk == Risk::Destructive || !text.contains(char::is_whitespace);
        let mut words = Vec::new();
        for operand in &self.part.arguments.operands {
            let text = operand.text()?;
            // The replies of one review differ only in the comment that each answers.
            let thread = text.split_once("/comments/").filter(|_| act.capability == capability::PR_UPDATE);
            words.extend(counts(text).then(|| thread.map_or(text.into(), |(review, _)| format!("{review}/comments"))));
        }
        for (name, value) in &self.part.arguments.options {
            match value {
                Some(value) => {
                    words.extend(Some(value.text()?).filter(|it| counts(it)).map(|it| format!("{name} {it}")))
                }
                None => words.push(name.to_string()),
            }
        }
        // The folder from which it deploys is among these.
        for target in &act.targets {
            if let Target::Name(name) = target
                && !self.part.text.contains(name)
            {
                words.push(name.clone());
            }
        }
        Some(words.join(" "))
    }

    fn pushed_branches(self, act: &Act) -> Option<Vec<String>> {
        let mut branches = Vec::new();
        for target in &act.targets {
            match target {
                Target::Branch(name) if name == "HEAD" || name == "@" => branches.push(self.current_branch()?),
                Target::Branch(name) if !name.is_empty() => branches.push(name.trim_start_matches("heads/").into()),
                Target::Branch(_) | Target::Unreadable => return None,
                _ => {}
            }
        }
        if branches.is_empty() {
            branches.push(self.current_branch()?);
        }
        Some(branches)
    }

    /// `None` unless the push is sure to run in the shell's repository, on the branch that it is on now.
    fn current_branch(self) -> Option<String> {
        let cwd = self.context.cwd;
        let words: Vec<_> =
            self.call.text("command")?.split(|c: char| c.is_whitespace() || ";&|()'\"".contains(c)).collect();
        let entered = words
            .windows(2)
            .filter_map(|pair| if let ["cd" | "pushd" | "-C", folder] = pair { Some(*folder) } else { None });
        let moves =
            entered.chain(self.call.text("workdir")).any(|folder| folder.is_empty() || cwd.join(folder) != *cwd);
        let switches = |effect: &Effect| matches!(effect, Effect::Act(act) if act.capability == capability::GIT_BRANCH);
        let in_script = self.part.callers.iter().any(|caller| caller.runs_script);
        let redirected = self.part.arguments.options.iter().any(|(name, _)| name == "--git-dir");
        if moves || in_script || redirected || self.action.effects().any(switches) {
            return None;
        }
        self.reference("HEAD")?.strip_prefix("refs/heads/").map(str::to_owned)
    }

    fn is_shared(self, branch: &str, remote: &str) -> bool {
        let is_version =
            branch.trim_start_matches('v').split_once('.').is_some_and(|(major, _)| major.parse::<u32>().is_ok());
        let default = || self.reference(&format!("refs/remotes/{remote}/HEAD"));
        is_version
            || fits_any(SHARED_BRANCHES, &branch.to_ascii_lowercase())
            || default().is_some_and(|default| default == format!("refs/remotes/{remote}/{branch}"))
    }

    /// What the symbolic reference `name` stands for.
    fn reference(self, name: &str) -> Option<String> {
        let text = self.context.disk.read(self.git_folder()?.join(name).as_str(), MAX_REF_BYTES)?;
        Some(text.strip_prefix("ref:")?.trim().into())
    }

    fn git_folder(self) -> Option<AbsPath> {
        let Context { cwd, disk, .. } = self.context;
        let top = cwd
            .ancestors()
            .map(|folder| cwd.join(folder))
            .find(|top| disk.entry(top.join(".git").as_str()).is_some())?;
        // In a further working tree, `.git` is a file that names the folder.
        let linked = disk.read(top.join(".git").as_str(), MAX_REF_BYTES);
        Some(top.join(linked.as_deref().and_then(|text| text.strip_prefix("gitdir:")).map_or(".git", str::trim)))
    }
}

fn remote_of(act: &Act) -> &str {
    let named = act.targets.iter().find_map(|target| if let Target::Remote(name) = target { Some(name) } else { None });
    named.map_or("origin", String::as_str)
}
