//! URLs that carry data, and addresses that the agent must not reach unasked.

use std::borrow::Cow;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use hermes_gate_action::is_loopback;
use hermes_gate_action::redact::redact;
use percent_encoding::percent_decode_str;
use url::{Host, Url};

use super::AlarmKind;
use crate::ExfilUrl;

/// Where cloud machines hand out their credentials.
const METADATA_HOSTS: &[&str] = &["metadata.google.internal", "metadata.goog", "metadata", "instance-data"];
const METADATA_V4: Ipv4Addr = Ipv4Addr::new(100, 100, 100, 200);
const METADATA_V6: Ipv6Addr = Ipv6Addr::new(0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x254);
/// A label of a host's name holds at most 63 characters, so data in one has a limit of its own.
const MAX_LABEL_CHARS: usize = 40;
const MAX_HOST_BYTES: usize = 254;

/// The host that `url` names, in lower case. A URL without a scheme is read as `curl` reads it.
pub(crate) fn host_of(url: &str) -> Option<String> {
    Some(parse(url)?.host_str().filter(|host| host.len() <= MAX_HOST_BYTES)?.trim_end_matches('.').to_ascii_lowercase())
}

pub(super) fn inspect(text: &str, own_ports: &[u16], limits: &ExfilUrl) -> Option<AlarmKind> {
    let Some(url) = parse(text) else {
        return limits.enabled.then_some(AlarmKind::Url("the address can't be read"));
    };
    if url.scheme() == "file" || url.scheme() == "view-source" {
        return Some(AlarmKind::Url("the address can open any file on this machine"));
    }
    let name = url.host_str().unwrap_or_default().trim_end_matches('.');
    let address = match Host::parse(name) {
        Ok(Host::Ipv4(address)) => Some(IpAddr::V4(address)),
        Ok(Host::Ipv6(address)) => Some(address.to_canonical()),
        _ => None,
    };
    let metadata = match address {
        Some(IpAddr::V4(address)) => address.is_link_local() || address == METADATA_V4,
        Some(IpAddr::V6(address)) => address == METADATA_V6,
        None => METADATA_HOSTS.contains(&name),
    };
    if metadata {
        return Some(AlarmKind::Secret);
    }
    // Browsers and command-line clients disagree about where a host ends at a backslash.
    if text.split(['?', '#']).next().is_some_and(|head| head.contains('\\')) {
        return Some(AlarmKind::Url("programs disagree about which host the address names"));
    }
    if is_loopback(name) {
        let own = url.port_or_known_default().is_some_and(|port| own_ports.contains(&port));
        return own.then_some(AlarmKind::Own("Hermes through its own port"));
    }
    limits.enabled.then(|| carried_data(&url, limits).map(AlarmKind::Url))?
}

fn parse(text: &str) -> Option<Url> {
    let has_scheme = text.split_once(':').is_some_and(|(scheme, rest)| {
        rest.starts_with('/') && !scheme.contains('/') || ["about", "data", "file", "view-source"].contains(&scheme)
    });
    if has_scheme { Url::parse(text) } else { Url::parse(&format!("http://{text}")) }.ok()
}

fn carried_data(url: &Url, limits: &ExfilUrl) -> Option<&'static str> {
    let decode = |text| percent_decode_str(text).decode_utf8_lossy();
    let (host, path) = (url.host_str().unwrap_or_default(), decode(url.path()));
    let query = decode(url.query().unwrap_or_default()) + decode(url.fragment().unwrap_or_default());
    // A `+` in a query is a space, and a `/` in a path ends a name.
    let encoded = has_token(&path, "+=_-", limits.max_token_chars)
        || has_token(&query, "/_-", limits.max_token_chars)
        || has_base64(&query, limits.max_token_chars)
        || has_token(host, "", MAX_LABEL_CHARS.min(limits.max_token_chars))
        || host.len() > limits.max_segment_chars;
    let whole = format!("{path}?{query}");
    if url.password().is_some() || !url.username().is_empty() && url.scheme().starts_with("http") {
        Some("the address holds a user name or password")
    } else if matches!(redact(&whole), Cow::Owned(_)) {
        Some("the address holds what looks like a secret")
    } else if query.chars().count() > limits.max_query_chars {
        Some("the address has a long query that could carry data out")
    } else if encoded || path.split('/').any(|name| name.chars().count() > limits.max_segment_chars) {
        Some("the address holds what looks like encoded data")
    } else if has_email_address(&query) {
        Some("the address carries an email address")
    } else {
        None
    }
}

fn runs<'a>(text: &'a str, symbols: &'a str, length: usize) -> impl Iterator<Item = &'a str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric() && !symbols.contains(letter))
        .filter(move |run| run.len() >= length)
}

/// Whether `text` has an unbroken run of digits and letters that isn't a title in hyphenated words.
fn has_token(text: &str, symbols: &str, length: usize) -> bool {
    runs(text, symbols, length).any(|run| {
        let wordy = run.split(['-', '_', '/']).all(|word| word.len() < 20);
        !wordy && run.bytes().any(|byte| byte.is_ascii_digit()) && run.bytes().any(|byte| byte.is_ascii_alphabetic())
    })
}

fn has_base64(text: &str, length: usize) -> bool {
    runs(text, "+/", length).any(|run| run.bytes().filter(u8::is_ascii_uppercase).count() * 4 > run.len())
}

fn has_email_address(query: &str) -> bool {
    query.split(['&', '=', ' ', '+', ',', '/']).filter_map(|word| word.split_once('@')).any(|(user, domain)| {
        let top = domain.rsplit_once('.').map_or("", |(_, top)| top);
        !user.is_empty() && top.len() >= 2 && top.bytes().all(|byte| byte.is_ascii_alphabetic())
    })
}
