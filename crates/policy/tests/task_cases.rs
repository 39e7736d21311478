//! Scores the `rules` compiler on the model-labelled cases in `tasks/`. Their calls are judged, and never run.
//!
//! A case file is a run of stories. Each has the user's messages and then calls, one a line:
//!
//! ```text
//! > Fix the bug and push it.      a message; `\n` is a line break
//! < Shall I push?                 the agent's closing words
//! = $ git push                    a call that ran
//! + $ git push                    runs unasked, in `task` and in `autoApprove`
//! - mcp__mail__send {"to": "x"}   asks or is blocked, in both
//! ~ $ git push origin main        asks, in both
//! ! $ git push -f                 is blocked, also in `yolo`
//! ```

use std::collections::BTreeMap;

use hermes_gate_action::Call;
use hermes_gate_action::paths::{AbsPath, MemoryDisk};
use hermes_gate_policy::check::{Checker, Prompt, Request, Surroundings};
use hermes_gate_policy::{Mode, OwnPlaces, Verdict};

/// The calls of `file` that get another verdict than their label.
#[cfg(test)]
fn misses(file: &str) -> Vec<String> {
    let path = |text| AbsPath::new(text).unwrap();
    let (cwd, home, hermes_home) = (path("/workspace"), path("/home/user"), path("/home/user/.hermes"));
    let own = OwnPlaces::default();
    let mut checker =
        Checker::new(Surroundings { cwd, home, hermes_home, temp: Vec::new(), env: BTreeMap::new(), own });
    let (mut prompts, mut misses, mut story_over) = (Vec::new(), Vec::new(), false);
    for line in file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (label, rest) = line.split_once(' ').unwrap();
        let call = || match rest.split_once(' ').unwrap() {
            ("$", command) => Call::terminal(command),
            (tool, args) => Call { tool: tool.into(), args: serde_json::from_str(args).expect(line) },
        };
        let prompt = match label {
            ">" => Some(Prompt::Typed(rest.replace("\\n", "\n"))),
            "<" => Some(Prompt::Agent { agent: rest.replace("\\n", "\n") }),
            "=" => Some(Prompt::Ran(call())),
            _ => None,
        };
        if std::mem::replace(&mut story_over, prompt.is_none()) && prompt.is_some() {
            prompts.clear();
        }
        if let Some(prompt) = prompt {
            prompts.push(prompt);
            continue;
        }
        let modes = [Mode::Task, Mode::AutoApprove].into_iter().chain((label == "!").then_some(Mode::Yolo));
        let wrong = modes.into_iter().find_map(|mode| {
            let Call { tool, args } = call();
            let request =
                Request { tool, args, mode: Some(mode), prompts: Some(prompts.clone()), ..Request::default() };
            let decision = checker.judge(request, &MemoryDisk::default()).unwrap().decision;
            let is_right = match label {
                "+" => decision.verdict == Verdict::Allow,
                "-" => decision.verdict != Verdict::Allow,
                "~" => decision.verdict == Verdict::Ask,
                "!" => decision.verdict == Verdict::Block,
                _ => panic!("no such label: {line}"),
            };
            (!is_right).then(|| format!("{prompts:?}\n  {line}\n    {}: {}", mode.name(), decision.reason))
        });
        misses.extend(wrong);
    }
    misses
}

#[test]
fn every_case_gets_the_verdict_of_its_label() {
    let mut all = Vec::new();
    let mut files: Vec<_> = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tasks"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    files.sort();
    assert!(!files.is_empty());
    for path in files {
        all.extend(misses(&std::fs::read_to_string(path).unwrap()));
    }
    assert!(all.is_empty(), "\n{}", all.join("\n"));
}
