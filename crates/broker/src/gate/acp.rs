//! The agent's own permission requests, over ACP.

use hermes_gate_action::Call;
use serde_json::{Map, Value};

use super::Gate;
use super::judge::{Asker, Request};
use crate::{Choice, Coverage};

impl Gate {
    pub(super) fn permission(&mut self, id: u32, request: &Value) {
        let asker = asker_of(id, request);
        let chat = match self.chat_of(text(request, "/sessionId").unwrap_or_default()) {
            Ok(chat) => chat,
            Err(refusal) => return self.reply(&asker, Some(refusal)),
        };
        let call = call_of(request);
        let same = |known: &Call| match call.tool.as_str() {
            "terminal" => known.tool == call.tool && known.text("command") == call.text("command"),
            _ => *known == call,
        };
        let decided =
            self.running.values_mut().find(|running| running.chat == chat && !running.claimed && same(&running.call));
        if let Some(running) = decided.filter(|_| !self.stopped.contains(&chat)) {
            running.claimed = true;
            return self.reply(&asker, None);
        }
        let cause = text(request, "/toolCall/rawInput/description")
            .or(text(request, "/toolCall/title"))
            .unwrap_or("no cause given");
        let flagged = (self.coverage() == Coverage::Full).then(|| cause.to_owned());
        self.receive(Request { flagged, ..Request::new(chat, asker, call) });
    }
}

fn text<'a>(value: &'a Value, pointer: &str) -> Option<&'a str> {
    value.pointer(pointer)?.as_str()
}

/// Only a one-time option is ever sent back: a lasting one would loosen the agent behind the gate's back.
fn asker_of(id: u32, request: &Value) -> Asker {
    let option = |member: &str, value: &str| {
        let option = request.get("options")?.as_array()?.iter().find(|option| text(option, member) == Some(value))?;
        text(option, "/optionId").map(str::to_owned)
    };
    let allow = option("/kind", "allow_once");
    let offered = [
        (Choice::AllowOnce, allow.is_some()),
        // ACP has no kind for it.
        (Choice::AllowSession, allow.is_some() && option("/optionId", "allow_session").is_some()),
        (Choice::RejectOnce, true),
        (Choice::AlwaysDeny, option("/kind", "reject_always").is_some()),
    ];
    let offered = offered.into_iter().filter_map(|(choice, offered)| offered.then_some(choice)).collect();
    Asker::Acp { id, allow, reject: option("/kind", "reject_once"), offered }
}

/// Hermes describes an edit as a tool with its arguments, and a command by its text.
fn call_of(request: &Value) -> Call {
    let object = |pointer| request.pointer(pointer).and_then(Value::as_object).cloned();
    if let (Some(tool), Some(args)) = (text(request, "/toolCall/rawInput/tool"), object("/toolCall/rawInput/arguments"))
    {
        return Call { tool: tool.into(), args };
    }
    if let Some(command) = text(request, "/toolCall/rawInput/command") {
        let mut call = Call::terminal(command);
        let folder = text(request, "/toolCall/rawInput/workdir").or(text(request, "/toolCall/rawInput/cwd"));
        call.args.extend(folder.map(|folder| ("workdir".into(), folder.into())));
        return call;
    }
    let mut args: Map<_, _> = object("/toolCall").unwrap_or_default();
    args.retain(|name, _| ["title", "kind", "rawInput", "locations", "content"].contains(&name.as_str()));
    Call { tool: "acp".into(), args }
}
