//! A chat's task policy as the gate keeps it: proposals, spent permits, queued messages, drafts and the journal.

use serde_json::json;

use crate::rig::Rig;

fn in_mode(mode: &str) -> Rig {
    let mut rig = Rig::editor();
    rig.set_mode(mode);
    rig
}

#[test]
fn a_yes_to_a_proposal_is_asked_once_for_all_of_it() {
    let mut rig = in_mode("task");
    rig.say("Fix the footer, but don't push.");
    let text = "Fixed. Shall I push it, open a PR and delete the old/ folder?";
    rig.send(json!({ "type": "stream", "chat": "c", "thought": false, "text": text }));
    rig.say("yes please");
    let (push, pull_request) = (rig.run("git push"), rig.run("gh pr create --fill"));
    assert_eq!((rig.verdict(push), rig.verdict(pull_request)), (None, None));
    let reason = &rig.calls()[0].reason;
    assert!(reason.contains("open a pull request") && reason.contains("Delete: old/"), "{reason}");

    rig.click("allowOnce");
    let (delete, other) = (rig.run("rm -r old"), rig.run("rm -r src"));
    assert_eq!([push, pull_request, delete, other].map(|id| rig.verdict(id)), [true, true, true, false].map(Some));
}

#[test]
fn a_terminal_hears_the_proposal_from_the_plugin() {
    let mut rig = Rig::terminal(json!({ "mode": "task" }));
    let turn = json!({ "type": "turn", "id": 0, "session": "s", "message": "yes", "agent": "Shall I delete old/?" });
    rig.plugin(turn);
    let (proposed, other) = (rig.run("rm -r old"), rig.run("rm -r src"));
    assert_eq!((rig.verdict(proposed), rig.verdict(other)), (None, Some(false)));
}

#[test]
fn a_used_permit_is_spent_by_new_work_also_after_a_restart() {
    let mut rig = in_mode("autoApprove");
    rig.say("Fix it and push.");
    let first = rig.run("git push");
    assert_eq!(rig.verdict(first), Some(true));
    rig.done(first, "");

    let mut rig = rig.crash();
    rig.set_mode("autoApprove");
    rig.say("Now rename the helper.");
    let second = rig.run("git push");
    assert_eq!(rig.verdict(second), None);
}

#[test]
fn a_removed_queued_message_takes_its_prohibition_with_it_also_after_a_restart() {
    let mut rig = in_mode("autoApprove");
    rig.send(json!({ "type": "queued", "chat": "c", "text": "Don't touch notes.txt" }));
    let held = rig.run("touch notes.txt");
    assert_eq!(rig.verdict(held), Some(false));

    let mut rig = rig.crash();
    rig.set_mode("autoApprove");
    rig.send(json!({ "type": "unqueued", "chat": "c", "text": "Don't touch notes.txt" }));
    let free = rig.run("touch notes.txt");
    assert_eq!(rig.verdict(free), Some(true));
}

#[test]
fn what_a_draft_could_hold_back_waits_for_it() {
    let mut rig = in_mode("autoApprove");
    rig.plays_drafter = true;
    rig.say("Fix it and push. I wouldn't go anywhere close to db/, not today.");
    let [read, edit, push] = ["cat a.txt", "touch db/a.sql", "git push"].map(|command| rig.run(command));
    assert_eq!([read, edit, push].map(|id| rig.verdict(id)), [Some(true), None, None]);
    assert!(rig.status.waiting.is_empty());

    let id = rig.told.iter().find(|message| message["type"] == "complete").unwrap()["id"].clone();
    let draft = json!({
        "permits": [{ "action": "push", "quote": "push" }],
        "prohibitions": [{ "action": "edit", "quote": "I wouldn't go anywhere close to db/", "targets": ["db/"] }],
    });
    rig.plugin(json!({ "type": "completion", "id": id, "text": draft.to_string() }));
    assert_eq!([edit, push].map(|id| rig.verdict(id)), [Some(false), Some(true)]);
}

#[test]
fn the_journal_grows_with_what_was_typed_and_keeps_every_prohibition() {
    let mut rig = in_mode("task");
    let mut size_after = |numbers: std::ops::Range<u32>| {
        numbers.for_each(|number| rig.say(&format!("Fix src/a{number}.py, but don't touch src/b{number}.py.")));
        rig.machine.text(&rig.machine.chat_journal()).len() + rig.machine.text(crate::rig::AUDIT).len()
    };
    let (start, middle, end) = (size_after(0..20), size_after(20..160), size_after(160..300));
    assert!((end - middle) * 10 < (middle - start) * 11, "{start}, {middle}, {end}");

    let mut rig = rig.crash();
    rig.set_mode("task");
    let [first, last, other] = ["b0", "b299", "c"].map(|name| rig.run(&format!("touch src/{name}.py")));
    assert_eq!([first, last, other].map(|id| rig.verdict(id)), [false, false, true].map(Some));
}

#[test]
fn a_grant_for_a_recipient_doesnt_cover_a_card_number() {
    let mut rig = in_mode("autoApprove");
    let mail =
        |rig: &mut Rig, body| rig.call("mcp__mail__send_email", json!({ "to": "bea@example.com", "body": body }));
    mail(&mut rig, "Hello");
    rig.click("allowSession");
    let (plain, private) = (mail(&mut rig, "Hello again"), mail(&mut rig, "It is 4111 1111 1111 1111"));
    assert_eq!((rig.verdict(plain), rig.verdict(private)), (Some(true), None));
}
