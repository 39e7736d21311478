//! When a later request ends a prohibition.

use super::ban::Ban;
use super::deed::{Deed, Groundwork};
use super::object::{Item, is_vague};
use super::permit::Permit;
use hermes_gate_action::words::listed;

/// Whether `permit`, from a later message, ends `ban` altogether. An exception to it needs no lifting.
pub(super) fn lifts(permit: &Permit, ban: &Ban) -> bool {
    if permit.implied {
        return false;
    }
    if permit.deed == Deed::Proceed {
        return ban.temporary
            && (ban.is_broad() && ban.is_blanket()
                || listed("go proceed do approved", &permit.verb) && ban.deed.is_everyday());
    }
    let edits = permit.deed.changes_files() && permit.groundwork == Groundwork::Edits
        || permit.deed == Deed::Delete && !permit.object.has_files();
    let is_same_deed = if ban.deed.changes_files() {
        edits && (ban.is_broad() || ban.verb == permit.verb)
    } else {
        ban.deed == permit.deed
            && (!matches!(ban.deed, Deed::Git | Deed::Check | Deed::Push) || ban.verb == permit.verb)
    };
    let gives_leave = permit.says("can may free allowed ok okay fine ahead");
    let names_it = !ban.object.items.is_empty()
        && ban.object.items.iter().all(|(_, item)| match item {
            Item::Words(words) => words.iter().all(|word| {
                is_vague(word)
                    || listed("folder file", word)
                    || permit.object.has(word)
                    || permit.object.names().any(|name| name.trim_end_matches('/') == word)
            }),
            item => permit.object.any(|_, own| own == item) || matches!(item, Item::Name(_)),
        });
    is_same_deed
        && !ban.all_but
        && if ban.is_blanket() && ban.is_broad() {
            ban.temporary || !permit.object.has_files()
        } else if ban.object.is_blank() {
            ban.temporary
                || permit.object.is_blank()
                || permit.deed.groundwork() != Groundwork::None && permit.deed != Deed::Delete
        } else {
            // "Make the tests pass" names the tests, and is no leave to edit them.
            names_it
                && (ban.temporary
                    || gives_leave && !permit.says("fix make")
                    || !ban.deed.changes_files()
                    || listed("update edit change modify touch", &permit.verb))
        }
}
