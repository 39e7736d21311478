//! Brings a question to a person who may not see its card: on the phone, or at Hermes's own prompt.

use std::collections::BTreeMap;

use hermes_gate_action::Class;
use hermes_gate_ntfy::{self as ntfy, Phone, PhoneEvent, Tap};

use super::Gate;
use super::answer::{Answer, Ending};
use crate::describe::{self, Exposure};
use crate::wire::ToPlugin;
use crate::{Answerer, Choice, HttpEvent, Millis, Output, PhoneSettings, PhoneStatus};

pub(super) const HTTP: &str = "phone";
/// How long a card in a focused window waits before the phone rings too.
const GRACE: Millis = 20_000;
const RUNG: &str = "Also sent to your phone.";
const UNREACHABLE: &str = "Your phone can't be reached: ";

#[derive(Default)]
pub(super) struct Line {
    settings: Option<PhoneSettings>,
    /// Each phone by its serial number. One whose settings were replaced stays until it has tidied up.
    phones: BTreeMap<u32, Phone>,
    current: Option<u32>,
    /// What each notification stands for: a waiting call and the revision of its card, or `None` for a test.
    rings: BTreeMap<u32, Option<(u32, u32)>>,
    unfocused: bool,
    pub(super) status: PhoneStatus,
}

impl Line {
    pub(super) fn deadline(&self) -> Option<Millis> {
        self.phones.values().filter_map(Phone::poll_timeout).min()
    }

    fn withdraw(&mut self, now: Millis, which: impl Fn(Option<u32>) -> bool) {
        for (id, _) in self.rings.extract_if(.., |_, ring| which(ring.map(|(key, _)| key))) {
            self.phones.values_mut().for_each(|phone| phone.withdraw(id, now));
        }
    }
}

impl Gate {
    pub fn phone_status(&self) -> &PhoneStatus {
        &self.phone.status
    }

    pub(super) fn set_phone(&mut self, settings: Option<PhoneSettings>) {
        if settings == self.phone.settings {
            return;
        }
        self.phone.withdraw(self.now, |_| true);
        (self.phone.current, self.phone.status) = match settings.clone().map(Phone::new) {
            None => (None, PhoneStatus::Off),
            Some(Err(error)) => (None, PhoneStatus::Failed { cause: error.to_string() }),
            Some(Ok(phone)) => {
                let serial = self.next_serial();
                self.phone.phones.insert(serial, phone);
                (Some(serial), PhoneStatus::Ready)
            }
        };
        self.phone.settings = settings;
        for key in self.waiting.keys().copied().collect::<Vec<_>>() {
            self.remark(key, None);
            self.summon(key);
        }
    }

    pub(super) fn set_focus(&mut self, focused: bool) {
        self.phone.unfocused = !focused;
        self.advance_phone();
    }

    /// Puts the card as it is now to the person, in place of any earlier notification.
    pub(super) fn summon(&mut self, key: u32) {
        let was_rung = self.phone.rings.values().flatten().any(|&(rung, _)| rung == key);
        self.hang_up(key);
        let waits = self.in_editor() && !self.phone.unfocused && !was_rung;
        let (has_phone, in_editor) = (self.phone.settings.is_some(), self.in_editor());
        let Some(question) = self.waiting.get_mut(&key).filter(|question| question.card.is_some()) else { return };
        match (has_phone, waits) {
            (true, true) => drop(question.ring_at.get_or_insert(self.now + GRACE)),
            (true, false) if question.prompted.is_none() => self.ring(key),
            (false, _) if !in_editor => self.prompt_in_terminal(key),
            _ => question.ring_at = None,
        }
    }

    pub(super) fn hang_up(&mut self, key: u32) {
        self.phone.withdraw(self.now, |rung| rung == Some(key));
    }

    pub(super) fn advance_phone(&mut self) {
        let due = self
            .waiting
            .iter()
            .filter(|(_, question)| question.ring_at.is_some_and(|at| at <= self.now || self.phone.unfocused));
        for key in due.map(|(&key, _)| key).collect::<Vec<_>>() {
            self.ring(key);
        }
        self.phone.phones.values_mut().for_each(|phone| phone.handle_timeout(self.now));
    }

    fn ring(&mut self, key: u32) {
        let id = self.next_serial();
        let Some(question) = self.waiting.get_mut(&key) else { return };
        question.ring_at = None;
        let Some(card) = &question.card else { return };
        let Some(phone) = self.phone.current.and_then(|serial| self.phone.phones.get_mut(&serial)) else {
            let cause =
                if let PhoneStatus::Failed { cause } = &self.phone.status { cause.clone() } else { "it is off".into() };
            return self.unreachable(key, &cause);
        };
        let decision = &question.judgement.decision;
        let notification = ntfy::Question {
            id,
            reason: decision.reason.clone(),
            bare_reason: bare_reason(decision.class, decision.secret).into(),
            command: describe::one_text(&question.request.call, decision.secret),
            deadline: card.deadline,
            offer_session: card.choices.contains(&Choice::AllowSession),
        };
        phone.ring(notification, self.now);
        self.phone.rings.insert(id, Some((key, card.revision)));
    }

    pub(super) fn test_phone(&mut self) {
        self.phone.withdraw(self.now, |rung| rung.is_none());
        let (id, deadline) = (self.next_serial(), self.now + self.patience());
        match self.phone.current.and_then(|serial| self.phone.phones.get_mut(&serial)) {
            Some(phone) => {
                phone.ring(ntfy::Question::sample(id, deadline), self.now);
                self.phone.rings.insert(id, None);
                self.phone.status = PhoneStatus::Testing;
            }
            None => self.refuse("The phone is not set up. Run \"Hermes: Set Up Phone Approvals\"."),
        }
    }

    pub(super) fn phone_http(&mut self, id: &str, event: HttpEvent) {
        let ids = id.split_once(':').and_then(|(phone, request)| Some((phone.parse().ok()?, request.parse().ok()?)));
        if let Some((phone, request)) =
            ids.and_then(|(serial, request)| Some((self.phone.phones.get_mut(&serial)?, request)))
        {
            phone.handle_http(request, event, self.now);
        }
    }

    pub(super) fn pump_phone(&mut self) {
        while let Some((serial, event)) =
            self.phone.phones.iter_mut().find_map(|(&serial, phone)| Some((serial, phone.poll()?)))
        {
            match event {
                PhoneEvent::Http { id, request } => {
                    self.outputs.push(Output::Http { id: format!("{HTTP}:{serial}:{id}"), request })
                }
                PhoneEvent::Abort { id } => self.outputs.push(Output::Abort { id: format!("{HTTP}:{serial}:{id}") }),
                PhoneEvent::Delivered { question } => {
                    if let Some(&Some((key, _))) = self.phone.rings.get(&question) {
                        self.phone.status = PhoneStatus::Ready;
                        self.remark(key, Some(RUNG.into()));
                    }
                }
                PhoneEvent::Tapped { question, tap } => self.tapped(question, tap),
                PhoneEvent::Failed { question, cause } => {
                    let Some(ring) = self.phone.rings.remove(&question) else { continue };
                    self.phone.status = PhoneStatus::Failed { cause: cause.clone() };
                    if let Some((key, _)) = ring {
                        self.unreachable(key, &cause);
                    }
                }
            }
        }
        self.phone.phones.retain(|&serial, phone| self.phone.current == Some(serial) || phone.poll_timeout().is_some());
    }

    fn tapped(&mut self, ring: u32, tap: Tap) {
        let choice = match tap {
            Tap::Once => Choice::AllowOnce,
            Tap::Session => Choice::AllowSession,
            Tap::Deny => Choice::RejectOnce,
        };
        match self.phone.rings.get(&ring) {
            Some(&Some((key, revision))) => {
                self.answer(key, Answer { choice, by: Answerer::Phone, revision, exact: false, note: None })
            }
            Some(None) => self.phone.status = PhoneStatus::Tested { choice },
            None => {}
        }
        self.phone.rings.remove(&ring);
    }

    fn unreachable(&mut self, key: u32, cause: &str) {
        self.log_warning(&format!("{UNREACHABLE}{cause}"));
        if self.in_editor() {
            self.remark(key, Some(format!("{UNREACHABLE}{cause}.")));
        } else if self
            .terminal
            .transport_fallback
            .as_deref()
            .is_some_and(|fallback| fallback.trim().eq_ignore_ascii_case("builtin"))
        {
            self.prompt_in_terminal(key);
        } else {
            self.end(key, Ending::fault(format!("The user's phone can't be reached: {cause}.")));
        }
    }

    /// Replaces what a card says about the phone.
    fn remark(&mut self, key: u32, remark: Option<String>) {
        if let Some(card) = self.waiting.get_mut(&key).and_then(|question| question.card.as_mut()) {
            card.remarks.retain(|old| old != RUNG && !old.starts_with(UNREACHABLE));
            card.remarks.extend(remark);
            self.show(key);
        }
    }

    /// A prompt that is showing stays: its answer counts for the revision that it shows, or brings a new prompt.
    fn prompt_in_terminal(&mut self, key: u32) {
        let Some(question) = self.waiting.get_mut(&key).filter(|question| question.prompted.is_none()) else { return };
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
