//! Keeps the TypeScript types in step with the Rust ones. `UPDATE=1` rewrites them.
#![cfg(feature = "ts")]

use std::collections::BTreeMap;

use hermes_gate_broker::{Input, Output, Query, Reply, Setup};
use ts_rs::{Config, TS, TypeVisitor};

struct Declarations(BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let config = Config::new().with_large_int("number");
        if T::output_path().is_none() {
            return;
        }
        let text = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&config));
        if self.0.insert(T::ident(&config), text).is_none() {
            T::visit_dependencies(self);
        }
    }
}

#[test]
fn the_typescript_types_are_current() {
    let mut all = Declarations(BTreeMap::new());
    all.visit::<Setup>();
    all.visit::<Input>();
    all.visit::<Output>();
    all.visit::<Query>();
    all.visit::<Reply>();
    let header = "// Generated from the Rust types by crates/broker/tests/typescript.rs.\n".to_owned();
    let text = [header].into_iter().chain(all.0.into_values()).collect::<Vec<_>>().join("\n");

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../extension/src/generated/core.ts");
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == text, "run this test with UPDATE=1");
}
