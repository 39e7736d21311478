//! Reads a policy as version 1 of the chat journal stored it: whole, each time.

use hermes_gate_action::paths::AbsPath;
use hermes_gate_action::redact::Redacted;
use hermes_gate_action::words::listed;
use serde::Deserialize;

use crate::Millis;
use crate::deed::Deed;
use crate::entry::{Amendment, Origin, PolicyEntry, State, Step};
use crate::statement::{Lifetime, Mention, Referent, Relation, Stance, Statement, Sureness, drop_generic};
use crate::words::{self, List};

/// The verb of a line that only sounded like a limit.
const CAUTION: &str = "mention";
/// Such a line becomes this many at most, whose ids lie this far apart.
const MAX_PARTS: u32 = 8;
const PART_IDS: u32 = 1 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Policy {
    turn: u32,
    task_ends: Option<Millis>,
    permits: Vec<Line>,
    bans: Vec<Line>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    id: u32,
    turn: u32,
    deed: String,
    verb: String,
    object: Object,
    quote: String,
    until: Option<Millis>,
    #[serde(default)]
    said: Vec<String>,
    #[serde(default)]
    on_hold: bool,
    #[serde(default)]
    all_but: bool,
    #[serde(default)]
    unsure: bool,
}

#[derive(Deserialize)]
struct Object {
    items: Vec<(String, Item)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Item {
    Words(Vec<String>),
    Proper(String),
    Name(String),
    Number(String),
    Amount(u64),
    Address(String),
    Host(String),
    Path(AbsPath),
    Glob(AbsPath, String),
    FileName(String),
}

/// The changes that give the policy that version 1 stored as `record`. `None` if it isn't one.
pub fn from_version_1(record: &serde_json::Value) -> Option<Vec<Amendment>> {
    let Policy { turn, task_ends, permits, bans } = Policy::deserialize(record).ok()?;
    let entries = permits.iter().map(permit).chain(bans.iter().flat_map(limits)).map(Step::Set);
    let start = [Step::Clear, Step::Turn { turn, task_ends, topic: Vec::new() }];
    Some(start.into_iter().chain(entries).map(Amendment).collect())
}

/// A description in version 1's concepts, some of which stood for more than they do now.
fn description(words: &[String]) -> (Referent, String) {
    let renamed = words.iter().filter(|word| *word != "all").map(|word| match word.as_str() {
        "page" => "docs",
        "feature" => "module",
        word => word,
    });
    match renamed.collect::<Vec<_>>().join(" ") {
        text if text.is_empty() => (Referent::Everything, "anything".into()),
        text => (Referent::Thing, text),
    }
}

fn mention((relation, item): &(String, Item)) -> Mention {
    let relation = match relation.as_str() {
        "place" => Relation::Place,
        "source" => Relation::Source,
        "goal" => Relation::Goal,
        _ => Relation::Object,
    };
    let (referent, typed) = match item {
        Item::Words(words) => description(words),
        Item::Proper(name) => (Referent::Name, name.clone()),
        Item::Name(name) | Item::Number(name) => (Referent::Id, name.clone()),
        Item::Amount(sum) => (Referent::Sum(*sum), format!("{}.{:02}", sum / 100, sum % 100)),
        Item::Address(address) => (Referent::Address, address.clone()),
        Item::Host(host) => (Referent::Host(host.clone()), host.clone()),
        Item::Path(path) => (Referent::Path(path.clone()), path.name().into()),
        Item::Glob(folder, glob) => (Referent::Pattern(folder.clone(), glob.clone()), glob.clone()),
        Item::FileName(name) => (Referent::FileName(name.to_lowercase()), name.clone()),
    };
    Mention::new(relation, referent, &typed)
}

impl Line {
    fn mentions(&self) -> Vec<Mention> {
        let mut mentions: Vec<_> = self.object.items.iter().map(mention).collect();
        // A file was stored both as typed and as a place.
        let typed: Vec<_> =
            mentions.iter().filter(|it| it.referent == Referent::Id).map(|it| it.typed.clone()).collect();
        for place in mentions.iter_mut().filter(|it| it.is_file() || it.is_host()) {
            let ends_alike = |text: &&String| text.trim_end_matches('/').ends_with(place.typed.trim_start_matches('*'));
            place.typed = typed.iter().find(ends_alike).unwrap_or(&place.typed).clone();
        }
        let places: Vec<_> =
            mentions.iter().filter(|it| it.is_file() || it.is_host()).map(|it| it.typed.clone()).collect();
        mentions.retain(|it| it.referent != Referent::Id || !places.contains(&it.typed));
        drop_generic(&mut mentions);
        mentions
    }

    fn has(&self, concept: &str) -> bool {
        self.mentions().iter().any(|it| it.head().is_some() && it.has(concept))
    }

    fn entry(&self, stance: Stance, deed: Deed, mut mentions: Vec<Mention>) -> PolicyEntry {
        let has_verb = !self.verb.is_empty() && self.verb != CAUTION;
        mentions.extend(has_verb.then(|| Mention::thing(Relation::Manner, &self.verb)));
        // "No new dependencies".
        if stance == Stance::Forbid && deed == Deed::Install && has_verb && !self.verb.ends_with("install") {
            mentions.clear();
        }
        let sureness = if self.unsure { Sureness::Unsure } else { Sureness::Sure };
        let quote = Redacted::new(&self.quote);
        let statement = Statement { stance, sureness, deed, mentions, lifetime: Lifetime::ForNow, quote };
        let state = if self.on_hold { State::OnHold } else { State::Fresh };
        PolicyEntry { id: self.id, turn: self.turn, origin: Origin::Rules, state, until: self.until, statement }
    }
}

fn permit(line: &Line) -> PolicyEntry {
    let deed = match Deed::from_name(&line.deed) {
        Some(Deed::Create) if line.has("pr") => Deed::OpenPr,
        Some(Deed::Git) if line.verb == "commit" => Deed::Commit,
        deed => deed.unwrap_or(Deed::Work),
    };
    let force = line.said.iter().filter(|word| *word == "force").map(|word| Mention::thing(Relation::Manner, word));
    line.entry(Stance::Permit, deed, line.mentions().into_iter().chain(force).collect())
}

fn limits(line: &Line) -> Vec<PolicyEntry> {
    let mut mentions = line.mentions();
    let is_online = mentions.iter().any(Mention::is_host) || line.has("web");
    let has_files = mentions.iter().any(Mention::is_file);
    // The one deed without an heir was "tidy", which forbade deleting.
    let deed = match Deed::from_name(&line.deed).unwrap_or(Deed::Delete) {
        _ if line.verb == CAUTION => return cautions(line, &mentions),
        deed @ (Deed::Send | Deed::Upload | Deed::Share) => deed,
        _ if is_online && (!has_files || line.all_but) => Deed::Use,
        _ if is_online => return files_and_hosts(line, mentions),
        Deed::Use | Deed::Other if line.all_but => Deed::Edit,
        Deed::Use if has_files => Deed::Read,
        Deed::Create if line.verb == "open" && !line.has("pr") => Deed::Read,
        Deed::Use => Deed::Run,
        Deed::Check if !mentions.is_empty() => Deed::Run,
        Deed::Git if line.verb == "commit" => Deed::Commit,
        Deed::Create if line.has("pr") => Deed::OpenPr,
        Deed::Update if listed("move rename", &line.verb) => Deed::Move,
        Deed::Create if !List::BROAD.has(&line.verb) => Deed::Create,
        deed if deed.changes_files() => Deed::Edit,
        deed => deed,
    };
    // Version 1 stored a story as an issue.
    if deed == Deed::Edit && line.has("issue") {
        mentions.push(Mention::thing(Relation::Object, "story"));
    }
    vec![line.entry(if line.all_but { Stance::Only } else { Stance::Forbid }, deed, mentions)]
}

/// One line could forbid both. Beside a host, a name such as `dev.to` may be either.
fn files_and_hosts(line: &Line, mentions: Vec<Mention>) -> Vec<PolicyEntry> {
    let as_host = |it: &Mention| match &it.referent {
        Referent::FileName(name) => Mention::new(it.relation, Referent::Host(name.clone()), &it.typed),
        _ => it.clone(),
    };
    parts(line, [(Deed::Use, mentions.iter().map(as_host).collect()), (Deed::Edit, mentions)])
}

/// A caution held any call with a file, a program or a verb from its words. It becomes a limit for each of these.
fn cautions(line: &Line, mentions: &[Mention]) -> Vec<PolicyEntry> {
    let those = |test: fn(&Mention) -> bool| mentions.iter().filter(|it| test(it)).cloned().collect::<Vec<_>>();
    let words = mentions.iter().filter(|it| !it.is_file()).flat_map(|it| &it.words);
    let verbs = words
        .filter_map(|word| Some((words::deed_of(word)?, word)))
        .filter(|(deed, _)| matches!(deed, Deed::Git | Deed::Commit) || deed.is_final());
    // An option was stored without its dashes, and a tag as a label.
    let option = |it: &Mention| Mention::new(it.relation, Referent::Id, &format!("--{}", it.typed));
    let mut run = those(|it| !it.is_host() && !it.is_file() && !it.is_generic());
    run.extend(mentions.iter().filter(|it| it.referent == Referent::Id && it.typed.starts_with("no-")).map(option));
    let tag = line.has("label").then(|| (Deed::Git, vec![Mention::thing(Relation::Manner, "tag")]));
    let named = [
        (Deed::Edit, those(|it| !it.is_host() && !it.is_generic())),
        (Deed::Run, run),
        (Deed::Commit, those(Mention::is_file)),
        (Deed::Use, those(Mention::is_host)),
        (Deed::Send, those(Mention::is_address)),
    ];
    let named = named.into_iter().filter(|(_, mentions)| !mentions.is_empty()).chain(tag);
    parts(line, named.chain(verbs.map(|(deed, verb)| (deed, vec![Mention::thing(Relation::Manner, verb)]))))
}

/// The limits that together stand for `line`.
fn parts(line: &Line, limits: impl IntoIterator<Item = (Deed, Vec<Mention>)>) -> Vec<PolicyEntry> {
    let entries = limits.into_iter().zip(0..MAX_PARTS).map(|((deed, mentions), part)| PolicyEntry {
        id: line.id.saturating_add(part * PART_IDS),
        ..line.entry(Stance::Forbid, deed, mentions)
    });
    entries.collect()
}
