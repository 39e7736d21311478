//! An act in the terms that a user would have for it.

use hermes_gate_action::tools::split_name;
use hermes_gate_action::words::{listed, name_words};
use hermes_gate_action::{Act, Action, Actor, Class, Part, Risk, Target, capability};

use crate::deed::Deed;
use crate::words::{self, List, concept, concepts};

/// Only this many words of a command are looked at.
const MAX_WORDS: usize = 200;
/// Capabilities that leave it to a command's own words to say what is done.
const VAGUE: &str = "remote.write deploy.run system.configure pr.update issue.update container.run payment.send";

pub(super) struct Operation<'a> {
    pub(super) act: &'a Act,
    pub(super) family: &'a str,
    pub(super) is: Vec<Deed>,
    /// Further deeds that ask for it, if they name the thing.
    pub(super) serves: &'static [Deed],
    /// The words of the tool's name, or of the program and its subcommand, as they are.
    pub(super) title: Vec<String>,
    /// What it is done to: "event" for `delete_calendar_event`.
    pub(super) noun: Option<String>,
    /// The words of a command that are neither options nor prose, in lower case.
    pub(super) operands: Vec<String>,
    pub(super) options: Vec<String>,
    /// The concepts in all of these, in its server's name and in its targets.
    pub(super) words: Vec<String>,
    pub(super) is_command: bool,
}

impl<'a> Operation<'a> {
    pub(super) fn new(action: &Action, part: &Part, act: &'a Act) -> Self {
        let family = act.capability.split('.').next().unwrap_or_default();
        let (server, title, typed) = match &part.actor {
            Actor::Tool(tool) => {
                let (server, name) = split_name(tool);
                let picked = act.settings.iter().filter(|(key, _)| listed("action service", key));
                let title = [name].into_iter().chain(picked.map(|(_, value)| &**value)).flat_map(name_words);
                (server.unwrap_or_default(), title.collect(), "")
            }
            Actor::Program(program) => ("", name_words(program), &*part.text),
            _ => ("", Vec::new(), ""),
        };
        let (operands, options) = arguments(typed, &title);
        let noun = noun(&title, &operands);

        let folders = action
            .parts
            .iter()
            .filter(|_| !typed.is_empty())
            .take(MAX_WORDS)
            .filter_map(|part| part.text.strip_prefix("cd "));
        let aimed = act
            .targets
            .iter()
            .filter(|it| !matches!(it, Target::Amount(_) | Target::Recipient(_)))
            .filter_map(text)
            .take(MAX_WORDS);
        let named = title.iter().chain(&operands).chain(&options).map(String::as_str).chain([server, family]);
        let words = named.chain(aimed).chain(folders).flat_map(concepts).collect();

        let meaning = words::meaning(&act.capability);
        let (is, serves) =
            meaning.map_or((vec![Deed::Other], &[][..]), |meaning| (meaning.is.clone(), &meaning.serves[..]));
        let is_command = !matches!(part.actor, Actor::Tool(_) | Actor::Builtin);
        let mut operation = Self { act, family, is, serves, title, noun, operands, options, words, is_command };
        operation.refine();
        operation
    }

    /// Puts right what the capability alone gets wrong.
    fn refine(&mut self) {
        let capability = &*self.act.capability;
        let deletes_branch = self.has_option("delete d") || self.operands.iter().any(|word| word.starts_with(':'));
        if capability == capability::GIT_PUSH && deletes_branch {
            self.is.push(Deed::Delete);
        } else if capability == capability::GIT_BRANCH
            && (self.has_option("b c") || self.title.iter().any(|word| word == "branch"))
        {
            self.is.push(Deed::Create);
            self.words.push("branch".into());
        } else if self.is == [Deed::Create] && self.family == "repo" {
            self.is = vec![self.noun.as_deref().and_then(words::deed_of_making).unwrap_or(Deed::Create)];
        } else if self.family == "home" {
            self.is.extend(
                [("on", Deed::Start), ("off", Deed::Stop)]
                    .iter()
                    .filter(|it| self.words.iter().any(|word| word == it.0))
                    .map(|it| it.1),
            );
        } else if self.is_command && listed(VAGUE, capability) {
            let options = self.options.iter().filter(|_| listed("pr issue", self.family));
            let said = self
                .title
                .iter()
                .skip(1)
                .rev()
                .chain(self.operands.iter().take(2))
                .chain(options)
                .flat_map(|word| name_words(word));
            let mut deeds = said.filter_map(|word| match word.as_str() {
                "undo" => Some(Deed::Rollback),
                "refunds" => Some(Deed::Refund),
                word => words::deed_of(word).map(|deed| if deed == Deed::Edit { Deed::Update } else { deed }),
            });
            if let Some(deed) = deeds.find(|deed| {
                matches!(deed, Deed::Update | Deed::Create)
                    || !deed.is_everyday()
                    || *deed == Deed::Run && self.family == "remote"
            }) {
                // A deploy may be spelled as an update or an install, but a restart is no deploy.
                let is_deploy = matches!(
                    deed,
                    Deed::Update | Deed::Install | Deed::Create | Deed::Start | Deed::Publish | Deed::Deploy
                );
                self.is.retain(|own| *own == Deed::Deploy && is_deploy);
                self.is.push(deed);
            }
        }
        if self.title.starts_with(&["gh".into(), "run".into()]) {
            self.words.push("workflow".into());
        }
        if self.family == "package" && self.act.risk > Risk::Ordinary && self.act.class == Class::LocalWrite {
            self.words.push("global".into());
        }
    }

    pub(super) fn does(&self, deed: Deed) -> bool {
        self.is.contains(&deed)
    }

    pub(super) fn has(&self, concept: &str) -> bool {
        self.words.iter().any(|own| own == concept)
    }

    pub(super) fn has_option(&self, options: &str) -> bool {
        self.options.iter().any(|option| listed(options, option))
    }

    pub(super) fn is_titled(&self, word: &str) -> bool {
        self.title.iter().any(|own| own == word)
    }

    pub(super) fn targets(&self, pick: fn(&Target) -> bool) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.act.targets.iter().filter(move |target| pick(target)).filter_map(text)
    }

    pub(super) fn recipients(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        // `guests: 2` is a count.
        self.targets(|target| matches!(target, Target::Recipient(to) if to.parse::<u8>().is_err() || to.len() > 2))
    }

    pub(super) fn branches(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.targets(|target| matches!(target, Target::Branch(_)))
            .map(|it| it.trim_start_matches('+').trim_start_matches("refs/heads/"))
    }

    /// Its settings, each with the last word of its name: the prose among them, or else the others.
    pub(super) fn settings(&self, prose: bool) -> impl Iterator<Item = (String, &'a str)> + Clone + use<'a> {
        let keyed =
            self.act.settings.iter().map(|(key, value)| (name_words(key).pop().unwrap_or_default(), value.as_str()));
        keyed.filter(move |(key, _)| List::TEXTKEY.has(key) == prose)
    }

    pub(super) fn destroys(&self) -> bool {
        self.act.class == Class::Delete || self.does(Deed::Delete) || self.does(Deed::Cancel)
    }

    /// Whether it leaves more behind than a build or a test run does.
    pub(super) fn changes_something(&self) -> bool {
        let act = self.act;
        let only_runs = act.class == Class::Execution || listed("git.fetch build.clean network.send", &act.capability);
        let is_own_install = act.capability == capability::PACKAGE_INSTALL && !self.rewrites_files();
        act.class != Class::Read && !((only_runs || is_own_install) && act.risk <= Risk::Ordinary)
    }

    /// Whether it changes files in the workspace without saying which.
    pub(super) fn rewrites_files(&self) -> bool {
        let picks_versions = !self.act.targets.is_empty() || ["update", "upgrade", "fix"].iter().any(|it| self.has(it));
        let changes_packages = self.family == "package" && self.act.class == Class::LocalWrite && picks_versions;
        changes_packages || listed("format.run git.discard git.merge", &self.act.capability)
    }
}

/// The operands of a command, and the names of its options. `title` has its program and subcommand.
fn arguments(command: &str, title: &[String]) -> (Vec<String>, Vec<String>) {
    let words = plain_words(command).skip_while(|word| listed("sudo npx", word)).skip(1);
    let (flags, mut operands): (Vec<_>, Vec<_>) = words.partition(|word| word.starts_with('-'));
    operands.extend(flags.iter().filter_map(|flag| Some(flag.split_once('=')?.1.to_owned())));
    let is_title =
        |word: &str| word.contains(char::is_alphanumeric) && name_words(word).iter().all(|it| title.contains(it));
    operands.retain(|word| !is_title(word));
    (operands, flags.iter().filter_map(|flag| Some(flag.split('=').next()?.trim_start_matches('-').into())).collect())
}

/// The thing in a tool's name, or that a command names right after its verb: `kubectl delete pod web`.
fn noun(title: &[String], operands: &[String]) -> Option<String> {
    let begins_with_verb = title.len() > 1 && title.first().is_some_and(|first| words::deed_of(first).is_some());
    let own = title
        .iter()
        .skip(begins_with_verb.into())
        .map(String::as_str)
        .take_while(|word| !listed("to from in by with for", word));
    let first_operand = operands.first().and_then(|word| word.split('/').next());
    own.chain(first_operand)
        .map(concept)
        .filter(|noun| words::is_remote(noun) || noun == "file")
        .last()
        .map(String::from)
}

fn text(target: &Target) -> Option<&str> {
    match target {
        Target::Recipient(text)
        | Target::Host(text)
        | Target::Remote(text)
        | Target::Branch(text)
        | Target::Package(text)
        | Target::Amount(text)
        | Target::Name(text) => Some(text),
        Target::Unreadable => None,
    }
}

/// The words of a command, without redirections and without quoted prose such as a commit message.
fn plain_words(command: &str) -> impl Iterator<Item = String> {
    let pieces = command.split(['"', '\'']).enumerate().filter(|(at, piece)| at % 2 == 0 || !piece.contains(' '));
    let words = pieces.flat_map(|(_, piece)| piece.split_whitespace()).filter(|word| !word.contains(['>', '<']));
    words.take(MAX_WORDS).map(str::to_lowercase)
}
