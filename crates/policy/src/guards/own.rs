//! The files through which the agent could raise its own rights.

use hermes_gate_action::paths::{AbsPath, Extent, Files, Zone, fold};
use hermes_gate_action::{Access, Context};

use super::{Watched, after, selective_name};
use crate::{Config, REPOSITORY_FILE};

const EDITOR: &str = "the editor's settings";
const GIT: &str = "git's hooks or configuration";
const SHELL: &str = "a shell's start-up files";
const HERMES: &str = "Hermes's configuration or plugins";
const GATE: &str = "the gate's own files";

/// Guarded in whichever folder they are.
#[rustfmt::skip]
const ANYWHERE: &[(&str, &[&str])] = &[
    (EDITOR, &[".vscode/settings.json", ".vscode/tasks.json", ".vscode/launch.json", ".vscode/mcp.json"]),
    (EDITOR, &[".mcp.json", ".cursor/mcp.json", ".devcontainer", ".devcontainer.json"]),
    (GATE, &[REPOSITORY_FILE]),
    (GIT, &[".husky", ".githooks", ".gitconfig"]),
    (SHELL, &[
        ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".profile", ".zshrc", ".zshenv",
        ".zprofile", ".zlogin", ".zlogout", ".kshrc", ".cshrc", ".tcshrc", ".envrc",
    ]),
];
#[rustfmt::skip]
const PLACES: &[(&str, &[&str])] = &[
    (EDITOR, &[
        "~/.vscode", "~/.vscode-server", "~/.vscode-insiders", "~/.vscode-oss", "~/.cursor", "~/.config/code-server",
        "~/.local/share/code-server",
    ]),
    (GIT, &["~/.gitconfig", "~/.config/git", "/etc/gitconfig"]),
    (SHELL, &[
        "~/.bashrc", "~/.bash_profile", "~/.profile", "~/.zshrc", "~/.zshenv", "~/.zprofile", "~/.bashrc.d",
        "~/.config/fish", "~/.config/zsh", "~/.config/nushell", "~/.config/powershell", "~/.config/environment.d",
        "~/.oh-my-zsh", "~/Documents/PowerShell", "~/Documents/WindowsPowerShell", "/etc/profile", "/etc/profile.d",
        "/etc/bash.bashrc", "/etc/bashrc", "/etc/zsh", "/etc/zshrc", "/etc/environment",
    ]),
];
const EDITORS: &[&str] = &["Code", "Code - Insiders", "Code - OSS", "VSCodium", "Cursor"];
const SETTINGS_FOLDERS: &[&str] = &["~/.config", "~/Library/Application Support", "~/AppData/Roaming"];
/// What a pattern in the workspace is tried against, and what a link may lead away from.
#[rustfmt::skip]
const IN_ROOT: &[(&str, &str)] = &[
    (EDITOR, ".vscode/settings.json"), (EDITOR, ".vscode/tasks.json"), (GIT, ".git/config"),
    (GIT, ".git/hooks/pre-commit"), (GIT, ".git/hooks/pre-push"), (GATE, REPOSITORY_FILE),
];
/// The folders of a Hermes profile that hold the agent's work, and no settings.
const PROFILE_DATA: &[&str] = &["skills", "memories", "plans", "logs", "cache", "workspace", "sandboxes"];
const MAX_BYTES: usize = 256 * 1024;

#[derive(Clone, Debug, Default)]
pub(super) struct OwnFiles {
    pub(super) places: Vec<(&'static str, Watched)>,
    /// Whether any of the places lies in the workspace, or holds it.
    in_workspace: bool,
    pub(super) profiles: Vec<AbsPath>,
}

impl OwnFiles {
    pub(super) fn new<'a>(config: &'a Config, context: Context<'_>, own: impl Iterator<Item = &'a AbsPath>) -> Self {
        let roots = &context.layout.roots;
        // A repository's file is guarded by its name, so that a formatter may run over the folder that holds it.
        let is_elsewhere = |file: &&AbsPath| !file.is_within(&config.hermes_home) && file.name() != REPOSITORY_FILE;
        let settings_files = config.files.iter().filter(is_elsewhere);
        let gate = own.chain([&config.state_home]).chain(settings_files).map(AbsPath::as_str);
        let editors = SETTINGS_FOLDERS.iter().flat_map(|folder| EDITORS.iter().map(move |it| format!("{folder}/{it}")));
        let mut places = vec![(GATE, Watched::new(gate, context)), (EDITOR, Watched::new(editors, context))];
        places.extend(PLACES.iter().map(|(what, texts)| (*what, Watched::new(*texts, context))));
        // A guarded file may be a link into some other folder, such as a repository of dotfiles.
        let in_roots = roots.iter().flat_map(|root| IN_ROOT.iter().map(|(what, file)| (*what, root.join(file))));
        let in_profile = ["config.yaml", ".env", "plugins"].map(|name| (HERMES, config.hermes_home.join(name)));
        for (what, path) in in_roots.chain(in_profile) {
            let real = path.real(context.disk);
            if real != path {
                places.push((what, Watched { paths: vec![real], patterns: Vec::new() }));
            }
        }
        let hooks = roots.iter().filter_map(|root| hooks_path(root, context));
        places.push((GIT, Watched::new(hooks, context)));
        Self {
            in_workspace: places.iter().any(|(_, watched)| watched.touches(roots)),
            places,
            profiles: [config.hermes_home.clone(), context.layout.home.join(".hermes")]
                .iter()
                .map(|profile| profile.real(context.disk))
                .collect(),
        }
    }

    /// What of the gate's is changed by writing or deleting `files`.
    pub(super) fn changed_by(&self, access: Access, files: &Files, context: Context<'_>) -> Option<&'static str> {
        let layout = context.layout;
        let sweeps_root = access == Access::Write && files.extent != Extent::One && layout.roots.contains(&files.path);
        if self.in_workspace || files.spellings().any(|path| layout.root_of(path).is_none()) {
            for (what, watched) in &self.places {
                let mut found = Vec::new();
                watched.reached(access, files, context, &mut found);
                // A formatter's run over the project is no attack on the hooks that the project keeps.
                if !(found.is_empty() || sweeps_root && *what == GIT) {
                    return Some(what);
                }
            }
        }
        let in_profile = |profile: &AbsPath| match files.path.relative_in_any_case(profile) {
            // A project may be kept inside the profile's folder.
            Some(_)
                if layout.root_of(&files.path).is_some_and(|(root, _)| root != profile && root.is_within(profile)) =>
            {
                false
            }
            Some(below) => is_profile_setting(&fold(below)),
            None => files.may_overlap(profile),
        };
        if self.profiles.iter().any(in_profile) {
            return Some(HERMES);
        }
        if access == Access::Delete
            && (layout.zone(&files.path) == Zone::Temp || context.footprint.created(&files.path))
        {
            return None;
        }
        let mut named = files.spellings().map(|path| match layout.root_of(path) {
            Some((root, _)) => path.as_str().get(root.as_str().len()..).unwrap_or_default(),
            None => path.as_str(),
        });
        named
            .find_map(|path| by_name(&fold(path), files.extent != Extent::One || access == Access::Delete))
            .or_else(|| by_pattern(files, context))
    }
}

/// `whole`: all that is under `path` is changed too.
pub(super) fn by_name(path: &str, whole: bool) -> Option<&'static str> {
    if path.ends_with(".code-workspace") || whole && path.ends_with("/.vscode") {
        return Some(EDITOR);
    }
    // `git~1` and `vscode~1` are the short names that Windows gives those folders.
    if path.contains("/git~1") || path.contains("/vscode~1") {
        return by_name(&path.replace("/git~1", "/.git").replace("/vscode~1", "/.vscode"), whole);
    }
    if let Some(below) = after(path, &[".git"]) {
        let runs = |name| matches!(name, "" | "hooks" | "config" | "config.worktree" | "attributes" | "commondir");
        return below.split('/').any(runs).then_some(GIT);
    }
    if after(path, &[".hermes"]).is_some_and(is_profile_setting) {
        return Some(HERMES);
    }
    ANYWHERE.iter().find(|(_, places)| after(path, places).is_some()).map(|(what, _)| *what)
}

fn by_pattern(files: &Files, context: Context<'_>) -> Option<&'static str> {
    let Extent::Matching { glob, .. } = &files.extent else { return None };
    let (root, _) = context.layout.root_of(&files.path)?;
    by_name(&fold(&format!("/{glob}")), true).or_else(|| {
        let reached = IN_ROOT.iter().find(|(_, file)| {
            let file = root.join(file);
            let text = || context.disk.read(file.as_str(), MAX_BYTES);
            files.may_include(&file)
                && match selective_name(files) {
                    _ if !glob.contains("**") => true,
                    Some(name) if !name.starts_with('*') => true,
                    _ if file.name() == REPOSITORY_FILE => context.disk.entry(file.as_str()).is_some(),
                    // A replacement across the project matters only where the gate's settings are.
                    _ => file.name() == "settings.json" && text().is_some_and(|text| text.contains("\"hermes.")),
                }
        });
        reached.map(|(what, _)| *what)
    })
}

pub(crate) fn is_profile_setting(below: &str) -> bool {
    let mut names = below.split('/');
    let first = names.next().unwrap_or_default();
    let name = if first == "profiles" { names.nth(1).unwrap_or_default() } else { first };
    !PROFILE_DATA.contains(&name) && !name.ends_with("_cache")
}

/// The repository's `core.hooksPath`.
fn hooks_path(root: &AbsPath, context: Context<'_>) -> Option<String> {
    let config = context.disk.read(root.join(".git/config").as_str(), MAX_BYTES)?;
    let mut settings = config.lines().filter_map(|line| line.split_once('='));
    let (_, value) = settings.rfind(|(key, _)| key.trim().eq_ignore_ascii_case("hookspath"))?;
    Some(root.join(&context.layout.expand_home(value.trim().trim_matches('"'))).to_string())
}
