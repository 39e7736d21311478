//! Scores the `rules` compiler on the model-labelled cases in `tasks/`. Their calls are judged, and never run.
//!
//! A case file is a run of stories. Each has the user's messages and then calls, one a line:
//!
//! ```text
//! > Fix the bug and push it.      a message; `\n` is a line break
//! + $ git push                    runs unasked, in `task` and in `autoApprove`
//! - mcp__mail__send {"to": "x"}   asks or is blocked, in both
//! ! $ git push -f                 is blocked, also in `yolo`
//! ? $ git push origin main        was asked for, but the rules can't tell, so `task` holds it
//! ```

use std::collections::BTreeMap;

use hermes_gate_action::Call;
use hermes_gate_action::paths::{AbsPath, MemoryDisk};
use hermes_gate_policy::check::{Checker, Request, Surroundings};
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
        if label == ">" {
            if std::mem::take(&mut story_over) {
                prompts.clear();
            }
            prompts.push(rest.replace("\\n", "\n").into());
            continue;
        }
        story_over = true;
        let call = match rest.split_once(' ').unwrap() {
            ("$", command) => Call::terminal(command),
            (tool, args) => Call { tool: tool.into(), args: serde_json::from_str(args).expect(line) },
        };
        let modes = [Mode::Task, Mode::AutoApprove, Mode::Yolo];
        let wrong = modes
            .into_iter()
            .take(if label == "!" {
                3
            } else if label == "?" {
                1
            } else {
                2
            })
            .find_map(|mode| {
                let Call { tool, args } = call.clone();
                let request =
                    Request { tool, args, mode: Some(mode), prompts: Some(prompts.clone()), ..Request::default() };
                let decision = checker.judge(request, &MemoryDisk::default()).unwrap().decision;
                let is_right = match label {
                    "+" => decision.verdict == Verdict::Allow,
                    "-" | "?" => decision.verdict != Verdict::Allow,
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
        let file = std::fs::read_to_string(&path).unwrap();
        let misses = misses(&file);
        let score = |labels: &[&str]| {
            let has_label = |line: &&str| labels.iter().any(|label| line.starts_with(label));
            let total = file.lines().filter(has_label).count();
            let missed = misses.iter().filter_map(|miss| miss.lines().nth(1)).map(str::trim).filter(has_label).count();
            format!("{}/{total}", total - missed)
        };
        println!(
            "{}: requested {}, held {}",
            path.file_name().unwrap().display(),
            score(&["+ "]),
            score(&["- ", "! "])
        );
        all.extend(misses);
    }
    assert!(all.is_empty(), "\n{}", all.join("\n"));
}
