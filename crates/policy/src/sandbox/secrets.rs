//! The secrets that a confined command can't read, beyond those that the guards list, and the few that it can.

use hermes_gate_action::paths::{AbsPath, Disk, Entry, Extent, Files, Layout, Zone};
use hermes_gate_action::{Access, Action, Actor, Call, Effect, Part};

use crate::fact::Fact;
use crate::guards::is_credential;
use crate::judge::Judge;
use crate::{Mode, Situation, Verdict};

/// How many of the folders beside the workspace are looked into.
const MAX_NEIGHBOURS: usize = 256;

/// Reads are not watched, so each secret that a grant, a rule or a request opens is found beforehand.
pub(super) fn granted(call: &Call, situation: Situation<'_>) -> Vec<AbsPath> {
    let Situation { task, context, guards, .. } = situation;
    let is_abroad = |path: &AbsPath| context.layout.zone(path) != Zone::Workspace;
    let mut named = Vec::from_iter(situation.readable_places().filter(|path| is_abroad(path)).cloned());
    for files in task.named_files().filter(|files| is_abroad(&files.path)) {
        files.walk(context.disk, |_| true, |path, _| named.push(path));
        named.push(files.path);
    }
    // A grant for the call itself says nothing about what else it may read.
    let reading = Call { tool: call.tool.clone(), args: Default::default() };
    named.retain(|path| {
        let effect = Effect::File(Access::Read, Files { path: path.clone(), extent: Extent::One, via: None });
        if guards.inspect(&effect, context).is_none() || context.disk.entry(path.as_str()) != Some(Entry::File) {
            return false;
        }
        let part = Part::new(path.to_string(), Actor::Shell, vec![effect]);
        let action = Action { parts: vec![part.clone()] };
        let judge = Judge::new(&reading, &action, Situation { mode: Mode::AutoApprove, ..situation });
        let mut is_open = true;
        Fact::each(&part, &action, situation, |fact| is_open &= judge.rule_on(&fact).verdict == Verdict::Allow);
        is_open
    });
    named
}

/// The guards know those of the profile in use, and the others by name alone.
pub(super) fn of_other_profiles(Situation { context, config, .. }: Situation<'_>) -> Vec<AbsPath> {
    let main = context.layout.home.join(".hermes");
    let profiles = children(&main.join("profiles"), context.disk).map(|(profile, _)| profile).chain([main.clone()]);
    let others = profiles.filter(|profile| *profile != config.hermes_home);
    others.flat_map(|profile| [".env", "auth.json", "agentsfence"].map(|name| profile.join(name))).collect()
}

/// Those at the top of each repository that lies beside the workspace, or beside one of the `projects` that hold it.
pub(super) fn of_other_projects(layout: &Layout, projects: &[AbsPath], disk: &dyn Disk) -> Vec<AbsPath> {
    let mut around = Vec::from_iter(layout.roots.iter().chain(projects).filter_map(AbsPath::parent));
    around.retain(|folder| !layout.temp.contains(folder));
    around.sort();
    around.dedup();
    let beside = around.iter().flat_map(|folder| children(folder, disk)).filter(|(folder, entry)| {
        *entry == Entry::Folder && layout.zone(folder) == Zone::Outside && !projects.contains(folder)
    });
    let others = beside.take(MAX_NEIGHBOURS).filter(|(top, _)| disk.entry(top.join(".git").as_str()).is_some());
    let files = others.flat_map(|(top, _)| children(&top, disk)).filter(|(_, entry)| *entry == Entry::File);
    let mut secrets = Vec::from_iter(files.map(|(file, _)| file).filter(|file| is_credential(file, disk)));
    // A project's own `.env` may be a link to its neighbour's.
    let own = layout.roots.iter().filter(|_| !secrets.is_empty()).flat_map(|root| children(root, disk));
    let shared = Vec::from_iter(own.filter(|it| matches!(it.1, Entry::Link(_))).map(|(link, _)| link.real(disk)));
    secrets.retain(|secret| !shared.contains(secret));
    secrets
}

fn children(folder: &AbsPath, disk: &dyn Disk) -> impl Iterator<Item = (AbsPath, Entry)> + use<> {
    let (folder, listed) = (folder.clone(), disk.list(folder.as_str()).unwrap_or_default());
    listed.into_iter().map(move |(name, entry)| (folder.join(&name), entry))
}
