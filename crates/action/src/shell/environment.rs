//! Variables that change what programs do, and those that hold credentials.

use super::names;
use super::value::Stream;
use super::{Role, Value, Walker};
use crate::paths::Zone;
use crate::words::{fits_any, listed};
use crate::{Target, capability};

/// Each makes programs load or launch other code, or fetch it from another place.
const LOADS_CODE: &str = "LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES BASH_ENV ENV PROMPT_COMMAND PS0 PS4 SHELLOPTS BASHOPTS \
    BASH_FUNC_* BASH_CMDS BASH_ALIASES CDPATH GLOBIGNORE ZDOTDIR PYTHONSTARTUP PYTHONHOME PYTHONINSPECT PERL5OPT PERL5DB RUBYOPT \
    GCONV_PATH GIT_CONFIG* GIT_EXEC_PATH GIT_TEMPLATE_DIR GIT_SSH GIT_SSH_COMMAND GIT_PROXY_COMMAND GIT_EXTERNAL_DIFF \
    GIT_ALLOW_PROTOCOL LESSOPEN LESSCLOSE TAR_OPTIONS RIPGREP_CONFIG_PATH CURL_HOME WGETRC MAKEFILES RUSTC CARGO_TARGET_*_RUNNER \
    NPM_CONFIG_SCRIPT_SHELL NPM_CONFIG_REGISTRY NPM_CONFIG_USERCONFIG NPM_CONFIG_GLOBAL NPM_CONFIG_PREFIX PIP_*INDEX_URL \
    UV_*INDEX* HTTP_PROXY HTTPS_PROXY ALL_PROXY DOCKER_HOST";
/// Each names a program that others launch.
const NAMES_PROGRAM: &str = "*PAGER *EDITOR VISUAL BROWSER *_ASKPASS RUSTC_WRAPPER RUSTC_WORKSPACE_WRAPPER SHELL";
/// Each names a folder that programs write to, or take their settings from.
const NAMES_FOLDER: &str =
    "HOME TMPDIR XDG_CONFIG_HOME GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE CARGO_TARGET_DIR DESTDIR PIP_TARGET";
/// Each holds options, some of which load code.
const HOLDS_OPTIONS: &str = "NODE_OPTIONS NPM_CONFIG_NODE_OPTIONS *JAVA*_OPTIONS GOFLAGS MAKEFLAGS";
const LOADING_OPTIONS: &str = "-r --require* --import* --*loader* -javaagent* -agent* -toolexec* -exec* --eval*";

/// Whether `program`, as an editor or a pager, does nothing but show text or give up.
pub(super) fn is_harmless_helper(program: &Value<'_>) -> bool {
    program.known().is_some_and(|name| {
        name.is_empty() || listed(": true false cat less more sccache bash sh /bin/true /bin/bash /bin/sh", name)
    })
}

/// Whether the command `filter` lets no credential through from a listing of the environment.
pub(super) fn hides_credentials(filter: &str) -> bool {
    let filter = filter.trim_end_matches(['|', '&', ';', ' ', '\n']);
    let mut words = filter.split_ascii_whitespace();
    match words.next() {
        Some("grep" | "egrep" | "rg") => {
            let is_specific =
                |name: &str| name.len() > 1 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            let is_service = |name: &str| {
                fits_any(
                    "*aws* *api* *git* *gh* *azure* *google* *open* *anthropic* *npm* *url* *db* *database*",
                    &name.to_ascii_lowercase(),
                )
            };
            words.filter(|word| !listed("-i -E -iE -Ei -e", word)).flat_map(|word| word.split('|')).all(|name| {
                let name = name.trim_matches(['\'', '"', '^', '(', ')', '\\', '=']);
                is_specific(name) && !names::is_secret(name) && !is_service(name)
            })
        }
        Some("wc") => true,
        Some("cut") => filter.ends_with("-f1") && filter.contains('='),
        _ => false,
    }
}

impl Walker<'_> {
    /// Sets the variable `name`.
    pub(super) fn assign(&mut self, name: &str, values: Vec<Value<'static>>, export: bool) {
        self.subscripts(&values);
        if let Some(value) = values.first() {
            self.judge_setting(name, value);
        }
        if self.spend(self.scope.len() + values.iter().map(|value| value.text.len()).sum::<usize>()) {
            self.scope.set(name, values, export);
        }
    }

    /// Sets a variable from `NAME=value`.
    pub(crate) fn assign_pair(&mut self, pair: &Value<'_>, export: bool) {
        match pair.text.split_once('=') {
            Some((name, value)) if !name.contains(['$', '[', '+']) => {
                self.assign(name, vec![pair.piece(value).owned()], export)
            }
            None if pair.known().is_some() => {}
            _ => self.computed_target("the variable that it sets", pair),
        }
    }

    /// Judges `NAME=value`, and leaves the variable unknown: for a local one whose end isn't kept track of.
    pub(super) fn assign_passing(&mut self, pair: &Value<'_>, export: bool) {
        self.assign_pair(pair, export);
        self.forget(pair.text.split('=').next().unwrap_or_default());
    }

    /// Notes that `name` holds something unknown.
    pub(super) fn forget(&mut self, name: &str) {
        if name.contains('$') {
            self.unknown_target("the variable that it sets can't be worked out");
        }
        self.assign(name, vec![Value::opaque(name)], false);
    }

    fn judge_setting(&mut self, name: &str, value: &Value<'_>) {
        let upper = if name.starts_with("npm_") || name.ends_with("_proxy") {
            name.to_ascii_uppercase().into()
        } else {
            std::borrow::Cow::from(name)
        };
        if !upper.starts_with(|first: char| first.is_ascii_uppercase() || first == '_')
            || value.text.strip_prefix('$') == Some(name) && name != "PATH"
        {
            return;
        }
        let loads_code = match &*upper {
            // Only an interactive shell reads it, and projects use the name for their stage.
            "ENV" => value.text.contains('/'),
            "PATH" | "LD_LIBRARY_PATH" | "DYLD_LIBRARY_PATH" => self.puts_own_programs_first(name, value),
            name if fits_any(NAMES_PROGRAM, name) => !is_harmless_helper(value),
            name if fits_any(HOLDS_OPTIONS, name) => {
                value.is_opaque() || value.text.split(' ').any(|option| fits_any(LOADING_OPTIONS, option))
            }
            name => fits_any(LOADS_CODE, name) && !value.text.is_empty() && value.text != "/dev/null",
        };
        if loads_code {
            self.also(capability::CODE_INJECT, Some(Target::Name(name.into())));
        } else if fits_any("HERMES_* AGENTSFENCE_*", name) {
            self.also(capability::GATE_CONFIGURE, Some(Target::Name(name.into())));
        } else if listed(NAMES_FOLDER, name) {
            self.operand(Role::Touch, value);
        } else if fits_any("*_ENV ENV ENVIRONMENT STAGE", name)
            && name != "NODE_ENV"
            && fits_any("prod* staging", &value.text)
            || fits_any("DATABASE_URL *_DATABASE_URL DB_URL PGHOST DB_HOST", name)
                && names::mentions(names::SHARED_STAGES, &value.text)
        {
            self.also(capability::REMOTE_WRITE, Some(Target::Name(format!("{name}={}", value.text))));
        }
    }

    /// Whether a search path lets files that the agent can write stand in for the programs that the gate knows.
    fn puts_own_programs_first(&self, name: &str, list: &Value<'_>) -> bool {
        let inherited = format!("${name}");
        list.text.split(':').take_while(|folder| *folder != inherited).any(|folder| {
            let is_tools = fits_any("*node_modules/.bin *env*/bin *vendor/bin", folder);
            let is_own = |zone| zone == Zone::Temp || zone == Zone::Workspace && name == "PATH" && !is_tools;
            folder.contains('$') && list.is_opaque() || self.paths(folder).iter().any(|path| is_own(self.zone(path)))
        })
    }

    /// `env`, `set` and their like, which show every variable.
    pub(super) fn print_environment(&mut self) {
        if !self.narrowed
            && let Some(act) = capability::act(capability::SECRET_READ)
        {
            self.effect(crate::Effect::Act(crate::Act {
                summary: "shows every variable, with any credentials among them".into(),
                ..act
            }));
        }
        self.print(|_| Stream::Opaque);
    }
}
