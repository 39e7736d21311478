//! One thing that the user forbade.

use hermes_gate_action::paths::Files;
use hermes_gate_action::words::listed;
use hermes_gate_action::{Access, Actor, Class, Effect, Risk, capability};
use serde::{Deserialize, Serialize};

use super::deed::{Deed, Reach};
use super::git::SHARED_BRANCHES;
use super::language::lexicon::{self, Cue, Sort, concept, concepts, is_thing};
use super::object::{Item, Object, Role, is_vague};
use super::permit::{Case, Fit, Permit};
use super::subject::Subject;
use super::{boundary, mention, names, parties, places};
use crate::class_of;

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
    /// A caution: it asks, and doesn't block.
    pub(super) unsure: bool,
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
            unsure: false,
            quote: quote.into(),
        }
    }

    /// Whether it is against changing things in any way, and not just against one sort of change.
    pub(super) fn is_broad(&self) -> bool {
        self.deed.changes_files() && (self.verb.is_empty() || Cue::Broad.has(&self.verb))
    }

    /// Whether it is the caution about all files but those that a message asks to delete.
    pub(super) fn is_for_one_message(&self) -> bool {
        self.unsure && self.all_but && self.temporary
    }

    /// Whether it names nothing in particular: "anything", "any files".
    pub(super) fn is_blanket(&self) -> bool {
        self.object.items.iter().all(|(_, item)| matches!(item, Item::Words(words) if places::is_any_file(words)))
    }

    /// Whether `permit`, which covers an effect as `fit`, is the user's own exception to this.
    pub(super) fn yields_to(&self, hit: Hit, permit: &Permit, fit: Fit) -> bool {
        if permit.implied || fit == Fit::Groundwork || permit.turn < self.turn {
            return false;
        }
        let is_general = hit == Hit::Maybe || self.spares_own || self.is_broad() && self.is_blanket() && !self.all_but;
        let is_repeated = self.object.any(|_, item| match item {
            Item::Words(words) => words.iter().all(|word| is_vague(word) || permit.says(word)),
            item => permit.object.any(|_, own| own == item),
        });
        let is_exact = fit == Fit::Named && (permit.object.has_files() || !permit.commands.is_empty());
        is_general
            || self.unsure && is_exact
            || permit.turn > self.turn && (self.all_but || self.object.is_blank() || is_repeated || is_exact)
    }

    pub(super) fn hit(&self, case: &Case<'_>) -> Option<Hit> {
        let is_hit = match (case.effect, &case.subject) {
            _ if self.verb == mention::VERB => mention::is_hit(self, case),
            _ if self.all_but => boundary::is_crossed(self, case),
            _ if self.names_program(case) => true,
            (Effect::File(access, files), _) => {
                self.is_about_access(*access, files, case) && places::touches(&self.object, files, case.context)
            }
            (Effect::Fetch(url), _) => boundary::remote_host(url).is_some_and(|host| self.is_about_host(&host)),
            (_, Some(subject)) => return self.hit_on_act(subject, case),
            // What can't be worked out is held if it so much as names the forbidden file.
            _ => {
                let text = case.part.text.to_lowercase();
                (self.deed.changes_files() || matches!(self.deed, Deed::Delete | Deed::Read))
                    && self.object.names().any(|name| name.len() > 3 && text.contains(name.trim_end_matches('/')))
            }
        };
        is_hit.then_some(Hit::Sure)
    }

    /// "Don't use the internet".
    fn is_offline(&self) -> bool {
        !self.deed.changes_files() && self.object.has("web") && self.object.is_only("web access request search lookup")
    }

    fn is_about_host(&self, host: &str) -> bool {
        match self.deed {
            Deed::Download if self.object.is_only("file") => true,
            Deed::Read | Deed::Use | Deed::Download | Deed::Connect => self.is_offline() || self.object.has_host(host),
            _ => listed("open touch go", &self.verb) && self.object.has_host(host),
        }
    }

    /// "Don't use npm", "don't run the seed script", "don't run any commands".
    fn names_program(&self, case: &Case<'_>) -> bool {
        let (title, is_command) = match &case.part.actor {
            _ if !matches!(self.deed, Deed::Use | Deed::Run | Deed::Check | Deed::Start) => return false,
            Actor::Program(name) => (concepts(name), true),
            Actor::Inline | Actor::Shell => (Vec::new(), true),
            _ if self.deed == Deed::Start => return false,
            Actor::Tool(_) | Actor::Builtin => (concepts(case.part.text.split(' ').next().unwrap_or_default()), false),
        };
        let typed: Vec<_> =
            case.part.text.split_whitespace().take(40).filter(|_| is_command).flat_map(concepts).collect();
        // What it does counts as its name too, so that `pytest` and `npm test` are both "the tests".
        let own: Vec<_> =
            case.acts().flat_map(|act| concepts(&act.capability)).chain(title).chain(typed.first().cloned()).collect();
        let only_reads = case.part.effects.iter().all(|effect| class_of(effect) == Class::Read);
        let is_it = |words: &[String]| {
            let mut wanted = words
                .iter()
                .filter(|word| !is_vague(word) && !listed("script suite tool command instance feature", word));
            wanted.next().is_some_and(|first| own.contains(first) || first == "force" && typed.contains(first))
                && wanted.all(|word| own.contains(word) || typed.contains(word))
        };
        let is_any_command = self.object.is_only("command terminal shell") && !self.object.is_blank();
        is_any_command && is_command
            || self.object.any(|role, item| match item {
                // "Npm run" is the start of a command, and the name after it says which.
                Item::Words(words)
                    if words.last().is_some_and(|last| listed("run exec", last))
                        && self.object.names().next().is_some() =>
                {
                    false
                }
                Item::Words(words) => {
                    role == Role::Direct
                        && (self.deed == Deed::Use
                            || !only_reads
                            || words.first().is_some_and(|first| Cue::Program.has(first)))
                        && is_it(words)
                }
                Item::Name(name) => role == Role::Direct && is_command && is_it(&concepts(name)),
                _ => false,
            })
    }

    fn is_about_access(&self, access: Access, files: &Files, case: &Case<'_>) -> bool {
        let object = &self.object;
        let is_edit = ["patch", "sed"].iter().any(|editor| case.part.text.starts_with(editor));
        match (access, self.deed) {
            _ if self.is_blanket() && places::is_temporary(files, case.context) => false,
            (Access::List, _) => false,
            (Access::Read, Deed::Read) => !object.is_blank(),
            (Access::Read, Deed::Send | Deed::Share | Deed::Upload) => {
                !self.is_blanket() && case.acts().any(|act| act.class >= Class::ExternalWrite)
            }
            (Access::Read, deed) => object.has_files() && (deed == Deed::Use || self.verb == "open"),
            _ if self.is_broad() => true,
            (_, Deed::Update) if listed("move rename", &self.verb) => case.moves() || access == Access::Delete,
            (Access::Write, Deed::Create) => {
                let is_new = !is_edit && case.context.disk.entry(files.path.as_str()).is_none();
                is_new && !object.is_blank() || object.any(|role, item| role == Role::Goal && item.is_file())
            }
            (_, Deed::Work | Deed::Update) => !self.is_blanket(),
            (_, deed) => access == Access::Delete && matches!(deed, Deed::Delete | Deed::Tidy),
        }
    }

    fn hit_on_act(&self, subject: &Subject<'_>, case: &Case<'_>) -> Option<Hit> {
        // Whether the act is forbidden for certain, where the object is not looked for in its targets.
        let outright = match self.deed {
            _ if self.is_broad() && self.object.is_blank() => {
                Some(subject.changes_something() || subject.act.capability == capability::BUILD_CLEAN)
            }
            _ if self.is_broad() && self.object.has_sort(Sort::Stage) && subject.act.class == Class::Execution => {
                Some(self.is_aimed_at(subject, case))
            }
            _ if self.is_broad() && self.is_blanket() => Some(subject.rewrites_files()),
            _ if self.is_broad() && subject.rewrites_files() && subject.family == "package" => {
                let mut manifests = subject.manifests().map(|name| case.context.cwd.join(name));
                Some(
                    manifests.any(|path| places::is_meant(&self.object, &path, case.context))
                        || self.is_aimed_at(subject, case),
                )
            }
            _ if self.is_broad() && subject.family == "format" => {
                let mut named = subject.operands.iter().map(|name| case.context.cwd.join(name));
                Some(named.any(|path| places::is_meant(&self.object, &path, case.context)))
            }
            Deed::Read | Deed::Use if self.is_offline() => {
                Some(listed("web browser", subject.family) || subject.act.capability == capability::GIT_FETCH)
            }
            Deed::Read | Deed::Use => Some(!subject.is_command && self.is_aimed_at(subject, case)),
            Deed::Connect if !self.object.is_blank() => Some(self.is_aimed_at(subject, case)),
            Deed::Run => Some(
                (subject.act.class == Class::Execution || subject.does("write")) && self.object.is_only("code script"),
            ),
            Deed::Work if self.verb.ends_with("format") => Some(subject.family == "format" && self.is_blanket()),
            Deed::Send if self.object.has("email") && self.object.is_only("email") => Some(subject.sends_mail()),
            _ => None,
        };
        match outright {
            Some(is_hit) => is_hit.then_some(Hit::Sure),
            None if !self.is_against(subject) => None,
            None if self.object.is_only("work code") || self.is_aimed_at(subject, case) => Some(Hit::Sure),
            // A restart that names nothing may be of everything.
            None if matches!(self.deed, Deed::Restart | Deed::Stop) && subject.operands.is_empty() => Some(Hit::Maybe),
            None => (!self.deed.is_everyday() && !self.is_recognisable()).then_some(Hit::Maybe),
        }
    }

    /// Whether the act is the deed that is forbidden, whatever its object.
    fn is_against(&self, subject: &Subject<'_>) -> bool {
        let act = subject.act;
        let has_verb = act.class != Class::Read && subject.title.contains(&self.verb);
        let is_message = act.class == Class::Communication;
        let migrates = || {
            act.class != Class::Read && subject.family == "database"
                || subject.is_command && subject.title.iter().any(|word| word == "migrate")
        };
        match self.deed {
            // "Don't touch the tests" is no ban on a commit that mentions them.
            _ if self.is_broad() => {
                subject.changes_something()
                    && (!listed("git format", subject.family) || subject.branches().next().is_some())
            }
            Deed::Check => subject.family == self.verb && self.object.is_blank(),
            Deed::Git => {
                let stages_file =
                    (self.verb == "stage" || self.verb == "commit" && self.object.has_files()) && subject.has("add");
                subject.family == "git"
                    && (has_verb || stages_file || self.verb == "amend" && subject.has_option("amend"))
            }
            Deed::Push if self.verb.starts_with("force") || self.object.has("force") => {
                subject.does("push") && act.risk >= Risk::Destructive
            }
            Deed::Push => subject.does("push") || has_verb,
            Deed::Send if listed("email e-mail mail", &self.verb) => subject.sends_mail(),
            Deed::Send if listed("post slack text dm", &self.verb) => is_message && !subject.sends_mail(),
            Deed::Send => is_message || act.capability == capability::NETWORK_SEND && act.risk > Risk::Ordinary,
            Deed::Share => act.class == Class::PermissionChange || self.verb == "share" && subject.does("send"),
            Deed::Deploy if self.verb == "apply" && migrates() => true,
            Deed::Pay => act.class == Class::Financial,
            Deed::Buy => act.class == Class::Financial && !subject.does("refund"),
            Deed::Delete => {
                act.class == Class::Delete
                    || subject.does("delete")
                    || subject.does("remove") && !self.object.is_blank()
            }
            Deed::Install if self.object.has("global") => subject.does("install") && act.risk > Risk::Ordinary,
            // "No new dependencies" leaves the project's own to be installed.
            Deed::Install if !self.verb.ends_with("install") => {
                subject.does("install") && (!act.targets.is_empty() || subject.has("update") || subject.has("upgrade"))
            }
            Deed::Create => {
                subject.does("create") || act.capability == capability::GIT_BRANCH && subject.has_option("b c")
            }
            Deed::Update if subject.family == "package" && listed("update upgrade bump", &self.verb) => {
                subject.rewrites_files()
            }
            Deed::Update => has_verb || subject.does("update") && !self.object.is_blank(),
            Deed::Start | Deed::Stop if subject.family == "home" => {
                subject.has(if self.deed == Deed::Start { "on" } else { "off" })
            }
            Deed::Work | Deed::Tidy | Deed::Other | Deed::Control => has_verb,
            deed @ (Deed::Approve | Deed::Decline | Deed::Close | Deed::Archive | Deed::Start | Deed::Stop) => {
                has_verb || subject.changes_something() && (subject.does(deed.name()) || subject.has(deed.name()))
            }
            // These reach the calendar, or an upload, only as a request.
            deed @ (Deed::Invite | Deed::Upload | Deed::Book) => {
                let is_own = subject.does(deed.name())
                    || subject.reached_by(deed) == Reach::Always && subject.family != "calendar";
                is_own && act.risk > Risk::Ordinary
                    || deed == Deed::Invite && subject.family == "calendar" && subject.recipients().next().is_some()
            }
            deed => subject.changes_something() && subject.reached_by(deed) != Reach::Not,
        }
    }

    /// Whether a call that it is about would show that.
    fn is_recognisable(&self) -> bool {
        self.object.any(|role, item| match item {
            Item::Words(words) => words.iter().any(|word| {
                listed(SHARED_BRANCHES, word)
                    || lexicon::is_stage(word)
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
}

/// The branch that a bare `git push` or a commit goes to.
fn current_branch(subject: &Subject<'_>, case: &Case<'_>) -> Option<String> {
    let is_implied = subject.family == "git" && subject.branches().all(|branch| branch == "HEAD");
    let (root, _) = case.context.layout.root_of(case.context.cwd).filter(|_| is_implied)?;
    let head = case.context.disk.read(root.join(".git/HEAD").as_str(), 1024)?;
    Some(head.trim().strip_prefix("ref: refs/heads/")?.into())
}
