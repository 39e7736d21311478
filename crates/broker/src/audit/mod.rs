//! The audit log: one redacted, hash-chained line for every verdict, answer and policy change.

mod event;
mod lock;
mod read;
mod write;

pub(crate) use event::Event;
pub use read::{Selection, Verified, recent, summarize, verify};
pub(crate) use write::{AuditLog, timestamp};

use hermes_gate_action::redact::Secrets;
use hermes_gate_action::{Action, Call};
use hermes_gate_policy::{Config, Decision, digest};

use crate::describe::Redaction;
use crate::{Answerer, Millis, Store};

const CURRENT: &str = "audit.jsonl";
const HASH_DIGITS: usize = 32;
/// What the first record has in place of the hash of the one before it.
const GENESIS: &str = "0";
const HASH_KEY: &str = ",\"hash\":\"";

/// Records how a call of `hermes-gate run` was settled. It belongs to no chat.
pub fn record_run(
    store: &dyn Store,
    config: &Config,
    (call, action, decision): (&Call, &Action, &Decision),
    (allowed, by): (bool, Answerer),
    now: Millis,
) -> std::io::Result<()> {
    if !config.audit.enabled {
        return Ok(());
    }
    let redaction = Redaction { call: call.redacted(), secrets: Secrets::of(call) };
    let event = Event::of_call(&redaction, action, decision, Some((allowed, by, None)), &config.audit);
    AuditLog::default().write(store, config.state_home.as_str(), config.audit.max_bytes, &event, now)
}

/// The log's files, oldest first. A rotated one is named for the number of its last record.
fn files(store: &dyn Store, folder: &str) -> Vec<String> {
    let is_log = |name: &str| {
        let number = name.strip_prefix("audit.").and_then(|name| name.strip_suffix(".jsonl"));
        name == CURRENT || number.is_some_and(|number| number.parse::<u64>().is_ok())
    };
    let names = store.list(folder).into_iter().flatten().map(|(name, _)| name).filter(|name| is_log(name));
    let mut paths: Vec<_> = names.map(|name| format!("{folder}/{name}")).collect();
    paths.sort();
    paths
}

/// A record's place in the chain.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
struct ChainLink {
    v: u32,
    seq: u64,
    prev: String,
    hash: String,
    /// In a `pruned` record: the hash of the last record that was deleted.
    through: Option<String>,
    /// Its writer took the log from one that seemed dead.
    #[serde(default)]
    took_over: bool,
    /// The hash of the same record, as its writer wrote it after it had lost the log.
    repeats: Option<String>,
}

/// Closes the JSON object `open` with a last member, the hash of all before it.
fn seal(open: &str) -> (String, String) {
    let hash = digest(open, HASH_DIGITS);
    (format!("{open}{HASH_KEY}{hash}\"}}\n"), hash)
}

fn is_sealed(line: &str) -> bool {
    line.rsplit_once(HASH_KEY).is_some_and(|(open, _)| seal(open).0 == line)
}
