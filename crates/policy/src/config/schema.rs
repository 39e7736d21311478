//! Keeps the JSON schemas in step with the types. `UPDATE=1 cargo test` writes them anew.

use hermes_gate_action::tools::ToolSpec;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::settings::{CLASSES, EvaluationConfig, Settings, Unauthorized};
use crate::Mode;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../extension/schemas");

/// Completion offers `names`; any letter case is accepted.
fn in_any_case(names: &Value) -> Value {
    let any_case = |name: &Value| -> String {
        name.as_str().unwrap().chars().map(|letter| format!("[{letter}{}]", letter.to_ascii_lowercase())).collect()
    };
    let choices: Vec<_> = names.as_array().unwrap().iter().map(any_case).collect();
    json!([{ "enum": names }, { "type": "string", "pattern": format!("^({})$", choices.join("|")) }])
}

pub(super) fn unauthorized(generator: &mut SchemaGenerator) -> Schema {
    let verdicts = in_any_case(generator.subschema_for::<Unauthorized>().get("enum").unwrap());
    let property = |class| {
        let default = Unauthorized::from(EvaluationConfig::default().verdict(class));
        (json!(class).as_str().unwrap().to_owned(), json!({ "anyOf": verdicts, "default": default }))
    };
    let properties: Map<_, _> = CLASSES.into_iter().map(property).collect();
    json_schema!({ "type": "object", "properties": properties, "additionalProperties": { "anyOf": verdicts } })
}

pub(super) fn tools(_: &mut SchemaGenerator) -> Schema {
    let mut fields = json!(ToolSpec::default());
    for (name, field) in fields.as_object_mut().unwrap() {
        *field = match name.as_str() {
            "capability" => json!({ "type": "string", "description": "What it does, as `family.verb`: `crm.write`." }),
            "risk" => json!({ "anyOf": in_any_case(&json!(CLASSES)), "description": "Its risk class." }),
            _ if name.ends_with("_risk") => {
                json!({ "type": "object", "description": "Classes that depend on arguments." })
            }
            _ => json!({ "type": "array", "items": { "type": "string" } }),
        };
    }
    json_schema!({ "type": "object", "additionalProperties": { "type": "object", "properties": fields } })
}

fn rules(verdicts: &[&str]) -> Value {
    let rule = "A command, `read PATH`, `edit PATH`, `delete PATH`, `fetch HOST` or `tool NAME`.";
    let list = json!({ "type": ["array", "string", "null"], "items": { "type": "string", "description": rule } });
    let properties: Map<_, _> = verdicts.iter().map(|&verdict| (verdict.to_owned(), list.clone())).collect();
    json!({
        "description": "Deny wins over ask, and ask over allow.",
        "type": ["object", "null"], "properties": properties, "additionalProperties": false,
    })
}

fn examples() -> Value {
    let properties = json!({
        "command": { "type": "string" },
        "tool": { "type": "string", "description": "In place of `command`, with `args`." },
        "args": { "type": "object" },
        "mode": { "enum": Mode::ALL, "default": Mode::AutoApprove },
        "verdict": { "enum": ["allow", "ask", "deny", "block"] },
    });
    let example =
        json!({ "type": "object", "properties": properties, "required": ["verdict"], "additionalProperties": false });
    json!({ "description": "Calls with their verdicts, for `hermes-gate rules test`.", "type": "array", "items": example })
}

fn policy_file(description: &str, verdicts: &[&str], more: Value) -> Value {
    let protected = "Changing these is blocked, and reading them asks.";
    let protected = json!({ "description": protected, "type": ["array", "string"], "items": { "type": "string" } });
    let guards =
        json!({ "type": "object", "properties": { "protected_paths": protected }, "additionalProperties": false });
    let mut properties =
        json!({ "rules": rules(verdicts), "protected_paths": protected, "guards": guards, "examples": examples() });
    properties.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#", "description": description,
        "type": "object", "properties": properties, "additionalProperties": false,
    })
}

fn check_published(name: &str, schema: &Value) {
    let file = format!("{FOLDER}/{name}.schema.json");
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(&file, format!("{schema:#}\n")).unwrap();
    }
    let published: Value = serde_json::from_str(&std::fs::read_to_string(file).unwrap()).unwrap();
    assert_eq!(published, *schema, "run this test with UPDATE=1");
}

#[test]
fn the_policy_files_schemas_are_current() {
    let description = "The rules of a repository, or of a job, for Hermes Gate.";
    check_published("rules", &policy_file(description, &["allow", "ask", "deny"], json!({})));
    let modes: Vec<_> = Mode::ALL.into_iter().filter(|mode| *mode != Mode::DenyAll).collect();
    let requirements = json!({
        "forbidden_modes": { "description": "The next tighter mode applies in their place.", "type": "array", "items": { "enum": modes } },
        "require_sandbox": { "description": "Whether a command that can't be confined is blocked.", "type": "boolean" },
        "require_audit": { "description": "Whether the audit log is always written.", "type": "boolean" },
        "phone_server": { "description": "The only ntfy server that may be used.", "type": "string", "pattern": "^https?://" },
    });
    check_published(
        "organisation",
        &policy_file("What an organisation fixes for Hermes Gate.", &["ask", "deny"], requirements),
    );
}

#[test]
fn the_published_schema_is_current() {
    let closed = RecursiveTransform(|schema: &mut Schema| {
        schema.remove("format");
        if schema.get("properties").is_some() {
            schema.remove("default");
            schema.ensure_object().entry("additionalProperties").or_insert(false.into());
        }
    });
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).with_transform(closed);
    let mut schema = settings.into_generator().into_root_schema_for::<Settings>().to_value();
    let policy = [("rules".into(), rules(&["allow", "ask", "deny"])), ("examples".into(), examples())];
    schema.get_mut("properties").and_then(Value::as_object_mut).unwrap().extend(policy);
    check_published("config", &schema);
}
