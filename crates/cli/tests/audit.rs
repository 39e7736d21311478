//! The audit log under several real writers.
#![expect(clippy::unwrap_used, clippy::indexing_slicing, reason = "a test's helpers fail by panicking")]

use std::collections::HashSet;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

const CALLS: u64 = 150;

fn gate(home: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hermes-gate"));
    command.env_clear().env("HOME", home).env("HERMES_HOME", home.join("hermes")).current_dir(home.join("project"));
    command
}

fn audit(home: &Path, args: &[&str]) -> Output {
    gate(home).arg("audit").args(args).output().unwrap()
}

/// Plays a plugin, and returns the paths of the reads that were allowed. With `killed_after`, the gate is killed
/// while it works through the calls.
fn session(home: &Path, name: usize, killed_after: Option<usize>) -> Vec<String> {
    let mut child = gate(home).arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut replies = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let mut send = |message: Value| writeln!(input, "{message}").unwrap();
    let path = |id| format!("{name}-{id}.txt");
    let call = |id, tool| json!({ "type": "call", "id": id, "session": format!("s{name}"), "tool": tool, "args": { "path": path(id) } });

    send(json!({ "type": "hello", "protocol": 1, "hermesHome": home.join("hermes") }));
    send(call(0, "hermes_gate_sentinel"));
    send(json!({ "type": "proof", "message": replies.next().unwrap()["message"] }));
    (1..=CALLS).for_each(|id| send(call(id, "read_file")));
    drop(input);
    let mut allowed = Vec::new();
    for reply in replies {
        assert_eq!(reply["allow"], true, "{reply}");
        allowed.push(path(reply["id"].as_u64().unwrap()));
        if Some(allowed.len()) == killed_after {
            child.kill().unwrap();
        }
    }
    child.wait().unwrap();
    allowed
}

#[test]
fn eight_writers_lose_nothing_while_one_is_killed_and_the_log_rotates() {
    let home = tempfile::tempdir().unwrap();
    let (home, state) = (home.path(), home.path().join("hermes/agentsfence"));
    fs::create_dir_all(&state).unwrap();
    fs::create_dir(home.join("project")).unwrap();
    fs::write(state.join("config.yaml"), "audit: {max_bytes: 50000}").unwrap();

    let ran: Vec<_> = std::thread::scope(|scope| {
        let writers: Vec<_> =
            (0..8).map(|name| scope.spawn(move || session(home, name, (name == 0).then_some(20)))).collect();
        writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect()
    });
    assert!(ran.len() as u64 >= 7 * CALLS + 20);

    let records = String::from_utf8(audit(home, &["--json", "-n", "9999"]).stdout).unwrap();
    let path = |line| serde_json::from_str::<Value>(line).unwrap()["arguments"]["path"].as_str().unwrap().to_owned();
    let recorded: HashSet<_> = records.lines().map(path).collect();
    assert_eq!(ran.iter().find(|&path| !recorded.contains(path)), None);
    let verified = audit(home, &["--verify"]);
    assert!(verified.status.success(), "{verified:?}");

    let shown = String::from_utf8(audit(home, &["-n", "2", "--session", "s3"]).stdout).unwrap();
    assert!(shown.lines().count() == 2 && shown.contains("read_file  3-150.txt"), "{shown}");

    let is_rotated = |path: &std::path::PathBuf| path.file_name().unwrap().to_string_lossy().starts_with("audit.0");
    let rotated = fs::read_dir(&state).unwrap().map(|entry| entry.unwrap().path()).find(is_rotated).unwrap();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&rotated.metadata().unwrap()) & 0o777, 0o600);
    let whole = fs::read_to_string(&rotated).unwrap();
    for (changed, fault) in
        [(whole.replacen("ALLOW", "BLOCK", 1), "was edited"), (whole.split_once('\n').unwrap().1.into(), "missing")]
    {
        fs::write(&rotated, changed).unwrap();
        let verified = audit(home, &["--verify"]);
        assert!(
            verified.status.code() == Some(1) && String::from_utf8_lossy(&verified.stdout).contains(fault),
            "{verified:?}"
        );
    }
}
