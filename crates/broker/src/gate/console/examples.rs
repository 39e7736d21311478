//! `rules test`.

use std::path::Path;

use hermes_gate_action::paths::Layout;
use hermes_gate_action::redact::redact;
use hermes_gate_policy::{Config, JOB_VARIABLE, ORGANISATION_VARIABLE, REPOSITORY_FILE, Sources, Trial, try_examples};
use serde_json::json;

use crate::Gate;
use crate::commands::Printout;

impl Gate {
    /// A file that is named is read as a repository's or an organisation's if it has that name, and else as a job's.
    pub(super) fn test_examples(&self, file: Option<&Path>) -> Result<Printout, String> {
        let (site, disk) = (&self.site, &*self.site.store);
        let file = file.map(|file| site.layout.start().join(&file.to_string_lossy()));
        let (mut layout, mut env) = (site.layout.clone(), site.env.clone());
        match &file {
            Some(file) if disk.entry(file.as_str()).is_none() => return Err(format!("{file} doesn't exist.")),
            Some(file) if site.config.files.contains(file) => {}
            Some(file) if file.name() == REPOSITORY_FILE => {
                layout = Layout { roots: Vec::from_iter(file.parent()), ..layout }
            }
            Some(file) if file.name() == "gate.yaml" => {
                drop(env.insert(ORGANISATION_VARIABLE.into(), file.to_string()))
            }
            Some(file) => drop(env.insert(JOB_VARIABLE.into(), file.to_string())),
            None => {}
        }
        let config = Config::load(Sources { layout: &layout, hermes_home: &site.hermes_home, env: &env, disk });
        if let Some(error) = config.error {
            return Err(error);
        }
        let mut trials = try_examples(&config, &layout, disk);
        trials.retain(|trial| file.as_ref().is_none_or(|file| *file == trial.file.path));
        Ok(printout(&trials, &layout))
    }
}

fn printout(trials: &[Trial<'_>], layout: &Layout) -> Printout {
    let (mut lines, mut results) = (Vec::new(), Vec::new());
    for Trial { file, example, decision } in trials {
        let call = redact(example.call.text("command").unwrap_or(&example.call.tool));
        let (path, reason) = (layout.display(&file.path), redact(&decision.reason));
        let (wanted, got) = (example.verdict.word(), decision.verdict.word());
        if wanted != got {
            lines.push(format!("{path}:{}: `{call}`: expected {wanted}, got {got}\n  {reason}", example.line));
        }
        results.push(json!({
            "file": path, "line": example.line, "call": call, "mode": example.mode, "passed": wanted == got,
            "expected": example.verdict, "verdict": decision.verdict, "layer": decision.layer, "reason": reason,
        }));
    }
    let (failed, passed) = (lines.len(), trials.len() - lines.len());
    lines.push(match trials {
        [] => "No policy file here is broken, but none has examples.".into(),
        _ => format!("Examples: {passed} passed, {failed} failed."),
    });
    Printout::new(lines.join("\n"), json!({ "passed": passed, "failed": failed, "examples": results }))
        .failed_if(failed > 0)
}
