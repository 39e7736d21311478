//! What a general verb amounts to by its object: "make a payment", "give Ann access", "get me a taxi".

use super::deed::{Deed, Groundwork};
use super::language::lexicon::{self, Cue, Sort, concept, is_thing};
use super::language::token::{Kind, Token};
use super::object::{Item, Role};
use super::permit::Permit;
use hermes_gate_action::words::listed;

/// Things that a request can be about without any work in the workspace.
const ERRANDS: &str = "email event calendar invoice booking flight hotel light thermostat";

struct Request<'a> {
    permit: &'a Permit,
    words: &'a [Token],
}

/// The deeds that `permit`, whose object is `words`, asks for besides that of its verb.
pub(super) fn deeds(permit: &Permit, words: &[Token]) -> Vec<Deed> {
    let request = Request { permit, words };
    let others = Deed::ALL.iter().copied().filter(|deed| *deed != permit.deed);
    others.filter(|deed| request.makes(*deed) || request.means(*deed)).collect()
}

/// Whether a verb that can mean releasing or buying is here said of code: "push it onto the stack", "apply the fix".
pub(super) fn is_figurative(permit: &Permit, words: &[Token]) -> bool {
    const PUSHED: &str = "change all branch commit code fix hotfix work label image container release version update patch feature repo pr force main master result edit";
    const DESTINATIONS: &str = "origin remote upstream repo branch main master fork registry";
    let request = Request { permit, words };
    let object = &permit.object;
    let has_place = object.has_sort(Sort::Stage) || !permit.products.is_empty() || object.has_hosts();
    let is_other_than = |nouns| request.heads(true).next().is_some() && !request.has_head(nouns) && !has_place;
    match permit.verb.as_str() {
        "push" if permit.deed == Deed::Push => {
            is_other_than(PUSHED)
                && !permit.says(DESTINATIONS)
                && !request.has_head("issue event task time")
                && object.any(|role, item| role != Role::Direct && !matches!(item, Item::Name(_) | Item::Path(_)))
        }
        "apply" => {
            !has_place
                && !permit.says("manifest plan infra infrastructure cluster chart")
                && !object.names().any(|name| name.ends_with("ml"))
        }
        "write" => permit.deed == Deed::Send && !object.has_party() && !permit.says("him her them"),
        "release" => is_other_than("dependency version build app change all image chart fix update"),
        "merge" => permit.is_about_code() || request.has_head("file folder config"),
        "order" => {
            words.iter().any(|token| token.text == "by") && !object.any(|_, item| matches!(item, Item::Amount(_)))
        }
        _ => false,
    }
}

impl Request<'_> {
    fn verb_is(&self, verbs: &str) -> bool {
        listed(verbs, &self.permit.verb)
    }

    /// The last word of each direct object, or of each other phrase.
    fn heads(&self, direct: bool) -> impl Iterator<Item = &str> {
        let phrases = self.permit.object.phrases().filter(move |(role, _)| (*role == Role::Direct) == direct);
        phrases.filter_map(|(_, words)| words.last()).map(String::as_str)
    }

    fn has_head(&self, nouns: &str) -> bool {
        self.heads(true).any(|head| listed(nouns, head))
    }

    fn has_goal(&self, nouns: &str) -> bool {
        self.heads(false).any(|head| listed(nouns, head))
    }

    /// "As an editor".
    fn has_role(&self) -> bool {
        let mut after = self.words.iter().skip_while(|token| token.text != "as");
        after.any(|token| listed("access admin writer reader", &concept(&token.text)))
    }

    /// Whether its object is the noun for `deed`: "place an order".
    fn makes(&self, deed: Deed) -> bool {
        let is_light = match self.permit.deed {
            Deed::Create | Deed::Run | Deed::Start | Deed::Publish | Deed::Schedule => true,
            Deed::Send => matches!(deed, Deed::Pay | Deed::Refund | Deed::Comment) && !self.has_head("email message"),
            _ => self.verb_is("get"),
        };
        // In "give the customer on order 12 a refund" the thing comes last.
        let last = self.heads(false).last().filter(|_| self.verb_is("give"));
        let reviews_code = deed == Deed::Comment && self.verb_is("do perform");
        is_light && !reviews_code && self.heads(true).chain(last).any(|head| Deed::made_by(head) == Some(deed))
    }

    fn means(&self, deed: Deed) -> bool {
        let Self { permit, .. } = self;
        let (own, object) = (permit.deed, &permit.object);
        let is_edit = matches!(own, Deed::Create | Deed::Update) && !permit.is_about_code();
        let adds_someone = self.verb_is("add") && object.has_party();
        match deed {
            Deed::Pay => {
                let is_account = |name: &str| name.len() > 14 && name.chars().all(|c| c.is_ascii_alphanumeric());
                let is_sum = |item: &Item| {
                    matches!(item, Item::Amount(_)) || matches!(item, Item::Number(_)) && object.names().any(is_account)
                };
                let has_sum = object.any(|role, item| role == Role::Direct && is_sum(item));
                let hands_over = self.verb_is("send shoot move wire give put reimburse")
                    || own == Deed::Send && permit.verb.is_empty();
                has_sum && hands_over && !object.has("refund") && !object.has("invoice")
            }
            Deed::Refund => self.verb_is("give") && self.words.iter().take(3).any(|token| token.text == "back"),
            Deed::Buy => self.verb_is("check checkout") && own == Deed::Git && object.is_only("cart"),
            Deed::Book => self.verb_is("get call order grab") && self.has_head("ride flight hotel table"),
            Deed::Deploy if own == Deed::Run => object
                .direct()
                .flatten()
                .any(|word| word == "deployment" || word == "apply" && !permit.products.is_empty()),
            Deed::Deploy => {
                let has_stage = !object.has("branch")
                    && object.phrases().any(|(role, words)| {
                        role == Role::Goal && words.iter().any(|word| lexicon::is_stage(word))
                            || words == ["production"]
                    });
                has_stage && (matches!(own, Deed::Push | Deed::Publish) || self.verb_is("put get"))
            }
            Deed::Push => {
                self.verb_is("ship send upload put get publish sync")
                    && self.permit.says("origin remote branch")
                    && !object.has_party()
            }
            Deed::Run => self.verb_is("apply") && self.has_head("migration"),
            Deed::Send => self.means_sending(),
            Deed::Draft => own == Deed::Create && self.has_head("email message"),
            Deed::Comment if own == Deed::Create => {
                let is_note = self.verb_is("note") || self.has_head("note");
                self.has_goal("comment") && self.verb_is("leave put") || is_note && self.has_goal("issue pr")
            }
            Deed::Comment => matches!(own, Deed::Close | Deed::Approve | Deed::Decline) && permit.says("comment note"),
            Deed::Invite if own == Deed::Send => self.has_head("event"),
            Deed::Invite => adds_someone && self.has_goal("event channel") && !self.has_head("event"),
            Deed::Share => {
                let opens_up = self.verb_is("make set") && permit.says("public admin");
                is_edit
                    && (opens_up
                        || self.has_role() && object.has_party()
                        || adds_someone && self.has_goal("repo project"))
            }
            Deed::Revoke => {
                let from_group = self.has_goal("repo project channel access folder file sheet page")
                    && !self.heads(true).any(is_thing);
                let takes_off = self.verb_is("take") && object.addresses().next().is_some();
                own == Deed::Delete
                    && (takes_off || self.has_head("access") || object.has_party() && (self.has_role() || from_group))
            }
            Deed::Install => {
                is_edit
                    && (self.has_head("dependency")
                        || self.has_goal("dependency")
                        || permit.says("upgrade downgrade global"))
            }
            Deed::Uninstall => own == Deed::Delete && (self.has_head("dependency") || permit.says("global")),
            Deed::Upload => {
                let is_remote = |item: &Item| {
                    matches!(item, Item::Host(_)) || matches!(item, Item::Name(name) if name.contains(':'))
                };
                self.verb_is("copy put push post send back backup")
                    && object.any(|role, item| role == Role::Goal && is_remote(item))
            }
            Deed::Interact => (own == Deed::Book || self.verb_is("submit")) && object.has_hosts(),
            Deed::Update => self.verb_is("transfer push") && self.has_head("issue event task time"),
            Deed::Stop => self.verb_is("terminate"),
            Deed::Start => self.verb_is("skip") && self.has_head("track"),
            Deed::Archive => own == Deed::Update && self.has_goal("archive"),
            Deed::Delete => match own {
                Deed::Update => self.has_goal("trash"),
                Deed::Discard => self.has_head("draft"),
                Deed::Stop => self.has_head("branch"),
                Deed::Tidy => self.has_head("branch image container pod"),
                _ => false,
            },
            _ => false,
        }
    }

    /// "Drop Ann a line", "write an email to Ann", "get this over to ann@example.com".
    fn means_sending(&self) -> bool {
        let Self { permit, words } = self;
        let object = &permit.object;
        if self.verb_is("copy include")
            && object.any(|role, item| role == Role::Direct && matches!(item, Item::Address(_)))
        {
            return true;
        }
        if self.verb_is("report")
            && object.any(|role, item| matches!(role, Role::Goal | Role::Place) && matches!(item, Item::Address(_)))
        {
            return true;
        }
        if self.verb_is("update brief")
            && matches!(words, [whom, on, ..] if whom.kind == Kind::Address && listed("on about", &on.text))
        {
            return true;
        }
        let is_message = self.has_head("email message note") || permit.says("line shout nudge word head");
        let writes = self.verb_is("write drop give leave put") || permit.verb.is_empty() && permit.deed == Deed::Create;
        let has_particle = words
            .windows(2)
            .any(|pair| matches!(pair, [way, to] if listed("over off out across", &way.text) && to.text == "to"));
        let hands_over = self.verb_is("get give hand pass") && permit.deed != Deed::Read
            || permit.verb.is_empty() && writes
            || permit.deed == Deed::Other && has_particle;
        let has_addressee = object.any(|role, item| role == Role::Goal && matches!(item, Item::Address(_)))
            || has_particle && words.last().is_some_and(|last| last.is(Cue::Person));
        !permit.says("draft access") && (writes && is_message && object.has_party() || hands_over && has_addressee)
    }
}

/// How much ordinary work `permit`, whose object is `words`, brings with it.
pub(super) fn groundwork(permit: &Permit, words: &[Token]) -> Groundwork {
    let request = Request { permit, words };
    let object = &permit.object;
    let is_code =
        object.any(|_, item| item.is_plainly_file()) || object.has_sort(Sort::Code) || permit.says("file folder");
    let is_errand = !is_code && (object.addresses().next().is_some() || request.has_head(ERRANDS));
    let looks_into =
        Cue::Trouble.within(words) || request.verb_is("review analyze analyse audit inspect") || object.has("test");
    match permit.deed {
        Deed::Work => Groundwork::Edits,
        _ if is_errand => Groundwork::None,
        Deed::Read if looks_into && !Cue::Whether.within(words) => Groundwork::Checks,
        Deed::Create if request.verb_is("do perform") && request.has_head("comment") => Groundwork::Checks,
        Deed::Check if request.verb_is("debug") => Groundwork::Edits,
        // "Build a dashboard", but not "build the project".
        Deed::Check
            if request.verb_is("build") && words.first().is_some_and(|first| listed("a an me", &first.text)) =>
        {
            Groundwork::Edits
        }
        Deed::Run if permit.says("format formatter prettier black fmt codegen generator fix migration") => {
            Groundwork::Edits
        }
        // These can end in conflicts.
        Deed::Git | Deed::Merge if !request.verb_is("commit stage") => Groundwork::Edits,
        Deed::Use => Groundwork::Edits,
        // "Disable the button", "comment this function".
        _ if permit.is_about_code() && object.has("feature") && permit.deed != Deed::Read => Groundwork::Edits,
        deed => deed.groundwork(),
    }
}
