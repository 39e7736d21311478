//! Questions, answers and deadlines.

use hermes_gate_broker::Answerer::*;
use hermes_gate_broker::{Choice, Coverage, Output, Progress};
use serde_json::{Value, json};

use crate::machine::Machine;
use crate::rig::{Rig, START};

#[test]
fn once_is_once_and_session_lasts() {
    let mut rig = Rig::editor();
    for (choice, allowed, next) in
        [("allowOnce", true, None), ("rejectOnce", false, None), ("allowSession", true, Some(true))]
    {
        let first = rig.run("git status");
        assert_eq!(rig.verdict(first), None);
        rig.click(choice);
        let second = rig.run("git status --short");
        assert_eq!((rig.verdict(first), rig.verdict(second)), (Some(allowed), next), "{choice}");
        rig.plugin(json!({ "type": "cancel", "id": second }));
    }
    let other = rig.run("git status && git push");
    assert_eq!(rig.verdict(other), None);
    rig.click("alwaysDeny");
    let (wrapped, granted) = (rig.run("sh -c 'git push'"), rig.run("git status"));
    assert_eq!([other, wrapped, granted].map(|id| rig.verdict(id)), [Some(false), Some(false), Some(true)]);
}

#[test]
fn an_exact_grant_covers_that_request_alone() {
    let mut rig = Rig::editor();
    rig.run("git log -1");
    rig.click_on(&rig.status.waiting[0].clone(), "allowSession", json!({ "exact": true }));
    let (same, other) = (rig.run("git log -1"), rig.run("git log -2"));
    assert_eq!((rig.verdict(same), rig.verdict(other)), (Some(true), None));
}

#[test]
fn each_answer_reaches_its_own_call() {
    let mut rig = Rig::editor();
    let ids = ["make lint", "make docs", "make dist"].map(|command| rig.run(command));
    let cards = rig.status.waiting.clone();
    rig.click_on(&cards[1], "rejectOnce", json!({ "note": "use pnpm" }));
    rig.click_on(&cards[0], "allowOnce", json!({ "note": "then stop" }));
    rig.click_on(&cards[1], "allowOnce", json!({}));
    assert_eq!(ids.map(|id| rig.verdict(id)), [Some(true), Some(false), None]);
    assert!(rig.refusal(ids[1]).ends_with("use pnpm"));
    assert!(rig.told_of("verdict", ids[0])[0]["message"].as_str().unwrap().ends_with("then stop"));

    rig.done(ids[0], r#"{"output": "a\nb", "exit_code": 2, "error": null}"#);
    let results: Vec<_> = rig.calls().into_iter().map(|call| (call.progress, call.result)).collect();
    assert_eq!(
        results,
        [(Progress::Failed, Some("a\nb".into())), (Progress::Refused, None), (Progress::Waiting, None)]
    );
}

#[test]
fn silence_denies_at_120_seconds_and_names_the_time_out() {
    let mut rig = Rig::editor();
    let id = rig.run("ls");
    rig.wait(119_999);
    assert_eq!(rig.verdict(id), None);
    rig.wait(1);
    assert!(rig.refusal(id).contains("timed out"));
    assert_eq!(rig.outcomes(), [Some((Timeout, false))]);
    assert_eq!(rig.audit().last().unwrap()["by"], "timeout");
    assert_eq!(rig.wake_at, None);
}

#[test]
fn an_answer_after_sleep_does_nothing() {
    let mut rig = Rig::editor();
    let id = rig.run("ls");
    rig.now += 120_000;
    rig.click("allowSession");
    let again = rig.run("ls");
    assert_eq!((rig.verdict(id), rig.verdict(again)), (Some(false), None));
}

#[test]
fn a_clock_that_is_set_back_gives_no_more_time() {
    let mut rig = Rig::editor();
    let id = rig.run("ls");
    rig.now = START - 3_600_000;
    rig.send(json!({ "type": "tick" }));
    rig.wait(120_000);
    assert_eq!(rig.verdict(id), Some(false));
}

#[test]
fn a_stop_refuses_the_rest_of_the_turn_and_no_more() {
    let mut rig = Rig::editor();
    rig.run("git status");
    rig.click("allowSession");
    rig.run("ls");
    rig.send(json!({ "type": "stop", "chat": "c" }));
    rig.run("git status");
    rig.say("go on");
    rig.run("git status");
    assert_eq!(rig.outcomes(), [(User, true), (Stop, false), (Stop, false), (Rule, true)].map(Some));
}

#[test]
fn a_change_of_mode_decides_waiting_cards_again() {
    let mut rig = Rig::editor();
    let (ordinary, push) = (rig.run("npm test"), rig.run("git push"));
    rig.set_mode("autoApprove");
    assert_eq!((rig.verdict(ordinary), rig.verdict(push)), (Some(true), None));
    assert_eq!(rig.calls()[1].card.as_ref().unwrap().deadline, START + 120_000);
    rig.set_mode("denyAll");
    assert_eq!(rig.outcomes(), [Some((Rule, true)), Some((Rule, false))]);
}

#[test]
fn a_file_that_changed_is_shown_before_it_can_be_approved() {
    let mut rig = Rig::editor();
    rig.machine.put("/ws/a.txt", "one\n");
    let id = rig.call("write_file", json!({ "path": "a.txt", "content": "two\n" }));
    rig.machine.put("/ws/a.txt", "mine\n");
    rig.click("allowOnce");
    assert_eq!(rig.verdict(id), None);
    let call = rig.calls().remove(0);
    assert_eq!(call.diffs[0].hunks, "@@ -1 +1 @@\n-mine\n+two\n");
    assert!(call.card.unwrap().remarks[0].contains("has changed"));
    rig.click("allowOnce");
    assert_eq!(rig.verdict(id), Some(true));
}

#[test]
fn a_card_hides_no_character() {
    let mut rig = Rig::editor();
    rig.run("echo \u{202e}txt.a\u{1b}[2K");
    rig.run(&format!("echo {}", "x".repeat(300_000)));
    let calls = rig.calls();
    assert!(calls[0].subject.starts_with("echo ") && !calls[0].subject.contains(['\u{202e}', '\u{1b}']));
    assert!(calls[1].subject.ends_with("more characters]"));
}

#[test]
fn nothing_runs_before_the_plugin_has_proven_itself() {
    let hello = json!({ "type": "hello", "protocol": 1, "nonce": "n", "hermesHome": "/home/u/.hermes" });
    let stranger = crate::rig::with(hello.clone(), json!({ "nonce": "guess" }));
    for lines in
        [vec![], vec![hello.clone()], vec![hello, json!({ "type": "proof", "message": "blocked" })], vec![stranger]]
    {
        let mut rig = Rig::bare(Machine::default(), "editor", 1);
        rig.set_mode("autoApprove");
        rig.send(json!({ "type": "agentStarted", "nonce": "n" }));
        lines.into_iter().for_each(|line| rig.plugin(line));
        rig.send(json!({ "type": "attach", "chat": "c", "session": "s" }));
        rig.say("hello");
        let id = rig.run("ls");
        assert_eq!((rig.status.coverage, rig.verdict(id)), (Coverage::None, Some(false)));
        assert!(!rig.outputs.contains(&Output::Deliver { chat: "c".into() }));
    }
}

#[test]
fn the_plugins_channel_takes_no_answer() {
    let mut rig = Rig::editor();
    let id = rig.run("ls");
    rig.plugin(json!({ "type": "prompted", "id": id, "choice": "allowOnce" }));
    assert_eq!((rig.verdict(id), rig.status.coverage), (Some(false), Coverage::None));
}

#[test]
fn an_unreadable_call_is_blocked_and_the_next_is_heard() {
    let mut rig = Rig::editor();
    rig.set_mode("autoApprove");
    let nested = format!("{}{}", "[".repeat(5_000), "]".repeat(5_000));
    for (id, args) in [(90, format!(r#"{{"a":{nested}}}"#)), (91, r#"{"a":"\ud800"}"#.into()), (92, "7".into())] {
        rig.send(json!({ "type": "plugin", "line": format!(r#"{{"type":"call","id":{id},"session":"s","tool":"todo","args":{args}}}"#) }));
        assert!(rig.refusal(id).contains("can't be read"));
    }
    let (stranger, next) = (rig.call_with(json!({ "tool": "todo", "args": {}, "session": "other" })), rig.run("ls"));
    assert_eq!((rig.verdict(stranger), rig.verdict(next)), (Some(false), Some(true)));
}

fn acp(rig: &mut Rig, id: u32, command: &str, kinds: &[&str]) -> impl Fn(&Rig) -> Option<Option<String>> + use<> {
    let options: Vec<Value> = kinds.iter().map(|kind| json!({ "kind": kind, "optionId": kind })).collect();
    let request = json!({ "sessionId": "s", "toolCall": { "rawInput": { "command": command } }, "options": options });
    rig.send(json!({ "type": "permission", "id": id, "request": request }));
    move |rig| {
        rig.outputs.iter().find_map(|output| match output {
            Output::Permission { id: answered, option } if *answered == id => Some(option.clone()),
            _ => None,
        })
    }
}

#[test]
fn one_action_is_one_question() {
    let mut rig = Rig::editor();
    let id = rig.run("rm -rf src");
    rig.click("allowOnce");
    rig.plugin(json!({ "type": "flag", "id": 50, "session": "s", "call": id, "command": "rm -rf src", "description": "delete" }));
    let kinds = ["allow_always", "allow_session", "allow_once", "reject_once"];
    let (first, second) = (acp(&mut rig, 1, "rm -rf src", &kinds), acp(&mut rig, 2, "rm -rf src", &kinds));
    assert_eq!((rig.verdict(50), first(&rig), second(&rig)), (Some(true), Some(Some("allow_once".into())), None));
    rig.click("allowSession");
    assert_eq!(second(&rig), Some(Some("allow_once".into())));
}

#[test]
fn an_agents_permanent_allow_is_never_offered_or_sent() {
    let mut rig = Rig::editor();
    let answer = acp(&mut rig, 1, "ls", &["allow_always", "reject_once", "reject_always"]);
    assert_eq!(rig.status.waiting[0].choices, [Choice::RejectOnce, Choice::AlwaysDeny]);
    rig.click("allowOnce");
    assert_eq!(answer(&rig), None);
    rig.click("rejectOnce");
    assert_eq!(answer(&rig), Some(Some("reject_once".into())));

    let _ = acp(&mut rig, 2, "ls", &["allow_once", "reject_once"]);
    assert_eq!(rig.status.waiting[0].choices, [Choice::AllowOnce, Choice::RejectOnce]);
}

#[test]
fn a_fresh_gate_refuses_what_a_crashed_one_held_and_goes_on() {
    let mut old = Rig::editor();
    old.set_mode("autoApprove");
    let waiting = old.run("git push");
    let memento = old
        .outputs
        .iter()
        .rev()
        .find_map(|output| if let Output::Memento { text } = output { Some(text) } else { None });
    let fatal = json!({ "type": "call", "id": 40, "session": "s", "tool": "todo", "args": {} }).to_string();

    let mut rig = Rig::bare(old.machine.clone(), "editor", 1);
    rig.last_call = 40;
    rig.send(json!({ "type": "recover", "memento": memento, "input": { "type": "plugin", "line": fatal } }));
    let next = rig.run("ls");
    assert_eq!([waiting, 40, next].map(|id| rig.verdict(id)), [Some(false), Some(false), Some(true)]);
    assert_eq!(rig.outcomes(), [Some((Expired, false)), Some((Rule, true))]);
}

#[test]
fn a_patch_shows_its_true_line_or_none() {
    let mut rig = Rig::editor();
    rig.machine.put("/ws/a.py", format!("{}    rate = 20\n", "pass\n".repeat(40)));
    for old in ["rate  = 20", "import nothing_like_it"] {
        rig.call("patch", json!({ "path": "a.py", "old_string": old, "new_string": "rate = 5" }));
    }
    let hunks: Vec<_> = rig.calls().into_iter().map(|call| call.diffs[0].hunks.clone()).collect();
    assert!(hunks[0].starts_with("@@ -38,4 +38,4 @@") && hunks[0].ends_with("-    rate = 20\n+    rate = 5\n"));
    assert!(!hunks[1].contains("@@") && hunks[1].contains("is not known"));
}
