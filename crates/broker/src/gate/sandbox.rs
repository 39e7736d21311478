//! The gate's side of the sandbox: which calls run confined, and the questions that their processes raise.

use std::collections::HashMap;

use hermes_gate_action::Call;
use hermes_gate_policy::digest;
use hermes_gate_policy::sandbox::{Confinement, OffLimits, Profile, Review, runs_commands};
use hermes_gate_undo::Ticket;

use super::Gate;
use super::judge::{Asker, Circumstances, Request};
use super::questions::Question;
use crate::wire::{Confined, ProcessReach, SandboxReport, ToPlugin};
use crate::{ChatId, Coverage, Millis, SandboxMark, SandboxStatus};

/// How long the agent has to run a command that the user has let out.
const LIFTED_FOR: Millis = 10 * 60_000;

#[derive(Default)]
pub(super) struct Sandbox {
    /// What the plugin has found on its machine.
    pub(super) report: Option<SandboxReport>,
    /// What ran the latest command, unless this machine did.
    backend: Option<String>,
    /// The commands that the user lets run unconfined once, each by its key, and until when.
    lifted: HashMap<(ChatId, String), Millis>,
    /// Each chat's latest confined command.
    latest: HashMap<ChatId, Call>,
    /// The site's revision when the plugin was told what is off limits.
    told_at: Option<u32>,
}

/// A question that comes from a running process.
pub(super) struct Raised {
    pub(super) review: Review,
    /// The key of the command that the process belongs to.
    key: Option<String>,
}

impl Sandbox {
    pub(super) fn new(report: Option<SandboxReport>) -> Self {
        let unsaid = || SandboxReport { obstacle: Some("this agent's commands can't be wrapped".into()) };
        Self { report: Some(report.unwrap_or_else(unsaid)), ..Self::default() }
    }

    fn can_run(&self) -> bool {
        matches!(self.report, Some(SandboxReport { obstacle: None }))
    }
}

/// What stays the same when the agent runs a command again.
fn key_of(call: &Call) -> Option<String> {
    let text = call.text("command").or(call.text("code")).filter(|_| runs_commands(call))?;
    Some(digest(format!("{} {text}", call.tool), 32))
}

impl Gate {
    pub(super) fn sandbox_status(&self) -> SandboxStatus {
        if let Some(backend) = &self.sandbox.backend {
            return SandboxStatus::NotConfined { why: format!("commands run on Hermes's {backend} backend") };
        }
        match &self.sandbox.report {
            _ if !self.site.config.confines() => SandboxStatus::NotConfined { why: "sandbox.enabled is false".into() },
            None => SandboxStatus::Unknown,
            Some(SandboxReport { obstacle: Some(why) }) => SandboxStatus::NotConfined { why: why.clone() },
            Some(SandboxReport { obstacle: None }) => SandboxStatus::Confined,
        }
    }

    /// Commands that go to another machine are out of the sandbox's reach. The status says so from then on.
    pub(super) fn note_backend(&mut self, call: &Call, backend: Option<&str>) {
        if runs_commands(call) {
            self.sandbox.backend = backend.map(Into::into);
        }
    }

    /// What the sandbox can do for `request`, before its effects are known.
    pub(super) fn confinement(&self, request: &Request) -> Confinement {
        let is_here =
            matches!(request.asker, Asker::Call(_) | Asker::Flag(_)) && request.circumstances.backend.is_none();
        let can_run = self.sandbox.can_run() && self.site.config.confines();
        let is_lifted = |key| self.sandbox.lifted.get(&(request.chat.clone(), key)).is_some_and(|end| self.now < *end);
        match is_here && can_run {
            false => Confinement::Unconfined,
            true if !self.sandbox.lifted.is_empty() && key_of(&request.call).is_some_and(is_lifted) => {
                Confinement::Lifted
            }
            true => Confinement::Confined,
        }
    }

    /// A command is let out once, however its `question` ends.
    pub(super) fn spend_lift(&mut self, Question { request, judgement, .. }: &Question) {
        if judgement.confinement == Confinement::Lifted
            && let Some(key) = key_of(&request.call)
        {
            self.sandbox.lifted.remove(&(request.chat.clone(), key));
        }
    }

    /// What goes with the allow of `question`. `undo` is the ticket under which its changes are kept.
    pub(super) fn confine(&mut self, question: &Question, undo: Option<Ticket>) -> Option<Box<Confined>> {
        let (Request { chat, call, .. }, judgement) = (&question.request, &question.judgement);
        if !judgement.confinement.confines() {
            return None;
        }
        if runs_commands(call) && !self.front.has_pages() {
            self.sandbox.latest.insert(chat.clone(), call.clone());
        }
        if self.sandbox.told_at.replace(self.site.revision) != Some(self.site.revision) {
            self.tell_plugin(&ToPlugin::OffLimits { places: self.within(&question.request, OffLimits::new) });
        }
        let profile = self.within(&question.request, |situation| Profile::new(call, &judgement.action, situation));
        Some(Box::new(Confined { profile, undo }))
    }

    /// Call it when something may have been forbidden, so that it holds for processes which are running already.
    pub(super) fn review_processes(&mut self) {
        if self.sandbox.can_run() && self.coverage() == Coverage::Full {
            self.tell_plugin(&ToPlugin::Review);
        }
    }

    /// Judges what a confined process wants beyond its bounds.
    pub(super) fn hear_reach(&mut self, message: ProcessReach) {
        let ProcessReach { id, session, call, origin, reach, yolo, surface } = message;
        let chat = match self.chat_of(&session) {
            Ok(chat) => chat,
            Err(refusal) => return self.reply(&Asker::Flag(id), Some(refusal)),
        };
        // A process in the background outlives its call.
        let running = self.running.get(&call).filter(|running| running.chat == chat);
        let circumstances = match running {
            Some(running) => running.circumstances.clone(),
            None if self.front.plugin_speaks_for_user() => Circumstances { yolo, surface, ..Circumstances::default() },
            None => Circumstances::default(),
        };
        let parent = running.map(|running| running.entry.item.id);
        let is_current = self.follow_shared().is_ok() && self.chat(&chat).is_ok_and(|chat| chat.check().is_ok());
        let request = Request { parent, circumstances, ..Request::new(chat, Asker::Flag(id), origin) };
        let review = self.within(&request, |situation| Review::new(&reach, &request.call, situation));
        let request = Request {
            asker: Asker::Process { id, covers: review.covers.clone() },
            call: review.call.clone(),
            raised: Some(Box::new(Raised { review, key: key_of(&request.call) })),
            ..request
        };
        let is_routine = |raised: &Raised| raised.review.is_routine(self.judge(&request).decision.verdict);
        if is_current && request.raised.as_deref().is_some_and(is_routine) {
            self.reply(&request.asker, None);
        } else {
            self.receive(request);
        }
    }

    pub(super) fn sandbox_mark(&self, question: &Question) -> Option<SandboxMark> {
        let key = question.request.raised.as_ref().map_or_else(|| key_of(&question.request.call), |it| it.key.clone());
        match question.judgement.confinement {
            Confinement::Unconfined => None,
            Confinement::Lifted => Some(SandboxMark::Lifted),
            _ if key.is_none() => None,
            _ => Some(SandboxMark::Confined { key: key.filter(|_| self.site.config.may_lift_sandbox()) }),
        }
    }

    /// Lets the command with this `key` run unconfined, the next time that it is allowed in `chat`.
    pub(super) fn lift_sandbox(&mut self, chat: &str, key: String) {
        if !self.site.config.may_lift_sandbox() {
            return self.refuse("Your organisation requires the sandbox.");
        }
        self.sandbox.lifted.insert((chat.into(), key), self.now + LIFTED_FOR);
        self.audit_change("sandbox", Some(chat), ["One command may run once outside the sandbox.".into()]);
        self.reconsider_all();
    }

    /// `/fence unconfined`.
    #[cfg(feature = "commands")]
    pub(super) fn lift_latest(&mut self, chat: &str) -> String {
        let latest = self
            .sandbox
            .latest
            .get(chat)
            .and_then(|call| Some((key_of(call)?, crate::describe::one_text(call, false))));
        match latest {
            None => "No command has run in the sandbox in this chat.".into(),
            Some(_) if !self.site.config.may_lift_sandbox() => "Your organisation requires the sandbox.".into(),
            Some((key, command)) => {
                self.lift_sandbox(chat, key);
                format!(
                    "The next time that Hermes runs this, it runs outside the sandbox:\n{}",
                    crate::texts::exact(&command)
                )
            }
        }
    }
}
