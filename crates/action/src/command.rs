//! Commands as rules speak of them.

use std::borrow::Cow;

/// What follows a program's name and subcommand.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arguments {
    /// In their usual spelling, with joined letters taken apart where the program is known.
    pub options: Vec<(Cow<'static, str>, Option<Word>)>,
    pub operands: Vec<Word>,
    /// Where the name holds several goals, as `make lint test` does, the name that each would have alone.
    pub goals: Vec<String>,
}

/// One word, after the shell has expanded it.
#[derive(Clone, Debug, PartialEq)]
pub enum Word {
    Exact(String),
    Glob(String),
    /// It could be anything.
    Computed,
}

/// A command through which another runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Caller {
    /// As in [`Actor::Program`](crate::Actor::Program).
    pub name: Cow<'static, str>,
    pub arguments: Arguments,
    /// Whether it runs a script of the project, as `npm test` does. A wrapper runs what the call itself spells out.
    pub runs_script: bool,
}

impl Word {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Exact(text) | Self::Glob(text) => Some(text),
            Self::Computed => None,
        }
    }
}

impl Arguments {
    /// Drops the operands that `name` holds beyond the program's `title`: `build` of `npm run build`.
    pub(crate) fn leave_to_name(&mut self, name: &str, title: &str) {
        let mut unclaimed: Vec<_> = name.split(' ').skip(1).collect();
        let claimed = self.operands.extract_if(.., |operand| {
            let place = unclaimed.iter().position(|word| Some(*word) == operand.text());
            place.map(|place| unclaimed.remove(place)).is_some()
        });
        let goals: Vec<_> = claimed.filter_map(|goal| Some(format!("{title} {}", goal.text()?))).collect();
        if goals.len() > 1 {
            self.goals = goals;
        }
    }
}
