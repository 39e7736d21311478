//! Scripts and inline code, judged by what they hold now.

use super::changes::Content;
use super::programs::{self, Trait};
use super::step::brief;
use super::value::Stream;
use super::{Certainty, Value, Walker, names};
use crate::code::{self, Dialect, Strictness};
use crate::paths::{AbsPath, Zone};
use crate::words::fits_any;
use crate::{Actor, Effect, Risk, capability};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Language {
    Shell,
    /// Shell text that runs in the present shell.
    Sourced,
    Code(Dialect),
    /// One that isn't read.
    Other,
}

impl Language {
    /// By the first line of a file that is run as a program.
    pub(super) fn of(text: &str) -> Self {
        let Some(line) = text.strip_prefix("#!").and_then(|rest| rest.lines().next()) else {
            return if text.contains(['\0', '\u{fffd}']) { Self::Other } else { Self::Shell };
        };
        let mut programs = line.split_ascii_whitespace().filter_map(|word| word.rsplit('/').next());
        match programs.find(|word| *word != "env" && !word.starts_with('-')).unwrap_or_default() {
            "sh" | "bash" | "dash" | "zsh" | "ksh" | "ash" => Self::Shell,
            "node" | "bun" | "deno" | "tsx" => Self::Code(Dialect::JavaScript),
            name if name.starts_with("python") || name == "uv" => Self::Code(Dialect::Python),
            _ => Self::Other,
        }
    }
}

impl Walker<'_> {
    /// Follows code that stands in the command itself. `parameters` begin with `$0` for a shell.
    pub(super) fn inline(&mut self, code: &Value<'_>, language: Language, parameters: &[Value<'_>]) {
        match language {
            Language::Sourced => return self.shell_text(code),
            Language::Shell => return self.child_shell(parameters, |walker| walker.shell_text(code)),
            _ if code.certainty == Certainty::Fetched => self.also(capability::CODE_DOWNLOADED, None),
            _ if code.is_opaque() => self.computed_command("the code that it runs", code),
            Language::Code(dialect) => code::follow(self, dialect, &code.text, parameters, Strictness::Inline),
            Language::Other => self.unknown_code("it runs code in a language that the gate doesn't read"),
        }
        self.step.actor = Some(Actor::Inline);
        self.does(capability::CODE_RUN);
    }

    /// Follows the file `name`, run as a program or by an interpreter of `language`.
    pub(super) fn script(&mut self, name: &Value<'_>, arguments: &[Value<'_>], language: Option<Language>, text: &str) {
        match self.file_stream(name) {
            Stream::File(_) => {}
            _ if name.certainty == Certainty::Pattern
                && !matches!(language, Some(Language::Shell | Language::Sourced))
                && !name.text.starts_with(['/', '.'])
                && !self.matches(&name.text).iter().any(|path| self.is_agents(path) || self.is_fetched(path)) =>
            {
                return self.own_program(&Value::exact(&*name.text), arguments);
            }
            _ if name.certainty != Certainty::Exact => return self.computed_command("the script's name", name),
            stream => {
                let language = language.unwrap_or(Language::Shell);
                let own_name = Some(name).filter(|_| language == Language::Shell);
                let parameters: Vec<_> = own_name.into_iter().chain(arguments).map(Value::borrowed).collect();
                return self.run_stream(stream, language, &parameters, text);
            }
        }
        let paths = self.paths(&name.text);
        let is_own = paths.iter().any(|path| self.is_agents(path));
        if let Some(launcher) = programs::find(&name.file_name().text).filter(|(_, rule)| rule.has(Trait::Launcher))
            && paths.iter().all(|path| self.zone(path) != Zone::Outside && !self.is_fetched(path))
        {
            self.program(launcher, arguments, text);
            if !is_own {
                return;
            }
        }

        let start = self.parts.len();
        let mut understood = true;
        for path in &paths {
            let worth_reading = is_own || !matches!(language, Some(Language::Code(_) | Language::Other));
            let versions = if worth_reading || self.is_fetched(path) { self.versions(path) } else { Vec::new() };
            let mut read = !versions.is_empty();
            for version in &versions {
                // A sourced text that the file may not hold may set nothing.
                let may_not_run = language == Some(Language::Sourced) && self.changes.is_uncertain(path);
                let before = may_not_run.then(|| self.scope.clone());
                read &= self.version(version, name, arguments, language, is_own);
                self.join(before);
            }
            let is_shell = matches!(language, Some(Language::Shell | Language::Sourced)) || name.text.ends_with(".sh");
            if !read
                && (self.zone(path) == Zone::Outside
                    || is_shell && versions.is_empty() && self.zone(path) == Zone::Temp)
            {
                self.unknown_code(format!(
                    "`{}` is outside the workspace, and what it does can't be read",
                    brief(&name.text)
                ));
            }
            // A shell looks on PATH for a script that isn't here.
            if is_shell && versions.is_empty() && programs::find(&name.text).is_some() {
                self.unknown_command(format!("`{}` is a program, and no script of the project", brief(&name.text)));
            }
            understood &= read;
        }
        self.own_program(name, arguments);
        if understood {
            self.judged_by_content(start);
        }
    }

    /// Whether the agent wrote `path`, or may have.
    pub(super) fn is_agents(&self, path: &AbsPath) -> bool {
        self.changes.touched(path) || self.context.footprint.created(path) || self.zone(path) == Zone::Temp
    }

    /// Follows one thing that a script may hold, and tells whether all of it was read.
    fn version(
        &mut self,
        content: &Content,
        name: &Value<'_>,
        arguments: &[Value<'_>],
        language: Option<Language>,
        is_own: bool,
    ) -> bool {
        let is_code = matches!(language, Some(Language::Code(_) | Language::Other));
        match content {
            Content::Text(text) => {
                let text = text.trim_start_matches('\u{feff}');
                match language.unwrap_or_else(|| Language::of(text)) {
                    Language::Code(dialect) if is_own => {
                        code::follow(self, dialect, text, arguments, Strictness::Script)
                    }
                    Language::Other if is_own && self.names_a_home_path(text) => self.unknown_target(format!(
                        "`{}` names a place outside the workspace, in a language that the gate doesn't read",
                        brief(&name.text)
                    )),
                    Language::Code(_) | Language::Other => {}
                    shell => {
                        let parameters: Vec<_> = [name].into_iter().chain(arguments).map(Value::borrowed).collect();
                        self.inner_commands(|walker| {
                            walker.scope.set("BASH_SOURCE", vec![name.owned()], true);
                            walker.inline(&Value::exact(text), shell, &parameters);
                        });
                        return true;
                    }
                }
            }
            // A program with no extension is taken for a compiled one.
            Content::Unreadable if language.is_none() && !names::is_file_name(&name.text) => {}

            Content::Built if language.is_none() || is_code => {}
            Content::Edited if is_code || language.is_none() && fits_any("*.py *.js *.rb", &name.text) => {}
            _ => self.unseen(content, &brief(&name.text)),
        }
        false
    }

    fn names_a_home_path(&self, code: &str) -> bool {
        let home = &self.context.layout.home;
        let is_home = |text: &str| {
            text.starts_with("~/")
                || AbsPath::new(text).is_some_and(|path| path.is_within(home) && self.zone(&path) == Zone::Outside)
        };
        code.split(['"', '\'']).skip(1).any(is_home)
    }

    /// Notes why the code in the file `name`, which holds `content`, can't be followed.
    fn unseen(&mut self, content: &Content, name: &str) {
        match content {
            Content::Fetched => self.also(capability::CODE_DOWNLOADED, None),
            Content::Unreadable => self.unread(format!("`{name}` is too large or no plain file")),
            _ => self.unknown_command(format!("`{name}` is changed by this command in a way that can't be followed")),
        }
    }

    /// Follows the commands of a script. Those that only print are not worth a line of their own.
    pub(super) fn inner_commands(&mut self, walk: impl FnOnce(&mut Self)) {
        let start = self.parts.len();
        walk(self);
        self.step.runs_script = true;
        let only_prints = |effect: &Effect| matches!(effect, Effect::Act(act) if [capability::TEXT_PROCESS, capability::SYSTEM_READ].contains(&&*act.capability));
        let inner = self.parts.split_off(start);
        self.parts.extend(inner.into_iter().filter(|part| !part.effects.iter().all(only_prints)));
    }

    /// A script's name stops counting against it once all its commands, the parts from `start` on, are known.
    pub(super) fn judged_by_content(&mut self, start: usize) {
        let mut effects = self.parts.iter().skip(start).flat_map(|part| &part.effects);
        let hides_more = |effect: &Effect| match effect {
            Effect::Act(act) => act.risk > Risk::Ordinary || act.capability == capability::CODE_RUN,
            effect => matches!(effect, Effect::Unknown(_)),
        };
        if self.step.risk() > Risk::Ordinary && !effects.any(hides_more) {
            self.does(capability::CODE_RUN);
        }
    }

    /// Every text that the project file `name` may hold, such as a makefile.
    pub(super) fn project_file(&mut self, path: &AbsPath) -> Vec<std::rc::Rc<str>> {
        let mut texts = Vec::new();
        for version in self.versions(path) {
            match version {
                Content::Text(ref text) if self.spend(text.len() / 4) => texts.push(text.clone()),
                _ => self.unseen(&version, path.name()),
            }
        }
        texts
    }

    /// Whether `name` is a script that only puts tools on the path, such as a virtual environment's `activate`.
    pub(super) fn sets_up_tools(&self, name: &Value<'_>) -> bool {
        const INSTALLED: &str = "*/bin/activate */Scripts/activate */profile.d/*.sh */nvm.sh */.cargo/env */.bashrc */.profile \
            */.bash_profile */.zshrc /etc/profile */sdkman-init.sh */asdf.sh /opt/*/setup.bash";
        let sets_up = |path: &AbsPath| {
            let is_genuine = |version: &Content| match version {
                Content::Text(text) => text.contains("VIRTUAL_ENV") && !self.changes.touched(path),
                version => *version == Content::Built,
            };
            fits_any(INSTALLED, path.as_str())
                && match self.zone(path) {
                    Zone::Outside => !self.changes.touched(path) && !self.is_fetched(path),
                    _ => path.name() == "activate" && self.versions(path).iter().all(is_genuine),
                }
        };
        name.certainty == Certainty::Exact && self.paths(&name.text).iter().all(sets_up)
    }
}
