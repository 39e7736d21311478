//! YAML with the line of each key.

use std::fmt;

use hermes_gate_action::paths::{AbsPath, Disk};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::Spanned;

use super::reading::{NOT_UTF8, read_text};

const RUN_ON: &str = "this entry runs on into the next line; begin each entry with `- `, at the same depth";

/// The YAML document in `file`; null if there is no such file. The error names file, line and cause.
pub fn read_yaml(file: &AbsPath, disk: &dyn Disk) -> Result<Value, String> {
    Node::parse_in(file, &read_text(file, disk)?.unwrap_or_default()).map(Node::into_value)
}

pub(super) enum Node {
    Value(Value),
    /// Each item with its line.
    List(Vec<(u64, Node)>),
    /// Each key with its line.
    Map(Vec<(String, u64, Node)>),
}

impl Node {
    fn parse_in(file: &AbsPath, text: &str) -> Result<Self, String> {
        Self::parse(text).map_err(|(line, cause)| format!("{file}, line {line}: {cause}"))
    }

    /// For a file of the gate's, in which a key or value in another encoding would name the wrong thing.
    pub(super) fn parse_strictly(file: &AbsPath, text: &str) -> Result<Self, String> {
        let node = Self::parse_in(file, text)?;
        let lines: Vec<_> = text.lines().collect();
        let fault = node.misencoded(1).map(|line| (line, NOT_UTF8)).or_else(|| Some((node.run_on(&lines)?, RUN_ON)));
        fault.map_or(Ok(node), |(line, cause)| Err(format!("{file}, line {line}: {cause}")))
    }

    /// The error is a line and a cause.
    pub(super) fn parse(text: &str) -> Result<Self, (u64, String)> {
        serde_saphyr::from_str(text).map_err(|error| {
            let message = error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter);
            let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
            (error.location().map_or(1, |location| location.line()), cause.into())
        })
    }

    pub(super) fn is_null(&self) -> bool {
        matches!(self, Self::Value(Value::Null))
    }

    /// The first line of a list whose entry has swallowed the next, as happens where that lacks its dash.
    fn run_on(&self, lines: &[&str]) -> Option<u64> {
        let runs_on = |line: u64, text: &str| {
            let written = lines.get((line as usize).wrapping_sub(1)).and_then(|line| line.trim().strip_prefix("- "));
            written.is_some_and(|written| text.strip_prefix(written.trim()).is_some_and(|rest| rest.starts_with(' ')))
        };
        match self {
            Self::Value(_) => None,
            Self::List(items) => items.iter().find_map(|(line, node)| match node {
                Self::Value(Value::String(text)) => runs_on(*line, text).then_some(*line),
                _ => node.run_on(lines),
            }),
            Self::Map(entries) => entries.iter().find_map(|(.., node)| node.run_on(lines)),
        }
    }

    /// The first line on which the disk has replaced bytes that are not UTF-8.
    fn misencoded(&self, line: u64) -> Option<u64> {
        let in_text = |text: &str, line| text.contains(char::REPLACEMENT_CHARACTER).then_some(line);
        match self {
            Self::Value(value) => in_text(value.as_str()?, line),
            Self::List(items) => items.iter().find_map(|(line, node)| node.misencoded(*line)),
            Self::Map(entries) => {
                entries.iter().find_map(|(key, line, node)| in_text(key, *line).or_else(|| node.misencoded(*line)))
            }
        }
    }

    pub(super) fn into_value(self) -> Value {
        match self {
            Self::Value(value) => value,
            Self::List(items) => items.into_iter().map(|(_, node)| node.into_value()).collect(),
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
        let nodes = std::iter::from_fn(|| items.next_element::<Spanned<Node>>().transpose());
        nodes
            .map(|node| node.map(|node| (node.referenced.line(), node.value)))
            .collect::<Result<_, _>>()
            .map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, node)) = map.next_entry::<Spanned<String>, Node>()? {
            entries.push((key.value, key.referenced.line(), node));
        }
        Ok(Node::Map(entries))
    }
}
