//! Hermes's own tools, by the table in `hermes.txt`.

use std::sync::LazyLock;

use serde_json::Value;

use super::spec::is_set;
use super::work::Work;
use super::{files, table};
use crate::words::{fits_any, listed, rows};
use crate::{Actor, Call, Class, Context, Effect, Part, Risk, Target, Unknown, code, shell};

/// What a program that asks a question is answered with. None of it is a command.
const PLAIN_ANSWERS: [&str; 8] = ["", "y", "yes", "n", "no", "q", "quit", "exit"];

/// The tools whose arguments say all that they do, and which so have no row.
const READ_FROM_ARGUMENTS: &str = "todo clarify tool_search tool_describe tool_call terminal execute_code read_file write_file \
    patch search_files browser_navigate web_extract";

struct Row {
    tools: &'static str,
    actions: &'static str,
    work: Work,
}

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let row = |[tools, actions, capability, class, risk, summary]: [&'static str; 6]| {
        let (class, risk) = (table::class(class)?, table::risk(risk)?);
        Some(Row { tools, actions, work: Work { capability: capability.into(), class, risk, summary: summary.into() } })
    };
    rows(include_str!("hermes.txt")).filter_map(row).collect()
});

/// The name under which the tables know a tool that later versions of Hermes renamed.
pub fn usual_name(tool: &str) -> &str {
    match tool {
        "process_manage" => "process",
        "cronjob_manage" => "cronjob",
        "todo_list" => "todo",
        _ => tool,
    }
}

/// Whether `tool` is one of Hermes's own that the gate knows, so that nothing is inferred from its name.
pub fn is_known(tool: &str) -> bool {
    listed(READ_FROM_ARGUMENTS, usual_name(tool)) || ROWS.iter().any(|row| listed(row.tools, usual_name(tool)))
}

/// `None` if the tool is not in the table.
pub(super) fn work(call: &Call) -> Option<Work> {
    let tool = usual_name(&call.tool);
    let mut rows = ROWS.iter().filter(|row| listed(row.tools, tool)).peekable();
    rows.peek()?;
    let by_action = |action: &str| {
        let action = action.trim().to_lowercase();
        let row = rows.clone().find(|row| row.actions == "*" || listed(row.actions, &action));
        row.map_or_else(|| Work::of_class(format!("{tool}.unknown"), Class::Unknown, tool), |row| row.work.clone())
    };
    // Of a batch, the gravest counts.
    let batch = call.args.get("operations").and_then(Value::as_array).into_iter().flatten();
    let actions = batch.map(|operation| operation.get("action").and_then(Value::as_str).unwrap_or_default());
    let gravest = actions.chain(call.text("action")).map(by_action).max_by_key(|work| (work.risk, work.class));
    let work = gravest.unwrap_or_else(|| by_action(""));
    Some(match tool {
        "browser_console" if call.args.get("expression").is_some_and(is_set) => Work {
            summary: "runs JavaScript in the open page".into(),
            ..Work::of_class("browser.script".into(), Class::Execution, "")
        },
        "process" if work.risk == Risk::Unbounded && is_plain_answer(call) => {
            Work { risk: Risk::Ordinary, summary: "answers a running process".into(), ..work }
        }
        "ha_call_service" if call.text("domain") == Some("notify") => {
            Work::of_class("message.send".into(), Class::Communication, "Home Assistant")
        }
        _ => work,
    })
}

/// Only a whole line counts, or a command could be typed a letter at a time.
fn is_plain_answer(call: &Call) -> bool {
    let Some(data) = call.args.get("data").map_or(Some(""), |data| data.as_str()) else { return false };
    let whole = call.text("action") == Some("submit") || data.ends_with('\n');
    let answer = data.trim().to_lowercase();
    data == "\u{3}" || whole && (PLAIN_ANSWERS.contains(&answer.as_str()) || answer.parse::<u16>().is_ok())
}

/// The argument that holds what `call` types. It may be a password, which nothing marks as one.
pub(crate) fn typed_argument(call: &Call) -> Option<&'static str> {
    let is_one_word = |name: &&str| call.text(name).is_some_and(|text| !text.is_empty() && !text.trim().contains(' '));
    match usual_name(&call.tool) {
        "process" => call.args.get("data").is_some_and(is_set).then_some("data"),
        "browser_type" | "computer_use" | "drive_preview" => ["text", "value"].into_iter().find(is_one_word),
        _ => None,
    }
}

pub(crate) fn typed_input(call: &Call) -> Option<&str> {
    call.text(typed_argument(call)?)
}

/// The commands or the code that a tool is given, so that denials and guards see them.
pub(super) fn further_parts(call: &Call, context: Context<'_>) -> Vec<Part> {
    match (usual_name(&call.tool), call.text("data"), call.text("code")) {
        ("process", Some(typed), _) if !is_plain_answer(call) => {
            shell::analyze(typed, context).parts.into_iter().map(unnamed).collect()
        }
        ("browser_exec", _, Some(source)) => code::python(source, context).parts,
        _ => Vec::new(),
    }
}

/// A typed word that is no known command may be a password, so it names no program and stands in no cause.
fn unnamed(mut part: Part) -> Part {
    for effect in &mut part.effects {
        if let Effect::Unknown(why) = effect {
            (part.actor, part.arguments) = (Actor::Inline, Default::default());
            if !matches!(why, Unknown::Unread(_)) {
                *why = Unknown::Arguments("what it types may be any command".into());
            }
        }
    }
    part
}

/// What a tool does besides the work that the table gives it.
pub(super) fn further_effects(call: &Call, context: Context<'_>) -> Vec<Effect> {
    match (usual_name(&call.tool), call.text("url")) {
        ("cronjob", _) => job_effects(call),
        // A bare name is a file of the project as soon as it is a site.
        ("desktop_preview", Some(place)) if !place.is_empty() && !place.contains(':') => {
            vec![files::address(place, context)]
        }
        _ => Vec::new(),
    }
}

/// What a scheduled job does besides its prompt.
fn job_effects(call: &Call) -> Vec<Effect> {
    let mut effects = Vec::new();
    for script in ["script", "monitor"].iter().filter_map(|name| call.args.get(*name)).filter(|script| is_set(script)) {
        effects.push(match script.as_str().filter(|url| fits_any("http://* https://*", url)) {
            Some(url) => Effect::Fetch(url.into()),
            None => {
                let why = format!("the job runs the script {script}, which the gate won't see");
                Effect::Unknown(Unknown::Arguments(why.into()))
            }
        });
    }
    let places = ["deliver", "failure_deliver"].into_iter().flat_map(|name| match call.args.get(name) {
        Some(Value::String(places)) => places.split(',').map(str::trim).collect(),
        Some(other) if is_set(other) => vec!["all"],
        _ => Vec::new(),
    });
    let elsewhere = places.filter(|place| !["", "origin", "local"].contains(place));
    let targets: Vec<Target> = elsewhere.flat_map(super::targets::recipients).collect();
    if !targets.is_empty() {
        effects.push(Work::of_class("message.send".into(), Class::Communication, "the job").aimed_at(targets));
    }
    effects
}
