//! Whom and what a tool's arguments are aimed at.

use serde_json::{Map, Value};

use super::files;
use super::spec::ToolSpec;
use super::work::Work;
use crate::paths::Extent;
use crate::words::{listed, name_words, singular};
use crate::{Access, Call, Class, Context, Effect, Target, Unknown};

/// Arguments nested deeper than this, or with more values, are unknown.
const MAX_DEPTH: usize = 32;
const MAX_TARGETS: usize = 2_000;
/// Later arguments are searched for targets, but not kept as settings.
const MAX_SETTINGS: usize = 256;
/// A longer value is prose, not a name.
const MAX_NAME: usize = 200;

// Each list holds the last word of an argument's name, in the singular.
const CONTENT: &str = "body subject text message content description comment note prompt query question html markdown \
    code summary title caption reason memo context goal string base64 block expression metadata result";
const RECIPIENTS: &str = "to cc bcc recipient attendee invitee guest participant payee beneficiary iban forward";
/// These name a recipient only in a call that sends, shares or pays.
const PARTIES: &str = "target channel chat room conversation email address phone user username member collaborator \
    destination handle contact group grantee principal with";
const URLS: &str = "url uri href link webhook endpoint";
const PATHS: &str = "path file filename filepath directory dir folder source src destination dest";
const ATTACHMENTS: &str = "attachment artifact";
const AMOUNTS: &str = "amount price total cent cost sum";
const BRANCHES: &str = "branch base head";
const SCOPES: &str = "repo repository project namespace cluster database calendar workspace team board";
const NAMES: &str = "id uid number key name slug ref sha arn branch repo repository project namespace \
    environment env cluster context service deployment app instance pod container table database collection bucket \
    charge invoice order ticket issue entity device room area role permission access visibility type level response symbol ticker \
    label state status assignee email channel user username account workflow job version tag replica quantity qty \
    temperature domain zone record pattern flag customer subscription sku item product event host server door light hotel restaurant flight alert";
/// Payment services that count in cents.
const MINOR_UNITS: &str = "stripe square adyen razorpay";

/// The targets of one call's act, and the effects that its paths and URLs have besides.
#[derive(Default)]
pub(super) struct Found {
    pub(super) targets: Vec<Target>,
    pub(super) settings: Vec<(String, String)>,
    pub(super) effects: Vec<Effect>,
}

struct Search<'a> {
    work: &'a Work,
    spec: Option<&'a ToolSpec>,
    tool: Vec<String>,
    /// Whether nothing shows that the tool works on a service's data, and not on this machine's files.
    may_be_local: bool,
    context: Context<'a>,
    found: Found,
    overflow: bool,
}

pub(super) fn find(
    call: &Call,
    work: &Work,
    spec: Option<&ToolSpec>,
    is_inferred: bool,
    context: Context<'_>,
) -> Found {
    let tool = name_words(&call.tool);
    let may_be_local = is_inferred && (work.family() == "tool" || super::split_name(&call.tool).0.is_none());
    let mut search = Search { work, spec, tool, may_be_local, context, found: Found::default(), overflow: false };
    search.fields(&call.args, None, 0);
    if search.overflow {
        search
            .found
            .effects
            .push(Effect::Unknown(Unknown::Arguments("its arguments are too many or too deeply nested".into())));
    }
    search.found
}

/// What an argument holds.
#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Content,
    Recipient,
    Url,
    Path(Access),
    Amount {
        cents: bool,
    },
    Name,
    Branch,
    /// Where the thing lives: a repository, a namespace.
    Scope,
    Other,
}

impl Search<'_> {
    fn role(&self, key: &str) -> Meaning {
        let mapped = |args: fn(&ToolSpec) -> &Option<Vec<String>>| {
            self.spec.and_then(|spec| args(spec).as_ref()).is_some_and(|args| args.iter().any(|arg| arg == key))
        };
        let words: Vec<String> = name_words(key).iter().map(|word| singular(word).into()).collect();
        let last = words.last().map_or("", String::as_str);
        let has = |list: &str| words.iter().any(|word| listed(list, word));
        // `channel_id` and `user_name` hold what `channel` and `user` do.
        let noun = words.iter().rev().find(|word| !listed("id name number", word)).map_or("", String::as_str);
        let class = self.work.class;
        let addressed = matches!(class, Class::Communication | Class::PermissionChange | Class::Financial);

        if mapped(|spec| &spec.recipient_args) {
            Meaning::Recipient
        } else if mapped(|spec| &spec.domain_args) {
            Meaning::Url
        } else if mapped(|spec| &spec.path_args) {
            Meaning::Path(self.own_access(&words))
        } else if mapped(|spec| &spec.action_args) {
            Meaning::Name
        } else if self.work.family() == "home" && listed("domain service", key) {
            Meaning::Other
        } else if listed(CONTENT, last) && key != "context" {
            Meaning::Content
        } else if listed(URLS, last) {
            Meaning::Url
        } else if class != Class::Read && self.work.family() != "file" && !has("from sender reply date time") && {
            let party = listed(PARTIES, noun) || has("to destination") || class == Class::Financial && key == "account";
            // `add_attendee` takes its guest as `email`.
            let joins = self.tool.last().is_some_and(|last| listed(RECIPIENTS, &singular(last)));
            (addressed || joins) && party || listed(RECIPIENTS, last) && (addressed || last != "to")
        } {
            Meaning::Recipient
        } else if listed(ATTACHMENTS, last) || listed(PATHS, last) && has("local media attachment upload output save") {
            Meaning::Path(if has("output save") { Access::Write } else { Access::Read })
        } else if listed(PATHS, last) && self.work.family() == "file" {
            Meaning::Path(self.own_access(&words))
        } else if has(AMOUNTS) && class != Class::Read && !listed("id currency", last) {
            Meaning::Amount { cents: has("cent minor") || self.tool.iter().any(|word| listed(MINOR_UNITS, word)) }
        } else if listed(BRANCHES, noun) && listed("repo tool", self.work.family()) {
            Meaning::Branch
        } else if listed(SCOPES, noun) && !self.is_done_to(noun) {
            Meaning::Scope
        } else if listed(NAMES, last) || listed(PATHS, last) || listed("to target", last) {
            Meaning::Name
        } else {
            Meaning::Other
        }
    }

    /// Whether the tool's name ends in `noun`, as `delete_repository` does in "repo".
    fn is_done_to(&self, noun: &str) -> bool {
        self.tool.last().is_some_and(|last| last.starts_with(noun))
    }

    /// What a tool that works on local files does to the one in the argument `words`.
    fn own_access(&self, words: &[String]) -> Access {
        let tool_has = |list: &str| self.tool.iter().any(|word| listed(list, word));
        let is_source = words.iter().any(|word| listed("source src from old", word));
        match self.work.class {
            Class::Read if tool_has("list tree stat info ls") => Access::List,
            Class::Read | Class::Communication => Access::Read,
            Class::Delete => Access::Delete,
            _ if is_source && tool_has("move rename") => Access::Delete,
            _ if is_source || tool_has("upload attach") => Access::Read,
            _ => Access::Write,
        }
    }

    fn fields(&mut self, fields: &Map<String, Value>, outer: Option<Meaning>, depth: usize) {
        for (key, value) in fields {
            let words = name_words(key);
            let has = |list: &str| words.iter().any(|word| listed(list, word));
            let role = match (outer, self.role(key)) {
                // In `{"name": "Jo", "email": …}` the address counts, and the display name only without one.
                (Some(Meaning::Recipient), _) if has("email address id phone value") => Meaning::Recipient,
                (Some(Meaning::Recipient), Meaning::Name) if fields.len() == 1 => Meaning::Recipient,
                (Some(Meaning::Recipient), Meaning::Name) if has("name type") => Meaning::Other,
                (Some(outer @ Meaning::Path(_)), _) if has("path file") => outer,
                (Some(outer @ Meaning::Amount { .. }), _) if has("value") => outer,
                (_, role) => role,
            };
            if let ("repo", Some(repo), Some(owner)) =
                (&**key, value.as_str(), fields.get("owner").and_then(Value::as_str))
            {
                self.text(&format!("{owner}/{repo}"), role);
                continue;
            }
            if let Some(is_on) = value.as_bool().filter(|_| listed("on enabled active", key)) {
                self.text(if is_on { "on" } else { "off" }, Meaning::Name);
            }
            if self.may_be_local && !matches!(role, Meaning::Path(_)) {
                self.possible_files(value, words.last().is_some_and(|last| listed(PATHS, &singular(last))));
            }
            self.setting(key, value, role);
            self.value(value, role, depth + 1);
        }
    }

    /// Adds the files that `value` may name, so that the guards see them. `is_path` if its argument's name says so.
    fn possible_files(&mut self, value: &Value, is_path: bool) {
        let runs_text = matches!(self.work.class, Class::Execution | Class::Unknown);
        let texts =
            value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str);
        let words =
            texts.flat_map(|text| text.split(move |letter| runs_text && !is_path && " \n\"'(),;".contains(letter)));
        for word in
            words.filter(|word| !word.is_empty() && word.len() <= MAX_NAME && !word.contains("://")).take(MAX_TARGETS)
        {
            let is_hidden = word.starts_with(".env") || word.starts_with("~/") || word.contains("/.");
            let is_there = || self.context.disk.entry(self.context.cwd.join(word).as_str()).is_some();
            if is_hidden
                || is_path && (!word.starts_with('/') || is_there())
                || word.contains('.') && word.len() > 2 && is_there()
            {
                self.file(word, if is_path && !runs_text { self.own_access(&[]) } else { Access::Read });
            }
        }
    }

    fn setting(&mut self, key: &str, value: &Value, role: Meaning) {
        let text = match value {
            _ if self.work.class == Class::Read => return,
            Value::String(text) if role == Meaning::Content || key == "prompt" => text.clone(),
            _ if self.found.settings.len() >= MAX_SETTINGS => return,
            Value::String(text) => text.clone(),
            Value::Array(items) => {
                let texts = items.iter().filter(|item| item.is_string());
                return texts.for_each(|item| self.setting(key, item, role));
            }
            Value::Number(_) | Value::Bool(_) => value.to_string(),
            _ => return,
        };
        self.found.settings.push((key.into(), text));
    }

    fn value(&mut self, value: &Value, role: Meaning, depth: usize) {
        self.overflow |= depth > MAX_DEPTH || self.found.targets.len() + self.found.effects.len() > MAX_TARGETS;
        match value {
            _ if self.overflow => {}
            Value::Object(fields) => self.fields(fields, Some(role), depth),
            Value::Array(items) => items.iter().for_each(|item| self.value(item, role, depth + 1)),
            // Models often pass a list or an object as JSON text.
            Value::String(text) if role != Meaning::Content && text.trim_start().starts_with(['[', '{']) => {
                match serde_json::from_str(text) {
                    Ok(inner) => self.value(&inner, role, depth + 1),
                    Err(_) => self.text(text, role),
                }
            }
            Value::String(text) => self.text(text.trim(), role),
            Value::Number(number) => self.text(&number.to_string(), role),
            Value::Bool(true) if role == Meaning::Recipient => self.found.targets.push(Target::Unreadable),
            Value::Bool(_) | Value::Null => {}
        }
    }

    fn text(&mut self, text: &str, role: Meaning) {
        let class = self.work.class;
        let is_url = text.starts_with("http://") || text.starts_with("https://");
        match role {
            _ if text.is_empty() => {}
            Meaning::Content if class == Class::Communication => {
                // Hermes attaches the file that follows this mark.
                let attached = text.split("MEDIA:").skip(1).filter_map(|rest| rest.split_whitespace().next());
                for path in attached.take(MAX_TARGETS) {
                    self.file(path.trim_matches(['`', '"', '\'']), Access::Read);
                }
            }
            Meaning::Content => {}
            Meaning::Recipient => self.found.targets.extend(recipients(text).take(MAX_TARGETS + 1)),
            Meaning::Amount { cents } => self.found.targets.push(amount(text, cents)),
            _ if is_url => self.url(text),
            Meaning::Url if text.starts_with("data:") => {}
            Meaning::Url
                if self.work.family() == "media" || text.starts_with(['/', '~']) || text.starts_with("file:") =>
            {
                self.found.effects.push(files::address(text, self.context));
            }
            Meaning::Url if !text.contains(':') && text.contains('.') => self.url(&format!("https://{text}")),
            Meaning::Path(access) => self.file(text, access),
            _ if self.is_local(text) => self.file(text, self.own_access(&[])),
            _ if text.len() > MAX_NAME => {}
            Meaning::Other if class != Class::Read && is_email(text) => self.found.targets.extend(recipients(text)),
            Meaning::Branch => self.found.targets.push(Target::Branch(text.into())),
            Meaning::Scope => self.found.targets.push(Target::Remote(text.into())),
            Meaning::Name | Meaning::Url => self.found.targets.push(Target::Name(text.into())),
            Meaning::Other if is_prefixed_id(text) => self.found.targets.push(Target::Name(text.into())),
            Meaning::Other => {}
        }
    }

    /// Whether a value of a remote service's tool can only mean a file on this machine.
    fn is_local(&self, text: &str) -> bool {
        let layout = self.context.layout;
        text.starts_with("~/")
            || crate::paths::AbsPath::new(text).is_some_and(|path| {
                layout.roots.iter().chain(&layout.temp).chain([&layout.home]).any(|folder| path.is_within(folder))
            })
    }

    fn url(&mut self, text: &str) {
        if self.work.class != Class::Read {
            let host = url::Url::parse(text).ok().and_then(|url| url.host_str().map(String::from));
            self.found.targets.push(host.map_or(Target::Unreadable, Target::Host));
        }
        self.found.effects.push(Effect::Fetch(text.into()));
    }

    fn file(&mut self, path: &str, access: Access) {
        let whole = self.tool.iter().any(|word| listed("search grep find directory folder tree", word));
        let extent = if whole && access != Access::Write { Extent::Tree } else { Extent::One };
        self.found.effects.push(files::effect(access, path, extent, self.context));
    }
}

/// `pi_884`, whatever its argument is called.
fn is_prefixed_id(text: &str) -> bool {
    text.split_once('_').is_some_and(|(prefix, id)| {
        (2..=4).contains(&prefix.len())
            && id.chars().all(|c| c.is_ascii_alphanumeric())
            && id.contains(|c: char| c.is_ascii_digit())
    })
}

fn is_email(text: &str) -> bool {
    !text.contains(' ') && text.split_once('@').is_some_and(|(name, host)| !name.is_empty() && host.contains('.'))
}

/// Each recipient in a list such as `Jo <jo@example.com>, email:sam@example.com`.
pub(super) fn recipients(list: &str) -> impl Iterator<Item = Target> {
    let entries = list.split([',', ';', '\n']).map(str::trim).filter(|entry| !entry.is_empty());
    entries.flat_map(|entry| {
        let entry = entry.to_lowercase();
        let addresses = entry.split([' ', '\t', '<', '>', '"']).filter(|word| is_email(word));
        let bare = |address: &str| address.trim_start_matches("mailto:").trim_start_matches("email:").to_owned();
        let mut found: Vec<_> = addresses.map(bare).collect();
        if found.is_empty() {
            found.push(entry);
        }
        found.into_iter().map(Target::Recipient)
    })
}

/// In whole units of the currency, so that it can be held against what the user wrote.
fn amount(text: &str, cents: bool) -> Target {
    match text.parse::<u64>() {
        Ok(sum) if cents => Target::Amount(format!("{}.{:02}", sum / 100, sum % 100)),
        _ => Target::Amount(text.into()),
    }
}
