//! What is stored, and what comes back.

use hermes_gate_broker::Answerer::*;
use hermes_gate_broker::{Body, Progress, Reply};
use serde_json::json;

use crate::rig::Rig;

fn journal(rig: &Rig) -> String {
    rig.machine.under("/store").into_iter().find(|path| path.ends_with("/c.jsonl")).unwrap()
}

fn stream(rig: &mut Rig, text: &str) {
    rig.send(json!({ "type": "stream", "chat": "c", "thought": false, "text": text }));
}

#[test]
fn cards_grants_and_denials_outlive_a_crash() {
    let mut rig = Rig::editor();
    rig.say("look around");
    rig.run("git status");
    rig.click("allowSession");
    rig.run("git push");
    rig.click("alwaysDeny");
    rig.run("npm publish");

    let mut rig = rig.crash();
    rig.run("git status");
    rig.run("git push");
    assert_eq!(rig.outcomes(), [(User, true), (User, false), (Expired, false), (Rule, true), (Rule, false)].map(Some));
    assert_eq!(rig.calls()[0].progress, Progress::Unreported);
    assert!(rig.calls().iter().all(|call| call.card.is_none()));
    let Reply::Timeline { session, .. } = rig.ask(json!({ "type": "timeline", "chat": "c", "limit": 1 })) else {
        panic!()
    };
    assert_eq!(session.as_deref(), Some("s"));
}

#[test]
fn a_journal_that_is_cut_anywhere_opens_and_takes_more() {
    let mut rig = Rig::editor();
    rig.run("git status");
    rig.click("allowOnce");
    let whole_first = rig.machine.text(&journal(&rig)).len();
    rig.run("echo é");
    rig.click("rejectOnce");
    let (path, whole) = (journal(&rig), rig.machine.text(&journal(&rig)));
    for length in (whole_first..whole.len()).step_by(7) {
        rig.machine.put(&path, &whole.as_bytes()[..length]);
        rig = rig.crash();
        rig.run("ls");
        rig.click("allowOnce");
        rig = rig.crash();
        let outcomes = rig.outcomes();
        assert_eq!(
            (outcomes[0], *outcomes.last().unwrap()),
            (Some((User, true)), Some((User, true))),
            "cut at {length}"
        );
    }
}

#[test]
fn a_journal_of_a_later_release_blocks_and_is_left_alone() {
    let mut rig = Rig::editor();
    rig.set_mode("autoApprove");
    rig.run("ls");
    let later = format!("{}{{\"v\":3,\"r\":{{\"veto\":1}}}}\n", rig.machine.text(&journal(&rig)));
    rig.machine.put(&journal(&rig), later.clone());
    let id = rig.run("ls");
    assert!(rig.refusal(id).contains("later release"));
    assert_eq!(rig.machine.text(&journal(&rig)), later);
}

#[test]
fn what_cannot_be_written_down_does_not_run() {
    for file in ["c.jsonl", "audit.jsonl"] {
        let mut rig = Rig::editor();
        rig.set_mode("autoApprove");
        let asked = rig.run("git push");
        rig.machine.0.full.set(Some(file));
        rig.click("allowSession");
        let unasked = rig.run("ls");
        assert_eq!((rig.verdict(asked), rig.verdict(unasked)), (Some(false), Some(false)));
        assert!(rig.status.problems[0].contains("Free some space"), "{file}");

        rig.machine.0.full.set(None);
        let (unasked, asked) = (rig.run("ls"), rig.run("git push"));
        assert_eq!((rig.verdict(unasked), rig.verdict(asked), rig.status.problems.len()), (Some(true), None, 0));
    }
}

#[test]
fn what_a_secret_file_holds_is_not_stored() {
    let mut rig = Rig::editor();
    rig.machine.put("/ws/.env", "PLAIN=swordfish\n");
    rig.say("go");
    for (tool, args) in [
        ("read_file", json!({ "path": ".env" })),
        ("write_file", json!({ "path": ".env", "content": "OTHER=swordfish\n" })),
    ] {
        let id = rig.call(tool, args);
        rig.click("allowSession");
        rig.done(id, "PLAIN=swordfish");
    }
    rig.machine.put("/ws/.env", "OTHER=swordfish\n");
    rig.send(json!({ "type": "turnEnded", "chat": "c" }));
    for path in rig.machine.under("/store").into_iter().chain(rig.machine.under("/home")) {
        assert!(!rig.machine.text(&path).contains("swordfish"), "{path}");
    }
}

#[test]
fn a_command_that_fails_or_is_stopped_says_so() {
    let mut rig = Rig::editor();
    rig.set_mode("autoApprove");
    rig.say("go");
    let results = [
        json!({ "output": "", "exit_code": 0 }),
        json!({ "output": "1 failed", "exit_code": 2 }),
        json!({ "output": "", "exit_code": 1, "exit_code_meaning": "No matches found" }),
        json!({ "output": "[Command interrupted]", "exit_code": 130 }),
    ];
    for result in results {
        let id = rig.run("npm test");
        rig.done(id, &result.to_string());
    }
    let id = rig.run("npm test");
    rig.send(json!({ "type": "stop", "chat": "c" }));
    rig.done(id, r#"{"output": "", "exit_code": -15}"#);
    rig.send(json!({ "type": "turnEnded", "chat": "c" }));

    let endings: Vec<_> = rig.calls().iter().map(|call| (call.progress, call.exit_code.unwrap())).collect();
    use Progress::{Done, Failed, Stopped};
    assert_eq!(endings, [(Done, 0), (Failed, 2), (Done, 1), (Stopped, 130), (Stopped, -15)]);
    assert!(rig.items().iter().any(|item| matches!(&item.body, Body::Notice { text, .. } if text.contains("stopped"))));
}

#[test]
fn a_command_is_tried_where_the_agents_shell_is() {
    let mut rig = Rig::editor();
    rig.set_mode("autoApprove");
    rig.say("Don't touch lib/");
    let id = rig.run("cd lib");
    rig.plugin(json!({ "type": "done", "id": id, "failed": false, "result": "", "cwd": "/ws/lib" }));
    let Reply::Try { call, folder } = rig.ask(json!({ "type": "try", "chat": "c", "command": "touch a.c" })) else {
        panic!()
    };
    assert_eq!((call.verdict, folder.as_str()), (hermes_gate_policy::Verdict::Block, "/ws/lib"));
}

#[test]
fn a_turn_keeps_its_order() {
    let mut rig = Rig::editor();
    rig.machine.put("/ws/a.txt", "old\n");
    rig.say("hi");
    ["One ", "moment."].into_iter().for_each(|piece| stream(&mut rig, piece));
    rig.call("write_file", json!({ "path": "a.txt", "content": "new\n" }));
    rig.click("allowOnce");
    rig.machine.put("/ws/a.txt", "new\n");
    stream(&mut rig, "Done.");
    rig.send(json!({ "type": "turnEnded", "chat": "c" }));

    let words = |body| match body {
        Body::User { text, .. } | Body::Agent { text } => text,
        Body::Call { call } => call.title,
        other => panic!("{other:?}"),
    };
    let shown: Vec<_> = rig.crash().items().into_iter().map(|item| words(item.body)).collect();
    assert_eq!(shown, ["hi", "One moment.", "Write a file", "Done."]);
}

#[test]
fn chats_are_found_renamed_and_deleted() {
    let mut rig = Rig::editor();
    let titles = |rig: &mut Rig, search: &str| match rig.ask(json!({ "type": "chats", "search": search })) {
        Reply::Chats { chats } => chats.into_iter().map(|chat| chat.title).collect::<Vec<_>>(),
        other => panic!("{other:?}"),
    };
    rig.say("first  words\nand more");
    rig.say("about Penguins");
    rig.send(json!({ "type": "prompt", "chat": "d", "text": "second", "attachments": [] }));
    assert_eq!(titles(&mut rig, ""), ["second", "first words and more"]);
    rig.intend(json!({ "type": "renameChat", "chat": "c", "title": "Mine" }));
    rig.send(json!({ "type": "title", "chat": "c", "title": "The agent's" }));
    assert_eq!(titles(&mut rig, "penguin"), ["Mine"]);

    let id = rig.run("ls");
    rig.intend(json!({ "type": "deleteChat", "chat": "c" }));
    assert_eq!((titles(&mut rig, ""), rig.verdict(id), rig.items()), (vec!["second".to_owned()], Some(false), vec![]));
    assert!(matches!(rig.ask(json!({ "type": "timeline", "chat": "../x", "limit": 1 })), Reply::Error { .. }));
}

#[test]
fn two_windows_share_rules_and_leave_each_others_cards_alone() {
    let mut one = Rig::editor();
    let mut two = Rig::window(one.machine.clone(), 2);
    let id = one.run("npm test");
    assert_eq!(two.outcomes(), [None]);
    assert!(two.calls()[0].card.is_none());

    one.intend(json!({ "type": "saveRule", "text": "git push", "verdict": "block", "reach": "everywhere" }));
    two.intend(json!({ "type": "saveRule", "text": "npm test", "verdict": "allow", "reach": "workspace" }));
    one.send(json!({ "type": "refresh" }));
    let push = two.run("git push origin main");
    assert_eq!((one.verdict(id), two.verdict(push)), (Some(true), Some(false)));
    assert_eq!(one.outcomes(), [Some((Rule, true)), Some((Rule, false))]);
}

#[test]
fn a_grant_can_be_revoked_kept_changed_and_deleted() {
    let mut rig = Rig::editor();
    let rules = |rig: &mut Rig| match rig.ask(json!({ "type": "rules", "chat": "c" })) {
        Reply::Rules(hermes_gate_broker::RulesView { session, saved, .. }) => {
            session.into_iter().chain(saved).map(|rule| rule.id).collect::<Vec<_>>()
        }
        other => panic!("{other:?}"),
    };
    let status = |rig: &mut Rig| {
        let id = rig.run("git status");
        rig.verdict(id)
    };
    status(&mut rig);
    rig.click("allowSession");
    let grant = rules(&mut rig).remove(0);
    rig.intend(json!({ "type": "keepRule", "chat": "c", "rule": grant, "verdict": "allow", "reach": "workspace" }));
    rig.intend(json!({ "type": "revoke", "chat": "c", "rule": grant }));
    assert_eq!((rules(&mut rig).len(), status(&mut rig)), (1, Some(true)));
    let saved = rules(&mut rig).remove(0);
    rig.intend(json!({ "type": "changeRule", "rule": saved, "verdict": "block", "reach": "everywhere" }));
    assert_eq!((rules(&mut rig).len(), status(&mut rig)), (1, Some(false)));
    let saved = rules(&mut rig).remove(0);
    rig.intend(json!({ "type": "deleteRule", "rule": saved }));
    assert_eq!((rules(&mut rig).len(), status(&mut rig)), (0, None));
}

#[test]
fn a_prohibition_holds_from_the_queue_through_a_crash_until_it_is_lifted() {
    let mut rig = Rig::editor();
    let id = rig.run("git push");
    rig.send(json!({ "type": "queued", "chat": "c", "text": "don't push" }));
    assert!(rig.refusal(id).contains("don't push"));

    let mut rig = rig.crash();
    rig.run("git push");
    let line = rig.calls()[1].prohibition.unwrap();
    rig.intend(json!({ "type": "removeTaskLine", "chat": "c", "line": line }));
    let id = rig.run("git push");
    assert_eq!(rig.verdict(id), None);
}
