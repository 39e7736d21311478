use std::collections::BTreeMap;

use hermes_gate_action::paths::{AbsPath, Footprint, Layout, MemoryDisk};
use hermes_gate_action::{Action, Call, Context, analyze};
use hermes_gate_policy::task::TaskPolicy;
use hermes_gate_policy::*;
use serde_json::json;

pub(crate) const CONFIG: &str = "/home/ada/.hermes/agentsfence/config.yaml";
pub(crate) const DOTENV: &str = "/home/ada/.hermes/.env";

/// One chat in the workspace `/srv/shop` of the user `/home/ada`.
#[derive(Clone)]
pub(crate) struct Gate {
    pub(crate) mode: Mode,
    pub(crate) disk: MemoryDisk,
    pub(crate) roots: Vec<&'static str>,
    pub(crate) home: &'static str,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) own: OwnPlaces,
    pub(crate) session: RuleSet,
    pub(crate) saved: RuleSet,
    pub(crate) task: TaskPolicy,
    pub(crate) footprint: Footprint,
    pub(crate) now: Millis,
    pub(crate) attendance: Attendance,
    pub(crate) plugin_conflict: bool,
}

pub(crate) fn gate(mode: Mode) -> Gate {
    Gate {
        mode,
        disk: MemoryDisk::default().folder("/srv/shop").folder("/home/ada").folder("/tmp"),
        roots: vec!["/srv/shop"],
        home: "/home/ada",
        env: BTreeMap::new(),
        own: OwnPlaces::default(),
        session: RuleSet::default(),
        saved: RuleSet::default(),
        task: TaskPolicy::default(),
        footprint: Footprint::default(),
        now: 0,
        attendance: Attendance::Person,
        plugin_conflict: false,
    }
}

pub(crate) fn auto() -> Gate {
    gate(Mode::AutoApprove)
}

pub(crate) fn manual() -> Gate {
    gate(Mode::Manual)
}

pub(crate) fn path(text: &str) -> AbsPath {
    AbsPath::new(text).unwrap()
}

/// `read_file PATH`, `write_file PATH`, `search_files PATH`, `web_extract URL`, `TOOL {JSON}`, or else a command.
pub(crate) fn call(text: &str) -> Call {
    let (tool, rest) = text.split_once(' ').unwrap_or((text, ""));
    let args = match tool {
        "read_file" => json!({ "path": rest }),
        "write_file" => json!({ "path": rest, "content": "text\n" }),
        "search_files" => json!({ "path": rest, "pattern": "needle" }),
        "web_extract" => json!({ "urls": [rest] }),
        _ if rest.starts_with("{\"") => serde_json::from_str(rest).unwrap(),
        _ => return Call::terminal(text),
    };
    Call { tool: tool.into(), args: serde_json::from_value(args).unwrap() }
}

impl Gate {
    pub(crate) fn in_mode(&self, mode: Mode) -> Self {
        Self { mode, ..self.clone() }
    }

    pub(crate) fn file(self, path: &str, text: &str) -> Self {
        Self { disk: self.disk.file(path, text), ..self }
    }

    pub(crate) fn link(self, path: &str, target: &str) -> Self {
        Self { disk: self.disk.link(path, target), ..self }
    }

    pub(crate) fn configured(self, yaml: &str) -> Self {
        self.file(CONFIG, yaml)
    }

    pub(crate) fn variable(mut self, name: &str, value: &str) -> Self {
        self.env.insert(name.into(), value.into());
        self
    }

    pub(crate) fn told(mut self, message: &str) -> Self {
        let mut task = self.task.clone();
        self.with(|situation| task.hear(message, situation.config, situation.context, situation.now));
        self.task = task;
        self
    }

    pub(crate) fn granted(self, text: &str) -> Self {
        let scopes = self.offer(text).grant;
        self.answered(Verdict::Allow, scopes)
    }

    pub(crate) fn denied(self, text: &str) -> Self {
        let scopes = self.offer(text).denial;
        self.answered(Verdict::Block, scopes)
    }

    pub(crate) fn answered(mut self, verdict: Verdict, scopes: Vec<Scope>) -> Self {
        self.session.insert(Rule::answered(verdict, scopes));
        self
    }

    pub(crate) fn saving(mut self, verdict: Verdict, text: &str) -> Self {
        let saved = SavedRule::new(verdict, Terms::Typed(text.into()), None);
        let rule = self.with(|situation| saved.compile(situation.context)).unwrap();
        self.saved.insert(rule);
        self
    }

    /// Notes what the call would leave behind.
    pub(crate) fn after(mut self, text: &str) -> Self {
        let traces = self.judging(text, |_, action, situation| Footprint::traces(action, situation.context));
        traces.into_iter().for_each(|trace| self.footprint.add(trace));
        self
    }

    pub(crate) fn config(&self) -> Config {
        let hermes_home = path(self.home).join(".hermes");
        Config::load(Sources { layout: &self.layout(), hermes_home: &hermes_home, env: &self.env, disk: &self.disk })
    }

    fn layout(&self) -> Layout {
        Layout::new(self.roots.iter().map(|root| path(root)).collect(), path(self.home), Vec::new(), &self.disk)
    }

    pub(crate) fn with<T>(&self, work: impl FnOnce(Situation<'_>) -> T) -> T {
        let (layout, config) = (self.layout(), self.config());
        let context = Context {
            layout: &layout,
            cwd: &layout.roots[0],
            disk: &self.disk,
            footprint: &self.footprint,
            tools: &config.tools,
        };
        let guards = Guards::new(&config, context, &self.own);
        work(Situation {
            session: &self.session,
            saved: &self.saved,
            now: self.now,
            attendance: self.attendance,
            plugin_conflict: self.plugin_conflict,
            draft_pending: self.attendance == Attendance::Person,
            ..Situation::new(self.mode, context, &config, &guards, &self.task)
        })
    }

    pub(crate) fn judging<T>(&self, text: &str, work: impl FnOnce(&Call, &Action, Situation<'_>) -> T) -> T {
        let call = call(text);
        self.with(|situation| work(&call, &analyze(&call, situation.context), situation))
    }

    pub(crate) fn decide(&self, text: &str) -> Decision {
        self.judging(text, decide)
    }

    pub(crate) fn offer(&self, text: &str) -> Offer {
        self.judging(text, |call, action, situation| {
            let decision = decide(call, action, situation);
            assert_eq!(decision.verdict, Verdict::Ask, "{text} raises no question");
            Offer::new(call, action, &decision, situation)
        })
    }

    pub(crate) fn describe(&self, scopes: &[Scope]) -> Vec<String> {
        self.with(|situation| Scope::describe_all(scopes, situation.context.layout))
    }

    #[track_caller]
    pub(crate) fn allows(&self, texts: &[&str]) -> &Self {
        self.expect(texts, |decision| decision.verdict == Verdict::Allow)
    }

    #[track_caller]
    pub(crate) fn asks(&self, texts: &[&str]) -> &Self {
        self.expect(texts, |decision| decision.verdict == Verdict::Ask)
    }

    #[track_caller]
    pub(crate) fn blocks(&self, texts: &[&str]) -> &Self {
        self.expect(texts, |decision| decision.verdict == Verdict::Block)
    }

    /// Each call asks or is blocked, by `rule`.
    #[track_caller]
    pub(crate) fn holds_by(&self, rule: &str, texts: &[&str]) -> &Self {
        self.expect(texts, |decision| decision.verdict > Verdict::Allow && decision.rule == rule)
    }

    #[track_caller]
    fn expect(&self, texts: &[&str], right: impl Fn(&Decision) -> bool) -> &Self {
        let judge = |situation: Situation<'_>, text: &str| {
            let call = call(text);
            let decision = decide(&call, &analyze(&call, situation.context), situation);
            (!right(&decision))
                .then(|| format!("{text}  ->  {:?} by {}: {}", decision.verdict, decision.rule, decision.reason))
        };
        let wrong: Vec<_> = self.with(|situation| texts.iter().filter_map(|text| judge(situation, text)).collect());
        assert!(wrong.is_empty(), "in mode {}:\n{}", self.mode.name(), wrong.join("\n"));
        self
    }
}
