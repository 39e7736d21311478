//! What sort of work a tool does, apart from its targets.

use std::borrow::Cow;

use crate::{Act, Class, Effect, Risk, Target};

#[derive(Clone, Debug)]
pub(super) struct Work {
    pub(super) capability: Cow<'static, str>,
    pub(super) class: Class,
    pub(super) risk: Risk,
    pub(super) summary: Cow<'static, str>,
}

impl Work {
    /// With the risk and the words that go with `class`. `place` is the service that the tool works in.
    pub(super) fn of_class(capability: String, class: Class, place: &str) -> Self {
        let (risk, does) = match class {
            Class::Read => (Risk::Inspect, "reads from"),
            Class::LocalWrite | Class::ExternalWrite => (Risk::Outward, "changes something in"),
            Class::Execution => (Risk::Unbounded, "runs something through"),
            Class::Unknown => (Risk::Outward, "does something unknown through"),
            Class::Communication => (Risk::Outward, "sends a message through"),
            Class::Delete => (Risk::Destructive, "deletes something in"),
            Class::PermissionChange => (Risk::Outward, "changes who has access in"),
            Class::Financial => (Risk::Destructive, "moves money through"),
        };
        Self { capability: capability.into(), class, risk, summary: format!("{does} {place}").into() }
    }

    pub(super) fn family(&self) -> &str {
        self.capability.split('.').next().unwrap_or_default()
    }

    pub(super) fn aimed_at(self, targets: Vec<Target>) -> Effect {
        self.set_to(targets, Vec::new())
    }

    pub(super) fn set_to(self, targets: Vec<Target>, settings: Vec<(String, String)>) -> Effect {
        let Self { capability, class, risk, summary } = self;
        Effect::Act(Act { capability, class, risk, summary, targets, settings })
    }
}
