//! The shell's folder, variables and functions at one point of a command.

use std::rc::Rc;

use super::{Value, Walker, limits};
use crate::paths::AbsPath;

/// The name under which the positional parameters are kept.
pub(super) const ARGUMENTS: &str = "@";

/// Cheap to copy, since each branch takes one.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Scope {
    /// Every folder that the shell may be in; `None` for the one where it began.
    folders: Option<Rc<[AbsPath]>>,
    variables: Option<Rc<Vec<Rc<Variable>>>>,
    /// Whether `exit` has been passed, so that nothing follows.
    pub(super) exited: bool,
}

/// A function is kept as the variable `name()`.
#[derive(Clone, PartialEq)]
pub(super) struct Variable {
    name: String,
    /// None if it is unset, and more than one for an array.
    pub(super) values: Vec<Value<'static>>,
    exported: bool,
}

impl Scope {
    fn variables(&self) -> &[Rc<Variable>] {
        self.variables.as_deref().map_or(&[], Vec::as_slice)
    }

    fn edit(&mut self) -> &mut Vec<Rc<Variable>> {
        Rc::make_mut(self.variables.get_or_insert_default())
    }

    pub(super) fn len(&self) -> usize {
        self.variables().len()
    }

    pub(super) fn get(&self, name: &str) -> Option<&Rc<Variable>> {
        self.variables().iter().find(|variable| variable.name == name)
    }

    pub(super) fn function(&self, name: &str) -> Option<Value<'static>> {
        let found = self.variables().iter().find(|variable| variable.name.strip_suffix("()") == Some(name))?;
        found.values.first().cloned()
    }

    pub(super) fn set(&mut self, name: &str, values: Vec<Value<'static>>, export: bool) {
        let exported = export || self.get(name).is_some_and(|variable| variable.exported);
        self.restore(name, Some(Rc::new(Variable { name: name.into(), values, exported })));
    }

    pub(super) fn restore(&mut self, name: &str, variable: Option<Rc<Variable>>) {
        self.edit().retain(|variable| variable.name != name);
        self.edit().extend(variable);
    }

    /// Keeps only what a new process inherits, or nothing.
    pub(super) fn keep_exported(&mut self, keep: bool) {
        if self.variables.is_some() {
            self.edit().retain(|variable| keep && variable.exported);
        }
    }

    pub(super) fn move_to(&mut self, folders: Vec<AbsPath>) {
        self.folders = Some(folders.into());
    }

    fn folders<'a>(&'a self, start: &'a AbsPath) -> &'a [AbsPath] {
        self.folders.as_deref().unwrap_or(std::slice::from_ref(start))
    }
}

impl Walker<'_> {
    /// Allows for the walk beginning in any of `others` instead.
    pub(crate) fn may_start_in(&mut self, others: impl Iterator<Item = AbsPath>) {
        let others: Vec<_> = others.collect();
        if !others.is_empty() {
            self.join(Some(Scope { folders: Some(others.into()), ..self.scope.clone() }));
        }
    }

    pub(crate) fn folders(&self) -> &[AbsPath] {
        self.scope.folders(self.context.cwd)
    }

    /// The scope that holds whether the shell came by way of `first` or of `second`.
    pub(super) fn either(&mut self, mut first: Scope, second: Scope) -> Scope {
        match (first.exited, second.exited) {
            (true, false) => return second,
            (false, true) => return first,
            _ => {}
        }
        if first.folders != second.folders {
            let mut folders = first.folders(self.context.cwd).to_vec();
            for folder in second.folders(self.context.cwd) {
                if !folders.contains(folder) {
                    folders.push(folder.clone());
                }
            }
            if folders.len() > limits::FOLDERS {
                folders.truncate(1);
                self.unknown_target("the folder that it runs in can't be followed");
            }
            first.move_to(folders);
        }
        if first.variables != second.variables && self.spend(first.len() * second.len() / 8) {
            for variable in first.clone().variables().iter().chain(second.variables()) {
                let sides = [first.get(&variable.name), second.get(&variable.name)];
                if sides.first() != sides.last() {
                    let numbers =
                        sides.iter().all(|side| side.is_some_and(|side| side.values.iter().all(Value::is_number)));
                    let value = if numbers { Value::number() } else { Value::opaque(&variable.name) };
                    first.set(&variable.name, vec![value], false);
                }
            }
        }
        first
    }

    /// Allows for the shell having come by way of `other` instead.
    pub(super) fn join(&mut self, other: Option<Scope>) {
        if let Some(other) = other {
            let own = std::mem::take(&mut self.scope);
            self.scope = self.either(own, other);
        }
    }
}
