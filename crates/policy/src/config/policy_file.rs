//! The files that hold rules: the organisation's, a repository's and a job's, and the same keys in `config.yaml`.

use hermes_gate_action::paths::{AbsPath, Footprint};
use hermes_gate_action::tools::ToolMap;
use hermes_gate_action::{Call, Context};
use serde::Serialize;
use serde_json::Value;

use super::merge::Merged;
use super::yaml::Node;
use super::{AuditConfig, Sources};
use crate::{Layer, Mode, Origin, Rule, RuleSet, Verdict, digest};

const COMMON_KEYS: [&str; 3] = ["rules", "protected_paths", "examples"];
const ORGANISATION_KEYS: [&str; 4] = ["forbidden_modes", "require_sandbox", "require_audit", "phone_server"];
const EXAMPLE_KEYS: [&str; 5] = ["command", "tool", "args", "mode", "verdict"];

/// What the organisation has fixed. Nothing else loosens it.
#[derive(Clone, Debug, Default)]
pub struct Organisation {
    pub rules: RuleSet,
    pub forbidden_modes: Vec<Mode>,
    pub require_sandbox: bool,
    pub require_audit: bool,
    /// The only ntfy server that may be used.
    pub phone_server: Option<String>,
}

impl Organisation {
    /// `mode`, or if that is forbidden the next tighter one that isn't.
    pub fn permitted(&self, mode: Mode) -> Mode {
        let open = Mode::ALL.into_iter().filter(|other| *other <= mode && !self.forbidden_modes.contains(other));
        open.max().unwrap_or(Mode::DenyAll)
    }

    /// The server to use in the place of `chosen`, if that is not the one which it names.
    pub fn phone_server_instead_of(&self, chosen: &str) -> Option<&str> {
        self.phone_server.as_deref().filter(|server| *server != chosen.trim().trim_end_matches('/'))
    }

    /// Overrides the user's settings with what it requires.
    pub(super) fn enforce(&self, merged: &mut Merged) {
        if self.require_sandbox {
            merged.require("sandbox.enabled", true.into());
            merged.require("sandbox.required", true.into());
        }
        if self.require_audit {
            merged.require("audit.enabled", true.into());
            // A small limit would rotate the records away.
            let usual = AuditConfig::default().max_bytes;
            if merged.settings().audit.max_bytes < usual {
                merged.require("audit.max_bytes", usual.into());
            }
        }
    }
}

/// A file that is there, and was read.
#[derive(Clone, Debug)]
pub struct PolicyFile {
    pub path: AbsPath,
    pub layer: Layer,
    /// A repository's allow rules, which count once the user has confirmed `digest`.
    pub proposed: Vec<Rule>,
    /// Of all its rules.
    pub digest: String,
    /// A repository's are given from its own folder.
    pub protected_paths: Vec<String>,
    pub examples: Vec<Example>,
}

/// A call, with the verdict that the file's authors expect.
#[derive(Clone, Debug, Serialize)]
pub struct Example {
    pub line: u64,
    pub call: Call,
    pub mode: Mode,
    pub verdict: Verdict,
}

/// A cause, with its line.
type Fault = (u64, String);

/// All that the policy files say, as they are read one by one.
pub(super) struct Policies<'a> {
    sources: Sources<'a>,
    pub(super) organisation: Organisation,
    /// Those of all other layers.
    pub(super) rules: RuleSet,
    pub(super) files: Vec<PolicyFile>,
}

impl<'a> Policies<'a> {
    pub(super) fn new(sources: Sources<'a>) -> Self {
        Self { sources, organisation: Organisation::default(), rules: RuleSet::default(), files: Vec::new() }
    }

    /// An unknown key is an error, since it may be a misspelt denial.
    pub(super) fn add(&mut self, path: &AbsPath, layer: Layer, node: Node, merged: &mut Merged) {
        let Sources { layout, disk, .. } = self.sources;
        let (footprint, tools) = (Footprint::default(), ToolMap::default());
        let (proposed, protected_paths, examples) = Default::default();
        let mut reader = Reader {
            file: PolicyFile { path: path.clone(), layer, proposed, digest: String::new(), protected_paths, examples },
            context: Context { layout, cwd: layout.start(), disk, footprint: &footprint, tools: &tools },
            organisation: &mut self.organisation,
            rules: &mut self.rules,
        };
        if let Err((line, cause)) = reader.read_keys(node) {
            merged.fail(format!("{path}, line {line}: {cause}"));
        }
        self.files.push(reader.file);
    }
}

/// Reads one file's keys.
struct Reader<'a> {
    file: PolicyFile,
    context: Context<'a>,
    organisation: &'a mut Organisation,
    rules: &'a mut RuleSet,
}

impl Reader<'_> {
    fn read_keys(&mut self, node: Node) -> Result<(), Fault> {
        for (key, line, node) in entries(node, 1, "the file")? {
            let is_organisations = self.file.layer == Layer::Organisation;
            match key.as_str() {
                "rules" => self.read_rules(node, line)?,
                "protected_paths" => self.read_protected(node, line)?,
                // As `config.yaml` has it.
                "guards" => {
                    for (key, line, node) in entries(node, line, "guards")? {
                        if key != "protected_paths" {
                            return Err(unknown(&key, line, &["protected_paths"]));
                        }
                        self.read_protected(node, line)?;
                    }
                }
                "examples" => {
                    let examples = items(node, line).into_iter().map(|(line, node)| example(node, line));
                    self.file.examples = examples.collect::<Result<_, _>>()?;
                }
                "allow" | "ask" | "deny" => return Err((line, format!("`{key}` belongs under `rules:`"))),
                _ if is_organisations => self.read_requirement(&key, node, line)?,
                _ if ORGANISATION_KEYS.contains(&key.as_str()) => {
                    return Err((line, format!("only the organisation's file may set `{key}`")));
                }
                _ => return Err(unknown(&key, line, &COMMON_KEYS)),
            }
        }
        Ok(())
    }

    /// With several such files, each adds to what is required, and the first names the phone's server.
    fn read_requirement(&mut self, key: &str, node: Node, line: u64) -> Result<(), Fault> {
        let organisation = &mut *self.organisation;
        match key {
            "forbidden_modes" => {
                for (line, node) in items(node, line) {
                    match mode(node, line)? {
                        Mode::DenyAll => return Err((line, "denyAll can't be forbidden: no mode is tighter".into())),
                        mode => organisation.forbidden_modes.push(mode),
                    }
                }
            }
            "require_sandbox" => organisation.require_sandbox |= switch(node, line)?,
            "require_audit" => organisation.require_audit |= switch(node, line)?,
            "phone_server" => {
                let server = text(node, line)?;
                if !url::Url::parse(&server).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
                    return Err((line, "expected a URL that begins with http:// or https://".into()));
                }
                organisation.phone_server.get_or_insert(server.trim_end_matches('/').into());
            }
            _ => return Err(unknown(key, line, &[&COMMON_KEYS[..], &ORGANISATION_KEYS].concat())),
        }
        Ok(())
    }

    fn read_rules(&mut self, node: Node, line: u64) -> Result<(), Fault> {
        let (layer, path) = (self.file.layer, self.file.path.clone());
        let own_folder = path.parent().filter(|_| layer == Layer::Repository);
        let folders = own_folder.as_ref().map_or(&self.context.layout.roots[..], std::slice::from_ref);
        let mut ids = String::new();
        for (key, line, node) in entries(node, line, "rules")? {
            let verdict = Verdict::from_word(&key).ok_or_else(|| unknown(&key, line, &["allow", "ask", "deny"]))?;
            for (line, node) in items(node, line) {
                if (layer, verdict) == (Layer::Organisation, Verdict::Allow) {
                    return Err((line, "the organisation's file can ask and deny, but not allow".into()));
                }
                let rule = Rule::parse_in(&text(node, line)?, verdict, folders, self.context)
                    .map_err(|error| (line, error.to_string().trim_end_matches('.').into()))?;
                ids.push_str(&rule.id);
                let id = digest(format!("{path}{}", rule.id), rule.id.len());
                let rule = Rule { id, origin: Origin::File { layer, path: path.clone(), line }, ..rule };
                match (layer, verdict) {
                    (Layer::Organisation, _) => self.organisation.rules.insert(rule),
                    (Layer::Repository, Verdict::Allow) => self.file.proposed.push(rule),
                    _ => self.rules.insert(rule),
                }
            }
        }
        self.file.digest = digest(ids, 32);
        Ok(())
    }

    fn read_protected(&mut self, node: Node, line: u64) -> Result<(), Fault> {
        for (line, node) in items(node, line) {
            // In YAML a lone `~` is null, but among paths it means the home folder.
            let path = if node.is_null() { "~".into() } else { text(node, line)? };
            let is_relative = AbsPath::new(&path).is_none() && !path.starts_with(['~', '$', '%']);
            let folder = self.file.path.parent().filter(|_| is_relative && self.file.layer == Layer::Repository);
            self.file.protected_paths.push(folder.map_or(path.clone(), |folder| format!("{folder}/{path}")));
        }
        Ok(())
    }
}

fn example(node: Node, line: u64) -> Result<Example, Fault> {
    let mut call = Call { tool: String::new(), args: serde_json::Map::new() };
    let (mut chosen, mut verdict) = (Mode::AutoApprove, None);
    for (key, line, node) in entries(node, line, "an example")? {
        match key.as_str() {
            "command" => call = Call::terminal(&text(node, line)?),
            "tool" => call.tool = text(node, line)?,
            "args" => match node.into_value() {
                Value::Object(args) => call.args = args,
                _ => return Err((line, "args must hold `key: value` pairs".into())),
            },
            "mode" => chosen = mode(node, line)?,
            "verdict" => {
                verdict =
                    Some(Verdict::from_word(&text(node, line)?).ok_or((line, "expected allow, ask or deny".into()))?);
            }
            _ => return Err(unknown(&key, line, &EXAMPLE_KEYS)),
        }
    }
    match verdict.filter(|_| !call.tool.is_empty()) {
        Some(verdict) => Ok(Example { line, call, mode: chosen, verdict }),
        None => Err((line, "an example needs a `command` or a `tool`, and a `verdict`".into())),
    }
}

/// The keys come in lower case, with `_` between their words.
fn entries(node: Node, line: u64, what: &str) -> Result<Vec<(String, u64, Node)>, Fault> {
    match node {
        Node::Map(entries) => {
            let usual = |key: String| key.trim().to_lowercase().replace(['-', ' '], "_");
            Ok(entries.into_iter().map(|(key, line, node)| (usual(key), line, node)).collect())
        }
        _ if node.is_null() => Ok(Vec::new()),
        _ => Err((line, format!("{what} must hold `key: value` pairs"))),
    }
}

/// A single value counts as a list of one.
fn items(node: Node, line: u64) -> Vec<(u64, Node)> {
    match node {
        Node::List(items) => items,
        _ if node.is_null() => Vec::new(),
        _ => vec![(line, node)],
    }
}

fn text(node: Node, line: u64) -> Result<String, Fault> {
    match node {
        // Without the space after it, YAML joins a dash to the entry above.
        Node::Value(Value::String(text)) if text.starts_with('-') => {
            Err((line, "put a space after each `-` of a list".into()))
        }
        Node::Value(Value::String(text)) => Ok(text.trim().into()),
        Node::Value(Value::Null) => Err((line, "an entry is empty".into())),
        Node::Value(other) => Ok(other.to_string()),
        Node::Map(_) | Node::List(_) => {
            Err((line, "expected one line of text; put it in quotes if it holds `: `".into()))
        }
    }
}

fn switch(node: Node, line: u64) -> Result<bool, Fault> {
    match text(node, line)?.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err((line, "expected true or false".into())),
    }
}

fn mode(node: Node, line: u64) -> Result<Mode, Fault> {
    text(node, line)?.parse().map_err(|cause| (line, cause))
}

fn unknown(key: &str, line: u64, known: &[&str]) -> Fault {
    let key: String = key.chars().take(64).collect();
    let nearest = known.iter().min_by_key(|known| strsim::levenshtein(known, &key)).unwrap_or(&"");
    (line, format!("`{key}` is not a known key. Did you mean `{nearest}`?"))
}
