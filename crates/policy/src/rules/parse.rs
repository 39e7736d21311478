//! Reads a rule as people type it.

use hermes_gate_action::paths::{AbsPath, Extent, Footprint, MemoryDisk, is_glob};
use hermes_gate_action::redact::redact;
use hermes_gate_action::words::shortened;
use hermes_gate_action::{Access, Action, Actor, Context, Effect, Part, Risk, Unknown, Word, capability, shell};

use super::command::{Called, Command, plain};
use super::rule::id_of;
use super::scope::{Depth, Scope, Subject, actor_risk, is_privileged, needs_exact};
use super::spelling::{nearest_form, tidied};
use super::{Origin, Rule};
use crate::Verdict;
use crate::fact::Fact;
use crate::guards::{expand_home, host_of};

/// Why a text is no rule, with the nearest form that is one.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct RuleError(String);

pub(super) const ACCESS_WORDS: [(&str, Access); 3] =
    [("read", Access::Read), ("edit", Access::Write), ("delete", Access::Delete)];
const FORMS: &str = "Type a command, `read PATH`, `edit PATH`, `delete PATH`, `fetch HOST` or `tool NAME`.";
/// The commands by which people mean their effect, whichever program has it.
const NAMES_FOR_AN_EFFECT: [&str; 6] =
    ["git push", "git commit", "gh pr create", "gh pr merge", "gh issue create", "gh release create"];
const MAX_RULE_BYTES: usize = 2048;
/// Stands for `*` while the command is read, so that the shell doesn't take it for a pattern of files.
const STAR: &str = "\u{2217}";
/// An operand that is added to learn what a command does to its operands.
const PROBE: &str = "\u{2218}";

fn refuse<T>(cause: impl Into<String>) -> Result<T, RuleError> {
    Err(RuleError(cause.into()))
}

impl Rule {
    /// The rule that `text` states. A relative path in it is taken from each root of the workspace.
    pub fn parse(text: &str, verdict: Verdict, context: Context<'_>) -> Result<Self, RuleError> {
        Self::parse_in(text, verdict, &context.layout.roots, context)
    }

    /// As [`Self::parse`], with relative paths taken from each of `folders`.
    pub(crate) fn parse_in(
        text: &str,
        verdict: Verdict,
        folders: &[AbsPath],
        context: Context<'_>,
    ) -> Result<Self, RuleError> {
        let text = tidied(text);
        if text.len() > MAX_RULE_BYTES || text.contains(char::is_control) {
            return refuse("A rule is one line of at most 2 KiB.");
        }
        if redact(&text) != text {
            return refuse("A rule can't hold a secret.");
        }
        if let Some((first, _)) = text.split_once(", ").filter(|_| !text.contains(['"', '\''])) {
            return refuse(format!("A rule is no list. Type `{first}`, and each other as a rule of its own."));
        }
        if let Some(nearest) = nearest_form(&text) {
            return refuse(format!("`{}` is not a rule. Type `{nearest}`.", shortened(&text, 80)));
        }
        let mut scopes = Vec::new();
        for cwd in folders.iter().chain(folders.is_empty().then_some(context.cwd)) {
            let reader =
                Reader { verdict, context: Context { cwd, ..context }, is_workspace: folders == context.layout.roots };
            for scope in reader.scopes(&text)? {
                if !scopes.contains(&scope) {
                    scopes.push(scope);
                }
            }
        }
        Ok(Self { id: id_of(&(verdict, &text)), verdict, scopes, text: Some(text), origin: Origin::Chat })
    }
}

struct Reader<'a> {
    verdict: Verdict,
    context: Context<'a>,
    /// Whether `.` stands for the whole workspace.
    is_workspace: bool,
}

impl Reader<'_> {
    fn scopes(&self, text: &str) -> Result<Vec<Scope>, RuleError> {
        let (word, rest) = text.split_once(' ').map_or((text, ""), |(word, rest)| (word, rest.trim()));
        let (word, rest) = (word.trim_end_matches(':').to_lowercase(), rest.trim_matches(['"', '\'']));
        let access = ACCESS_WORDS.iter().find(|(known, _)| *known == word).map(|(_, access)| *access);
        match (word.as_str(), access) {
            ("" | "*", _) => refuse(FORMS),
            ("fetch" | "tool", _) | (_, Some(_)) if rest.is_empty() => {
                refuse(format!("`{word}` needs something after it, such as a path, host or name."))
            }
            (_, Some(access)) => Ok(self.places(access, rest)),
            ("fetch", _) => self.host(rest).map(|scope| vec![scope]),
            ("tool", _) => Ok(vec![self.up_to(Risk::Unbounded, tool(rest)?)]),
            _ => self.command(text),
        }
    }

    /// An allow rule holds up to its risk, and any other from the least risk upward.
    fn up_to(&self, risk: Risk, subject: Subject) -> Scope {
        Scope { subject, risk: if self.verdict == Verdict::Allow { risk } else { Risk::Inspect } }
    }

    fn places(&self, access: Access, text: &str) -> Vec<Scope> {
        let folder = text.trim_end_matches("**/*").trim_end_matches('*');
        let text = if folder.is_empty() || folder.ends_with('/') { folder } else { text };
        let is_whole = matches!(text, "" | "." | "./");
        let risk = match access {
            Access::List | Access::Read => Risk::Inspect,
            Access::Delete if !is_whole => Risk::Destructive,
            Access::Write | Access::Delete => Risk::Ordinary,
        };
        if is_whole && self.is_workspace {
            return vec![self.up_to(risk, Subject::Workspace(access))];
        }
        // As in `.gitignore`, a pattern with no folder matches at any depth.
        let text = if is_glob(text) && !text.contains(['/', '\\']) {
            format!("**/{text}").into()
        } else {
            expand_home(text, self.context)
        };
        // A link that a repository brings must not widen what is allowed in it.
        let is_lexical = self.verdict == Verdict::Allow && AbsPath::new(&text).is_none();
        let no_disk = MemoryDisk::default();
        let context = Context { disk: if is_lexical { &no_disk } else { self.context.disk }, ..self.context };
        let files = context.resolve_glob(&text, true);
        let subject = |path: &AbsPath| match &files.extent {
            Extent::Matching { glob, .. } => Subject::Pattern(access, path.clone(), glob.clone()),
            _ => Subject::Place(access, path.clone(), Depth::All),
        };
        files.spellings().map(|path| self.up_to(risk, subject(path))).collect()
    }

    fn host(&self, text: &str) -> Result<Scope, RuleError> {
        let domain = text.trim_start_matches("*.");
        let Some(host) = host_of(domain).filter(|host| !host.contains(['*', ' '])) else {
            return refuse(format!("`{text}` is not a host. Type `fetch example.com` or `fetch *.example.com`."));
        };
        let after_scheme = domain.split_once("://").map_or(domain, |(_, rest)| rest);
        if after_scheme.trim_end_matches(['/', '*']).contains('/') {
            return refuse(format!("A rule covers a whole host. Type `fetch {host}`."));
        }
        let host = if domain == text { host } else { format!("*.{host}") };
        Ok(Scope { subject: Subject::Host(host), risk: Risk::Inspect })
    }

    /// What a command means doesn't depend on the files or scripts that are there today.
    fn analyze(&self, text: &str) -> Action {
        shell::analyze(text, Context { disk: &MemoryDisk::default(), footprint: &Footprint::default(), ..self.context })
    }

    fn facts<'f>(&self, action: &'f Action) -> Vec<Fact<'f>> {
        let context = Context { disk: &MemoryDisk::default(), footprint: &Footprint::default(), ..self.context };
        let effects = action.parts.iter().flat_map(|part| part.effects.iter().map(move |effect| (part, effect)));
        effects.map(|(part, effect)| Fact::unguarded(part, effect, action, context)).collect()
    }

    /// The highest risk of `action`. A program that the gate doesn't know counts as one that reaches outward.
    fn risk(&self, action: &Action) -> Risk {
        let risk = |fact: &Fact<'_>| match fact.effect {
            Effect::Unknown(_) if is_unlisted(fact.part) => Risk::Outward,
            Effect::Unknown(_) => Risk::Inspect,
            _ => actor_risk(fact, fact.risk),
        };
        self.facts(action).iter().map(risk).max().unwrap_or(Risk::Inspect)
    }

    fn command(&self, text: &str) -> Result<Vec<Scope>, RuleError> {
        let closed = text.trim_end_matches(" *");
        let source = closed.replace('*', STAR);
        let action = self.analyze(&source);
        let (head, called) = match self.head(&action, text)? {
            Head::Command(head, called) => (head, called),
            Head::DownloadedCode => {
                let subject = Subject::Capability { name: capability::CODE_DOWNLOADED.into(), package: None };
                return Ok(vec![Scope { subject, risk: Risk::Inspect }]);
            }
        };
        let mut command = self.spelled(text, head, &called)?;
        command.open = closed != text;
        let probed = self.analyze(&format!("{source} {PROBE}"));
        let takes_probe = probed.parts.first().is_some_and(|part| part.actor == head.actor);
        // With no operand, `rm -rf` shows nothing of what it does.
        let fuller = if takes_probe && (command.operands.is_empty() || command.open) { &probed } else { &action };
        let risk = self.risk(fuller).max(self.risk(&action));

        if self.verdict == Verdict::Allow {
            let wraps = probed.parts.first().is_some_and(|part| !takes_probe && !part.callers.is_empty());
            self.check_allowable(text, &action, wraps && !command.has_arguments())?;
            return Ok(vec![Scope { subject: Subject::Command(command.into()), risk }]);
        }
        let bare = || self.analyze(&format!("{} {PROBE}", command.name.replace('*', STAR)));
        command.forceful = risk == Risk::Destructive && !command.options.is_empty() && self.risk(&bare()) < risk;
        let by_tools = self.by_other_means(&command, head);
        Ok([Scope { subject: Subject::Command(command.into()), risk: Risk::Inspect }]
            .into_iter()
            .chain(by_tools)
            .collect())
    }

    /// The one command that `action` consists of. Its other parts must be ones that it launches.
    fn head<'p>(&self, action: &'p Action, text: &str) -> Result<Head<'p>, RuleError> {
        let Some((head, called)) = action.parts.iter().find_map(|part| Some((part, Called::own(part)?))) else {
            return refuse(format!("`{text}` names no program that a rule could cover. {FORMS}"));
        };
        let is_launched = |part: &Part| part.callers.iter().any(|caller| caller.name == called.name);
        let others = action.parts.iter().filter(|part| part.actor != Actor::Shell && !std::ptr::eq(*part, head));
        let Some(other) = others.clone().find(|part| !is_launched(part)) else {
            return Ok(Head::Command(head, called));
        };
        let runs_download =
            |effect: &Effect| matches!(effect, Effect::Act(act) if act.capability == capability::CODE_DOWNLOADED);
        if self.verdict != Verdict::Allow && other.effects.iter().any(runs_download) {
            return Ok(Head::DownloadedCode);
        }
        let (first, second) = (head.text.replace(STAR, "*"), other.text.replace(STAR, "*"));
        refuse(format!("A rule covers one command. Type `{first}` or `{second}`."))
    }

    fn spelled(&self, text: &str, head: &Part, called: &Called<'_>) -> Result<Command, RuleError> {
        let restored = |word: &Word| match word {
            Word::Exact(word) | Word::Glob(word) => Ok(plain(word, self.context.layout).replace(STAR, "*")),
            Word::Computed => refuse(format!("A word of `{text}` is only known when it runs. Put `*` in its place.")),
        };
        let name = called.name.replace(STAR, "*").replace(" ./", " ");
        let unknown =
            head.effects.iter().find_map(|effect| if let Effect::Unknown(why) = effect { Some(why) } else { None });
        if let Some(stem) = text.strip_suffix(":*")
            && (unknown.is_some() || stem.rsplit(' ').next().is_some_and(|word| word.starts_with('-')))
        {
            return refuse(format!("`{text}` is not a rule. Type `{stem} *`."));
        }
        if name.contains('$') || name.starts_with('*') {
            return refuse(format!("`{text}` doesn't begin with a program's name. {FORMS}"));
        }
        let mut operands = called.arguments.operands.iter().map(restored).collect::<Result<Vec<_>, _>>()?;
        // A subcommand that the gate doesn't know is read as an operand too.
        if let Some(first) = operands.first().filter(|first| name.ends_with(&format!(" {first}")) && unknown.is_some())
            && (operands.len() == 1 || first.contains('*'))
        {
            operands.remove(0);
        }
        let mut options = Vec::new();
        for (option, value) in &called.arguments.options {
            if option.contains(STAR) || !option.is_ascii() {
                return refuse(format!(
                    "An option in `{text}` holds a `*`. Type each option in full, or leave it out."
                ));
            }
            options.push((option.to_string(), value.as_ref().map(restored).transpose()?));
        }
        Ok(Command {
            text: text.into(),
            // `sudo` by itself is the name.
            privileged: is_privileged(head) && !head.callers.is_empty(),
            places: self.named_places(head),
            unlisted: is_unlisted(head),
            name,
            options,
            operands,
            ..Command::default()
        })
    }

    /// An operand with a `*` names the folder above it.
    fn named_places(&self, head: &Part) -> Vec<(Access, AbsPath)> {
        let place = |effect: &Effect| {
            let Effect::File(access, files) = effect else { return None };
            let literal = files.path.ancestors().find(|folder| !folder.contains(STAR))?;
            Some((*access, files.path.join(literal)))
        };
        head.effects.iter().filter_map(place).collect()
    }

    fn check_allowable(&self, text: &str, action: &Action, is_wrapper: bool) -> Result<(), RuleError> {
        if is_wrapper {
            let name = text.trim_end_matches(" *");
            return refuse(format!("`{name}` can run any command. Type the whole of one, such as `{name} make test`."));
        }
        let is_bare_name = !text.trim_end_matches(" *").contains(' ');
        let why = self.facts(action).iter().find_map(|fact| match fact.effect {
            _ if fact.part.actor == Actor::Inline => Some("it is code".to_owned()),
            Effect::Unknown(why) if why.is_merely_unreadable() || is_bare_name => None,
            Effect::Unknown(why) => Some(why.to_string().replace(STAR, "*")),
            Effect::Fetch(_) => None,
            Effect::File(..) if needs_exact(fact, self.context.layout) => Some("it deletes the whole project".into()),
            _ => needs_exact(fact, self.context.layout).then(|| "it can run any code".into()),
        });
        why.map_or(Ok(()), |why| refuse(format!("`{text}` can only be allowed from its own card: {why}.")))
    }

    /// Holding a command holds the tools that do the same, and the same package from any package manager.
    fn by_other_means(&self, command: &Command, head: &Part) -> Vec<Scope> {
        let is_whole = command.operands.is_empty() && (command.options.is_empty() || command.forceful);
        let acts =
            head.effects.iter().filter_map(|effect| if let Effect::Act(act) = effect { Some(act) } else { None });
        let other = |Scope { subject, risk }| match subject {
            Subject::Capability { package: Some(ref package), .. } => {
                (command.operands.len() == 1 && command.options.is_empty() && !package.contains(STAR))
                    .then_some(Scope { subject, risk })
            }
            Subject::Capability { .. } if is_whole && NAMES_FOR_AN_EFFECT.contains(&command.name.as_str()) => {
                Some(Scope { subject, risk })
            }
            Subject::Capability { name, .. } => {
                is_whole.then_some(Scope { subject: Subject::ToolCapability(name), risk })
            }
            _ => None,
        };
        acts.flat_map(Scope::capabilities).filter_map(other).filter(|_| !command.privileged).collect()
    }
}

/// Whether the gate knows neither the program of `part` nor its subcommand. An interpreter with no script is known.
fn is_unlisted(part: &Part) -> bool {
    let has_subcommand = matches!(&part.actor, Actor::Program(name) if name.contains(' '));
    part.effects.iter().any(|effect| match effect {
        Effect::Unknown(Unknown::Program(_)) => true,
        Effect::Unknown(Unknown::Code(_)) => has_subcommand,
        _ => false,
    })
}

enum Head<'a> {
    Command(&'a Part, Called<'a>),
    /// `curl … | sh`, in any of its spellings.
    DownloadedCode,
}

fn tool(text: &str) -> Result<Subject, RuleError> {
    if let Some((by, to)) = text.split_once(" to ") {
        return match to.contains('*') {
            true => refuse(format!("Name one recipient, or type `tool {by}` for all.")),
            false => Ok(Subject::Recipient { by: by.trim().into(), to: to.trim().to_lowercase() }),
        };
    }
    let instead = match text {
        "terminal" | "execute_code" => "the command",
        "read_file" | "search_files" => "`read PATH`",
        "write_file" | "patch" => "`edit PATH`",
        "web_extract" | "browser_navigate" => "`fetch HOST`",
        _ if text != "*" && text.trim_end_matches("_*").contains([' ', '*']) => {
            return refuse(format!("`{text}` is not a tool's name. Type one such as `tool mcp__github__*`."));
        }
        _ => return Ok(Subject::Tool(text.into())),
    };
    refuse(format!("`{text}` is judged by what it does. Type {instead} instead."))
}
