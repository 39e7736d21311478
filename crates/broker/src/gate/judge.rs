//! The one path that every call takes: judge it, then settle it or put it to a person.

use hermes_gate_action::paths::{AbsPath, Layout};
use hermes_gate_action::redact::{Redacted, Secrets};
use hermes_gate_action::tools::{self, Edit};
use hermes_gate_action::{Action, Call, Context, analyze_on};
use hermes_gate_policy::sandbox::{Confinement, Cover};
use hermes_gate_policy::{Attendance, Decision, Offer, Scope, Situation, Undo, Verdict, decide};
use serde::{Deserialize, Serialize};

use super::Gate;
use super::answer::Ending;
use super::questions::{Key, MOST_WAITING, Question};
use super::sandbox::Raised;
use crate::chat::ChatState;
use crate::describe::{self, Findings, Redaction};
use crate::texts;
use crate::wire::{Surface, ToPlugin};
use crate::{Answerer, CallView, Card, ChatId, Choice, Millis};

/// Who waits for the verdict.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Asker {
    /// A call, which the plugin reports on again when it ends.
    Call(u64),
    /// Hermes's own question about a call.
    Flag(u64),
    /// A confined process. The answer also holds for the files that it `covers`.
    Process { id: u64, covers: Option<Cover> },
    /// An ACP request, with the ids of its one-time options and the buttons that its options stand for.
    Acp { id: u32, allow: Option<String>, reject: Option<String>, offered: Vec<Choice> },
}

impl Asker {
    pub(super) fn plugin_id(&self) -> Option<u64> {
        match *self {
            Self::Call(id) | Self::Flag(id) | Self::Process { id, .. } => Some(id),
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
    /// Why a copy that the call needs can't be kept, once that has been tried.
    pub(super) no_copy: Option<String>,
    /// Set where a running process asks, and no call.
    pub(super) raised: Option<Box<Raised>>,
    pub(super) circumstances: Circumstances,
}

impl Request {
    pub(super) fn new(chat: ChatId, asker: Asker, call: Call) -> Self {
        Self {
            chat,
            asker,
            call,
            cwd: None,
            parent: None,
            flagged: None,
            no_copy: None,
            raised: None,
            circumstances: Circumstances::default(),
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Circumstances {
    /// What runs the call, unless this machine does.
    pub(super) backend: Option<String>,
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
    pub(super) confinement: Confinement,
}

impl Judgement {
    pub(super) fn findings<'a>(&'a self, layout: &'a Layout) -> Findings<'a> {
        Findings { action: &self.action, decision: &self.decision, edits: &self.edits, layout }
    }
}

impl Gate {
    pub(super) fn receive(&mut self, request: Request) {
        self.close_stream(&request.chat);
        let current = self.follow_shared();
        let opened = self.chat(&request.chat).and_then(|chat| chat.check().and_then(|()| chat.next_id()));
        let item = match current.and(opened) {
            Ok(item) => item,
            Err(error) => {
                self.storage_failed(&error);
                let problem = self.failure_words(&error);
                return self
                    .reply(&request.asker, Some(format!("Hermes Gate refused this call. {problem} Tell the user.")));
            }
        };
        self.receive_as(request, item);
    }

    pub(super) fn receive_as(&mut self, request: Request, item: u32) {
        let judgement = self.judge(&request);
        let redaction = self.redact(&request);
        let question = self.waiting.open(request, redaction, item, judgement, self.now);
        if self.stopped.contains(&question.request.chat) {
            self.settle(question, Ending::refused(Answerer::Stop));
        } else {
            self.proceed(question);
        }
    }

    fn redact(&mut self, request: &Request) -> Redaction {
        let mut secrets = Secrets::of(&request.call);
        let call = secrets.redact_own(&request.call);
        if let Some(chat) = self.chats.get_mut(&request.chat) {
            chat.secrets.learn(&secrets);
            secrets = secrets.with(&chat.secrets);
        }
        Redaction { call, secrets }
    }

    pub(super) fn context_of<'a>(&'a self, request: &'a Request) -> Context<'a> {
        let base = self.site.context();
        let footprint = self.chats.get(&request.chat).map_or(base.footprint, |chat| &chat.state.footprint);
        Context { cwd: request.cwd.as_ref().unwrap_or(base.cwd), footprint, ..base }
    }

    fn attendance(&self, surface: Surface) -> Attendance {
        match self.front.unattended(surface) {
            Some((setting, approves)) => Attendance::Nobody { setting, approves },
            None if self.waiting.is_full() => Attendance::Swamped { waiting: MOST_WAITING },
            None => Attendance::Person,
        }
    }

    /// Gives `work` the situation in which `request` is judged.
    pub(super) fn within<T>(&self, request: &Request, work: impl FnOnce(Situation<'_>) -> T) -> T {
        let fresh;
        let chat = match self.chats.get(&request.chat) {
            Some(chat) => &chat.state,
            None => {
                fresh = ChatState::default();
                &fresh
            }
        };
        let (mode, context) = (self.mode(Some(&request.chat), request.circumstances.yolo), self.context_of(request));
        let is_recoverable = |path: &AbsPath| self.is_recoverable(path);
        let undo = match (&request.no_copy, &request.asker) {
            (Some(cause), _) => Undo::NoCopy(cause),
            (None, asker) if asker.plugin_id().is_some() && self.undo.is_available() => Undo::Available,
            // An agent without the plugin never tells when a call has ended.
            (None, _) => Undo::Unavailable(&is_recoverable),
        };
        work(Situation {
            undo,
            confinement: self.confinement(request),
            session: &chat.rules,
            saved: &self.site.saved,
            pass: self.refusals.pass(&request.chat),
            outgoing: &self.site.outgoing,
            now: self.now,
            attendance: self.attendance(request.circumstances.surface),
            flagged: request.flagged.as_deref(),
            plugin_conflict: request.circumstances.conflict,
            draft_pending: self.drafts.deadline(&request.chat).is_some(),
            ..Situation::new(mode, context, &self.site.config, &self.site.guards, &chat.task)
        })
    }

    pub(super) fn judge(&self, request: &Request) -> Judgement {
        self.within(request, |situation| match &request.raised {
            Some(raised) => self.judge_as(request, raised.review.action.clone(), raised.review.situation(situation)),
            None => {
                let action = analyze_on(request.circumstances.backend.as_deref(), &request.call, situation.context);
                self.judge_as(request, action, situation)
            }
        })
    }

    fn judge_as(&self, request: &Request, action: Action, situation: Situation<'_>) -> Judgement {
        let decision = decide(&request.call, &action, situation);

        let asks = decision.verdict == Verdict::Ask;
        let offer = asks.then(|| {
            let secrets = Secrets::of(&request.call).with(self.secrets(&request.chat));
            Offer::new(&request.call, &action, &decision, situation).without(&secrets)
        });
        let offer = offer.unwrap_or_default();
        let shows_edits = self.front.has_pages() && request.circumstances.backend.is_none();
        let edits = if shows_edits { tools::edits(&request.call, situation.context) } else { Vec::new() };
        let confinement = if request.raised.is_some() {
            Confinement::Confined
        } else {
            situation.confinement.of(&request.call, &action)
        };
        Judgement { action, decision, edits, offer, confinement }
    }

    /// Takes a question that has just been judged one step further.
    fn proceed(&mut self, mut question: Question) {
        let (key, decision) = (question.key, &question.judgement.decision);
        let draft_ends = self.drafts.deadline(&question.request.chat);
        match (decision.verdict, draft_ends.filter(|_| decision.awaits_draft && question.card.is_none())) {
            (_, Some(end)) => {
                self.tell_to_wait(&question.request.asker, end.saturating_sub(self.now) + self.front.patience());
                self.waiting.insert(question);
            }
            (Verdict::Ask, None) if question.card.is_none() => {
                question.card = Some(self.new_card(&question));
                if self.record_question(&question).is_err() {
                    self.settle(question, Ending::refused(Answerer::Fault));
                    return;
                }
                self.tell_to_wait(&question.request.asker, self.front.patience());
                self.waiting.insert(question);
                self.show(key);
                self.summon(key);
            }
            (Verdict::Ask, None) => self.waiting.insert(question),
            (verdict, None) => {
                self.settle(question, Ending::by_rule(verdict == Verdict::Allow));
            }
        }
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
        let words =
            |scopes| Scope::describe_all(scopes, &self.site.layout).iter().map(|words| texts::exact(words)).collect();
        Card {
            deadline: self.now + self.front.patience(),
            revision: 0,
            choices: choices
                .into_iter()
                .filter_map(|(choice, possible)| (possible && !withheld(choice)).then_some(choice))
                .collect(),
            grant: words(grant),
            denial: words(denial),
            remarks: Vec::new(),
            irreversible: question.judgement.decision.irreversible,
            phone: None,
        }
    }

    pub(super) fn exact_view(&self, question: &Question) -> CallView {
        let view = describe::exact_view(&question.request.call, question.judgement.findings(&self.site.layout));
        CallView { card: question.card.clone(), sandbox: self.sandbox_mark(question), ..question.placed(view) }
    }

    pub(super) fn stored_view(&self, question: &Question) -> CallView<Redacted> {
        let view = describe::stored_view(&question.redaction, question.judgement.findings(&self.site.layout));
        CallView { sandbox: self.sandbox_mark(question), ..question.placed(view) }
    }

    pub(super) fn reconsider_all(&mut self) {
        for key in self.waiting.keys() {
            self.reconsider(key);
        }
    }

    /// Judges a waiting call again. If what it would do has changed, earlier sightings of its card can't allow it.
    pub(super) fn reconsider(&mut self, key: Key) {
        let Some(mut question) = self.waiting.remove(key) else { return };
        let judgement = self.judge(&question.request);
        let old = std::mem::replace(&mut question.judgement, judgement);
        let new = &question.judgement;
        let (moved, reworded) = (old.edits != new.edits || old.action != new.action, old.decision != new.decision);
        let widened = new.offer.grant.iter().any(|scope| !old.offer.grant.contains(scope));
        let fresh = self.new_card(&question);

        let Some(card) = question.card.as_mut().filter(|_| new.decision.verdict == Verdict::Ask) else {
            return self.proceed(question);
        };
        let revision = card.revision + u32::from(moved || widened);
        *card = Card {
            deadline: card.deadline,
            revision,
            remarks: std::mem::take(&mut card.remarks),
            phone: card.phone.take(),
            ..fresh
        };
        let remark = "A file has changed since this was first asked. The card shows what would happen now.";
        if moved && !card.remarks.iter().any(|old| old == remark) {
            card.remarks.push(remark.into());
        }
        let differs = moved || reworded || old.offer != new.offer;
        self.waiting.insert(question);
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
}
