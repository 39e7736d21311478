//! What a clause is about: the things, people, files and sums that it names.

use hermes_gate_action::Context;
use hermes_gate_action::paths::{AbsPath, Extent, is_glob};
use hermes_gate_action::words::listed;
use serde::{Deserialize, Serialize};

use super::deed::Deed;
use super::language::lexicon::{self, Cue, Sort, concept, concepts};
use super::language::token::{Kind, Token};
use crate::guards::host_of;

/// An object keeps this many entries of each kind, and none that is longer.
const MAX_ENTRIES: usize = 64;
const MAX_ENTRY: usize = 512;
const BARE_FILES: &str = "readme changelog dockerfile makefile license gemfile";
const HOME_FOLDERS: [&str; 6] = ["Downloads", "Desktop", "Documents", "Pictures", "Music", "Videos"];

/// What a word is to the verb.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Role {
    /// "Delete *the logs*".
    Direct,
    /// "… in *the cache*".
    Place,
    /// "… from *Bob*".
    Source,
    /// "… to *Ann*".
    Goal,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Item {
    /// The concepts of one noun phrase.
    Words(Vec<String>),
    /// A capitalised word, which is also among the words.
    Proper(String),
    /// As typed, in lower case: an id, a branch, a package, a path, a URL.
    Name(String),
    /// A count or a setting, but no time of day.
    Number(String),
    /// In hundredths.
    Amount(u64),
    Address(String),
    Host(String),
    Path(AbsPath),
    /// A folder, and a pattern for what is in it.
    Glob(AbsPath, String),
    /// A pattern for a file's or folder's name, wherever it is.
    FileName(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Object {
    pub(super) items: Vec<(Role, Item)>,
}

impl Object {
    pub(super) fn has_files(&self) -> bool {
        self.any(|_, item| item.is_file())
    }

    pub(super) fn has_hosts(&self) -> bool {
        self.any(|_, item| matches!(item, Item::Host(_)))
    }

    /// Whether it has an address or a person's name.
    pub(super) fn has_party(&self) -> bool {
        self.addresses().next().is_some() || self.any(|_, item| matches!(item, Item::Proper(_)))
    }

    /// Whether it has nothing but the concepts in `list`, and vague ones.
    pub(super) fn is_only(&self, list: &str) -> bool {
        let is_listed = |word: &String| is_vague(word) || listed(list, word);
        self.items.iter().all(|(_, item)| matches!(item, Item::Words(words) if words.iter().all(is_listed)))
    }

    /// Reads `tokens`, which are part of `message`. Where they `carry` a message, its content is left out.
    pub(super) fn read(tokens: &[Token], message: &str, carry: bool, context: Context<'_>) -> Self {
        let mut object = Self::default();
        let mut role = Role::Direct;
        let mut phrase = Vec::new();
        let mut in_content = false;
        for (at, token) in tokens.iter().enumerate() {
            let (before, here) = tokens.split_at(at);
            let (before, next) = (before.last(), here.get(1));
            let addressed = before.is_some_and(|before| ["to", "cc", "bcc"].contains(&&*before.text));
            in_content |= carry && at > 0 && begins_content(here, &object, &phrase);
            if in_content {
                // "Send a note saying hello to ann@example.com".
                if token.kind == Kind::Address
                    && addressed
                    && (object.addresses().next().is_none() || before.is_some_and(|it| it.text != "to"))
                {
                    object.push(Role::Goal, Item::Address(token.text.clone()));
                }
                continue;
            }
            let turn = [(Cue::Goal, Role::Goal), (Cue::Place, Role::Place), (Cue::Source, Role::Source)];
            let new_role = turn.into_iter().find(|(cue, _)| token.is(*cue)).map(|(_, role)| role);
            // What follows "the mail that …" only describes it.
            let new_role =
                new_role.or((listed("that which who", &token.text) && !phrase.is_empty()).then_some(Role::Source));
            if new_role.is_some()
                || token.is(Cue::Joiner)
                || token.is(Cue::When)
                || matches!(token.kind, Kind::Mark | Kind::End)
            {
                let names_it = ["called", "named", "titled"].contains(&&*token.text);
                if !names_it {
                    object.end_phrase(role, &mut phrase);
                    role = if token.is(Cue::When) { Role::Source } else { new_role.unwrap_or(role) };
                }
            } else if at > 0
                && next.is_none_or(|next| next.is(Cue::Goal) || next.is(Cue::Lead))
                && lexicon::inflected(here, "ed").is_some_and(|verb| verb.deed != Deed::Close)
            {
                // In "I need it deleted" the last word is the verb.
            } else if token.kind == Kind::Word {
                object.word(token, before, role, &mut phrase, context);
            } else {
                let role = if token.possessive && token.kind == Kind::Address { Role::Source } else { role };
                // In "the .aux and .log files" the noun goes with both.
                let in_list =
                    |next: &&Token| next.text.starts_with('.') || next.is(Cue::Joiner) || next.kind == Kind::Mark;
                let next =
                    if token.text.starts_with('.') { here.iter().take(12).find(|next| !in_list(next)) } else { next };
                object.name(token.raw(message), [before, Some(token), next], role, &mut phrase, context);
            }
        }
        object.end_phrase(role, &mut phrase);
        object
    }

    pub(super) fn push(&mut self, role: Role, item: Item) {
        let same_kind =
            self.items.iter().filter(|(_, other)| std::mem::discriminant(other) == std::mem::discriminant(&item));
        if same_kind.count() < MAX_ENTRIES && !self.items.iter().any(|entry| entry.0 == role && entry.1 == item) {
            self.items.push((role, item));
        }
    }

    fn end_phrase(&mut self, role: Role, phrase: &mut Vec<String>) {
        phrase.truncate(MAX_ENTRIES);
        if !phrase.is_empty() {
            self.push(role, Item::Words(std::mem::take(phrase)));
        }
    }

    fn word(
        &mut self,
        token: &Token,
        before: Option<&Token>,
        role: Role,
        phrase: &mut Vec<String>,
        context: Context<'_>,
    ) {
        let is_mine = token.capital || before.is_some_and(|before| before.text == "my");
        if let Some(folder) = HOME_FOLDERS.iter().find(|folder| is_mine && folder.eq_ignore_ascii_case(&token.text)) {
            self.push(role, Item::Path(context.layout.home.join(folder)));
        } else if listed(BARE_FILES, &token.text) {
            self.push(role, Item::FileName(format!("{}*", token.text)));
            self.push(role, Item::Name(token.text.clone()));
        } else if token.is(Cue::Everything) {
            phrase.push("all".into());
        } else if ["every", "each"].contains(&&*token.text) {
            phrase.push("recurring".into());
        } else if ["noon", "pm", "oclock"].contains(&&*token.text) {
            phrase.push("time".into());
        } else if lexicon::is_foreign_verb(&token.text) && lexicon::sort(&concept(&token.text)).is_none()
            || token.is(Cue::Nicht)
            || token.is(Cue::Plea)
            || token.is(Cue::Yet)
            || token.is(Cue::Nothing)
        {
        } else if !token.is(Cue::Filler)
            && !token.is(Cue::Time)
            && !token.is(Cue::Currency)
            && token.text.len() < MAX_ENTRY
        {
            let word = concept(&token.text).into_owned();
            if token.capital && lexicon::sort(&word).is_none() {
                self.push(if token.possessive { Role::Source } else { role }, Item::Proper(word.clone()));
            }
            phrase.push(word);
        }
    }

    fn name(
        &mut self,
        raw: &str,
        around: [Option<&Token>; 3],
        role: Role,
        phrase: &mut Vec<String>,
        context: Context<'_>,
    ) {
        let [before, Some(token), next] = around else { return };
        let text = token.text.clone();
        match token.kind {
            _ if raw.len() > MAX_ENTRY || token.kind == Kind::Block => {}
            Kind::Address => self.push(role, Item::Address(text)),
            Kind::Money => self.items.extend(hundredths(&text).map(|sum| (role, Item::Amount(sum)))),
            Kind::Number if [before, next].iter().flatten().any(|token| token.is(Cue::Currency)) => {
                self.items.extend(hundredths(&text).map(|sum| (role, Item::Amount(sum))));
            }
            Kind::Number | Kind::Name if is_time(&text, before, next) => phrase.push("time".into()),
            Kind::Number => {
                let follows_noun = before.is_some_and(|before| {
                    lexicon::is_thing(&concept(&before.text)) || listed("number port", &before.text)
                });
                let goes_on = before.is_some_and(|before| before.kind == Kind::Mark || before.is(Cue::Joiner))
                    && matches!(self.items.iter().rfind(|(_, item)| !matches!(item, Item::Words(_) | Item::FileName(_))), Some((_, Item::Name(last))) if last.parse::<u64>().is_ok());
                let is_id = follows_noun || goes_on || text.len() > 3 && !text.contains(['.', ',']);
                self.push(role, if is_id { Item::Name(text) } else { Item::Number(text) });
            }
            Kind::Url | Kind::Host => {
                host_of(&text).into_iter().for_each(|host| self.push(role, Item::Host(host)));
                self.push(role, Item::Name(text));
            }
            Kind::Quote => {
                if raw.contains(['/', '\\']) || raw.rsplit_once('.').is_some_and(|(_, end)| (1..5).contains(&end.len()))
                {
                    self.path(raw, role, None, context);
                }
                phrase.extend(concepts(&text).into_iter().filter(|word| !Cue::Filler.has(word)).take(8));
                self.push(role, Item::Name(text));
            }
            _ => {
                self.path(raw, role, next, context);
                // A word in backticks is still a word.
                if text.chars().all(char::is_alphabetic) {
                    phrase.push(concept(&text).into());
                }
                self.push(role, Item::Name(text.trim_start_matches('#').into()));
            }
        }
    }

    fn path(&mut self, raw: &str, role: Role, next: Option<&Token>, context: Context<'_>) {
        let name = raw.trim_end_matches(['/', '\\']);
        // `src/app.ts:42` is a line in a file.
        let name = name
            .split_once(':')
            .filter(|(_, line)| line.starts_with(|c: char| c.is_ascii_digit()))
            .map_or(name, |it| it.0);
        let is_ending = name.starts_with('.') && next.is_some_and(|next| listed("file files", &next.text));
        if !name.is_empty() && !name.contains(['/', '\\', '~']) {
            self.push(role, Item::FileName(format!("{}{}", if is_ending { "*" } else { "" }, name.to_lowercase())));
            return;
        }
        let text = context.layout.expand_home(if name.is_empty() { raw } else { name });
        for cwd in &context.layout.roots {
            let context = Context { cwd, ..context };
            let files =
                if is_glob(&text) { context.resolve_glob(&text, false) } else { context.resolve(&text, Extent::One) };
            match files.extent {
                Extent::Matching { glob, .. } => self.push(role, Item::Glob(files.path, glob)),
                _ => self.push(role, Item::Path(files.path)),
            }
        }
    }

    /// Every concept in its phrases.
    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
        self.phrases().flat_map(|(_, words)| words).map(String::as_str)
    }

    pub(super) fn has(&self, word: &str) -> bool {
        self.words().any(|own| own == word)
    }

    pub(super) fn phrases(&self) -> impl Iterator<Item = (Role, &[String])> {
        self.items
            .iter()
            .filter_map(|(role, item)| if let Item::Words(words) = item { Some((*role, &**words)) } else { None })
    }

    pub(super) fn direct(&self) -> impl Iterator<Item = &[String]> {
        self.phrases().filter(|(role, _)| *role == Role::Direct).map(|(_, words)| words)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.items.iter().filter_map(|(_, item)| match item {
            Item::Name(name) | Item::Address(name) => Some(name.as_str()),
            _ => None,
        })
    }

    /// Those that something can go to: not the sender of the mail that is to be forwarded.
    pub(super) fn addresses(&self) -> impl Iterator<Item = &str> {
        self.items.iter().filter_map(|(role, item)| match item {
            Item::Address(address) if *role != Role::Source => Some(address.as_str()),
            _ => None,
        })
    }

    pub(super) fn any(&self, test: impl Fn(Role, &Item) -> bool) -> bool {
        self.items.iter().any(|(role, item)| test(*role, item))
    }

    pub(super) fn has_host(&self, host: &str) -> bool {
        let within = |own: &str| {
            let own = own.strip_prefix("www.").unwrap_or(own);
            host.strip_suffix(own).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        self.any(|_, item| match item {
            Item::Host(own) => within(own),
            // A host with a rare ending was read as a file's name.
            Item::Name(own) => own == host && own.contains('.'),
            _ => false,
        })
    }

    pub(super) fn has_sort(&self, sort: Sort) -> bool {
        self.words().any(|word| lexicon::sort(word) == Some(sort))
    }

    /// Whether it says no more than "anything".
    pub(super) fn is_blank(&self) -> bool {
        self.is_only("")
    }
}

impl Item {
    /// A file, and not a word with a joint in it that could be one.
    pub(super) fn is_plainly_file(&self) -> bool {
        if let Self::FileName(name) = self { name.contains(['.', '*']) } else { self.is_file() }
    }

    pub(super) fn is_file(&self) -> bool {
        matches!(self, Self::Path(_) | Self::Glob(..) | Self::FileName(_))
    }
}

/// A word that singles out nothing.
pub(super) fn is_vague(word: &str) -> bool {
    matches!(word, "all" | "change" | "time" | "recurring")
}

/// A word that tells one thing from others of its kind: "kitchen" in "the kitchen lights".
pub(super) fn is_telling(word: &str) -> bool {
    !is_vague(word) && !lexicon::is_thing(word) && !matches!(lexicon::sort(word), Some(Sort::Word | Sort::Stage))
}

/// Whether what a message is to say begins at `here`.
fn begins_content(here: &[Token], so_far: &Object, phrase: &[String]) -> bool {
    let Some((first, after)) = here.split_first() else { return false };
    let has_party = so_far.any(|role, item| role != Role::Source && matches!(item, Item::Address(_) | Item::Proper(_)));
    let is_purpose = first.text == "to"
        && lexicon::verb(after).is_some()
        && after.get(1).is_some_and(|next| next.kind != Kind::Mark && !next.is(Cue::Joiner));
    let is_remark = ["i", "im", "ill", "ive", "we", "were", "its", "about", "re"].contains(&&*first.text);
    let has_object = has_party || !phrase.is_empty() || !so_far.items.is_empty();
    first.text == ":"
        && after
            .iter()
            .find(|next| next.kind != Kind::End && next.kind != Kind::Mark)
            .is_some_and(|next| next.kind != Kind::Address)
        || has_object
            && Cue::Content.at(here).is_some()
            && after.first().is_some_and(|next| !next.is(Cue::Place) && !next.is(Cue::Goal))
        || has_party && (is_purpose || is_remark || first.is(Cue::Aux) || first.kind == Kind::Quote && after.is_empty())
}

fn is_time(text: &str, before: Option<&Token>, next: Option<&Token>) -> bool {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == ':' || c == '-');
    unit.len() < text.len()
        && (Cue::Time.has(unit)
            || ["st", "nd", "rd", "th", "h"].contains(&unit)
            || unit.is_empty()
                && (text.contains(':')
                    || text.matches('-').count() == 2
                    || text.len() < 5
                        && (before.is_some_and(|before| before.text == "at" || before.is(Cue::Time))
                            || next.is_some_and(|next| next.is(Cue::Time)))))
}

/// A sum such as `$1,200.50` or `12,50€`.
pub(super) fn hundredths(text: &str) -> Option<u64> {
    let number = text.trim_matches(|c: char| !c.is_ascii_digit());
    let (whole, part) = number.rsplit_once(['.', ',']).filter(|(_, part)| part.len() < 3).unwrap_or((number, ""));
    if text.contains('-') || whole.starts_with("0.") {
        return None;
    }
    format!("{}{part:0<2}", whole.replace([',', '.'], "")).parse().ok()
}
