//! The two forms of a text: exact, for the person who must decide, and redacted, for all that is stored or sent.
//!
//! A view is generic over its text. A journal takes only `Item<Redacted>`, so a text that has not passed redaction
//! can't be stored.

use hermes_gate_action::redact::{Redacted, Secrets, cut, make_visible};

use crate::{Body, CallView, Card, Diff, Item, Outcome, Param, PartView, PlanStep};

/// The most bytes of one value on a waiting card, and in the journal.
const SHOWN: usize = 256 << 10;
pub(crate) const STORED: usize = 16 << 10;
pub(crate) const WITHHELD: &str = "[not kept: it may hold a secret]";

pub(crate) fn exact(text: &str) -> String {
    make_visible(&cut(text, SHOWN)).into_owned()
}

/// `secrets` are those of the call or the chat that the text comes from.
pub(crate) fn stored(text: &str, secrets: &Secrets) -> Redacted {
    secrets.scrub(text).cut(STORED).visible()
}

fn each<A, B>(list: Vec<A>, convert: impl Fn(A) -> B) -> Vec<B> {
    list.into_iter().map(convert).collect()
}

impl<T> Item<T> {
    pub(crate) fn map<U>(self, text: &impl Fn(T) -> U) -> Item<U> {
        let body = match self.body {
            Body::User { text: words, attachments } => {
                Body::User { text: text(words), attachments: each(attachments, text) }
            }
            Body::Agent { text: words } => Body::Agent { text: text(words) },
            Body::Thought { text: words } => Body::Thought { text: text(words) },
            Body::Plan { steps } => Body::Plan { steps: each(steps, |step| step.map(text)) },
            Body::Notice { level, text: words } => Body::Notice { level, text: text(words) },
            Body::Task { lines } => Body::Task { lines },
            Body::Call { call } => Body::Call { call: Box::new(call.map(text)) },
            Body::Changes(changes) => Body::Changes(changes),
            Body::Undone(undone) => Body::Undone(undone),
        };
        Item { id: self.id, at: self.at, body }
    }
}

impl<T> PlanStep<T> {
    pub(crate) fn map<U>(self, text: &impl Fn(T) -> U) -> PlanStep<U> {
        PlanStep { text: text(self.text), status: text(self.status) }
    }
}

impl<T> CallView<T> {
    pub(crate) fn map<U>(self, text: &impl Fn(T) -> U) -> CallView<U> {
        CallView {
            tool: text(self.tool),
            kind: self.kind,
            title: text(self.title),
            subject: text(self.subject),
            params: each(self.params, |param| Param { name: text(param.name), value: text(param.value) }),
            diffs: each(self.diffs, |diff| diff.map(text)),
            parts: each(self.parts, |part| PartView {
                text: text(part.text),
                summary: text(part.summary),
                raised: part.raised,
            }),
            class: self.class,
            verdict: self.verdict,
            reason: text(self.reason),
            rule: text(self.rule),
            parent: self.parent,
            prohibition: self.prohibition,
            card: self.card.map(|card| card.map(text)),
            outcome: self.outcome.map(|Outcome { allowed, by, at, choice, note }| Outcome {
                allowed,
                by,
                at,
                choice,
                note: note.map(text),
            }),
            progress: self.progress,
            exit_code: self.exit_code,
            result: self.result.map(text),
            changes: self.changes,
            sandbox: self.sandbox,
        }
    }
}

impl<T> Diff<T> {
    pub(crate) fn map<U>(self, text: &impl Fn(T) -> U) -> Diff<U> {
        let Self { path, label, hunks, added, removed } = self;
        Diff { path: text(path), label: text(label), hunks: text(hunks), added, removed }
    }
}

impl<T> Card<T> {
    fn map<U>(self, text: &impl Fn(T) -> U) -> Card<U> {
        Card {
            deadline: self.deadline,
            revision: self.revision,
            choices: self.choices,
            grant: each(self.grant, text),
            denial: each(self.denial, text),
            remarks: each(self.remarks, text),
            irreversible: self.irreversible,
            phone: self.phone,
        }
    }
}
