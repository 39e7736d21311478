//! Reads and verifies the audit log.

use std::collections::{HashSet, VecDeque};
use std::io;

use hermes_gate_action::redact::make_visible;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::lock::Lock;
use super::{ChainLink, GENESIS, files, is_sealed};
use crate::Store;
use crate::store::read_lines;

/// The last `count` records in `folder`, oldest first, as they stand in the log.
pub fn recent(store: &dyn Store, folder: &str, count: usize, session: Option<&str>) -> io::Result<Vec<String>> {
    #[derive(serde::Deserialize)]
    struct Session {
        session_id: Option<String>,
    }

    let mut found = Vec::new();
    for path in files(store, folder).iter().rev() {
        if found.len() == count {
            break;
        }
        let mut last = VecDeque::new();
        read_lines(store, path, 0, |_, line| {
            if serde_json::from_slice::<Session>(line)
                .is_ok_and(|record| session.is_none() || record.session_id.as_deref() == session)
            {
                last.push_back(String::from_utf8_lossy(line).trim_end().to_owned());
                if last.len() > count - found.len() {
                    last.pop_front();
                }
            }
            Ok(())
        })?;
        found.splice(..0, last);
    }
    Ok(found)
}

/// A record as one line for a person.
pub fn summarize(line: &str) -> String {
    let record: Value = serde_json::from_str(line).unwrap_or_default();
    let text = |key: &str| record.get(key).and_then(Value::as_str);
    let strings = |value: &Value| match value {
        Value::Array(list) => list.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
        _ => Vec::from_iter(value.as_str().map(str::to_owned)),
    };
    let kept = record.get("arguments").and_then(Value::as_object).into_iter().flat_map(|arguments| arguments.values());
    let about: Vec<_> =
        ["programs", "details"].iter().filter_map(|key| record.get(key)).chain(kept).flat_map(strings).collect();

    let mut fields = vec![format!("{:<8}", text("decision").or(text("event")).unwrap_or_default())];
    fields.extend(text("tool").map(str::to_owned));
    fields.extend((!about.is_empty()).then(|| about.join(", ")));
    fields.extend(text("rule_id").map(|rule| format!("[{rule}]")));
    fields.extend(text("by").filter(|&by| by != "rule").map(|by| format!("by {by}")));
    make_visible(&format!("{}  {}", text("timestamp").unwrap_or_default(), fields.join("  "))).replace('\n', " ")
}

/// What [`verify`] found.
#[derive(Debug, Default, PartialEq)]
pub struct Verified {
    pub files: usize,
    pub records: usize,
    /// Lines that a crash has torn, or that stand before the chain's start.
    pub unchained: usize,
    /// Empty if the log is whole.
    pub faults: Vec<String>,
}

/// Checks that no record in `folder` was edited or removed.
pub fn verify(store: &dyn Store, folder: &str) -> io::Result<Verified> {
    loop {
        let head = Lock { store, folder }.head();
        let paths = files(store, folder);
        let mut chain = Chain::default();
        let read = paths.iter().try_for_each(|path| chain.read(store, path));
        // A writer has rotated the log meanwhile.
        if files(store, folder) != paths {
            continue;
        }
        read?;
        let Chain { mut found, hashes, pruned, start } = chain;
        found.files = paths.len();
        if let Some((place, prev)) = start
            && prev != GENESIS
            && !pruned.contains(&prev)
        {
            found.faults.insert(0, format!("{place}: the records before this one are missing"));
        }
        match head {
            Some(head) if head.seq > 0 && !hashes.contains(&head.hash) => {
                found.faults.push(format!("{folder}: the log's end is missing, up to record {}", head.seq));
            }
            None if found.records > 0 => {
                found.faults.push(format!("{folder}/audit.lock, which records the log's end, is missing"))
            }
            _ => {}
        }
        return Ok(found);
    }
}

#[derive(Default)]
struct Chain {
    found: Verified,
    /// A record may follow any earlier one, as a writer that was taken for dead can still finish its line.
    hashes: HashSet<String>,
    pruned: HashSet<String>,
    /// The first record's place, and the hash that it follows.
    start: Option<(String, String)>,
}

impl Chain {
    fn read(&mut self, store: &dyn Store, path: &str) -> io::Result<()> {
        let mut number = 0;
        read_lines(store, path, 0, |_, line| {
            number += 1;
            if let Some(fault) = self.check(line, || format!("{path}:{number}")) {
                self.found.faults.push(format!("{path}:{number}: {fault}"));
            }
            Ok(())
        })
        .map(drop)
    }

    fn check(&mut self, line: &[u8], place: impl Fn() -> String) -> Option<&'static str> {
        let Ok(link) = serde_json::from_slice::<ChainLink>(line) else {
            self.found.unchained += 1;
            let is_record = serde_json::from_slice::<IgnoredAny>(line).is_ok();
            return (is_record && self.start.is_some()).then_some("this record is not part of the chain");
        };
        self.found.records += 1;
        self.pruned.extend(link.through);
        let follows = self.start.is_none() || self.hashes.contains(&link.prev);
        self.start.get_or_insert_with(|| (place(), link.prev));
        if !self.hashes.insert(link.hash) {
            Some("this record stands twice")
        } else if !str::from_utf8(line).is_ok_and(is_sealed) {
            Some("this record was edited")
        } else {
            (!follows).then_some("the record before this one is missing")
        }
    }
}
