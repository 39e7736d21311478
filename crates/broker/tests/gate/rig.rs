//! A gate with everything around it played by the test.

use std::collections::BTreeMap;

use hermes_gate_broker::wire::SENTINEL;
use hermes_gate_broker::*;
use serde_json::{Value, json};

use crate::machine::Machine;

pub(crate) const START: Millis = 1_800_000_000_000;
pub(crate) const STATE: &str = "/home/u/.hermes/agentsfence";
pub(crate) const CONFIG: &str = "/home/u/.hermes/agentsfence/config.yaml";
pub(crate) const AUDIT: &str = "/home/u/.hermes/agentsfence/audit.jsonl";
pub(crate) const TOPIC: &str = "hermes-0123456789abcdefghijklmnopqrstuv";

pub(crate) struct Rig {
    gate: Gate,
    pub(crate) machine: Machine,
    pub(crate) now: Millis,
    pub(crate) wake_at: Option<Millis>,
    pub(crate) status: Status,
    pub(crate) outputs: Vec<Output>,
    /// What the plugin was told.
    pub(crate) told: Vec<Value>,
    /// The HTTP requests that are neither ended nor aborted.
    pub(crate) open: BTreeMap<String, HttpRequest>,
    pub(crate) last_call: u64,
    /// The requests that wait for the test to play the copier. With `None`, each is answered `ready` at once.
    pub(crate) copier: Option<Vec<(u32, Value)>>,
    /// Whether the test plays Hermes's model. Otherwise it drafts at once, and knows a few verbs.
    pub(crate) plays_drafter: bool,
}

impl Rig {
    /// An editor in mode `manual`, with a proven agent whose session `s` serves the chat `c`.
    pub(crate) fn editor() -> Self {
        Self::window(Machine::default(), 1)
    }

    pub(crate) fn window(machine: Machine, process: u32) -> Self {
        let mut rig = Self::bare(machine, "editor", process);
        rig.send(json!({ "type": "agentStarted", "nonce": "n" }));
        rig.prove();
        rig.send(json!({ "type": "attach", "chat": "c", "session": "s" }));
        rig
    }

    pub(crate) fn terminal(settings: Value) -> Self {
        let mut rig = Self::bare(Machine::default(), "terminal", 1);
        rig.prove();
        rig.plugin(with(settings, json!({ "type": "settings" })));
        rig
    }

    pub(crate) fn bare(machine: Machine, host: &str, process: u32) -> Self {
        Self::hosted(machine, host, process, true)
    }

    pub(crate) fn hosted(machine: Machine, host: &str, process: u32, undo: bool) -> Self {
        machine.0.running.borrow_mut().insert(process);
        let setup = json!({
            "host": host, "roots": ["/ws"], "home": "/home/u", "temp": [], "hermesHome": "/home/u/.hermes", "env": {},
            "storage": "/store", "workspace": "/ws", "ownPaths": [], "process": process,
            "undo": undo,
        });
        let gate = Gate::new(serde_json::from_value(setup).unwrap(), Box::new(machine.clone())).unwrap();
        let (outputs, told, open) = Default::default();
        Self {
            gate,
            machine,
            now: START,
            wake_at: None,
            status: Status::default(),
            outputs,
            told,
            open,
            last_call: 0,
            copier: None,
            plays_drafter: false,
        }
    }

    pub(crate) fn prove(&mut self) {
        self.prove_with(json!({}));
    }

    /// `env` is what Hermes has of the gate's variables.
    pub(crate) fn prove_with(&mut self, env: Value) {
        self.plugin(
            json!({ "type": "hello", "protocol": 1, "nonce": "n", "hermesHome": "/home/u/.hermes", "env": env }),
        );
        let id = self.call(SENTINEL, json!({}));
        self.plugin(json!({ "type": "proof", "message": self.refusal(id) }));
    }

    /// Kills the window's process, and opens the window again.
    pub(crate) fn crash(self) -> Self {
        let process = self.machine.0.running.take().last().unwrap() + 1;
        Self { now: self.now, ..Self::window(self.machine, process) }
    }

    pub(crate) fn send(&mut self, input: Value) {
        let outputs = self.gate.handle(serde_json::from_value(input).unwrap(), self.now);
        self.take(outputs);
    }

    pub(crate) fn ask(&mut self, query: Value) -> Reply {
        std::iter::repeat_with(|| self.ask_once(&query)).find(|reply| *reply != Reply::Later).unwrap()
    }

    pub(crate) fn ask_once(&mut self, query: &Value) -> Reply {
        let (reply, outputs) = self.gate.query(serde_json::from_value(query.clone()).unwrap(), self.now);
        self.take(outputs);
        reply
    }

    fn take(&mut self, outputs: Vec<Output>) {
        let (mut ready, told) = (Vec::new(), self.told.len());
        for output in outputs {
            match output {
                Output::Plugin { line } => self.told.push(serde_json::from_str(&line).unwrap()),
                Output::WakeAt { at } => self.wake_at = at,
                Output::Status { status } => self.status = status,
                Output::Http { id, request } => drop(self.open.insert(id, request)),
                Output::Abort { id } => drop(self.open.remove(&id)),
                Output::Copier { id, request } => match &mut self.copier {
                    Some(requests) => requests.push((id, serde_json::from_str(&request).unwrap())),
                    None => ready.push(id),
                },
                _ => self.outputs.push(output),
            }
        }
        let drafts = self.told[told..].iter().filter(|it| it["type"] == "complete" && !self.plays_drafter);
        for request in drafts.cloned().collect::<Vec<_>>() {
            let message = request["messages"][1]["content"].as_str().unwrap().to_lowercase();
            let verbs =
                ["push", "publish", "deploy", "delete", "send"].into_iter().filter(|verb| message.contains(verb));
            let permits: Vec<_> = verbs.map(|verb| json!({ "action": verb, "quote": verb })).collect();
            self.plugin(
                json!({ "type": "completion", "id": request["id"], "text": json!({ "permits": permits }).to_string() }),
            );
        }
        for id in ready {
            self.send(json!({ "type": "copier", "id": id, "reply": "\"ready\"" }));
        }
    }

    /// Lets time pass, with each tick that the gate asks for.
    pub(crate) fn wait(&mut self, millis: Millis) {
        let end = self.now + millis;
        while let Some(at) = self.wake_at.take_if(|at| *at <= end) {
            self.now = self.now.max(at);
            self.send(json!({ "type": "tick" }));
        }
        self.now = end;
    }

    pub(crate) fn plugin(&mut self, message: Value) {
        self.send(json!({ "type": "plugin", "line": message.to_string() }));
    }

    pub(crate) fn intend(&mut self, intent: Value) {
        self.send(json!({ "type": "intent", "intent": intent }));
    }

    pub(crate) fn set_mode(&mut self, mode: &str) {
        self.send(json!({ "type": "settings", "mode": { "user": mode }, "agentPath": {} }));
    }

    pub(crate) fn say(&mut self, text: &str) {
        self.send(json!({ "type": "prompt", "chat": "c", "text": text, "attachments": [] }));
        self.plugin(json!({ "type": "turn", "id": 0, "session": "s" }));
    }

    pub(crate) fn call(&mut self, tool: &str, args: Value) -> u64 {
        self.call_with(json!({ "tool": tool, "args": args }))
    }

    pub(crate) fn call_with(&mut self, fields: Value) -> u64 {
        self.last_call += 1;
        self.plugin(with(json!({ "type": "call", "id": self.last_call, "session": "s", "cwd": "/ws" }), fields));
        self.last_call
    }

    pub(crate) fn run(&mut self, command: &str) -> u64 {
        self.call("terminal", json!({ "command": command }))
    }

    pub(crate) fn done(&mut self, id: u64, result: &str) {
        self.plugin(json!({ "type": "done", "id": id, "failed": false, "result": result }));
    }

    pub(crate) fn told_of(&self, kind: &str, id: u64) -> Vec<&Value> {
        self.told.iter().filter(|message| message["type"] == kind && message["id"] == id).collect()
    }

    /// Whether the call was allowed; `None` while it waits.
    pub(crate) fn verdict(&self, id: u64) -> Option<bool> {
        let verdicts = self.told_of("verdict", id);
        assert!(verdicts.len() <= 1, "call {id} got {verdicts:?}");
        verdicts.first().map(|verdict| verdict["allow"] == true)
    }

    pub(crate) fn refusal(&self, id: u64) -> String {
        assert_eq!(self.verdict(id), Some(false));
        self.told_of("verdict", id)[0]["message"].as_str().unwrap().into()
    }

    /// Answers the oldest card.
    pub(crate) fn click(&mut self, choice: &str) {
        self.click_on(&self.status.waiting[0].clone(), choice, json!({}));
    }

    pub(crate) fn click_on(&mut self, card: &WaitingCard, choice: &str, more: Value) {
        let answer = json!({ "type": "answer", "chat": card.chat, "item": card.item, "revision": card.revision, "choice": choice, "exact": false });
        self.intend(with(answer, more));
    }

    pub(crate) fn items(&mut self) -> Vec<Item> {
        match self.ask(json!({ "type": "timeline", "chat": "c", "limit": 10_000 })) {
            Reply::Timeline { items, .. } => items,
            other => panic!("{other:?}"),
        }
    }

    pub(crate) fn calls(&mut self) -> Vec<CallView> {
        self.items()
            .into_iter()
            .filter_map(|item| if let Body::Call { call } = item.body { Some(*call) } else { None })
            .collect()
    }

    /// Who settled each call of the chat, and whether it was allowed.
    pub(crate) fn outcomes(&mut self) -> Vec<Option<(Answerer, bool)>> {
        self.calls().into_iter().map(|call| call.outcome.map(|outcome| (outcome.by, outcome.allowed))).collect()
    }

    pub(crate) fn audit(&self) -> Vec<Value> {
        self.machine.text(AUDIT).lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    pub(crate) fn http(&mut self, id: &str, event: Value) {
        self.send(json!({ "type": "http", "id": id, "event": event }));
    }

    /// The oldest open request with this method.
    pub(crate) fn request(&self, method: &str) -> Option<(String, HttpRequest)> {
        self.open
            .iter()
            .find(|(_, request)| request.method == method)
            .map(|(id, request)| (id.clone(), request.clone()))
    }

    pub(crate) fn respond(&mut self, method: &str, code: u16) -> HttpRequest {
        let (id, request) = self.request(method).unwrap();
        self.http(&id, json!({ "type": "status", "code": code }));
        request
    }

    /// Plays the server for a subscription.
    pub(crate) fn stream(&mut self, event: &str, message: &str) {
        let line = json!({ "event": event, "time": 77, "message": message }).to_string();
        if let Some((id, _)) = self.request("GET") {
            self.http(&id, json!({ "type": "line", "text": line }));
        }
    }

    /// Plays the server until the next notification is out, and returns it.
    pub(crate) fn notification(&mut self) -> Value {
        self.stream("open", "");
        serde_json::from_str(&self.respond("POST", 200).body.unwrap()).unwrap()
    }

    pub(crate) fn tap(&mut self, notification: &Value, label: &str) {
        let button =
            notification["actions"].as_array().unwrap().iter().find(|button| button["label"] == label).unwrap();
        self.stream("message", button["body"].as_str().unwrap());
    }
}

pub(crate) fn phone_settings() -> Value {
    json!({ "server": "https://ntfy.test", "topic": TOPIC, "priority": "high", "sendCommand": true })
}

/// The seeds of a random test. `HERMES_GATE_SEED` sets the first, and `HERMES_GATE_ROUNDS` how many.
pub(crate) fn seeds(usual_rounds: u64) -> std::ops::Range<u64> {
    let number = |name, usual| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let first = number("HERMES_GATE_SEED", 0);
    first..first + number("HERMES_GATE_ROUNDS", usual_rounds)
}

/// `object` with the members of `more`.
pub(crate) fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}
