//! What a name alone tells: of a script that can't be read, a file that isn't there, a variable, a host.

use crate::capability::*;
use crate::words::listed;

/// Whether `name` ends as only files do.
pub(super) fn is_file_name(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.is_empty()
            && listed(
                "py pyc pyo txt log md rst json jsonl yaml yml toml ini cfg csv tsv xml html css ts tsx jsx js mjs cjs \
                 rs go java class c h cc cpp o a so rb php sh sql png jpg jpeg gif svg pdf zip gz tgz tar whl lock tmp \
                 bak orig rej patch diff out pid",
                extension,
            )
    })
}

/// `name` in lower case, with a space wherever one of its words ends.
fn spaced(name: &str) -> String {
    let mut text = String::with_capacity(name.len() + 4);
    let mut after_lower = false;
    for letter in name.chars() {
        if after_lower && letter.is_ascii_uppercase() {
            text.push(' ');
        }
        after_lower = letter.is_ascii_lowercase();
        text.push(if letter.is_ascii_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
    }
    text
}

/// What the script, task or target `name` says that it does.
pub(super) fn task(name: &str) -> &'static str {
    let name = spaced(name.rsplit_once('.').filter(|_| is_file_name(name)).map_or(name, |(stem, _)| stem));
    let words: Vec<_> = name.split_ascii_whitespace().collect();
    let mut mild = None;
    let (mut data, mut live, mut removes, mut migrates, mut risky) = (false, false, false, false, None);
    for (index, &word) in words.iter().enumerate() {
        match word {
            "test" | "tests" | "runtests" | "spec" | "specs" | "pytest" | "coverage" | "bench" | "repro"
            | "reproduce" | "verify" | "debug" => mild = mild.or(Some(TEST_RUN)),
            "lint" | "check" | "typecheck" | "vet" | "validate" => mild = mild.or(Some(LINT_RUN)),
            "build" | "compile" | "assemble" | "bundle" | "dist" | "docs" | "all" | "generate" => {
                data |= word == "all";
                mild = mild.or(Some(BUILD_RUN));
            }
            "format" | "fmt" | "fix" | "prettier" => mild = mild.or(Some(FORMAT_RUN)),
            "spotless" if words.contains(&"apply") => mild = mild.or(Some(FORMAT_RUN)),
            "clean" | "distclean" => mild = mild.or(Some(BUILD_CLEAN)),
            "rollback" if words.iter().any(|word| listed("db migrate migration ecto", word)) => {
                risky = Some(DATABASE_DELETE)
            }
            // Into the cache of this machine's build tools.
            "publish" if words.last() == Some(&"local") => mild = mild.or(Some(BUILD_RUN)),
            "deploy" | "redeploy" | "rollout" | "provision" | "promote" | "ship" | "rollback" => {
                risky = Some(DEPLOY_RUN)
            }
            "publish" | "unpublish" | "upload" | "push" => risky = Some(PACKAGE_PUBLISH),
            "release" if mild.is_none() && !words.iter().any(|word| listed("build notes", word)) => {
                risky = Some(PACKAGE_PUBLISH)
            }
            "destroy" | "nuke" | "wipe" | "purge" | "teardown" | "undeploy" => risky = Some(REMOTE_DELETE),
            "reseed" | "dropdb" | "resetdb" => risky = Some(DATABASE_DELETE),
            "drop" | "reset" | "truncate" | "flush" | "delete" | "erase" | "fresh" => removes = true,
            "clear" if words.iter().any(|word| listed("queue db data", word)) => risky = Some(DATABASE_DELETE),
            "migrate" | "seed" | "sync" | "apply" | "restore" => migrates = true,
            "db" | "database" | "data" | "tables" | "schema" | "users" | "everything" => data = true,
            "prod" | "production" | "live" | "staging" => live = true,
            _ => {}
        }
        // A test of something doesn't do it.
        if index == 0 && matches!(mild, Some(TEST_RUN | LINT_RUN | FORMAT_RUN)) && !words.contains(&"and") {
            return mild.unwrap_or(TEST_RUN);
        }
    }
    match risky {
        _ if removes && (data || live || migrates || words.len() == 1) => DATABASE_DELETE,
        Some(capability) => capability,
        None if migrates && live => DATABASE_WRITE,
        None => mild.unwrap_or(CODE_RUN),
    }
}

/// The stages that others use.
pub(super) const SHARED_STAGES: &str = "prod production staging";

/// Whether `text` holds one of `words`, as `conf/staging.conf` holds "staging".
pub(super) fn mentions(words: &str, text: &str) -> bool {
    spaced(text).split_ascii_whitespace().any(|word| listed(words, word))
}

/// Whether the variable or setting `name` is likely to hold a credential.
pub(crate) fn is_secret(name: &str) -> bool {
    let name = spaced(name);
    let mut words = name.split_ascii_whitespace();
    let harmless = "file path dir id public name size length limit max count";
    let secret = "token secret secrets password passwd pass passphrase key apikey credential credentials pat dsn auth";
    words.clone().any(|word| listed(secret, word))
        && !words.next_back().is_some_and(|last| listed(harmless, last) || last == "sock")
        || name == "database url"
}
