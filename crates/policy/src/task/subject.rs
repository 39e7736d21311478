//! An act in the terms that a user would have for it.

use hermes_gate_action::tools::{WHOLE_TABLE, split_name};
use hermes_gate_action::words::{listed, name_words};
use hermes_gate_action::{Act, Actor, Class, Part, Risk, Target};

use super::deed::{Deed, Reach};
use super::language::lexicon::{self, Cue, concept, concepts, is_thing};

/// Only this many words of a command are looked at.
const MAX_WORDS: usize = 200;
/// Capabilities that leave it to the command's own words to say what is done.
const VAGUE: &str =
    "remote.write deploy.run system.configure pr.update issue.update container.run access.change payment.send";
/// Nouns in a tool's name that could be anything in its service.
const GENERIC: &str = "row page message service file item object entity resource block device";

const MANIFESTS: [(&str, &str); 6] = [
    ("npm", "package.json package-lock.json"),
    ("yarn", "package.json yarn.lock"),
    ("pnpm", "package.json pnpm-lock.yaml"),
    ("cargo", "Cargo.toml Cargo.lock"),
    ("uv poetry", "pyproject.toml uv.lock poetry.lock"),
    ("go", "go.mod go.sum"),
];

pub(super) struct Subject<'a> {
    pub(super) act: &'a Act,
    pub(super) family: &'a str,
    /// One, or two where a command such as `kubectl scale` is both a deploy and a change.
    verbs: Vec<&'a str>,
    /// What it is done to: "event" for `delete_calendar_event`.
    pub(super) noun: Option<String>,
    /// The concepts in its tool or command, and in the names that it is aimed at.
    pub(super) words: Vec<String>,
    /// The words of the tool's name, or of the program and its subcommand, as they are.
    pub(super) title: Vec<String>,
    /// The words of a command or a statement that are neither options nor prose, in lower case.
    pub(super) operands: Vec<String>,
    pub(super) options: Vec<String>,
    /// The words that could name its product: its program, its server, a recipient's platform.
    pub(super) makers: Vec<String>,
    /// The concepts in the name of a tool's server.
    pub(super) server: Vec<String>,
    pub(super) is_command: bool,
}

impl<'a> Subject<'a> {
    pub(super) fn new(part: &Part, act: &'a Act) -> Self {
        let (family, verb) = act.capability.split_once('.').unwrap_or(("tool", &act.capability));
        let (mut options, mut operands): (Vec<_>, Vec<_>) =
            plain_words(&part.text).partition(|word| word.starts_with('-'));
        operands.extend(options.iter().filter_map(|option| Some(option.split_once('=')?.1.to_owned())));
        let mut server = Vec::new();
        let title = match &part.actor {
            Actor::Tool(tool) => {
                let (service, name) = split_name(tool);
                server = concepts(service.unwrap_or_default());
                operands.drain(..operands.len().min(1));
                let picked = if family == "database" { Vec::new() } else { std::mem::take(&mut operands) };
                name_words(&[name, &picked.join(" ")].join(" "))
            }
            Actor::Program(program) => name_words(program),
            _ => Vec::new(),
        };
        operands.retain(|word| !title.contains(word) && word != "sudo");
        options
            .iter_mut()
            .for_each(|option| *option = option.split('=').next().unwrap_or_default().trim_start_matches('-').into());

        let own_name =
            if let Actor::Tool(tool) = &part.actor { tool.as_str() } else { title.first().map_or("", String::as_str) };
        let platforms = act.targets.iter().filter_map(|target| {
            if let Target::Recipient(to) = target {
                to.split([':', '@']).next().filter(|_| !to.contains('@'))
            } else {
                None
            }
        });
        let makers = platforms.chain([own_name]).flat_map(name_words).collect();
        let is_command = !matches!(part.actor, Actor::Tool(_));
        let mut words: Vec<String> = title.iter().map(|word| concept(word).into()).collect();
        // A command says what it works on right after its verb: `kubectl delete pod web`.
        let first_operand =
            operands.first().filter(|_| is_command).and_then(|word| word.split('/').next()).map(concept);
        let own = words
            .iter()
            .zip(&title)
            .skip(usize::from(title.len() > 1 && lexicon::deed_of(title.first().map_or("", |it| it)).is_some()));
        let nouns = own.take_while(|(_, word)| !listed("to from in by with for", word)).map(|(noun, _)| noun.as_str());
        let noun = nouns.chain(first_operand.as_deref()).filter(|noun| is_thing(noun)).last().map(String::from);
        words.extend_from_slice(&server);
        words.push(concept(family).into());
        words.extend(operands.iter().chain(&options).flat_map(|word| concepts(word)));
        let aimed = act
            .targets
            .iter()
            .filter(|target| !matches!(target, Target::Recipient(_) | Target::Amount(_) | Target::Host(_)));
        words.extend(
            aimed
                .filter_map(text)
                .filter(|name| *name != WHOLE_TABLE || verb != "delete")
                .take(MAX_WORDS)
                .flat_map(concepts),
        );

        if act.class == Class::Delete {
            words.extend(switches(act).flat_map(concepts));
        }
        let mut subject =
            Self { act, family, verbs: vec![verb], noun, words, title, operands, options, makers, server, is_command };
        subject.refine();
        subject
    }

    /// Puts right what the capability alone gets wrong.
    fn refine(&mut self) {
        let deletes_branch = self.has_option("delete d") || self.operands.iter().any(|word| word.starts_with(':'));
        let (verb, noun) = match &*self.act.capability {
            "git.branch.delete" => ("delete", "branch"),
            "git.push" if deletes_branch => ("delete", "branch"),
            "deploy.run" => ("deploy", ""),
            "remote.write" | "system.configure" => ("update", ""),
            "process.kill" => ("kill", "process"),
            "package.remove" => ("remove", "dependency"),
            "schedule.create" => ("create", "job"),
            "database.delete" if self.names().any(|name| name == WHOLE_TABLE) => {
                ("delete", if self.operands.iter().any(|word| word == "database") { "database" } else { "table" })
            }
            "database.delete" | "database.write" => ("", "row"),
            _ => ("", ""),
        };
        if !verb.is_empty() {
            self.verbs = vec![verb];
        }
        if !noun.is_empty() {
            self.noun = Some(noun.into());
        }
        if self.family == "git" && self.has_option("no-verify") {
            self.title.push("hook".into());
        }
        if self.family == "package" && self.has_option("g") {
            self.options.push("global".into());
        }
        if self.family == "test" && self.has_option("u updatesnapshot update-snapshots snapshot-update") {
            self.title.extend(["update", "snapshot"].map(String::from));
            self.words.push("snapshot".into());
        }
        if self.is_command && listed(VAGUE, &self.act.capability) {
            let options = self.options.iter().filter(|_| listed("pr issue", self.family));
            let words = self.title.iter().skip(1).rev().chain(self.operands.iter().take(2)).chain(options);
            // In `gcloud run deploy` the first is a noun.
            let is_noun = |word: &String| word == "run" && self.has("deployment");
            let mut said = words
                .flat_map(|word| name_words(word))
                .filter(|word| !is_noun(word))
                .filter_map(|word| lexicon::deed_of(if word == "refunds" { "refund" } else { &word }));
            let verb = said.find_map(|deed| match deed {
                Deed::Discard => Some("rollback"),
                Deed::Work => Some("update"),
                Deed::Read | Deed::Check | Deed::Use | Deed::Proceed | Deed::Git | Deed::Connect => None,
                deed => Some(deed.name()),
            });
            if let Some(verb) = verb {
                // A deploy may be spelled as an update or an install, but a restart is no deploy.
                let stays = self.verbs == ["deploy"] && listed("update install create run start publish", verb)
                    || self.family == "access";
                self.verbs.retain(|_| stays);
                self.verbs.push(verb);
            }
        }
    }

    pub(super) fn does(&self, verb: &str) -> bool {
        self.verbs.contains(&verb)
    }

    pub(super) fn reached_by(&self, deed: Deed) -> Reach {
        self.verbs.iter().map(|verb| deed.reach(self.family, verb)).max().unwrap_or(Reach::Not)
    }

    pub(super) fn has(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word) || self.noun.as_deref() == Some(word)
    }

    pub(super) fn has_option(&self, options: &str) -> bool {
        self.options.iter().any(|option| listed(options, option))
    }

    /// The noun, unless it says no more than the service does.
    pub(super) fn plain_noun(&self) -> Option<&str> {
        self.noun.as_deref().filter(|noun| !listed(GENERIC, noun))
    }

    /// The things that it is aimed at by name or id.
    pub(super) fn names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let deletes = self.does("delete");
        self.act.targets.iter().filter_map(move |target| match target {
            Target::Name(name) | Target::Package(name) => Some(name.as_str()),
            Target::Branch(name) if deletes => Some(name.as_str()),
            _ => None,
        })
    }

    /// The values of the settings whose names pass `test`.
    pub(super) fn values(&self, test: impl Fn(&str) -> bool) -> impl Iterator<Item = &str> {
        self.act.settings.iter().filter(move |(key, _)| test(key)).map(|(_, value)| value.as_str())
    }

    pub(super) fn names_and_operands(&self) -> impl Iterator<Item = &str> {
        self.names().map(|name| -> &str { name }).chain(self.operands.iter().map(String::as_str))
    }

    /// Whether it leaves more behind than a build or a test run does.
    pub(super) fn changes_something(&self) -> bool {
        let act = self.act;
        let only_runs = act.class == Class::Execution || listed("git.fetch build.clean network.send", &act.capability);
        act.class != Class::Read && !(only_runs && act.risk <= Risk::Ordinary)
    }

    /// Whether it changes files in the workspace without saying which.
    pub(super) fn rewrites_files(&self) -> bool {
        let picks_versions = !self.act.targets.is_empty() || ["update", "upgrade", "fix"].iter().any(|it| self.has(it));
        let changes_packages = self.family == "package" && self.act.class == Class::LocalWrite && picks_versions;
        changes_packages || listed("format.run git.discard git.merge", &self.act.capability)
    }

    /// The files in which its package manager lists what is installed.
    pub(super) fn manifests(&self) -> impl Iterator<Item = &'static str> {
        let program = self.title.first().map_or("", String::as_str);
        MANIFESTS.iter().filter(move |(programs, _)| listed(programs, program)).flat_map(|(_, files)| files.split(' '))
    }

    pub(super) fn sends_mail(&self) -> bool {
        self.does("send") && (self.family == "email" || self.recipients().any(super::parties::is_email))
    }

    /// Whether it neither sends, runs, deletes, grants nor pays.
    pub(super) fn is_mild(&self) -> bool {
        self.act.class < Class::Communication && self.act.class != Class::Execution
    }

    /// Every target and operand.
    pub(super) fn all_names(&self) -> impl Iterator<Item = &str> {
        self.act.targets.iter().filter_map(text).chain(self.operands.iter().map(String::as_str))
    }

    pub(super) fn targets(&self, pick: fn(&Target) -> bool) -> impl Iterator<Item = &'a str> + use<'a> {
        self.act.targets.iter().filter(move |target| pick(target)).filter_map(text)
    }

    pub(super) fn recipients(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.targets(|target| matches!(target, Target::Recipient(_)))
    }

    pub(super) fn branches(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.targets(|target| matches!(target, Target::Branch(_)))
    }

    /// The words of its title that say which job or script it is: "seed" in `npm run seed`.
    pub(super) fn script_words(title: &[String]) -> Vec<String> {
        let is_plumbing = |word: &str| {
            Cue::Program.has(word) || listed("run make just script scripts bin py js ts mjs rb exec", word)
        };
        title.iter().filter(move |word| !is_plumbing(word)).map(|word| concept(word).into()).collect()
    }
}

/// The names of the settings that are `true`.
pub(super) fn switches(act: &Act) -> impl Iterator<Item = &str> {
    act.settings.iter().filter(|(_, value)| value == "true").map(|(key, _)| key.as_str())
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
    let is_sql = |piece: &str| {
        piece.split(' ').next().is_some_and(|first| listed("delete drop update truncate", &first.to_lowercase()))
    };
    let pieces = command
        .split(['"', '\''])
        .enumerate()
        .filter(move |(at, piece)| at % 2 == 0 || !piece.contains(' ') || is_sql(piece));
    let words = pieces.flat_map(|(_, piece)| piece.split_whitespace()).filter(|word| !word.contains(['>', '<']));
    words
        .take(MAX_WORDS)
        .map(|word| word.trim_matches([';', ',', '(', ')']).to_lowercase())
        .filter(|word| !word.is_empty())
}
