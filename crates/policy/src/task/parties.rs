//! Whether an act goes to the people, and moves the sum, that the user named.

use hermes_gate_action::words::{listed, name_words};
use hermes_gate_action::{Class, Target};

use super::aim;
use super::deed::Deed;
use super::language::lexicon::{concept, concepts};
use super::names::same;
use super::object::{Item, Object, Role, hundredths, is_telling};
use super::permit::{Fit, Permit};
use super::subject::Subject;

/// Whether the user's `typed` address is the call's `recipient`. Letters that only look alike differ.
pub(super) fn is_address(typed: &str, recipient: &str) -> bool {
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    let is_phone =
        |text: &str| digits(text).len() > 6 && text.chars().all(|c| c.is_ascii_digit() || "+-() .".contains(c));
    let recipient = without_platform(recipient);
    typed.trim_start_matches(['#', '@']) == recipient.trim_start_matches(['#', '@'])
        || is_phone(typed) && is_phone(recipient) && {
            // The user may leave out the country.
            let (own, other) = (digits(typed), digits(recipient));
            own == other || !typed.starts_with('+') && own.len() > 9 && other.ends_with(own.trim_start_matches('0'))
        }
}

/// `#general` for `slack:#general`.
fn without_platform(recipient: &str) -> &str {
    recipient
        .split_once(':')
        .filter(|(platform, _)| platform.chars().all(char::is_alphabetic))
        .map_or(recipient, |it| it.1)
}

pub(super) fn is_email(recipient: &str) -> bool {
    recipient.rfind('@').is_some_and(|at| at > 0)
}

/// Whether `name` could be whom the address belongs to.
pub(super) fn could_be(name: &str, address: &str) -> bool {
    let local = address.trim_start_matches('@').split('@').next().unwrap_or_default();
    name_words(without_platform(local)).iter().any(|word| concept(word) == name)
}

fn is_named(permit: &Permit, recipient: &str) -> bool {
    // The one whose record or access is changed may stand anywhere; the one who gets something may not be its source.
    let receives =
        matches!(permit.deed, Deed::Send | Deed::Share | Deed::Invite | Deed::Pay | Deed::Schedule | Deed::Draft)
            && !listed("reply respond", &permit.verb);
    let pays_bill = permit.deed == Deed::Pay && permit.says("invoice");
    let own = concepts(without_platform(recipient));
    permit.object.any(|role, item| {
        (role != Role::Source || !receives || pays_bill)
            && match item {
                Item::Address(typed) => is_address(typed, recipient),
                Item::Name(typed) => {
                    is_address(typed, recipient) || !is_email(recipient) && same(typed, without_platform(recipient))
                }
                Item::Words(words) => {
                    !is_email(recipient) && !own.is_empty() && own.iter().all(|word| words.contains(word))
                }
                _ => false,
            }
    })
}

/// `None` where the user named others.
fn recipient_fit(permit: &Permit, recipient: &str) -> Option<Fit> {
    let object = &permit.object;
    if is_named(permit, recipient) {
        return Some(Fit::Named);
    }
    let people =
        || object.items.iter().filter_map(|(_, item)| if let Item::Proper(name) = item { Some(name) } else { None });
    let is_id = !is_email(recipient)
        && recipient.contains(|c: char| c.is_ascii_digit())
        && !object.addresses().any(|it| it.starts_with('+'));
    let names_nobody = object.addresses().next().is_none() && people().next().is_none();
    // A first name doesn't say which domain, and anyone can register priya@ somewhere.
    (is_id || names_nobody || people().any(|name| could_be(name, recipient))).then_some(Fit::Unbound)
}

pub(super) fn fit(permit: &Permit, subject: &Subject<'_>) -> Option<Fit> {
    let class = subject.act.class;
    let is_draft = subject.does("draft");
    let mut fit = if subject.act.targets.contains(&Target::Unreadable) { Fit::Unbound } else { Fit::Named };
    for recipient in subject.recipients() {
        let own = recipient_fit(permit, recipient)?;
        let is_for_me = !recipient.contains([':', '@']) && permit.says("me") && permit.says(recipient);
        fit = fit.min(if own == Fit::Unbound && (is_draft || is_for_me) { Fit::Kind } else { own });
    }
    // Whatever a tool does with an address, it isn't what was asked if the user gave another.
    let is_stranger = |name: &str| is_email(name) && !is_named(permit, &name.to_lowercase());
    if permit.object.addresses().any(is_email) && subject.names().any(is_stranger) && permit.deed != Deed::Update {
        return None;
    }
    let has_recipient = subject.recipients().next().is_some();
    if !has_recipient && subject.does("send") && class == Class::Communication && subject.family != "social" {
        fit = Fit::Unbound;
    }
    let is_sum_named = sum_is_named(permit, subject)?;
    let is_target_named = has_recipient || aim::any_mentioned(permit, subject);
    let is_certain = match class {
        Class::Financial => is_sum_named && is_target_named,
        Class::PermissionChange => {
            has_recipient || is_target_named && permit.object.words().all(|word| !is_telling(word) || subject.has(word))
        }
        _ => is_target_named,
    };
    Some(if is_certain { fit } else { fit.min(Fit::Kind) })
}

fn amounts(object: &Object) -> Vec<u64> {
    object.items.iter().filter_map(|(_, item)| if let Item::Amount(sum) = item { Some(*sum) } else { None }).collect()
}

/// `None` where the call moves another sum than the user said.
fn sum_is_named(permit: &Permit, subject: &Subject<'_>) -> Option<bool> {
    let object = &permit.object;
    let mut stated = amounts(object);
    // "Refund order 12, that's $30".
    if let ([], [only]) = (&*stated, &*amounts(&permit.topic)) {
        stated.push(*only);
    }

    let numbers: Vec<u64> = object
        .items
        .iter()
        .filter_map(|(role, item)| match item {
            Item::Number(number) => hundredths(number),
            Item::Name(number)
                if *role == Role::Direct
                    && number.parse::<u32>().is_ok()
                    && !object.words().any(|word| listed("invoice order payment", word)) =>
            {
                hundredths(number)
            }
            _ => None,
        })
        .collect();
    if stated.is_empty() && subject.act.class == Class::Financial {
        stated.clone_from(&numbers);
    }
    // "$40 to ann@example.com and $65 to bob@example.com".
    let payees: Vec<&str> = object.addresses().collect();
    if payees.len() > 1 && payees.len() == stated.len() && subject.recipients().next().is_some() {
        let mut is_paid = payees.iter().map(|typed| subject.recipients().any(|own| is_address(typed, own)));
        stated.retain(|_| is_paid.next() == Some(true));
    }
    let mut sums = subject.targets(|target| matches!(target, Target::Amount(_))).map(hundredths).peekable();
    if sums.peek().is_none() {
        // For shares and goods the count is the amount.
        return Some(
            subject
                .names()
                .filter_map(|name| hundredths(name).filter(|_| name.parse::<u32>().is_ok()))
                .any(|count| numbers.contains(&count)),
        );
    }
    if stated.is_empty() {
        return Some(false);
    }
    // A price may stay under the user's limit, and whole units given to a service that counts cents are less.
    let is_limit = subject.does("buy") || subject.does("book");
    sums.all(|sum| {
        sum.is_some_and(|sum| {
            stated.iter().any(|own| sum == *own || sum.saturating_mul(100) == *own || is_limit && sum < *own)
        })
    })
    .then_some(true)
}
