//! Reads and verifies the audit log.

use std::collections::{HashMap, HashSet, VecDeque};
use std::io;

use hermes_gate_action::redact::make_visible;
use jiff::Timestamp;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::lock::Lock;
use super::{ChainLink, GENESIS, HASH_KEY, files, is_sealed};
use crate::Store;
use crate::store::read_lines;

/// Which records are wanted.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    /// The most, counted from the latest.
    pub count: usize,
    pub session: Option<&'a str>,
    pub since: Option<Timestamp>,
    /// If there are any, only records with one of these decisions.
    pub decisions: &'a [&'a str],
}

impl Selection<'_> {
    pub fn latest(count: usize) -> Self {
        Self { count, session: None, since: None, decisions: &[] }
    }
}

/// The selected records in `folder`, oldest first, as they stand in the log.
pub fn recent(store: &dyn Store, folder: &str, selection: Selection<'_>) -> io::Result<Vec<String>> {
    #[derive(serde::Deserialize)]
    struct Outline {
        session_id: Option<String>,
        repeats: Option<String>,
        timestamp: Option<String>,
        decision: Option<String>,
    }

    let Selection { count, session, since, decisions } = selection;
    let is_selected = |record: &Outline| {
        let time = || record.timestamp.as_ref()?.parse::<Timestamp>().ok();
        (session.is_none() || record.session_id.as_deref() == session)
            && (decisions.is_empty() || record.decision.as_ref().is_some_and(|it| decisions.contains(&it.as_str())))
            && since.is_none_or(|since| time().is_none_or(|time| time >= since))
    };
    let mut found = Vec::new();
    for path in files(store, folder).iter().rev() {
        if found.len() == count {
            break;
        }
        let mut last = VecDeque::new();
        read_lines(store, path, 0, |_, line| {
            if let Ok(record) = serde_json::from_slice::<Outline>(line)
                && is_selected(&record)
            {
                if let Some(first) = record.repeats {
                    last.retain(|line: &String| !line.ends_with(&format!("{HASH_KEY}{first}\"}}")));
                }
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
    fields.extend(text("reason").map(str::to_owned));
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
        let mut found = Verified { files: paths.len(), ..chain.conclude() };
        match head {
            Some(head) if head.seq > 0 && !chain.followed.contains_key(&head.hash) => {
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
    /// Each record's hash, and whether another follows it.
    followed: HashMap<String, bool>,
    pruned: HashSet<String>,
    /// The records that follow none that was read, or one that another follows too.
    loose: Vec<Loose>,
    /// The records after which the log changed hands by force, so that the old holder may have gone on from there.
    takeovers: HashSet<String>,
    /// The records that were written again in the chain, each with the place of the repetition.
    repeated: HashMap<String, String>,
}

struct Loose {
    place: String,
    link: ChainLink,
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
            return (is_record && self.found.records > 0).then_some("this record is not part of the chain");
        };
        self.found.records += 1;
        self.pruned.extend(link.through.clone());
        self.takeovers.extend(link.took_over.then(|| link.prev.clone()));
        self.repeated.extend(link.repeats.clone().map(|hash| (hash, place())));
        if self.followed.contains_key(&link.hash) {
            return Some("this record stands twice");
        }
        self.followed.insert(link.hash.clone(), false);
        // Version 1 didn't mark a change of hands.
        let follows =
            self.followed.get_mut(&link.prev).is_some_and(|taken| !std::mem::replace(taken, true) || link.v == 1);
        if self.found.records == 1 && link.prev == GENESIS {
            self.followed.insert(GENESIS.into(), true);
        } else if !follows {
            self.loose.push(Loose { place: place(), link });
        }
        (!str::from_utf8(line).is_ok_and(is_sealed)).then_some("this record was edited")
    }

    /// Judges the records whose place in the chain rests on later ones.
    fn conclude(&mut self) -> Verified {
        let mut found = std::mem::take(&mut self.found);
        for Loose { place, link } in self.loose.iter().filter(|loose| !self.repeated.contains_key(&loose.link.hash)) {
            let fault = match self.followed.contains_key(&link.prev) {
                true => (!self.takeovers.contains(&link.prev)).then_some("this record is not part of the chain"),
                false => (!self.pruned.contains(&link.prev)).then_some("the record before this one is missing"),
            };
            found.faults.extend(fault.map(|fault| format!("{place}: {fault}")));
        }
        let lost =
            self.repeated.iter().filter(|(hash, _)| !self.followed.contains_key(*hash) && self.pruned.is_empty());
        found.faults.extend(lost.map(|(_, place)| format!("{place}: the record that this one repeats is missing")));
        found
    }
}
