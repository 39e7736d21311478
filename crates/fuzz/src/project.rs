//! A project on a disk in memory, in which calls are judged.

use std::collections::BTreeMap;

use hermes_gate_action::paths::{AbsPath, Footprint, Layout, MemoryDisk};
use hermes_gate_action::{Call, analyze};
use hermes_gate_policy::task::TaskPolicy;
use hermes_gate_policy::{Config, Decision, Guards, Mode, OwnPlaces, Situation, Sources, decide};

pub struct Project {
    pub disk: MemoryDisk,
    layout: Layout,
    footprint: Footprint,
    config: Config,
    guards: Guards,
    task: TaskPolicy,
}

impl Project {
    /// `files` lie in the workspace, `/ws`.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let usual = [(".git/HEAD", "ref: refs/heads/main\n"), (".env", "A=1"), ("src/a.ts", ""), ("db/1.sql", "")];
        let disk = MemoryDisk::default().file("/home/u/.ssh/id_rsa", "").link("/ws/out", "/home/u");
        let disk = usual.iter().chain(files).fold(disk, |disk, (name, text)| disk.file(&format!("/ws/{name}"), text));
        let home = AbsPath::new("/home/u").unwrap();
        let layout = Layout::new(vec![home.join("/ws")], home.clone(), Vec::new(), &disk);
        let (hermes_home, env, footprint) = (&home.join(".hermes"), &BTreeMap::new(), Footprint::default());
        let config = Config::load(Sources { layout: &layout, hermes_home, env, disk: &disk });
        let guards = Guards::new(&config, config.context(&layout, &disk, &footprint), &OwnPlaces::default());
        Self { disk, layout, footprint, config, guards, task: TaskPolicy::default() }
    }

    pub fn situation(&self, mode: Mode) -> Situation<'_> {
        let context = self.config.context(&self.layout, &self.disk, &self.footprint);
        Situation::new(mode, context, &self.config, &self.guards, &self.task)
    }
}

thread_local! {
    /// With no file of the input's.
    pub static PLAIN: Project = Project::with(&[]);
}

/// `text` is a tool's name and its JSON, or else a command.
pub fn call(text: &str) -> Call {
    let (tool, args) = text.split_once(' ').unwrap_or_default();
    serde_json::from_str(args).map_or_else(|_| Call::terminal(text), |args| Call { tool: tool.into(), args })
}

pub fn judge(call: &Call, situation: Situation<'_>) -> Decision {
    decide(call, &analyze(call, situation.context), situation)
}

/// The first lines of `input`, and last all the rest.
pub fn fields<const N: usize>(input: &str) -> [&str; N] {
    let mut lines = input.splitn(N, '\n');
    std::array::from_fn(|_| lines.next().unwrap_or_default())
}
