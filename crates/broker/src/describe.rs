//! Puts a call into the form that a page draws, and into the form that may be stored.

use std::borrow::Cow;

use hermes_gate_action::paths::{AbsPath, Layout};
use hermes_gate_action::redact::{cut, make_visible, redact};
use hermes_gate_action::tools::Edit;
use hermes_gate_action::{Action, Call};
use hermes_gate_policy::{Decision, explain};
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use crate::{CallKind, CallView, Diff, Param, PartView, Progress};

/// The most bytes of one value on a waiting card, and in the journal.
const SHOWN: usize = 256 << 10;
const STORED: usize = 16 << 10;
const MOST_PARTS: usize = 100;
/// Past this many lines between the first and the last difference, a diff shows them all as replaced.
const MOST_DIFFED_LINES: usize = 2_000;
pub(crate) const WITHHELD: &str = "[not kept: it may hold a secret]";

const UNPLACED: &str = "\\ As the agent wrote it. Its place in the file is not known\n";

/// The arguments that a diff shows.
const EDIT_ARGUMENTS: [&str; 5] = ["content", "old_string", "new_string", "patch", "mode"];

/// How much of a call's text a view holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exposure {
    /// All of it, for the person who must decide.
    Exact,
    /// No secret, for the journal.
    Stored,
}

impl Exposure {
    pub(crate) fn text(self, text: &str) -> String {
        match self {
            Self::Exact => make_visible(&cut(text, SHOWN)).into_owned(),
            Self::Stored => make_visible(&cut(&redact(text), STORED)).into_owned(),
        }
    }
}

/// A tool's kind, its title, and the argument that says most about a call.
fn heading(tool: &str) -> (CallKind, &'static str, &'static str) {
    match tool {
        "terminal" => (CallKind::Command, "Run a command", "command"),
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

/// A call's title, and the start of its subject without secrets.
pub(crate) fn headline(call: &Call) -> (String, String) {
    let (_, title, key) = heading(&call.tool);
    let subject = call.args.get(key).map_or(call.tool.as_str().into(), plain);
    (title.into(), make_visible(&cut(&redact(&cut(&subject, STORED)), 200)).into_owned())
}

/// The whole call as one text, for a prompt or a notification. `withheld` leaves out what it would write to a file.
pub(crate) fn one_text(call: &Call, withheld: bool) -> String {
    match (call.tool.as_str(), call.text("command"), call.text("workdir")) {
        ("terminal", Some(command), None) => command.to_owned(),
        ("terminal", Some(command), Some(folder)) => format!("{command}\n(in {folder})"),
        (tool, ..) => {
            let (.., key) = heading(tool);
            let shown = call.args.iter().filter(|(name, _)| !(withheld && EDIT_ARGUMENTS.contains(&name.as_str())));
            let (main, rest): (Vec<_>, Vec<_>) = shown.partition(|(name, _)| *name == key);
            let lines = main.into_iter().chain(rest).map(|(name, value)| format!("\n{name}: {}", plain(value)));
            format!("{tool}{}", lines.collect::<String>())
        }
    }
}

/// For the model, where the workspace has several folders. Hermes itself knows only of the first.
pub(crate) fn roots(layout: &Layout) -> Option<String> {
    let list: String = layout.roots.iter().map(|root| format!("\n- {}", make_visible(root.as_str()))).collect();
    (layout.roots.len() > 1).then(|| format!("The workspace has several folders. You start in the first.{list}"))
}

/// A tool's result for a person. Hermes wraps most results in a JSON object.
pub(crate) fn result_text(result: &str) -> Cow<'_, str> {
    let Ok(wrapped @ Value::Object(_)) = serde_json::from_str(result) else { return result.into() };
    let texts: Vec<_> =
        ["output", "content", "result", "error"].iter().filter_map(|key| wrapped.get(key)?.as_str()).collect();
    if texts.is_empty() {
        return format!("{wrapped:#}").into();
    }
    let failure = wrapped
        .get("exit_code")
        .and_then(Value::as_i64)
        .filter(|&code| code != 0)
        .map(|code| format!("Exit code {code}"));
    texts.into_iter().filter(|text| !text.is_empty()).chain(failure.as_deref()).collect::<Vec<_>>().join("\n").into()
}

pub(crate) fn call_view(
    call: &Call,
    action: &Action,
    decision: &Decision,
    edits: &[Edit],
    layout: &Layout,
    exposure: Exposure,
) -> CallView {
    let (kind, title, key) = heading(&call.tool);
    let withheld = decision.secret && exposure == Exposure::Stored;
    let diffs: Vec<_> = edits.iter().map(|edit| edit_diff(edit, layout, exposure, withheld)).collect();
    let subject = match call.args.get(key) {
        Some(value) => exposure.text(&plain(value)),
        None if diffs.is_empty() => exposure.text(&call.tool),
        None => diffs.iter().map(|diff| diff.label.as_str()).collect::<Vec<_>>().join(", "),
    };
    let is_content = |name: &str| kind == CallKind::Edit && EDIT_ARGUMENTS.contains(&name);
    let params = call.args.iter().filter(|(name, _)| *name != key && (diffs.is_empty() || !is_content(name)));
    let params = params.map(|(name, value)| Param {
        name: exposure.text(name),
        value: if (withheld && is_content(name)) || (exposure == Exposure::Stored && is_secret_argument(name, value)) {
            WITHHELD.into()
        } else {
            exposure.text(&plain(value))
        },
    });
    CallView {
        tool: exposure.text(&call.tool),
        kind,
        title: title.into(),
        subject,
        params: params.collect(),
        diffs,
        parts: parts(action, decision, layout, exposure),
        class: decision.class,
        verdict: decision.verdict,
        reason: exposure.text(&decision.reason),
        rule: decision.rule.to_string(),
        parent: None,
        prohibition: decision.prohibition,
        card: None,
        outcome: None,
        progress: Progress::Waiting,
        result: None,
    }
}

/// Whether a value is a secret by its name alone, as that of `password` is.
pub(crate) fn is_secret_argument(name: &str, value: &Value) -> bool {
    let sample = format!("{name}=Zq3vXk8wLm2p");
    (value.is_string() || value.is_number()) && redact(&sample) != sample
}

/// Where there are too many parts to show, those that raised the question come first.
fn parts(action: &Action, decision: &Decision, layout: &Layout, exposure: Exposure) -> Vec<PartView> {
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
        text: exposure.text(&part.text),
        summary: exposure.text(&explain(part, layout)),
        raised,
    });
    views.chain(rest).collect()
}

/// The lines of a fragment have no numbers in the file, so none are shown.
fn edit_diff(edit: &Edit, layout: &Layout, exposure: Exposure, withheld: bool) -> Diff {
    let diff = diff(&edit.path, &edit.before, &edit.after, layout, exposure, withheld);
    if edit.whole {
        return diff;
    }
    let lines = diff.hunks.split_inclusive('\n').map(|line| if line.starts_with("@@") { UNPLACED } else { line });
    Diff { hunks: lines.collect(), ..diff }
}

pub(crate) fn diff(
    path: &AbsPath,
    before: &str,
    after: &str,
    layout: &Layout,
    exposure: Exposure,
    withheld: bool,
) -> Diff {
    let (hunks, added, removed) = hunks(before, after);
    let hunks = match exposure {
        _ if withheld => format!("\\ {WITHHELD}\n"),
        _ => exposure.text(&hunks),
    };
    Diff { path: path.as_str().into(), label: make_visible(&layout.display(path)).into_owned(), hunks, added, removed }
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
