//! Shell commands: text in, parts and effects out.
//!
//! A [`Walker`] follows a command as bash would run it, without running anything. `syntax` handles the language,
//! `programs` applies the tables in `knowledge/`, and `special` holds the programs that a table can't describe.

mod builtin;
mod changes;
mod environment;
mod files;
mod launch;
pub mod limits;
pub(crate) mod names;
mod programs;
mod scope;
mod script;
mod special;
mod step;
mod syntax;
mod value;

use changes::DiskChanges;
pub(crate) use programs::{Role, is_program, secret_operands};
use scope::Scope;
use step::Step;
use value::Stream;
pub(crate) use value::{Certainty, Value};

use crate::{Action, Actor, Context, Part};

/// What running `command` in bash will do.
pub fn analyze(command: &str, context: Context<'_>) -> Action {
    let mut walker = Walker::new(context);
    walker.source(command);
    walker.uncalled_functions();
    walker.run_traps(0);
    walker.into_action(command, Actor::Shell)
}

pub(crate) struct Walker<'c> {
    context: Context<'c>,
    parts: Vec<Part>,
    /// The part that is being put together.
    step: Step,
    scope: Scope,
    /// The scopes in which `break`, `continue` or `return` were met.
    escaped: Option<Scope>,
    changes: DiskChanges,
    /// The functions that were defined, and not yet called.
    uncalled: Vec<String>,
    traps: Vec<Value<'static>>,
    /// Whether `exec` has redirected the shell's own input or output.
    redirected_for_good: bool,
    /// Whether lines ended in CRLF. Some shells take the CR for part of the last word, which makes a `cd` fail.
    had_carriage_returns: bool,
    /// What each process substitution prints.
    pipes: Vec<Stream>,
    stdin: Stream,
    /// What has been printed, while a pipe, a substitution or a file takes it.
    stdout: Option<Stream>,
    /// Whether `stdout` goes to a filter that lets no credential through.
    narrowed: bool,
    /// Whether the present command may be skipped or repeated.
    unsure: bool,
    depth: usize,
    /// How much more work may be done.
    fuel: usize,
    /// The size of the largest file for which more work was allowed.
    largest_file: usize,
}

impl<'c> Walker<'c> {
    pub(crate) fn new(context: Context<'c>) -> Self {
        Self {
            context,
            parts: Vec::new(),
            step: Step::default(),
            scope: Scope::default(),
            escaped: None,
            changes: DiskChanges::default(),
            uncalled: Vec::new(),
            traps: Vec::new(),
            redirected_for_good: false,
            had_carriage_returns: false,
            pipes: Vec::new(),
            stdin: Stream::Empty,
            stdout: None,
            narrowed: false,
            unsure: false,
            depth: 0,
            fuel: limits::FUEL,
            largest_file: 0,
        }
    }

    /// All that was found. What is not yet in a part is put in a first one, of `actor`.
    pub(crate) fn into_action(mut self, text: &str, actor: Actor) -> Action {
        if self.fuel == 0 {
            self.unread("it takes too many steps to follow");
        }
        let effects = std::mem::take(&mut self.step).into_effects();
        if !effects.is_empty() || self.parts.is_empty() {
            self.parts.insert(0, Part::new(text.into(), actor, effects));
        }
        self.parts.into()
    }

    /// Takes `amount` from the work that may be done, if that much is left.
    pub(crate) fn spend(&mut self, amount: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(amount);
        self.fuel > 0
    }

    /// Allows the work that following all of a file of `bytes` may take. Reading it again earns no more.
    fn allow_for(&mut self, bytes: usize) {
        if self.fuel > 0 && bytes > self.largest_file {
            self.fuel += (bytes - self.largest_file) * limits::WORK_PER_BYTE;
            self.largest_file = bytes;
        }
    }

    /// Runs `walk` one level deeper, unless that passes a limit.
    fn nested<T: Default>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= limits::DEPTH {
            self.unread("it is nested too deeply");
            self.fuel = 0;
        }
        if !self.spend(limits::STEP_COST) {
            return T::default();
        }
        self.depth += 1;
        let result = walk(self);
        self.depth -= 1;
        result
    }

    /// Runs `walk` as something that may not happen, or happen many times.
    fn perhaps<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.unsure, true);
        let result = walk(self);
        self.unsure = before;
        result
    }

    /// Runs `walk` in a process of its own, whose folder and variables end with it.
    pub(crate) fn subshell(&mut self, walk: impl FnOnce(&mut Self)) {
        let (scope, escaped, traps) = (self.scope.clone(), self.escaped.take(), self.traps.len());
        walk(self);
        if self.traps.len() > traps {
            self.run_traps(traps);
        }
        (self.scope, self.escaped) = (scope, escaped);
    }

    /// What `walk` prints.
    fn capture(&mut self, walk: impl FnOnce(&mut Self)) -> Stream {
        let outer = (self.stdout.replace(Stream::Empty), self.narrowed);
        self.narrowed = false;
        walk(self);
        self.narrowed = outer.1;
        std::mem::replace(&mut self.stdout, outer.0).unwrap_or(Stream::Opaque)
    }

    /// Notes what the present command prints. `output` is only worked out if something takes it.
    fn print(&mut self, output: impl FnOnce(&Self) -> Stream) {
        if self.stdout.is_some() {
            let output = output(self);
            self.stdout = self.stdout.take().map(|before| before.followed_by(output));
        }
    }
}
