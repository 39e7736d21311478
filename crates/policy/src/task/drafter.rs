//! Chooses the model that drafts for a message, words the request to it, and reads its reply.

use hermes_gate_action::redact::redact;
use hermes_gate_action::words::shortened;
use hermes_gate_action::{Context, is_loopback};
use hermes_gate_task::{Draft, INSTRUCTIONS, TaskPolicy};
use serde_json::{Value, json};

use crate::guards::host_of;
use crate::{Config, Provider};

/// A model is sent no message that is longer than this, once pasted blocks are out.
const MAX_REQUEST_BYTES: usize = 16 * 1024;
const MAX_REPLY_BYTES: usize = 256 * 1024;
/// Without a bound, a service checks the user's credit against all that the model could write.
const MAX_REPLY_TOKENS: u32 = 2048;

/// One attempt at a draft for a chat's last message.
#[derive(Clone, Copy, Debug)]
pub struct Drafter {
    route: Route,
    /// A retry leaves out what some endpoints and models refuse: a schema, a temperature.
    is_retry: bool,
}

#[derive(Clone, Copy, Debug)]
enum Route {
    Hermes,
    Endpoint,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DraftRequest {
    /// POST `body`.
    Http { url: String, headers: Vec<(String, String)>, body: String },
    /// Ask the model that Hermes uses, with these chat messages.
    Hermes { messages: Value },
}

#[derive(Clone, Debug, PartialEq)]
pub enum DraftReply {
    Http {
        status: u16,
        body: String,
    },
    Text(String),
    /// No answer came, with the cause.
    Failed(String),
}

#[derive(Clone, Debug)]
pub enum DraftOutcome {
    /// With what the check dropped, and why.
    Accepted {
        dropped: Vec<String>,
    },
    Retry(Drafter),
    Failed(String),
}

impl Drafter {
    /// `None` if no model is wanted; an error, with the cause, if one is wanted but can't be used.
    /// `agreed`: Hermes itself talks to OpenRouter, or the user agreed to it.
    pub fn choose(task: &TaskPolicy, config: &Config, agreed: bool) -> Result<Option<Self>, String> {
        let compiler = &config.compiler;
        let Some(words) = task.undrafted().filter(|_| config.error.is_none()) else { return Ok(None) };
        let route = match compiler.provider {
            Provider::Rules => return Ok(None),
            _ if words.len() > MAX_REQUEST_BYTES => return Err("the message is too long for a model".into()),
            Provider::Hermes => Route::Hermes,
            // Hermes's model gets the message anyway, so no service gets it that the user didn't choose.
            Provider::Openrouter if !(compiler.provider_chosen || agreed && compiler.api_key.is_some()) => {
                Route::Hermes
            }
            Provider::Openrouter => match host_of(&compiler.base_url) {
                None => return Err("AGENTSFENCE_COMPILER_BASE_URL is not a URL".into()),
                Some(host) if compiler.api_key.is_none() && !is_loopback(&host) => {
                    return Err("OPENROUTER_API_KEY is not set".into());
                }
                Some(_) => Route::Endpoint,
            },
        };
        Ok(Some(Self { route, is_retry: false }))
    }

    pub fn request(self, task: &TaskPolicy, config: &Config) -> DraftRequest {
        let messages = json!([
            {"role": "system", "content": INSTRUCTIONS},
            {"role": "user", "content": task.undrafted().unwrap_or_default()},
        ]);
        if let Route::Hermes = self.route {
            return DraftRequest::Hermes { messages };
        }
        let compiler = &config.compiler;
        let (model, max_tokens) = (&compiler.model, MAX_REPLY_TOKENS);
        let body = if self.is_retry {
            let format = json!({"type": "json_object"});
            json!({"model": model, "messages": messages, "max_tokens": max_tokens, "response_format": format})
        } else {
            let schema = json!({"name": "task_policy", "strict": true, "schema": Draft::schema()});
            let format = json!({"type": "json_schema", "json_schema": schema});
            json!({"model": model, "messages": messages, "max_tokens": max_tokens, "temperature": 0, "response_format": format})
        };
        let mut headers = vec![("Content-Type".into(), "application/json".into())];
        headers.extend(compiler.api_key.as_ref().map(|key| ("Authorization".into(), format!("Bearer {key}"))));
        let url = format!("{}/chat/completions", compiler.base_url.trim_end_matches('/'));
        DraftRequest::Http { url, headers, body: body.to_string() }
    }

    pub fn finish(
        self,
        reply: DraftReply,
        task: &mut TaskPolicy,
        config: &Config,
        context: Context<'_>,
    ) -> DraftOutcome {
        match read(reply) {
            Ok(draft) => DraftOutcome::Accepted { dropped: task.accept(&draft, context) },
            Err(Fault { may_retry: true, .. }) if !self.is_retry => {
                DraftOutcome::Retry(Self { is_retry: true, ..self })
            }
            Err(Fault { cause, .. }) => {
                task.draft_failed();
                let cause = config.compiler.api_key.as_ref().map_or(cause.clone(), |key| cause.replace(key, "…"));
                DraftOutcome::Failed(shortened(&redact(&cause), 200).into())
            }
        }
    }
}

struct Fault {
    cause: String,
    may_retry: bool,
}

fn read(reply: DraftReply) -> Result<Draft, Fault> {
    let junk = || Fault { cause: "the model's answer is not a policy".into(), may_retry: true };
    let text = match reply {
        DraftReply::Failed(cause) => return Err(Fault { cause, may_retry: false }),
        DraftReply::Text(text) | DraftReply::Http { body: text, .. } if text.len() > MAX_REPLY_BYTES => {
            return Err(junk());
        }
        DraftReply::Text(text) => text,
        DraftReply::Http { status, body } => {
            let body: Value = serde_json::from_str(&body).unwrap_or_default();
            // OpenRouter reports a provider's failure under status 200.
            let status =
                body.pointer("/error/code").and_then(Value::as_u64).filter(|_| status == 200).unwrap_or(status.into());
            if status != 200 {
                let detail = body.pointer("/error/message").and_then(Value::as_str).map(|detail| format!(": {detail}"));
                let what = match status {
                    401 | 403 => "refused the key",
                    402 => "has no credit left",
                    429 => "is limiting requests",
                    _ => "failed",
                };
                let cause = format!("the endpoint {what} (HTTP {status}{})", detail.unwrap_or_default());
                return Err(Fault { cause, may_retry: matches!(status, 400 | 422 | 500..) });
            }
            body.pointer("/choices/0/message/content").and_then(Value::as_str).ok_or_else(junk)?.into()
        }
    };
    Draft::parse(&text).ok_or_else(junk)
}
