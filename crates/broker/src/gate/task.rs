//! Feeds the user's words to a chat's task policy, and carries a model's draft to it.

use std::collections::HashSet;
use std::io;

use hermes_gate_action::Action;
use hermes_gate_action::redact::make_visible;
use hermes_gate_policy::Mode;
use hermes_gate_policy::digest;
use hermes_gate_policy::task::{DraftOutcome, DraftReply, DraftRequest, Drafter, LineKind, TaskLine, TaskPolicy};

use super::Gate;
use super::plugin::Link;
use crate::chat::Record;
use crate::site::Site;
use crate::wire::ToPlugin;
use crate::{Body, HttpEvent, HttpRequest, Level, Millis, Output, Section, trust};

/// A policy with more lines is shown and audited by what has changed, so that neither grows with the whole.
const MOST_LINES_SHOWN: usize = 12;
/// The agent's closing words are looked for among this many of a chat's latest items.
const MOST_ITEMS_SEARCHED: usize = 8;

/// Those of `lines` that `others` doesn't have.
fn missing_from<'a>(lines: &'a [TaskLine], others: &'a [TaskLine]) -> impl Iterator<Item = &'a TaskLine> {
    let known: HashSet<_> = others.iter().map(|line| (line.id, &line.text, line.kind == LineKind::Suspended)).collect();
    lines.iter().filter(move |line| !known.contains(&(line.id, &line.text, line.kind == LineKind::Suspended)))
}

impl Gate {
    /// Changes a chat's policy, and stores, audits and shows what that changed.
    fn amend<T>(&mut self, chat: &str, change: impl FnOnce(&mut TaskPolicy, &Site, Millis) -> T) -> Option<T> {
        self.chat(chat).map(drop).map_err(|error| self.storage_failed(&error)).ok()?;
        let task = &mut self.chats.get_mut(chat)?.state.task;
        let old = task.lines(self.now);
        let result = change(task, &self.site, self.now);
        let (changes, lines) = (task.take_changes(), task.lines(self.now));
        if !changes.is_empty() {
            let _ = self.write(chat, Record::TaskChanged(changes));
        }
        if missing_from(&lines, &old).any(|line| line.kind.is_limit()) {
            self.review_processes();
        }
        if lines != old {
            let details: Vec<_> = if lines.len() <= MOST_LINES_SHOWN {
                lines.iter().map(line_words).collect()
            } else {
                let ended = missing_from(&old, &lines).map(|line| format!("Ended: {}", line.text));
                ended.chain(missing_from(&lines, &old).map(line_words)).collect()
            };
            self.audit_change("policy", Some(chat), details);
            self.stale(Section::Task);
            self.show_task(chat);
        }
        Some(result)
    }

    /// Whether permits count in the mode in force. Prohibitions always do.
    fn heeds_permits(&self, chat: &str) -> bool {
        matches!(self.mode(Some(chat), false), Mode::Task | Mode::AutoApprove)
    }

    pub(super) fn task_lines(&self, chat: &str) -> Vec<TaskLine> {
        let lines = self.chats.get(chat).map(|chat| chat.state.task.lines(self.now)).unwrap_or_default();
        let visible = |line: TaskLine| TaskLine {
            text: make_visible(&line.text).into(),
            quote: make_visible(&line.quote).into(),
            ..line
        };
        lines.into_iter().filter(|line| line.kind.is_limit() || self.heeds_permits(chat)).map(visible).collect()
    }

    pub(super) fn show_task(&mut self, chat: &str) {
        let lines = self.task_lines(chat);
        let Some(shown) = self.chats.get_mut(chat).map(|chat| &mut chat.state.shown_task) else { return };
        if lines.len() > MOST_LINES_SHOWN {
            let mut news: Vec<_> = missing_from(&lines, shown).cloned().collect();
            news.drain(..news.len().saturating_sub(MOST_LINES_SHOWN));
            *shown = lines;
            if !news.is_empty() {
                self.add(chat, Body::Task { lines: news });
            }
        } else if *shown != lines {
            let _ = self.write(chat, Record::TaskShown(lines.clone()));
            self.add(chat, Body::Task { lines });
        }
    }

    /// What the agent said last, before the user's message that the chat ends with.
    fn closing_words(&self, chat: &str) -> Option<String> {
        let chat = self.chats.get(chat)?;
        let entries = chat.ids_before(u32::MAX).take(MOST_ITEMS_SEARCHED).map(|id| chat.entry(&*self.site.store, id));
        let bodies = entries.filter_map(|entry| Some(entry.ok()??.item.body));
        let mut before = bodies.skip_while(|body| !matches!(body, Body::User { .. })).skip(1);
        match before.find(|body| matches!(body, Body::Agent { .. } | Body::User { .. }))? {
            Body::Agent { text } => Some(text),
            _ => None,
        }
    }

    /// In a chat that several people share, only the one who began it can widen the policy.
    /// `reply` is what the agent said last.
    pub(super) fn hear_from(&mut self, chat: &str, message: &str, sender: Option<&str>, reply: Option<String>) {
        self.catch_up();
        let sender = digest(sender.unwrap_or_default(), 16);
        match self.chat(chat).map(|chat| chat.state.owner.clone()) {
            Ok(Some(owner)) if owner != sender => self.hear_limits(chat, message),
            Ok(owner) => {
                if owner.is_none() {
                    let _ = self.write(chat, Record::Owner(sender));
                }
                self.hear_after(reply, chat, message);
            }
            Err(error) => self.storage_failed(&error),
        }
    }

    /// Takes in the message that an editor's chat ends with.
    pub(super) fn hear(&mut self, chat: &str, message: &str) {
        self.hear_after(self.closing_words(chat), chat, message);
    }

    fn hear_after(&mut self, reply: Option<String>, chat: &str, message: &str) {
        if let Some(old) = self.drafts.take(chat) {
            self.outputs.push(Output::Abort { id: old.http_id() });
        }
        let agreed =
            matches!(self.link, Link::Proven { uses_openrouter: true }) || trust::service_agreed(self.site.consents());
        let drafter = self.amend(chat, |task, site, now| {
            reply.iter().for_each(|reply| task.hear_agent(reply));
            task.hear(message, &site.config, site.context(), now);
            Drafter::choose(task, &site.config, agreed)
        });
        let deadline = self.now + (self.site.config.compiler.timeout_seconds.min(1e6) * 1000.0) as Millis;
        match drafter.filter(|_| self.heeds_permits(chat)) {
            Some(Ok(Some(drafter))) => self.send_draft(chat, drafter, deadline),
            Some(Err(cause)) => self.tell_of_rules(chat, &cause),
            Some(Ok(None)) | None => {}
        }
        self.reconsider_all();
    }

    pub(super) fn hear_limits(&mut self, chat: &str, message: &str) {
        self.amend(chat, |task, site, _| task.hear_limits(message, site.context()));
        self.reconsider_all();
    }

    pub(super) fn hear_queued(&mut self, chat: &str, message: &str) {
        self.amend(chat, |task, site, _| task.hear_queued(message, site.context()));
        self.reconsider_all();
    }

    pub(super) fn forget_queued(&mut self, chat: &str, message: &str) {
        self.amend(chat, |task, _, _| task.forget_queued(message));
        self.reconsider_all();
    }

    pub(super) fn confirm_proposal(&mut self, chat: &str) {
        self.amend(chat, |task, _, _| task.confirm_proposal());
        self.reconsider_all();
    }

    /// Marks the permits that an allowed call uses. That changes no line, so nothing is shown.
    pub(super) fn use_permits(&mut self, chat: &str, action: &Action) -> io::Result<()> {
        let Some(task) = self.chats.get_mut(chat).map(|chat| &mut chat.state.task) else { return Ok(()) };
        task.ran(action, self.site.context());
        let changes = task.take_changes();
        if changes.is_empty() { Ok(()) } else { self.write(chat, Record::TaskChanged(changes)) }
    }

    pub(super) fn remove_task_line(&mut self, chat: &str, line: u32) {
        self.amend(chat, |task, _, _| task.remove(line));
        self.reconsider_all();
    }

    pub(super) fn summary_for_model(&mut self, chat: &str) -> Option<String> {
        let wanted = self.site.config.policy.inject_summary && !self.task_lines(chat).is_empty();
        self.chats.get(chat).filter(|_| wanted)?.state.task.summary(self.now)
    }

    fn send_draft(&mut self, chat: &str, drafter: Drafter, deadline: Millis) {
        let Some(task) = self.chats.get(chat).map(|chat| &chat.state.task) else { return };
        match drafter.request(task, &self.site.config) {
            DraftRequest::Http { url, headers, body } => {
                let request = HttpRequest { method: "POST".into(), url, headers, body: Some(body) };
                self.outputs.push(Output::Http { id: self.drafts.start(chat, drafter, deadline).http_id(), request });
            }
            DraftRequest::Hermes { messages } if matches!(self.link, Link::Proven { .. }) => {
                let id = self.drafts.start(chat, drafter, deadline).id;
                let seconds = deadline.saturating_sub(self.now).div_ceil(1000);
                self.tell_plugin(&ToPlugin::Complete { id, messages, seconds });
            }
            DraftRequest::Hermes { .. } => self.tell_of_rules(chat, "Hermes's model can't be reached"),
        }
    }

    fn tell_of_rules(&mut self, chat: &str, cause: &str) {
        if self.chats.get(chat).is_some_and(|chat| !chat.state.told_of_rules) {
            let text = format!(
                "Built-in rules read your messages for the task policy, not a model: {}.",
                cause.trim_end_matches('.')
            );
            let _ = self.write(chat, Record::ToldOfRules);
            self.log_warning(&text);
            self.notice(chat, Level::Info, &text);
        }
    }

    pub(super) fn draft_http(&mut self, id: &str, event: HttpEvent) {
        if let Some((chat, reply)) = self.drafts.handle_http(id, event) {
            self.finish_draft(&chat, reply);
        }
    }

    pub(super) fn draft_completed(&mut self, id: u32, text: Option<String>, error: Option<String>) {
        if let Some(chat) = self.drafts.chats_of(|draft| draft.id == id).pop() {
            self.finish_draft(
                &chat,
                text.map_or_else(|| DraftReply::Failed(error.unwrap_or_default()), DraftReply::Text),
            );
        }
    }

    pub(super) fn expire_drafts(&mut self) {
        for chat in self.drafts.chats_of(|draft| draft.deadline <= self.now) {
            self.abort_draft(&chat, "the model did not answer in time");
        }
    }

    pub(super) fn abort_draft(&mut self, chat: &str, cause: &str) {
        self.finish_draft(chat, DraftReply::Failed(cause.into()));
    }

    fn finish_draft(&mut self, chat: &str, reply: DraftReply) {
        let Some(draft) = self.drafts.take(chat) else { return };
        self.outputs.push(Output::Abort { id: draft.http_id() });
        match self.amend(chat, |task, site, _| draft.drafter.finish(reply, task, &site.config, site.context())) {
            Some(DraftOutcome::Accepted { dropped }) if !dropped.is_empty() => {
                self.audit_change("draft_checked", Some(chat), dropped)
            }
            Some(DraftOutcome::Retry(next)) => self.send_draft(chat, next, draft.deadline),
            Some(DraftOutcome::Failed(cause)) => self.tell_of_rules(chat, &cause),
            Some(DraftOutcome::Accepted { .. }) | None => {}
        }
        self.reconsider_all();
    }
}

pub(super) fn line_words(line: &TaskLine) -> String {
    let kind = match line.kind {
        LineKind::Permit => "Permitted",
        LineKind::Suspended => "On hold",
        LineKind::Prohibition => "Prohibited",
        LineKind::Caution => "Asks first",
    };
    format!("{kind}: {}", line.text)
}
