//! Rules that the user types and keeps.

use hermes_gate_policy::Verdict::{Allow, Ask, Block};
use hermes_gate_policy::{Mode, Scope};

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
fn a_rule_that_could_not_work_is_refused_with_its_cause() {
    let table = [
        ("", "Type a command"),
        ("edit", "needs something after it"),
        ("read *.csv", "is a pattern"),
        ("tool write_file", "`edit PATH`"),
        ("python3 -c 'print(1)'", "from its own card"),
        ("X=1", "names no program"),
        ("read /data/ghp_0123456789abcdefABCDEF0123456789abcd", "can't hold a secret"),
    ];
    for (text, cause) in table {
        let error = auto().with(|situation| Scope::parse(text, Allow, situation.context)).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn the_source_of_a_scope_reads_back_as_that_scope() {
    let gate = manual();
    for text in [
        "git status",
        "npm test",
        "read_file a",
        "write_file a",
        "write_file ~/notes/a",
        "web_extract https://a.example/",
    ] {
        let scopes = gate.offer(text).grant;
        let again =
            gate.with(|it| Scope::parse(&scopes[0].source(it.context.layout).unwrap(), Allow, it.context).unwrap());
        assert_eq!(again, scopes, "{text}");
    }
}

#[test]
fn rules_are_found_among_many_and_can_be_removed() {
    let mut gate = auto();
    let scopes = gate
        .with(|it| Vec::from_iter((0..1000).map(|n| Scope::parse(&format!("edit p{n}"), Block, it.context).unwrap())));
    for (number, scope) in scopes.concat().into_iter().enumerate() {
        gate.saved.insert(hermes_gate_policy::Rule { id: number.to_string(), verdict: Block, scope });
    }
    gate.blocks(&["write_file p7/a", "write_file p77/a"]).allows(&["write_file p7777/a"]);
    assert_eq!(gate.saved.verdict_on(&scopes[7][0]), Some(Block));
    assert!(gate.saved.remove("7").is_some() && gate.saved.remove("7").is_none());
    gate.allows(&["write_file p7/a"]).blocks(&["write_file p77/a"]);
    assert_eq!((gate.saved.verdict_on(&scopes[7][0]), gate.saved.iter().nth(7).unwrap().id.as_str()), (None, "8"));
}
