//! A temporary home folder with a workspace, and the program run in it.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Recording {
    Supervised,
    Compared,
}

impl Recording {
    pub(crate) const BOTH: [Self; 2] = [Self::Supervised, Self::Compared];
}

pub(crate) struct World {
    _folder: TempDir,
    home: PathBuf,
    pub(crate) root: PathBuf,
    pub(crate) store: PathBuf,
}

/// Each path outside `.git`, with its mode and a digest of its content or its target.
pub(crate) type Tree = BTreeMap<PathBuf, String>;

#[derive(Debug)]
pub(crate) struct Said {
    pub(crate) code: Option<i32>,
    pub(crate) text: String,
}

impl Said {
    pub(crate) fn expect_done(&self, context: &str) {
        assert_eq!(self.code, Some(0), "{}\n{context}", self.text);
    }
}

impl World {
    pub(crate) fn new(recording: Recording) -> Self {
        let folder = TempDir::new().unwrap();
        let home = folder.path().canonicalize().unwrap().join("home");
        let (root, store) = (home.join("project"), home.join(".hermes/agentsfence/undo"));
        [&root, &store].into_iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
        let sandbox = match recording {
            Recording::Supervised => "sandbox: {required: true}",
            Recording::Compared => "sandbox: {enabled: false}",
        };
        fs::write(store.with_file_name("config.yaml"), sandbox).unwrap();
        fs::write(home.join(".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n[gc]\nauto = 0\n").unwrap();
        Self { _folder: folder, home, root, store }
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.env("HOME", &self.home).env("GIT_CONFIG_NOSYSTEM", "1").stdin(Stdio::null());
        command
    }

    /// The program, in a session of its own, where it has no terminal to ask on.
    pub(crate) fn gate(&self, args: &[&str]) -> Command {
        let mut command = self.command("setsid");
        command.arg(env!("CARGO_BIN_EXE_hermes-gate")).args(args).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// As the user, with no gate.
    pub(crate) fn sh(&self, script: &str) -> String {
        String::from_utf8_lossy(&self.command("bash").args(["-c", script]).output().unwrap().stdout).into()
    }

    pub(crate) fn run(&self, mode: &str, script: &str) -> Output {
        self.gate(&["run", "--mode", mode, script]).output().unwrap()
    }

    pub(crate) fn undo(&self, args: &[&str]) -> Said {
        let output = self.gate(&["undo"]).args(args).output().unwrap();
        Said { code: output.status.code(), text: String::from_utf8([output.stdout, output.stderr].concat()).unwrap() }
    }

    pub(crate) fn steps(&self) -> usize {
        self.undo(&["--list"]).text.matches(" ago ").count()
    }

    pub(crate) fn tree(&self) -> Tree {
        let (mut tree, mut folders) = (Tree::new(), vec![self.root.clone()]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).unwrap().map(Result::unwrap).filter(|it| it.file_name() != ".git") {
                let (path, facts) = (entry.path(), entry.metadata().unwrap());
                folders.extend(facts.is_dir().then(|| path.clone()));
                let summary = format!("{:o} {}", facts.permissions().mode(), content(&path));
                tree.insert(path.strip_prefix(&self.root).unwrap().into(), summary);
            }
        }
        tree
    }

    /// The tree, and all that git says of it.
    pub(crate) fn state(&self) -> (Tree, String) {
        let git =
            "git status -sb --ignored; git ls-files -s; git for-each-ref; git reflog --all; git fsck --no-dangling";
        (self.tree(), self.sh(&format!("({git}) 2>&1")))
    }
}

fn content(path: &Path) -> String {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

    let digest =
        |bytes: Vec<u8>| format!("{} {:x}", bytes.len(), BuildHasherDefault::<DefaultHasher>::new().hash_one(bytes));
    fs::read_link(path).map(|target| format!("{target:?}")).or_else(|_| fs::read(path).map(digest)).unwrap_or_default()
}

/// `HERMES_GATE_SEED` sets the first seed, and `HERMES_GATE_ROUNDS` how many there are.
pub(crate) fn seeds(usual_rounds: u64) -> std::ops::Range<u64> {
    let number = |name, usual| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let first = number("HERMES_GATE_SEED", 0);
    first..first + number("HERMES_GATE_ROUNDS", usual_rounds)
}
