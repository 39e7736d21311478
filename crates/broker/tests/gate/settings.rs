//! The editor's settings, and the configuration.

use hermes_gate_broker::{Coverage, Output};
use hermes_gate_policy::Mode;
use serde_json::{Value, json};

use crate::machine::Machine;
use crate::rig::{CONFIG, Rig};

fn set(rig: &mut Rig, mode: Value, path: Value) -> (Mode, usize) {
    rig.send(json!({ "type": "settings", "mode": mode, "agentPath": path }));
    (rig.status.mode, rig.status.confirmations.len())
}

fn confirm(rig: &mut Rig, agreed: bool) {
    rig.intend(json!({ "type": "confirm", "id": rig.status.confirmations[0].id, "agreed": agreed }));
}

#[test]
fn a_workspace_tightens_at_once_and_loosens_once_confirmed() {
    let mut rig = Rig::editor();
    assert_eq!(set(&mut rig, json!({ "user": "autoApprove", "workspace": "manual" }), json!({})), (Mode::Manual, 0));
    assert_eq!(set(&mut rig, json!({ "workspace": "autoApprove" }), json!({})), (Mode::Manual, 1));
    confirm(&mut rig, true);
    let mut rig = rig.crash();
    assert_eq!(set(&mut rig, json!({ "workspace": "autoApprove" }), json!({})), (Mode::AutoApprove, 0));
    assert_eq!(set(&mut rig, json!({ "workspace": "yolo" }), json!({})), (Mode::Manual, 1));
    confirm(&mut rig, false);
    assert_eq!((rig.status.mode, rig.status.mode_in_workspace), (Mode::Manual, false));
    assert_eq!(set(&mut rig, json!({ "workspace": "autoApprove" }), json!({})), (Mode::Manual, 1));
}

#[test]
fn yolo_takes_one_confirmation_each_time_it_is_turned_on() {
    let mut rig = Rig::editor();
    rig.intend(json!({ "type": "confirm", "id": "yolo", "agreed": true }));
    for _ in 0..2 {
        assert_eq!(set(&mut rig, json!({ "user": "yolo" }), json!({})), (Mode::Manual, 1));
        confirm(&mut rig, true);
        assert_eq!(set(&mut rig, json!({ "user": "yolo" }), json!({})), (Mode::Yolo, 0));
        rig.set_mode("manual");
    }
}

#[test]
fn the_mode_that_is_clicked_beats_one_that_was_declined_or_set_aside() {
    let mut rig = Rig::editor();
    set(&mut rig, json!({ "workspace": "autoApprove" }), json!({}));
    confirm(&mut rig, false);
    assert_eq!(set(&mut rig, json!({ "user": "yolo", "workspace": "autoApprove" }), json!({})), (Mode::Manual, 1));
    confirm(&mut rig, true);
    assert_eq!((rig.status.mode, rig.status.mode_in_workspace), (Mode::Yolo, false));

    assert_eq!(set(&mut rig, json!({ "user": "yolo", "workspace": "task" }), json!({})), (Mode::Task, 0));
    rig.intend(json!({ "type": "useOwnMode" }));
    assert_eq!((rig.status.mode, rig.status.confirmations.len()), (Mode::Yolo, 0));
    assert_eq!(set(&mut rig, json!({ "user": "yolo", "workspace": "denyAll" }), json!({})), (Mode::DenyAll, 0));
}

#[test]
fn yolo_that_a_workspace_held_off_comes_back_only_with_a_question() {
    for later in [json!({ "user": "yolo" }), json!({ "user": "yolo", "workspace": "yolo" })] {
        let mut rig = Rig::editor();
        set(&mut rig, json!({ "user": "yolo" }), json!({}));
        confirm(&mut rig, true);
        for _ in 0..2 {
            assert_eq!(set(&mut rig, json!({ "user": "yolo", "workspace": "manual" }), json!({})), (Mode::Manual, 0));
            assert_eq!(rig.status.own_mode, Mode::Yolo);
            rig = rig.crash();
            assert_eq!(set(&mut rig, later.clone(), json!({})), (Mode::Manual, 1));
            confirm(&mut rig, true);
            assert_eq!(rig.status.mode, Mode::Yolo);
        }
    }
}

#[test]
fn another_repository_at_the_same_path_inherits_no_confirmation() {
    let open = |rig: Rig, checkout: Option<&str>| {
        let mut rig = rig.crash();
        let (mode, path) = (json!({ "workspace": "yolo" }), json!({ "workspace": "./agent" }));
        rig.send(json!({ "type": "settings", "mode": mode, "agentPath": path, "checkout": checkout }));
        rig
    };
    // Version 1 knew no checkout, so its answers go to the first one that is seen.
    let mut rig = open(Rig::editor(), None);
    confirm(&mut rig, true);
    confirm(&mut rig, true);
    for _ in 0..2 {
        rig = open(rig, Some("first"));
        assert_eq!((rig.status.mode, rig.status.agent_path.as_deref()), (Mode::Yolo, Some("./agent")));
    }
    let rig = open(rig, Some("second"));
    assert_eq!((rig.status.mode, rig.status.confirmations.len(), rig.status.agent_path), (Mode::Manual, 2, None));
}

#[test]
fn an_unknown_mode_is_manual_with_a_message() {
    let mut rig = Rig::editor();
    for mode in [json!({ "user": "auto" }), json!({ "user": "autoApprove", "workspace": 3 })] {
        assert_eq!(set(&mut rig, mode, json!({})), (Mode::Manual, 0));
        assert!(rig.status.problems[0].contains("not a mode"));
    }
}

#[test]
fn another_executable_and_an_ungated_agent_need_consent() {
    let mut rig = Rig::bare(Machine::default(), "editor", 1);
    set(&mut rig, json!({}), json!({ "user": "/bin/hermes", "workspace": "./agent" }));
    assert_eq!(rig.status.agent_path.as_deref(), Some("/bin/hermes"));
    confirm(&mut rig, true);
    assert_eq!(rig.status.agent_path.as_deref(), Some("./agent"));
    for (agreed, coverage) in [(false, Coverage::None), (true, Coverage::Partial)] {
        rig.send(json!({ "type": "agentStarted", "nonce": null }));
        confirm(&mut rig, agreed);
        assert_eq!(rig.status.coverage, coverage);
    }
}

#[test]
fn a_broken_configuration_blocks_until_it_is_mended() {
    let mut rig = Rig::editor();
    rig.set_mode("autoApprove");
    rig.machine.put(CONFIG, "guards:\n  secret_paths: [\n");
    let broken = rig.run("ls");
    assert!(rig.refusal(broken).contains("config.yaml") && rig.status.problems[0].contains("config.yaml"));
    rig.machine.put(CONFIG, "guards:\n");
    let mended = rig.run("ls");
    assert_eq!((rig.verdict(mended), rig.status.problems.len()), (Some(true), 0));
}

#[test]
fn the_log_is_off_until_its_variable_is_set() {
    let mut rig = Rig::editor();
    let logged = |rig: &Rig| {
        rig.outputs.iter().any(|output| matches!(output, Output::Log { line } if line.contains("ASK_USER")))
    };
    rig.run("ls");
    assert!(!logged(&rig));
    rig.machine.put("/home/u/.hermes/.env", "AGENTSFENCE_LOG=info\n");
    rig.run("ls");
    assert!(logged(&rig));
}

#[test]
fn the_model_is_told_the_policy_unless_that_is_turned_off() {
    let mut rig = Rig::editor();
    for (id, inject) in [(70, true), (71, false)] {
        rig.machine.put(CONFIG, format!("policy: {{inject_summary: {inject}}}"));
        rig.say("don't push");
        rig.plugin(json!({ "type": "turn", "id": id, "session": "s" }));
        assert_eq!(rig.told_of("text", id)[0]["text"].is_string(), inject);
    }
}

#[test]
fn the_model_is_told_of_every_folder_of_the_workspace() {
    let mut rig = Rig::editor();
    rig.send(json!({ "type": "roots", "roots": ["/ws", "/srv/api"] }));
    rig.say("look around");
    rig.plugin(json!({ "type": "turn", "id": 70, "session": "s" }));
    assert!(rig.told_of("text", 70)[0]["text"].as_str().unwrap().contains("- /ws\n- /srv/api"));
}

fn drafting(mode: &str) -> Rig {
    let mut rig = Rig::editor();
    rig.machine.put(CONFIG, "compiler: {provider: openrouter, timeout_seconds: 5}");
    rig.machine.put("/home/u/.hermes/.env", "OPENROUTER_API_KEY=key\n");
    rig.set_mode(mode);
    rig.say("fix the bug");
    rig
}

#[test]
fn only_a_call_that_a_draft_could_change_waits_for_it() {
    let mut rig = drafting("autoApprove");
    assert!(rig.request("POST").is_some());
    let (read, push) = (rig.run("ls"), rig.run("git push"));
    assert_eq!((rig.verdict(read), rig.verdict(push), rig.status.waiting.len()), (Some(true), None, 0));
    rig.wait(5_000);
    assert_eq!((rig.open.len(), rig.calls()[1].card.as_ref().unwrap().deadline), (0, rig.now + 120_000));

    rig.say("and the other bug");
    rig.wait(5_000);
    let notices = rig.items().into_iter().filter(|item| matches!(item.body, hermes_gate_broker::Body::Notice { .. }));
    assert_eq!(notices.count(), 1);
}

#[test]
fn no_message_goes_to_a_service_unchosen_or_in_manual_mode() {
    assert!(drafting("manual").open.is_empty());
    let mut rig = Rig::editor();
    rig.machine.put("/home/u/.hermes/.env", "OPENROUTER_API_KEY=key\n");
    rig.set_mode("task");
    rig.say("fix the bug");
    assert!(rig.open.is_empty() && rig.told.iter().any(|message| message["type"] == "complete"));
}
