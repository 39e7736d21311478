//! Package managers: what they install, and the scripts and tools that they run.

use serde::Deserialize;
use serde_json::Map;

use crate::paths::{AbsPath, Entry, Zone};
use crate::shell::changes::Content;
use crate::shell::programs::{self, Invocation, Trait};
use crate::shell::script::Language;
use crate::shell::value::Stream;
use crate::shell::{Role, Value, Walker};
use crate::words::{fits, fits_any, listed};
use crate::{Actor, Risk, Target, capability};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    scripts: Map<String, serde_json::Value>,
}

/// `name` without its version: `left-pad` for `left-pad@1.3`, `requests` for `requests[socks]>=2`.
fn unversioned(name: &str) -> &str {
    let end = name.char_indices().skip(1).find(|(_, letter)| "@=<>~![".contains(*letter));
    end.and_then(|(at, _)| name.get(..at)).unwrap_or(name)
}

impl Walker<'_> {
    pub(in crate::shell) fn package(&mut self, name: &Value<'_>) {
        let installs = self.step.act.as_ref().is_some_and(|act| act.capability == capability::PACKAGE_INSTALL);
        let fetched = || {
            self.paths(&name.text).iter().any(|path| self.is_fetched(path) && !self.context.layout.roots.contains(path))
        };
        if installs
            && (name.is_opaque() || fits_any("*://* git@* github:* *@github:* gitlab:*", &name.text) || fetched())
        {
            self.raise(Risk::Outward, "installs and runs a package from outside the registry");
        }
        self.target(Target::Package, &name.piece(unversioned(&name.text)));
    }

    /// An install runs the project's own install scripts.
    pub(super) fn install(&mut self, call: &Invocation<'_>) {
        if !call.flag("--ignore-scripts") && call.operands.is_empty() {
            for folder in self.package_folders(false) {
                self.scripts(&folder, &["preinstall", "install", "postinstall", "prepare"], &[]);
            }
        }
    }

    /// `npm pkg set` and `npm version patch` edit `package.json`.
    pub(super) fn manifest(&mut self, call: &Invocation<'_>) {
        if call.operands.first().is_some_and(|first| first.text != "get") {
            self.write(&Value::exact("package.json"), false, Some(Content::Edited));
        }
    }

    /// `npm run name`, `npm test`, `yarn name`.
    pub(super) fn package_script(&mut self, call: &Invocation<'_>) {
        let (manager, verb) = call.title.split_once(' ').unwrap_or((&call.title, ""));
        let implied = Value::exact(verb);
        let (name, arguments) = match call.operands.split_first() {
            _ if listed("test start stop restart", verb) => (&implied, call.operands.as_slice()),
            Some(named) => named,
            None if call.title == "yarn" => {
                self.does(capability::PACKAGE_INSTALL);
                return self.install(call);
            }
            None => return self.does(capability::SYSTEM_READ),
        };
        let Some(script) = name.known() else { return self.computed_command("the script's name", name) };
        // The script gets the options too, unless the manager is npm.
        let after_name =
            call.arguments.iter().position(|word| word == name).and_then(|index| call.arguments.get(index + 1..));
        let arguments = after_name
            .filter(|_| manager != "npm")
            .map_or(arguments, |words| words.strip_prefix(&[Value::exact("--")]).unwrap_or(words));

        let start = self.parts.len();
        let mut found = false;
        for folder in self.package_folders(call.flag("--workspace") || verb.starts_with("workspace")) {
            self.scripts(&folder, &[&format!("pre{script}")], &[]);
            found |= self.scripts(&folder, &[script], arguments);
            self.scripts(&folder, &[&format!("post{script}")], &[]);
        }
        if !found && manager != "npm" {
            if manager == "bun" && script.contains('.') {
                return self.script(name, arguments, Some(Language::Code(crate::code::Dialect::JavaScript)), call.text);
            }
            if let Some(tool) = programs::find(script).filter(|(_, rule)| rule.has(Trait::Tool)) {
                return self.program(tool, arguments, call.text);
            }
        }
        let title = if listed("test start", script) {
            format!("{manager} {script}")
        } else {
            format!("{manager} run {script}")
        };
        self.step.actor = Some(Actor::Program(title.into()));
        self.task(&name.piece(&script.replace('/', ":")));
        arguments.iter().for_each(|argument| self.operand(Role::Input, argument));
        if found {
            self.judged_by_content(start);
        }
    }

    /// `concurrently`, `run-s` and their like, whose operands are each a command or the name of a script.
    pub(super) fn each(&mut self, call: &Invocation<'_>) {
        let takes_commands = listed("concurrently hyperfine", &call.title);
        for operand in call.operands.iter().filter(|operand| operand.text != "run") {
            match operand.text.strip_prefix("npm:").or((!takes_commands).then_some(&operand.text)) {
                Some(script) => {
                    let scope = if listed("turbo lerna", &call.title) { "--workspaces" } else { "--silent" };
                    let script = if operand.is_opaque() { operand.borrowed() } else { Value::exact(script) };
                    self.launch(&[Value::exact("npm"), Value::exact("run"), Value::exact(scope), script], call.text);
                }
                None => self.operand(Role::Shell, operand),
            }
        }
    }

    /// The nearest folder with a `package.json`; with `members`, also those where workspaces usually are.
    fn package_folders(&self, members: bool) -> Vec<AbsPath> {
        let has_manifest = |folder: &AbsPath| {
            let manifest = folder.join("package.json");
            self.changes.touched(&manifest) || self.context.disk.entry(manifest.as_str()).is_some()
        };
        let nearest = |folder: &AbsPath| {
            let above = folder.ancestors().map(|above| folder.join(above));
            above.take_while(|above| above == folder || self.zone(above) != Zone::Outside).find(has_manifest)
        };
        let mut folders: Vec<_> = self.folders().iter().filter_map(nearest).collect();
        for parent in folders
            .iter()
            .filter(|_| members)
            .flat_map(|top| [".", "packages", "apps"].map(|name| top.join(name)))
            .collect::<Vec<_>>()
        {
            let listed = self
                .context
                .disk
                .list(parent.as_str())
                .into_iter()
                .flatten()
                .filter(|(_, entry)| *entry == Entry::Folder);
            folders.extend(listed.map(|(name, _)| parent.join(&name)).filter(has_manifest));
        }
        folders
    }

    /// Follows those of the scripts `names` that the package in `folder` has, and tells whether it has any.
    fn scripts(&mut self, folder: &AbsPath, names: &[&str], arguments: &[Value<'_>]) -> bool {
        let mut found = false;
        for text in self.project_file(&folder.join("package.json")) {
            let Ok(manifest) = serde_json::from_str::<Manifest>(text.trim_start_matches('\u{feff}')) else {
                self.unknown_command("`package.json` can't be read");
                continue;
            };
            let is_named = |(key, _): &(&String, _)| names.iter().any(|name| fits(name, key));
            for script in manifest.scripts.iter().filter(is_named).filter_map(|(_, script)| script.as_str()) {
                found = true;
                // A script that calls itself, as in each package of a workspace, is followed once.
                let mark = format!("({folder} {script})");
                if self.scope.get(&mark).is_some() {
                    continue;
                }
                let parameters: Vec<_> =
                    [Value::exact("sh")].into_iter().chain(arguments.iter().map(Value::borrowed)).collect();
                self.inner_commands(|walker| {
                    walker.child_shell(&parameters, |walker| {
                        walker.scope.set(&mark, Vec::new(), true);
                        walker.scope.move_to(vec![folder.clone()]);
                        walker.source(&format!("{script}{}", if arguments.is_empty() { "" } else { " \"$@\"" }));
                    });
                });
            }
        }
        found
    }

    /// `go env`, which gives the folders of installed packages. They are taken to be the usual ones.
    pub(super) fn go_folder(&mut self, call: &Invocation<'_>) {
        self.print(|walker| match call.operands.as_slice() {
            [name] if walker.scope.get("GOPATH").or(walker.scope.get(&name.text)).is_some() => Stream::Opaque,
            [name] if name.text == "GOMODCACHE" => Stream::line(&walker.home().child(&Value::exact("go/pkg/mod"))),
            [name] if name.text == "GOPATH" => Stream::line(&walker.home().child(&Value::exact("go"))),
            [name] if name.text == "GOROOT" => Stream::line(&Value::exact("/usr/local/go")),
            _ => Stream::Opaque,
        });
    }

    /// `npx`, `uvx` and their like, which download a tool that the project doesn't have.
    pub(super) fn package_tool(&mut self, call: &Invocation<'_>) {
        let Some((spec, arguments)) = call.operands.split_first() else { return };
        let is_trusted = |walker: &Self, spec: &Value<'_>| {
            let name = unversioned(&spec.text);
            let version = spec.text.get(name.len()..).unwrap_or_default();
            let is_tool = programs::find(name).is_some_and(|(_, rule)| rule.has(Trait::Tool));
            !spec.is_opaque()
                && !version.contains([':', '/'])
                && (is_tool || version.is_empty() && walker.project_has_tool(name))
        };
        let only_local = call.flag("--no-install") || ["pnpm exec", "yarn exec"].contains(&&*call.title);
        for spec in
            call.values("-p").chain([spec]).filter(|spec| !only_local && !is_trusted(self, spec)).collect::<Vec<_>>()
        {
            self.also(capability::CODE_DOWNLOADED, Some(Target::Package(unversioned(&spec.text).into())));
        }
        let name = spec.piece(unversioned(&spec.text));
        if programs::find(&name.text).is_some() || self.step.effects.is_empty() {
            let words: Vec<_> = [name].into_iter().chain(arguments.iter().map(Value::borrowed)).collect();
            self.launch(&words, call.text);
        } else {
            self.step.actor = Some(Actor::Program(format!("{} {}", call.title, name.text).into()));
        }
    }
}
