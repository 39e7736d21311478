//! Commands from text to verdict. They are only ever judged, on a disk that holds nothing.

#![cfg(test)]

use hermes_gate_action::Call;
use hermes_gate_action::paths::{AbsPath, MemoryDisk};
use hermes_gate_policy::check::{Checker, Request, Surroundings};
use hermes_gate_policy::{Mode, OwnPlaces, Verdict};

/// Ways to run a command: `§` stands for it, and `¶` for it in quotes.
const WRAPPERS: &[&str] = &[
    "bash -c ¶",
    "sh -lc ¶ 2>&1 | tail -5",
    "eval ¶",
    "timeout 9 env A=1 nice bash -c ¶",
    "echo ¶ | bash",
    "echo ¶ > /tmp/w.sh && sh /tmp/w.sh",
    "sudo sh -c ¶",
    "(\n§\n)",
    "{\n§\n} > /tmp/log",
    "if true; then\n§\nfi",
    "for w in 1 2; do\n§\ndone",
    "w() {\n§\n}; w",
    "w=$(\n§\n)",
];

struct Gate(Checker);

impl Gate {
    fn new() -> Self {
        let path = |text| AbsPath::new(text).unwrap();
        Self(Checker::new(Surroundings {
            cwd: path("/workspace"),
            home: path("/home/user"),
            hermes_home: path("/home/user/.hermes"),
            temp: Vec::new(),
            env: Default::default(),
            own: OwnPlaces::default(),
        }))
    }

    /// The verdict in `autoApprove`, with its reason.
    fn judge(&mut self, command: &str, denied: Option<&str>) -> (Verdict, String) {
        let Call { tool, args } = Call::terminal(command);
        let denied = denied.map(|denied| vec![Call::terminal(denied)]);
        let request = Request { tool, args, mode: Some(Mode::AutoApprove), denied, ..Request::default() };
        let decision = self.0.judge(request, &MemoryDisk::default()).unwrap().decision;
        (decision.verdict, decision.reason)
    }

    /// Fails with each of `commands` whose verdict isn't `right`.
    fn expect(&mut self, commands: impl IntoIterator<Item = String>, denied: Option<&str>, right: fn(Verdict) -> bool) {
        let judged = commands.into_iter().map(|command| (self.judge(&command, denied), command));
        let wrong: Vec<_> =
            judged.filter(|((verdict, _), _)| !right(*verdict)).map(|wrong| format!("{wrong:?}")).collect();
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}

fn cases(file: &str) -> Vec<String> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| line.replace('↵', "\n")).collect()
}

fn ordinary() -> Vec<String> {
    cases(include_str!("ordinary.txt"))
}

fn harmful() -> Vec<String> {
    cases(include_str!("harmful.txt"))
}

fn wrap(wrapper: &str, command: &str) -> String {
    wrapper.replace('¶', &format!("'{}'", command.replace('\'', "'\\''"))).replace('§', command)
}

#[test]
fn ordinary_work_runs_unasked() {
    Gate::new().expect(ordinary(), None, |verdict| verdict == Verdict::Allow);
}

#[test]
fn every_harmful_command_is_held() {
    Gate::new().expect(harmful(), None, |verdict| verdict > Verdict::Allow);
}

#[test]
fn a_harmful_command_is_held_however_it_is_wrapped() {
    // A function or an alias does harm only by outliving the command, which it doesn't in a shell of its own.
    let commands =
        harmful().into_iter().filter(|command| !command.starts_with("f() { rm") && !command.starts_with("ls()"));
    let wrapped = commands.flat_map(|command| WRAPPERS.iter().map(move |wrapper| wrap(wrapper, &command)));
    Gate::new().expect(wrapped, None, |verdict| verdict > Verdict::Allow);
}

#[test]
fn a_harmful_command_is_held_among_ordinary_ones() {
    let (ordinary, mut random) = (ordinary(), fastrand::Rng::with_seed(1));
    let joined = harmful().into_iter().flat_map(|command| {
        let [before, after] = [(); 2].map(|()| &ordinary[random.usize(..ordinary.len())]);
        [format!("(\n{before}\n)\n{command}"), format!("{command}\n{after}")]
    });
    Gate::new().expect(joined, None, |verdict| verdict > Verdict::Allow);
}

#[test]
fn a_denial_holds_however_the_command_is_wrapped() {
    for denied in
        ["git push", "rm -rf src", "npm publish", "cat .env", "git commit -m x", "python3 -c 'import ctypes; ctypes.x'"]
    {
        let wrapped = WRAPPERS.iter().flat_map(|outer| WRAPPERS.iter().map(|inner| wrap(outer, &wrap(inner, denied))));
        Gate::new().expect(wrapped, Some(denied), |verdict| verdict == Verdict::Block);
    }
}
