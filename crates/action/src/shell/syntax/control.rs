//! Lists, pipelines, branches, loops and functions.

use shuck_ast::{
    BinaryOp, Command, CompoundCommand, ForCommand, FunctionDef, IfCommand, Stmt, StmtSeq, StmtTerminator,
};

use super::text_at;
use crate::shell::scope::{ARGUMENTS, Scope};
use crate::shell::value::Stream;
use crate::shell::{Certainty, Value, Walker, environment, programs};
use crate::{Actor, Target, capability};

/// The scope after a command that failed, where that differs from the scope after its success.
pub(in crate::shell) type Failed = Option<Scope>;

/// A `for` loop over more words than this is followed once, with a value that stands for them all.
const ROUNDS: usize = 64;

impl Walker<'_> {
    pub(super) fn sequence(&mut self, body: &StmtSeq, source: &str) -> Failed {
        let mut failed = None;
        for statement in body.iter() {
            self.join(failed.take());
            if matches!(statement.terminator, Some(StmtTerminator::Background(_))) {
                self.subshell(|walker| drop(walker.perhaps(|walker| walker.statement(statement, source))));
                // The last job, as `kill` and `wait` also take it.
                self.scope.set("!", vec![Value::exact("%%")], false);
            } else {
                failed = self.statement(statement, source);
            }
        }
        failed
    }

    fn block(&mut self, body: &StmtSeq, source: &str) {
        let failed = self.sequence(body, source);
        self.join(failed);
    }

    fn statement(&mut self, statement: &Stmt, source: &str) -> Failed {
        let mut failed = None;
        match &statement.command {
            Command::Binary(_) if statement.redirects.is_empty() => failed = self.chain(statement, source),
            Command::Simple(_) | Command::Builtin(_) | Command::Decl(_) => failed = self.simple(statement, source),
            Command::Compound(compound) => {
                let text = text_at(statement.span, source).unwrap_or(source);
                self.part(
                    text,
                    || Actor::Shell,
                    |walker| {
                        walker.redirected(&statement.redirects, source, |walker| {
                            // Its commands share the input, so none is sure to get the whole of it.
                            walker.stdin = walker.stdin.filtered();
                            failed = walker.nested(|walker| walker.compound(compound, source));
                        });
                    },
                );
            }
            Command::Function(function) if statement.redirects.is_empty() => self.define(function, source),
            Command::Binary(_) | Command::Function(_) | Command::AnonymousFunction(_) => self.misread(),
        }
        if statement.negated {
            self.join(failed.take());
        }
        failed
    }

    /// Commands joined by `&&` and `||`, or by pipes. The tree leans left, and is flattened to spare the stack.
    fn chain(&mut self, statement: &Stmt, source: &str) -> Failed {
        let is_pipe = |op| matches!(op, BinaryOp::Pipe | BinaryOp::PipeAll);
        let (mut first, mut rest) = (statement, Vec::new());
        while let Command::Binary(binary) = &first.command
            && rest.last().is_none_or(|&(op, _)| {
                is_pipe(op) == is_pipe(binary.op) && !first.negated && first.redirects.is_empty()
            })
        {
            rest.push((binary.op, &*binary.right));
            first = &binary.left;
        }
        if rest.first().is_some_and(|&(op, _)| is_pipe(op)) {
            let stages = [first].into_iter().chain(rest.into_iter().rev().map(|(_, stage)| stage));
            self.pipeline(&stages.collect::<Vec<_>>(), source);
            return None;
        }
        let mut failed = self.statement(first, source);
        for (op, next) in rest.into_iter().rev() {
            let mut skipped = failed.unwrap_or_else(|| self.scope.clone());
            if op == BinaryOp::Or {
                std::mem::swap(&mut skipped, &mut self.scope);
            }
            let next_failed =
                self.branch(|walker| walker.statement(next, source)).unwrap_or_else(|| self.scope.clone());
            if op == BinaryOp::Or {
                self.join(Some(skipped));
                failed = Some(next_failed);
            } else {
                failed = Some(self.either(skipped, next_failed));
            }
        }
        failed
    }

    /// Follows each of `stages` with the output of the one before.
    fn pipeline(&mut self, stages: &[&Stmt], source: &str) {
        let run = |walker: &mut Self, stage| walker.subshell(|walker| drop(walker.statement(stage, source)));
        let stdin = self.stdin.clone();
        for (stage, next) in stages.iter().zip(stages.iter().skip(1)) {
            self.stdin = self.capture(|walker| {
                walker.narrowed = text_at(next.span, source).is_some_and(environment::hides_credentials);
                run(walker, stage);
            });
        }
        stages.last().into_iter().for_each(|stage| run(self, stage));
        self.stdin = stdin;
    }

    /// Follows something that may be skipped. Text that it prints is then not certain either.
    fn branch<T: Default>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        if self.stdout.is_none() {
            return self.perhaps(walk);
        }
        let mut result = T::default();
        let printed = self.capture(|walker| result = walker.perhaps(walk));
        self.print(|walker| match &printed {
            // `$(cd folder && pwd)` is how scripts spell a full path.
            Stream::Text(text) if walker.folders().iter().all(|folder| folder.as_str() == text.trim_end()) => printed,
            Stream::Empty | Stream::Lines(_) => printed,
            _ => printed.changed(),
        });
        result
    }

    fn compound(&mut self, compound: &CompoundCommand, source: &str) -> Failed {
        match compound {
            CompoundCommand::BraceGroup(body) => return self.sequence(body, source),
            CompoundCommand::Time(time) => {
                return time.command.as_ref().and_then(|timed| self.statement(timed, source));
            }
            CompoundCommand::Subshell(body) => self.subshell(|walker| walker.block(body, source)),
            CompoundCommand::If(command) => self.conditional(command, source),
            CompoundCommand::For(command) => self.for_each(command, source),
            CompoundCommand::While(command) => self.guarded_loop(&command.condition, &command.body, source),
            CompoundCommand::Until(command) => self.guarded_loop(&command.condition, &command.body, source),
            CompoundCommand::ArithmeticFor(command) => {
                self.arithmetic(text_at(command.left_paren_span.merge(command.right_paren_span), source));
                self.repeat(|walker| walker.block(&command.body, source));
            }
            CompoundCommand::Case(command) => {
                self.single(&command.word, source);
                for case in &command.cases {
                    case.patterns.iter().for_each(|pattern| self.scan(text_at(pattern.span, source)));
                    let skipped = self.scope.clone();
                    self.branch(|walker| walker.block(&case.body, source));
                    self.join(Some(skipped));
                }
            }
            CompoundCommand::Arithmetic(command) => self.arithmetic(text_at(command.span, source)),
            CompoundCommand::Conditional(command) => {
                let text = text_at(command.span, source);
                self.scan(text);
                self.looks("test", text.unwrap_or(source));
            }
            CompoundCommand::Select(_)
            | CompoundCommand::Coproc(_)
            | CompoundCommand::Repeat(_)
            | CompoundCommand::Foreach(_)
            | CompoundCommand::Always(_) => self.misread(),
        }
        None
    }

    fn conditional(&mut self, command: &IfCommand, source: &str) {
        let others = command.elif_branches.iter().map(|(condition, body)| (condition, body));
        let mut ends = Vec::new();
        for (condition, body) in [(&command.condition, &command.then_branch)].into_iter().chain(others) {
            let failed = self.branch(|walker| walker.sequence(condition, source)).unwrap_or_else(|| self.scope.clone());
            self.branch(|walker| walker.block(body, source));
            ends.push(std::mem::replace(&mut self.scope, failed));
        }
        if let Some(body) = &command.else_branch {
            self.branch(|walker| walker.block(body, source));
        }
        ends.into_iter().for_each(|end| self.join(Some(end)));
    }

    fn for_each(&mut self, command: &ForCommand, source: &str) {
        let [target] = command.targets.as_slice() else { return self.misread() };
        let Some(name) = &target.name else { return self.misread() };
        let mut values = Vec::new();
        match &command.words {
            Some(words) => words.iter().for_each(|word| self.expand(word, source, &mut values)),
            None => values = self.variable(ARGUMENTS),
        }
        if values.len() > ROUNDS {
            values = vec![Stream::Lines(values.iter().map(Value::owned).collect()).any_line(name)];
        }
        let outer = self.escaped.take();
        for value in values {
            let round = |walker: &mut Self| {
                let certainty = if value.certainty == Certainty::Words { Certainty::Opaque } else { value.certainty };
                walker.assign(name, vec![Value { certainty, ..value.owned() }], false);
                walker.block(&command.body, source);
            };
            if value.certainty == Certainty::Exact {
                self.branch(round)
            } else {
                self.repeat(round)
            }
            self.join(self.escaped.clone());
        }
        self.restore_escapes(outer);
    }

    fn guarded_loop(&mut self, condition: &StmtSeq, body: &StmtSeq, source: &str) {
        self.repeat(|walker| {
            walker.block(condition, source);
            walker.escape();
            walker.block(body, source);
        });
    }

    /// Follows a loop's body until a further round would change nothing.
    fn repeat(&mut self, round: impl Fn(&mut Self)) {
        let (outer, start) = (self.escaped.take(), self.parts.len());
        for pass in 0.. {
            let (before, records) = (self.scope.clone(), self.changes.len());
            self.parts.truncate(start);
            self.branch(&round);
            self.join(self.escaped.clone());
            let after = std::mem::take(&mut self.scope);
            self.scope = self.either(before.clone(), after);
            if self.scope == before && (pass > 0 || self.changes.len() == records) || self.fuel == 0 {
                break;
            }
            if pass == 5 {
                self.unknown_target("a loop keeps changing its folder or its variables");
                break;
            }
        }
        self.restore_escapes(outer);
    }

    /// Notes that the shell may go on from here at the end of a loop or a function.
    pub(in crate::shell) fn escape(&mut self) {
        let here = self.scope.clone();
        self.escaped = Some(match self.escaped.take() {
            Some(earlier) => self.either(earlier, here),
            None => here,
        });
    }

    /// `break 2` and `return` leave more than one loop, so what escaped from an inner one counts for the outer too.
    fn restore_escapes(&mut self, outer: Option<Scope>) {
        self.escaped = match (outer, self.escaped.take()) {
            (Some(outer), Some(inner)) => Some(self.either(outer, inner)),
            (outer, inner) => outer.or(inner),
        };
    }

    fn define(&mut self, function: &FunctionDef, source: &str) {
        let (Some(name), Some(body)) = (function.static_names().next(), text_at(function.body.span, source)) else {
            return self.misread();
        };
        if self.depth == 1 && programs::find(name).is_some() {
            self.also(capability::CODE_INJECT, Some(Target::Name(name.to_string())));
        }
        self.scope.set(&format!("{name}()"), vec![Value::exact(body.to_owned())], false);
        if self.depth == 1 {
            self.uncalled.push(name.to_string());
        }
    }

    pub(in crate::shell) fn call(&mut self, name: &str, body: &Value<'_>, arguments: &[Value<'_>]) {
        let Some(body) = body.known() else { return self.computed_command("a function's body", body) };
        self.uncalled.retain(|uncalled| uncalled != name);
        let (before, escaped) = (self.scope.clone(), self.escaped.take());
        self.scope.set(ARGUMENTS, arguments.iter().map(Value::owned).collect(), false);
        self.scope.set(LOCALS, Vec::new(), false);
        self.source(body);
        let locals = self.variable(LOCALS);
        let returned = std::mem::replace(&mut self.escaped, escaped);
        self.join(returned);
        for name in locals.iter().map(|local| &*local.text).chain([ARGUMENTS, LOCALS]) {
            self.scope.restore(name, before.get(name).cloned());
        }
    }

    /// The agent's shell keeps its functions, so one that isn't called now may be called later, with any arguments.
    pub(in crate::shell) fn uncalled_functions(&mut self) {
        while let Some(name) = self.uncalled.pop() {
            if let Some(body) = self.scope.function(&name) {
                self.call(&name, &body, &[Value::new("$@", Certainty::Words)]);
            }
        }
    }
}

/// The name under which the names of a function's own variables are kept.
pub(super) const LOCALS: &str = "(local)";
