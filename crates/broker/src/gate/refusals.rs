//! What was refused in a terminal chat, where no card stays to show it: telling the person, and `/fence allow`.

use std::collections::HashMap;

use hermes_gate_policy::{Layer, PASS, Scope};

use super::Gate;
use super::questions::Question;
use crate::audit::Event;
use crate::wire::Surface;
use crate::{Answerer, ChatId, Choice, describe, texts};

/// A summary names this many calls, and counts the rest.
const MOST_SUMMARISED: usize = 20;

#[derive(Default)]
pub(super) struct Refusals(HashMap<ChatId, OfChat>);

#[derive(Default)]
struct OfChat {
    latest: Option<Refusal>,
    /// The exact request that may run once.
    pass: Option<Scope>,
    /// What was blocked with nobody there, since the last summary.
    unseen: Vec<String>,
    unseen_count: usize,
    has_heard_of_rules: bool,
}

#[cfg_attr(not(feature = "commands"), expect(dead_code, reason = "only /fence reads it"))]
struct Refusal {
    request: Scope,
    subject: String,
    prohibition: Option<u32>,
    /// The layer that fixes it, if no pass can let it through.
    fixed_by: Option<Layer>,
    /// Its audit record, for where no log is kept.
    record: String,
}

impl Refusals {
    pub(super) fn pass(&self, chat: &str) -> Option<&Scope> {
        self.0.get(chat)?.pass.as_ref()
    }

    #[cfg(feature = "commands")]
    pub(super) fn latest_record(&self, chat: &str) -> Option<&str> {
        Some(&self.0.get(chat)?.latest.as_ref()?.record)
    }

    pub(super) fn forget(&mut self, chat: &str) {
        self.0.remove(chat);
    }

    /// What an unattended run could not do. Each call is told of once.
    pub(super) fn summary(&mut self, chat: &str) -> Option<String> {
        let chat = self.0.get_mut(chat).filter(|chat| chat.unseen_count > 0)?;
        let (count, mut lines) = (std::mem::take(&mut chat.unseen_count), std::mem::take(&mut chat.unseen));
        lines.extend((count > lines.len()).then(|| format!("and {} more", count - lines.len())));
        let calls = if count == 1 { "1 call".into() } else { format!("{count} calls") };
        Some(format!(
            "Hermes Gate blocked {calls}:\n- {}\n`hermes-gate audit --blocked` has the records.",
            lines.join("\n- ")
        ))
    }
}

impl Gate {
    /// Notes how a call has ended. Returns what the person must be told.
    pub(super) fn note_ending(
        &mut self,
        question: &Question,
        outcome: (bool, Answerer, Option<Choice>),
    ) -> Option<String> {
        let (request, decision) = (&question.request, &question.judgement.decision);
        let (allowed, by, _) = outcome;
        if allowed && decision.rule == PASS {
            self.refusals.0.get_mut(&request.chat)?.pass = None;
        }
        if allowed || self.front.has_pages() || matches!(by, Answerer::Stop | Answerer::Expired | Answerer::Fault) {
            return None;
        }
        let action = &question.judgement.action;
        let subject = describe::mention(&question.redaction);
        let line = format!("{subject}. {}", texts::stored(&decision.reason, &question.redaction.secrets));
        let event = Event::of_call(&question.redaction, action, decision, Some(outcome), &self.site.config.audit);
        let refusal = Refusal {
            request: Scope::request(&request.call, action, self.context_of(request).cwd),
            subject,
            prohibition: decision.prohibition,
            fixed_by: decision.fixed.then_some(decision.layer),
            record: serde_json::to_string(&event).unwrap_or_default(),
        };
        let is_unattended = self.front.unattended(request.circumstances.surface).is_some();
        let chat = self.refusals.0.entry(request.chat.clone()).or_default();
        chat.latest = Some(refusal);
        if is_unattended {
            chat.unseen_count += 1;
            chat.unseen.extend((chat.unseen.len() < MOST_SUMMARISED).then_some(line));
            return None;
        }
        let next = match request.circumstances.surface {
            Surface::Gateway => "",
            _ if decision.fixed => " /fence why explains.",
            _ => " /fence allow lets it through.",
        };
        (by == Answerer::Rule).then(|| format!("Hermes Gate blocked {line}{next}"))
    }

    /// Tells a terminal chat once that its repository has allow rules which don't count yet.
    pub(super) fn mention_unconfirmed_rules(&mut self, chat: &str, platform: &str) -> Option<String> {
        let has_fence = !self.front.has_pages() && matches!(platform, "cli" | "tui" | "desktop");
        let file = self.unconfirmed_files().next().filter(|_| has_fence)?;
        let path = texts::exact(&self.site.layout.display(&file.path));
        let told = &mut self.refusals.0.entry(chat.into()).or_default().has_heard_of_rules;
        (!std::mem::replace(told, true)).then(|| {
            format!(
                "Hermes Gate: the allow rules in {path} don't count yet. See /fence rules, then /fence rules confirm."
            )
        })
    }

    /// `/fence allow`. With `once`, a prohibition stays, and only the one call gets past it.
    #[cfg(feature = "commands")]
    pub(super) fn allow_latest(&mut self, id: &str, once: bool) -> Result<String, String> {
        const NONE: &str = "No call of this chat was blocked, or it has been allowed already.";
        let chat = self.refusals.0.get_mut(id).ok_or(NONE)?;
        let Some(Refusal { request, subject, prohibition, .. }) = chat.latest.take_if(|it| it.fixed_by.is_none())
        else {
            let Refusal { subject, fixed_by, .. } = chat.latest.as_ref().ok_or(NONE)?;
            let who = if *fixed_by == Some(Layer::Organisation) { "Your organisation" } else { "A guard or a setting" };
            return Err(format!("{who} holds {subject}, so it can't be let through from here. /fence why explains."));
        };
        if let Some(line) = prohibition.filter(|_| !once) {
            self.remove_task_line(id, line);
            return Ok(format!("The prohibition behind {subject} is lifted. Tell the agent to try again."));
        }
        chat.pass = Some(request);
        self.audit_change("rule_added", Some(id), [format!("Allow once: {subject}")]);
        Ok(format!("Once, {subject} may run, exactly as it was. Tell the agent to try again."))
    }
}
