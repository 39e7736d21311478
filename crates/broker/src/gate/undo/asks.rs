//! What the chat asks of undo: a diff, a preview, or the undo itself.

use hermes_gate_action::paths::AbsPath;
use hermes_gate_undo::{Choices, Conflict, Reply, Request, Restored, Selection, Wanted, item_of};

use super::{Gate, Purpose};
use crate::{Body, Level, Output, UndoAnswer, UndoAsk, UndoPreview, UndoTarget, Undone};

pub(super) struct Asked {
    id: u32,
    target: UndoTarget,
    /// As the editor spells them.
    unsaved: Vec<String>,
}

impl Gate {
    pub(in crate::gate) fn ask_undo(&mut self, id: u32, target: UndoTarget, ask: UndoAsk) {
        let unsaved = match &ask {
            UndoAsk::Sides => Vec::new(),
            UndoAsk::Preview { unsaved } | UndoAsk::Apply { unsaved, .. } => unsaved.clone(),
        };
        match self.undo_request(&target, ask, &unsaved) {
            Ok(request) => self.ask_copier(&request, Purpose::Answer(Asked { id, target, unsaved })),
            Err(message) => self.outputs.push(Output::Undo { id, answer: UndoAnswer::Failed { message } }),
        }
    }

    /// Lets a comparison that is under way tell the user's change from its call's.
    pub(in crate::gate) fn note_saved(&mut self, path: &str) {
        if let Some(path) = self.real_path(path).filter(|_| self.running.values().any(|it| it.recorded.is_some())) {
            self.ask_copier(&Request::Saved { path }, Purpose::Nothing);
        }
    }

    fn real_path(&self, path: &str) -> Option<AbsPath> {
        Some(AbsPath::new(path)?.real(&*self.site.store))
    }

    fn undo_request(&mut self, target: &UndoTarget, ask: UndoAsk, unsaved: &[String]) -> Result<Request, String> {
        if let Some(lack) = self.undo.lack() {
            return Err(lack);
        }
        self.chat(&target.chat).map_err(|error| error.to_string())?;
        let wanted = Wanted {
            place: self.undo_place(),
            selection: self.selection(target).ok_or("No change to a file is on record for that.")?,
            path: target.path.clone(),
            unsaved: unsaved.iter().filter_map(|path| Some(self.real_path(path)?.to_string())).collect(),
        };
        let is_working = self.running.values().any(|it| it.chat == target.chat)
            || self.waiting.iter().any(|question| question.request.chat == target.chat);
        match ask {
            UndoAsk::Sides => Ok(Request::Sides(wanted)),
            _ if is_working => Err("The agent is still at work in this chat. Stop it first.".into()),
            UndoAsk::Preview { .. } => Ok(Request::Preview(wanted)),
            UndoAsk::Apply { choices, .. } => {
                Ok(Request::Restore(wanted, Choices { overwrite: choices.overwrite, keep: choices.keep }))
            }
        }
    }

    fn selection(&self, &UndoTarget { ref chat, item, .. }: &UndoTarget) -> Option<Selection> {
        let changed = &self.chats.get(chat)?.state.changed;
        let items = match self.stored_entry(chat, item)?.item.body {
            Body::Undone(undone) => return Some(Selection::Step(undone.step)),
            Body::User { .. } => item..=u32::MAX,
            _ => *changed.get(&item)?..=item,
        };
        let known = changed.range(items.clone()).filter(|(item, from)| item == from).count();
        Some(Selection::Calls { chat: chat.clone(), items, known })
    }

    pub(super) fn answer_undo(&mut self, Asked { id, target, unsaved }: Asked, reply: Reply) {
        let answer = match reply {
            Reply::Sides { before, after } => UndoAnswer::Sides { before, after },
            Reply::Plan(plan) => UndoAnswer::Preview { preview: UndoPreview::new(plan, &self.site.layout) },
            Reply::Restored(restored) => {
                let given_up = restored.done.files.iter().filter(|file| file.conflict == Some(Conflict::Unsaved));
                let given_up: Vec<_> = given_up.filter_map(|file| AbsPath::new(&file.path)).collect();
                let is_given_up = |path: &String| self.real_path(path).is_some_and(|path| given_up.contains(&path));
                let overruled = unsaved.into_iter().filter(is_given_up).collect();
                self.show_restored(&target, restored);
                UndoAnswer::Done { overruled }
            }
            Reply::Failed(cause) => UndoAnswer::Failed { message: format!("That can't be done: {cause}.") },
            Reply::Ready | Reply::Changes(_) | Reply::History(_) => {
                UndoAnswer::Failed { message: "The store gave no answer.".into() }
            }
        };
        self.outputs.push(Output::Undo { id, answer });
    }

    fn show_restored(&mut self, &UndoTarget { ref chat, item, .. }: &UndoTarget, restored: Restored) {
        let Restored { step, affected, done, failures } = restored;
        let paths = done.files.iter().map(|file| file.path.clone());
        self.audit_change(if done.redo { "redo" } else { "undo" }, Some(chat), paths.take(20));
        match self.stored_entry(chat, item).filter(|_| done.redo) {
            Some(mut entry) => {
                if let Body::Undone(undone) = &mut entry.item.body {
                    undone.redone = failures == 0;
                }
                self.put(chat, entry);
            }
            None if done.files.is_empty() => {}
            None => drop(self.add(chat, Body::Undone(Undone::new(step, &done, &self.site.layout)))),
        }
        if failures > 0 {
            let causes = done.lasting.iter().rev().take(failures.min(5) as usize).map(String::as_str);
            self.notice(chat, Level::Warning, &causes.collect::<Vec<_>>().join(" "));
        }

        let calls: Vec<_> = affected.iter().filter_map(|step| item_of(step, chat)).collect();
        let changed = self.chats.get(chat).into_iter().flat_map(|chat| &chat.state.changed);
        let outdated =
            changed.map(|(&item, &from)| from..=item).filter(|items| calls.iter().any(|it| items.contains(it)));
        for items in outdated.collect::<Vec<_>>() {
            self.renew_changes(chat, items);
        }
    }
}
