//! The core's HTTP requests.

use std::collections::BTreeMap;

use hermes_gate_broker::{HttpEvent, HttpRequest, Input};
use js_sys::{Array, Error, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{
    AbortController, AbortSignal, Headers, ReadableStreamDefaultReader, ReadableStreamReadResult, RequestInit,
    RequestRedirect, Response,
};

use crate::shell::{Shell, Ticket};

/// No answer that the core waits for comes near it.
const MOST_LINE: usize = 4 << 20;

#[wasm_bindgen]
extern "C" {
    /// The global one: Node has no `window`.
    fn fetch(url: &str, init: &RequestInit) -> Promise;
}

struct Exchange {
    id: String,
    controller: AbortController,
    /// Present once the status has come.
    body: Option<ReadableStreamDefaultReader>,
    /// What has come since the last line's end.
    rest: Vec<u8>,
}

#[derive(Default)]
pub(crate) struct Requests {
    open: BTreeMap<Ticket, Exchange>,
    last: Ticket,
}

impl Requests {
    pub(crate) fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub(crate) fn start(&mut self, shell: &Shell, id: String, request: &HttpRequest) -> Result<(), JsValue> {
        let controller = AbortController::new()?;
        let signal = AbortSignal::any(&Array::of2(&controller.signal(), &shell.lifetime()));
        let response = send(request, &signal).unwrap_or_else(|error| Promise::reject(&error));
        self.last += 1;
        self.open.insert(self.last, Exchange { id, controller, body: None, rest: Vec::new() });
        shell.resume_after(&response, self.last);
        Ok(())
    }

    pub(crate) fn abort(&mut self, id: &str) {
        self.open.extract_if(.., |_, exchange| exchange.id == id).for_each(|(_, exchange)| exchange.controller.abort());
    }

    /// Takes a request one step further with what its promise gave, and returns the news for the gate.
    pub(crate) fn resume(&mut self, shell: &Shell, ticket: Ticket, given: Result<JsValue, JsValue>) -> Vec<Input> {
        let Some(exchange) = self.open.get_mut(&ticket) else { return Vec::new() };
        let events = given.and_then(|value| exchange.take(value));
        let events = events.unwrap_or_else(|error| vec![HttpEvent::Failed { cause: cause_of(&error) }]);
        let (id, ended) =
            (exchange.id.clone(), matches!(events.last(), Some(HttpEvent::End | HttpEvent::Failed { .. })));
        match &exchange.body {
            Some(body) if !ended => shell.resume_after(&body.read(), ticket),
            _ => self.abort(&id),
        }
        events.into_iter().map(|event| Input::Http { id: id.clone(), event }).collect()
    }
}

impl Exchange {
    /// `value` is the response at first, and from then on a piece of its body.
    fn take(&mut self, value: JsValue) -> Result<Vec<HttpEvent>, JsValue> {
        if self.body.is_none() {
            let response: Response = value.unchecked_into();
            self.body = response.body().map(|body| body.get_reader().unchecked_into());
            let status = HttpEvent::Status { code: response.status() };
            return Ok([status].into_iter().chain(self.body.is_none().then_some(HttpEvent::End)).collect());
        }
        let piece: ReadableStreamReadResult = value.unchecked_into();
        if piece.get_done() == Some(true) {
            return Ok(lines(&self.rest).into_iter().chain([HttpEvent::End]).collect());
        }
        self.rest.extend(piece.get_value().unchecked_into::<Uint8Array>().to_vec());
        if self.rest.len() > MOST_LINE {
            return Err(Error::new("the server sent a line of over 4 MB").into());
        }
        let whole = self.rest.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        Ok(lines(self.rest.drain(..whole).as_slice()))
    }
}

fn send(request: &HttpRequest, signal: &AbortSignal) -> Result<Promise, JsValue> {
    let headers = Headers::new()?;
    for (name, value) in &request.headers {
        headers.set(name, value)?;
    }
    let init = RequestInit::new();
    init.set_method(&request.method);
    init.set_redirect(RequestRedirect::Manual);
    init.set_signal(Some(signal));
    init.set_body_opt_str(request.body.as_deref());
    init.set_headers(&headers);
    Ok(fetch(&request.url, &init))
}

fn lines(bytes: &[u8]) -> Vec<HttpEvent> {
    String::from_utf8_lossy(bytes).lines().map(|text| HttpEvent::Line { text: text.into() }).collect()
}

/// fetch's own message is only "fetch failed". Where several addresses were tried, the cause has only a code.
fn cause_of(error: &JsValue) -> String {
    let member = |value: &JsValue, name: &str| js_sys::Reflect::get(value, &name.into()).unwrap_or_default();
    let cause = member(error, "cause");
    [member(&cause, "message"), member(&cause, "code"), member(error, "message")]
        .iter()
        .find_map(|text| text.as_string().filter(|text| !text.is_empty()))
        .unwrap_or_else(|| "the request failed".into())
}
