//! Simple commands, declarations and assignments.

use shuck_ast::{
    ArrayElem, Assignment, AssignmentValue, BuiltinCommand, Command, DeclClause, DeclOperand, SimpleCommand, Stmt,
};

use super::control::{Failed, LOCALS};
use super::text_at;
use crate::shell::{Certainty, Value, Walker, limits};
use crate::{Actor, Effect, capability};

/// `text` without the `;`, `&&` or `|` that the parser counts to a statement.
fn without_operator(text: &str) -> &str {
    let trimmed = text.trim_end_matches([';', '&', '|', ' ', '\n']);
    if trimmed.ends_with('\\') { text.get(..=trimmed.len()).unwrap_or(text) } else { trimmed }
}

impl Walker<'_> {
    pub(super) fn simple(&mut self, statement: &Stmt, source: &str) -> Failed {
        if !self.spend(limits::STEP_COST) {
            return None;
        }
        let text = without_operator(text_at(statement.span, source).unwrap_or(source));
        let outer = std::mem::take(&mut self.step);
        let mut words = Vec::new();
        if let Command::Simple(command) = &statement.command {
            self.spend(command.args.len() * 64);
            words.reserve(command.args.len() + 1);
            for word in [&command.name].into_iter().chain(&command.args) {
                self.expand(word, source, &mut words);
            }
        }
        if words.first().is_some_and(|name| name.text == "[" || name.text == "test") {
            // Asking whether a credential is set doesn't show it.
            self.step
                .effects
                .retain(|effect| !matches!(effect, Effect::Act(act) if act.capability == capability::SECRET_READ));
        }

        let (mut failed, mut start) = (None, 0);
        self.redirected(&statement.redirects, source, |walker| {
            start = walker.parts.len();
            match &statement.command {
                Command::Simple(command) => failed = walker.with_prefix(command, &words, text, source, &mut start),
                Command::Decl(clause) => walker.declare(clause, source),
                Command::Builtin(builtin) => walker.leave(builtin, source),
                _ => walker.misread(),
            }
        });
        self.hand_over(start);
        let own = std::mem::replace(&mut self.step, outer);
        if !own.effects.is_empty() {
            self.part(text, || Actor::Shell, |walker| walker.step = own);
        }
        failed
    }

    /// Runs `words` with the command's assignments in force. `start` is set to the index of its first part.
    fn with_prefix(
        &mut self,
        command: &SimpleCommand,
        words: &[Value<'_>],
        text: &str,
        source: &str,
        start: &mut usize,
    ) -> Failed {
        let before = self.scope.clone();
        for assignment in &command.assignments {
            self.assignment(assignment, source, !words.is_empty());
        }
        *start = self.parts.len();
        let (name, arguments) = words.split_first()?;
        let mut failed = None;
        match self.scope.function(&name.text) {
            Some(body) => self.call(&name.text, &body, arguments),
            None => failed = self.command(words, text),
        }
        for assignment in &command.assignments {
            let name = &assignment.target.name;
            for scope in failed.iter_mut().chain([&mut self.scope]) {
                scope.restore(name, before.get(name).cloned());
            }
        }
        failed
    }

    fn leave(&mut self, builtin: &BuiltinCommand, source: &str) {
        let (first, rest) = match builtin {
            BuiltinCommand::Break(call) => (&call.depth, &call.extra_args),
            BuiltinCommand::Continue(call) => (&call.depth, &call.extra_args),
            BuiltinCommand::Return(call) => (&call.code, &call.extra_args),
            BuiltinCommand::Exit(call) => (&call.code, &call.extra_args),
        };
        first.iter().chain(rest).for_each(|word| self.expand(word, source, &mut Vec::new()));
        match builtin {
            BuiltinCommand::Exit(_) => self.scope.exited = true,
            _ => self.escape(),
        }
    }

    fn assignment(&mut self, assignment: &Assignment, source: &str, export: bool) {
        let name = &assignment.target.name;
        let mut values = Vec::new();
        match &assignment.value {
            AssignmentValue::Scalar(word) => values.push(self.single(word, source)),
            AssignmentValue::Compound(array) => {
                for element in &array.elements {
                    match element {
                        ArrayElem::Sequential(word) => self.expand(word, source, &mut values),
                        ArrayElem::Keyed { key, value } | ArrayElem::KeyedAppend { key, value } => {
                            self.scan(text_at(key.span(), source));
                            self.single(value, source);
                            values.push(Value::new(format!("${name}"), Certainty::Words));
                        }
                    }
                }
            }
        }
        let mut values: Vec<_> = values.iter().map(Value::owned).collect();
        if let Some(subscript) = &assignment.target.subscript {
            self.arithmetic(text_at(subscript.syntax_source_text().span(), source));
            values.push(Value::new(format!("${name}"), Certainty::Words));
            values = vec![Value::joined(&values)];
        } else if assignment.append {
            let mut all = self.variable(name);
            match (&assignment.value, all.first_mut(), values.first()) {
                (AssignmentValue::Scalar(_), Some(first), Some(tail)) => {
                    *first = Value::new(format!("{}{}", first.text, tail.text), first.certainty.max(tail.certainty));
                }
                _ => all.append(&mut values),
            }
            values = all;
        }
        self.assign(name, values, export);
    }

    fn declare(&mut self, clause: &DeclClause, source: &str) {
        clause.assignments.iter().for_each(|assignment| self.assignment(assignment, source, false));
        let mut export = clause.variant == "export";
        let mut named = false;
        for operand in &clause.operands {
            let name = match operand {
                DeclOperand::Flag(word) => {
                    let flags = self.single(word, source);
                    export |= flags.text.contains('x');
                    if flags.known().is_none_or(|flags| flags.contains(['n', 'l', 'u', 'c', '+'])) {
                        self.unknown_command("it declares a variable that changes what is put in it");
                    }
                    named |= flags.text.contains(['f', 'F']);
                    continue;
                }
                DeclOperand::Name(reference) => {
                    self.scan(text_at(reference.span, source));
                    if export {
                        self.scope.set(&reference.name, self.variable(&reference.name), true);
                    } else {
                        self.forget(&reference.name);
                    }
                    reference.name.to_string()
                }
                DeclOperand::Assignment(assignment) => {
                    self.assignment(assignment, source, export);
                    assignment.target.name.to_string()
                }
                DeclOperand::Dynamic(word) => {
                    let mut pairs = Vec::new();
                    self.expand(word, source, &mut pairs);
                    let assign = if clause.variant == "export" { Self::assign_pair } else { Self::assign_passing };
                    pairs.iter().for_each(|pair| assign(self, pair, export));
                    String::new()
                }
            };
            named = true;
            if !["export", "readonly"].contains(&&*clause.variant) && self.scope.get(LOCALS).is_some() {
                let mut locals = self.variable(LOCALS);
                locals.push(Value::exact(name));
                self.scope.set(LOCALS, locals, false);
            }
        }
        if !named {
            self.print_environment();
        }
    }
}
