//! The commands that the shell carries out itself.

use super::programs;
use super::scope::ARGUMENTS;
use super::syntax::Failed;
use super::value::Stream;
use super::{Certainty, Role, Value, Walker};
use crate::paths::Zone;
use crate::words::listed;
use crate::{Actor, capability};

/// The name under which the folders of `pushd` are kept.
const STACK: &str = "(folders)";

fn operands<'a>(arguments: &'a [Value<'a>]) -> impl Iterator<Item = &'a Value<'a>> + Clone {
    arguments.iter().filter(|argument| !argument.text.starts_with('-') || argument.text == "-")
}

impl Walker<'_> {
    /// Follows the builtin `name`; `None` if there is no such.
    pub(super) fn builtin(&mut self, name: &str, arguments: &[Value<'_>], text: &str) -> Option<Failed> {
        if listed("pushd popd dirs jobs umask ulimit times alias hash shopt trap set", name)
            || name == "cd" && operands(arguments).any(|folder| folder.text == "-")
        {
            self.print(|_| Stream::Opaque);
        }
        match name {
            ":" | "true" | "false" | "wait" | "jobs" | "fg" | "bg" | "disown" | "umask" | "ulimit" | "times"
            | "dirs" | "deactivate" => {}
            "test" | "[" => {
                self.subscripts(arguments);
                self.looks("test", text);
            }
            "cd" | "pushd" | "popd" => return Some(self.change_folder(name, arguments)),
            "pwd" if self.stdout.is_none() => self.looks("pwd", text),
            "pwd" => self.print(|walker| match walker.folders() {
                [folder] => Stream::line(&Value::exact(folder.as_str())),
                _ => Stream::Opaque,
            }),
            "echo" | "printf" => self.echo(name, arguments, text),
            "eval" => self.shell_text(&Value::joined(arguments)),
            "source" | "." => self.part(
                text,
                || Actor::Program("source".into()),
                |walker| {
                    walker.takes(arguments);
                    walker.source_file(arguments, text);
                },
            ),
            "trap" => {
                if let Some(code) =
                    operands(arguments).next().filter(|code| code.text != "-" && operands(arguments).count() > 1)
                {
                    self.trap(code, arguments);
                }
            }
            "command" | "builtin" | "exec" => return Some(self.prefixed(name, arguments, text)),
            "read" | "mapfile" | "readarray" | "getopts" => self.read_into(name, arguments),
            "set" => self.set(arguments),
            "shift" => {
                let count = arguments.first().map_or(Some(1), |count| count.known()?.parse().ok());
                let mut all = self.variable(ARGUMENTS);
                match count.filter(|_| {
                    all.iter().all(|value| value.certainty < Certainty::Words && value.certainty != Certainty::Pattern)
                }) {
                    Some(count) if count <= all.len() => drop(all.drain(..count)),
                    Some(_) => {}
                    None => all = vec![Value::new("$@", Certainty::Words)],
                }
                self.scope.set(ARGUMENTS, all, false);
            }
            "unset" => {
                self.subscripts(arguments);
                for name in operands(arguments) {
                    let variable = name.text.split('[').next().unwrap_or_default();
                    self.scope.restore(&format!("{variable}()"), None);
                    self.forget(variable);
                }
            }
            "let" => {
                self.subscripts(arguments);
                arguments.iter().for_each(|sum| self.arithmetic_targets(&sum.text));
            }
            "export" | "readonly" => operands(arguments).for_each(|pair| self.assign_pair(pair, true)),
            // Only a plain `local` is known to end with its function.
            "declare" | "local" | "typeset" => operands(arguments).for_each(|pair| self.assign_passing(pair, true)),
            "shopt" if !arguments.iter().any(|option| option.is_opaque() || listed(RISKY_OPTIONS, &option.text)) => {}
            "alias" | "hash" | "unalias"
                if operands(arguments).all(|name| name.known().is_some_and(|name| !name.contains(['=', '/']))) => {}
            "alias" | "hash" | "shopt" | "enable" | "fc" | "bind" | "complete" | "compgen" => {
                self.unknown_command(format!("`{name}` changes what later commands mean"));
            }
            _ => return None,
        }
        Some(None)
    }

    /// Adds the part of a builtin that only looks at something.
    pub(super) fn looks(&mut self, name: &'static str, text: &str) {
        self.part(text, || Actor::Program(name.into()), |walker| walker.does(capability::SYSTEM_READ));
    }

    fn change_folder(&mut self, name: &str, arguments: &[Value<'_>]) -> Failed {
        let before = self.scope.clone();
        let here = self.variable("PWD");
        let mut stack = if self.scope.get(STACK).is_some() { self.variable(STACK) } else { Vec::new() };
        let target = match (name, operands(arguments).next()) {
            ("popd", None) if arguments.is_empty() => stack.pop(),
            ("cd", None) => Some(self.home()),
            ("cd", Some(target)) if target.text == "-" => self.variable("OLDPWD").pop(),
            ("cd" | "pushd", Some(target))
                if !target.text.starts_with(['+', '-']) && (name == "cd" || arguments.len() == 1) =>
            {
                Some(target.owned())
            }
            _ => None,
        };
        let sure = self.enter(&target.unwrap_or(Value::opaque("OLDPWD")))
            && operands(arguments).count() <= 1
            && arguments.iter().all(|word| !word.text.starts_with('-') || listed("- -- -L -P", &word.text))
            && !self.had_carriage_returns;
        if self.folders().iter().any(|folder| self.zone(folder) != Zone::Workspace) {
            self.list(&Value::exact("."));
        }
        if name != "cd" {
            stack.extend(here.iter().filter(|_| name == "pushd").cloned());
            self.scope.set(STACK, stack, false);
        }
        self.scope.restore("PWD", None);
        self.scope.set("OLDPWD", here, false);
        (!sure).then_some(before)
    }

    fn echo(&mut self, name: &str, arguments: &[Value<'_>], text: &str) {
        if let [flag, rest @ ..] = arguments
            && name == "printf"
            && flag.text.starts_with("-v")
        {
            self.subscripts(arguments);
            let attached = flag.text.get(2..).filter(|name| !name.is_empty());
            return self.forget(attached.or(rest.first().map(|name| &*name.text)).unwrap_or_default());
        }
        let title = if name == "echo" { "echo" } else { "printf" };
        self.part(
            text,
            || Actor::Program(title.into()),
            |walker| {
                walker.takes(arguments);
                walker.does(capability::TEXT_PROCESS);
            },
        );
        self.print(|_| {
            let is_flag = |word: &&Value<'_>| {
                word.text
                    .strip_prefix('-')
                    .is_some_and(|flags| !flags.is_empty() && flags.bytes().all(|flag| b"neE".contains(&flag)))
            };
            let flags: String = arguments.iter().take_while(is_flag).map(|flag| &*flag.text).collect();
            let line = Value::joined(arguments.iter().skip_while(is_flag));
            let end = if flags.contains('n') { "" } else { "\n" };
            let printed = match line.certainty {
                Certainty::Exact if name == "printf" => printf(arguments),
                // Whether a plain `echo` reads escapes depends on the shell.
                Certainty::Exact if !has_escape(&line.text) => Some(format!("{}{end}", line.text)),
                Certainty::Exact if !flags.contains('e') || flags.contains('E') => None,
                Certainty::Exact => unescape(&line.text).map(|text| text + end),
                Certainty::Pattern if name == "printf" || arguments.len() > 1 => None,
                _ => return Stream::line(&line),
            };
            printed.map_or(Stream::Opaque, |text| Stream::Text(text.into()))
        });
    }

    /// A trap runs later, when the folder and the variables may be others.
    fn trap(&mut self, code: &Value<'_>, arguments: &[Value<'_>]) {
        if arguments.iter().any(|signal| listed("DEBUG RETURN", &signal.text.to_ascii_uppercase())) {
            self.unknown_command("a trap runs ahead of later commands");
        }
        self.subshell(|walker| walker.perhaps(|walker| walker.shell_text(code)));
        self.traps.push(code.owned());
    }

    /// Follows the traps that were set after the first `earlier`, as the shell ends.
    pub(super) fn run_traps(&mut self, earlier: usize) {
        let start = self.parts.len();
        for code in self.traps.split_off(earlier) {
            self.perhaps(|walker| walker.shell_text(&code));
        }
        let again = self.parts.split_off(start);
        let new: Vec<_> = again.into_iter().filter(|part| !self.parts.contains(part)).collect();
        self.parts.extend(new);
    }

    fn prefixed(&mut self, name: &str, arguments: &[Value<'_>], text: &str) -> Failed {
        let flags = arguments.iter().take_while(|word| word.text.starts_with('-')).count();
        let (flags, words) = arguments.split_at(flags);
        let has = |letters: &[char]| flags.iter().any(|flag| flag.text.contains(letters));
        if name == "command" && has(&['v', 'V']) {
            self.program(programs::find("which")?, words, text);
        } else if has(&['a']) {
            self.unknown_command("it runs a program under another name");
        } else if name == "exec" && words.is_empty() && text.contains(['<', '>']) {
            // Its redirections last, so later commands read and write what can't be seen.
            self.print(|_| Stream::Opaque);
            self.redirected_for_good = true;
        } else {
            return self.nested(|walker| walker.command(words, text));
        }
        None
    }

    fn read_into(&mut self, name: &str, arguments: &[Value<'_>]) {
        self.subscripts(arguments);
        if name != "read" && arguments.iter().any(|option| option.text.starts_with('-') && option.text.contains('C')) {
            self.unknown_command("it runs a command for each line");
        }
        let is_plain = name == "read"
            && arguments.iter().all(|word| !word.text.starts_with('-') || listed("-r -d -rd", &word.text));
        let names: Vec<_> = operands(arguments).filter(|name| !name.text.is_empty()).collect();
        for variable in names.iter().map(|name| &*name.text).chain(["REPLY", "OPTARG", "MAPFILE"]) {
            match is_plain && names.len() == 1 && variable != "REPLY" {
                true => self.assign(variable, vec![self.stdin.any_line(variable)], false),
                false => self.forget(variable),
            }
        }
        self.stdin = self.stdin.filtered();
    }

    fn set(&mut self, arguments: &[Value<'_>]) {
        if arguments.is_empty() {
            return self.print_environment();
        }
        let mut rest = arguments;
        while let [flag, tail @ ..] = rest
            && flag.text.starts_with(['-', '+'])
        {
            let named = tail.first().filter(|_| flag.text.ends_with('o'));
            if flag.is_opaque() || flag.text.contains('k') || named.is_some_and(|name| name.text == "keyword") {
                self.unknown_command("`set` changes what later commands mean");
            }
            if flag.text != "--"
                && (flag.text.len() == 1
                    || !flag.text.bytes().skip(1).all(|letter| b"abefhmnptuvxBCEHPTo".contains(&letter)))
            {
                return self.scope.set(ARGUMENTS, vec![Value::new("$@", Certainty::Words)], false);
            }
            rest = tail.get(usize::from(named.is_some())..).unwrap_or_default();
            if flag.text == "--" {
                return self.scope.set(ARGUMENTS, rest.iter().map(Value::owned).collect(), false);
            }
        }
        if !rest.is_empty() {
            self.scope.set(ARGUMENTS, rest.iter().map(Value::owned).collect(), false);
        }
    }

    /// Bash expands the subscript of an array wherever a builtin takes a variable's name, quoted or not.
    pub(super) fn subscripts(&mut self, values: &[Value<'_>]) {
        let hides_command = |value: &Value<'_>| {
            value.text.split_once('[').is_some_and(|(_, rest)| rest.contains("$(") || rest.contains('`'))
        };
        if values.iter().any(|value| !value.is_opaque() && hides_command(value)) {
            self.unknown_command("a command hides in an array's subscript");
        }
    }

    fn source_file(&mut self, arguments: &[Value<'_>], text: &str) {
        let Some((name, rest)) = arguments.split_first() else { return };
        if self.sets_up_tools(name) {
            return;
        }
        if name.file_name().text.contains(".env") {
            return self.operand(Role::Read, name);
        }
        let before = self.scope.get(ARGUMENTS).cloned();
        if !rest.is_empty() {
            self.scope.set(ARGUMENTS, rest.iter().map(Value::owned).collect(), false);
        }
        self.script(name, rest, Some(super::script::Language::Sourced), text);
        if !rest.is_empty() {
            self.scope.restore(ARGUMENTS, before);
        }
    }
}

/// The options of `shopt` that widen globs, or change what a word or a pipe means.
const RISKY_OPTIONS: &str = "dotglob nocaseglob expand_aliases lastpipe cdable_vars autocd";

/// Whether `text` has a backslash that some `echo` reads as an escape.
fn has_escape(text: &str) -> bool {
    text.split('\\').skip(1).any(|rest| rest.chars().next().is_none_or(|next| "abceEfnrtuUvx01234567".contains(next)))
}

/// What `printf` prints, for formats with no conversion but `%s`.
fn printf(arguments: &[Value<'_>]) -> Option<String> {
    let (format, values) = arguments.split_first().filter(|(format, _)| !format.text.starts_with('-'))?;
    let pieces: Vec<_> =
        format.text.split("%s").map(|piece| unescape(piece).filter(|_| !piece.contains('%'))).collect::<Option<_>>()?;
    let (mut values, mut text) = (values.iter().peekable(), String::new());
    while text.len() < 1 << 16 {
        for (index, piece) in pieces.iter().enumerate() {
            text.extend([if index > 0 { values.next().map_or("", |value| &value.text) } else { "" }, piece]);
        }
        if values.peek().is_none() || pieces.len() == 1 {
            return Some(text);
        }
    }
    None
}

/// `text` with its backslash escapes read; `None` for those on which `echo -e`, `printf` and `$'…'` may disagree.
pub(super) fn unescape(text: &str) -> Option<String> {
    let (mut plain, mut letters) = (String::with_capacity(text.len()), text.chars());
    while let Some(letter) = letters.next() {
        plain.push(match letter {
            '\\' => match letters.next()? {
                'n' => '\n',
                't' => '\t',
                'r' => '\r',
                '\\' => '\\',
                'x' => {
                    let digits = [letters.next()?.to_digit(16)?, letters.next()?.to_digit(16)?];
                    char::from_u32(digits.iter().fold(0, |code, digit| code * 16 + digit)).filter(char::is_ascii)?
                }
                _ => return None,
            },
            _ => letter,
        });
    }
    Some(plain)
}
