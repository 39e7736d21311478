//! What a chat says when the model's provider fails.

use hermes_gate_action::redact::Redacted;

use super::Gate;
use crate::wire::Failure;
use crate::{Body, Item, Level, Output, texts};

/// Of the provider's own words, in bytes.
const MOST_QUOTED: usize = 600;

/// The failures of one turn.
#[derive(Default)]
pub(super) struct Failures {
    notice: Option<Item<Redacted>>,
    echo: Option<Echo>,
}

/// A model that is asked to go on after a dropped answer often starts it again.
struct Echo {
    dropped: String,
    /// What has come since, for as long as it only repeats the dropped answer.
    withheld: String,
}

impl Failures {
    /// The part of the agent's next words that the chat doesn't show yet.
    pub(super) fn without_echo(&mut self, text: String) -> String {
        let Some(mut echo) = self.echo.take() else { return text };
        echo.withheld.push_str(&text);
        let again = echo.withheld.trim_start();
        if let Some(rest) = again.strip_prefix(&echo.dropped) {
            return rest.into();
        }
        if !echo.dropped.starts_with(again) {
            return echo.withheld;
        }
        self.echo = Some(echo);
        String::new()
    }
}

impl Gate {
    pub(super) fn model_failed(&mut self, failure: &Failure) {
        let Ok(chat) = self.chat_of(&failure.session) else { return };
        let level = if failure.retrying { Level::Warning } else { Level::Error };
        let body = Body::Notice { level, text: texts::stored(&self.explain(&chat, failure), self.secrets(&chat)) };
        let latest = self.chats.get(&chat).and_then(|chat| chat.ids_before(u32::MAX).next());

        let turn = self.turns.entry(chat.clone()).or_default();
        if let Some(Item { body: Body::Agent { text }, .. }) = &turn.stream {
            turn.failures.echo = Some(Echo { dropped: text.trim().into(), withheld: String::new() });
        } else if let Some(echo) = &mut turn.failures.echo {
            echo.withheld.clear();
        }
        // Failures in a row share one notice.
        let notice = match turn.failures.notice.take().filter(|notice| Some(notice.id) == latest) {
            Some(notice) => {
                let notice = Item { body, ..notice };
                self.put(&chat, notice.clone().into());
                Some(notice)
            }
            None => self.add(&chat, body),
        };
        self.turns.entry(chat.clone()).or_default().failures.notice = notice;
        if !failure.retrying {
            self.outputs.push(Output::HoldQueue { chat });
        }
    }

    fn explain(&self, chat: &str, failure: &Failure) -> String {
        let said = self.secrets(chat).scrub(failure.message.trim()).cut(MOST_QUOTED);
        match (diagnose(failure), failure.retrying) {
            (Some((cause, _)), true) => format!("{cause}, so Hermes tries again."),
            (None, true) => "The request to the model failed, so Hermes tries again.".into(),
            (Some((cause, step)), false) if said.is_empty() => format!("{cause}. {step}."),
            (Some((cause, step)), false) => format!("{cause}. {step}. ({said})"),
            (None, false) => format!("The turn failed: {said}"),
        }
    }
}

/// The cause and the next step. Hermes's own `reason` goes first, since it has read the provider's whole answer.
fn diagnose(failure: &Failure) -> Option<(&'static str, &'static str)> {
    const LATER: &str = "Send a message to go on, or choose another model";
    Some(match (failure.reason.as_deref().unwrap_or_default(), failure.status) {
        ("dropped", _) => ("The connection to the model dropped in mid-answer", LATER),
        ("context_overflow" | "payload_too_large", _) => {
            ("This chat is too long for the model", "Start a new chat, or choose a larger model")
        }
        ("billing", _) | (_, Some(402)) => {
            ("The provider says that the account is out of credit", "Add credit, or choose another model")
        }
        ("model_not_found", _) | (_, Some(404)) => {
            ("The provider doesn't know this model or address", "Choose another model, or run “Hermes: Set Up a Model”")
        }
        (_, Some(401 | 403)) => {
            ("The provider refused the API key", "Put it right with “Hermes: Set Up a Model”, then send a message")
        }
        (_, Some(429)) => ("The provider is limiting requests", "Wait a little, then send a message to go on"),
        (_, Some(500..)) => ("The provider has a fault of its own", LATER),
        ("timeout", None) => {
            ("The model can't be reached", "Check the network, and the address in “Hermes: Set Up a Model”")
        }
        _ => return None,
    })
}
