//! An agent that slips past the gate, fails, or is shared by two windows.

use hermes_gate_broker::wire::{ModelSettings, SENTINEL};
use hermes_gate_broker::{Body, Coverage, Level, Output};
use serde_json::{Value, json};

use crate::rig::{Rig, with};

fn prompt(rig: &mut Rig, text: &str) {
    rig.outputs.clear();
    rig.send(json!({ "type": "prompt", "chat": "c", "text": text, "attachments": [] }));
}

fn speak(rig: &mut Rig, text: &str) {
    rig.send(json!({ "type": "stream", "chat": "c", "thought": false, "text": text }));
}

fn report_call(rig: &mut Rig) {
    rig.send(json!({ "type": "toolCall", "chat": "c", "title": "terminal: rm notes" }));
}

fn fail(rig: &mut Rig, fields: Value) {
    rig.plugin(with(json!({ "type": "failure", "session": "s", "message": "" }), fields));
}

fn stop_cause(rig: &Rig) -> Option<&str> {
    rig.outputs.iter().find_map(|output| if let Output::StopAgent { cause } = output { Some(&**cause) } else { None })
}

/// The agent's words and the notices.
fn said(rig: &mut Rig) -> Vec<(Option<Level>, String)> {
    let text = |body| match body {
        Body::Agent { text } => Some((None, text)),
        Body::Notice { level, text } => Some((Some(level), text)),
        _ => None,
    };
    rig.items().into_iter().filter_map(|item| text(item.body)).collect()
}

#[test]
fn a_turn_that_the_plugin_did_not_announce_stops_the_agent() {
    let mut rig = Rig::editor();
    rig.say("the first turn");
    speak(&mut rig, "Gated.");
    prompt(&mut rig, "/help");
    speak(&mut rig, "Hermes's own answer.");
    assert_eq!(stop_cause(&rig), None);

    prompt(&mut rig, "the next turn");
    speak(&mut rig, "From elsewhere.");
    assert!(stop_cause(&rig).unwrap().contains("a turn that the gate was not told of"));
    assert_eq!(rig.status.coverage, Coverage::None);
    assert_eq!(said(&mut rig).last().unwrap().0, Some(Level::Error));
    assert_eq!(rig.audit().last().unwrap()["event"], "ungated");
}

#[test]
fn a_reported_call_that_the_gate_never_saw_stops_the_agent() {
    let mut rig = Rig::editor();
    rig.set_mode("autoApprove");
    rig.say("look around");
    let script = rig.call("execute_code", json!({ "code": "print(1)" }));
    rig.call_with(json!({ "tool": "terminal", "args": { "command": "ls" }, "parent": script }));
    report_call(&mut rig);
    assert_eq!(stop_cause(&rig), None);
    report_call(&mut rig);
    assert!(stop_cause(&rig).unwrap().contains("never saw, and that may have run (terminal: rm notes)"));
}

#[test]
fn a_later_sentinel_must_come_back_blocked_too() {
    let mut rig = Rig::editor();
    let id = rig.call(SENTINEL, json!({}));
    rig.plugin(json!({ "type": "proof", "message": rig.refusal(id) }));
    assert_eq!(rig.status.coverage, Coverage::Full);
    rig.plugin(json!({ "type": "proof", "message": "" }));
    assert!(stop_cause(&rig).unwrap().contains("did not block"));
}

#[test]
fn retries_share_one_notice_which_ends_as_an_error_with_the_next_step() {
    for (status, step) in [(401, "Set Up a Model"), (402, "Add credit"), (429, "Wait"), (503, "another model")] {
        let mut rig = Rig::editor();
        rig.say("look around");
        let before = said(&mut rig).len();
        fail(&mut rig, json!({ "status": status, "retrying": true }));
        assert_eq!(said(&mut rig)[before].0, Some(Level::Warning));
        fail(&mut rig, json!({ "status": status, "retrying": false, "message": "its own words" }));
        let [(Some(Level::Error), text)] = &said(&mut rig)[before..] else { panic!("{status}") };
        assert!(text.contains(step) && text.contains("its own words"), "{text}");
        assert!(rig.outputs.contains(&Output::HoldQueue { chat: "c".into() }));
    }
}

#[test]
fn an_answer_that_starts_again_after_a_drop_shows_once() {
    for (again, shown) in [(&["The fi", "rst half", " and more"][..], " and more"), (&["The ", "rest"], "The rest")] {
        let mut rig = Rig::editor();
        rig.say("look around");
        speak(&mut rig, "The first half");
        fail(&mut rig, json!({ "reason": "dropped", "retrying": true }));
        speak(&mut rig, "The first");
        fail(&mut rig, json!({ "reason": "dropped", "retrying": true }));
        again.iter().for_each(|piece| speak(&mut rig, piece));
        let words: Vec<_> = said(&mut rig).into_iter().filter(|(level, _)| level.is_none()).collect();
        assert_eq!(words, [(None, "The first half".into()), (None, shown.into())]);
    }
}

#[test]
fn a_second_window_waits_for_the_turn_of_the_first_or_for_its_death() {
    let (busy, deliver) = (Output::Busy { chat: "c".into() }, Output::Deliver { chat: "c".into() });
    let mut first = Rig::editor();
    let mut second = Rig::window(first.machine.clone(), 2);
    first.say("look around");
    for _ in 0..2 {
        prompt(&mut second, "me too");
        assert!(second.outputs.contains(&busy) && !second.outputs.contains(&deliver));
    }
    assert_eq!(said(&mut second).iter().filter(|(_, text)| text.contains("two windows")).count(), 1);

    first.send(json!({ "type": "turnEnded", "chat": "c" }));
    prompt(&mut second, "me too");
    assert!(second.outputs.contains(&deliver));
    prompt(&mut first, "my turn");
    assert!(first.outputs.contains(&busy));
    first.machine.0.running.borrow_mut().remove(&2);
    prompt(&mut first, "my turn");
    assert!(first.outputs.contains(&deliver));
}

#[test]
fn a_deleted_chats_sessions_are_erased_even_if_hermes_starts_only_later() {
    let asked = |rig: &Rig| -> Vec<_> {
        rig.told.iter().filter(|told| told["type"] == "erase").map(|told| told["session"].clone()).collect()
    };
    let mut rig = Rig::editor();
    rig.say("one");
    rig.send(json!({ "type": "attach", "chat": "c", "session": "fork" }));
    rig.say("two");
    rig.send(json!({ "type": "agentLost", "cause": "" }));
    rig.intend(json!({ "type": "deleteChat", "chat": "c" }));
    assert!(asked(&rig).is_empty());

    let mut rig = rig.crash();
    assert_eq!(asked(&rig), ["fork", "s"]);
    rig.plugin(json!({ "type": "erased", "session": "s" }));
    rig.plugin(json!({ "type": "erased", "session": "fork", "error": "locked" }));
    assert_eq!(asked(&rig.crash()), ["fork"]);
}

#[test]
fn a_reply_may_attach_any_file_but_a_guarded_one() {
    let mut rig = Rig::terminal(json!({ "mode": "manual" }));
    for (id, path, allowed) in [(11, "/home/u/report.pdf", true), (12, "/ws/.env", false)] {
        rig.plugin(json!({ "type": "attachment", "id": id, "session": "s", "path": path }));
        assert_eq!(rig.verdict(id), Some(allowed), "{path}");
    }
}

#[test]
fn a_search_reaches_hidden_files_unless_hermes_has_found_ripgrep() {
    let mut rig = Rig::editor();
    rig.set_mode("autoApprove");
    rig.machine.put("/ws/.env", "TOKEN=x");
    for (ripgrep, verdict) in [(true, Some(true)), (false, None)] {
        let id = rig.call_with(json!({ "tool": "search_files", "args": { "pattern": "x" }, "ripgrep": ripgrep }));
        assert_eq!(rig.verdict(id), verdict);
    }
}

#[test]
fn only_hermess_own_provider_setting_counts_as_using_openrouter() {
    let address = "https://openrouter.ai/api/v1";
    for (provider, base_url, expected) in [
        ("openrouter", "", true),
        ("auto", address, true),
        ("custom", address, false),
        ("auto", "https://openrouter.ai.example/v1", false),
    ] {
        let model: ModelSettings =
            serde_json::from_value(json!({ "provider": provider, "base_url": base_url })).unwrap();
        assert_eq!(model.is_openrouter(), expected, "{provider} {base_url}");
    }
}
