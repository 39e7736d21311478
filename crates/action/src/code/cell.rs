//! The code of `execute_code`, whose Python may keep the names and the folder that earlier calls left.

use std::collections::BTreeSet;

use super::{Dialect, Reader, Strictness, api, with_reader};
use crate::paths::{AbsPath, Footprint, Trace};
use crate::shell::Walker;
use crate::words::listed;
use crate::{Action, Actor, Context, capability};

/// Python's keywords and its built-in names in lower case. Those with a capital are constants and exceptions.
const BUILT_IN: &str = "and as assert async await break case class continue def del elif else except finally for from global if \
    import in is lambda match nonlocal not or pass raise return try while with yield _ abs aiter all anext any ascii bin bool \
    breakpoint bytearray bytes callable chr classmethod compile complex delattr dict dir divmod enumerate eval exec exit filter \
    float format frozenset getattr globals hasattr hash help hex id input int isinstance issubclass iter len list locals map \
    max memoryview min next object oct open ord pow print property quit range repr reversed round set setattr slice sorted \
    staticmethod str sum super tuple type vars zip";
/// How many tokens back the word is looked for that binds a name, as `for` and `def` do.
const STATEMENT_TOKENS: usize = 128;

/// What `source` will do. The tools that it calls are gated on their own.
pub(crate) fn cell(source: &str, context: Context<'_>) -> Action {
    let (mut walker, left) = (Walker::new(context), context.footprint);
    walker.does(capability::CODE_RUN);
    walker.may_start_in(left.entered.iter().flatten().filter_map(|folder| AbsPath::new(folder)));
    if left.entered.contains(&None) {
        walker.unknown_code("earlier code moved to a folder that can't be worked out");
    }
    let mut leaves = Vec::new();
    with_reader(&mut walker, Dialect::Python, source, &[], Strictness::Inline, |reader| {
        leaves = reader.read_cell(left)
    });
    let mut action = walker.into_action(source, Actor::Inline);
    if let Some(own) = action.parts.first_mut() {
        own.leaves = leaves;
    }
    action
}

impl<'a> Reader<'a, '_> {
    /// Reads the code with the names in `left`, and gives what it leaves in its turn.
    fn read_cell(&mut self, left: &Footprint) -> Vec<Trace> {
        let names = self.names();
        let earlier = left.imported.iter().filter_map(|(name, meaning)| Some((*names.get(name.as_str())?, meaning)));
        earlier.for_each(|(name, meaning)| self.bind(name, meaning.clone()));
        let known = self.imports.len();

        for name in self.unbound() {
            if !self.imports.iter().any(|(local, _)| *local == name) {
                self.doubt(|| format!("its code uses `{name}`, which earlier code may have set to anything"));
                // Most likely it is the module of that name, whose effects a denial must see.
                self.imports.extend(api::is_guarded(Dialect::Python, name).then(|| (name, name.into())));
            }
        }
        self.read();

        let imported = self.imports.iter().skip(known);
        let imported =
            imported.map(|(name, meaning)| Trace::Imported { name: (*name).into(), meaning: meaning.clone() });
        imported.chain(self.entered.drain(..).map(Trace::Entered)).collect()
    }

    fn names(&self) -> BTreeSet<&'a str> {
        (0..self.tokens.len()).filter_map(|at| self.name(at)).collect()
    }

    /// The names that the code uses, and nowhere gives a value.
    fn unbound(&self) -> Vec<&'a str> {
        let (mut used, mut bound) = (BTreeSet::new(), BTreeSet::new());
        for at in (0..self.tokens.len()).filter(|&at| !self.follows(at, ".") && !self.is_format(at)) {
            let Some(name) = self.name(at).filter(|name| !is_built_in(name) && !bound.contains(name)) else { continue };
            if self.is_bound(at) {
                bound.insert(name)
            } else {
                used.insert(name)
            };
        }
        used.difference(&bound).copied().collect()
    }

    /// Whether the token at `at` says how a value is printed, as in `{name!r}`, `{count:,d}` and `{day:%Y}`.
    fn is_format(&self, at: usize) -> bool {
        let ends_field = self.is(at + 1, ')') && self.is(at + 2, '+');
        self.name(at).is_some_and(|name| name.len() == 1)
            && !"(.[".chars().any(|mark| self.is(at + 1, mark))
            && (self.follows(at, "!%") || self.follows(at, ":,") && ends_field)
    }

    fn is_bound(&self, at: usize) -> bool {
        let is_target = |&index: &usize| {
            self.name(index).is_some_and(|name| name != "in") || ",()*".chars().any(|mark| self.is(index, mark))
        };
        let is_used_here = self.is(at + 1, '(') || self.is(at + 1, '.') || self.is(at + 1, '[');
        let after = (at..).take(STATEMENT_TOKENS).find(|index| !is_target(index)).unwrap_or(at);
        let is_assigned =
            self.assigns(after) || self.is(at + 1, ':') && (self.follows(at, ";") || at == 0 || self.assigns(at + 2));
        let statement = (0..at).rev().take(STATEMENT_TOKENS).take_while(|&index| !self.is(index, ';'));
        let opener =
            statement.filter_map(|index| self.name(index)).find(|word| listed("import from def for in lambda", word));
        matches!(self.name(at.wrapping_sub(1)), Some("as" | "def" | "class" | "import" | "from"))
            || !is_used_here && (is_assigned || opener.is_some_and(|word| word != "in"))
    }
}

fn is_built_in(name: &str) -> bool {
    let is_exception =
        ["Error", "Exception", "Warning", "Exit", "Interrupt", "Iteration"].iter().any(|end| name.ends_with(end));
    listed(BUILT_IN, name) || listed("True False None NotImplemented", name) || is_exception || name.starts_with("__")
}
