//! A variable stands for every value that the code gives it anywhere, so no order of execution is assumed.

use super::evaluate::{Values, unknown};
use super::{Dialect, Reader, Span};
use crate::shell::Value;
use crate::words::listed;

impl Reader<'_, '_> {
    pub(super) fn uses(&self, name: &str) -> impl Iterator<Item = usize> {
        (0..self.tokens.len()).filter(move |&at| self.name(at) == Some(name) && !self.follows(at, "."))
    }

    /// Every value that the code gives to the variable `name`.
    pub(super) fn variable(&mut self, name: &str, depth: usize) -> Values {
        if !self.walker.spend(self.tokens.len() / 8) {
            return unknown();
        }
        let (mut values, mut is_set) = (Vec::new(), false);
        for at in self.uses(name).collect::<Vec<_>>() {
            if let Some(found) = self.binding(at, depth) {
                values.extend(found);
                is_set = true;
            }
            if values.iter().any(Value::is_opaque) {
                return unknown();
            }
        }
        values.dedup();
        if is_set { values } else { unknown() }
    }

    /// What the variable at `at` is given there; `None` where it is only used.
    fn binding(&mut self, at: usize, depth: usize) -> Option<Values> {
        let before = self.name(at.wrapping_sub(1));
        // The names that are set together with it, as in `a, b = …` or `for a, b in …`.
        let in_targets = |&index: &usize| {
            self.name(index).is_some_and(|name| !listed("for in of def function lambda as", name))
                || self.is(index, ',')
        };
        let first = (0..at).rev().take(16).take_while(in_targets).last().unwrap_or(at);
        let last = (at..).take(16).take_while(in_targets).last().unwrap_or(at);
        let opener = self.name(first.wrapping_sub(1 + usize::from(self.follows(first, "(["))));
        let after = last
            + 1
            + usize::from(self.follows(first, "([{") && !self.is(last + 1, '=') && self.name(last + 1).is_none());
        let is_single = !(first..=last).any(|index| self.is(index, ','));

        if opener == Some("for") && matches!(self.name(after), Some("in" | "of")) {
            let end = self.until(after + 1, ":;");
            let end = (after + 1..end).find(|&index| matches!(self.name(index), Some("if" | "for"))).unwrap_or(end);
            return Some(match self.reference(after + 1) {
                Some((walk, open)) if walk == "os.walk" && at == first => {
                    let top =
                        self.items(open).0.first().map_or_else(unknown, |top| self.expression(top.clone(), depth));
                    top.iter().map(|top| top.child(&Value::glob("**"))).collect()
                }
                Some((walk, _)) if walk == "os.walk" => vec![Value::glob("*")],
                _ if self.name(after + 1) == Some("enumerate") && last == first + 2 && at == last => {
                    self.items(after + 2).0.first().map_or_else(unknown, |items| self.expression(items.clone(), depth))
                }
                _ if is_single => self.expression(after + 1..end, depth),
                _ => unknown(),
            });
        }
        if let Some(given) = self.parameter(at, depth) {
            return Some(given);
        }
        if before == Some("as") {
            let start = self.object_start(at - 1);
            return Some(self.expression(start..at - 1, depth));
        }
        if self.is(at + 1, '.')
            && self.name(at + 2).is_some_and(|method| listed("append push add extend insert unshift", method))
        {
            let added = self.items(at + 3).0.pop()?;
            return Some(self.expression(added, depth));
        }
        if self.assigns(at + 1)
            && !self.is(at + 2, '>')
            && (is_single || self.dialect == Dialect::JavaScript)
            && !self.follows(at, "(")
        {
            let end = self.until(at + 2, if self.dialect == Dialect::Python { ";" } else { ";," });
            return Some(self.expression(at + 2..end, depth));
        }
        let is_keyword_argument = self.assigns(at + 1) && !self.is(at + 2, '>') && self.follows(at, "(,") && {
            let end = self.until(at, ";");
            self.is(end, ')')
        };
        let index_end = if self.is(at + 1, '[') { self.items(at + 1).1 } else { at + 1 };
        let is_changed =
            self.assigns(index_end) || "+/%*:".chars().any(|mark| self.is(at + 1, mark)) && self.assigns(at + 2);
        let is_annotated = self.is(at + 1, ':') && (at == 0 || self.follows(at, ";"));
        let is_unpacked = self.assigns(after)
            && (self.follows(first, ";:")
                || first == 0
                || after > last + 1 && opener.is_none_or(|word| listed("const let var", word))
                || self.is(after + 1, '>'));
        (is_changed && !is_keyword_argument || is_annotated || is_unpacked || opener == Some("lambda")).then(unknown)
    }

    /// What the callers pass, if `at` is a parameter of a function.
    fn parameter(&mut self, at: usize, depth: usize) -> Option<Values> {
        let open = (0..at).rev().take(64).take_while(|&index| !self.is(index, ';')).find(|&index| {
            self.is(index, '(')
                && [1, 2].iter().any(|back| matches!(self.name(index.wrapping_sub(*back)), Some("def" | "function")))
        })?;
        let (parameters, end) = self.items(open);
        if at >= end {
            return None;
        }
        let (Some(position), Some(function)) =
            (parameters.iter().position(|parameter| parameter.start == at), self.name(open - 1))
        else {
            return self.follows(at, "*.").then(unknown);
        };
        let calls: Vec<_> =
            (0..self.tokens.len()).filter(|&index| self.name(index) == Some(function) && index != open - 1).collect();
        let mut values = Vec::new();
        for call in calls {
            let arguments =
                if self.is(call + 1, '(') && !self.follows(call, ".") { self.items(call + 1).0 } else { Vec::new() };
            let is_plain = |argument: &Span| !self.is(argument.start + 1, '=') && !self.is(argument.start, '*');
            match arguments.get(position).filter(|_| arguments.iter().take(position + 1).all(is_plain)) {
                Some(argument) => values.extend(self.expression(argument.clone(), depth)),
                None => return Some(unknown()),
            }
        }
        Some(if values.is_empty() { unknown() } else { values })
    }
}
