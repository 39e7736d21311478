//! The extension's binding: the gate, with its clock, its timer and its HTTP requests.
//!
//! Every call into it is synchronous, so that the caller sees each trap and can replace the instance. What may come
//! from the agent goes in as JSON text, whose reader has a limit of depth.

mod check;
mod fetch;
mod machine;
mod shell;
mod timer;

use hermes_gate_action::redact;
use hermes_gate_broker::{self as broker, Input, Millis, Output, Reply};
use serde::Serialize;
use wasm_bindgen::prelude::*;

pub use check::Checker;
pub use machine::Machine;
pub use shell::Shell;

#[wasm_bindgen]
pub struct Gate {
    gate: broker::Gate,
    shell: Shell,
    requests: fetch::Requests,
}

#[wasm_bindgen]
impl Gate {
    /// Takes a `Setup`.
    #[wasm_bindgen(constructor)]
    pub fn new(setup: JsValue, machine: Machine, shell: Shell) -> Result<Self, JsError> {
        let gate = broker::Gate::new(serde_wasm_bindgen::from_value(setup)?, Box::new(machine))?;
        Ok(Self { gate, shell, requests: fetch::Requests::default() })
    }

    /// Takes an `Input`, and gives a list of `Output`s.
    pub fn handle(&mut self, input: &str) -> Result<JsValue, JsValue> {
        match serde_json::from_str(input) {
            Ok(input) => self.take([input]),
            Err(error) => to_js(&[Output::Refused { message: unreadable(&error) }]),
        }
    }

    /// Takes a `Query`, and gives a pair of the `Reply` and a list of `Output`s.
    pub fn query(&mut self, query: &str) -> Result<JsValue, JsValue> {
        let (reply, outputs) = match serde_json::from_str(query) {
            Ok(query) => self.gate.query(query, now()),
            Err(error) => (Reply::Error { message: unreadable(&error) }, Vec::new()),
        };
        to_js(&(reply, self.carry_out(outputs)?))
    }

    /// Goes on after a promise that the shell was given, with its value or its error. Gives a list of `Output`s.
    pub fn resume(&mut self, ticket: u32, fulfilled: bool, value: JsValue) -> Result<JsValue, JsValue> {
        let inputs = match ticket {
            shell::TIMER => vec![Input::Tick],
            _ => self.requests.resume(&self.shell, ticket, if fulfilled { Ok(value) } else { Err(value) }),
        };
        self.take(inputs)
    }

    /// Whether no request is under way.
    #[wasm_bindgen(getter)]
    pub fn idle(&self) -> bool {
        self.requests.is_empty()
    }
}

impl Gate {
    fn take(&mut self, inputs: impl IntoIterator<Item = Input>) -> Result<JsValue, JsValue> {
        let outputs = inputs.into_iter().flat_map(|input| self.gate.handle(input, now())).collect();
        to_js(&self.carry_out(outputs)?)
    }

    /// Sets the timer and sends the requests. Returns the outputs that are for the extension.
    fn carry_out(&mut self, outputs: Vec<Output>) -> Result<Vec<Output>, JsValue> {
        let mut rest = Vec::with_capacity(outputs.len());
        for output in outputs {
            match output {
                Output::WakeAt { at } => timer::wake_at(&self.shell, at, now())?,
                Output::Http { id, request } => self.requests.start(&self.shell, id, &request)?,
                Output::Abort { id } => self.requests.abort(&id),
                _ => rest.push(output),
            }
        }
        Ok(rest)
    }
}

fn now() -> Millis {
    js_sys::Date::now() as Millis
}

fn to_js(value: &impl Serialize) -> Result<JsValue, JsValue> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}

fn unreadable(error: &serde_json::Error) -> String {
    format!("The gate can't read this message: {}", redact::redact(&error.to_string()))
}

#[wasm_bindgen]
pub fn redact(text: &str) -> String {
    redact::redact(text).into_owned()
}
