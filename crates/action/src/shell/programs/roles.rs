//! What an operand, or an option's value, is to its program.

use super::{Invocation, Trait};
use crate::shell::changes::Content;
use crate::shell::value::Stream;
use crate::shell::{Certainty, Value, Walker, names};
use crate::words::fits_any;
use crate::{Risk, Target, capability};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Text,
    /// May be a file that is read. Only names that matter are noted: hidden ones, keys, and those in other folders.
    Input,
    /// An input that the trait `in-place` turns into a write.
    Check,
    List,
    Read,
    ReadTree,
    Write,
    WriteTree,
    /// Written by a build.
    Output,
    /// Its times or its mode change, but not its content.
    Touch,
    /// Written, which for many files at once is as bad as deleting them.
    Emptied,
    NewFolder,
    Delete,
    DeleteTree,
    /// The folder in which the program works.
    Folder,
    Url,
    /// The body of a request, with `@file` for a file's content.
    Body,
    /// `[user@]host`.
    Host,
    Remote,
    Branch,
    Package,
    Name,
    Recipient,
    Amount,
    /// A target of a build tool, judged by its name.
    Task,
    /// The first word of a command.
    Command,
    /// The first word of a command that runs in a container or on another machine.
    Elsewhere,
    /// Text for a shell.
    Shell,
    /// `-v source:target` of a container.
    Mount,
    /// `key=value` for git.
    GitSetting,
    /// A password or a key, which is redacted.
    Secret,
    /// `name=secret` or `user:password`.
    SecretPair,
}

/// Whether `name` is surely no folder.
pub(in crate::shell) fn is_plain_file(name: &Value<'_>) -> bool {
    names::is_file_name(&name.text) || name.file_name().text.starts_with(".env")
}

impl Walker<'_> {
    pub(super) fn options(&mut self, call: &Invocation<'_>) {
        let roles = || call.given.iter().filter_map(|(option, value)| option.role().zip(value.as_ref()));
        let (folders, others) =
            (roles().filter(|(role, _)| *role == Role::Folder), roles().filter(|(role, _)| *role != Role::Folder));
        for (role, value) in folders.chain(others).filter(|(_, value)| value.text != "-") {
            self.operand(role, value);
        }
        call.unlisted.iter().for_each(|value| self.operand(Role::Input, value));
    }

    pub(super) fn operands(&mut self, call: &Invocation<'_>) {
        let Some(layout) = call.layout else {
            if call.special.is_none() {
                let names_things = self.step.risk() > Risk::Ordinary;
                for operand in &call.operands {
                    self.operand(Role::Input, operand);
                    self.operand(if names_things { Role::Name } else { Role::Text }, operand);
                }
            }
            return;
        };
        for (index, operand) in call.operands.iter().enumerate() {
            let rest = call.operands.get(index..).unwrap_or_default();
            match call.role(index) {
                Role::Command => return self.launch(rest, call.text),
                Role::Elsewhere => return self.elsewhere(|walker| walker.launch(rest, call.text)),
                Role::Shell => return self.operand(Role::Shell, &Value::joined(rest)),
                role => self.file_operand(call, role, operand),
            }
        }
        if call.lacks_files() && call.has(Trait::Here) {
            let role = layout.repeated.and_then(|index| layout.roles.get(index)).copied().unwrap_or(Role::Text);
            self.file_operand(call, role, &Value::exact("."));
        }
    }

    /// Applies `role` as the call's options change it.
    fn file_operand(&mut self, call: &Invocation<'_>, role: Role, operand: &Value<'_>) {
        let tree = call.has(Trait::Recursive);
        match role {
            Role::Read | Role::Check if call.has(Trait::InPlace) => {
                if role == Role::Read {
                    self.read(operand, tree);
                }
                self.write(operand, tree || role == Role::Check && !is_plain_file(operand), Some(Content::Edited));
            }
            Role::Read if tree && !is_plain_file(operand) => match call.searched(operand) {
                Some(names) => names.iter().for_each(|name| self.read(name, false)),
                None => self.read(operand, true),
            },
            Role::Delete => self.delete(operand, tree),
            Role::Touch => self.write(operand, tree, None),
            _ => self.operand(role, operand),
        }
    }

    pub(crate) fn operand(&mut self, role: Role, value: &Value<'_>) {
        match role {
            Role::Text | Role::Secret | Role::SecretPair => {}
            Role::Input | Role::Check => self.input(value),
            Role::List => self.list(value),
            Role::Read | Role::ReadTree => self.read(value, role == Role::ReadTree && !is_plain_file(value)),
            Role::Emptied if value.certainty == Certainty::Pattern => self.delete(value, false),
            Role::Write | Role::Emptied => self.write(value, false, Some(Content::Opaque)),
            Role::WriteTree => self.write(value, !is_plain_file(value), Some(Content::Edited)),
            Role::Output => self.write(value, false, Some(Content::Built)),
            Role::Touch => self.write(value, false, None),
            Role::NewFolder => self.write(value, false, Some(Content::Folder)),
            Role::Delete | Role::DeleteTree => self.delete(value, role == Role::DeleteTree),
            Role::Folder => drop(self.enter(value)),
            Role::Url => self.url(value),
            Role::Body => self.body(value),
            Role::Host => self.target(Target::Host, &value.piece(value.text.rsplit('@').next().unwrap_or_default())),
            Role::Remote => self.target(Target::Remote, value),
            Role::Branch => self.target(Target::Branch, value),
            Role::Package => self.package(value),
            Role::Name => self.target(Target::Name, value),
            Role::Recipient => self.target(Target::Recipient, &value.piece(&value.text.to_lowercase())),
            Role::Amount => self.target(Target::Amount, value),
            Role::Task => self.task(value),
            Role::Command | Role::Elsewhere | Role::Shell => self.child_shell(&[], |walker| walker.shell_text(value)),
            Role::Mount => self.mount(value),
            Role::GitSetting => self.git_setting(value),
        }
    }

    fn input(&mut self, value: &Value<'_>) {
        let text = &*value.text;
        if value.is_opaque() || text.starts_with('-') || text.contains([' ', '\n']) || text.contains("://") {
            return;
        }
        // `HEAD:.env`, `@args.txt` and `key=path` name files too.
        let path = text.rsplit([':', '@', '=']).next().filter(|_| !self.context.cwd.is_windows()).unwrap_or(text);
        let hidden = path.split('/').any(|name| name.starts_with('.') && name != "." && name != "...");
        if hidden
            || path.starts_with('/')
            || [".pem", ".key", ".env", ".p12", "id_rsa"].iter().any(|end| path.ends_with(end))
        {
            self.read(&value.piece(path), false);
        }
    }

    /// Judges a task by its name, where that says more than the tool's own act.
    pub(in crate::shell) fn task(&mut self, name: &Value<'_>) {
        let Some(text) = name.known() else {
            return if name.is_opaque() {
                self.computed_command("the task's name", name);
            };
        };
        if text.starts_with("//") || text.starts_with(':') {
            // A label, as Bazel and Gradle have them, ends in its target's name.
            return self.task(&name.piece(text.rsplit(['/', ':']).next().unwrap_or_default()));
        }
        if text.contains(['=', '/']) {
            return self.input(name);
        }
        let named = names::task(text);
        let act = capability::act(named)
            .filter(|act| act.risk >= self.step.risk() && (named != capability::CODE_RUN || self.step.act.is_none()));
        self.step.act = act.or(self.step.act.take());
        self.target(Target::Name, name);
    }

    /// What a call prints, by its traits.
    pub(super) fn output(&self, call: &Invocation<'_>) -> Stream {
        if self.takes_download() {
            return if self.step.fetches { Stream::Fetched("".into()) } else { self.stdin.clone() };
        }
        let files = || {
            call.operands.iter().enumerate().filter(|(index, _)| call.role(*index) != Role::Text).map(|(_, name)| name)
        };
        // A date's format, and a name that git doesn't know, are printed as they are.
        let is_inert = |word: &Value<'_>| !word.is_opaque() && !fits_any("+*/* +*.* /* .* *..*", &word.text);
        if call.has(Trait::Alters) {
            Stream::Opaque
        } else if call.has(Trait::SetsUp) {
            Stream::Text(":\n".into())
        } else if call.has(Trait::Names) && !files().any(Value::is_opaque) {
            let here = call.lacks_files().then_some(Value::exact("."));
            let under = |name: &Value<'_>| match call.searched(name) {
                // Git matches a quoted pattern at any depth.
                _ if name.certainty == Certainty::Exact && name.text.starts_with('*') => {
                    vec![Value::glob(format!("**/{}", name.text))]
                }
                _ if is_plain_file(name) => vec![name.owned()],
                Some(names) => names.into_iter().filter(|name| name.certainty == Certainty::Pattern).collect(),
                None => vec![name.child(&Value::glob("**/*"))],
            };
            Stream::Lines(files().chain(&here).flat_map(under).collect())
        } else if call.has(Trait::Numbered) {
            let is_one_file = !call.has(Trait::Recursive) || files().all(is_plain_file);
            if is_one_file && files().count() <= 1 && files().all(|name| name.certainty == Certainty::Exact) {
                Stream::Numbered
            } else {
                Stream::Opaque
            }
        } else if call.has(Trait::Number) && (call.lacks_files() || call.layout.is_none()) {
            Stream::line(&Value::number())
        } else if call.has(Trait::Word) && call.operands.iter().all(is_inert) {
            Stream::line(&Value::glob("[0-9A-Za-z]*"))
        } else if call.has(Trait::Filter) && call.lacks_files() {
            self.stdin.filtered()
        } else {
            Stream::Opaque
        }
    }
}
