//! The commands of a `sed` script that read, write or run something.

use crate::shell::programs::Invocation;
use crate::shell::{Certainty, Role, Value, Walker};

impl Walker<'_> {
    pub(super) fn sed(&mut self, call: &Invocation<'_>) {
        let given = call.operands.first().filter(|_| !call.flag("-e") && !call.flag("-f"));
        let stored: Vec<_> = call.values("-f").map(|name| self.text_of(name)).collect();
        let scripts: Vec<_> = call.values("-e").chain(given).chain(&stored).collect();
        if let Some(script) = scripts.iter().find(|script| script.is_opaque()) {
            return self.computed_command("the script of `sed`", script);
        }
        let joined;
        let text = match scripts.as_slice() {
            [only] if only.certainty == Certainty::Exact => &*only.text,
            _ => {
                joined = scripts.iter().map(|script| without_unknowns(script)).collect::<Vec<_>>().join("\n");
                &joined
            }
        };
        let mut files = Vec::new();
        if (Script { rest: text }).commands(&mut files).is_none() {
            self.unknown_code("the script of `sed` runs a command, or can't be read");
        }
        for (role, name) in files {
            let is_known = scripts.iter().all(|script| script.certainty == Certainty::Exact);
            self.operand(role, &Value::new(name, if is_known { Certainty::Exact } else { Certainty::Opaque }));
        }
    }
}

/// `script` with `1` for each number that isn't known.
fn without_unknowns(script: &Value<'_>) -> String {
    script.text.replace(&*Value::number().text, "1")
}

struct Script<'a> {
    rest: &'a str,
}

impl<'a> Script<'a> {
    /// Collects the files that the script names. `None` if it runs a command or isn't understood.
    fn commands(&mut self, files: &mut Vec<(Role, &'a str)>) -> Option<()> {
        loop {
            self.skip(|letter| letter.is_ascii_digit() || letter.is_whitespace() || ";,$~+!{}IM".contains(letter));
            let Some(command) = self.next() else { return Some(()) };
            match command {
                '/' => self.delimited('/', true)?,
                '\\' => self.next().and_then(|delimiter| self.delimited(delimiter, true))?,
                's' | 'y' => {
                    let delimiter = self.next()?;
                    self.delimited(delimiter, command == 's')?;
                    self.delimited(delimiter, false)?;
                    self.skip(|flag| flag.is_ascii_digit() || "gpiImM".contains(flag));
                }
                'a' | 'i' | 'c' => {
                    while self.line().bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1 {}
                }
                '#' => drop(self.line()),
                ':' | 'b' | 't' | 'T' => {
                    self.skip(|letter| letter == ' ');
                    self.skip(|letter| !letter.is_whitespace() && letter != ';');
                }
                'r' | 'R' => files.push((Role::Read, self.line().trim())),
                'w' | 'W' => files.push((Role::Write, self.line().trim())),
                _ if "pPdDnNgGhHxlqQzF=".contains(command) => {}
                _ => return None,
            }
        }
    }

    fn next(&mut self) -> Option<char> {
        let mut letters = self.rest.chars();
        let letter = letters.next();
        self.rest = letters.as_str();
        letter
    }

    fn skip(&mut self, skipped: impl Fn(char) -> bool) {
        self.rest = self.rest.trim_start_matches(skipped);
    }

    fn line(&mut self) -> &'a str {
        let (line, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
        self.rest = rest;
        line
    }

    /// Skips to the end of a pattern or a replacement. In a pattern, a class may hold the delimiter.
    fn delimited(&mut self, delimiter: char, pattern: bool) -> Option<()> {
        loop {
            match self.next()? {
                letter if letter == delimiter => return Some(()),
                '\\' => drop(self.next()),
                '[' if pattern => {
                    self.rest = self.rest.strip_prefix('^').unwrap_or(self.rest);
                    self.rest = self.rest.strip_prefix(']').unwrap_or(self.rest);
                    while let Some(letter) = self.next().filter(|&letter| letter != ']') {
                        if letter == '[' && self.rest.starts_with([':', '.', '=']) {
                            self.rest = self.rest.split_once(']')?.1;
                        }
                    }
                }
                _ => {}
            }
        }
    }
}
