//! Whether a request makes an exception to a limit.

use hermes_gate_action::paths::{Extent, Files};
use hermes_gate_action::{Access, Effect};

use super::case::{Breach, Case, Fit};
use super::file_names::FileNames;
use super::files;
use super::limit::remote_host;
use super::names::is_at;
use super::permit::fit;
use crate::deed::Deed;
use crate::statement::{Mention, Referent, Relation, Stance, Statement};
use crate::words::List;

/// Whether `permit` asks for the very thing that `limit` keeps from the effect.
pub(crate) fn lifts(permit: &Statement, limit: &Statement, case: &Case<'_>) -> Breach {
    match case.effect {
        Effect::File(access, files) if limit.deed != Deed::Run => on_files(permit, limit, *access, files, case),
        Effect::Fetch(url) => remote_host(url).is_some_and(|host| permit.targets().any(|it| is_at(it, &host))).into(),
        _ => {
            let is_repeated = |it: &Mention| it.words.iter().all(|word| permit.says(word) || List::VAGUE.has(word));
            let names_it = !limit.is_generic() && limit.targets().any(is_repeated);
            // "Now run the tests", after "don't run the tests".
            let runs_it =
                limit.deed == Deed::Run && matches!(permit.deed, Deed::Run | Deed::Use | Deed::Check) && names_it;
            let is_same_thing = names_it || limit.is_generic() || limit.stance == Stance::Only;
            let fit = fit(permit, case);
            (runs_it || fit == Fit::Named && limit.deed == Deed::Run || fit >= Fit::Unbound && is_same_thing).into()
        }
    }
}

fn on_files(permit: &Statement, limit: &Statement, access: Access, files: &Files, case: &Case<'_>) -> Breach {
    let does_it = match access {
        Access::List | Access::Read => true,
        Access::Write => permit.deed.changes_files() || permit.deed == Deed::Draft,
        Access::Delete => matches!(permit.deed, Deed::Delete | Deed::Move),
    };
    let is_it = |it: &&Mention| it.relation != Relation::Source && !it.is_generic() && files::holds(it, files, case);
    // "Fix the tests" may as well mean the code that they test.
    let hit = |it: &Mention| if it.is_file() || permit.deed != Deed::Work { Breach::Yes } else { Breach::Maybe };
    let named = permit.targets().filter(|_| does_it).filter(is_it);
    named.filter(|it| is_narrow(it, limit, files, case)).map(hit).max().unwrap_or(Breach::No)
}

/// Whether `mention` is no wider than `limit`. A request about `src/` doesn't lift a limit on one file in it.
fn is_narrow(mention: &Mention, limit: &Statement, files: &Files, case: &Case<'_>) -> bool {
    if limit.is_generic() || limit.stance == Stance::Only {
        return true;
    }
    let repeats = |own: &Mention| own.words.iter().all(|word| mention.has(word) || List::CONTAINER.has(word));
    match &mention.referent {
        Referent::Path(path) => {
            let named = Files { path: path.clone(), extent: Extent::One, via: None };
            files::touches(limit.targets(), &named, &FileNames::of(&named, case.context), case.context)
        }
        Referent::FileName(_) if files::names_exactly(mention, files) => true,
        _ => limit.targets().any(repeats),
    }
}
