//! The configuration's `tools` key.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::table;
use super::work::Work;
use crate::{Call, Class};

/// One entry of the configuration's `tools` key. It overrides a built-in tool field by field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolSpec {
    pub capability: Option<String>,
    #[serde(deserialize_with = "any_case")]
    pub risk: Option<Class>,
    pub recipient_args: Option<Vec<String>>,
    pub domain_args: Option<Vec<String>>,
    pub path_args: Option<Vec<String>>,
    /// Arguments that hold a V4A or unified patch.
    pub patch_args: Option<Vec<String>>,
    /// Argument, then its value, then the class that the call has.
    pub arg_risk: Option<BTreeMap<String, BTreeMap<String, AnyCase>>>,
    /// The class that the call has at least, when the argument is not empty.
    pub arg_present_risk: Option<BTreeMap<String, AnyCase>>,
    /// Values of `action` that only read.
    pub read_actions: Option<Vec<String>>,
    /// Arguments that say what the call is aimed at.
    pub action_args: Option<Vec<String>>,
}

/// A class, read in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct AnyCase(pub Class);

impl<'de> Deserialize<'de> for AnyCase {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        table::class(&name).map(Self).ok_or_else(|| D::Error::custom(format!("`{name}` is not a risk class")))
    }
}

fn any_case<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Class>, D::Error> {
    Ok(Option::<AnyCase>::deserialize(deserializer)?.map(|class| class.0))
}

impl ToolSpec {
    /// The class that this entry gives `call`, whose class is otherwise `base`.
    fn class(&self, call: &Call, base: Class) -> Class {
        let by_value = self.arg_risk.iter().flatten().filter_map(|(arg, classes)| {
            let value = call.args.get(arg).map(|value| value.as_str().map_or_else(|| value.to_string(), Into::into))?;
            classes.iter().find(|(listed, _)| listed.eq_ignore_ascii_case(value.trim())).map(|(_, class)| class.0)
        });
        let reads = self.read_actions.iter().flatten().any(|action| Some(action.as_str()) == call.text("action"));
        let class = by_value.max().or(reads.then_some(Class::Read)).or(self.risk).unwrap_or(base);
        let present = self.arg_present_risk.iter().flatten().filter(|(arg, _)| call.args.get(*arg).is_some_and(is_set));
        present.map(|(_, class)| class.0).fold(class, Class::max)
    }

    /// `work` as this entry changes it.
    pub(super) fn apply(&self, call: &Call, work: Work, place: &str) -> Work {
        let class = self.class(call, work.class);
        let capability =
            self.capability.as_ref().map_or_else(|| work.capability.to_string(), |name| name.to_lowercase());
        if class == work.class {
            Work { capability: capability.into(), ..work }
        } else {
            Work::of_class(capability, class, place)
        }
    }
}

/// Whether an argument is there and not empty.
pub(super) fn is_set(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        Value::Bool(true) | Value::Number(_) => true,
    }
}

/// What the user's configuration says about tools.
#[derive(Clone, Debug)]
pub struct ToolMap {
    specs: BTreeMap<String, ToolSpec>,
    pub(super) trust_inferred_reads: bool,
}

impl Default for ToolMap {
    fn default() -> Self {
        Self::new([], true)
    }
}

impl ToolMap {
    pub fn new(specs: impl IntoIterator<Item = (String, ToolSpec)>, trust_inferred_reads: bool) -> Self {
        Self { specs: specs.into_iter().map(|(name, spec)| (key(&name), spec)).collect(), trust_inferred_reads }
    }

    /// Whether the configuration may change how `tool` is read. The bridge can lead to any tool.
    pub fn maps(&self, tool: &str) -> bool {
        self.get(tool).is_some() || tool == "tool_call" && !self.specs.is_empty()
    }

    pub(super) fn get(&self, tool: &str) -> Option<&ToolSpec> {
        if self.specs.is_empty() { None } else { self.specs.get(&key(tool)) }
    }
}

/// One spelling for `mcp_crm_update-contact` and `mcp__crm__update_contact`.
fn key(tool: &str) -> String {
    let words: Vec<_> = tool.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("_").to_lowercase()
}
