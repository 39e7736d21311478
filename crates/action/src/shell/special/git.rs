//! The git commands whose meaning turns on the form of their operands.

use crate::paths::Entry;
use crate::shell::changes::Content;
use crate::shell::environment::is_harmless_helper;
use crate::shell::programs::Invocation;
use crate::shell::value::Stream;
use crate::shell::{Certainty, Role, Value, Walker};
use crate::words::fits_any;
use crate::{Risk, Target, capability};

/// The settings that neither launch a program nor change where git connects.
const HARMLESS_SETTINGS: &str = "user.name user.email color.* advice.* core.quotepath core.autocrlf core.eol core.filemode \
    core.ignorecase core.longpaths core.whitespace core.abbrev core.safecrlf init.defaultbranch commit.gpgsign tag.gpgsign pull.* \
    push.default push.autosetupremote rebase.* log.* status.* diff.renames diff.noprefix diff.algorithm merge.ff \
    merge.conflictstyle fetch.prune gc.auto safe.directory i18n.* rerere.*";

impl Walker<'_> {
    /// `-c key=value`.
    pub(in crate::shell) fn git_setting(&mut self, setting: &Value<'_>) {
        let (key, value) = setting.text.split_once('=').unwrap_or((&setting.text, ""));
        let key = key.to_ascii_lowercase();
        let helper = fits_any("core.pager core.editor sequence.editor pager.*", &key)
            && is_harmless_helper(&setting.piece(value));
        if !helper && !fits_any(HARMLESS_SETTINGS, &key) {
            self.also(capability::CODE_INJECT, Some(Target::Name(key)));
        }
    }

    pub(super) fn git_config(&mut self, call: &Invocation<'_>) {
        let (verb, operands) = match call.operands.split_first() {
            Some((verb, rest)) if !verb.text.contains('.') && verb.certainty == Certainty::Exact => (&*verb.text, rest),
            _ => ("", call.operands.as_slice()),
        };
        let reads = fits_any("get list", verb) || call.flag("--get") || verb.is_empty() && operands.len() < 2;
        if reads && !call.flag("--unset") && operands.iter().all(|key| key.certainty < Certainty::Words) {
            return call.values("-f").for_each(|name| self.read(name, false));
        }
        let key = operands.first().map_or(Value::exact(""), Value::borrowed);
        let is_harmless = fits_any(HARMLESS_SETTINGS, &key.text.to_ascii_lowercase());
        self.does(if is_harmless { capability::GIT_LOCAL } else { capability::GATE_CONFIGURE });
        self.target(Target::Name, &key);
        let file = match call.value("-f") {
            Some(name) => name.owned(),
            None if call.flag("--global") => self.home().child(&Value::exact(".gitconfig")),
            None if call.flag("--system") => Value::exact("/etc/gitconfig"),
            // The repository's settings are guarded for what they can launch, and this one launches nothing.
            None if is_harmless && key.known().is_some() && matches!(verb, "" | "set") && !call.flag("--unset") => {
                return;
            }
            None => Value::exact(".git/config"),
        };
        self.operand(Role::Touch, &file);
    }

    pub(super) fn git_push(&mut self, call: &Invocation<'_>) {
        let Some((remote, refspecs)) = call.operands.split_first() else { return };
        self.target(Target::Remote, remote);
        for refspec in refspecs {
            let branch = refspec.text.rsplit(':').next().unwrap_or_default().trim_start_matches('+');
            self.target(Target::Branch, &refspec.piece(branch.strip_prefix("refs/heads/").unwrap_or(branch)));
        }
    }

    /// Switches to a branch, or throws away the changes to files: only the disk tells which.
    pub(super) fn git_checkout(&mut self, call: &Invocation<'_>) {
        if call.flag("-b") {
            return;
        }
        let is_path = |name: &Value<'_>| {
            let on_disk = || self.paths(&name.text).iter().any(|path| self.context.disk.entry(path.as_str()).is_some());
            name.certainty != Certainty::Exact
                || name.text.starts_with(['.', '/', ':'])
                || name.text.ends_with('/')
                || name.text.contains('*')
                || on_disk()
        };
        let paths = match (call.dashes, call.operands.as_slice()) {
            (Some(dashes), operands) => operands.get(dashes..).unwrap_or_default(),
            (None, operands @ [first, ..]) if is_path(first) && !self.is_branch(first) => operands,
            (None, [_, rest @ ..]) => rest,
            (None, []) => &[],
        };
        if paths.is_empty() {
            return call.operands.iter().for_each(|branch| self.target(Target::Branch, branch));
        }
        // Taking one side of a conflict loses nothing that was committed.
        self.does(if call.flag("--ours") { capability::GIT_MERGE } else { capability::GIT_DISCARD });
        paths.iter().for_each(|path| self.operand(Role::WriteTree, path));
    }

    fn is_branch(&self, name: &Value<'_>) -> bool {
        let file = self.paths(&format!(".git/refs/heads/{}", name.text));
        name.certainty == Certainty::Exact
            && !name.text.starts_with('.')
            && file.iter().all(|path| self.context.disk.entry(path.as_str()) == Some(Entry::File))
    }

    /// `git clone` and `gh repo clone`.
    pub(super) fn git_clone(&mut self, call: &Invocation<'_>) {
        let Some(source) = call.operands.first() else { return };
        let name = source.file_name();
        let named = name.piece(name.text.trim_end_matches(".git").rsplit(':').next().unwrap_or_default());
        if source.text.contains("::") {
            self.raise(Risk::Unbounded, "fetches through a program that the address names");
        } else if call.title != "git clone" && !source.text.contains(':') {
            self.url(&Value::exact("https://github.com").child(source));
        } else if let Some((host, path)) =
            source.text.split_once(':').filter(|(host, _)| host.len() > 1 && !host.contains('/'))
        {
            self.url(&source.piece(&if path.starts_with("//") {
                source.text.to_string()
            } else {
                format!("ssh://{host}/{path}")
            }));
        } else {
            self.read(source, false);
        }
        self.write(call.operands.get(1).unwrap_or(&named), true, Some(Content::Edited));
    }

    /// `git rev-parse --show-toplevel`.
    pub(super) fn git_root(&mut self) {
        self.print(|walker| {
            let [folder] = walker.folders() else { return Stream::Opaque };
            let found = folder.ancestors().find(|above| walker.context.disk.entry(&format!("{above}/.git")).is_some());
            let root = found.or(walker.context.layout.root_of(folder).map(|(root, _)| root.as_str()));
            root.map_or(Stream::Opaque, |root| Stream::line(&Value::exact(root)))
        });
    }
}
