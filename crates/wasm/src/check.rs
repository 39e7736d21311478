//! `hermes-gate check --jsonl` in wasm, so that both builds can be compared and timed on the same lines.

use std::collections::BTreeMap;

use hermes_gate_action::paths::AbsPath;
use hermes_gate_policy::OwnPlaces;
use hermes_gate_policy::check::{self, Surroundings};
use wasm_bindgen::prelude::*;

use crate::machine::Machine;

#[wasm_bindgen]
pub struct Checker(check::Checker, Machine);

#[wasm_bindgen]
impl Checker {
    /// `home` is also the workspace of a line that names none.
    #[wasm_bindgen(constructor)]
    pub fn new(home: &str, machine: Machine) -> Result<Self, JsError> {
        let home = AbsPath::new(home).ok_or_else(|| JsError::new("the home folder must be an absolute path"))?;
        let (cwd, hermes_home) = (home.clone(), home.join(".hermes"));
        let surroundings =
            Surroundings { cwd, home, hermes_home, temp: Vec::new(), env: BTreeMap::new(), own: OwnPlaces::default() };
        Ok(Self(check::Checker::new(surroundings), machine))
    }

    /// One answer a line, for each line of `requests`.
    pub fn answer(&mut self, requests: &[u8]) -> Vec<u8> {
        let mut answers = Vec::new();
        for line in requests.split_inclusive(|&byte| byte == b'\n') {
            self.0.answer_line(line, &self.1, &mut answers);
        }
        answers
    }
}
