//! Programs that talk to other machines: HTTP clients, `ssh`, `scp`, `rsync`, `nc`.

use url::Url;

use crate::shell::changes::Content;
use crate::words::{fits_any, listed};

use crate::shell::programs::{Invocation, Trait, is_plain_file};
use crate::shell::script::Language;
use crate::shell::value::Stream;
use crate::shell::{Certainty, Role, Value, Walker};
use crate::{Effect, Risk, Target, capability, is_loopback};

/// `text` as clients read it, which take `example.com/x` and `:8080/x` for URLs too.
fn parse(text: &str) -> Option<Url> {
    let scheme = if text.contains("://") {
        ""
    } else if text.starts_with(':') {
        "http://localhost"
    } else {
        "http://"
    };
    Url::parse(&format!("{scheme}{text}")).ok().filter(|_| !text.contains('\\'))
}

/// The host and the path of `user@host:path`.
fn remote<'a>(name: &'a Value<'a>) -> Option<Value<'a>> {
    let text = name.text.split_once("://").map_or(&*name.text, |(_, rest)| rest);
    let host = if text.len() < name.text.len() { text.split(['/', ':']).next()? } else { text.split_once(':')?.0 };
    (host.len() > 1 && !host.contains('/')).then(|| name.piece(host))
}

impl Walker<'_> {
    pub(in crate::shell) fn url(&mut self, value: &Value<'_>) {
        let Some(url) = parse(&value.text).filter(|_| !value.is_opaque()) else {
            return self.computed_target("the address", value);
        };
        if url.scheme() == "file" {
            return match url.path().contains(['%', '{']) {
                true => self.computed_target("a file's name", value),
                false => self.read(&Value::glob(url.path()), false),
            };
        }
        if !listed("http https ftp ftps ssh git ws wss", url.scheme()) {
            self.also(capability::NETWORK_SEND, url.host_str().map(|host| Target::Host(host.into())));
        }
        if self.step.risk() > Risk::Ordinary {
            self.step.targets.extend(url.host_str().map(|host| Target::Host(host.into())));
        }
        self.step.fetches = true;
        self.effect(Effect::Fetch(if value.text.contains("://") { value.text.to_string() } else { url.into() }));
    }

    pub(in crate::shell) fn body(&mut self, value: &Value<'_>) {
        let field = value
            .text
            .split_once('=')
            .map_or(&*value.text, |(name, rest)| if name.contains(['@', '{']) { &value.text } else { rest });
        let file = field.strip_prefix(['@', '<']).or(field
            .split_once('@')
            .filter(|(name, path)| !name.contains([' ', '"']) && path.contains('/'))
            .map(|(_, path)| path));
        if let Some(file) = file.filter(|file| !file.contains('>')) {
            self.read(&value.piece(file.split(';').next().unwrap_or_default()), false);
        }
    }

    /// `curl`, `wget` and HTTPie.
    pub(super) fn http(&mut self, call: &Invocation<'_>) {
        let is_httpie = !["curl", "wget"].contains(&&*call.title);
        let mut operands = call.operands.as_slice();
        if is_httpie {
            let method = operands.first().filter(|word| {
                word.text.bytes().all(|byte| byte.is_ascii_alphabetic())
                    && operands.len() > 1
                    && word.text != "localhost"
            });
            let (urls, items) = operands
                .get(usize::from(method.is_some())..)
                .unwrap_or_default()
                .split_at_checked(1)
                .unwrap_or_default();
            let has_data = items.iter().any(|item| item.text.contains(['=', '@']) && !item.text.contains("=="))
                || self.stdin != Stream::Empty;
            match method.map(|method| method.text.to_ascii_lowercase()).as_deref() {
                Some("delete") => self.does(capability::REMOTE_DELETE),
                Some("get" | "head") | None if !has_data && !items.iter().any(Value::is_opaque) => {}
                _ => self.does(capability::NETWORK_SEND),
            }
            items.iter().for_each(|item| self.body(item));
            operands = urls;
        }
        if self.step.act.is_none()
            && call
                .values("-H")
                .any(|header| header.is_opaque() || header.text.starts_with('@') || header.text.len() > 512)
        {
            self.does(capability::NETWORK_SEND);
        }
        let urls: Vec<_> = operands.iter().chain(call.values("--url")).collect();
        urls.iter().for_each(|url| self.url(url));
        let is_local = |url: &&Value<'_>| {
            parse(&url.text)
                .is_some_and(|url| url.host_str().is_some_and(is_loopback) && !matches!(url.port(), Some(2375 | 2376)))
        };
        if self.step.risk() == Risk::Outward && !urls.is_empty() && urls.iter().all(is_local) {
            self.lower("sends data to a server on this machine");
        }

        let folder = call.value("--output-dir").map_or(Value::exact("."), Value::borrowed);
        for name in call.values("-o").filter(|name| name.text != "-") {
            self.write(
                &if name.text.starts_with('/') { name.owned() } else { folder.child(name) },
                false,
                Some(Content::Fetched),
            );
        }
        if call.flag("-O") || call.title == "wget" && !call.flag("-o") && !call.flag("--spider") {
            for url in urls.iter().filter_map(|url| parse(&url.text)) {
                let name = url.path().rsplit('/').next().filter(|name| !name.is_empty()).unwrap_or("index.html");
                self.write(&folder.child(&Value::exact(name)), call.has(Trait::Recursive), Some(Content::Fetched));
            }
        }
        self.print(|_| {
            Stream::Fetched(urls.first().and_then(|url| parse(&url.text)).map_or("".into(), |url| url.as_str().into()))
        });
    }

    /// `nc` and `telnet`.
    pub(super) fn open_socket(&mut self, call: &Invocation<'_>) {
        self.step.fetches = true;
        if self.step.risk() == Risk::Outward && self.stdin == Stream::Empty && call.flag("-z") {
            self.does(capability::REMOTE_READ);
        }
    }

    pub(super) fn ssh(&mut self, call: &Invocation<'_>) {
        let Some((host, words)) = call.operands.split_first() else { return };
        self.operand(Role::Host, host);
        self.step.fetches = true;
        let stdin = self.stdin.clone();
        self.elsewhere(|walker| match words {
            [] if stdin == Stream::Empty => {}
            [] => walker.run_stream(stdin, Language::Shell, &[], call.text),
            _ => walker.operand(Role::Shell, &Value::joined(words)),
        });
    }

    /// `scp`, `rsync`, `docker cp`, `aws s3 cp` and their like, which copy to or from `host:path`.
    pub(super) fn transfer(&mut self, call: &Invocation<'_>) {
        let Some((destination, sources)) = call.operands.split_last() else { return };
        let is_container = call.title.ends_with(" cp") && fits_any("docker* podman*", &call.title);
        let tree = call.has(Trait::Recursive);
        for source in sources {
            match remote(source) {
                Some(_) if is_container => self.operand(Role::Input, source),
                Some(host) => {
                    self.does(capability::REMOTE_READ);
                    self.raise(Risk::Outward, "copies files from another machine");
                    self.operand(Role::Host, &host);
                    self.step.fetches = true;
                }
                None if call.flag("--remove-source-files") => self.delete(source, tree),
                None => self.read(source, tree && !is_plain_file(source)),
            }
        }
        match remote(destination) {
            _ if call.flag("--dry-run") || sources.is_empty() => {}
            Some(_) if is_container => self.does(capability::CONTAINER_RUN),
            Some(host) => {
                self.does(capability::NETWORK_SEND);
                self.operand(Role::Host, &host);
                if call.flag("--delete") {
                    self.raise(
                        Risk::Destructive,
                        "copies files to another machine, and deletes those that it has besides",
                    );
                }
            }
            None => {
                if call.flag("--delete") {
                    self.delete(destination, true);
                }
                let named = sources.iter().filter(|source| {
                    source.certainty == Certainty::Exact
                        && !source.text.ends_with('/')
                        && destination.text.ends_with(['/', '.'])
                });
                let mut names: Vec<_> = named.map(|source| destination.child(&source.file_name())).collect();
                if names.len() < sources.len() {
                    names.push(destination.owned());
                }
                names.iter().for_each(|name| self.write(name, tree, Some(Content::Edited)));
            }
        }
    }
}
