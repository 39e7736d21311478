//! Finds out what a command's first word stands for, and follows the commands that other commands launch.

use super::programs::{self, Trait};
use super::scope::ARGUMENTS;
use super::script::Language;
use super::step::brief;
use super::syntax::Failed;
use super::value::Stream;
use super::{Certainty, Role, Value, Walker};
use crate::paths::{AbsPath, Extent, Zone};
use crate::words::{fits_any, listed};
use crate::{Access, Actor, Effect, Unknown, capability};

/// The folders in which a project keeps the tools that it installed.
const TOOL_FOLDERS: [&str; 5] = ["node_modules/.bin", ".venv/bin", "venv/bin", ".venv/Scripts", "vendor/bin"];

/// The name under which the tables know the program `file`: `python` for `Python3.12.exe`.
fn table_name(file: &str) -> String {
    let name = file.to_ascii_lowercase();
    let name = [".exe", ".cmd", ".bat"].iter().find_map(|extension| name.strip_suffix(extension)).unwrap_or(&name);
    let unversioned = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.' || letter == '-');
    let family = name.split_once('.').map(|(family, _)| family).filter(|family| *family == "mkfs");
    family.unwrap_or(if programs::find(name).is_some() { name } else { unversioned }).into()
}

impl Walker<'_> {
    /// Follows `words` as the shell runs them. `text` is the whole command as written.
    pub(super) fn command(&mut self, words: &[Value<'_>], text: &str) -> Failed {
        let (name, arguments) = words.split_first()?;
        if let Some(failed) = name.known().and_then(|name| self.builtin(name, arguments, text)) {
            return failed;
        }
        let known = name.known().and_then(|name| programs::find(name).or_else(|| programs::find(&table_name(name))));
        match known.filter(|(_, rule)| !rule.has(Trait::Launcher) || !name.text.contains('.')) {
            Some(program) => self.program(program, arguments, text),
            None => self.unlisted(name, arguments, text),
        }
        None
    }

    /// Follows `words` as another program runs them.
    pub(super) fn launch(&mut self, words: &[Value<'_>], text: &str) {
        let (outer, start) = (std::mem::take(&mut self.step), self.parts.len());
        self.nested(|walker| walker.subshell(|walker| drop(walker.command(words, text))));
        self.hand_over(start);
        for effect in std::mem::replace(&mut self.step, outer).into_effects() {
            self.effect(effect);
        }
    }

    /// Follows a command that code runs. With `lenient`, what can't be worked out is left out.
    pub(crate) fn launch_from_code(&mut self, words: &[Value<'_>], text: &str, lenient: bool) {
        let (start, stdin) = (self.parts.len(), std::mem::replace(&mut self.stdin, Stream::Opaque));
        let before = self.step.effects.len();
        self.perhaps(|walker| walker.launch(words, text));
        self.stdin = stdin;
        if lenient {
            self.step.effects.truncate(before);
            for part in self.parts.iter_mut().skip(start) {
                part.effects.retain(|effect| !matches!(effect, Effect::Unknown(_)));
            }
        }
    }

    fn unlisted(&mut self, name: &Value<'_>, arguments: &[Value<'_>], text: &str) {
        let is_path = name.text.contains(['/', '\\']);
        if let Some(program) = name.known().filter(|_| is_path).and_then(|path| self.installed(path)) {
            return self.program(program, arguments, text);
        }
        self.part(
            text,
            || Actor::Program(name.text.to_string().into()),
            |walker| {
                walker.takes(arguments);
                match arguments {
                    _ if name.certainty == Certainty::Fetched => walker.also(capability::CODE_DOWNLOADED, None),
                    _ if name.certainty != Certainty::Exact => walker.computed_command("the program's name", name),
                    _ if is_path => walker.script(name, arguments, None, text),
                    [only] if listed("--version -version --help -V", &only.text) => {
                        walker.does(capability::SYSTEM_READ)
                    }
                    _ if walker.project_has_tool(&name.text) => walker.own_program(name, arguments),
                    _ if walker.takes_download() => {
                        walker.unknown_command(format!("`{}` may run the download that it is given", brief(&name.text)))
                    }
                    _ => walker.unknown(Unknown::Program(brief(&name.text).into_owned().into())),
                }
            },
        );
        self.print(|walker| walker.stdin.changed());
    }

    /// The known program at `path`, if that is a place where programs are installed.
    fn installed(&self, path: &str) -> Option<(&'static str, &'static programs::Rule)> {
        let (folder, file) = path.rsplit_once(['/', '\\'])?;
        let program = programs::find(&table_name(file))?;
        let is_installed = |real: &AbsPath| match self.zone(real) {
            _ if self.is_fetched(real) || self.changes.touched(real) => false,
            Zone::Outside => true,
            _ => fits_any("*/node_modules/* *env*/bin/* *env*/Scripts/* */vendor/bin/* */.tox/*", real.as_str()),
        };
        let real = self.paths(path);
        // A link under a harmless name may lead to any program.
        let linked = real.first().and_then(|real| programs::find(&table_name(real.name())));
        let in_bin = folder.ends_with("bin") || folder.ends_with("Scripts") || path.ends_with(".exe");
        let renamed = real.iter().any(|real| real.name() != file) && !fits_any("/* *node_modules/* *env*/*", path);
        real.iter().all(is_installed).then_some(if renamed { linked? } else { program }).filter(|_| in_bin || renamed)
    }

    /// Whether the project has installed a tool called `name`.
    pub(super) fn project_has_tool(&self, name: &str) -> bool {
        let mut folders = self.folders().iter().flat_map(|folder| folder.ancestors().map(|above| folder.join(above)));
        folders.any(|folder| {
            let has = |tools| self.context.disk.entry(folder.join(&format!("{tools}/{name}")).as_str()).is_some();
            self.zone(&folder) == Zone::Workspace && TOOL_FOLDERS.into_iter().any(has)
        })
    }

    /// A program of the project whose code isn't read. Its name and its first argument may still give it away.
    pub(super) fn own_program(&mut self, name: &Value<'_>, arguments: &[Value<'_>]) {
        self.task(&name.file_name());
        let is_plain = self.step.act.as_ref().is_some_and(|act| act.capability == capability::CODE_RUN);
        if let Some(verb) = arguments
            .first()
            .filter(|verb| is_plain && verb.certainty == Certainty::Exact && !verb.text.contains(['/', '.', ' ']))
        {
            self.task(verb);
        }
        arguments.iter().for_each(|argument| self.operand(Role::Input, argument));
        self.works_here(true);
    }

    /// Runs `walk` in a new shell whose parameters are `$0` and those after it.
    pub(super) fn child_shell(&mut self, parameters: &[Value<'_>], walk: impl FnOnce(&mut Self)) {
        self.subshell(|walker| {
            walker.scope.keep_exported(true);
            walker.scope.set("0", parameters.iter().take(1).map(Value::owned).collect(), false);
            // A first word that may be none, or several, leaves the place of each other one open.
            let rest = match parameters.first() {
                Some(first) if first.certainty >= Certainty::Words => vec![Value::new("$@", first.certainty)],
                _ => parameters.iter().skip(1).map(Value::owned).collect(),
            };
            walker.scope.set(ARGUMENTS, rest, false);
            walk(walker);
        });
    }

    /// Follows `code` as shell text, if it is known.
    pub(super) fn shell_text(&mut self, code: &Value<'_>) {
        match code.certainty {
            Certainty::Exact => self.source(&code.text),
            Certainty::Fetched => self.also(capability::CODE_DOWNLOADED, None),
            _ => {
                self.computed_command("the command that it runs", code);
                // What can be read of it may still be denied.
                self.source(&code.text);
            }
        }
    }

    /// Follows the program that an interpreter reads from `stream`.
    pub(super) fn run_stream(&mut self, stream: Stream, language: Language, arguments: &[Value<'_>], text: &str) {
        let stdin = std::mem::replace(&mut self.stdin, Stream::Opaque);
        match stream {
            Stream::Text(code) => {
                self.step.code = Some(code.clone());
                self.inline(&Value::exact(&*code), language, arguments);
            }
            Stream::File(name) => {
                // A shell's parameters begin with its own name.
                let arguments = arguments.get(usize::from(language == Language::Shell)..).unwrap_or_default();
                self.script(&Value::exact(&*name), arguments, Some(language), text);
            }
            Stream::Fetched(_) => self.also(capability::CODE_DOWNLOADED, None),
            Stream::Empty => self.unknown_command("it opens a prompt, at which anything can be typed"),
            Stream::Lines(_) | Stream::Numbered | Stream::Opaque => {
                self.unknown_command("the code that it runs comes from another command")
            }
        }
        self.stdin = stdin;
    }

    /// Follows commands that run in a container or on another machine, whose paths are not this machine's.
    pub(super) fn elsewhere(&mut self, walk: impl FnOnce(&mut Self)) {
        let is_remote = self.step.act.as_ref().is_some_and(|act| act.capability == capability::REMOTE_RUN);
        let (start, changes) = (self.parts.len(), std::mem::take(&mut self.changes));
        walk(self);
        self.changes = changes;
        let lost = capability::act(if is_remote { capability::REMOTE_DELETE } else { capability::CONTAINER_DELETE });
        let layout = self.context.layout;
        for part in self.parts.iter_mut().skip(start) {
            let translated = part.effects.drain(..).filter_map(|effect| match effect {
                Effect::File(Access::Delete, files)
                    if is_remote || files.extent != Extent::One && layout.zone(&files.path) != Zone::Temp =>
                {
                    lost.clone().map(Effect::Act)
                }
                Effect::File(Access::List | Access::Write | Access::Delete, _) => None,
                effect => Some(effect),
            });
            part.effects = translated.collect();
        }
    }
}
