//! What programs do, from the tables in `knowledge/`. The build script compiles those to the types here.

mod arguments;
mod invocation;
mod roles;
mod secrets;

pub(super) use invocation::Invocation;
pub(crate) use roles::Role;
pub(super) use roles::is_plain_file;
pub(crate) use secrets::secret_operands;

use super::special::Special;
use super::{Value, Walker, names};
use crate::{Actor, Class, Risk, Target, capability};

include!(concat!(env!("OUT_DIR"), "/programs.rs"));

/// A program or one of its subcommands.
pub(super) struct Rule {
    /// A subcommand's names: `a|b` are spellings of one, and `*` stands for any text.
    names: &'static str,
    facts: &'static [Fact],
    options: &'static [Opt],
    subcommands: &'static [Rule],
    /// Rules whose options and subcommands it also has.
    templates: &'static [&'static Rule],
}

/// An option; or, named `~`, a condition on the operands.
struct Opt {
    name: &'static str,
    /// Its first spelling in the table.
    usual: &'static str,
    takes: Takes,
    facts: &'static [Fact],
}

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    Value,
    /// A value only in the same word, as `sed -i.bak`.
    Attached,
}

#[derive(Clone, Copy)]
enum Fact {
    /// The other facts hold only if the value fits this pattern.
    When(&'static str),
    Capability(&'static str),
    Risk(Risk),
    Summary(&'static str),
    Operands(&'static Operands),
    /// What the option's value is.
    Value(Role),
    Special(Special),
    Trait(Trait),
}

struct Operands {
    roles: &'static [Role],
    /// The index of the role that takes any number of operands.
    repeated: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trait {
    /// Its options also hold for its subcommands.
    Shared,
    /// Its long options have one dash, so letters are not joined.
    Long,
    /// Its options end at the first operand.
    Stop,
    /// Any number of nouns may stand ahead of the subcommand.
    Verbs,
    /// The first role is not filled by an operand.
    Shift,
    /// What it reads or checks, it also changes.
    InPlace,
    Recursive,
    /// It skips hidden files, unless it also has `Hidden`.
    Unhidden,
    Hidden,
    /// With no operand, it works on the present folder.
    Here,
    /// It prints some of the lines that it gets.
    Filter,
    /// It prints the names of files under its operands.
    Names,
    /// It prints lines with their numbers ahead of them.
    Numbered,
    /// It prints a number.
    Number,
    /// It prints one word that names no other folder.
    Word,
    /// It prints shell text that only puts tools on the path, for `eval`.
    SetsUp,
    /// It prints something else than the traits above say.
    Alters,
    /// It only lists its tasks.
    Lists,
    /// Words such as `node@22` may stand ahead of its command.
    Versions,
    /// It is no more than the command that it launches.
    Wrapper,
    /// A development tool that a project installs, so `npx` or `python -m` runs that very tool.
    Tool,
    /// Other programs add subcommands to it, and it holds no credentials that they could use.
    Plugins,
    /// A script that projects carry by this name.
    Launcher,
    /// It leaves the folder that it runs in alone.
    Anywhere,
    /// What it reads from its input is a secret.
    SecretInput,
    /// What it is aimed at can't be worked out.
    Unknown,
    /// It runs code that the gate can't read.
    Unreadable,
}

/// The usual name of the program `name`, and its rule.
pub(super) fn find(name: &str) -> Option<(&'static str, &'static Rule)> {
    let index = PROGRAMS.binary_search_by(|(known, ..)| known.bytes().cmp(name.bytes())).ok()?;
    PROGRAMS.get(index).map(|&(_, usual, rule)| (usual, rule))
}

pub(crate) fn is_program(name: &str) -> bool {
    find(name).is_some()
}

impl Rule {
    pub(super) fn has(&self, wanted: Trait) -> bool {
        self.facts.iter().any(|fact| matches!(fact, Fact::Trait(found) if *found == wanted))
    }

    fn with_templates(&'static self) -> impl Iterator<Item = &'static Self> {
        [self].into_iter().chain(self.templates.iter().copied())
    }
}

impl Opt {
    /// What its value is.
    fn role(&self) -> Option<Role> {
        self.facts.iter().find_map(|fact| if let Fact::Value(role) = fact { Some(*role) } else { None })
    }

    fn pattern(&self) -> Option<&'static str> {
        if let Some(Fact::When(pattern)) = self.facts.first() { Some(pattern) } else { None }
    }
}

impl Walker<'_> {
    /// Adds the parts of a call of a known program. `text` is the command as written.
    pub(super) fn program(&mut self, (name, rule): (&'static str, &'static Rule), arguments: &[Value<'_>], text: &str) {
        let call = Invocation::read(name, rule, arguments, text);
        self.part(
            text,
            || Actor::Program(call.title.clone()),
            |walker| {
                walker.subshell(|walker| walker.invoke(&call));
                walker.step.arguments = call.spelled();
                if let Some(Actor::Program(name)) = &walker.step.actor {
                    walker.step.arguments.leave_to_name(name, &call.title);
                }
            },
        );
    }

    /// A migration is ordinary on the development database alone: not with `RAILS_ENV=production` or `prod.conf`.
    fn heed_stage(&mut self, call: &Invocation<'_>) {
        let has =
            |words| call.arguments.iter().any(|word| !word.text.contains(' ') && names::mentions(words, &word.text));
        let migrates = self.step.act.as_ref().is_some_and(|act| {
            act.capability == capability::DATABASE_WRITE
                || act.capability == capability::CODE_RUN && call.has(Trait::Launcher) && has("migrate seed")
        });
        if migrates && has(names::SHARED_STAGES) {
            self.raise(Risk::Outward, "migrates a database that others use");
        }
    }

    fn invoke(&mut self, call: &Invocation<'_>) {
        let start = self.parts.len();
        if call.asks_for_help {
            self.does(capability::SYSTEM_READ);
            return self.print(|walker| walker.stdin.changed());
        }
        self.step.act = call.act();
        if let Some(why) = call.doubt() {
            self.unknown(why);
        }
        self.options(call);
        self.operands(call);
        if let Some(special) = call.special {
            self.special(special, call);
        }

        self.heed_stage(call);

        if self.step.actor == Some(Actor::Inline) {
            // Grants and denials know inline code by its text, which must not depend on how it is wrapped.
            self.step.text =
                Some(call.unwrapped() + &self.step.code.take().map_or(String::new(), |code| format!("\n{code}")));
        }

        if call.has(Trait::Wrapper) && self.parts.len() > start {
            return self.hand_over(start);
        }
        match &self.step.act {
            Some(act) if act.risk == Risk::Ordinary && !call.has(Trait::Anywhere) => {
                self.works_here(act.class == Class::Execution || act.capability == capability::PACKAGE_INSTALL);
            }
            // `cd infra/prod && terraform apply` says where it deploys only by its folder.
            Some(act) if act.capability == capability::DEPLOY_RUN => {
                let moved = self.folders().iter().filter(|folder| !self.context.layout.roots.contains(folder));
                let names: Vec<_> = moved.map(|folder| Target::Name(folder.name().into())).collect();
                self.step.targets.extend(names);
            }
            None if self.step.effects.is_empty() && self.parts.len() == start => self.does(capability::TEXT_PROCESS),
            _ => {}
        }
        if !call.special.is_some_and(Special::prints) {
            self.print(|walker| walker.output(call));
        }
    }
}
