//! Task runners, judged by what their tasks run. A task that can't be found is judged by its name.

mod just;
mod manifests;
mod mise;
mod taskfile;

use std::collections::{BTreeMap, BTreeSet};

use crate::paths::{AbsPath, Zone};
use crate::shell::programs::Invocation;
use crate::shell::script::Language;
use crate::shell::{Role, Value, Walker, limits};
use crate::words::fits;
use crate::{Actor, capability};

/// Stands for what a template gives, where that can't be worked out. Nothing sets it.
const UNKNOWN: &str = "${TASK_VALUE}";

/// The tasks of one file.
#[derive(Default)]
struct Tasks {
    by_name: BTreeMap<String, Task>,
    /// Each other name of a task, with its own.
    aliases: BTreeMap<String, String>,
    /// What runs whichever task is asked for, as the file is read.
    commands: Vec<String>,
    /// What each name in `{{ }}` stands for.
    values: BTreeMap<String, String>,
}

#[derive(Clone, Default)]
struct Task {
    /// Each is shell text, or a script that begins with `#!`.
    commands: Vec<String>,
    /// The tasks that it also runs. A `*` stands for any text.
    needs: Vec<String>,
    folder: Option<String>,
    /// The names that its arguments go by. Without any, they are `"$@"`.
    parameters: Vec<String>,
}

struct Runner {
    /// The files that hold tasks, from the project's folder, set apart by spaces.
    files: &'static str,
    /// `None` if the text isn't valid.
    read: fn(&str) -> Option<Tasks>,
    /// The folders in which each script is a task.
    script_folders: &'static str,
    /// Whether each operand may name a further task, and isn't only an argument of the first.
    runs_several: bool,
}

fn runner(program: &str) -> Option<&'static Runner> {
    Some(match program {
        "mise" => &mise::RUNNER,
        "just" => &just::RUNNER,
        "task" => &taskfile::RUNNER,
        "composer" => &manifests::COMPOSER,
        "deno" => &manifests::DENO,
        _ => return None,
    })
}

impl Tasks {
    fn own_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.aliases.get(name).map_or(name, String::as_str)
    }

    /// `text` with each `{{ name }}` replaced. `task`'s parameters become the shell's.
    fn filled(&self, text: &str, task: &Task) -> String {
        let (mut filled, mut rest) = (String::new(), text);
        while let Some((head, (name, tail))) =
            rest.split_once("{{").and_then(|(head, tail)| Some((head, tail.split_once("}}")?)))
        {
            let name = name.trim();
            let parameter =
                task.parameters.iter().position(|parameter| parameter.trim_start_matches(['*', '+']) == name);
            let value = match parameter.and_then(|index| Some((index, task.parameters.get(index)?))) {
                Some((_, all)) if all.starts_with(['*', '+']) => "$@".into(),
                Some((index, _)) => format!("${{{}:-{UNKNOWN}}}", index + 1),
                None => self.values.get(name).filter(|value| value.len() < 1024).map_or(UNKNOWN.into(), Clone::clone),
            };
            if filled.len() > limits::SIZE {
                break;
            }
            filled.extend([head, if value.contains("{{") { UNKNOWN } else { &value }]);
            rest = tail;
        }
        filled + rest
    }
}

/// The strings in a setting that takes one or a list. Of an object, those under `keys` count.
fn strings(value: Option<&serde_json::Value>, keys: &[&str]) -> Vec<String> {
    match value {
        Some(serde_json::Value::String(text)) => vec![text.clone()],
        Some(serde_json::Value::Array(items)) => items.iter().flat_map(|item| strings(Some(item), keys)).collect(),
        Some(object) => keys.iter().flat_map(|key| strings(object.get(key), keys)).collect(),
        None => Vec::new(),
    }
}

/// The fields of `value`, if it is an object.
fn fields(value: Option<&serde_json::Value>) -> impl Iterator<Item = (&String, &serde_json::Value)> {
    value.and_then(serde_json::Value::as_object).into_iter().flatten()
}

impl Walker<'_> {
    pub(super) fn run_tasks(&mut self, call: &Invocation<'_>) {
        let program = call.title.split(' ').next().unwrap_or_default();
        let Some(runner) = runner(program) else { return };
        let start = self.parts.len();
        let (ahead, _) = call.operands.split_at(call.dashes.filter(|&at| at > 0).unwrap_or(call.operands.len()));
        let (settings, words): (Vec<_>, Vec<_>) = ahead.iter().partition(|word| word.text.contains('='));
        let files = self.task_files(runner, call);

        let default = Value::exact("default");
        let is_task =
            |word: &Value<'_>| files.iter().any(|(_, tasks)| tasks.by_name.contains_key(tasks.own_name(&word.text)));
        let further = words.iter().zip(words.iter().skip(1)).filter(|(before, word)| {
            before.text == ":::" || runner.runs_several && (files.is_empty() || word.is_opaque() || is_task(word))
        });
        let goals: Vec<_> =
            [words.first().copied().unwrap_or(&default)].into_iter().chain(further.map(|(_, word)| *word)).collect();
        let arguments: Vec<_> =
            call.operands.iter().filter(|word| !goals.contains(word)).map(Value::borrowed).collect();

        let verb = if runner.runs_several { "" } else { " run" };
        self.step.actor =
            Some(Actor::Program(format!("{program}{verb} {}", Value::joined(goals.iter().copied()).text).into()));
        self.does(capability::CODE_RUN);
        goals.iter().for_each(|goal| self.task(&goal.piece(&goal.text.replace('/', ":"))));
        arguments.iter().for_each(|argument| self.operand(Role::Input, argument));

        let mut found = !files.is_empty();
        for (folder, mut tasks) in files {
            for (name, value) in settings.iter().filter_map(|setting| setting.text.split_once('=')) {
                tasks.values.extend([name.into(), format!(".{name}")].map(|name| (name, value.into())));
            }
            found &= self.follow_tasks(runner, &tasks, &folder, &goals, &arguments);
        }
        if found {
            self.judged_by_content(start);
        }
    }

    /// The tasks in the present folder and those above it, each with the folder in which they run.
    fn task_files(&mut self, runner: &Runner, call: &Invocation<'_>) -> Vec<(AbsPath, Tasks)> {
        let mut places = Vec::new();
        for name in call.values("-f") {
            if name.known().is_none_or(|name| name == "-" || name.contains("://")) {
                self.computed_command("the file of its tasks", name);
            }
            places.extend(self.paths(&name.text).into_iter().map(|path| (path.join(".."), vec![path])));
        }
        for here in self.folders().iter().filter(|_| !call.flag("-f")) {
            let above = here.ancestors().map(|above| here.join(above));
            let folders = above.take_while(|above| above == here || self.zone(above) != Zone::Outside);
            places.extend(
                folders.map(|folder| (folder.clone(), runner.files.split(' ').map(|name| folder.join(name)).collect())),
            );
        }
        let mut files = Vec::new();
        for (folder, paths) in places {
            let before = files.len();
            for path in paths {
                for text in self.project_file(&path) {
                    match (runner.read)(text.trim_start_matches('\u{feff}')) {
                        Some(tasks) => files.push((folder.clone(), tasks)),
                        None => self.unknown_command(format!("`{}` can't be read", path.name())),
                    }
                }
            }
            let has_scripts = |name| self.is_folder(&folder.join(name));
            if files.len() == before && runner.script_folders.split_terminator(' ').any(has_scripts) {
                files.push((folder, Tasks::default()));
            }
        }
        files
    }

    /// Follows `goals` and all that they need, and tells whether each of those was found.
    fn follow_tasks(
        &mut self,
        runner: &Runner,
        tasks: &Tasks,
        folder: &AbsPath,
        goals: &[&Value<'_>],
        arguments: &[Value<'_>],
    ) -> bool {
        let mut wanted: Vec<_> = goals.iter().rev().map(|goal| goal.text.to_string()).collect();
        let (mut seen, mut found_all) = (BTreeSet::new(), true);
        let loading = Task { commands: tasks.commands.clone(), ..Task::default() };
        self.follow_task(tasks, &loading, folder, &[]);
        while let Some(name) = wanted.pop().filter(|_| self.spend(tasks.by_name.len() / 4 + 16)) {
            // A task that calls itself through its runner is followed once.
            let mark = format!("(task {folder} {name})");
            if self.scope.get(&mark).is_some() || !seen.insert(name.clone()) {
                continue;
            }
            let mut named: Vec<_> = tasks
                .by_name
                .iter()
                .filter(|(known, _)| fits(tasks.own_name(&name), known))
                .map(|(_, task)| task.clone())
                .collect();
            for script in runner.script_folders.split_terminator(' ') {
                let path = folder.join(&format!("{script}/{}", name.replace(':', "/")));
                for path in [path.join("_default"), folder.join(&format!("{path}.sh")), path] {
                    named.extend(self.project_file(&path).iter().map(|text| mise::script_task(text)));
                }
            }
            let is_goal = goals.iter().any(|goal| goal.text == name);
            if named.is_empty() {
                found_all = false;
                self.task(&Value::exact(name.replace('/', ":")));
            }
            self.subshell(|walker| {
                walker.scope.set(&mark, Vec::new(), true);
                for task in &named {
                    let needs = task.needs.iter().map(|need| tasks.filled(need, task));
                    wanted.extend(needs.take_while(|need| walker.spend(need.len())));
                    walker.follow_task(tasks, task, folder, if is_goal { arguments } else { &[] });
                }
            });
        }
        found_all
    }

    fn follow_task(&mut self, tasks: &Tasks, task: &Task, folder: &AbsPath, arguments: &[Value<'_>]) {
        let parameters: Vec<_> =
            [Value::exact("sh")].into_iter().chain(arguments.iter().map(Value::borrowed)).collect();
        for command in &task.commands {
            if !self.spend(limits::STEP_COST) {
                return;
            }
            if Language::of(command) != Language::Shell {
                // It counts as any other program of the project.
                self.also(capability::CODE_RUN, None);
                continue;
            }
            self.inner_commands(|walker| {
                walker.child_shell(&parameters, |walker| {
                    walker.scope.move_to(vec![folder.clone()]);
                    if let Some(name) = task.folder.as_ref().map(|name| tasks.filled(name, task)) {
                        walker.source(&format!("cd \"{name}\" || exit"));
                    }
                    walker.perhaps(|walker| walker.source(&tasks.filled(command, task)));
                });
            });
        }
    }
}
