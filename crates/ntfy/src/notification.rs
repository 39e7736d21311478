//! What the phone shows.

use hermes_gate_action::redact::{Redacted, cut, make_visible};
use serde_json::json;

use crate::settings::Channel;
use crate::{Millis, random_text};

/// Together they stay under the 2,500 bytes that a push service carries whole, and under 8 KB once escaped.
const REASON_BYTES: usize = 400;
const COMMAND_BYTES: usize = 1_500;
const SESSION_BYTES: usize = 350;

/// One question for the phone.
#[derive(Clone, Debug, PartialEq)]
pub struct Ring {
    pub reason: Redacted,
    /// The reason in words that name no command, path or argument.
    pub bare_reason: &'static str,
    pub command: Redacted,
    /// What "Approve for session" would cover, if it is on offer.
    pub session: Option<Redacted>,
    pub deadline: Millis,
    /// From then on, a few failures to deliver it are enough to give up.
    pub try_until: Millis,
}

impl Ring {
    /// A question that tests the phone.
    pub fn sample(deadline: Millis) -> Self {
        let reason = "This is a test. Tap any button; nothing will run.";
        Self {
            reason: reason.into(),
            bare_reason: reason,
            command: "echo hello".into(),
            session: Some("nothing".into()),
            deadline,
            try_until: 0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tap {
    Once,
    Session,
    Deny,
}

impl Tap {
    pub fn label(self) -> &'static str {
        match self {
            Self::Once => "Approve once",
            Self::Session => "Approve for session",
            Self::Deny => "Deny",
        }
    }
}

pub(crate) struct Notification {
    pub(crate) id: u32,
    pub(crate) ring: Ring,
    /// The name by which it is deleted.
    pub(crate) sequence: String,
    /// A button that is not offered has no code.
    codes: Vec<(Tap, String)>,
}

impl Notification {
    pub(crate) fn new(id: u32, ring: Ring) -> Result<Self, getrandom::Error> {
        let taps = [Tap::Once, Tap::Session, Tap::Deny]
            .into_iter()
            .filter(|&tap| tap != Tap::Session || ring.session.is_some());
        let codes = taps.map(|tap| Ok((tap, random_text(32)?))).collect::<Result<_, _>>()?;
        Ok(Self { id, ring, sequence: random_text(16)?, codes })
    }

    pub(crate) fn tap(&self, reply: &str) -> Option<Tap> {
        self.codes.iter().find(|(_, code)| code == reply).map(|&(tap, _)| tap)
    }

    pub(crate) fn json(&self, channel: &Channel, now: Millis) -> String {
        let ring = &self.ring;
        let clean = |text: &Redacted, limit| cut(&make_visible(&channel.conceal(text)), limit).into_owned();
        let about = match channel.send_command {
            true => format!("{}\n\n{}", clean(&ring.reason, REASON_BYTES), clean(&ring.command, COMMAND_BYTES)),
            false => ring.bare_reason.into(),
        };
        let session = ring.session.as_ref().map_or_else(String::new, |scope| {
            let scope = if channel.send_command { clean(scope, SESSION_BYTES) } else { "calls like this one".into() };
            format!("\n\n{} also allows: {scope}.", Tap::Session.label())
        });
        let left = match ring.deadline.saturating_sub(now).div_ceil(1000) {
            seconds if seconds < 60 => format!("{seconds} s"),
            seconds if seconds % 60 == 0 => format!("{} min", seconds / 60),
            seconds => format!("{} min {} s", seconds / 60, seconds % 60),
        };
        let button = |(tap, code): &(Tap, String)| json!({ "action": "http", "label": tap.label(), "url": channel.reply_url(), "method": "POST", "body": code, "clear": true });
        json!({
            "topic": channel.topic,
            "title": "Hermes needs approval",
            "message": format!("{about}{session}\n\n{left} left. No answer denies it."),
            "priority": channel.priority,
            "tags": ["shield"],
            "sequence_id": self.sequence,
            "actions": self.codes.iter().map(button).collect::<Vec<_>>(),
        })
        .to_string()
    }
}
