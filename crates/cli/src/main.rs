//! `hermes-gate`: the gate's native host.

mod commands;
mod copier;
mod disk;
mod http;
mod profile;
mod runner;
mod store;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use hermes_gate_broker::commands::{Command as Shared, Format, RulesArgs};

use commands::{
    audit, check, classify, compile, confine, doctor, install, mode, ntfy, rules, run, serve, undo, uninstall,
};

const EXAMPLES: &str = "\
Examples:
  hermes-gate install                  gate Hermes in the terminal
  hermes-gate doctor                   prove that the profile is gated
  hermes-gate check 'git push -f'      explain a verdict
  hermes-gate run 'npm test'           run a command in the sandbox
  hermes-gate undo                     take back the latest change to files
  hermes-gate rules add deny sudo      save a rule
  hermes-gate why                      explain the latest block
  hermes-gate compile 'fix the bug, but do not push'
  hermes-gate ntfy setup               approve from your phone
  hermes-gate audit -n 50";

/// The permission system for Hermes Agent.
#[derive(Parser)]
#[command(name = "hermes-gate", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Judge a call without running it
    Check(check::Args),
    /// Judge a command, then run it confined and undoable
    Run(run::Args),
    /// Take back what the agent or `run` has done to files
    Undo(undo::Args),
    /// Show what a call would do, and its risk class
    Classify(classify::Args),
    /// Show the task policy that a request gives
    Compile(compile::Args),
    /// List the rules in force with their layers, or add, remove, confirm or test them
    Rules(rules::Args<RulesArgs>),
    /// Show or set the mode of a profile's terminal chats
    Mode(mode::Args),
    /// Explain the latest block or question, and how to allow it
    Why(rules::Args<Format>),
    /// Show or verify the audit log
    Audit(audit::Args),
    /// Put the gate into a Hermes profile
    Install(install::Args),
    /// Undo `install`
    Uninstall(uninstall::Args),
    /// Prove that a profile is gated, and check its configuration, compiler and phone
    Doctor(doctor::Args),
    /// Set up or test approvals from the phone
    Ntfy(ntfy::Args),
    /// Answer the plugin on standard input and output (the plugin starts this)
    Serve(serve::Args),
    #[command(name = hermes_gate_sandbox::SUBCOMMAND, hide = true)]
    Confine(confine::Args),
    /// Make and restore undo's copies (the extension starts this)
    #[command(hide = true)]
    Copier,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Check(args) => check::run(args),
        Command::Run(args) => run::run(args),
        Command::Undo(args) => undo::run(args),
        Command::Classify(args) => classify::run(args),
        Command::Compile(args) => compile::run(args),
        Command::Rules(args) => rules::run(args, Shared::Rules),
        Command::Mode(args) => mode::run(args),
        Command::Why(args) => rules::run(args, Shared::Why),
        Command::Audit(args) => audit::run(args),
        Command::Install(args) => install::run(args),
        Command::Uninstall(args) => uninstall::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Ntfy(args) => ntfy::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Confine(args) => confine::run(args),
        Command::Copier => copier::serve(),
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Cli::command(), "hermes-gate", &mut std::io::stdout());
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn main() -> ExitCode {
    match Cli::try_parse().map(|cli| run(cli.command)) {
        Ok(Ok(code)) => code,
        Ok(Err(error)) => {
            eprintln!("hermes-gate: {error:#}");
            ExitCode::FAILURE
        }
        // clap's own code for a usage error is 2, which `check` uses for "ask".
        Err(usage) if usage.print().is_err() || usage.use_stderr() => ExitCode::FAILURE,
        Err(_) => ExitCode::SUCCESS,
    }
}
