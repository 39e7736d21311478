//! One chat, as a fold over its journal. Items stay on disk; only their places are kept.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use hermes_gate_action::paths::{Footprint, Trace};
use hermes_gate_action::redact::{Redacted, Secrets};
use hermes_gate_policy::task::{Amendment, TaskLine, TaskPolicy};
use hermes_gate_policy::{Mode, Rule, RuleSet, Scope, Verdict};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::journal::{Budget, Index, Journal, Span, Versioned};
use crate::{Item, Millis, Store};

/// One line of a chat's journal. `I` is as much of an item as the reader needs.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Record<I = Item<Redacted>> {
    /// An item, in place of any earlier one with its id.
    Item(StoredItem<I>),
    Rule(Rule),
    Revoked(String),
    /// What one message, draft, call or click did to the task policy.
    TaskChanged(Vec<Amendment>),
    /// The task lines that the chat shows.
    TaskShown(Vec<TaskLine>),
    Trace(Trace),
    /// `item` shows the changes of the calls from the item `from` up to it: its own, or its turn's.
    Changed {
        from: u32,
        item: u32,
    },
    /// The agent's session.
    Session(String),
    /// The process of the window that has a turn in this chat; `None` when it has ended.
    Busy(Option<u32>),
    /// A digest of who began the task, in a chat that several people share.
    Owner(String),
    /// The chat has said that no model reads its messages.
    ToldOfRules,
    /// The mode that `/fence mode` has set for this chat.
    Mode(Mode),
}

impl Record {
    /// Whether a verdict may rest on it, so that the journal's copy gets it too.
    fn is_copied(&self) -> bool {
        !matches!(self, Self::Item(_) | Self::Changed { .. } | Self::TaskShown(_) | Self::Busy(_))
    }

    /// Whether it holds even while the disk won't keep it, as all that the user has said or refused does.
    fn outlasts_full_disk(&self) -> bool {
        match self {
            Self::Rule(rule) => rule.verdict != Verdict::Allow,
            Self::Trace(_) => false,
            _ => self.is_copied(),
        }
    }
}

impl<I: DeserializeOwned> Versioned for Record<I> {
    fn upgrade(record: Value) -> Value {
        crate::upgrade::chat(record)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredItem<I = Item<Redacted>> {
    pub(crate) item: I,
    /// What "Allow for session" offered, where the call had a card.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) offered: Vec<Scope>,
    /// Present while the call waits or runs. It stays the last field, where [`Skimmed`] looks for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) keeper: Option<Keeper>,
}

/// The gate that has a call in its care.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Keeper {
    pub(crate) process: u32,
    /// Of the card, while there is one.
    pub(crate) deadline: Option<Millis>,
}

trait Numbered {
    fn id(&self) -> u32;
}

#[derive(Deserialize)]
struct ItemId {
    id: u32,
}

/// A record of which only the two ends are read if it is an item, since items are nearly all of a long journal.
#[derive(Deserialize)]
struct Skimmed(Record<ItemId>);

impl Versioned for Skimmed {
    fn upgrade(record: Value) -> Value {
        crate::upgrade::chat(record)
    }

    fn parse(record: &[u8]) -> Option<Self> {
        fn first<T: DeserializeOwned>(json: &[u8]) -> Option<T> {
            T::deserialize(&mut serde_json::Deserializer::from_slice(json)).ok()
        }
        const KEEPER: &[u8] = br#","keeper":"#;
        const LONGEST_KEEPER: usize = 80;

        let Some(item) = record.strip_prefix(br#"{"item":{"item":{"id":"#) else {
            return serde_json::from_slice(record).ok();
        };
        let end = item.get(item.len().saturating_sub(LONGEST_KEEPER)..)?;
        let keeper = memchr::memmem::find(end, KEEPER).and_then(|at| first(end.get(at + KEEPER.len()..)?));
        Some(Self(Record::Item(StoredItem { item: ItemId { id: first(item)? }, offered: Vec::new(), keeper })))
    }
}

impl Numbered for ItemId {
    fn id(&self) -> u32 {
        self.id
    }
}

impl Numbered for Item<Redacted> {
    fn id(&self) -> u32 {
        self.id
    }
}

#[derive(Default)]
pub(crate) struct ChatState {
    /// Grants and denials.
    pub(crate) rules: RuleSet,
    pub(crate) mode: Option<Mode>,
    pub(crate) task: TaskPolicy,
    pub(crate) shown_task: Vec<TaskLine>,
    pub(crate) footprint: Footprint,
    /// The items that show changes, each with the first item that those come from.
    pub(crate) changed: BTreeMap<u32, u32>,
    pub(crate) session: Option<String>,
    /// Every session that it has had.
    pub(crate) all_sessions: BTreeSet<String>,
    pub(crate) busy: Option<u32>,
    pub(crate) owner: Option<String>,
    pub(crate) told_of_rules: bool,
    /// The calls that wait or run, by item.
    pub(crate) unsettled: BTreeMap<u32, Keeper>,
    places: Index,
    last_id: u32,
}

impl ChatState {
    fn fold(&mut self, record: Record<impl Numbered>, span: Option<Span>) {
        match record {
            Record::Item(StoredItem { item, keeper, .. }) => {
                let id = item.id();
                span.into_iter().for_each(|span| self.places.insert(id, span));
                self.last_id = self.last_id.max(id);
                match keeper {
                    Some(keeper) => self.unsettled.insert(id, keeper),
                    None => self.unsettled.remove(&id),
                };
            }
            Record::Rule(rule) => self.rules.insert(rule),
            Record::Mode(mode) => self.mode = Some(mode),
            Record::Revoked(id) => drop(self.rules.remove(&id)),
            Record::TaskChanged(changes) => changes.into_iter().for_each(|change| self.task.apply(change)),
            Record::TaskShown(lines) => self.shown_task = lines,
            Record::Changed { from, item } => drop(self.changed.insert(item, from)),
            Record::Trace(trace) => self.footprint.add(trace),
            Record::Session(session) => {
                self.all_sessions.insert(session.clone());
                self.session = Some(session);
            }
            Record::Busy(process) => self.busy = process,
            Record::Owner(owner) => self.owner = Some(owner),
            Record::ToldOfRules => self.told_of_rules = true,
        }
    }
}

pub(crate) struct Chat {
    journal: Journal,
    pub(crate) state: ChatState,
    /// Those that it has met since it was opened, to know them again out of their context. In memory alone.
    pub(crate) secrets: Secrets,
}

impl Chat {
    pub(crate) fn new(path: String) -> Self {
        Self { journal: Journal::new(path), state: ChatState::default(), secrets: Secrets::default() }
    }

    /// Takes in what others have written, and says whether there was anything. Damage is left to [`Self::check`].
    pub(crate) fn follow(&mut self, store: &dyn Store) -> io::Result<bool> {
        let mut budget = Budget::ENDLESS;
        self.read_on(store, &mut budget)
    }

    pub(crate) fn read_on(&mut self, store: &dyn Store, budget: &mut Budget) -> io::Result<bool> {
        self.journal.read_on(store, budget, |Skimmed(record), span| self.state.fold(record, Some(span)))
    }

    /// Fails if the journal was found damaged.
    pub(crate) fn check(&self) -> io::Result<()> {
        self.journal.check()
    }

    pub(crate) fn has_backlog(&self) -> bool {
        self.journal.has_backlog()
    }

    /// Whether it may hold a rule or a prohibition.
    pub(crate) fn binds(&self, now: Millis) -> bool {
        self.check().is_err()
            || self.state.rules.iter().next().is_some()
            || self.state.mode.is_some()
            || self.state.task.lines(now).iter().any(|line| line.kind.is_limit())
    }

    pub(crate) fn write(&mut self, store: &dyn Store, record: Record) -> io::Result<()> {
        let written = match record.is_copied() {
            true => self.journal.append(store, &record),
            false => self.journal.append_uncopied(store, &record),
        };
        match written {
            Ok(Some(span)) => self.state.fold(record, Some(span)),
            Ok(None) => drop(self.follow(store)?),
            Err(error) => {
                if record.outlasts_full_disk() {
                    self.journal.append_later(&record);
                    self.state.fold(record, None);
                }
                return Err(error);
            }
        }
        Ok(())
    }

    pub(crate) fn next_id(&mut self) -> io::Result<u32> {
        let damaged = || io::Error::other(format!("{}: an item's number is damaged", self.journal.path()));
        self.state.last_id = self.state.last_id.checked_add(1).ok_or_else(damaged)?;
        Ok(self.state.last_id)
    }

    pub(crate) fn entry(&self, store: &dyn Store, id: u32) -> io::Result<Option<StoredItem<Item>>> {
        let Some(span) = self.state.places.get(id) else { return Ok(None) };
        Ok(match self.journal.read::<Record<Item>>(store, span)? {
            Some(Record::Item(entry)) if entry.item.id == id => Some(entry),
            _ => None,
        })
    }

    /// The ids of the items below `before`, latest first.
    pub(crate) fn ids_before(&self, before: u32) -> impl Iterator<Item = u32> {
        self.state.places.below(before)
    }
}
