//! Which hosts, sockets and processes a confined command reaches with no question.

use std::net::IpAddr;

use hermes_gate_action::is_loopback;
use hermes_gate_action::needs::{Key, Liberty};
use hermes_gate_action::paths::{AbsPath, glob_matches};

use super::{Bounds, Passage, Reach};
use crate::guards::host_of;

const MAX_SETTINGS_BYTES: usize = 256 * 1024;
/// Hosts to which a download from another is sent on.
const COMPANIONS: &[(&str, &str)] = &[("github.com", "githubusercontent.com"), ("huggingface.co", "hf.co")];

/// The host of a URL, or of an address as ssh and git write it: `git@example.com:team/app`.
pub(super) fn host_in(address: &str) -> Option<String> {
    if address.contains("://") || address.starts_with('[') {
        return host_of(address);
    }
    host_of(address.split([':', '/']).next()?.rsplit('@').next()?)
}

/// `is_own` says whether what listens, or is signalled, was started by this chat. It is slow, so it is asked last.
impl Bounds {
    /// The hosts that are known by name, among which the supervisor looks for a bare address.
    pub fn known_hosts(&self) -> Vec<String> {
        let answered = self.answers.iter().filter_map(|(reach, _)| match reach {
            Reach::Host { host, .. } => Some(host),
            _ => None,
        });
        self.profile.hosts.iter().chain(answered).chain(self.needed_hosts()).cloned().collect()
    }

    /// `host` is a name in lower case, or an address as a URL spells it.
    pub fn host(&self, host: &str, port: u16, is_own: impl FnOnce() -> bool) -> Passage {
        let reach = |usual| Reach::Host { host: host.into(), port, usual };
        let is_local = is_loopback(host);
        let answer = self.answer_to(|asked| match asked {
            Reach::Host { host: other, port: other_port, .. } if is_local => is_loopback(other) && *other_port == port,
            Reach::Host { host: other, .. } => other == host,
            _ => false,
        });
        let is_named = || self.profile.hosts.iter().any(|named| is_at(host, named) || is_companion(host, named));
        let is_needed = || {
            self.needed_hosts().iter().any(|needed| is_at(host, needed))
                || self.may(Liberty::AnyHost) && !is_link_local(host)
        };
        match answer {
            Some(passage) => passage,
            None if is_local && self.profile.own_ports.contains(&port) => Passage::Ask(reach(false)),
            None if is_local && (self.may(Liberty::LocalServers) || is_own()) => Passage::Open,
            None if is_local => Passage::Ask(reach(false)),
            None if is_named() => Passage::Open,
            None if is_needed() && !self.profile.restricted => Passage::Open,
            None if self.words(Key::QuietHost).any(|quiet| is_at(host, quiet)) => Passage::Closed,
            None => Passage::Ask(reach(is_needed())),
        }
    }

    /// `address` is a path with its links followed, or `@` and an abstract name.
    pub fn socket(&self, address: &str, is_own: impl FnOnce() -> bool) -> Passage {
        let reach = Reach::Socket { address: address.into() };
        let path = AbsPath::new(address);
        let is_needed = |path: &AbsPath| self.places(Key::Socket).iter().any(|place| place.holds(path));
        let is_quiet = || match &path {
            Some(path) => self.is_quiet(path),
            None => self
                .words(Key::Quiet)
                .any(|pattern| glob_matches(&pattern.replace('/', ":"), &address.replace('/', ":"))),
        };
        match self.answer_to(|asked| *asked == reach) {
            Some(passage) => passage,
            None if path.as_ref().is_some_and(is_needed) || is_own() => Passage::Open,
            None if is_quiet() => Passage::Closed,
            None => Passage::Ask(reach),
        }
    }

    pub fn signal(&self, program: &str, is_own: impl FnOnce() -> bool) -> Passage {
        let reach = Reach::Signal { program: program.into() };
        match self.answer_to(|asked| *asked == reach) {
            _ if self.may(Liberty::Signals) || is_own() => Passage::Open,
            Some(passage) => passage,
            None => Passage::Ask(reach),
        }
    }

    /// Whether changes go on although no copy of `path` can be kept, because of `cause`.
    pub fn unkept(&self, path: &AbsPath, cause: String) -> Passage {
        let answer = self.answer_to(|asked| matches!(asked, Reach::Unkept { .. }));
        answer.unwrap_or_else(|| Passage::Ask(Reach::Unkept { path: path.clone(), cause }))
    }

    fn answer_to(&self, is_same: impl Fn(&Reach) -> bool) -> Option<Passage> {
        let (_, answer) = self.answers.iter().rfind(|(asked, _)| is_same(asked))?;
        Some(if answer.allow { Passage::Open } else { Passage::Closed })
    }

    fn needed_hosts(&self) -> &[String] {
        self.hosts.get_or_init(|| {
            let spelling = self.spelling();
            let listed = self.words(Key::Host).filter_map(|word| spelling.expand(word));
            let listed = listed.flat_map(|text| Vec::from_iter(text.split([',', '|', ' ']).filter_map(host_in)));
            let files = self.words(Key::HostsIn).filter_map(|word| spelling.expand(word));
            let settings = files.filter_map(|file| self.disk.read(&file, MAX_SETTINGS_BYTES));
            listed.chain(settings.flat_map(|text| hosts_in_settings(&text))).collect()
        })
    }
}

/// The hosts of the URLs in a settings file, and those that ssh's and gh's files name in their own ways.
fn hosts_in_settings(text: &str) -> Vec<String> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with(['#', ';']));
    let addresses = lines.filter_map(|line| {
        let mut words = line.split(|letter: char| letter.is_whitespace() || "\"'<>=,".contains(letter));
        let url = words.clone().find(|word| word.contains("://"));
        let for_ssh = words.find(|word| !word.is_empty()).filter(|word| word.eq_ignore_ascii_case("hostname"));
        let for_gh = line.strip_suffix(':').filter(|key| !key.starts_with(' ') && key.contains('.'));
        url.or(for_ssh.and_then(|_| words.find(|word| !word.is_empty()))).or(for_gh)
    });
    addresses.filter_map(host_in).collect()
}

/// Whether `host` is `domain` or lies under it. A name of one word has nothing under it.
fn is_at(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.') && domain.contains('.'))
}

fn is_companion(host: &str, named: &str) -> bool {
    named.strip_prefix("www.") == Some(host)
        || COMPANIONS.iter().any(|(from, to)| is_at(named, from) && is_at(host, to))
}

/// Cloud machines hand out their credentials at such addresses.
fn is_link_local(host: &str) -> bool {
    host.starts_with("metadata") || matches!(host.parse(), Ok(IpAddr::V4(address)) if address.is_link_local())
}
