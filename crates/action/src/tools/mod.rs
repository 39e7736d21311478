//! Hermes's own tools, and those of MCP servers.

mod edits;
mod files;
mod hermes;
mod infer;
mod patch;
mod remote;
mod spec;
pub(crate) mod sql;
mod table;
mod targets;
mod work;

use serde_json::Value;

pub use edits::{Edit, edits};
pub use hermes::{is_known, usual_name};
pub(crate) use hermes::{typed_argument, typed_input};
pub use infer::split_name;
pub use remote::analyze_on;
pub use spec::{AnyCase, ToolMap, ToolSpec};
pub use sql::WHOLE_TABLE;

use crate::paths::Extent;
use crate::words::{listed, name_words};
use crate::{Access, Action, Actor, Call, Class, Context, Effect, Part, Unknown, code, shell};
use work::Work;

/// What `call` will do. It can't fail: a call that it can't read is unknown.
pub fn analyze(call: &Call, context: Context<'_>) -> Action {
    let spec = context.tools.get(&call.tool).or_else(|| context.tools.get(usual_name(&call.tool)));
    let mut action = match by_arguments(call, context) {
        Some(Ok(action)) => action,
        Some(Err(argument)) => Action::unknown(
            &call.tool,
            Unknown::Arguments(format!("its `{argument}` is missing or of the wrong type").into()),
        ),
        None => return by_work(call, spec, context),
    };
    // What such a tool does is plain from its arguments, so the configuration can add to that but hide none of it.
    if let Some(spec) = spec {
        let work = spec.apply(call, Work::of_class(format!("tool.{}", call.tool), Class::Read, &call.tool), &call.tool);
        if work.class != Class::Read {
            action.parts.push(part(call, vec![work.aimed_at(Vec::new())]));
        }
    }
    action
}

/// The action of a tool whose arguments say it all, or the argument that is at fault. `None` for any other tool.
fn by_arguments(call: &Call, context: Context<'_>) -> Option<Result<Action, &'static str>> {
    let text = |name: &'static str| call.text(name).ok_or(name);
    let builtin = |subject: &str, effects| {
        let text = format!("{} {subject}", call.tool).trim_end().into();
        Action::from(vec![Part::new(text, Actor::Builtin, effects)])
    };
    let file = |access| text("path").map(|path| builtin(path, vec![files::effect(access, path, Extent::One, context)]));
    Some(match usual_name(&call.tool) {
        "todo" | "clarify" | "tool_search" | "tool_describe" => Ok(Action::default()),
        "terminal" => text("command").and_then(|command| run(command, call, "workdir", context)),
        "execute_code" => text("code").map(|source| code::cell(source, context)),
        "read_file" => file(Access::Read),
        "write_file" => file(Access::Write),
        "patch" if call.text("mode") == Some("patch") => {
            text("patch").map(|patch| builtin("", files::patched(patch, context)))
        }
        "patch" => file(Access::Write)
            .or_else(|path| call.text("patch").map(|patch| builtin("", files::patched(patch, context))).ok_or(path)),
        "search_files" => {
            files::search(call, context).map(|read| builtin(call.text("path").unwrap_or("."), vec![read])).ok_or("path")
        }
        "browser_navigate" => text("url").map(|url| builtin(url, vec![files::page(url, context)])),
        "web_extract" => urls(call)
            .map(|urls| builtin(&urls.join(" "), urls.iter().map(|url| files::page(url, context)).collect()))
            .ok_or("urls"),
        "tool_call" => bridged(call)
            .map(|calls| Vec::from_iter(calls.iter().flat_map(|inner| analyze(inner, context).parts)).into())
            .ok_or("name` or `arguments"),
        _ => return None,
    })
}

/// `command`, run in the folder that the argument `folder_arg` names, if any.
fn run(command: &str, call: &Call, folder_arg: &'static str, context: Context<'_>) -> Result<Action, &'static str> {
    let Some(folder) = call.args.get(folder_arg).filter(|folder| spec::is_set(folder)) else {
        return Ok(shell::analyze(command, context));
    };
    let folder = context.layout.expand_home(folder.as_str().ok_or(folder_arg)?);
    let cwd = context.resolve(&folder, Extent::One).path;
    Ok(shell::analyze(command, Context { cwd: &cwd, ..context }))
}

fn urls(call: &Call) -> Option<Vec<&str>> {
    let urls = match call.args.get("urls")? {
        Value::Array(items) => items.iter().map(|item| item.get("url").unwrap_or(item).as_str()).collect(),
        Value::String(url) if !url.trim_start().starts_with('[') => Some(vec![url.as_str()]),
        _ => None,
    };
    urls.filter(|urls| !urls.is_empty())
}

/// The calls that the `tool_call` bridge makes: one, or a batch under `calls`.
fn bridged(call: &Call) -> Option<Vec<Call>> {
    // Models often pass a list or an object as JSON text.
    let decoded = |value: &Value| match value {
        Value::String(json) if json.trim().is_empty() => Some(Value::Null),
        Value::String(json) => serde_json::from_str(json).ok(),
        _ => Some(value.clone()),
    };
    let entries = match call.args.get("calls").map_or(Some(Value::Null), decoded)? {
        Value::Null => vec![call.args.clone().into()],
        Value::Array(entries) => entries,
        entry => vec![entry],
    };
    let inner = |entry: &Value| {
        let tool = entry.get("name")?.as_str().map(str::trim).filter(|name| !name.is_empty() && *name != call.tool)?;
        let args = match entry.get("arguments").map_or(Some(Value::Null), decoded)? {
            Value::Null => serde_json::Map::new(),
            Value::Object(args) => args,
            _ => return None,
        };
        Some(Call { tool: tool.into(), args })
    };
    // Hermes 0.19 reads `name` even where there is a batch.
    let single =
        Some(Value::from(call.args.clone())).filter(|args| args.get("name").is_some() && !entries.contains(args));
    entries.iter().chain(&single).map(inner).collect::<Option<Vec<_>>>().filter(|calls| !calls.is_empty())
}

/// The action of a tool that the table, the configuration or its name describes.
fn by_work(call: &Call, spec: Option<&ToolSpec>, context: Context<'_>) -> Action {
    let own = hermes::work(call);
    let is_inferred = own.is_none() && spec.is_none_or(|spec| spec.risk.is_none());
    let mut work = own.unwrap_or_else(|| infer::work(call, context.tools.trust_inferred_reads));
    if let Some(spec) = spec {
        let (server, name) = split_name(&call.tool);
        work = spec.apply(call, work, server.unwrap_or(name));
    }
    let first_text = |names: &[&str]| names.iter().find_map(|name| call.text(name));
    let found = targets::find(call, &work, spec, is_inferred, context);
    let mut effects = found.effects;
    let patch_args = spec.iter().flat_map(|spec| spec.patch_args.iter().flatten());
    effects.extend(patch_args.filter_map(|arg| call.text(arg)).flat_map(|patch| files::patched(patch, context)));
    effects.extend(hermes::further_effects(call, context));
    let mut inner = hermes::further_parts(call, context);

    let sql = first_text(&["sql"]).or_else(|| first_text(&["query", "statement"]).filter(|_| is_sql(call, &work)));
    let command =
        first_text(&["command", "cmd"]).filter(|_| work.class == Class::Execution || work.family() == "shell");
    if let Some(sql) = sql.filter(|_| is_inferred) {
        effects.insert(0, sql::act(sql));
    } else if let Some(command) = command.filter(|_| is_inferred) {
        let folder_arg = ["cwd", "workdir", "directory"].into_iter().find(|arg| call.args.contains_key(*arg));
        inner = run(command, call, folder_arg.unwrap_or("cwd"), context).unwrap_or_default().parts;
        // The command says it all only where it plainly runs here, as it stands.
        let plain = call.args.keys().all(|arg| listed("command cmd cwd workdir directory timeout", arg));
        if plain && !inner.is_empty() && work.family() == "shell" && !call.tool.contains("ssh") {
            return inner.into();
        }
        effects.insert(0, Work::of_class(work.capability.into(), Class::Execution, &call.tool).aimed_at(found.targets));
    } else if work.family() != "file" || effects.is_empty() || !is_inferred || !is_file_work(work.class) {
        effects.insert(0, work.set_to(found.targets, found.settings));
    }
    Vec::from_iter([part(call, effects)].into_iter().chain(inner)).into()
}

fn is_file_work(class: Class) -> bool {
    matches!(class, Class::Read | Class::LocalWrite | Class::Delete)
}

/// Whether a tool's `query` is SQL, and not words to search for.
fn is_sql(call: &Call, work: &Work) -> bool {
    let words = name_words(&call.tool);
    work.family() == "database" && !words.iter().any(|word| listed("mongo mongodb redis search docs", word))
}

/// The tool's own part. Its text is the tool's name, with the job that the arguments pick.
fn part(call: &Call, effects: Vec<Effect>) -> Part {
    let service = ["domain", "service"].into_iter().filter(|_| call.tool.ends_with("call_service"));
    let is_sql =
        effects.iter().any(|effect| matches!(effect, Effect::Act(act) if act.capability.starts_with("database.")));
    let statement = ["sql", "query", "statement"].into_iter().filter(|_| is_sql);
    let picked = infer::ACTION_ARGS.into_iter().chain(service).chain(statement).filter_map(|arg| call.text(arg));
    let text = [call.tool.as_str()].into_iter().chain(picked).collect::<Vec<_>>().join(" ");
    Part::new(text, Actor::Tool(call.tool.clone()), effects)
}
