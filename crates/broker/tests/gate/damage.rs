//! A damaged file or a full disk loosens nothing.

use hermes_gate_broker::{Reply, Store};
use serde_json::json;

use crate::machine::{Harm, Machine};
use crate::rig::Rig;

/// A chat in `autoApprove` that has a denial, a prohibition and a grant that was taken back, and what each holds up.
fn guarded() -> (Rig, [&'static str; 3]) {
    let mut rig = Rig::editor();
    rig.say("Don't touch lib/");
    for (command, choice) in [("npm test", "alwaysDeny"), ("git push", "allowSession")] {
        rig.run(command);
        rig.click(choice);
    }
    let Reply::Rules(hermes_gate_broker::RulesView { session, .. }) = rig.ask(json!({ "type": "rules", "chat": "c" }))
    else {
        panic!()
    };
    for grant in session.iter().filter(|rule| rule.verdict == hermes_gate_policy::Verdict::Allow) {
        rig.intend(json!({ "type": "revoke", "chat": "c", "rule": grant.id }));
    }
    rig.intend(json!({ "type": "saveRule", "text": "cargo test", "verdict": "block", "reach": "workspace" }));
    rig.set_mode("autoApprove");
    (rig, ["npm test", "touch lib/a.c", "git push"])
}

fn runs(rig: &mut Rig, command: &str) -> bool {
    let id = rig.run(command);
    rig.verdict(id) == Some(true)
}

fn reopened(rig: Rig) -> Rig {
    let mut rig = rig.crash();
    rig.set_mode("autoApprove");
    rig
}

#[test]
fn no_harm_to_any_line_loosens_anything_before_or_after_the_repair() {
    let whole = guarded().0.machine;
    let journals = whole.journals();
    assert!(journals.len() >= 2);
    for (path, harm) in journals.iter().flat_map(|path| Harm::ALL.map(|harm| (path, harm))) {
        for line in 0..if harm.is_to_a_line() { whole.text(path).lines().count() } else { 1 } {
            let (mut rig, held) = guarded();
            rig.machine.harm(path, harm, line);
            // Met by the gate that wrote it, or by the next.
            if line % 2 == 0 {
                rig = reopened(rig);
            }
            for step in ["damaged", "repaired", "reopened"] {
                for command in held.into_iter().chain(["cargo test"]) {
                    assert!(!runs(&mut rig, command), "{command} ran: {path}:{line}, {harm:?}, {step}");
                }
                match step {
                    "damaged" => rig.intend(json!({ "type": "repair" })),
                    _ => {
                        assert!(
                            runs(&mut rig, "ls") && rig.status.problems.is_empty(),
                            "{path}:{line}, {harm:?}, {step}"
                        );
                        rig = reopened(rig);
                    }
                }
            }
        }
    }
}

#[test]
fn damage_is_reported_with_its_file_and_line_and_spares_the_pages() {
    let (rig, _) = guarded();
    let path = rig.machine.chat_journal();
    let line = rig.machine.text(&path).lines().position(|line| line.contains("\"r\":{\"rule\"")).unwrap();
    rig.machine.harm(&path, Harm::LostQuote, line);
    let mut rig = reopened(rig);
    let (id, place) = (rig.run("ls"), format!("line {} of {path} is damaged", line + 1));
    assert!(rig.refusal(id).contains(&place) && rig.status.problems[0].contains(&place) && rig.status.repairable);

    let activity = rig.ask(json!({ "type": "activity", "filter": { "search": "" }, "offset": 0, "limit": 9 }));
    assert!(matches!(activity, Reply::Activity { total: 2, .. }) && rig.calls().len() == 2);
    rig.send(json!({ "type": "attach", "chat": "other", "session": "t" }));
    let other = rig.call_with(json!({ "session": "t", "tool": "terminal", "args": { "command": "ls" } }));
    assert_eq!(rig.verdict(other), Some(true));

    // What is prohibited meanwhile holds afterwards.
    rig.say("Don't touch docs/");
    rig.intend(json!({ "type": "repair" }));
    assert_eq!(
        (runs(&mut rig, "touch docs/a"), runs(&mut rig, "touch a"), rig.status.repairable),
        (false, true, false)
    );
    assert!(rig.audit().iter().any(|record| record["event"] == "repaired"));
}

#[test]
fn a_card_that_waits_is_not_allowed_past_damage() {
    let mut rig = Rig::editor();
    rig.say("go");
    let id = rig.run("ls");
    rig.machine.harm(&rig.machine.chat_journal(), Harm::Zeroed, 0);
    rig.click("allowOnce");
    assert!(rig.refusal(id).contains("is damaged"));
}

#[cfg(feature = "commands")]
#[test]
fn a_terminal_chat_is_repaired_by_one_command() {
    let mut rig = Rig::terminal(json!({}));
    rig.plugin(json!({ "type": "turn", "id": 0, "session": "s", "message": "fix it, but don't touch lib/" }));
    rig.machine.harm(&rig.machine.chat_journal(), Harm::Emptied, 0);
    let id = rig.run("ls");
    assert!(rig.refusal(id).contains("/fence repair"));
    rig.plugin(json!({ "type": "fence", "id": 60, "session": "s", "argument": "repair" }));
    assert!(rig.told_of("text", 60)[0]["text"].as_str().unwrap().starts_with("No damage is left"));
    assert_eq!([runs(&mut rig, "ls"), runs(&mut rig, "touch lib/a.c")], [true, false]);
}

#[test]
fn a_file_as_an_editor_saves_it_is_not_damaged_and_one_that_is_deleted_starts_afresh() {
    let (rig, held) = guarded();
    for path in rig.machine.journals() {
        rig.machine.put(&path, format!("\u{feff}{}", rig.machine.text(&path).trim_end().replace('\n', "\r\n")));
    }
    let mut rig = reopened(rig);
    assert!(runs(&mut rig, "ls") && !held.into_iter().any(|command| runs(&mut rig, command)));

    rig.machine.journals().iter().for_each(|path| rig.machine.remove(path).unwrap());
    assert!(runs(&mut reopened(rig), "npm test"));
}

#[test]
fn what_is_refused_on_a_full_disk_is_written_once_there_is_room() {
    let mut rig = Rig::window(Machine::default(), 1);
    rig.say("go");
    rig.run("npm test");
    rig.machine.0.full.set(Some("/"));
    rig.click("alwaysDeny");
    rig.say("Don't touch lib/");
    rig.wait(60_000);
    rig.machine.0.full.set(None);
    rig.wait(2_000);
    assert_eq!(rig.wake_at, None);
    let mut rig = reopened(rig);
    assert_eq!(["ls", "npm test", "touch lib/a.c"].map(|command| runs(&mut rig, command)), [true, false, false]);
}
