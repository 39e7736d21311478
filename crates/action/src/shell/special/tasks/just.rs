//! The recipes of a `justfile`.

use super::{Runner, Task, Tasks};

pub(super) const RUNNER: Runner =
    Runner { files: "justfile Justfile .justfile", read, script_folders: "", runs_several: true };

fn read(text: &str) -> Option<Tasks> {
    let text = text.replace("\r\n", "\n").replace("\\\n", " ");
    let (mut tasks, mut lines) = (Tasks::default(), text.lines().peekable());
    let (mut folder, mut usual_folder) = (None, None);
    tasks.values.insert("justfile_directory()".into(), "${PWD}".into());
    while let Some(line) = lines.next() {
        let mut body = Vec::new();
        while let Some(line) = lines.next_if(|line| line.is_empty() || line.starts_with([' ', '\t'])) {
            body.extend(Some(line.trim_start()).filter(|line| !line.is_empty()));
        }
        if line.starts_with('#') {
            continue;
        }
        match (line.split_once(":="), head(line)) {
            _ if line.starts_with("[working-directory") => folder = line.split(['"', '\'']).nth(1).map(String::from),
            _ if line.starts_with('[') => {}
            (Some((name, value)), _) => {
                let computed = [value].into_iter().chain(body).flat_map(backticks);
                tasks.commands.extend(computed);
                match (name.split_whitespace().collect::<Vec<_>>().as_slice(), literal(value)) {
                    (["alias", name], _) => drop(tasks.aliases.insert((*name).into(), value.trim().into())),
                    (["set", "working-directory"], name) => usual_folder = name.map(String::from),
                    ([name] | ["export", name], Some(value)) => drop(tasks.values.insert((*name).into(), value.into())),
                    _ => {}
                }
            }
            (None, Some((signature, needs))) => {
                let mut words = signature.trim_start_matches('@').split_whitespace();
                let name = words.next()?;
                let parameters = words.filter_map(|word| Some(word.split('=').next()?.replace('$', ""))).collect();
                let needs = needs.split('#').next()?.split([' ', '(', ')', '&']);
                let needs = needs.filter(|need| need.starts_with(|first: char| first.is_alphabetic() || first == '_'));
                let folder = folder.take().or(usual_folder.clone());
                // With no operand, the first recipe runs.
                if tasks.by_name.is_empty() {
                    tasks.aliases.insert("default".into(), name.into());
                }
                // Where a later one is called `default`, both count.
                let first = (name == "default").then(|| tasks.aliases.remove(name)).flatten();
                let commands = backticks(line).chain(commands(&body)).collect();
                tasks.add(
                    name,
                    Task { commands, needs: needs.map(Into::into).chain(first).collect(), folder, parameters },
                );
            }
            (None, None) => {}
        }
    }
    Some(tasks)
}

impl Tasks {
    /// A recipe may be written once for each system, and then all count.
    fn add(&mut self, name: &str, task: Task) {
        match self.by_name.get_mut(name) {
            Some(other) => {
                other.commands.extend(task.commands);
                other.needs.extend(task.needs);
            }
            None => drop(self.by_name.insert(name.into(), task)),
        }
    }
}

/// What stands ahead of a recipe's colon, and what follows it.
fn head(line: &str) -> Option<(&str, &str)> {
    let mut quoted = false;
    line.split_once(|letter| {
        quoted ^= matches!(letter, '"' | '\'');
        letter == ':' && !quoted
    })
}

fn commands(body: &[&str]) -> Vec<String> {
    let inside_templates =
        body.iter().flat_map(|line| line.split("{{").skip(1)).filter_map(|rest| rest.split("}}").next());
    let mut commands: Vec<_> = inside_templates.flat_map(backticks).collect();
    match body.first() {
        Some(first) if first.starts_with("#!") => commands.push(body.join("\n")),
        _ => commands.extend(body.iter().map(|line| line.trim_start_matches(['@', '-']).into())),
    }
    commands
}

/// The commands that an expression runs.
fn backticks(expression: &str) -> impl Iterator<Item = String> {
    let by_function = expression.split("shell(").skip(1).filter_map(|rest| rest.split(['"', '\'']).nth(1));
    expression.split('`').skip(1).step_by(2).chain(by_function).map(Into::into)
}

fn literal(expression: &str) -> Option<&str> {
    let between =
        |quote| expression.trim().strip_prefix(quote)?.strip_suffix(quote).filter(|text| !text.contains(quote));
    between('"').or_else(|| between('\''))
}
