//! Compiles the tables in `knowledge/` to static data, so that looking a program up costs nothing at start-up.
//!
//! `knowledge/README.md` describes the format. Each word of a table becomes the name of a variant or a constant, so
//! a misspelt word fails the build.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::iter::Peekable;
use std::path::Path;
use std::{env, fs};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// A line of a table, with the lines indented under it.
struct Node {
    names: Vec<String>,
    facts: String,
    children: Vec<Node>,
}

fn main() -> Outcome<()> {
    println!("cargo::rerun-if-changed=knowledge");
    let mut tables = fs::read_dir("knowledge")?.map(|entry| Ok(entry?.path())).collect::<Outcome<Vec<_>>>()?;
    tables.retain(|path| path.extension().is_some_and(|extension| extension == "txt"));
    tables.sort();

    let mut programs = Vec::new();
    for table in tables {
        let text = fs::read_to_string(&table)?;
        let lines = text.lines().filter(|line| !line.trim().is_empty() && !line.trim().starts_with(['#', '$']));
        programs.extend(nodes(&mut lines.peekable(), 0));
    }

    let (mut code, mut index, mut with_secrets) = (String::new(), BTreeMap::new(), Vec::new());
    for node in &programs {
        let template = node.names.first().and_then(|name| name.strip_prefix('@'));
        let id = template.map_or_else(|| format!("RULE_{}", index.len()), constant);
        writeln!(code, "static {id}: Rule = {};", rule(node, &[])?)?;
        for names in node.names.iter().filter(|_| template.is_none()) {
            let usual = names.split('|').next().unwrap_or_default();
            for name in names.split('|') {
                if index.insert(name, format!("({name:?}, {usual:?}, &{id})")).is_some() {
                    return Err(format!("`{name}` is described twice").into());
                }
                with_secrets.extend(has_secrets(node, &programs).then(|| format!("b{name:?}")));
            }
        }
    }
    let rows = index.into_values().collect::<Vec<_>>().join(",\n");
    writeln!(code, "static PROGRAMS: &[(&str, &str, &Rule)] = &[{rows}];")?;
    writeln!(code, "fn takes_secrets(name: &[u8]) -> bool {{ matches!(name, {}) }}", with_secrets.join("|"))?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("programs.rs"), code)?)
}

/// Whether `node`, a line under it or a set that it uses marks anything as secret.
fn has_secrets(node: &Node, programs: &[Node]) -> bool {
    let is_used =
        |set: &&Node| node.children.iter().flat_map(|child| &child.names).any(|name| set.names == [name.as_str()]);
    let sets = programs.iter().filter(|set| set.names.iter().any(|name| name.starts_with('@'))).filter(is_used);
    ["=secret", "<secret", "secret-input"].iter().any(|mark| node.facts.contains(mark))
        || node.children.iter().chain(sets).any(|child| has_secrets(child, programs))
}

fn nodes<'a>(lines: &mut Peekable<impl Iterator<Item = &'a str>>, indent: usize) -> Vec<Node> {
    let mut found = Vec::new();
    let mut names = Vec::new();
    while let Some(line) = lines.next_if(|line| line.len() - line.trim_start().len() == indent) {
        let line = line.trim();
        let split = line.split_once(": ").or(line.strip_suffix(':').map(|names| (names, "")));
        let (head, facts) = split.unwrap_or((line, ""));
        names.extend(head.split_whitespace().map(String::from));
        if split.is_some() || line.starts_with(['-', '@']) {
            let children = nodes(lines, indent + 2);
            found.push(Node { names: std::mem::take(&mut names), facts: facts.into(), children });
        }
    }
    found
}

fn rule(node: &Node, names: &[String]) -> Outcome<String> {
    let (mut options, mut subcommands, mut templates) = (String::new(), String::new(), String::new());
    for child in &node.children {
        let first = child.names.first().ok_or("a line has no name")?;
        if first.starts_with('@') {
            child.names.iter().try_for_each(|name| write!(templates, "&{},", constant(name)))?;
        } else if first.starts_with(['-', '~']) {
            for name in &child.names {
                options += &option(name, spelling(first).0, &child.facts)?;
            }
        } else {
            write!(subcommands, "{},", rule(child, &child.names)?)?;
        }
    }
    let (names, facts) = (names.join(" "), facts(&node.facts)?);
    Ok(format!(
        "Rule {{ names: {names:?}, facts: &[{facts}], options: &[{options}], subcommands: &[{subcommands}], \
         templates: &[{templates}] }}"
    ))
}

/// An option's name, how it takes a value, and the pattern that the value must fit.
fn spelling(text: &str) -> (&str, &str, &str) {
    match (text.strip_prefix('~'), text.split_once('='), text.strip_suffix('?')) {
        (Some(pattern), ..) => ("~", "Nothing", pattern),
        (_, Some((name, pattern)), _) => {
            name.strip_suffix('?').map_or((name, "Value", pattern), |name| (name, "Attached", pattern))
        }
        (.., Some(name)) => (name, "Attached", ""),
        _ => (text, "Nothing", ""),
    }
}

fn option(text: &str, usual: &str, line: &str) -> Outcome<String> {
    let (name, takes, pattern) = spelling(text);
    let when = if pattern.is_empty() { String::new() } else { format!("Fact::When({pattern:?}),") };
    Ok(format!("Opt {{ name: {name:?}, usual: {usual:?}, takes: Takes::{takes}, facts: &[{when}{}] }},", facts(line)?))
}

fn facts(line: &str) -> Outcome<String> {
    let (words, summary) = line.split_once('"').unwrap_or((line, ""));
    let (mut code, mut roles, mut repeated) = (String::new(), Vec::new(), None);
    for word in words.split_whitespace() {
        if let Some(role) = word.strip_prefix('<').and_then(|word| word.strip_suffix('>')) {
            if role.ends_with("...") {
                repeated = Some(roles.len());
            }
            roles.push(format!("Role::{}", variant(role.trim_end_matches('.'))));
        } else if let Some(role) = word.strip_prefix('=') {
            write!(code, "Fact::Value(Role::{}),", variant(role))?;
        } else if let Some(special) = word.strip_prefix('!') {
            write!(code, "Fact::Special(Special::{}),", variant(special))?;
        } else if word.contains('.') {
            write!(code, "Fact::Capability(capability::{}),", constant(word))?;
        } else if ["outward", "destructive", "unbounded", "ordinary"].contains(&word) {
            write!(code, "Fact::Risk(Risk::{}),", variant(word))?;
        } else {
            write!(code, "Fact::Trait(Trait::{}),", variant(word))?;
        }
    }
    if !roles.is_empty() {
        write!(code, "Fact::Operands(&Operands {{ roles: &[{}], repeated: {repeated:?} }}),", roles.join(","))?;
    }
    if !summary.is_empty() {
        write!(code, "Fact::Summary({:?}),", summary.trim_end_matches('"'))?;
    }
    Ok(code)
}

fn constant(word: &str) -> String {
    word.trim_start_matches('@').replace(['.', '-'], "_").to_uppercase()
}

fn variant(word: &str) -> String {
    word.split('-')
        .flat_map(|part| part.chars().take(1).map(|first| first.to_ascii_uppercase()).chain(part.chars().skip(1)))
        .collect()
}
