//! Holds an effect against a statement. It knows nothing of grammar.
//!
//! A permit needs a yes. A limit blocks on yes, and asks on maybe.

mod case;
mod details;
mod exception;
mod file_names;
mod files;
mod git;
mod limit;
mod names;
mod operation;
mod permit;
mod times;
mod topic;

pub(crate) use case::{Breach, Fit};
pub use case::{Case, Gap};
pub(crate) use exception::lifts;
pub(crate) use limit::hit;
pub(crate) use permit::{fit, is_groundwork};
