//! Connections. The supervisor connects the caller's own socket, to the address that was judged.

use std::collections::{HashMap, HashSet};
use std::net::{IpAddr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixDatagram;
use std::sync::{Arc, LazyLock};

use hermes_gate_action::{Access, is_loopback};
use hermes_gate_policy::sandbox::{Manner, Passage};
use rustix::io::{Errno, Result};
use rustix::net::{self, Shutdown};

use super::address::Address;
use super::caller::Caller;
use super::changes::Changer;
use super::locate::{judged, locate_text, own_link};
use super::request::Buffer;
use super::supervisor::{Outcome, Reply, Supervisor, pass};
use super::{family, sys};

const MAX_ADDRESS_BYTES: usize = 128;
const MAX_MESSAGES: u32 = 1024;
const DNS_PORT: u16 = 53;

static NAME_SERVERS: LazyLock<Vec<IpAddr>> = LazyLock::new(|| {
    let settings = std::fs::read_to_string("/etc/resolv.conf").unwrap_or_default();
    settings
        .lines()
        .filter_map(|line| line.strip_prefix("nameserver")?.trim().split('%').next()?.parse().ok())
        .collect()
});

/// What has been learnt about addresses.
#[derive(Default)]
pub(super) struct Addresses {
    resolved: HashMap<String, Vec<IpAddr>>,
    own_ports: HashSet<u16>,
    /// The Unix sockets of this chat, and Hermes's for its scripts.
    pub(super) own_sockets: HashSet<String>,
}

impl Supervisor {
    pub(super) fn connect(self: &Arc<Self>, caller: &Caller, fd: i32, address: Buffer) -> Outcome {
        let mut bytes = caller.bytes(address, MAX_ADDRESS_BYTES)?;
        let socket = match caller.borrow(fd) {
            Err(Errno::PERM | Errno::NOSYS) => None,
            socket => Some(socket?),
        };
        let mut _pinned = None;
        match Address::read(&bytes) {
            Address::Internet(to) if caller.is_tcp(fd) => match self.proxy.upstream_for(to) {
                Some(upstream) => return self.connect_to_proxy(caller, fd, socket, upstream),
                None => self.admit_address(to)?,
            },
            // Programs connect a datagram socket just to learn their own address, so that succeeds and can send nothing.
            Address::Internet(to)
                if to.port() != DNS_PORT && !is_local(to.ip()) && self.passage_to(to, &[]) != Passage::Open =>
            {
                if to.port() == 0 || self.passage_to(to, &self.names_of(to.ip())) != Passage::Open {
                    // It reports that the socket is not connected, and takes effect all the same.
                    _ = net::shutdown(socket.as_ref().ok_or(Errno::NETUNREACH)?, Shutdown::Write);
                }
            }
            Address::Internet(to) => self.admit_datagram(to)?,
            Address::Abstract(name) => self.admit_socket(&name)?,
            Address::Path(path) => {
                let file = self.admit_path(caller, path)?;
                bytes = [&(libc::AF_UNIX as u16).to_ne_bytes(), own_link(&file).as_bytes()].concat();
                _pinned = Some(file);
            }
            Address::Other => {}
        }
        Ok(socket.map_or(Reply::Resume, |socket| Reply::Done(caller.act(|| sys::connect(socket.as_fd(), &bytes)))))
    }

    /// The kernel makes the socket's file, since the socket must keep the very name that the caller gave.
    pub(super) fn bind(&self, caller: &Caller, address: Buffer) -> Outcome {
        if let Address::Path(path) = Address::read(&caller.bytes(address, MAX_ADDRESS_BYTES)?) {
            let entry = locate_text(caller, libc::AT_FDCWD, path, false)?.into_entry()?;
            if entry.found.is_some() {
                return Err(Errno::ADDRINUSE.into());
            }
            let (mut state, path) = (self.state(), judged(&entry.path)?);
            Changer { state: &mut state, caller }.admit_entry(Access::Write, &entry, Manner::NewFile)?;
            state.bounds.add_created(&path);
            state.addresses.own_sockets.insert(path.as_str().into());
        }
        Ok(Reply::Resume)
    }

    pub(super) fn send_to(&self, caller: &Caller, addresses: &[Buffer]) -> Outcome {
        for address in addresses {
            match Address::read(&caller.bytes(*address, MAX_ADDRESS_BYTES)?) {
                Address::Internet(to) => self.admit_datagram(to)?,
                Address::Abstract(name) => self.admit_socket(&name)?,
                Address::Path(path) => drop(self.admit_path(caller, path)?),
                Address::Other => {}
            }
        }
        Ok(Reply::Resume)
    }

    fn admit_datagram(&self, to: SocketAddr) -> Outcome<()> {
        if is_local(to.ip()) { Ok(()) } else { self.admit_address(to) }
    }

    pub(super) fn admit_address(&self, to: SocketAddr) -> Outcome<()> {
        pass(match self.passage_to(to, &[]) {
            Passage::Ask(_) if !is_local(to.ip()) && self.is_own_server(to) => Passage::Open,
            Passage::Ask(_) if !is_local(to.ip()) => self.passage_to(to, &self.names_of(to.ip())),
            passage => passage,
        })
    }

    /// Whether `to` is this machine's address on a network, and this chat listens there. Only such a one can be bound.
    fn is_own_server(&self, to: SocketAddr) -> bool {
        let is_here = !to.ip().is_multicast() && UdpSocket::bind((to.ip(), 0)).is_ok();
        is_here && family::listener_on(to.port(), &self.chat) == family::Owner::Chat
    }

    /// By one of `names`, which all lead to `to`, or else by its bare address.
    fn passage_to(&self, to: SocketAddr, names: &[String]) -> Passage {
        if to.port() == DNS_PORT && (NAME_SERVERS.contains(&to.ip()) || is_local(to.ip())) {
            return Passage::Open;
        }
        let bare = if to.is_ipv6() { format!("[{}]", to.ip()) } else { to.ip().to_string() };
        let passages = Vec::from_iter(names.iter().map(|name| self.passage_to_host(name, to.port())));
        let best = passages.iter().find(|passage| **passage == Passage::Open).or(passages.first());
        best.cloned().unwrap_or_else(|| self.passage_to_host(&bare, to.port()))
    }

    pub(super) fn passage_to_host(&self, host: &str, port: u16) -> Passage {
        let state = &mut *self.state();
        if let Some(hermes) = state.hermes.take_if(|_| is_loopback(host)) {
            state.bounds.add_own_ports(family::ports_of(hermes));
        }
        let own_ports = &mut state.addresses.own_ports;
        state.bounds.host(host, port, || {
            own_ports.contains(&port)
                || match family::listener_on(port, &self.chat) {
                    family::Owner::Nobody => true,
                    family::Owner::Chat => own_ports.insert(port),
                    family::Owner::Other => false,
                }
        })
    }

    /// The hosts that the bounds know, and that lead to `ip`.
    fn names_of(&self, ip: IpAddr) -> Vec<String> {
        let (hosts, mut unknown) = {
            let state = self.state();
            let hosts = state.bounds.known_hosts();
            let unknown =
                HashSet::<_>::from_iter(hosts.iter().filter(|it| !state.addresses.resolved.contains_key(*it)).cloned());
            (hosts, unknown)
        };
        let found = std::thread::scope(|scope| {
            let lookups = Vec::from_iter(unknown.drain().map(|host| scope.spawn(|| (resolve(&host, 0), host))));
            Vec::from_iter(lookups.into_iter().filter_map(|lookup| lookup.join().ok()))
        });
        let resolved = &mut self.state().addresses.resolved;
        resolved
            .extend(found.into_iter().map(|(addresses, host)| (host, addresses.iter().map(SocketAddr::ip).collect())));
        hosts.into_iter().filter(|host| resolved.get(host).is_some_and(|ips| ips.contains(&ip))).collect()
    }

    /// Returns a handle on the socket's file.
    fn admit_path(&self, caller: &Caller, path: &[u8]) -> Outcome<OwnedFd> {
        let pinned = locate_text(caller, libc::AT_FDCWD, path, true)?.pin()?;
        // A datagram socket can tell, without being noticed, that nobody listens.
        let probe = UnixDatagram::unbound().and_then(|probe| probe.connect(own_link(&pinned.file)));
        if let Some(errno @ (Errno::CONNREFUSED | Errno::ACCESS)) = probe.err().as_ref().and_then(Errno::from_io_error)
        {
            return Err(errno.into());
        }
        self.admit_socket(judged(&pinned.path.ok_or(Errno::CONNREFUSED)?)?.as_str())?;
        Ok(pinned.file)
    }

    fn admit_socket(&self, address: &str) -> Outcome<()> {
        let state = &mut *self.state();
        let own_sockets = &mut state.addresses.own_sockets;
        if own_sockets.contains(address) {
            return Ok(());
        }
        pass(state.bounds.socket(address, || match family::listener_at(address, &self.chat) {
            // A file's listener may be in another network namespace, as Docker's is for a container.
            family::Owner::Nobody => address.starts_with('@'),
            family::Owner::Chat => own_sockets.insert(address.into()),
            family::Owner::Other => false,
        }))
    }
}

/// Where the messages of a `sendmsg` or `sendmmsg` go. Those of a connected socket have no address.
pub(super) fn destinations(thread: i32, headers: u64, count: u32) -> Result<Vec<Buffer>> {
    let mut found = Vec::new();
    for index in 0..u64::from(count.min(MAX_MESSAGES)) {
        let mut header = [[0; 8]; 2];
        let at = headers.wrapping_add(index * size_of::<libc::mmsghdr>() as u64);
        sys::read_memory(thread, at, header.as_flattened_mut())?;
        let [address, length] = header.map(u64::from_ne_bytes);
        let length = (length as u32 as usize).min(MAX_ADDRESS_BYTES);
        found.extend((address != 0 && length != 0).then_some(Buffer { address, length }));
    }
    Ok(found)
}

pub(super) fn resolve(host: &str, port: u16) -> Vec<SocketAddr> {
    (host.trim_matches(['[', ']']), port).to_socket_addrs().map(Iterator::collect).unwrap_or_default()
}

pub(super) fn is_local(ip: IpAddr) -> bool {
    ip.to_canonical().is_loopback() || ip.to_canonical().is_unspecified()
}
