//! The policy that the user's own words give. Start at [`TaskPolicy`]. This crate does no I/O and reads no clock.
//!
//! Work flows one way. `read` (offline) and `model` (a model's draft, checked) turn text into a `statement`, and know
//! nothing of effects. `fit` holds an effect against a statement, and knows nothing of grammar. Both take their
//! vocabulary from the tables in `words`. `store`, `followup` and `standing` keep and weigh one chat's statements.

mod deed;
mod entry;
mod fit;
mod followup;
mod lines;
mod model;
mod policy;
mod private;
mod read;
mod standing;
mod statement;
mod store;
mod upgrade;
mod words;

pub use entry::Amendment;
pub use fit::{Case, Gap};
pub use lines::{LineKind, TaskLine};
pub use model::{Draft, INSTRUCTIONS};
pub use policy::{MAX_MESSAGE_BYTES, TaskPolicy, Terms};
pub use standing::Standing;
pub use upgrade::from_version_1;

/// Milliseconds since 1970.
pub type Millis = u64;
