//! The phone protocol, with no sockets and no clock. Start at [`Phone`].
//!
//! A question becomes an ntfy notification. Each of its buttons posts a one-time code to a reply topic, which is
//! read only while a question is pending.

mod causes;
mod http;
mod notification;
mod phone;
mod settings;

pub use http::{HttpEvent, HttpRequest};
pub use notification::{Ring, Tap};
pub use phone::{Phone, PhoneEvent};
pub use settings::{DEFAULT_PRIORITY, DEFAULT_SERVER, PhoneSettings, SettingsError, new_topic, qr_code};

/// Milliseconds since 1970.
pub type Millis = u64;

/// `length` random letters and digits, of five bits each.
fn random_text(length: usize) -> Result<String, getrandom::Error> {
    let mut bytes = vec![0; length];
    getrandom::fill(&mut bytes)?;
    Ok(bytes.into_iter().filter_map(|byte| char::from_digit(u32::from(byte % 32), 32)).collect())
}
