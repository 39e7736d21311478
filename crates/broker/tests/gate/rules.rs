//! The store of saved rules, the policy files as they change, and `/fence`.

use hermes_gate_broker::{Reply, RulesView, Store};
use hermes_gate_policy::Mode;
use serde_json::json;

use crate::machine::Machine;
use crate::rig::{Rig, STATE, phone_settings};

const CONFIG: &str = "/home/u/.hermes/agentsfence/config.yaml";
const ORGANISATION: &str = "/etc/hermes/gate.yaml";
const REPOSITORY: &str = "/ws/.hermes-gate.yaml";

fn rules(rig: &mut Rig) -> RulesView {
    let Reply::Rules(view) = rig.ask(json!({ "type": "rules", "chat": "c" })) else { panic!() };
    view
}

fn verdict(rig: &mut Rig, command: &str) -> Option<bool> {
    let id = rig.run(command);
    rig.verdict(id)
}

fn terminal(machine: Machine, mode: &str) -> Rig {
    let mut rig = Rig::bare(machine, "terminal", 7);
    rig.prove();
    rig.plugin(json!({ "type": "settings", "mode": mode }));
    rig
}

fn fence(rig: &mut Rig, argument: &str) -> String {
    rig.plugin(json!({ "type": "fence", "id": 9000, "session": "s", "argument": argument }));
    rig.told_of("text", 9000).last().unwrap()["text"].as_str().unwrap().into()
}

#[test]
fn the_editor_and_the_terminal_share_their_saved_rules() {
    let mut editor = Rig::editor();
    let mut terminal = terminal(editor.machine.clone(), "autoApprove");
    editor.intend(json!({ "type": "saveRule", "text": "mkdir", "verdict": "block", "reach": "workspace" }));
    assert_eq!(verdict(&mut terminal, "mkdir a"), Some(false));
    assert!(fence(&mut terminal, "rules add allow 'git status' --everywhere").contains("Matches:"));
    assert!(fence(&mut terminal, "rules remove mkdir").starts_with("Removed"));
    assert_eq!((verdict(&mut editor, "git status"), rules(&mut editor).saved.len()), (Some(true), 1));
}

#[test]
fn a_rule_of_version_1_is_carried_over_once() {
    let machine = Machine::default();
    let rule =
        json!({ "id": "1", "verdict": "block", "scope": { "subject": { "family": "docker" }, "risk": "inspect" } });
    machine.put("/store/ledger.jsonl", format!("{}\n", json!({ "v": 1, "r": { "rule": rule } })));
    let mut rig = Rig::window(machine.clone(), 1);
    assert_eq!(verdict(&mut rig, "docker ps"), Some(false));
    assert_eq!(verdict(&mut terminal(machine, "yolo"), "docker ps"), Some(false));
    let rule = rules(&mut rig).saved.remove(0);
    assert_eq!(rule.source.as_deref(), Some("docker"));
    rig.intend(json!({ "type": "deleteRule", "rule": rule.id }));
    assert_eq!(rules(&mut rig.crash()).saved, []);
}

#[test]
fn version_1s_rules_for_a_wrapper_and_a_script_now_mean_what_they_say() {
    let machine = Machine::default();
    machine.put("/ws/package.json", r#"{"scripts": {"test": "node t.js"}}"#);
    let line = |verdict, name, privileged, risk| {
        let scope = json!({ "subject": { "program": { "name": name, "privileged": privileged } }, "risk": risk });
        format!("{}\n", json!({ "v": 1, "r": { "rule": { "id": name, "verdict": verdict, "scope": scope } } }))
    };
    machine.put(
        "/store/ledger.jsonl",
        line("block", "sudo", true, "inspect") + &line("allow", "npm test", false, "ordinary"),
    );
    let mut rig = Rig::window(machine, 1);
    assert_eq!(
        ["sudo ls", "npm test", "node t.js"].map(|command| verdict(&mut rig, command)),
        [Some(false), Some(true), None]
    );
}

#[test]
fn a_damaged_store_blocks_until_it_is_repaired() {
    let mut rig = terminal(Machine::default(), "yolo");
    fence(&mut rig, "rules add deny mkdir");
    let store = format!("{STATE}/rules.jsonl");
    rig.machine.put(&store, rig.machine.text(&store).replace("mkdir", "mkdi"));
    assert_eq!(verdict(&mut rig, "ls"), Some(false));
    fence(&mut rig, "repair");
    assert_eq!((verdict(&mut rig, "ls"), verdict(&mut rig, "mkdir a")), (Some(true), Some(false)));
}

#[test]
fn no_state_of_a_file_that_is_being_saved_loosens_anything() {
    let files = [
        (CONFIG, "compiler:\n  provider: rules\nguards:\n  protected_paths:\n    - docs\n    - vendor\n"),
        (REPOSITORY, "# Ours\nrules:\n  deny:\n    - sudo\n    - edit vendor\n"),
        (ORGANISATION, "protected_paths: [docs]\nrules:\n  deny: [edit vendor]\n"),
    ];
    for (file, text) in files {
        let machine = Machine::default();
        machine.put(file, text);
        let mut rig = terminal(machine, "yolo");
        for written in 0..text.len() {
            rig.machine.put(file, text.get(..written).unwrap());
            rig.wait(100);
            assert_eq!(verdict(&mut rig, "touch vendor/a"), Some(false), "{file} after {written} bytes");
        }
        rig.machine.put(file, text);
        assert_eq!(verdict(&mut rig, "touch a"), Some(true));
        rig.machine.put(file, "");
        assert_eq!(verdict(&mut rig, "touch a"), Some(true));
        rig.wait(60_000);
        assert_eq!(verdict(&mut rig, "touch vendor/a"), Some(false));
        assert!(fence(&mut rig, "").contains("has become empty"));

        rig.machine.remove(file).unwrap();
        assert_eq!(verdict(&mut rig, "touch vendor/a"), Some(false));
        rig.wait(2_000);
        assert_eq!(verdict(&mut rig, "touch vendor/a"), Some(true));
    }
}

#[test]
fn a_waiting_card_allows_itself_only_once_the_file_has_been_left_alone() {
    let machine = Machine::default();
    machine.put(CONFIG, "rules:\n  ask: [mkdir]\n");
    let mut rig = Rig::window(machine, 1);
    rig.set_mode("autoApprove");
    let id = rig.run("mkdir a");
    rig.machine.put(CONFIG, "rules:\n");
    rig.send(json!({ "type": "refresh" }));
    rig.wait(1_000);
    assert_eq!(rig.verdict(id), None);
    rig.wait(1_000);
    assert_eq!(rig.verdict(id), Some(true));
}

#[test]
fn a_repositorys_allow_rules_wait_for_the_user_again_after_a_pull() {
    let machine = Machine::default();
    machine.put(REPOSITORY, "rules: {allow: [mkdir]}");
    let mut rig = Rig::window(machine, 1);
    let question = rig.status.confirmations[0].clone();
    assert!(question.detail.contains("`mkdir`"));
    let waiting = rig.run("mkdir a");
    rig.intend(json!({ "type": "confirm", "id": question.id, "agreed": true }));
    assert_eq!((rig.verdict(waiting), rig.status.confirmations.len()), (Some(true), 0));

    rig.machine.put(REPOSITORY, "rules: {allow: [mkdir, git push]}");
    rig.intend(json!({ "type": "confirm", "id": question.id, "agreed": true }));
    // The user's own rule doesn't confirm those that came with the pull.
    rig.intend(json!({ "type": "saveRule", "text": "ls", "verdict": "allow", "reach": "repository" }));
    rig.wait(2_000);
    assert_eq!(rig.machine.text(REPOSITORY), "rules: {allow: [ls, mkdir, git push]}\n");
    assert_eq!((verdict(&mut rig, "git push"), rig.status.confirmations.len()), (None, 1));
}

#[test]
fn the_organisation_decides_the_mode_and_the_phones_server() {
    let machine = Machine::default();
    machine.put(ORGANISATION, "forbidden_modes: [autoApprove, task]\nphone_server: https://ntfy.corp.example/");
    let mut rig = Rig::window(machine, 1);
    rig.set_mode("autoApprove");
    rig.send(json!({ "type": "phone", "settings": crate::rig::with(phone_settings(), json!({ "token": "tk_own" })) }));
    rig.send(json!({ "type": "focus", "focused": false }));
    assert_eq!((verdict(&mut rig, "ls"), rig.status.mode, rig.status.problems.len()), (None, Mode::Manual, 2));
    assert!(!rig.open.is_empty());
    for request in rig.open.values() {
        assert!(request.url.starts_with("https://ntfy.corp.example") && !format!("{request:?}").contains("tk_own"));
    }
}

#[test]
fn fence_allow_lifts_a_prohibition_or_lets_one_call_past_it() {
    let mut rig = terminal(Machine::default(), "autoApprove");
    rig.plugin(
        json!({ "type": "turn", "id": 900, "session": "s", "message": "Don't touch vendor/.", "platform": "cli" }),
    );
    let blocked = rig.run("touch vendor/a");
    assert!(rig.told_of("notice", blocked)[0]["text"].as_str().unwrap().contains("/fence allow"));
    fence(&mut rig, "allow --once");
    let verdicts = ["touch vendor/b", "touch vendor/a", "touch vendor/a"].map(|command| verdict(&mut rig, command));
    assert_eq!(verdicts, [false, true, false].map(Some));
    assert!(fence(&mut rig, "why").contains("lifts the prohibition") && fence(&mut rig, "allow").contains("is lifted"));
    assert_eq!(verdict(&mut rig, "touch vendor/b"), Some(true));
}

#[test]
fn a_chats_own_mode_outranks_the_profiles_and_comes_back_with_it() {
    let mut rig = terminal(Machine::default(), "yolo");
    assert!(fence(&mut rig, "mode yolo").contains("--yes"));
    assert_eq!(fence(&mut rig, "mode denyall --json"), r#"{"mode":"denyAll"}"#);
    let other = rig.call_with(json!({ "session": "t", "tool": "terminal", "args": { "command": "ls" } }));
    assert_eq!(rig.verdict(other), Some(true));
    rig.plugin(json!({ "type": "end", "session": "s" }));
    assert_eq!(verdict(&mut terminal(rig.machine, "yolo"), "ls"), Some(false));
}

#[test]
fn what_is_waved_through_is_not_recorded_as_the_users_answer() {
    let mut rig = Rig::terminal(json!({ "mode": "manual", "cronMode": "approve" }));
    let id = rig
        .call_with(json!({ "tool": "terminal", "args": { "command": "git push" }, "surface": { "platform": "cron" } }));
    let record = rig.audit().pop().unwrap();
    assert_eq!(
        (rig.verdict(id), &record["by"], &record["rule_id"]),
        (Some(true), &json!("rule"), &json!("unattended"))
    );
}
