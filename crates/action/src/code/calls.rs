//! The effects of each call that the code makes.

use super::api::{self, Api};
use super::tokens::Token;
use super::{Dialect, Reader, Span, Strictness};
use crate::shell::{Certainty, Role, Value, names};
use crate::words::listed;
use crate::{Target, Unknown, capability};

const DECODERS: [&str; 5] = ["b64decode", "fromhex", "urlopen", "'base64'", "atob("];

impl Reader<'_, '_> {
    pub(super) fn read(&mut self) {
        for token in self.tokens {
            if let Token::Text(text) = token {
                self.mentioned(text);
            }
        }
        // A function may use what is imported below it.
        let mut imports = Vec::new();
        let mut at = 0;
        while at < self.tokens.len() {
            match self.import(at) {
                Some(end) => imports.push(std::mem::replace(&mut at, end)..end),
                None => at += 1,
            }
        }
        let mut imports = imports.into_iter().peekable();
        at = 0;
        while at < self.tokens.len() && self.walker.spend(0) {
            at = match (imports.next_if(|import| import.start <= at), self.tokens.get(at)) {
                (Some(import), _) => import.end.max(at),
                (_, Some(Token::Name(name))) => self.named(at, name),

                _ => at + 1,
            };
        }
    }

    /// Any library may be handed the name of a file, so inline code counts as reading the hidden ones that it names.
    fn mentioned(&mut self, text: &str) {
        let is_path = text.len() < 256
            && (text.starts_with("~/.") || text.starts_with('/') && text.contains("/.") || text.starts_with(".env"));
        if is_path && self.strictness == Strictness::Inline {
            let path = self.with_home(Value::exact(text.to_owned()));
            self.walker.operand(Role::Input, &path);
        }
    }

    /// Follows the name at `at`, and gives the index to go on from.
    fn named(&mut self, at: usize, name: &str) -> usize {
        if self.follows(at, ".") && !self.follows(at - 1, ".") {
            self.method(at, name);
        } else if let Some((full, end)) = self.reference(at) {
            let is_label =
                self.follows(at, "(,{") && (self.is(at + 1, '=') || self.is(at + 1, ':')) && !self.is(at + 2, '=');
            let is_defined =
                matches!(self.name(at.wrapping_sub(1)), Some("def" | "function" | "const" | "let" | "var"));
            if !is_label && !is_defined {
                let arguments = if self.is(end, '(') { Some(self.items(end).0) } else { None };
                self.call(api::function(self.dialect, &full), &full, arguments, end);
            }
            // What `Path.home()` gives may have methods, but the members of a module are no methods.
            return if full.contains("Path.") { at + 1 } else { end };
        }
        at + 1
    }

    fn method(&mut self, at: usize, name: &str) {
        let api = api::method(name);
        if api == Api::Harmless || self.dialect == Dialect::JavaScript && api != Api::Unknown {
            return;
        }
        if api == Api::Unknown {
            let is_platform = name == "system" && self.name(at.wrapping_sub(2)) == Some("platform");
            return if !is_platform {
                self.doubt(|| format!("its code uses `.{name}`"));
            };
        }
        let object = self.object_start(at - 1)..at - 1;
        let mut arguments = if self.is(at + 1, '(') { self.items(at + 1).0 } else { Vec::new() };
        match api {
            // Strings and tables have methods of these names too.
            Api::Like(_)
                if arguments.len() != 1
                    || !matches!(self.values(object.clone()).first(), Some(path) if !path.is_opaque()) =>
            {
                return;
            }
            Api::Files([Role::Text, ..]) if arguments.first().is_none_or(|first| self.is(first.start + 1, '=')) => {
                return;
            }
            Api::Open
                if arguments
                    .first()
                    .is_some_and(|first| self.text(first.start).is_some_and(|text| text.contains(['.', '/']))) => {}
            _ => arguments.insert(0, object),
        }
        self.call(api, name, Some(arguments), at + 1);
    }

    fn call(&mut self, api: Api, name: &str, arguments: Option<Vec<Span>>, end: usize) {
        match (api, arguments) {
            (Api::Harmless, _) => {}
            (Api::Environment, arguments) => self.environment(name, arguments, end),
            (Api::Files(roles), Some(arguments)) if arguments.len() >= roles.len() => {
                for (&role, argument) in roles.iter().zip(&arguments).filter(|(role, _)| **role != Role::Text) {
                    let is_shallow = name.starts_with("fs.rm") && arguments.len() == 1;
                    self.files(if is_shallow { Role::Delete } else { role }, argument.clone());
                }
            }
            (Api::Open, Some(arguments)) if !arguments.is_empty() => self.open(&arguments),
            (Api::Like(command), Some(arguments)) => {
                let operands: Vec<_> = arguments.into_iter().take(2).map(|argument| self.value(argument)).collect();
                self.run(command.iter().map(|word| Value::exact(*word)).chain(operands).collect());
            }
            (Api::Run, Some(arguments)) if !arguments.is_empty() => self.process(&arguments),
            (Api::Get | Api::Send, Some(arguments)) if !arguments.is_empty() => self.request(api, &arguments),
            (Api::Temporary, arguments) => {
                if let Some(folder) = self.labelled(&arguments.unwrap_or_default(), "dir") {
                    self.files(Role::Touch, folder);
                }
            }
            (Api::Import, Some(_))
                if self.is(end + 2, ')')
                    && self.text(end + 1).is_some_and(|module| !api::is_guarded(self.dialect, module)) => {}
            (Api::Reflect, Some(arguments)) if self.reflects_harmlessly(&arguments) => {}
            (Api::Unpickle, Some(_))
                if self.source.contains("pickle.dump")
                    && !self.source.contains("b'")
                    && !self.source.contains("b\"") => {}
            (Api::Database, Some(arguments))
                if arguments.first().is_some_and(|name| self.text(name.start) == Some(":memory:")) => {}
            (Api::Evaluate, Some(_)) if DECODERS.iter().any(|decoder| self.source.contains(decoder)) => {
                self.walker.unknown_command("it runs code that it decodes or downloads");
            }
            _ => self.doubt(|| format!("its code uses `{name}`")),
        }
    }

    /// Whether the member's name is a harmless one, or a plain variable as in a loop over `dir()`.
    fn reflects_harmlessly(&mut self, arguments: &[Span]) -> bool {
        arguments.get(1).is_some_and(|member| {
            let names = self.values(member.clone());
            names.iter().all(|name| name.known().map_or(member.len() == 1, |name| api::method(name) == Api::Harmless))
        })
    }

    fn files(&mut self, role: Role, argument: Span) {
        for path in self.values(argument) {
            if path.is_opaque() && role == Role::Delete {
                self.doubt_as(|| Unknown::Target("its code deletes a file whose name is computed".into()));
            } else if path.is_opaque() && role != Role::DeleteTree {
                self.doubt(|| "its code uses a file whose name is computed".into());
            } else if !path.is_number() {
                self.walker.operand(role, &path);
            }
            if role == Role::Folder {
                let folders = self.walker.folders().iter();
                self.entered.extend(folders.map(|folder| path.known().map(|_| folder.clone())));
            }
        }
    }

    /// The argument that is passed as `label=`, or in an object as `label:`.
    fn labelled(&mut self, arguments: &[Span], labels: &str) -> Option<Span> {
        let all = arguments.first()?.start..arguments.last()?.end;
        let is_label = |&at: &usize| {
            self.name(at).or(self.text(at)).is_some_and(|name| listed(labels, name)) && self.follows(at, "(,{")
        };
        let at = all.into_iter().find(is_label)?;
        Some(if self.is(at + 1, '=') || self.is(at + 1, ':') { at + 2..self.until(at + 2, ",;") } else { at..at + 1 })
    }

    fn open(&mut self, arguments: &[Span]) {
        let second = arguments.get(1).filter(|second| !self.is(second.start + 1, '=')).cloned();
        let mode = second.or_else(|| self.labelled(arguments, "mode")).map(|mode| self.value(mode));
        let writes = self.labelled(arguments, "inplace").is_some()
            || mode.as_ref().is_some_and(|mode| mode.is_opaque() || mode.text.contains(['w', 'a', 'x', '+']));
        let Some(path) = arguments.first() else { return };
        if !writes || mode.is_some_and(|mode| mode.is_opaque() || mode.text.contains('+')) {
            self.files(Role::Read, path.clone());
        }
        if writes {
            self.files(Role::Write, path.clone());
        }
    }

    fn process(&mut self, arguments: &[Span]) {
        if self.labelled(arguments, "env executable preexec_fn input").is_some()
            || arguments.iter().any(|argument| self.is(argument.start, '*'))
        {
            self.doubt(|| "its code changes how a command is run".into());
        }
        let mut words = Vec::new();
        let mut is_list = false;
        for (index, argument) in arguments.iter().enumerate().take(if self.dialect == Dialect::Python { 1 } else { 2 })
        {
            match self.list(argument.clone()) {
                Some(items) => {
                    is_list = true;
                    words.extend(items.into_iter().map(|item| self.value(item)).collect::<Vec<_>>());
                }
                None if index == 0 => words.push(self.value(argument.clone())),
                None if self.is(argument.start, '{') || self.is(argument.start, '(') => {}
                None => words.push(Value::new("$(more arguments)", Certainty::Words)),
            }
        }
        if !is_list || self.labelled(arguments, "shell").is_some() {
            let text = Value::joined(&words);
            // In shell text, a glob stands for the names that it matches.
            words = vec![
                Value::exact("sh"),
                Value::exact("-c"),
                if text.certainty == Certainty::Pattern { Value::exact(text.text) } else { text },
            ];
        }
        if let Some(folder) = self.labelled(arguments, "cwd").map(|folder| self.value(folder)) {
            words.splice(..0, [Value::exact("env"), Value::exact("-C"), folder]);
        }
        self.run(words);
    }

    fn run(&mut self, words: Vec<Value<'_>>) {
        let text = Value::joined(
            words.iter().skip(if words.get(1).is_some_and(|flag| flag.text == "-c") && words.len() == 3 {
                2
            } else {
                0
            }),
        );
        self.walker.launch_from_code(&words, &text.text, self.strictness == Strictness::Script);
    }

    fn request(&mut self, api: Api, arguments: &[Span]) {
        let Some(url) = arguments.first().map(|url| self.value(url.clone())) else { return };
        let has_more =
            arguments.iter().skip(1).any(|argument| self.name(argument.start).is_some() && argument.len() == 1);
        let sends = api == Api::Send
            || has_more
            || self.labelled(arguments, "data json files body method params headers cookies auth").is_some();
        let words = ["curl"].into_iter().chain(sends.then_some("-XPOST")).chain(["--url"]).map(Value::exact);
        self.run(words.chain([url]).collect());
    }

    /// `os.environ` and `process.env`, which hold credentials among much else.
    fn environment(&mut self, name: &str, arguments: Option<Vec<Span>>, end: usize) {
        let member = name.split('.').nth(2).filter(|_| self.dialect == Dialect::JavaScript);
        let key =
            member.or(self.text(end + 1).filter(|_| self.is(end, '[') && self.is(end + 2, ']') || arguments.is_some()));
        let sets = name.ends_with(".setdefault") || self.assigns(if member.is_some() { end } else { end + 3 });
        match key {
            Some(key) if sets => {
                self.walker.assign_pair(&Value::new(format!("{key}=$(a value)"), Certainty::Opaque), true)
            }
            _ if self.strictness == Strictness::Script => {}
            Some(key) if names::is_secret(key) => {
                self.walker.also(capability::SECRET_READ, Some(Target::Name(key.into())))
            }
            Some(_) => {}
            None => self.walker.also(capability::SECRET_READ, None),
        }
    }
}
