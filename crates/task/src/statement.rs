//! What reading gives and matching takes: one thing that the user permitted or forbade. Nothing else is stored.

use hermes_gate_action::paths::{AbsPath, Extent, Files};
use hermes_gate_action::redact::Redacted;
use serde::{Deserialize, Serialize};

use crate::Millis;
use crate::deed::Deed;
use crate::words::{self, List, Sort};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Statement {
    pub(crate) stance: Stance,
    pub(crate) sureness: Sureness,
    pub(crate) deed: Deed,
    pub(crate) mentions: Vec<Mention>,
    pub(crate) lifetime: Lifetime,
    /// The user's words that gave it.
    #[serde(deserialize_with = "Redacted::stored")]
    pub(crate) quote: Redacted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Stance {
    Permit,
    Forbid,
    /// The user wants to be asked first.
    AskFirst,
    /// Forbids the deed on all but what is mentioned.
    Only,
}

/// What is unsure asks: such a permit doesn't allow, and such a limit doesn't block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Sureness {
    Unsure,
    Sure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Lifetime {
    /// A permit that can be spent, or a limit that ends when the user asks for the deed: "not yet".
    ForNow,
    /// "Push after each fix", "never touch the migrations".
    Standing,
}

/// One thing that a statement names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mention {
    #[serde(rename = "role")]
    pub(crate) relation: Relation,
    pub(crate) referent: Referent,
    pub(crate) typed: String,
    /// The concepts in it: `["email"]` for "the mails".
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) words: Vec<String>,
}

/// What a mention is to the deed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Relation {
    /// "Delete *the logs*".
    Object,
    /// "… in *the cache*".
    Place,
    /// "… from *Bob*".
    Source,
    /// "… to *Ann*".
    Goal,
    /// The user's own verb, and words such as "force".
    Manner,
    /// It stands elsewhere in the message.
    Aside,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Referent {
    /// A description in common words.
    Thing,
    /// "Anything", "everything".
    Everything,
    /// Words with capitals.
    Name,
    /// Words in quotation marks.
    Title,
    /// An id, a version, a package: `ch_12`, `ENG-204`.
    Id,
    Path(AbsPath),
    /// A folder, and a pattern for what is in it.
    Pattern(AbsPath, String),
    /// A pattern for the name of a file or folder, wherever it is.
    FileName(String),
    Host(String),
    /// A mail address, a phone number, a handle or a channel.
    Address,
    Command,
    /// In hundredths, as is a sum of money.
    Number(u64),
    Sum(u64),
    Date {
        year: Option<i16>,
        month: Option<i8>,
        day: i8,
    },
    /// "Today" or "tomorrow", with when it was said if that is known.
    DaysAhead {
        days: u8,
        from: Option<Millis>,
    },
    /// Monday is 0.
    Weekday(i8),
    /// Minutes since midnight. `exact` is false where "7" may be either half of the day.
    Time {
        minutes: u32,
        exact: bool,
    },
    /// In minutes.
    Duration(u64),
}

impl Mention {
    pub(crate) fn new(relation: Relation, referent: Referent, typed: &str) -> Self {
        Self { relation, referent, typed: typed.into(), words: words::concepts(typed) }
    }

    /// A description in the words of `typed`.
    pub(crate) fn thing(relation: Relation, typed: &str) -> Self {
        Self::new(relation, Referent::Thing, typed)
    }

    /// Whether it names nothing in particular: "anything", "any files", "code".
    pub(crate) fn is_generic(&self) -> bool {
        self.referent == Referent::Everything
            || self.head().is_some() && self.words.iter().all(|word| List::GENERIC.has(word))
    }

    /// Whether it can only mean certain files: `src/`, "the tests", "the payments module".
    pub(crate) fn means_files(&self) -> bool {
        let is_group =
            |head: &str| List::CONTAINER.has(head) && self.words.len() > 1 || words::file_group(head).is_some();
        self.is_file() || !self.is_generic() && self.head().is_some_and(is_group)
    }

    /// Whether it is a file for certain. `acme/api` may as well be a repository or a branch.
    pub(crate) fn is_plainly_file(&self) -> bool {
        self.is_file() && self.typed.rsplit_once('.').is_some_and(|(_, ending)| ending.starts_with(char::is_alphabetic))
    }

    pub(crate) fn is_address(&self) -> bool {
        self.referent == Referent::Address
    }

    /// Whether it is made of words, each of which means something.
    pub(crate) fn is_prose(&self) -> bool {
        self.referent == Referent::Thing || self.is_name()
    }

    pub(crate) fn is_stage(&self) -> bool {
        self.is_prose() && self.words.iter().any(|word| words::sort(word) == Some(Sort::Stage))
    }

    /// A sum or a number, in hundredths.
    pub(crate) fn figure(&self) -> Option<u64> {
        if let Referent::Sum(value) | Referent::Number(value) = self.referent { Some(value) } else { None }
    }

    pub(crate) fn is_file(&self) -> bool {
        matches!(self.referent, Referent::Path(_) | Referent::Pattern(..) | Referent::FileName(_))
    }

    /// The files that it names by their place.
    pub(crate) fn files(&self) -> Option<Files> {
        let (path, extent) = match &self.referent {
            Referent::Path(path) => (path, Extent::One),
            Referent::Pattern(folder, glob) => (folder, Extent::Matching { glob: glob.clone(), tree: false }),
            _ => return None,
        };
        Some(Files { path: path.clone(), extent, via: None })
    }

    pub(crate) fn is_host(&self) -> bool {
        matches!(self.referent, Referent::Host(_))
    }

    pub(crate) fn is_name(&self) -> bool {
        matches!(self.referent, Referent::Name | Referent::Title)
    }

    /// Whether it says when, or for how long.
    pub(crate) fn is_time(&self) -> bool {
        use Referent::{Date, DaysAhead, Duration, Time, Weekday};
        matches!(self.referent, Date { .. } | DaysAhead { .. } | Weekday(_) | Time { .. } | Duration(_))
    }

    pub(crate) fn has(&self, concept: &str) -> bool {
        self.words.iter().any(|word| word == concept)
    }

    /// The last word of a description, which says what sort of thing it is.
    pub(crate) fn head(&self) -> Option<&str> {
        self.words.last().filter(|_| self.referent == Referent::Thing).map(String::as_str)
    }

    pub(crate) fn with_relation(&self, relation: Relation) -> Self {
        Self { relation, ..self.clone() }
    }
}

/// Of "anything in `src/`", keeps the place alone.
pub(crate) fn drop_generic(mentions: &mut Vec<Mention>) {
    if mentions.iter().any(|mention| mention.means_files() || mention.is_host()) {
        mentions.retain(|mention| !mention.is_generic() || mention.relation == Relation::Object && mention.has("code"));
    }
}

impl Statement {
    pub(crate) fn is_limit(&self) -> bool {
        self.stance != Stance::Permit
    }

    /// Fixes what "today" and "tomorrow" mean. A message that is heard at time 0 has no clock.
    pub(crate) fn count_days_from(&mut self, heard: Millis) {
        for mention in self.mentions.iter_mut().filter(|_| heard > 0) {
            if let Referent::DaysAhead { from, .. } = &mut mention.referent {
                from.get_or_insert(heard);
            }
        }
    }

    /// What its own clause names.
    pub(crate) fn targets(&self) -> impl Iterator<Item = &Mention> + Clone {
        self.mentions.iter().filter(|mention| !matches!(mention.relation, Relation::Manner | Relation::Aside))
    }

    pub(crate) fn in_relation(&self, relation: Relation) -> impl Iterator<Item = &Mention> + Clone {
        self.mentions.iter().filter(move |mention| mention.relation == relation)
    }

    /// Whether its own clause has `concept`.
    pub(crate) fn says(&self, concept: &str) -> bool {
        self.mentions.iter().any(|mention| mention.relation != Relation::Aside && mention.has(concept))
    }

    /// Whether it names nothing in particular.
    pub(crate) fn is_blanket(&self) -> bool {
        self.targets().all(|mention| mention.referent == Referent::Everything)
    }

    /// Whether it names nothing, or only files or code at large.
    pub(crate) fn is_generic(&self) -> bool {
        self.targets().all(Mention::is_generic)
    }

    pub(crate) fn is_sure(&self) -> bool {
        self.sureness == Sureness::Sure
    }

    pub(crate) fn with_sureness(&self, sureness: Sureness) -> Self {
        Self { sureness, ..self.clone() }
    }

    /// The user's own verbs. A permit that a remark implies has none.
    pub(crate) fn verbs(&self) -> impl Iterator<Item = &str> + Clone {
        self.in_relation(Relation::Manner).map(|verb| verb.typed.as_str())
    }

    /// The mentions that pass `test` in its own clause, or if there are none, in the rest of the message.
    pub(crate) fn nearest(&self, test: impl Fn(&Mention) -> bool) -> Vec<&Mention> {
        let own: Vec<_> = self.targets().filter(|mention| test(mention)).collect();
        if own.is_empty() { self.in_relation(Relation::Aside).filter(|mention| test(mention)).collect() } else { own }
    }
}
