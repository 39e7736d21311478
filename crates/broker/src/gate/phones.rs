//! The phone's state: its settings, what has been rung, and what will be.

use std::collections::BTreeMap;

use hermes_gate_action::redact::Redacted;
use hermes_gate_ntfy::{Phone, PhoneEvent, Ring, Tap};

use super::questions::Key;
use crate::{Choice, HttpEvent, Millis, Output, PhoneSettings, PhoneStatus};

/// What the id of each of its HTTP requests starts with.
pub(super) const HTTP: &str = "phone:";
/// How long a card in a focused window waits before the phone rings too.
const GRACE: Millis = 20_000;

/// What a notification stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Card { key: Key, revision: u32 },
    Test,
}

/// What the gate must act on.
pub(super) enum News {
    Output(Output),
    Delivered(Key),
    Retrying { key: Key, cause: Redacted },
    Tapped { key: Key, revision: u32, choice: Choice },
    Unreachable { key: Key, cause: Redacted },
}

#[derive(Default)]
pub(super) struct Phones {
    settings: Option<PhoneSettings>,
    /// Each phone by its number. One whose settings were replaced stays until it has tidied up.
    phones: BTreeMap<u32, Phone>,
    current: Option<u32>,
    rings: BTreeMap<u32, Purpose>,
    /// The cards that ring later, and when.
    delayed: BTreeMap<Key, Millis>,
    last_number: u32,
    status: PhoneStatus,
}

impl Phones {
    pub(super) fn status(&self) -> &PhoneStatus {
        &self.status
    }

    pub(super) fn is_on(&self) -> bool {
        self.settings.is_some()
    }

    /// Says whether they differ from those in force. If so, every notification is withdrawn.
    pub(super) fn configure(&mut self, settings: Option<PhoneSettings>, now: Millis) -> bool {
        if settings == self.settings {
            return false;
        }
        self.withdraw(now, |_| true);
        (self.current, self.status) = match settings.clone().map(Phone::new) {
            None => (None, PhoneStatus::Off),
            Some(Err(error)) => (None, PhoneStatus::Failed { cause: error.to_string() }),
            Some(Ok(phone)) => {
                self.last_number += 1;
                self.phones.insert(self.last_number, phone);
                (Some(self.last_number), PhoneStatus::Ready)
            }
        };
        if settings.is_none() {
            self.delayed.clear();
        }
        self.settings = settings;
        true
    }

    pub(super) fn has_rung(&self, key: Key) -> bool {
        self.rings.values().any(|purpose| purpose.is_for(key))
    }

    pub(super) fn ring_later(&mut self, key: Key, now: Millis) {
        self.delayed.entry(key).or_insert(now + GRACE);
    }

    /// The cards that are to ring by `time`.
    pub(super) fn due(&self, time: Millis) -> Vec<Key> {
        self.delayed.iter().filter(|(_, at)| **at <= time).map(|(&key, _)| key).collect()
    }

    /// Rings for a card, in place of any earlier notification. The error says why there is no phone to ring.
    pub(super) fn ring(&mut self, key: Key, revision: u32, ring: Ring, now: Millis) -> Result<(), String> {
        self.hang_up(key, now);
        // One notification is out at a time, and a real question must not wait behind a test.
        self.withdraw(now, |purpose| purpose == Purpose::Test);
        if self.status == PhoneStatus::Testing {
            self.status = PhoneStatus::Ready;
        }
        self.send(Purpose::Card { key, revision }, ring, now)
    }

    pub(super) fn test(&mut self, deadline: Millis, now: Millis) -> Result<(), String> {
        self.withdraw(now, |purpose| purpose == Purpose::Test);
        self.send(Purpose::Test, Ring::sample(deadline), now)?;
        self.status = PhoneStatus::Testing;
        Ok(())
    }

    fn send(&mut self, purpose: Purpose, ring: Ring, now: Millis) -> Result<(), String> {
        let Some(phone) = self.current.and_then(|number| self.phones.get_mut(&number)) else {
            return Err(if let PhoneStatus::Failed { cause } = &self.status { cause } else { "it is off" }.into());
        };
        self.last_number += 1;
        phone.ring(self.last_number, ring, now);
        self.rings.insert(self.last_number, purpose);
        Ok(())
    }

    pub(super) fn hang_up(&mut self, key: Key, now: Millis) {
        self.delayed.remove(&key);
        self.withdraw(now, |purpose| purpose.is_for(key));
    }

    fn withdraw(&mut self, now: Millis, which: impl Fn(Purpose) -> bool) {
        for (id, _) in self.rings.extract_if(.., |_, purpose| which(*purpose)) {
            self.phones.values_mut().for_each(|phone| phone.withdraw(id, now));
        }
    }

    /// `id` is what follows [`HTTP`].
    pub(super) fn handle_http(&mut self, id: &str, event: HttpEvent, now: Millis) {
        if let Some((number, request)) = id.split_once(':')
            && let (Ok(number), Ok(request)) = (number.parse(), request.parse())
            && let Some(phone) = self.phones.get_mut(&number)
        {
            phone.handle_http(request, event, now);
        }
    }

    pub(super) fn handle_timeout(&mut self, now: Millis) {
        self.phones.values_mut().for_each(|phone| phone.handle_timeout(now));
    }

    pub(super) fn next_deadline(&self) -> Option<Millis> {
        self.phones.values().filter_map(Phone::poll_timeout).chain(self.delayed.values().copied()).min()
    }

    /// Keeps the time left as it was, after the clock was set back.
    pub(super) fn pull_deadlines(&mut self, millis: Millis) {
        self.delayed.values_mut().for_each(|at| *at = at.saturating_sub(millis));
    }

    pub(super) fn poll(&mut self) -> Option<News> {
        while let Some((number, event)) =
            self.phones.iter_mut().find_map(|(&number, phone)| Some((number, phone.poll()?)))
        {
            if let Some(news) = self.interpret(number, event) {
                return Some(news);
            }
        }
        self.phones.retain(|&number, phone| self.current == Some(number) || phone.poll_timeout().is_some());
        None
    }

    fn interpret(&mut self, phone: u32, event: PhoneEvent) -> Option<News> {
        let http_id = |request| format!("{HTTP}{phone}:{request}");
        match event {
            PhoneEvent::Http { id, request } => Some(News::Output(Output::Http { id: http_id(id), request })),
            PhoneEvent::Abort { id } => Some(News::Output(Output::Abort { id: http_id(id) })),
            PhoneEvent::Delivered { ring } => {
                let key = self.rings.get(&ring)?.key()?;
                self.status = PhoneStatus::Ready;
                Some(News::Delivered(key))
            }
            PhoneEvent::Tapped { ring, tap } => match self.rings.remove(&ring)? {
                Purpose::Card { key, revision } => Some(News::Tapped { key, revision, choice: choice_of(tap) }),
                Purpose::Test => {
                    self.status = PhoneStatus::Tested { choice: choice_of(tap) };
                    None
                }
            },
            PhoneEvent::Retrying { ring, cause } => {
                let key = self.rings.get(&ring)?.key()?;
                self.status = PhoneStatus::Failed { cause: cause.clone() };
                Some(News::Retrying { key, cause: Redacted::new(&cause) })
            }
            PhoneEvent::Failed { ring, cause } => {
                let purpose = self.rings.remove(&ring)?;
                self.status = PhoneStatus::Failed { cause: cause.clone() };
                Some(News::Unreachable { key: purpose.key()?, cause: Redacted::new(&cause) })
            }
        }
    }
}

impl Purpose {
    fn key(self) -> Option<Key> {
        match self {
            Self::Card { key, .. } => Some(key),
            Self::Test => None,
        }
    }

    fn is_for(self, key: Key) -> bool {
        self.key() == Some(key)
    }
}

fn choice_of(tap: Tap) -> Choice {
    match tap {
        Tap::Once => Choice::AllowOnce,
        Tap::Session => Choice::AllowSession,
        Tap::Deny => Choice::RejectOnce,
    }
}
