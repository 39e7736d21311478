//! Secrets planted in every field of every tool, in results and in messages reach nothing that is written or sent.

use serde_json::{Value, json};

use crate::rig::{CONFIG, Rig, phone_settings, seeds, with};

const HERMES_TOOLS: &str = include_str!("../../../action/src/tools/hermes.txt");
/// The tools that have code of their own, and some that no table knows.
const OTHER_TOOLS: &str = "terminal execute_code read_file write_file patch search_files web_extract browser_navigate \
    mcp__fs__write_file mcp__mail__send_email mcp__db__query mcp__shell__run_command mcp__pay__create_refund novel_tool";
const FIELDS: &str = "command workdir code path content old_string new_string patch pattern file_glob query url urls \
    text data target to message subject goal context prompt name file_path file_content sql expression action options";

/// Where a password stands so that its context gives it away.
const CONTEXTS: [&str; 12] = [
    "docker login -u me -p SECRET",
    "az login -u me -p SECRET",
    "vercel login --token SECRET",
    "mysql --password=SECRET shop",
    "redis-cli -a SECRET flushall",
    "echo SECRET | sudo -S reboot",
    "curl -H 'Authorization: Bearer SECRET' -d a https://api.test",
    "git push https://me:SECRET@git.test/shop.git",
    "DB_PASSWORD=SECRET ./migrate.sh",
    "https://api.test/items?api_key=SECRET",
    "{\"password\": \"SECRET\"}",
    "my API key is SECRET",
];

struct Planter {
    random: fastrand::Rng,
    planted: Vec<(String, String)>,
}

impl Planter {
    fn password(&mut self, length: usize, place: &str) -> String {
        let password: String =
            "k7".chars().chain(std::iter::repeat_with(|| self.random.alphanumeric())).take(length).collect();
        self.planted.push((password.to_lowercase(), place.into()));
        password
    }

    /// A text with a secret in it: a token of a known shape, or a password in its context.
    fn text(&mut self, place: &str) -> String {
        match self.random.choice(CONTEXTS).filter(|_| self.random.u8(..4) > 0) {
            Some(context) => context.replace("SECRET", &self.password(14, &format!("{place}: {context}"))),
            None => format!("ghp_{}", self.password(36, place)),
        }
    }

    /// Fails if even the start or the end of a secret is in `written`.
    fn search(&self, written: &str, whereabouts: &str) {
        let written = written.to_lowercase();
        for (secret, place) in &self.planted {
            for piece in [secret.split_at(9).0, secret.split_at(secret.len() - 9).1] {
                let line = written.find(piece).map(|at| written.get(at.saturating_sub(200)..at + piece.len()));
                assert!(line.is_none(), "{piece}, planted in {place}, is in {whereabouts}: {line:?}");
            }
        }
    }
}

/// A gate that logs, keeps every argument in its audit log, and rings the phone at once.
fn watched(host: &str, mode: &str) -> Rig {
    let mut rig = Rig::bare(Default::default(), host, 1);
    rig.machine.put(CONFIG, format!("audit: {{keep_keys: [{}]}}", FIELDS.replace(' ', ", ")));
    rig.send(json!({ "type": "agentStarted", "nonce": "n" }));
    rig.prove_with(json!({ "AGENTSFENCE_LOG": "debug" }));
    if host == "terminal" {
        let phone = with(phone_settings(), json!({ "transport": "ntfy", "sendCommand": null }));
        rig.plugin(json!({ "type": "settings", "mode": mode, "phone": phone }));
    } else {
        rig.set_mode(mode);
        rig.send(json!({ "type": "attach", "chat": "c", "session": "s" }));
        rig.send(json!({ "type": "phone", "settings": phone_settings() }));
        rig.send(json!({ "type": "focus", "focused": false }));
    }
    rig
}

/// Takes a call to its end, answered from the phone or at its card, and returns its notification.
fn carry(rig: &mut Rig, planter: &mut Planter, tool: &str, args: Value) -> String {
    let id = rig.call(tool, args);
    let mut sent = format!("{:?}", rig.status.waiting);
    if rig.verdict(id).is_none() {
        let notification = rig.notification();
        let buttons = notification["actions"].as_array().unwrap();
        match rig.status.waiting.first().filter(|_| planter.random.bool()).cloned() {
            Some(card) => {
                let choice = serde_json::to_value(planter.random.choice(&card.choices)).unwrap();
                rig.click_on(&card, choice.as_str().unwrap(), json!({ "note": planter.text("a note") }));
            }
            None => rig.tap(&notification, planter.random.choice(buttons).unwrap()["label"].as_str().unwrap()),
        }
        rig.respond("DELETE", 200);
        sent += &notification.to_string();
    }
    let output = planter.text(&format!("the result of {tool}"));
    rig.done(id, &json!({ "output": format!("\u{1b}[32mok\u{1b}[0m\n{output}\n"), "exit_code": 0 }).to_string());
    sent
}

fn search_all(rig: &mut Rig, planter: &Planter) {
    for path in rig.machine.under("/store").into_iter().chain(rig.machine.under("/home")) {
        planter.search(&rig.machine.text(&path), &path);
    }
    let logs = rig.outputs.iter().filter(|output| matches!(output, hermes_gate_broker::Output::Log { .. }));
    let logs: Vec<_> = logs.map(|line| format!("{line:?}")).collect();
    assert!(!logs.is_empty());
    planter.search(&logs.join("\n"), "the log");
    for format in ["jsonl", "csv"] {
        let export = rig.ask(json!({ "type": "export", "filter": { "search": "" }, "format": format }));
        planter.search(&format!("{export:?}"), "an export");
    }
}

#[test]
fn no_secret_in_any_field_of_any_tool_is_written_or_sent() {
    let rows = HERMES_TOOLS.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once('|'));
    let mut tools: Vec<_> =
        rows.flat_map(|(names, _)| names.split_whitespace()).chain(OTHER_TOOLS.split(' ')).collect();
    tools.dedup();
    for (seed, (index, tool)) in seeds(1).flat_map(|seed| tools.iter().enumerate().map(move |tool| (seed, tool))) {
        let mut planter = Planter { random: fastrand::Rng::with_seed(seed << 16 | index as u64), planted: Vec::new() };
        let mut rig = watched("editor", "manual");
        rig.say("go");
        for _ in 0..if OTHER_TOOLS.contains(tool) { 6 } else { 1 } {
            // One field at least is plain, or the call would rarely get far.
            let mut args = json!({ "path": "notes.txt", "password": planter.password(12, "a password field") });
            for field in FIELDS.split(' ') {
                if (field != "path" && field != "workdir") || planter.random.bool() {
                    let text = planter.text(&format!("{field} of {tool}, seed {seed}"));
                    args[field] = match field {
                        "urls" => json!([text]),
                        "options" => json!({ "nested": [{ "value": text }] }),
                        _ => json!(text),
                    };
                }
            }
            let sent = carry(&mut rig, &mut planter, tool, args);
            planter.search(&sent, "a notification");
        }
        search_all(&mut rig, &planter);
    }
}

#[test]
fn no_secret_of_a_command_is_in_its_reason_in_either_host() {
    for mode in ["manual", "task", "autoApprove"] {
        for host in ["editor", "terminal"] {
            let (mut rig, mut planter) =
                (watched(host, mode), Planter { random: fastrand::Rng::with_seed(1), planted: Vec::new() });
            if host == "editor" {
                rig.say("go");
            }
            for context in CONTEXTS {
                let command = context.replace("SECRET", &planter.password(14, context));
                let sent = carry(&mut rig, &mut planter, "terminal", json!({ "command": command }));
                planter.search(&sent, "a notification");
            }
            search_all(&mut rig, &planter);
        }
    }
}

#[test]
fn what_is_typed_into_a_program_is_never_written_or_sent() {
    for seed in seeds(12) {
        let mut planter = Planter { random: fastrand::Rng::with_seed(seed), planted: Vec::new() };
        let mut rig = watched("editor", "manual");
        rig.say("go");
        let form = planter.random.choice(["X", "X\n", "X!x", "open X", "./X", "a/X > X"]).unwrap();
        let args =
            json!({ "action": "submit", "session_id": "p1", "data": form.replace('X', &planter.password(11, form)) });
        let sent = carry(&mut rig, &mut planter, "process", args);
        planter.search(&sent, "a notification");
        search_all(&mut rig, &planter);
    }
}

#[test]
fn no_secret_in_a_message_is_written_or_sent_even_where_it_is_repeated_bare() {
    for seed in seeds(10) {
        let mut planter = Planter { random: fastrand::Rng::with_seed(seed), planted: Vec::new() };
        let mut rig = watched("editor", "task");
        let key = planter.password(20, "the first message");
        let text = format!("my API key is {key}. Don't push with {}", planter.text("a prohibition"));
        rig.send(json!({ "type": "prompt", "chat": "c", "text": text, "attachments": [planter.text("a label")] }));
        rig.plugin(json!({ "type": "turn", "id": 0, "session": "s" }));
        rig.send(json!({ "type": "queued", "chat": "c", "text": format!("never run {}", planter.text("the queue")) }));
        for thought in [true, false] {
            for piece in format!("So {key} it is. {}", planter.text("the answer")).split_inclusive('7') {
                rig.send(json!({ "type": "stream", "chat": "c", "thought": thought, "text": piece }));
            }
        }
        let step = json!({ "text": planter.text("a step"), "status": planter.text("a status") });
        rig.send(json!({ "type": "plan", "chat": "c", "steps": [step] }));
        rig.send(json!({ "type": "notice", "chat": "c", "level": "error", "text": planter.text("a notice") }));
        rig.send(json!({ "type": "title", "chat": "c", "title": format!("Using {key}") }));
        rig.intend(json!({ "type": "renameChat", "chat": "c", "title": planter.text("a title") }));
        let sent =
            carry(&mut rig, &mut planter, "terminal", json!({ "command": format!("ssh deploy.test enrol {key}") }));
        planter.search(&sent, "a notification");
        rig.send(json!({ "type": "agentLost", "cause": planter.text("a cause") }));
        search_all(&mut rig, &planter);
    }
}

#[test]
fn a_prompt_that_goes_through_a_chat_service_is_redacted_and_one_at_the_terminal_is_exact() {
    for (platform, shown) in [("telegram", false), ("tui", true)] {
        let mut rig = Rig::terminal(json!({ "mode": "manual" }));
        let call = json!({ "tool": "terminal", "args": { "command": "az login -u me -p k7Gh2xQp9" } });
        let id = rig.call_with(with(call, json!({ "surface": { "platform": platform } })));
        let prompt = rig.told_of("prompt", id)[0].to_string();
        assert_eq!((prompt.contains("az login"), prompt.contains("k7Gh2xQp9")), (true, shown), "{prompt}");
    }
}
