//! The heads of the HTTP messages that pass the proxy.

use std::io::{self, Read, Write};
use std::net::SocketAddr;

use httparse::{EMPTY_HEADER, Status};
use url::Url;

const MAX_HEAD_BYTES: usize = 64 * 1024;
const MAX_HEADERS: usize = 128;

/// Where a request goes that may pass.
#[derive(Clone, Copy)]
pub enum Upstream {
    Direct,
    Proxy(SocketAddr),
}

/// The head of a request.
pub struct Head {
    pub host: String,
    pub port: u16,
    pub is_tunnel: bool,
    /// What the server or the next proxy gets in its place.
    pub forwarded: Vec<u8>,
    /// What was read past its end.
    pub rest: Vec<u8>,
}

impl Head {
    pub fn read(client: impl Read, upstream: Upstream) -> io::Result<Self> {
        read_until(client, |bytes| {
            let mut headers = [EMPTY_HEADER; MAX_HEADERS];
            let mut request = httparse::Request::new(&mut headers);
            let Status::Complete(length) = request.parse(bytes).map_err(io::Error::other)? else { return Ok(None) };
            Self::new(&request, upstream, bytes.split_at(length).1).map(Some)
        })
    }

    fn new(request: &httparse::Request<'_, '_>, upstream: Upstream, rest: &[u8]) -> io::Result<Self> {
        let (method, target) = request.method.zip(request.path).unwrap_or_default();
        let is_tunnel = method == "CONNECT";
        let url = Url::parse(&if is_tunnel { format!("http://{target}") } else { target.into() })
            .map_err(io::Error::other)?;
        let (host, port) =
            url.host_str().zip(url.port_or_known_default()).ok_or_else(|| io::Error::other("it names no host"))?;
        // The next proxy gets the address as it was read here.
        let target = match upstream {
            Upstream::Proxy(_) if is_tunnel => format!("{host}:{port}"),
            Upstream::Proxy(_) => url.to_string(),
            Upstream::Direct if url.scheme() != "http" => return Err(io::Error::other("https needs a CONNECT tunnel")),
            Upstream::Direct => {
                url.query().map_or_else(|| url.path().into(), |query| format!("{}?{query}", url.path()))
            }
        };
        let mut forwarded = Vec::new();
        if !is_tunnel || matches!(upstream, Upstream::Proxy(_)) {
            write!(forwarded, "{method} {target} HTTP/1.{}\r\n", request.version.unwrap_or(1))?;
            let is_about_connection =
                |name: &str| ["connection", "proxy-connection"].contains(&&*name.to_ascii_lowercase());
            for header in request.headers.iter().filter(|header| !is_about_connection(header.name)) {
                forwarded.extend([header.name.as_bytes(), b": ", header.value, b"\r\n"].concat());
            }
            // A second request on this connection could be for another host.
            forwarded.extend(if is_tunnel { &b"\r\n"[..] } else { b"Connection: close\r\n\r\n" });
        }
        Ok(Self { host: host.trim_end_matches('.').into(), port, is_tunnel, forwarded, rest: rest.into() })
    }
}

/// The status of a reply, and all that was read to learn it.
pub fn read_reply(server: impl Read) -> io::Result<(u16, Vec<u8>)> {
    read_until(server, |bytes| {
        let mut headers = [EMPTY_HEADER; MAX_HEADERS];
        let mut reply = httparse::Response::new(&mut headers);
        let is_whole = reply.parse(bytes).map_err(io::Error::other)?.is_complete();
        Ok(reply.code.filter(|_| is_whole).map(|status| (status, bytes.into())))
    })
}

/// Reads until `parse` finds a whole head.
fn read_until<T>(mut peer: impl Read, parse: impl Fn(&[u8]) -> io::Result<Option<T>>) -> io::Result<T> {
    let mut bytes = Vec::new();
    loop {
        let mut piece = [0; 4096];
        let count = peer.read(&mut piece)?;
        bytes.extend(piece.iter().take(count));
        if let Some(head) = parse(&bytes)? {
            return Ok(head);
        }
        if count == 0 || bytes.len() > MAX_HEAD_BYTES {
            return Err(io::Error::other("the message is incomplete or too long"));
        }
    }
}
