//! The phone protocol, with no sockets and no clock. Start at [`Phone`].

use serde::{Deserialize, Serialize};

/// Milliseconds since 1970.
pub type Millis = u64;

/// A request for the host to send. Redirects are never followed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct HttpRequest {
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
}

/// What the host reports about a request: its status, each line of its body as it comes, then the end or a failure.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum HttpEvent {
    Status { code: u16 },
    Line { text: String },
    End,
    Failed { cause: String },
}

#[derive(Clone, PartialEq, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PhoneSettings {
    pub server: String,
    pub topic: String,
    pub token: Option<String>,
    pub priority: String,
    pub send_command: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(String);

/// One question for the phone. Its texts are not redacted yet.
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub id: u32,
    pub reason: String,
    /// The reason in words that name no command, path or argument.
    pub bare_reason: String,
    pub command: String,
    pub deadline: Millis,
    pub offer_session: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tap {
    Once,
    Session,
    Deny,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PhoneEvent {
    Http {
        id: u32,
        request: HttpRequest,
    },
    Abort {
        id: u32,
    },
    Delivered {
        question: u32,
    },
    Tapped {
        question: u32,
        tap: Tap,
    },
    /// The question can't be delivered, and is forgotten. The cause holds no secret.
    Failed {
        question: u32,
        cause: String,
    },
}

/// The questions that are on one phone. After each input, drain [`Self::poll`] and read [`Self::poll_timeout`].
pub struct Phone {}

impl Phone {
    pub fn new(_settings: PhoneSettings) -> Result<Self, SettingsError> {
        Err(SettingsError("the phone is not built yet".into()))
    }

    pub fn ring(&mut self, _question: Question, _now: Millis) {}

    pub fn withdraw(&mut self, _question: u32, _now: Millis) {}

    pub fn handle_http(&mut self, _id: u32, _event: HttpEvent, _now: Millis) {}

    pub fn handle_timeout(&mut self, _now: Millis) {}

    pub fn poll(&mut self) -> Option<PhoneEvent> {
        None
    }

    pub fn poll_timeout(&self) -> Option<Millis> {
        None
    }
}

/// A fresh random topic.
pub fn new_topic() -> Result<String, SettingsError> {
    Err(SettingsError("the phone is not built yet".into()))
}

/// The QR code that subscribes a phone, as rows of dark modules.
pub fn qr_code(_server: &str, _topic: &str) -> Result<Vec<Vec<bool>>, SettingsError> {
    Err(SettingsError("the phone is not built yet".into()))
}
