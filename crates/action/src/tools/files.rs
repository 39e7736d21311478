//! Hermes's file tools, and the paths and addresses in any tool's arguments.

use super::patch::{self, PatchKind};
use crate::paths::Extent;
use crate::{Access, Call, Context, Effect, Unknown};

pub(super) fn effect(access: Access, path: &str, extent: Extent, context: Context<'_>) -> Effect {
    let path = context.layout.expand_home(path);
    match access {
        _ if path.is_empty() || path.contains('\0') => {
            Effect::Unknown(Unknown::Arguments("its path is not a file's name".into()))
        }
        Access::Delete => Effect::File(access, context.resolve_entry(&path, extent)),
        _ => Effect::File(access, context.resolve(&path, extent)),
    }
}

/// Reading what a URL or a local path names.
pub(super) fn address(text: &str, context: Context<'_>) -> Effect {
    match url::Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Effect::Fetch(text.into()),
        // Tools differ on whether they decode such a path, so it could be either of two files.
        Ok(url) if url.scheme() == "file" && text.contains('%') => {
            Effect::Unknown(Unknown::Arguments("its file URL is encoded".into()))
        }
        Ok(url) if url.scheme() == "file" => {
            let path = text.split_once("://").map_or(url.path(), |(_, path)| path.trim_start_matches("localhost"));
            effect(Access::Read, path, Extent::One, context)
        }
        // One letter is a drive.
        Ok(url) if url.scheme().len() > 1 => {
            Effect::Unknown(Unknown::Arguments(format!("it opens a `{}:` URL", url.scheme()).into()))
        }
        _ => effect(Access::Read, text, Extent::One, context),
    }
}

/// Opening a page, whose address may lack its scheme as in a browser's address bar.
pub(super) fn page(text: &str, context: Context<'_>) -> Effect {
    let text = text.trim();
    let has_scheme = text.split_once(':').is_some_and(|(scheme, rest)| {
        scheme.chars().all(|c| c.is_ascii_alphabetic() || c == '-') && !rest.starts_with(|c: char| c.is_ascii_digit())
    });
    if has_scheme || text.starts_with(['/', '~']) {
        address(text, context)
    } else {
        Effect::Fetch(format!("https://{text}"))
    }
}

pub(super) fn search(call: &Call, context: Context<'_>) -> Option<Effect> {
    let optional = |name| call.args.get(name).filter(|value| !value.is_null()).map_or(Some(""), |value| value.as_str());
    let path = Some(optional("path")?).filter(|path| !path.is_empty()).unwrap_or(".");
    let access = if matches!(call.text("target"), Some("files" | "find")) { Access::List } else { Access::Read };
    let glob = optional("file_glob")?;
    let whole = effect(access, path, Extent::Tree, context);
    let is_file = matches!(&whole, Effect::File(_, files)
        if context.disk.entry(files.path.as_str()) == Some(crate::paths::Entry::File));
    // A glob doesn't narrow a search of one file, and ripgrep's `!` and braces reach further than they look.
    // Without ripgrep Hermes falls back on grep, which also reads hidden and ignored files such as `.env`.
    Some(if !is_file && glob.is_empty() && context.footprint.has_ripgrep {
        effect(access, path, Extent::unhidden(), context)
    } else if is_file || glob.is_empty() || glob.contains(['!', '{', '/']) {
        whole
    } else {
        effect(access, path, Extent::Matching { glob: format!("**/{glob}"), tree: false }, context)
    })
}

/// What applying the patch `text` does, file by file.
pub(super) fn patched(text: &str, context: Context<'_>) -> Vec<Effect> {
    let file = |access, path: &str| effect(access, path, Extent::One, context);
    let mut effects = Vec::new();
    for entry in patch::parse(text) {
        match entry.change {
            PatchKind::Add | PatchKind::Update => effects.push(file(Access::Write, entry.path)),
            PatchKind::Delete => effects.push(file(Access::Delete, entry.path)),
            PatchKind::Move(to) => {
                effects.extend([
                    file(Access::Read, entry.path),
                    file(Access::Delete, entry.path),
                    file(Access::Write, to),
                ]);
            }
        }
    }
    if effects.is_empty() {
        effects.push(Effect::Unknown(Unknown::Arguments("the patch names no file".into())));
    }
    effects
}
