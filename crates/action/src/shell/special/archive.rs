//! `tar`, `unzip` and `patch`, whose input names the files that they write.

use crate::shell::changes::Content;
use crate::shell::programs::{self, Invocation};

use crate::shell::{Role, Value, Walker};
use crate::{Target, capability};

impl Walker<'_> {
    pub(super) fn tar(&mut self, call: &Invocation<'_>) {
        // The old style, `tar czf out.tgz src`, gives the letters first and their values after.
        if let Some((letters, rest)) = call.arguments.split_first().filter(|(first, _)| !first.text.starts_with('-')) {
            let Some((letters, tar)) = letters.known().zip(programs::find("tar")) else {
                return self.computed_target("what `tar` does", letters);
            };
            let (mut words, mut rest) = (vec![Value::exact("--old-style=")], rest.iter().map(Value::borrowed));
            for letter in letters.chars() {
                words.push(Value::exact(format!("-{letter}")));
                words.extend("fCTXIbFgHKLNV".contains(letter).then(|| rest.next()).flatten());
            }
            words.extend(rest);
            return self.program(tar, &words, call.text);
        }

        let archive = call.value("-f").filter(|name| name.text != "-");
        if archive.is_some_and(|name| {
            name.text.split_once(':').is_some_and(|(host, _)| host.len() > 1 && !host.contains('/'))
        }) {
            self.also(capability::NETWORK_SEND, Some(Target::Unreadable));
        }
        let packs = call.flag("-c");
        archive.into_iter().for_each(|name| self.operand(if packs { Role::Write } else { Role::Read }, name));
        call.values("-C").for_each(|folder| self.operand(Role::Folder, folder));
        if packs {
            for name in &call.operands {
                self.read(name, true);
                if call.flag("--remove-files") {
                    self.delete(name, true);
                }
            }
        } else if call.flag("-x") && !call.flag("-O") {
            self.operand(Role::WriteTree, &Value::exact("."));
        }
    }

    /// `unzip` and `7z x`.
    pub(super) fn unzip(&mut self, call: &Invocation<'_>) {
        if !call.flag("-l") {
            self.operand(Role::WriteTree, call.value("-d").unwrap_or(&Value::exact(".")));
        }
    }

    /// `patch` and `git apply`.
    pub(super) fn patch(&mut self, call: &Invocation<'_>) {
        let (target, named) = match (&*call.title, call.operands.as_slice()) {
            ("patch", [target, rest @ ..]) => (Some(target), rest.first()),
            (_, operands) => (None, operands.first()),
        };
        let named = named.or(call.value("-i"));
        named.into_iter().for_each(|name| self.read(name, false));
        if call.flag("--dry-run") {
            return;
        }
        let diff = match named.map_or(self.stdin.clone(), |name| self.file_stream(name)) {
            _ if target.is_some() => Content::Opaque,
            stream => self.content_of(&stream),
        };
        let Content::Text(diff) = diff else {
            return self.write(target.unwrap_or(&Value::exact(".")), target.is_none(), Some(Content::Edited));
        };
        let strip =
            call.value("-p").and_then(|count| count.text.parse().ok()).unwrap_or(usize::from(call.title != "patch"));
        let names =
            diff.lines().filter_map(|line| ["+++ ", "--- ", "*** "].iter().find_map(|mark| line.strip_prefix(mark)));
        let mut names = names
            .filter_map(|line| line.split('\t').next())
            .filter(|name| *name != "/dev/null" && !name.ends_with(['-', '*']))
            .peekable();
        if names.peek().is_none() {
            self.operand(Role::WriteTree, &Value::exact("."));
        }
        for name in names.filter_map(|name| name.trim().trim_matches('"').splitn(strip + 1, '/').last()) {
            self.write(&Value::exact(name), false, Some(Content::Edited));
        }
    }
}
