//! All that differs between the two hosts. The rest of the gate asks here, and never which host it is in.

use hermes_gate_policy::Mode;

use crate::wire::{Surface, TerminalSettings};
use crate::{Host, Millis};

const CARD_MILLIS: Millis = 120_000;
/// As long as a server takes to restart.
const OUTAGE_MILLIS: Millis = 15_000;
const TERMINAL_MODE: Mode = Mode::Task;
const TERMINAL_SECONDS: f64 = 300.0;

/// Where the user meets the gate.
pub(super) enum Front {
    Editor { focused: bool },
    Terminal(Box<TerminalSettings>),
}

/// How a question reaches a person.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Summons {
    Card,
    /// The phone rings only if the card is left alone for a while.
    CardThenPhone,
    Phone,
    /// Hermes's own prompt.
    Prompt,
}

impl Front {
    pub(super) fn new(host: Host) -> Self {
        match host {
            Host::Editor => Self::Editor { focused: true },
            Host::Terminal => Self::Terminal(Box::default()),
        }
    }

    /// Whether there is a chat and a Control Center to draw. Without them, no message, diff or result is kept.
    pub(super) fn has_pages(&self) -> bool {
        matches!(self, Self::Editor { .. })
    }

    /// Whether the plugin starts the gate and carries the user's words, settings and answers.
    ///
    /// In the editor it does not, since the agent's commands can reach whatever the plugin can.
    pub(super) fn plugin_speaks_for_user(&self) -> bool {
        matches!(self, Self::Terminal(_))
    }

    /// Whether the gate's allow also answers Hermes's own question about that call, even where no person gave it.
    pub(super) fn replaces_hermes_prompt(&self) -> bool {
        matches!(self, Self::Editor { .. })
    }

    /// Whether the host puts a fresh gate in the place of one that has crashed.
    pub(super) fn outlives_crash(&self) -> bool {
        matches!(self, Self::Editor { .. })
    }

    /// The profile's settings, where they count.
    pub(super) fn profile(&self) -> Option<&TerminalSettings> {
        match self {
            Self::Editor { .. } => None,
            Self::Terminal(settings) => Some(settings),
        }
    }

    /// A file that is cut off names no mode, so a stricter one than the default stays until another is named.
    pub(super) fn set_profile(&mut self, mut settings: TerminalSettings) {
        let is_strict = self.mode(TERMINAL_MODE) < TERMINAL_MODE;
        if let Self::Terminal(current) = self {
            settings.mode = settings.mode.or(current.mode.take().filter(|_| is_strict));
            **current = settings;
        }
    }

    pub(super) fn set_focus(&mut self, focus: bool) {
        if let Self::Editor { focused } = self {
            *focused = focus;
        }
    }

    /// The mode that the user has chosen, given the one that the editor's settings put in force.
    pub(super) fn mode(&self, editors: Mode) -> Mode {
        match self.profile().map(|profile| profile.mode.as_deref()) {
            None => editors,
            Some(None) => TERMINAL_MODE,
            Some(Some(name)) => Mode::from_name(name).unwrap_or(Mode::Manual),
        }
    }

    /// How long a person has to answer.
    pub(super) fn patience(&self) -> Millis {
        self.profile().map_or(CARD_MILLIS, |profile| {
            let seconds = profile.timeout_seconds.filter(|seconds| *seconds > 0.0).unwrap_or(TERMINAL_SECONDS);
            (seconds.min(1e9) * 1000.0) as Millis
        })
    }

    /// For a session with nobody to ask: the setting of Hermes that decides, and whether it approves.
    pub(super) fn unattended(&self, surface: Surface) -> Option<(&'static str, bool)> {
        let profile = self.profile()?;
        let (name, value) = match surface {
            Surface::Person | Surface::Gateway => return None,
            Surface::Cron => ("approvals.cron_mode", &profile.cron_mode),
            Surface::SingleQuery => ("approvals.single_query_mode", &profile.single_query_mode),
            Surface::Unattended => ("approvals.unattended_mode", &profile.unattended_mode),
        };
        Some((name, says(value, "approve")))
    }

    pub(super) fn summons(&self, has_phone: bool) -> Summons {
        match (self, has_phone) {
            (Self::Editor { focused: true }, true) => Summons::CardThenPhone,
            (_, true) => Summons::Phone,
            (Self::Editor { .. }, false) => Summons::Card,
            (Self::Terminal(_), false) => Summons::Prompt,
        }
    }

    /// For how long a phone that can't be reached is tried, at the least. Without a card, the agent just stands still.
    pub(super) fn phone_persistence(&self) -> Millis {
        match self.without_phone() {
            Some(Summons::Prompt) => 0,
            Some(_) => self.patience(),
            None => OUTAGE_MILLIS,
        }
    }

    /// What the user does to repair a damaged file.
    pub(super) fn repair_step(&self) -> &'static str {
        match self {
            Self::Editor { .. } => "Choose Repair",
            Self::Terminal(_) => "Type /fence repair",
        }
    }

    /// What is left when the phone can't be reached. With `None`, nobody can be asked.
    pub(super) fn without_phone(&self) -> Option<Summons> {
        match self {
            Self::Editor { .. } => Some(Summons::Card),
            Self::Terminal(profile) => says(&profile.transport_fallback, "builtin").then_some(Summons::Prompt),
        }
    }
}

fn says(setting: &Option<String>, word: &str) -> bool {
    setting.as_deref().is_some_and(|value| value.trim().eq_ignore_ascii_case(word))
}
