//! Command lines that the user asked for word for word.

use hermes_gate_action::words::listed;
use hermes_gate_action::{Actor, Context, Effect, Part, Risk, capability, shell};
use serde::{Deserialize, Serialize};

use super::compile::Message;
use super::deed::Deed;
use super::language::lexicon::{self, Cue, Verb};
use super::language::token::{Kind, Token};
use super::language::{Clause, Mood};
use super::permit::Case;
use crate::digest;

const MAX_COMMANDS: usize = 8;
const MAX_PARTS: usize = 200;

/// A fingerprint of each part of the commands. It covers the files that the part reaches, so the same words in
/// another folder are another command.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Commands(Vec<String>);

impl Commands {
    pub(super) fn add(&mut self, text: &str, context: Context<'_>) {
        let lines: Vec<_> = text.lines().map(|line| line.trim_start().strip_prefix("$ ").unwrap_or(line)).collect();
        let room = MAX_PARTS.saturating_sub(self.0.len());
        self.0.extend(shell::analyze(&lines.join("\n"), context).parts.iter().take(room).map(fingerprint));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn cover(&self, case: &Case<'_>) -> bool {
        let has = |part: &Part| self.0.contains(&fingerprint(part));
        // What `sh` or `curl -d @-` does depends on what is piped into it.
        let takes_input = match case.effect {
            Effect::Act(act) => act.risk == Risk::Unbounded || act.capability == capability::NETWORK_SEND,
            Effect::Unknown(_) => true,
            Effect::File(..) | Effect::Fetch(_) => false,
        };
        let mut before = case.action.parts.iter().take_while(|part| !std::ptr::eq(*part, case.part));
        !self.is_empty()
            && !matches!(case.part.actor, Actor::Tool(_) | Actor::Builtin)
            && has(case.part)
            && (!takes_input || before.all(|part| part.actor == Actor::Shell && part.effects.is_empty() || has(part)))
    }
}

fn fingerprint(part: &Part) -> String {
    let words = part.text.split_whitespace().filter(|word| *word != "2>&1").map(|word| word.replace('"', "'") + "\0");
    let effects = part.effects.iter().map(|effect| match effect {
        Effect::File(_, files) => files.path.as_str(),
        Effect::Fetch(url) => url,
        Effect::Act(act) => &act.capability,
        Effect::Unknown(_) => "?",
    });
    digest(words.chain(effects.map(|effect| format!("{effect}\0"))).collect::<String>(), 32)
}

/// "Helm rollback api to rev 4" is half a command and half English: the request that its subcommand makes.
pub(super) fn as_request(message: &Message<'_>, clause: &Clause) -> Option<Clause> {
    let words = message.words(&clause.whole);
    let at = words.iter().position(|token| !token.is(Cue::Program) && !token.is(Cue::Lead))?;
    let (programs, rest) = words.split_at(at);
    let verb = lexicon::verb(rest).filter(|_| programs.last().is_some_and(|last| last.is(Cue::Program)))?;
    let object = rest.split_at(verb.length).1;
    // "Terraform apply timed out" reports.
    let is_aimed =
        object.first().is_some_and(|first| matches!(first.kind, Kind::Name | Kind::Path) || first.is(Cue::Place))
            || object.iter().take(2).any(|token| token.text == "to");
    let reports = [Cue::Aux, Cue::Trouble, Cue::Subject].iter().any(|cue| cue.within(object))
        || object.iter().any(|token| token.kind == Kind::Word && token.text.ends_with("ed"));
    let object = clause.whole.start + at + verb.length..clause.whole.end;
    (clause.mood == Mood::Statement && is_aimed && !reports).then(|| Clause {
        mood: Mood::Request,
        verb: Some(verb),
        object,
        ..clause.clone()
    })
}

/// The command lines that `clause` asks to run.
pub(super) fn typed<'a>(message: &Message<'a>, clause: &Clause, verb: &Verb) -> Vec<&'a str> {
    let words = message.words(&clause.object);
    let is_run = verb.deed == Deed::Run || verb.deed == Deed::Proceed && verb.word == "do";
    // "Replace it with `rm -rf x`" is about text.
    let is_about_text = verb.deed.changes_files()
        && !listed("scaffold bootstrap create generate set init initialize", &verb.word)
        || matches!(
            verb.deed,
            Deed::Read | Deed::Send | Deed::Draft | Deed::Comment | Deed::Remind | Deed::Remember | Deed::Other
        );
    // Which lines "the first command" means is not worked out.
    let picks = |token: &Token| listed("first second third last not except others", &token.text);
    if is_about_text || words.iter().any(picks) && !words.iter().any(|token| token.quoted || token.is(Cue::Program)) {
        return Vec::new();
    }
    let is_introduced = |before: &[Token]| {
        let by_means = before.last().is_some_and(|last| listed("with using via running", &last.text));
        by_means || (is_run || verb.deed == Deed::Use) && before.iter().all(only_points)
    };
    let is_quoted = |token: &Token| token.quoted || token.kind == Kind::Block;
    let inline =
        words.iter().enumerate().filter(|(at, token)| is_quoted(token) && is_introduced(words.split_at(*at).0));
    let mut texts: Vec<&str> = inline.take(MAX_COMMANDS).map(|(_, token)| token.raw(message.text)).collect();
    if !is_run || !texts.is_empty() {
        return texts;
    }
    if words.iter().all(|token| only_points(token) && !token.is_name()) {
        let next =
            message.tokens.iter().skip(clause.object.end).find(|token| !matches!(token.kind, Kind::End | Kind::Mark));
        let block =
            next.filter(|next| is_quoted(next)).or_else(|| only_block(message).filter(|_| Cue::Pointer.within(words)));
        texts.extend(block.map(|block| block.raw(message.text)));
    }
    texts.extend(unquoted(words).map(|line| message.source(line)));
    texts
}

/// Whether a word before a command says no more than "this one".
fn only_points(token: &Token) -> bool {
    token.kind != Kind::Word
        || [Cue::Pointer, Cue::Filler, Cue::Joiner].into_iter().any(|cue| token.is(cue))
        || listed("command commands script snippet line lines for exactly in terminal", &token.text)
}

/// What "run the above" can only mean.
fn only_block<'a>(message: &'a Message<'_>) -> Option<&'a Token> {
    let mut blocks = message.tokens.iter().filter(|token| token.kind == Kind::Block);
    blocks.next().filter(|_| message.clauses.len() < 4 && blocks.next().is_none())
}

/// A command without quotes, which ends where English resumes.
fn unquoted(words: &[Token]) -> Option<&[Token]> {
    let line = words.iter().position(|token| token.text == ":").map_or(words, |colon| words.split_at(colon + 1).1);
    let resumes = |token: &Token| {
        token.kind == Kind::Mark || token.is(Cue::When) || listed("for to in on please and so now again", &token.text)
    };
    let first = line.first()?;
    line.split(resumes).next().filter(|_| first.is(Cue::Program) || first.text == "make" || first.kind == Kind::Path)
}
