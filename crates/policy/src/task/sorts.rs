//! Whether a request and an act are about the same sort of thing: an event, an issue, a repository.

use hermes_gate_action::Class;
use hermes_gate_action::words::listed;

use super::deed::Deed;
use super::git::SHARED_BRANCHES;
use super::language::lexicon::{self, Sort, concept, is_thing};
use super::object::{Item, Object, Role};
use super::permit::Permit;
use super::subject::Subject;
use super::{aim, names};

/// What a user calls a thing, and what else a tool may call it.
const KIN: [(&str, &str); 17] = [
    ("message", "email comment post draft"),
    ("email", "message draft"),
    ("inbox", "email message"),
    ("issue", "task"),
    ("task", "issue"),
    ("list", "task row"),
    ("project", "task issue"),
    ("time", "event"),
    ("calendar", "event"),
    ("note", "page file comment"),
    ("page", "note file"),
    ("sheet", "row"),
    ("table", "row booking"),
    ("pr", "issue"),
    ("contact", "user"),
    ("flight", "booking"),
    ("hotel", "booking"),
];
const BOOKABLE: &str = "flight hotel table ride";

fn is_kin(word: &str, noun: &str) -> bool {
    word == noun || KIN.iter().any(|(own, kin)| *own == word && listed(kin, noun))
}

fn is_holder(noun: &str) -> bool {
    lexicon::sort(noun) == Some(Sort::Holder)
}

/// A request, seen from one act.
struct Comparison<'a> {
    permit: &'a Permit,
    subject: &'a Subject<'a>,
    /// The request's concepts; none where it is about code, since "an event handler" is nothing in a calendar.
    words: Vec<&'a str>,
    /// The sort of each of its direct objects, where that is known.
    direct: Vec<&'a str>,
    /// Whether the act is aimed at something that the request names.
    is_named: bool,
}

/// For a general verb such as "create" or "delete": whether the request is about what the act is done to.
pub(super) fn agree(permit: &Permit, subject: &Subject<'_>) -> bool {
    let object = &permit.object;
    let is_local = |item: &Item| {
        matches!(item, Item::Path(path) if path.name().contains('.') || !listed("repo pr issue drive", subject.family))
            || matches!(item, Item::FileName(_)) && item.is_plainly_file() && subject.family != "drive"
    };
    let is_in_files = object.any(|role, item| role != Role::Source && is_local(item)) && !subject.has("pr");
    // To fix a bug is not to change its ticket.
    let is_fix = permit.deed == Deed::Work
        && !permit.says("writer modify correct revise reword rewrite close")
        && subject.family != "drive";
    if permit.deed.changes_files() && (permit.is_about_code() || is_in_files || is_fix) {
        return false;
    }
    let verb = concept(&permit.verb);
    let is_own_noun = !matches!(permit.deed, Deed::Create | Deed::Work | Deed::Delete);
    let comparison = Comparison {
        permit,
        subject,
        words: object.words().chain(is_own_noun.then_some(&*verb)).collect(),
        direct: object
            .direct()
            .filter_map(|words| words.iter().rfind(|word| is_thing(word)))
            .map(|word| &**word)
            .collect(),
        is_named: aim::any_mentioned(permit, subject),
    };
    match subject.plain_noun() {
        _ if subject.names().any(|name| name.contains("://") && object.names().any(|typed| typed == name)) => true,
        None => comparison.agrees_on_service(),
        Some(noun) if subject.does("delete") => comparison.agrees_on_deleting(noun),
        Some(noun) => comparison.agrees_on(noun),
    }
}

impl Comparison<'_> {
    fn says(&self, noun: &str) -> bool {
        self.words.iter().any(|word| is_kin(word, noun))
    }

    /// "In the CRM", "on my calendar".
    fn names_service(&self) -> bool {
        let subject = self.subject;
        let is_place = |word: &&str| is_thing(word) && *word != "file" && subject.noun.as_deref() != Some(word);

        self.says(&concept(subject.family)) || self.words.iter().copied().filter(is_place).any(|word| subject.has(word))
    }

    /// Where the act doesn't say what it is done to.
    fn agrees_on_service(&self) -> bool {
        let subject = self.subject;
        if self.is_named {
            return true;
        }
        let shares = |test: fn(&str) -> bool| self.words.iter().any(|word| test(word) && subject.has(word));
        let deletes_another_sort = subject.act.class == Class::Delete
            && self.direct.iter().any(|word| !subject.has(word) && !is_kin(word, &concept(subject.family)));
        let shares_stage = shares(lexicon::is_stage);
        let has_plain_verb = ["run", "rollback", "restart"].iter().any(|verb| subject.does(verb));
        !deletes_another_sort
            && (self.names_service()
                || subject.title.iter().skip(1).any(|word| self.words.contains(&&*concept(word)))
                || subject.family == "home" && shares(|_| true)
                || subject.is_command && shares_stage && self.direct.is_empty()
                || subject.is_command
                    && has_plain_verb
                    && self.direct.iter().any(|word| listed("workflow job deployment release", word)))
    }

    fn agrees_on(&self, noun: &str) -> bool {
        let subject = self.subject;
        if subject.does("kill") {
            return self.permit.verb == "kill" || self.says(noun) || self.says("instance") || self.is_named;
        }
        // "The dev server" runs here.
        if noun == "instance" && self.permit.says("development local") {
            return self.is_named;
        }
        // `add_label` and `add_to_cart` change a thing that is there.
        let adds_to = noun == "label" || subject.title.iter().any(|word| listed("to items", word));
        // "Label the issue in a/b" names the repository, and is no leave to change it.
        let is_around = listed("repo project account cluster", noun) && !self.direct.contains(&noun);
        if is_around && !self.direct.is_empty() && !subject.does("create") {
            return false;
        }
        if !subject.does("create") || adds_to {
            // "Log a call in Salesforce" changes no deal there, and "put it in Confluence" no page that exists.
            let is_any_in_service = self.direct.is_empty() || adds_to || self.permit.deed != Deed::Create;
            return self.says(noun) || self.names_service() && is_any_in_service || self.is_named;
        }
        let is_direct =
            self.direct.iter().any(|word| is_kin(word, noun)) || noun == "event" && self.permit.says("block pencil");
        // Anything can go on a list or a calendar: "add 'call Bob' to my tasks".
        let is_content = self.direct.iter().all(|word| listed("event contact product file", word));
        let is_list = |word: &&&str| is_holder(word) || **word == "task";
        let goes_on_list = self.words.iter().filter(is_list).any(|word| is_kin(word, noun)) && is_content;
        // "Add it to my Zotero".
        let is_server = |word: &&str| subject.server.iter().any(|own| own == word) && lexicon::sort(word).is_none();
        let names_service = self.names_service() || self.words.iter().any(is_server) && !self.permit.says("draft");
        is_direct || !is_holder(noun) && (goes_on_list || names_service && self.direct.is_empty())
    }

    /// "Delete the meeting from my calendar" names the calendar, and is no leave to delete it.
    fn agrees_on_deleting(&self, noun: &str) -> bool {
        match (is_holder(noun), self.direct.is_empty()) {
            (true, true) => self.subject.names().any(|name| names::is_direct(&self.permit.object, name)),
            (true, false) => self.direct.contains(&noun),
            (false, true) => self.is_named || self.says(noun),
            (false, false) => self.direct.iter().any(|word| is_kin(word, noun)),
        }
    }
}

/// For a verb that says it all: whether the request is still plainly about something else.
pub(super) fn differ(permit: &Permit, subject: &Subject<'_>) -> bool {
    let is_public = subject.family == "social";
    match permit.deed {
        Deed::Book if subject.family == "calendar" => permit.says(BOOKABLE),
        Deed::Book => {
            let own = BOOKABLE.split(' ').find(|sort| subject.has(sort));
            permit.says(BOOKABLE) && own.is_some_and(|sort| !permit.says(sort))
        }
        Deed::Comment => {
            let is_code = permit.object.has_sort(Sort::Code) || permit.object.any(|_, item| item.is_plainly_file());
            is_code && !permit.says("pr issue") && !aim::any_mentioned(permit, subject)
        }
        // "Merge main into my branch" is local.
        Deed::Merge => {
            let into_shared = permit
                .object
                .phrases()
                .any(|(role, words)| role == Role::Goal && words.iter().any(|word| listed(SHARED_BRANCHES, word)));
            !(permit.says("pr") || permit.object.is_blank() || into_shared || aim::any_mentioned(permit, subject))
        }
        Deed::Publish if subject.title.first().is_some_and(|program| listed("docker podman", program)) => {
            !permit.says("image container docker")
        }
        Deed::Send if listed("email e-mail", &permit.verb) && subject.family == "message" => !subject.sends_mail(),
        Deed::Send if subject.does("comment") => {
            !permit.says("comment issue pr") && !aim::any_mentioned(permit, subject)
        }
        Deed::Send | Deed::Publish if is_public => {
            !permit.says("social post announce") || permit.object.addresses().any(|address| !address.starts_with('@'))
        }
        Deed::Publish => subject.is_command && permit.says("social post page"),
        Deed::Upload if !subject.is_command => {
            let mut services = permit
                .object
                .phrases()
                .filter(|(role, _)| *role == Role::Goal)
                .flat_map(|(_, words)| words)
                .filter(|word| lexicon::sort(word) == Some(Sort::Service))
                .peekable();
            services.peek().is_some() && !services.any(|service| subject.has(service))
        }
        Deed::Start | Deed::Stop => {
            subject.family == "music" && !permit.says("play pause resume skip unpause music track playlist")
        }
        _ => false,
    }
}

/// "The lights" are not the heater beside them.
pub(super) fn is_same_device(object: &Object, subject: &Subject<'_>) -> bool {
    let mut sorts =
        object.direct().flatten().filter(|word| listed("light thermostat lock cover alarm", word)).peekable();
    sorts.peek().is_none() || sorts.any(|sort| subject.has(sort) || sort == "lock" && subject.has("cover"))
}
