//! "Can't be undone" is said where it is true, and what nothing could bring back asks.

use hermes_gate_action::analyze;
use hermes_gate_policy::*;

use crate::support::*;

fn project(gate: Gate) -> Gate {
    let files = ["committed.rs", "edited.rs", "data/app.db", "dist/app.js", "build.log"];
    files.iter().fold(gate, |gate, name| gate.file(&format!("/srv/shop/{name}"), "text"))
}

fn judge(gate: &Gate, text: &str, undo: Undo<'_>) -> Decision {
    let call = call(text);
    gate.with(|situation| decide(&call, &analyze(&call, situation.context), Situation { undo, ..situation }))
}

fn without_undo(gate: &Gate, text: &str) -> Decision {
    judge(gate, text, Undo::Unavailable(&|path| path.name() == "committed.rs"))
}

#[test]
fn only_what_undo_cannot_reach_is_called_irreversible() {
    let gate = project(auto());
    let undoable = [
        "rm -rf data",
        "git reset --hard",
        "git clean -fd",
        "git stash drop",
        "git -C sub branch -D old",
        "rm -r ~/notes",
    ];
    let lasting = [
        "git push -f",
        "git gc --prune=now",
        "git -C /srv/other reset --hard",
        "cd /srv/other && git clean -fd",
        "rm -rf ~",
    ];
    for (texts, irreversible) in [(&undoable[..], false), (&lasting[..], true)] {
        for text in texts {
            let decision = judge(&gate, text, Undo::Available);
            assert_eq!((decision.verdict, decision.irreversible), (Verdict::Ask, irreversible), "{text}");
            assert!(irreversible || !decision.reason.contains("can't be undone"), "{text}: {}", decision.reason);
        }
    }
    assert!(without_undo(&gate, "git reset --hard").reason.ends_with("that can't be undone."));
}

#[test]
fn without_undo_destroying_the_only_copy_asks() {
    let gate = project(auto());
    for text in [
        "rm data/app.db",
        "write_file edited.rs",
        "echo > edited.rs",
        "cp committed.rs edited.rs",
        "mv new data/app.db",
    ] {
        assert_eq!(judge(&gate, text, Undo::Available).verdict, Verdict::Allow, "{text}");
        let decision = without_undo(&gate, text);
        assert_eq!((decision.verdict, decision.irreversible), (Verdict::Ask, true), "{text}");
        assert_eq!(without_undo(&gate.in_mode(Mode::Yolo), text).verdict, Verdict::Allow, "{text}");
    }
    let patch = r#"patch {"path": "edited.rs", "old_string": "text", "new_string": "more"}"#;
    let harmless = [
        "rm committed.rs",
        "write_file new.rs",
        "rm -r dist build.log",
        "echo >> edited.rs",
        "mv edited.rs moved.rs",
        patch,
    ];
    for text in harmless {
        assert_eq!(without_undo(&gate, text).verdict, Verdict::Allow, "{text}");
    }
}

#[test]
fn a_copy_that_cannot_be_kept_asks_even_after_a_grant() {
    let gate = project(manual()).granted("rm data/app.db");
    let decision = judge(&gate, "rm data/app.db", Undo::NoCopy("the disk is full"));
    assert_eq!((decision.verdict, &*decision.reason), (Verdict::Ask, "This can't be undone, since the disk is full."));
}

#[test]
fn the_store_is_a_secret() {
    assert_eq!(auto().decide("cat ~/.hermes/agentsfence/undo/workspaces/a/steps/b/1.pack").rule, "secret");
}

#[test]
fn a_call_names_what_it_does_beyond_files() {
    let lasting = |text| auto().with(|it| lasting_effects(&analyze(&call(text), it.context), it.context.layout));
    assert_eq!(lasting("git commit -m x && git reset --hard && rm -r src && npm test"), [""; 0]);
    assert_eq!(lasting("git commit -m x && git push").len(), 1);
}
