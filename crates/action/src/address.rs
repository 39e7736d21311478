//! Hosts.

use std::net::IpAddr;

/// Whether `host`, as a URL spells it, is this machine.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse().map(|address: IpAddr| address.to_canonical());
    address.is_ok_and(|address| address.is_loopback() || address.is_unspecified())
        || host.rsplit('.').next().is_some_and(|top| top.eq_ignore_ascii_case("localhost"))
}
