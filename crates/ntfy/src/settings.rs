//! Where the notifications go.

use serde::Deserialize;
use url::Url;

use crate::HttpRequest;

pub const DEFAULT_SERVER: &str = "https://ntfy.sh";
pub const DEFAULT_PRIORITY: &str = "high";

const PRIORITIES: [&str; 5] = ["min", "low", "default", "high", "urgent"];
/// A shorter topic can be guessed.
const SAFE_TOPIC: usize = 16;
/// ntfy's limit is 64, and the reply topic is six longer.
const LONGEST_TOPIC: usize = 58;
const LONGEST_SERVER: usize = 500;

/// It holds secrets, so it can't be printed.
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

/// No message repeats the topic or the token.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum SettingsError {
    #[error("the server must be an http or https address with no password or query, such as {DEFAULT_SERVER}")]
    Server,
    #[error("no topic is set")]
    NoTopic,
    #[error("a topic may hold only letters, digits, - and _")]
    TopicCharacters,
    #[error("the topic is over {LONGEST_TOPIC} characters, so its reply topic can't exist")]
    TopicTooLong,
    #[error("the topic is under {SAFE_TOPIC} characters and there is no token, so others could guess it")]
    TopicTooShort,
    #[error("the token holds a space or a character that is not ASCII")]
    Token,
    #[error("the priority must be min, low, default, high or urgent")]
    Priority,
    #[error("the system gives no random numbers")]
    Random,
}

/// Settings that have been checked.
pub(crate) struct Channel {
    /// With no slash at its end.
    pub(crate) server: String,
    pub(crate) topic: String,
    pub(crate) token: Option<String>,
    pub(crate) priority: usize,
    pub(crate) send_command: bool,
}

impl Channel {
    pub(crate) fn new(settings: PhoneSettings) -> Result<Self, SettingsError> {
        let token = settings.token.map(|token| token.trim().to_owned()).filter(|token| !token.is_empty());
        let topic = topic(&settings.topic)?;
        if token.as_ref().is_some_and(|token| !token.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(SettingsError::Token);
        }
        if token.is_none() && topic.len() < SAFE_TOPIC {
            return Err(SettingsError::TopicTooShort);
        }
        let priority = PRIORITIES.iter().position(|name| name.eq_ignore_ascii_case(settings.priority.trim()));
        Ok(Self {
            server: server(&settings.server)?.as_str().trim_end_matches('/').to_owned(),
            topic: topic.to_owned(),
            token,
            priority: priority.ok_or(SettingsError::Priority)? + 1,
            send_command: settings.send_command,
        })
    }

    /// Whether only the server's access control keeps others from reading the topic.
    pub(crate) fn is_guessable(&self) -> bool {
        self.topic.len() < SAFE_TOPIC
    }

    pub(crate) fn reply_url(&self) -> String {
        format!("{}/{}-reply", self.server, self.topic)
    }

    pub(crate) fn request(&self, method: &str, url: String, body: Option<String>) -> HttpRequest {
        let headers = self.token.iter().map(|token| ("Authorization".into(), format!("Bearer {token}"))).collect();
        HttpRequest { method: method.into(), url, headers, body }
    }

    /// `text` without the token, or a topic that is a secret.
    pub(crate) fn conceal(&self, text: &str) -> String {
        let secrets = self.token.iter().chain((!self.is_guessable()).then_some(&self.topic));
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "[redacted]"))
    }
}

fn server(text: &str) -> Result<Url, SettingsError> {
    let is_plain = |url: &Url| {
        url.username().is_empty() && url.password().is_none() && url.query().is_none() && url.fragment().is_none()
    };
    let is_fit =
        |url: &Url| matches!(url.scheme(), "http" | "https") && is_plain(url) && url.as_str().len() <= LONGEST_SERVER;
    Url::parse(text.trim()).ok().filter(is_fit).ok_or(SettingsError::Server)
}

fn topic(text: &str) -> Result<&str, SettingsError> {
    match text.trim() {
        "" => Err(SettingsError::NoTopic),
        topic if !topic.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)) => {
            Err(SettingsError::TopicCharacters)
        }
        topic if topic.len() > LONGEST_TOPIC => Err(SettingsError::TopicTooLong),
        topic => Ok(topic),
    }
}

/// A fresh topic, with 160 random bits.
pub fn new_topic() -> Result<String, SettingsError> {
    Ok(format!("hermes-{}", crate::random_text(32).map_err(|_| SettingsError::Random)?))
}

/// The QR code that subscribes the ntfy app to a topic, as rows of dark modules.
pub fn qr_code(server_url: &str, topic_name: &str) -> Result<Vec<Vec<bool>>, SettingsError> {
    let server = server(server_url)?;
    let query = if server.scheme() == "http" { "?secure=false" } else { "" };
    let link =
        format!("ntfy://{}{}/{}{query}", server.authority(), server.path().trim_end_matches('/'), topic(topic_name)?);
    let code = qrcodegen::QrCode::encode_text(&link, qrcodegen::QrCodeEcc::Low).map_err(|_| SettingsError::Server)?;
    Ok((0..code.size()).map(|y| (0..code.size()).map(|x| code.get_module(x, y)).collect()).collect())
}
