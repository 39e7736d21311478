//! The proxy, through which the supervisor learns the names of hosts. `connect` shows only an address.
//!
//! Nothing listens at the address that commands are given. A connection to it is led to the supervisor instead, so the
//! address is the same for every command, and no other process can borrow a command's rights. Where the user has a
//! proxy already, its address is the one that is led here, and what passes is sent on to it.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::thread;

use rustix::event::{self, PollFd, PollFlags, Timespec};
use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::net::{self, AddressFamily};
use url::Url;

use super::caller::Caller;
use super::head::{Head, Upstream, read_reply};
use super::network::{is_local, resolve};
use super::supervisor::{Outcome, Reply, Supervisor, pass};

const ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::new(127, 71, 0, 1)), 3128);
const PROXY_VARIABLES: [&str; 4] = ["HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy"];
const FOR_ALL: [&str; 2] = ["ALL_PROXY", "all_proxy"];
const DIRECT: &str = "localhost,127.0.0.1,::1,0.0.0.0";
const ACCEPT_TIME: Timespec = Timespec { tv_sec: 5, tv_nsec: 0 };

pub(super) struct Proxy {
    /// The user's own.
    theirs: Vec<Url>,
}

impl Proxy {
    pub(super) fn new(variables: &BTreeMap<String, String>) -> Self {
        let set =
            PROXY_VARIABLES.iter().chain(&FOR_ALL).filter_map(|name| variables.get(*name)).filter(|it| !it.is_empty());
        let parse = |text: &String| {
            Url::parse(&if text.contains("://") { text.clone() } else { format!("http://{text}") }).ok()
        };
        Self { theirs: set.filter_map(parse).collect() }
    }

    /// What the command's environment needs.
    pub(super) fn variables(&self) -> Vec<(&'static str, String)> {
        let ours = PROXY_VARIABLES.map(|name| (name, format!("http://{ADDRESS}")));
        let direct = ["NO_PROXY", "no_proxy"].map(|name| (name, DIRECT.into()));
        ours.into_iter().chain(direct).filter(|_| self.theirs.is_empty()).collect()
    }

    /// `None` if `to` is no proxy's address.
    pub(super) fn upstream_for(&self, to: SocketAddr) -> Option<Upstream> {
        let is_theirs = |url: &Url| {
            url.scheme() == "http"
                && url.port_or_known_default() == Some(to.port())
                && resolve(url.host_str().unwrap_or_default(), to.port()).contains(&to)
        };
        if to == ADDRESS {
            Some(Upstream::Direct)
        } else {
            self.theirs.iter().any(is_theirs).then_some(Upstream::Proxy(to))
        }
    }
}

impl Supervisor {
    /// `socket` is a copy of the caller's `fd`. Where none can be had, another socket takes its place.
    pub(super) fn connect_to_proxy(
        self: &Arc<Self>,
        caller: &Caller,
        fd: i32,
        socket: Option<OwnedFd>,
        upstream: Upstream,
    ) -> Outcome {
        let errno = |error: io::Error| Errno::from_io_error(&error).unwrap_or(Errno::IO);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(errno)?;
        let mut here = listener.local_addr().map_err(errno)?;
        let (reply, client) = match socket {
            Some(socket) => {
                if net::sockopt::socket_domain(&socket)? == AddressFamily::INET6 {
                    here.set_ip(Ipv4Addr::LOCALHOST.to_ipv6_mapped().into());
                }
                (Reply::Done(net::connect(&socket, &here)), TcpStream::from(socket).local_addr())
            }
            None => {
                let (stream, flags) = (TcpStream::connect(here).map_err(errno)?, caller.flags_of(fd)?);
                stream.set_nonblocking(flags.contains(OFlags::NONBLOCK)).map_err(errno)?;
                let client = stream.local_addr();
                (Reply::Replace { fd, file: stream.into(), close_on_exec: flags.contains(OFlags::CLOEXEC) }, client)
            }
        };
        let (supervisor, port) = (self.clone(), client.map_err(errno)?.port());
        thread::Builder::new().spawn(move || supervisor.relay(accept(listener, port)?, upstream)).map_err(errno)?;
        Ok(reply)
    }

    fn relay(&self, mut client: TcpStream, upstream: Upstream) -> io::Result<()> {
        let head = match Head::read(&mut client, upstream) {
            Ok(head) => head,
            Err(error) => return decline(client, "400 Bad Request", &error.to_string()),
        };
        let Head { host, port, .. } = &head;
        let admitted = self.insist(|| pass(self.passage_to_host(host, *port))).and_then(|()| match upstream {
            Upstream::Proxy(address) => Ok(vec![address]),
            Upstream::Direct => {
                let addresses = resolve(host, *port);
                // A name must not lead where its address could not go.
                let is_special = |ip| is_local(ip) || matches!(ip, IpAddr::V4(ip) if ip.is_link_local());
                let mut special = addresses.iter().filter(|address| is_special(address.ip().to_canonical()));
                special.try_for_each(|address| self.insist(|| self.admit_address(*address))).map(|()| addresses)
            }
        });
        let Ok(addresses) = admitted else {
            return decline(client, "403 Forbidden", &format!("Hermes Gate refused the connection to {host}"));
        };
        let mut server = match TcpStream::connect(&*addresses) {
            Ok(server) => server,
            Err(_) if addresses.is_empty() => {
                return decline(client, "502 Bad Gateway", &format!("{host} was not found"));
            }
            Err(error) => return decline(client, "502 Bad Gateway", &format!("{host} can't be reached: {error}")),
        };
        server.write_all(&head.forwarded)?;
        match (head.is_tunnel, upstream) {
            (false, _) => {}
            (true, Upstream::Direct) => client.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n")?,
            (true, Upstream::Proxy(_)) => {
                let (status, reply) = read_reply(&mut server)?;
                client.write_all(&reply)?;
                // A proxy that has refused the tunnel would take what follows for a request, to any host.
                if !(200..300).contains(&status) {
                    server.shutdown(Shutdown::Write)?;
                    return io::copy(&mut server, &mut client).map(drop);
                }
            }
        }
        server.write_all(&head.rest)?;
        let carry = |mut from: &TcpStream, mut to: &TcpStream| {
            let carried = to.set_nodelay(true).and_then(|()| io::copy(&mut from, &mut to));
            drop(to.shutdown(if carried.is_ok() { Shutdown::Write } else { Shutdown::Both }));
        };
        thread::scope(|scope| {
            thread::Builder::new().spawn_scoped(scope, || carry(&client, &server)).map(|_| carry(&server, &client))
        })
    }
}

/// The connection that comes from `port`.
fn accept(listener: TcpListener, port: u16) -> io::Result<TcpStream> {
    while event::poll(&mut [PollFd::new(&listener, PollFlags::IN)], Some(&ACCEPT_TIME))? > 0 {
        let (stream, peer) = listener.accept()?;
        if peer.port() == port {
            return Ok(stream);
        }
    }
    Err(io::ErrorKind::TimedOut.into())
}

fn decline(mut client: TcpStream, status: &str, why: &str) -> io::Result<()> {
    let length = why.len() + 1;
    client.write_all(
        format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{why}\n").as_bytes(),
    )?;
    // To close with a body unread would reset the connection, and lose the answer.
    client.shutdown(Shutdown::Write)?;
    io::copy(&mut client, &mut io::sink()).map(drop)
}
