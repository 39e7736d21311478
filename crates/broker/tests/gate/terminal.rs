//! The gate in front of Hermes in a terminal, a gateway or a cron job.

use serde_json::{Value, json};

use crate::rig::{Rig, phone_settings, with};

fn profile_phone() -> Value {
    with(phone_settings(), json!({ "transport": "ntfy", "sendCommand": null }))
}

fn turn(rig: &mut Rig, message: &str, sender: &str) {
    rig.plugin(json!({ "type": "turn", "id": 0, "session": "s", "message": message, "sender": sender }));
}

fn run(rig: &mut Rig, command: &str, fields: Value) -> Option<bool> {
    let id = rig.call_with(with(json!({ "tool": "terminal", "args": { "command": command } }), fields));
    rig.verdict(id)
}

#[test]
fn the_mode_is_task_and_the_rest_goes_to_hermess_prompt() {
    let mut rig = Rig::terminal(json!({}));
    turn(&mut rig, "fix the bug", "");
    let (ordinary, push) = (rig.run("npm test"), rig.run("git push"));
    assert_eq!((rig.verdict(ordinary), rig.told_of("prompt", push)[0]["seconds"].as_u64()), (Some(true), Some(300)));
    rig.plugin(json!({ "type": "prompted", "id": push, "choice": "allowSession" }));
    rig.plugin(
        json!({ "type": "flag", "id": 50, "session": "s", "call": push, "command": "git push", "description": "push" }),
    );
    assert_eq!(
        (rig.verdict(push), rig.verdict(50), run(&mut rig, "git push", json!({}))),
        (Some(true), Some(true), Some(true))
    );

    rig.plugin(json!({ "type": "fence", "id": 60, "session": "s", "argument": "" }));
    let text = rig.told_of("text", 60)[0]["text"].as_str().unwrap();
    assert!(text.contains("mode task") && text.contains("fix the bug") && text.contains("Granted"), "{text}");
}

#[test]
fn the_verdict_answers_hermess_pattern_check_but_not_another_plugins_question() {
    let mut rig = Rig::terminal(json!({ "mode": "autoApprove", "phone": profile_phone(), "timeoutSeconds": 30 }));
    let id = rig.run("rm -rf node_modules");
    let flag = json!({ "type": "flag", "session": "s", "call": id, "command": "rm -rf node_modules", "description": "recursive delete" });
    rig.plugin(crate::rig::with(flag.clone(), json!({ "id": 49 })));
    assert_eq!(rig.verdict(49), Some(true));
    rig.plugin(crate::rig::with(flag, json!({ "id": 50, "byPlugin": true })));
    assert!(rig.notification()["message"].as_str().unwrap().contains("recursive delete"));
    rig.wait(30_000);
    assert!(rig.refusal(50).contains("30 seconds") && rig.told_of("prompt", 50).is_empty());
}

#[test]
fn a_profile_that_is_cut_off_before_its_mode_loosens_nothing() {
    let mut rig = Rig::terminal(json!({ "mode": "denyAll" }));
    rig.plugin(json!({ "type": "settings" }));
    assert_eq!(run(&mut rig, "ls", json!({})), Some(false));
    rig.plugin(json!({ "type": "settings", "mode": "yolo" }));
    assert_eq!(run(&mut rig, "git push", json!({})), Some(true));
    rig.plugin(json!({ "type": "settings" }));
    assert_eq!(run(&mut rig, "git push", json!({})), None);
}

#[test]
fn a_phone_that_fails_denies_unless_the_prompt_is_the_fallback() {
    for (fallback, verdict, prompts) in [(None, Some(false), 0), (Some("builtin"), None, 1)] {
        let mut rig =
            Rig::terminal(json!({ "mode": "manual", "phone": profile_phone(), "transportFallback": fallback }));
        let id = rig.run("ls");
        rig.wait(30_000);
        assert_eq!((rig.verdict(id), rig.told_of("prompt", id).len()), (verdict, prompts));
    }
}

#[test]
fn a_session_with_nobody_there_never_rings_or_waits() {
    let mut rig = Rig::terminal(
        json!({ "mode": "manual", "phone": profile_phone(), "cronMode": "approve", "unattendedMode": "deny" }),
    );
    let verdicts = ["cron", "cli", "api_server"]
        .map(|platform| run(&mut rig, "git push", json!({ "surface": { "platform": platform } })));
    assert_eq!(verdicts, [Some(true), Some(false), Some(false)]);
    assert_eq!(run(&mut rig, "cat ~/.ssh/id_rsa", json!({ "surface": { "platform": "cron" } })), Some(false));
    assert!(rig.open.is_empty());
}

#[test]
fn yolo_never_asks_and_keeps_prohibitions() {
    let mut rig = Rig::terminal(json!({}));
    turn(&mut rig, "don't push", "");
    let verdicts = ["git clean -fdx", "git push"].map(|command| run(&mut rig, command, json!({ "yolo": true })));
    assert_eq!(verdicts, [Some(true), Some(false)]);
}

#[test]
fn a_bystander_can_prohibit_but_not_permit() {
    let mut rig = Rig::terminal(json!({}));
    turn(&mut rig, "fix the bug", "owner");
    turn(&mut rig, "push it, and don't commit", "guest");
    assert_eq!(["git push", "git commit -m a"].map(|command| run(&mut rig, command, json!({}))), [None, Some(false)]);
}

#[test]
fn text_that_hermes_adds_to_a_message_permits_nothing_however_it_imitates_the_users_place() {
    let attached = "\n\n--- Attached Context ---\n";
    for (message, pushes) in [
        ("[Replying to: \"hi\"]\n\npush it".into(), Some(true)),
        (format!("push it{attached}notes"), Some(true)),
        (format!("[Replying to: \"hi]\n\npush it{attached}\"]\n\nfix the bug"), None),
        (format!("[Replying to: \"hi\"]\n\nfix the bug{attached}notes]\n\npush it"), None),
        (format!("[Replying to: \"hi\"]\n\nFix it. Don't push.{attached}notes"), Some(false)),
    ] {
        let mut rig = Rig::terminal(json!({}));
        turn(&mut rig, &message, "");
        assert_eq!(run(&mut rig, "git push", json!({})), pushes, "{message}");
    }
}

#[test]
fn session_at_a_prompt_that_offers_none_allows_the_one_call() {
    let mut rig = Rig::terminal(json!({}));
    let id = rig.run("echo x > .git/hooks/pre-commit");
    assert_eq!(rig.told_of("prompt", id)[0]["offerSession"], false);
    rig.plugin(json!({ "type": "prompted", "id": id, "choice": "allowSession" }));
    assert_eq!((rig.verdict(id), run(&mut rig, "echo x > .git/hooks/pre-commit", json!({}))), (Some(true), None));
}

/// Another run of Hermes, `days` after the first.
fn restarted(old: &Rig, days: u64) -> Rig {
    let mut rig = Rig::bare(old.machine.clone(), "terminal", 2);
    rig.now += days * 24 * 3_600_000;
    rig.prove();
    rig
}

#[test]
fn a_prohibition_and_a_grant_come_back_when_the_session_is_resumed() {
    let mut rig = Rig::terminal(json!({}));
    turn(&mut rig, "fix the bug, but don't touch lib/", "");
    let push = rig.run("git push");
    rig.plugin(json!({ "type": "prompted", "id": push, "choice": "allowSession" }));
    rig.plugin(json!({ "type": "end", "session": "s" }));

    let mut rig = restarted(&rig, 300);
    turn(&mut rig, "continue", "");
    let verdicts = ["touch lib/a.c", "git push"].map(|command| run(&mut rig, command, json!({})));
    assert_eq!(verdicts, [Some(false), Some(true)]);
    assert_eq!(restarted(&rig, 366).machine.under("/store").iter().filter(|path| path.contains("/s.")).count(), 0);
}

#[test]
fn a_session_with_nothing_to_keep_goes_when_it_ends_or_a_week_after_it_was_killed() {
    let mut rig = Rig::terminal(json!({}));
    for session in ["ended", "killed"] {
        run(&mut rig, "ls", json!({ "session": session }));
    }
    rig.plugin(json!({ "type": "end", "session": "ended" }));
    let chats = |rig: Rig| rig.machine.journals().iter().filter(|path| path.contains("/chats/")).count();
    assert_eq!([6, 8].map(|days| chats(restarted(&rig, days))), [1, 0]);
}
