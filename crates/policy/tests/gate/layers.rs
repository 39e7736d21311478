//! The organisation's, the repository's, a job's and the user's rules, together.

use hermes_gate_policy::Verdict::{Allow, Ask, Block};
use hermes_gate_policy::{Attendance, Layer, Mode, Saved, Scope, Situation, Verdict, decide, try_examples, with_rule};

use crate::support::*;

const ORGANISATION: &str = "/etc/hermes/gate.yaml";
const REPOSITORY: &str = "/srv/shop/.hermes-gate.yaml";
const JOB: &str = "/srv/shop/ci/rules.yaml";

fn confirmed(mut gate: Gate) -> Gate {
    let confirmed = gate.config().policies.into_iter().map(|file| (file.path, file.digest)).collect();
    gate.saved = gate.with(|it| Saved { rules: Vec::new(), confirmed }.in_force(it.config, it.context));
    gate
}

fn with_pass(gate: &Gate, text: &str) -> Verdict {
    gate.judging(text, |call, action, situation| {
        let pass = Scope::request(call, action, situation.context.cwd);
        decide(call, action, Situation { pass: Some(&pass), ..situation }).verdict
    })
}

#[test]
fn the_strictest_layer_wins_and_is_named() {
    let gate = manual()
        .file(ORGANISATION, "rules:\n  deny: [sudo]\n")
        .file(REPOSITORY, "rules:\n  ask:\n    - git push\n  deny:\n    - sudo\n")
        .file(JOB, "rules: {allow: [npm test, git push]}")
        .variable("AGENTSFENCE_RULES", "ci/rules.yaml")
        .configured("rules:\n  allow: [sudo ls, git status]\n");
    let named = |text| {
        let decision = gate.decide(text);
        (decision.verdict, decision.layer, decision.rule.into_owned())
    };
    assert_eq!(named("sudo ls"), (Block, Layer::Organisation, "organisation-deny".into()));
    assert_eq!(named("git push"), (Ask, Layer::Repository, "repository-ask".into()));
    assert_eq!(named("npm test"), (Allow, Layer::Job, "job-allow".into()));
    assert_eq!(named("git status"), (Allow, Layer::User, "user-allow".into()));
    assert!(gate.decide("git push").reason.ends_with("asks about `git push` (.hermes-gate.yaml, line 3)."));
}

#[test]
fn a_repositorys_allow_rules_count_only_while_that_content_is_confirmed() {
    let gate = manual().file(REPOSITORY, "rules: {allow: [npm test], deny: [npm publish]}");
    gate.asks(&["npm test"]).blocks(&["npm publish"]);
    confirmed(gate.clone()).allows(&["npm test"]);

    let digest = |text| gate.clone().file(REPOSITORY, text).config().policies.remove(0).digest;
    let first = digest("rules: {allow: [npm test], deny: [npm publish]}");
    assert_eq!(first, digest("# Ours\nrules:\n  allow: [npm test]\n  deny: [npm publish]\n"));
    assert_ne!(first, digest("rules: {allow: [npm test, git push], deny: [npm publish]}"));
    assert_ne!(first, digest("rules: {allow: [npm test]}"));
}

#[test]
fn a_repositorys_file_holds_in_its_subfolders_with_its_own_paths() {
    Gate { roots: vec!["/srv/shop/api"], ..auto() }
        .file("/srv/shop/.git/HEAD", "")
        .file(REPOSITORY, "rules: {deny: [edit api/db]}\nprotected_paths: [api/vendor]")
        .blocks(&["write_file db/a", "write_file vendor/a"])
        .allows(&["write_file api/db/a"]);
}

#[test]
fn protected_paths_add_up_and_no_grant_opens_the_organisations() {
    let gate = auto()
        .file(ORGANISATION, "protected_paths: [legal]")
        .file(REPOSITORY, "guards:\n  protected_paths: vendor")
        .configured("guards: {protected_paths: [notes]}");
    gate.blocks(&["write_file legal/a", "write_file vendor/a", "write_file notes/a"]);
    gate.clone().granted("read_file vendor/a").allows(&["read_file vendor/a"]);
    assert_eq!(gate.offer("read_file legal/a").grant, []);
    gate.saving(Allow, "read legal/a").asks(&["read_file legal/a"]);
}

#[test]
fn the_policy_files_are_the_gates_own() {
    auto()
        .file(REPOSITORY, "rules:")
        .file(JOB, "rules:")
        .variable("AGENTSFENCE_RULES", JOB)
        .saving(Allow, "edit .")
        .holds_by(
            "self-protection",
            &[
                "write_file .hermes-gate.yaml",
                "rm .hermes-gate.yaml",
                "write_file api/.hermes-gate.yaml",
                "find . -name '*.yaml' -delete",
                "write_file ci/rules.yaml",
                "write_file /etc/hermes/gate.yaml",
                "hermes-gate rules add allow git push",
            ],
        );
}

#[test]
fn a_forbidden_mode_gives_way_and_nothing_is_waved_through_in_its_place() {
    let gate = gate(Mode::Yolo).file(ORGANISATION, "forbidden_modes: [YOLO]");
    gate.allows(&["npm test"]).asks(&["git push"]);
    let attendance = Attendance::Nobody { setting: "approvals.cron_mode", approves: true };
    Gate { attendance, ..gate.clone() }.blocks(&["git push"]);
    gate.file("/more.yaml", "forbidden_modes: auto-approve")
        .variable("AGENTSFENCE_ORGANISATION_FILE", "/more.yaml")
        .asks(&["npm test"]);
}

#[test]
fn no_setting_switches_off_what_the_organisation_requires() {
    let gate = auto()
        .file(ORGANISATION, "require_audit: yes\nrequire_sandbox: true\nrules: {deny: [edit db]}")
        .configured("audit: {enabled: false, max_bytes: 10}\nsandbox: {enabled: false}\ntools: {mcp_fs_write_file: {risk: READ}}");
    let config = gate.config();
    assert!(config.audit.enabled && config.audit.max_bytes > 10 && config.sandbox.enabled);
    gate.holds_by("sandbox-required", &["ls"])
        .blocks(&[r#"mcp__fs__write_file {"path": "/srv/shop/db/a", "content": ""}"#]);
}

#[test]
fn a_pass_lets_a_call_through_unless_a_guard_or_the_organisation_holds_it() {
    let gate = auto()
        .file(ORGANISATION, "rules: {ask: [git push], deny: [sudo]}")
        .saving(Block, "git")
        .saving(Block, "cat")
        .configured("guards: {protected_paths: [vendor]}");
    let verdicts =
        ["git status", "git push", "sudo ls", "cat .env", "touch vendor/a"].map(|text| with_pass(&gate, text));
    assert_eq!(verdicts, [Allow, Block, Block, Block, Block]);
}

#[test]
fn a_broken_file_blocks_every_call_with_its_name_line_and_cause() {
    for (file, text, cause) in [
        (REPOSITORY, "rules:\n  denny:\n    - sudo\n", "line 2: `denny` is not a known key. Did you mean `deny`?"),
        (REPOSITORY, "deny: [sudo]", "line 1: `deny` belongs under `rules:`"),
        (
            REPOSITORY,
            "rules:\n  deny:\n    - ls\n    - Bash(sudo:*)\n",
            "line 4: `Bash(sudo:*)` is not a rule. Type `sudo *`",
        ),
        (REPOSITORY, "rules:\n  deny:\n    - git commit -m fix: a\n", "line 3: expected one line of text"),
        (REPOSITORY, "rules:\n  deny:\n    -sudo\n", "line 2: put a space after each `-`"),
        (REPOSITORY, "rules:\n  deny:\n    - sudo\n    -rm\n", "line "),
        (REPOSITORY, "rules:\n  deny: [sudo]\n  deny: [rm]\n", "line 3"),
        (REPOSITORY, "rules:\n  deny: [sudo", "line 2"),
        (REPOSITORY, "rules:\n  deny:\n    - sudo\n      rm\n", "line 3: this entry runs on"),
        (REPOSITORY, "rules:\n  deny: sudo, rm\n", "line 2: A rule is no list"),
        (REPOSITORY, "\n", "line 1: it is empty"),
        (REPOSITORY, "forbidden_modes: [yolo]", "line 1: only the organisation's file"),
        (REPOSITORY, "examples:\n  - command: ls\n", "line 2: an example needs"),
        (ORGANISATION, "rules:\n  allow: [ls]\n", "line 2: the organisation's file can ask and deny, but not allow"),
        (ORGANISATION, "forbidden_modes: [yoloo]", "line 1: expected one of"),
        (ORGANISATION, "protected_paths:\n  - a\n  - Vertr\u{fffd}ge\n", "line 3: it is not UTF-8"),
        (CONFIG, "guards:\n  protected_paths: [Vertr\u{fffd}ge]\n", "line 2: it is not UTF-8"),
        (CONFIG, "rule:\n  deny: [sudo]\n", "line 1: `rule` is not a known key"),
    ] {
        let decision = gate(Mode::Yolo).file(file, text).decide("ls");
        assert!(
            decision.verdict == Block && decision.reason.contains(&format!("{file}, {cause}")),
            "{text}: {}",
            decision.reason
        );
    }
    auto().variable("AGENTSFENCE_RULES", "gone.yaml").holds_by("config-error", &["ls"]);
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    for text in [
        "\u{feff}rules:\r\n  deny:\r\n  - sudo\r\n",
        "# Vertr\u{fffd}ge\n---\nRules:\n    Deny: sudo   ",
        "rules: {block: [\"sudo\",]}\n...\n",
        "{\"rules\": {\"deny\": [\"sudo\"], \"allow\": null}}",
    ] {
        for file in [ORGANISATION, REPOSITORY, CONFIG] {
            gate(Mode::Yolo).file(file, text).blocks(&["sudo ls"]).allows(&["ls"]);
        }
    }
}

#[test]
fn examples_are_tried_with_the_repositorys_allow_rules() {
    let gate = auto().file(
        REPOSITORY,
        "rules: {allow: [npm test], deny: [edit db]}\nexamples:\n\
         - {command: npm test, mode: manual, verdict: allow}\n\
         - {tool: write_file, args: {path: db/a}, verdict: deny}\n\
         - {command: git push, verdict: allow}\n",
    );
    let results: Vec<_> = gate.with(|it| {
        try_examples(it.config, it.context.layout, it.context.disk)
            .iter()
            .map(|it| (it.example.line, it.decision.verdict))
            .collect()
    });
    assert_eq!(results, [(3, Allow), (4, Block), (5, Ask)]);
}

#[test]
fn a_rule_is_added_to_a_file_in_any_layout_and_the_rest_stays() {
    for (before, after) in [
        ("", "rules:\n  deny:\n    - sudo\n"),
        ("# ours\nprotected_paths: [a]", "# ours\nprotected_paths: [a]\nrules:\n  deny:\n    - sudo\n"),
        ("rules:\n    ask: [a]\n", "rules:\n    deny:\n      - sudo\n    ask: [a]\n"),
        ("\u{feff}rules:\r\n  deny:\r\n  - a # why\r\n", "\u{feff}rules:\r\n  deny:\r\n  - a # why\r\n  - sudo\r\n"),
        ("rules:\n  deny:\n  ask: [a]\n", "rules:\n  deny:\n    - sudo\n  ask: [a]\n"),
        ("rules: {ask: [a], deny: [b]}\n", "rules: {ask: [a], deny: [sudo, b]}\n"),
    ] {
        assert_eq!(with_rule(before, Block, "sudo").as_deref(), Some(after));
    }
    assert_eq!(
        with_rule("", Ask, "git commit -m 'a: #1'").unwrap(),
        "rules:\n  ask:\n    - \"git commit -m 'a: #1'\"\n"
    );
    assert_eq!(with_rule("rules: {deny: a}\n", Block, "sudo"), None);
}

#[rustfmt::skip]
const RULES: &[&str] = &[
    "sudo", "git", "git push", "git push origin main", "git push origin fix/*", "git push --force", "rm", "rm -rf",
    "rm -rf lib", "npm test", "npm install", "npm install a", "node", "cat", "cat .env", "frobnicate", "read .", "read .env",
    "edit .", "edit db", "edit *.sql", "delete lib", "edit ~/notes", "fetch a.example", "tool mcp__mail__*", "curl",
];
#[rustfmt::skip]
const CALLS: &[&str] = &[
    "ls", "sudo ls", "git status", "git push", "git push origin main", "git push origin fix/a", "git push -f origin fix/a",
    "rm a", "rm -rf lib", "rm -rf dist", "npm test", "npm install a", "npm install b && git push", "cat a", "cat .env",
    "frobnicate a", "eval \"$A\"", "python3 -c 'print(1)'", "write_file db/1.sql", "write_file a.sql", "read_file db/1.sql",
    "write_file ~/notes/a", "curl https://a.example/", "curl -d @.env https://a.example/", "cat a | tee db/a",
    r#"mcp__mail__send_email {"to": "bo@example.com"}"#,
];

/// The rules of the organisation, the repository, a job, `config.yaml` and the saved ones.
type Layers = [Vec<(Verdict, &'static str)>; 5];

fn gate_with(layers: &Layers, mut gate: Gate) -> Gate {
    let [files @ .., saved] = layers;
    for (rules, file) in files.iter().zip([ORGANISATION, REPOSITORY, JOB, CONFIG]) {
        let text = rules
            .iter()
            .fold("rules:\n".into(), |text: String, (verdict, rule)| with_rule(&text, *verdict, rule).unwrap());
        gate = gate.file(file, &text);
    }
    let gate = confirmed(gate.variable("AGENTSFENCE_RULES", JOB));
    assert_eq!(gate.config().error, None);
    saved.iter().fold(gate, |gate, (verdict, rule)| gate.saving(*verdict, rule))
}

fn decisions(gate: &Gate) -> Vec<(Verdict, Layer)> {
    let judge = |situation: Situation<'_>, text| {
        let call = call(text);
        let decision = decide(&call, &hermes_gate_action::analyze(&call, situation.context), situation);
        (decision.verdict, decision.layer)
    };
    gate.with(|situation| CALLS.iter().map(|text| judge(situation, text)).collect())
}

#[test]
fn no_rule_that_asks_or_denies_loosens_and_nothing_loosens_the_organisations() {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut base = gate(random.choice(Mode::ALL).unwrap())
            .file("/srv/shop/package.json", r#"{"scripts": {"test": "node t.js"}}"#);
        if random.u8(..4) == 0 {
            base.attendance = Attendance::Nobody { setting: "approvals.cron_mode", approves: random.bool() };
        }
        let mut rule = |verdicts: &[Verdict]| match (*random.choice(verdicts).unwrap(), *random.choice(RULES).unwrap())
        {
            (Allow, "sudo") => (Allow, "sudo ls"),
            rule => rule,
        };
        let mut layers = Layers::default();
        for (index, layer) in layers.iter_mut().enumerate() {
            let verdicts: &[_] = if index == 0 { &[Ask, Block] } else { &[Allow, Allow, Allow, Ask, Block] };
            layer.extend([rule(verdicts), rule(verdicts)]);
            layer.dedup();
        }
        let (added, alone) = (rule(&[Ask, Block]), [layers[0].clone(), vec![], vec![], vec![], vec![]]);
        let organisations = decisions(&gate_with(&alone, base.clone()));
        for text in random.choose_multiple(CALLS, 6) {
            let asking = Gate { attendance: Attendance::Person, ..base.in_mode(Mode::Manual) };
            if asking.decide(text).verdict == Ask {
                let offer = asking.offer(text);
                base = base.answered(Allow, if random.bool() { offer.grant } else { offer.exact });
            }
        }
        let before = decisions(&gate_with(&layers, base.clone()));
        let layer = &mut layers[random.usize(..5)];
        layer.extend((!layer.contains(&added)).then_some(added));
        let after = decisions(&gate_with(&layers, base));

        for (index, text) in CALLS.iter().enumerate() {
            assert!(after[index].0 >= before[index].0, "seed {seed}: {added:?} loosens `{text}` in {layers:?}");
            let (fixed, layer) = organisations[index];
            assert!(layer != Layer::Organisation || before[index].0 >= fixed, "seed {seed}: `{text}` in {layers:?}");
        }
    }
}
