//! Database clients, judged by the statements that they are given.

use crate::paths::Zone;
use crate::shell::changes::Content;
use crate::shell::programs::Invocation;
use crate::words::{fits_any, listed};

use crate::shell::{Role, Value, Walker};
use crate::tools::sql;
use crate::{Class, Effect, Risk, capability};

/// The commands of the clients themselves that only describe or format.
const DESCRIBING: &str = "\\d* \\l* \\x \\z \\q \\conninfo \\timing .tables .schema .indexes .databases .headers .header .mode .dump .quit .width";

impl Walker<'_> {
    pub(super) fn sql(&mut self, call: &Invocation<'_>) {
        let file = call.operands.first().filter(|_| listed("sqlite3 duckdb", &call.title));
        let mut texts: Vec<_> = call
            .values("-c")
            .chain(call.operands.iter().skip(1).filter(|_| file.is_some()))
            .map(Value::owned)
            .collect();
        let mut streams: Vec<_> = call.values("-f").map(|name| self.file_stream(name)).collect();
        if texts.is_empty() && streams.is_empty() && !call.flag("-l") {
            streams.push(self.stdin.clone());
        }
        for stream in streams {
            match self.content_of(&stream) {
                Content::Text(text) if !text.is_empty() => texts.push(Value::exact(text.to_string())),
                _ => self.unknown_target("the statements that it runs can't be seen"),
            }
        }

        self.does(capability::REMOTE_READ);
        file.into_iter().for_each(|name| self.operand(Role::Read, name));
        let is_local =
            file.is_some_and(|name| self.paths(&name.text).iter().all(|path| self.zone(path) != Zone::Outside));
        for text in &texts {
            let Some(text) = text.known() else { return self.computed_target("the statement", text) };
            let is_describing = |line: &&str| {
                !line.contains(['`', '|', '!', ';'])
                    && line.matches('\\').count() <= 1
                    && line.split_whitespace().next().is_some_and(|word| fits_any(DESCRIBING, word))
            };
            let statements = text.lines().filter(|line| !is_describing(line)).collect::<Vec<_>>().join("\n");
            if statements.contains("\\!") || statements.lines().any(|line| line.trim_start().starts_with(['.', '\\'])) {
                self.unknown_command("it gives the client a command that is no SQL");
            } else if !statements.trim().is_empty() {
                match sql::act(&statements) {
                    // Adding to the project's own database file is like editing any other.
                    Effect::Act(mut act) if is_local && act.class == Class::ExternalWrite => {
                        (act.class, act.risk) = (Class::LocalWrite, Risk::Ordinary);
                        self.effect(Effect::Act(act));
                        file.into_iter().for_each(|name| self.operand(Role::Touch, name));
                    }
                    effect => self.effect(effect),
                }
            }
        }
    }
}
