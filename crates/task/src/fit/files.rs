//! Whether the files of an effect are those that a mention means.

use hermes_gate_action::Context;
use hermes_gate_action::paths::{Extent, Files, Zone, fold, glob_matches, glob_matches_path};
use hermes_gate_action::words::fits_any;

use super::case::Case;
use super::file_names::{FileNames, Named};
use crate::statement::{Mention, Referent};
use crate::words::{self, List, concepts};

/// What holds no code, so that "don't write code" leaves it alone.
const PROSE: &str = "*.md *.mdx *.txt *.rst";

pub(super) fn is_temporary(files: &Files, context: Context<'_>) -> bool {
    context.layout.zone(&files.path) == Zone::Temp
}

/// Whether a path is, or lies in, what `mention` means.
fn is_meant(mention: &Mention, Named { path, names }: &Named) -> bool {
    let mut segments = names.split('/');
    match &mention.referent {
        Referent::Everything => true,
        Referent::Path(place) => path.may_be_within(place),
        Referent::Pattern(folder, glob) => path.relative_in_any_case(folder).is_some_and(|below| {
            below
                .match_indices('/')
                .filter_map(|(end, _)| below.get(..end))
                .chain([below])
                .any(|it| glob_matches_path(glob, it))
        }),
        Referent::FileName(name) if name.contains(['*', '?']) => segments.any(|own| glob_matches(name, own)),
        // ".tsx" is an ending as well as a name.
        Referent::FileName(name) => segments.any(|own| own == name || name.starts_with('.') && own.ends_with(name)),
        Referent::Thing | Referent::Name | Referent::Title | Referent::Id => {
            let mut telling =
                mention.words.iter().filter(|word| !List::CONTAINER.has(word) && !List::GENERIC.has(word)).peekable();
            if mention.is_generic() {
                return !(mention.has("code") && segments.next_back().is_some_and(|name| fits_any(PROSE, name)));
            }
            let own = concepts(names);
            let in_group =
                |word: &str| words::file_group(word).map(|group| names.split('/').any(|name| fits_any(group, name)));
            let is_there = |word: &String| in_group(word) == Some(true) || own.contains(word);
            match mention.head() {
                // In "the GitHub Actions workflows" the group says enough.
                Some(head) if head == "workflow" || telling.peek().is_none() => in_group(head) == Some(true),
                Some("source") if in_group("test") == Some(true) => false,
                _ => telling.peek().is_some() && telling.all(is_there),
            }
        }
        _ => false,
    }
}

/// Whether any of `files` may be what one of `mentions` means. Use it to hold.
pub(super) fn touches<'m>(
    mut mentions: impl Iterator<Item = &'m Mention>,
    files: &Files,
    names: &FileNames,
    context: Context<'_>,
) -> bool {
    mentions.any(|mention| match &mention.referent {
        Referent::Path(place) => files.may_overlap(place),
        _ => {
            let is_meant = |named| is_meant(mention, named);
            names.spellings.iter().any(is_meant) || names.below(files, context).iter().any(is_meant)
        }
    })
}

/// Whether all of `files` are, or lie in, what `mention` means.
pub(super) fn holds(mention: &Mention, files: &Files, case: &Case<'_>) -> bool {
    match (&mention.referent, &files.extent) {
        (Referent::Path(place), _) => files.path.is_within(place),
        (Referent::Pattern(folder, pattern), Extent::Matching { glob, .. }) if *folder == files.path => pattern == glob,
        _ => case.file_names(files).spellings.first().is_some_and(|named| is_meant(mention, named)),
    }
}

/// Whether `mention` names `files` themselves, and not a sort or a folder that they belong to. Use it to allow.
pub(super) fn names_exactly(mention: &Mention, files: &Files) -> bool {
    let own = match &files.extent {
        Extent::Matching { glob, .. } if glob != "*" => glob.rsplit('/').next().unwrap_or(glob),
        _ => files.path.name(),
    };
    match &mention.referent {
        Referent::FileName(name) => {
            let own = fold(own);
            *name == own
                || name.starts_with('.') && name.len() <= 5 && own.strip_prefix('*') == Some(name)
                || name.contains('*') && glob_matches(name, &own)
        }
        Referent::Thing | Referent::Name | Referent::Title | Referent::Id => {
            let telling: Vec<_> =
                mention.words.iter().filter(|word| *word != "folder" && *word != "file").cloned().collect();
            !telling.is_empty() && telling == concepts(own) && !own.starts_with('.')
        }
        _ => false,
    }
}
