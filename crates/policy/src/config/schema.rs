//! Keeps the editor's JSON schema in step with the types. `UPDATE=1 cargo test` writes it anew.

use hermes_gate_action::tools::ToolSpec;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::settings::{CLASSES, EvaluationConfig, Settings, Unauthorized};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../extension/schemas/config.schema.json");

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
    let schema = settings.into_generator().into_root_schema_for::<Settings>().to_value();
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(FILE, format!("{schema:#}\n")).unwrap();
    }
    let published: Value = serde_json::from_str(&std::fs::read_to_string(FILE).unwrap()).unwrap();
    assert_eq!(published, schema, "run this test with UPDATE=1");
}
