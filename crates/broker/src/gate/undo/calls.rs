//! Has each allowed call recorded, and shows what it and its turn have changed.

use std::ops::RangeInclusive;

use hermes_gate_policy::lasting_effects;
use hermes_gate_policy::sandbox::runs_commands;
use hermes_gate_undo::{About, Reply, Request, Selection, Ticket, Wanted, Watched, step_id};

use super::{Gate, Purpose};
use crate::chat::{Record, StoredItem};
use crate::describe;
use crate::gate::judge::{self, Asker};
use crate::gate::questions::Question;
use crate::report::Report;
use crate::wire::ToPlugin;
use crate::{Body, Changes, Item, Progress};

/// How long the plugin waits for copies to be made.
pub(super) const PATIENCE_SECONDS: u64 = 300;

/// How an allowed call is recorded.
pub(in crate::gate) struct Recorded {
    ticket: Ticket,
    watched: Watched,
    /// Whether the user has agreed to go on without a copy.
    waived: bool,
}

impl Recorded {
    /// The ticket, if it is left to a supervisor to make the copies.
    pub(in crate::gate) fn for_supervisor(&self) -> Option<Ticket> {
        (self.watched == Watched::default()).then(|| self.ticket.clone())
    }
}

/// An allow that the plugin has not heard yet.
pub(super) struct Held {
    pub(super) id: u64,
    verdict: ToPlugin,
}

/// A chat's latest turn, from its first recorded call on.
pub(super) struct Turn {
    /// Its name in the store.
    id: String,
    first_item: u32,
    /// The item that is set aside for its list of changes, once it has ended.
    list: Option<u32>,
}

impl Gate {
    /// `None` if an allowed call can leave nothing to undo, or to tell of.
    pub(in crate::gate) fn plan_recording(&mut self, question: &Question) -> Option<Recorded> {
        let (request, action, layout) = (&question.request, &question.judgement.action, &self.site.layout);
        let supervised = question.judgement.confinement.confines() && runs_commands(&request.call);
        let is_remote = request.circumstances.backend.is_some();
        let watched = if supervised || is_remote { Watched::default() } else { Watched::of(action, layout) };
        let lasting = lasting_effects(action, layout);
        if !self.undo.available || !supervised && watched == Watched::default() && lasting.is_empty() {
            return None;
        }
        let step = step_id(self.now, &request.chat, question.item);
        let turn = match self.undo.turns.get(&request.chat).filter(|turn| turn.list.is_none()) {
            Some(turn) => turn.id.clone(),
            None => {
                self.undo
                    .turns
                    .insert(request.chat.clone(), Turn { id: step.clone(), first_item: question.item, list: None });
                step.clone()
            }
        };
        let lasting = lasting.iter().map(|clause| question.redaction.secrets.scrub(clause).to_string()).collect();
        let about = About { chat: request.chat.clone(), turn, title: describe::mention(&question.redaction), lasting };
        let place = self.undo_place().with_worktrees(action, self.context_of(request));
        Some(Recorded { ticket: Ticket { place, step, about }, watched, waived: request.no_copy.is_some() })
    }

    /// Tells the plugin that its running call `id` is allowed, as soon as the copies are made.
    pub(in crate::gate) fn allow_when_copied(&mut self, id: u64, verdict: ToPlugin) {
        let recorded = self.running.get(&id).and_then(|running| running.recorded.as_ref());
        let Some(Recorded { ticket, watched, .. }) = recorded.filter(|it| it.watched != Watched::default()) else {
            return self.tell_plugin(&verdict);
        };
        let begin = Request::Begin { ticket: ticket.clone(), watched: watched.clone() };
        self.tell_plugin(&ToPlugin::Wait { id, seconds: PATIENCE_SECONDS });
        self.ask_copier(&begin, Purpose::Release(Box::new(Held { id, verdict })));
    }

    pub(super) fn release(&mut self, Held { id, verdict }: Held, reply: Reply) {
        let Some(running) = self.running.get(&id) else {
            return self.reply(&Asker::Call(id), Some("This call was withdrawn, so it did not run.".into()));
        };
        match reply {
            _ if self.stopped.contains(&running.chat) => {
                self.reply(&Asker::Call(id), Some("The turn was stopped, so this call did not run.".into()));
                self.finish(id, Report::without_result(Progress::Stopped));
            }
            Reply::Failed(cause) if running.recorded.as_ref().is_some_and(|it| !it.waived) => self.ask_again(id, cause),
            _ => self.tell_plugin(&verdict),
        }
    }

    /// Judges an allowed call anew, in its own place in the chat, now that a copy can't be kept.
    fn ask_again(&mut self, id: u64, cause: String) {
        let Some(running) = self.running.remove(&id) else { return };
        if let Some(Recorded { ticket, .. }) = running.recorded {
            self.ask_copier(&Request::End { ticket }, Purpose::Nothing);
        }
        let parent = if let Body::Call { call } = &running.entry.item.body { call.parent } else { None };
        let request = judge::Request {
            cwd: running.cwd,
            parent,
            circumstances: running.circumstances,
            no_copy: Some(cause),
            ..judge::Request::new(running.chat, Asker::Call(id), running.call)
        };
        self.receive_as(request, running.entry.item.id);
    }

    pub(in crate::gate) fn end_recording(&mut self, chat: &str, item: u32, recorded: Recorded) {
        self.ask_copier(
            &Request::End { ticket: recorded.ticket },
            Purpose::Show { chat: chat.into(), items: item..=item },
        );
        // A stopped turn ends before its last call does.
        if let Some(&Turn { first_item, list: Some(list), .. }) = self.undo.turns.get(chat) {
            self.renew_changes(chat, first_item..=list);
        }
    }

    /// Ends a chat's turn with the list of all that it has changed.
    pub(in crate::gate) fn list_changes(&mut self, chat: &str) {
        if self.undo.turns.get(chat).is_none_or(|turn| turn.list.is_some()) {
            return;
        }
        let Ok(list) = self.chat(chat).and_then(|chat| chat.next_id()) else { return };
        let Some(turn) = self.undo.turns.get_mut(chat) else { return };
        turn.list = Some(list);
        let items = turn.first_item..=list;
        self.renew_changes(chat, items);
    }

    /// Has the changes of `items` shown on the last of them.
    pub(super) fn renew_changes(&mut self, chat: &str, items: RangeInclusive<u32>) {
        if self.front.has_pages() {
            let selection = Selection::Calls { chat: chat.into(), items: items.clone(), known: 0 };
            let request = Request::Changes(Wanted::all(self.undo_place(), selection));
            self.ask_copier(&request, Purpose::Show { chat: chat.into(), items });
        }
    }

    pub(super) fn show_changes(&mut self, chat: &str, items: RangeInclusive<u32>, reply: Reply) {
        let (from, item) = items.into_inner();
        let changes = match reply {
            Reply::Changes(summary) if !summary.is_empty() && self.front.has_pages() => {
                Changes::new(summary, &self.site.layout)
            }
            Reply::Failed(cause) => {
                let warning = format!("What was just changed could not be recorded for undo: {cause}.");
                self.log_warning(&warning);
                return self.notice(chat, crate::Level::Warning, &warning);
            }
            _ => return,
        };
        // A chat that was deleted meanwhile has no items.
        if self.chat(chat).is_ok_and(|chat| chat.ids_before(item.saturating_add(1)).next().is_none()) {
            return;
        }
        let list = || Item { id: item, at: self.now, body: Body::Changes(Changes::default()) }.into();
        let mut entry: StoredItem = self.stored_entry(chat, item).unwrap_or_else(list);
        match &mut entry.item.body {
            Body::Call { call } if from == item => call.changes = Some(changes),
            Body::Changes(list) if from < item => *list = changes,
            _ => return,
        }
        let _ = self.write(chat, Record::Changed { from, item });
        self.put(chat, entry);
    }

    pub(super) fn stored_entry(&self, chat: &str, item: u32) -> Option<StoredItem> {
        let StoredItem { item, offered, keeper } = self.chats.get(chat)?.entry(&*self.site.store, item).ok()??;
        Some(StoredItem { item: item.map(&|text| self.secrets(chat).scrub(&text)), offered, keeper })
    }
}
