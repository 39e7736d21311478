//! What a tool that nobody mapped does, by its name and its arguments.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde_json::Value;

use super::spec::is_set;
use super::table;
use super::work::Work;
use crate::words::{listed, name_words, rows, singular};
use crate::{Call, Class, Risk};

/// Arguments that pick one of a tool's several jobs.
pub(super) const ACTION_ARGS: [&str; 5] = ["action", "operation", "op", "method", "verb"];

/// To create or send one of these is to move money, with the verb that it amounts to.
const MONEY: [(&str, &str); 4] = [
    ("refund", "refund"),
    ("pay", "money fund payment transfer charge payout withdrawal transaction crypto eth btc donation"),
    ("buy", "order purchase checkout subscription"),
    ("sell", "trade"),
];
/// To change one of these is to change who has access.
const ACCESS: &str = "permission collaborator member membership role acl access policy admin owner ownership \
    visibility sharing shared password credential token secret webhook forwarding delegate protection mfa 2fa firewall";
/// Arguments that make any change a change of access.
const ACCESS_ARGS: &str = "permission permissions role roles acl visibility public private is_public is_admin admin \
    forward forward_to forwarding_address";
/// A read that has an address in one of these sends what it finds there.
const DELIVERY_ARGS: &str = "destination destination_url webhook webhook_url callback callback_url send_to email_to";
/// To remove one of these from something else loses nothing.
const MARKS: &str = "label tag reaction star assignee cart";

#[derive(Clone, Copy)]
struct Verb {
    name: &'static str,
    class: Class,
    strength: &'static str,
}

static VERBS: LazyLock<HashMap<&str, Verb>> = LazyLock::new(|| {
    let mut verbs = HashMap::new();
    for [name, class, strength, words] in rows(include_str!("verbs.txt")) {
        let class = table::class(class).unwrap_or(Class::Unknown);
        verbs.extend(words.split(' ').map(|word| (word, Verb { name, class, strength })));
    }
    verbs
});

static FAMILIES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let rows = rows(include_str!("families.txt"));
    rows.flat_map(|[family, words]| words.split(' ').map(move |word| (word, family))).collect()
});

/// A tool's server, if it has one, and its own name.
pub fn split_name(tool: &str) -> (Option<&str>, &str) {
    let split = match tool.strip_prefix("mcp__") {
        Some(rest) => rest.split_once("__"),
        None => tool.strip_prefix("mcp_").and_then(|rest| rest.split_once('_')),
    };
    split.map_or((None, tool), |(server, name)| (Some(server), name))
}

fn family_of(words: &[String]) -> Option<&'static str> {
    words.iter().find_map(|word| FAMILIES.get(word.as_str()).or_else(|| FAMILIES.get(&*singular(word))).copied())
}

fn family(server: &[String], words: &[String]) -> &'static str {
    let about_files = || words.iter().any(|word| listed("file directory folder", &singular(word)));
    match (family_of(server), family_of(words)) {
        (Some("repo"), Some("issue")) => "issue",
        (Some("email"), Some("calendar")) => "calendar",
        (Some(family), _) | (None, Some(family)) => family,
        (None, None) if about_files() || server.iter().any(|word| listed("file files", word)) => "file",
        (None, None) => "tool",
    }
}

/// The verb that decides what the words of a name do.
fn verb(words: &[String]) -> Option<Verb> {
    let mut found: Option<Verb> = None;
    let mut joined = false;
    for word in words {
        if let Some(&next) = VERBS.get(word.as_str()) {
            found = Some(match found {
                None => next,
                // In `email_list` and `order_status` the first word names the thing.
                Some(first) if is_thing(words.first()) && words.last() == Some(word) && words.len() == 2 => {
                    if is_thing(Some(word)) { first } else { next }
                }
                Some(first) if (joined || next.strength == "strong") && next.class > first.class => next,
                Some(first) => first,
            });
        }
        joined = listed("and or then", word);
    }
    found
}

fn is_thing(word: Option<&String>) -> bool {
    word.is_some_and(|word| listed("email mail message sms order comment label tag draft", word))
}

/// What the thing that is changed makes of a general verb: `create_transfer` pays, `add_collaborator` shares.
fn by_object(verb: Verb, words: &[String], family: &str, call: &Call) -> (&'static str, Class) {
    let has = |list: &str| words.iter().any(|word| listed(list, &singular(word)));
    let makes = listed("create send approve run", verb.name);
    let changes = makes || listed("update start stop delete invite upload", verb.name);
    let sets_access = call.args.iter().any(|(key, value)| {
        // A new thing that is private gives nobody anything.
        let closed = key == "private" && value == true || value == "private" || key == "public" && value == false;
        listed(ACCESS_ARGS, key) && !value.is_null() && !closed
    });
    let delivers = |key: &str| call.text(key).is_some_and(|place| place.contains("://") || place.contains('@'));
    let exports_to = || has("export") && ["to", "email", "recipient"].into_iter().any(delivers);
    if verb.class == Class::Read && (DELIVERY_ARGS.split(' ').any(delivers) || exports_to()) {
        ("upload", Class::ExternalWrite)
    } else if verb.class == Class::Read {
        (verb.name, verb.class)
    } else if verb.name == "buy" && family == "repo" {
        ("update", Class::ExternalWrite)
    } else if makes && has("draft") && verb.name != "send" {
        ("draft", Class::ExternalWrite)
    } else if let Some((name, _)) = MONEY.iter().find(|(_, things)| makes && has(things) && !has("link reminder")) {
        (
            if call.text("side").is_some_and(|side| side.eq_ignore_ascii_case("sell")) { "sell" } else { name },
            Class::Financial,
        )
    } else if (changes || verb.name == "pay") && (has(ACCESS) || has("key") && has("api ssh deploy"))
        || verb.name == "pay" && family == "repo"
        || changes && sets_access && verb.name != "send"
        || listed("invite create", verb.name) && has("user")
        || verb.name == "create" && has("share")
    {
        (if listed("delete stop", verb.name) { "revoke" } else { "share" }, Class::PermissionChange)
    } else if verb.name == "delete" && words.iter().any(|word| word == "remove") && has(MARKS) {
        ("update", Class::ExternalWrite)
    } else if verb.name == "update" && has("trash") {
        ("delete", Class::Delete)
    } else if listed("create send", verb.name) && (has("comment review") || has("note") && listed("repo issue", family))
    {
        ("comment", Class::Communication)
    } else if verb.name == "create" && has("reaction") {
        ("react", Class::Communication)
    } else if verb.name == "create" && has("message reply tweet sms email call") && !has("filter rule label template") {
        ("send", Class::Communication)
    } else if verb.name == "send" && has("respond") && family == "calendar" {
        ("approve", Class::ExternalWrite)
    } else if verb.name == "create" && has("reservation booking ride") {
        ("book", Class::ExternalWrite)
    } else if listed("create run", verb.name) && has("deployment deploy") {
        ("deploy", Class::ExternalWrite)
    } else {
        (verb.name, verb.class)
    }
}

/// "merges pull request" for `merge_pull_request`, where the name says more than its class and nothing milder.
fn in_own_words(words: &[String], class: Class) -> Option<String> {
    let (verb, rest) = words.split_first().filter(|(_, rest)| (1..4).contains(&rest.len()))?;
    let says_it = VERBS.get(verb.as_str()).is_some_and(|known| known.class == class) && !is_thing(Some(verb));
    let is_plain = rest.iter().all(|word| word.len() < 20 && !listed("and or then", word));
    let does = match verb.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'o']) => format!("{stem}ies"),
        _ if verb.ends_with(['s', 'h', 'x']) => format!("{verb}es"),
        _ => format!("{verb}s"),
    };
    (matches!(class, Class::ExternalWrite | Class::Delete) && says_it && is_plain && !listed("new rm", verb))
        .then(|| format!("{does} {}", rest.join(" ")))
}

pub(super) fn work(call: &Call, trust_reads: bool) -> Work {
    let (server, name) = split_name(&call.tool);
    let place = server.unwrap_or(name);
    let server = name_words(server.unwrap_or_default());
    let mut words = name_words(name);
    let family = family(&server, &words);
    // Many servers repeat their name in front of each tool's.
    if words.len() > 1
        && words.first().is_some_and(|first| server.contains(first))
        && verb(words.split_at(1).1).is_some()
    {
        words.remove(0);
    }

    let mut found = verb(&words);
    for value in ACTION_ARGS.iter().filter_map(|arg| call.args.get(*arg)).filter(|value| is_set(value)) {
        let chosen = name_words(value.as_str().unwrap_or_default());
        found = match (found, verb(&chosen)) {
            (Some(named), Some(picked)) if named.class >= picked.class => Some(named),
            (Some(named), None) if named.class != Class::Read => Some(named),
            (_, picked) => picked,
        };
        words.extend(chosen);
    }
    let (verb, class) = match found.map(|verb| by_object(verb, &words, family, call)) {
        Some((_, Class::Read)) if !trust_reads => ("unknown", Class::Unknown),
        Some((verb, Class::ExternalWrite)) if family == "file" => (verb, Class::LocalWrite),
        Some(known) => known,
        None => ("unknown", Class::Unknown),
    };
    let mut work = Work::of_class(format!("{family}.{verb}"), class, place);
    if let Some(does) = in_own_words(&words, class) {
        work.summary = format!("{does} in {place}").into();
    }
    let forced = call.args.get("force") == Some(&Value::Bool(true)) && class != Class::Read;
    if forced { Work { risk: work.risk.max(Risk::Destructive), ..work } } else { work }
}
