//! Where the policy files are.

use hermes_gate_action::paths::{AbsPath, Disk, Entry};

use super::Sources;
use super::reading::{is_blank, read_text};
use super::variables::Variables;
use super::yaml::Node;
use crate::Layer;

/// The name of a repository's file.
pub const REPOSITORY_FILE: &str = ".hermes-gate.yaml";
/// Names a file with a job's rules.
pub const JOB_VARIABLE: &str = "AGENTSFENCE_RULES";
/// Names a file that adds to the organisation's own, and so can only tighten.
pub const ORGANISATION_VARIABLE: &str = "AGENTSFENCE_ORGANISATION_FILE";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Presence {
    Optional,
    /// A variable names it.
    Required,
}

/// Every place to look at, the organisation's first.
pub(super) fn policy_files(sources: Sources<'_>, variables: &Variables<'_>) -> Vec<(Layer, AbsPath, Presence)> {
    let Sources { layout, disk, .. } = sources;
    let folders = layout.roots.iter().flat_map(|root| project_folders(root, disk));
    let layers = [
        (Layer::Organisation, system_files(&layout.home, disk), Presence::Optional),
        (Layer::Organisation, variables.policy_files(ORGANISATION_VARIABLE), Presence::Required),
        (Layer::Repository, folders.map(|folder| folder.join(REPOSITORY_FILE)).collect(), Presence::Optional),
        (Layer::Job, variables.policy_files(JOB_VARIABLE), Presence::Required),
    ];
    let mut places = Vec::new();
    for (layer, files, presence) in layers {
        for place in files.into_iter().map(|file| (layer, file, presence)) {
            if !places.contains(&place) {
                places.push(place);
            }
        }
    }
    places
}

/// An empty file is an error, since it may be one that is being written.
pub(super) fn open(file: &AbsPath, presence: Presence, disk: &dyn Disk) -> Result<Option<Node>, String> {
    match read_text(file, disk)? {
        None if presence == Presence::Required => Err(format!("{file} doesn't exist, though a variable names it")),
        None => Ok(None),
        Some(text) if is_blank(&text) => {
            Err(format!("{file}, line 1: it is empty; write `rules:` into it, or delete it"))
        }
        Some(text) => Node::parse_strictly(file, &text).map(Some),
    }
}

/// `root`, and each folder above it up to the top of its repository, if it lies in one.
pub fn project_folders(root: &AbsPath, disk: &dyn Disk) -> Vec<AbsPath> {
    let mut folders: Vec<_> = root.ancestors().map(|folder| root.join(folder)).collect();
    let top = folders.iter().position(|folder| disk.entry(folder.join(".git").as_str()).is_some());
    folders.truncate(top.unwrap_or(0) + 1);
    folders
}

/// Where the system keeps the organisation's file. No variable has a say in this.
fn system_files(home: &AbsPath, disk: &dyn Disk) -> Vec<AbsPath> {
    if home.is_windows() {
        return vec![home.join("C:/ProgramData/Hermes/gate.yaml")];
    }
    let on_macos = disk.entry("/Library") == Some(Entry::Folder);
    let macos = on_macos.then(|| home.join("/Library/Application Support/Hermes/gate.yaml"));
    macos.into_iter().chain([home.join("/etc/hermes/gate.yaml")]).collect()
}
