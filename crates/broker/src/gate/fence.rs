//! `/fence`: the gate's commands inside a terminal chat.

use clap::{Parser, Subcommand};
use hermes_gate_action::redact::make_visible;
use hermes_gate_policy::{Mode, Verdict};
use serde_json::json;

use super::Gate;
use super::rules::not_saved;
use super::task::line_words;
use crate::audit::Selection;
use crate::chat::Record;
use crate::commands::{self, ModeArgs, Printout};
use crate::{SandboxStatus, UndoArgs, audit, trust};

#[derive(Parser)]
#[command(name = "/fence", no_binary_name = true, about = "See and change what the agent may do in this chat")]
struct Fence {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Show the mode, what your messages permit and prohibit, and this chat's grants (the default)
    Show,
    #[command(flatten)]
    Shared(commands::Command),
    /// Show the mode, or set it for this chat only
    Mode(ModeArgs),
    /// Let the latest blocked call through once, or lift the prohibition behind it
    Allow {
        /// Keep the prohibition, and let only that call past it
        #[arg(long)]
        once: bool,
    },
    /// Show this chat's latest audit records
    Audit,
    /// Repair a damaged file of this chat or of the saved rules
    Repair,
    /// Take back the latest call that changed something in this workspace
    Undo(UndoArgs),
    /// Let this chat's latest command run once outside the sandbox
    Unconfined,
}

impl Gate {
    /// The answer to `/fence` followed by `line`. With `None`, the plugin's request `id` is answered later.
    pub(super) fn fence(&mut self, id: u64, chat: &str, line: &str) -> Option<String> {
        let Some(words) = shlex::split(line) else { return Some("A quote is never closed.".into()) };
        let command = match Fence::try_parse_from(words) {
            Ok(fence) => fence.command.unwrap_or(Command::Show),
            Err(usage) => return Some(usage.to_string()),
        };
        let opened = self.chat(chat).and_then(|chat| chat.check());
        Some(match (command, self.follow_shared().and(opened)) {
            (Command::Repair, _) => self.repair().unwrap_or_else(|problem| problem),
            (Command::Undo(args), _) => {
                self.fence_undo(id, args);
                return None;
            }
            (_, Err(error)) => self.failure_words(&error),
            (Command::Show, _) => self.show_chat(chat),
            (Command::Unconfined, _) => self.lift_latest(chat),
            (Command::Shared(command), _) => {
                let format = command.format();
                self.carry_out(command, Some(chat)).render(format)
            }
            (Command::Mode(args), _) => {
                self.choose_mode(chat, &args).unwrap_or_else(Printout::refused).render(args.format)
            }
            (Command::Allow { once }, _) => self.allow_latest(chat, once).unwrap_or_else(|cause| cause),
            (Command::Audit, _) => self.show_audit(chat),
        })
    }

    fn choose_mode(&mut self, chat: &str, args: &ModeArgs) -> Result<Printout, String> {
        if let Some(mode) = args.wanted(&self.site.config.organisation.forbidden_modes)? {
            self.audit_change("mode", Some(chat), [mode.name().to_owned()]);
            self.write(chat, Record::Mode(mode)).map_err(not_saved)?;
            self.reconsider_all();
        }
        let mode = self.mode(Some(chat), false);
        Ok(Printout::new(format!("This chat is in mode {}.", mode.name()), json!({ "mode": mode })))
    }

    fn show_audit(&self, chat: &str) -> String {
        match audit::recent(
            &*self.site.store,
            self.site.config.state_home.as_str(),
            Selection { session: Some(chat), ..Selection::latest(10) },
        ) {
            Ok(lines) if lines.is_empty() => "This session has no audit records.".into(),
            Ok(lines) => lines.iter().map(|line| audit::summarize(line)).collect::<Vec<_>>().join("\n"),
            Err(error) => error.to_string(),
        }
    }

    fn show_chat(&self, chat: &str) -> String {
        let config = &self.site.config;
        let mut lines = vec![format!("Hermes Gate is in mode {}.", self.mode(Some(chat), false).name())];
        lines.extend(
            self.front
                .profile()
                .and_then(|profile| profile.mode.as_ref())
                .filter(|name| Mode::from_name(name).is_none())
                .map(|name| trust::unknown_mode("The mode", name)),
        );
        if let SandboxStatus::NotConfined { why } = self.sandbox_status() {
            lines.push(format!("Commands are not confined: {why}."));
        }
        lines.extend(self.forbidden_mode().into_iter().chain(self.overruled_phone()));
        lines.extend(config.error.iter().chain(&config.warnings).cloned());
        let task = self.task_lines(chat);
        if task.is_empty() {
            lines.push("Your messages so far permit and prohibit nothing.".into());
        }
        lines.extend(task.iter().map(|line| format!("- {} (\"{}\")", line_words(line), line.quote)));
        for rule in self.chats.get(chat).iter().flat_map(|chat| chat.state.rules.iter()) {
            let verb = if rule.verdict == Verdict::Allow { "Granted" } else { "Denied" };
            lines.push(format!("- {verb}: {}", make_visible(&rule.describe(&self.site.layout))));
        }
        lines.join("\n")
    }
}
