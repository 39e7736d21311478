//! `$name`, `${name…}` and arithmetic.

use shuck_ast::is_shell_variable_name;

use super::has_substitution;
use crate::shell::names;
use crate::shell::scope::ARGUMENTS;
use crate::shell::value::WILDCARDS;
use crate::shell::{Certainty, Value, Walker};
use crate::words::fits;
use crate::{Target, capability};

fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

impl Walker<'_> {
    /// The values of the parameter expansion whose inner text is `body`.
    pub(super) fn parameter(&mut self, body: &str) -> Option<Vec<Value<'static>>> {
        let length = body.find(|letter| !is_name_letter(letter)).unwrap_or(body.len()).max(1);
        let (name, mut operation) = body.split_at_checked(length)?;
        if !name.starts_with(is_name_letter) && !"@*#?$!-".contains(name) {
            return None;
        }
        let mut values = self.variable(name);
        if let Some(rest) = operation.strip_prefix("[@]").or(operation.strip_prefix("[*]")) {
            operation = rest;
        } else if !matches!(name, "@" | "*") {
            operation = operation.strip_prefix("[0]").unwrap_or(operation);
            values.truncate(1);
        }
        let only_tested = operation.trim_start_matches(':').starts_with('+');
        if !only_tested && self.scope.get(name).is_none() && names::is_secret(name) {
            self.also(capability::SECRET_READ, Some(Target::Name(name.into())));
        }
        if operation.is_empty() {
            return Some(values);
        }
        // Bash ends the expansion at the first `}`, where the parser counts braces.
        let has_brace = operation.matches('{').count() > operation.matches("${").count();
        if has_brace && operation.contains([';', '&', '|', '\n'])
            || operation.contains("@P")
            || operation.contains("\\\n")
            || name == "!"
        {
            return None;
        }
        self.scan(Some(operation));
        if operation.trim_start_matches(':').starts_with('=') || operation.contains('[') {
            self.arithmetic_targets(body);
            self.forget(name);
        }
        let result = match values.as_slice() {
            _ if name == "#" => Some(Value::number()),
            [] => self.operate(None, operation),
            [value] if !value.is_opaque() => self.operate(Some(value), operation),
            _ => None,
        };
        let certainty = values.iter().map(|value| value.certainty).fold(Certainty::Opaque, Certainty::max);
        Some(vec![result.unwrap_or_else(|| Value::new(format!("${name}"), certainty))])
    }

    /// The result of a default or of a trimming, where the operand is plain.
    fn operate(&self, value: Option<&Value<'static>>, operation: &str) -> Option<Value<'static>> {
        let (colon, operation) = operation.strip_prefix(':').map_or((false, operation), |rest| (true, rest));
        let (operator, operand) = operation.split_at_checked(1)?;
        let value = value.filter(|value| !(colon && value.text.is_empty()));
        let is_plain = !operand.contains(['$', '`', '\\', '\'', '"', '~', '?', '[']);
        match (operator, value) {
            ("-" | "=" | "?", Some(value)) => Some(value.clone()),
            ("-" | "=", None) | ("+", Some(_)) if is_plain => Some(Value::exact(operand.to_owned())),
            ("+", None) => Some(Value::exact("")),
            ("%" | "#", Some(value)) if is_plain && !colon => {
                let (longest, pattern) = operand.strip_prefix(operator).map_or((false, operand), |rest| (true, rest));
                let text = trim(&value.text, pattern, operator == "%", longest)?;
                // A wildcard may stand for the very text that is trimmed.
                let sure =
                    value.certainty == Certainty::Exact || text.len() < value.text.len() && text.contains(WILDCARDS);
                sure.then(|| value.piece(text).owned())
            }
            _ => None,
        }
    }

    /// What the variable `name` holds: nothing, one value, or the members of an array.
    pub(in crate::shell) fn variable(&self, name: &str) -> Vec<Value<'static>> {
        if let Some(variable) = self.scope.get(name) {
            return variable.values.clone();
        }
        let layout = self.context.layout;
        let path = |path: &crate::paths::AbsPath| Value::exact(path.as_str().to_owned());
        vec![match (name, self.folders(), layout.temp.first()) {
            ("HOME", ..) => path(&layout.home),
            ("PWD", [folder], _) => path(folder),
            ("TMPDIR", _, Some(temp)) => path(temp),
            ("USER" | "LOGNAME" | "HOSTNAME" | "OSTYPE", ..) => Value::glob("?*"),
            ("?" | "$" | "#" | "RANDOM" | "SECONDS" | "UID" | "EUID" | "LINENO" | "PIPESTATUS", ..) => Value::number(),

            ("*", ..) => return self.variable(ARGUMENTS),
            (ARGUMENTS, ..) => Value::new("$@", Certainty::Words),
            _ => match (name.parse::<usize>(), self.scope.get(ARGUMENTS)) {
                (Ok(position @ 1..), Some(all))
                    if all.values.iter().all(|value| value.certainty < Certainty::Words) =>
                {
                    return Vec::from_iter(all.values.get(position - 1).cloned());
                }
                _ => Value::opaque(name),
            },
        }]
    }

    /// Follows the substitutions in a sum, and notes the variables that it may set.
    pub(super) fn arithmetic(&mut self, text: Option<&str>) {
        self.scan(text);
        self.arithmetic_targets(text.unwrap_or_default());
    }

    pub(in crate::shell) fn arithmetic_targets(&mut self, text: &str) {
        if text.contains('=') || text.contains("++") || text.contains("--") {
            for name in text.split(|letter| !is_name_letter(letter)).filter(|name| is_shell_variable_name(name)) {
                let is_number =
                    self.scope.get(name).is_none_or(|variable| variable.values.iter().all(Value::is_number));
                if self.spend(self.scope.len() + 16) {
                    self.scope.set(name, vec![if is_number { Value::number() } else { Value::opaque(name) }], false);
                }
            }
        }
    }

    /// Follows every command that could run while `text` is expanded, however it is quoted.
    pub(super) fn scan(&mut self, text: Option<&str>) {
        let Some(text) = text else { return self.misread() };
        if text.contains("<(")
            || text.contains(">(")
            || text.contains("@P")
            || has_substitution(text) && text.contains('\\')
        {
            self.misread();
        } else if has_substitution(text) {
            // In a here-document no quote hides a substitution.
            self.perhaps(|walker| {
                walker.source(&format!(": <<END_OF_SCAN\n {}\nEND_OF_SCAN\n", text.replace("\nEND", "\n END")))
            });
        } else if text.contains(":=") || text.contains("$((") {
            self.arithmetic_targets(text);
        }
    }
}

/// `text` without the start or end that `pattern` matches.
fn trim<'a>(text: &'a str, pattern: &str, end: bool, longest: bool) -> Option<&'a str> {
    if text.len() > 512 {
        return None;
    }
    let cuts = (0..=text.len()).filter_map(|at| text.split_at_checked(at));
    let kept =
        cuts.map(|(head, tail)| if end { (head, tail) } else { (tail, head) }).filter(|(_, cut)| fits(pattern, cut));
    let kept = kept.map(|(kept, _)| kept);
    Some(if longest { kept.min_by_key(|kept| kept.len()) } else { kept.max_by_key(|kept| kept.len()) }.unwrap_or(text))
}
