//! Programs whose output later commands may rely on: `cat`, `cut`, `tee`, `ls`, `dirname`, `mktemp`.

use crate::shell::changes::Content;
use crate::shell::programs::{Invocation, Trait};
use crate::shell::value::Stream;
use crate::shell::{Value, Walker};

impl Walker<'_> {
    pub(super) fn cat(&mut self, call: &Invocation<'_>) {
        self.print(|walker| match call.operands.as_slice() {
            _ if walker.step.fetches => Stream::Fetched("".into()),
            [] if !call.has_options() => walker.stdin.clone(),
            [only] if !call.has_options() => walker.file_stream(only),
            _ => walker.stdin.changed(),
        });
    }

    /// `grep -n … | cut -d: -f1` is how agents find a line's number.
    pub(super) fn cut(&mut self, call: &Invocation<'_>) {
        let has = |option, text| call.value(option).is_some_and(|value| value.text == text);
        let takes_number = call.operands.is_empty() && has("-d", ":") && has("-f", "1") && !call.flag("--complement");
        self.print(|walker| match walker.stdin {
            Stream::Numbered if takes_number => Stream::line(&Value::number()),
            _ => walker.stdin.changed(),
        });
    }

    pub(super) fn tee(&mut self, call: &Invocation<'_>) {
        let input = if self.stdin == Stream::Empty { Stream::Opaque } else { self.stdin.clone() };
        call.operands.iter().for_each(|name| self.save(name, &input, call.flag("-a")));
        self.print(|_| input);
    }

    pub(super) fn ls(&mut self, call: &Invocation<'_>) {
        self.print(|_| {
            if call.has(Trait::Alters) || call.operands.iter().any(Value::is_opaque) {
                return Stream::Opaque;
            }
            // A folder's names are printed without its own.
            let lists_folder = call.operands.is_empty()
                || !call.operands.iter().all(|name| crate::shell::names::is_file_name(&name.text));
            let names = call.operands.iter().map(|name| Value::new(name.text.to_string(), name.certainty));
            Stream::Lines(names.chain(lists_folder.then(|| Value::glob("*"))).collect())
        });
    }

    /// `basename`, `dirname`, `realpath` and `readlink -f`.
    pub(super) fn path_text(&mut self, call: &Invocation<'_>) {
        self.print(|walker| match (&*call.title, call.operands.as_slice()) {
            ("basename", [path]) if !call.has_options() => Stream::line(&path.file_name()),
            ("basename", [path, suffix]) if !call.has_options() && !suffix.is_opaque() => {
                let name = path.file_name();
                name.text.strip_suffix(&*suffix.text).map_or(Stream::Opaque, |stem| Stream::line(&name.piece(stem)))
            }
            ("dirname", [path]) => Stream::line(&path.parent()),
            ("realpath" | "readlink", [path]) if call.flag("-f") || call.title == "realpath" && !call.has_options() => {
                match (path.known(), walker.paths(&path.text).as_slice()) {
                    (Some(_), [real]) => Stream::line(&Value::exact(real.as_str())),
                    _ => Stream::Opaque,
                }
            }
            _ => Stream::Opaque,
        });
    }

    pub(super) fn mktemp(&mut self, call: &Invocation<'_>) {
        let fresh = self.temp_name();
        let name = match (call.value("-p"), call.operands.first()) {
            (Some(folder), template) => folder.child(template.unwrap_or(&fresh.file_name())),
            (None, Some(template)) if !call.flag("-t") && !call.flag("-p") => template.owned(),
            _ => fresh,
        };
        self.write(&name, false, Some(if call.flag("-d") { Content::Folder } else { Content::Text("".into()) }));
        self.print(|_| Stream::line(&name));
    }
}
