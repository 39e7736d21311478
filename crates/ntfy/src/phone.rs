//! The exchange with the server: check access, listen, publish, hear a tap, delete.

use std::collections::{BTreeMap, VecDeque};

use serde::Deserialize;

use crate::causes::{failure_words, status_words};
use crate::notification::Notification;
use crate::settings::Channel;
use crate::{HttpEvent, HttpRequest, Millis, PhoneSettings, Ring, SettingsError, Tap};

const ANSWER_TIME: Millis = 8_000;
/// The server sends a keepalive every 45 s.
const LONGEST_SILENCE: Millis = 50_000;
/// How often a question is tried at the least. Once it was delivered, only its deadline ends the tries.
const ATTEMPTS: u32 = 3;
const FIRST_PAUSE: Millis = 500;
/// The pace at which a server's default rate limit refills.
const LONGEST_PAUSE: Millis = 5_000;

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
        ring: u32,
    },
    Tapped {
        ring: u32,
        tap: Tap,
    },
    /// The server can't be reached for now. `Delivered` follows if it comes back.
    Retrying {
        ring: u32,
        cause: String,
    },
    /// The question can't be delivered or is overdue, and is forgotten. The cause holds no secret.
    Failed {
        ring: u32,
        cause: String,
    },
}

enum Purpose {
    /// An anonymous read, which the server must refuse.
    Probe,
    Listen {
        open: bool,
    },
    /// With the notification's sequence id.
    Publish(String),
    Delete,
}

struct Exchange {
    purpose: Purpose,
    deadline: Millis,
}

/// How far the first notification of the queue has come.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    #[default]
    Unsent,
    /// The server may have it.
    Sent,
    /// The server had it, but has been away since, and may have lost it.
    Interrupted,
    Delivered,
}

/// The questions that are on one phone. After each input, drain [`Self::poll`] and read [`Self::poll_timeout`].
///
/// One notification is out at a time, since on iOS a newer one disables the buttons of an older.
pub struct Phone {
    channel: Channel,
    queue: VecDeque<Notification>,
    stage: Stage,
    exchanges: BTreeMap<u32, Exchange>,
    last_id: u32,
    probed: bool,
    /// The server's time when listening began. A new connection replays all since then.
    since: Option<u64>,
    failures: u32,
    paused_until: Option<Millis>,
    events: VecDeque<PhoneEvent>,
}

impl Phone {
    pub fn new(settings: PhoneSettings) -> Result<Self, SettingsError> {
        Ok(Self {
            channel: Channel::new(settings)?,
            queue: VecDeque::new(),
            stage: Stage::Unsent,
            exchanges: BTreeMap::new(),
            last_id: 0,
            probed: false,
            since: None,
            failures: 0,
            paused_until: None,
            events: VecDeque::new(),
        })
    }

    /// A request that rings no phone, and whose status says whether its replies may be read.
    pub fn access_check(&self) -> HttpRequest {
        self.channel.request("GET", format!("{}/auth", self.channel.reply_url()), None)
    }

    pub fn ring(&mut self, id: u32, ring: Ring, now: Millis) {
        match Notification::new(id, ring) {
            Ok(notification) => self.queue.push_back(notification),
            Err(_) => self.events.push_back(PhoneEvent::Failed { ring: id, cause: SettingsError::Random.to_string() }),
        }
        self.drive(now);
    }

    pub fn withdraw(&mut self, ring: u32, now: Millis) {
        self.forget(ring, now);
        self.drive(now);
    }

    pub fn handle_http(&mut self, id: u32, event: HttpEvent, now: Millis) {
        // A tap that is heard after the deadline does nothing.
        self.expire_questions(now);
        let Some(exchange) = self.exchanges.get_mut(&id) else { return self.drive(now) };
        let listening = matches!(exchange.purpose, Purpose::Listen { .. });
        match event {
            HttpEvent::Status { code: 200 } if listening => {}
            HttpEvent::Status { code } => self.conclude(id, Ok(code), now),
            HttpEvent::Line { text } if listening => self.hear(id, &text, now),
            HttpEvent::Line { .. } => {}
            HttpEvent::End => self.conclude(id, Err("the server closed the connection".into()), now),
            HttpEvent::Failed { cause } => self.conclude(id, Err(failure_words(&self.channel.conceal(&cause))), now),
        }
        self.drive(now);
    }

    pub fn handle_timeout(&mut self, now: Millis) {
        self.expire_questions(now);
        while let Some((&id, _)) = self.exchanges.iter().find(|(_, exchange)| exchange.deadline <= now) {
            self.conclude(id, Err("the server did not answer in time".into()), now);
        }
        self.drive(now);
    }

    pub fn poll(&mut self) -> Option<PhoneEvent> {
        self.events.pop_front()
    }

    /// `None` once nothing is pending, not even a deletion.
    pub fn poll_timeout(&self) -> Option<Millis> {
        let questions = self.queue.iter().map(|notification| notification.ring.deadline);
        questions.chain(self.exchanges.values().map(|exchange| exchange.deadline)).chain(self.paused_until).min()
    }

    /// Starts the next request that the queue needs.
    fn drive(&mut self, now: Millis) {
        self.paused_until.take_if(|until| *until <= now);
        let Some(first) = self.queue.front() else {
            let spent =
                |_: &u32, exchange: &mut Exchange| matches!(exchange.purpose, Purpose::Probe | Purpose::Listen { .. });
            self.events.extend(self.exchanges.extract_if(.., spent).map(|(id, _)| PhoneEvent::Abort { id }));
            (self.probed, self.since, self.failures, self.paused_until) = (false, None, 0, None);
            return;
        };
        let under_way = |which: fn(&Purpose) -> bool| self.exchanges.values().any(|exchange| which(&exchange.purpose));
        if self.paused_until.is_some()
            || under_way(|purpose| matches!(purpose, Purpose::Probe | Purpose::Listen { open: false }))
        {
            return;
        }
        let channel = &self.channel;
        if channel.is_guessable() && !self.probed {
            let request = channel.request("GET", format!("{}/{}/auth", channel.server, channel.topic), None);
            self.send(Purpose::Probe, HttpRequest { headers: Vec::new(), ..request }, now);
        } else if !under_way(|purpose| matches!(purpose, Purpose::Listen { .. })) {
            let since = self.since.map_or_else(|| "1s".into(), |time| time.to_string());
            let request = channel.request("GET", format!("{}/json?since={since}", channel.reply_url()), None);
            self.send(Purpose::Listen { open: false }, request, now);
        } else if self.stage != Stage::Delivered && !under_way(|purpose| matches!(purpose, Purpose::Publish(_))) {
            let request = channel.request("POST", format!("{}/", channel.server), Some(first.json(channel, now)));
            self.send(Purpose::Publish(first.sequence.clone()), request, now);
            self.stage = self.stage.max(Stage::Sent);
        }
    }

    fn send(&mut self, purpose: Purpose, request: HttpRequest, now: Millis) {
        self.last_id += 1;
        self.exchanges.insert(self.last_id, Exchange { purpose, deadline: now + ANSWER_TIME });
        self.events.push_back(PhoneEvent::Http { id: self.last_id, request });
    }

    /// Takes in one line from the reply topic.
    fn hear(&mut self, id: u32, line: &str, now: Millis) {
        #[derive(Deserialize)]
        struct Event {
            event: String,
            time: u64,
            #[serde(default)]
            message: String,
        }

        let Ok(event) = serde_json::from_str::<Event>(line) else { return };
        self.exchanges
            .insert(id, Exchange { purpose: Purpose::Listen { open: true }, deadline: now + LONGEST_SILENCE });
        if event.event == "open" {
            self.since.get_or_insert(event.time);
        } else if self.stage == Stage::Delivered {
            self.failures = 0;
        }
        if let Some(first) = self.queue.front().filter(|_| event.event == "message")
            && let Some(tap) = first.tap(&event.message)
        {
            let ring = first.id;
            self.events.push_back(PhoneEvent::Tapped { ring, tap });
            self.forget(ring, now);
        }
    }

    /// Ends a request, with its status or with why there is none.
    fn conclude(&mut self, id: u32, status: Result<u16, String>, now: Millis) {
        let Some(Exchange { purpose, .. }) = self.exchanges.remove(&id) else { return };
        self.events.push_back(PhoneEvent::Abort { id });
        let first = self.queue.front().map(|first| (first.id, first.sequence.clone()));
        match (purpose, status, first) {
            (Purpose::Publish(sent), _, first) if first.as_ref().is_none_or(|(_, sequence)| *sequence != sent) => {
                self.delete(&sent, now)
            }
            (Purpose::Delete, ..) | (.., None) => {}
            (Purpose::Publish(_), Ok(200), Some((ring, _))) => {
                (self.stage, self.failures) = (Stage::Delivered, 0);
                self.events.push_back(PhoneEvent::Delivered { ring });
            }
            (Purpose::Probe, Ok(401 | 403), _) => self.probed = true,
            (Purpose::Probe, Ok(200), Some((ring, _))) => {
                let cause = "the topic is short and the server lets anyone read it; use a longer one, or set auth-default-access to deny-all";
                self.fail(ring, cause.into(), now);
            }
            // A stream that a proxy cuts now and then is no sign that the server is away.
            (Purpose::Listen { open: true }, ..) if self.stage == Stage::Delivered => self.pause(FIRST_PAUSE, now),
            (_, status, Some((ring, _))) => self.retry(ring, status, now),
        }
    }

    /// Tries again after a pause, unless there is no hope for the first notification.
    fn retry(&mut self, ring: u32, status: Result<u16, String>, now: Millis) {
        let may_pass = matches!(status, Err(_) | Ok(429 | 500..));
        let has_time =
            self.failures + 1 < ATTEMPTS || self.queue.front().is_some_and(|first| first.ring.try_until > now);
        let first_pause = if status == Ok(429) { LONGEST_PAUSE } else { FIRST_PAUSE };
        let cause = status.map_or_else(|cause| cause, status_words);
        if self.stage < Stage::Interrupted && !(may_pass && has_time) {
            return self.fail(ring, cause, now);
        }
        self.pause(first_pause, now);
        self.stage = self.stage.min(Stage::Interrupted);
        self.events.push_back(PhoneEvent::Retrying { ring, cause });
    }

    fn pause(&mut self, first: Millis, now: Millis) {
        self.paused_until = Some(now + (first << self.failures.min(8)).min(LONGEST_PAUSE));
        self.failures += 1;
    }

    fn expire_questions(&mut self, now: Millis) {
        while let Some(overdue) = self.queue.iter().find(|notification| notification.ring.deadline <= now) {
            self.fail(overdue.id, "no button was tapped in time".into(), now);
        }
    }

    fn fail(&mut self, ring: u32, cause: String, now: Millis) {
        self.events.push_back(PhoneEvent::Failed { ring, cause });
        self.forget(ring, now);
    }

    fn forget(&mut self, ring: u32, now: Millis) {
        let Some(index) = self.queue.iter().position(|notification| notification.id == ring) else {
            return;
        };
        let Some(Notification { sequence, .. }) = self.queue.remove(index).filter(|_| index == 0) else { return };
        // A deletion must not overtake the publication: where that is under way, its end deletes.
        let publishing = self
            .exchanges
            .values()
            .any(|exchange| matches!(&exchange.purpose, Purpose::Publish(sent) if *sent == sequence));
        if std::mem::take(&mut self.stage) >= Stage::Sent && !publishing {
            self.delete(&sequence, now);
        }
        self.failures = 0;
    }

    /// At best effort: safety rests on the codes, which are forgotten.
    fn delete(&mut self, sequence: &str, now: Millis) {
        let request =
            self.channel.request("DELETE", format!("{}/{}/{sequence}", self.channel.server, self.channel.topic), None);
        self.send(Purpose::Delete, request, now);
    }
}
