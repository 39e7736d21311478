//! How a call gets its one outcome.

use std::io;

use hermes_gate_action::paths::{AbsPath, Footprint};
use hermes_gate_action::redact::{Redacted, Secrets, cut};
use hermes_gate_action::{Call, Effect};
use hermes_gate_policy::{PROPOSAL, Scope, Verdict, sandbox};

use super::Gate;
use super::judge::{Asker, Circumstances};
use super::questions::{Key, Question};
use super::undo::Recorded;
use crate::chat::{Chat, Keeper, Record, StoredItem};
use crate::report::Report;
use crate::texts::{self, WITHHELD};
use crate::wire::ToPlugin;
use crate::{Answerer, Body, CallView, ChatId, Choice, Delivery, Item, Outcome, Output, Progress, Section};

const NOTE_BYTES: usize = 4 << 10;
const NO_OTHER_WAY: &str = "Don't try to reach the same effect another way; tell the user what you need.";

/// A person's answer to a card.
pub(super) struct CardAnswer {
    pub(super) choice: Choice,
    pub(super) by: Answerer,
    /// Of the card that they saw.
    pub(super) revision: u32,
    pub(super) exact: bool,
    pub(super) note: Option<String>,
}

pub(super) struct Ending {
    allowed: bool,
    by: Answerer,
    choice: Option<Choice>,
    /// The user's note, or the cause of a fault.
    note: Option<String>,
}

impl Ending {
    pub(super) fn by_rule(allowed: bool) -> Self {
        Self { allowed, ..Self::refused(Answerer::Rule) }
    }

    pub(super) fn refused(by: Answerer) -> Self {
        Self { allowed: false, by, choice: None, note: None }
    }

    pub(super) fn fault(cause: String) -> Self {
        Self { note: Some(cause), ..Self::refused(Answerer::Fault) }
    }
}

/// An allowed call that hasn't ended.
pub(super) struct Running {
    pub(super) chat: ChatId,
    pub(super) entry: StoredItem,
    pub(super) call: Call,
    pub(super) cwd: Option<AbsPath>,
    pub(super) circumstances: Circumstances,
    /// Whether a person allowed it, now or by a grant, and not the mode alone.
    pub(super) vouched: bool,
    /// Whether the gate has read all of the command, so that its verdict answers Hermes's own pattern check too.
    pub(super) read_in_full: bool,
    /// Whether an ACP request has been answered from it.
    pub(super) claimed: bool,
    /// Whether it reaches a secret, so that its result is not kept.
    secret: bool,
    secrets: Secrets,
    pub(super) recorded: Option<Recorded>,
    /// The files that it writes and that could be had again, where there is no undo.
    rewriting: Vec<AbsPath>,
}

impl Gate {
    pub(super) fn answer(&mut self, key: Key, answer: CardAnswer) {
        let allowed = matches!(answer.choice, Choice::AllowOnce | Choice::AllowSession);
        let Some(chat) = self.waiting.get(key).map(|question| question.request.chat.clone()) else { return };
        // Only an allow is checked against the present: a refusal must not lose to a rule that came meanwhile.
        if allowed {
            if let Err(error) = self.follow_shared().and_then(|()| self.chat(&chat).map(drop)) {
                self.storage_failed(&error);
                return self.end(key, Ending::refused(Answerer::Fault));
            }
            self.reconsider(key);
        }
        let card = self.waiting.get(key).and_then(|question| question.card.as_ref());
        if !card
            .is_some_and(|card| card.choices.contains(&answer.choice) && (!allowed || card.revision == answer.revision))
        {
            return;
        }
        let Some(question) = self.waiting.remove(key) else { return };

        let offer = &question.judgement.offer;
        let lasting: Option<(Verdict, &[Scope])> = match answer.choice {
            Choice::AllowSession => Some((Verdict::Allow, if answer.exact { &offer.exact } else { &offer.grant })),
            Choice::AlwaysDeny => Some((Verdict::Block, if answer.exact { &offer.exact } else { &offer.denial })),
            Choice::AllowOnce | Choice::RejectOnce => None,
        };
        let lasting = lasting.map(|(verdict, scopes)| (verdict, scopes.to_vec()));
        // With an allow, a note reaches the model only in the result of a call that the plugin holds.
        let can_be_told = !allowed || matches!(question.request.asker, Asker::Call(_));
        let note = answer
            .note
            .filter(|note| can_be_told && !note.trim().is_empty())
            .map(|note| cut(note.trim(), NOTE_BYTES).into_owned());

        // A denial is stored before anybody hears of it. A grant is stored only if its call was really allowed.
        let (denial, grant) = if allowed { (None, lasting) } else { (lasting, None) };
        let changes_rules = denial.is_some() || grant.is_some();
        self.add_session_rules(&chat, denial);
        let confirms = question.judgement.decision.rule == PROPOSAL;
        if self.settle(question, Ending { allowed, by: answer.by, choice: Some(answer.choice), note }) {
            self.add_session_rules(&chat, grant);
            if confirms {
                self.confirm_proposal(&chat);
            }
        }
        if changes_rules {
            self.reconsider_all();
        }
    }

    /// Refuses the waiting calls that `which` picks.
    pub(super) fn withdraw(&mut self, by: Answerer, which: impl Fn(&Question) -> bool) {
        for key in self.waiting.keys_of(which) {
            self.end(key, Ending::refused(by));
        }
    }

    pub(super) fn end(&mut self, key: Key, ending: Ending) {
        if let Some(question) = self.waiting.remove(key) {
            self.settle(question, ending);
        }
    }

    /// Writes the outcome down, then tells the agent. Says whether the call may run.
    pub(super) fn settle(&mut self, question: Question, mut ending: Ending) -> bool {
        self.phone.hang_up(question.key, self.now);
        self.spend_lift(&question);
        let view = self.stored_view(&question);
        let mut entry = self.settled_entry(&question, view.clone(), &ending);
        if self.record_outcome(&question, &entry, &ending).is_err() && ending.allowed {
            ending = Ending::refused(Answerer::Fault);
            entry = self.settled_entry(&question, view, &ending);
            // Part of the allow may be on record already.
            let _ = self.record_outcome(&question, &entry, &ending);
        }
        self.show_stored(&question.request.chat, &entry.item);
        self.stale(Section::Activity);
        let notice = self.note_ending(&question, (ending.allowed, ending.by, ending.choice));
        if let Some((id, text)) = question.request.asker.plugin_id().zip(notice) {
            self.tell_plugin(&ToPlugin::Notice { id, text });
        }
        match question.request.asker {
            Asker::Call(id) if ending.allowed => self.start(id, question, entry, &ending),
            ref asker => self.reply(asker, (!ending.allowed).then(|| self.refusal(&question, &ending))),
        }
        ending.allowed
    }

    /// Lets the plugin run its allowed call `id`.
    fn start(&mut self, id: u64, question: Question, entry: StoredItem, ending: &Ending) {
        let note = ending.note.as_ref().map(|note| format!("The user allowed this call, and says: {note}"));
        let recorded = self.plan_recording(&question);
        let confinement = self.confine(&question, recorded.as_ref().and_then(Recorded::for_supervisor));
        let verdict = ToPlugin::Verdict { id, allow: true, message: note.unwrap_or_default(), confinement };
        let Question { request, judgement, redaction, .. } = question;
        let runs_command = hermes_gate_policy::sandbox::runs_commands(&request.call);
        let running = Running {
            chat: request.chat,
            entry,
            call: request.call,
            cwd: request.cwd,
            circumstances: request.circumstances,
            vouched: ending.choice.is_some() || judgement.decision.granted,
            read_in_full: runs_command
                && !judgement.action.effects().any(|effect| matches!(effect, Effect::Unknown(_))),
            claimed: false,
            secret: judgement.decision.secret,
            secrets: redaction.secrets,
            recorded,
            rewriting: self.plan_rewriting(&judgement.action),
        };
        self.running.insert(id, running);
        self.allow_when_copied(id, verdict);
    }

    fn settled_entry(&self, question: &Question, view: CallView<Redacted>, ending: &Ending) -> StoredItem {
        let progress = match (ending.allowed, &question.request.asker) {
            (false, _) => Progress::Refused,
            (true, Asker::Call(_)) => Progress::Running,
            (true, _) => Progress::Unreported,
        };
        let note = ending.note.as_deref().map(|note| texts::stored(note, &question.redaction.secrets));
        let outcome = Outcome { allowed: ending.allowed, by: ending.by, at: self.now, choice: ending.choice, note };
        let call = Box::new(CallView { outcome: Some(outcome), progress, ..view });
        StoredItem {
            item: Item { id: question.item, at: question.at, body: Body::Call { call } },
            offered: question.judgement.offer.grant.clone(),
            keeper: (progress == Progress::Running).then_some(Keeper { process: self.site.process, deadline: None }),
        }
    }

    fn record_outcome(&mut self, question: &Question, entry: &StoredItem, ending: &Ending) -> io::Result<()> {
        let chat = &question.request.chat;
        if ending.allowed {
            self.site.check().and(self.chats.get(chat).map_or(Ok(()), Chat::check))?;
        }
        let audited = self.audit_call(question, Some((ending.allowed, ending.by, ending.choice)));
        if ending.allowed {
            audited?;
            self.use_permits(chat, &question.judgement.action)?;
            for trace in Footprint::traces(&question.judgement.action, self.context_of(&question.request)) {
                let text = serde_json::to_string(&trace)?;
                if question.redaction.secrets.scrub(&text).as_str() == text {
                    self.write(chat, Record::Trace(trace))?;
                } else {
                    // A path with a secret in it is known for as long as the chat stays open.
                    self.chat(chat)?.state.footprint.add(trace);
                }
            }
        }
        self.write(chat, Record::Item(entry.clone()))
    }

    /// What the model is told.
    fn refusal(&self, question: &Question, ending: &Ending) -> String {
        let decision = &question.judgement.decision;
        let note = ending.note.as_ref().map(|note| format!(" The user says: {note}")).unwrap_or_default();
        if let Some(raised) = &question.request.raised {
            let stored = |text| texts::stored(text, &question.redaction.secrets);
            let why = match ending.by {
                Answerer::Rule => format!("Hermes Gate blocked that ({}): {}", decision.rule, stored(&decision.reason)),
                Answerer::User | Answerer::Phone => format!("The user rejected that.{note}"),
                Answerer::Timeout => "Nobody answered in time.".into(),
                Answerer::Stop | Answerer::Expired | Answerer::Fault => "Nobody could be asked.".into(),
            };
            let request = stored(&raised.review.request);
            return format!("{request}. {why} It failed with a permission error, and the rest ran on. {NO_OTHER_WAY}");
        }
        match (ending.by, ending.choice) {
            (Answerer::Rule, _) => format!(
                "Blocked by Hermes Gate ({}): {} {NO_OTHER_WAY}",
                decision.rule,
                texts::stored(&decision.reason, &question.redaction.secrets)
            ),
            (Answerer::Phone, _) => format!("The user denied this call from their phone. {NO_OTHER_WAY}"),
            (Answerer::User, Some(Choice::AlwaysDeny)) => {
                format!("The user rejected this call, and all like it for this session. {NO_OTHER_WAY}{note}")
            }
            (Answerer::User, _) => format!("The user rejected this call, so it did not run.{note}"),
            (Answerer::Timeout, _) => {
                let phone = match question.card.as_ref().and_then(|card| card.phone.as_ref()) {
                    Some(Delivery::Retrying { cause }) => format!(" The user's phone can't be reached: {cause}."),
                    _ => String::new(),
                };
                format!(
                    "The request timed out: nobody answered within {} seconds, so the call did not run.{phone} {NO_OTHER_WAY}",
                    self.front.patience() / 1000
                )
            }
            (Answerer::Stop, _) => "The turn was stopped, so this call did not run.".into(),
            (Answerer::Expired, _) => "Hermes Gate has closed, so this call did not run.".into(),
            (Answerer::Fault, _) => {
                let cause = ending.note.clone().or_else(|| self.storage_problems().next()).unwrap_or_default();
                format!("Hermes Gate refused this call. {cause} Tell the user.")
            }
        }
    }

    /// Allows the call, unless there is a `refusal`.
    pub(super) fn reply(&mut self, asker: &Asker, refusal: Option<String>) {
        match asker {
            &(Asker::Call(id) | Asker::Flag(id)) => {
                self.tell_plugin(&ToPlugin::Verdict {
                    id,
                    allow: refusal.is_none(),
                    message: refusal.unwrap_or_default(),
                    confinement: None,
                });
            }
            Asker::Process { id, covers } => {
                let answer = sandbox::Answer { allow: refusal.is_none(), covers: covers.clone() };
                self.tell_plugin(&ToPlugin::Passage { id: *id, answer, message: refusal.unwrap_or_default() });
            }
            Asker::Acp { id, allow, reject, .. } => {
                let option = if refusal.is_none() { allow } else { reject };
                self.outputs.push(Output::Permission { id: *id, option: option.clone() });
            }
        }
    }

    /// Records the end of an allowed call.
    pub(super) fn finish(&mut self, id: u64, report: Report<'_>) {
        let Some(Running { chat, mut entry, secret, secrets, recorded, rewriting, .. }) = self.running.remove(&id)
        else {
            return;
        };
        self.learn_secrets(&chat, &report.text);
        if let Body::Call { call } = &mut entry.item.body {
            let was_stopped = report.progress == Progress::Failed && self.stopped.contains(&chat);
            call.progress = if was_stopped { Progress::Stopped } else { report.progress };
            call.exit_code = report.exit_code;
            call.result = (self.front.has_pages() && !report.text.is_empty()).then(|| match secret {
                true => WITHHELD.into(),
                false => texts::stored(&report.text, &secrets.with(self.secrets(&chat))),
            });
        }
        let item = entry.item.id;
        self.put(&chat, StoredItem { keeper: None, ..entry });
        self.note_rewritten(rewriting);
        if let Some(recorded) = recorded {
            self.end_recording(&chat, item, recorded);
        }
    }
}
