//! Where a folder's git repository is kept, and where it pushes to.

use hermes_gate_action::Context;
use hermes_gate_action::paths::{AbsPath, Entry};

const MAX_BYTES: usize = 256 * 1024;

pub(super) struct Repository {
    /// The top of the working tree.
    pub(super) top: AbsPath,
    /// The `.git` folder. A worktree shares it with the main repository.
    pub(super) store: AbsPath,
}

impl Repository {
    /// The repository that holds `folder`, which has no link in it.
    pub(super) fn around(folder: &AbsPath, context: Context<'_>) -> Option<Self> {
        let disk = context.disk;
        let mut tops = folder.ancestors().filter_map(AbsPath::new).filter(|top| !context.layout.temp.contains(top));
        let (top, entry) = tops.find_map(|top| disk.entry(top.join(".git").as_str()).map(|entry| (top, entry)))?;
        let mut store = top.join(".git");
        if entry == Entry::File {
            store = top.join(disk.read(store.as_str(), MAX_BYTES)?.strip_prefix("gitdir:")?.trim());
            if let Some(common) = disk.read(store.join("commondir").as_str(), MAX_BYTES) {
                store = store.join(common.trim());
            }
        }
        let store = match entry {
            Entry::Folder => Some(store).filter(|store| is_store(store, context)),
            Entry::File | Entry::Link(_) => store_at(&store, context),
        };
        Some(Self { top, store: store? })
    }

    /// The tops of its other worktrees, in which work is as ordinary as in the workspace.
    pub(super) fn worktrees(&self, context: Context<'_>) -> Vec<AbsPath> {
        let records = self.store.join("worktrees");
        let linked = context.disk.list(records.as_str()).unwrap_or_default().into_iter().filter_map(|(name, _)| {
            let record = records.join(&name);
            record.join(context.disk.read(record.join("gitdir").as_str(), MAX_BYTES)?.trim()).parent()
        });
        let tops = linked.map(|top| top.real(context.disk)).chain(self.store.parent());
        tops.filter(|top| context.counterpart(top).is_some()).collect()
    }

    pub(super) fn configuration(&self, context: Context<'_>) -> String {
        context.disk.read(self.store.join("config").as_str(), MAX_BYTES).unwrap_or_default()
    }
}

/// The store of the repository at `folder`, bare or not.
pub(super) fn store_at(folder: &AbsPath, context: Context<'_>) -> Option<AbsPath> {
    [folder.clone(), folder.join(".git")].into_iter().find(|it| is_store(it, context)).map(|it| it.real(context.disk))
}

fn is_store(folder: &AbsPath, context: Context<'_>) -> bool {
    ["HEAD", "objects"].iter().all(|name| context.disk.entry(folder.join(name).as_str()).is_some())
}

pub(super) fn user_configuration(context: Context<'_>) -> String {
    let files = [".gitconfig", ".config/git/config"].map(|name| context.layout.home.join(name));
    files.iter().filter_map(|file| context.disk.read(file.as_str(), MAX_BYTES)).collect::<Vec<_>>().join("\n")
}

/// The addresses of the remotes and submodules in git's `configuration`, and those that it puts in their place.
pub(super) fn remotes(configuration: &str) -> impl Iterator<Item = &str> {
    configuration.lines().map(str::trim).filter_map(|line| match line.split_once('=') {
        Some((key, address)) if matches!(key.trim(), "url" | "pushurl") => Some(address.trim().trim_matches('"')),
        _ => line.strip_prefix("[url \"")?.strip_suffix("\"]"),
    })
}
