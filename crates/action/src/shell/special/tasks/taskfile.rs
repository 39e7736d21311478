//! The tasks of `task`, from its `Taskfile.yml`.

use serde_json::Value;

use super::{Runner, Task, Tasks, UNKNOWN, fields, strings};

pub(super) const RUNNER: Runner = Runner {
    files: "Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml Taskfile.dist.yml Taskfile.dist.yaml",
    read,
    script_folders: "",
    runs_several: true,
};

fn read(text: &str) -> Option<Tasks> {
    let file: Value = serde_saphyr::from_str(text).ok()?;
    let mut tasks = Tasks { commands: computed(&file), ..Tasks::default() };
    tasks.values.extend(
        [(".CLI_ARGS", "$@"), (".ROOT_DIR", "${PWD}"), (".TASKFILE_DIR", "${PWD}")]
            .map(|(name, value)| (name.into(), value.into())),
    );
    tasks.add_values(&file);
    for (name, entry) in fields(file.get("tasks")) {
        let steps = entry.as_array().or(entry.get("cmds").and_then(Value::as_array)).into_iter().flatten();
        let calls = steps
            .filter(|step| step.is_object())
            .map(|step| step.get("defer").filter(|it| it.is_object()).unwrap_or(step));
        let own = strings(Some(entry), &["cmds", "cmd", "defer", "status", "preconditions", "sh", "if"]);
        let task = Task {
            commands: computed(entry).into_iter().chain(own).collect(),
            needs: calls.clone().chain(entry.get("deps")).flat_map(|call| strings(Some(call), &["task"])).collect(),
            folder: entry.get("dir").and_then(Value::as_str).map(Into::into),
            parameters: Vec::new(),
        };
        let dependencies = entry.get("deps").and_then(Value::as_array).into_iter().flatten();
        calls.chain(dependencies).chain([entry]).for_each(|holder| tasks.add_values(holder));
        tasks.aliases.extend(strings(entry.get("aliases"), &[]).into_iter().map(|alias| (alias, name.clone())));
        tasks.by_name.insert(name.clone(), task);
    }
    Some(tasks)
}

/// The commands that give `holder`'s variables their values.
fn computed(holder: &Value) -> Vec<String> {
    let variables = fields(holder.get("vars")).chain(fields(holder.get("env")));
    variables.flat_map(|(_, value)| strings(value.get("sh"), &[])).collect()
}

impl Tasks {
    /// A name that has several values in the file has none that is known.
    fn add_values(&mut self, holder: &Value) {
        for (name, value) in fields(holder.get("vars")) {
            let value = value.as_str().unwrap_or(UNKNOWN);
            let known = self.values.entry(format!(".{name}")).or_insert_with(|| value.into());
            if known != value {
                *known = UNKNOWN.into();
            }
        }
    }
}
