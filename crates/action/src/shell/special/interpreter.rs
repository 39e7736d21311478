//! Shells and interpreters: where each takes its program from.

use crate::code::{self, Dialect};
use crate::shell::changes::Content;
use crate::shell::programs::{self, Invocation, Trait};
use crate::shell::script::Language;
use crate::shell::{Certainty, Role, Value, Walker};
use crate::words::{fits_any, listed};
use crate::{Actor, capability};

impl Walker<'_> {
    /// Follows the script among `operands`, or else the program on the standard input.
    fn interpret(&mut self, call: &Invocation<'_>, operands: &[Value<'_>], language: Language) {
        match operands.split_first() {
            Some((name, arguments)) if name.text != "-" => {
                self.step.actor = Some(Actor::Program(format!("{} {}", call.title, name.text).into()));
                self.script(name, arguments, Some(language), call.text);
            }
            _ => self.run_stream(self.stdin.clone(), language, operands.get(1..).unwrap_or_default(), call.text),
        }
    }

    pub(super) fn shell(&mut self, call: &Invocation<'_>) {
        let start = self.parts.len();
        match call.operands.split_first() {
            Some((first, _)) if first.text.starts_with('+') => self.computed_command("what the shell runs", first),
            _ if call.flag("-n") && !call.flag("-i") => self.does(capability::LINT_RUN),
            Some((code, parameters)) if call.flag("-c") => self.inline(code, Language::Shell, parameters),
            Some((name, _)) if name.text != "-" && !call.flag("-s") => {
                self.interpret(call, &call.operands, Language::Shell)
            }
            _ => {
                let given = call.operands.iter().filter(|word| word.text != "-").cloned();
                let parameters: Vec<_> = [Value::exact("sh")].into_iter().chain(given).collect();
                self.run_stream(self.stdin.clone(), Language::Shell, &parameters, call.text);
            }
        }
        if self.step.act.is_none() {
            self.hand_over(start);
        }
    }

    pub(super) fn python(&mut self, call: &Invocation<'_>) {
        let language = Language::Code(Dialect::Python);
        // All that follows `-c code` or `-m module` belongs to that program.
        let own = |word: &Value<'_>| {
            word.text.starts_with('-')
                && !word.text.starts_with("--")
                && !word.text.starts_with("-W")
                && !word.text.starts_with("-X")
        };
        let ahead = call.arguments.len() - call.operands.len();
        let found =
            call.arguments.iter().enumerate().take(ahead).filter(|(_, word)| own(word)).find_map(|(index, word)| {
                let (flags, attached) = word.text.split_at(word.text.find(['c', 'm'])? + 1);
                let next = index + 1 + usize::from(attached.is_empty());
                let value =
                    if attached.is_empty() { call.arguments.get(index + 1)?.borrowed() } else { word.piece(attached) };
                Some((flags.ends_with('c'), value, call.arguments.get(next..)?))
            });
        match found {
            Some((true, code, arguments)) => self.inline(&code, language, arguments),
            Some((false, module, arguments)) => self.module(&module, arguments, call.text),
            None if call.flag("-V") => self.does(capability::SYSTEM_READ),
            None => self.interpret(call, &call.operands, language),
        }
    }

    fn module(&mut self, module: &Value<'_>, arguments: &[Value<'_>], text: &str) {
        let Some(name) = module.known() else { return self.computed_command("the module's name", module) };
        let tool = programs::find(&name.replace('_', "-")).filter(|(_, rule)| rule.has(Trait::Tool));
        let file = format!("{}.py", name.replace('.', "/"));
        match programs::find(&format!("py:{name}")).or(tool) {
            _ if self.paths(&file).iter().any(|path| self.is_agents(path) && !self.versions(path).is_empty()) => {
                self.script(&Value::exact(file), arguments, Some(Language::Code(Dialect::Python)), text);
            }
            Some(program) => return self.program(program, arguments, text),
            None => self.own_program(&module.piece(&name.replace('.', " ")), arguments),
        }
        self.step.actor = Some(Actor::Program(format!("python -m {name}").into()));
    }

    /// Node.js, and the runtimes that take its options.
    pub(super) fn node(&mut self, call: &Invocation<'_>) {
        let language = Language::Code(Dialect::JavaScript);
        for preloaded in call.values("-r") {
            if preloaded.text.starts_with("data:") {
                self.also(capability::CODE_INJECT, None);
            } else if preloaded.text.starts_with(['.', '/', '$']) {
                self.script(preloaded, &[], Some(language), call.text);
            }
        }
        match (call.value("-e"), call.operands.split_first()) {
            (Some(code), _) => self.inline(code, language, &call.operands),
            (None, Some((code, arguments))) if call.flag("-p") || call.title == "deno eval" => {
                self.inline(code, language, arguments)
            }
            (None, Some((url, _))) if fits_any("http*://* npm:* jsr:*", &url.text) => {
                self.also(capability::CODE_DOWNLOADED, None)
            }
            _ if call.flag("--run") => self.package_script(call),
            _ if call.flag("--test") => {}
            _ => self.interpret(call, &call.operands, language),
        }
    }

    /// Perl, Ruby and PHP, and the interpreters whose code isn't read at all.
    pub(super) fn one_liner(&mut self, call: &Invocation<'_>) {
        if matches!(call.arguments, [only] if only.text == "-v") {
            return self.does(capability::SYSTEM_READ);
        }
        if !call.flag("-e") {
            return if self.step.act.is_none() {
                self.interpret(call, &call.operands, Language::Other)
            };
        }
        for code in call.values("-e").chain(call.values("-M")) {
            if code.certainty == Certainty::Fetched {
                self.also(capability::CODE_DOWNLOADED, None);
            } else if code.is_opaque()
                || !listed("perl ruby php", &call.title)
                || !code::only_computes(&code.text, &call.title)
            {
                self.unknown_code("its code may do more than compute and print");
            }
        }
        self.does(capability::CODE_RUN);
        self.step.actor = Some(Actor::Inline);
        for name in &call.operands {
            if name.text.contains(['|', '>', '<']) {
                self.computed_target("what it opens", name);
            }
            self.operand(Role::Read, name);
            if call.has(Trait::InPlace) {
                self.write(name, false, Some(Content::Edited));
            }
        }
    }

    /// PowerShell and `cmd`. Their languages are not read, beyond one plain call of a program that means the same there.
    pub(super) fn windows_shell(&mut self, call: &Invocation<'_>) {
        const SAME: &str =
            "git npm node python dotnet cargo go echo get-childitem get-content get-location get-date dir";
        let flag = call.arguments.iter().position(|word| listed("-c -command /c //c", &word.text.to_ascii_lowercase()));
        let (before, after) = call.arguments.split_at(flag.unwrap_or(0));
        let code = Value::joined(after.iter().skip(1));
        let words: Vec<_> = code.text.split_ascii_whitespace().map(Value::glob).collect();
        let is_plain = code.certainty == Certainty::Exact
            && code.text.chars().all(|letter| letter.is_ascii_alphanumeric() || " -_./:=*".contains(letter));
        let plain_start = before
            .iter()
            .all(|word| listed("-noprofile -nologo -noninteractive /d /s", &word.text.to_ascii_lowercase()));
        match words.first() {
            Some(name)
                if flag.is_some() && is_plain && plain_start && listed(SAME, &name.text.to_ascii_lowercase()) =>
            {
                self.launch(&words, call.text)
            }
            _ if call.arguments.iter().any(|word| fits_any("-e -ec -enc*", &word.text.to_ascii_lowercase())) => {
                self.unknown_command("the command that it runs is encoded")
            }
            // A shell's line is made of commands, any of which could be one that the gate would hold.
            _ if flag.is_some() => {
                self.unknown_command(format!("the gate doesn't read the commands of `{}`", call.title))
            }
            _ => self.unknown_code(format!("the gate doesn't read the language of `{}`", call.title)),
        }
    }
}
