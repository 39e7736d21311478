//! YAML with the line of each key.

use std::fmt;

use hermes_gate_action::paths::{AbsPath, Disk};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::Spanned;

/// The YAML document in `file`; null if there is no such file. The error names file, line and cause.
pub fn read_yaml(file: &AbsPath, disk: &dyn Disk) -> Result<Value, String> {
    Node::read(file, disk).map(Node::into_value)
}

pub(super) enum Node {
    Value(Value),
    /// Each key with its line.
    Map(Vec<(String, u64, Node)>),
}

impl Node {
    pub(super) fn read(file: &AbsPath, disk: &dyn Disk) -> Result<Self, String> {
        serde_saphyr::from_str(&super::read_text(file, disk)?).map_err(|error| {
            let message = error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter);
            let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
            format!("{file}, line {}: {cause}", error.location().map_or(1, |location| location.line()))
        })
    }

    pub(super) fn into_value(self) -> Value {
        match self {
            Self::Value(value) => value,
            Self::Map(entries) => entries.into_iter().map(|(key, _, node)| (key, node.into_value())).collect(),
        }
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

macro_rules! visit_scalars {
    ($($method:ident: $type:ty),*) => {
        $(fn $method<E>(self, value: $type) -> Result<Node, E> {
            Ok(Node::Value(value.into()))
        })*
    };
}

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a YAML value")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Value(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Node, A::Error> {
        let values = std::iter::from_fn(|| items.next_element::<Node>().transpose());
        values.map(|node| node.map(Node::into_value)).collect::<Result<_, _>>().map(Node::Value)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, node)) = map.next_entry::<Spanned<String>, Node>()? {
            entries.push((key.value, key.referenced.line(), node));
        }
        Ok(Node::Map(entries))
    }
}
