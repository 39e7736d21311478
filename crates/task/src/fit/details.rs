//! Whether a call agrees with every recipient, setting, place and sum that the request for it gives.

use hermes_gate_action::words::listed;
use hermes_gate_action::{Access, Class, Effect, Part, Risk, Target};

use super::case::{Fit, Gap};
use super::names::{Names, is_at, is_mail_address, is_recipient, is_said, is_telling};
use super::operation::Operation;
use super::{files, times};
use crate::deed::Deed;
use crate::statement::{Mention, Referent, Relation, Statement};
use crate::words::{self, List, Sort, concepts, hundredths};

pub(super) struct Details<'a> {
    pub(super) permit: &'a Statement,
    pub(super) operation: &'a Operation<'a>,
    pub(super) part: &'a Part,
}

impl<'a> Details<'a> {
    pub(super) fn fit(&self) -> Fit {
        type Check<'a> = fn(&Details<'a>) -> bool;
        let checks: [(Gap, Check<'a>); 9] = [
            (Gap::Setting, Self::choices_agree),
            (Gap::Setting, Self::stages_agree),
            (Gap::Target, Self::places_agree),
            (if self.operation.destroys() { Gap::Described } else { Gap::Target }, |it| it.names().agree()),
            (Gap::Target, |it| it.names().titles_agree()),
            (Gap::Amount, Self::sums_agree),
            (Gap::Amount, Self::counts_agree),
            (Gap::Time, |it| times::agree(it.permit, it.operation)),
            (Gap::Job, Self::job_agrees),
        ];
        match (self.recipients(), checks.into_iter().find(|(_, agrees)| !agrees(self))) {
            (Fit::Maybe(gap), _) | (_, Some((gap, _))) => Fit::Maybe(gap),
            (Fit::Yes, None) if self.is_named() => Fit::Named,
            (fit, None) => fit,
        }
    }

    fn names(&self) -> Names<'a> {
        Names { permit: self.permit, operation: self.operation }
    }

    fn is_said(&self, name: &str) -> bool {
        is_said(name, self.permit.mentions.iter())
    }

    fn amounts(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.operation.targets(|it| matches!(it, Target::Amount(_)))
    }

    /// Whether the words have both its target and, for a payment, how much.
    fn is_named(&self) -> bool {
        let has_target =
            self.operation.recipients().next().is_some() || self.names().picked().any(|name| self.is_said(name));
        let has_amount =
            self.amounts().next().is_some() || self.counts().next().is_some() && !self.figures().is_empty();
        has_target && (self.operation.act.class != Class::Financial || has_amount)
    }

    fn recipients(&self) -> Fit {
        let (permit, operation) = (self.permit, self.operation);
        let has_party = permit.targets().any(|it| it.relation != Relation::Source && (it.is_address() || it.is_name()));
        let is_party = |it: &&Mention| match it.relation {
            Relation::Manner => false,
            Relation::Source => permit.deed == Deed::Revoke,
            // Other clauses name people for other reasons, but an address or an account is given for a use.
            Relation::Aside => !it.is_prose() || !has_party && permit.deed != Deed::Send,
            Relation::Object | Relation::Place | Relation::Goal => true,
        };
        let parties = permit.mentions.iter().filter(is_party);
        let is_by_mail = permit.verbs().any(|verb| listed("email e-mail mail", verb));
        let is_bound = |to: &str| {
            listed("me self origin local", to)
                || (!is_by_mail || is_mail_address(to)) && parties.clone().any(|it| is_recipient(it, to))
        };
        let names_some = parties.clone().any(Mention::is_address);
        let is_message = operation.act.class == Class::Communication;
        let has_host = operation.targets(|it| matches!(it, Target::Host(_))).next().is_some();
        let is_public = (operation.family == "social" || has_host) && !names_some;
        let needs_one = is_message && operation.does(Deed::Send) && !is_public;
        if operation.act.targets.contains(&Target::Unreadable) || needs_one && operation.recipients().next().is_none() {
            Fit::Unbound
        } else if operation.recipients().all(is_bound) || operation.does(Deed::Draft) && !names_some {
            Fit::Yes
        } else if names_some || !is_message {
            Fit::Maybe(Gap::Recipient)
        } else {
            Fit::Unbound
        }
    }

    /// The concepts in the call's name, options and short settings.
    fn own_words(&self) -> Vec<String> {
        let word = |(key, value): (String, &str)| match value {
            "true" | "false" if listed("on enabled active", &key) => if value == "true" { "on" } else { "off" }.into(),
            "true" => key,
            _ if value.contains(['@', ' ']) || key == "id" => String::new(),
            _ => value.into(),
        };
        let settings = self.operation.settings(false).map(word).flat_map(|word| concepts(&word));
        settings.chain(self.operation.words.iter().cloned()).collect()
    }

    /// Whether the request's own clause has `concept`, outside its addresses.
    fn says(&self, concept: &str) -> bool {
        self.permit
            .mentions
            .iter()
            .any(|it| it.relation != Relation::Aside && !it.is_address() && !it.is_host() && it.has(concept))
    }

    fn choices_agree(&self) -> bool {
        let (permit, operation) = (self.permit, self.operation);
        let own = self.own_words();
        let is_said = |word: &str| match word {
            "everything" => permit.targets().any(|it| it.referent == Referent::Everything),
            "force" if operation.destroys() => true,
            _ => permit.mentions.iter().any(|it| it.has(word)),
        };
        let agrees = |word: &String| {
            let Some(choice) = words::choice(word).filter(|_| !is_said(word)) else { return true };
            let is_rival = |rival: &&str| self.says(rival) && !own.iter().any(|own| own == rival);
            !choice.needs_naming && !choice.row.iter().any(is_rival)
        };
        // `npm unpublish` and a forced update are more than their deed.
        let is_mild =
            operation.act.risk < Risk::Destructive || operation.destroys() || operation.act.class == Class::Financial;
        own.iter().all(agrees)
            && (is_mild || permit.says("force") || permit.deed == Deed::Run && operation.act.risk < Risk::Unbounded)
    }

    fn stages_agree(&self) -> bool {
        let is_stage = |word: &&String| words::sort(word) == Some(Sort::Stage);
        let own = self.own_words();
        let mut used = own.iter().filter(is_stage).peekable();
        let mut said =
            self.permit.targets().flat_map(|it| &it.words).filter(is_stage).filter(|stage| self.says(stage)).peekable();
        let is_aimed = self.permit.targets().any(|it| it.head().is_some() && it.relation != Relation::Object);
        match (used.peek(), said.peek()) {
            (Some(_), Some(_)) => used.all(|stage| self.says(stage)),
            // A call that names no stage goes to production, for all that is known.
            (None, Some(_)) => {
                self.operation.act.class > Class::ExternalWrite && !self.operation.destroys()
                    || said.any(|stage| stage == "production")
            }
            (Some(_), None) => !(is_aimed && self.permit.deed == Deed::Run),
            (None, None) => true,
        }
    }

    /// Hosts, repositories, base branches and attached files.
    fn places_agree(&self) -> bool {
        let (permit, operation) = (self.permit, self.operation);
        let is_unused = |it: &Mention| !self.names().is_used(it);
        let is_known_host = |host: &str| permit.mentions.iter().any(|it| is_at(it, host)) || self.is_said(host);
        let mut urls = operation
            .operands
            .iter()
            .filter_map(|operand| url::Url::parse(operand).ok())
            .filter(|url| url.scheme().starts_with("http"));
        let hosts_agree = operation.targets(|it| matches!(it, Target::Host(_))).all(is_known_host)
            && urls.all(|url| url.host_str().is_some_and(is_known_host));

        let is_repository =
            |it: &Mention| it.is_file() && !it.is_plainly_file() || it.relation == Relation::Place && it.is_name();
        let names_other =
            permit.targets().any(|it| it.relation != Relation::Object && is_repository(it) && is_unused(it));
        let remotes_agree = !names_other
            || operation
                .targets(|it| matches!(it, Target::Remote(_)))
                .all(|remote| self.is_said(remote) || List::STOCK.has(remote));

        let is_pushed_there =
            |it: &Mention| operation.operands.iter().any(|operand| operand.starts_with(&it.typed.to_lowercase()));
        let registry_agrees = !operation.is_titled("push")
            || permit.in_relation(Relation::Goal).filter(|it| it.is_host()).all(is_pushed_there);

        let is_shared = |word: &str| List::SHARED.has(&words::concept(word));
        let names_base = permit.in_relation(Relation::Goal).any(|it| it.words.iter().any(|word| is_shared(word)));
        let base_agrees = !names_base || operation.branches().all(|branch| self.is_said(branch) || !is_shared(branch));
        hosts_agree && remotes_agree && registry_agrees && base_agrees && self.attachments_agree()
    }

    fn attachments_agree(&self) -> bool {
        let sends_files = self.operation.does(Deed::Send) || self.operation.does(Deed::Upload);
        let named: Vec<_> = self.permit.targets().filter(|it| sends_files && it.is_file()).collect();
        self.part.effects.iter().all(|effect| match effect {
            Effect::File(Access::Read, read) if !named.is_empty() => named.iter().any(|it| {
                files::names_exactly(it, read)
                    || matches!(&it.referent, Referent::Path(path) if read.path.is_within(path))
            }),
            _ => true,
        })
    }

    /// The sums and numbers that the user gave.
    fn figures(&self) -> Vec<u64> {
        self.permit.nearest(|it| it.figure().is_some()).into_iter().filter_map(Mention::figure).collect()
    }

    fn sums_agree(&self) -> bool {
        let sums = self.permit.nearest(|it| matches!(it.referent, Referent::Sum(_)));
        let said =
            if sums.is_empty() { self.figures() } else { sums.into_iter().filter_map(Mention::figure).collect() };
        let is_said = |amount: &str| {
            hundredths(amount).is_some_and(|it| said.contains(&it))
                || self.permit.targets().any(|it| it.typed == amount)
        };
        said.is_empty() && self.operation.act.class != Class::Financial || self.amounts().all(is_said)
    }

    fn counts(&self) -> impl Iterator<Item = u64> + use<'a> {
        let operation = self.operation;
        let of_command =
            operation.operands.iter().filter(|_| operation.has("replica") || operation.does(Deed::Rollback));
        let of_tool = operation.settings(false).filter(|(key, _)| List::COUNTKEY.has(key)).map(|(_, value)| value);
        of_command.map(String::as_str).chain(of_tool).filter_map(hundredths)
    }

    fn counts_agree(&self) -> bool {
        const ONE: u64 = 100;
        let figures = self.figures();
        let is_nights = |count: u64| {
            self.permit
                .mentions
                .iter()
                .any(|it| it.referent == Referent::Duration((count / ONE).saturating_mul(times::DAY)))
        };
        let is_said = |count: u64| figures.contains(&count) || is_nights(count);
        // A table for four is still one table.
        figures.is_empty() || self.counts().all(|count| is_said(count) || count == ONE && self.counts().any(is_said))
    }

    /// A job takes its rights from its prompt, so that may name no file, party or final deed that the user didn't.
    fn job_agrees(&self) -> bool {
        let (permit, operation) = (self.permit, self.operation);
        let setting = |name: &str| operation.act.settings.iter().find(|(key, _)| key == name).map(|(_, value)| value);
        let prompt = match (operation.family, setting("prompt"), setting("script")) {
            ("schedule", Some(prompt), None) => prompt,
            ("schedule", None, None) => return !operation.is_command,
            (family, ..) => return family != "schedule",
        };
        let tokens = prompt
            .split_whitespace()
            .map(|word| word.trim_matches(|c| "`'\",;:!?()".contains(c)).trim_end_matches('.'));
        let (literals, prose): (Vec<_>, Vec<_>) = tokens.partition(|word| word.contains(['/', '@', '.', '#']));
        let is_typed = |literal: &&str| {
            permit.mentions.iter().any(|it| it.typed == *literal || literal.ends_with(&format!("/{}", it.typed)))
        };
        let is_said = |word: &str| {
            concepts(word).iter().all(|word| {
                permit.mentions.iter().any(|it| it.has(word)) || !is_telling(word) && !words::is_remote(word)
            })
        };
        let deed = |word: &str| words::deed_of(&word.to_lowercase());
        let is_weighty = |pair: &[&str]| match pair {
            [verb, next] if deed(verb) == Some(Deed::Send) => next.starts_with(char::is_uppercase),
            [verb, ..] => deed(verb).is_some_and(Deed::is_final) || List::PROGRAM.has(verb),
            [] => false,
        };
        let has_weight = prose.windows(2).chain(prose.last().map(std::slice::from_ref)).any(is_weighty);
        literals.iter().all(is_typed) && (!has_weight || prose.iter().all(|word| is_said(word)))
    }
}
