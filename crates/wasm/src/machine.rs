//! The disk and the store, as the extension offers them (`extension/src/core/machine.ts`).

use std::io;

use hermes_gate_action::paths::{Disk, Entry};
use hermes_gate_broker::{Stamp, Store};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    pub type Machine;

    #[wasm_bindgen(method, js_name = entry)]
    fn js_entry(this: &Machine, path: &str) -> Option<String>;
    #[wasm_bindgen(method, js_name = read)]
    fn js_read(this: &Machine, path: &str, limit: usize) -> Option<String>;
    #[wasm_bindgen(method, js_name = list)]
    fn js_list(this: &Machine, path: &str) -> Option<String>;
    #[wasm_bindgen(method, catch, js_name = append)]
    fn js_append(this: &Machine, path: &str, text: &str) -> Result<(), Failure>;
    #[wasm_bindgen(method, catch, js_name = replace)]
    fn js_replace(this: &Machine, path: &str, text: &str) -> Result<(), Failure>;
    #[wasm_bindgen(method, catch, js_name = readAt)]
    fn js_read_at(this: &Machine, path: &str, offset: f64, limit: usize) -> Result<Vec<u8>, Failure>;
    #[wasm_bindgen(method, js_name = stamp)]
    fn js_stamp(this: &Machine, path: &str) -> Option<Stats>;
    #[wasm_bindgen(method, catch, js_name = rename)]
    fn js_rename(this: &Machine, from: &str, to: &str) -> Result<(), Failure>;
    #[wasm_bindgen(method, catch, js_name = remove)]
    fn js_remove(this: &Machine, path: &str) -> Result<(), Failure>;
    #[wasm_bindgen(method, js_name = pause)]
    fn js_pause(this: &Machine);
    #[wasm_bindgen(method, js_name = isRunning)]
    fn js_is_running(this: &Machine, process: u32) -> bool;

    type Stats;
    #[wasm_bindgen(method, getter)]
    fn size(this: &Stats) -> f64;
    #[wasm_bindgen(method, getter, js_name = mtimeMs)]
    fn modified(this: &Stats) -> f64;

    /// An error from Node's file system.
    type Failure;
    #[wasm_bindgen(method, getter)]
    fn code(this: &Failure) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn message(this: &Failure) -> String;
}

impl From<Failure> for io::Error {
    fn from(failure: Failure) -> Self {
        let kind =
            if failure.code().as_deref() == Some("ENOENT") { io::ErrorKind::NotFound } else { io::ErrorKind::Other };
        Self::new(kind, failure.message())
    }
}

impl Disk for Machine {
    fn entry(&self, path: &str) -> Option<Entry> {
        serde_json::from_str(&self.js_entry(path)?).ok()
    }

    fn read(&self, path: &str, limit: usize) -> Option<String> {
        self.js_read(path, limit)
    }

    fn list(&self, path: &str) -> Option<Vec<(String, Entry)>> {
        serde_json::from_str(&self.js_list(path)?).ok()
    }
}

impl Store for Machine {
    fn append(&self, path: &str, text: &str) -> io::Result<()> {
        Ok(self.js_append(path, text)?)
    }

    fn replace(&self, path: &str, text: &str) -> io::Result<()> {
        Ok(self.js_replace(path, text)?)
    }

    fn read_at(&self, path: &str, offset: u64, limit: usize) -> io::Result<Vec<u8>> {
        Ok(self.js_read_at(path, offset as f64, limit)?)
    }

    fn stamp(&self, path: &str) -> Option<Stamp> {
        self.js_stamp(path).map(|stats| Stamp { size: stats.size() as u64, modified: stats.modified() })
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        Ok(self.js_rename(from, to)?)
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        Ok(self.js_remove(path)?)
    }

    fn pause(&self) {
        self.js_pause();
    }

    fn is_running(&self, process: u32) -> bool {
        self.js_is_running(process)
    }
}
