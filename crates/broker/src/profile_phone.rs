//! The phone settings of a Hermes profile, where the `ntfy-approval` plugin keeps them too.

use hermes_gate_action::paths::{AbsPath, Disk};
use hermes_gate_ntfy::{DEFAULT_PRIORITY, DEFAULT_SERVER, PhoneSettings};
use serde::Deserialize;
use serde_json::Value;

/// What a profile sets, as text. It holds secrets, so it can't be printed.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProfilePhone {
    transport: Option<String>,
    pub server: Option<String>,
    pub topic: Option<String>,
    pub token: Option<String>,
    priority: Option<String>,
    send_command: Option<String>,
}

impl ProfilePhone {
    /// The error names the file that can't be read, and the cause.
    pub fn read(hermes_home: &AbsPath, disk: &dyn Disk) -> Result<Self, String> {
        let config = hermes_gate_policy::read_yaml(&hermes_home.join("config.yaml"), disk)?;
        let mut env = hermes_gate_policy::read_dotenv(&hermes_home.join(".env"), disk)?;
        let mut variable = |name| env.remove(name).filter(|value: &String| !value.is_empty());
        let text = |pointer: &str| match config.pointer(pointer)? {
            Value::Null => None,
            Value::String(text) => Some(text.clone()),
            other => Some(other.to_string()),
        };
        let setting = |name| text(&format!("/plugins/entries/ntfy-approval/settings/{name}"));
        Ok(Self {
            transport: text("/security/approval/transport"),
            server: setting("server"),
            topic: variable("NTFY_APPROVAL_TOPIC"),
            token: variable("NTFY_APPROVAL_TOKEN"),
            priority: setting("priority"),
            send_command: setting("send_command"),
        })
    }

    /// Whether the profile's questions go to the phone.
    pub fn is_on(&self) -> bool {
        given(&self.transport).is_some_and(|name| name.eq_ignore_ascii_case("ntfy"))
    }

    /// With the defaults for what it doesn't set.
    pub fn settings(&self) -> PhoneSettings {
        PhoneSettings {
            server: given(&self.server).unwrap_or(DEFAULT_SERVER).into(),
            topic: given(&self.topic).unwrap_or_default().into(),
            token: given(&self.token).map(String::from),
            priority: given(&self.priority).unwrap_or(DEFAULT_PRIORITY).into(),
            send_command: given(&self.send_command).is_none_or(|value| value.eq_ignore_ascii_case("true")),
        }
    }
}

fn given(value: &Option<String>) -> Option<&str> {
    value.as_deref().map(str::trim).filter(|text| !text.is_empty())
}
