//! The statements of an `awk` program that read, write or run something.

use crate::shell::programs::Invocation;
use crate::shell::{Role, Value, Walker};

impl Walker<'_> {
    pub(super) fn awk(&mut self, call: &Invocation<'_>) {
        let stored: Vec<_> = call.values("-f").map(|name| self.text_of(name)).collect();
        for program in call
            .values("-e")
            .chain(&stored)
            .chain(call.operands.first().filter(|_| !call.flag("-e") && !call.flag("-f")))
        {
            let mut files = Vec::new();
            if program.is_opaque() {
                self.computed_command("the program of `awk`", program);
            } else if statements(&program.text, &mut files).is_none() {
                self.unknown_code("the program of `awk` runs a command, or uses files that it doesn't name");
            }
            files.into_iter().for_each(|(role, name)| self.operand(role, &Value::exact(name)));
        }
    }
}

/// Collects the files that `program` redirects to and from. `None` if it does more than that and computing.
fn statements<'a>(program: &'a str, files: &mut Vec<(Role, &'a str)>) -> Option<()> {
    let mut rest = program;
    // The redirection that the present statement may have, and the parentheses that were open when it began.
    let (mut redirection, mut open, mut after_value) = (None, 0usize, false);
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(rest.len());
        let (token, tail) = rest.split_at(length.max(first.len_utf8()));
        rest = tail;
        match token {
            " " | "\t" => continue,
            "system" | "ENVIRON" | "ARGV" | "@" => return None,
            "print" | "printf" => redirection = Some((">", Role::Write, open)),
            "getline" => redirection = Some(("<", Role::Read, open)),
            "|" => rest = rest.strip_prefix('|')?,
            "\"" => rest = after_quoted(rest, '"')?,
            "/" if !after_value => rest = after_quoted(rest, '/')?,
            "#" => rest = rest.trim_start_matches(|letter| letter != '\n'),
            "\\" => rest = rest.strip_prefix('\n').unwrap_or(rest),
            "(" => open += 1,
            ")" => open = open.saturating_sub(1),
            ";" | "}" => redirection = None,
            "\n" if after_value => redirection = None,
            _ => {
                if let Some((_, role, _)) =
                    redirection.filter(|&(operator, _, depth)| operator == token && depth == open)
                {
                    let (name, tail) = rest.trim_start_matches(['>', ' ']).strip_prefix('"')?.split_once('"')?;
                    let ends = tail.trim_start_matches(' ').chars().next().is_none_or(|next| ";})\n".contains(next));
                    files.push((
                        role,
                        Some(name).filter(|name| ends && !name.contains('\\') && !name.starts_with("/inet"))?,
                    ));
                    rest = tail;
                }
            }
        }
        after_value = length > 0 && !["print", "printf", "return"].contains(&token)
            || [")", "]", "\"", "+", "-"].contains(&token);
    }
    Some(())
}

fn after_quoted(text: &str, quote: char) -> Option<&str> {
    let mut letters = text.chars();
    loop {
        match letters.next()? {
            '\\' => drop(letters.next()),
            '\n' => return None,
            // A `/` that was a division would make code look like a pattern.
            letter if letter == quote => {
                return Some(letters.as_str()).filter(|rest| {
                    quote == '"' || !text.strip_suffix(*rest).is_some_and(|pattern| pattern.contains("system"))
                });
            }
            _ => {}
        }
    }
}
