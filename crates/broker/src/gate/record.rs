//! Reads and writes the journals and the audit log, and notes when that fails.

use std::io;

use hermes_gate_action::redact::{Redacted, Secrets};
use hermes_gate_policy::LogLevel;
use serde_json::json;

use super::Gate;
use super::judge::Judgement;
use super::questions::Question;
use crate::audit::{self, Event};
use crate::chat::{Chat, Keeper, Record, StoredItem};
use crate::ledger::LedgerOf;
use crate::{Answerer, Body, Choice, Item, Outcome, Output, Progress, Section, ledger, texts};

const MOST_OPEN_CHATS: usize = 64;

impl Gate {
    /// A chat, with all that its journal holds by now. Damage to that shows as a problem.
    pub(super) fn chat(&mut self, id: &str) -> io::Result<&mut Chat> {
        let known = self.chats.contains_key(id);
        if !known {
            self.close_idle_chats();
            let chat = self.opening.remove(id).map_or_else(|| self.site.chat_path(id).map(Chat::new), Ok)?;
            self.chats.insert(id.into(), chat);
        }
        if self.chats.get_mut(id).map_or(Ok(false), |chat| chat.follow(&*self.site.store))? || !known {
            self.expire_orphans(id);
            if known {
                [Section::Timeline, Section::Rules, Section::Task, Section::Activity]
                    .into_iter()
                    .for_each(|topic| self.stale(topic));
            }
        }
        if let Some(Err(damage)) = self.chats.get(id).map(Chat::check) {
            self.storage_failed(&damage);
        }
        self.chats.get_mut(id).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    /// The secrets that a chat has met.
    pub(super) fn secrets(&self, chat: &str) -> &Secrets {
        static NONE: Secrets = Secrets::NONE;
        self.chats.get(chat).map_or(&NONE, |chat| &chat.secrets)
    }

    /// Remembers the secrets in a message or a result, to know them where a later text repeats one.
    pub(super) fn learn_secrets(&mut self, chat: &str, text: &str) {
        if let Some(chat) = self.chats.get_mut(chat) {
            chat.secrets.learn(&Secrets::in_text(text));
        }
    }

    fn close_idle_chats(&mut self) {
        if self.chats.len() >= MOST_OPEN_CHATS {
            let waits = |id: &String| self.waiting.iter().any(|question| question.request.chat == *id);
            let streams = |id: &String| self.turns.get(id).is_some_and(|turn| turn.stream.is_some());
            self.chats.retain(|id, chat| {
                chat.has_backlog() || waits(id) || streams(id) || self.drafts.deadline(id).is_some()
            });
        }
    }

    /// Whether some gate, this one or another window's, will still settle a call.
    pub(super) fn is_kept(&self, chat: &str, item: u32, keeper: Keeper) -> bool {
        if keeper.process != self.site.process {
            return keeper.deadline.is_none_or(|deadline| deadline > self.now)
                && self.site.store.is_running(keeper.process);
        }
        self.waiting.of_item(chat, item).is_some()
            || self.running.values().any(|running| running.chat == chat && running.entry.item.id == item)
    }

    /// Settles the calls of a gate that has died.
    pub(super) fn expire_orphans(&mut self, id: &str) {
        let Some(chat) = self.chats.get(id) else { return };
        // A live gate settles its own cards, even if it is late.
        let orphans = chat
            .state
            .unsettled
            .iter()
            .filter(|&(&item, &keeper)| !self.is_kept(id, item, Keeper { deadline: None, ..keeper }));
        let orphans: Vec<_> = orphans.filter_map(|(&item, _)| chat.entry(&*self.site.store, item).ok()?).collect();
        for mut entry in orphans {
            if abandon(&mut entry, self.now) {
                let event =
                    Event { event: "answer", session_id: Some(id), call: Some(entry.item.id), ..Event::default() };
                let _ = self.audit(&Event { decision: Some("BLOCK"), by: Some(Answerer::Expired), ..event });
            }
            let StoredItem { item, offered, keeper } = entry;
            self.put(id, StoredItem { item: item.map(&|text| Redacted::new(&text)), offered, keeper });
        }
    }

    /// Takes in changes to the configuration and the saved rules.
    pub(super) fn follow_shared(&mut self) -> io::Result<()> {
        let reconfigured = self.site.follow_config(self.now);
        let saved = self.site.follow_ledgers()?;
        if reconfigured {
            self.stale(Section::Task);
            self.stale(Section::Rules);
            self.log_configuration();
            self.set_phone(self.chosen_phone.clone());
        }
        if saved {
            self.stale(Section::Rules);
            self.stale(Section::Chats);
            self.weigh_settings();
        }
        if reconfigured || saved {
            self.review_processes();
            self.reconsider_all();
        }
        Ok(())
    }

    /// As [`Self::follow_shared`], where a failure only shows as a problem.
    pub(super) fn catch_up(&mut self) {
        if let Err(error) = self.follow_shared() {
            self.storage_failed(&error);
        }
    }

    pub(super) fn refresh(&mut self) {
        self.storage.forget_damage();
        let mut read = self.follow_shared();
        for id in self.chats.keys().cloned().collect::<Vec<_>>() {
            read = read.and(self.chat(&id).map(drop));
        }
        match read {
            Ok(()) => self.reconsider_all(),
            Err(error) => self.storage_failed(&error),
        }
        if self.archive.is_behind(&*self.site.store) {
            self.stale(Section::Activity);
        }
    }

    pub(super) fn write(&mut self, chat: &str, record: Record) -> io::Result<()> {
        let written = match self.chats.get_mut(chat) {
            Some(chat) => chat.write(&*self.site.store, record),
            None => return self.chat(chat).map(drop).and_then(|()| self.write(chat, record)),
        };
        match &written {
            Ok(()) => self.storage_works(),
            Err(error) => {
                self.storage_failed(error);
                self.retry_writes_later();
            }
        }
        written
    }

    /// Stores an item and shows it. A failure to store shows as a problem.
    pub(super) fn put(&mut self, chat: &str, entry: StoredItem) {
        self.show_stored(chat, &entry.item);
        let _ = self.write(chat, Record::Item(entry));
    }

    /// Says whether it went well; the user hears if not.
    pub(super) fn save(&mut self, which: LedgerOf, record: ledger::Record) -> bool {
        self.site.save(which, record).map_err(|error| self.refuse(format!("That could not be saved: {error}"))).is_ok()
    }

    pub(super) fn record_question(&mut self, question: &Question) -> io::Result<()> {
        self.audit_call(question, None)?;
        let call = Box::new(self.stored_view(question));
        let entry = StoredItem {
            item: Item { id: question.item, at: question.at, body: Body::Call { call } },
            offered: question.judgement.offer.grant.clone(),
            keeper: Some(Keeper { process: self.site.process, deadline: question.deadline() }),
        };
        self.stale(Section::Activity);
        self.write(&question.request.chat, Record::Item(entry))
    }

    /// Audits a question, or with `outcome` how the call was settled.
    pub(super) fn audit_call(
        &mut self,
        question: &Question,
        outcome: Option<(bool, Answerer, Option<Choice>)>,
    ) -> io::Result<()> {
        let Judgement { action, decision, .. } = &question.judgement;
        self.audit(&Event {
            event: if outcome.is_some() && question.card.is_some() { "answer" } else { "decision" },
            session_id: Some(&question.request.chat),
            call: Some(question.item),
            ..Event::of_call(&question.redaction, action, decision, outcome, &self.site.config.audit)
        })
    }

    /// Audits a change of policy, rules or mode. A failure shows as a problem.
    pub(super) fn audit_change(
        &mut self,
        event: &'static str,
        chat: Option<&str>,
        details: impl IntoIterator<Item = String>,
    ) {
        let details =
            details.into_iter().map(|text| texts::stored(&text, self.secrets(chat.unwrap_or_default()))).collect();
        let _ = self.audit(&Event { event, session_id: chat, details, ..Event::default() });
    }

    fn audit(&mut self, event: &Event<'_>) -> io::Result<()> {
        self.log(LogLevel::Info, event.event, Some(event));
        let config = &self.site.config;
        let folder = config.state_home.as_str();
        let written = match config.audit.enabled {
            true => self.audit.write(&*self.site.store, folder, config.audit.max_bytes, event, self.now),
            false => Ok(()),
        };
        let written = written.map_err(|error| io::Error::other(format!("the audit log in {folder}: {error}")));
        self.storage.audit_failing = written.is_err();
        written.inspect_err(|error| self.storage_failed(error))
    }

    pub(super) fn log_configuration(&mut self) {
        let config = &self.site.config;
        for problem in config.error.iter().chain(&config.warnings).cloned().collect::<Vec<_>>() {
            self.log_warning(&problem);
        }
        self.log(LogLevel::Debug, "the configuration was read", None);
    }

    pub(super) fn log_warning(&mut self, message: &str) {
        self.log(LogLevel::Warning, message, None);
    }

    fn log(&mut self, level: LogLevel, message: &str, event: Option<&Event<'_>>) {
        if self.site.config.log.is_some_and(|least| least <= level) {
            let mut line =
                json!({ "timestamp": audit::timestamp(self.now), "level": level, "message": Redacted::new(message) });
            if let (Some(line), Ok(serde_json::Value::Object(fields))) =
                (line.as_object_mut(), serde_json::to_value(event))
            {
                line.extend(fields);
            }
            self.outputs.push(Output::Log { line: line.to_string() });
        }
    }
}

/// Marks a call whose gate is gone. Says whether it was still waiting.
pub(super) fn abandon(entry: &mut StoredItem<Item>, now: crate::Millis) -> bool {
    let deadline = entry.keeper.take().and_then(|keeper| keeper.deadline);
    let Body::Call { call } = &mut entry.item.body else { return false };
    let waiting = call.outcome.is_none();
    call.progress = if waiting { Progress::Refused } else { Progress::Unreported };
    let at = deadline.map_or(now, |deadline| deadline.min(now));
    call.outcome.get_or_insert(Outcome { allowed: false, by: Answerer::Expired, at, choice: None, note: None });
    waiting
}
