//! The other worktrees of the workspace's repository, in which work is as ordinary as in the workspace.

use super::{AbsPath, Disk, Entry, Zone};
use crate::Context;

/// The most bytes of a file that holds one path.
const POINTER_BYTES: usize = 4096;

impl Context<'_> {
    /// The path in the workspace that `path` stands for, if it lies outside, in another worktree of the repository.
    pub fn counterpart(&self, path: &AbsPath) -> Option<AbsPath> {
        if self.layout.zone(path) != Zone::Outside || path.is_stream() {
            return None;
        }
        let (top, repository) = checkout(path, self.disk).filter(|(top, _)| !self.layout.home.is_within(top))?;
        let own = self.layout.roots.iter().filter_map(|root| checkout(root, self.disk));
        let below = format!("./{}", path.relative_to(&top)?);
        let mut places = own.filter(|(_, own)| *own == repository).map(|(own_top, _)| own_top.join(&below));
        places.find(|place| self.layout.zone(place) == Zone::Workspace)
    }
}

/// The top of the worktree that holds `path`, and the folder of its repository.
fn checkout(path: &AbsPath, disk: &dyn Disk) -> Option<(AbsPath, AbsPath)> {
    let (top, entry) =
        path.ancestors().find_map(|top| Some((path.join(top), disk.entry(path.join(top).join(".git").as_str())?)))?;
    let link = top.join(".git");
    if entry == Entry::Folder {
        return Some((top, link));
    }
    let pointed_to = |file: &AbsPath| {
        let text = disk.read(file.as_str(), POINTER_BYTES)?;
        Some(file.join("..").join(text.trim_start_matches("gitdir:").trim()).real(disk))
    };
    // Anyone can write a `.git` file, so the repository must name the worktree too.
    let record = pointed_to(&link).filter(|record| pointed_to(&record.join("gitdir")).as_ref() == Some(&link))?;
    (record.join("..").name() == "worktrees").then(|| (top, record.join("../..")))
}
