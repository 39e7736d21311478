//! Reads a policy as version 1 of the chat journal stored it: whole, each time.

use hermes_gate_action::paths::AbsPath;
use hermes_gate_action::redact::Redacted;
use serde::Deserialize;

use crate::Millis;
use crate::deed::Deed;
use crate::entry::{Change, Entry, Origin, State, Step};
use crate::statement::{Lifetime, Mention, Referent, Role, Stance, Statement, Sureness};
use crate::words::{List, concepts};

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
    temporary: bool,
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
pub fn from_version_1(record: &serde_json::Value) -> Option<Vec<Change>> {
    let Policy { turn, task_ends, permits, bans } = Policy::deserialize(record).ok()?;
    let entries = permits.iter().map(|line| permit(line)).chain(bans.iter().map(limit)).map(Step::Set);
    let start = [Step::Clear, Step::Turn { turn, task_ends, topic: Vec::new() }];
    Some(start.into_iter().chain(entries).map(Change).collect())
}

fn mention((role, item): &(String, Item)) -> Mention {
    let role = match role.as_str() {
        "place" => Role::Place,
        "source" => Role::Source,
        "goal" => Role::Goal,
        _ => Role::Object,
    };
    let (referent, typed) = match item {
        Item::Words(words) => (Referent::Thing, words.join(" ")),
        Item::Proper(name) => (Referent::Name, name.clone()),
        Item::Name(name) | Item::Number(name) => (Referent::Id, name.clone()),
        Item::Amount(sum) => (Referent::Sum(*sum), format!("{}.{:02}", sum / 100, sum % 100)),
        Item::Address(address) => (Referent::Address, address.clone()),
        Item::Host(host) => (Referent::Host(host.clone()), host.clone()),
        Item::Path(path) => (Referent::Path(path.clone()), path.name().into()),
        Item::Glob(folder, glob) => (Referent::Pattern(folder.clone(), glob.clone()), glob.clone()),
        Item::FileName(name) => (Referent::FileName(name.to_lowercase()), name.clone()),
    };
    Mention { role, referent, words: concepts(&typed), typed }
}

fn entry(line: &Line, stance: Stance, deed: Deed) -> Entry {
    let mut mentions: Vec<_> = line.object.items.iter().map(mention).collect();
    // A file was stored both as typed and as a place.
    let has_files = mentions.iter().any(|it| it.is_file() || it.is_host());
    mentions.retain(|it| !(has_files && it.referent == Referent::Id));
    for mention in
        mentions.iter_mut().filter(|it| it.head().is_some_and(|head| List::EVERYTHING.has(head)) && it.words.len() == 1)
    {
        mention.referent = Referent::Everything;
    }
    let is_new_dependency = deed == Deed::Install && !line.verb.ends_with("install");
    mentions.extend((!line.verb.is_empty() && !is_new_dependency).then(|| Mention::thing(Role::Manner, &line.verb)));
    mentions.retain(|_| !is_new_dependency);
    let statement = Statement {
        stance,
        sureness: if line.unsure { Sureness::Unsure } else { Sureness::Sure },
        deed,
        mentions,
        lifetime: Lifetime::ForNow,
        quote: Redacted::new(&line.quote),
    };
    let state = if line.on_hold { State::OnHold } else { State::Fresh };
    Entry { id: line.id, turn: line.turn, origin: Origin::Rules, state, until: line.until, statement }
}

fn has(line: &Line, concept: &str) -> bool {
    line.object
        .items
        .iter()
        .any(|(_, item)| matches!(item, Item::Words(words) if words.iter().any(|word| word == concept)))
}

fn permit(line: &Line) -> Entry {
    let deed = match Deed::from_name(&line.deed) {
        Some(Deed::Create) if has(line, "pr") => Deed::OpenPr,
        Some(Deed::Git) if line.verb == "commit" => Deed::Commit,
        deed => deed.unwrap_or(Deed::Work),
    };
    let mut entry = entry(line, Stance::Permit, deed);
    entry
        .statement
        .mentions
        .extend(line.said.iter().filter(|word| *word == "force").map(|word| Mention::thing(Role::Manner, word)));
    entry
}

fn limit(line: &Line) -> Entry {
    let has_hosts = line.object.items.iter().any(|(_, item)| matches!(item, Item::Host(_)));
    let has_files =
        line.object.items.iter().any(|(_, item)| matches!(item, Item::Path(_) | Item::Glob(..) | Item::FileName(_)));
    let deed = match Deed::from_name(&line.deed).unwrap_or(Deed::Edit) {
        Deed::Read | Deed::Use | Deed::Download | Deed::Connect | Deed::Other if has_hosts || has(line, "web") => {
            Deed::Use
        }
        Deed::Use if has_files && !line.all_but => Deed::Read,
        Deed::Use | Deed::Other if has_files => Deed::Edit,
        Deed::Use | Deed::Other => Deed::Run,
        Deed::Check if !line.object.items.is_empty() => Deed::Run,
        Deed::Git if line.verb == "commit" => Deed::Commit,
        Deed::Create if has(line, "pr") => Deed::OpenPr,
        Deed::Update if ["move", "rename"].contains(&&*line.verb) => Deed::Move,
        Deed::Create if !List::BROAD.has(&line.verb) => Deed::Create,
        deed if deed.changes_files() => Deed::Edit,
        deed => deed,
    };
    let mut entry = entry(line, if line.all_but { Stance::Only } else { Stance::Forbid }, deed);
    // Such a caution lasted for one message.
    if line.all_but && line.temporary && line.unsure {
        entry.statement.stance = Stance::Permit;
        entry.statement.deed = Deed::Read;
    }
    entry
}
