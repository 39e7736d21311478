//! `rules`, and its `add`, `remove` and `confirm`.

use hermes_gate_policy::{Layer, Preview, REPOSITORY_FILE};
use serde_json::json;

use crate::commands::{NewRule, Printout, joined};
use crate::{Gate, PolicyView, RuleView, RulesView, SavedFor};

const ID_CHARS: usize = 6;
const LEAST_ID_CHARS: usize = 4;

impl Gate {
    pub(super) fn list_rules(&self, chat: Option<&str>) -> Printout {
        let view = self.rules_view(chat);
        let RulesView { requirements, files, saved, session } = &view;
        let config = &self.site.config;
        let blocked = config.error.as_ref().map(|error| format!("Every call is blocked: {error}"));
        let mut sections: Vec<_> = blocked.into_iter().chain(config.warnings.iter().cloned()).collect();
        sections.extend(section("organisation: requirements", requirements.iter().cloned()));
        sections.extend(files.iter().filter_map(file_section));
        for (title, reach) in [("this workspace", SavedFor::Workspace), ("all workspaces", SavedFor::Everywhere)] {
            let rules = saved.iter().filter(|rule| rule.reach == Some(reach));
            sections.extend(section(&format!("user: saved for {title}"), rules.map(row)));
        }
        sections.extend(section("chat: grants and denials", session.iter().map(row)));
        if sections.is_empty() {
            sections.push("There are no rules here. Add one, for example with `rules add allow npm test`.".into());
        }
        let mut json = json!(view);
        json.as_object_mut().into_iter().for_each(|all| drop(all.insert("error".into(), json!(config.error))));
        Printout::new(sections.join("\n\n"), json).failed_if(config.error.is_some())
    }

    pub(super) fn add_rule(&mut self, new: &NewRule) -> Result<Printout, String> {
        let (reach, place) = match new {
            NewRule { everywhere: true, .. } => (SavedFor::Everywhere, "for all workspaces".into()),
            NewRule { repository: true, .. } => (SavedFor::Repository, format!("in {}", self.repository_file()?)),
            _ => (SavedFor::Workspace, format!("for {}", self.site.layout.start())),
        };
        let text = joined(&new.rule);
        let preview = self.preview_rule(&text, new.verdict, reach)?;
        if !new.dry_run {
            self.save_rule(&text, new.verdict, reach, None)?;
        }
        let Preview { covers, matches, misses } = &preview;
        let mut lines = vec![covers.clone()];
        lines.extend(matches.iter().map(|call| format!("  Matches:        {call}")));
        lines.extend(misses.iter().map(|call| format!("  Doesn't match:  {call}")));
        lines.push(if new.dry_run { "Nothing was saved.".into() } else { format!("Saved {place}.") });
        let json =
            json!({ "covers": covers, "matches": matches, "misses": misses, "saved": !new.dry_run, "reach": reach });
        Ok(Printout::new(lines.join("\n"), json))
    }

    pub(super) fn remove_rule(&mut self, wanted: &str, chat: Option<&str>) -> Result<Printout, String> {
        let RulesView { files, saved, session, .. } = self.rules_view(chat);
        let is_wanted = |rule: &&RuleView| {
            let with_verdict = |text: &String| wanted == text || wanted == format!("{} {text}", rule.verdict.word());
            wanted.len() >= LEAST_ID_CHARS && rule.id.starts_with(wanted)
                || rule.source.as_ref().is_some_and(with_verdict)
        };
        let in_file = files.iter().flat_map(|file| file.rules.iter().chain(&file.proposed)).find(is_wanted);
        let found: Vec<_> = saved.iter().chain(&session).filter(is_wanted).collect();
        let rule = match (found.as_slice(), in_file) {
            ([rule], _) => rule,
            ([], Some(rule)) if rule.layer == Layer::Organisation => {
                return Err(format!(
                    "That rule is your organisation's ({}), and only it can change that.",
                    rule.origin
                ));
            }
            ([], Some(rule)) => return Err(format!("That rule stands in {}. Remove it there.", rule.origin)),
            ([], None) => {
                return Err(format!("No saved rule or grant here is `{wanted}`. `rules` lists them with their ids."));
            }
            _ => {
                return Err(section("Several rules fit. Name one by its id:", found.iter().copied().map(row))
                    .unwrap_or_default());
            }
        };
        match chat.filter(|_| rule.layer == Layer::Chat) {
            Some(chat) => self.revoke(chat, &rule.id)?,
            None => self.delete_rule(&rule.id)?,
        }
        Ok(Printout::new(
            format!("Removed: {} {} ({}).", rule.verdict.word(), rule.scope, rule.origin),
            json!({ "removed": rule }),
        ))
    }

    pub(super) fn confirm_repositories(&mut self, agreed: bool) -> Result<Printout, String> {
        if let Some(error) = &self.site.config.error {
            return Err(error.clone());
        }
        let files: Vec<_> = self.policy_views().into_iter().filter(|file| !file.proposed.is_empty()).collect();
        if files.is_empty() {
            return Err(format!("There is no {REPOSITORY_FILE} with allow rules here."));
        }
        let mut sections = Vec::new();
        for file in &files {
            self.confirm_rules(&file.digest, agreed)?;
            let counts = if agreed { "now count, until its rules change" } else { "no longer count" };
            sections.extend(section(&format!("These rules of {} {counts}:", file.path), file.proposed.iter().map(row)));
        }
        let paths: Vec<_> = files.iter().map(|file| &file.path).collect();
        Ok(Printout::new(sections.join("\n\n"), json!({ "confirmed": agreed, "files": paths })))
    }
}

fn file_section(file: &PolicyView) -> Option<String> {
    let waiting = if file.confirmed { "" } else { "  (not in force until `rules confirm`)" };
    let rows = file.rules.iter().map(row).chain(file.proposed.iter().map(|rule| row(rule) + waiting));
    let protected = file.protected_paths.iter().map(|path| format!("{:<8} {path}", "protect"));
    section(&format!("{}: {}", file.layer, file.path), rows.chain(protected))
}

/// Only a rule that can be removed here shows its id.
fn row(rule: &RuleView) -> String {
    let is_removable = rule.reach.is_some() || rule.layer == Layer::Chat;
    let id = rule.id.get(..ID_CHARS).filter(|_| is_removable).map(|id| format!("  [{id}]")).unwrap_or_default();
    format!("{:<8} {}{id}", rule.verdict.word(), rule.scope)
}

/// `None` without rows.
fn section(title: &str, rows: impl Iterator<Item = String>) -> Option<String> {
    let rows: String = rows.map(|row| format!("\n  {row}")).collect();
    (!rows.is_empty()).then(|| format!("{title}{rows}"))
}
