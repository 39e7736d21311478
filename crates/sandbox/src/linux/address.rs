//! A socket's address, as a system call gives it.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

pub enum Address<'a> {
    Internet(SocketAddr),
    Path(&'a [u8]),
    Abstract(String),
    /// Netlink, or none at all.
    Other,
}

impl<'a> Address<'a> {
    pub fn read(bytes: &'a [u8]) -> Self {
        let Some((family, rest)) = bytes.split_first_chunk() else { return Self::Other };
        let internet = |ip: Option<IpAddr>| match ip.zip(rest.first_chunk()) {
            Some((ip, port)) => Self::Internet(SocketAddr::new(ip.to_canonical(), u16::from_be_bytes(*port))),
            None => Self::Other,
        };
        match (i32::from(u16::from_ne_bytes(*family)), rest) {
            // For a datagram, Linux reads an address of no family as one of IPv4.
            (libc::AF_INET | libc::AF_UNSPEC, _) => {
                internet(rest.get(2..).and_then(<[u8]>::first_chunk).map(|ip| Ipv4Addr::from(*ip).into()))
            }
            (libc::AF_INET6, _) => {
                internet(rest.get(6..).and_then(<[u8]>::first_chunk).map(|ip| Ipv6Addr::from(*ip).into()))
            }
            (libc::AF_UNIX, [0, name @ ..]) => {
                Self::Abstract(format!("@{}", String::from_utf8_lossy(name).replace('\0', "@")))
            }
            (libc::AF_UNIX, [_, ..]) => Self::Path(rest.split(|byte| *byte == 0).next().unwrap_or(rest)),
            _ => Self::Other,
        }
    }
}
