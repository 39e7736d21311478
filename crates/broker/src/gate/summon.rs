//! Brings a question to a person who may not see its card: on the phone, or at Hermes's own prompt.

use hermes_gate_action::Class;
use hermes_gate_ntfy::Ring;

use super::Gate;
use super::answer::{Answer, Ending};
use super::front::Summons;
use super::phones::News;
use super::questions::Key;
use crate::describe::{self, Exposure};
use crate::wire::ToPlugin;
use crate::{Answerer, Choice, Millis, PhoneSettings, PhoneStatus};

const RUNG: &str = "Also sent to your phone.";
const UNREACHABLE: &str = "Your phone can't be reached: ";

impl Gate {
    pub fn phone_status(&self) -> &PhoneStatus {
        self.phone.status()
    }

    pub(super) fn set_phone(&mut self, settings: Option<PhoneSettings>) {
        if self.phone.configure(settings, self.now) {
            for key in self.waiting.keys() {
                self.remark(key, None);
                self.summon(key);
            }
        }
    }

    pub(super) fn set_focus(&mut self, focused: bool) {
        self.front.set_focus(focused);
        self.ring_due(if focused { self.now } else { Millis::MAX });
    }

    /// Puts the card as it is now to the person, in place of any earlier notification.
    pub(super) fn summon(&mut self, key: Key) {
        let Some(question) = self.waiting.get(key).filter(|question| question.card.is_some()) else { return };
        match self.front.summons(self.phone.is_on()) {
            Summons::CardThenPhone if !self.phone.has_rung(key) => self.phone.ring_later(key, self.now),
            Summons::CardThenPhone | Summons::Phone if question.prompted.is_none() => self.ring(key),
            Summons::Prompt => self.prompt_in_terminal(key),
            _ => {}
        }
    }

    pub(super) fn ring_due(&mut self, time: Millis) {
        for key in self.phone.due(time) {
            self.ring(key);
        }
    }

    fn ring(&mut self, key: Key) {
        let Some((question, card)) = self.waiting.get(key).and_then(|it| Some((it, it.card.as_ref()?))) else { return };
        let decision = &question.judgement.decision;
        let ring = Ring {
            reason: decision.reason.clone(),
            bare_reason: bare_reason(decision.class, decision.secret).into(),
            command: describe::one_text(&question.request.call, decision.secret),
            deadline: card.deadline,
            offer_session: card.choices.contains(&Choice::AllowSession),
        };
        if let Err(cause) = self.phone.ring(key, card.revision, ring, self.now) {
            self.unreachable(key, &cause);
        }
    }

    pub(super) fn test_phone(&mut self) {
        if self.phone.test(self.now + self.front.patience(), self.now).is_err() {
            self.refuse("The phone is not set up. Run \"Hermes: Set Up Phone Approvals\".");
        }
    }

    pub(super) fn pump_phone(&mut self) {
        while let Some(news) = self.phone.poll() {
            match news {
                News::Output(output) => self.outputs.push(output),
                News::Delivered(key) => self.remark(key, Some(RUNG.into())),
                News::Tapped { key, revision, choice } => {
                    self.answer(key, Answer { choice, by: Answerer::Phone, revision, exact: false, note: None })
                }
                News::Unreachable { key, cause } => self.unreachable(key, &cause),
            }
        }
    }

    fn unreachable(&mut self, key: Key, cause: &str) {
        self.log_warning(&format!("{UNREACHABLE}{cause}"));
        match self.front.without_phone() {
            Some(Summons::Prompt) => self.prompt_in_terminal(key),
            Some(_) => self.remark(key, Some(format!("{UNREACHABLE}{cause}."))),
            None => self.end(key, Ending::fault(format!("The user's phone can't be reached: {cause}."))),
        }
    }

    /// Replaces what a card says about the phone.
    fn remark(&mut self, key: Key, remark: Option<String>) {
        if let Some(card) = self.waiting.get_mut(key).and_then(|question| question.card.as_mut()) {
            card.remarks.retain(|old| old != RUNG && !old.starts_with(UNREACHABLE));
            card.remarks.extend(remark);
            self.show(key);
        }
    }

    /// A prompt that is showing stays: its answer counts for the revision that it shows, or brings a new prompt.
    fn prompt_in_terminal(&mut self, key: Key) {
        let Some(question) = self.waiting.get_mut(key).filter(|question| question.prompted.is_none()) else { return };
        let (Some(card), Some(id)) = (&question.card, question.request.asker.plugin_id()) else { return };
        question.prompted = Some(card.revision);
        let offer_session = card.choices.contains(&Choice::AllowSession);
        let scope = if offer_session { format!(" For the session: {}.", card.grant.join(", ")) } else { String::new() };
        let prompt = ToPlugin::Prompt {
            id,
            command: Exposure::Exact.text(&describe::one_text(&question.request.call, false)),
            description: format!("{}{scope}", Exposure::Exact.text(&question.judgement.decision.reason)),
            offer_session,
            seconds: card.deadline.saturating_sub(self.now).div_ceil(1000),
        };
        self.tell_plugin(&prompt);
    }
}

fn bare_reason(class: Class, secret: bool) -> &'static str {
    match class {
        _ if secret => "The agent wants to reach a secret.",
        Class::Read => "The agent wants to read something.",
        Class::LocalWrite => "The agent wants to change files.",
        Class::Execution => "The agent wants to run a program.",
        Class::Unknown => "The agent wants to do something that can't be worked out.",
        Class::ExternalWrite => "The agent wants to change something on another system.",
        Class::Communication => "The agent wants to send a message.",
        Class::Delete => "The agent wants to delete something.",
        Class::PermissionChange => "The agent wants to change or raise access rights.",
        Class::Financial => "The agent wants to move money.",
    }
}
