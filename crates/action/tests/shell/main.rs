//! Shell commands and inline code, from text to effects.

#![cfg(test)]

#[cfg(unix)]
mod bash;
mod cells;
mod examples;
mod fuzz;
mod limits;
mod projects;
mod tasks;

use hermes_gate_action::paths::{AbsPath, Disk, Extent, Footprint, Layout, MemoryDisk};
use hermes_gate_action::tools::ToolMap;
use hermes_gate_action::{Action, Call, Context, Effect, Risk, analyze};

/// A workspace, and what the agent has left in it.
struct World<D = MemoryDisk> {
    disk: D,
    layout: Layout,
    footprint: Footprint,
}

impl<D: Disk> World<D> {
    fn at(root: &str, home: &str, disk: D) -> Self {
        let [root, home] = [root, home].map(|path| AbsPath::new(path).expect("an absolute path"));
        Self { layout: Layout::new(vec![root], home, Vec::new(), &disk), disk, footprint: Footprint::default() }
    }

    fn new(disk: D) -> Self {
        Self::at("/workspace", "/home/user", disk)
    }

    fn with_context<T>(&self, work: impl FnOnce(Context<'_>) -> T) -> T {
        let (layout, tools) = (&self.layout, &ToolMap::default());
        work(Context { layout, cwd: &layout.roots[0], disk: &self.disk, footprint: &self.footprint, tools })
    }

    fn run(&self, command: &str) -> Action {
        self.with_context(|context| analyze(&Call::terminal(command), context))
    }

    /// An effect in the notation of `knowledge/README.md`.
    fn show(&self, effect: &Effect) -> String {
        match effect {
            Effect::File(access, files) => {
                let shown = self.layout.display_files(files).replace("/workspace", ".");
                let below = matches!(files.extent, Extent::Tree | Extent::Matching { tree: true, .. });
                let path = if below { format!("{}/**", shown.trim_end_matches('/')) } else { shown };
                format!("{}:{path}", format!("{access:?}").to_lowercase())
            }
            Effect::Fetch(_) => "fetch".into(),
            Effect::Act(act) => format!("{}{}", act.capability, if act.risk > Risk::Ordinary { "!" } else { "" }),
            Effect::Unknown(_) => "unknown".into(),
        }
    }

    /// What is wrong, unless `action` has each effect in `expected`, and besides them only harmless ones.
    fn mismatch(&self, action: &Action, expected: &str) -> Option<String> {
        let found: Vec<_> = action.effects().map(|effect| self.show(effect)).collect();
        let expected: Vec<_> = expected.split_whitespace().collect();
        let matters = |shown: &&String| {
            shown.ends_with('!') || ["write:", "delete:", "unknown"].iter().any(|start| shown.starts_with(start))
        };
        let is_right = expected.iter().all(|wanted| found.iter().any(|shown| shown == wanted))
            && found.iter().filter(matters).all(|shown| expected.contains(&shown.as_str()));
        (!is_right).then(|| format!("expected {expected:?}, found {found:?}"))
    }

    #[track_caller]
    fn check(&self, command: &str, expected: &str) {
        assert_eq!(self.mismatch(&self.run(command), expected), None, "{command}");
    }
}

fn is_unknown(action: &Action) -> bool {
    action.effects().any(|effect| matches!(effect, Effect::Unknown(_)))
}

/// The examples of the tables: each command with its effects.
fn table_examples() -> Vec<(String, String)> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/knowledge")).expect("the tables");
    let mut tables: Vec<_> = folder.flatten().map(|entry| entry.path()).collect();
    tables.retain(|path| path.extension().is_some_and(|extension| extension == "txt"));
    tables.sort();
    let text: String = tables.iter().flat_map(std::fs::read_to_string).collect();
    let examples = text.lines().filter_map(|line| line.trim().strip_prefix("$ ")?.rsplit_once(" => "));
    examples.map(|(command, effects)| (command.into(), effects.into())).collect()
}

/// The seed and the number of rounds of a random test: `HERMES_GATE_SEED` and `HERMES_GATE_ROUNDS` change them.
fn random_run(usual_rounds: u64) -> (fastrand::Rng, u64) {
    let number = |name| std::env::var(name).ok().and_then(|text| text.parse().ok());
    (
        fastrand::Rng::with_seed(number("HERMES_GATE_SEED").unwrap_or(1)),
        number("HERMES_GATE_ROUNDS").unwrap_or(usual_rounds),
    )
}

/// `text` with a few of `pieces` put in, and a few characters taken out.
fn mutated(text: &str, pieces: &[&str], random: &mut fastrand::Rng) -> String {
    let mut text = text.to_owned();
    for _ in 0..random.usize(1..=3) {
        let at = text.floor_char_boundary(random.usize(..=text.len()));
        if random.u8(..4) == 0 && at < text.len() {
            text.remove(at);
        } else {
            text.insert_str(at, pieces[random.usize(..pieces.len())]);
        }
    }
    text
}
