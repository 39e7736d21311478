//! The scripts in `composer.json`, and the tasks in `deno.json`.

use serde_json::Value;

use super::{Runner, Task, Tasks, fields, strings};

pub(super) const COMPOSER: Runner =
    Runner { files: "composer.json", read: composer, script_folders: "", runs_several: false };
pub(super) const DENO: Runner = Runner { files: "deno.json", read: deno, script_folders: "", runs_several: false };

fn composer(text: &str) -> Option<Tasks> {
    let file: Value = serde_json::from_str(text).ok()?;
    let task = |script| {
        let mut task = Task::default();
        for step in strings(Some(script), &[]) {
            let first = step.split(' ').next().unwrap_or_default();
            match first.strip_prefix('@') {
                Some("php" | "composer") => task.commands.push(step.replacen('@', "", 1)),
                Some("putenv") => {}
                Some(name) => task.needs.push(name.into()),
                // A method of one of the project's classes.
                None if first.contains("::") => task.commands.push("#!php".into()),
                None => task.commands.push(step),
            }
        }
        task
    };
    let by_name = fields(file.get("scripts")).map(|(name, script)| (name.clone(), task(script))).collect();
    Some(Tasks { by_name, ..Tasks::default() })
}

fn deno(text: &str) -> Option<Tasks> {
    let file: Value = serde_json::from_str(text).ok()?;
    let task = |entry: &Value| Task {
        commands: strings(Some(entry), &["command"]),
        needs: strings(entry.get("dependencies"), &[]),
        ..Task::default()
    };
    let by_name = fields(file.get("tasks")).map(|(name, entry)| (name.clone(), task(entry))).collect();
    Some(Tasks { by_name, ..Tasks::default() })
}
