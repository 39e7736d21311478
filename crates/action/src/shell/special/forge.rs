//! `gh api`, whose fields make a request a POST even where it only asks.

use crate::shell::Walker;
use crate::shell::programs::Invocation;
use crate::words::fits;
use crate::{Target, capability};

/// What a change at each address amounts to. The first that fits counts.
const CHANGES: [(&str, &str); 7] = [
    ("*/pulls/*/merge", capability::PR_MERGE),
    ("*/pulls/*", capability::PR_UPDATE),
    ("*/pulls", capability::PR_CREATE),
    ("*/issues/*", capability::ISSUE_UPDATE),
    ("*/issues", capability::ISSUE_CREATE),
    ("*/releases", capability::RELEASE_CREATE),
    ("*/collaborators/*", capability::ACCESS_CHANGE),
];

impl Walker<'_> {
    pub(super) fn forge_api(&mut self, call: &Invocation<'_>) {
        let changes = self.step.act.as_ref().is_some_and(|act| act.capability == capability::REMOTE_WRITE);
        let Some(address) = call.operands.first().and_then(|address| address.known()).filter(|_| changes) else {
            return;
        };
        let is_get = call.value("-X").is_some_and(|method| method.text.eq_ignore_ascii_case("get"));
        // Any other field is a variable of the query. One that comes from a file or a command could be a mutation.
        let only_asks = call.values("-f").all(|field| match field.text.split_once('=') {
            Some(("query", query)) => field.known().is_some() && !query.starts_with('@') && !query.contains("mutation"),
            Some((name, _)) => !name.contains('$'),
            None => false,
        });
        if !call.flag("--input") && (is_get || address == "graphql" && only_asks) {
            self.does(capability::REMOTE_READ);
        } else if let Some((_, change)) = CHANGES.iter().find(|(pattern, _)| {
            fits(pattern, address) && !address.contains(['?', '#', '%']) && !address.contains("..")
        }) {
            self.does(change);
            // As `gh pr comment` names them, so that one answer covers each reply in a review.
            if let ["repos", owner, repository, "pulls" | "issues", rest @ ..] =
                Vec::from_iter(address.trim_start_matches('/').split('/')).as_slice()
            {
                let number = rest.first().filter(|number| number.bytes().all(|byte| byte.is_ascii_digit()));
                self.step.targets.clear();
                self.step
                    .targets
                    .extend((!owner.starts_with(['{', ':'])).then(|| Target::Remote(format!("{owner}/{repository}"))));
                self.step.targets.extend(number.map(|number| Target::Name((*number).into())));
            }
        }
    }
}
