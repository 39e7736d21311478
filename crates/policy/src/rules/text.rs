//! Scopes in words.

use hermes_gate_action::paths::{Extent, Files, Layout};
use hermes_gate_action::{Access, Risk, capability};

use super::parse::ACCESS_WORDS;
use super::scope::{Depth, Scope, Subject};
use super::target::Destination;

impl Scope {
    /// Each of `scopes` that says more than the others do.
    pub fn describe_all(scopes: &[Self], layout: &Layout) -> Vec<String> {
        let is_targeted = |program: &String| {
            scopes.iter().any(|scope| matches!(&scope.subject, Subject::Targeted { name, .. } if name == program))
        };
        let adds_nothing = |scope: &Self| matches!(&scope.subject, Subject::Program { name, .. } if scope.risk <= Risk::Ordinary && is_targeted(name));
        scopes.iter().filter(|scope| !adds_nothing(scope)).map(|scope| scope.describe(layout)).collect()
    }

    /// The text of the rule that says the same, where there is one.
    pub fn source(&self, layout: &Layout) -> Option<String> {
        let word = |access: &Access| ACCESS_WORDS.iter().find(|(_, known)| known == access).map(|(word, _)| word);
        let plain = self.risk <= Risk::Ordinary;
        match &self.subject {
            Subject::Workspace(access) if plain => Some(format!("{} .", word(access)?)),
            Subject::Place(access, path, Depth::Itself | Depth::All) if plain => {
                let shown = if layout.roots.len() > 1 { path.as_str().into() } else { layout.display(path) };
                Some(format!("{} {shown}", word(access)?))
            }
            Subject::Program { name, privileged: false } if self.risk < Risk::Destructive => Some(name.clone()),
            Subject::Command(command) => Some(command.text.clone()),
            Subject::Tool(name) => Some(format!("tool {name}")),
            Subject::Recipient { by, to } if !by.contains(' ') => Some(format!("tool {by} to {to}")),
            Subject::Host(host) if self.risk == Risk::Inspect => Some(format!("fetch {host}")),
            _ => None,
        }
    }

    /// In words that can follow "Allow" or "Deny": "editing the workspace", "`git status`".
    pub fn describe(&self, layout: &Layout) -> String {
        let destructive = self.risk == Risk::Destructive;
        match &self.subject {
            Subject::Workspace(Access::Delete) if destructive => "deleting folders in the workspace".into(),
            Subject::Workspace(Access::Delete) => "deleting single files and build output in the workspace".into(),
            Subject::Workspace(access) => format!("{} the workspace", gerund(*access)),
            Subject::Place(access, path, depth) => {
                let within = match depth {
                    Depth::Itself => "",
                    Depth::Children => "files directly in ",
                    Depth::All if path.name().contains('.') && !path.name().starts_with('.') => "",
                    Depth::All => "anything in ",
                };
                format!("{} {within}{}", gerund(*access), layout.display(path))
            }
            Subject::Program { name, privileged } => {
                let sudo = if *privileged { " as administrator" } else { "" };
                let form = match self.risk {
                    Risk::Destructive => " in destructive forms",
                    Risk::Unbounded => " in forms that can run any code",
                    _ => "",
                };
                format!("`{name}`{sudo}{form}")
            }
            Subject::Pattern(access, folder, glob) => {
                let extent = Extent::Matching { glob: glob.clone(), tree: true };
                let files = Files { path: folder.clone(), extent, via: None };
                format!("{} what matches `{}`", gerund(*access), layout.display_files(&files))
            }
            Subject::Targeted { name, privileged, to } => {
                let sudo = if *privileged { " as administrator" } else { "" };
                let form = if destructive && !matches!(to, Destination::Words(_)) { " by force" } else { "" };
                format!("`{name}`{sudo}{form}{to}")
            }
            Subject::Command(command) => format!("`{}`", command.text),
            Subject::ToolCapability(name) => format!("tools that do `{name}`"),
            Subject::Tool(name) => format!("the tool `{name}`"),
            Subject::Recipient { by, to } => format!("sending to {to} (`{by}`)"),
            Subject::Host(host) if self.risk > Risk::Inspect => format!("sending data to {host}"),
            Subject::Host(host) => format!("requests to {host}"),
            Subject::Capability { name, package } => {
                let usual = capability::act(name);
                let forced = usual.as_ref().is_some_and(|act| destructive && act.risk < self.risk);
                let summary = usual.map_or(name.as_str().into(), |act| act.summary);
                let detail = package.as_ref().map(|package| format!(" ({package})"));
                format!("anything that {summary}{}", detail.as_deref().unwrap_or(if forced { " by force" } else { "" }))
            }
            Subject::Request { label, .. } => format!("this exact request (`{label}`)"),
        }
    }
}

fn gerund(access: Access) -> &'static str {
    match access {
        Access::List => "looking at",
        Access::Read => "reading",
        Access::Write => "editing",
        Access::Delete => "deleting",
    }
}
