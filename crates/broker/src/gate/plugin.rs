//! The gate's end of the plugin's channel.

use hermes_gate_action::paths::AbsPath;
use hermes_gate_policy::digest;
use serde::{Deserialize, Serialize};

use super::Gate;
use super::answer::{CardAnswer, Ending};
use super::judge::Asker;
use super::sandbox::Sandbox;
use crate::report::Report;
use crate::typed::{self, Words};
use crate::wire::{FromPlugin, Hello, PROTOCOL, ToPlugin};
use crate::{Answerer, ChatId, Choice, Coverage, Output, Progress, describe, ids, trust};

/// The longest line that is read, in bytes.
const MOST_LINE: usize = 32 << 20;
pub(super) const SENTINEL_BLOCK: &str = "Blocked by Hermes Gate, as every sentinel is.";

/// How far the agent is known to be gated.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Link {
    /// No agent runs. In a terminal: the plugin hasn't spoken yet.
    #[default]
    Down,
    /// The agent has no plugin.
    Bare,
    Started {
        nonce: String,
    },
    /// The sentinel call is blocked with `token`, which must come back through Hermes.
    Greeted {
        token: String,
        uses_openrouter: bool,
    },
    Proven {
        uses_openrouter: bool,
    },
    /// The plugin has broken the protocol, with how.
    Broken(String),
}

impl Gate {
    pub(super) fn coverage(&self) -> Coverage {
        match self.link {
            Link::Proven { .. } => Coverage::Full,
            Link::Bare if trust::answer(&self.ungated_question().id, self.site.consents()) == Some(true) => {
                Coverage::Partial
            }
            _ => Coverage::None,
        }
    }

    fn ungated_question(&self) -> crate::Confirmation {
        trust::ungated_agent(self.in_force.agent_path.as_deref())
    }

    pub(super) fn start_agent(&mut self, nonce: Option<String>) {
        self.lose_agent();
        self.link = nonce.map_or(Link::Bare, |nonce| Link::Started { nonce });
        self.sandbox = if self.link == Link::Bare { Sandbox::new(None) } else { Sandbox::default() };
        if matches!(self.link, Link::Bare) && self.coverage() == Coverage::None {
            self.ask_to_confirm(self.ungated_question());
        }
    }

    pub(super) fn lose_agent(&mut self) {
        self.withdraw(Answerer::Expired, |_| true);
        self.undo.forget_held();
        for id in self.running.keys().copied().collect::<Vec<_>>() {
            self.finish(id, Report::without_result(Progress::Unreported));
        }
        for chat in self.drafts.chats_of(|_| true) {
            self.abort_draft(&chat, "Hermes has stopped");
        }
        for chat in self.turns.keys().cloned().collect::<Vec<_>>() {
            self.end_turn(&chat);
        }
        self.asked.retain(|question| trust::keeps_refusal(&question.id));
        self.sessions.clear();
        self.shell_folders.clear();
        self.link = Link::Down;
    }

    pub(super) fn tell_plugin(&mut self, message: &ToPlugin) {
        if let Ok(line) = serde_json::to_string(message) {
            self.outputs.push(Output::Plugin { line });
        }
    }

    fn break_link(&mut self, cause: &str) {
        self.give_up_link(format!("Hermes Gate can't work with its plugin: {cause}. Restart Hermes."));
    }

    pub(super) fn give_up_link(&mut self, message: String) {
        self.lose_agent();
        self.log_warning(&message);
        self.tell_plugin(&ToPlugin::Fatal { message: message.clone() });
        if !self.front.plugin_speaks_for_user() {
            self.outputs.push(Output::StopAgent { cause: message.clone() });
        }
        self.link = Link::Broken(message);
    }

    pub(super) fn read_plugin_line(&mut self, line: &str) {
        let parsed = match line.len() {
            0..=MOST_LINE => serde_json::from_str(line).map_err(|error| error.to_string()),
            _ => Err(format!("it is over {} MB", MOST_LINE >> 20)),
        };
        match parsed {
            Ok(message) => self.hear_plugin(message),
            Err(cause) => self.unreadable(line, &cause),
        }
    }

    /// One call with odd arguments is refused, and the session goes on.
    pub(super) fn unreadable(&mut self, line: &str, cause: &str) {
        #[derive(Deserialize)]
        struct Outline<'a> {
            r#type: &'a str,
            id: u64,
        }

        match serde_json::from_str(line) {
            Ok(Outline { r#type: "call" | "flag" | "reach", id }) => {
                self.audit_change("unreadable", None, ["A call that could not be read was blocked.".into()]);
                self.reply(
                    &Asker::Call(id),
                    Some(format!("Blocked by Hermes Gate: the call can't be read ({cause}).")),
                );
            }
            Ok(Outline { r#type: "done", id }) => self.finish(id, Report::without_result(Progress::Unreported)),
            _ => self.break_link(&format!("a line from it can't be read ({cause})")),
        }
    }

    fn hear_plugin(&mut self, message: FromPlugin) {
        let for_user = self.front.plugin_speaks_for_user();
        match message {
            FromPlugin::Hello(hello) => self.greet(hello),
            FromPlugin::Proof { message } => match &self.link {
                &Link::Greeted { ref token, uses_openrouter } if message.contains(token) => {
                    self.link = Link::Proven { uses_openrouter };
                    self.erase_unwanted_sessions();
                }
                Link::Proven { .. } if message.contains(SENTINEL_BLOCK) => {}
                _ => self.break_link("Hermes did not block the test call"),
            },
            FromPlugin::Reach(reach) => self.hear_reach(*reach),
            FromPlugin::Call(call) => self.plugin_call(call),
            FromPlugin::Flag { id, session, call, command, description, by_plugin } => {
                self.flag(id, &session, call, &command, description, by_plugin)
            }
            FromPlugin::Done { id, failed, result, cwd } => {
                if let (Some(running), Some(cwd)) = (self.running.get(&id), cwd.as_deref().and_then(AbsPath::new)) {
                    self.shell_folders.insert(running.chat.clone(), cwd);
                }
                self.finish(id, Report::read(&result, failed))
            }
            FromPlugin::Cancel { id } => {
                self.withdraw(Answerer::Stop, |question| question.request.asker.plugin_id() == Some(id));
                // An allow has crossed the cancellation, and was not obeyed.
                self.finish(
                    id,
                    Report { text: "Stopped before it ran.".into(), ..Report::without_result(Progress::Stopped) },
                );
            }
            FromPlugin::Turn { id, session, message, sender, platform, agent } => {
                let chat = self.chat_of(&session).ok();
                chat.iter().for_each(|chat| self.witness_turn(chat));
                if let (true, Some(chat), Some(message)) = (for_user, &chat, message) {
                    // A failure to open the chat shows when the message is heard.
                    let _ = self.chat(chat);
                    self.learn_secrets(chat, &message);
                    self.list_changes(chat);
                    match typed::words(&message, &platform) {
                        Words::Typed(words) => self.hear_from(chat, words, sender.as_deref(), agent),
                        Words::Mixed(words) => self.hear_limits(chat, words),
                        Words::None => {}
                    }
                }
                if let Some(text) = chat.as_ref().and_then(|chat| self.mention_unconfirmed_rules(chat, &platform)) {
                    self.tell_plugin(&ToPlugin::Notice { id, text });
                }
                let undone = chat.as_ref().and_then(|chat| self.take_undo_news(chat));
                let summary = chat.and_then(|chat| self.summary_for_model(&chat));
                let notes = [describe::roots(&self.site.layout), summary, undone].into_iter().flatten();
                let text = notes.reduce(|first, second| format!("{first}\n\n{second}"));
                self.tell_plugin(&ToPlugin::Text { id, text });
            }
            FromPlugin::Failure(failure) => self.model_failed(&failure),
            FromPlugin::Erased { session, error } => self.erased(session, error.as_deref()),
            FromPlugin::Attachment { id, session, path } => self.attachment(id, &session, path),
            FromPlugin::Completion { id, text, error } => self.draft_completed(id, text, error),
            FromPlugin::Settings(settings) if for_user => {
                self.set_phone(settings.phone.is_on().then(|| settings.phone.settings()));
                self.front.set_profile(settings);
                self.reconsider_all();
            }
            FromPlugin::Prompted { id, choice } if for_user => {
                let Some(question) = self.waiting.of_plugin_call(id) else { return };
                let (key, Some(revision)) = (question.key, question.prompted.take()) else { return };
                // Hermes's prompt may show "session" though the card doesn't offer it.
                let offers = |choice| question.card.as_ref().is_some_and(|card| card.choices.contains(&choice));
                match choice {
                    Some(choice) => {
                        let choice =
                            if choice == Choice::AllowSession && !offers(choice) { Choice::AllowOnce } else { choice };
                        self.answer(key, CardAnswer { choice, by: Answerer::User, revision, exact: false, note: None })
                    }
                    None => self.end(key, Ending::fault("Nobody could be asked.".into())),
                }
                self.summon(key);
            }
            #[cfg(feature = "commands")]
            FromPlugin::Fence { id, session, argument } if for_user => {
                let text = self.chat_of(&session).map_or_else(Some, |chat| self.fence(id, &chat, argument.trim()));
                if text.is_some() {
                    self.tell_plugin(&ToPlugin::Text { id, text });
                }
            }
            FromPlugin::Summary { id, session } => {
                let text = self.chat_of(&session).ok().and_then(|chat| self.refusals.summary(&chat));
                self.tell_plugin(&ToPlugin::Text { id, text });
            }
            FromPlugin::End { session } if for_user => {
                if let Ok(chat) = self.chat_of(&session) {
                    self.refusals.forget(&chat);
                    self.end_session(&chat);
                }
            }
            FromPlugin::Settings(_)
            | FromPlugin::Prompted { .. }
            | FromPlugin::Fence { .. }
            | FromPlugin::End { .. } => {
                self.break_link("it sent a message that only a terminal may send");
            }
        }
    }

    fn greet(&mut self, hello: Hello) {
        let expected = match &self.link {
            Link::Started { nonce } => *nonce == hello.nonce,
            Link::Down => self.front.plugin_speaks_for_user(),
            _ => false,
        };
        if !expected {
            return self.break_link("it is not the one that was started");
        }
        if hello.protocol != PROTOCOL {
            return self.break_link("it belongs to another release; run `hermes-gate install` again");
        }
        let (Some(hermes_home), Ok(token)) = (AbsPath::new(&hello.hermes_home), ids::random()) else {
            return self.break_link("it names no profile folder");
        };
        self.site.hermes_home = hermes_home;
        self.site.env = hello.env;
        self.sandbox = Sandbox::new(hello.sandbox);
        for path in hello.own_paths.iter().filter_map(|path| AbsPath::new(path)) {
            if !self.site.own.paths.contains(&path) {
                self.site.own.paths.push(path);
            }
        }
        self.site.reconfigure();
        self.log_configuration();
        self.set_phone(self.chosen_phone.clone());
        self.stale(crate::Section::Rules);
        self.stale(crate::Section::Task);
        self.sweep_journals();
        self.link = Link::Greeted { token, uses_openrouter: hello.model.is_openrouter() };
    }

    /// The chat that a session's calls belong to, or why they are refused.
    pub(super) fn chat_of(&self, session: &str) -> Result<ChatId, String> {
        if self.coverage() == Coverage::None {
            return Err("Blocked by Hermes Gate: it has not proven that it sees every call.".into());
        }
        if !self.front.plugin_speaks_for_user() {
            return self
                .sessions
                .get(session)
                .cloned()
                .ok_or_else(|| "Blocked by Hermes Gate: the call belongs to no chat.".into());
        }
        Ok(if self.site.chat_path(session).is_ok() { session.into() } else { digest(session, 32) })
    }
}
