//! What a person reads on a card.

use hermes_gate_policy::{Mode, explain};

use crate::support::*;

#[test]
fn a_reason_says_what_the_call_does_and_why_that_matters() {
    let table = [
        (auto(), "rm -rf src", "Deletes src and all that is in it: that destroys work, though you could undo it."),
        (auto(), "cat .env", "Reads .env: it holds secrets."),
        (
            auto(),
            "write_file ~/.zshrc",
            "Writes ~/.zshrc: changing a shell's start-up files could raise the agent's own rights.",
        ),
        (auto(), "npm test", "Ordinary work (Auto-approve)."),
        (manual(), "write_file a.ts", "Writes a.ts: in Manual mode, only what you grant runs unasked."),
        (manual().granted("git status"), "git status", "Granted: `git status`."),
        (manual().denied("read_file a"), "cat b", "Reads b: you denied reading the workspace for this session."),
        (gate(Mode::Task), "rm a.ts", "Deletes a.ts: you didn't ask for this, and Task mode blocks DELETE."),
        (gate(Mode::Yolo), "cat .env", "Reads .env: it holds secrets; YOLO mode never asks, so it is blocked."),
    ];
    for (gate, text, reason) in table {
        assert_eq!(gate.decide(text).reason, reason);
    }
}

#[test]
fn each_part_is_explained() {
    let explained = auto().judging("cp a.txt ~/b.txt; rm build/*.o; cat a b c d e f", |_, action, situation| {
        Vec::from_iter(action.parts.iter().map(|part| explain(part, situation.context.layout)))
    });
    assert_eq!(
        explained,
        ["Writes ~/b.txt and reads a.txt", "Deletes the files that match build/*.o", "Reads a, b, c, d and 2 more"]
    );
}

#[test]
fn a_scope_is_stated_in_words() {
    let table: [(&str, &[&str], &[&str]); 5] = [
        ("write_file a.ts", &["editing the workspace"], &["editing the workspace"]),
        ("read_file .env", &["reading .env"], &["reading .env"]),
        ("write_file ~/notes/a", &["editing anything in ~/notes"], &["editing anything in ~/notes"]),
        (
            "git status && git push",
            &["`git status`", "`git push`"],
            &["`git status`", "`git push`", "anything that pushes commits"],
        ),
        ("web_extract https://a.example/b", &["requests to a.example"], &["requests to a.example"]),
    ];
    for (text, grant, denial) in table {
        let offer = manual().offer(text);
        assert_eq!(manual().describe(&offer.grant), grant);
        assert_eq!(manual().describe(&offer.denial), denial);
    }
}
