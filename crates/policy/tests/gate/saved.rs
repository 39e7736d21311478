//! Rules that the user types and keeps.

use hermes_gate_policy::Verdict::{Allow, Ask, Block};
use hermes_gate_policy::{Mode, Rule};

use crate::support::*;

#[test]
fn an_ask_rule_asks_whatever_the_mode_says_and_is_named() {
    let gate = auto().saving(Ask, "npm install");
    let decision = gate.decide("FORCE_COLOR=0 npm i");
    assert_eq!((decision.verdict, &*decision.rule), (Ask, "saved-ask"));
    assert!(decision.reason.ends_with("your saved rule asks about `npm install`."), "{}", decision.reason);
    gate.allows(&["npm test"]).in_mode(Mode::Yolo).blocks(&["npm install"]);
    gate.clone().saving(Allow, "npm install").asks(&["npm install"]);
    gate.granted("npm install").allows(&["npm install"]);
}

#[test]
fn an_ask_rule_on_a_folder_outlasts_a_broad_grant() {
    let gate = manual().granted("write_file a.py").saving(Ask, "edit db/migrations");
    gate.allows(&["write_file b.py"]).asks(&["write_file db/migrations/1.sql"]);
    gate.granted("write_file db/migrations/1.sql")
        .allows(&["write_file db/migrations/1.sql"])
        .asks(&["write_file db/migrations/2.sql"]);
}

#[test]
fn each_form_of_rule_acts_as_it_reads() {
    auto().saving(Block, "docker").blocks(&["docker ps", "docker run a"]).allows(&["ls"]);
    auto().saving(Block, "git push --force").blocks(&["git push -f"]).asks(&["git push"]);
    auto().saving(Block, "rm -rf").blocks(&["rm -rf src"]);
    auto()
        .saving(Block, "edit docs/**")
        .blocks(&["write_file DOCS/a.md", "rm docs/a.md", "rm -rf ."])
        .allows(&["cat docs/a.md"]);
    auto().saving(Block, "read data").blocks(&["grep -r a .", "cat */a.csv"]).allows(&["ls data", "cat a.md"]);
    auto()
        .saving(Block, "fetch example.com")
        .blocks(&["curl https://a.example.com/"])
        .allows(&["curl https://anexample.com/"]);
    auto().saving(Block, "tool mcp_crm_get_deal").blocks(&[r#"mcp__crm__get_deal {"id": 1}"#]);
    manual()
        .saving(Allow, "npm test")
        .saving(Allow, "edit .")
        .allows(&["npm test -- a", "write_file a"])
        .asks(&["npm publish"]);
    manual().saving(Allow, "git").asks(&["git push"]);
    auto().saving(Allow, "read .env").allows(&["cat .env"]);
    auto()
        .saving(Allow, "tool mcp__mail__send_email to Bo@example.com")
        .allows(&[r#"mcp__mail__send_email {"to": "bo@example.com"}"#])
        .asks(&[r#"mcp__mail__send_email {"to": "cy@example.com"}"#]);
}

#[test]
fn the_source_of_a_grant_is_a_rule_that_covers_the_same_call() {
    for text in [
        "git status",
        "npm test",
        "read_file a",
        "write_file a",
        "write_file ~/notes/a",
        "web_extract https://a.example/",
    ] {
        let grant = Rule::answered(Allow, manual().offer(text).grant);
        let source = manual().with(|it| grant.source(it.context.layout)).unwrap();
        manual().saving(Allow, &source).allows(&[text]);
    }
}

#[test]
fn rules_are_found_among_many_and_can_be_removed() {
    let mut gate = auto();
    let texts = (0..500).flat_map(|n| [format!("edit p{n}"), format!("git push r{n} main")]);
    let rules: Vec<_> = gate.with(|it| texts.map(|text| Rule::parse(&text, Block, it.context).unwrap()).collect());
    gate.saved = rules.iter().cloned().collect();
    gate.blocks(&["write_file p7/a", "write_file p77/a", "git push r77 main"]).allows(&["write_file p7777/a"]);
    let seventh = &rules[14];
    assert_eq!(gate.saved.verdict_on(&seventh.scopes[0]), Some(Block));
    assert!(gate.saved.remove(&seventh.id).is_some() && gate.saved.remove(&seventh.id).is_none());
    gate.allows(&["write_file p7/a"]).blocks(&["write_file p77/a"]).asks(&["git push r77 other"]);
    assert_eq!((gate.saved.verdict_on(&seventh.scopes[0]), gate.saved.iter().nth(14)), (None, rules.get(15)));
}
