//! Scopes as people type and read them.

use hermes_gate_action::paths::{Extent, Layout};
use hermes_gate_action::{Access, Actor, Context, Effect, Risk, capability, shell};

use super::offer::{denial_scopes, grant_scopes, holds_no_secret, merged};
use super::scope::{Depth, Scope, Subject, actor_risk};
use crate::Verdict;
use crate::fact::Fact;
use crate::guards::host_of;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ScopeError(String);

const ACCESS_WORDS: [(&str, Access); 3] = [("read", Access::Read), ("edit", Access::Write), ("delete", Access::Delete)];

impl Scope {
    /// The scopes of a rule as a user types it: a command, `read PATH`, `edit PATH`, `delete PATH`, `fetch HOST`,
    /// `tool NAME` or `tool NAME to RECIPIENT`.
    pub fn parse(text: &str, verdict: Verdict, context: Context<'_>) -> Result<Vec<Self>, ScopeError> {
        let text = text.trim();
        let (word, rest) = text.split_once(' ').map_or((text, ""), |(word, rest)| (word, rest.trim()));
        let rest = rest.trim_matches(['"', '\'']);
        let access = ACCESS_WORDS.iter().find(|(known, _)| *known == word).map(|(_, access)| *access);
        // An allow rule holds up to its risk, and any other from its risk upward.
        let up_to = |risk| if verdict == Verdict::Allow { risk } else { Risk::Inspect };
        let scopes = match (word, access) {
            ("", _) => {
                return Err(ScopeError(
                    "Type a command, `read PATH`, `edit PATH`, `fetch HOST` or `tool NAME`.".into(),
                ));
            }
            ("fetch" | "tool", _) | (_, Some(_)) if rest.is_empty() => {
                return Err(ScopeError(format!("`{word}` needs something after it, such as a path, host or name.")));
            }
            (_, Some(access)) => {
                let risk = up_to(if access == Access::Read { Risk::Inspect } else { Risk::Ordinary });
                vec![Self { subject: parse_place(access, rest, context)?, risk }]
            }
            ("fetch", _) => {
                let host = host_of(rest.trim_start_matches("*."))
                    .ok_or_else(|| ScopeError(format!("`{rest}` is not a host.")))?;
                vec![Self { subject: Subject::Host(host), risk: Risk::Inspect }]
            }
            ("tool", _) => {
                let subject = match rest.split_once(" to ") {
                    Some((by, to)) => Subject::Recipient { by: by.trim().into(), to: to.trim().to_lowercase() },
                    None => parse_tool(rest)?,
                };
                vec![Self { subject, risk: up_to(Risk::Unbounded) }]
            }
            _ if rest.trim_matches('*').is_empty() && verdict != Verdict::Allow && is_plain_name(word) => {
                vec![Self { subject: Subject::Family(word.into()), risk: Risk::Inspect }]
            }
            _ => parse_command(text, verdict, context)?,
        };
        if scopes.iter().all(holds_no_secret) {
            Ok(scopes)
        } else {
            Err(ScopeError("A rule can't hold a secret.".into()))
        }
    }

    /// The text that [`Self::parse`] reads as this scope, where there is one.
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
            Subject::Family(name) => Some(name.clone()),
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
            Subject::Family(name) => format!("every `{name}` command"),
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

fn is_plain_name(word: &str) -> bool {
    word.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter)) && word != "sudo"
}

fn parse_place(access: Access, text: &str, context: Context<'_>) -> Result<Subject, ScopeError> {
    let folder = text.trim_end_matches('*');
    let text = if folder.is_empty() || folder.ends_with('/') { folder } else { text };
    if matches!(text, "" | "." | "./") {
        return Ok(Subject::Workspace(access));
    }
    let files = context.resolve_glob(&context.layout.expand_home(text), true);
    match files.extent {
        Extent::Matching { .. } => Err(ScopeError(format!("`{text}` is a pattern. Name a file or a folder."))),
        _ => Ok(Subject::Place(access, files.path, Depth::All)),
    }
}

fn parse_tool(name: &str) -> Result<Subject, ScopeError> {
    let instead = match name {
        "terminal" | "execute_code" => "the command",
        "read_file" | "search_files" => "`read PATH`",
        "write_file" | "patch" => "`edit PATH`",
        "web_extract" | "browser_navigate" => "`fetch HOST`",
        _ if name.contains([' ', '*']) => return Err(ScopeError(format!("`{name}` is not a tool's name."))),
        _ => return Ok(Subject::Tool(name.into())),
    };
    Err(ScopeError(format!("`{name}` is judged by what it does. Type {instead} instead.")))
}

fn parse_command(text: &str, verdict: Verdict, context: Context<'_>) -> Result<Vec<Scope>, ScopeError> {
    let action = shell::analyze(text.trim_end_matches(" *"), context);
    let mut scopes = Vec::new();
    // The first program is the one that was typed. Others come from the script that it runs today.
    let parts = action.parts.iter().filter(|part| part.actor != Actor::Shell);
    for part in parts.take(if text.contains(['|', ';', '&', '\n']) { usize::MAX } else { 1 }) {
        let facts: Vec<_> = part.effects.iter().map(|effect| Fact::unguarded(part, effect, &action, context)).collect();
        let highest = facts.iter().map(|fact| actor_risk(fact, fact.full_risk())).max();
        for fact in &facts {
            let more = match verdict {
                Verdict::Allow => grant_scopes(fact, context.layout),
                _ if Some(actor_risk(fact, fact.full_risk())) != highest => continue,
                // The user named a program, so other tools with the same effect are left to rules of their own.
                Verdict::Ask => Some(denial_scopes(fact, context.layout).into_iter().take(1).collect()),
                Verdict::Block => Some(denial_scopes(fact, context.layout)),
            };
            scopes = more.and_then(|more| merged(scopes, more)).ok_or_else(|| {
                let why =
                    if let Effect::Unknown(why) = fact.effect { why.to_string() } else { "it can run any code".into() };
                ScopeError(format!("`{}` can only be allowed from its own card: {why}.", part.text))
            })?;
        }
    }
    if scopes.is_empty() {
        return Err(ScopeError(format!("`{text}` names no program that a rule could cover.")));
    }
    Ok(scopes)
}
