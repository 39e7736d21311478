//! Grants, denials and saved rules come and go.

use hermes_gate_policy::{Rule, Scope, Verdict, digest};

use super::Gate;
use crate::chat::Record;
use crate::{Reach, Section, ledger};

impl Gate {
    fn rule_words(&self, verdict: Verdict, scope: &Scope) -> String {
        let verb = match verdict {
            Verdict::Allow => "Allow",
            Verdict::Ask => "Ask about",
            Verdict::Block => "Deny",
        };
        format!("{verb} {}", scope.describe(&self.site.layout))
    }

    pub(super) fn add_session_rules(&mut self, chat: &str, rules: Option<(Verdict, Vec<Scope>)>) {
        let Some((verdict, scopes)) = rules else { return };
        self.audit_change(
            "rule_added",
            Some(chat),
            scopes.iter().map(|scope| self.rule_words(verdict, scope)).collect::<Vec<_>>(),
        );
        for scope in scopes {
            // A failure shows as a problem, and the question comes again.
            let _ = self.write(chat, Record::Rule(rule(verdict, scope, None)));
        }
        self.stale(Section::Rules);
    }

    fn session_rule(&mut self, chat: &str, id: &str) -> Option<Rule> {
        let found = self.chat(chat).ok().and_then(|chat| chat.state.rules.iter().find(|rule| rule.id == id).cloned());
        if found.is_none() {
            self.refuse("That grant or denial is gone.");
        }
        found
    }

    pub(super) fn revoke(&mut self, chat: &str, id: &str) {
        let Some(rule) = self.session_rule(chat, id) else { return };
        self.audit_change("rule_removed", Some(chat), [self.rule_words(rule.verdict, &rule.scope)]);
        let _ = self.write(chat, Record::Revoked(rule.id));
        self.stale(Section::Rules);
        self.reconsider_all();
    }

    pub(super) fn keep_rule(&mut self, chat: &str, id: &str, verdict: Verdict, reach: Reach) {
        if let Some(rule) = self.session_rule(chat, id) {
            self.replace_rule(None, vec![rule.scope], verdict, reach);
        }
    }

    pub(super) fn save_rule(&mut self, text: &str, verdict: Verdict, reach: Reach, replaces: Option<&str>) {
        match Scope::parse(text, verdict, self.site.context()) {
            Ok(scopes) => self.replace_rule(replaces, scopes, verdict, reach),
            Err(error) => self.refuse(error),
        }
    }

    pub(super) fn change_rule(&mut self, id: &str, verdict: Verdict, reach: Reach) {
        let Some((_, rule)) = self.saved_rule(id) else { return self.refuse("That rule is gone.") };
        // The same words cover a different range of risk in an allow and in a denial.
        match rule.scope.source(&self.site.layout).filter(|_| rule.verdict != verdict) {
            Some(text) => self.save_rule(&text, verdict, reach, Some(id)),
            None => self.replace_rule(Some(id), vec![rule.scope], verdict, reach),
        }
    }

    fn saved_rule(&self, id: &str) -> Option<(Reach, Rule)> {
        [Reach::Workspace, Reach::Everywhere].into_iter().find_map(|reach| {
            Some((reach, self.site.ledger(reach).state.rules.iter().find(|rule| rule.id == id)?.clone()))
        })
    }

    /// Saves the new rules first, so that a failure half way loses none.
    fn replace_rule(&mut self, old: Option<&str>, scopes: Vec<Scope>, verdict: Verdict, reach: Reach) {
        let mut old = old;
        for scope in scopes {
            let (words, rule) = (self.rule_words(verdict, &scope), rule(verdict, scope, Some(reach)));
            old = old.filter(|&old| old != rule.id);
            if !self.save(reach, ledger::Record::Rule(rule)) {
                return;
            }
            self.audit_change("rule_added", None, [words]);
        }
        if let Some(old) = old {
            self.delete_rule(old);
        }
        self.stale(Section::Rules);
        self.reconsider_all();
    }

    pub(super) fn delete_rule(&mut self, id: &str) {
        if let Some((reach, rule)) = self.saved_rule(id)
            && self.save(reach, ledger::Record::RuleDeleted(rule.id))
        {
            self.audit_change("rule_removed", None, [self.rule_words(rule.verdict, &rule.scope)]);
            self.stale(Section::Rules);
            self.reconsider_all();
        }
    }
}

/// A rule is named for what it says, so that saying it twice gives one rule.
fn rule(verdict: Verdict, scope: Scope, reach: Option<Reach>) -> Rule {
    let id = digest(serde_json::to_vec(&(verdict, &scope, reach)).unwrap_or_default(), 16);
    Rule { id, verdict, scope }
}
