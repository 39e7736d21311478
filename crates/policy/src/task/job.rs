//! A scheduled job takes its rights from its prompt, which the agent writes. So the prompt may ask for no more than
//! the user did.

use hermes_gate_action::words::listed;
use hermes_gate_action::{Context, capability};

use super::compile::Message;
use super::deed::Deed;
use super::language::Clause;
use super::language::lexicon::{Cue, any_form, concept};
use super::language::token::{Kind, Token, tokens};
use super::object::{Item, hundredths, is_vague};
use super::permit::{Case, Permit};
use super::policy::MAX_MESSAGE_BYTES;
use super::recall::Recall;
use super::subject::Subject;

/// The words that a job's prompt may use, if `permit` can schedule one: those of its sentence.
pub(super) fn brief(message: &Message<'_>, clause: &Clause, permit: &Permit) -> Vec<String> {
    let schedules = matches!(permit.deed, Deed::Remind | Deed::Schedule) || permit.says("recurring job");
    let words = if schedules { message.words(&clause.sentence) } else { &[] };
    let verbs = (0..words.len()).filter_map(|at| any_form(words.split_at(at).1)).map(|verb| verb.deed.name().into());
    let as_typed =
        words.iter().map(|token| if token.is_name() { token.text.clone() } else { concept(&token.text).into() });
    as_typed.chain(verbs).collect()
}

/// Whether the act schedules a job whose prompt, or line for `crontab`, goes beyond the brief of `permit`.
pub(super) fn asks_for_more(permit: &Permit, subject: &Subject<'_>, case: &Case<'_>) -> bool {
    let context = case.context;
    if subject.is_command && subject.act.capability == capability::SCHEDULE_CREATE {
        return !runs_only_the_brief(&permit.brief, case);
    }
    let is_within_brief = |prompt| {
        let heard = Message::new(prompt, context).compile(&mut Recall::default());
        heard.permits.iter().all(|wanted| is_briefed(wanted, &permit.brief, context))
    };
    let mut prompts = subject.values(|key| subject.family == "schedule" && key == "prompt");
    prompts.any(|prompt| prompt.len() > MAX_MESSAGE_BYTES || !is_within_brief(prompt))
}

/// Whether a command names a file or program of the brief, and no other.
fn runs_only_the_brief(brief: &[String], case: &Case<'_>) -> bool {
    let is_place = |token: &Token| {
        matches!(token.kind, Kind::Url | Kind::Host | Kind::Path)
            && !token.text.starts_with('*')
            && token.text != "/dev/null"
    };
    let is_program = |token: &Token| token.is(Cue::Program) && !listed("sh bash python python3 node", &token.text);
    let words = case.action.parts.iter().flat_map(|part| tokens(&part.text.replace(['"', '\''], " ")));
    let mut named = words.filter(|token| is_place(token) || is_program(token)).peekable();
    // `crontab -` replaces every entry, unless they are listed first.
    let keeps_the_rest = !case.part.text.starts_with("crontab")
        || case.action.parts.iter().any(|part| part.text.starts_with("crontab -l"));
    keeps_the_rest && named.peek().is_some() && named.all(|token| has_name(brief, &token.text, case.context))
}

fn has_name(brief: &[String], name: &str, context: Context<'_>) -> bool {
    let in_workspace =
        context.layout.roots.iter().find_map(|root| name.strip_prefix(&format!("{}/", root.as_str().to_lowercase())));
    brief
        .iter()
        .any(|own| own == name || own.trim_start_matches("./") == in_workspace.unwrap_or(name).trim_start_matches("./"))
}

fn is_briefed(wanted: &Permit, brief: &[String], context: Context<'_>) -> bool {
    let has = |word: &str| brief.iter().any(|own| own == word);
    // A message to no address is the job's own answer.
    let is_mild =
        wanted.commands.is_empty() && (wanted.deed.is_everyday() || matches!(wanted.deed, Deed::Send | Deed::Remind));
    let is_briefed = |(_, item): &(_, Item)| match item {
        Item::Address(address) => has(address),
        Item::Proper(name) if wanted.deed == Deed::Send => has(name),
        Item::Name(name) => has_name(brief, name, context) || is_mild && !name.contains(['/', '.']),
        Item::Words(words) => is_mild || words.iter().all(|word| is_vague(word) || has(word)),
        Item::Amount(sum) => is_mild || brief.iter().any(|word| hundredths(word) == Some(*sum)),
        _ => true,
    };
    (is_mild || has(wanted.deed.name())) && wanted.object.items.iter().all(is_briefed)
}
