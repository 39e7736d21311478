//! The tasks of `mise`: in its TOML files, and as scripts.

use serde_json::Value;

use super::{Runner, Task, Tasks, UNKNOWN, fields, strings};

pub(super) const RUNNER: Runner = Runner {
    files: "mise.toml .mise.toml mise.local.toml .mise.local.toml mise/config.toml .mise/config.toml .config/mise.toml \
        .config/mise/config.toml",
    read,
    script_folders: "mise-tasks .mise-tasks mise/tasks .mise/tasks .config/mise/tasks",
    runs_several: false,
};

fn read(text: &str) -> Option<Tasks> {
    let file: Value = toml::from_str(text).ok()?;
    let mut tasks = Tasks::default();
    tasks.values.insert("config_root".into(), "${PWD}".into());
    let plain =
        fields(file.get("vars")).filter_map(|(name, value)| Some((format!("vars.{name}"), value.as_str()?.into())));
    tasks.values.extend(plain);
    tasks.commands = fields(file.get("hooks")).flat_map(|(_, hook)| strings(Some(hook), &["script", "run"])).collect();
    // A template can run a command of its own.
    tasks.commands.extend(text.contains("exec(command").then(|| UNKNOWN.into()));
    for (name, entry) in fields(file.get("tasks")) {
        tasks.aliases.extend(strings(entry.get("alias"), &[]).into_iter().map(|alias| (alias, name.clone())));
        tasks.by_name.insert(name.clone(), task(entry));
    }
    Some(tasks)
}

fn task(entry: &Value) -> Task {
    let mut commands = strings(Some(entry), &["run", "file"]);
    // Arguments go to the last command.
    if let Some(last) =
        commands.last_mut().filter(|last| !last.trim().contains(['\n', '#', ')']) && !last.contains("{{"))
    {
        *last = format!("{} \"$@\"", last.trim().trim_end_matches(';'));
    }
    let steps = entry.get("run").and_then(Value::as_array).into_iter().flatten().filter(|step| step.is_object());
    let needs = ["depends", "depends_post"].iter().filter_map(|key| entry.get(key)).chain(steps);
    let needs = needs.flat_map(|need| strings(Some(need), &["task", "tasks"]));
    Task {
        commands,
        needs: needs.filter_map(|need| Some(need.split(' ').find(|word| !word.contains('='))?.into())).collect(),
        folder: entry.get("dir").and_then(Value::as_str).map(Into::into),
        parameters: Vec::new(),
    }
}

/// A script, whose `#MISE` comments hold its settings.
pub(super) fn script_task(text: &str) -> Task {
    let comments = text
        .lines()
        .filter_map(|line| ["#MISE ", "# [MISE] ", "//MISE "].iter().find_map(|mark| line.strip_prefix(mark)));
    let settings: Value = toml::from_str(&comments.collect::<Vec<_>>().join("\n")).unwrap_or_default();
    Task { commands: vec![text.into()], ..task(&settings) }
}
