//! The audit log.

use hermes_gate_broker::Store;
use hermes_gate_broker::audit::{Selection, recent, summarize, verify};
use serde_json::json;

use crate::rig::{AUDIT, CONFIG, Rig, STATE};

fn logged(config: &str, calls: usize) -> Rig {
    let mut rig = Rig::editor();
    rig.machine.put(CONFIG, config);
    rig.set_mode("autoApprove");
    for _ in 0..calls {
        rig.call("read_file", json!({ "path": "docs/guide.md", "limit": 5, "note": "hello" }));
    }
    rig
}

#[test]
fn a_record_says_what_was_decided_and_keeps_only_the_chosen_keys() {
    let rig = logged("", 1);
    let record = rig.audit().pop().unwrap();
    let fields = ["timestamp", "session_id", "tool", "risk", "decision", "by"].map(|key| record[key].as_str().unwrap());
    assert_eq!(fields, ["2027-01-15T08:00:00.000Z", "c", "read_file", "READ", "ALLOW", "rule"]);
    let hidden = json!({ "redacted": true, "len": 5, "sha256": "2cf24dba5fb0" });
    assert_eq!(record["arguments"], json!({ "path": "docs/guide.md", "limit": 5, "note": hidden }));
    assert!(summarize(&record.to_string()).contains("ALLOW     read_file  docs/guide.md"));

    let record = logged("audit: {keep_keys: [NOTE], max_value_chars: 2}", 1).audit().pop().unwrap();
    assert_eq!(
        (&record["arguments"]["note"], &record["arguments"]["path"]["len"]),
        (&json!("he… [3 more characters]"), &json!(13))
    );
    assert!(logged("audit: {enabled: false}", 1).audit().is_empty());
}

#[test]
fn every_edit_and_removal_is_found() {
    let rig = logged("", 4);
    let lines: Vec<_> = rig.machine.text(AUDIT).split_inclusive('\n').map(str::to_owned).collect();
    assert_eq!(verify(&rig.machine, STATE).unwrap().faults, [""; 0]);
    for index in 0..lines.len() {
        let line = &lines[index];
        for replacement in [
            String::new(),
            line.replace("2027", "2026"),
            line.replace('{', "["),
            line.repeat(2),
            format!("{line}{{}}\n"),
        ] {
            let mut changed = lines.clone();
            changed[index].clone_from(&replacement);
            rig.machine.put(AUDIT, changed.concat());
            assert!(!verify(&rig.machine, STATE).unwrap().faults.is_empty(), "line {index} as {replacement}");
        }
    }
}

#[test]
fn the_chain_runs_through_rotation_and_pruning() {
    let rig = logged("audit: {max_bytes: 1000}", 300);
    let found = verify(&rig.machine, STATE).unwrap();
    assert_eq!((found.files, found.faults.len()), (51, 0));
    let last = recent(&rig.machine, STATE, Selection { session: Some("c"), ..Selection::latest(10) }).unwrap();
    assert!(last.len() == 10 && last[0].contains("\"call\":291,") && last[9].contains("\"call\":300,"));

    rig.machine.remove(rig.machine.under(STATE).iter().find(|path| path.contains("audit.0")).unwrap()).unwrap();
    assert!(verify(&rig.machine, STATE).unwrap().faults[0].contains("missing"));
}

#[test]
fn a_writer_that_died_holding_the_log_is_taken_over() {
    let mut rig = logged("", 1);
    let token = rig.machine.under(&format!("{STATE}/audit.lock")).remove(0);
    rig.run("ls");
    rig.machine.remove(&format!("{STATE}/audit.lock")).unwrap();
    rig.machine.put(&format!("{}.dead", token.replace("/free.", "/held.")), "");
    rig.machine.append(AUDIT, "{\"v\":1,\"se").unwrap();
    let id = rig.run("ls");
    let found = verify(&rig.machine, STATE).unwrap();
    assert_eq!((rig.verdict(id), found.records, found.unchained, found.faults.len()), (Some(true), 4, 1, 0));
}

#[test]
fn a_log_that_agentsfence_began_is_continued() {
    let mut rig = Rig::editor();
    rig.machine.put(AUDIT, "{\"event\":\"decision\",\"session_id\":\"old\",\"decision\":\"ALLOW\"}\n");
    rig.run("ls");
    let found = verify(&rig.machine, STATE).unwrap();
    assert_eq!((found.records, found.unchained, found.faults.len()), (1, 1, 0));
    assert_eq!(
        recent(&rig.machine, STATE, Selection { session: Some("old"), ..Selection::latest(5) }).unwrap().len(),
        1
    );
}

#[test]
fn a_writer_that_sleeps_while_it_holds_the_log_leaves_one_chain() {
    let mut sleeper = logged("", 1);
    let mut other = Rig::window(sleeper.machine.clone(), 2);
    other.send(json!({ "type": "attach", "chat": "d", "session": "s" }));
    sleeper.machine.0.meanwhile.set(Some(Box::new(move || {
        other.run("ls");
        other.run("pwd");
    })));
    let id = sleeper.run("ls");
    sleeper.run("pwd");
    assert_eq!((sleeper.verdict(id), verify(&sleeper.machine, STATE).unwrap().faults), (Some(true), Vec::new()));

    let records = sleeper.audit();
    let stray = records.iter().find_map(|record| record.get("repeats")).unwrap();
    let chain: Vec<_> = records.iter().filter(|record| record["hash"] != *stray).collect();
    assert!(chain.windows(2).all(|pair| pair[1]["prev"] == pair[0]["hash"]));
    assert_eq!(recent(&sleeper.machine, STATE, Selection::latest(99)).unwrap().len(), chain.len());

    let whole = sleeper.machine.text(AUDIT);
    for line in whole.split_inclusive('\n') {
        sleeper.machine.put(AUDIT, whole.replace(line, ""));
        assert!(!verify(&sleeper.machine, STATE).unwrap().faults.is_empty(), "without {line}");
    }
}
