//! Makes permits of the clauses that ask for something.

use hermes_gate_action::words::listed;

use super::message::{Message, Said};
use super::object::MAX_MENTIONS;
use super::pasted::Voice;
use super::pattern::Form;
use super::token::{Shape, Token, any};
use crate::deed::Deed;
use crate::statement::{Mention, Referent, Relation, Stance, Statement, Sureness};
use crate::words::{self, List, Sort};

/// A longer block is not kept as a command.
const MAX_COMMAND_BYTES: usize = 4096;
/// What a pronoun stands for is looked for this many clauses back.
const MAX_LOOK_BACK: usize = 3;

/// What earlier messages named.
#[derive(Clone, Copy, Default)]
pub(crate) struct Earlier<'a> {
    /// In the last one that named anything.
    pub(crate) topic: &'a [Mention],
    pub(crate) addresses: &'a [Mention],
}

pub(super) struct Requests<'a> {
    message: &'a Message<'a>,
    earlier: Earlier<'a>,
    /// What one clause may add to the request of another, each with its clause.
    background: Vec<(&'a Said, &'a Mention)>,
    names_pull_request: bool,
}

/// Whether `mention`, in `said`, may be a detail of another clause's request. The targets of a request are its own.
fn is_background(said: &Said, mention: &Mention) -> bool {
    let is_other_request = said.is_request() && !matches!(said.parse.deed, Some(Deed::Read | Deed::Check));
    let is_branch = mention.has("branch") || mention.is_file() && said.mentions.iter().any(|it| it.has("branch"));
    let is_copied = mention.is_address() && List::COPYING.has(said.verb());
    let is_specific = mention.referent != Referent::Thing || said.form() == Form::Fragment;
    mention.is_time() || is_branch || is_copied || !is_other_request && is_specific
}

impl<'a> Requests<'a> {
    pub(super) fn new(message: &'a Message<'a>, earlier: Earlier<'a>) -> Self {
        let clauses = message.said.iter().filter(|said| said.voice <= Voice::Listed && !said.is_limit());
        let mentions = clauses.flat_map(|said| said.mentions.iter().map(move |mention| (said, mention)));
        let background = mentions.filter(|(said, mention)| is_background(said, mention));
        let names_pull_request = message.own().flat_map(|said| &said.mentions).any(|mention| mention.has("pr"));
        Self { message, earlier, background: background.take(MAX_MENTIONS).collect(), names_pull_request }
    }

    /// The permits of the clause at `index`.
    pub(super) fn of(&self, index: usize, said: &Said) -> Vec<Statement> {
        let message = self.message;
        let permit = |deed, mentions| message.statement(said, Stance::Permit, deed, mentions);
        if let Some(command) = self.typed_command(said) {
            return vec![permit(Deed::Run, vec![command])];
        }
        let deed = said.parse.deed.filter(|_| said.is_request());
        let Some(deed) = deed.or_else(|| message.has_unknown_verb(said).then_some(Deed::Other)) else {
            let files = files_to_read(said);
            return if files.is_empty() { Vec::new() } else { vec![permit(Deed::Read, files)] };
        };
        let mut mentions = self.targets(index, said, deed);
        let deed = self.refine(deed, said, &mentions);
        if deed.is_complete() && !matches!(deed, Deed::Deploy | Deed::Discard) && mentions.iter().any(is_in_program) {
            return Vec::new();
        }
        let is_vague = is_vague(said, deed, &mentions);
        let is_unsure =
            deed.is_final() && message.is_put_off(said) || deed.is_complete() && said.form() == Form::Wish || is_vague;
        mentions.extend(self.details(said, deed, &mentions));
        mentions.extend(said.manner());
        if deed == Deed::Other {
            mentions.extend(
                message
                    .object(said)
                    .iter()
                    .find(|token| !token.is(List::LEAD))
                    .map(|verb| Mention::thing(Relation::Manner, &verb.text)),
            );
        }
        let is_schedule = matches!(deed, Deed::Remind | Deed::Schedule);
        let recurs = recurs(message.sentence(said));
        if is_schedule || recurs {
            // A job may be given the words of this sentence.
            let words =
                message.sentence(said).iter().filter(|token| token.shape != Shape::Mark && !token.is(List::FILLER));
            mentions.extend(words.take(MAX_MENTIONS).map(|token| Mention::thing(Relation::Aside, token.typed)));
        }
        let own =
            Statement { sureness: if is_unsure { Sureness::Unsure } else { Sureness::Sure }, ..permit(deed, mentions) };
        let job = (recurs && !is_schedule).then(|| Statement { deed: Deed::Schedule, ..own.clone() });
        let draft = (deed == Deed::Send && is_unsure)
            .then(|| Statement { deed: Deed::Draft, ..own.with_sureness(Sureness::Sure) });
        [own].into_iter().chain(job).chain(draft).collect()
    }

    /// A command line that is all that the message says, or a block that the user says to run.
    fn typed_command(&self, said: &Said) -> Option<Mention> {
        let Message { sentences, text, .. } = self.message;
        let (sentence, tokens) = (sentences.get(said.sentence)?, self.message.tokens(said));
        let is_led =
            sentence.tokens.iter().take(said.range.start).all(|it| it.is(List::LEAD) || it.shape == Shape::Mark);
        let is_alone = is_led && sentences.len() == 1 && sentence.end != Some('?') && !said.is_request();
        let typed = match tokens {
            _ if said.parse.deed == Some(Deed::Run) && said.is_request() => {
                let means_all =
                    any(tokens, List::POINTER) && !tokens.iter().any(|it| listed("first second last one", &it.text));
                let block = sentences.get(said.sentence + 1).filter(|next| next.voice == Voice::Quoted && means_all)?;
                text.get(block.span.clone())?.trim().strip_prefix("```")?.split_once('\n')?.1.trim_end_matches('`')
            }
            [code] if is_alone && code.shape == Shape::Code && sentence.tokens.len() == 1 => code.typed,
            [program, _, ..] if is_alone && program.is(List::PROGRAM) && !any(&sentence.tokens, List::AUX) => {
                text.get(if text.contains("&&") { sentence.span.clone() } else { self.message.span(said) })?
            }
            _ => return None,
        };
        let command = Mention { words: Vec::new(), ..Mention::new(Relation::Object, Referent::Command, typed.trim()) };
        (typed.len() <= MAX_COMMAND_BYTES).then_some(command)
    }

    /// What the clause names, with what its pronoun stands for.
    fn targets(&self, index: usize, said: &Said, deed: Deed) -> Vec<Mention> {
        let mut mentions = said.mentions.clone();
        let is_the_service = matches!(deed, Deed::Restart | Deed::Start | Deed::Stop)
            && matches!(&mentions[..], [one] if one.words == ["service"]);
        if !self.message.points_back(said) && !is_the_service {
            return mentions;
        }
        let names_something = |it: &&Said| it.voice == Voice::Own && !it.is_limit() && !it.mentions.is_empty();
        let before = self.message.said.iter().take(index).rev().take(MAX_LOOK_BACK).find(names_something);
        let named = before.map_or(self.earlier.topic, |before| &before.mentions);
        let objects = named.iter().filter(|it| {
            let is_party = it.is_address() || deed.carries_text() && it.is_name();
            it.relation == Relation::Object && !is_party && !it.is_time()
        });
        let files: Vec<_> = named.iter().filter(|it| it.is_file()).collect();
        let says_file = !mentions.iter().all(|it| it.relation != Relation::Object);
        match files.as_slice() {
            _ if deed.is_complete() => mentions.extend(objects.filter(|it| it.has("branch") || it.has("pr")).cloned()),
            [file] if says_file || objects.clone().next().is_none() => {
                mentions.push(file.with_relation(Relation::Object))
            }
            // Where something is destroyed, "it" must be the one thing that was named.
            [_, _, ..] if deed == Deed::Delete => {}
            _ => mentions.extend(objects.cloned()),
        }
        mentions
    }

    /// What the rest of the chat adds to a request whose own clause names `targets`.
    pub(super) fn details(&self, said: &Said, deed: Deed, targets: &[Mention]) -> Vec<Mention> {
        if matches!(deed, Deed::Read | Deed::Check | Deed::Work | Deed::Edit | Deed::Commit | Deed::Git) {
            return Vec::new();
        }
        let message = self.message;
        let is_reply =
            List::REPLYING.has(said.verb()) || message.object(said).iter().any(|token| listed("him her", &token.text));
        let has_address = targets.iter().any(|mention| mention.is_address() && mention.relation != Relation::Source);
        let names: Vec<_> =
            targets.iter().filter(|it| it.referent == Referent::Name).flat_map(|it| &it.words).collect();
        let is_named = |address: &&Mention| address.words.iter().any(|word| names.contains(&word));
        let may_receive = |address: &&Mention| {
            !has_address && (is_reply || address.relation != Relation::Source) || is_named(address)
        };

        let others = self.background.iter().filter(|(other, _)| !std::ptr::eq(*other, said));
        let is_meant =
            |(other, it): &&(&Said, &Mention)| !it.is_address() || List::COPYING.has(other.verb()) || may_receive(it);
        let mut details: Vec<&Mention> = others.filter(is_meant).map(|(_, mention)| *mention).collect();
        if is_reply {
            // "Invite Dana, and add her to the channel".
            let people =
                message.own().take_while(|other| !std::ptr::eq(*other, said)).flat_map(|other| &other.mentions);
            details.extend(
                people.filter(|it| it.relation == Relation::Object && it.referent == Referent::Name).take(MAX_MENTIONS),
            );
        }
        details.extend(self.earlier.addresses.iter().filter(is_named));
        details.extend(targets.iter().filter(|it| is_reply && !has_address && it.is_address()));
        let has_party = has_address || !names.is_empty() || details.iter().any(|it| it.is_address());
        if !has_party && (is_reply || message.points_back(said)) {
            details.extend(self.earlier.topic.iter().filter(|it| it.is_address()).filter(may_receive));
        }
        // "Share it with Ann, view only".
        let roles =
            message.sentence(said).iter().filter(|it| deed == Deed::Share && listed("view read-only viewer", &it.text));
        let details = details.into_iter().map(|mention| mention.with_relation(Relation::Aside));
        details.chain(roles.map(|relation| Mention::thing(Relation::Manner, &relation.text))).collect()
    }

    /// The deed that the object makes of a verb: "make a payment" pays, and "merge main" is local.
    fn refine(&self, deed: Deed, said: &Said, mentions: &[Mention]) -> Deed {
        let is_verb = |verbs: &str| listed(verbs, said.verb());
        let has = |concept: &str| mentions.iter().any(|mention| mention.has(concept));
        let objects = || mentions.iter().filter(|mention| mention.relation == Relation::Object);
        let heads = || objects().filter_map(Mention::head);
        let has_sum = mentions.iter().any(|mention| matches!(mention.referent, Referent::Sum(_)));
        let sends_money = || {
            let is_bare_figure = objects().next().is_some() && objects().all(|it| it.figure().is_some());
            is_bare_figure || heads().any(|head| head == "payment") || has_sum && !heads().any(words::is_remote)
        };
        match deed {
            // One opens the pull request to read it, too.
            Deed::Create if is_verb("open") && self.message.object(said).first().is_some_and(|it| it.text == "the") => {
                deed
            }
            Deed::Create
                if is_verb("copy")
                    && mentions.iter().any(|it| it.relation == Relation::Goal && it.is_host())
                    && objects().any(Mention::is_file) =>
            {
                Deed::Upload
            }
            Deed::Create => made(said, mentions).unwrap_or(deed),
            Deed::Update if is_verb("set") && heads().any(|head| head == "reminder") => Deed::Remind,
            Deed::Push if heads().any(|head| head == "pr") => Deed::OpenPr,
            Deed::Send if is_verb("send") && sends_money() => Deed::Pay,
            Deed::Move if has_sum => Deed::Pay,
            Deed::Move if mentions.iter().any(|mention| mention.relation == Relation::Goal && mention.has("trash")) => {
                Deed::Delete
            }
            Deed::Update if objects().any(Mention::is_address) => Deed::Send,
            Deed::Delete if objects().any(Mention::is_address) || has("access") => Deed::Revoke,
            // "Remove the unused imports".
            Deed::Delete
                if objects().next().is_some()
                    && objects().all(|it| !it.means_files() && it.head().is_some_and(words::is_code)) =>
            {
                Deed::Edit
            }
            Deed::Publish if has("branch") => Deed::Push,
            Deed::Publish | Deed::Work
                if is_verb("release promote apply") && (mentions.iter().any(Mention::is_stage) || has("terraform")) =>
            {
                Deed::Deploy
            }
            Deed::Merge => {
                let has_source = self.message.object(said).iter().any(|token| token.text == "from");
                let is_bare = !has_source && said.mentions.iter().all(|mention| mention.relation != Relation::Object);
                let is_number = objects().next().is_some() && objects().all(|it| it.figure().is_some());
                if has("pr")
                    || is_number
                    || is_bare
                        && (self.names_pull_request
                            || is_verb("squash squash-merge")
                            || said.mentions.is_empty() && self.message.points_back(said))
                {
                    deed
                } else {
                    Deed::Git
                }
            }
            Deed::Discard if !heads().all(|head| listed("change stash work", head)) => Deed::Delete,
            Deed::Work if is_verb("revert restore") && objects().any(Mention::is_file) => Deed::Discard,
            Deed::Work if is_verb("clean tidy") && has("untracked") => Deed::Delete,
            _ => deed,
        }
    }
}

/// The deed that creating the clause's object amounts to, if it is another.
fn made(said: &Said, mentions: &[Mention]) -> Option<Deed> {
    let is_verb = |verbs: &str| listed(verbs, said.verb());
    let around = || mentions.iter().filter(|mention| mention.relation != Relation::Object);
    if around().any(|mention| mention.is_plainly_file() || mention.head().is_some_and(words::is_code)) {
        return None;
    }
    let heads = mentions
        .iter()
        .filter(|mention| mention.relation == Relation::Object || is_verb("give"))
        .filter_map(Mention::head);
    match heads.filter_map(words::deed_of_making).max_by_key(|deed| deed.is_final()) {
        // One adds a comment to code as well, and prepares a release without publishing it.
        Some(Deed::Comment) if around().next().is_none() => None,
        Some(deed) if deed.is_complete() && is_verb("add write prepare") || deed == Deed::Deploy && is_verb("set") => {
            None
        }
        None if is_verb("write") && mentions.iter().any(|it| matches!(it.head(), Some("email" | "message"))) => {
            Some(Deed::Send)
        }
        None if is_verb("write") && mentions.iter().any(Mention::is_address) => Some(Deed::Draft),
        None if is_verb("copy") && mentions.iter().all(Mention::is_address) && !mentions.is_empty() => Some(Deed::Send),
        made => made,
    }
}

/// The files that a question asks about, and the paths that a remark points to.
fn files_to_read(said: &Said) -> Vec<Mention> {
    let files = said.mentions.iter().filter(|mention| mention.is_file());
    match said.form() {
        Form::Question => files.map(|file| file.with_relation(Relation::Object)).collect(),
        form if form.is_limit() => Vec::new(),
        _ => files
            .filter(|it| it.typed.starts_with(['/', '~', '.']))
            .map(|file| file.with_relation(Relation::Aside))
            .collect(),
    }
}

/// "Add a push to the release script" is about a program.
fn is_in_program(mention: &Mention) -> bool {
    let is_routine = mention.head().is_some_and(|head| words::sort(head) == Some(Sort::Routine));
    matches!(mention.relation, Relation::Goal | Relation::Place)
        && (is_routine || mention.relation == Relation::Place && mention.is_plainly_file())
}

/// Whether a verb that needs no object has one that gives it another sense: "push the button", "ship with a flag".
fn is_vague(said: &Said, deed: Deed, mentions: &[Mention]) -> bool {
    let is_other = |mention: &&Mention| {
        matches!(mention.relation, Relation::Goal | Relation::Object)
            && !mention.words.iter().any(|word| words::is_shipped(word))
    };
    let mut others = mentions.iter().filter(is_other);
    match deed {
        Deed::Deploy if said.verb() == "ship" => others.any(Mention::is_prose),
        // In Chinese and Japanese, the verb may as well be a noun.
        _ if deed == Deed::Push || deed.is_complete() && !said.verb().is_ascii() => {
            others.any(|it| it.head().is_some())
        }
        _ => false,
    }
}

/// "Every weekday at 8, …".
fn recurs(sentence: &[Token<'_>]) -> bool {
    let is_period = |word: &str| word.ends_with("day") || listed("morning evening night week month hour", word);
    sentence.windows(2).any(|pair| matches!(pair, [every, next] if every.is(List::RECURRING) && (every.text != "every" || is_period(&next.text))))
}
