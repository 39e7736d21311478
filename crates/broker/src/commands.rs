//! The commands that `hermes-gate` and `/fence` share. [`crate::Gate::command`] carries them out.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use hermes_gate_action::redact::make_visible;
use hermes_gate_policy::{Mode, Verdict};
use serde::Serialize;
use serde_json::{Value, json};

const RULE_FORMS: &str = "\
A rule is a command, `read PATH`, `edit PATH`, `delete PATH`, `fetch HOST` or `tool NAME`.
Put it in quotes if it has options or a `*`.

Examples:
  rules add allow npm test
  rules add ask 'git push * main' --repository
  rules add deny sudo --everywhere
  rules add deny 'edit db/migrations'";

#[derive(Subcommand)]
pub enum Command {
    /// List the rules in force with their layers, or add, remove, confirm or test them
    Rules(RulesArgs),
    /// Explain the latest block or question, and how to allow it
    Why(Format),
}

#[derive(Args, Clone, Copy)]
pub struct Format {
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Args)]
pub struct RulesArgs {
    #[command(subcommand)]
    pub action: Option<RulesAction>,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Subcommand)]
pub enum RulesAction {
    /// List all that is in force in this folder (the default)
    List,
    /// Save a rule for this workspace, after saying what it covers
    #[command(after_help = RULE_FORMS)]
    Add(NewRule),
    /// Remove a saved rule, or revoke a grant or a denial
    Remove {
        /// Its id, the start of that, or its text
        #[arg(required = true)]
        rule: Vec<String>,
    },
    /// Let the allow rules of the repository's file count, until its rules change
    Confirm {
        /// Take the confirmation back
        #[arg(long)]
        revoke: bool,
    },
    /// Run the examples in the policy files; exit 1 if one fails or a file is broken
    Test {
        /// One file [default: all that are in force in this folder]
        file: Option<PathBuf>,
    },
}

#[derive(Args)]
pub struct NewRule {
    #[arg(ignore_case = true, value_parser = PossibleValuesParser::new(["allow", "ask", "deny"])
        .try_map(|word| Verdict::from_word(&word).ok_or("expected allow, ask or deny")))]
    pub verdict: Verdict,
    #[arg(required = true)]
    pub rule: Vec<String>,
    /// Save it for all workspaces
    #[arg(long, conflicts_with = "repository")]
    pub everywhere: bool,
    /// Write it to the repository's .hermes-gate.yaml
    #[arg(long)]
    pub repository: bool,
    /// Only say what it would cover
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Args)]
pub struct ModeArgs {
    /// The mode to set [default: show the one in force]
    #[arg(ignore_case = true, value_parser = PossibleValuesParser::new(Mode::ALL.map(Mode::name)).try_map(|name| name.parse::<Mode>()))]
    pub mode: Option<Mode>,
    /// Confirm yolo, which runs commands, deletes files and sends data without asking
    #[arg(long)]
    pub yes: bool,
    #[command(flatten)]
    pub format: Format,
}

/// What a command has to say, for a person and for a program.
pub struct Printout {
    text: String,
    json: Value,
    pub exit: Exit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done,
    /// It ran, and found something wrong.
    Failed,
    /// It could not be carried out.
    Refused,
}

impl Command {
    pub fn format(&self) -> Format {
        match self {
            Self::Rules(args) => args.format,
            Self::Why(format) => *format,
        }
    }
}

impl ModeArgs {
    /// The mode to set, if one is named and may be set.
    pub fn wanted(&self, forbidden: &[Mode]) -> Result<Option<Mode>, String> {
        match self.mode {
            Some(mode) if forbidden.contains(&mode) => {
                Err(format!("Your organisation forbids the mode {}.", mode.name()))
            }
            Some(Mode::Yolo) if !self.yes => Err(format!("{} To turn it on, add --yes.", crate::trust::YOLO_MEANS)),
            mode => Ok(mode),
        }
    }
}

impl Printout {
    pub fn new(text: impl Into<String>, json: impl Serialize) -> Self {
        Self { text: text.into(), json: json!(json), exit: Exit::Done }
    }

    pub fn refused(cause: String) -> Self {
        Self { exit: Exit::Refused, ..Self::new(&cause, json!({ "error": cause })) }
    }

    pub(crate) fn failed_if(self, failed: bool) -> Self {
        Self { exit: if failed { Exit::Failed } else { self.exit }, ..self }
    }

    pub fn render(&self, format: Format) -> String {
        if format.json { self.json.to_string() } else { make_visible(self.text.trim_end()).into() }
    }
}

/// The words of a rule as one text again, after a shell has split it.
pub(crate) fn joined(words: &[String]) -> String {
    let quoted = |word: &String| if words.len() > 1 && word.contains(' ') { format!("'{word}'") } else { word.clone() };
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}
