//! The extension's binding. Everything crosses as JSON text, and every call is synchronous, so that the caller
//! sees each trap and can replace the instance.

mod check;
mod machine;

use hermes_gate_action::redact;
use hermes_gate_broker::{self as broker, Millis, Output, Reply};
use wasm_bindgen::prelude::*;

pub use check::Checker;
pub use machine::Machine;

#[wasm_bindgen]
pub struct Gate(broker::Gate);

#[wasm_bindgen]
impl Gate {
    /// Takes a `Setup`.
    #[wasm_bindgen(constructor)]
    pub fn new(setup: &str, machine: Machine) -> Result<Self, JsError> {
        Ok(Self(broker::Gate::new(serde_json::from_str(setup)?, Box::new(machine))?))
    }

    /// Takes an `Input`, and gives a list of `Output`s.
    pub fn handle(&mut self, input: &str, now: f64) -> Result<String, JsError> {
        let outputs = match serde_json::from_str(input) {
            Ok(input) => self.0.handle(input, now as Millis),
            Err(error) => vec![Output::Refused { message: unreadable(&error) }],
        };
        Ok(serde_json::to_string(&outputs)?)
    }

    /// Takes a `Query`, and gives a pair of the `Reply` and a list of `Output`s.
    pub fn query(&mut self, query: &str, now: f64) -> Result<String, JsError> {
        let answer = match serde_json::from_str(query) {
            Ok(query) => self.0.query(query, now as Millis),
            Err(error) => (Reply::Error { message: unreadable(&error) }, Vec::new()),
        };
        Ok(serde_json::to_string(&answer)?)
    }
}

fn unreadable(error: &serde_json::Error) -> String {
    format!("The gate can't read this message: {}", redact::redact(&error.to_string()))
}

#[wasm_bindgen]
pub fn redact(text: &str) -> String {
    redact::redact(text).into_owned()
}
