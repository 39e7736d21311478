//! A rule, a call, and then a repository's policy file.

use hermes_gate_policy::{Mode, Preview, REPOSITORY_FILE, Rule, RuleSet, Situation, Verdict, with_rule};

use crate::project::{PLAIN, Project, call, fields, judge};

pub fn read(input: &[u8]) {
    let input = String::from_utf8_lossy(input);
    let [text, command, file] = fields(&input);
    let call = call(command);
    PLAIN.with(|project| {
        let situation = project.situation(Mode::AutoApprove);
        let plain = judge(&call, situation);
        for verdict in [Verdict::Allow, Verdict::Ask, Verdict::Block] {
            let Ok(rule) = Rule::parse(text, verdict, situation.context) else { continue };
            Preview::of(&rule, situation);
            let stored = rule.text.as_deref().unwrap();
            let again = Rule::parse(stored, verdict, situation.context).unwrap();
            assert_eq!(again.scopes, rule.scopes, "a rule means the same once it is saved");

            let ruled = judge(&call, Situation { saved: &RuleSet::from_iter([rule]), ..situation });
            assert!(verdict == Verdict::Allow || ruled.verdict >= plain.verdict, "a rule that holds loosens nothing");
        }
        if !file.is_empty() {
            let amended = with_rule(file, Verdict::Block, text);
            let project = Project::with(&[(REPOSITORY_FILE, amended.as_deref().unwrap_or(file))]);
            let verdict = judge(&call, project.situation(Mode::AutoApprove)).verdict;
            assert!(verdict >= plain.verdict, "a file that isn't confirmed loosens nothing");
        }
    });
}
