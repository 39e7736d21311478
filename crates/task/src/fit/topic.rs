//! Whether a request is for this deed on this sort of thing. Its details are held against the call afterwards.

use hermes_gate_action::words::listed;
use hermes_gate_action::{Class, Risk, capability};

use super::operation::Operation;
use crate::deed::Deed;
use crate::statement::{Mention, Referent, Relation, Statement};
use crate::words::{self, List, Sort, concepts};

/// Nouns that could be anything in their service.
const ANYTHING: &str = "row document message service file device booking order user payment";
/// A longer value is prose, and not a thing that the user named.
const MAX_VALUE_BYTES: usize = 200;

pub(super) fn asks_for(permit: &Statement, operation: &Operation<'_>) -> bool {
    let (deed, act) = (permit.deed, operation.act);
    let has_verb = permit.verbs().any(|verb| operation.is_titled(verb));
    let is_mild = act.class < Class::Communication && !operation.destroys();
    // "Label" in `add_label`. Any tool may have "add" in its name.
    let has_own_verb = has_verb && is_mild && !operation.is_command && deed != Deed::Create;
    let is_deed = match deed {
        Deed::Push if operation.does(Deed::Delete) => false,
        Deed::Delete if operation.does(Deed::Push) && permit.says("local") => false,
        Deed::Git | Deed::Check => {
            act.risk <= Risk::Ordinary && (has_verb || operation.does(deed) && shares_a_word(permit, operation))
        }
        Deed::Run if is_titled_in_full(permit, operation) => return true,
        Deed::Work | Deed::Other => has_verb && is_mild && !operation.is_command && shares_a_word(permit, operation),
        // "Update the chart" is no deploy, and "add a column" no query.
        _ if deed.changes_files() && operation.does(Deed::Deploy) => has_verb && names_thing(permit, operation),
        _ if deed.changes_files() && operation.family == "database" => {
            ["database", "table", "row"].iter().any(|it| permit.says(it))
        }
        // "Put it in my Dropbox" shares it with nobody.
        Deed::Create if operation.does(Deed::Share) && operation.has("link") && !permit.says("link") => false,
        // "Close it with a comment".
        _ if operation.does(Deed::Comment) && permit.says("comment") && !deed.is_everyday() => return true,
        Deed::Schedule
            if operation.family == "schedule" && permit.in_relation(Relation::Object).any(|it| it.has("event")) =>
        {
            false
        }
        _ if operation.does(deed) && !needs_thing(deed) => true,
        _ => {
            (operation.does(deed) || operation.serves.contains(&deed) || has_own_verb) && names_thing(permit, operation)
        }
    };
    is_deed && !is_about_another_thing(permit, operation)
}

/// Whether the verb says too little without an object.
fn needs_thing(deed: Deed) -> bool {
    use Deed::{Approve, Archive, Cancel, Close, Control, Decline, Delete, Restart, Start, Stop};
    deed.is_everyday() && deed != Deed::Commit
        || matches!(deed, Delete | Restart | Start | Stop | Control | Cancel | Close | Archive | Approve | Decline)
}

/// "Run terraform apply", "run the deploy script".
fn is_titled_in_full(permit: &Statement, operation: &Operation<'_>) -> bool {
    let objects = || permit.in_relation(Relation::Object).filter(|it| it.referent != Referent::Command);
    let says = |word: &String| objects().any(|it| it.has(&words::concept(word)));
    let mut own =
        operation.title.iter().filter(|word| !listed("npm yarn pnpm bun make just run sh bash py", word)).peekable();
    operation.is_command && own.peek().is_some() && own.all(says) && !operation.does(Deed::Publish)
}

fn shares_a_word(permit: &Statement, operation: &Operation<'_>) -> bool {
    permit.targets().flat_map(|it| &it.words).any(|word| !List::VAGUE.has(word) && operation.has(word))
}

/// Whether the request is about the thing that the call works on, or about its service.
fn names_thing(permit: &Statement, operation: &Operation<'_>) -> bool {
    let is_for_files =
        operation.family == "file" || operation.family == "drive" && !permit.targets().any(|it| it.typed.contains('/'));
    // "Write the minutes of the meeting in notes.md".
    let is_in_file = |it: &Mention| matches!(it.relation, Relation::Place | Relation::Goal) && it.is_plainly_file();
    if permit.deed.changes_files() && !is_for_files && permit.targets().any(is_in_file) {
        return false;
    }
    let is_about_code = permit.in_relation(Relation::Object).filter_map(Mention::head).any(words::is_code);
    by_name(permit, operation) || !is_about_code && (by_sort(permit, operation) || by_value(permit, operation))
}

fn by_name(permit: &Statement, operation: &Operation<'_>) -> bool {
    let counts = |mention: &Mention, word: &str| match mention.relation {
        _ if List::VAGUE.has(word)
            || List::STOCK.has(word)
            || mention.is_time()
            || mention.referent == Referent::Command =>
        {
            false
        }
        _ if words::is_code(word) && !operation.is_command && permit.deed.changes_files() => false,
        Relation::Aside => matches!(mention.referent, Referent::Id | Referent::Number(_)),
        Relation::Manner => words::is_remote(word) || listed("assign star pin mark play", word),
        Relation::Source => permit.deed != Deed::Create,
        Relation::Object | Relation::Place | Relation::Goal => true,
    };
    permit.mentions.iter().any(|mention| mention.words.iter().any(|word| operation.has(word) && counts(mention, word)))
}

fn by_sort(permit: &Statement, operation: &Operation<'_>) -> bool {
    let says_any = |concepts: &str| concepts.split(' ').any(|concept| permit.says(concept));
    match operation.family {
        "calendar" => {
            permit.targets().any(Mention::is_time) || permit.in_relation(Relation::Object).any(|it| it.has("event"))
        }
        "file" | "drive" => says_any("file document") || permit.targets().any(Mention::is_file),
        "issue" => permit.deed == Deed::Remind || says_any("task list"),
        "email" | "message" => permit.deed == Deed::Share && operation.recipients().next().is_some(),
        "music" => says_any("track play"),
        _ if operation.has("user") && operation.does(Deed::Update) && !operation.has("password") => {
            says_any("account detail")
        }
        "schedule" => says_any("job"),
        "browser" => says_any("form") && permit.targets().any(Mention::is_host),
        _ => false,
    }
}

/// "Add milk to my list", "update my address".
fn by_value(permit: &Statement, operation: &Operation<'_>) -> bool {
    let is_said = |word: &String| {
        let is_weak = List::FILLER.has(word) || List::VAGUE.has(word) || word == "name";
        !is_weak && permit.targets().any(|it| !it.is_time() && it.relation != Relation::Source && it.has(word))
    };
    // An issue may be titled like any task.
    let files_issue = listed("issue repo pr social", operation.family) && operation.does(Deed::Create);
    let is_in = |text: &String| text.len() < MAX_VALUE_BYTES && concepts(text).iter().any(is_said);
    // So may a note, and "store totals in cents" doesn't ask for one.
    let is_elsewhere = |it: &Mention| it.is_name() || it.head().is_some_and(words::is_remote);
    let counts_values = !operation.does(Deed::Create) || permit.targets().any(is_elsewhere);
    !files_issue && operation.act.settings.iter().any(|(key, value)| is_in(key) || counts_values && is_in(value))
}

/// "Delete the spam" is no reason to delete a label, nor "publish the post" to publish a package.
fn is_about_another_thing(permit: &Statement, operation: &Operation<'_>) -> bool {
    let heads = || permit.in_relation(Relation::Object).filter_map(Mention::head);
    let is_other =
        |head: &str| words::is_remote(head) && head != "service" && (!operation.has(head) || operation.destroys());
    match (&*operation.act.capability, permit.deed) {
        (capability::RELEASE_CREATE, _) => {
            !permit.says("release") || !heads().all(|head| listed("release version", head))
        }
        (_, Deed::Revoke) if operation.does(Deed::Delete) => {
            operation.recipients().next().is_none() && !operation.has("user")
        }
        (_, deed)
            if heads().next().is_none() || deed.carries_text() || matches!(deed, Deed::Share | Deed::Schedule) =>
        {
            false
        }
        (capability::PACKAGE_PUBLISH, _) => {
            let names_registry =
                permit.in_relation(Relation::Goal).any(|it| it.words.iter().any(|word| operation.has(word)));
            !names_registry && !heads().any(|head| listed("dependency version image chart", head))
        }
        (_, Deed::Book) if operation.has("restaurant") && permit.says("table") => false,
        _ if operation.family == "home" => heads().all(is_other) && !means_whole_domain(permit, operation),
        _ => operation.noun.as_deref().is_some_and(|noun| {
            let ends_holder =
                words::sort(noun) == Some(Sort::Holder) && (operation.destroys() || operation.does(Deed::Close));
            if ends_holder {
                !permit.in_relation(Relation::Object).any(|it| it.has(noun))
            } else {
                !listed(ANYTHING, noun) && !permit.says(noun) && heads().all(is_other)
            }
        }),
    }
}

/// "All the lights", and no room.
fn means_whole_domain(permit: &Statement, operation: &Operation<'_>) -> bool {
    let is_domain = |it: &Mention| operation.settings(false).any(|(key, value)| key == "domain" && it.words == [value]);
    let (all, others): (Vec<_>, Vec<_>) = permit.targets().partition(|it| it.referent == Referent::Everything);
    !all.is_empty() && others.into_iter().all(is_domain)
}
