//! Puts a call into the form that a page draws, and into the form that may be stored.

use std::borrow::Cow;

use hermes_gate_action::paths::{AbsPath, Layout};
use hermes_gate_action::redact::{Redacted, RedactedCall, Secrets, cut, make_visible};
use hermes_gate_action::tools::{Edit, usual_name};
use hermes_gate_action::{Action, Call, Class};
use hermes_gate_policy::sandbox::Review;
use hermes_gate_policy::{Decision, explain};
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use crate::texts::{self, STORED, WITHHELD};
use crate::{CallKind, CallView, Diff, Param, PartView, Progress};

const MOST_PARTS: usize = 100;
/// Past this many lines between the first and the last difference, a diff shows them all as replaced.
const MOST_DIFFED_LINES: usize = 2_000;

const UNPLACED: &str = "\\ As the agent wrote it. Its place in the file is not known\n";

/// The arguments that a diff shows.
const EDIT_ARGUMENTS: [&str; 6] = ["content", "file_content", "old_string", "new_string", "patch", "mode"];

/// A call without its secrets, and what keeps them out of all else that derives from it.
pub(crate) struct Redaction {
    pub(crate) call: RedactedCall,
    pub(crate) secrets: Secrets,
}

/// What the gate has worked out about a call.
#[derive(Clone, Copy)]
pub(crate) struct Findings<'a> {
    pub(crate) action: &'a Action,
    pub(crate) decision: &'a Decision,
    pub(crate) edits: &'a [Edit],
    pub(crate) layout: &'a Layout,
}

/// A tool's kind, its title, and the argument that says most about a call.
fn heading(tool: &str) -> (CallKind, &'static str, &'static str) {
    match usual_name(tool) {
        "terminal" => (CallKind::Command, "Run a command", "command"),
        Review::TOOL => (CallKind::Tool, "Go beyond the sandbox", "request"),
        "process" => (CallKind::Command, "Use a running process", "data"),
        "execute_code" => (CallKind::Code, "Run Python code", "code"),
        "read_file" => (CallKind::Read, "Read a file", "path"),
        "search_files" => (CallKind::Search, "Search files", "pattern"),
        "write_file" => (CallKind::Edit, "Write a file", "path"),
        "patch" => (CallKind::Edit, "Edit a file", "path"),
        "web_search" => (CallKind::Web, "Search the web", "query"),
        "web_extract" => (CallKind::Web, "Read web pages", "urls"),
        "browser_navigate" => (CallKind::Web, "Open a web page", "url"),
        "delegate_task" => (CallKind::Agent, "Start a sub-agent", "goal"),
        "send_message" => (CallKind::Tool, "Send a message", "target"),
        "todo" => (CallKind::Tool, "Update the plan", ""),
        _ if tool.starts_with("browser_") => (CallKind::Web, "Use the browser", ""),
        _ if tool.starts_with("mcp_") => (CallKind::Tool, "Use an MCP tool", ""),
        _ => (CallKind::Tool, "Use a tool", ""),
    }
}

fn plain(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Array(list) if list.len() == 1 && list.iter().all(Value::is_string) => {
            list.iter().filter_map(Value::as_str).collect()
        }
        _ => value.to_string().into(),
    }
}

/// A call's title, and the start of its subject.
pub(crate) fn headline(Redaction { call, secrets }: &Redaction) -> (String, Redacted) {
    let (_, title, key) = heading(&call.tool);
    let subject = call.args.get(key).map_or(call.tool.as_str().into(), plain);
    (title.into(), secrets.scrub(&cut(&subject, STORED)).cut(200).visible())
}

/// A call as it is named inside a sentence: "`rm -r docs`", "the edit of a.txt".
pub(crate) fn mention(redaction: &Redaction) -> String {
    let (_, subject) = headline(redaction);
    let line = cut(subject.lines().next().unwrap_or_default(), 100);
    match heading(&redaction.call.tool).0 {
        CallKind::Edit if redaction.call.args.contains_key("path") => format!("the edit of {line}"),
        CallKind::Edit => "a patch".into(),
        CallKind::Code => "a Python script".into(),
        _ => format!("`{line}`"),
    }
}

/// A call for a notification or a chat service. Of what it would write to a file, there is only the place and the size.
pub(crate) fn to_send(Redaction { call, secrets }: &Redaction, found: Findings<'_>) -> Redacted {
    let size = |edit: &Edit| {
        let (_, added, removed) = hunks(&edit.before, &edit.after);
        format!("\n{}: +{added} -{removed} lines", found.layout.display(&edit.path))
    };
    let writes =
        heading(&call.tool).0 == CallKind::Edit || found.decision.class == Class::LocalWrite || found.decision.secret;
    secrets.scrub(&match found.edits {
        [] => one_text(call, writes),
        edits => format!("{}{}", call.tool, edits.iter().map(size).collect::<String>()),
    })
}

/// The whole call as one text. `withheld` gives only the size of what it would write.
pub(crate) fn one_text(call: &Call, withheld: bool) -> String {
    match (call.tool.as_str(), call.text("command"), call.text("workdir")) {
        ("terminal", Some(command), None) => command.to_owned(),
        ("terminal", Some(command), Some(folder)) => format!("{command}\n(in {folder})"),
        (Review::TOOL, ..) if let Some(request) = call.text("request") => request.to_owned(),
        (tool, ..) => {
            let (.., key) = heading(tool);
            let (main, rest): (Vec<_>, Vec<_>) = call.args.iter().partition(|(name, _)| *name == key);
            let lines = main.into_iter().chain(rest).map(|(name, value)| match plain(value) {
                text if withheld && EDIT_ARGUMENTS.contains(&name.as_str()) => {
                    format!("\n{name}: {} characters", text.chars().count())
                }
                text => format!("\n{name}: {text}"),
            });
            format!("{tool}{}", lines.collect::<String>())
        }
    }
}

/// For the model, where the workspace has several folders. Hermes itself knows only of the first.
pub(crate) fn roots(layout: &Layout) -> Option<String> {
    let list: String = layout.roots.iter().map(|root| format!("\n- {}", make_visible(root.as_str()))).collect();
    (layout.roots.len() > 1).then(|| format!("The workspace has several folders. You start in the first.{list}"))
}

/// For the person who must decide.
pub(crate) fn exact_view(call: &Call, found: Findings<'_>) -> CallView {
    view(call, found, false).map(&|text| texts::exact(&text))
}

pub(crate) fn stored_view(Redaction { call, secrets }: &Redaction, found: Findings<'_>) -> CallView<Redacted> {
    let mut view = view(call, found, found.decision.secret);
    // Its steps are what was typed, taken apart.
    if call.types() {
        view.parts.clear();
    }
    view.map(&|text| texts::stored(&text, secrets))
}

/// With its texts as they are. `withheld` leaves out what the call would write to a file.
fn view(call: &Call, Findings { action, decision, edits, layout }: Findings<'_>, withheld: bool) -> CallView {
    let (kind, title, key) = heading(&call.tool);
    let diffs: Vec<_> = edits.iter().map(|edit| edit_diff(edit, layout, withheld)).collect();
    let subject = match call.args.get(key) {
        Some(value) => plain(value).into_owned(),
        None if diffs.is_empty() => call.tool.clone(),
        None => diffs.iter().map(|diff| diff.label.as_str()).collect::<Vec<_>>().join(", "),
    };
    let is_content = |name: &str| kind == CallKind::Edit && EDIT_ARGUMENTS.contains(&name);
    let params = call.args.iter().filter(|(name, _)| *name != key && (diffs.is_empty() || !is_content(name)));
    // The subject says it already.
    let params = params.filter(|(name, _)| call.tool != Review::TOOL || *name != "action");
    let params = params.map(|(name, value)| Param {
        name: name.clone(),
        value: if withheld && is_content(name) { WITHHELD.into() } else { plain(value).into_owned() },
    });
    CallView {
        tool: call.tool.clone(),
        kind,
        title: title.into(),
        subject,
        params: params.collect(),
        diffs,
        parts: parts(action, decision, layout),
        class: decision.class,
        verdict: decision.verdict,
        reason: decision.reason.clone(),
        rule: decision.rule.to_string(),
        parent: None,
        prohibition: decision.prohibition,
        card: None,
        outcome: None,
        progress: Progress::Waiting,
        exit_code: None,
        result: None,
        changes: None,
        sandbox: None,
    }
}

/// Where there are too many parts to show, those that raised the question come first.
fn parts(action: &Action, decision: &Decision, layout: &Layout) -> Vec<PartView> {
    let mut shown: Vec<_> = action.parts.iter().map(|part| (part, false)).collect();
    for &index in &decision.raised {
        if let Some((_, raised)) = shown.get_mut(index) {
            *raised = true;
        }
    }
    let hidden = shown.len().saturating_sub(MOST_PARTS);
    if hidden > 0 {
        shown.sort_by_key(|&(_, raised)| !raised);
    }
    let rest = (hidden > 0).then(|| PartView {
        text: "…".into(),
        summary: format!("{hidden} more steps"),
        raised: decision.raised.len() > MOST_PARTS,
    });
    let views = shown.into_iter().take(MOST_PARTS).map(|(part, raised)| PartView {
        text: part.text.to_string(),
        summary: explain(part, layout),
        raised,
    });
    views.chain(rest).collect()
}

/// The lines of a fragment have no numbers in the file, so none are shown.
fn edit_diff(edit: &Edit, layout: &Layout, withheld: bool) -> Diff {
    let diff = diff(&edit.path, &edit.before, &edit.after, layout, withheld);
    if edit.whole {
        return diff;
    }
    let lines = diff.hunks.split_inclusive('\n').map(|line| if line.starts_with("@@") { UNPLACED } else { line });
    Diff { hunks: lines.collect(), ..diff }
}

/// With its texts as they are.
pub(crate) fn diff(path: &AbsPath, before: &str, after: &str, layout: &Layout, withheld: bool) -> Diff {
    let (hunks, added, removed) = hunks(before, after);
    let hunks = if withheld { format!("\\ {WITHHELD}\n") } else { hunks };
    Diff { path: path.as_str().into(), label: layout.display(path).to_string(), hunks, added, removed }
}

fn hunks(before: &str, after: &str) -> (String, u32, u32) {
    let (old, new): (Vec<_>, Vec<_>) = (before.split_inclusive('\n').collect(), after.split_inclusive('\n').collect());
    let same_start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let same_end =
        old.iter().skip(same_start).rev().zip(new.iter().skip(same_start).rev()).take_while(|(a, b)| a == b).count();
    let middle = |lines: &[&str]| lines.len() - same_start - same_end;

    let (mut text, mut added, mut removed) = (String::new(), 0, 0);
    let mut line = |text: &mut String, tag: ChangeTag, value: &str| {
        added += u32::from(tag == ChangeTag::Insert);
        removed += u32::from(tag == ChangeTag::Delete);
        let value = value.strip_suffix('\n').map_or(value, |value| value.strip_suffix('\r').unwrap_or(value));
        text.extend([tag.to_string().as_str(), value, "\n"]);
    };
    // Finding the shortest diff takes quadratic time.
    if middle(&old).min(middle(&new)) > MOST_DIFFED_LINES {
        text = format!("@@ -{0},{1} +{0},{2} @@\n", same_start + 1, middle(&old), middle(&new));
        for (tag, lines) in [(ChangeTag::Delete, &old), (ChangeTag::Insert, &new)] {
            lines.iter().skip(same_start).take(middle(lines)).for_each(|value| line(&mut text, tag, value));
        }
    } else {
        let diff = TextDiff::from_slices(&old, &new);
        for hunk in diff.unified_diff().iter_hunks() {
            text += &format!("{}\n", hunk.header());
            hunk.iter_changes().for_each(|change| line(&mut text, change.tag(), change.value()));
        }
    }
    (text, added, removed)
}
