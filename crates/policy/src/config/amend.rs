//! Adds a rule to a policy file's text, and leaves its comments and layout as they are.

use serde_json::Value;

use super::yaml::Node;
use crate::Verdict;

/// `file` with `rule` among those of `verdict`; `None` if it is laid out in a way that can't be added to.
pub fn with_rule(file: &str, verdict: Verdict, rule: &str) -> Option<String> {
    let body = file.trim_start_matches('\u{feff}');
    let is_plain =
        Node::parse(rule).is_ok_and(|node| node.into_value() == rule) && !rule.contains([',', '[', ']', '{', '}']);
    let entry = if is_plain { rule.into() } else { Value::from(rule).to_string() };
    let mut lines: Vec<_> = body.lines().map(str::to_owned).collect();
    insert(&mut lines, Node::parse(body).ok()?, verdict, &entry)?;
    let end = if body.contains("\r\n") { "\r\n" } else { "\n" };
    let amended = lines.join(end) + end;

    let (before, after) = (listed(body)?, listed(&amended)?);
    let is_new = |entry: &(Verdict, Value)| entry.0 == verdict && entry.1 == rule;
    let kept = before.iter().all(|entry| after.contains(entry)) && after.len() == before.len() + 1;
    (kept && after.iter().any(is_new)).then(|| file.replacen(body, "", 1) + &amended)
}

fn insert(lines: &mut Vec<String>, document: Node, verdict: Verdict, entry: &str) -> Option<()> {
    let key = verdict.word();
    let Some((rules_line, rules)) = member(document, |name| name.eq_ignore_ascii_case("rules")) else {
        lines.extend(["rules:".into(), format!("  {key}:"), format!("    - {entry}")]);
        return Some(());
    };
    let sibling =
        if let Node::Map(entries) = &rules { entries.first().map(|(_, line, _)| *line as usize) } else { None };
    let (after, added) = match member(rules, |name| Verdict::from_word(name) == Some(verdict)) {
        None => {
            let indent = sibling.and_then(|line| Some(indent_of(lines.get(line - 1)?))).unwrap_or("  ");
            (rules_line, vec![format!("{indent}{key}:"), format!("{indent}  - {entry}")])
        }
        Some((line, Node::List(items))) => match items.last().map(|(line, _)| *line as usize) {
            Some(last) if lines.get(last - 1)?.trim_start().starts_with('-') => {
                (last, vec![format!("{}- {entry}", indent_of(lines.get(last - 1)?))])
            }
            last => {
                let text = lines.get_mut(line - 1)?;
                let key_at = text.to_ascii_lowercase().find(key).unwrap_or(0);
                let open = key_at + text.get(key_at..)?.find('[')?;
                text.insert_str(open + 1, &format!("{entry}{}", if last.is_some() { ", " } else { "" }));
                return Some(());
            }
        },
        Some((line, _)) => (line, vec![format!("{}  - {entry}", indent_of(lines.get(line - 1)?))]),
    };
    lines.splice(after..after, added);
    Some(())
}

/// The entry whose key `is_wanted`, with its line.
fn member(node: Node, is_wanted: impl Fn(&str) -> bool) -> Option<(usize, Node)> {
    let Node::Map(entries) = node else { return None };
    entries.into_iter().find(|(name, ..)| is_wanted(name)).map(|(_, line, node)| (line as usize, node))
}

fn indent_of(line: &str) -> &str {
    line.strip_suffix(line.trim_start()).unwrap_or_default()
}

/// Every rule of a file; `None` if it is no YAML.
fn listed(text: &str) -> Option<Vec<(Verdict, Value)>> {
    let rules = member(Node::parse(text).ok()?, |name| name.eq_ignore_ascii_case("rules"));
    let Some((_, Node::Map(lists))) = rules else { return Some(Vec::new()) };
    let mut all = Vec::new();
    for (key, _, list) in lists {
        let verdict = Verdict::from_word(&key)?;
        match list.into_value() {
            Value::Array(rules) => all.extend(rules.into_iter().map(|rule| (verdict, rule))),
            Value::Null => {}
            rule => all.push((verdict, rule)),
        }
    }
    Some(all)
}
