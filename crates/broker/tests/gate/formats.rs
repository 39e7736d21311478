//! Stored formats: a sample of each version opens whole, and no damage to one upsets the gate.

use hermes_gate_broker::Answerer::*;
use hermes_gate_broker::{Answerer, Body, Reply, Store, audit};
use hermes_gate_policy::Mode;
use serde_json::json;

use crate::machine::Machine;
use crate::rig::{AUDIT, Rig, STATE, seeds};

const WORKSPACE: &str = "/store/workspaces/0c65a812b078db67";

/// Files as version 1 wrote them. They never change; a later version gets a folder of its own.
fn version_1() -> [(String, &'static str); 4] {
    [
        (format!("{WORKSPACE}/chats/c.jsonl"), include_str!("../formats/1/chat.jsonl")),
        (format!("{WORKSPACE}/ledger.jsonl"), include_str!("../formats/1/workspace-ledger.jsonl")),
        ("/store/ledger.jsonl".into(), include_str!("../formats/1/ledger.jsonl")),
        (AUDIT.into(), include_str!("../formats/1/audit.jsonl")),
    ]
}

/// The same for version 2. Its chat has a damaged line that was repaired.
fn version_2() -> [(String, &'static str); 9] {
    [
        (format!("{WORKSPACE}/chats/c.jsonl"), include_str!("../formats/2/chat.jsonl")),
        (format!("{WORKSPACE}/chats/c.jsonl.copy"), include_str!("../formats/2/chat.jsonl.copy")),
        (format!("{WORKSPACE}/ledger.jsonl"), include_str!("../formats/2/workspace-ledger.jsonl")),
        (format!("{WORKSPACE}/ledger.jsonl.copy"), include_str!("../formats/2/workspace-ledger.jsonl.copy")),
        ("/store/ledger.jsonl".into(), include_str!("../formats/2/ledger.jsonl")),
        ("/store/ledger.jsonl.copy".into(), include_str!("../formats/2/ledger.jsonl.copy")),
        (format!("{STATE}/rules.jsonl"), include_str!("../formats/2/rules.jsonl")),
        (format!("{STATE}/rules.jsonl.copy"), include_str!("../formats/2/rules.jsonl.copy")),
        (AUDIT.into(), include_str!("../formats/2/audit.jsonl")),
    ]
}

/// Opens a sample, and checks what all samples hold besides the `kinds` of their items and their calls' `outcomes`.
fn opens_whole(files: &[(String, &str)], kinds: &str, outcomes: &[(Answerer, bool)]) -> Rig {
    let machine = Machine::default();
    files.iter().for_each(|(path, text)| machine.put(path, *text));
    let mut rig = Rig::window(machine, 2);
    rig.send(json!({ "type": "settings", "mode": { "workspace": "task" }, "agentPath": {} }));

    let Reply::Chats { chats } = rig.ask(json!({ "type": "chats", "search": "" })) else { panic!() };
    assert_eq!(chats.iter().map(|chat| chat.title.as_str()).collect::<Vec<_>>(), ["Sample"]);
    let kind = |body: &Body| serde_json::to_value(body).unwrap()["type"].as_str().unwrap().to_owned();
    assert_eq!(rig.items().iter().map(|item| kind(&item.body)).collect::<Vec<_>>().join(" "), kinds);
    assert_eq!(rig.outcomes(), Vec::from_iter(outcomes.iter().copied().map(Some)));
    assert_eq!((rig.status.mode, rig.status.problems.len()), (Mode::Task, 0));

    // A grant, a denial, a permit, a prohibition, what the agent made, and a saved rule of each reach.
    let commands =
        ["cargo publish", "scp a host:b", "git push", "touch migrations/a", "rm -r made", "docker push a", "git stash"];
    let verdicts = commands.map(|command| {
        let id = rig.run(command);
        rig.verdict(id)
    });
    assert_eq!(verdicts, [true, false, true, false, true, true, false].map(Some));
    let found = audit::verify(&rig.machine, STATE).unwrap();
    assert_eq!((found.faults.len(), found.unchained), (0, 0));
    rig
}

#[test]
fn version_1_opens_whole() {
    opens_whole(
        &version_1(),
        "user task thought agent plan call call call call call changes notice call",
        &[(Rule, true), (User, true), (User, true), (User, true), (User, false), (Expired, false)],
    );
}

#[test]
fn version_2_opens_whole() {
    let mut rig = opens_whole(
        &version_2(),
        "user task thought agent plan call call call call call changes undone user call",
        &[(Rule, true), (User, true), (User, true), (User, false), (Rule, true), (Expired, false)],
    );
    // A grant that was taken back on the damaged line, and a saved rule that was deleted.
    let ids = [rig.run("npm publish"), rig.run("ls")];
    assert_eq!(ids.map(|id| rig.verdict(id)), [None, Some(true)]);
}

fn damaged(text: &str, random: &mut fastrand::Rng) -> Vec<u8> {
    const PIECES: [&str; 10] =
        ["\n", "\"", "{", "]", "null", "-1", "4294967295", "18446744073709551615", "\\ud800", "é"];
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..random.u8(1..4) {
        let start = random.usize(..=bytes.len());
        let digits = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let end = (start + random.choice([0, 1, digits, 40]).unwrap()).min(bytes.len());
        let piece = if random.bool() { random.choice(PIECES).unwrap().into() } else { vec![random.u8(..)] };
        bytes.splice(start..end, piece);
    }
    bytes
}

#[test]
fn an_item_with_the_last_possible_number_blocks_its_chat() {
    let (machine, [(path, chat), ..]) = (Machine::default(), version_1());
    machine.put(&path, chat.replacen("{\"id\":1,", "{\"id\":4294967295,", 1));
    let mut rig = Rig::window(machine, 2);
    let id = rig.run("cargo publish");
    assert!(rig.refusal(id).contains("damaged"));
}

#[test]
fn a_task_with_the_last_possible_turn_goes_on() {
    let (machine, [(path, chat), ..]) = (Machine::default(), version_1());
    machine.put(&path, chat.replace("{\"task\":{\"turn\":1,", "{\"task\":{\"turn\":4294967295,"));
    let mut rig = Rig::window(machine, 2);
    rig.say("go on");
    let id = rig.run("touch migrations/a.sql");
    assert!(rig.refusal(id).contains("migrations"));
}

#[test]
fn no_damaged_file_or_line_crashes_the_gate_or_lets_a_call_through() {
    for seed in seeds(100) {
        let round = || {
            let (mut random, machine) = (fastrand::Rng::with_seed(seed), Machine::default());
            for (path, text) in if seed % 2 == 0 { version_1().to_vec() } else { version_2().to_vec() } {
                machine.append(&path, text).unwrap();
                if random.bool() {
                    machine.put(&path, damaged(text, &mut random));
                }
            }
            let mut rig = Rig::window(machine, 2);
            rig.ask(json!({ "type": "timeline", "chat": "c", "limit": 100 }));
            rig.ask(json!({ "type": "activity", "filter": { "search": "" }, "offset": 0, "limit": 100 }));
            rig.ask(json!({ "type": "export", "filter": { "search": "" }, "format": "csv" }));
            rig.ask(json!({ "type": "suggestions" }));
            rig.ask(json!({ "type": "rules", "chat": "c" }));
            rig.say("go on");
            rig.run("rm -rf src");
            let line = json!({ "type": "call", "id": 9, "session": "s", "cwd": "/ws", "parent": 1, "tool": "read_file", "args": { "path": "/etc/a" } });
            rig.send(
                json!({ "type": "plugin", "line": String::from_utf8_lossy(&damaged(&line.to_string(), &mut random)) }),
            );
            audit::verify(&rig.machine, STATE).unwrap();
            assert!(rig.told.iter().all(|message| message["allow"] != true));
        };
        assert!(std::panic::catch_unwind(round).is_ok(), "seed {seed}");
    }
}
