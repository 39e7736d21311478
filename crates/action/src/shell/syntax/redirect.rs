//! Redirections, and the pipes that process substitutions name.

use shuck_ast::{Redirect, RedirectKind, RedirectTarget};

use crate::shell::changes::Content;
use crate::shell::files::is_stream;
use crate::shell::value::Stream;
use crate::shell::{Value, Walker};
use crate::{Effect, Target, capability};

/// Where a command's output goes.
struct Sink<'a> {
    name: Value<'a>,
    append: bool,
    /// Whether it takes the standard output, and nothing else.
    printed: bool,
}

impl Walker<'_> {
    /// Follows `run` with `redirects` in force.
    pub(super) fn redirected(&mut self, redirects: &[Redirect], source: &str, run: impl FnOnce(&mut Self)) {
        let stdin = self.stdin.clone();
        let (mut sinks, mut diverted, mut mixed) = (Vec::new(), false, false);
        // Where a file can't be opened, the command doesn't run.
        let mut skipped = None;
        for redirect in redirects {
            // The parser drops the number before a here-document.
            let numbered = source
                .get(..redirect.span.start.offset())
                .is_some_and(|head| head.ends_with(|last: char| last.is_ascii_digit()));
            let own = |usual| redirect.fd_var.is_none() && redirect.fd.map_or(!numbered, |fd| fd == usual);
            let word = match &redirect.target {
                RedirectTarget::Word(word) => word,
                RedirectTarget::Heredoc(heredoc) => {
                    let text = self.heredoc(heredoc, source);
                    if text.is_none() {
                        self.misread();
                    }
                    self.stdin = text.filter(|_| own(0)).unwrap_or(Stream::Opaque);
                    continue;
                }
            };
            if redirect.kind == RedirectKind::HereString {
                let text = Stream::line(&self.single(word, source));
                self.stdin = if own(0) { text } else { Stream::Opaque };
                continue;
            }
            let mut names = Vec::new();
            self.expand(word, source, &mut names);
            for name in names {
                let is_descriptor = name.text == "-" || name.is_number();
                if name.text != "/dev/null" && !matches!(&*name.text, "1" | "2") || redirect.kind == RedirectKind::Input
                {
                    skipped = Some(self.scope.clone());
                }
                match redirect.kind {
                    _ if self.socket(&name) => self.stdin = Stream::Fetched("".into()),
                    RedirectKind::DupInput => self.stdin = Stream::Opaque,
                    RedirectKind::DupOutput if is_descriptor => mixed |= own(1),
                    RedirectKind::Input => {
                        self.read(&name, false);
                        self.stdin = if own(0) { self.file_stream(&name) } else { self.stdin.changed() };
                    }
                    kind => {
                        if kind == RedirectKind::ReadWrite {
                            self.read(&name, false);
                            self.stdin = Stream::Opaque;
                        }
                        let printed = own(1) && kind != RedirectKind::ReadWrite;
                        mixed |= printed && (diverted || is_stream(&name.text) && name.text != "/dev/null");
                        diverted |= printed;
                        sinks.push(Sink { name, append: kind == RedirectKind::Append, printed });
                    }
                }
            }
        }

        if sinks.is_empty() && !mixed {
            run(self);
        } else {
            self.write_output(&sinks, diverted, mixed, run);
        }
        self.join(skipped);
        self.stdin = if self.redirected_for_good { Stream::Opaque } else { stdin };
    }

    /// Follows `run`, and writes what it prints to `sinks`. With `mixed`, it is not certain what goes where.
    fn write_output(&mut self, sinks: &[Sink<'_>], diverted: bool, mixed: bool, run: impl FnOnce(&mut Self)) {
        // The files are opened before the command can change the folder.
        let before = self.scope.clone();
        let printed = self.capture(run);
        let after = std::mem::replace(&mut self.scope, before);
        for sink in sinks {
            let output =
                if sink.printed && !mixed && !self.redirected_for_good { printed.clone() } else { printed.changed() };
            self.save(&sink.name, &output, sink.append);
        }
        self.scope = after;
        if mixed || !diverted {
            self.print(|_| if mixed { printed.changed() } else { printed });
        }
    }

    /// Writes `stream` to the file `name`.
    pub(in crate::shell) fn save(&mut self, name: &Value<'_>, stream: &Stream, append: bool) {
        if is_stream(&name.text) {
            return;
        }
        let content = match (stream, append) {
            (Stream::File(_), true) => Content::Opaque,
            (Stream::Text(tail), true) => {
                match self.paths(&name.text).first().map(|path| self.versions(path)).as_deref() {
                    Some([]) => Content::Text(tail.clone()),
                    Some([Content::Text(head)]) if self.spend(head.len() / 16) => {
                        Content::Text(format!("{head}{tail}").into())
                    }
                    Some([Content::Fetched, ..]) => Content::Fetched,
                    _ => Content::Opaque,
                }
            }
            (Stream::Empty, true) => Content::Edited,
            _ => self.content_of(stream),
        };
        if let Stream::Fetched(url) = stream
            && !url.is_empty()
        {
            self.effect(Effect::Fetch(url.to_string()));
        }
        self.write(name, false, Some(content));
    }

    /// Notes a connection, if `name` is one of bash's `/dev/tcp/host/port`.
    fn socket(&mut self, name: &Value<'_>) -> bool {
        let address = name.text.strip_prefix("/dev/tcp/").or(name.text.strip_prefix("/dev/udp/"));
        let Some(address) = address else { return false };
        let host = address.split('/').next().unwrap_or_default();
        self.also(
            capability::NETWORK_SEND,
            Some(name.known().map_or(Target::Unreadable, |_| Target::Host(host.into()))),
        );
        true
    }

    /// A name under which `stream` can be read.
    pub(super) fn pipe_name(&mut self, stream: Stream) -> Value<'static> {
        self.pipes.push(stream);
        Value::exact(format!("/dev/fd/{}", FIRST_PIPE + self.pipes.len() - 1))
    }

    /// What reading the file `name` gives.
    pub(in crate::shell) fn file_stream(&self, name: &Value<'_>) -> Stream {
        let pipe = |number: &str| self.pipes.get(number.parse::<usize>().ok()?.checked_sub(FIRST_PIPE)?).cloned();
        match name.known() {
            Some("-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0") => self.stdin.clone(),
            Some("/dev/null") => Stream::Empty,
            Some(name) if name.starts_with("/dev/") || name.starts_with("/proc/") => {
                name.strip_prefix("/dev/fd/").and_then(pipe).unwrap_or(Stream::Opaque)
            }
            Some(name) => Stream::File(name.into()),
            None => Stream::Opaque,
        }
    }
}

/// Beyond the descriptors that a command could open by itself.
const FIRST_PIPE: usize = 1 << 30;
