//! The policy files: what they say, a repository's allow rules that wait for the user, and writing to its file.

use hermes_gate_action::paths::AbsPath;
use hermes_gate_policy::{Layer, Organisation, Origin, PolicyFile, REPOSITORY_FILE, Verdict, with_rule};

use super::Gate;
use super::rules::not_saved;
use crate::ledger::LedgerOf;
use crate::{Confirmation, PhoneSettings, PolicyView, RuleView, ledger, saved, texts, trust};

/// Begins the id of the question whether a repository's allow rules count.
pub(super) const CONFIRMATION: &str = "rules:";
/// A notification has no room for more, so a longer list is confirmed where it can be read in full.
const NOTIFICATION_BYTES: usize = 400;
const MAX_FILE_BYTES: usize = 4 << 20;

/// `chosen` with the organisation's server. A token for another server isn't sent to it.
pub fn permitted_phone(chosen: PhoneSettings, organisation: &Organisation) -> PhoneSettings {
    match organisation.phone_server_instead_of(&chosen.server) {
        Some(server) => PhoneSettings { server: server.into(), token: None, ..chosen },
        None => chosen,
    }
}

impl Gate {
    pub(super) fn policy_views(&self) -> Vec<PolicyView> {
        let (config, layout) = (&self.site.config, &self.site.layout);
        let view = |file: &PolicyFile| {
            let is_its = |origin: &Origin| matches!(origin, Origin::File { path, layer, .. } if *path == file.path && *layer == file.layer);
            let rules = config.organisation.rules.iter().chain(config.rules.iter()).filter(|rule| is_its(&rule.origin));
            let is_last_own =
                config.policies.last().is_some_and(|last| last.path == file.path) && file.layer == Layer::User;
            let protected = if is_last_own { &config.guards.protected_paths } else { &file.protected_paths };
            let shown = |path: &String| {
                texts::exact(&AbsPath::new(path).map_or(path.clone(), |path| layout.display(&path).into()))
            };
            PolicyView {
                layer: file.layer,
                path: texts::exact(&layout.display(&file.path)),
                rules: rules.map(|rule| RuleView::new(rule, layout)).collect(),
                protected_paths: protected.iter().map(shown).collect(),
                proposed: file.proposed.iter().map(|rule| RuleView::new(rule, layout)).collect(),
                confirmed: self.site.kept().has_confirmed(file),
                digest: file.digest.clone(),
            }
        };
        let says_any = |view: &PolicyView| view.rules.len() + view.protected_paths.len() + view.proposed.len() > 0;
        config.policies.iter().map(view).filter(says_any).collect()
    }

    pub(super) fn requirements(&self) -> Vec<String> {
        let organisation = &self.site.config.organisation;
        let modes = organisation.forbidden_modes.iter().map(|mode| format!("The mode {} is forbidden.", mode.name()));
        let others = [
            organisation.require_sandbox.then(|| "Commands run only in the sandbox.".into()),
            organisation.require_audit.then(|| "The audit log is always written.".into()),
            organisation.phone_server.as_ref().map(|server| format!("The phone is reached through {server}.")),
        ];
        modes.chain(others.into_iter().flatten()).collect()
    }

    /// The repositories' files with allow rules that don't count yet.
    pub(super) fn unconfirmed_files(&self) -> impl Iterator<Item = &PolicyFile> {
        let files = self.site.config.policies.iter().filter(|_| self.site.config.error.is_none());
        files.filter(|file| !file.proposed.is_empty() && !self.site.kept().has_confirmed(file))
    }

    pub(super) fn rule_confirmations(&self) -> impl Iterator<Item = Confirmation> {
        let question = |file: &PolicyFile| {
            let rules: Vec<_> = file.proposed.iter().map(|rule| rule.describe(&self.site.layout)).collect();
            Confirmation {
                id: format!("{CONFIRMATION}{}", file.digest),
                title: "Use this repository's allow rules?".into(),
                detail: texts::exact(&format!("{REPOSITORY_FILE} would let these run unasked: {}.", rules.join(", "))),
                agree: "Use Them".into(),
            }
        };
        let few = self.unconfirmed_files().filter(|file| file.proposed.len() <= NOTIFICATION_BYTES / 4);
        let short = few.map(question).filter(|question| question.detail.len() <= NOTIFICATION_BYTES);
        short.filter(|question| trust::answer(&question.id, self.site.consents()).is_none())
    }

    /// Lets the allow rules of the file whose content is `digest` count, or takes that back.
    pub(super) fn confirm_rules(&mut self, digest: &str, agreed: bool) -> Result<(), String> {
        let files = self.site.config.policies.iter().filter(|file| file.digest == digest && !file.proposed.is_empty());
        let files: Vec<_> = files.map(|file| file.path.clone()).collect();
        if files.is_empty() {
            return Err("The file has changed since. Read its rules again.".into());
        }
        for file in files {
            let words = format!("{} the allow rules of {file}", if agreed { "Use" } else { "Don't use" });
            self.site
                .keep(saved::Record::Confirmed { file, digest: agreed.then(|| digest.into()) })
                .map_err(not_saved)?;
            self.audit_change(if agreed { "rule_added" } else { "rule_removed" }, None, [words]);
        }
        if !agreed {
            self.decline_rules(&format!("{CONFIRMATION}{digest}"));
        }
        self.rules_changed();
        Ok(())
    }

    /// The question doesn't come again for the same content. The Control Center can still confirm it.
    pub(super) fn decline_rules(&mut self, id: &str) {
        self.save(LedgerOf::Workspace, ledger::Record::Consent { id: id.into(), agreed: Some(false) });
    }

    pub(super) fn permitted_phone(&self) -> Option<PhoneSettings> {
        Some(permitted_phone(self.chosen_phone.clone()?, &self.site.config.organisation))
    }

    pub(super) fn overruled_phone(&self) -> Option<String> {
        let server = self.permitted_phone().filter(|phone| Some(phone) != self.chosen_phone.as_ref())?.server;
        Some(format!(
            "Your organisation has the phone reached through {server}. Set the phone up again with that server."
        ))
    }

    /// The one that is there, or else the one that the first root would get.
    pub(super) fn repository_file(&self) -> Result<AbsPath, String> {
        let root = self.site.layout.roots.first().ok_or("No folder is open, so there is no repository to write to.")?;
        let holds_root = |file: &&PolicyFile| file.path.parent().is_some_and(|folder| root.is_within(&folder));
        let found = self.site.config.policies.iter().filter(|file| file.layer == Layer::Repository).find(holds_root);
        Ok(found.map_or_else(|| root.join(REPOSITORY_FILE), |file| file.path.clone()))
    }

    /// The user's own edit leaves the file confirmed, unless it had allow rules that weren't.
    pub(super) fn write_to_repository(&mut self, verdict: Verdict, text: &str) -> Result<(), String> {
        self.catch_up();
        if let Some(error) = &self.site.config.error {
            return Err(format!("Put the configuration right first. {error}"));
        }
        let (path, store) = (self.repository_file()?, &*self.site.store);
        let before = store.read(path.as_str(), MAX_FILE_BYTES).unwrap_or_default();
        let is_this = |rule: &RuleView| rule.verdict == verdict && rule.source.as_deref() == Some(text);
        let mut repositories = self.policy_views().into_iter().filter(|file| file.layer == Layer::Repository);
        if repositories.any(|file| file.rules.iter().chain(&file.proposed).any(is_this)) {
            return Ok(());
        }
        // A link could lead the write to any file, and text in another encoding would not survive it.
        let is_plain = path.real(store) == path && !before.contains(char::REPLACEMENT_CHARACTER);
        let after = with_rule(&before, verdict, text).filter(|_| is_plain);
        let after =
            after.ok_or_else(|| format!("{path} can't be added to as it is laid out. Add the rule by hand."))?;
        let was_confirmed = !self.unconfirmed_files().any(|file| file.path == path);

        store.replace(path.as_str(), &after).map_err(not_saved)?;
        self.site.reconfigure();
        let now =
            self.unconfirmed_files().find(|file| was_confirmed && file.path == path).map(|file| file.digest.clone());
        now.map_or(Ok(()), |digest| self.confirm_rules(&digest, true))
    }
}
