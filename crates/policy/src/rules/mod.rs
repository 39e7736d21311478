//! Rules: one language and one matcher for grants, saved rules and the policy files.
//!
//! Text (`parse`) or a card's answer (`offer`) becomes a [`Rule`], which is a list of [`Scope`]s. A [`RuleSet`] indexes
//! them, and `book` looks a call's effects up in the sets of all layers.

mod book;
mod command;
mod grant;
mod key;
mod offer;
mod parse;
mod preview;
mod rule;
mod saved;
mod scope;
mod set;
mod shelf;
mod spelling;
mod target;
mod text;

pub(crate) use book::Rulebook;
pub(crate) use grant::Nearness;
pub use offer::Offer;
pub use parse::RuleError;
pub use preview::Preview;
pub use rule::{Layer, Origin, Rule};
pub use saved::{Saved, SavedRule, Terms};
pub use scope::Scope;
pub use set::RuleSet;
pub(crate) use shelf::Hit;
