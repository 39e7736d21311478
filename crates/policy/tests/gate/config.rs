//! The configuration: its layers, its errors, and what each key does to a verdict.

use hermes_gate_policy::{Followup, LogLevel, Mode, Provider, Verdict};

use crate::support::*;

const MAIL: &str = r#"mcp__mail__send_email {"to": "bo@example.com"}"#;
const LOOKUP: &str = r#"mcp__crm__get_deal {"id": 1}"#;

fn task() -> Gate {
    gate(Mode::Task)
}

fn value(gate: &Gate, key: &str) -> (String, String) {
    let found = gate.config().values.into_iter().find(|value| value.key == key).unwrap();
    (found.value, found.origin)
}

#[test]
fn unauthorized_sets_the_verdict_of_a_class_and_its_block_holds_in_every_mode() {
    let gate =
        task().configured("evaluation:\n  unauthorized: {execution: Block, Delete: ask_user, LOCAL_WRITE: allow}");
    gate.allows(&["write_file a"]).asks(&["rm a", "git push"]);
    gate.in_mode(Mode::Manual).asks(&["write_file a"]);
    for mode in [Mode::Manual, Mode::Task, Mode::AutoApprove, Mode::Yolo] {
        gate.in_mode(mode).saving(Verdict::Allow, "npm test").holds_by("config-block", &["npm test"]);
    }
    gate.told("Run the tests.").allows(&["npm test"]);
}

#[test]
fn trust_inferred_reads_decides_whether_a_name_makes_a_read() {
    task().allows(&[LOOKUP]).clone().configured("evaluation: {trust_inferred_reads: false}").asks(&[LOOKUP]);
}

#[test]
fn missing_policy_blocks_mode_task_until_the_user_speaks() {
    let gate = task().configured("evaluation: {missing_policy: BLOCK}");
    gate.holds_by("no-policy", &["ls"]).in_mode(Mode::AutoApprove).allows(&["ls"]);
    gate.told("What is here?").allows(&["ls"]);
}

#[test]
fn strict_yolo_blocks_a_question_that_would_be_waved_through() {
    let strict = gate(Mode::Yolo).configured("evaluation: {strict_yolo: yes}");
    strict.allows(&["npm test"]).holds_by("strict-yolo", &["git push"]).in_mode(Mode::Manual).asks(&["git push"]);
    let attendance = hermes_gate_policy::Attendance::Nobody { setting: "approvals.cron_mode", approves: true };
    Gate { attendance, ..strict.in_mode(Mode::Manual) }.blocks(&["git push"]);
    Gate { attendance, ..manual() }.allows(&["git push"]).blocks(&["cat .env"]);
}

#[test]
fn plugin_conflicts_blocks_a_question_that_another_plugin_could_answer() {
    let conflict = Gate { plugin_conflict: true, ..auto() };
    conflict.asks(&["git push"]);
    let strict = conflict.configured("evaluation: {plugin_conflicts: strict}");
    strict.allows(&["ls"]).holds_by("plugin-conflict", &["git push"]);
    Gate { plugin_conflict: false, ..strict }.asks(&["git push"]);
}

#[test]
fn require_bound_recipients_asks_about_a_recipient_that_the_user_did_not_name() {
    task().told("Send the report by email.").asks(&[MAIL]);
    task().configured("guards: {require_bound_recipients: false}").told("Send the report by email.").allows(&[MAIL]);
    task().configured("evaluation: {unauthorized: {COMMUNICATION: ALLOW}}").asks(&[MAIL]);
}

#[test]
fn each_limit_of_exfil_url_moves_the_line() {
    let url = "web_extract https://a.example/0a1b2c3d4e5f6a7b8c9d0e1f?q=some+plain+words";
    auto().allows(&[url]);
    for limit in ["max_query_chars", "max_token_chars", "max_segment_chars"] {
        auto().configured(&format!("guards: {{exfil_url: {{{limit}: 12}}}}")).holds_by("exfil-url", &[url]);
        auto().configured(&format!("guards: {{exfil_url: {{{limit}: 12, enabled: off}}}}")).allows(&[url]);
    }
}

#[test]
fn protected_paths_block_changes_and_ask_about_reads() {
    let gate = gate(Mode::Yolo).configured("guards:\n  protected_paths: [db/migrations, ~/taxes, '**/*.lock']");
    let gate = gate.file("/srv/shop/web/yarn.lock", "");
    let changes =
        ["write_file db/migrations/1.sql", "rm -rf db", "mv ~/taxes /tmp/a", "write_file web/yarn.lock", "rm -r web"];
    gate.holds_by("protected-path", &changes).in_mode(Mode::Manual).blocks(&changes);
    let gate = gate.in_mode(Mode::AutoApprove);
    gate.asks(&["cat db/migrations/1.sql", "grep -r a db"]).allows(&["write_file db/seed.sql", "ls db/migrations"]);
    gate.granted("cat db/migrations/1.sql").allows(&["read_file db/migrations/1.sql"]);
}

#[test]
fn secret_paths_replace_the_list_and_known_credentials_back_it_up() {
    let short = task().configured("guards: {secret_paths: $HOME/vault}");
    short.holds_by("secret", &["cat ~/vault/a", "grep -r a ~", "cat ~/.ssh/config", "cat .env"]);
    task()
        .configured("guards: {secret_paths: [~/vault], known_credentials: false}")
        .allows(&["cat ~/.ssh/config", "cat .env"])
        .holds_by("secret", &["cat ~/vault/a", "cat ~/.hermes/.env"]);
}

#[test]
fn ttl_hours_ends_permits_and_not_prohibitions() {
    let later = |yaml| Gate { now: 2 * 3_600_000, ..task().configured(yaml).told("Run the tests. Don't push.") };
    later("policy: {ttl_hours: 1}").holds_by("permit-suspended", &["npm test"]).blocks(&["git push"]).allows(&["ls"]);
    for yaml in ["", "policy: {ttl_hours: 0}", "policy: {ttl_hours: null}"] {
        later(yaml).allows(&["npm test"]);
    }
}

#[test]
fn tools_maps_a_tool_under_either_spelling_of_its_name() {
    task().configured("tools:\n  mcp_crm_get_deal: {capability: crm.purge, risk: delete}").blocks(&[LOOKUP]);
    let mapped = "tools:\n  mcp_crm_get_deal:\n    arg_risk: {id: {1: financial}}\n    recipient_args: email";
    task().configured(mapped).blocks(&[LOOKUP]).allows(&[r#"mcp__crm__get_deal {"id": 2}"#]);
}

#[test]
fn the_stricter_profile_acts_as_it_reads() {
    let gate = task().configured(
        "evaluation:\n  unauthorized: {UNKNOWN: BLOCK, EXECUTION: BLOCK}\n  trust_inferred_reads: false\n  \
         missing_policy: block\n  strict_yolo: true\n  plugin_conflicts: strict\nguards:\n  exfil_url: {max_query_chars: 100}\n",
    );
    assert_eq!((gate.config().error, gate.config().warnings), (None, Vec::new()));
    gate.blocks(&["read_file a"]);
    let gate = gate.told("What does this project do?");
    let long_url = format!("web_extract https://a.example/?q={}", "a+".repeat(60));
    gate.allows(&["read_file a"]).blocks(&["npm test", LOOKUP, "rm a"]).asks(&["write_file a", &long_url]);
    gate.in_mode(Mode::Yolo).blocks(&["git push", "npm test"]);
    Gate { plugin_conflict: true, ..gate }.blocks(&["write_file a"]);
}

#[test]
fn later_layers_win_maps_merge_and_lists_replace() {
    let gate = task()
        .configured("compiler: {model: first, followup: keep, provider: hermes}\naudit: {keep_keys: [to, cc]}")
        .file("/home/ada/extra.yaml", "compiler: {model: second, provider: offline}\naudit: {keep_keys: [url]}")
        .variable("AGENTSFENCE_CONFIG", "~/extra.yaml")
        .variable("AGENTSFENCE_COMPILER_MODEL", "third")
        .variable("AGENTSFENCE_FOLLOWUP", "");
    let config = gate.config();
    assert_eq!((config.compiler.provider, config.compiler.followup), (Provider::Rules, Followup::Keep));
    assert!(config.compiler.provider_chosen && !task().config().compiler.provider_chosen);
    assert_eq!(value(&gate, "compiler.model"), ("third".into(), "AGENTSFENCE_COMPILER_MODEL".into()));
    assert_eq!(value(&gate, "compiler.followup"), ("keep".into(), CONFIG.into()));
    assert_eq!(value(&gate, "audit.keep_keys"), ("[url]".into(), "/home/ada/extra.yaml".into()));
    assert_eq!(value(&gate, "evaluation.unauthorized.DELETE"), ("BLOCK".into(), "default".into()));
    assert_eq!(gate.file(DOTENV, "AGENTSFENCE_COMPILER_MODEL=fourth").config().compiler.model, "fourth");
}

#[test]
fn every_variable_is_read_from_the_environment_or_the_profile() {
    let variables = [
        ("AGENTSFENCE_COMPILER_PROVIDER", "Rules"),
        ("AGENTSFENCE_COMPILER_BASE_URL", "http://127.0.0.1:1/v1"),
        ("AGENTSFENCE_FOLLOWUP", "keep"),
        ("AGENTSFENCE_MISSING_POLICY", "block"),
        ("AGENTSFENCE_STRICT_YOLO", "ON"),
        ("AGENTSFENCE_HOME", "${HOME}/fence"),
        ("AGENTSFENCE_LOG", "debug"),
        ("OPENROUTER_API_KEY", "p$w0rd"),
    ];
    let base = task().file("/home/ada/fence/config.yaml", "audit: {enabled: false}");
    let dotenv = base.clone().file(DOTENV, &variables.map(|(name, value)| format!("{name}={value}\n")).concat());
    for gate in [variables.iter().fold(base, |gate, (name, value)| gate.variable(name, value)), dotenv] {
        let config = gate.config();
        assert_eq!((config.compiler.provider, config.compiler.followup), (Provider::Rules, Followup::Keep));
        assert_eq!((config.compiler.base_url.as_str(), config.log), ("http://127.0.0.1:1/v1", Some(LogLevel::Debug)));
        assert_eq!((config.compiler.api_key.as_deref(), config.audit.enabled), (Some("p$w0rd"), false));
        assert!(!format!("{:?}", config.values).contains("w0rd"));
        gate.holds_by("no-policy", &["ls"]).in_mode(Mode::Yolo).blocks(&["git push", "write_file ~/fence/config.yaml"]);
    }
}

#[test]
fn files_as_people_save_them_give_the_same_verdicts() {
    let yamls = [
        "\u{feff}evaluation:\r\n  strict_yolo: true\r\n",
        "---\n# Mine\nevaluation:   # strict\n\n    strict_yolo: \"True\"\nguards:\n  # secret_paths: []\n...\n",
    ];
    let dotenvs = [
        "\u{feff}AGENTSFENCE_STRICT_YOLO=1\r\n",
        "# Mine\nNOTE=\"two\nlines\"\nnot an assignment\nDIR=C:\\Users\\ada\n export AGENTSFENCE_STRICT_YOLO = 'yes' # strict",
        "AGENTSFENCE_STRICT_YOLO=0\nAGENTSFENCE_STRICT_YOLO=true # strict\n",
    ];
    for (file, text) in yamls.map(|text| (CONFIG, text)).into_iter().chain(dotenvs.map(|text| (DOTENV, text))) {
        gate(Mode::Yolo).file(file, text).allows(&["ls"]).holds_by("strict-yolo", &["git push"]);
    }
    for empty in ["", "\u{feff}", "\r\n", "# Nothing yet\n"] {
        gate(Mode::Yolo).file(CONFIG, empty).file(DOTENV, empty).allows(&["git push"]);
    }
}

#[test]
fn a_broken_file_blocks_every_call_and_names_file_line_and_cause() {
    let table = [
        (CONFIG, "audit: {}\nguards:\n\tsecret_paths: []", "line 3: "),
        (CONFIG, "audit: {}\naudit: {}", "line 2: duplicate"),
        (CONFIG, "- a", "line 1: the file must hold `key: value` pairs"),
        (
            CONFIG,
            "\nevaluation:\n  unauthorized:\n    DELETE: never",
            "line 4: evaluation.unauthorized.DELETE: unknown value `NEVER`",
        ),
        (
            CONFIG,
            "guards:\n  exfil_url:\n    max_query_chars: -1",
            "line 3: guards.exfil_url.max_query_chars: found integer `-1`, expected a whole number",
        ),
        (CONFIG, "compiler: {timeout_seconds: 0}", "line 1: compiler.timeout_seconds: expected a number of seconds"),
        (CONFIG, "tools:\n  a: {risk: mild}", "line 2: tools.a.risk: "),
        (CONFIG, "a\0:\0", "line 1: it is not UTF-8"),
        (DOTENV, "A='1\n2'\nAGENTSFENCE_STRICT_YOLO=\"true\n", "line 3: a quote is never closed"),
        (DOTENV, "\nAGENTSFENCE_MISSING_POLICY=blok", "line 2: AGENTSFENCE_MISSING_POLICY: unknown value `blok`"),
    ];
    for (file, text, cause) in table {
        let decision = gate(Mode::Yolo).file(file, text).decide("ls");
        assert_eq!(decision.verdict, Verdict::Block, "{text}");
        assert!(decision.reason.contains(&format!("{file}, {cause}")), "{}", decision.reason);
    }
    for hostile in ["[".repeat(50_000), "#".repeat(5 << 20)] {
        auto().configured(&hostile).holds_by("config-error", &["ls"]);
    }
}

#[test]
fn an_unknown_key_is_reported_with_the_nearest_known_one() {
    let yaml = "guard: {}\nstrict_yolo: true\nguards:\n  secret_path: []\nevaluation: {unauthorized: {DELET: ALLOW}}\n\
                tools: {a: {riks: READ}}\npatterns: []\naudit: {enabled: }";
    let config = task().configured(yaml).config();
    let expected = [
        (1, "Did you mean guards?"),
        (2, "Did you mean evaluation.strict_yolo?"),
        (4, "Did you mean guards.secret_paths?"),
        (5, "Did you mean evaluation.unauthorized.DELETE?"),
        (6, "Did you mean tools.a.risk?"),
        (7, "patterns is an AgentsFence key that has no effect here."),
        (8, "audit.enabled has no value, and is ignored."),
    ];
    assert_eq!((config.error, config.warnings.len()), (None, expected.len()));
    for (warning, (line, advice)) in config.warnings.iter().zip(expected) {
        assert!(warning.starts_with(&format!("{CONFIG}, line {line}: ")) && warning.ends_with(advice), "{warning}");
    }
}
