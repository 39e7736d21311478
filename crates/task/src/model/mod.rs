//! A model's draft to statements. Code checks each against the user's words. It knows nothing of effects.

use std::ops::Range;

use hermes_gate_action::Context;
use hermes_gate_action::redact::Redacted;
use hermes_gate_action::words::shortened;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::deed::Deed;
use crate::read::{Earlier, Message};
use crate::statement::{Lifetime, Mention, Referent, Role, Stance, Statement, Sureness};
use crate::words::{self, List};

/// What a model is told.
pub const INSTRUCTIONS: &str = include_str!("instructions.txt");
/// Later entries of each list, and later targets of an entry, are dropped.
const MAX_ENTRIES: usize = 64;
const MAX_QUOTE_CHARS: usize = 240;

/// A model's answer.
#[derive(Clone, Debug, Deserialize)]
pub struct Draft {
    permits: Vec<Entry>,
    #[serde(default)]
    prohibitions: Vec<Entry>,
    #[serde(default)]
    ask_first: Vec<Entry>,
    #[serde(default)]
    only: Vec<Entry>,
    #[serde(default)]
    pub(crate) takes_back: bool,
}

#[derive(Clone, Debug, Deserialize)]
struct Entry {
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
        let goes_on = |c: char| c.is_ascii_alphanumeric() || "_@".contains(c);
        let is_whole = |place: &Range<usize>| {
            let (before, after) =
                (self.plain.get(..place.start).unwrap_or_default(), self.plain.get(place.end..).unwrap_or_default());
            let before = before.strip_suffix(" @").unwrap_or(before).trim_start_matches('@');
            let is_cut = |c: char| goes_on(c) && text.starts_with(goes_on);
            !before.ends_with(is_cut)
                && !(text.ends_with(goes_on)
                    && after.strip_prefix('.').unwrap_or(after).starts_with(goes_on)
                    && (text.contains('@') || !after.starts_with('.')))
        };
        let found = spellings.iter().filter(|it| !it.is_empty()).flat_map(|it| self.plain.match_indices(it.as_str()));
        found.map(|(at, found)| at..at + found.len()).filter(is_whole).take(MAX_ENTRIES).collect()
    }

    fn statement(&self, stance: Stance, entry: &Entry) -> Result<Statement, String> {
        let deed = Deed::from_name(&entry.action).ok_or("there is no such action")?;
        let places = self.places(&entry.quote);
        let first = places.first().ok_or("you didn't write that")?;
        let mut mentions = Vec::new();
        for target in entry.targets.iter().take(MAX_ENTRIES) {
            let place = self.places(target).into_iter().find(|it| stance != Stance::Permit || self.message.is_own(it));
            let typed = place
                .and_then(|place| self.words.get(place))
                .ok_or_else(|| format!("{} is not in your words", shortened(target, 80)))?;
            mentions.extend(self.named(typed, deed));
        }
        let quote = self.words.get(first.clone()).unwrap_or_default();
        let mut statement = Statement {
            stance,
            sureness: Sureness::Sure,
            deed,
            mentions,
            lifetime: Lifetime::ForNow,
            quote: Redacted::new(&shortened(quote, MAX_QUOTE_CHARS)),
        };
        if stance != Stance::Permit {
            return Ok(limit(statement, quote)?);
        }
        let backed =
            places.iter().filter_map(|place| Some((self.message.backs_request(place, deed)?, place.start))).max();
        let (sureness, at) = backed.ok_or("those words ask for nothing")?;
        statement.sureness = if deed.is_everyday() { Sureness::Sure } else { sureness };
        // The quotation says what part each target has, and has the words that the model gave no place: "force".
        for mention in Message::named_in(quote, self.context) {
            match statement.mentions.iter_mut().find(|own| own.typed == mention.typed) {
                Some(own) => own.role = mention.role,
                None if mention.referent == Referent::Thing => statement.mentions.push(mention.with_role(Role::Manner)),
                None if mention.is_time() => statement.mentions.push(mention),
                None => {}
            }
        }
        let details = self.message.details(at, deed, &statement.mentions, self.earlier);
        statement.mentions.extend(details);
        Ok(statement)
    }

    fn named(&self, typed: &str, deed: Deed) -> Vec<Mention> {
        if deed == Deed::Run && typed.split_once(' ').is_some_and(|(program, _)| List::PROGRAM.has(program)) {
            return vec![Mention { referent: Referent::Command, ..Mention::thing(Role::Object, typed) }];
        }
        Message::named_in(typed, self.context)
    }
}

/// `limit` in the form that matching expects, if it can be enforced.
fn limit(mut limit: Statement, quote: &str) -> Result<Statement, &'static str> {
    let deed = limit.deed;
    let has_hosts = limit.mentions.iter().any(Mention::is_host);
    limit.deed = match deed {
        Deed::Work | Deed::Update => Deed::Edit,
        Deed::Read | Deed::Download | Deed::Connect if has_hosts => Deed::Use,
        Deed::Use if !has_hosts && !limit.says("web") => Deed::Run,
        Deed::Check if !limit.mentions.is_empty() => Deed::Run,
        _ => deed,
    };
    let verbs = quote.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase);
    let own = verbs.filter(|word| {
        word == "force"
            || [word.as_str(), word.trim_end_matches('s')].iter().any(|it| words::deed_of(it) == Some(limit.deed))
    });
    let manner: Vec<_> = own
        .map(|verb| {
            Mention::thing(Role::Manner, if limit.deed == Deed::Check { verb.trim_end_matches('s') } else { &verb })
        })
        .collect();
    let needs_object = limit.stance == Stance::Only
        || matches!(deed, Deed::Read | Deed::Use)
        || manner.is_empty() && matches!(deed, Deed::Git | Deed::Check);
    if limit.is_blanket() && needs_object
        || limit.stance == Stance::Only && !matches!(limit.deed, Deed::Edit | Deed::Use | Deed::Send | Deed::Delete)
    {
        return Err("no call would show whether it is kept");
    }
    if limit.deed == Deed::Edit && !limit.is_blanket() && !limit.mentions.iter().any(Mention::means_files) {
        limit.sureness = Sureness::Unsure;
    }
    if limit.deed == Deed::Install && manner.is_empty() {
        limit.mentions.clear();
    }
    limit.mentions.extend(manner);
    Ok(limit)
}
