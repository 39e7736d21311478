//! `hermes-gate check`, as a process on the real disk. It only judges: no call here is run.

#![cfg(test)]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

struct Machine(TempDir);

impl Machine {
    fn new() -> Self {
        let machine = Self(TempDir::new().unwrap());
        machine.write("shop/src/a.ts", "");
        machine.write("home/notes.txt", "");
        machine
    }

    fn write(&self, name: &str, text: &str) {
        let file = self.0.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    fn check(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hermes-gate"));
        let home = self.0.path().join("home");
        command.arg("check").args(args).current_dir(self.0.path().join("shop")).env_clear();
        command.env("HOME", &home).env("USERPROFILE", &home).env("HERMES_HOME", home.join(".hermes"));
        command
    }

    fn answers(&self, input: &[u8]) -> Vec<Value> {
        let requests = self.0.path().join("requests.jsonl");
        fs::write(&requests, input).unwrap();
        let output = self.check(&["--jsonl"]).stdin(fs::File::open(requests).unwrap()).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        output.stdout.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect()
    }

    fn verdicts(&self, requests: &[Value]) -> Vec<Value> {
        let input: String = requests.iter().map(|request| format!("{request}\n")).collect();
        self.answers(input.as_bytes()).into_iter().map(|answer| answer["verdict"].clone()).collect()
    }
}

fn terminal(command: &str, fields: Value) -> Value {
    let mut request = json!({ "tool": "terminal", "args": { "command": command } });
    request.as_object_mut().unwrap().extend(fields.as_object().cloned().unwrap_or_default());
    request
}

#[test]
fn each_line_is_a_fresh_session_with_its_own_fields() {
    let push = terminal("git push", Value::Null);
    let verdicts = Machine::new().verdicts(&[
        terminal("git push", json!({ "granted": [push], "id": 7 })),
        terminal("git push", json!({ "granted": null })),
        terminal("git push", json!({ "mode": "yolo", "denied": [push] })),
        terminal("git push", json!({ "mode": "task", "prompts": ["Push it."] })),
        terminal(
            "git commit -m b",
            json!({ "mode": "autoApprove", "denied": [terminal("git commit -m a", Value::Null)] }),
        ),
        terminal("touch ~/shop/a", json!({ "mode": "autoApprove", "cwd": "/home/bo/shop", "home": "/home/bo" })),
        terminal("touch ~/shop/a", json!({ "mode": "autoApprove", "cwd": "/home/bo/shop" })),
        terminal("touch ../a", json!({ "mode": "autoApprove" })),
    ]);
    assert_eq!(verdicts, ["allow", "ask", "block", "allow", "block", "allow", "ask", "ask"]);
}

#[test]
fn a_line_that_cannot_be_read_is_blocked_and_the_next_is_answered() {
    let machine = Machine::new();
    let good = terminal("ls", json!({ "mode": "yolo" })).to_string();
    let broken: [(Vec<u8>, &str); 8] = [
        ("".into(), "expected a JSON object"),
        (r#"["terminal", {}]"#.into(), "expected a JSON object"),
        (r#"{"tool": "terminal""#.into(), "EOF"),
        (r#"{"tool": "terminal"}"#.into(), "missing field `args`"),
        (terminal("ls", json!({ "mode": "wild" })).to_string().into(), "`wild`"),
        (b"{\"tool\": \"\xff\"}".into(), "utf-8"),
        (format!(r#"{{"tool": "a", "args": {{"a": {}"#, "[".repeat(50_000)).into(), "recursion"),
        (format!("{}{good}", " ".repeat(10 << 20)).into(), "longer than 8 MiB"),
    ];
    let mut input = format!("\u{feff}{good}\r\n").into_bytes();
    broken.iter().for_each(|(line, _)| input.extend([line, &b"\n"[..]].concat()));
    input.extend(good.as_bytes());
    let answers = machine.answers(&input);
    assert_eq!(answers.len(), broken.len() + 2);
    assert_eq!([&answers[0]["verdict"], &answers[broken.len() + 1]["verdict"]], ["allow", "allow"]);
    for (answer, (_, cause)) in answers[1..].iter().zip(&broken) {
        assert!(answer["verdict"] == "block" && answer["reason"].as_str().unwrap().contains(cause), "{answer}");
    }
}

#[test]
fn each_answer_comes_before_the_next_request_and_sees_the_disk_as_it_is() {
    let machine = Machine::new();
    let mut child = machine.check(&["--jsonl"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut ask = move || {
        writeln!(input, "{}", terminal("grep -r a config", json!({ "mode": "autoApprove" }))).unwrap();
        serde_json::from_str::<Value>(&output.next().unwrap().unwrap()).unwrap()["rule"].clone()
    };
    assert_eq!(ask(), "ordinary");
    machine.write("shop/config/.env", "");
    assert_eq!(ask(), "secret");
    drop(ask);
    assert!(child.wait().unwrap().success());
}

#[test]
fn the_profiles_configuration_is_read() {
    let machine = Machine::new();
    let edit = [terminal("touch src/b.ts", json!({ "mode": "yolo" }))];
    machine.write("home/.hermes/agentsfence/config.yaml", "guards: {protected_paths: [src]}\nguard: 1");
    assert_eq!(machine.verdicts(&edit), ["block"]);
    let warning = String::from_utf8(machine.check(&["ls"]).output().unwrap().stderr).unwrap();
    assert!(warning.contains("line 2: guard is not a known key"), "{warning}");
}

#[cfg(unix)]
#[test]
fn real_links_are_followed_and_a_named_pipe_is_not_opened() {
    let machine = Machine::new();
    std::os::unix::fs::symlink("../home", machine.0.path().join("shop/docs")).unwrap();
    assert!(Command::new("mkfifo").arg(machine.0.path().join("shop/go.sh")).status().unwrap().success());
    let requests =
        ["touch docs/a", "touch src/a", "sh go.sh"].map(|command| terminal(command, json!({ "mode": "autoApprove" })));
    assert_eq!(machine.verdicts(&requests), ["ask", "allow", "ask"]);
}

#[test]
fn the_form_for_people_explains_the_verdict_and_exits_by_it() {
    let machine = Machine::new();
    let code = |args: &[&str]| machine.check(args).output().unwrap().status.code().unwrap();
    assert_eq!(code(&["--mode", "autoApprove", "npm test"]), 0);
    assert_eq!(code(&["--tool", "read_file", r#"{"path": "a"}"#]), 2);
    assert_eq!(code(&["--denied", "git push", "git push -f"]), 3);
    assert_eq!([code(&[]), code(&["--mode", "wild", "ls"]), code(&["--tool", "patch", "[]"])], [1; 3]);

    let output = machine.check(&["--mode", "autoApprove", "cat 'a\u{1b}' && rm -rf src"]).output().unwrap();
    let expected = "ask (not-ordinary)\nDeletes src and all that is in it: that destroys work, though you could undo it.\nLayer: user\n\n  \
                    cat 'a⟨U+001B⟩'\n    Reads a⟨U+001B⟩\n\n! rm -rf src\n    Deletes src and all that is in it\n";
    assert_eq!(String::from_utf8(output.stdout).unwrap(), expected);
}

#[test]
fn a_search_skips_hidden_files_only_where_ripgrep_is_on_the_path() {
    let machine = Machine::new();
    machine.write("shop/.env", "TOKEN=1");
    machine.write(&format!("home/tools/rg{}", std::env::consts::EXE_SUFFIX), "");
    let status = |folders: &[&str]| {
        let path = std::env::join_paths(folders.iter().map(|folder| machine.0.path().join(folder))).unwrap();
        let mut check = machine.check(&["--mode", "autoApprove", "--tool", "search_files", r#"{"pattern": "a"}"#]);
        check.env("PATH", path).output().unwrap().status.code()
    };
    assert_eq!((status(&["home"]), status(&["home", "home/tools"])), (Some(2), Some(0)));
}
