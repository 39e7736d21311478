//! The one path that every call takes: judge it, then settle it or put it to a person.

use hermes_gate_action::paths::AbsPath;
use hermes_gate_action::tools::{self, Edit};
use hermes_gate_action::{Action, Call, Context, analyze};
use hermes_gate_policy::{Attendance, Decision, Mode, ModeChoice, Offer, Scope, Situation, Verdict, decide};
use serde::{Deserialize, Serialize};

use super::Gate;
use super::answer::Ending;
use crate::chat::ChatState;
use crate::describe::{self, Exposure};
use crate::wire::{Surface, ToPlugin};
use crate::{Answerer, CallView, Card, ChatId, Choice, Millis};

const CARD_MILLIS: Millis = 120_000;
const TERMINAL_SECONDS: f64 = 300.0;
const MOST_WAITING: usize = 100;

/// Who waits for the verdict.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Asker {
    /// A call, which the plugin reports on again when it ends.
    Call(u64),
    /// Hermes's own question about a call.
    Flag(u64),
    /// An ACP request, with the ids of its one-time options and the buttons that its options stand for.
    Acp { id: u32, allow: Option<String>, reject: Option<String>, offered: Vec<Choice> },
}

impl Asker {
    pub(super) fn plugin_id(&self) -> Option<u64> {
        match *self {
            Self::Call(id) | Self::Flag(id) => Some(id),
            Self::Acp { .. } => None,
        }
    }
}

pub(super) struct Request {
    pub(super) chat: ChatId,
    pub(super) asker: Asker,
    pub(super) call: Call,
    pub(super) cwd: Option<AbsPath>,
    pub(super) parent: Option<u32>,
    /// Hermes's own cause for asking. The mode alone doesn't settle such a call.
    pub(super) flagged: Option<String>,
    pub(super) circumstances: Circumstances,
}

impl Request {
    pub(super) fn new(chat: ChatId, asker: Asker, call: Call) -> Self {
        Self { chat, asker, call, cwd: None, parent: None, flagged: None, circumstances: Circumstances::default() }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Circumstances {
    pub(super) conflict: bool,
    pub(super) yolo: bool,
    pub(super) surface: Surface,
}

pub(super) struct Judgement {
    pub(super) action: Action,
    pub(super) decision: Decision,
    pub(super) edits: Vec<Edit>,
    /// Empty unless the verdict is to ask.
    pub(super) offer: Offer,
}

/// A call that has an item in its chat, and no outcome yet.
pub(super) struct Question {
    pub(super) request: Request,
    pub(super) item: u32,
    pub(super) at: Millis,
    pub(super) judgement: Judgement,
    /// `None` while it waits for a model's draft, and not for a person.
    pub(super) card: Option<Card>,
    pub(super) ring_at: Option<Millis>,
    /// The revision of the card that Hermes's own prompt is showing.
    pub(super) prompted: Option<u32>,
}

impl Question {
    pub(super) fn deadline(&self) -> Option<Millis> {
        self.card.as_ref().map(|card| card.deadline)
    }
}

impl Gate {
    pub(super) fn receive(&mut self, request: Request) {
        self.close_stream(&request.chat);
        let current = self.follow_shared();
        let opened = self.chat(&request.chat).and_then(|chat| chat.next_id());
        let item = match current.and(opened) {
            Ok(item) => item,
            Err(error) => {
                self.storage_failed(&error);
                return self.reply(
                    &request.asker,
                    Some(format!("Hermes Gate can't read its records ({error}), so it blocks every call.")),
                );
            }
        };
        let judgement = self.judge(&request);
        let question = Question { request, item, at: self.now, judgement, card: None, ring_at: None, prompted: None };
        let key = self.next_serial();
        if self.stopped.contains(&question.request.chat) {
            self.settle(key, question, Ending::refused(Answerer::Stop));
        } else {
            self.proceed(key, question);
        }
    }

    pub(super) fn context_of<'a>(&'a self, request: &'a Request) -> Context<'a> {
        let base = self.world.context();
        let footprint = self.chats.get(&request.chat).map_or(base.footprint, |chat| &chat.state.footprint);
        Context { cwd: request.cwd.as_ref().unwrap_or(base.cwd), footprint, ..base }
    }

    pub(super) fn mode(&self, yolo: bool) -> Mode {
        let setting = if self.in_editor() { self.in_force.mode } else { self.terminal_mode() };
        ModeChoice { setting, chat: None, yolo_flag: yolo }.in_force()
    }

    fn attendance(&self, surface: Surface) -> Attendance {
        let (setting, value) = match surface {
            Surface::Person if self.waiting.len() >= MOST_WAITING => {
                return Attendance::Swamped { waiting: MOST_WAITING };
            }
            Surface::Person => return Attendance::Person,
            Surface::Cron => ("approvals.cron_mode", &self.terminal.cron_mode),
            Surface::SingleQuery => ("approvals.single_query_mode", &self.terminal.single_query_mode),
            Surface::Unattended => ("approvals.unattended_mode", &self.terminal.unattended_mode),
        };
        let approves = value.as_deref().is_some_and(|value| value.trim().eq_ignore_ascii_case("approve"));
        Attendance::Nobody { setting, approves }
    }

    pub(super) fn judge(&self, request: &Request) -> Judgement {
        let fresh;
        let chat = match self.chats.get(&request.chat) {
            Some(chat) => &chat.state,
            None => {
                fresh = ChatState::default();
                &fresh
            }
        };
        let (mode, context) = (self.mode(request.circumstances.yolo), self.context_of(request));
        let situation = Situation {
            session: &chat.rules,
            saved: &self.world.saved,
            now: self.now,
            attendance: self.attendance(request.circumstances.surface),
            flagged: request.flagged.as_deref(),
            plugin_conflict: request.circumstances.conflict,
            draft_pending: self.drafts.contains_key(&request.chat),
            ..Situation::new(mode, context, &self.world.config, &self.world.guards, &chat.task)
        };
        let action = analyze(&request.call, situation.context);
        let decision = decide(&request.call, &action, situation);

        let asks = decision.verdict == Verdict::Ask;
        let offer = if asks { Offer::new(&request.call, &action, &decision, situation) } else { Offer::default() };
        let edits = if self.in_editor() { tools::edits(&request.call, situation.context) } else { Vec::new() };
        Judgement { action, decision, edits, offer }
    }

    /// Takes a question that has just been judged one step further.
    fn proceed(&mut self, key: u32, mut question: Question) {
        let decision = &question.judgement.decision;
        let draft_ends = self.drafts.get(&question.request.chat).map(|draft| draft.deadline);
        match (decision.verdict, draft_ends.filter(|_| decision.awaits_draft && question.card.is_none())) {
            (_, Some(end)) => {
                self.tell_to_wait(&question.request.asker, end.saturating_sub(self.now) + self.patience());
                self.waiting.insert(key, question);
            }
            (Verdict::Ask, None) if question.card.is_none() => {
                question.card = Some(self.new_card(&question));
                if self.record_question(&question).is_err() {
                    self.settle(key, question, Ending::refused(Answerer::Fault));
                    return;
                }
                self.tell_to_wait(&question.request.asker, self.patience());
                self.waiting.insert(key, question);
                self.show(key);
                self.summon(key);
            }
            (Verdict::Ask, None) => drop(self.waiting.insert(key, question)),
            (verdict, None) => {
                self.settle(key, question, Ending::by_rule(verdict == Verdict::Allow));
            }
        }
    }

    /// How long a person has to answer.
    pub(super) fn patience(&self) -> Millis {
        let seconds = self.terminal.timeout_seconds.filter(|seconds| *seconds > 0.0).unwrap_or(TERMINAL_SECONDS);
        if self.in_editor() { CARD_MILLIS } else { (seconds.min(1e9) * 1000.0) as Millis }
    }

    fn tell_to_wait(&mut self, asker: &Asker, millis: Millis) {
        if let Some(id) = asker.plugin_id() {
            self.tell_plugin(&ToPlugin::Wait { id, seconds: millis.div_ceil(1000) });
        }
    }

    fn new_card(&self, question: &Question) -> Card {
        let Offer { grant, denial, .. } = &question.judgement.offer;
        let withheld =
            |choice| matches!(&question.request.asker, Asker::Acp { offered, .. } if !offered.contains(&choice));
        let choices = [
            (Choice::AllowOnce, true),
            (Choice::AllowSession, !grant.is_empty()),
            (Choice::RejectOnce, true),
            (Choice::AlwaysDeny, !denial.is_empty()),
        ];
        let words = |scopes: &[Scope]| {
            scopes.iter().map(|scope| Exposure::Exact.text(&scope.describe(&self.world.layout))).collect()
        };
        Card {
            deadline: self.now + self.patience(),
            revision: 0,
            choices: choices
                .into_iter()
                .filter_map(|(choice, possible)| (possible && !withheld(choice)).then_some(choice))
                .collect(),
            grant: words(grant),
            denial: words(denial),
            remarks: Vec::new(),
        }
    }

    pub(super) fn view(&self, question: &Question, exposure: Exposure) -> CallView {
        let Judgement { action, decision, edits, .. } = &question.judgement;
        let view = describe::call_view(&question.request.call, action, decision, edits, &self.world.layout, exposure);
        CallView {
            verdict: if question.card.is_some() { Verdict::Ask } else { view.verdict },
            parent: question.request.parent,
            card: question.card.clone().filter(|_| exposure == Exposure::Exact),
            ..view
        }
    }

    pub(super) fn reconsider_all(&mut self) {
        for key in self.waiting.keys().copied().collect::<Vec<_>>() {
            self.reconsider(key);
        }
    }

    /// Judges a waiting call again. If what it would do has changed, earlier sightings of its card can't allow it.
    pub(super) fn reconsider(&mut self, key: u32) {
        let Some(mut question) = self.waiting.remove(&key) else { return };
        let judgement = self.judge(&question.request);
        let old = std::mem::replace(&mut question.judgement, judgement);
        let new = &question.judgement;
        let (moved, reworded) = (old.edits != new.edits || old.action != new.action, old.decision != new.decision);
        let widened = new.offer.grant.iter().any(|scope| !old.offer.grant.contains(scope));
        let fresh = self.new_card(&question);

        let Some(card) = question.card.as_mut().filter(|_| new.decision.verdict == Verdict::Ask) else {
            return self.proceed(key, question);
        };
        let revision = card.revision + u32::from(moved || widened);
        *card = Card { deadline: card.deadline, revision, remarks: std::mem::take(&mut card.remarks), ..fresh };
        let remark = "A file has changed since this was first asked. The card shows what would happen now.";
        if moved && !card.remarks.iter().any(|old| old == remark) {
            card.remarks.push(remark.into());
        }
        let differs = moved || reworded || old.offer != new.offer;
        self.waiting.insert(key, question);
        if differs {
            self.show(key);
        }
        if moved || widened {
            self.summon(key);
        }
    }

    pub(super) fn expire_cards(&mut self) {
        let now = self.now;
        self.withdraw(Answerer::Timeout, |question| question.deadline().is_some_and(|deadline| deadline <= now));
    }

    /// Keeps the time left as it was, after the clock was set back.
    pub(super) fn pull_deadlines(&mut self, millis: Millis) {
        for question in self.waiting.values_mut() {
            let deadline = question.card.as_mut().map(|card| &mut card.deadline);
            deadline.into_iter().chain(&mut question.ring_at).for_each(|time| *time = time.saturating_sub(millis));
        }
        for key in self.waiting.keys().copied().collect::<Vec<_>>() {
            self.show(key);
        }
    }
}
