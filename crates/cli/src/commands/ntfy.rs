//! `hermes-gate ntfy`: sets up and tests approvals from the phone.

use std::process::ExitCode;

use anyhow::{anyhow, bail};
use hermes_gate_broker::{Choice, Input, PhoneSettings, PhoneStatus, ProfilePhone};
use hermes_gate_ntfy::{DEFAULT_SERVER, Tap, new_topic, qr_code};

use crate::disk::RealDisk;
use crate::profile::{HermesProfile, ProfileArg};
use crate::runner::{Runner, now};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Make a random topic, and print its QR code and the next steps; changes nothing
    Setup(Target),
    /// Send a sample request and wait for a tap; runs nothing
    Test {
        #[command(flatten)]
        target: Target,
        /// How long to wait
        #[arg(long, default_value_t = 120, value_name = "SECONDS")]
        timeout: u32,
    },
}

#[derive(clap::Args)]
struct Target {
    /// The ntfy server, in place of the profile's
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    #[command(flatten)]
    profile: ProfileArg,
}

impl Target {
    fn load(self) -> anyhow::Result<(HermesProfile, PhoneSettings)> {
        let profile = self.profile.profile()?;
        let (settings, _) = settings(&profile)?;
        let organisation = profile.config().organisation;
        if let Some(server) = self.server.as_deref().and_then(|chosen| organisation.phone_server_instead_of(chosen)) {
            anyhow::bail!("your organisation has the phone reached through {server}");
        }
        Ok((profile, PhoneSettings { server: self.server.unwrap_or(settings.server), ..settings }))
    }
}

/// A profile's phone settings, and whether its questions go to the phone.
pub(crate) fn settings(profile: &HermesProfile) -> anyhow::Result<(PhoneSettings, bool)> {
    let mut stored = ProfilePhone::read(&profile.hermes_home, &RealDisk).map_err(|error| anyhow!(error))?;
    // As in Hermes, the profile's `.env` outranks the environment.
    stored.topic = stored.topic.or(profile.env.get("NTFY_APPROVAL_TOPIC").cloned());
    stored.token = stored.token.or(profile.env.get("NTFY_APPROVAL_TOKEN").cloned());
    Ok((hermes_gate_broker::permitted_phone(stored.settings(), &profile.config().organisation), stored.is_on()))
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    match args.command {
        Command::Setup(target) => target.load().and_then(|(profile, settings)| setup(&profile, &settings)),
        Command::Test { target, timeout } => {
            target.load().and_then(|(profile, settings)| test(&profile, settings, timeout))
        }
    }
    .map(|()| ExitCode::SUCCESS)
}

fn setup(profile: &HermesProfile, settings: &PhoneSettings) -> anyhow::Result<()> {
    let (topic, server, home) = (new_topic()?, &settings.server, profile.hermes_home.as_str());
    let picture = draw(&qr_code(server, &topic)?);
    let other_server = match server.as_str() {
        DEFAULT_SERVER => String::new(),
        _ => format!(
            "\n     plugins:\n       entries:\n         ntfy-approval:\n           settings:\n             server: {server}"
        ),
    };
    let replaces = if settings.topic.is_empty() { "" } else { ", in place of the topic that is set now" };
    println!(
        "\
1. In the ntfy app, subscribe to this topic on {server}, or scan the code.
   Whoever knows the topic can approve, so keep it like a password.

     {topic}

{picture}
2. Add this line to {home}/.env{replaces}:

     NTFY_APPROVAL_TOPIC={topic}

3. Add this to {home}/config.yaml:

     security:
       approval:
         transport: ntfy{other_server}

4. Try it: hermes-gate ntfy test"
    );
    Ok(())
}

/// Light on dark whatever the terminal's colours, two modules to a character, inside a light margin.
fn draw(modules: &[Vec<bool>]) -> String {
    const MARGIN: usize = 2;
    let dark = |x: usize, y: usize| {
        modules.get(y.wrapping_sub(MARGIN)).and_then(|row| row.get(x.wrapping_sub(MARGIN))) == Some(&true)
    };
    let size = modules.len() + 2 * MARGIN;
    let (on, off) =
        if std::io::IsTerminal::is_terminal(&std::io::stdout()) { ("\x1b[97;40m", "\x1b[0m") } else { ("", "") };
    let line = |y| {
        let cells = (0..size).map(|x| match (dark(x, y), dark(x, y + 1)) {
            (false, false) => '█',
            (false, true) => '▀',
            (true, false) => '▄',
            (true, true) => ' ',
        });
        format!("     {on}{}{off}\n", cells.collect::<String>())
    };
    (0..size).step_by(2).map(line).collect()
}

fn test(profile: &HermesProfile, settings: PhoneSettings, seconds: u32) -> anyhow::Result<()> {
    if settings.topic.is_empty() {
        bail!("NTFY_APPROVAL_TOPIC is not set. Run `hermes-gate ntfy setup` first.");
    }
    let mut runner = Runner::new(profile)?;
    runner.handle(Input::Phone { settings: Some(settings) });
    if *runner.gate.phone_status() == PhoneStatus::Ready {
        println!("Sending a test request. Tap any button on your phone within {seconds} s.");
        runner.handle(Input::TestPhone);
    }
    let deadline = now() + u64::from(seconds) * 1000;
    while *runner.gate.phone_status() == PhoneStatus::Testing && now() < deadline {
        runner.handle(runner.next_by(Some(deadline)));
    }
    let status = runner.gate.phone_status().clone();
    runner.shut_down();
    let tap = match status {
        PhoneStatus::Tested { choice: Choice::AllowOnce } => Tap::Once,
        PhoneStatus::Tested { choice: Choice::AllowSession } => Tap::Session,
        PhoneStatus::Tested { .. } => Tap::Deny,
        PhoneStatus::Failed { cause } => bail!("the test failed: {cause}"),
        _ => bail!("the test failed: no button was tapped in time"),
    };
    println!("It works: you tapped \"{}\". Nothing was run.", tap.label());
    Ok(())
}
