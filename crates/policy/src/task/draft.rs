//! Asks a model for a draft of the policy, and reads its answer.

use hermes_gate_action::redact::redact;
use hermes_gate_action::words::shortened;
use hermes_gate_action::{Context, is_loopback};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::compile::Message;
use super::deed::Deed;
use super::language::Mood;
use super::language::token::Kind;
use super::verify::Proposal;
use super::{Draft, DraftOutcome, DraftReply, TaskPolicy};
use crate::guards::host_of;
use crate::{Config, Millis, Provider};

/// A model is sent no message that is longer than this, once quoted and pasted text is out.
const MAX_REQUEST_BYTES: usize = 16 * 1024;
const MAX_REPLY_BYTES: usize = 256 * 1024;
const INSTRUCTIONS: &str = include_str!("instructions.txt");

/// A message that a model may still draft for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Pending {
    /// The user's own words, without secrets and pasted text. `None` if they are too long.
    pub(super) words: Option<String>,
    pub(super) until: Option<Millis>,
    /// The lines that the user has removed since.
    pub(super) removed: Vec<String>,
    attempts: u8,
}

impl Pending {
    pub(super) fn new(message: &Message<'_>, until: Option<Millis>) -> Self {
        let blocks = message.tokens.iter().filter(|token| token.kind == Kind::Block).map(|token| token.span.clone());
        let pasted = message.clauses.iter().filter(|clause| clause.mood == Mood::Pasted || clause.doubtful).filter_map(
            |clause| {
                let words = message.words(&clause.whole);
                Some(words.first()?.span.start..words.last()?.span.end)
            },
        );
        let mut gaps: Vec<_> = blocks.chain(pasted).collect();
        gaps.sort_by_key(|gap| gap.start);
        let (mut words, mut at) = (String::new(), 0);
        for gap in gaps {
            words.push_str(message.text.get(at..gap.start).unwrap_or_default());
            words.push_str("…\n");
            at = at.max(gap.end);
        }
        words.push_str(message.text.get(at..).unwrap_or_default());
        Self { words: (words.len() <= MAX_REQUEST_BYTES).then_some(words), until, removed: Vec::new(), attempts: 0 }
    }
}

impl TaskPolicy {
    /// Starts a draft for the last message. `agreed`: Hermes itself talks to OpenRouter, or the user agreed to it.
    pub fn begin_draft(&mut self, config: &Config, agreed: bool) -> Draft {
        let compiler = &config.compiler;
        let Some(pending) =
            self.pending.as_mut().filter(|_| compiler.provider != Provider::Rules && config.error.is_none())
        else {
            return Draft::None;
        };
        let Some(words) = &pending.words else {
            return Draft::Unavailable("the message is too long for a model".into());
        };
        if !words.contains(char::is_alphabetic) {
            return Draft::None;
        }
        if compiler.provider == Provider::Openrouter {
            let Some(host) = host_of(&compiler.base_url) else {
                return Draft::Unavailable("AGENTSFENCE_COMPILER_BASE_URL is not a URL".into());
            };

            if compiler.api_key.is_none() && !is_loopback(&host) {
                return Draft::Unavailable("OPENROUTER_API_KEY is not set".into());
            }
            // Whoever set another address has chosen that service.
            if host == "openrouter.ai" && !compiler.provider_chosen && !agreed {
                return Draft::NeedsConsent("OpenRouter".into());
            }
        }
        pending.attempts = 1;
        request(words, config, true)
    }

    pub fn finish_draft(&mut self, reply: DraftReply, config: &Config, context: Context<'_>) -> DraftOutcome {
        let Some(mut pending) = self.pending.take_if(|pending| pending.attempts > 0) else {
            return DraftOutcome::Failed("no draft was begun".into());
        };
        match read(reply) {
            Ok(proposal) => DraftOutcome::Accepted { dropped: self.accept(proposal, &pending, context) },
            Err(Fault { may_retry: true, .. }) if pending.attempts == 1 => {
                pending.attempts += 1;
                let again = request(pending.words.as_deref().unwrap_or_default(), config, false);
                self.pending = Some(pending);
                DraftOutcome::Retry(again)
            }
            Err(Fault { cause, .. }) => {
                self.hold_earlier_permits();
                let cause = config.compiler.api_key.as_ref().map_or(cause.clone(), |key| cause.replace(key, "…"));
                DraftOutcome::Failed(shortened(&redact(&cause), 200).into())
            }
        }
    }
}

/// The first attempt is `strict`. The second leaves out what some endpoints and models refuse: a schema, a temperature.
fn request(words: &str, config: &Config, strict: bool) -> Draft {
    let actions: Vec<_> =
        Deed::ALL.iter().filter(|deed| !matches!(deed, Deed::Proceed | Deed::Other)).map(|deed| deed.name()).collect();
    let messages = json!([
        {"role": "system", "content": INSTRUCTIONS.replace("{actions}", &actions.join(", "))},
        {"role": "user", "content": words},
    ]);
    let compiler = &config.compiler;
    if compiler.provider == Provider::Hermes {
        return Draft::Hermes { messages };
    }
    let object = |properties: Value, required: &[&str]| json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
    let entry = json!({
        "action": {"type": "string", "enum": actions},
        "quote": {"type": "string"},
        "targets": {"type": "array", "items": {"type": "string"}},
    });
    let entries = json!({"type": "array", "items": object(entry, &["action", "quote", "targets"])});
    let schema = object(json!({"permits": entries, "prohibitions": entries}), &["permits", "prohibitions"]);
    let body = if strict {
        let format =
            json!({"type": "json_schema", "json_schema": {"name": "task_policy", "strict": true, "schema": schema}});
        json!({"model": compiler.model, "messages": messages, "temperature": 0, "response_format": format})
    } else {
        json!({"model": compiler.model, "messages": messages, "response_format": {"type": "json_object"}})
    };
    let mut headers = vec![("Content-Type".into(), "application/json".into())];
    headers.extend(compiler.api_key.as_ref().map(|key| ("Authorization".into(), format!("Bearer {key}"))));
    Draft::Http {
        url: format!("{}/chat/completions", compiler.base_url.trim_end_matches('/')),
        headers,
        body: body.to_string(),
    }
}

struct Fault {
    cause: String,
    may_retry: bool,
}

fn read(reply: DraftReply) -> Result<Proposal, Fault> {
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
    // Models like to wrap their JSON in a fence or a sentence.
    let json = text.find('{').zip(text.rfind('}')).and_then(|(start, end)| text.get(start..=end));
    json.and_then(|json| serde_json::from_str(json).ok()).ok_or_else(junk)
}
