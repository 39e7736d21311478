//! `env`, `printenv`, `kill` and `chmod`.

use crate::shell::programs::{Invocation, Trait};
use crate::shell::{Role, Value, Walker, names};
use crate::{Target, capability};

impl Walker<'_> {
    /// `env`, and the wrappers that also take `NAME=value` ahead of their command.
    pub(super) fn env(&mut self, call: &Invocation<'_>) {
        let is_pair = |word: &&Value<'_>| {
            word.text == "-" || word.text.split_once('=').is_some_and(|(name, _)| !name.contains(['/', '$', ' ']))
        };
        let (pairs, words) = call.operands.split_at(call.operands.iter().take_while(is_pair).count());
        if call.has_options() || call.title != "env" {
            self.scope.keep_exported(false);
        }
        pairs.iter().for_each(|pair| self.assign_pair(pair, true));
        match call.value("-S") {
            Some(first) => self.operand(Role::Shell, &Value::joined([first].into_iter().chain(words))),
            None if words.is_empty() && call.title == "env" => self.print_environment(),
            None if call.title == "cross-env-shell" || call.flag("-s") => {
                self.operand(Role::Shell, &Value::joined(words))
            }
            None => self.launch(words, call.text),
        }
    }

    pub(super) fn printenv(&mut self, call: &Invocation<'_>) {
        if call.operands.is_empty() {
            self.print_environment();
        }
        for name in call.operands.iter().filter(|name| name.is_opaque() || names::is_secret(&name.text)) {
            self.also(capability::SECRET_READ, Some(Target::Name(name.text.to_string())));
        }
    }

    pub(super) fn kill(&mut self, call: &Invocation<'_>) {
        // After the signal, a word such as `-1` means many processes.
        let has_group = call.arguments.iter().skip(1).any(|word| word.text.starts_with('-'));
        if !has_group
            && !call.operands.is_empty()
            && call.operands.iter().all(|job| job.known().is_some_and(|job| job.starts_with('%')))
        {
            self.lower("stops a job that this shell started");
        }
    }

    pub(super) fn chmod(&mut self, call: &Invocation<'_>) {
        let is_mode = |word: &&Value<'_>| {
            word.text.strip_prefix('-').is_some_and(|rights| rights.bytes().all(|right| b"rwxX".contains(&right)))
        };
        let mode = call
            .operands
            .first()
            .filter(|_| !call.flag("--reference") && !call.arguments.iter().any(|word| is_mode(&word)));
        let opens = |clause: &str| match clause.split_once(['+', '=']) {
            Some((who, rights)) => rights.contains('s') || rights.contains('w') && who.contains(['o', 'a']),
            None => u32::from_str_radix(clause, 8).is_ok_and(|bits| bits & 0o6002 != 0 || bits & 0o400 == 0),
        };
        if mode.is_some_and(|mode| mode.is_opaque() || mode.text.split(',').any(opens)) {
            self.does(capability::ACCESS_CHANGE);
        }
        call.operands
            .iter()
            .skip(usize::from(mode.is_some()))
            .for_each(|name| self.write(name, call.has(Trait::Recursive), None));
    }
}
