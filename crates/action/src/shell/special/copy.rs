//! `cp`, `mv`, `ln` and `dd`.

use crate::paths::{Extent, Zone};
use crate::shell::changes::Content;
use crate::shell::programs::{Invocation, Trait};
use crate::shell::{Certainty, Role, Value, Walker};
use crate::{Access, Effect, capability};

impl Walker<'_> {
    /// Each source with the name that it gets.
    pub(super) fn destinations<'a>(&self, call: &'a Invocation<'a>) -> Vec<(&'a Value<'a>, Value<'static>)> {
        let (sources, target, mut into) = match (call.value("-t"), call.operands.split_last()) {
            (Some(folder), _) => (call.operands.as_slice(), folder.borrowed(), true),
            (None, Some((_, []))) if call.title == "ln" => (call.operands.as_slice(), Value::exact("."), true),
            (None, Some((last, sources))) => (sources, last.borrowed(), sources.len() > 1),
            (None, None) => return Vec::new(),
        };
        into |= target.text.ends_with('/')
            || [".", ".."].contains(&&*target.file_name().text)
            || sources.iter().any(|source| source.certainty == Certainty::Pattern)
                && target.certainty == Certainty::Exact
            || self.paths(&target.text).iter().any(|path| {
                let layout = self.context.layout;
                self.is_folder(path)
                    || *path == layout.home
                    || layout.temp.contains(path)
                    || layout.roots.contains(path)
            });
        let name = |source: &Value<'_>| {
            if into && !call.flag("-T") { target.child(&source.file_name()) } else { target.owned() }
        };
        sources.iter().map(|source| (source, name(source))).collect()
    }

    pub(super) fn copy(&mut self, call: &Invocation<'_>) {
        if call.flag("-s") {
            return self.link(call);
        }
        for (source, destination) in self.destinations(call) {
            let tree =
                call.has(Trait::Recursive) && !self.paths(&source.text).iter().all(|path| self.is_single_file(path));
            self.read(source, tree);
            if call.flag("-l") {
                self.write(source, tree, None);
            }
            if source.text == "/dev/null" {
                self.operand(Role::Write, &destination);
            } else {
                let content = if tree { Content::Edited } else { self.copy_of(source) };
                self.write(&destination, tree, Some(content));
            }
        }
    }

    pub(super) fn rename(&mut self, call: &Invocation<'_>) {
        for (source, destination) in self.destinations(call) {
            let kept = destination.text != "/dev/null"
                && self.paths(&destination.text).iter().all(|path| self.zone(path) != Zone::Temp);
            let mut last = None;
            for files in self.entries(source, true) {
                last = Some((files.path.clone(), files.extent != Extent::One));
                self.effect(Effect::File(
                    if kept || self.is_new(&files.path) { Access::Write } else { Access::Delete },
                    files,
                ));
            }
            let Some((from, tree)) = last else { continue };
            let content = if self.is_fetched(&from) { Content::Fetched } else { Content::Moved(from.clone()) };
            self.record(from, Content::Removed);
            if destination.certainty == Certainty::Pattern {
                self.paths(&destination.parent().text)
                    .into_iter()
                    .for_each(|folder| self.record(folder, content.clone()));
            }
            self.write(&destination, tree, Some(content));
        }
    }

    pub(super) fn link(&mut self, call: &Invocation<'_>) {
        for (source, destination) in self.destinations(call) {
            if !call.flag("-s") {
                // A hard link can't be told from its source afterwards, so it is as good as access to that.
                self.read(source, false);
                self.write(source, false, None);
                self.operand(Role::Write, &destination);
            } else if source.certainty == Certainty::Exact {
                let from_here = self.paths(&source.text).pop().filter(|_| call.flag("-r"));
                let target = from_here.map_or(source.text.to_string(), |path| path.to_string());
                self.write(&destination, false, Some(Content::Link(target)));
            } else {
                self.computed_target("where the link leads", source);
            }
        }
    }

    pub(super) fn dd(&mut self, call: &Invocation<'_>) {
        for operand in &call.operands {
            match operand.text.split_once('=') {
                Some(("if", name)) => self.read(&operand.piece(name), false),
                Some(("of", name)) => {
                    if name.starts_with("/dev/") && !crate::shell::files::is_stream(name) {
                        self.does(capability::SYSTEM_DESTROY);
                    }
                    self.operand(Role::Write, &operand.piece(name));
                }
                _ if operand.may_be_option() => self.computed_target("an operand of `dd`", operand),
                _ => {}
            }
        }
    }
}
