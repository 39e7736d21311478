//! Reads what a run of words names: files, people, things, figures.

use hermes_gate_action::Context;
use hermes_gate_action::paths::{Extent, is_glob};
use hermes_gate_action::words::listed;

use super::figure;
use super::token::{Shape, Token};
use crate::statement::{Mention, Referent, Relation};
use crate::words::{self, List, concept, concepts};

/// A run of words names no more than this, and nothing that is longer.
pub(super) const MAX_MENTIONS: usize = 48;
const MAX_BYTES: usize = 512;
const HOME_FOLDERS: [&str; 6] = ["Downloads", "Desktop", "Documents", "Pictures", "Music", "Videos"];

/// Reads the words of one message.
#[derive(Clone, Copy)]
pub(super) struct Objects<'a> {
    pub(super) text: &'a str,
    pub(super) context: Context<'a>,
}

impl Objects<'_> {
    /// `relation` is that of the first words, and is left as that of the last.
    pub(super) fn read(&self, tokens: &[Token<'_>], relation: &mut Relation) -> Vec<Mention> {
        let mut found = Vec::new();
        let mut phrase: Vec<&Token<'_>> = Vec::new();
        let (mut rest, mut before) = (tokens, "");
        while let Some(token) = rest.first().filter(|_| found.len() < MAX_MENTIONS) {
            let special = self.special(rest, before, *relation);
            let turn = [(List::GOAL, Relation::Goal), (List::PLACE, Relation::Place), (List::SOURCE, Relation::Source)];
            // "A" and "an" are prepositions in other languages, where an address follows.
            let is_article = token.is(List::FILLER) && rest.get(1).is_none_or(|next| !next.text.contains('@'));
            let is_partitive = token.text == "of" && listed("any all each none", before);
            let turn = turn
                .into_iter()
                .find(|(list, _)| token.is(*list) && !is_article && !is_partitive)
                .map(|(_, relation)| relation);
            let describes =
                ["that", "which", "who"].contains(&&*token.text) && !(phrase.is_empty() && found.is_empty());
            if special.is_none() && turn.is_none() && !describes && is_common_word(token) {
                phrase.push(token);
            } else {
                found.extend(self.describe(&std::mem::take(&mut phrase), *relation));
            }
            if describes || token.is(List::WHEN) && turn.is_none() {
                *relation = Relation::Source;
            }
            *relation = turn.unwrap_or(*relation);
            let (mentions, length) = special.unwrap_or((Vec::new(), 1));
            found.extend(mentions);
            (before, rest) = (&token.text, rest.get(length..).unwrap_or_default());
        }
        found.extend(self.describe(&phrase, *relation));
        found.retain(|mention| mention.typed.len() <= MAX_BYTES);
        without_containers(found)
    }

    fn typed(&self, first: &Token<'_>, last: &Token<'_>) -> String {
        self.text.get(first.span.start..last.span.end).unwrap_or_default().into()
    }

    /// What `tokens` begin with, if it is more than a common word, and how many of them it takes.
    fn special(&self, tokens: &[Token<'_>], before: &str, relation: Relation) -> Option<(Vec<Mention>, usize)> {
        let token = tokens.first()?;
        let spanning = |referent, length: usize| {
            let typed = self.typed(token, tokens.get(length - 1).unwrap_or(token));
            let sign = ["$", "€", "£", "¥"].into_iter().find(|sign| typed.contains(sign));
            let words = concepts(&typed).into_iter().chain(sign.map(|sign| concept(sign).into())).collect();
            Mention { relation, referent, typed, words }
        };
        let is_digits =
            |token: &&Token<'_>| !token.text.is_empty() && token.text.chars().all(|c| c.is_ascii_digit() || c == '-');
        if token.text.starts_with('+') && token.shape == Shape::Literal {
            let length = 1 + tokens.iter().skip(1).take_while(is_digits).count();
            return Some((vec![spanning(Referent::Address, length)], length));
        }
        if let Some((figures, length)) = figure::read(tokens, before) {
            return Some((figures.into_iter().map(|figure| spanning(figure, length)).collect(), length));
        }
        let mention = match token.shape {
            Shape::Mark => return None,
            // "w/".
            Shape::Literal if token.is(List::GOAL) => return None,
            Shape::Word if before == "at" && token.text == "all" && tokens.len() == 1 => return Some((Vec::new(), 1)),
            Shape::Word if token.is(List::EVERYTHING) => spanning(Referent::Everything, 1),
            Shape::Word if !List::NAMING.has(before) => return None,
            Shape::Quoted | Shape::Code if token.typed.contains(' ') && !token.typed.starts_with(['/', '~']) => {
                let referent = if token.shape == Shape::Code { Referent::Command } else { Referent::Title };
                Mention::new(relation, referent, token.typed)
            }
            _ => self.literal(token, relation),
        };
        Some((vec![mention], 1))
    }

    fn literal(&self, token: &Token<'_>, relation: Relation) -> Mention {
        let typed = token.typed.trim_end_matches("'s").trim_end_matches("’s");
        let bare = typed.strip_prefix('@').unwrap_or(typed);
        let is_file_mark = bare != typed && (bare.contains(['.', '/']) || self.exists(bare));
        let typed = if is_file_mark { bare } else { typed };
        let referent = if let Some(host) = host(typed).filter(|_| !self.exists(typed)) {
            Referent::Host(host)
        } else if !is_file_mark && typed.starts_with(['@', '#'])
            || typed.contains('@') && typed.contains('.') && !typed.contains('/')
        {
            Referent::Address
        } else if let Some(file) = self.file(typed, is_file_mark) {
            file
        } else if token.shape == Shape::Quoted || token.shape == Shape::Word {
            Referent::Title
        } else {
            Referent::Id
        };
        // In "ask Ian for ria@example.com's number", nothing goes to Ria.
        let is_owner = referent == Referent::Address && typed != token.typed;
        Mention::new(if is_owner { Relation::Source } else { relation }, referent, typed)
    }

    fn exists(&self, name: &str) -> bool {
        self.context.disk.entry(self.context.cwd.join(name).as_str()).is_some()
    }

    fn file(&self, typed: &str, is_marked: bool) -> Option<Referent> {
        // `app.ts:12` names a line.
        let typed = typed
            .split_once(':')
            .filter(|(file, line)| file.len() > 1 && line.starts_with(|c: char| c.is_ascii_digit()))
            .map_or(typed, |it| it.0);
        let ending = typed.rsplit_once('.').map(|(_, ending)| ending).filter(|_| !typed.contains("://"));
        let has_ending = ending.is_some_and(|it| {
            it.len() <= 12 && it.contains(char::is_alphabetic) && it.chars().all(|c| c.is_alphanumeric() || c == '*')
        });
        let name = typed.trim_end_matches('/');
        if typed.contains("://") || !has_ending && !typed.contains(['/', '\\']) && !is_marked {
            return None;
        }
        if !name.contains(['/', '\\']) && !name.starts_with('~') && !name.is_empty() && !name.starts_with("..") {
            return Some(Referent::FileName(name.to_lowercase()));
        }
        let path = self.context.layout.expand_home(typed);
        if !is_glob(&path) {
            return Some(Referent::Path(self.context.resolve(&path, Extent::One).path));
        }
        let files = self.context.resolve_glob(&path, false);
        Some(match files.extent {
            Extent::Matching { glob, .. } => Referent::Pattern(files.path, glob),
            _ => Referent::Path(files.path),
        })
    }

    /// The description that the common words of `phrase` make, and the names among them.
    fn describe(&self, phrase: &[&Token<'_>], relation: Relation) -> Vec<Mention> {
        let mention = |referent, tokens: &[&Token<'_>]| {
            let typed = self.typed(tokens.first()?, tokens.last()?);
            let stem = |token: &&Token<'_>| match token.typed.trim_end_matches("'s").trim_end_matches("’s") {
                owner if owner != token.typed => concepts(owner),
                _ if words::sort(&concept(&token.text)).is_some() => vec![concept(&token.text).into()],
                _ => concepts(&token.text),
            };
            let mut words: Vec<String> = tokens.iter().flat_map(stem).collect();
            // "Pull request" is one thing.
            words.dedup_by(|word, before| before == "pr" && word == "request");
            Some(Mention { relation, referent, typed, words })
        };
        let Some(whole) = mention(Referent::Thing, phrase) else { return Vec::new() };
        if let Some(home) = phrase.iter().find(|token| HOME_FOLDERS.contains(&token.typed) && phrase.len() <= 2) {
            return vec![Mention { referent: Referent::Path(self.context.layout.home.join(home.typed)), ..whole }];
        }
        let is_capital = |token: &&Token<'_>| token.typed.starts_with(char::is_uppercase);
        let is_name = |run: &&[&Token<'_>]| {
            let is_known = |token: &&Token<'_>| {
                let concept = concept(&token.text);
                words::sort(&concept).is_some()
                    || words::choice(&concept).is_some()
                    || words::file_group(&concept).is_some()
            };
            run.first().is_some_and(is_capital) && !run.iter().all(is_known)
        };
        let runs = phrase.chunk_by(|left, right| is_capital(left) == is_capital(right));
        let names: Vec<_> = runs.filter(is_name).filter_map(|run| mention(Referent::Name, run)).collect();
        let is_all_name = names.first().is_some_and(|name| name.typed == whole.typed);
        (!is_all_name).then_some(whole).into_iter().chain(names).collect()
    }
}

fn is_common_word(token: &Token<'_>) -> bool {
    let grammar = [List::FILLER, List::AUX, List::NAMING, List::SUBJECT, List::WHEN, List::SOURCE, List::CONTENT];
    token.shape == Shape::Word && !grammar.into_iter().any(|list| token.is(list))
}

/// In "the `src/` folder" and "the tmp_out directory", the last word only says that the one before is a file.
fn without_containers(mentions: Vec<Mention>) -> Vec<Mention> {
    let is_container =
        |it: &Mention| it.head().is_some() && it.words.iter().all(|word| word == "folder" || word == "file");
    let mut kept: Vec<Mention> = Vec::new();
    for mention in mentions {
        match kept.last_mut().filter(|last| last.relation == mention.relation) {
            Some(last) if is_container(&mention) && last.is_file() => {}
            Some(last) if is_container(&mention) && last.referent == Referent::Id => {
                last.referent = Referent::FileName(last.typed.to_lowercase());
            }
            Some(last) if is_container(last) && mention.is_file() => *last = mention,
            _ => kept.push(mention),
        }
    }
    kept
}

/// The host of a URL, or of a name that is plainly one.
fn host(typed: &str) -> Option<String> {
    // `deploy@files.example.com:/srv`.
    let typed = typed
        .split_once('@')
        .filter(|(user, rest)| !user.contains('/') && rest.contains(':'))
        .map_or(typed, |(_, rest)| rest);
    let name = typed.split(['/', ':']).next()?;
    let is_bare =
        name.rsplit_once('.').is_some_and(|(rest, top)| !rest.is_empty() && List::TLD.has(&top.to_lowercase()));
    let url = match typed.split_once("://") {
        Some((scheme, _)) if scheme.starts_with("http") => typed.into(),
        None if is_bare && !name.contains(['@', '*']) && !name.starts_with('.') => format!("https://{name}"),
        _ => return None,
    };
    Some(url::Url::parse(&url).ok()?.host_str()?.trim_start_matches("www.").into())
}
