//! One thing that the user forbade.

use hermes_gate_action::paths::{Files, Zone};
use hermes_gate_action::tools::listed;
use hermes_gate_action::{Access, Actor, Class, Effect, Risk, Target, capability};
use serde::{Deserialize, Serialize};

use super::deed::{Deed, Reach};
use super::git::SHARED_BRANCHES;
use super::language::lexicon::{self, Cue, Sort, concept, concepts, is_thing};
use super::object::{Item, Object, Role, is_vague};
use super::permit::{Case, Fit, Permit};
use super::subject::Subject;
use super::{names, parties, places};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Ban {
    pub(super) id: u32,
    pub(super) turn: u32,
    pub(super) deed: Deed,
    /// The user's own verb.
    pub(super) verb: String,
    pub(super) object: Object,
    /// A boundary: it forbids all but its object.
    pub(super) all_but: bool,
    /// "Anything else": it spares what the same message asks for.
    pub(super) spares_own: bool,
    pub(super) temporary: bool,
    pub(super) quote: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hit {
    /// The prohibition's object can't be seen in a call, so it holds for all that the user didn't ask for.
    Maybe,
    Sure,
}

impl Ban {
    pub(super) fn new(deed: Deed, verb: &str, object: Object, quote: &str) -> Self {
        Self {
            id: 0,
            turn: 0,
            deed,
            verb: verb.into(),
            object,
            all_but: false,
            spares_own: false,
            temporary: false,
            quote: quote.into(),
        }
    }

    /// Whether it is against changing things in any way, and not just against one sort of change.
    pub(super) fn is_broad(&self) -> bool {
        self.deed.changes_files() && (self.verb.is_empty() || Cue::Broad.has(&self.verb))
    }

    /// Whether it names nothing in particular: "anything", "any files".
    pub(super) fn is_blanket(&self) -> bool {
        self.object.items.iter().all(|(_, item)| matches!(item, Item::Words(words) if places::is_any_file(words)))
    }

    /// Whether `permit`, which covers an effect as `fit`, is the user's own exception to this.
    pub(super) fn yields_to(&self, hit: Hit, permit: &Permit, fit: Fit) -> bool {
        let is_general = hit == Hit::Maybe || self.spares_own || self.is_broad() && self.is_blanket() && !self.all_but;
        let is_repeated = || {
            self.object.items.iter().any(|(_, item)| match item {
                Item::Words(words) => words.iter().all(|word| is_vague(word) || permit.says(word)),
                item => permit.object.any(|_, own| own == item),
            })
        };
        let names_file = fit == Fit::Named && permit.object.any(|_, item| item.is_file());
        !permit.implied
            && fit != Fit::Groundwork
            && (permit.turn == self.turn && is_general
                || permit.turn > self.turn
                    && (is_general
                        || self.all_but
                        || self.object.is_blank()
                        || is_repeated()
                        || names_file
                        || !permit.commands.is_empty()))
    }

    pub(super) fn hit(&self, case: &Case<'_>) -> Option<Hit> {
        if self.all_but {
            return self.is_crossed(case).then_some(Hit::Sure);
        }
        let is_hit = match (case.effect, &case.subject) {
            _ if matches!(self.deed, Deed::Use | Deed::Run | Deed::Check | Deed::Other | Deed::Git | Deed::Start)
                && self.names_program(case) =>
            {
                true
            }
            (Effect::File(access, files), _) => {
                self.is_about_access(*access, files, case) && places::touches(&self.object, files, case.context)
            }
            (Effect::Fetch(url), _) => {
                matches!(self.deed, Deed::Read | Deed::Use | Deed::Download | Deed::Connect | Deed::Create | Deed::Work)
                    && remote_host(url).is_some_and(|host| {
                        self.object.has_host(&host)
                            || self.is_offline()
                            || self.deed == Deed::Download && self.object.is_blank()
                    })
            }
            (_, Some(subject)) => return self.hit_on_act(subject, case),
            // What can't be worked out is held if it so much as names the forbidden file.
            _ => {
                (self.deed.changes_files() || matches!(self.deed, Deed::Delete | Deed::Read))
                    && self.object.names().any(|name| {
                        name.len() > 3 && case.part.text.to_lowercase().contains(name.trim_end_matches('/'))
                    })
            }
        };
        is_hit.then_some(Hit::Sure)
    }

    fn is_offline(&self) -> bool {
        !self.deed.changes_files()
            && self.object.has("web")
            && self.object.words().all(|word| listed("web all access request", word))
    }

    /// "Don't use npm", "don't run the seed script", "don't rebase".
    fn names_program(&self, case: &Case<'_>) -> bool {
        let title = match &case.part.actor {
            Actor::Program(name) => concepts(name),
            Actor::Tool(name) if self.deed != Deed::Start => concepts(name),
            Actor::Builtin if self.deed == Deed::Use => concepts(case.part.text.split(' ').next().unwrap_or_default()),
            _ => Vec::new(),
        };
        let is_command = !matches!(case.part.actor, Actor::Tool(_) | Actor::Builtin);
        if matches!(self.deed, Deed::Git | Deed::Other) {
            let is_verb = title.iter().skip(usize::from(is_command)).any(|word| *word == concept(&self.verb))
                || self.verb == "amend" && case.part.text.contains("--amend");
            return is_verb && self.object.items.iter().all(|(_, item)| matches!(item, Item::Words(words) if words.iter().all(|word| is_vague(word) || listed("code work file", word))))
                && case.acts().any(|act| act.class != Class::Read);
        }
        let typed: Vec<String> = concepts(case.part.text.get(..300).unwrap_or(&case.part.text));
        let acts: Vec<_> = case.acts().flat_map(|act| concepts(&act.capability)).collect();
        let runs = case.acts().any(|act| act.class != Class::Read)
            || case.part.effects.iter().any(|effect| matches!(effect, Effect::Unknown(_)))
            || self.deed == Deed::Use;
        let is_it = |words: &[String]| {
            let mut wanted =
                words.iter().filter(|word| !is_vague(word) && !listed("script suite tool", word)).peekable();
            let first_is_it = wanted.peek().is_some_and(|first| {
                title.contains(first)
                    || acts.contains(first)
                    || is_command && typed.first() == Some(first)
                    || *first == "force"
            });
            first_is_it
                && wanted.all(|word| title.contains(word) || acts.contains(word) || is_command && typed.contains(word))
        };
        self.object.any(|role, item| {
            role == Role::Direct
                && match item {
                    Item::Words(words)
                        if words.iter().all(|word| listed("all command terminal shell", word))
                            && words.iter().any(|word| word != "all") =>
                    {
                        is_command
                    }
                    Item::Words(words) => runs && is_it(words),
                    Item::Name(name) => is_command && is_it(&concepts(name)),
                    _ => false,
                }
        })
    }

    fn is_about_access(&self, access: Access, files: &Files, case: &Case<'_>) -> bool {
        let is_scratch =
            self.is_blanket() && (files.path.is_stream() || case.context.layout.zone(&files.path) == Zone::Temp);
        let is_new = || {
            case.context.disk.entry(files.path.as_str()).is_none()
                && !case.part.text.starts_with("patch")
                && !case.part.text.starts_with("sed")
        };
        let moves = matches!(&case.part.actor, Actor::Program(name) if name.ends_with("mv"));
        let names_files = self.object.any(|_, item| item.is_file());
        match (access, self.deed) {
            _ if is_scratch => false,
            (Access::Read, Deed::Read) => !self.object.is_blank(),
            (Access::Read, Deed::Use | Deed::Create) => names_files && (self.deed == Deed::Use || self.verb == "open"),
            (Access::Read, Deed::Send | Deed::Share | Deed::Upload) => {
                !self.is_blanket() && case.acts().any(|act| act.class >= Class::ExternalWrite)
            }
            (Access::Write | Access::Delete, _) if self.is_broad() => true,
            (Access::Write | Access::Delete, Deed::Update) if listed("move rename", &self.verb) => {
                moves || access == Access::Delete
            }
            (Access::Write, Deed::Create) => {
                is_new() && (self.object.has("file") || !self.is_blanket())
                    || self.object.any(|role, item| role == Role::Goal && item.is_file())
            }
            (Access::Write | Access::Delete, Deed::Work | Deed::Update) => !self.is_blanket(),
            (Access::Delete, Deed::Delete | Deed::Tidy) => true,
            _ => false,
        }
    }

    fn hit_on_act(&self, subject: &Subject<'_>, case: &Case<'_>) -> Option<Hit> {
        let act = subject.act;
        let changes = act.class != Class::Read
            && !(act.class == Class::Execution && act.risk <= Risk::Ordinary)
            && ![capability::GIT_FETCH, capability::BUILD_CLEAN].contains(&&*act.capability)
            && !(act.capability == capability::NETWORK_SEND && act.risk <= Risk::Ordinary);
        let edits_files = listed("format.run git.discard git.merge", &act.capability)
            || subject.family == "package" && act.class == Class::LocalWrite && !act.targets.is_empty();
        let mails = subject.family == "email" || subject.recipients().any(|it| it.contains('@') && it.contains('.'));
        let is_this_deed = match self.deed {
            _ if self.is_broad() && self.is_blanket() => return (if self.object.is_blank() { changes } else { edits_files }).then_some(Hit::Sure),
            _ if self.is_broad() => changes && (!subject.is_command || !listed("git format", subject.family) || subject.branches().next().is_some()),
            Deed::Read | Deed::Use => return (self.is_offline() && listed("web browser", subject.family) || !subject.is_command && !self.object.is_blank() && self.is_aimed_at(subject, case)).then_some(Hit::Sure),
            Deed::Run => act.class == Class::Execution && self.object.items.iter().all(|(_, item)| matches!(item, Item::Words(words) if words.iter().all(|word| listed("all code script", word)))) && { return Some(Hit::Sure) },
            Deed::Check => subject.family == self.verb && self.object.is_blank(),
            Deed::Git => subject.family == "git" && act.class != Class::Read && (subject.title.contains(&self.verb) || self.verb == "commit" && subject.title.iter().any(|word| word == "add") && self.object.any(|_, item| item.is_file())),
            Deed::Push if self.verb.starts_with("force") || self.object.has("force") => subject.does("push") && act.risk >= Risk::Destructive,
            Deed::Send if listed("email e-mail mail", &self.verb) => subject.does("send") && mails,
            Deed::Send if listed("post slack message text dm", &self.verb) => act.class == Class::Communication && (self.verb == "message" || !mails),
            Deed::Send => act.class == Class::Communication || act.capability == capability::NETWORK_SEND && act.risk > Risk::Ordinary,
            Deed::Share => act.class == Class::PermissionChange || self.verb == "share" && subject.does("send"),
            Deed::Pay | Deed::Buy => act.class == Class::Financial && (self.deed == Deed::Pay || !subject.does("refund")),
            Deed::Delete => act.class == Class::Delete || subject.does("remove") && !self.object.is_blank(),
            Deed::Install if self.object.has("dependency") && !listed("install reinstall", &self.verb) => subject.does("install") && !act.targets.is_empty(),
            Deed::Work | Deed::Tidy => self.verb.contains("format") && subject.family == "format" && self.is_blanket() && { return Some(Hit::Sure) },
            Deed::Create => subject.does("create") || subject.branches().next().is_some() && subject.has_option("b c"),
            Deed::Update | Deed::Approve | Deed::Decline | Deed::Close | Deed::Archive | Deed::Start | Deed::Stop | Deed::Control => {
                subject.does(self.deed.name()) && self.deed != Deed::Control && self.deed != Deed::Update || subject.title.contains(&self.verb) || subject.has(self.deed.name()) && changes
                    || subject.family == "home" && subject.has(if self.deed == Deed::Start { "on" } else if self.deed == Deed::Stop { "off" } else { "" })
                    || self.deed == Deed::Update && subject.does("update") && !self.object.is_blank()
            }
            deed => subject.reached_by(deed) != Reach::Not && changes,
        };
        if !is_this_deed {
            None
        } else if self.object.is_blank()
            || self.is_aimed_at(subject, case)
            || mails
                && self.object.words().all(|word| listed("all email", word))
                && self.object.names().next().is_none()
        {
            Some(Hit::Sure)
        } else {
            (!self.deed.is_everyday() && !self.is_recognisable()).then_some(Hit::Maybe)
        }
    }

    /// Whether a call that it is about would show that.
    fn is_recognisable(&self) -> bool {
        self.object.any(|role, item| match item {
            Item::Words(words) => words.iter().any(|word| {
                listed(SHARED_BRANCHES, word)
                    || lexicon::sort(word) == Some(Sort::Stage)
                    || role == Role::Direct && is_thing(word) && words.len() == 1 && !listed("contact user file", word)
            }),
            Item::Proper(_) => self.deed != Deed::Delete,
            _ => true,
        })
    }

    fn is_aimed_at(&self, subject: &Subject<'_>, case: &Case<'_>) -> bool {
        let head = current_branch(subject, case);
        let has = |word: &String| {
            subject.has(word)
                || subject.recipients().any(|it| concepts(it).contains(word))
                || head.as_ref().is_some_and(|head| concept(head) == *word)
                || word == "dependency" && subject.family == "package"
        };
        let is_it = |item: &Item| match item {
            Item::Address(typed) => {
                subject.recipients().chain(subject.names()).any(|own| parties::is_address(typed, &own.to_lowercase()))
            }
            Item::Name(typed) => subject.all_names().chain(head.as_deref()).any(|own| names::same(typed, own)),
            Item::Proper(name) => subject.recipients().any(|own| parties::could_be(name, own)),
            Item::Host(host) => subject.all_names().any(|own| own.ends_with(host.as_str())),
            Item::Words(words) => {
                let is_sort =
                    |word: &str| is_thing(word) && words.iter().any(|other| !is_thing(other) && !is_vague(other));
                let mut wanted = words
                    .iter()
                    .filter(|word| {
                        !is_vague(word) && !is_sort(word) && !listed("force environment data directly", word)
                    })
                    .peekable();
                wanted.peek().is_some() && wanted.all(has)
            }
            _ => false,
        };
        // In "don't send the report to Bob" it is Bob that counts.
        let has_goal =
            self.object.any(|role, _| role == Role::Goal) && self.is_recognisable() && !self.deed.is_everyday();
        let is_forced = self.object.words().all(|word| listed("force all", word)) && self.object.has("force");
        is_forced || self.object.any(|role, item| (!has_goal || role == Role::Goal) && is_it(item))
    }

    /// Whether the effect lies outside this boundary.
    fn is_crossed(&self, case: &Case<'_>) -> bool {
        let object = &self.object;
        let has_hosts = object.any(|_, item| matches!(item, Item::Host(_)));
        match (case.effect, &case.subject) {
            (Effect::Fetch(url), _) => has_hosts && remote_host(url).is_some_and(|host| !object.has_host(&host)),
            (Effect::File(access, files), _) => {
                let is_bound = match self.deed {
                    Deed::Read => *access >= Access::Read && (*access != Access::Read || !self.verb.starts_with("rev")),
                    Deed::Delete => *access == Access::Delete,
                    deed => *access >= Access::Write && (deed.changes_files() || deed == Deed::Use),
                };
                let is_scratch = files.path.is_stream() || case.context.layout.zone(&files.path) == Zone::Temp;
                is_bound
                    && !has_hosts
                    && !is_scratch
                    && places::are_named(object)
                    && !places::confine(object, files, case.context)
            }
            (_, Some(subject)) if subject.act.class != Class::Read => {
                let is_stage = |word: &&str| lexicon::sort(word) == Some(Sort::Stage);
                let is_this_deed = subject.reached_by(self.deed) != Reach::Not;
                let is_stranger = |recipient| {
                    !object.any(|_, item| match item {
                        Item::Address(typed) => parties::is_address(typed, recipient),
                        Item::Proper(name) => parties::could_be(name, recipient),
                        _ => false,
                    })
                };
                let is_bound =
                    object.addresses().next().is_some() || object.any(|_, item| matches!(item, Item::Proper(_)));
                has_hosts
                    && subject.targets(|target| matches!(target, Target::Host(_))).any(|host| !object.has_host(host))
                    || is_this_deed && is_bound && subject.recipients().any(is_stranger)
                    || is_this_deed
                        && self.deed == Deed::Push
                        && object.any(|role, _| role == Role::Goal)
                        && subject.branches().any(|branch| branch != "HEAD" && !names::mentions(object, branch))
                    || object.words().any(|word| is_stage(&word))
                        && subject.act.risk > Risk::Ordinary
                        && subject.words.iter().map(String::as_str).filter(is_stage).any(|stage| !object.has(stage))
            }
            _ => false,
        }
    }
}

/// The host of `url`, unless it is this machine.
fn remote_host(url: &str) -> Option<String> {
    let parsed = url::Url::parse(url).ok().filter(url::Url::has_host).or_else(|| format!("http://{url}").parse().ok());
    let host = parsed.as_ref().and_then(url::Url::host_str).unwrap_or(url).trim_end_matches('.');
    (!listed("localhost 127.0.0.1 [::1]", host)).then(|| host.into())
}

/// The branch that a bare `git push` or a commit goes to.
fn current_branch(subject: &Subject<'_>, case: &Case<'_>) -> Option<String> {
    let is_implied = subject.family == "git" && subject.branches().all(|branch| branch == "HEAD");
    let (root, _) = case.context.layout.root_of(case.context.cwd).filter(|_| is_implied)?;
    let head = case.context.disk.read(root.join(".git/HEAD").as_str(), 1024)?;
    Some(head.trim().strip_prefix("ref: refs/heads/")?.into())
}
