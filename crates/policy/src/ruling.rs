//! Why an effect got its verdict, and how that is told.

use std::borrow::Cow;

use hermes_gate_action::paths::Layout;
use hermes_gate_action::words::shortened;
use hermes_gate_action::{Access, Class, Effect, Risk};

use crate::explain::{capitalized, list, phrase};
use crate::fact::{Fact, class_of};
use crate::guards::AlarmKind;
use crate::rules::{Hit, Nearness};
use crate::task::Gap;
use crate::undo::Loss;
use crate::{Layer, Origin, Verdict};

const MAX_QUOTE_CHARS: usize = 160;
/// The rule that asks about what the agent proposed. To allow such a call is to allow the whole proposal.
pub const PROPOSAL: &str = "proposal";

/// The verdict on one effect.
#[derive(Clone, Copy)]
pub(crate) struct Ruling<'a> {
    pub(crate) verdict: Verdict,
    pub(crate) cause: Cause<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Cause<'a> {
    Rule(Hit<'a>),
    Prohibited {
        line: u32,
        quote: &'a str,
    },
    /// The user's words may forbid it.
    Doubted(&'a str),
    /// The configuration file blocks the effect's class.
    Configured,
    Guard(AlarmKind),
    Permitted(&'a str),
    /// Asked for, but without the recipient, target or amount.
    Unnamed(&'a str),
    UnnamedRecipient,
    /// Asked for, but the call has something that the request hasn't.
    Unsure(&'a str, Gap),
    /// The agent proposed all of this, and the user said yes.
    Proposed(&'a str),
    /// It passes on something private that the user didn't type.
    Private,
    Suspended(&'a str),
    /// The verdict of its class, in mode `task`.
    Uncovered,
    Manual,
    Ordinary,
    /// The sandbox holds it to ordinary work.
    Confined,
    NotOrdinary,
    Yolo,
    /// In mode `yolo`, it can't be told apart from what the user has refused.
    Opaque,
}

impl Cause<'_> {
    /// How near a grant must be to answer it, where it asks whatever the mode says.
    pub(crate) fn nearness(self) -> Option<Nearness> {
        match self {
            Self::Rule(hit) if hit.rule.verdict == Verdict::Ask => Some(hit.nearness()),
            Self::Doubted(_) => Some(Nearness::File),
            Self::Guard(_) => Some(Nearness::Type),
            _ => None,
        }
    }

    pub(crate) fn layer(self) -> Layer {
        match self {
            Self::Rule(hit) => hit.rule.origin.layer(),
            Self::Guard(AlarmKind::Protected(layer)) => layer,
            Self::Guard(_) | Self::Opaque | Self::Confined => Layer::Gate,
            Self::Prohibited { .. } | Self::Doubted(_) | Self::Permitted(_) | Self::Unnamed(_) | Self::Suspended(_) => {
                Layer::Chat
            }
            _ => Layer::User,
        }
    }
}

impl Ruling<'_> {
    /// Of a call's effects, the one that ranks highest gives the reason.
    pub(crate) fn rank(&self, fact: &Fact<'_>) -> Rank {
        let weight = match self.cause {
            cause if cause.layer() == Layer::Organisation => 5,
            Cause::Prohibited { .. } => 4,
            Cause::Rule(_) | Cause::Configured => 3,
            Cause::Guard(_) | Cause::Doubted(_) | Cause::Private => 2,
            Cause::Proposed(_) | Cause::Unsure(..) | Cause::Permitted(_) | Cause::Confined => 1,
            _ => 0,
        };
        (self.verdict, weight, fact.full_risk())
    }

    /// Whether a permit for the effect could make the verdict milder.
    pub(crate) fn yields_to_permit(&self) -> bool {
        use Cause::{Configured, Guard, NotOrdinary, Suspended, Uncovered, Unnamed, UnnamedRecipient, Unsure};
        matches!(
            self.cause,
            Configured
                | Guard(AlarmKind::Secret)
                | Unnamed(_)
                | Unsure(..)
                | UnnamedRecipient
                | Suspended(_)
                | Uncovered
                | NotOrdinary
        )
    }

    pub(crate) fn rule_name(&self, fact: &Fact<'_>) -> Cow<'static, str> {
        Cow::Borrowed(match self.cause {
            Cause::Rule(Hit { rule, .. }) => match (&rule.origin, rule.verdict) {
                (Origin::Chat, Verdict::Allow) => "grant",
                (Origin::Chat, _) => "denial",
                (Origin::Saved(_), verdict) => return format!("saved-{}", verdict.word()).into(),
                (Origin::File { layer, .. }, verdict) => return format!("{layer}-{}", verdict.word()).into(),
            },
            Cause::Prohibited { .. } => "prohibition",
            Cause::Doubted(_) => "caution",
            Cause::Configured => "config-block",
            Cause::Guard(AlarmKind::Protected(_)) => "protected-path",
            Cause::Guard(AlarmKind::Own(_)) => "self-protection",
            Cause::Guard(AlarmKind::Secret) => "secret",
            Cause::Guard(AlarmKind::Url(_)) => "exfil-url",
            Cause::Permitted(_) => "permit",
            Cause::Unnamed(_) | Cause::UnnamedRecipient => "unnamed-target",
            Cause::Private => "private-data",
            Cause::Unsure(..) => "unnamed-target",
            Cause::Proposed(_) => PROPOSAL,
            Cause::Suspended(_) => "permit-suspended",
            Cause::Uncovered => "mode-task",
            Cause::Manual => "mode-manual",
            Cause::Ordinary => "ordinary",
            Cause::Confined => "confined",
            Cause::NotOrdinary if matches!(fact.effect, Effect::Unknown(_)) => "unknown",
            Cause::NotOrdinary => "not-ordinary",
            Cause::Yolo => "mode-yolo",
            Cause::Opaque => "unknown",
        })
    }

    /// What the effect is, and why it got its verdict. It ends without a full stop.
    pub(crate) fn reason(&self, fact: &Fact<'_>, layout: &Layout) -> Cow<'static, str> {
        let quoted = |quote| shortened(quote, MAX_QUOTE_CHARS);
        let class = || class_name(class_of(fact.effect));
        let why: Cow<'_, str> = match self.cause {
            Cause::Ordinary if fact.risk == Risk::Inspect => return "Only reads (Auto-approve)".into(),
            Cause::Ordinary => return "Ordinary work (Auto-approve)".into(),
            Cause::Confined => return "Runs in the sandbox, which asks before it goes beyond ordinary work".into(),
            Cause::Yolo => return "Nothing blocks it (YOLO)".into(),
            Cause::Rule(Hit { rule, scope }) => {
                let what = if rule.text.is_some() { rule.describe(layout) } else { scope.describe(layout) };
                let verb = if rule.verdict == Verdict::Ask { "asks about" } else { "denies" };
                match (&rule.origin, rule.verdict) {
                    (Origin::Chat, Verdict::Allow) => return format!("Granted: {what}").into(),
                    (Origin::Chat, _) => format!("you denied {what} for this session").into(),
                    (Origin::Saved(_), Verdict::Allow) => return format!("Saved rule: {what}").into(),
                    (Origin::Saved(_), _) => format!("your saved rule {verb} {what}").into(),
                    (origin @ Origin::File { layer, .. }, verdict) => {
                        let (whose, place) = (layer.possessive(), origin.describe(layout));
                        match verdict {
                            Verdict::Allow => {
                                return capitalized(format!("{whose} rule allows {what} ({place})")).into();
                            }
                            _ => format!("{whose} rule {verb} {what} ({place})").into(),
                        }
                    }
                }
            }
            Cause::Prohibited { quote, .. } => format!("you said “{}”", quoted(quote)).into(),
            Cause::Doubted(quote) => format!("you said “{}”, which may rule that out", quoted(quote)).into(),
            Cause::Configured => format!("you didn't ask for this, and your configuration blocks {}", class()).into(),
            Cause::Guard(kind) => guard_clause(kind, fact, layout),
            Cause::Permitted(quote) => return format!("You asked: “{}”", quoted(quote)).into(),
            Cause::Unnamed(quote) => {
                let missing = match class_of(fact.effect) {
                    Class::Financial => "this target and amount",
                    Class::Communication => "this recipient",
                    _ => "this target",
                };
                format!("you said “{}”, but didn't name {missing}", quoted(quote)).into()
            }
            Cause::Unsure(quote, gap) => format!("you said “{}”, but {}", quoted(quote), gap.clause()).into(),
            Cause::Private => "it carries a card number, an identity number or a secret that you didn't type".into(),
            Cause::Proposed(all) => {
                format!("you said yes to the agent's proposal, and allowing this allows all of it ({all})").into()
            }
            Cause::UnnamedRecipient => "you didn't name this recipient".into(),
            Cause::Suspended(quote) => format!("your request “{}” has lapsed or is on hold", quoted(quote)).into(),
            Cause::Uncovered => match self.verdict {
                Verdict::Allow if fact.risk == Risk::Inspect => return "Only reads (Task)".into(),
                Verdict::Allow => return format!("Your configuration allows {} (Task)", class()).into(),
                Verdict::Ask => "you didn't ask for this".into(),
                Verdict::Block => format!("you didn't ask for this, and Task mode blocks {}", class()).into(),
            },
            Cause::Opaque => "it could be something that is refused or guarded".into(),
            Cause::Manual => "in Manual mode, only what you grant runs unasked".into(),
            Cause::NotOrdinary => match (fact.effect, fact.risk) {
                (Effect::Unknown(why), _) => return format!("What it does can't be worked out: {why}").into(),
                _ if fact.abroad => "that is outside the workspace".into(),
                (_, Risk::Unbounded) => "there is no limit to what that can do".into(),
                _ if fact.loss == Loss::Undoable => "that destroys work, though you could undo it".into(),
                _ if fact.loss == Loss::OnlyCopy => "git has no copy of what is there, so that can't be undone".into(),
                (_, Risk::Destructive) => "that can't be undone".into(),
                _ => "that goes beyond ordinary work in the workspace".into(),
            },
        };
        format!("{}: {why}", capitalized(phrase(fact.effect, layout))).into()
    }
}

pub(crate) type Rank = (Verdict, u8, Risk);

fn guard_clause(kind: AlarmKind, fact: &Fact<'_>, layout: &Layout) -> Cow<'static, str> {
    let places = fact.alarm.as_ref().map_or(&[][..], |alarm| &alarm.places);
    let others = match fact.effect {
        Effect::File(_, files) if places != std::slice::from_ref(&files.path) => {
            Some(list(places.iter().map(|place| layout.display(place))))
        }
        _ => None,
    };
    match (kind, others, fact.effect) {
        (AlarmKind::Protected(layer), Some(places), _) => {
            format!("that reaches {places}, which {} configuration protects", layer.possessive()).into()
        }
        (AlarmKind::Protected(layer), None, _) => {
            format!("{} configuration protects that path", layer.possessive()).into()
        }
        (AlarmKind::Secret, Some(places), _) => format!("that reaches the secrets in {places}").into(),
        (AlarmKind::Secret, None, Effect::File(Access::List, _)) => "secrets are kept there".into(),
        (AlarmKind::Secret, None, Effect::File(..)) => "it holds secrets".into(),
        (AlarmKind::Secret, None, _) => "the agent would see a secret".into(),
        (AlarmKind::Own(what), _, Effect::File(..)) => {
            format!("changing {what} could raise the agent's own rights").into()
        }
        (AlarmKind::Own(what), _, Effect::Fetch(_)) => {
            format!("reaching {what} could raise the agent's own rights").into()
        }
        (AlarmKind::Own(_), ..) => "that could raise the agent's own rights".into(),
        (AlarmKind::Url(why), ..) => why.into(),
    }
}

fn class_name(class: Class) -> String {
    serde_json::to_value(class).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
}
