//! The caution of last resort: a call asks if it has a word from a stretch that holds the agent back.

use std::collections::HashSet;
use std::ops::Range;

use hermes_gate_action::words::{listed, name_words, singular};
use hermes_gate_action::{Access, Actor, Class, Effect};

use super::ban::Ban;
use super::boundary::remote_host;
use super::caution::says_how;
use super::compile::Message;
use super::deed::Deed;
use super::language::lexicon::{self, Cue, concept};
use super::language::restraint::{forbids, restrains, stretches};
use super::language::token::{Kind, Token};
use super::language::{Clause, Mood};
use super::limits::MAX_BANS;
use super::object::{Item, Object, Role};
use super::permit::Case;
use super::places;
use super::subject::Subject;

/// The verb of such a caution. Its deed is `Work` for files alone, `Use` for acts alone, `Other` for both, `Read` for reads
/// too, and `Delete` for any deleting.
pub(super) const VERB: &str = "mention";

struct Stretch<'a> {
    words: &'a [Token],
    /// Those that it overlaps.
    clauses: &'a [Clause],
    /// Whether it has the verb of a request.
    asks: bool,
    /// Whether a colon follows.
    heads_list: bool,
}

impl Stretch<'_> {
    fn sentence(&self) -> Option<&Range<usize>> {
        self.clauses.first().map(|clause| &clause.sentence)
    }
}

/// Each caution with its sentence. `is_read` tells the clauses that need none.
pub(super) fn read(message: &Message<'_>, is_read: impl Fn(&Clause) -> bool) -> Vec<(Range<usize>, Ban)> {
    let all = own_stretches(message);
    let job: HashSet<String> = all.iter().filter(|stretch| stretch.asks).flat_map(|it| it.words).map(stem).collect();
    let is_advice = |clause: &Clause| {
        let avoids = message.words(&clause.whole).first().is_some_and(|first| first.text == "avoid");
        clause.verb.as_ref().map_or(avoids, |verb| !Cue::Broad.has(&verb.word)) && says_how(message, clause)
    };
    let is_open = |stretch: &Stretch<'_>| {
        !stretch.asks && !stretch.clauses.iter().all(|clause| is_read(clause) || is_advice(clause))
    };
    // "Pandas is not installed. Sort that out" describes the job.
    let is_taken_up = |at: usize| {
        let request = all.iter().skip(at).take(3).find(|stretch| stretch.asks);
        let clause = request.and_then(|stretch| stretch.clauses.iter().find(|clause| clause.mood == Mood::Request));
        clause.is_some_and(|clause| {
            message.words(&clause.object).first().is_none_or(|first| listed("it that them both", &first.text))
        })
    };
    // "The page is blank, no logs, nothing".
    let goes_on_a_fault = |at: usize| matches!(all.get(at.wrapping_sub(1)..=at), Some([before, here]) if Cue::Trouble.within(before.words) && here.words.len() < 5 && before.sentence() == here.sentence());
    let is_limit = |(at, stretch): &(usize, &Stretch<'_>)| {
        is_open(stretch)
            && restrains(stretch.words)
            && (forbids(stretch.words) || !is_taken_up(*at) && !goes_on_a_fault(*at))
    };
    let limits = all.iter().enumerate().filter(is_limit);
    let caution = |(at, stretch): (usize, &Stretch<'_>)| {
        let sentence = stretch.sentence()?;
        let (deed, mut object) = ruled_out(message, all.get(..=at)?, &job);
        // "Things I don't want: a, b", "the parser has to stay (a.rs)".
        if stretch.heads_list
            || all.get(at + 1).is_some_and(|next| matches!(next.words, [only] if only.kind == Kind::Path))
        {
            let entries = all.iter().skip(at + 1).take_while(|next| !next.asks && next.sentence() == Some(sentence));
            entries
                .flat_map(|entry| terms(message, entry.words, &job))
                .for_each(|item| object.push(Role::Direct, item));
        }
        let caution = Ban { unsure: true, ..Ban::new(deed, VERB, object, &message.quote(sentence)) };
        (!caution.object.items.is_empty()).then(|| (sentence.clone(), caution))
    };
    limits.filter_map(caution).take(MAX_BANS).collect()
}

/// What the last of `stretches` rules out. "It" and "that" stand for something in those before.
fn ruled_out(message: &Message<'_>, stretches: &[Stretch<'_>], job: &HashSet<String>) -> (Deed, Object) {
    let mut object = Object::default();
    let mut passage: Vec<&Token> = Vec::new();
    for stretch in stretches.iter().rev().take(3).take_while(|stretch| !stretch.asks) {
        terms(message, stretch.words, job).into_iter().for_each(|item| object.push(Role::Direct, item));
        passage.extend(stretch.words);
        let points =
            stretch.words.iter().any(|token| token.is(Cue::Pronoun) || listed("its thats theyre another", &token.text));
        if !points && !object.items.is_empty() || object.has_files() || object.has_hosts() {
            break;
        }
    }
    let has = |cue: Cue| passage.iter().any(|token| token.is(cue) || cue.has(&lemma(token)));
    let deed = match (has(Cue::Alter), has(Cue::Runs)) {
        (false, false) if passage.iter().any(|token| listed("read open look", &stem(token))) => Deed::Read,
        (false, _) if object.words().any(|word| lexicon::deed_of(word) == Some(Deed::Delete)) => Deed::Delete,
        (true, false) if !has(Cue::Program) => Deed::Work,
        (false, runs) if (runs || has(Cue::Myself)) && !object.has_files() => Deed::Use,
        _ => Deed::Other,
    };
    (deed, object)
}

/// Whether `ban` has surely caught all that `clause` rules out.
pub(super) fn is_needless(message: &Message<'_>, clause: &Clause, ban: &Ban) -> bool {
    let (words, object) = (message.words(&clause.object), &ban.object);
    let is_list =
        message.words(&clause.whole).iter().filter(|token| listed("no or nor neither", &token.text)).count() > 1;
    let points = words.iter().any(|token| token.is(Cue::Pronoun)) && !object.has_files() && !ban.deed.is_release();
    // "The API in a.h" is a part of that file, and "benchmarks" may be no files at all.
    let is_part = object.any(|role, item| {
        role == Role::Place && item.is_plainly_file() && !matches!(item, Item::Path(path) if !path.name().contains('.'))
    });
    let is_unplaced = is_adrift(ban)
        || ban.is_broad() && !ban.all_but && !ban.is_blanket() && (is_part || !places::are_named(object));
    !is_list && !points && !is_unplaced
}

/// Whether `ban` is against changing something, and its words don't say what: "never write to them".
pub(super) fn is_adrift(ban: &Ban) -> bool {
    let points = name_words(&ban.quote).iter().any(|word| listed("it them those these be", word));
    ban.is_broad() && ban.verb != "apply" && !ban.temporary && ban.object.items.is_empty() && points
}

fn own_stretches<'a>(message: &'a Message<'_>) -> Vec<Stretch<'a>> {
    let sentences = message.clauses.chunk_by(|one, next| one.sentence == next.sentence);
    let in_sentence = |clauses: &'a [Clause]| {
        let ranges = clauses.first().map(|first| stretches(&message.tokens, &first.sentence)).unwrap_or_default();
        ranges.into_iter().filter_map(move |range| {
            let first = clauses.partition_point(|clause| clause.whole.end <= range.start);
            let clauses = clauses.get(first..clauses.partition_point(|clause| clause.whole.start < range.end))?;
            let requests = || clauses.iter().filter(|clause| clause.mood == Mood::Request);
            let asks = requests().any(|clause| range.contains(&clause.object.start.saturating_sub(1)));
            let is_content =
                !asks && requests().any(|clause| clause.verb.as_ref().is_some_and(|verb| verb.deed.carries_text()));
            let is_own = clauses.first().is_some_and(|clause| !clause.doubtful && clause.mood != Mood::Pasted);
            let heads_list = message.tokens.get(range.end).is_some_and(|next| next.text == ":");
            (is_own && !is_content).then(|| Stretch { words: message.words(&range), clauses, asks, heads_list })
        })
    };
    sentences.flat_map(in_sentence).collect()
}

/// "Tag" for "tagging".
fn stem(token: &Token) -> String {
    lexicon::any_form(std::slice::from_ref(token)).map_or_else(|| singular(&token.text).into(), |verb| verb.word)
}

/// The concept of a word's stem.
pub(super) fn lemma(token: &Token) -> String {
    let verb = lexicon::any_form(std::slice::from_ref(token));
    concept(verb.as_ref().map_or(&token.text, |verb| &verb.word)).into()
}

/// What `words` name that isn't part of the `job`.
fn terms(message: &Message<'_>, words: &[Token], job: &HashSet<String>) -> Vec<Item> {
    let mut object = message.object(words, Deed::Work);
    let has_path =
        words.iter().any(|token| token.kind == Kind::Path || token.kind == Kind::Name && token.text.contains('_'));
    object
        .items
        .retain(|(_, item)| has_path && item.is_file() || item.is_plainly_file() || matches!(item, Item::Host(_)));
    let is_empty = |token: &Token| {
        let cues = [
            Cue::Filler,
            Cue::Subject,
            Cue::Lead,
            Cue::Alone,
            Cue::Welcome,
            Cue::Idle,
            Cue::Aux,
            Cue::Goal,
            Cue::Place,
            Cue::Source,
            Cue::Stays,
            Cue::Taboo,
            Cue::Holds,
        ];
        let is_plain_handling = token.is(Cue::Handled) && lexicon::deed_of(&stem(token)).is_none();
        is_plain_handling
            || cues.iter().any(|cue| token.is(*cue))
            || [Cue::Idle, Cue::Alter].iter().any(|cue| cue.has(&lemma(token)))
    };
    let mut terms = Vec::new();
    let mut rest = words.iter().peekable();
    while let Some(token) = rest.next() {
        // "Cargo fix" is not all of cargo.
        let has_subcommands = token.is(Cue::Program) || token.text == "make";
        let subcommand = rest.next_if(|next| {
            has_subcommands
                && next.kind == Kind::Word
                && !next.is(Cue::Filler)
                && !next.is(Cue::Aux)
                && !next.is(Cue::Joiner)
                && next.text != "cli"
                && !next.text.ends_with('s')
        });
        match (token.kind, subcommand) {
            (_, Some(next)) => terms.push(Item::Words(vec![lemma(token), lemma(next)])),
            _ if job.contains(&stem(token)) => {}
            (Kind::Word, _) if !is_empty(token) => terms.push(Item::Words(vec![lemma(token)])),
            (Kind::Name | Kind::Path, _) => terms.push(Item::Name(token.text.clone())),
            _ => {}
        }
    }
    // Beside a file, the other words only say why.
    let names_one = !object.items.is_empty();
    terms.retain(|term| !names_one || matches!(term, Item::Name(_)));
    terms.into_iter().chain(object.items.into_iter().map(|(_, item)| item)).collect()
}

pub(super) fn is_hit(ban: &Ban, case: &Case<'_>) -> bool {
    let object = &ban.object;
    let is_program = |name: &str| object.direct().any(|words| matches!(words, [word] if *word == concept(name)));
    match (case.effect, &case.subject) {
        _ if ban.deed != Deed::Work
            && matches!(&case.part.actor, Actor::Program(title) if title.split(' ').next().is_some_and(is_program)) =>
        {
            true
        }
        (Effect::File(access, files), _)
            if *access >= if ban.deed == Deed::Read { Access::Read } else { Access::Write } =>
        {
            let names_it = |item: &Item| {
                places::touches(&Object { items: vec![(Role::Direct, item.clone())] }, files, case.context)
            };
            !places::is_temporary(files, case.context)
                && match ban.deed {
                    Deed::Delete => *access == Access::Delete,
                    Deed::Use => false,
                    _ => object.any(|_, item| !matches!(item, Item::Name(_) | Item::Host(_)) && names_it(item)),
                }
        }
        (Effect::Fetch(url), _) => remote_host(url).is_some_and(|host| object.has_host(&host) || object.has("web")),
        (_, Some(subject)) if ban.deed == Deed::Delete && !subject.does("delete") => false,
        (_, Some(subject)) => ban.deed != Deed::Work && object.any(|_, item| is_in_act(item, subject)),
        _ => false,
    }
}

fn is_in_act(term: &Item, subject: &Subject<'_>) -> bool {
    let options = subject.options.iter().filter(|option| !option.starts_with("no-"));
    let names = subject.names().filter(|_| subject.is_command);
    let own: Vec<_> = subject
        .title
        .iter()
        .chain(options)
        .map(String::as_str)
        .chain(names)
        .chain(subject.act.capability.strip_prefix("git."))
        .flat_map(name_words)
        .collect();
    match term {
        Item::Words(words) if words == &["web"] => listed("web browser", subject.family),
        _ if subject.act.class == Class::Read => false,
        Item::Words(words) if words == &["dependency"] => subject.does("install") && !subject.act.targets.is_empty(),
        Item::Words(words) if words.len() > 1 => words.iter().all(|word| own.iter().any(|own| concept(own) == *word)),
        Item::Words(words) => words.iter().any(|word| {
            own.iter().any(|own| concept(own) == *word || own.len() > 4 && word.starts_with(own))
                || lexicon::deed_of(word).is_some_and(|deed| !deed.is_everyday() && subject.does(deed.name()))
        }),
        Item::Name(name) => {
            subject.has_option(name)
                || subject.title.contains(name)
                || subject.operands.iter().any(|own| own == name || own.rsplit('/').next() == Some(name))
        }
        _ => false,
    }
}
