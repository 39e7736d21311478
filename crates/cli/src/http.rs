//! Carries the core's HTTP requests.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use hermes_gate_broker::{HttpEvent, HttpRequest};
use rustls::crypto::aws_lc_rs;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{Buffers, ConnectionDetails, Connector, DefaultConnector, NextTimeout, Transport};

const MOST_BODY: u64 = 16 << 20;
const ABORT_CHECK: Duration = Duration::from_millis(250);

/// Requests that run in the background, each on a thread.
#[derive(Default)]
pub(crate) struct Requests(HashMap<String, Abort>);

impl Requests {
    pub(crate) fn start(&mut self, id: String, request: HttpRequest, report: impl Fn(HttpEvent) + Send + 'static) {
        let abort = self.0.entry(id).or_default().clone();
        std::thread::spawn(move || {
            let ended = exchange(&request, None, abort, &report);
            report(ended.map_or_else(|error| HttpEvent::Failed { cause: error.to_string() }, |()| HttpEvent::End));
        });
    }

    pub(crate) fn abort(&mut self, id: &str) {
        if let Some(Abort(flag)) = self.0.remove(id) {
            flag.store(true, Ordering::Relaxed);
        }
    }
}

/// Sends `request` and waits for its status and body.
pub(crate) fn fetch(request: &HttpRequest, timeout: Duration) -> Result<(u16, String), ureq::Error> {
    let (mut status, mut body) = (0, String::new());
    exchange(request, Some(timeout), Abort::default(), |event| match event {
        HttpEvent::Status { code } => status = code,
        HttpEvent::Line { text } => body.extend([&text, "\n"]),
        HttpEvent::End | HttpEvent::Failed { .. } => {}
    })?;
    Ok((status, body))
}

fn exchange(
    request: &HttpRequest,
    timeout: Option<Duration>,
    abort: Abort,
    mut report: impl FnMut(HttpEvent),
) -> Result<(), ureq::Error> {
    let config = ureq::Agent::config_builder().max_redirects(0).http_status_as_error(false).timeout_global(timeout);
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(aws_lc_rs::default_provider().into());
    let config = config.tls_config(tls.root_certs(RootCerts::PlatformVerifier).build());
    let config = config.timeout_connect(Some(Duration::from_secs(30))).user_agent("hermes-gate").build();
    let agent = ureq::Agent::with_parts(config, DefaultConnector::new().chain(abort), DefaultResolver::default());
    let head = ureq::http::Request::builder().method(request.method.as_str()).uri(&request.url);
    let head = request.headers.iter().fold(head, |head, (name, value)| head.header(name, value));
    let response = match &request.body {
        Some(body) => agent.run(head.body(body)?)?,
        None => agent.run(head.body(())?)?,
    };
    report(HttpEvent::Status { code: response.status().as_u16() });
    for line in BufReader::new(response.into_body().into_reader().take(MOST_BODY)).lines() {
        report(HttpEvent::Line { text: line? });
    }
    Ok(())
}

/// Ends a connection that is waiting to read, so that no subscription outlives its question.
#[derive(Clone, Debug, Default)]
struct Abort(Arc<AtomicBool>);

#[derive(Debug)]
struct Abortable(Box<dyn Transport>, Abort);

impl Connector<Box<dyn Transport>> for Abort {
    type Out = Abortable;

    fn connect(
        &self,
        _: &ConnectionDetails<'_>,
        inner: Option<Box<dyn Transport>>,
    ) -> Result<Option<Abortable>, ureq::Error> {
        Ok(inner.map(|inner| Abortable(inner, self.clone())))
    }
}

impl Abortable {
    fn check(&self) -> Result<(), ureq::Error> {
        if self.1.0.load(Ordering::Relaxed) { Err(ureq::Error::ConnectionFailed) } else { Ok(()) }
    }
}

impl Transport for Abortable {
    fn buffers(&mut self) -> &mut dyn Buffers {
        self.0.buffers()
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), ureq::Error> {
        self.check().and_then(|()| self.0.transmit_output(amount, timeout))
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, ureq::Error> {
        while timeout.after.is_not_happening() {
            self.check()?;
            match self.0.await_input(NextTimeout { after: ABORT_CHECK.into(), ..timeout }) {
                Err(ureq::Error::Timeout(_)) => {}
                read => return read,
            }
        }
        self.0.await_input(timeout)
    }

    fn is_open(&mut self) -> bool {
        self.0.is_open()
    }

    fn is_tls(&self) -> bool {
        self.0.is_tls()
    }
}
