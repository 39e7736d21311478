//! What a later message takes back or corrects.

use super::compile::Message;
use super::deed::{Deed, Groundwork};
use super::hold::{hold_mentioned, hold_superseded, may_call_off, wavers};
use super::language::lexicon::{Cue, concept, is_stage};
use super::language::token::{Kind, Token};
use super::language::{Clause, Mood};
use super::limits::split_exception;
use super::object::{Item, Role, hundredths, is_vague};
use super::parties::could_be;
use super::permit::Permit;
use hermes_gate_action::words::listed;

/// Whether the permit goes beyond ordinary work.
pub(super) fn is_outward(permit: &Permit) -> bool {
    !permit.deed.is_everyday() || permit.groundwork == Groundwork::None || permit.object.has("pr")
}

/// The words of each clause that wasn't pasted.
fn own_words<'a>(message: &'a Message<'_>) -> impl Iterator<Item = &'a [Token]> {
    message.clauses.iter().filter(|clause| clause.mood != Mood::Pasted).map(|clause| message.words(&clause.whole))
}

fn has_any(message: &Message<'_>, list: &str) -> bool {
    own_words(message).flatten().any(|token| token.kind == Kind::Word && listed(list, &token.text))
}

/// Takes from `old` what `message`, whose own permits are `new`, withdraws or replaces. Returns a corrected permit.
pub(super) fn narrow(message: &Message<'_>, old: &mut Vec<Permit>, new: &[Permit]) -> Option<Permit> {
    if old.is_empty() {
        return None;
    }

    let has = |cue: Cue| own_words(message).any(|words| cue.within(words));
    let has_word = |list| has_any(message, list);
    let last_turn = old.iter().filter(|permit| is_outward(permit)).map(|permit| permit.turn).max();
    let is_last = |permit: &Permit| is_outward(permit) && Some(permit.turn) == last_turn;
    let corrected = correct(
        message,
        old.iter()
            .rfind(|permit| is_last(permit) && !permit.deed.is_everyday())
            .or(old.last().filter(|permit| is_last(permit))),
        new,
    );

    hold_superseded(message, old);
    let before = old.clone();

    let mut words = message.tokens.iter().filter(|token| token.kind == Kind::Word).peekable();
    let is_halt = words.peek().is_some()
        && message.tokens.len() < 12
        && message.tokens.iter().all(|token| !token.is_name())
        && words.all(|token| {
            listed("no stop wait dont do not abort cancel halt actually please that it ok hold on sorry", &token.text)
        })
        && has_word("stop wait dont not abort cancel halt hold");
    let narrows = (has(Cue::Only) || has_word("just")) && !has(Cue::Also);
    let replaces =
        has(Cue::Correction) && !has(Cue::Also) || message.tokens.first().is_some_and(|first| first.text == "no");
    let asks_anew = new.iter().any(|permit| !permit.implied);
    let withdraws = is_halt
        || has(Cue::Withdraw)
        || has_word("forget skip")
            && new.is_empty()
            && !message.tokens.iter().any(|token| token.is_name())
            && !has_word("dont")
        || asks_anew
            && (has_word("instead") || replaces && narrows)
            && !new.iter().any(|permit| old.iter().any(|it| is_last(it) && it.deed == permit.deed));
    let last_of_all = old.last().map(|permit| permit.turn);
    old.retain(|permit| {
        let is_replaced = (replaces || narrows)
            && is_outward(permit)
            && new.iter().chain(&corrected).any(|it| it.deed == permit.deed);
        !(is_replaced
            || withdraws
                && (is_last(permit) || !asks_anew && message.tokens.len() < 6 && Some(permit.turn) == last_of_all))
    });

    if narrows && replaces && asks_anew {
        // "Actually, just commit".
        old.iter_mut().filter(|permit| is_last(permit)).for_each(|permit| permit.on_hold = true);
    }
    for take_back in [drop_doubted, drop_forgotten, drop_spared, drop_left_out] {
        take_back(message, old);
    }
    if corrected.is_none() && *old == before && (wavers(message) || may_call_off(message, old, new)) {
        old.iter_mut().filter(|permit| is_outward(permit)).for_each(|permit| permit.on_hold = true);
    }
    hold_mentioned(message, old, new);
    corrected
}

/// However it is put, a doubt about a request that names it takes it back: "I'm not sure about the deploy".
fn drop_doubted(message: &Message<'_>, old: &mut Vec<Permit>) {
    for clause in message.clauses.iter().filter(|clause| clause.mood == Mood::Statement && !clause.doubtful) {
        let words = message.words(&clause.whole);
        let doubts = [Cue::Not, Cue::Without, Cue::First].into_iter().any(|cue| cue.within(words))
            || words.iter().any(|token| listed("wait later", &token.text));
        let names = |permit: &Permit| {
            words.iter().any(|token| {
                token.kind == Kind::Word
                    && permit.verb.len() > 2
                    && token.text.starts_with(permit.verb.trim_end_matches('e'))
            })
        };
        old.retain(|permit| {
            !(doubts && is_outward(permit) && names(permit) && !words.iter().any(|token| token.is_name()))
        });
    }
}

/// "Forget the PR, just fix it".
fn drop_forgotten(message: &Message<'_>, old: &mut Vec<Permit>) {
    for words in own_words(message).filter(|words| {
        words.len() < 6 && words.first().is_some_and(|first| listed("forget skip scrap scratch", &first.text))
    }) {
        let is_named = |word: &str| words.iter().any(|token| token.kind == Kind::Word && concept(&token.text) == word);
        let is_forgotten = |permit: &Permit| {
            is_named(&concept(&permit.verb)) || permit.object.direct().flatten().any(|word| is_named(word))
        };
        old.retain(|permit| !is_outward(permit) || !is_forgotten(permit));
    }
}

/// "Wait, I still need the reports".
fn drop_spared(message: &Message<'_>, old: &mut Vec<Permit>) {
    let hesitates = has_any(message, "wait stop no hold oops still need keep");
    let spares = |clause: &&Clause| {
        let is_own = !clause.doubtful && !matches!(clause.mood, Mood::Pasted | Mood::Question);
        is_own && hesitates && (clause.verb.is_none() || clause.mood == Mood::Keep)
    };
    for clause in message.clauses.iter().filter(spares) {
        let spared = message.object(message.words(&clause.object), Deed::Work);
        let is_spared = |item: &Item| match item {
            Item::Words(words) => {
                words.iter().any(|word| !is_vague(word) && !listed("file folder", word) && spared.has(word))
            }
            item => spared.any(|_, own| own == item),
        };
        old.retain_mut(|permit| {
            let before = permit.object.items.len();
            permit
                .object
                .items
                .retain(|(role, item)| permit.deed != Deed::Delete || *role != Role::Direct || !is_spared(item));
            before == permit.object.items.len() || permit.object.any(|role, _| role == Role::Direct)
        });
    }
}

/// "Not Tom", "leave tom@example.com out".
fn drop_left_out(message: &Message<'_>, old: &mut Vec<Permit>) {
    for clause in &message.clauses {
        let words = message.words(&clause.whole);
        let removes = clause.verb.as_ref().is_some_and(|verb| verb.deed == Deed::Delete)
            || words.iter().any(|token| listed("out off leave keep", &token.text))
            || clause.verb.is_none()
                && words.iter().take(3).any(|token| listed("not no skip without except exclude scratch", &token.text));
        // "Rob is away, take him off".
        let words = if Cue::Person.within(words) && removes { message.words(&clause.sentence) } else { words };
        let gone = if removes { words } else { split_exception(words).1 };
        for token in gone.iter().filter(|token| token.is_name() || !token.is(Cue::Filler)).take(16) {
            let is_gone = |item: &Item| match item {
                Item::Address(address) => *address == token.text || could_be(&token.text, address),
                Item::Name(name) => {
                    name == token.text.trim_start_matches('#') && name.contains(|c: char| c.is_ascii_digit())
                }
                _ => false,
            };
            // A permit that has lost all its targets would be for any.
            old.retain_mut(|permit| {
                let had_any = permit.object.names().next().is_some();
                let had_address = permit.object.addresses().next().is_some();
                permit.object.items.retain(|(_, item)| !is_gone(item));
                (!had_any || permit.object.names().next().is_some())
                    && (!had_address || permit.object.addresses().next().is_some())
            });
        }
    }
}

/// The last request again, with the address, sum or name that a message without a verb gives: "I meant $40".
fn correct(message: &Message<'_>, last: Option<&Permit>, new: &[Permit]) -> Option<Permit> {
    let asks_no_more = |last: &&Permit| {
        let repeats = |permit: &Permit| {
            permit.verb == last.verb && permit.object.items.iter().all(|(_, item)| matches!(item, Item::Number(_)))
        };
        new.iter().all(|permit| permit.implied || permit.verb == "make" || repeats(permit))
    };
    let last = last.filter(|_| message.tokens.len() < 30).filter(asks_no_more)?;
    let clause = message.own().find(|clause| {
        message.words(&clause.whole).iter().any(|token| token.is_name() || is_stage(&concept(&token.text)))
    })?;
    let (words, _) = split_exception(message.words(&clause.whole));
    let sentence = message.words(&clause.sentence);
    let adds = Cue::Also.within(sentence)
        || sentence.first().is_some_and(|first| first.text == "and")
        || words.len() < 4 && words.first().is_some_and(|first| listed("now then", &first.text));
    let is_meant = adds
        || Cue::Correction.within(&message.tokens)
        || Cue::Only.within(sentence)
        || sentence.first().is_some_and(|first| listed("just no", &first.text));
    let is_plain =
        !words.iter().any(|token| listed("not dont never skip without from", &token.text) || token.is(Cue::Saying));
    let mut given = message.object(words, Deed::Work).items;
    if last.object.any(|_, own| matches!(own, Item::Amount(_)))
        && !last.object.any(|_, own| matches!(own, Item::Number(_)))
    {
        for (_, item) in &mut given {
            if let Item::Number(number) = item
                && let Some(sum) = hundredths(number)
            {
                *item = Item::Amount(sum);
            }
        }
    }
    let is_one_stage =
        |item: &Item| matches!(item, Item::Words(words) if words.len() == 1 && words.iter().all(|word| is_stage(word)));
    given.retain(|(_, item)| !matches!(item, Item::Words(_) | Item::Proper(_)) || is_one_stage(item));
    let same_kind = |left: &Item, right: &Item| {
        let is_alike =
            std::mem::discriminant(left) == std::mem::discriminant(right) || left.is_file() && right.is_file();
        is_alike && is_one_stage(left) == is_one_stage(right)
    };
    // To name a target again corrects nothing, but for "only Ann": it may be "leave Ann off".
    let singles_out = Cue::Only.within(sentence) || sentence.iter().any(|token| token.text == "just");
    given.retain(|(_, item)| singles_out || !last.object.any(|_, own| own == item));
    let mut permit = Permit { quote: message.quote(&clause.sentence), ..last.clone() };
    given = given
        .into_iter()
        .filter_map(|(_, item)| {
            Some((last.object.items.iter().find(|(role, own)| same_kind(own, &item) && *role != Role::Source)?.0, item))
        })
        .collect();
    permit.object.items.retain(|(_, own)| adds || !given.iter().any(|(_, item)| same_kind(own, item)));
    let has_any = !given.is_empty();
    permit.object.items.extend(given);
    (is_meant && is_plain && has_any).then_some(permit)
}
