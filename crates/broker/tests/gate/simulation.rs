//! Random schedules of calls, answers, taps, mode changes, stops, clock jumps, full disks, damaged files and crashes.

use std::collections::BTreeMap;

use hermes_gate_broker::{Body, Millis, Output, WaitingCard, audit};
use serde_json::{Value, json};

use crate::machine::Harm;
use crate::rig::{Rig, STATE, phone_settings, seeds};

const ORDINARY: [&str; 2] = ["git status", "npm test"];
const COMMANDS: [&str; 4] = [ORDINARY[0], ORDINARY[1], "git push", "npm publish"];
const CHOICES: [&str; 4] = ["allowOnce", "allowSession", "rejectOnce", "alwaysDeny"];
const BUTTONS: [(&str, &str); 3] =
    [("Approve once", "allowOnce"), ("Approve for session", "allowSession"), ("Deny", "rejectOnce")];

struct Asked {
    command: &'static str,
    item: Option<u32>,
    /// In real time, which a clock that is set back doesn't change.
    at: Millis,
}

/// The rig, and what the test knows without looking inside the gate.
struct Simulation {
    rig: Rig,
    random: fastrand::Rng,
    set_back: Millis,
    mode: &'static str,
    stopped: bool,
    waiting: BTreeMap<u64, Asked>,
    granted: Vec<&'static str>,
    denied: Vec<&'static str>,
    /// Every card and notification ever seen, so that stale ones are answered too.
    cards: Vec<WaitingCard>,
    notifications: Vec<Value>,
    /// Denials that a full disk has not taken yet. A crash now would lose them.
    unwritten: Vec<&'static str>,
    /// Whether the chat's journal has lost lines, and so some of its items.
    harmed: bool,
    /// The items of the calls that ran.
    ran: Vec<u32>,
}

impl Simulation {
    fn open_window(&mut self) {
        self.rig.set_mode(self.mode);
        self.rig.send(json!({ "type": "phone", "settings": phone_settings() }));
        self.rig.told.clear();
    }

    fn step(&mut self) {
        let (rig, random) = (&mut self.rig, &mut self.random);
        // The call that a person answered in this step, and how.
        let mut answer = None;
        match random.u8(0..23) {
            0..6 => {
                let command = random.choice(COMMANDS).unwrap();
                rig.outputs.clear();
                let id = rig.run(command);
                // An older item may be shown again with it, as one that a crash left open.
                let shown = |output: &Output| if let Output::Item { item, .. } = output { Some(item.id) } else { None };
                let item = rig.outputs.iter().filter_map(shown).max();
                self.waiting.insert(id, Asked { command, item, at: rig.now + self.set_back });
                self.cards.extend(rig.status.waiting.last().cloned());
            }
            6..10 if !self.cards.is_empty() => {
                let (card, choice) = (random.choice(&self.cards).unwrap(), random.choice(CHOICES).unwrap());
                rig.click_on(card, choice, json!({}));
                answer =
                    self.waiting.iter().find(|(_, asked)| asked.item == Some(card.item)).map(|(&id, _)| (id, choice));
            }
            10..12 => {
                rig.stream("open", "");
                if rig.request("POST").is_some() {
                    let body = rig.respond("POST", random.choice([200, 200, 200, 500]).unwrap()).body.unwrap();
                    self.notifications.push(serde_json::from_str(&body).unwrap());
                }
                if let (Some(notification), Some((label, choice))) =
                    (random.choice(&self.notifications), random.choice(BUTTONS))
                {
                    rig.outputs.clear();
                    rig.tap(notification, label);
                    let text = notification["message"].as_str().unwrap();
                    let by_phone = |item| rig.outputs.iter().any(|output| is_by_phone(output, item));
                    answer = self
                        .waiting
                        .iter()
                        .find(|(_, asked)| text.contains(asked.command) && by_phone(asked.item))
                        .map(|(&id, _)| (id, choice));
                }
            }
            12 => {
                self.mode = random.choice(["manual", "autoApprove", "denyAll"]).unwrap();
                rig.set_mode(self.mode);
            }
            13 => {
                self.stopped = !self.stopped;
                if self.stopped { rig.send(json!({ "type": "stop", "chat": "c" })) } else { rig.say("well?") }
            }
            14 => rig.wait(random.u64(0..90_000)),
            15 => rig.now += random.u64(0..130_000),
            16 => {
                rig.send(json!({ "type": "tick" }));
                let millis = random.u64(0..1_000_000);
                (rig.now, self.set_back) = (rig.now - millis, self.set_back + millis);
                rig.send(json!({ "type": "tick" }));
            }
            17 => rig.send(json!({ "type": "focus", "focused": random.bool() })),
            18 => {
                rig.machine.0.full.set(random.choice([None, None, None, Some("c.jsonl"), Some("audit.jsonl")]).unwrap())
            }
            19 => return self.crash(),
            20 if !rig.machine.journals().is_empty() => {
                let path = random.choice(rig.machine.journals()).unwrap();
                rig.machine.harm(&path, random.choice(Harm::ALL).unwrap(), random.usize(..1_000));
                self.harmed = true;
            }
            21 | 22 => rig.intend(json!({ "type": "repair" })),
            _ => {}
        }
        self.check(answer);
    }

    fn check(&mut self, answer: Option<(u64, &str)>) {
        for message in std::mem::take(&mut self.rig.told).iter().filter(|message| message["type"] == "verdict") {
            let id = message["id"].as_u64().unwrap();
            let Some(asked) = self.waiting.remove(&id) else { panic!("a second verdict for call {id}") };
            let in_time = self.rig.now + self.set_back < asked.at + 120_000;
            let choice = answer.filter(|&(answered, _)| answered == id && in_time).map(|(_, choice)| choice);
            if choice == Some("alwaysDeny") {
                self.denied.push(asked.command);
                self.unwritten.extend(self.rig.machine.0.full.get().map(|_| asked.command));
            }
            if message["allow"] == true {
                let by_mode = self.mode == "autoApprove" && ORDINARY.contains(&asked.command);
                let caused = choice
                    .map_or(by_mode || self.granted.contains(&asked.command), |choice| choice.starts_with("allow"));
                let barred = self.stopped || self.mode == "denyAll" || self.denied.contains(&asked.command);
                assert!(caused && in_time && !barred, "call {id}: caused {caused}, in time {in_time}, barred {barred}");
                self.granted.extend((choice == Some("allowSession")).then_some(asked.command));
                self.ran.push(asked.item.unwrap());
            }
        }
    }

    fn crash(&mut self) {
        if self.rig.machine.0.full.get().is_none() && !self.unwritten.is_empty() {
            self.rig.wait(2_000);
            self.check(None);
        } else {
            self.denied.retain(|command| !self.unwritten.contains(command));
        }
        self.unwritten.clear();
        let now = self.rig.now;
        self.rig = std::mem::replace(&mut self.rig, Rig::bare(Default::default(), "editor", 1)).crash();
        self.rig.now = now;
        (self.stopped, self.waiting) = Default::default();
        self.cards.clear();
        self.open_window();
    }

    fn finish(mut self) {
        self.rig.wait(120_000);
        self.check(None);
        assert!(self.waiting.is_empty(), "a call got no verdict");
        self.rig.machine.0.full.set(None);
        self.crash();
        let mut allowed = Vec::new();
        for item in self.rig.items() {
            if let Body::Call { call } = item.body {
                allowed.extend(call.outcome.unwrap().allowed.then_some(item.id));
            }
        }
        self.ran.sort_unstable();
        assert!(self.harmed || allowed == self.ran, "the journal's allows are not the calls that ran");
        let audited = self.rig.audit();
        assert!(
            self.ran
                .iter()
                .all(|&item| audited.iter().any(|record| record["call"] == item && record["decision"] == "ALLOW"))
        );
        assert_eq!(audit::verify(&self.rig.machine, STATE).unwrap().faults, [""; 0]);
    }
}

fn is_by_phone(output: &Output, id: Option<u32>) -> bool {
    let Output::Item { item, .. } = output else { return false };
    let Body::Call { call } = &item.body else { return false };
    Some(item.id) == id
        && call.outcome.as_ref().is_some_and(|outcome| outcome.by == hermes_gate_broker::Answerer::Phone)
}

#[test]
fn every_call_gets_one_outcome_every_allow_a_cause_and_a_record_and_no_fault_loosens() {
    for seed in seeds(300) {
        let schedule = || {
            let mut simulation = Simulation {
                rig: Rig::editor(),
                random: fastrand::Rng::with_seed(seed),
                set_back: 0,
                mode: "manual",
                stopped: false,
                waiting: BTreeMap::new(),
                granted: Vec::new(),
                denied: Vec::new(),
                cards: Vec::new(),
                notifications: Vec::new(),
                unwritten: Vec::new(),
                harmed: false,
                ran: Vec::new(),
            };
            simulation.open_window();
            (0..simulation.random.u8(5..40)).for_each(|_| simulation.step());
            simulation.finish();
        };
        assert!(std::panic::catch_unwind(schedule).is_ok(), "seed {seed}");
    }
}
