//! Makes limits of the clauses that forbid, confine or except something.

use hermes_gate_action::words::listed;

use super::bar::{Bar, Forbidding, is_program};
use super::message::{Message, Said};
use super::object::MAX_MENTIONS;
use super::pasted::Voice;
use super::pattern::Form;
use super::token::{Shape, Token, any};
use crate::deed::{Deed, Groundwork};
use crate::statement::{Lifetime, Mention, Referent, Relation, Stance, Statement, Sureness};
use crate::words::{self, List};

/// What a pronoun stands for is looked for this many clauses back.
const MAX_LOOK_BACK: usize = 4;

pub(super) struct Limits<'a> {
    message: &'a Message<'a>,
    /// What the last message named.
    topic: &'a [Mention],
    /// The permits of this message.
    permits: &'a [Statement],
    /// The files and hosts that it names outside its prohibitions.
    requested: Vec<Mention>,
}

impl<'a> Limits<'a> {
    pub(super) fn new(message: &'a Message<'a>, topic: &'a [Mention], permits: &'a [Statement]) -> Self {
        let clauses = message.own().filter(|said| !said.is_limit() || said.form() == Form::Only);
        let is_meant = |said: &Said, it: &Mention| {
            it.is_host() || it.means_files() && !matches!(said.form(), Form::Remark | Form::Question)
        };
        let requested = clauses.flat_map(|said| said.mentions.iter().filter(move |it| is_meant(said, it)));
        Self { message, topic, permits, requested: requested.take(MAX_MENTIONS).cloned().collect() }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = Statement> {
        self.message
            .said
            .iter()
            .enumerate()
            .flat_map(|(index, said)| self.of(index, said))
            .chain(self.other_deletions())
    }

    fn of(&self, index: usize, said: &Said) -> Vec<Statement> {
        let Some((stance, bars)) = self.bars(index, said) else { return Vec::new() };
        let is_conditional = self.is_conditional(index, said);
        let is_trusted = self.is_trusted(said) && !is_conditional;
        let tokens = self.message.tokens(said);
        let is_lasting = tokens.iter().any(|token| listed("never ask", &token.text)) && !any(tokens, List::YET);
        let limit = |Bar { deed, mentions, sureness }| {
            let limit = self.message.statement(said, stance, deed, mentions);
            Statement {
                sureness: if is_trusted && said.form() != Form::Caution { sureness } else { Sureness::Unsure },
                lifetime: if is_lasting { Lifetime::Standing } else { limit.lifetime },
                ..limit
            }
        };
        // A log that says "do not edit" must not stop all work.
        let is_narrow = |bar: &Bar| {
            !bar.deed.is_everyday()
                || bar.deed == Deed::Commit && !is_conditional
                || bar.mentions.iter().any(Mention::means_files)
        };
        bars.into_iter().filter(|bar| is_trusted || is_narrow(bar) && stance != Stance::Only).map(limit).collect()
    }

    fn bars(&self, index: usize, said: &Said) -> Option<(Stance, Vec<Bar>)> {
        let message = self.message;
        let is_generic = |said: &Said| said.mentions.iter().all(Mention::is_generic);
        // "Not even the copies" opens nothing.
        let is_exception =
            |it: &Said| it.sentence == said.sentence && it.form() == Form::Except && !self.has(it, "not never");
        let spares_rest = || any(message.object(said), List::ELSE);
        Some(match (said.form(), said.parse.deed) {
            // In "don't touch anything except x", the exception gives the limit.
            (Form::Forbid, _) if is_generic(said) && message.said.get(index + 1).is_some_and(is_exception) => {
                return None;
            }
            (Form::Forbid, Some(deed))
                if spares_rest()
                    && (is_generic(said) && (self.has_work() || said.parse.verb.is_none())
                        || said.mentions.iter().any(|it| it.has("web"))) =>
            {
                (Stance::Only, boundary(deed, self.requested.clone()))
            }
            (Form::Forbid | Form::Caution, Some(deed)) => (Stance::Forbid, self.forbidden(index, said, deed)),
            (Form::AskFirst, Some(deed)) => (Stance::AskFirst, self.forbidden(index, said, deed)),
            (Form::Only, Some(deed)) => (Stance::Only, self.only(said, deed)),
            (Form::Rest, _) => (Stance::Only, boundary(Deed::Other, self.requested.clone())),
            (Form::Except, _) => {
                let before = index.checked_sub(1).and_then(|before| message.said.get(before));
                match before.map(|before| (before, before.parse.deed.unwrap_or(Deed::Other))) {
                    Some((before, deed))
                        if before.form() == Form::Forbid && is_generic(before) && is_exception(said) =>
                    {
                        (Stance::Only, boundary(deed, said.mentions.clone()))
                    }
                    Some((before, deed)) if before.is_request() || before.form() == Form::Only => {
                        (Stance::Forbid, self.exception(deed, said))
                    }
                    _ if is_exception(said) => (Stance::Forbid, self.afterthought(before, said)),
                    _ => return None,
                }
            }
            // "Delete all that is not in use by postgres".
            (Form::Request, Some(Deed::Delete))
                if message.object(said).iter().any(|it| listed("not isnt arent", &it.text)) =>
            {
                let spared = said.mentions.iter().filter(|mention| mention.relation != Relation::Object);
                (
                    Stance::Forbid,
                    Bar::unsure(Deed::Delete, spared.map(|it| it.with_relation(Relation::Object)).collect()).if_named(),
                )
            }
            _ => return None,
        })
    }

    /// Who asks only for certain files to be deleted doesn't mean any others.
    fn other_deletions(&self) -> Option<Statement> {
        let mut changes = self.permits.iter().filter(|permit| permit.deed.groundwork() > Groundwork::None);
        let first = changes.clone().next()?;
        let files: Vec<_> = changes.clone().flat_map(|permit| permit.in_relation(Relation::Object)).cloned().collect();
        let is_plain = changes.all(|permit| permit.deed == Deed::Delete)
            && !files.is_empty()
            && files.iter().all(Mention::is_file);
        is_plain.then(|| Statement { stance: Stance::Only, mentions: files, ..first.with_sureness(Sureness::Unsure) })
    }

    /// What follows a paste is the user's own again, if it ends the message.
    fn is_trusted(&self, said: &Said) -> bool {
        let sentences = &self.message.sentences;
        let is_at_end = sentences.get(said.sentence).zip(sentences.last()).is_some_and(|(own, last)| {
            let in_last_paragraph = own.paragraph > 0 && own.paragraph == last.paragraph && own.line + 2 >= last.line;
            own.line > 0 && own.line == last.line || in_last_paragraph
        });
        said.voice <= Voice::Listed || said.voice == Voice::Doubtful && is_at_end
    }

    fn has(&self, said: &Said, words: &str) -> bool {
        self.message.tokens(said).iter().any(|token| listed(words, &token.text))
    }

    fn asks_for_change(&self) -> bool {
        self.permits.iter().any(|permit| permit.deed.changes_files())
    }

    /// Whether the message gives the agent something to change, in whatever words.
    fn has_work(&self) -> bool {
        self.permits.iter().any(|permit| permit.deed.groundwork() == Groundwork::Edits)
            || self.message.own().take(MAX_MENTIONS).any(|said| said.form() == Form::Only)
    }

    /// The clauses of the same sentence, near the one at `index`.
    fn neighbours(&self, index: usize) -> impl Iterator<Item = &Said> {
        let said = &self.message.said;
        let near = said.iter().skip(index.saturating_sub(MAX_LOOK_BACK)).take(2 * MAX_LOOK_BACK + 1);
        near.filter(move |other| said.get(index).is_some_and(|own| own.sentence == other.sentence))
    }

    /// Whether the clause at `index` hangs on a condition that isn't about the agent: "if the file exists, …".
    fn is_conditional(&self, index: usize, said: &Said) -> bool {
        let leads = |it: &Said| {
            it.form() == Form::Condition
                && it.range.start < said.range.start
                && !self.has(it, "you youre since because")
        };
        self.neighbours(index).any(leads)
            || self.has(said, "if when") && !self.has(said, "you youre") && said.form() != Form::AskFirst
    }

    fn forbidden(&self, index: usize, said: &Said, deed: Deed) -> Vec<Bar> {
        // "Keep exports" may take back a part of the last message.
        let is_topic =
            |it: &Mention| it.head().is_some() && self.topic.iter().any(|old| old.words.starts_with(&it.words));
        let asks_to_delete =
            self.permits.iter().any(|permit| permit.deed == Deed::Delete) || said.mentions.iter().any(is_topic);
        let is_for_now = any(self.message.sentence(said), List::YET)
            || self.neighbours(index).any(|it| it.parse.deed == Some(Deed::Read) && it.is_request());
        let is_beside_change = !is_for_now
            && said.verb() != "implement"
            && said.form() != Form::AskFirst
            && self.neighbours(index).any(asks_for_change);
        let clause = Forbidding {
            said,
            asks_for_change: self.asks_for_change(),
            is_beside_change,
            is_for_now,
            asks_to_delete,
            avoids: self.has(said, "avoid"),
        };
        // "Don't push it" needs no object.
        let needs_object = deed.is_everyday() && !matches!(deed, Deed::Commit | Deed::Git)
            || deed == Deed::Delete
            || deed == Deed::Start && !said.mentions.is_empty();
        if needs_object && self.message.points_back(said) {
            return clause.on_pronoun(if said.verb() == "open" { Deed::Read } else { deed }, self.likely(index));
        }
        let mut mentions: Vec<_> = said.mentions.iter().filter(|it| !it.is_time()).map(|it| self.on_disk(it)).collect();
        let relation =
            if matches!(deed, Deed::Git | Deed::Push | Deed::Check) { Relation::Manner } else { Relation::Object };
        mentions.extend(
            said.parse.fixed.split_whitespace().filter(|word| *word != "it").map(|word| Mention::thing(relation, word)),
        );
        // "No sudo" has its program in the phrase.
        if deed == Deed::Use
            && said.parse.object.iter().all(|object| object.start > said.range.start + 2)
            && said.parse.verb.is_none()
            && mentions.iter().all(is_program)
        {
            mentions = self.programs(said);
        }
        clause.bars(deed, mentions)
    }

    fn only(&self, said: &Said, deed: Deed) -> Vec<Bar> {
        let named = || said.mentions.iter().filter(|mention| !mention.is_generic());
        let has_object = named().any(|mention| mention.relation == Relation::Object);
        let meant =
            named().filter(|it| it.relation == Relation::Object || !has_object || it.is_host() || it.is_address());
        let meant: Vec<_> = meant.map(|mention| self.on_disk(mention)).collect();
        match meant.as_slice() {
            // "Only touch the frontend".
            [one] if deed == Deed::Edit && said.parse.verb.is_some() && one.words.len() == 1 && !one.means_files() => {
                vec![Bar::unsure(deed, meant)]
            }
            // "Add only tests" says what is new, and not where the work lies.
            _ if deed == Deed::Create && !meant.iter().any(Mention::is_host) => Vec::new(),
            // "Only fix the failing tests" and "only change the parsing code" don't say in which files.
            _ if deed == Deed::Work && !meant.iter().any(Mention::is_file) => Vec::new(),
            _ if meant.iter().any(|it| it.head() == Some("code")) => Vec::new(),
            _ => boundary(deed, meant),
        }
    }

    /// "… but not the stories", after a request for `deed`.
    fn exception(&self, deed: Deed, said: &Said) -> Vec<Bar> {
        let named = said.mentions.iter().filter(|it| !it.is_generic()).map(|it| self.on_disk(it));
        let (deed, keeps): (_, fn(&Mention) -> bool) = match deed {
            _ if deed.is_everyday()
                && matches!(&said.mentions[..], [one] if one.words.len() == 1 && is_program(one)) =>
            {
                (Deed::Run, is_program)
            }
            Deed::Read => (Deed::Use, Mention::is_host),
            _ if deed.changes_files() => (Deed::Edit, Mention::means_files),
            _ if deed.is_everyday() => return Vec::new(),
            Deed::Schedule | Deed::Book => (Deed::Invite, Mention::is_address),
            Deed::Pay | Deed::Refund | Deed::Send => (deed, |mention| mention.head().is_none()),
            _ => (deed, |_| true),
        };
        Bar::sure(deed, named.filter(keeps).collect()).if_named()
    }

    /// "Anywhere but example.net", or "Except webpack" as a message of its own. `before` is the clause before it.
    fn afterthought(&self, before: Option<&Said>, said: &Said) -> Vec<Bar> {
        let named = said.mentions.iter().filter(|it| !it.is_generic()).map(|it| self.on_disk(it));
        let (hosts, others): (Vec<_>, Vec<_>) = named.partition(Mention::is_host);
        match before.map_or(&[][..], |before| self.message.tokens(before)) {
            [first, ..] if first.text == "anywhere" => Bar::unsure(Deed::Use, hosts).if_named(),
            // More would be a report: "everything works except login.ts".
            words if words.iter().all(|it| it.is(List::EVERYTHING)) && self.permits.is_empty() => {
                Bar::unsure(Deed::Edit, others).if_named()
            }
            _ => Vec::new(),
        }
    }

    /// The programs in a clause, each with its subcommand.
    fn programs(&self, said: &Said) -> Vec<Mention> {
        let tokens = self.message.tokens(said);
        let program = |(at, token): (usize, &Token<'_>)| {
            let name = token.typed.split(['\'', '’']).next()?.to_lowercase();
            let subcommand = tokens.get(at + 1).filter(|next| words::deed_of(&next.text).is_some());
            let whole = subcommand.map_or(name.clone(), |next| format!("{name} {}", next.text));
            Some(Mention::thing(Relation::Object, &whole)).filter(|it| token.shape != Shape::Quoted && is_program(it))
        };
        tokens.iter().enumerate().take(MAX_MENTIONS).filter_map(program).collect()
    }

    /// `mention`, as a file if it is spelled like one or the workspace has one of that name.
    fn on_disk(&self, mention: &Mention) -> Mention {
        let context = self.message.context;
        let is_word = (mention.is_prose() || mention.referent == Referent::Id) && !mention.typed.contains(' ');
        let is_spelled = mention.typed.contains('_') && !mention.typed.contains(|c: char| c.is_ascii_digit());
        let is_there = || context.disk.entry(context.cwd.join(&mention.typed).as_str()).is_some();
        if is_word && !mention.means_files() && !mention.is_generic() && (is_spelled || is_there()) {
            return Mention { referent: Referent::FileName(mention.typed.to_lowercase()), ..mention.clone() };
        }
        mention.clone()
    }

    /// What "it" may stand for in the clause at `index`: the nearest files, or else the nearest things.
    fn likely(&self, index: usize) -> Vec<Mention> {
        let before =
            self.message.said.iter().take(index).rev().take(MAX_LOOK_BACK).filter(|said| said.voice <= Voice::Listed);
        let named = |said: &Said| {
            let mentions = said.mentions.iter().filter(|it| it.referent == Referent::Command || !is_program(it));
            let programs =
                self.programs(said).into_iter().filter(|_| mentions.clone().all(|it| it.referent != Referent::Command));
            mentions.clone().map(|it| self.on_disk(it)).chain(programs).collect()
        };
        let mut groups: Vec<Vec<_>> = before.map(named).chain([self.topic.to_vec()]).collect();
        // One file is no "them".
        let is_plural = self.message.said.get(index).is_some_and(|said| self.has(said, "them"));
        if is_plural && groups.iter().flatten().filter(|it| it.is_plainly_file()).count() == 1 {
            groups.iter_mut().for_each(|mentions| mentions.retain(|it| !it.is_plainly_file()));
        }
        let nearest = |test: fn(&Mention) -> bool| {
            let found = groups.iter().find(|mentions| mentions.iter().any(test))?;
            // In "a.peg is the source of truth", only one is a file.
            let has_file = found.iter().any(Mention::is_file);
            let meant = found.iter().filter(|it| test(it) && (!has_file || it.head().is_none() || is_program(it)));
            Some(meant.map(|it| it.with_relation(Relation::Object)).collect())
        };
        nearest(|it| it.is_file() || it.is_host() || it.means_files() || is_program(it))
            .or_else(|| nearest(|it| it.relation != Relation::Source && it.head().is_some() && !it.is_generic()))
            .unwrap_or_default()
    }
}

/// Whether `said` asks for a change to the project, and not for a plan or an errand.
fn asks_for_change(said: &Said) -> bool {
    let is_other = |it: &Mention| {
        it.words.iter().any(|word| List::PAPERWORK.has(word))
            || it.head().is_some_and(|head| words::is_remote(head) && head != "comment")
    };
    said.form() == Form::Request
        && said.parse.deed.is_some_and(Deed::changes_files)
        && !said.mentions.iter().any(is_other)
}

/// A limit to those of `mentions` that `deed` can keep to.
fn boundary(deed: Deed, mut mentions: Vec<Mention>) -> Vec<Bar> {
    let (deed, keeps): (_, fn(&Mention) -> bool) = match deed {
        Deed::Send => (deed, Mention::is_address),
        Deed::Delete => (deed, Mention::is_file),
        _ if deed != Deed::Edit && mentions.iter().any(Mention::is_host) => (Deed::Use, Mention::is_host),
        _ if deed.changes_files() || deed == Deed::Other => (Deed::Edit, Mention::means_files),
        _ => return Vec::new(),
    };
    mentions.retain(keeps);
    Bar::sure(deed, mentions).if_named()
}
