//! Grants, denials and saved rules come and go. Each change fails with a sentence for the user.

use hermes_gate_policy::task::TaskPolicy;
use hermes_gate_policy::{Mode, Origin, Preview, Rule, SavedRule, Scope, Situation, Terms, Verdict};

use super::Gate;
use crate::chat::Record;
use crate::{RuleView, RulesView, SavedFor, Section, saved, texts};

impl Gate {
    pub(super) fn rules_view(&self, chat: Option<&str>) -> RulesView {
        let view = |rule| RuleView::new(rule, &self.site.layout);
        let session = chat.and_then(|chat| self.chats.get(chat)).into_iter().flat_map(|chat| chat.state.rules.iter());
        let saved = self.site.saved.iter().filter(|rule| matches!(rule.origin, Origin::Saved(_)));
        RulesView {
            requirements: self.requirements(),
            files: self.policy_views(),
            saved: saved.map(view).collect(),
            session: session.map(view).collect(),
        }
    }

    /// What `text` would cover, if it were saved.
    pub(super) fn preview_rule(&self, text: &str, verdict: Verdict, reach: SavedFor) -> Result<Preview, String> {
        let (_, rule) = self.draft_rule(verdict, Terms::Typed(text.into()), reach)?;
        let (site, task) = (&self.site, TaskPolicy::default());
        let Preview { covers, matches, misses } =
            Preview::of(&rule, Situation::new(Mode::Manual, site.context(), &site.config, &site.guards, &task));
        let shown = |text: String| texts::exact(&text);
        Ok(Preview { covers: shown(covers), matches: matches.map(shown), misses: misses.map(shown) })
    }

    pub(super) fn add_session_rules(&mut self, chat: &str, answer: Option<(Verdict, Vec<Scope>)>) {
        let Some((verdict, scopes)) = answer else { return };
        let rule = Rule::answered(verdict, scopes);
        self.audit_rule("rule_added", Some(chat), &rule);
        // A failure shows as a problem, and the question comes again.
        let _ = self.write(chat, Record::Rule(rule));
        if verdict == Verdict::Block {
            self.review_processes();
        }
        self.stale(Section::Rules);
    }

    pub(super) fn revoke(&mut self, chat: &str, id: &str) -> Result<(), String> {
        let rule = self.session_rule(chat, id)?;
        self.audit_rule("rule_removed", Some(chat), &rule);
        let written = self.write(chat, Record::Revoked(rule.id));
        self.rules_changed();
        written.map_err(not_saved)
    }

    pub(super) fn keep_rule(&mut self, chat: &str, id: &str, verdict: Verdict, reach: SavedFor) -> Result<(), String> {
        let rule = self.session_rule(chat, id)?;
        self.store_rule(verdict, self.terms_of(&rule, verdict, reach)?, reach, None)
    }

    pub(super) fn save_rule(
        &mut self,
        text: &str,
        verdict: Verdict,
        reach: SavedFor,
        replaces: Option<&str>,
    ) -> Result<(), String> {
        self.store_rule(verdict, Terms::Typed(text.into()), reach, replaces)
    }

    pub(super) fn change_rule(&mut self, id: &str, verdict: Verdict, reach: SavedFor) -> Result<(), String> {
        let rule = self.site.saved.get(id).ok_or(GONE)?;
        self.store_rule(verdict, self.terms_of(rule, verdict, reach)?, reach, Some(id))
    }

    pub(super) fn delete_rule(&mut self, id: &str) -> Result<(), String> {
        let Some(rule) = self.site.saved.get(id).filter(|rule| matches!(rule.origin, Origin::Saved(_))).cloned() else {
            return Ok(());
        };
        self.site.keep(saved::Record::Deleted(id.into())).map_err(not_saved)?;
        self.audit_rule("rule_removed", None, &rule);
        self.rules_changed();
        Ok(())
    }

    pub(super) fn rules_changed(&mut self) {
        self.stale(Section::Rules);
        self.review_processes();
        self.reconsider_all();
    }

    pub(super) fn audit_rule(&mut self, event: &'static str, chat: Option<&str>, rule: &Rule) {
        let verb = match rule.verdict {
            Verdict::Allow => "Allow",
            Verdict::Ask => "Ask about",
            Verdict::Block => "Deny",
        };
        self.audit_change(event, chat, [format!("{verb} {}", rule.describe(&self.site.layout))]);
    }

    fn session_rule(&mut self, chat: &str, id: &str) -> Result<Rule, String> {
        let found = self.chat(chat).ok().and_then(|chat| chat.state.rules.get(id).cloned());
        found.ok_or_else(|| "That grant or denial is gone.".into())
    }

    /// An answer on a card covers a different range of risk as an allow and as a denial, so only its text turns round.
    fn terms_of(&self, rule: &Rule, verdict: Verdict, reach: SavedFor) -> Result<Terms, String> {
        let turns = (rule.verdict == Verdict::Allow) != (verdict == Verdict::Allow);
        if rule.text.is_none() && !turns && reach != SavedFor::Repository {
            return Ok(Terms::Scopes(rule.scopes.clone()));
        }
        let untyped = || "This answer can't be saved that way. Add a rule and type what it should cover.".into();
        rule.source(&self.site.layout).map(Terms::Typed).ok_or_else(untyped)
    }

    fn draft_rule(&self, verdict: Verdict, terms: Terms, reach: SavedFor) -> Result<(SavedRule, Rule), String> {
        let workspace = match reach {
            SavedFor::Workspace => Some(self.site.layout.start().clone()),
            SavedFor::Everywhere => None,
            SavedFor::Repository => self.repository_file()?.parent(),
        };
        let draft = SavedRule::new(verdict, terms, workspace);
        let rule = draft.compile(self.site.context()).map_err(|error| texts::exact(&error.to_string()))?;
        let terms = rule.text.clone().map_or(draft.terms, Terms::Typed);
        Ok((SavedRule::new(verdict, terms, draft.workspace), rule))
    }

    /// Saves the new rule first, so that a failure half way loses none.
    fn store_rule(
        &mut self,
        verdict: Verdict,
        terms: Terms,
        reach: SavedFor,
        replaces: Option<&str>,
    ) -> Result<(), String> {
        let (saved, rule) = self.draft_rule(verdict, terms, reach)?;
        let replaces = replaces.filter(|old| reach == SavedFor::Repository || *old != saved.id);
        match (&rule.text, reach) {
            (Some(text), SavedFor::Repository) => self.write_to_repository(verdict, text)?,
            _ => self.site.keep(saved::Record::Rule(saved)).map_err(not_saved)?,
        }
        self.audit_rule("rule_added", None, &rule);
        replaces.map_or(Ok(()), |old| self.delete_rule(old))?;
        self.rules_changed();
        Ok(())
    }
}

const GONE: &str = "That rule is gone.";

pub(super) fn not_saved(error: std::io::Error) -> String {
    format!("That could not be saved: {error}")
}
