//! Grants, denials and saved rules.

mod book;
mod offer;
mod scope;
mod set;
mod text;

pub(crate) use book::Rulebook;
pub use offer::Offer;
pub use scope::Scope;
pub use set::{Rule, RuleSet};
pub use text::ScopeError;
