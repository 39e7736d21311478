//! A Hermes profile: its folders, variables and the gate's configuration.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hermes_gate_action::paths::{AbsPath, Disk, Layout};
use hermes_gate_policy::{Config, OwnPlaces, Sources};

use crate::disk::RealDisk;

pub(crate) struct HermesProfile {
    pub(crate) home: AbsPath,
    /// The profile's folder.
    pub(crate) hermes_home: AbsPath,
    pub(crate) temp: Vec<AbsPath>,
    /// This process's variables, without the empty ones.
    pub(crate) env: BTreeMap<String, String>,
}

#[derive(Default, clap::Args)]
pub(crate) struct ProfileArg {
    /// The Hermes profile [default: the one that `hermes` uses]
    #[arg(short, long, global = true, value_name = "NAME")]
    profile: Option<String>,
}

impl ProfileArg {
    /// The named profile; or the one in `HERMES_HOME`; or the one that `hermes profile use` chose.
    pub(crate) fn profile(&self) -> Result<HermesProfile> {
        let inherited = HermesProfile::inherited()?;
        let folder = &inherited.hermes_home;
        let root = folder.parent().filter(|parent| parent.name() == "profiles").map(|parent| parent.join(".."));
        let chosen = match (&self.profile, &root) {
            (Some(name), _) => Some(name.clone()),
            (None, Some(_)) => return Ok(inherited),
            (None, None) => RealDisk.read(folder.join("active_profile").as_str(), 1024),
        };
        let root = root.unwrap_or_else(|| folder.clone());
        let hermes_home = match chosen.as_deref().map(str::trim) {
            None | Some("" | "default") => root,
            Some(name) => {
                let folder = root.join("profiles").join(name);
                let exists = folder.name() == name && RealDisk.entry(folder.as_str()).is_some();
                ensure!(exists, "there is no Hermes profile `{name}` in {root}/profiles");
                folder
            }
        };
        Ok(HermesProfile { hermes_home, ..inherited })
    }
}

impl HermesProfile {
    /// The profile in `HERMES_HOME` itself, for a process that Hermes started.
    pub(crate) fn inherited() -> Result<Self> {
        let variables =
            std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let env: BTreeMap<_, _> = variables.filter(|(_, value)| !value.trim().is_empty()).collect();
        let home = absolute(&std::env::home_dir().context("the home folder is not known; set HOME")?)?;
        let hermes_home = match env.get("HERMES_HOME") {
            Some(folder) => absolute(Path::new(folder.trim()))?,
            None if cfg!(windows) => {
                home.join(env.get("LOCALAPPDATA").map_or("AppData/Local", String::as_str)).join("hermes")
            }
            None => home.join(".hermes"),
        };
        Ok(Self { temp: absolute(&std::env::temp_dir()).into_iter().collect(), home, hermes_home, env })
    }

    /// The configuration in the current folder, as it is on the disk now.
    pub(crate) fn config(&self) -> Config {
        self.read(Config::load)
    }

    /// `AGENTSFENCE_HOME`.
    pub(crate) fn state_home(&self) -> AbsPath {
        self.read(hermes_gate_policy::state_home)
    }

    fn read<T>(&self, reader: fn(Sources<'_>) -> T) -> T {
        let layout = self.layout(&absolute(Path::new(".")).unwrap_or_else(|_| self.home.clone()));
        reader(Sources { layout: &layout, hermes_home: &self.hermes_home, env: &self.env, disk: &RealDisk })
    }

    /// The layout with `root` as the workspace.
    pub(crate) fn layout(&self, root: &AbsPath) -> Layout {
        Layout::new(vec![root.clone()], self.home.clone(), self.temp.clone(), &RealDisk)
    }
}

/// This program, which the agent must not replace.
pub(crate) fn own_places() -> OwnPlaces {
    let program = std::env::current_exe().ok().and_then(|program| absolute(&program).ok());
    OwnPlaces { paths: program.into_iter().collect(), ..OwnPlaces::default() }
}

/// `path`, taken from the current folder.
pub(crate) fn absolute(path: &Path) -> Result<AbsPath> {
    let whole = std::path::absolute(path).with_context(|| format!("can't find the folder {}", path.display()))?;
    whole.to_str().and_then(AbsPath::new).with_context(|| format!("the path {} is not Unicode", whole.display()))
}
