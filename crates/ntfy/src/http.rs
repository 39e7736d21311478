//! HTTP as the core sees it. Each host carries the requests.

use serde::{Deserialize, Serialize};

/// A request for the host to send. Redirects are never followed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct HttpRequest {
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
}

/// What the host reports about a request: its status, each line of its body as it comes, then the end or a failure.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum HttpEvent {
    Status { code: u16 },
    Line { text: String },
    End,
    Failed { cause: String },
}
