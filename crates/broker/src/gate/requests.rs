//! Turns what the plugin asks about into requests: a call, Hermes's own question about one, a file in a reply.

use hermes_gate_action::Call;
use hermes_gate_policy::Verdict;

use super::Gate;
use super::judge::{Asker, Circumstances, Request};
use super::plugin::{Link, SENTINEL_BLOCK};
use crate::wire::{PluginCall, SENTINEL, Surface};

impl Gate {
    pub(super) fn plugin_call(&mut self, call: PluginCall) {
        let asker = Asker::Call(call.id);
        if call.tool == SENTINEL {
            let token = if let Link::Greeted { token, .. } = &self.link { token } else { "" };
            return self.reply(&asker, Some(format!("{SENTINEL_BLOCK} {token}")));
        }
        let chat = match self.chat_of(&call.session) {
            Ok(chat) => chat,
            Err(refusal) => return self.reply(&asker, Some(refusal)),
        };
        if call.parent.is_none() {
            self.witness_call(&chat);
        }
        if let Some(has_ripgrep) = call.ripgrep
            && let Ok(chat) = self.chat(&chat)
        {
            chat.state.footprint.has_ripgrep = has_ripgrep;
        }
        let cwd = match call.cwd.as_deref().map(crate::site::absolute).transpose() {
            Ok(cwd) => cwd,
            Err(error) => {
                return self.reply(&asker, Some(format!("Blocked by Hermes Gate: the current folder {error}.")));
            }
        };
        let parent = call
            .parent
            .and_then(|id| self.running.get(&id))
            .filter(|parent| parent.chat == chat)
            .map(|parent| parent.entry.item.id);
        let (conflict, backend) = (call.conflict, call.backend.filter(|backend| backend != "local"));
        let circumstances = match self.front.plugin_speaks_for_user() {
            false => Circumstances { conflict, backend, ..Circumstances::default() },
            true => Circumstances { conflict, backend, yolo: call.yolo, surface: call.surface },
        };
        let call = Call { tool: call.tool, args: call.args };
        self.note_backend(&call, circumstances.backend.as_deref());
        self.receive(Request { cwd, parent, circumstances, ..Request::new(chat, asker, call) });
    }

    /// Nobody can be asked once the turn is over. So a file goes out unless even `yolo` would refuse to read it.
    pub(super) fn attachment(&mut self, id: u64, session: &str, path: String) {
        let asker = Asker::Flag(id);
        let chat = match self.chat_of(session) {
            Ok(chat) => chat,
            Err(refusal) => return self.reply(&asker, Some(refusal)),
        };
        let is_current = self.follow_shared().is_ok() && self.chat(&chat).is_ok();
        let read = Call { tool: "read_file".into(), args: [("path".into(), path.into())].into_iter().collect() };
        let circumstances = Circumstances { yolo: true, surface: Surface::Unattended, ..Circumstances::default() };
        let request = Request { circumstances, ..Request::new(chat, asker, read) };
        if is_current && self.judge(&request).decision.verdict == Verdict::Allow {
            self.reply(&request.asker, None);
        } else {
            self.receive(request);
        }
    }

    /// Hermes's own question about a call. One action is one question, so a call that was answered isn't asked again.
    pub(super) fn flag(
        &mut self,
        id: u64,
        session: &str,
        call: Option<u64>,
        command: &str,
        description: String,
        by_plugin: bool,
    ) {
        let asker = Asker::Flag(id);
        let chat = match self.chat_of(session) {
            Ok(chat) => chat,
            Err(refusal) => return self.reply(&asker, Some(refusal)),
        };
        let request = match call.and_then(|id| self.running.get(&id)).filter(|running| running.chat == chat) {
            Some(running)
                if (running.vouched || running.read_in_full && !by_plugin || self.front.replaces_hermes_prompt())
                    && !self.stopped.contains(&chat) =>
            {
                return self.reply(&asker, None);
            }
            Some(running) => Request {
                cwd: running.cwd.clone(),
                circumstances: running.circumstances.clone(),
                ..Request::new(chat, asker, running.call.clone())
            },
            None => Request::new(chat, asker, Call::terminal(command)),
        };
        self.receive(Request { flagged: Some(description), ..request });
    }
}
