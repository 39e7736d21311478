//! The question that matching answers, and its answers.

use std::cell::OnceCell;

use hermes_gate_action::paths::Files;
use hermes_gate_action::words::{listed, name_words};
use hermes_gate_action::{Act, Action, Actor, Context, Effect, Part};

use super::file_names::FileNames;
use super::operation::Operation;

/// One effect of a call, with its surroundings.
pub struct Case<'a> {
    pub(crate) action: &'a Action,
    pub(crate) part: &'a Part,
    pub(crate) effect: &'a Effect,
    pub(crate) context: Context<'a>,
    pub(crate) is_ordinary: bool,
    operation: OnceCell<Operation<'a>>,
    names: OnceCell<FileNames>,
    branch: OnceCell<Option<String>>,
}

impl<'a> Case<'a> {
    /// `effect` is one that `part` of `action` has.
    pub fn new(action: &'a Action, part: &'a Part, effect: &'a Effect, context: Context<'a>) -> Self {
        Self {
            action,
            part,
            effect,
            context,
            is_ordinary: false,
            operation: OnceCell::new(),
            names: OnceCell::new(),
            branch: OnceCell::new(),
        }
    }

    /// Says whether the effect is ordinary work, which a request may bring with it.
    #[must_use]
    pub fn ordinary(self, is_ordinary: bool) -> Self {
        Self { is_ordinary, ..self }
    }

    pub(super) fn operation(&self, act: &'a Act) -> &Operation<'a> {
        self.operation.get_or_init(|| Operation::new(self.action, self.part, act))
    }

    pub(super) fn file_names(&self, files: &Files) -> &FileNames {
        self.names.get_or_init(|| FileNames::of(files, self.context))
    }

    /// The branch that a bare `git push` or a commit goes to.
    pub(super) fn current_branch(&self, operation: &Operation<'_>) -> Option<&str> {
        let read = || {
            let (root, _) = self.context.layout.root_of(self.context.cwd)?;
            let head = self.context.disk.read(root.join(".git/HEAD").as_str(), 1024)?;
            Some(head.trim().strip_prefix("ref: refs/heads/")?.into())
        };
        let is_implied = operation.family == "git" && operation.branches().all(|branch| branch == "HEAD");
        is_implied.then(|| self.branch.get_or_init(read).as_deref()).flatten()
    }

    /// Whether the part moves or renames files.
    pub(super) fn moves_files(&self) -> bool {
        let name = match &self.part.actor {
            Actor::Program(name) => name,
            Actor::Tool(name) => name.as_str(),
            _ => "",
        };
        name_words(name).iter().any(|word| listed("mv move rename", word))
    }

    /// The acts of the same part.
    pub(super) fn acts(&self) -> impl Iterator<Item = &'a Act> + use<'a> {
        self.part.effects.iter().filter_map(|effect| if let Effect::Act(act) = effect { Some(act) } else { None })
    }
}

/// How an effect fits a permit, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    No,
    /// It is the deed that was asked for, but for this.
    Maybe(Gap),
    /// The user named no recipient, or the call shows none.
    Unbound,
    Yes,
    /// The user's words name its very target and, for a payment, its amount.
    Named,
}

/// Whether an effect is what a limit forbids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Breach {
    No,
    Maybe,
    Yes,
}

impl From<bool> for Breach {
    fn from(is_hit: bool) -> Self {
        if is_hit { Self::Yes } else { Self::No }
    }
}

/// What a call has that the request for it hasn't.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Recipient,
    Target,
    /// The user described the thing to destroy, and the call has only its id.
    Described,
    Amount,
    Time,
    Setting,
    /// A scheduled job would do more than the user said.
    Job,
    /// The words may not ask for it, or not now.
    Intent,
}

impl Gap {
    /// Goes on from "you said …, but".
    pub fn clause(self) -> &'static str {
        match self {
            Self::Recipient => "didn't name this recipient",
            Self::Target => "didn't name this target",
            Self::Described => "the gate can't tell that this is the one you meant",
            Self::Amount => "didn't name this amount",
            Self::Time => "named another date or time",
            Self::Setting => "didn't ask for it with these settings",
            Self::Job => "the job would do more than that",
            Self::Intent => "that may not mean now",
        }
    }
}
