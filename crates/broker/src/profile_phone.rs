//! The phone settings of a Hermes profile, where the `ntfy-approval` plugin keeps them too.

use hermes_gate_action::paths::{AbsPath, Disk};
use serde_json::Value;

/// What a profile sets. It holds secrets, so it can't be printed.
#[derive(Default)]
pub struct ProfilePhone {
    pub server: Option<String>,
    pub topic: Option<String>,
    pub token: Option<String>,
    pub priority: Option<String>,
    pub send_command: Option<bool>,
    /// Whether `security.approval.transport` is `ntfy`.
    pub enabled: bool,
}

impl ProfilePhone {
    /// The error names the file that can't be read, and the cause.
    pub fn read(hermes_home: &AbsPath, disk: &dyn Disk) -> Result<Self, String> {
        let path = hermes_home.join("config.yaml");
        let config = hermes_gate_policy::read_yaml(&path, disk)?;
        let mut env = hermes_gate_policy::read_dotenv(&hermes_home.join(".env"), disk)?;
        let mut variable = |name| env.remove(name).filter(|value: &String| !value.is_empty());
        let setting = |name| config.pointer(&format!("/plugins/entries/ntfy-approval/settings/{name}"));
        let text = |name| setting(name).and_then(Value::as_str).map(str::to_owned);
        Ok(Self {
            server: text("server"),
            topic: variable("NTFY_APPROVAL_TOPIC"),
            token: variable("NTFY_APPROVAL_TOKEN"),
            priority: text("priority"),
            send_command: setting("send_command").map(|value| *value == true),
            enabled: config.pointer("/security/approval/transport").is_some_and(|value| value == "ntfy"),
        })
    }
}
