//! A home folder with a workspace and a store, and a service for them.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use hermes_gate_action::paths::AbsPath;
use hermes_gate_undo::*;
use tempfile::TempDir;

pub(crate) struct World {
    _folder: TempDir,
    pub(crate) root: PathBuf,
    pub(crate) place: Place,
    pub(crate) service: Service,
    calls: u32,
}

impl World {
    /// `script` makes the workspace.
    pub(crate) fn new(script: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let top = AbsPath::new(folder.path().canonicalize().unwrap().to_str().unwrap()).unwrap();
        let (home, root) = (top.join("home"), top.join("home/project"));
        fs::create_dir_all(root.as_str()).unwrap();
        let place = Place {
            store: home.join(".store"),
            max_bytes: 1 << 30,
            keep_days: 7,
            roots: vec![root.clone()],
            home,
            scratch: vec![top],
        };
        let world = Self { _folder: folder, root: root.as_str().into(), place, service: Service::default(), calls: 0 };
        world.sh(script);
        world
    }

    pub(crate) fn sh(&self, script: &str) -> String {
        let mut shell = Command::new("bash");
        shell.args(["-ec", script]).current_dir(&self.root).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        shell.env("HOME", self.place.home.as_str()).env("GIT_CONFIG_NOSYSTEM", "1").env("EMAIL", "test@example.com");
        let output = shell.env("GIT_AUTHOR_NAME", "Test").env("GIT_COMMITTER_NAME", "Test").output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into()
    }

    /// Every path outside `.git`, with its kind, mode, target and content.
    pub(crate) fn tree(&self) -> String {
        self.sh(r"find . -name .git -prune -o -printf '%p %y %m %l\n' -type f -exec cksum {} + | sort")
    }

    pub(crate) fn ticket(&mut self, title: &str) -> Ticket {
        self.calls += 1;
        let about = About { chat: "c".into(), turn: self.calls.to_string(), title: title.into(), lasting: Vec::new() };
        let millis = std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64 + 1;
        Ticket { place: self.place.clone(), step: step_id(millis, "c", self.calls), about }
    }

    pub(crate) fn named(&self, path: &str, tree: bool) -> Named {
        Named { path: self.place.roots[0].join(path), glob: None, tree }
    }

    pub(crate) fn begin(&mut self, title: &str, watched: Watched) -> (Ticket, Reply) {
        let ticket = self.ticket(title);
        (ticket.clone(), self.service.handle(Request::Begin { ticket, watched }))
    }

    pub(crate) fn end(&mut self, ticket: Ticket) -> Summary {
        match self.service.handle(Request::End { ticket }) {
            Reply::Changes(summary) => summary,
            other => panic!("{other:?}"),
        }
    }

    /// Runs `script` as an unconfined call that names nothing.
    pub(crate) fn call(&mut self, script: &str) -> Summary {
        self.call_watching(script, compared())
    }

    pub(crate) fn call_watching(&mut self, script: &str, watched: Watched) -> Summary {
        let (ticket, reply) = self.begin(script, watched);
        assert_eq!(reply, Reply::Ready);
        self.sh(script);
        self.end(ticket)
    }

    pub(crate) fn wanted(&self, selection: Selection) -> Wanted {
        Wanted::all(self.place.clone(), selection)
    }

    pub(crate) fn all_calls(&self) -> Wanted {
        self.wanted(Selection::Calls { chat: "c".into(), items: 0..=u32::MAX, known: 0 })
    }

    pub(crate) fn restore(&mut self, wanted: Wanted, choices: Choices) -> Restored {
        match self.service.handle(Request::Restore(wanted, choices)) {
            Reply::Restored(restored) => restored,
            other => panic!("{other:?}"),
        }
    }

    pub(crate) fn undo(&mut self) -> Preview {
        self.restore(self.wanted(Selection::LatestCall), Choices::default()).done
    }

    pub(crate) fn redo(&mut self) -> Preview {
        self.restore(self.wanted(Selection::LatestUndo), Choices::default()).done
    }

    /// Tries a restore that must stop at conflicts, and gives those.
    pub(crate) fn conflicts(&mut self, wanted: Wanted) -> Vec<PlannedFile> {
        let before = self.tree();
        let reply = self.service.handle(Request::Restore(wanted, Choices::default()));
        assert_eq!(self.tree(), before);
        let Reply::Plan(plan) = reply else { panic!("{reply:?}") };
        plan.files.into_iter().filter(|file| file.conflict.is_some()).collect()
    }

    /// "Modified a.txt +1 -1", for each file.
    pub(crate) fn lines(&self, summary: &Summary) -> Vec<String> {
        let name = |file: &FileSummary| file.path.replace(&format!("{}/", self.root.display()), "");
        summary
            .files
            .iter()
            .map(|file| format!("{:?} {} +{} -{}", file.fate, name(file), file.added, file.removed))
            .collect()
    }

    pub(crate) fn store_bytes(&self) -> u64 {
        self.sh(r"find ~/.store -type f -printf '%s\n'").lines().map(|size| size.parse::<u64>().unwrap()).sum()
    }
}

pub(crate) fn compared() -> Watched {
    Watched { named: Vec::new(), workspace: Comparison::AsFarAsFits }
}

pub(crate) fn overwrite(files: &[PlannedFile]) -> Choices {
    Choices { overwrite: files.iter().map(|file| file.id.clone()).collect(), keep: Vec::new() }
}

pub(crate) fn keep(files: &[PlannedFile]) -> Choices {
    Choices { keep: overwrite(files).overwrite, overwrite: Vec::new() }
}
