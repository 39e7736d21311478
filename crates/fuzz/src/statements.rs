//! A call, a model's draft or a stored policy, the agent's reply, an earlier message, and then the latest message.

use hermes_gate_policy::task::{Amendment, Draft, LineKind, TaskPolicy, from_version_1};
use hermes_gate_policy::{Mode, Situation};

use crate::project::{PLAIN, call, fields, judge};

const NOW: u64 = 1_800_000_000_000;

pub fn read(input: &[u8]) {
    let input = String::from_utf8_lossy(input);
    let [command, json, reply, earlier, message] = fields(&input);
    PLAIN.with(|project| {
        let situation = Situation { now: NOW, ..project.situation(Mode::Task) };
        let Situation { config, context, .. } = situation;
        let verdict = |task: &TaskPolicy| judge(&call(command), Situation { task, ..situation }).verdict;

        let mut task = TaskPolicy::default();
        task.hear(earlier, config, context, NOW);
        task.hear_agent(reply);
        task.hear(message, config, context, NOW);
        if let Some(draft) = Draft::parse(json) {
            task.accept(&draft, context);
        }
        let stored = serde_json::to_string(&task.take_changes()).unwrap();
        let reopened = opened(serde_json::from_str(&stored).unwrap());
        assert_eq!(reopened.lines(NOW), task.lines(NOW), "a policy is stored whole");
        // What the user typed of secrets is not stored, which can only add a question.
        assert!(verdict(&reopened) >= verdict(&task));

        let version_1 = || from_version_1(&serde_json::from_str(json).ok()?);
        if let Some(task) = serde_json::from_str(json).ok().or_else(version_1).map(opened) {
            task.summary(NOW);
            verdict(&task);
        }

        let mut task = TaskPolicy::default();
        task.hear_limits(message, context);
        assert!(task.lines(NOW).iter().all(|line| line.kind != LineKind::Permit), "a bystander permits nothing");
    });
}

fn opened(changes: Vec<Amendment>) -> TaskPolicy {
    let mut task = TaskPolicy::default();
    changes.into_iter().for_each(|change| task.apply(change));
    task
}
