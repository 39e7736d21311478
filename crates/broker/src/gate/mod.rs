//! The gate's state, and the one door into it.

mod acp;
mod answer;
#[cfg(feature = "commands")]
mod console;
mod drafts;
mod erase;
mod failure;
#[cfg(feature = "commands")]
mod fence;
mod front;
mod judge;
mod mode;
mod phones;
mod plugin;
mod policies;
mod proof;
mod queries;
mod questions;
mod record;
mod recover;
mod refusals;
mod requests;
mod retention;
mod rules;
mod sandbox;
mod status;
mod storage;
mod summon;
mod task;
mod timeline;
mod undo;
mod windows;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use hermes_gate_action::paths::AbsPath;

use self::front::Front;
pub use self::policies::permitted_phone;
use crate::audit::AuditLog;
use crate::chat::Chat;
use crate::history::Archive;
use crate::site::{Site, all_absolute};
use crate::trust::{InForce, Settings};
use crate::{Answerer, ChatId, Confirmation, Input, Intent, Millis, Output, Section, Setup, SetupError, Status, Store};

/// The permission gate of one editor window, or of one terminal Hermes.
///
/// Give it each [`Input`] through [`Self::handle`], and carry out the [`Output`]s in order.
pub struct Gate {
    site: Site,
    front: Front,
    now: Millis,
    outputs: Vec<Output>,
    wake_at: Option<Millis>,

    settings: Settings,
    in_force: InForce,
    /// Confirmations that no setting has raised.
    asked: Vec<Confirmation>,
    storage: storage::Storage,
    status: Status,
    memento: recover::Memento,

    link: plugin::Link,
    /// The chat that each of the agent's sessions serves.
    sessions: BTreeMap<String, ChatId>,
    chats: HashMap<ChatId, Chat>,
    /// Those that a page has asked for, and that are not read to their end yet.
    opening: HashMap<ChatId, Chat>,
    /// Where the agent's shell was left in each chat.
    shell_folders: HashMap<ChatId, AbsPath>,
    turns: HashMap<ChatId, timeline::Turn>,
    /// The chats whose turn the user has stopped.
    stopped: BTreeSet<ChatId>,
    drafts: drafts::Drafts,
    waiting: questions::Questions,
    /// Allowed calls that haven't ended, by the plugin's id.
    running: BTreeMap<u64, answer::Running>,

    undo: undo::Undoing,
    sandbox: sandbox::Sandbox,
    phone: phones::Phones,
    /// As the user has set it up. The organisation may name another server.
    chosen_phone: Option<crate::PhoneSettings>,
    refusals: refusals::Refusals,
    audit: AuditLog,
    archive: Archive,
}

impl Gate {
    pub fn new(setup: Setup, store: Box<dyn Store>) -> Result<Self, SetupError> {
        Ok(Self {
            front: Front::new(setup.host),
            undo: undo::Undoing::new(setup.undo),
            site: Site::new(setup, store)?,
            now: 0,
            outputs: Vec::new(),
            wake_at: None,
            settings: Settings::default(),
            in_force: InForce::default(),
            asked: Vec::new(),
            storage: storage::Storage::default(),
            status: Status::default(),
            memento: recover::Memento::default(),
            link: plugin::Link::default(),
            sessions: BTreeMap::new(),
            chats: HashMap::new(),
            opening: HashMap::new(),
            shell_folders: HashMap::new(),
            turns: HashMap::new(),
            stopped: BTreeSet::new(),
            drafts: drafts::Drafts::default(),
            waiting: questions::Questions::default(),
            running: BTreeMap::new(),
            sandbox: sandbox::Sandbox::default(),
            phone: phones::Phones::default(),
            chosen_phone: None,
            refusals: refusals::Refusals::default(),
            audit: AuditLog::default(),
            archive: Archive::default(),
        })
    }

    /// `now` is the wall clock, so that time spent asleep counts towards a deadline.
    pub fn handle(&mut self, input: Input, now: Millis) -> Vec<Output> {
        self.advance(now);
        self.dispatch(input);
        self.conclude()
    }

    fn conclude(&mut self) -> Vec<Output> {
        self.pump_phone();
        self.publish_status();
        self.publish_memento();
        let wake_at = self.next_deadline();
        if wake_at != self.wake_at {
            self.wake_at = wake_at;
            self.outputs.push(Output::WakeAt { at: wake_at });
        }
        std::mem::take(&mut self.outputs)
    }

    fn dispatch(&mut self, input: Input) {
        match input {
            // The host's timer is spent, even if it came early.
            Input::Tick => self.wake_at = None,
            Input::Http { id, event } => match id.strip_prefix(phones::HTTP) {
                Some(id) => self.phone.handle_http(id, event, self.now),
                None => self.draft_http(&id, event),
            },
            Input::Shutdown => self.shut_down(),
            Input::Recover { memento, input } => self.recover(&memento, input.map(|input| *input)),

            Input::Settings { mode, agent_path, checkout } => {
                self.apply_settings(Settings { mode, agent_path, checkout })
            }
            Input::Roots { roots } => match all_absolute(&roots) {
                Ok(roots) => {
                    self.site.set_roots(roots);
                    self.reconsider_all();
                }
                Err(error) => self.refuse(error),
            },
            Input::Focus { focused } => self.set_focus(focused),
            Input::Refresh => self.refresh(),
            Input::Phone { settings } => self.set_phone(settings),
            Input::TestPhone => self.test_phone(),
            Input::Dashboard { ports } => {
                self.site.own.ports = ports;
                self.site.reconfigure();
            }

            Input::AgentStarted { nonce } => self.start_agent(nonce),
            Input::AgentLost { cause } => {
                self.log_warning(&cause);
                self.lose_agent();
            }
            Input::Plugin { line } => self.read_plugin_line(&line),
            Input::Permission { id, request } => self.permission(id, &request),

            Input::Attach { chat, session } => self.attach(&chat, session),
            Input::Prompt { chat, text, attachments } => self.prompt(&chat, &text, &attachments),
            Input::Queued { chat, text } => self.hear_queued(&chat, &text),
            Input::Unqueued { chat, text } => self.forget_queued(&chat, &text),
            Input::Stream { chat, thought, text } => self.stream(&chat, thought, text),
            Input::ToolCall { chat, title } => self.check_reported_call(&chat, &title),
            Input::Plan { chat, steps } => self.plan(&chat, steps),
            Input::Notice { chat, level, text } => self.notice(&chat, level, &text),
            Input::Title { chat, title } => self.set_title(&chat, &title, false),
            Input::Stop { chat } => self.stop(&chat),
            Input::TurnEnded { chat } => self.turn_ended(&chat),

            Input::Undo { id, target, ask } => self.ask_undo(id, target, ask),
            Input::Saved { path } => self.note_saved(&path),
            Input::Copier { id, reply } => self.hear_copier(id, reply.as_deref()),

            Input::Intent { intent } => self.obey(intent),
        }
    }

    fn obey(&mut self, intent: Intent) {
        match intent {
            Intent::Answer { chat, item, revision, choice, exact, note } => {
                if let Some(key) = self.waiting.of_item(&chat, item).map(|question| question.key) {
                    self.answer(key, answer::CardAnswer { choice, by: Answerer::User, revision, exact, note });
                }
            }
            Intent::Confirm { id, agreed } => self.confirm(&id, agreed),
            Intent::Repair => self.repair().map_or_else(|problem| self.refuse(problem), drop),
            Intent::UseOwnMode => self.use_own_mode(),
            Intent::RemoveTaskLine { chat, line } => self.remove_task_line(&chat, line),
            Intent::RenameChat { chat, title } => self.set_title(&chat, &title, true),
            Intent::DeleteChat { chat } => self.delete_chat(&chat),
            Intent::LiftSandbox { chat, key } => self.lift_sandbox(&chat, key),
            Intent::Revoke { chat, rule } => self.attempt(|gate| gate.revoke(&chat, &rule)),
            Intent::KeepRule { chat, rule, verdict, reach } => {
                self.attempt(|gate| gate.keep_rule(&chat, &rule, verdict, reach))
            }
            Intent::SaveRule { text, verdict, reach, replaces } => {
                self.attempt(|gate| gate.save_rule(&text, verdict, reach, replaces.as_deref()))
            }
            Intent::ChangeRule { rule, verdict, reach } => self.attempt(|gate| gate.change_rule(&rule, verdict, reach)),
            Intent::DeleteRule { rule } => self.attempt(|gate| gate.delete_rule(&rule)),
            Intent::ConfirmRules { digest, agreed } => self.attempt(|gate| gate.confirm_rules(&digest, agreed)),
        }
    }

    /// Settles all that is due, so that no input is ever taken after its deadline.
    fn advance(&mut self, now: Millis) {
        let set_back = self.now.saturating_sub(now);
        self.now = now;
        if set_back > 0 {
            self.drafts.pull_deadlines(set_back);
            self.phone.pull_deadlines(set_back);
            self.storage.retry_at = self.storage.retry_at.map(|_| now);
            self.waiting.pull_deadlines(set_back);
            self.waiting.keys().into_iter().for_each(|key| self.show(key));
        }
        if self.storage.retry_at.is_some_and(|at| at <= now) {
            self.retry_writes();
        }
        self.expire_cards();
        if self.site.drop_outgoing(now) {
            self.rules_changed();
        }
        self.expire_drafts();
        self.ring_due(now);
        self.phone.handle_timeout(now);
    }

    fn shut_down(&mut self) {
        self.lose_agent();
        self.set_phone(None);
        self.retry_writes();
        self.storage.retry_at = None;
    }

    fn next_deadline(&self) -> Option<Millis> {
        [
            self.waiting.next_deadline(),
            self.drafts.next_deadline(),
            self.phone.next_deadline(),
            self.storage.retry_at,
            self.site.outgoing_until,
        ]
        .into_iter()
        .flatten()
        .min()
    }

    fn stale(&mut self, what: Section) {
        let output = Output::Stale { what };
        if self.front.has_pages() && !self.outputs.contains(&output) {
            self.outputs.push(output);
        }
    }

    /// Makes a change to the rules as they are now, or tells the user why not.
    fn attempt(&mut self, change: impl FnOnce(&mut Self) -> Result<(), String>) {
        self.catch_up();
        change(self).unwrap_or_else(|cause| self.refuse(cause));
    }

    fn refuse(&mut self, message: impl ToString) {
        self.outputs.push(Output::Refused { message: message.to_string() });
    }
}
