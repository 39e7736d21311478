//! The gate's end of undo. The test plays the copier.

use hermes_gate_broker::*;
use serde_json::{Value, json};

use crate::machine::Machine;
use crate::rig::*;

fn copying(mut rig: Rig) -> Rig {
    rig.set_mode("autoApprove");
    rig.say("hi");
    rig.copier = Some(Vec::new());
    rig
}

/// Answers the oldest request, which must be of this kind, and gives its content.
fn answer(rig: &mut Rig, kind: &str, reply: Value) -> Value {
    let (id, request) = rig.copier.as_mut().unwrap().remove(0);
    rig.send(json!({ "type": "copier", "id": id, "reply": reply.to_string() }));
    request.get(kind).unwrap_or_else(|| panic!("{request}")).clone()
}

fn changes(undone: bool) -> Value {
    let file = json!({ "path": "/ws/a.txt", "fate": "modified", "folder": false, "added": 1, "removed": 1, "undone": undone, "kept": true });
    json!({ "changes": { "files": [file], "more": 0, "git": false, "undoable": !undone } })
}

fn write(rig: &mut Rig, path: &str) -> u64 {
    rig.call("write_file", json!({ "path": path, "content": "new\n" }))
}

#[test]
fn a_call_runs_only_after_its_copies_and_a_read_needs_none() {
    let mut rig = copying(Rig::editor());
    let (read, edit) = (rig.call("read_file", json!({ "path": "a.txt" })), write(&mut rig, "a.txt"));
    assert_eq!((rig.verdict(read), rig.verdict(edit)), (Some(true), None));
    let watched = &answer(&mut rig, "begin", json!("ready"))["watched"];
    assert_eq!(
        *watched,
        json!({ "named": [{ "path": "/ws/a.txt", "glob": null, "tree": false }], "workspace": "none" })
    );
    assert_eq!(rig.verdict(edit), Some(true));

    let tests = rig.run("npm test");
    rig.send(json!({ "type": "stop", "chat": "c" }));
    assert_eq!(answer(&mut rig, "begin", json!("ready"))["watched"]["workspace"], "asFarAsFits");
    assert_eq!(rig.verdict(tests), Some(false));
}

#[test]
fn a_copy_that_fails_becomes_one_card_in_the_calls_place() {
    for (choice, allowed) in [("allowOnce", true), ("rejectOnce", false)] {
        let mut rig = copying(Rig::editor());
        let id = write(&mut rig, "a.txt");
        answer(&mut rig, "begin", json!({ "failed": "the disk is full" }));
        answer(&mut rig, "end", json!("ready"));
        let [call] = &rig.calls()[..] else { panic!() };
        assert_eq!(call.reason, "This can't be undone, since the disk is full.");
        assert!(call.card.as_ref().unwrap().irreversible && rig.verdict(id).is_none());
        rig.click(choice);
        if allowed {
            answer(&mut rig, "begin", json!({ "failed": "the disk is full" }));
        }
        assert_eq!(rig.verdict(id), Some(allowed));
    }
}

#[test]
fn a_turns_changes_outlast_a_crash_and_follow_an_undo() {
    let mut rig = copying(Rig::editor());
    let id = write(&mut rig, "a.txt");
    let step = answer(&mut rig, "begin", json!("ready"))["ticket"]["step"].clone();
    rig.done(id, "");
    rig.send(json!({ "type": "turnEnded", "chat": "c" }));
    rig.say("and now?");
    answer(&mut rig, "end", changes(false));
    answer(&mut rig, "changes", changes(false));

    let mut rig = rig.crash();
    rig.copier = Some(Vec::new());
    let shown = |rig: &mut Rig| -> Vec<String> {
        let list = |it: Changes| format!("{} undone: {}", &*it.files[0].label, it.files[0].undone);
        let words = |item: Item| match item.body {
            Body::User { text, .. } => Some(text),
            Body::Call { call } => call.changes.map(list),
            Body::Changes(changes) => Some(list(changes)),
            Body::Undone(undone) => Some(undone.title.to_string()),
            _ => None,
        };
        rig.items().into_iter().filter_map(words).collect()
    };
    assert_eq!(shown(&mut rig), ["hi", "a.txt undone: false", "a.txt undone: false", "and now?"]);

    let list = rig.items().into_iter().find(|item| matches!(item.body, Body::Changes(_))).unwrap().id;
    let ask = json!({ "type": "apply", "unsaved": [], "choices": { "overwrite": [], "keep": [] } });
    rig.send(json!({ "type": "undo", "id": 7, "target": { "chat": "c", "item": list }, "ask": ask }));
    let file = json!({ "id": "f", "path": "/ws/a.txt", "fate": "modified", "git": false, "conflict": null });
    let done = json!({ "titles": ["the edit of a.txt"], "redo": false, "files": [file], "more": 0, "lasting": [] });
    let restored = json!({ "restored": { "step": "u", "affected": [step], "done": done, "failures": 0 } });
    assert_eq!(answer(&mut rig, "restore", restored)[0]["selection"]["calls"]["known"], 1);
    assert!(rig.outputs.contains(&Output::Undo { id: 7, answer: UndoAnswer::Done { overruled: Vec::new() } }));
    answer(&mut rig, "changes", changes(true));
    answer(&mut rig, "changes", changes(true));
    assert_eq!(
        shown(&mut rig),
        ["hi", "a.txt undone: true", "a.txt undone: true", "and now?", "Undid the edit of a.txt"]
    );
}

#[test]
fn the_agent_is_told_once() {
    let mut rig = Rig::editor();
    rig.machine.put(&format!("{STATE}/undo/news/c.txt"), "The user has undone your changes to a.txt.\n");
    ["one", "two"].into_iter().for_each(|text| rig.say(text));
    let told = rig.told.iter().filter(|message| message["text"].as_str().is_some_and(|it| it.contains("has undone")));
    assert_eq!(told.count(), 1);
}

#[test]
fn without_undo_only_the_agents_own_work_is_overwritten_unasked() {
    let mut rig = Rig::hosted(Machine::default(), "editor", 1, false);
    rig.send(json!({ "type": "agentStarted", "nonce": "n" }));
    rig.prove();
    rig.send(json!({ "type": "attach", "chat": "c", "session": "s" }));
    let mut rig = copying(rig);
    assert!(rig.status.undo.is_some());
    rig.machine.put("/ws/notes.txt", "the only copy");
    let id = write(&mut rig, "notes.txt");
    assert_eq!(rig.verdict(id), None);
    let id = write(&mut rig, "new.txt");
    assert_eq!((rig.verdict(id), rig.copier.take()), (Some(true), Some(Vec::new())));
}
