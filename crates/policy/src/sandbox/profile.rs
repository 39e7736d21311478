//! What an allowed call brings to the sandbox.

use hermes_gate_action::needs::{ALWAYS, KNOWN, Key, Liberty, Need};
use hermes_gate_action::paths::{AbsPath, Extent, Files, Layout, Zone};
use hermes_gate_action::{Access, Action, Call, Context, Effect, Target};
use serde::{Deserialize, Serialize};

use super::network::host_in;
use super::places::Opening;
use super::repository::{self, Repository};
use super::{runs_commands, secrets};
use crate::Situation;
use crate::fact::Fact;

/// The bounds of one call, as far as they depend on the call and the chat. It travels to the supervisor as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    pub(super) layout: Layout,
    pub(super) state_home: AbsPath,
    /// The `.git` folders that the call works on.
    pub(super) repositories: Vec<AbsPath>,
    /// The tops of repositories that hold the workspace. Builds put their output there.
    pub(super) projects: Vec<AbsPath>,
    /// The secrets that are found only by a look at the disk.
    pub(super) hidden: Vec<AbsPath>,
    /// The secrets that this call may read.
    pub(super) readable: Vec<AbsPath>,
    /// What the call says it changes.
    pub(super) named: Vec<Opening>,
    pub(super) hosts: Vec<String>,
    pub(super) own_ports: Vec<u16>,
    /// Sections of the table of needs.
    pub(super) needs: Vec<String>,
    /// Whether a rule or a limit may cover what is otherwise free. The gate then sees that too.
    pub(super) restricted: bool,
}

impl Profile {
    /// The profile for `call`, which is allowed.
    pub fn new(call: &Call, action: &Action, situation: Situation<'_>) -> Self {
        let Situation { context, guards, config, .. } = situation;
        let layout = context.layout;
        let matching = guards.matching_secrets(context).into_iter().filter(|it| layout.zone(it) != Zone::Workspace);
        let mut profile = Self {
            layout: layout.clone(),
            state_home: config.state_home.clone(),
            repositories: Vec::new(),
            projects: Vec::new(),
            hidden: matching.chain(secrets::of_other_profiles(situation)).collect(),
            readable: config.files.iter().filter(|file| file.is_within(&config.state_home)).cloned().collect(),
            named: Vec::new(),
            hosts: Vec::new(),
            own_ports: guards.own_ports().to_vec(),
            needs: Vec::new(),
            restricted: is_restricted(situation),
        };
        for part in &action.parts {
            Fact::each(part, action, situation, |fact| profile.take_in(&fact));
        }
        if runs_commands(call) {
            profile.readable.extend(secrets::granted(call, situation));
            profile.meet_needs(action, context);
        }
        profile.needs.push(ALWAYS.into());
        profile
    }

    fn take_in(&mut self, fact: &Fact<'_>) {
        match fact.effect {
            Effect::File(access, files) => {
                // The verdict has passed each of the guarded places that the effect reaches.
                let places = fact.alarm.iter().flat_map(|alarm| &alarm.places);
                if *access >= Access::Write {
                    let Files { path, extent, .. } = files.clone();
                    self.named.push(Opening { access: *access, path, extent });
                    let whole = |path: &AbsPath| Opening { access: *access, path: path.clone(), extent: Extent::Tree };
                    self.named.extend(places.clone().filter(|place| **place != files.path).map(whole));
                }
                self.readable.extend(places.filter(|_| fact.alarm.as_ref().is_some_and(|alarm| alarm.secret)).cloned());
            }
            Effect::Fetch(url) => self.hosts.extend(host_in(url)),
            Effect::Act(act) => self.hosts.extend(act.targets.iter().filter_map(|target| match target {
                Target::Host(address) => host_in(address),
                Target::Remote(address) | Target::Package(address) if address.contains(':') => host_in(address),
                _ => None,
            })),
            Effect::Unknown(_) => {}
        }
    }

    fn meet_needs(&mut self, action: &Action, context: Context<'_>) {
        let layout = context.layout;
        let is_below = |cwd: &&AbsPath| layout.zone(cwd) == Zone::Workspace && !layout.roots.contains(cwd);
        let cwd = Some(context.cwd).filter(is_below).map(|cwd| cwd.real(context.disk));
        let folders = layout.roots.iter().chain(&cwd);
        let mut found: Vec<_> = folders.filter_map(|folder| Repository::around(folder, context)).collect();
        // A command can make a repository below the workspace, and point it anywhere.
        found.retain(|it| layout.roots.iter().any(|root| root.is_within(&it.top) || it.store.is_within(root)));
        found.dedup_by(|one, other| one.store == other.store);
        let git_configuration = std::cell::LazyCell::new(|| {
            let texts = found.iter().map(|repository| repository.configuration(context));
            texts.chain([repository::user_configuration(context)]).collect::<Vec<_>>().join("\n")
        });
        let in_lower_case = std::cell::LazyCell::new(|| git_configuration.to_lowercase());

        let is_known = !action.effects().any(|effect| matches!(effect, Effect::Unknown(_)));
        let needs = Need::all().iter().filter(|need| {
            let called_for = action.parts.iter().any(|part| need.is_for(part));
            (called_for || is_known && need.words(Key::For).any(|word| word == KNOWN))
                && need.words(Key::When).all(|word| in_lower_case.contains(word))
        });
        let needs: Vec<_> = needs.collect();
        if needs.iter().any(|need| need.gives(Liberty::Remotes)) {
            let base = found.first().map_or(context.cwd, |repository| &repository.top);
            for address in repository::remotes(&git_configuration) {
                self.add_remote(address, Context { cwd: base, ..context });
            }
            named_remotes(action).for_each(|address| self.add_remote(address, context));
        }
        self.needs.extend(needs.iter().map(|need| need.name.into()));
        for repository @ Repository { top, store } in &found {
            self.layout.roots.extend(repository.worktrees(context));
            self.repositories.push(store.clone());
            self.projects.extend((!layout.home.is_within(top)).then(|| top.clone()));
        }
    }

    fn add_remote(&mut self, address: &str, context: Context<'_>) {
        match address.strip_prefix("file://").or((!address.contains(':')).then_some(address)) {
            Some(path) => {
                let folder = context.cwd.join(&context.layout.expand_home(path));
                self.repositories.extend(repository::store_at(&folder, context));
            }
            None => self.hosts.extend(host_in(address)),
        }
    }
}

fn named_remotes(action: &Action) -> impl Iterator<Item = &str> {
    let acts = action.effects().filter_map(|effect| if let Effect::Act(act) = effect { Some(act) } else { None });
    acts.flat_map(|act| &act.targets)
        .filter_map(|it| if let Target::Remote(to) = it { Some(to.as_str()) } else { None })
}

fn is_restricted(situation: Situation<'_>) -> bool {
    situation.has_holds() || situation.guards.protects_patterns() || situation.task.has_limits()
}
