//! A model's draft to statements. Code checks each against the user's words. It knows nothing of effects.

use std::borrow::Cow;
use std::ops::Range;

use hermes_gate_action::Context;
use hermes_gate_action::redact::Redacted;
use hermes_gate_action::words::{name_words, shortened, singular};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::deed::Deed;
use crate::read::{Earlier, Message};
use crate::statement::{Lifetime, Mention, Referent, Relation, Stance, Statement, Sureness, drop_generic};
use crate::words::{self, List};

/// What a model is told.
pub const INSTRUCTIONS: &str = include_str!("instructions.txt");
/// Later entries of each list, and later targets of an entry, are dropped.
const MAX_ENTRIES: usize = 64;
const MAX_QUOTE_CHARS: usize = 240;

/// A model's answer.
#[derive(Clone, Debug, Deserialize)]
pub struct Draft {
    permits: Vec<DraftEntry>,
    #[serde(default)]
    prohibitions: Vec<DraftEntry>,
    #[serde(default)]
    ask_first: Vec<DraftEntry>,
    #[serde(default)]
    only: Vec<DraftEntry>,
    #[serde(default)]
    pub(crate) takes_back: bool,
}

#[derive(Clone, Debug, Deserialize)]
struct DraftEntry {
    action: String,
    quote: String,
    #[serde(default)]
    targets: Vec<String>,
}

impl Draft {
    /// The draft in a model's `answer`, which may wrap it in a fence or a sentence.
    pub fn parse(answer: &str) -> Option<Self> {
        serde_json::from_str(answer.get(answer.find('{')?..=answer.rfind('}')?)?).ok()
    }

    /// The JSON schema of an answer.
    pub fn schema() -> Value {
        let object = |properties: Value| {
            let required: Vec<_> = properties.as_object().into_iter().flat_map(|it| it.keys().cloned()).collect();
            json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
        };
        let actions: Vec<_> = Deed::ALL.iter().filter(|deed| **deed != Deed::Other).map(|deed| deed.name()).collect();
        let entry = object(json!({
            "action": {"type": "string", "enum": actions},
            "quote": {"type": "string"},
            "targets": {"type": "array", "items": {"type": "string"}},
        }));
        let list = json!({"type": "array", "items": entry});
        object(
            json!({"permits": list, "prohibitions": list, "ask_first": list, "only": list, "takes_back": {"type": "boolean"}}),
        )
    }

    /// The statements that `words`, which the model was given, can bear; and for each other entry, why not.
    pub(crate) fn check(
        &self,
        words: &str,
        earlier: Earlier<'_>,
        context: Context<'_>,
    ) -> (Vec<Statement>, Vec<String>) {
        let check = Check { words, plain: plain(words), message: Message::new(words, context), earlier, context };
        let lists = [
            (Stance::Permit, &self.permits),
            (Stance::Forbid, &self.prohibitions),
            (Stance::AskFirst, &self.ask_first),
            (Stance::Only, &self.only),
        ];
        let (mut statements, mut dropped) = (Vec::new(), Vec::new());
        for (stance, entries) in lists {
            for entry in entries.iter().take(MAX_ENTRIES) {
                match check.statement(stance, entry) {
                    Ok(statement) => statements.push(statement),
                    Err(why) => {
                        dropped.push(Redacted::new(&format!("“{}”: {why}.", shortened(&entry.quote, 80))).into())
                    }
                }
            }
        }
        (statements, dropped)
    }
}

/// `text` as a model may copy it, with each letter in its place.
fn plain(text: &str) -> String {
    let swap = |c: char| match c {
        '\n' | '\t' | '\r' => " ".into(),
        // The others are as long as the typographic marks.
        '’' | '‘' => "'\0\0".into(),
        _ => c.to_ascii_lowercase().to_string(),
    };
    text.chars().map(swap).collect()
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '@'
}

struct Check<'a> {
    words: &'a str,
    plain: String,
    message: Message<'a>,
    earlier: Earlier<'a>,
    context: Context<'a>,
}

impl Check<'_> {
    /// Each place where `text` stands in the user's words as a whole.
    fn places(&self, text: &str) -> Vec<Range<usize>> {
        let text = text.trim();
        let spellings = [plain(text), plain(&text.replace('\'', "’")), plain(&text.replace('’', "'"))];
        let is_whole = |place: &Range<usize>| {
            let (before, rest) = self.plain.split_at(place.start);
            let (found, after) = rest.split_at(place.len());
            // The mark of an attached file is no part of its name, but the end of an address is.
            let before = before.strip_suffix('@').unwrap_or(before);
            let after = after.strip_prefix('.').filter(|_| found.contains('@')).unwrap_or(after);
            let is_cut_at_start = before.ends_with(is_in_word) && found.starts_with(is_in_word);
            let is_cut_at_end = found.ends_with(is_in_word) && after.starts_with(is_in_word);
            !is_cut_at_start && !is_cut_at_end
        };
        let found = spellings.iter().filter(|it| !it.is_empty()).flat_map(|it| self.plain.match_indices(it.as_str()));
        found.map(|(at, found)| at..at + found.len()).filter(is_whole).take(MAX_ENTRIES).collect()
    }

    fn statement(&self, stance: Stance, entry: &DraftEntry) -> Result<Statement, String> {
        let deed = Deed::from_name(&entry.action).ok_or("there is no such action")?;
        let places = self.places(&entry.quote);
        let quote = places.first().and_then(|place| self.words.get(place.clone())).ok_or("you didn't write that")?;
        let is_ordinary =
            stance == Stance::Permit && matches!(deed, Deed::Read | Deed::Check | Deed::Work | Deed::Edit);
        let mut mentions = Vec::new();
        for target in entry.targets.iter().take(MAX_ENTRIES) {
            let place = self.places(target).into_iter().find(|it| stance != Stance::Permit || self.message.is_own(it));
            match place.and_then(|place| self.words.get(place)) {
                Some(typed) => mentions.extend(self.named(typed, deed)),
                // Ordinary work needs no target.
                None if is_ordinary => {}
                None => return Err(format!("{} is not in your words", shortened(target, 80))),
            }
        }
        let statement = Statement {
            stance,
            sureness: Sureness::Sure,
            deed,
            mentions,
            lifetime: Lifetime::ForNow,
            quote: Redacted::new(&shortened(quote, MAX_QUOTE_CHARS)),
        };
        match stance {
            Stance::Permit if is_ordinary => Ok(statement),
            Stance::Permit => self.permit(statement, quote, &places),
            _ => limit(statement, quote),
        }
    }

    /// `permit`, if the words of its `quote`, at one of `places`, can be a request. The message fills in its details.
    fn permit(&self, mut permit: Statement, quote: &str, places: &[Range<usize>]) -> Result<Statement, String> {
        let backed =
            places.iter().filter_map(|place| Some((self.message.backs_request(place, permit.deed)?, place.start)));
        let (sureness, at) = backed.max().ok_or("those words ask for nothing")?;
        // The quotation says what part each target has, and has the words that are no target: "force".
        for mention in Message::named_in(quote, self.context) {
            match permit.mentions.iter_mut().find(|own| own.typed == mention.typed) {
                Some(own) => own.relation = mention.relation,
                None if mention.referent == Referent::Thing => {
                    permit.mentions.push(mention.with_relation(Relation::Manner))
                }
                None if mention.is_time() => permit.mentions.push(mention),
                None => {}
            }
        }
        let details = self.message.details(at, permit.deed, &permit.mentions, self.earlier);
        permit.mentions.extend(details);
        Ok(Statement { sureness, ..permit })
    }

    fn named(&self, typed: &str, deed: Deed) -> Vec<Mention> {
        if deed == Deed::Run && typed.split_once(' ').is_some_and(|(program, _)| List::PROGRAM.has(program)) {
            return vec![Mention { referent: Referent::Command, ..Mention::thing(Relation::Object, typed) }];
        }
        Message::named_in(typed, self.context)
    }
}

/// `limit` in the form that matching expects, if it can be enforced.
fn limit(mut limit: Statement, quote: &str) -> Result<Statement, String> {
    drop_generic(&mut limit.mentions);
    let drafted = limit.deed;
    let has_hosts = limit.mentions.iter().any(Mention::is_host);
    limit.deed = match drafted {
        Deed::Work | Deed::Update => Deed::Edit,
        Deed::Read | Deed::Download | Deed::Connect if has_hosts => Deed::Use,
        Deed::Use if !has_hosts && !limit.says("web") => Deed::Run,
        Deed::Check if !limit.mentions.is_empty() => Deed::Run,
        deed => deed,
    };
    let said = name_words(quote);
    let is_verb = |word: &Cow<'_, str>| word == "force" || words::deed_of(word) == Some(limit.deed);
    let verbs: Vec<_> = said.iter().map(|word| singular(word)).filter(is_verb).collect();
    let needs_object =
        matches!(drafted, Deed::Read | Deed::Use) || verbs.is_empty() && matches!(drafted, Deed::Git | Deed::Check);
    let is_boundary = matches!(limit.deed, Deed::Edit | Deed::Use | Deed::Send | Deed::Delete) && !limit.is_blanket();
    if limit.is_blanket() && needs_object || limit.stance == Stance::Only && !is_boundary {
        return Err("no call would show whether it is kept".into());
    }
    // The object may be a part of a file, or a pronoun that the model left out.
    let is_part = limit.deed == Deed::Edit && !limit.is_generic() && !limit.mentions.iter().any(Mention::means_files);
    let is_pronoun =
        limit.deed == Deed::Delete && limit.mentions.is_empty() && said.iter().any(|word| List::PRONOUN.has(word));
    if is_part || is_pronoun {
        limit.sureness = Sureness::Unsure;
    }
    if limit.deed == Deed::Install && verbs.is_empty() {
        limit.mentions.clear();
    }
    limit.mentions.extend(verbs.iter().map(|verb| Mention::thing(Relation::Manner, verb)));
    Ok(limit)
}
