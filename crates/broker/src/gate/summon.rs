//! Brings a question to a person who may not see its card: on the phone, or at Hermes's own prompt.

use hermes_gate_action::redact::Redacted;
use hermes_gate_action::words::shortened;
use hermes_gate_action::{Class, tools};
use hermes_gate_ntfy::Ring;
use hermes_gate_policy::explain;

use super::Gate;
use super::answer::{CardAnswer, Ending};
use super::front::Summons;
use super::judge::Judgement;
use super::phones::News;
use super::questions::{Key, Question};
use crate::describe::{self, Findings};
use crate::wire::{Surface, ToPlugin};
use crate::{Answerer, Choice, Delivery, Millis, PhoneSettings, PhoneStatus, texts};

/// What fits into the narrowest of Hermes's panels.
const TITLE_CHARS: usize = 41;

impl Gate {
    pub fn phone_status(&self) -> &PhoneStatus {
        self.phone.status()
    }

    pub(super) fn set_phone(&mut self, settings: Option<PhoneSettings>) {
        self.chosen_phone = settings;
        if self.phone.configure(self.permitted_phone(), self.now) {
            for key in self.waiting.keys() {
                self.show_delivery(key, None);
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
        self.show_delivery(key, None);
        let Some((question, card)) = self.waiting.get(key).and_then(|it| Some((it, it.card.as_ref()?))) else { return };
        let (decision, secrets) = (&question.judgement.decision, &question.redaction.secrets);
        let ring = Ring {
            reason: secrets.scrub(&decision.reason),
            bare_reason: bare_reason(decision.class, decision.secret),
            command: self.call_to_send(question),
            session: card.choices.contains(&Choice::AllowSession).then(|| secrets.scrub(&card.grant.join(", "))),
            deadline: card.deadline,
            try_until: self.now + self.front.phone_persistence(),
        };
        if let Err(cause) = self.phone.ring(key, card.revision, ring, self.now) {
            self.unreachable(key, Redacted::new(&cause));
        }
    }

    fn call_to_send(&self, question: &Question) -> Redacted {
        let request = &question.request;
        let is_here = request.circumstances.backend.is_none();
        let edits = if is_here { tools::edits(&request.call, self.context_of(request)) } else { Vec::new() };
        describe::to_send(
            &question.redaction,
            Findings { edits: &edits, ..question.judgement.findings(&self.site.layout) },
        )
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
                News::Delivered(key) => self.show_delivery(key, Some(Delivery::Sent)),
                News::Retrying { key, cause } => self.show_delivery(key, Some(Delivery::Retrying { cause })),
                News::Tapped { key, revision, choice } => {
                    self.answer(key, CardAnswer { choice, by: Answerer::Phone, revision, exact: false, note: None })
                }
                News::Unreachable { key, cause } => self.unreachable(key, cause),
            }
        }
    }

    fn unreachable(&mut self, key: Key, cause: Redacted) {
        self.log_warning(&format!("Your phone can't be reached: {cause}"));
        match self.front.without_phone() {
            Some(Summons::Prompt) => self.prompt_in_terminal(key),
            Some(_) => self.show_delivery(key, Some(Delivery::Failed { cause })),
            None => self.end(key, Ending::fault(format!("The user's phone can't be reached: {cause}."))),
        }
    }

    fn show_delivery(&mut self, key: Key, delivery: Option<Delivery>) {
        if let Some(card) = self.waiting.get_mut(key).and_then(|question| question.card.as_mut())
            && card.phone != delivery
        {
            card.phone = delivery;
            self.show(key);
        }
    }

    /// A prompt that is showing stays: its answer counts for the revision that it shows, or brings a new prompt.
    fn prompt_in_terminal(&mut self, key: Key) {
        let Some(question) = self.waiting.get(key).filter(|question| question.prompted.is_none()) else { return };
        let (Some(card), Some(id)) = (&question.card, question.request.asker.plugin_id()) else { return };
        let offer_session = card.choices.contains(&Choice::AllowSession);
        let scope = if offer_session { format!(" For the session: {}.", card.grant.join(", ")) } else { String::new() };
        let description = format!("{}{scope}", question.judgement.decision.reason);
        let (command, description) = match question.request.circumstances.surface {
            Surface::Gateway => {
                (self.call_to_send(question).into(), question.redaction.secrets.scrub(&description).into())
            }
            _ => (describe::one_text(&question.request.call, false), description),
        };
        let (revision, seconds) = (card.revision, card.deadline.saturating_sub(self.now).div_ceil(1000));
        let (command, description) = (texts::exact(&command), texts::exact(&description));
        let Judgement { action, decision, .. } = &question.judgement;
        let part = decision.raised.first().and_then(|index| action.parts.get(*index));
        let doing = part.map(|part| explain(part, &self.site.layout)).unwrap_or_default();
        let title = texts::exact(&shortened(&question.redaction.secrets.scrub(&doing), TITLE_CHARS));
        self.tell_plugin(&ToPlugin::Prompt { id, title, command, description, offer_session, seconds });
        self.waiting.get_mut(key).into_iter().for_each(|question| question.prompted = Some(revision));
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
