//! Merges the settings of files and variables key by key, and remembers where each value came from.

use std::collections::BTreeMap;

use hermes_gate_action::paths::{AbsPath, Disk};
use hermes_gate_action::redact::redact;
use hermes_gate_action::tools::ToolSpec;
use serde::Deserialize;
use serde_json::{Value, json};

use super::ConfigValue;
use super::reading::read_text;
use super::settings::{CLASSES, EvaluationConfig, Settings, UNUSED_KEYS, Unauthorized};
use super::yaml::Node;

const UNAUTHORIZED: [&str; 2] = ["evaluation", "unauthorized"];
const CHOICES: [&str; 4] = ["provider", "followup", "missing_policy", "plugin_conflicts"];

pub(super) struct Merged {
    /// Every known key, with its default. The tool `*` stands for any.
    known: Value,
    /// What was set, and by which file or variable.
    set: BTreeMap<Vec<String>, (Value, String)>,
    pub(super) warnings: Vec<String>,
    pub(super) error: Option<String>,
}

impl Default for Merged {
    fn default() -> Self {
        let mut settings = Settings::default();
        let usual = CLASSES.map(|class| (class, Unauthorized::from(EvaluationConfig::default().verdict(class))));
        settings.evaluation.unauthorized.extend(usual);
        settings.tools.insert("*".into(), ToolSpec::default());
        Self { known: json!(settings), set: BTreeMap::new(), warnings: Vec::new(), error: None }
    }
}

impl Merged {
    /// Returns the keys that are a policy file's, and no settings.
    pub(super) fn add_file(&mut self, file: &AbsPath, disk: &dyn Disk) -> Option<Node> {
        let node = read_text(file, disk).transpose()?.and_then(|text| Node::parse_strictly(file, &text));
        let mut node = node.map_err(|error| self.fail(error)).ok()?;
        let policy = match &mut node {
            Node::Map(entries) => entries.extract_if(.., |(key, ..)| is_policy_key(key)).collect(),
            _ => Vec::new(),
        };
        self.add_node(&[], node, file.as_str(), 1);
        Some(Node::Map(policy))
    }

    /// `place` says where the variable `name` was set.
    pub(super) fn add_variable(&mut self, name: &str, place: &str, key: &str, text: &str) {
        let key: Vec<_> = key.split('.').map(str::to_owned).collect();
        if let Err(cause) = self.add_value(key, text.into(), name) {
            self.fail(format!("{place}: {cause}"));
        }
    }

    /// Sets `key` over all that was set before.
    pub(super) fn require(&mut self, key: &str, value: Value) {
        self.set.insert(key.split('.').map(str::to_owned).collect(), (value, "your organisation".into()));
    }

    pub(super) fn is_set(&self, key: &str) -> bool {
        self.set.keys().any(|set| set.iter().eq(key.split('.')))
    }

    pub(super) fn settings(&self) -> Settings {
        // Each value was tried on its own when it was added.
        Settings::deserialize(nested(self.set.iter().map(|(key, (value, _))| (key, value)))).unwrap_or_default()
    }

    /// Every key in the manual's order, with its value and origin.
    pub(super) fn values(&self) -> Vec<ConfigValue> {
        let mut defaults = Vec::new();
        flatten(&mut Vec::new(), &self.known, &mut defaults);
        let is_tool = |key: &[String]| key.first().is_some_and(|section| section == "tools");
        let defaults = defaults.iter().filter(|(key, _)| !is_tool(key)).map(|(key, default)| (key, *default));
        let tools = self.set.iter().filter(|(key, _)| is_tool(key)).map(|(key, (value, _))| (key, value));
        let describe = |(key, default): (&Vec<String>, &Value)| {
            let (value, origin) = self.set.get(key).map_or((default, "default"), |(value, origin)| (value, origin));
            ConfigValue { key: key.join("."), value: redact(&flow_yaml(value)).into(), origin: origin.into() }
        };
        defaults.chain(tools).map(describe).collect()
    }

    pub(super) fn fail(&mut self, error: String) {
        self.error.get_or_insert_with(|| redact(&error).into());
    }

    fn default_of(&self, key: &[String]) -> Option<&Value> {
        let in_tools = key.first().is_some_and(|section| section == "tools");
        let mut names = key.iter().enumerate();
        names.try_fold(&self.known, |map, (depth, name)| map.get(if in_tools && depth == 1 { "*" } else { name }))
    }

    fn add_node(&mut self, key: &[String], node: Node, file: &str, line: u64) {
        let Some(default) = self.default_of(key) else { return self.report_unknown(key, file, line) };
        let shown = if key.is_empty() { "the file".into() } else { key.join(".") };
        match (default.is_object(), node) {
            (true, Node::Map(entries)) => {
                for (name, line, node) in entries {
                    let name = if key == UNAUTHORIZED { constant_case(&name) } else { name };
                    self.add_node(&[key, &[name]].concat(), node, file, line);
                }
            }
            // A section whose entries are all commented out sets nothing.
            (true, Node::Value(Value::Null)) => {}
            (false, Node::Value(Value::Null)) if shown != "policy.ttl_hours" => {
                self.warnings.push(format!("{file}, line {line}: {shown} has no value, and is ignored."));
            }
            (true, Node::Value(_) | Node::List(_)) => {
                self.fail(format!("{file}, line {line}: {shown} must hold `key: value` pairs"))
            }
            (false, node) => {
                if let Err(cause) = self.add_value(key.to_vec(), node.into_value(), file) {
                    self.fail(format!("{file}, line {line}: {shown}: {cause}"));
                }
            }
        }
    }

    fn add_value(&mut self, key: Vec<String>, value: Value, origin: &str) -> Result<(), String> {
        let value = self.normalized(&key, value);
        let alone = Settings::deserialize(nested([(&key, &value)].into_iter())).map_err(|error| plain(&error))?;
        alone.check()?;
        self.set.insert(key, (value, origin.into()));
        Ok(())
    }

    /// `value` in the spelling that its type reads.
    fn normalized(&self, key: &[String], value: Value) -> Value {
        let name = key.last().map_or("", String::as_str);
        let default = self.default_of(key).unwrap_or(&Value::Null);
        let text = match value {
            Value::String(text) => text,
            Value::Number(number) if default.is_boolean() => number.to_string(),
            // In YAML a lone `~` is null, but among paths it means the home folder.
            Value::Array(items) if name.ends_with("_paths") => {
                return items.into_iter().map(|item| if item.is_null() { "~".into() } else { item }).collect();
            }
            other => return other,
        };
        let lower = text.trim().to_ascii_lowercase();
        match (default, lower.as_str()) {
            _ if name == "risk" || key.starts_with(&UNAUTHORIZED.map(String::from)) => constant_case(&text).into(),
            _ if CHOICES.contains(&name) => lower.into(),
            (Value::Bool(_), "1" | "true" | "yes" | "on") => true.into(),
            (Value::Bool(_), "0" | "false" | "no" | "off") => false.into(),
            (Value::Number(_), _) => lower.parse().map_or(text.into(), Value::Number),
            _ if default.is_array() || name.ends_with("_args") => json!([text]),
            _ => text.into(),
        }
    }

    fn report_unknown(&mut self, key: &[String], file: &str, line: u64) {
        let (shown, Some((name, section))) = (key.join("."), key.split_last()) else { return };
        let advice = if UNUSED_KEYS.contains(&shown.as_str()) {
            "is an AgentsFence key that has no effect here.".into()
        } else {
            let mut candidates = Vec::new();
            flatten(&mut Vec::new(), &self.known, &mut candidates);
            // A key in the wrong section is nearer than a misspelt neighbour.
            let misplaced = candidates.into_iter().map(|(known, _)| known).find(|known| known.last() == Some(name));
            let neighbours = self.default_of(section).and_then(Value::as_object).into_iter().flat_map(|map| map.keys());
            let nearest =
                neighbours.min_by_key(|known| strsim::levenshtein(known, &name.chars().take(64).collect::<String>()));
            let nearest = misplaced.or_else(|| Some([section, &[nearest?.clone()]].concat())).unwrap_or_default();
            format!("is not a known key, and is ignored. Did you mean {}?", nearest.join("."))
        };
        self.warnings.push(redact(&format!("{file}, line {line}: {shown} {advice}")).into());
    }
}

/// A list of rules under the wrong key is the policy reader's too, so that it is an error and not ignored.
fn is_policy_key(key: &str) -> bool {
    let key = key.to_lowercase();
    ["examples", "allow", "ask", "deny"].contains(&key.as_str())
        || key.len() < 8 && strsim::osa_distance(&key, "rules") <= 1
}

fn constant_case(name: &str) -> String {
    name.trim().to_ascii_uppercase().replace(['-', ' '], "_")
}

/// serde's message, without Rust's words for types.
fn plain(error: &serde_json::Error) -> String {
    let words = [
        ("unknown variant", "unknown value"),
        ("invalid type: ", "found "),
        ("invalid value: ", "found "),
        ("expected usize", "expected a whole number"),
        ("expected u64", "expected a whole number"),
        ("expected f64", "expected a number"),
        ("a boolean", "true or false"),
        ("sequence", "list"),
    ];
    words.iter().fold(error.to_string(), |text, (rust, plain)| text.replace(rust, plain))
}

fn nested<'a>(values: impl Iterator<Item = (&'a Vec<String>, &'a Value)>) -> Value {
    let mut tree = json!({});
    for (key, value) in values {
        let slot =
            key.iter().try_fold(&mut tree, |map, name| Some(map.as_object_mut()?.entry(name).or_insert(json!({}))));
        if let Some(slot) = slot {
            slot.clone_from(value);
        }
    }
    tree
}

fn flatten<'a>(key: &mut Vec<String>, value: &'a Value, leaves: &mut Vec<(Vec<String>, &'a Value)>) {
    let Value::Object(map) = value else { return leaves.push((key.clone(), value)) };
    for (name, value) in map {
        key.push(name.clone());
        flatten(key, value, leaves);
        key.pop();
    }
}

fn flow_yaml(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string().trim_end_matches(".0").into(),
        Value::Array(items) => format!("[{}]", items.iter().map(flow_yaml).collect::<Vec<_>>().join(", ")),
        other => other.to_string(),
    }
}
