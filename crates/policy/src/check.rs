//! Judges requests that stand alone, each as a fresh session: the work of `hermes-gate check`.

mod history;

use std::borrow::Cow;
use std::collections::BTreeMap;

use hermes_gate_action::paths::{AbsPath, Disk, Footprint, Layout, Trace};
use hermes_gate_action::redact::redact;
use hermes_gate_action::words::shortened;
use hermes_gate_action::{Action, Call, Class, Context, analyze};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use history::History;
pub use history::Prompt;

use crate::sandbox::Confinement;
use crate::task::TaskPolicy;
use crate::{
    Config, Decision, Guards, Layer, Mode, Offer, OwnPlaces, Rule, RuleSet, Saved, Situation, Sources, Verdict, decide,
};

/// A longer request is blocked unread.
pub const MAX_LINE_BYTES: usize = 8 * 1024 * 1024;
/// The most pairs of workspace and home folder whose set-up is kept.
const MAX_SETUPS: usize = 64;

/// One line of `hermes-gate check --jsonl`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(expecting = "a JSON object with `tool` and `args`")]
pub struct Request {
    pub tool: String,
    pub args: Map<String, Value>,
    pub mode: Option<Mode>,
    /// The workspace root.
    pub cwd: Option<String>,
    /// What `~` means.
    pub home: Option<String>,
    /// The chat so far.
    pub prompts: Option<Vec<Prompt>>,
    /// Earlier calls that were answered "Allow for session".
    pub granted: Option<Vec<Call>>,
    /// Earlier calls that were answered "Always deny".
    pub denied: Option<Vec<Call>>,
    /// Whether to judge as where commands run confined.
    pub sandbox: Option<bool>,
}

/// What a request falls back on, and where the configuration is.
#[derive(Clone, Debug)]
pub struct Surroundings {
    pub cwd: AbsPath,
    pub home: AbsPath,
    pub hermes_home: AbsPath,
    pub temp: Vec<AbsPath>,
    pub env: BTreeMap<String, String>,
    pub own: OwnPlaces,
}

impl Surroundings {
    fn has_on_path(&self, program: &str, disk: &dyn Disk) -> bool {
        let (separator, ending) = if self.cwd.is_windows() { (';', ".exe") } else { (':', "") };
        let lists = self.env.iter().filter(|(name, _)| name.eq_ignore_ascii_case("PATH")).map(|(_, list)| list);
        let mut folders = lists.flat_map(|list| list.split(separator)).filter_map(AbsPath::new);
        folders.any(|folder| disk.entry(folder.join(&[program, ending].concat()).as_str()).is_some())
    }
}

/// A verdict, with what led to it.
pub struct Judged<'a> {
    pub action: Action,
    pub decision: Decision,
    pub layout: &'a Layout,
    pub config: &'a Config,
}

/// Answers requests, and keeps what those of one workspace have in common.
pub struct Checker {
    surroundings: Surroundings,
    /// The latest last.
    setups: Vec<Setup>,
    /// The one that the latest request used.
    current: usize,
    saved: Saved,
}

struct Setup {
    /// The request's `cwd` and `home`.
    key: (Option<String>, Option<String>),
    root: AbsPath,
    layout: Layout,
    config: Config,
    guards: Guards,
    history: History,
    saved: RuleSet,
    /// Whether the disk must be looked at again before it is used.
    is_stale: bool,
}

#[derive(Serialize)]
struct AnswerLine<'a> {
    verdict: Verdict,
    reason: &'a str,
    rule: &'a str,
    layer: Layer,
    class: Class,
}

impl Checker {
    pub fn new(surroundings: Surroundings) -> Self {
        Self { surroundings, setups: Vec::new(), current: 0, saved: Saved::default() }
    }

    /// Judges with the user's saved rules too.
    pub fn with_saved(self, saved: Saved) -> Self {
        Self { saved, ..self }
    }

    /// Appends to `out` the answer to the request `line`, with its line feed. One that can't be read is blocked.
    pub fn answer_line(&mut self, line: &[u8], disk: &dyn Disk, out: &mut Vec<u8>) {
        if line.len() > MAX_LINE_BYTES {
            return refuse("it is longer than 8 MiB", out);
        }
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        // serde would also read a struct from a list.
        if !line.trim_ascii_start().starts_with(b"{") {
            return refuse("expected a JSON object with `tool` and `args`", out);
        }
        let request = str::from_utf8(line).map_err(|error| error.to_string());
        let request = request.and_then(|text| serde_json::from_str(text).map_err(|error| error.to_string()));
        match request.and_then(|request| self.judge(request, disk)) {
            Ok(Judged { decision: Decision { verdict, reason, rule, layer, class, .. }, .. }) => {
                write(&AnswerLine { verdict, reason: &redact(&reason), rule: &rule, layer, class }, out);
            }
            Err(cause) => refuse(&cause, out),
        }
    }

    /// The error says what is wrong with the request.
    pub fn judge(&mut self, request: Request, disk: &dyn Disk) -> Result<Judged<'_>, String> {
        let (action, decision) = self.within(request, disk, |call, situation| {
            let action = analyze(call, situation.context);
            let decision = decide(call, &action, situation);
            (action, decision)
        })?;
        let Setup { layout, config, .. } = self.setups.get(self.current).ok_or_else(String::new)?;
        Ok(Judged { action, decision, layout, config })
    }

    /// Reads what the requests of one workspace have in common, ahead of `request`.
    pub fn prepare(&mut self, request: &Request, disk: &dyn Disk) -> Result<(), String> {
        self.setup((request.cwd.clone(), request.home.clone()), disk).map(drop)
    }

    /// Gives `work` the call of `request`, and the situation in which it is to be judged.
    pub fn within<T>(
        &mut self,
        request: Request,
        disk: &dyn Disk,
        work: impl FnOnce(&Call, Situation<'_>) -> T,
    ) -> Result<T, String> {
        let has_ripgrep = request.tool == "search_files" && self.surroundings.has_on_path("rg", disk);
        let Setup { root, layout, config, guards, saved, history, .. } =
            self.setup((request.cwd, request.home), disk)?;
        let mode = request.mode.unwrap_or_default();
        let (no_task, mut footprint) = (TaskPolicy::default(), Footprint::default());
        let context = Context { layout, cwd: root, disk, footprint: &Footprint::default(), tools: &config.tools };
        let confined = request.sandbox == Some(true) && config.sandbox.enabled;
        let confinement = if confined { Confinement::Confined } else { Confinement::Unconfined };
        let fresh = Situation { confinement, saved, ..Situation::new(mode, context, config, guards, &no_task) };

        let mut task = Cow::Borrowed(history.replay(request.prompts.unwrap_or_default(), fresh));
        for call in request.granted.iter().flatten() {
            if task.has_open_proposal() {
                history::allow(task.to_mut(), call, fresh);
            }
        }
        let mut session = RuleSet::default();
        for (verdict, calls) in [(Verdict::Allow, &request.granted), (Verdict::Block, &request.denied)] {
            for call in calls.iter().flatten() {
                let action = analyze(call, context);
                let offer = question(call, &action, fresh);
                session.insert(Rule::answered(
                    verdict,
                    if verdict == Verdict::Allow { offer.grant } else { offer.denial },
                ));
                // Whether a granted call found its files already there is not known, so none counts as the agent's.
                let traces = Footprint::traces(&action, context).into_iter().filter(|_| verdict == Verdict::Allow);
                traces.filter(|trace| !matches!(trace, Trace::Created(_))).for_each(|trace| footprint.add(trace));
            }
        }

        footprint.has_ripgrep = has_ripgrep;
        let context = Context { footprint: &footprint, ..context };
        let call = Call { tool: request.tool, args: request.args };
        Ok(work(&call, Situation { context, session: &session, task: &task, ..fresh }))
    }

    /// The warnings about each configuration that was read.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.setups.iter().flat_map(|setup| &setup.config.warnings).map(String::as_str)
    }

    /// Makes the next request see a changed configuration or link.
    pub fn forget(&mut self) {
        self.setups.iter_mut().for_each(|setup| setup.is_stale = true);
    }

    fn setup(&mut self, key: (Option<String>, Option<String>), disk: &dyn Disk) -> Result<&mut Setup, String> {
        let index = match self.setups.iter().rposition(|setup| setup.key == key) {
            Some(index) if self.setups.get(index).is_some_and(|setup| !setup.is_stale) => index,
            Some(index) => {
                let stale = self.setups.remove(index);
                let setup = Setup::new(key, self, Some(stale), disk)?;
                self.setups.push(setup);
                self.setups.len() - 1
            }
            None => {
                self.setups.drain(..self.setups.len().saturating_sub(MAX_SETUPS - 1));
                let setup = Setup::new(key, self, None, disk)?;
                self.setups.push(setup);
                self.setups.len() - 1
            }
        };
        self.current = index;
        self.setups.get_mut(index).ok_or_else(String::new)
    }
}

impl Setup {
    fn new(
        key: (Option<String>, Option<String>),
        checker: &Checker,
        stale: Option<Self>,
        disk: &dyn Disk,
    ) -> Result<Self, String> {
        let around = &checker.surroundings;
        let home = match &key.1 {
            Some(text) => AbsPath::new(text).ok_or("`home` must be an absolute path")?,
            None => around.home.clone(),
        };
        let bare = Layout { roots: Vec::new(), home, temp: Vec::new() };
        let cwd = bare.expand_home(key.0.as_deref().unwrap_or("."));
        let root = AbsPath::new(&cwd).unwrap_or_else(|| around.cwd.join(&cwd));
        let layout = Layout::new(vec![root.clone()], bare.home, around.temp.clone(), disk);
        let root = root.real(disk);
        // A home folder with a profile of its own brings its configuration, unless a variable names the profile.
        let own_profile = Some(layout.home.join(".hermes")).filter(|profile| {
            layout.home != around.home
                && !around.env.contains_key("HERMES_HOME")
                && disk.entry(profile.as_str()).is_some()
        });
        let hermes_home = own_profile.as_ref().unwrap_or(&around.hermes_home);
        let sources = Sources { layout: &layout, hermes_home, env: &around.env, disk };
        // Thousands of rules take a while to read.
        let (config, saved) = match stale {
            Some(stale) if stale.root == root && stale.config.is_current(disk) => (stale.config, Some(stale.saved)),
            Some(stale) => (stale.config.reload(sources), None),
            None => (Config::load(sources), None),
        };
        let context =
            Context { layout: &layout, cwd: &root, disk, footprint: &Footprint::default(), tools: &config.tools };
        let guards = Guards::new(&config, context, &around.own);
        let saved = saved.unwrap_or_else(|| match own_profile {
            Some(_) => RuleSet::default(),
            None => checker.saved.in_force(&config, context),
        });
        Ok(Self { key, history: History::default(), root, layout, config, guards, saved, is_stale: false })
    }
}

/// What the card for `call` offered. One that this mode runs unasked was asked about in `manual`.
fn question(call: &Call, action: &Action, situation: Situation<'_>) -> Offer {
    let asking = Situation { mode: Mode::Manual, ..situation };
    let usual =
        Situation { mode: if situation.mode == Mode::Manual { Mode::Manual } else { Mode::AutoApprove }, ..situation };
    let decision = decide(call, action, usual);
    if decision.raised.is_empty() {
        Offer::new(call, action, &decide(call, action, asking), asking)
    } else {
        Offer::new(call, action, &decision, usual)
    }
}

/// Appends to `out` the answer that blocks a request which can't be judged, because of `cause`.
pub fn refuse(cause: &str, out: &mut Vec<u8>) {
    let reason = format!("The request can't be read: {}.", shortened(&redact(cause), 200));
    write(
        &AnswerLine {
            verdict: Verdict::Block,
            reason: &reason,
            rule: "bad-request",
            layer: Layer::Gate,
            class: Class::Unknown,
        },
        out,
    );
}

fn write(answer: &AnswerLine<'_>, out: &mut Vec<u8>) {
    if serde_json::to_writer(&mut *out, answer).is_ok() {
        out.push(b'\n');
    }
}
