//! Hermes's own tools, by the table in `hermes.txt`.

use std::sync::LazyLock;

use super::spec::is_set;
use super::table;
use super::work::Work;
use crate::words::{listed, rows};
use crate::{Call, Class, Context, Effect, Part, Risk, Target, Unknown, shell};

/// What a program that asks a question is answered with. None of it is a command.
const PLAIN_ANSWERS: [&str; 8] = ["", "y", "yes", "n", "no", "q", "quit", "exit"];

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

/// `None` if the tool is not in the table.
pub(super) fn work(call: &Call) -> Option<Work> {
    let mut rows = ROWS.iter().filter(|row| listed(row.tools, &call.tool)).peekable();
    rows.peek()?;
    let action = call.text("action").unwrap_or_default().trim().to_lowercase();
    let Some(row) = rows.find(|row| row.actions == "*" || listed(row.actions, &action)) else {
        return Some(Work::of_class(format!("{}.unknown", call.tool), Class::Unknown, &call.tool));
    };
    let work = row.work.clone();
    Some(match call.tool.as_str() {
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

/// The argument that holds what `call` types into a running program. It may be a password, which nothing marks as one.
pub(crate) fn typed_argument(call: &Call) -> Option<&'static str> {
    let name = match call.tool.as_str() {
        "process" | "process_manage" => "data",
        _ => return None,
    };
    call.args.get(name).is_some_and(is_set).then_some(name)
}

pub(crate) fn typed_input(call: &Call) -> Option<&str> {
    call.text(typed_argument(call)?)
}

/// The commands that typed input would run if the process is a shell, so that denials and guards see them.
pub(super) fn typed_commands(call: &Call, context: Context<'_>) -> Vec<Part> {
    let typed = call.text("data").filter(|_| call.tool == "process" && !is_plain_answer(call));
    typed.map(|data| shell::analyze(data, context).parts).unwrap_or_default()
}

/// What a scheduled job does besides its prompt.
pub(super) fn job_effects(call: &Call) -> Vec<Effect> {
    let mut effects = Vec::new();
    if call.tool != "cronjob" {
        return effects;
    }
    if let Some(script) = call.args.get("script").filter(|script| is_set(script)) {
        effects.push(Effect::Unknown(Unknown::Arguments(
            format!("the job runs the script {script}, which the gate won't see").into(),
        )));
    }
    let places = match call.args.get("deliver") {
        Some(serde_json::Value::String(places)) => places.split(',').map(str::trim).collect(),
        Some(other) if is_set(other) => vec!["all"],
        _ => Vec::new(),
    };
    let elsewhere = places.into_iter().filter(|place| !["", "origin", "local"].contains(place));
    let targets: Vec<Target> = elsewhere.flat_map(super::targets::recipients).collect();
    if !targets.is_empty() {
        effects.push(Work::of_class("message.send".into(), Class::Communication, "the job").aimed_at(targets));
    }
    effects
}
