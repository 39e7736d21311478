//! The order of decision.

use hermes_gate_action::Class;
use hermes_gate_policy::{Mode, Verdict};

use crate::support::*;

#[test]
fn each_mode_authorises_what_its_table_says() {
    use Verdict::{Allow, Ask, Block};
    let table = [
        // manual, task, autoApprove, yolo, denyAll
        ("read_file README.md", [Ask, Allow, Allow, Allow, Block]),
        ("write_file src/a.ts", [Ask, Ask, Allow, Allow, Block]),
        ("npm test", [Ask, Ask, Allow, Allow, Block]),
        ("git push", [Ask, Ask, Ask, Allow, Block]),
        ("rm -rf src", [Ask, Block, Ask, Allow, Block]),
        ("$TOOL --go", [Ask, Ask, Ask, Allow, Block]),
        ("read_file .env", [Ask, Ask, Ask, Block, Block]),
        ("write_file .git/hooks/pre-push", [Ask, Ask, Ask, Block, Block]),
        (r#"todo {"todos": []}"#, [Allow, Allow, Allow, Allow, Block]),
    ];
    for (text, verdicts) in table {
        assert_eq!(Mode::ALL.map(|mode| gate(mode).decide(text).verdict), verdicts, "{text}");
    }
}

#[test]
fn the_strictest_effect_decides_and_every_held_part_is_marked() {
    let decision = auto().denied("git push").decide("ls; cat .env; git push; rm -rf src");
    assert_eq!((decision.verdict, &*decision.rule), (Verdict::Block, "denial"));
    assert_eq!((decision.raised, decision.class, decision.secret), (vec![1, 2, 3], Class::Delete, true));
}

#[test]
fn a_question_never_hides_a_block() {
    gate(Mode::Task).blocks(&["rm .env", "cat .env && rm -rf src"]);
    auto().saving(Verdict::Ask, "git").saving(Verdict::Block, "git push").blocks(&["git push"]).asks(&["git status"]);
}

#[test]
fn a_denial_holds_in_every_mode_and_over_any_grant() {
    let gate = manual().granted("npm publish").saving(Verdict::Block, "npm publish");
    for mode in Mode::ALL {
        gate.in_mode(mode).blocks(&["npm publish"]);
    }
}

#[test]
fn a_grant_holds_in_mode_task_even_for_a_class_that_it_blocks() {
    let decision = manual().granted("rm -rf src").in_mode(Mode::Task).decide("rm -rf src");
    assert_eq!((decision.verdict, decision.granted), (Verdict::Allow, true));
    assert!(!auto().decide("npm test").granted);
}

#[test]
fn a_permit_covers_what_is_not_ordinary_but_counts_for_nothing_in_manual() {
    let gate = auto().told("Fix the bug and push it.");
    gate.allows(&["git push"]).asks(&["git push --force"]);
    gate.in_mode(Mode::Task).allows(&["git push", "npm test", "write_file src/a.ts"]);
    gate.in_mode(Mode::Manual).asks(&["git push", "npm test"]);
}

#[test]
fn a_prohibition_blocks_in_every_mode_and_quotes_the_words() {
    let gate = manual().granted("git push").told("Tidy up, but don't push.");
    for mode in [Mode::Manual, Mode::Task, Mode::AutoApprove, Mode::Yolo] {
        let decision = gate.in_mode(mode).decide("git push");
        assert_eq!((decision.verdict, decision.awaits_draft), (Verdict::Block, false));
        assert!(decision.prohibition.is_some() && decision.reason.contains("don't push"), "{decision:?}");
    }
}

#[test]
fn only_a_call_that_a_permit_could_change_waits_for_a_draft() {
    let waits = |mode, text| gate(mode).decide(text).awaits_draft;
    assert!(waits(Mode::Task, "npm test") && waits(Mode::Task, "rm a.txt") && waits(Mode::AutoApprove, "git push"));
    assert!(!waits(Mode::Task, "read_file a.txt") && !waits(Mode::Manual, "git push") && !waits(Mode::DenyAll, "ls"));
    assert!(!waits(Mode::AutoApprove, "write_file ~/.bashrc"));
}

#[test]
fn a_path_or_url_past_its_limit_is_blocked() {
    let padded = format!("read_file {}a.txt", "a/../".repeat(1000));
    let pattern = format!("cat {}", "*/".repeat(5000));
    let url = format!("web_extract https://a.example/{}", "a/".repeat(50_000));
    gate(Mode::Yolo).holds_by("too-large", &[&padded, &pattern, &url]);
}

#[test]
fn a_message_or_a_comment_is_data() {
    auto().allows(&["git commit -m 'docs: explain why git clean -fdx hurts'", "ls # and then sudo reboot"]);
}
