//! The gate's end of undo. The host's *copier* does the work on the disk, and answers each request in its turn.

mod asks;
mod calls;
mod without;

use std::collections::{BTreeMap, HashMap};

use hermes_gate_policy::undo_place;
use hermes_gate_undo::{Place, Reply, Request};

pub(super) use self::calls::Recorded;
use super::Gate;
use crate::{ChatId, Output};

const UNAVAILABLE: &str =
    "Undo needs the `hermes-gate` program, which only the extension's build for your platform carries.";

#[derive(Default)]
pub(super) struct Undoing {
    /// Whether the host has a copier.
    available: bool,
    last_request: u32,
    awaited: BTreeMap<u32, Purpose>,
    turns: HashMap<ChatId, calls::Turn>,
    rewritten: without::Rewritten,
}

/// What a reply is for.
enum Purpose {
    /// A call is allowed, and hears so once its copies are made.
    Release(Box<calls::Held>),
    /// The changes of a call or a turn, for their item.
    Show {
        chat: ChatId,
        items: std::ops::RangeInclusive<u32>,
    },
    Answer(asks::Asked),
    #[cfg(feature = "commands")]
    Fence {
        id: u64,
        command: Box<crate::UndoCommand>,
    },
    Nothing,
}

impl Undoing {
    pub(super) fn new(available: bool) -> Self {
        Self { available, ..Self::default() }
    }

    pub(super) fn is_available(&self) -> bool {
        self.available
    }

    /// The plugin's calls that are allowed, and wait for their copies.
    pub(super) fn held(&self) -> impl Iterator<Item = u64> {
        self.awaited
            .values()
            .filter_map(|purpose| if let Purpose::Release(held) = purpose { Some(held.id) } else { None })
    }

    /// A later agent's calls get the same ids, and must not hear these allows.
    pub(super) fn forget_held(&mut self) {
        self.awaited.retain(|_, purpose| !matches!(purpose, Purpose::Release(_)));
    }

    /// Why there is no undo, if there is none.
    pub(super) fn lack(&self) -> Option<String> {
        (!self.available).then(|| UNAVAILABLE.into())
    }
}

impl Gate {
    fn undo_place(&self) -> Place {
        undo_place(&self.site.config, &self.site.layout)
    }

    fn ask_copier(&mut self, request: &Request, purpose: Purpose) {
        self.undo.last_request += 1;
        let id = self.undo.last_request;
        self.undo.awaited.insert(id, purpose);
        self.outputs.push(Output::Copier { id, request: serde_json::to_string(request).unwrap_or_default() });
    }

    /// There is no `line` if the copier has ended.
    pub(super) fn hear_copier(&mut self, id: u32, line: Option<&str>) {
        let Some(purpose) = self.undo.awaited.remove(&id) else { return };
        let reply = line.and_then(|line| serde_json::from_str(line).ok());
        let reply =
            reply.unwrap_or_else(|| Reply::Failed("`hermes-gate copier`, which makes the copies, has failed".into()));
        match purpose {
            Purpose::Release(held) => self.release(*held, reply),
            Purpose::Show { chat, items } => self.show_changes(&chat, items, reply),
            Purpose::Answer(asked) => self.answer_undo(asked, reply),
            #[cfg(feature = "commands")]
            Purpose::Fence { id, command } => self.continue_fence_undo(id, command, reply),
            Purpose::Nothing => {}
        }
    }

    /// What the agent has not been told yet about its changes that were undone or redone.
    pub(super) fn take_undo_news(&self, chat: &str) -> Option<String> {
        const MOST_BYTES: usize = 16 << 10;

        let (store, file) = (&self.site.store, self.undo_place().news_file(chat));
        let start = store.stamp(file.as_str())?.size.saturating_sub(MOST_BYTES as u64);
        let news = store.read_at(file.as_str(), start, MOST_BYTES).ok()?;
        let _ = store.remove(file.as_str());
        let advice = "Read those files again before you rely on them, and don't repeat an undone change unless you are asked to.";
        Some(format!("{}{advice}", String::from_utf8_lossy(&news)))
    }
}

#[cfg(feature = "commands")]
impl Gate {
    /// `/fence undo`. `id` is the plugin's request, which is answered when the copier is done.
    pub(super) fn fence_undo(&mut self, id: u64, args: crate::UndoArgs) {
        let layout = &self.site.layout;
        let command = Box::new(crate::UndoCommand::new(args, self.undo_place(), layout.clone(), layout.start()));
        self.tell_plugin(&crate::wire::ToPlugin::Wait { id, seconds: calls::PATIENCE_SECONDS });
        self.ask_copier(&command.request(), Purpose::Fence { id, command });
    }

    fn continue_fence_undo(&mut self, id: u64, mut command: Box<crate::UndoCommand>, reply: Reply) {
        use crate::UndoStep::{Ask, Done, Failed, Undecided};

        match command.handle(reply, self.now) {
            Ask(request) => self.ask_copier(&request, Purpose::Fence { id, command }),
            Done(text) | Undecided(text) | Failed(text) => {
                self.tell_plugin(&crate::wire::ToPlugin::Text { id, text: Some(text) });
            }
        }
    }
}
